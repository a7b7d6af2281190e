package opt

import (
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/reuse"
	"github.com/weftsimd/weft/internal/target"
)

// Schedule reorders straight-line code that would need more vector registers than there are.
//
// Splitting a wide vector leaves each op repeated across its registers, which overlaps their
// latencies but keeps all of them live. That order is kept for as long as it fits. Going backward
// from the end of a run, whenever registers get short, the next instruction taken is the one that
// makes the fewest new values live, and among equals the one just uncovered, so one expression is
// finished before another is begun. Values from outside the innermost loop do not count, since they
// can be read from memory. Long runs in loops are then interleaved (see interleave.go).
func Schedule(f *ir.Func, t *target.Target) *ir.Func {
	heap := f.Idle()
	defer heap.Close()
	s := scheduler{f: f, heap: heap, limit: t.VectorRegs - spareRegisters, overdraft: overdraft(t), loop: noLoop}
	s.state = reuse.Zeros[ir.Value](heap, f.NumValues())
	for _, p := range f.Params {
		s.note(p, noLoop)
	}
	if s.survey(f.Body, noLoop)+len(f.Params) <= s.limit && !s.crowded {
		return f
	}
	s.f, s.slot = f.Consumed(), reuse.Zeros[int32](heap, f.NumValues())
	s.outer, s.loads = reuse.Room[ir.Value](heap, f.NumValues()/2), reuse.Room[int32](heap, minInterleaved)
	s.body(s.f.Body)
	return s.f
}

const (
	spareRegisters = 3  // for constants, invariants and what selection adds
	lookahead      = 12 // how many ready instructions are compared, which keeps scheduling linear

	noLoop ir.Value = math.MaxInt32
)

type scheduler struct {
	f         *ir.Func
	heap      *reuse.Heap
	limit     int
	overdraft int32
	crowded   bool // some loop makes more values than that
	// The state of a value that takes a vector register is the innermost loop that makes it, negated
	// while it is live. That of any other is zero.
	state    []ir.Value
	loop     ir.Value
	pressure int
	outer    []ir.Value // what the loops in hand read, and did not make

	// For the run in hand.
	slot                []int32 // above passed for its values, by 1 + where they are in it
	passed              int32   // the nodes of earlier runs
	lastStore           int32
	nodes               []node
	edges, loads, ready []int32
	toggled             []ir.Value
	steps               []step   // and one more for the end
	free                []uint64 // a bit for each step that waits for nothing
}

// note sets the state of v, and returns how many registers it takes.
func (s *scheduler) note(v, loop ir.Value) int {
	if t := s.f.Type(v); t.IsVector() && t.Elem != ir.Bool || t.Elem.IsFloat() {
		s.state[v] = loop
		return 1
	}
	return 0
}

// survey notes the values of a body, and returns how many of them the loop makes.
func (s *scheduler) survey(body []ir.Value, loop ir.Value) (made int) {
	for _, v := range body {
		if made += s.note(v, loop); !s.f.Op(v).IsRegion() {
			continue
		}
		r := s.f.Region(v)
		for _, res := range r.Results {
			made += s.note(res, loop)
		}
		if !s.f.Op(v).IsLoop() {
			made += s.survey(r.Body, loop) + s.survey(r.Else, loop)
			continue
		}
		inner := s.survey(r.Body, v)
		for _, p := range r.Params {
			inner += s.note(p, v)
		}
		s.crowded = s.crowded || inner > s.limit
	}
	return made
}

func (s *scheduler) define(v ir.Value) {
	if s.state[v] == -s.loop {
		s.state[v] = s.loop
		s.pressure--
	}
}

func (s *scheduler) read(values []ir.Value) {
	for _, v := range values {
		if state := s.state[v]; state == s.loop {
			s.state[v] = -state
			s.pressure++
		} else if state > 0 {
			s.outer = append(s.outer, v)
		}
	}
}

// body treats all that any later instruction uses as live, whichever way branches go.
func (s *scheduler) body(body []ir.Value) {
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
			s.region(v)
		}
		s.define(body[end])
		s.read(f.Args(body[end]))
	}
}

func (s *scheduler) region(v ir.Value) {
	r := s.f.Region(v)
	for _, res := range r.Results {
		s.define(res)
	}
	if !s.f.Op(v).IsLoop() {
		s.body(r.Else)
		s.body(r.Body)
		return
	}
	loop, pressure, first := s.loop, s.pressure, len(s.outer)
	s.loop, s.pressure = v, 0
	s.body(r.Body)
	read := s.outer[first:]
	s.loop, s.pressure, s.outer = loop, pressure, s.outer[:first]
	s.read(read)
}

func (s *scheduler) run(run []ir.Value) {
	s.steps = reuse.Retake(s.heap, s.steps, len(run)+1)
	s.steps[len(run)].pressure = int32(s.pressure)
	limit, long := s.limit, s.loop != noLoop && minInterleaved <= len(run) && len(run) <= maxInterleaved
	if long {
		limit += int(s.overdraft)
	}
	fits := s.passIfFits(run, limit)
	if fits && !long {
		return
	}
	if s.graph(run); !fits {
		s.reorder(run)
	}
	if long {
		s.interleave(run)
	}
}

// passIfFits moves the point of liveness back over a run, unless more than limit values are live on the way.
func (s *scheduler) passIfFits(run []ir.Value, limit int) bool {
	state, loop, pressure, outer := s.state, s.loop, s.pressure, len(s.outer)
	s.toggled = reuse.Retake(s.heap, s.toggled, 2*len(run)+2*limit+ir.MaxArgs)
	toggled := s.toggled[:0]
	for i, v := range slices.Backward(run) {
		if state[v] == -loop {
			state[v], toggled = loop, append(toggled, v)
			pressure--
		}
		in := s.f.At(v)
		for _, a := range in.Args[:in.Op.Arity()] {
			if state[a] == loop {
				state[a], toggled = -loop, append(toggled, a)
				pressure++
			} else if state[a] > 0 {
				s.outer = append(s.outer, a)
			}
		}
		if pressure > limit {
			for _, v := range toggled {
				state[v] = -state[v]
			}
			s.outer = s.outer[:outer]
			return false
		}
		s.steps[i] = step{node: int32(i), pressure: int32(pressure)}
	}
	s.pressure = pressure
	return true
}
