// Package shape infers how a value differs from lane to lane: not at all, by a constant step, or freely.
//
// The same walk serves two kinds of lanes: the iterations of a loop that is written in scalars, and
// the lanes of explicit vectors. It starts by hoping that nothing varies, and repeats until the
// parameters of loops have settled, so a value that only ever meets itself stays uniform.
//
// Control matters too. A region diverges if lanes can get to its end, or to its next iteration, at
// different times; what it hands on then varies, even if each lane was given a uniform value. But
// the counter of a loop that lanes leave one by one is still uniform among those that are left.
package shape

import (
	"fmt"

	"github.com/weftsimd/weft/internal/ir"
)

// A Shape says how the lanes of a value are related. The zero Shape is uniform.
type Shape struct {
	Varying bool
	Stride  int64 // unless Varying, lane k is lane 0 plus k times this, wrapping as the type does
}

// The two shapes without a stride.
var (
	Uniform = Shape{}
	Varying = Shape{Varying: true}
)

func (s Shape) String() string {
	switch {
	case s.Varying:
		return "varying"
	case s.Stride == 0:
		return "uniform"
	}
	return fmt.Sprintf("affine(%d)", s.Stride)
}

// Shapes holds the shapes of a function's values.
type Shapes struct {
	f    *ir.Func
	loop ir.Value // whose iterations are the lanes; None for explicit vectors

	// The tables start with the loop and end with it. What is outside is uniform.
	states  []state
	strides []int64

	// What the latest walk has done, which says whether another would find more.
	changed  bool
	reached  bool // given a pending value its first shape
	waited   bool // passed over a pending value at a join
	open     []ir.Value
	incoming []ir.Value
}

type state uint8

const (
	varies  state = 1 << iota
	strides       // has a stride other than zero
	pending       // nothing has reached it yet

	// Of a region: lanes take such jumps to it at different times.
	splitBreaks
	splitContinues
)

// OfLoop treats the iterations of a counted loop as lanes. All that it carries varies.
func OfLoop(f *ir.Func, loop ir.Value) *Shapes {
	_, end := f.Extent(loop)
	s, r := newShapes(f, loop, end), f.Region(loop)
	s.set(r.Params[0], Shape{Stride: 1})
	for _, p := range r.Params[1:] {
		s.set(p, Varying)
	}
	s.open = append(s.open, loop)
	s.settle(r.Body)
	return s
}

// OfVectors finds the shapes of f's vectors. Its scalars count as uniform.
func OfVectors(f *ir.Func) *Shapes {
	s := newShapes(f, ir.None, ir.Value(f.NumValues()))
	for v := range ir.Value(f.NumValues()) {
		if _, same := f.Bits(v); f.IsConst(v) && !same {
			s.set(v, ofLanes(f.Type(v).Elem, f.Lanes(v)))
		}
	}
	for _, p := range f.Params {
		s.set(p, Shape{Varying: f.Type(p).IsVector()})
	}
	s.settle(f.Body)
	return s
}

func newShapes(f *ir.Func, loop, end ir.Value) *Shapes {
	s := &Shapes{f: f, loop: loop, states: ir.Zeros[state](f, int(end-loop)), strides: ir.Zeros[int64](f, int(end-loop))}
	for v := loop + 1; v < end; v++ {
		if op := f.Op(v); op != ir.Const && (op != ir.Param || f.Target(v) != ir.None) {
			s.states[v-loop] = pending
		}
	}
	return s
}

func (s *Shapes) is(v ir.Value, some state) bool {
	i := uint(v - s.loop)
	return i < uint(len(s.states)) && s.states[i]&some != 0
}

func (s *Shapes) set(v ir.Value, shape Shape) {
	var now state
	if shape.Varying {
		now = varies
	} else if shape.Stride != 0 {
		now = strides
	}
	s.states[v-s.loop], s.strides[v-s.loop] = now, shape.Stride
}

