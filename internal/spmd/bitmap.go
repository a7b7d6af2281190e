package spmd

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
)

// bitmapOf recognises a serial part that is only "words[j/width] |= 1 << (j%width)", with j going
// up by one from lane to lane, and returns j. Toggling and clearing the bit count too.
func (a *analysis) bitmapOf(part []ir.Value) (j ir.Value, ok bool) {
	f := a.f
	if len(part) != 3 {
		return ir.None, false
	}
	load, update, store := part[0], part[1], part[2]
	op := f.Op(update)
	if f.Op(load) != ir.Load || f.Op(store) != ir.Store || op != ir.Or && op != ir.Xor && op != ir.AndNot ||
		f.Arg(store, ir.ArgValue) != update || len(a.readers(load)) != 1 || len(a.readers(update)) != 1 ||
		!a.footprint(load, a.isInvariant).samePlace(a.footprint(store, a.isInvariant)) {
		return ir.None, false
	}
	bit := f.Arg(update, choose(f.Arg(update, 0) == load, 1, 0))
	width, word := f.Type(load).Elem.Bits(), f.Address(store).Index
	if op == ir.AndNot && f.Arg(update, 0) != load || f.Op(bit) != ir.Shl || !f.Is(f.Arg(bit, 0), 1) ||
		f.Op(word) != ir.ShrU || !f.Is(f.Arg(word, 1), int64(bits.TrailingZeros(uint(width)))) {
		return ir.None, false
	}
	// No change of width touches the few low bits that matter.
	low := func(v ir.Value) ir.Value {
		for isResize(f.Op(v)) {
			v = f.Arg(v, 0)
		}
		return v
	}
	j, within := f.Arg(word, 0), low(f.Arg(bit, 1))
	sh := a.shapes.Of(j)
	return j, f.Op(within) == ir.And && f.Is(f.Arg(within, 1), int64(width-1)) && low(f.Arg(within, 0)) == low(j) && !sh.Varying && sh.Stride == 1
}

// setBits runs a bitmap's serial part a word at a time. Like Go, it leaves words with no bit to set alone.
func (s *step) setBits(part []ir.Value) bool {
	f, b := s.f, s.b
	j, ok := s.bitmapOf(part)
	if !ok {
		return false
	}
	update, store := part[1], part[2]
	b.Pos = f.At(store).Pos
	t, at := f.Accessed(store), f.Address(store)
	width, first := int64(t.Elem.Bits()), s.c.Get(j)
	at.Buffer, at.Index = s.c.Get(at.Buffer), b.DoConst(ir.DivU, first, width)
	set, skipped := b.Do(ir.MaskBits, s.on(f.Arg(store, ir.ArgMask))), b.DoConst(ir.And, first, width-1)
	for start := int64(0); start < width-1+int64(s.lanes); start += width {
		word := b.Do(ir.Shl, set, skipped)
		if start > 0 {
			word = b.Do(ir.ShrU, set, b.Do(ir.Sub, b.I64(start), skipped))
		}
		word = b.Convert(ir.Narrow, t.Elem, word)
		b.If(b.DoConst(ir.Ne, word, 0), 0)
		b.Store(at, b.Do(f.Op(update), b.Load(t, at, ir.None), word), ir.None)
		b.End()
		at = at.Plus(at.Scale)
	}
	return true
}
