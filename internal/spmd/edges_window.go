package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// This is the part of Edges for a stencil that an inner loop sweeps, as in "for d := -r; d <= r; d++ { j := max(i+d, 0) … }".
// Its tests are settled wherever the whole window is clear of the border. How many iterations that leaves out is only known
// at run time. If it is a large share, or the test was no border at all, a copy of the loop as it was runs them all.

// edgeShare is how many times longer than its edges a loop must be, for running those one at a time to pay.
const edgeShare = 8

// isFixed reports whether the integer v can be computed before the loop.
func (p *peeling) isFixed(v ir.Value) bool { return !p.holds(v) || p.fixed[v] }

// sweepOf returns the least and the most that k is at the instruction v, if it counts the trips of a loop around that.
func (p *peeling) sweepOf(k, v ir.Value) (least, most poly, ok bool) {
	f := p.f
	if !p.isJoin(k) || f.Op(k) != ir.Param || !p.within(v, f.Target(k)) {
		return nil, nil, false
	}
	r := f.Region(f.Target(k))
	if f.Op(f.Target(k)) == ir.For {
		least, most, ok = p.poly(r.Args[0]), p.poly(r.Args[1]).minus(constant(1)), k == r.Params[0]
		return least, most, ok && least.only(p.isFixed) && most.only(p.isFixed)
	}
	// A loop up to and including its bound is no For, since it might never end. It starts by leaving if k is past that.
	i := slices.IndexFunc(r.Body, func(w ir.Value) bool { return f.Op(w).IsRegion() })
	if i < 0 || f.Op(r.Body[i]) != ir.If || p.order[v] <= int(p.spans[p.order[r.Body[i]]].last) {
		return nil, nil, false
	}
	guard, from := f.Region(r.Body[i]), f.Incoming(k)
	test, exit := guard.Args[0], guard.Body[0]
	leaves := f.Op(exit) == ir.Break && f.Target(exit) != r.Body[i] && f.Op(test) == ir.LtS && f.Arg(test, 1) == k
	counts := !slices.ContainsFunc(from[1:], func(next ir.Value) bool {
		return f.Op(next) != ir.Add || f.Arg(next, 0) != k || !f.Is(f.Arg(next, 1), 1)
	})
	if !leaves || !counts || p.escapes(r.Body[i], p.order[r.Body[i]], func(jump ir.Value) bool { return jump != exit }) {
		return nil, nil, false
	}
	least, most = p.poly(from[0]), p.poly(f.Arg(test, 0))
	return least, most, least.only(p.isFixed) && most.only(p.isFixed)
}

// settleWindow returns the sign that the difference of the sides of the test v has between the edges, or 0.
// One side must be the counter plus a sweep. The other is taken for the lower border if it is a small constant, else for the upper.
func (p *peeling) settleWindow(v ir.Value, sides [2]poly) (sign int64) {
	moving := choose(sides[0].only(p.isFixed), 1, 0)
	border := sides[1-moving]
	slope, rest := sides[moving].along(p.counter)
	stride, isConst := slope.asConst()
	if !isConst || stride != 1 && stride != -1 || !border.only(p.isFixed) || rest.only(p.isFixed) {
		return 0
	}
	var least, most poly
	parts := []poly{border}
	for _, k := range slices.DeleteFunc(rest.atoms(), p.isFixed) {
		slope, others := rest.along(k)
		pitch, isConst := slope.asConst()
		lo, hi, ok := p.sweepOf(k, v)
		if !ok || !isConst || max(pitch, -pitch)/maxPeeled != 0 {
			return 0
		}
		rest, parts = others, append(parts, lo, hi)
		least, most = least.plus(choose(pitch > 0, lo, hi).scaled(pitch)), most.plus(choose(pitch > 0, hi, lo).scaled(pitch))
	}
	c, isConst := border.asConst()
	sign = choose[int64](isConst && c <= maxPeeled, 1, -1)
	// The counter meets the border here, in the trip that comes nearest to it.
	meeting := border.minus(rest).minus(choose(sign > 0, least, most)).scaled(stride)
	if sign == stride {
		p.starts = append(p.starts, meeting.plus(constant(1)))
	} else {
		p.ends = append(p.ends, meeting)
	}
	p.offsets = append(append(p.offsets, parts...), rest)
	return choose(moving == 0, sign, -sign)
}
