package opt

import (
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// Schedule reorders straight-line code that would need more vector registers than there are.
//
// Splitting a wide vector leaves each op repeated across its registers, which overlaps their
// latencies but keeps all of them live. That order is kept for as long as it fits. Going backward
// from the end of a run, whenever registers get short, the next instruction taken is the one that
// makes the fewest new values live, and among equals the one just uncovered, so one expression is
// finished before another is begun. Values from outside the innermost loop do not count, since they
// can be read from memory.
func Schedule(f *ir.Func, t *target.Target) *ir.Func {
	f = f.Reorderable()
	n := f.NumValues()
	s := &scheduler{f: f, limit: t.VectorRegs - spareRegisters, loopOf: make([]ir.Value, n), live: make([]bool, n), slot: make([]int32, n)}
	s.survey(f.Body, ir.None)
	s.body(f.Body, ir.None)
	return f
}

const (
	spareRegisters = 3  // for constants, invariants and what selection adds
	lookahead      = 12 // how many ready instructions are compared, which keeps scheduling linear
)

type scheduler struct {
	f        *ir.Func
	limit    int
	loopOf   []ir.Value // the innermost loop that makes each value
	loop     ir.Value
	live     []bool
	pressure int
	slot     []int32 // for the run in hand, 1 + where each value is in it
	toggled  []ir.Value
}

func (s *scheduler) survey(body []ir.Value, loop ir.Value) {
	for _, v := range body {
		s.loopOf[v] = loop
		if !s.f.Op(v).IsRegion() {
			continue
		}
		r, inner := s.f.Region(v), loop
		if s.f.Op(v).IsLoop() {
			inner = v
		}
		for _, p := range r.Params {
			s.loopOf[p] = inner
		}
		for _, res := range r.Results {
			s.loopOf[res] = loop
		}
		s.survey(r.Body, inner)
		s.survey(r.Else, inner)
	}
}

func (s *scheduler) counts(v ir.Value) bool {
	t := s.f.Type(v)
	return (t.IsVector() && t.Elem != ir.Bool || t.Elem.IsFloat()) && !s.f.IsConst(v) && s.loopOf[v] == s.loop
}

func (s *scheduler) setLive(v ir.Value, live bool) {
	if s.live[v] != live && s.counts(v) {
		if s.live[v] = live; live {
			s.pressure++
		} else {
			s.pressure--
		}
	}
}

// pass moves the point of liveness back over v.
func (s *scheduler) pass(v ir.Value) {
	s.setLive(v, false)
	for _, a := range s.f.Args(v) {
		s.setLive(a, true)
	}
}

// body treats all that any later instruction uses as live, whichever way branches go.
func (s *scheduler) body(body []ir.Value, loop ir.Value) {
	f := s.f
	for end := len(body); end > 0; {
		start := end
		for start > 0 && (f.Op(body[start-1]).IsPure() || f.Op(body[start-1]).IsMemory()) {
			start--
		}
		if start < end {
			s.run(body[start:end])
			end = start
			continue
		}
		end--
		if v := body[end]; f.Op(v).IsRegion() {
			s.region(v, loop)
		}
		s.pass(body[end])
	}
}

func (s *scheduler) region(v, loop ir.Value) {
	r := s.f.Region(v)
	for _, res := range r.Results {
		s.setLive(res, false)
	}
	if !s.f.Op(v).IsLoop() {
		s.body(r.Else, loop)
		s.body(r.Body, loop)
		return
	}
	outer := s.pressure
	s.loop, s.pressure = v, 0
	s.body(r.Body, v)
	s.loop, s.pressure = loop, outer
	for w := range s.f.All(r.Body...) {
		for _, a := range s.f.Args(w) {
			s.setLive(a, true)
		}
	}
}

// A node is an instruction of a run.
type node struct {
	waits      int32 // for how many later ones
	start, end int32 // the earlier ones that it must follow, as a range of the edges
}

func (s *scheduler) graph(run []ir.Value) (nodes []node, edges []int32) {
	nodes, edges = make([]node, len(run)), make([]int32, 0, 2*len(run))
	lastStore, loads := int32(-1), []int32(nil)
	for i, v := range run {
		start := len(edges)
		for _, a := range s.f.Args(v) {
			if s.slot[a] != 0 {
				edges = append(edges, s.slot[a]-1)
			}
		}
		if in := s.f.At(v); in.Op.IsMemory() && in.Flags&ir.Fixed == 0 {
			if lastStore >= 0 {
				edges = append(edges, lastStore)
			}
			if loads = append(loads, int32(i)); in.Op.IsStore() {
				edges, lastStore, loads = append(edges, loads[:len(loads)-1]...), int32(i), loads[:0]
			}
		}
		for _, earlier := range edges[start:] {
			nodes[earlier].waits++
		}
		nodes[i].start, nodes[i].end, s.slot[v] = int32(start), int32(len(edges)), int32(i+1)
	}
	for _, v := range run {
		s.slot[v] = 0
	}
	return nodes, edges
}

// passIfFits moves the point of liveness back over a run, unless registers get short on the way.
func (s *scheduler) passIfFits(run []ir.Value) bool {
	s.toggled = s.toggled[:0]
	set := func(v ir.Value, live bool) {
		if s.live[v] != live && s.counts(v) {
			s.toggled = append(s.toggled, v)
			s.setLive(v, live)
		}
	}
	for _, v := range slices.Backward(run) {
		set(v, false)
		for _, a := range s.f.Args(v) {
			set(a, true)
		}
		if s.pressure > s.limit {
			for _, v := range s.toggled {
				s.setLive(v, !s.live[v])
			}
			return false
		}
	}
	return true
}

func (s *scheduler) run(run []ir.Value) {
	if s.passIfFits(run) {
		return
	}
	old := slices.Clone(run)
	nodes, edges := s.graph(run)
	var ready []int32 // the last was uncovered last
	for i, n := range nodes {
		if n.waits == 0 {
			ready = append(ready, int32(i))
		}
	}
	for next := len(run) - 1; next >= 0; next-- {
		best := s.choose(old, ready)
		taken := ready[best]
		ready, run[next] = slices.Delete(ready, best, best+1), old[taken]
		s.pass(old[taken])
		for _, earlier := range edges[nodes[taken].start:nodes[taken].end] {
			if nodes[earlier].waits--; nodes[earlier].waits == 0 {
				ready = append(ready, earlier)
			}
		}
	}
}

// choose returns which of the ready instructions to take next.
func (s *scheduler) choose(run []ir.Value, ready []int32) (best int) {
	least := math.MaxInt
	for i := len(ready) - 1; i >= max(0, len(ready)-lookahead); i-- {
		cost := -int(ready[i]) // while there is room, keep the order
		if s.pressure >= s.limit/2 {
			cost = s.growth(run[ready[i]])
		}
		if cost < least {
			best, least = i, cost
		}
	}
	return best
}

// growth returns how many more values are live before v than after it.
func (s *scheduler) growth(v ir.Value) (more int) {
	if s.live[v] {
		more--
	}
	args := s.f.Args(v)
	for i, a := range args {
		if !s.live[a] && s.counts(a) && !slices.Contains(args[:i], a) {
			more++
		}
	}
	return more
}
