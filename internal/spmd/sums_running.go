package spmd

import "github.com/weftsimd/weft/internal/ir"

// A sum that the iterations read has no accumulator to spread over. Each lane needs the terms of the lanes
// before it, which takes as many shuffles and additions as there are doublings in a step.

// scan gives each lane of a running sum the total of the iterations before it.
func (s *step) scan(sum *sum) {
	f, b := s.f, s.b
	if !b.Reachable() {
		return
	}
	b.Pos = f.At(s.next()[sum.slot]).Pos
	e := f.Type(sum.param).Elem
	own := b.Zero(e.Vector(s.lanes))
	for _, term := range sum.terms {
		own = b.Do(term.op, own, s.vector(term.x))
	}
	own = b.Do(ir.Select, s.active, own, b.Zero(b.Type(own)))
	// Small terms are totalled in a narrower element.
	narrow := s.laneElem()
	for most := b.Range(own).UMax; narrow < e && most > narrow.Ones()/uint64(s.lanes); {
		narrow++
	}
	own = b.Convert(ir.Narrow, min(narrow, e), own)
	through := s.prefixSums(own)
	start := b.Splat(b.Get(s.state[sum.slot]), s.lanes)
	if sum.carriesLanes(f) {
		start = b.Get(sum.shared[0])
		start = b.Shuffle(start, start, s.lanes, func(k int) int { return k % b.Type(start).Lanes() })
	}
	s.c.Set(sum.param, b.Do(ir.Add, start, b.Convert(ir.ZExt, e, b.Do(ir.Sub, through, own))))
	s.c.Set(s.next()[sum.slot], b.Do(ir.Add, start, b.Convert(ir.ZExt, e, through)))
	s.done[s.next()[sum.slot]] = true

	s.totals[sum] = b.Convert(ir.ZExt, e, b.Extract(through, s.lanes-1))
	if cond, _, ok := sum.counts(f); ok && !s.serial[cond] {
		s.totals[sum] = b.Resize(ir.ZExt, e, b.Do(ir.PopCount, b.Do(ir.MaskBits, s.stepping(sum))))
	}
}

// blockBytes is the part of a register within which moving lanes is cheap on every target.
const blockBytes = 16

// prefixSums adds to each lane those before it: first within its block, and then the totals of the blocks before.
func (s *step) prefixSums(x ir.Value) ir.Value {
	b, perBlock := s.b, blockBytes/s.b.Type(x).Elem.Size()
	for reach := 1; reach < s.lanes; reach *= 2 {
		x = b.Do(ir.Add, x, b.Shuffle(b.Zero(b.Type(x)), x, s.lanes, func(k int) int {
			if reach < perBlock {
				return choose(k%perBlock < reach, k, s.lanes+k-reach)
			}
			return choose(k&reach == 0, k, s.lanes+k&^(reach-1)-1)
		}))
	}
	return x
}

// current returns a running sum as it was before the step.
func (s *step) current(sum *sum) ir.Value {
	if sum.carriesLanes(s.f) {
		return s.b.Extract(s.b.Get(sum.shared[0]), 0)
	}
	return s.b.Get(s.state[sum.slot])
}
