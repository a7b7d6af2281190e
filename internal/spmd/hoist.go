package spmd

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A hoisting is what Speculate can settle before a loop starts: values that never change,
// conditions that hold for a whole range of iterations, and places that can live in registers.
//
// Assuming a condition is always safe, since the scalar loop runs where it fails, but slow if it
// fails often. So one is assumed unless the program tests the counter or an invariant on its way
// there, which suggests that its author expects it to fail: "if i < len(y) { use(y[i]) }".
type hoisting struct {
	*loop
	c         *ir.Copier // just before the loop
	fromData  set        // depends on memory or on earlier iterations
	invariant set
	proved    set                     // conditions that are true in every iteration attempted
	assumes   map[ir.Value][]ir.Value // the conditions that each instruction is the first to need
	natural   set                     // integers that those show not to be negative
	cells     []*cell
	cellOf    map[ir.Value]*cell

	written []*footprint // the fixed places that the loop stores to
	banned  []*footprint // those that must stay in memory
}

func newHoisting(c *ir.Copier, l *loop) *hoisting {
	h := &hoisting{loop: l, c: c}
	h.fromData = l.closure(l.flowsTo, slices.Concat(l.carried, l.those(func(v ir.Value) bool { return l.f.Op(v) == ir.Load }))...)
	// Hope that every load from a fixed place is invariant, and learn which are not.
	for learnt := -1; learnt != len(h.written)+len(h.banned); {
		learnt = len(h.written) + len(h.banned)
		h.invariant, h.proved, h.natural = l.newSet(), l.newSet(), l.newSet()
		h.assumes, h.cells, h.cellOf = map[ir.Value][]ir.Value{}, nil, map[ir.Value]*cell{}
		h.walk(l.body, true, true)
		h.banConflicts()
	}
	for _, cell := range h.cells {
		cell.flag = cell.stored && !slices.ContainsFunc(cell.accesses, func(v ir.Value) bool { return !h.usesAsBool(v) })
	}
	return h
}

func (h *hoisting) isInvariant(v ir.Value) bool { return !h.holds(v) || h.invariant[v] }

func (h *hoisting) allInvariant(vs ...ir.Value) bool {
	return !slices.ContainsFunc(vs, func(v ir.Value) bool { return !h.isInvariant(v) })
}

// walk visits a body. Conditions are assumed if expected; certain means that the first iteration gets here.
func (h *hoisting) walk(body []ir.Value, expected, certain bool) {
	f := h.f
	for _, v := range body {
		switch op := f.Op(v); {
		case op.IsPure():
			h.invariant[v] = h.allInvariant(f.Args(v)...)
		case op == ir.Check:
			if expected {
				h.assume(v, f.Arg(v, 0))
			}
			certain = certain && h.isProved(f.Arg(v, 0))
		case op.IsMemory():
			h.access(v, expected, certain)
		case op.IsRegion():
			r := f.Region(v)
			tests := op == ir.If && h.testsPosition(r.Args[0])
			staying := func(arm []ir.Value) bool { return op == ir.If && h.leaves(arm) }
			for _, arms := range [][2][]ir.Value{{r.Body, r.Else}, {r.Else, r.Body}} {
				if !staying(arms[0]) {
					h.walk(arms[0], expected && (!tests || staying(arms[1])), certain && op == ir.Block)
				}
			}
			skips := h.jumpsOut(v, func(target ir.Value) bool { return h.within(target, h.region) })
			expected = expected && !(skips && h.contains([]ir.Value{v}, func(w ir.Value) bool {
				return f.Op(w) == ir.If && h.testsPosition(f.Args(w)[0])
			}))
			certain = false
		}
	}
}

// leaves reports whether control that enters body can only go on outside the loop.
func (l *loop) leaves(body []ir.Value) bool {
	return len(body) > 0 && !l.anyEscapes(body, l.order[body[0]], func(jump ir.Value) bool { return !l.isExit(jump) })
}

