package spmd

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Where each iteration has its own bit of a bitmap, a step's bits are a mask's, and move as one integer.

func (a *analysis) serialPart() []ir.Value {
	return slices.DeleteFunc(slices.Clone(a.body), func(v ir.Value) bool { return !a.serial[v] })
}

func (a *analysis) setsBitmap() bool {
	_, ok := a.bitmapOf(a.serialPart())
	return ok
}

// keepsPhase reports whether steps are faster if they start at a multiple of their lanes.
func (a *analysis) keepsPhase() bool {
	return a.setsBitmap() || slices.ContainsFunc(a.instrs, func(v ir.Value) bool { return a.f.Op(v) == ir.Load && a.kindOf(v) == repeated })
}

// unresized looks through changes of width that keep at least the bits of e.
func (a *analysis) unresized(v ir.Value, e ir.Elem) ir.Value {
	for a.f.Op(v).IsResize() && a.f.Type(v).Elem >= e && a.f.Type(a.f.Arg(v, 0)).Elem >= e {
		v = a.f.Arg(v, 0)
	}
	return v
}

// numbersBit reports whether count is j modulo the width of e.
func (a *analysis) numbersBit(count, j ir.Value, e ir.Elem) bool {
	count = a.unresized(count, ir.I8)
	return a.f.Op(count) == ir.And && a.f.Is(a.f.Arg(count, 1), int64(e.Bits()-1)) &&
		a.unresized(a.f.Arg(count, 0), ir.I8) == a.unresized(j, ir.I8)
}

// isBit reports whether v is 1 << (j modulo the width of e).
func (a *analysis) isBit(v, j ir.Value, e ir.Elem) bool {
	v = a.unresized(v, e)
	return a.f.Op(v) == ir.Shl && a.f.Type(v).Elem >= e && a.f.Is(a.f.Arg(v, 0), 1) && a.numbersBit(a.f.Arg(v, 1), j, e)
}

// wordOf returns j if the access v is to the word that holds bit j, with j going up by one from lane to lane.
func (a *analysis) wordOf(v ir.Value) (j ir.Value, ok bool) {
	f, at, t := a.f, a.f.Address(v), a.f.Accessed(v)
	q, ok := a.quotientOf(at.Index)
	return q.j, ok && t.Elem.IsInt() && f.Op(q.quotient) == ir.ShrU && 1<<q.shift == t.Elem.Bits() && q.scale*at.Scale == int64(t.Size())
}

// bitmapOf recognises a serial part that is only "words[j/width] |= 1 << (j%width)", and returns j.
// Toggling and clearing the bit count too.
func (a *analysis) bitmapOf(part []ir.Value) (j ir.Value, ok bool) {
	f := a.f
	if len(part) != 3 {
		return ir.None, false
	}
	load, update, store := part[0], part[1], part[2]
	op := f.Op(update)
	changesBits := op == ir.Or || op == ir.Xor || op == ir.AndNot && f.Arg(update, 0) == load
	storesThem := f.Op(load) == ir.Load && f.Op(store) == ir.Store && f.Arg(store, ir.ArgValue) == update
	if !changesBits || !storesThem || len(a.readers(load)) != 1 || len(a.readers(update)) != 1 ||
		!a.footprint(load, a.isInvariant).samePlace(a.footprint(store, a.isInvariant)) {
		return ir.None, false
	}
	j, ok = a.wordOf(store)
	return j, ok && a.isBit(f.Arg(update, choose(f.Arg(update, 0) == load, 1, 0)), j, f.Type(load).Elem)
}

