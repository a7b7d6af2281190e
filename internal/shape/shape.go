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
	f       *ir.Func
	loop    ir.Value // whose iterations are the lanes; None for explicit vectors
	parents []ir.Value
	shapes  []Shape
	pending []bool // nothing has reached it yet
	splits  []split

	// What the latest walk has done, which says whether another would find more.
	changed  bool
	reached  bool // given a pending value its first shape
	waited   bool // passed over a pending value at a join
	incoming []ir.Value
}

// A split says which jumps to a region lanes take at different times.
type split struct{ breaks, continues bool }

// OfLoop treats the iterations of a counted loop as lanes. All that it carries varies.
func OfLoop(f *ir.Func, loop ir.Value) *Shapes {
	s := newShapes(f, loop, f.Region(loop).Body)
	s.parents = f.ParentsIn(loop)
	for _, p := range f.Region(loop).Params {
		s.shapes[p] = Varying
	}
	s.shapes[f.Region(loop).Params[0]] = Shape{Stride: 1}
	s.settle(f.Region(loop).Body)
	return s
}

// OfVectors finds the shapes of f's vectors. Its scalars count as uniform.
func OfVectors(f *ir.Func) *Shapes {
	s := newShapes(f, ir.None, f.Body)
	s.parents = f.Parents()
	for v := range ir.Value(f.NumValues()) {
		if _, same := f.Bits(v); f.IsConst(v) && !same {
			s.shapes[v] = ofLanes(f.Type(v).Elem, f.Lanes(v))
		}
	}
	for _, p := range f.Params {
		s.shapes[p].Varying = f.Type(p).IsVector()
	}
	s.settle(f.Body)
	return s
}

func newShapes(f *ir.Func, loop ir.Value, body []ir.Value) *Shapes {
	n := f.NumValues()
	s := &Shapes{f: f, loop: loop, shapes: make([]Shape, n), pending: make([]bool, n), splits: make([]split, n)}
	for v := range f.All(body...) {
		s.pending[v] = true
		if f.Op(v).IsRegion() {
			for _, joined := range [][]ir.Value{f.Region(v).Params, f.Region(v).Results} {
				for _, x := range joined {
					s.pending[x] = true
				}
			}
		}
	}
	return s
}

// Of returns the shape of v.
func (s *Shapes) Of(v ir.Value) Shape { return s.shapes[v] }

// IsUniform reports whether all lanes of v are equal.
func (s *Shapes) IsUniform(v ir.Value) bool { return s.shapes[v] == Uniform }

// Varies reports whether v is neither uniform nor affine.
func (s *Shapes) Varies(v ir.Value) bool { return s.shapes[v].Varying }

// Diverges reports whether lanes take the jumps of one kind, Break or Continue, to region at different times.
func (s *Shapes) Diverges(region ir.Value, jump ir.Op) bool {
	if jump == ir.Break {
		return s.splits[region].breaks
	}
	return s.splits[region].continues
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
	if !s.pending[v] && s.shapes[v] != shape {
		shape = Varying
	}
	s.changed, s.reached = s.changed || !s.pending[v] && s.shapes[v] != shape, s.reached || s.pending[v]
	s.shapes[v], s.pending[v] = shape, false
}

func (s *Shapes) diverge(flag *bool) {
	s.changed, *flag = s.changed || !*flag, true
}

func (s *Shapes) walk(body []ir.Value) {
	for _, v := range body {
		switch op := s.f.Op(v); {
		case op.IsRegion():
			s.region(v)
		case op.IsJump():
			s.jump(v)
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
		s.diverge(&s.splits[v].breaks)
	}
	if op.IsCounted() {
		s.meet(r.Params[0], s.shapes[r.Args[0]])
	}
	s.join(r.Params, s.splits[v].continues, op.IsCounted())
	s.walk(r.Body)
	s.walk(r.Else)
	s.join(r.Results, s.splits[v].breaks || op.IsCounted() && s.splits[v].continues, false)
	if op == ir.Attempt {
		s.meet(f.Region(v).Results[0], Uniform)
	}
}

func (s *Shapes) join(values []ir.Value, divergent, skipCounter bool) {
	if skipCounter {
		values = values[1:]
	}
	for _, v := range values {
		if divergent {
			s.meet(v, Varying)
			continue
		}
		s.incoming = s.f.AppendIncoming(s.incoming[:0], v)
		for _, from := range s.incoming {
			if s.pending[from] {
				s.waited = true
			} else {
				s.meet(v, s.shapes[from])
			}
		}
	}
}

// jump makes its target diverge if it would abandon lanes that wait in a region on the way.
func (s *Shapes) jump(v ir.Value) {
	target, isBreak := s.f.Target(v), s.f.Op(v) == ir.Break
	abandons := isBreak && s.splits[target].continues
	for r := s.parents[v]; r != target && r != ir.None; r = s.parents[r] {
		abandons = abandons || s.splits[r] != split{}
	}
	if abandons && isBreak {
		s.diverge(&s.splits[target].breaks)
	} else if abandons {
		s.diverge(&s.splits[target].continues)
	}
}
