package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// A step emits the code for one vector of iterations.
type step struct {
	*widening
	c      *ir.Copier // a varying value's copy is a vector; any other's is its lane 0
	lanes  int
	count  ir.Value // how many lanes are iterations; None if all are
	active ir.Value // those lanes
	quit   ir.Value // the region to leave when giving up

	runs    set // what is being emitted; nil for all
	dry     bool
	done    set
	held    map[ir.Value]heldStore // by load
	shadows []*shadow              // by pick: whether the lane has assigned it
	records map[ir.Value]record    // by interleaved load
	totals  map[*sum]ir.Value      // what the step adds to each running sum
}

func (w *widening) newStep(lanes int, count, quit ir.Value) *step {
	b := w.b
	s := &step{
		widening: w, c: w.outer.ForkIn(w.region), lanes: lanes, count: count, quit: quit, done: w.newSet(), totals: map[*sum]ir.Value{},
	}
	s.active = s.all(true)
	if count != ir.None {
		e := s.laneElem()
		s.active = b.Do(ir.LtS, b.Ramp(e.Vector(lanes), 1), b.Splat(b.Convert(ir.Narrow, e, count), lanes))
	}
	s.c.Hook = s.instr
	return s
}

func (s *step) all(truth bool) ir.Value { return s.b.Splat(s.b.Bool(truth), s.lanes) }

// laneElem returns the integer of which the step's lanes fill a register, but no wider than an I32.
func (s *step) laneElem() ir.Elem { return ir.Int(min(max(8*s.target.VectorBytes/s.lanes, 8), 32)) }

func (s *step) run(accumulators []ir.Var) {
	b, c := s.b, s.c
	scope := b.Block()
	c.Set(s.counter, b.Get(s.position))
	s.startPicks()
	s.dry = true
	for _, r := range s.rounds {
		s.runs = r.runs
		s.holdStores()
		c.Body(s.body)
		for _, top := range s.body {
			s.done[top] = s.done[top] || r.done[top]
		}
		for _, sum := range r.sums {
			s.scan(sum)
		}
	}
	s.runs, s.dry = nil, false
	part := func(has func(ir.Value) bool) []ir.Value {
		return slices.DeleteFunc(slices.Clone(s.withoutContinue()), func(v ir.Value) bool { return !has(v) })
	}
	c.Body(part(func(v ir.Value) bool { return !s.serial[v] && !s.after[v] }))
	s.runSerially(part(func(v ir.Value) bool { return s.serial[v] }))
	c.Body(part(func(v ir.Value) bool { return s.after[v] }))

	if b.Reachable() {
		s.accumulate(accumulators)
		s.commitPicks()
		b.Pos = s.f.At(s.region).Pos
		b.Set(s.position, b.Do(ir.Add, b.Get(s.position), s.iterations()))
	}
	b.Break(scope)
	b.End()
}

func (s *step) iterations() ir.Value {
	return choose(s.count == ir.None, s.b.I64(int64(s.lanes)), s.count)
}

func (s *step) wanted(v ir.Value) bool { return s.runs == nil || s.runs[v] }

// shapeOf allows for the serial part handing back a vector of whatever it computes.
func (s *step) shapeOf(v ir.Value) shape.Shape {
	return choose(s.serial[v] && s.b.Type(s.c.Get(v)).IsVector(), shape.Varying, s.shapes.Of(v))
}

// vector returns all the lanes of v.
func (s *step) vector(v ir.Value) ir.Value {
	if s.shapes.Varies(v) {
		return s.c.Get(v)
	} else if bits, ok := s.f.Bits(v); ok {
		return s.b.ConstBits(s.f.Type(v).Elem.Vector(s.lanes), bits)
	}
	x, sh := s.c.Get(v), s.shapeOf(v)
	if sh.Varying {
		return x
	}
	x = s.b.Splat(x, s.lanes)
	if sh.Stride != 0 {
		x = s.b.Do(ir.Add, x, s.b.Ramp(s.b.Type(x), sh.Stride))
	}
	return x
}

// lane returns one lane of v; k is an I64.
func (s *step) lane(v, k ir.Value) ir.Value {
	b, x, sh := s.b, s.c.Get(v), s.shapeOf(v)
	switch t := s.f.Type(v); {
	case sh.Varying && t.Elem == ir.Bool:
		return bitOf(b, b.Do(ir.MaskBits, x), k)
	case sh.Varying:
		return b.Do(ir.Pick, x, k)
	case sh.Stride != 0:
		return b.Do(ir.Add, x, b.DoConst(ir.Mul, b.Resize(ir.ZExt, t.Elem, k), sh.Stride))
	}
	return x
}

func bitOf(b *ir.Builder, bits, k ir.Value) ir.Value {
	return b.DoConst(ir.Ne, b.DoConst(ir.And, b.Do(ir.ShrU, bits, b.DoConst(ir.And, k, 63)), 1), 0)
}

// on returns the lanes that are iterations and in which the Bool v is true.
func (s *step) on(v ir.Value) ir.Value { return s.b.Do(ir.And, s.vector(v), s.active) }

func (s *step) anyOn(v ir.Value) ir.Value {
	if s.shapes.IsUniform(v) {
		return s.c.Get(v)
	}
	return s.b.Do(ir.Any, s.on(v))
}

// instr is the copier's hook.
func (s *step) instr(c *ir.Copier, v ir.Value) bool {
	f, op := s.f, s.f.Op(v)
	if s.done[v] || !s.wanted(v) || s.isSpine(v) {
		return true
	}
	for _, sh := range s.shadows {
		sh.before(v, s.wanted)
	}
	switch {
	case op.IsRegion():
		c.Reshape(v, s.column, c.Set)
	case op.IsJump():
		c.Rejump(v, s.column)
	case s.isCheck(v):
		if s.dry || !s.verified[v] {
			s.check(v)
		}
	case s.dry && s.isSharedStore(v):
		s.hold(v)
	case op.IsMemory():
		s.access(v)
		s.seeHeld(v)
	case op == ir.Local:
		c.Set(v, s.b.Local(int(f.At(v).Imm)*s.lanes))
	case op == ir.Any:
		c.Set(v, s.anyOn(f.Arg(v, 0)))
	case s.shapes.Varies(v):
		c.Set(v, s.lanewise(v))
		s.followPicks(v)
	default:
		return false
	}
	return true
}

// column returns from in the shape of the join that it goes to.
func (s *step) column(join, from ir.Value) ir.Value {
	switch varies := s.shapes.Varies(join); {
	case !s.wanted(join):
		return s.b.Zero(s.f.Type(join).Elem.Vector(choose(varies, s.lanes, 1)))
	case varies:
		return s.vector(from)
	}
	return s.c.Get(from)
}
