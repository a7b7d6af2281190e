package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// An accessKind is how the lanes of a step reach memory.
type accessKind uint8

const (
	broadcast   accessKind = iota // one element for all
	contiguous                    // also backwards
	interleaved                   // whole vectors, and shuffles
	sliding                       // the bytes of neighbouring lanes overlap
	repeated                      // a shorter vector, each element of which goes to several lanes
	cycling                       // consecutive, but for going back to the start now and then
	packed
	private
	scattered // a gather or a scatter
	serially
)

// strideOf returns the bytes between the elements that neighbouring lanes reach.
func (a *analysis) strideOf(v ir.Value) (stride int64, ok bool) {
	at := a.f.Address(v)
	sh := a.shapes.Of(at.Index)
	return sh.Stride * at.Scale, !sh.Varying && -maxStride < sh.Stride && sh.Stride < maxStride
}

func (a *analysis) kindOf(v ir.Value) accessKind {
	if a.serial[v] {
		return serially
	}
	return a.vectorKind(v)
}

// vectorKind is the kind of an access that all lanes make at once, as even a serial load does in a round.
func (a *analysis) vectorKind(v ir.Value) accessKind {
	stride, affine := a.strideOf(v)
	size, isLoad := int64(a.f.Accessed(v).Size()), a.f.Op(v) == ir.Load
	switch {
	case a.isPrivate(v):
		return private
	case affine && stride == 0 && isLoad:
		return broadcast
	case affine && (stride == size || stride == -size):
		return contiguous
	case a.groups[v] != nil && a.groups[v].whole, isLoad && a.loadsWhole(v):
		return interleaved
	}
	if a.slides(v) {
		return sliding
	}
	if _, _, ok := a.repeatsOf(v); ok {
		return repeated
	}
	if slices.Contains(a.cyclic, v) {
		return cycling
	}
	c, isCursor := a.cursorOf(a.poly(a.f.Address(v).Index))
	if isCursor && !isLoad && c.scale*a.f.Address(v).Scale == size &&
		(c.packs(a.f, when(a.f, a.f.Arg(v, ir.ArgMask), true)) || a.overwrites(v, c)) {
		return packed
	}
	return scattered
}

func (s *step) access(v ir.Value) {
	f, b := s.f, s.b
	t, at := f.Accessed(v).Elem.Vector(s.lanes), s.f.Address(v)
	at.Buffer = s.c.Get(at.Buffer)
	mask, arrange := s.on(f.Arg(v, ir.ArgMask)), func(x ir.Value) ir.Value { return x }
	op, safe := f.Op(v), false
	switch kind := s.vectorKind(v); {
	case kind == broadcast:
		s.loadOnce(v)
		return
	case kind == private:
		s.accessPrivate(v, mask)
		return
	case s.groups[v] != nil:
		s.storeInterleaved(v, mask)
		return
	case kind == interleaved && (s.count == ir.None || s.target.MasksMemory(t.Elem)):
		s.c.Set(v, s.loadInterleaved(v))
		return
	case kind == sliding && s.count == ir.None:
		s.c.Set(v, s.loadSliding(v))
		return
	case kind == repeated && s.count == ir.None:
		s.c.Set(v, s.loadRepeated(v))
		return
	case kind == cycling && s.count == ir.None:
		s.accessCyclic(v)
		return
	case kind == scattered && s.count == ir.None && s.isStrided(v):
		s.accessStrided(v)
		return
	case kind == contiguous:
		at = s.firstLane(v)
		if stride, _ := s.strideOf(v); stride < 0 {
			at = at.Plus(stride * int64(s.lanes-1))
			arrange = func(x ir.Value) ir.Value { return b.Shuffle(x, x, s.lanes, func(k int) int { return s.lanes - 1 - k }) }
		}
	case kind == packed && s.stagings[v] != nil:
		s.stage(v, mask)
		return
	case kind == packed:
		c, _ := s.cursorOf(s.poly(at.Index))
		op, at.Index = ir.StorePacked, b.DoConst(ir.Add, s.cursorStart(c), c.scale*c.ahead)
		if f.IsUnmasked(v) {
			mask = s.survivors(c)
		} else if s.mayBeSparse(v) {
			s.packEitherWay(v, mask, at, 1, func() { b.Emit(b.Access(op, at, mask, s.vector(f.Arg(v, ir.ArgValue)))) })
			return
		}
	default:
		safe = op == ir.Load && f.IsSafe(v) && inBoundsByRange(f, f.Address(v), t.Elem.Size())
		at = s.gatherAddress(at)
		// In a partial step the spare lanes read what the first does, which spares a mask.
		if op == ir.Load && (safe || f.IsUnmasked(v)) {
			if mask = s.all(true); s.count != ir.None {
				at.Index = b.Do(ir.Select, s.active, at.Index, b.Shuffle(at.Index, at.Index, s.lanes, func(int) int { return 0 }))
			}
		}
	}
	if op != ir.Load {
		b.Emit(b.Access(op, at, arrange(mask), arrange(s.vector(f.Arg(v, ir.ArgValue)))))
		return
	}
	in := b.Access(op, at, arrange(mask), b.Bool(safe))
	in.Type, in.Flags = t, f.At(v).Flags
	s.c.Set(v, arrange(b.Emit(in)))
}

