package arm64

import (
	"fmt"
	"strings"

	"github.com/weftsimd/weft/internal/mach"
)

// This file writes an instruction in Arm's syntax: as a comment where Go's assembler lacks it, and for tests.

// armSyntax returns in as Arm's manual and most assemblers write it.
func armSyntax(in *mach.Inst) string {
	f, size := &forms[in.Op], int(in.Size)
	sign, half, width := "u", "", ""
	if in.Cond&signed != 0 {
		sign = "s"
	}
	if in.Cond&upper != 0 {
		half = "2"
	}
	if size < 4 {
		width = letter(size)
	} else if in.Op == LDRS {
		width = "w"
	}
	name := strings.NewReplacer("?", sign, "^", half, "#", width).Replace(f.name)
	if last := len(f.args) - 1; f.args[last].kind == memory && !fitsScaled(in.Args[last].Disp, size) {
		name = name[:2] + "u" + name[2:]
	}
	return name + " " + strings.Join(operands(in, armOperand), ", ")
}

func armRegister(r mach.PReg, size int, orSP bool) string {
	prefix := "w"
	if size == 8 {
		prefix = "x"
	}
	switch {
	case r != zr:
		return fmt.Sprint(prefix, r.Num())
	case orSP:
		return strings.TrimPrefix(prefix, "x") + "sp"
	}
	return prefix + "zr"
}

func armOperand(in *mach.Inst, k kind, o mach.Operand) string {
	size, n := int(in.Size), o.At.Num()
	laneSize, lanes := k.arrangement(in)
	vector := fmt.Sprintf("v%d.%d%s", n, lanes, letter(laneSize))
	switch k {
	case gpr, gprOrSP:
		return armRegister(o.At, size, k == gprOrSP)
	case gprW:
		return armRegister(o.At, 4, false)
	case gprX:
		return armRegister(o.At, 8, false)
	case shifted:
		if o.Disp == 0 {
			return armRegister(o.At, size, false)
		}
		return fmt.Sprintf("%s, %s #%d", armRegister(o.At, size, false), shiftNames[o.Scale], o.Disp)
	case fpr:
		return fmt.Sprint(letter(size), n)
	case fprOther:
		return fmt.Sprint(letter(4+8-size), n)
	case vec, vecBytes, vecWide, vecHalf:
		return vector
	case vecTable, listFirst, listWhole:
		return "{" + vector + "}"
	case lane, laneSource, laneFactor:
		return fmt.Sprintf("v%d.%s[%d]", n, letter(size), o.Disp)
	case laneList:
		return fmt.Sprintf("{v%d.%s}[%d]", n, letter(size), o.Disp)
	case imm12:
		if o.Disp > 0xfff {
			return fmt.Sprintf("#%d, lsl #12", o.Disp>>12)
		}
	case imm16:
		if part, shift := splitImm16(o.Disp); shift > 0 {
			return fmt.Sprintf("#%#x, lsl #%d", part, shift)
		}
	case immMask:
		return fmt.Sprintf("#%#x", uint64(o.Disp))
	case immField:
		return fmt.Sprintf("#%d, #%d", o.Disp, o.Scale)
	case immOnes:
		return "#0xffffffffffffffff"
	case condition, condition1:
		return condNames[in.Cond]
	case memory, memoryPair, memoryBase:
		text := "[" + armRegister(o.At, 8, true)
		if o.Scale != 0 {
			text += ", " + armRegister(o.IndexAt, 8, false)
		}
		if o.Scale > 1 {
			text += fmt.Sprint(", lsl #", log2(size))
		} else if o.Disp != 0 {
			text += fmt.Sprint(", #", o.Disp)
		}
		return text + "]"
	}
	return fmt.Sprint("#", o.Disp)
}
