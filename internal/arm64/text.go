package arm64

import (
	"fmt"
	"strings"

	"github.com/weftsimd/weft/internal/mach"
)

// A File collects functions as Go assembly. The zero File is empty.
type File struct{ mach.File }

// Add appends p as the function name, whose Go declaration must match p.Layout. Wherever the source
// position changes, what source returns for it becomes a comment. source may be nil.
//
// Go's assembler itself lengthens the branches, and reaches the arguments, that are too far away.
func (f *File) Add(name string, p *Program, source func(pos int32) string) {
	frame := p.Frame()
	if frame > 0 {
		frame += frameStart - 8 // it counts from above the link register
	}
	f.Func(name, p.f, frame, p.insts, source, func(in *mach.Inst, label string) string {
		switch in.Op {
		case mach.Branch:
			return "B" + strings.ToUpper(condNames[in.Cond]) + " " + label
		case branchIfZero:
			name := [...]string{condEQ: "CBZ", condNE: "CBNZ"}[in.Cond] + [...]string{4: "W", 8: ""}[in.Size]
			return fmt.Sprintf("%s %s, %s", name, goRegister(in.Args[1].At, false), label)
		case addressOf:
			return fmt.Sprintf("MOVD $%s, %s", f.Symbol(p.f, in.Args[1]), goRegister(in.Args[0].At, false))
		}
		return line(in, p.f.Slots)
	})
}

// line returns in, a row of the form table, as Go assembly.
func line(in *mach.Inst, slots []mach.Slot) string {
	if text, ok := goSyntax(in, slots); ok {
		return text
	}
	if last := in.Args[len(in.Args)-1]; last.Kind == mach.Arg { // a vector of two bytes, which Go cannot load or store
		whole := mach.Inst{Op: in.Op, Size: in.Size, Args: []mach.Operand{in.Args[0], at(regTemp, 0)}}
		return fmt.Sprintf("MOVD $%s+%d(FP), R27\n\t%s", slots[last.ID].Name, slots[last.ID].Offset, line(&whole, nil))
	}
	return fmt.Sprintf("WORD $0x%08x // %s", encode(in), armSyntax(in))
}