// firstLane returns the address that lane 0 of an access reaches. What the loop does not change in
// its index moves to the buffer, so that one register can index all of them.
func (s *step) firstLane(v ir.Value) ir.Address {
	at, b := s.c.Address(v), s.b
	var fixed, moving poly
	index, offset := s.poly(s.f.Address(v).Index).split()
	for _, t := range index {
		part := choose(poly{t}.only(s.isInvariant), &fixed, &moving)
		*part = append(*part, t)
	}
	if len(fixed) == 0 || len(moving) != 1 || moving[0].factors[1] != ir.None || max(offset, -offset) >= maxStride {
		return at
	}
	at.Buffer = b.Do(ir.PtrAdd, at.Buffer, b.DoConst(ir.Mul, fixed.emit(s.c, i64), at.Scale))
	at.Index = moving.emit(s.c, i64)
	return at.Plus(offset * at.Scale)
}

// loadOnce reads the one element that all lanes want, if any does.
func (s *step) loadOnce(v ir.Value) {
	b, in := s.b, *s.f.At(v)
	in.Args = b.Access(ir.Load, s.c.Address(v), ir.None, b.Bool(false)).Args
	s.c.Set(v, b.IfElse(s.anyOn(s.f.Arg(v, ir.ArgMask)), 0,
		func() []ir.Value { return []ir.Value{b.Emit(in)} },
		func() []ir.Value { return []ir.Value{b.Zero(in.Type)} })[0])
	if s.shapes.Varies(v) { // its index moves, but by a multiple of 2^64 bytes
		s.c.Set(v, b.Splat(s.c.Get(v), s.lanes))
	}
}

// gatherAddress moves what the lanes' indexes share to the buffer, and narrows the rest if it can.
func (s *step) gatherAddress(at ir.Address) ir.Address {
	f, b, index := s.f, s.b, at.Index
	shared := b.I64(0)
	if sh := s.shapes.Of(index); !sh.Varying {
		shared, at.Index = s.c.Get(index), b.Ramp(ir.I64.Vector(s.lanes), sh.Stride)
	} else {
		for f.Op(index) == ir.Add && s.isInLine(index) && !s.done[index] && slices.ContainsFunc(f.Args(index), s.shapes.IsUniform) {
			i := slices.IndexFunc(f.Args(index), s.shapes.IsUniform)
			shared, index = b.Do(ir.Add, shared, s.c.Get(f.Arg(index, i))), f.Arg(index, 1-i)
		}
		at.Index = s.vector(index)
	}
	at.Buffer = b.Do(ir.PtrAdd, at.Buffer, b.DoConst(ir.Mul, shared, at.Scale))
	if b.Range(at.Index).FitsSigned(ir.I32) {
		at.Index = b.Convert(ir.Narrow, ir.I32, at.Index)
	}
	return at
}
