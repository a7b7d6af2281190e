package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects the bitwise ops of AVX-512, where any function of three vectors is one instruction.

// onQwords gives the form that does the same, but masks and broadcasts eight bytes at a time.
var onQwords = [numOps]mach.Op{
	VPAND: VPANDQ, VPANDN: VPANDNQ, VPOR: VPORQ, VPXOR: VPXORQ, VPTERNLOGD: VPTERNLOGQ,
	VANDPS: VPANDQ, VANDNPS: VPANDNQ, VORPS: VPORQ, VXORPS: VPXORQ,
}

// inLanesOf returns the form of a bitwise op that suits the lanes of t.
func (s *selector) inLanesOf(op mach.Op, t ir.Type) mach.Op {
	if s.evex && t.IsVector() && t.Elem.Size() == 8 {
		return onQwords[op]
	}
	return op
}

// isRotation reports whether the Or v is a rotation that there is an instruction for.
func isRotation(f *ir.Func, v ir.Value) bool {
	_, _, ok := f.Rotation(f.Arg(v, 0), f.Arg(v, 1))
	return ok && f.Type(v).Elem.Size() >= ir.I32.Size()
}

func (s *selector) rotate(n node) mach.Reg {
	if s.Pending(n.x) == ir.Invalid || s.Pending(n.y) == ir.Invalid || !isRotation(s.f, n.v) {
		return s.ternary(n)
	}
	of, by, _ := s.f.Rotation(n.x, n.y)
	return s.def(bySize(0, 0, VPROLDi, VPROLQi)[n.Type.Elem], n.size, s.reg(of), mach.Imm(by))
}

// A formula is a tree of bitwise ops, and of the bitcasts between them.
type formula struct {
	f     *ir.Func
	inner []ir.Value // its ops; the first is the root
}

// leaves returns the values that t reads. All ones is not among them.
func (t formula) leaves() (leaves []ir.Value) {
	for _, v := range t.inner {
		for _, x := range t.f.Args(v) {
			if !slices.Contains(t.inner, x) && !slices.Contains(leaves, x) && !t.f.Is(x, -1) {
				leaves = append(leaves, x)
			}
		}
	}
	return leaves
}

// table returns the truth table of v, as VPTERNLOG numbers it for these operands.
func (t formula) table(v ir.Value, operands [3]ir.Value) uint8 {
	if i := slices.Index(operands[:], v); i >= 0 {
		return [...]uint8{0xF0, 0xCC, 0xAA}[i]
	}
	if t.f.IsConst(v) {
		return 0xFF
	}
	x := t.table(t.f.Arg(v, 0), operands)
	if t.f.Op(v) == ir.Bitcast {
		return x
	}
	y := t.table(t.f.Arg(v, 1), operands)
	return [...]uint8{ir.And: x & y, ir.Or: x | y, ir.Xor: x ^ y, ir.AndNot: x &^ y}[t.f.Op(v)]
}

// grow returns t with the pending op at leaf taken in, and its bitcast if it has one.
func (s *selector) grow(t formula, leaf ir.Value) (formula, bool) {
	t.inner = append(slices.Clip(t.inner), leaf)
	if s.Pending(leaf) == ir.Bitcast {
		leaf = s.f.Arg(leaf, 0)
		t.inner = append(t.inner, leaf)
	}
	op := s.Pending(leaf)
	return t, op.IsBitwise() && s.f.Type(leaf).IsVector() && !(op == ir.Or && isRotation(s.f, leaf))
}

// largest returns the formula with the most ops that extends t and has three leaves at most.
// On the way it may have four, as x&m | y&^m does not but (x&y | z) ^ (x|z) does.
func (s *selector) largest(t formula) (best formula) {
	const maxOps = 6
	leaves := t.leaves()
	if len(leaves) <= 3 {
		best = t
	}
	if len(leaves) > 4 || len(t.inner) >= maxOps {
		return best
	}
	for _, leaf := range leaves {
		if grown, ok := s.grow(t, leaf); ok {
			if grown = s.largest(grown); len(grown.inner) > len(best.inner) {
				best = grown
			}
		}
	}
	return best
}

func (s *selector) ternary(n node) mach.Reg {
	t := s.largest(formula{s.f, []ir.Value{n.v}})
	leaves := t.leaves()
	if len(t.inner) == 1 || len(leaves) == 0 {
		return s.bitwise(n)
	}
	// The first operand is overwritten, so it should be one that is done with. The last may be in memory.
	op := s.inLanesOf(VPTERNLOGD, n.Type)
	rank := func(v ir.Value) int {
		switch {
		case s.folds(v, op, n.size):
			return 3
		case s.f.IsConst(v):
			return 2
		}
		return choose(s.OnlyUser(v) != ir.None, 0, 1)
	}
	slices.SortStableFunc(leaves, func(x, y ir.Value) int { return rank(x) - rank(y) })
	operands := [3]ir.Value{leaves[0], leaves[(len(leaves)-1)/2], leaves[len(leaves)-1]}
	return s.def(op, n.size, s.reg(operands[0]), s.reg(operands[1]), s.rm(operands[2], op, n.size), mach.Imm(int64(t.table(n.v, operands))))
}