// Of returns the shape of v.
func (s *Shapes) Of(v ir.Value) Shape {
	if s.is(v, strides) {
		return Shape{Stride: s.strides[v-s.loop]}
	}
	return Shape{Varying: s.Varies(v)}
}

// IsUniform reports whether all lanes of v are equal.
func (s *Shapes) IsUniform(v ir.Value) bool { return !s.is(v, varies|strides) }

// Varies reports whether v is neither uniform nor affine.
func (s *Shapes) Varies(v ir.Value) bool { return s.is(v, varies) }

// Diverges reports whether lanes take the jumps of one kind, Break or Continue, to region at different times.
func (s *Shapes) Diverges(region ir.Value, jump ir.Op) bool {
	if jump == ir.Break {
		return s.is(region, splitBreaks)
	}
	return s.is(region, splitContinues)
}

func (s *Shapes) settle(body []ir.Value) {
	for s.changed = true; s.changed; {
		s.changed, s.waited, s.reached = false, false, false
		s.walk(body)
		s.changed = s.changed || s.waited && s.reached
	}
}

// meet records that v can have the given shape.
func (s *Shapes) meet(v ir.Value, shape Shape) {
	switch {
	case s.is(v, pending):
		s.reached = true
		s.set(v, shape)
	case !s.Varies(v) && s.Of(v) != shape:
		s.changed = true
		s.set(v, Varying)
	}
}

func (s *Shapes) diverge(region ir.Value, split state) {
	if region >= s.loop && !s.is(region, split) {
		s.changed = true
		s.states[region-s.loop] |= split
	}
}

func (s *Shapes) walk(body []ir.Value) {
	for _, v := range body {
		switch op := s.f.Op(v); {
		case op.IsRegion():
			s.region(v)
		case op.IsJump():
			s.jump(v)
		case s.Varies(v): // for good
		case s.loop != ir.None:
			s.meet(v, s.ofScalar(v))
		default:
			s.meet(v, s.ofVector(v))
		}
	}
}

func (s *Shapes) region(v ir.Value) {
	f, r, op := s.f, s.f.Region(v), s.f.Op(v)
	if op == ir.If && !s.IsUniform(r.Args[0]) || op.IsCounted() && !(s.IsUniform(r.Args[0]) && s.IsUniform(r.Args[1])) {
		s.diverge(v, splitBreaks)
	}
	if op.IsCounted() {
		s.meet(r.Params[0], s.Of(r.Args[0]))
	}
	s.join(r.Params, s.is(v, splitContinues), op.IsCounted())
	s.open = append(s.open, v)
	s.walk(r.Body)
	s.walk(r.Else)
	s.open = s.open[:len(s.open)-1]
	s.join(r.Results, s.is(v, splitBreaks) || op.IsCounted() && s.is(v, splitContinues), false)
	if op == ir.Attempt {
		s.meet(f.Region(v).Results[0], Uniform)
	}
}

func (s *Shapes) join(values []ir.Value, divergent, skipCounter bool) {
	if skipCounter {
		values = values[1:]
	}
	for _, v := range values {
		if divergent || s.Varies(v) {
			s.meet(v, Varying)
			continue
		}
		s.incoming = s.f.AppendIncoming(s.incoming[:0], v)
		for _, from := range s.incoming {
			if s.is(from, pending) {
				s.waited = true
			} else {
				s.meet(v, s.Of(from))
			}
		}
	}
}

// jump makes its target diverge if it would abandon lanes that wait in a region on the way.
func (s *Shapes) jump(v ir.Value) {
	target, isBreak := s.f.Target(v), s.f.Op(v) == ir.Break
	abandons := isBreak && s.is(target, splitContinues)
	for i := len(s.open) - 1; i >= 0 && s.open[i] != target; i-- {
		abandons = abandons || s.is(s.open[i], splitBreaks|splitContinues)
	}
	if abandons && isBreak {
		s.diverge(target, splitBreaks)
	} else if abandons {
		s.diverge(target, splitContinues)
	}
}
