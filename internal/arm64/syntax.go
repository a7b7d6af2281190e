package arm64

import (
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
