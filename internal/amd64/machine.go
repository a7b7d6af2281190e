// Package amd64 is the back end for x86-64 with AVX2 or AVX-512: instruction selection,
// one table of instruction forms, and from that both machine code and Go assembly.
//
// The two outputs are flavours of one allocated function. In Go assembly it is an
// ABI0 function that finds its arguments through FP and yields by a call. As
// machine code it is run by package jit, finds them through R15, borrows the
// trampoline's frame, and yields by returning where to resume. Neither writes SP
// or R15, R14 is the goroutine, and BP is the caller's whenever Go code runs.
package amd64

import (
	"strings"

	"github.com/weftsimd/weft/internal/mach"
)

// The integer registers with a duty.
const (
	ax      mach.PReg = 0
	cx      mach.PReg = 1
	dx      mach.PReg = 2
	sp      mach.PReg = 4
	bp      mach.PReg = 5
	regG    mach.PReg = 14
	regArgs mach.PReg = 15
)

// The conditions, as the CPU numbers them.
const (
	condCS mach.Cond = 2 // below
	condCC mach.Cond = 3 // above or equal
	condEQ mach.Cond = 4
	condNE mach.Cond = 5
	condLS mach.Cond = 6 // below or equal
	condHI mach.Cond = 7 // above
	condLT mach.Cond = 12
	condGE mach.Cond = 13
	condLE mach.Cond = 14
	condGT mach.Cond = 15
)

const scalarRegs = 0xffff &^ (1<<sp | 1<<bp | 1<<regG | 1<<regArgs)

var avx2Machine = mach.Machine{
	Regs:   [mach.NumClasses]uint32{mach.Scalar: scalarRegs, mach.Vector: 0xffff},
	Width:  [mach.NumClasses]uint8{mach.Scalar: 8, mach.Vector: 32},
	Shapes: shapes,
	Folds:  folds,
}

// As an operand of AVX2, a constant takes a whole vector of memory. Hundreds of them would crowd the
// cache, so a function that has so many loads each into a register, which takes only one lane.
const maxWideConstants = 256

var frugalMachine = mach.Machine{
	Regs: avx2Machine.Regs, Width: avx2Machine.Width, Shapes: shapes,
	Folds: func(op mach.Op, size uint8, i int, v *mach.Value) bool {
		return (v.HomeKind != mach.PoolEntry || v.Size < 32) && folds(op, size, i, v)
	},
}

// As a mask, K0 stands for none.
var avx512Machine = mach.Machine{
	Regs:   [mach.NumClasses]uint32{mach.Scalar: scalarRegs, mach.Vector: 0xffffffff, mach.Mask: 0xfe},
	Width:  [mach.NumClasses]uint8{mach.Scalar: 8, mach.Vector: 64, mach.Mask: maskSize},
	Shapes: shapes,
	Folds:  folds,
}

var sameOrder = [mach.MaxOperands]uint8{0, 1, 2, 3, 4, 5}

var shapes = findShapes()

func findShapes() []mach.Shape {
	all := make([]mach.Shape, len(forms))
	for op := range mach.Op(len(forms)) {
		f, s := &forms[op], &all[op]
		roles := make([]mach.Role, len(f.args))
		for i, a := range f.args {
			roles[i] = a.role
		}
		*s = mach.NewShape(roles, fusedAlts(op)...)
		if f.props&commutes != 0 {
			alt, x := mach.Alt{Op: op, From: sameOrder, Negate: f.props&conditional != 0}, uint8(choose(isMerging(op), 2, 1))
			alt.From[x], alt.From[x+1] = x+1, x
			s.Alts = []mach.Alt{alt}
		}
	}
	return all
}

func folds(op mach.Op, size uint8, i int, v *mach.Value) bool {
	n := forms[op].args[i].width.bytes(size)
	if v.HomeKind == mach.Arg {
		guess := vetSize(op, size)
		return n == v.Size && (guess == 0 || guess == n)
	}
	return n <= v.Size
}

// vetSize returns the size that go vet expects, from the mnemonic alone, of an
// argument that op reads; or 0 if it has no opinion.
func vetSize(op mach.Op, size uint8) uint8 {
	name := forms[op].name
	if digit := strings.IndexAny(name, "123"); digit >= 0 {
		name = name[:digit] // it reads no further
	}
	switch last := name[len(name)-1]; {
	case last == '?':
		return 0xff // some conditions end like a size
	case last == '#' && size <= 8:
		return size
	case last == 'B':
		return 1
	case last == 'W':
		return 2
	case last == 'L' || strings.HasSuffix(name, "SS"):
		return 4
	case last == 'Q' || last == 'D':
		return 8
	}
	return 0
}
