package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A cursor is an integer that is scale times a running sum which never shrinks, plus a uniform
// rest, plus scale times the terms that the iteration has added so far.
type cursor struct {
	*sum
	scale   int64
	rest    poly
	ahead   int64 // the most that those terms come to
	maxStep int64 // the most that all the terms do
}

func (a *analysis) cursorOf(p poly) (c cursor, ok bool) {
	for _, v := range p.atoms() {
		if s := a.runningSum(v); s != nil {
			c.sum = s
		}
	}
	if c.sum == nil {
		return c, false
	}
	slope, rest := p.along(c.param)
	if c.scale, ok = slope.asConst(); !ok || c.scale <= 0 || c.scale >= maxStride {
		return c, false
	}
	for _, t := range c.terms {
		most := a.f.Range(t.x).UMax
		if t.op != ir.Add || most >= maxStride {
			return c, false
		}
		c.maxStep += int64(most)
		if slope, others := rest.along(t.x); slices.Equal(slope, constant(c.scale)) {
			rest, c.ahead = others, c.ahead+int64(most)
		}
	}
	c.rest = rest
	return c, rest.only(a.shapes.IsUniform)
}

// areFieldsAtCursor reports whether two accesses are to different fields of the record at one cursor, as in out[3*n] and out[3*n+1].
// They stay apart even if that product wraps, since a step moves the cursor so little.
func (a *analysis) areFieldsAtCursor(x, y *footprint) bool {
	if x.root != y.root || x.roams {
		return false
	}
	c, ok := a.cursorOf(x.address)
	gap, isConst := y.address.minus(x.address).asConst()
	inOneRecord := x.size <= gap && gap+y.size <= c.scale || y.size <= -gap && x.size-gap <= c.scale
	return ok && isConst && inOneRecord && c.rest.only(a.isInvariant)
}

// packs reports whether c steps by one exactly where cond holds.
func (c cursor) packs(f *ir.Func, cond condition) bool {
	grows, truth, ok := c.counts(f)
	return ok && slices.Equal(when(f, grows, truth), cond)
}

// overwrites reports whether every iteration makes the store v at c, and only then decides whether to step past it.
// That is packing without a branch: "out[n] = v; if keep { n++ }".
func (a *analysis) overwrites(v ir.Value, c cursor) bool {
	grows, _, ok := c.counts(a.f)
	return ok && c.ahead == 0 && a.f.IsUnmasked(v) && a.isInLine(v) && !a.serial[grows]
}

// stepping returns the lanes that add one to a sum that counts.
func (s *step) stepping(sum *sum) ir.Value {
	cond, truth, _ := sum.counts(s.f)
	return s.b.Do(choose(truth, ir.And, ir.AndNot), s.active, s.vector(cond))
}

// survivors returns the lanes of such a store that no later lane overwrites: those that step, and the last.
func (s *step) survivors(c cursor) ir.Value {
	b, e := s.b, s.laneElem()
	last := b.Splat(b.Convert(ir.Narrow, e, b.DoConst(ir.Sub, s.iterations(), 1)), s.lanes)
	return b.Do(ir.Or, s.stepping(c.sum), b.Do(ir.Eq, b.Ramp(e.Vector(s.lanes), 1), last))
}

// cursorStart returns where a cursor is before the step has added anything.
func (s *step) cursorStart(c cursor) ir.Value {
	b := s.b
	return b.Do(ir.Add, b.DoConst(ir.Mul, s.current(c.sum), c.scale), c.rest.emit(s.c, i64))
}
