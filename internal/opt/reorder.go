package opt

import (
	"math"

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
	s.nodes, s.edges = reuse.Retake(s.heap, s.nodes, len(run)+1), reuse.Retake(s.heap, s.edges, 2*len(run))[:0]
	s.lastStore, s.loads = -1, s.loads[:0]
	for i, v := range run {
		s.addNode(int32(i), v)
	}
	s.nodes[len(run)].edges = int32(len(s.edges))
	s.passed += int32(len(run))
}

func (s *scheduler) addNode(i int32, v ir.Value) {
	n, in, inputs := &s.nodes[i], s.f.At(v), 0
	*n = node{v: v, edges: int32(len(s.edges))}
	if s.state[v] != 0 || in.Type.IsVector() {
		n.latency = issueWidth * int32(1+latencies[in.Op])
	}
	for _, a := range in.Args[:in.Op.Arity()] {
		if earlier := s.slot[a] - s.passed - 1; earlier >= 0 {
			s.follow(earlier)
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
		s.addAccess(i, in.Op.IsStore())
	}
	s.slot[v] = s.passed + 1 + i
}

// addAccess keeps a node behind the last store and, if it is one itself, behind the loads since.
func (s *scheduler) addAccess(i int32, isStore bool) {
	if s.lastStore >= 0 {
		s.follow(s.lastStore)
	}
	if !isStore {
		s.loads = append(s.loads, i)
		return
	}
	for _, load := range s.loads {
		s.follow(load)
	}
	s.lastStore, s.loads = i, s.loads[:0]
}

// follow adds an edge from the latest node.
func (s *scheduler) follow(earlier int32) {
	s.edges = append(s.edges, earlier)
	s.nodes[earlier].followers++
}

// before returns the nodes that one must follow.
func (s *scheduler) before(node int32) []int32 {
	return s.edges[s.nodes[node].edges:s.nodes[node+1].edges]
}

func (s *scheduler) reorder(run []ir.Value) {
	s.ready = reuse.Retake(s.heap, s.ready, len(run))
	nodes, ready, state, loop := s.nodes[:len(run)], s.ready[:0], s.state, s.loop // the last that is ready was uncovered last
	for i := range nodes {
		if nodes[i].waits = nodes[i].followers; nodes[i].waits == 0 {
			ready = append(ready, int32(i))
		}
	}
	for next := len(run) - 1; next >= 0; next-- {
		near := ready[max(0, len(ready)-lookahead):]
		taken := remove(near, s.choose(near))
		n := &nodes[taken]
		ready, run[next] = ready[:len(ready)-1], n.v
		s.define(n.v)
		for _, v := range &n.inputs {
			if state[v] == loop {
				state[v] = -loop
				s.pressure++
			}
		}
		s.steps[next] = step{node: taken, pressure: int32(s.pressure)}
		for _, earlier := range s.before(taken) {
			if nodes[earlier].waits--; nodes[earlier].waits == 0 {
				ready = append(ready, earlier)
			}
		}
	}
}

// remove returns element i of a short list, and closes the gap.
func remove(list []int32, i int) int32 {
	x := list[i]
	for ; i+1 < len(list); i++ {
		list[i] = list[i+1]
	}
	return x
}

// choose returns which of the ready instructions to take next.
func (s *scheduler) choose(ready []int32) (best int) {
	if s.pressure < s.limit { // while there is room, keep the order
		latest := int32(-1)
		for i, node := range ready {
			if node > latest {
				best, latest = i, node
			}
		}
		return best
	}
	state, loop := s.state, s.loop
	is := func(v, wanted ir.Value) (n int) {
		if state[v] == wanted {
			n = 1
		}
		return n
	}
	for i, least := len(ready)-1, math.MaxInt; i >= 0 && least >= 0; i-- {
		// How many more values are live before it than after.
		n := &s.nodes[ready[i]]
		if growth := is(n.inputs[0], loop) + is(n.inputs[1], loop) + is(n.inputs[2], loop) - is(n.v, -loop); growth < least {
			best, least = i, growth
		}
	}
	return best
}
