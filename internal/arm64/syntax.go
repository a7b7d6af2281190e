package arm64

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/mach"
)

var (
	condNames  = strings.Fields("eq ne hs lo mi pl vs vc hi ls ge lt gt le")
	shiftNames = [...]string{lsl: "lsl", lsr: "lsr", asr: "asr"}
	goShifts   = [...]string{lsl: "<<", lsr: ">>", asr: "->"}
)

func letter(size int) string { return "bhsdq"[log2(size):][:1] }

// arrangement returns the size and number of the lanes of a vector operand.
func (k kind) arrangement(in *mach.Inst) (size, lanes int) {
	size, total := int(in.Size), vectorBytes
	switch k {
	case vecBytes:
		size = 1
	case vecWide:
		size *= 2
	case vecHalf, listFirst, listNext:
		total = vectorBytes / 2 << (in.Cond & upper)
	}
	return size, total / size
}

// operands returns what each operand of in is written as, where that is anything.
func operands(in *mach.Inst, write func(in *mach.Inst, k kind, o mach.Operand) string) (texts []string) {
	for i, a := range forms[in.Op].args {
		var o mach.Operand
		if i < len(in.Args) {
			o = in.Args[i]
		}
		switch a.kind {
		case hidden:
		case listNext: // goes inside the brackets of the first
			list := &texts[len(texts)-1]
			*list = (*list)[:len(*list)-1] + ", " + write(in, listFirst, o)[1:]
		default:
			texts = append(texts, write(in, a.kind, o))
		}
	}
	return texts
}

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
