package arm64

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/mach"
)

// This file writes an instruction for Go's assembler, which lacks many that the back end uses.

// goSyntax returns in as Go's assembler writes it, if that has the instruction.
func goSyntax(in *mach.Inst, slots []mach.Slot) (text string, ok bool) {
	f := &forms[in.Op]
	name, ok := goMnemonic(in)
	if !ok {
		return "", false
	}
	texts := operands(in, goOperand)
	last := len(texts) - 1
	if o := in.Args[len(in.Args)-1]; o.Kind == mach.Arg {
		texts[last] = fmt.Sprintf("%s+%d(FP)", slots[o.ID].Name, slots[o.ID].Offset)
	}
	if f.args[len(f.args)-1].kind == memoryPair {
		texts = []string{"(" + texts[0] + ", " + texts[1] + ")", texts[2]}
	}
	// Data flows from left to right, with exceptions.
	switch {
	case f.isStore():
	case in.Op == UBFX:
		field := in.Args[2]
		texts = []string{fmt.Sprint("$", field.Disp), texts[1], fmt.Sprint("$", field.Scale), texts[0]}
	case last == 3 && f.readsFlags():
		texts[0], texts[3] = texts[3], texts[0]
	case last == 3 && f.args[3].at == ra:
		texts = []string{texts[2], texts[3], texts[1], texts[0]}
	default:
		slices.Reverse(texts)
	}
	return name + " " + strings.Join(texts, ", "), true
}

func goMnemonic(in *mach.Inst) (name string, ok bool) {
	f, size := &forms[in.Op], int(in.Size)
	var suffix string
	switch isFloat := slices.ContainsFunc(f.args, func(a arg) bool { return a.kind == fpr }); {
	case f.goName == "", isFloat && size < 4, f.args[1%len(f.args)].kind == imm16 && in.Args[1].Disp == 0:
		return "", false
	case in.Op == FLDR || in.Op == FSTR:
		if size == vectorBytes && in.Args[1].Scale != 0 {
			return "", false
		}
		fallthrough
	case isFloat:
		suffix = strings.ToUpper(letter(size))
	case f.goName == "MOV#":
		if suffix = "BHWD"[log2(size):][:1]; size < 8 && (in.Op == LDR || in.Op == MOV) {
			suffix += "U"
		}
	case size == 4:
		suffix = "W"
	}
	return strings.Replace(f.goName, "#", suffix, 1), true
}

func goRegister(r mach.PReg, orSP bool) string {
	switch {
	case r == regG:
		return "g"
	case r != zr:
		return fmt.Sprint("R", r.Num())
	case orSP:
		return "RSP"
	}
	return "ZR"
}

func goOperand(in *mach.Inst, k kind, o mach.Operand) string {
	n := o.At.Num()
	size, lanes := k.arrangement(in)
	vector := fmt.Sprintf("V%d.%s", n, strings.ToUpper(letter(size)))
	switch k {
	case gpr, gprW, gprX, gprOrSP, shifted:
		if o.Disp == 0 {
			return goRegister(o.At, k == gprOrSP)
		}
		return fmt.Sprint(goRegister(o.At, false), goShifts[o.Scale], o.Disp)
	case fpr, fprOther:
		return fmt.Sprint("F", n)
	case vec, vecBytes, vecWide, vecHalf:
		return fmt.Sprint(vector, lanes)
	case vecTable, listFirst, listWhole:
		return fmt.Sprintf("[%s%d]", vector, lanes)
	case lane, laneSource, laneFactor, laneList:
		return fmt.Sprintf("%s[%d]", vector, o.Disp)
	case imm16, immMask:
		return fmt.Sprintf("$%#x", uint64(o.Disp))
	case condition, condition1:
		return strings.ToUpper(condNames[in.Cond])
	case memory, memoryPair, memoryBase:
		text := "(" + goRegister(o.At, true) + ")"
		switch {
		case o.Scale > 1:
			return fmt.Sprintf("%s(%s<<%d)", text, goRegister(o.IndexAt, false), log2(size))
		case o.Scale == 1:
			return fmt.Sprintf("%s(%s)", text, goRegister(o.IndexAt, false))
		case o.Disp != 0:
			return fmt.Sprint(o.Disp, text)
		}
		return text
	}
	return fmt.Sprint("$", o.Disp)
}
