package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Between steps a pick is a scalar. A step only tests whether some lane has assigned it, which for
// a best value soon becomes rare, and then takes the winning lane's.

func (s *step) startPicks() {
	b := s.b
	for _, p := range s.picks {
		for _, q := range append([]*pick{p}, p.companions...) {
			s.c.Set(q.param, b.Splat(b.Get(s.state[q.slot]), s.lanes))
		}
		s.shadows = append(s.shadows, s.newShadow(b, p.chain, s.all(false), func(ir.Value) ir.Value { return s.all(true) }))
	}
}

// followPicks is called when v has been computed, and notes the lanes in which it is a new version.
func (s *step) followPicks(v ir.Value) {
	f, b := s.f, s.b
	for i, p := range s.picks {
		if !p.has[v] {
			continue
		}
		sh, at := s.shadows[i], slices.IndexFunc(p.sites, func(at site) bool { return at.v == v })
		switch {
		case f.Op(v) == ir.Select:
			sh.values[v] = b.Do(ir.Select, s.vector(f.Arg(v, 0)), sh.of(f.Arg(v, 1)), sh.of(f.Arg(v, 2)))
		case isLogic(f, v):
			says := s.vector(p.sites[at].value)
			sh.values[v] = b.Do(ir.Or, sh.of(p.sites[at].old), choose(f.Op(v) == ir.And, b.Not(says), says))
		default:
			sh.values[v] = b.Do(ir.Or, sh.of(p.sites[at].old), p.order.prefers(b, s.vector(p.sites[at].value), s.vector(p.sites[at].old)))
		}
		if s.bails[v] && (s.dry || !s.verified[v]) {
			x, y := s.vector(p.sites[at].value), s.vector(p.sites[at].old)
			b.BreakIf(b.Do(ir.Any, b.Do(ir.Or, b.Do(ir.FNe, x, x), b.Do(ir.FNe, y, y))), ir.Unlikely, s.quit)
		}
	}
}

func (s *step) commitPicks() {
	b := s.b
	for i, p := range s.picks {
		next, isBest := s.next()[p.slot], p.order.less != ir.Invalid
		b.Pos = s.f.At(next).Pos
		assigned := b.Do(ir.And, s.shadows[i].of(next), s.active)
		if isBest {
			b.If(s.anyLane(assigned), ir.Unlikely)
			values := b.Do(ir.Select, s.active, s.vector(next), s.vector(p.param))
			best := b.Splat(b.Reduce(p.order.combiner(), values, 1), s.lanes)
			assigned = b.Do(ir.And, assigned, b.Do(choose(p.order.less == ir.FLt, ir.FEq, ir.Eq), values, best))
		} else {
			b.If(b.Do(ir.Any, assigned), 0)
		}
		bits := b.Do(ir.MaskBits, assigned)
		winner := b.Do(ir.TrailingZeros, bits)
		if !isBest || p.order.lastWins {
			winner = b.Do(ir.Sub, b.I64(63), b.Do(ir.LeadingZeros, bits))
		}
		for _, q := range append([]*pick{p}, p.companions...) {
			value := s.next()[q.slot]
			if s.hasOnePlainSite(q) {
				value = q.sites[0].value // the winner has assigned it, so no blend is needed
			}
			b.Set(s.state[q.slot], s.lane(value, winner))
		}
		b.End()
	}
}

// hasOnePlainSite reports whether p is assigned in one place, by all lanes at once and outside any region.
func (s *step) hasOnePlainSite(p *pick) bool {
	if len(p.sites) != 1 {
		return false
	}
	at := p.sites[0].v
	return !isLogic(s.f, at) && s.isInLine(at) &&
		!slices.ContainsFunc(s.values, func(v ir.Value) bool { return p.has[v] && s.isJoin(v) })
}
