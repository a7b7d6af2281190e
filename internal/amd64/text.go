package amd64

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/mach"
)

// A File collects functions as Go assembly. They share its constants. The zero
// File is empty.
type File struct{ mach.File }

// Add appends p as the function name, whose Go declaration must match p.Layout.
// See mach.File.Func for source.
func (f *File) Add(name string, p *Program, source func(pos int32) string) {
	// Unlike the trampoline, Go assembly has to find the goroutine itself: first, and after each call.
	var list mach.Listing
	loadG := len(p.f.Yields) > 0
	p.expand(func(in *mach.Inst) {
		if loadG {
			list.Add(&mach.Inst{Op: mach.Invalid, Pos: in.Pos})
		}
		list.Add(in)
		loadG = in.Op == mach.Poll
	})
	f.Func(name, p.f, p.Frame(), list.Insts, source, func(in *mach.Inst, label string) string {
		switch in.Op {
		case mach.Invalid:
			return "MOVQ (TLS), R14"
		case mach.Branch:
			return "J" + condNames[in.Cond] + " " + label
		}
		return f.line(p.f, in)
	})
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
	if slices.ContainsFunc(in.Args, isBroadcast) {
		name += ".BCST"
	}
	if form.props&zeroes != 0 {
		name += ".Z"
	}
	return name
}

// line returns the text of in, a row of the form table. A mask goes just before the destination.
func (f *File) line(fn *mach.Func, in *mach.Inst) string {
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
	return strings.TrimSpace(mnemonic(in) + " " + strings.Join(operands, ", "))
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
		return f.Symbol(fn, o)
	case mach.Local, mach.Spill:
		o.At, o.Disp = inFrame(&o, alignsFrame(fn))
	}
	text := "(" + gprNames[o.At] + ")"
	if o.Disp != 0 {
		text = fmt.Sprint(o.Disp, text)
	}
	if scale := scaleOf(&o); scale != 0 {
		text += fmt.Sprintf("(%s*%d)", regName(o.IndexAt, a.width, size), scale)
	}
	return text
}
