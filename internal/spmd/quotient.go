package spmd

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// An index such as row + i/2 is not affine, yet its lanes are as regular as if it were. It is in
// bounds if its ends are, and a load through it is a shorter one whose elements are repeated.

// A quotientIndex is rest + scale*quotient, where quotient clears or sets the low bits
// of j, as many as shift says, or divides them away, and j goes up by one from lane to lane.
type quotientIndex struct {
	quotient, j ir.Value
	shift       int
	scale       int64
	rest        poly
}

// maxQuotientShift is so small that an index whose j wraps within a step leaves every buffer.
const maxQuotientShift = 6

// quotientOf is asQuotient for an index that the serial part has no hand in.
func (a *analysis) quotientOf(index ir.Value) (q quotientIndex, ok bool) {
	q, ok = a.asQuotient(a.shapes, index)
	return q, ok && !a.serial[q.j] && !a.serial.hasAny(q.rest.atoms()...)
}

func (l *loop) asQuotient(shapes *shape.Shapes, index ir.Value) (q quotientIndex, ok bool) {
	f := l.f
	if !shapes.Varies(index) || f.Type(index) != i64 {
		return q, false
	}
	p := l.poly(index)
	moving := slices.DeleteFunc(p.atoms(), shapes.IsUniform)
	if len(moving) != 1 {
		return q, false
	}
	q.quotient, q.j = moving[0], f.Arg(moving[0], 0)
	d, ok := divisor(f, q.quotient)
	if mask, isConst := f.Int(f.Arg(q.quotient, 1)); f.Op(q.quotient) == ir.And {
		d, ok = -mask, isConst
	} else if f.Op(q.quotient) == ir.Or {
		d, ok = mask+1, isConst
	}
	slope, rest := p.along(q.quotient)
	scale, isConst := slope.asConst()
	q.shift, q.scale, q.rest = bits.TrailingZeros64(uint64(d)), scale, rest
	bySmallPower := ok && d == 1<<q.shift && q.shift <= maxQuotientShift
	return q, bySmallPower && isConst && 0 < scale && scale < maxStride && shapes.Of(q.j) == shape.Shape{Stride: 1}
}

// rise returns how much the index grows when it does.
func (q quotientIndex) rise(f *ir.Func) int64 {
	return q.scale << choose(f.Op(q.quotient) == ir.And || f.Op(q.quotient) == ir.Or, q.shift, 0)
}

// indexAt returns lane k of the index.
func (s *step) indexAt(q quotientIndex, k ir.Value) ir.Value {
	b := s.b
	quotient := b.Do(s.f.Op(q.quotient), s.lane(q.j, k), s.c.Get(s.f.Arg(q.quotient, 1)))
	return b.Do(ir.Add, q.rest.emit(s.c, i64), b.DoConst(ir.Mul, quotient, q.scale))
}

// endsBelow returns whether all lanes of a quotient index are below limit.
func (s *step) endsBelow(q quotientIndex, below ir.Op, limit ir.Value) ir.Value {
	b := s.b
	first, last := s.indexAt(q, b.I64(0)), s.indexAt(q, b.DoConst(ir.Sub, s.iterations(), 1))
	return b.Do(ir.And, b.Do(ir.And, b.Do(ir.LeU, first, last), b.Do(below, last, limit)), b.DoConst(ir.LeU, limit, ir.MaxLength))
}

// repeatsOf returns the index of a load whose lanes share elements, and how many elements apart the different ones are.
func (a *analysis) repeatsOf(v ir.Value) (q quotientIndex, apart int, ok bool) {
	f, at := a.f, a.f.Address(v)
	if f.Op(v) != ir.Load || !f.IsUnmasked(v) {
		return q, 0, false
	}
	q, ok = a.quotientOf(at.Index)
	size, stride := int64(f.Type(v).Size()), q.rise(f)*at.Scale
	return q, int(stride / size), ok && (stride == size || stride == 2*size || stride == 4*size)
}

// loadRepeated loads a whole step's lanes of v. It gathers them if the step starts between two that share an element.
func (s *step) loadRepeated(v ir.Value) ir.Value {
	f, b := s.f, s.b
	q, apart, _ := s.repeatsOf(v)
	e, at, j := f.Type(v).Elem, s.c.Address(v), s.c.Get(q.j)
	at.Index = s.indexAt(q, b.I64(0))
	if _, isTested := s.ownBitOf(v); isTested {
		return b.Do(ir.Select, s.loadBits(at, e, j, s.widestReader(v)), b.Const(e.Vector(s.lanes), -1), b.Zero(e.Vector(s.lanes)))
	}
	load := func(lanes, first int) ir.Value {
		return b.Load(e.Vector(lanes), at.Plus(int64(first*e.Size())), ir.None)
	}
	askew := b.DoConst(ir.And, j, int64(min(1<<q.shift, s.lanes)-1)|choose[int64](f.Op(q.quotient) == ir.DivS, -1<<63, 0))
	return b.IfElse(b.DoConst(ir.Eq, askew, 0), ir.Likely, func() []ir.Value {
		n := s.lanes >> q.shift
		if n <= 1 {
			return []ir.Value{b.Splat(load(1, 0), s.lanes)}
		}
		if apart == 1 {
			x := load(n, 0)
			return []ir.Value{b.Shuffle(x, x, s.lanes, func(k int) int { return k >> q.shift })}
		}
		// The second half starts early, so that it ends with the last lane's element.
		half, early := n*apart/2, apart-1
		return []ir.Value{b.Shuffle(load(half, 0), load(half, half-early), s.lanes, func(k int) int {
			from := k >> q.shift * apart
			return from + choose(from >= half, early, 0)
		})}
	}, func() []ir.Value {
		elements := ir.Address{Buffer: b.Local(s.lanes * e.Size()), Scale: int64(e.Size())}
		_, k, _ := b.For(ir.For, ir.Brief, b.I64(0), b.I64(int64(s.lanes)))
		at.Index, elements.Index = s.indexAt(q, k), k
		b.Store(elements, load(1, 0), ir.None)
		b.End()
		return []ir.Value{b.Load(e.Vector(s.lanes), ir.Address{Buffer: elements.Buffer}, ir.None)}
	})[0]
}