// setBits runs a bitmap's serial part a word at a time. Like Go, it leaves words with no bit to set alone.
func (s *step) setBits(part []ir.Value) bool {
	f, b := s.f, s.b
	j, ok := s.bitmapOf(part)
	if !ok {
		return false
	}
	store := part[2]
	b.Pos = f.At(store).Pos
	e, at := f.Accessed(store).Elem, s.c.Address(store)
	q, _ := s.quotientOf(f.Address(store).Index)
	width := int64(e.Bits())
	at = ir.Address{
		Buffer: b.Do(ir.PtrAdd, at.Buffer, b.DoConst(ir.Mul, s.indexAt(q, b.I64(0)), at.Scale)), Scale: int64(e.Size()), Offset: at.Offset,
	}
	set, skipped := b.Do(ir.MaskBits, s.on(f.Arg(store, ir.ArgMask))), b.DoConst(ir.And, s.c.Get(j), width-1)
	update := func(e ir.Elem, k, x ir.Value) {
		at.Index = k
		b.Store(at, b.Do(f.Op(part[1]), b.Load(e.Scalar(), at, ir.None), b.Convert(ir.Narrow, e, x)), ir.None)
	}
	wordByWord := func() {
		for start := int64(0); start < width-1+int64(s.lanes); start += width {
			word := b.Do(ir.Shl, set, skipped)
			if start > 0 {
				word = b.Do(ir.ShrU, set, b.Do(ir.Sub, b.I64(start), skipped))
			}
			b.If(b.DoConst(ir.Ne, b.Convert(ir.Narrow, e, word), 0), 0)
			update(e, b.I64(start/width), word)
			b.End()
		}
	}
	if s.lanes <= e.Bits() || s.count != ir.None {
		wordByWord()
		return true
	}
	// A branch for each word would be a guess. So if no word is empty they go as one, and otherwise
	// an empty word's update, which changes nothing, goes to the first that is not.
	ones := int64(^uint64(0) >> (64 - s.lanes) / e.Ones())
	empties := b.DoConst(ir.And, b.Do(ir.AndNot, b.DoConst(ir.Sub, set, ones), set), ones<<(width-1))
	b.If(b.DoConst(ir.Ne, skipped, 0), ir.Unlikely)
	wordByWord()
	b.Else()
	b.If(b.DoConst(ir.Eq, empties, 0), 0)
	update(ir.Int(s.lanes), b.I64(0), set)
	b.Else()
	b.If(b.DoConst(ir.Ne, set, 0), 0)
	some := b.DoConst(ir.ShrU, b.Do(ir.TrailingZeros, set), int64(bits.TrailingZeros(uint(width))))
	for k := range int64(s.lanes) / width {
		word := b.DoConst(ir.And, b.DoConst(ir.ShrU, set, k*width), int64(e.Ones()))
		update(e, b.Do(ir.Select, b.DoConst(ir.Ne, word, 0), b.I64(k), some), word)
	}
	b.End()
	b.End()
	b.End()
	return true
}

// ownBitOf returns the And that takes each lane's own bit from a load, if the load has no other use.
// The test of that bit then gives the same answer for a word that has it in every place.
func (a *analysis) ownBitOf(load ir.Value) (test ir.Value, ok bool) {
	f, e := a.f, a.f.Type(load).Elem
	j, ok := a.wordOf(load)
	// next returns the only reader of v, past changes of width that keep the bits of e.
	next := func(v ir.Value, e ir.Elem) (last, reader ir.Value) {
		for len(a.flowsTo(v)) == 1 && !slices.Contains(a.next(), v) {
			if reader = a.flowsTo(v)[0]; !f.Op(reader).IsResize() || f.Type(reader).Elem < e {
				return v, reader
			}
			v = reader
		}
		return v, ir.None
	}
	word, use := next(load, e)
	switch op := f.Op(use); {
	case !ok || a.serial[use]:
		return ir.None, false
	case op == ir.ShrU || op == ir.ShrS:
		_, test = next(use, ir.I8)
		return test, f.Arg(use, 0) == word && a.numbersBit(f.Arg(use, 1), j, e) && f.Op(test) == ir.And && f.Is(f.Arg(test, 1), 1) &&
			!a.serial[test]
	default:
		_, compare := next(use, e)
		return use, op == ir.And && a.isBit(f.Arg(use, choose(f.Arg(use, 0) == word, 1, 0)), j, e) &&
			(f.Op(compare) == ir.Eq || f.Op(compare) == ir.Ne) && f.Is(f.Arg(compare, 1), 0)
	}
}

// testBit computes the And that ownBitOf returns as 1 or 0, which the builder folds into a comparison.
func (s *step) testBit(v ir.Value) ir.Value {
	f, b := s.f, s.b
	if f.Op(v) != ir.And || s.scalarWork == nil || !s.scalarWork[v] {
		return ir.None
	}
	for _, load := range s.instrs[:s.order[v]] {
		if f.Op(load) == ir.Load && s.scalarWork[load] {
			if test, _ := s.ownBitOf(load); test == v && s.count == ir.None {
				t := f.Type(v).Elem.Vector(s.lanes)
				return b.Do(ir.Select, b.DoConst(ir.Ne, s.c.Get(load), 0), b.Const(t, 1), b.Zero(t))
			}
		}
	}
	return ir.None
}

