package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// An index such as i%len(key) or (head+i)&mask goes round a cycle. Most steps lie within one turn, and reach
// consecutive elements. The others load from a seam, a buffer in which the end of the cycle meets its start.
// That takes a positive period, a mask of low bits and a dividend that is not negative, which are tested before the loop.

// A cyclicIndex is rest + cycle, where cycle is a remainder of x by an invariant, or x masked by one.
// x is the counter plus an invariant.
type cyclicIndex struct {
	cycle, x, by ir.Value
	rest         poly
}

func (l *loop) asCyclic(shapes *shape.Shapes, index ir.Value) (c cyclicIndex, ok bool) {
	f := l.f
	if !shapes.Varies(index) || f.Type(index) != i64 {
		return c, false
	}
	p := l.poly(index)
	moving := slices.DeleteFunc(p.atoms(), shapes.IsUniform)
	if len(moving) != 1 {
		return c, false
	}
	c.cycle, c.x, c.by = moving[0], f.Arg(moving[0], 0), f.Arg(moving[0], 1)
	switch f.Op(c.cycle) {
	case ir.RemS, ir.RemU:
	case ir.And:
		if l.holds(c.by) {
			c.x, c.by = c.by, c.x
		}
		// Looking up a small table in registers is as quick.
		if mask, isConst := f.Int(c.by); isConst && (mask&(mask+1) != 0 || mask < blockBytes && l.readsOnlyArrays(index)) {
			return c, false
		}
	default:
		return c, false
	}
	c.rest = p.minus(atom(c.cycle))
	return c, l.isInvariant(c.by) && c.rest.only(shapes.IsUniform) && l.poly(c.x).minus(atom(l.counter)).only(l.isInvariant)
}

// readsOnlyArrays reports whether all the buffers that are read at index have constant bounds, as a table in registers needs.
func (l *loop) readsOnlyArrays(index ir.Value) bool {
	f := l.f
	return !slices.ContainsFunc(l.flowsTo(index), func(v ir.Value) bool {
		buffer := f.Arg(v, ir.ArgBuffer)
		return f.Op(v) == ir.Load && f.Op(buffer) == ir.Span && !(f.IsConst(f.Arg(buffer, 1)) && f.IsConst(f.Arg(buffer, 2)))
	})
}

// findCycles notes the accesses that go round a cycle of consecutive elements, in all lanes.
func (a *analysis) findCycles() {
	f := a.f
	for _, v := range a.instrs {
		if !f.Op(v).IsMemory() || !f.IsUnmasked(v) || a.serial[v] || a.isPrivate(v) {
			continue
		}
		at := f.Address(v)
		if c, ok := a.asCyclic(a.shapes, at.Index); ok && at.Scale == int64(f.Accessed(v).Size()) && !a.serial.hasAny(c.rest.atoms()...) {
			a.cyclic = append(a.cyclic, v)
		}
	}
}

// cycleOf returns index if it goes round the same cycle as one of those accesses.
func (a *analysis) cycleOf(index ir.Value) (c cyclicIndex, ok bool) {
	if len(a.cyclic) == 0 {
		return c, false
	}
	c, ok = a.asCyclic(a.shapes, index)
	return c, ok && !a.serial.hasAny(c.rest.atoms()...) && slices.ContainsFunc(a.cyclic, func(v ir.Value) bool {
		return slices.Contains(a.poly(a.f.Address(v).Index).atoms(), c.cycle)
	})
}

// cyclesAreRegular returns whether every cycle counts up from zero to its period. The copier has the first iteration's values.
func (w *widening) cyclesAreRegular(first *ir.Copier) ir.Value {
	b, ok := w.b, w.b.Bool(true)
	require := func(cond ir.Value) { ok = b.Do(ir.And, ok, cond) }
	const most = 1 << 61 // far from wrapping
	for _, v := range w.cyclic {
		c, _ := w.cycleOf(w.f.Address(v).Index)
		by := first.Get(c.by)
		if w.f.Op(c.cycle) == ir.And {
			require(b.DoConst(ir.LtU, by, most))
			require(b.DoConst(ir.Eq, b.Do(ir.And, by, b.DoConst(ir.Add, by, 1)), 0))
			continue
		}
		require(b.DoConst(ir.LtU, b.DoConst(ir.Sub, by, 1), most))
		require(b.DoConst(ir.LtU, w.poly(c.x).emit(first, i64), most))
		require(b.DoConst(ir.LtU, w.remaining(), most))
	}
	return ok
}

// turn returns the period of a cycle, how far lane 0 is into it, and whether the step's iterations all come before its end.
func (s *step) turn(c cyclicIndex) (period, phase, within ir.Value) {
	b, isMask, by := s.b, s.f.Op(c.cycle) == ir.And, s.c.Get(c.by)
	period = b.DoConst(ir.Add, by, choose[int64](isMask, 1, 0))
	phase = b.Do(choose(isMask, ir.And, ir.RemU), s.poly(c.x).emit(s.c, i64), by)
	return period, phase, b.Do(ir.LeU, b.Do(ir.Add, phase, s.iterations()), period)
}

// cycleBelow returns whether all lanes of a cyclic index are below limit. A step that turns has both ends of the cycle.
func (s *step) cycleBelow(c cyclicIndex, below ir.Op, limit ir.Value) ir.Value {
	b, start := s.b, c.rest.emit(s.c, i64)
	period, phase, within := s.turn(c)
	first := b.Do(ir.Add, start, b.Do(ir.Select, within, phase, b.I64(0)))
	last := b.DoConst(ir.Sub, b.Do(ir.Add, start, b.Do(ir.Select, within, b.Do(ir.Add, phase, s.iterations()), period)), 1)
	return b.Do(ir.And, b.Do(below, first, limit), b.Do(below, last, limit))
}

