package amd64

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/mach"
)

// A File collects functions as Go assembly. They share its constants. The zero
// File is empty.
type File struct {
	text   []byte
	pool   mach.Pool
	yields bool
}

// Add appends p as the function name, whose Go declaration must match p.Layout.
// Wherever the source position changes, what source returns for it becomes a
// comment, unless that is empty or the same again. source may be nil.
func (f *File) Add(name string, p *Program, source func(pos int32) string) {
	f.text = fmt.Appendf(f.text, "\nTEXT ·%s(SB), 0, $%d-%d\n\tNO_LOCAL_POINTERS\n", name, p.Frame(), p.Layout().Size)
	const loadG = "\tMOVQ (TLS), R14\n"
	if len(p.f.Yields) > 0 {
		f.text, f.yields = append(f.text, loadG...), true
	}
	labels := p.labelNames()
	pos, comment := int32(-1), ""
	for i := range p.insts {
		in := &p.insts[i]
		if in.Op != mach.Label && in.Pos != pos && source != nil {
			pos = in.Pos
			if c := mach.Comment(source(pos)); c != "" && c != comment {
				f.text, comment = fmt.Appendf(f.text, "\t// %s\n", c), c
			}
		}
		switch in.Op {
		case mach.Label:
			if in.Size != 0 {
				f.text = fmt.Appendf(f.text, "\tPCALIGN $%d\n", in.Size)
			}
			f.text = fmt.Appendf(f.text, "\n%s:\n", labels[in.Args[0].ID])
		case mach.Jump:
			f.text = fmt.Appendf(f.text, "\tJMP %s\n", labels[in.Args[0].ID])
		case mach.Branch:
			f.text = fmt.Appendf(f.text, "\tJ%s %s\n", condNames[in.Cond], labels[in.Args[0].ID])
		case mach.Poll:
			f.text = append(f.text, "\tCALL yield<>(SB)\n"+loadG...)
		case mach.Return:
			f.text = append(f.text, "\tRET\n"...)
		default:
			f.inst(p.f, in)
		}
	}
}

// Bytes returns the file, to follow the caller's header and build constraint.
func (f *File) Bytes() []byte {
	b := append([]byte("#include \"textflag.h\"\n#include \"funcdata.h\"\n"), f.text...)
	if f.yields {
		b = append(b, `
// The stack check that opens this function is what lets the runtime in. The
// assembler would leave it out if the frame were small.
TEXT yield<>(SB), 0, $256-0
	NO_LOCAL_POINTERS
	RET
`...)
	}
	return f.pool.AppendData(b)
}

// labelNames names the labels in the order of their appearance.
func (p *Program) labelNames() []string {
	names := make([]string, p.numLabels())
	counts := map[string]int{}
	for i := range p.insts {
		in := &p.insts[i]
		if in.Op != mach.Label {
			continue
		}
		id, kind := in.Args[0].ID, "next"
		switch {
		case id >= p.f.NumLabels():
			n := id - p.f.NumLabels()
			names[id] = fmt.Sprint([...]string{"yield", "resume"}[n%2], n/2+1)
			continue
		case p.f.BlockByID(id).Cold:
			kind = "cold"
		case in.Size != 0 || p.f.BlockByID(id).IsHeader():
			kind = "loop"
		}
		counts[kind]++
		names[id] = fmt.Sprint(kind, counts[kind])
	}
	return names
}

var (
	condNames = strings.Fields("OS OC CS CC EQ NE LS HI MI PL PS PC LT GE LE GT")
	gprNames  = strings.Fields("AX CX DX BX SP BP SI DI R8 R9 R10 R11 R12 R13 R14 R15")
	suffixes  = [...]string{1: "B", 2: "W", 4: "L", 8: "Q", 16: "X", 32: "Y", 64: ""}
)

// mnemonic returns the name of in, a row of the form table, with its suffixes.
func mnemonic(in *mach.Inst) string {
	form := &forms[in.Op]
	name := form.name
	if form.enc.evex.name != "" && usesEVEX(in) {
		name = form.enc.evex.name
	}
	name = strings.Replace(strings.Replace(name, "#", suffixes[in.Size], 1), "?", condNames[in.Cond], 1)
	if slices.ContainsFunc(in.Args, func(o mach.Operand) bool { return o.Broadcast }) {
		name += ".BCST"
	}
	if form.props&zeroes != 0 {
		name += ".Z"
	}
	return name
}

// inst appends the line for in, a row of the form table. A mask goes just before the destination.
func (f *File) inst(fn *mach.Func, in *mach.Inst) {
	form := &forms[in.Op]
	var operands, mask []string
	for i, a := range form.args {
		if a.field == inMask {
			mask = append(mask, f.operand(fn, in.Args[i], a, in.Size))
		} else if a.field != hidden {
			operands = append(operands, f.operand(fn, in.Args[i], a, in.Size))
		}
	}
	operands = slices.Insert(operands, min(1, len(operands)), mask...)
	if form.props&inOrder == 0 {
		slices.Reverse(operands)
	}
	f.text = fmt.Appendf(f.text, "\t%s\n", strings.TrimSpace(mnemonic(in)+" "+strings.Join(operands, ", ")))
}

func regName(r mach.PReg, w width, size uint8) string {
	switch r.Class() {
	case mach.Scalar:
		return gprNames[r]
	case mach.Mask:
		return fmt.Sprint("K", r.Num())
	}
	return fmt.Sprintf("%c%d", "XYZ"[w.bytes(size)/32], r.Num())
}

func (f *File) operand(fn *mach.Func, o mach.Operand, a arg, size uint8) string {
	switch o.Kind {
	case mach.Register:
		return regName(o.At, a.width, size)
	case mach.Immediate:
		if o.Disp > 0xffff {
			return fmt.Sprintf("$%#x", o.Disp)
		}
		return fmt.Sprint("$", o.Disp)
	case mach.Arg:
		return fmt.Sprintf("%s+%d(FP)", fn.Slots[o.ID].Name, fn.Slots[o.ID].Offset)
	case mach.PoolEntry:
		return mach.Symbol(f.pool.Add([]byte(fn.Pool.Entries[o.ID])).ID, o.Disp)
	case mach.Local, mach.Spill:
		o.At = sp
	}
	text := "(" + gprNames[o.At] + ")"
	if o.Disp != 0 {
		text = fmt.Sprint(o.Disp, text)
	}
	if o.Scale != 0 {
		text += fmt.Sprintf("(%s*%d)", regName(o.IndexAt, a.width, size), o.Scale)
	}
	return text
}