// widestReader returns the integer as wide as the data that the bits of a load choose between.
func (s *step) widestReader(load ir.Value) ir.Elem {
	widest, flows := ir.I8, s.closure(func(v ir.Value) []ir.Value {
		return choose(s.scalarWork[v] || s.f.Type(v).Elem == ir.Bool, s.flowsTo(v), nil)
	}, load)
	for _, v := range s.instrs {
		if size := s.elemSize(v); flows[v] && size > 0 && !s.scalarWork[v] && !s.f.Op(v).IsCompare() {
			widest = max(widest, ir.Int(8*size))
		}
	}
	return widest
}

// loadBits returns as a mask the step's bits from bit j on, given the place of the word of e that
// holds it. It compares lanes of the element in. Words are little-endian, so it can go by bytes.
func (s *step) loadBits(at ir.Address, e ir.Elem, j ir.Value, in ir.Elem) ir.Value {
	b, lanes := s.b, int64(s.lanes)
	within, skipped := b.DoConst(ir.And, j, int64(e.Bits()-1)), b.DoConst(ir.And, j, 7)
	at = ir.Address{Buffer: b.Do(ir.PtrAdd, at.Buffer, b.DoConst(ir.Mul, at.Index, at.Scale)), Scale: 1, Offset: at.Offset}
	load := func(e ir.Elem, bit ir.Value) ir.Value {
		at.Index = b.DoConst(ir.ShrU, bit, 3)
		return b.Convert(ir.ZExt, ir.I64, b.Load(e.Scalar(), at, ir.None))
	}
	// If the last byte is among those loaded first, its bits land above the step's.
	most := ir.Int(max(s.lanes, 8))
	set := b.Do(ir.Or, b.Do(ir.ShrU, load(most, within), skipped),
		b.Do(ir.Shl, b.DoConst(ir.Shl, load(ir.I8, b.DoConst(ir.Add, within, lanes-1)), int64(most.Bits()-7)),
			b.DoConst(ir.Xor, skipped, 7)))
	return s.maskFrom(set, in)
}

// maskFrom undoes MaskBits.
func (s *step) maskFrom(set ir.Value, in ir.Elem) ir.Value {
	b, width := s.b, in.Bits()
	whole := max(in, ir.Int(max(s.lanes, 8)))
	words := b.Bitcast(in, b.Splat(b.Convert(ir.Narrow, whole, set), max(s.lanes*width/whole.Bits(), 2)))
	// Each lane takes the nearest copy of its word.
	perCopy, own := whole.Bits()/width, make([]ir.Bits, s.lanes)
	for k := range own {
		own[k] = 1 << (k % width)
	}
	words, ownBits := b.Shuffle(words, words, s.lanes, func(k int) int { return k - k%perCopy + k/width }), b.ConstLanes(in, own)
	return b.Do(ir.Eq, b.Do(ir.And, words, ownBits), ownBits)
}

// gatherBits returns what a sum gets from the term "1 << j if cond", with j going up by one from lane to lane.
func (s *step) gatherBits(term ir.Value) (set ir.Value, ok bool) {
	cond, truth, j, ok := s.bitTerm(term)
	if !ok {
		return ir.None, false
	}
	b := s.b
	set = b.Do(ir.MaskBits, b.Do(choose(truth, ir.And, ir.AndNot), s.active, s.vector(cond)))
	return b.Convert(ir.Narrow, s.f.Type(term).Elem, b.Do(ir.Shl, set, b.Convert(ir.ZExt, ir.I64, s.c.Get(j)))), true
}

func (a *analysis) bitTerm(term ir.Value) (cond ir.Value, truth bool, j ir.Value, ok bool) {
	f := a.f
	switch truth = f.Is(f.Arg(term, 2), 0); {
	case f.Op(term) == ir.Shl:
		cond, truth, ok = indicator(f, f.Arg(term, 0))
		j = f.Arg(term, 1)
	case f.Op(term) == ir.Select && (truth || f.Is(f.Arg(term, 1), 0)):
		bit := f.Arg(term, choose(truth, 1, 2))
		cond, j, ok = f.Arg(term, 0), f.Arg(bit, 1), f.Op(bit) == ir.Shl && f.Is(f.Arg(bit, 0), 1)
	}
	if !ok {
		return ir.None, false, ir.None, false
	}
	sh := a.shapes.Of(j)
	return cond, truth, j, !sh.Varying && sh.Stride == 1 && f.Range(j).Min >= 0 && a.isInLine(term) && !a.serial[j] && !a.serial[cond]
}