// A seam holds two steps' worth of a cycle's elements.
type seam struct {
	buffer ir.Value
	filled ir.Var // with a period shorter than a step, which serves for every step
}

// openSeams gives the loads of a stage their seams.
func (w *widening) openSeams(lanes int) {
	w.seams = map[ir.Value]seam{}
	for _, v := range w.cyclic {
		if w.f.Op(v) == ir.Load {
			w.seams[v] = seam{w.b.Local(2 * lanes * w.f.Type(v).Size()), w.b.NewVar("", w.b.Bool(false))}
		}
	}
}

// staysTheSame reports whether every step finds the same elements in the cycle of a load. The overlap tests cover other roots.
func (a *analysis) staysTheSame(load ir.Value, c cyclicIndex) bool {
	return a.isInvariant(a.f.Arg(load, ir.ArgBuffer)) && c.rest.only(a.isInvariant) && !a.is(ir.Independent) &&
		!slices.ContainsFunc(a.accesses, func(fp *footprint) bool { return fp.writes && fp.root == a.root(load) })
}

// loadShortCycle looks the lanes up in registers. A step reads all of so short a cycle, which is therefore in bounds.
func (s *step) loadShortCycle(at ir.Address, e ir.Elem, period int64, phase ir.Value) ir.Value {
	b, places := s.b, make([]ir.Bits, s.lanes)
	for k := range places {
		places[k] = ir.Bits(int64(k) % period)
	}
	small := ir.Int(min(e.Bits(), 32))
	index := b.Do(ir.Add, b.ConstLanes(small, places), b.Splat(b.Convert(ir.Narrow, small, phase), s.lanes))
	index = b.Do(ir.MinU, index, b.DoConst(ir.Sub, index, period))
	at.Buffer = b.Span("", at.Buffer, b.I64(at.Offset), b.I64(at.Offset+period*at.Scale))
	at.Index = b.Convert(ir.ZExt, ir.I32, index)
	return b.Load(e.Vector(s.lanes), at, ir.None)
}

// accessCyclic makes a whole step's load or store.
func (s *step) accessCyclic(v ir.Value) {
	f, b, e := s.f, s.b, s.f.Accessed(v).Elem
	c, _ := s.cycleOf(f.Address(v).Index)
	period, phase, within := s.turn(c)
	t, lanes, at := e.Vector(s.lanes), int64(s.lanes), f.Address(v)
	at.Buffer = b.Do(ir.PtrAdd, s.c.Get(at.Buffer), b.DoConst(ir.Mul, c.rest.emit(s.c, i64), at.Scale))
	if n, isConst := b.Int(period); isConst && f.Op(v) == ir.Load && 0 < n && n <= lanes && n*at.Scale <= 2*blockBytes {
		s.c.Set(v, s.loadShortCycle(at, e, n, phase))
		return
	}
	inCycle := func(k ir.Value) ir.Address {
		return ir.Address{Buffer: at.Buffer, Index: k, Scale: at.Scale, Offset: at.Offset}
	}
	in := func(buffer, k ir.Value) ir.Address { return ir.Address{Buffer: buffer, Index: k, Scale: at.Scale} }
	// goRound visits that many places of the cycle, from the given one on.
	goRound := func(from ir.Value, count int64, visit func(k, place ir.Value)) {
		loop, k, place := b.For(ir.For, ir.Brief, b.I64(0), b.I64(count), from)
		visit(k, place[0])
		next := b.DoConst(ir.Add, place[0], 1)
		b.Continue(loop, b.Do(ir.Select, b.Do(ir.Eq, next, period), b.I64(0), next))
		b.End()
	}

	if f.Op(v) == ir.Store {
		x := s.vector(f.Arg(v, ir.ArgValue))
		b.If(within, ir.Likely)
		b.Store(inCycle(phase), x, ir.None)
		b.Else()
		held := b.Local(t.Size())
		b.Store(ir.Address{Buffer: held}, x, ir.None)
		goRound(phase, lanes, func(k, place ir.Value) { b.Store(inCycle(place), b.Load(e.Scalar(), in(held, k), ir.None), ir.None) })
		b.End()
		return
	}

	w := s.seams[v]
	load := func(at ir.Address) []ir.Value { return []ir.Value{b.Load(t, at, ir.None)} }
	overSeam := func() []ir.Value {
		last := b.DoConst(ir.Sub, period, lanes)
		b.Store(in(w.buffer, b.I64(0)), load(inCycle(last))[0], ir.None)
		b.Store(in(w.buffer, b.I64(lanes)), load(inCycle(b.I64(0)))[0], ir.None)
		return load(in(w.buffer, b.Do(ir.Sub, phase, last)))
	}
	overTurns := func() []ir.Value {
		b.If(b.Not(b.Get(w.filled)), ir.Unlikely)
		goRound(b.I64(0), 2*lanes, func(k, place ir.Value) {
			b.Store(in(w.buffer, k), b.Load(e.Scalar(), inCycle(place), ir.None), ir.None)
		})
		b.Set(w.filled, b.Bool(s.staysTheSame(v, c)))
		b.End()
		return load(in(w.buffer, phase))
	}
	s.c.Set(v, b.IfElse(within, 0,
		func() []ir.Value { return load(inCycle(phase)) },
		func() []ir.Value { return b.IfElse(b.DoConst(ir.LtU, period, lanes), 0, overTurns, overSeam) })[0])
}
