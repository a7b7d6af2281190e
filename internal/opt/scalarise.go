package opt

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Scalarise computes a vector in scalar code where one lane says it all: its lanes are equal or
// step evenly, or only one of them is ever read. Both facts are followed through branches and loops.
//
//	loop (v = splat x) { continue(mul v, v) }   =>  loop (s = x) { continue(mul s, s) }
//	extract (add x, y), 2                       =>  add (extract x, 2), (extract y, 2)
//
// Each such value is replaced by a scalar, and by a vector made from it for users that need one;
// what nobody needs is dead.
func Scalarise(f *ir.Func) *ir.Func {
	// The builder sees to ops on splats, and nothing else is as simple unless one of these is there.
	if !f.MayHave(ir.Extract, ir.Shuffle, ir.Insert) && !f.MayHaveVector(ir.Param) && !f.MayHaveVector(ir.Result) &&
		!f.MayHaveUnevenConstants() && !f.MayHaveAccess(f.IsIrregular) {
		return f
	}
	s := &scalariser{f: f, shapes: shape.OfVectors(f), read: ir.Table[int](f), scalars: ir.Table[ir.Value](f)}
	// Only these read a single lane.
	for s.changed = f.MayHave(ir.Extract, ir.Shuffle, ir.Insert); s.changed; {
		s.changed = false
		s.findReads(f.Body)
	}
	if !f.Has(f.Body, s.changes) {
		return f
	}
	return ir.Rewrite(f, s.copy)
}

// What is read of a vector, if it is not one lane, which is its number plus one.
const (
	noLane   = 0
	anyLanes = -1
)

type scalariser struct {
	f       *ir.Func
	shapes  *shape.Shapes
	read    []int
	changed bool
	scalars []ir.Value
}

func (s *scalariser) reads(v ir.Value, lanes int) {
	if old := s.read[v]; lanes != noLane && old != lanes && old != anyLanes {
		if old != noLane {
			lanes = anyLanes
		}
		s.read[v], s.changed = lanes, true
	}
}

func (s *scalariser) findReads(body []ir.Value) {
	f := s.f
	for _, v := range slices.Backward(body) {
		switch op := f.Op(v); {
		case op.IsRegion():
			s.findReads(f.Region(v).Else)
			s.findReads(f.Region(v).Body)
			s.readJoins(v)
		case op == ir.Break || op == ir.Continue:
		case op == ir.Extract:
			s.reads(f.Arg(v, 0), int(f.At(v).Imm)+1)
		case op == ir.Shuffle && s.oneLane(v):
			if from, k, ok := s.source(v, s.lane(v)); ok {
				s.reads(from, k+1)
			}
		case op == ir.Insert && s.oneLane(v):
			if s.lane(v) != int(f.At(v).Imm) {
				s.reads(f.Arg(v, 0), s.lane(v)+1)
			}
		default:
			lanes := anyLanes
			if op.IsLanewise() && f.Type(v).IsVector() {
				lanes = s.read[v]
			}
			for _, a := range f.Args(v) {
				s.reads(a, lanes)
			}
		}
	}
}

func (s *scalariser) readJoins(region ir.Value) {
	r := s.f.Region(region)
	for _, joins := range [][]ir.Value{r.Params, r.Results} {
		for _, v := range joins {
			for _, from := range s.f.Incoming(v) {
				s.reads(from, s.read[v])
			}
		}
	}
	// A counted loop's result is its parameter, one more time.
	params, _, results := s.f.Carried(region)
	for i, res := range results {
		s.reads(params[i], s.read[res])
		s.reads(res, s.read[params[i]])
	}
}

// source returns the vector and the lane of it that lane k of a Shuffle comes from.
func (s *scalariser) source(v ir.Value, k int) (from ir.Value, lane int, ok bool) {
	n, i := s.f.Type(s.f.Arg(v, 0)).Lanes(), s.f.Order(v)[k]
	return s.f.Arg(v, max(i, 0)/n), i % n, i != ir.DontCare
}

