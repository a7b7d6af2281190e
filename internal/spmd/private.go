package spmd

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
)

// accessPrivate reaches a buffer that each lane has its own copy of. If all its elements are of one
// size, the copies of an element lie side by side, so that a uniform index reaches a whole vector.
func (s *step) accessPrivate(v, mask ir.Value) {
	f, b, root := s.f, s.b, s.root(v)
	t, at, lanes := f.Accessed(v).Elem.Vector(s.lanes), f.Address(v), int64(s.lanes)
	size, index := int64(t.Elem.Size()), at.Index
	sideBySide := !s.ragged[root]
	at.Buffer = s.inFirstCopy(at.Buffer)
	between := f.At(root).Imm
	if sideBySide {
		at.Scale, at.Offset, between = at.Scale*lanes, at.Offset*lanes, size
	}
	inOneCopy := ir.Address{Buffer: root, Index: index, Scale: f.Address(v).Scale, Offset: f.Address(v).Offset}
	alwaysInBounds, r := inBoundsByRange(f, inOneCopy, int(size)), f.Range(index)
	switch {
	case sideBySide && s.shapes.IsUniform(index):
	case sideBySide && !s.strewn[root] && alwaysInBounds && uint64(r.Max-r.Min) < mostBlended:
		at.Index = ir.None
		s.blendPrivate(v, mask, at.Plus(r.Min*at.Scale), at.Scale, r)
		return
	default:
		offsets := b.DoConst(ir.Mul, b.Convert(ir.Narrow, ir.I32, s.vector(index)), at.Scale)
		at.Index, at.Scale = b.Do(ir.Add, offsets, b.Ramp(ir.I32.Vector(s.lanes), between)), 1
		if f.Op(v) == ir.Load {
			s.c.Set(v, b.Load(t, at, mask))
		} else {
			b.Store(at, s.vector(f.Arg(v, ir.ArgValue)), mask)
		}
		return
	}
	// No one else can see the lanes that are off, so a blend does for a mask.
	at.Index = s.c.Get(index)
	inBounds := b.Do(ir.Or, b.Bool(alwaysInBounds), s.anyOn(f.Arg(v, ir.ArgMask)))
	results := b.IfElse(inBounds, 0, func() []ir.Value {
		old := b.Load(t, at, ir.None)
		if f.Op(v) == ir.Store {
			b.Store(at, b.Do(ir.Select, s.vector(f.Arg(v, ir.ArgMask)), s.vector(f.Arg(v, ir.ArgValue)), old), ir.None)
		}
		return []ir.Value{old}
	}, func() []ir.Value { return []ir.Value{b.Zero(t)} })
	s.c.SetAll([]ir.Value{v}, results)
}

// inFirstCopy returns where a private buffer points for lane 0. Its Spans are dropped, since the other lanes reach past them.
func (s *step) inFirstCopy(buffer ir.Value) ir.Value {
	if buffer = s.f.WithoutSpan(buffer); s.f.Op(buffer) == ir.PtrAdd {
		return s.b.Do(ir.PtrAdd, s.inFirstCopy(s.f.Arg(buffer, 0)), s.c.Get(s.f.Arg(buffer, 1)))
	}
	return s.c.Get(buffer)
}

// mostBlended is the most elements for which a blend with each beats going lane by lane. It does not
// beat a scatter with no mask, and loading whole vectors just after such a one would stall.
const mostBlended = 12

// blendPrivate reaches every element that the index of v can name, and lets each lane keep its own.
// The index is in r, and the elements' vectors start at first and lie that many bytes apart.
func (s *step) blendPrivate(v, mask ir.Value, first ir.Address, apart int64, r ir.Range) {
	f, b := s.f, s.b
	t, count := f.Accessed(v).Elem.Vector(s.lanes), r.Max-r.Min+1
	index := b.DoConst(ir.Sub, b.Resize(ir.SExt, t.AsInt().Elem, s.vector(f.Arg(v, ir.ArgIndex))), r.Min)
	if f.Op(v) == ir.Store {
		x := s.vector(f.Arg(v, ir.ArgValue))
		index = b.Do(ir.Select, mask, index, b.Const(b.Type(index), -1))
		for k := range count {
			at := first.Plus(k * apart)
			b.Store(at, b.Do(ir.Select, b.DoConst(ir.Eq, index, k), x, b.Load(t, at, ir.None)), ir.None)
		}
		return
	}
	// Each bit of the index chooses between halves, so the tests are shared.
	var among func(from, n int64) ir.Value
	among = func(from, n int64) ir.Value {
		if n == 1 {
			return b.Load(t, first.Plus(from*apart), ir.None)
		}
		half := int64(1) << (bits.Len64(uint64(n-1)) - 1)
		low, high := among(from, half), among(from+half, n-half)
		return b.Do(ir.Select, b.DoConst(ir.Ne, b.DoConst(ir.And, index, half), 0), high, low)
	}
	s.c.Set(v, among(0, count))
}