// testsPosition reports whether cond, or a part of it, looks only at the counter and invariants.
func (h *hoisting) testsPosition(cond ir.Value) bool {
	if op := h.f.Op(cond); h.holds(cond) && op.IsBitwise() {
		return slices.ContainsFunc(h.f.Args(cond), func(v ir.Value) bool { return !h.f.IsConst(v) && h.testsPosition(v) })
	}
	if !h.f.Op(cond).IsCompare() {
		return h.isInvariant(cond)
	}
	return !slices.ContainsFunc(h.f.Args(cond), func(v ir.Value) bool {
		if !h.f.Type(v).Elem.IsInt() {
			return !h.isInvariant(v)
		}
		return !h.poly(v).only(func(x ir.Value) bool { return h.isInvariant(x) || !h.fromData[x] })
	})
}

// assume proves as much of cond as can be decided before the loop.
func (h *hoisting) assume(at, cond ir.Value) {
	if h.isProved(cond) {
		return
	}
	if h.f.Op(cond) == ir.And {
		h.assume(at, h.f.Arg(cond, 0))
		h.assume(at, h.f.Arg(cond, 1))
		return
	}
	bound, bounded := h.boundOf(cond)
	if bounded || h.isInvariant(cond) && !h.f.IsConst(cond) {
		h.proved[cond], h.assumes[at] = true, append(h.assumes[at], cond)
		h.natural[bound.dividend] = bound.dividend != ir.None
	}
}

func (h *hoisting) isProved(cond ir.Value) bool {
	if !h.holds(cond) {
		if truth, known := h.c.B.Known(h.c.Get(cond)); known && truth {
			return true
		}
	}
	return h.proved[cond] || h.f.Op(cond) == ir.And && h.isProved(h.f.Arg(cond, 0)) && h.isProved(h.f.Arg(cond, 1))
}

// A bound is an unsigned comparison of two integers that move evenly with the counter.
type bound struct {
	op       ir.Op // LtU or LeU
	sides    [2]poly
	strides  [2]int64
	inner    []ir.Value // the inner loops whose counters they also move evenly with
	dividend ir.Value   // if the test was of this value divided by a constant
}

func (h *hoisting) boundOf(cond ir.Value) (b bound, ok bool) {
	f, x, y := h.f, h.f.Arg(cond, 0), h.f.Arg(cond, 1)
	if b.op = f.Op(cond); b.op != ir.LtU && b.op != ir.LeU || f.Type(x) != i64 || h.isInvariant(cond) {
		return bound{}, false
	}
	b.sides = [2]poly{h.poly(x), h.poly(y)}
	// x/d < y follows from x < y*d.
	if d, ok := divisor(f, x); ok && b.op == ir.LtU && bits.Len64(f.Range(y).UMax)+bits.Len64(uint64(d-1)) < 64 {
		b.dividend = f.Arg(x, 0)
		b.sides = [2]poly{h.poly(b.dividend), b.sides[1].scaled(d)}
	}
	for i, side := range b.sides {
		stride, rest := side.along(h.counter)
		for _, k := range rest.atoms() {
			if pitch, others := rest.along(k); h.isInnerCounter(k) && pitch.only(h.isInvariant) {
				if rest = others; !slices.Contains(b.inner, f.Target(k)) {
					b.inner = append(b.inner, f.Target(k))
				}
			}
		}
		if b.strides[i], ok = stride.asConst(); !ok || !rest.only(h.isInvariant) || max(b.strides[i], -b.strides[i])/maxStride != 0 {
			return bound{}, false
		}
	}
	return b, len(b.inner) <= maxInnerCounters
}

// maxInnerCounters keeps the corners that are tested few.
const maxInnerCounters = 2

// isInnerCounter reports whether v counts the trips of an inner loop whose bounds never change.
func (h *hoisting) isInnerCounter(v ir.Value) bool {
	f := h.f
	if !h.isJoin(v) || f.Op(f.Target(v)) != ir.For {
		return false
	}
	r := f.Region(f.Target(v))
	return r.Params[0] == v && h.allInvariant(r.Args[:2]...)
}

// divisor returns d if v is something divided by the positive constant d.
func divisor(f *ir.Func, v ir.Value) (d int64, ok bool) {
	d, ok = f.Int(f.Arg(v, 1))
	switch f.Op(v) {
	case ir.DivS, ir.DivU:
		return d, ok && d > 0
	case ir.ShrS, ir.ShrU:
		return 1 << (d & 63), ok && 0 <= d && d < 32
	}
	return 0, false
}
