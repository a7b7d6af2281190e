package spmd

import (
	"cmp"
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
	s := &step{widening: w, c: w.outer.ForkIn(w.region), lanes: lanes, count: count, quit: quit, done: w.newSet(), totals: map[*sum]ir.Value{}}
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

func (s *step) lanewise(v ir.Value) ir.Value {
	f, b, in := s.f, s.b, *s.f.At(v)
	if class := s.classes[v]; class != nil && s.lanes >= lookupLanes {
		return s.inClass(class)
	}
	if x := cmp.Or(s.fromRamp(v), s.between(v), s.testBit(v), s.joined(v), s.weigh(v)); x != ir.None {
		return x
	}
	if x := in.Args[0]; in.Op == ir.IToF && f.Type(x) == i64 && !s.shapes.Varies(x) && !s.target.Converts(in.Op, ir.I64.Vector(s.lanes), in.Type.Elem) {
		return s.counterToFloat(x, in.Type.Elem)
	}
	in.Type = in.Type.Elem.Vector(s.lanes)
	for i, a := range f.Args(v) {
		in.Args[i] = s.vector(a)
	}
	return b.Emit(in)
}

// counterToFloat converts an affine I64 by way of I32 where all its lanes fit, as they nearly always do.
func (s *step) counterToFloat(v ir.Value, to ir.Elem) ir.Value {
	b, first, stride := s.b, s.c.Get(v), s.shapes.Of(v).Stride
	fits := b.DoConst(ir.LtU, b.DoConst(ir.Add, first, 1<<30), choose[int64](-maxStride < stride && stride < maxStride, 1<<31, 0))
	return b.IfElse(fits, ir.Likely, func() []ir.Value {
		lanes := b.Do(ir.Add, b.Splat(b.Convert(ir.Narrow, ir.I32, first), s.lanes), b.Ramp(ir.I32.Vector(s.lanes), stride))
		return []ir.Value{b.Convert(ir.IToF, to, lanes)}
	}, func() []ir.Value {
		floats := ir.Address{Buffer: b.Local(s.lanes * to.Size())}
		_, k, _ := b.For(ir.For, ir.Brief, b.I64(0), b.I64(int64(s.lanes)))
		b.Store(ir.Address{Buffer: floats.Buffer, Index: k, Scale: int64(to.Size())}, b.Convert(ir.IToF, to, s.lane(v, k)), ir.None)
		b.End()
		return []ir.Value{b.Load(to.Vector(s.lanes), floats, ir.None)}
	})[0]
}

// fromRamp computes an op on an affine and a uniform integer from scalars and the lanes' numbers,
// where that needs less than the affine value's own vector would.
func (s *step) fromRamp(v ir.Value) ir.Value {
	f, b, op := s.f, s.b, s.f.Op(v)
	x, y := f.Arg(v, 0), f.Arg(v, 1)
	if op != ir.Mul && !(ir.Eq <= op && op <= ir.LeU) || s.shapes.Varies(x) || s.shapes.Varies(y) {
		return ir.None
	}
	t, dx, dy := f.Type(x).Elem.Vector(s.lanes), s.shapes.Of(x).Stride, s.shapes.Of(y).Stride
	if op == ir.Mul {
		if dx != 0 && dy != 0 {
			return ir.None
		}
		steps := b.Do(ir.Mul, b.Ramp(t, dx+dy), b.Splat(s.c.Get(choose(dx == 0, x, y)), s.lanes))
		return b.Do(ir.Add, b.Splat(b.Do(ir.Mul, s.c.Get(x), s.c.Get(y)), s.lanes), steps)
	}
	// Where neither side can wrap, lane k compares k*(dx-dy) with y-x, which may be clamped.
	lowest := choose[int64](op == ir.LtU || op == ir.LeU, 0, -1<<61)
	modest := func(v ir.Value) bool { return f.Range(v).Min >= lowest && f.Range(v).Max < 1<<61 }
	if t.Elem != ir.I64 || !modest(x) || !modest(y) || max(dx, -dx, dy, -dy) >= maxStride {
		return ir.None
	}
	e, reach := s.laneElem(), max(dx-dy, dy-dx)*int64(s.lanes-1)+1
	for reach >= int64(e.SignBit()) {
		e++
	}
	gap := b.DoConst(ir.MaxS, b.DoConst(ir.MinS, b.Do(ir.Sub, s.c.Get(y), s.c.Get(x)), reach), -reach)
	op = choose(op == ir.LtU, ir.LtS, choose(op == ir.LeU, ir.LeS, op))
	return b.Do(op, b.Ramp(e.Vector(s.lanes), dx-dy), b.Splat(b.Convert(ir.Narrow, e, gap), s.lanes))
}

// between tests an integer against two uniform bounds, of which one at least is strict, by one comparison.
func (s *step) between(v ir.Value) ir.Value {
	f, b := s.f, s.b
	if op := f.Op(v); f.Type(v).Elem != ir.Bool || op != ir.And {
		return ir.None
	}
	above, below := f.At(f.Arg(v, 0)), f.At(f.Arg(v, 1))
	if above.Args[1] != below.Args[0] || !s.shapes.Varies(above.Args[1]) {
		above, below = below, above
	}
	lo, x, hi := above.Args[0], above.Args[1], below.Args[1]
	less := min(above.Op, below.Op)
	if less != ir.LtS && less != ir.LtU || max(above.Op, below.Op) > less+1 || x != below.Args[0] || !s.shapes.Varies(x) || !s.isInvariant(lo) || !s.isInvariant(hi) {
		return ir.None
	}
	lo, hi = s.c.Get(lo), s.c.Get(hi)
	t := b.Type(lo)
	count := b.DoConst(ir.Sub, b.Do(ir.Sub, hi, lo), choose[int64](above.Op == below.Op, 1, 0))
	count = b.Do(ir.Select, b.Do(less, lo, hi), count, b.Zero(t))
	// Flipping both signs makes the unsigned comparison a signed one, which every target has.
	sign := int64(t.Elem.SignBit())
	first := b.DoConst(ir.Add, lo, sign+choose[int64](above.Op == less, 1, 0))
	return b.Do(ir.LtS, b.Do(ir.Sub, s.vector(x), b.Splat(first, s.lanes)), b.Splat(b.DoConst(ir.Add, count, sign), s.lanes))
}
