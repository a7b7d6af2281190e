package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// anyLane returns whether some lane of mask is on, where little but that is wanted of it. A mask of
// several registers would take a comparison for each, and ors to join them. Against a uniform bound
// only the extreme lane matters, so the registers are joined first, and compared once.
//
//	any (x < 32 | y != 0)  =>  any (min(x0, x1) < 32 | (y0|y1) != 0)
func (s *step) anyLane(mask ir.Value) ir.Value {
	b := s.b
	off, lanes := when(b.Func, mask, false), 0
	for _, l := range off {
		if _, x := s.extremeOf(l); x != ir.None {
			lanes = max(lanes, s.target.VectorBytes/b.Type(x).Elem.Size())
		}
	}
	if lanes == 0 || lanes >= s.lanes {
		return b.Do(ir.Any, mask)
	}
	some := b.Zero(ir.Bool.Vector(lanes))
	for _, l := range off {
		some = b.Do(ir.Or, some, s.failsIn(l, lanes))
	}
	return b.Do(ir.Any, some)
}

// extremeOf returns the operand of l that varies, and the op that picks from two of its lanes the
// one that is likelier to make l fail. The operand is None if there is no such op.
func (s *step) extremeOf(l literal) (pick ir.Op, x ir.Value) {
	b := s.b
	isUniform := func(v ir.Value) bool {
		_, ok := b.ScalarOf(v)
		return v == ir.None || ok
	}
	x, wantsLess := l.x, !l.truth
	if !isUniform(l.y) {
		x, wantsLess = l.y, l.truth
	}
	switch {
	case l.op == ir.Invalid || !isUniform(l.x) && !isUniform(l.y):
	case l.op == ir.Eq && l.y == ir.None && l.c == 0:
		pick = choose(l.truth, ir.Or, ir.MinU)
	case l.op == ir.LtS, l.op == ir.LtU, l.op == ir.FLt && !l.truth:
		pick = order{less: l.op, greatest: !wantsLess}.combiner()
	}
	return pick, choose(s.target.Has(pick, b.Type(x)), x, ir.None)
}

// failsIn returns a mask of that many lanes that has one on just if l fails in some lane of the step.
func (s *step) failsIn(l literal, lanes int) ir.Value {
	b := s.b
	if l.op == ir.Invalid {
		return b.Reduce(ir.Or, choose(l.truth, b.Not(l.x), l.x), lanes)
	}
	sides := []ir.Value{l.x, l.y}
	if l.y == ir.None {
		sides[1] = b.ConstBits(b.Type(l.x), l.c)
	}
	if pick, x := s.extremeOf(l); x != ir.None {
		i := slices.Index(sides, x)
		bound := b.Slice(sides[1-i], 0, lanes)
		if sides[1-i] = bound; l.op != ir.FLt {
			sides[i] = b.Reduce(pick, x, lanes)
		} else {
			// A NaN gives way to the second operand, so a chain that starts from the bound drops them all.
			sides[i] = bound
			for first := 0; first < s.lanes; first += lanes {
				sides[i] = b.Do(pick, b.Slice(x, first, lanes), sides[i])
			}
		}
	}
	holds := b.Do(l.op, sides...)
	return b.Reduce(ir.Or, choose(l.truth, b.Not(holds), holds), lanes)
}