// oneLane reports whether v becomes a scalar.
func (s *scalariser) oneLane(v ir.Value) bool {
	return s.f.Type(v).IsVector() && (!s.shapes.Varies(v) || s.read[v] > 0)
}

// changes reports whether the pass does anything to v, or to what it passes on. A Splat is a
// scalar and a vector made from it already.
func (s *scalariser) changes(v ir.Value) bool {
	if s.f.Op(v).IsRegion() {
		return slices.ContainsFunc(s.f.Region(v).Params, s.oneLane) || slices.ContainsFunc(s.f.Region(v).Results, s.oneLane)
	}
	return s.oneLane(v) && s.f.Op(v) != ir.Splat
}

// lane returns which lane the scalar of v is.
func (s *scalariser) lane(v ir.Value) int {
	if s.shapes.Varies(v) {
		return s.read[v] - 1
	}
	return 0
}

// extract returns lane k of v.
func (s *scalariser) extract(c *ir.Copier, v ir.Value, k int) ir.Value {
	x, sh := s.scalars[v], s.shapes.Of(v)
	switch {
	case x == ir.None || sh.Varying && s.lane(v) != k:
		return c.B.Extract(c.Get(v), k)
	case sh.Stride != 0:
		return c.B.DoConst(ir.Add, x, int64(k)*sh.Stride)
	}
	return x
}

// set makes x the scalar of v.
func (s *scalariser) set(c *ir.Copier, v, x ir.Value) {
	b, t := c.B, s.f.Type(v)
	vector := b.Splat(x, t.Lanes())
	if stride := s.shapes.Of(v).Stride; stride != 0 {
		vector = b.Do(ir.Add, vector, b.Ramp(t, stride))
	}
	s.scalars[v] = x
	c.Set(v, vector)
}

func (s *scalariser) copy(c *ir.Copier, v ir.Value) bool {
	f, b := s.f, c.B
	switch op := f.Op(v); {
	case op.IsRegion():
		c.Reshape(v, func(join, from ir.Value) ir.Value { return s.column(c, join, from) }, func(join, x ir.Value) {
			if c.Set(join, x); s.oneLane(join) {
				s.set(c, join, x)
			}
		})
	case op == ir.Break || op == ir.Continue:
		c.Rejump(v, func(join, from ir.Value) ir.Value { return s.column(c, join, from) })
	case op == ir.Extract:
		c.Set(v, s.extract(c, f.Arg(v, 0), int(f.At(v).Imm)))
	case !s.oneLane(v):
		return false
	case op.IsLanewise():
		in := *f.At(v)
		in.Type = in.Type.Elem.Scalar()
		for i, a := range f.Args(v) {
			in.Args[i] = s.extract(c, a, s.lane(v))
		}
		s.set(c, v, b.Emit(in))
	case op == ir.Insert && s.lane(v) != int(f.At(v).Imm):
		s.set(c, v, s.extract(c, f.Arg(v, 0), s.lane(v)))
	case op == ir.Shuffle:
		from, k, ok := s.source(v, s.lane(v))
		if !ok {
			return false
		}
		s.set(c, v, s.extract(c, from, k))
	case op == ir.Load && !f.Type(f.Arg(v, ir.ArgIndex)).IsVector() && f.IsUnmasked(v):
		e := f.Type(v).Elem
		s.set(c, v, b.SafeLoad(e, c.Address(v).Plus(int64(s.lane(v)*e.Size())), c.Get(f.Arg(v, ir.ArgSafe)), f.At(v).Flags))
	default:
		s.set(c, v, b.Extract(b.Emit(c.Mapped(v)), s.lane(v)))
	}
	return true
}

func (s *scalariser) column(c *ir.Copier, join, from ir.Value) ir.Value {
	if s.oneLane(join) {
		return s.extract(c, from, s.lane(join))
	}
	return c.Get(from)
}
