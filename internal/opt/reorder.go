package opt

import (
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/reuse"
)

// A run that needs too many registers is made a graph of what must follow what, and taken from its end.

// A node is an instruction of a run.
type node struct {
	v                ir.Value
	followers, waits int32       // how many later ones must follow it, and how many of those are not taken
	rank             int32       // its step
	latency          int32       // in instructions
	edges            int32       // where the earlier ones that it must follow start among the edges
	inputs           [3]ir.Value // its operands that the loop makes and that take registers, each once
}

// graph makes the nodes of a run, and one more to end the edges.
func (s *scheduler) graph(run []ir.Value) {
	nodes, edges := reuse.Sized(s.nodes, len(run)+1), reuse.Emptied(s.edges, 2*len(run))
	lastStore, loads := int32(-1), s.loads[:0]
	for i, v := range run {
		n, in, inputs := &nodes[i], s.f.At(v), 0
		if *n = (node{v: v, edges: int32(len(edges))}); s.state[v] != 0 || in.Type.IsVector() {
			n.latency = issueWidth * int32(1+latencies[in.Op])
		}
		for _, a := range s.f.Args(v) {
			if s.slot[a] != 0 {
				edges = append(edges, s.slot[a]-1)
			}
			if state := s.state[a]; state != s.loop && state != -s.loop {
				if state > 0 {
					s.outer = append(s.outer, a)
				}
			} else if a != n.inputs[0] && a != n.inputs[1] && inputs < len(n.inputs) {
				n.inputs[inputs] = a
				inputs++
			}
		}
		if in.Op.IsMemory() && in.Flags&ir.Fixed == 0 {
			if lastStore >= 0 {
				edges = append(edges, lastStore)
			}
			if loads = append(loads, int32(i)); in.Op.IsStore() {
				edges, lastStore, loads = append(edges, loads[:len(loads)-1]...), int32(i), loads[:0]
			}
		}
		for _, earlier := range edges[n.edges:] {
			nodes[earlier].followers++
		}
		s.slot[v] = int32(i + 1)
	}
	for _, v := range run {
		s.slot[v] = 0
	}
	nodes[len(run)].edges = int32(len(edges))
	s.nodes, s.edges, s.loads = nodes, edges, loads
}

// before returns the nodes that one must follow.
func (s *scheduler) before(node int32) []int32 {
	return s.edges[s.nodes[node].edges:s.nodes[node+1].edges]
}

func (s *scheduler) reorder(run []ir.Value) {
	nodes, ready := s.nodes, s.ready[:0] // the last was uncovered last
	for i := range run {
		if nodes[i].waits = nodes[i].followers; nodes[i].waits == 0 {
			ready = append(ready, int32(i))
		}
	}
	for next := len(run) - 1; next >= 0; next-- {
		best := s.choose(ready)
		taken := ready[best]
		for ; best+1 < len(ready); best++ {
			ready[best] = ready[best+1]
		}
		n := &nodes[taken]
		ready, run[next], s.toggled = ready[:best], n.v, s.toggled[:0]
		s.define(n.v)
		s.read(n.inputs[:])
		s.steps[next] = step{node: taken, pressure: int32(s.pressure)}
		for _, earlier := range s.before(taken) {
			if nodes[earlier].waits--; nodes[earlier].waits == 0 {
				ready = append(ready, earlier)
			}
		}
	}
	s.ready = ready
}

// choose returns which of the ready instructions to take next.
func (s *scheduler) choose(ready []int32) (best int) {
	first := max(0, len(ready)-lookahead)
	if s.pressure < s.limit { // while there is room, keep the order
		return first + slices.Index(ready[first:], slices.Max(ready[first:]))
	}
	is := func(v, state ir.Value) (n int) {
		if s.state[v] == state {
			n = 1
		}
		return n
	}
	for i, least := len(ready)-1, math.MaxInt; i >= first && least >= 0; i-- {
		// How many more values are live before it than after.
		n := &s.nodes[ready[i]]
		if growth := is(n.inputs[0], s.loop) + is(n.inputs[1], s.loop) + is(n.inputs[2], s.loop) - is(n.v, -s.loop); growth < least {
			best, least = i, growth
		}
	}
	return best
}
