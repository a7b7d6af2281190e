package legal

import (
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// A gather is, in order of preference: a look-up in registers, the target's instruction, or a scalar
// load and an insert for each lane. In the last, a lane that is off reads the first element, or repeats
// the address of one that is on, so there is no branch, and gathers of several fields share all the work on their indexes.

func isGatherScale(scale int64) bool { return scale == 1 || scale == 2 || scale == 4 || scale == 8 }

func (m *memory) gather(a access) ir.Value {
	if x, ok := m.gatherFromTable(a); ok {
		return m.zeroOff(a, x)
	}
	if a.mask != ir.None && a.bounds.covers(m.Range(a.at.Index), a) {
		return m.zeroOff(a, m.gather(a.unmasked()))
	}
	if m.t.Gathers(a.typ.Elem) && m.prefersOneInstruction(a) {
		if at, ok := m.gatherAddress(a.at); ok {
			a.at = at
			return m.native(a)
		}
	}
	if a.typ.Elem.Size() < wordBytes && m.t.Gathers(ir.I32) && m.prefersOneInstruction(a) && a.bounds.hi-a.bounds.lo >= wordBytes {
		return m.gatherInWords(a)
	}
	if a.mask == ir.None {
		return m.gatherByLanes(a)
	}
	return m.zeroOff(a, m.gatherByLanes(m.redirect(a)))
}

// prefersOneInstruction reports whether the target's gather or scatter, if it has one, beats going lane by lane.
func (m *memory) prefersOneInstruction(a access) bool { return a.mask != ir.None || !m.t.SlowGathers }

// gatherInWords gathers small elements as the words that start with them. A word that would end
// outside the known bounds is read from as far back as it must be, and shifted.
func (m *memory) gatherInWords(a access) ir.Value {
	e := a.typ.Elem
	a.typ = a.typ.Of(ir.I32)
	if a.bounds.covers(m.Range(a.at.Index), a) {
		return m.Convert(ir.Narrow, e, m.gather(a))
	}
	// The offset of a lane that is on fits 32 bits, so the arithmetic may wrap on the way there.
	offset := m.DoConst(ir.Add, m.times(m.resize(a.at.Index, ir.I32), a.at.Scale), a.at.Offset)
	start := m.DoConst(ir.MinS, offset, a.bounds.hi-wordBytes)
	a.at = ir.Address{Buffer: a.at.Buffer, Index: start, Scale: 1}
	return m.Convert(ir.Narrow, e, m.Do(ir.ShrU, m.native(a), m.times(m.Do(ir.Sub, offset, start), 8)))
}

// gatherAddress returns at with a scale that the instruction takes and, if it can, 32-bit indexes.
func (m *memory) gatherAddress(at ir.Address) (ir.Address, bool) {
	if at.Scale <= 0 {
		return at, false
	}
	scale := min(at.Scale&-at.Scale, 8)
	factor, r := at.Scale/scale, m.Range(at.Index)
	if !r.FitsSigned(ir.I32) || !(ir.Range{Min: r.Min * factor, Max: r.Max * factor}).FitsSigned(ir.I32) {
		if factor > 1 && m.t.Has(ir.Mul, m.Type(at.Index).Of(ir.I64)) {
			at.Index, at.Scale = m.times(m.Convert(ir.SExt, ir.I64, at.Index), factor), scale
		}
		return at, at.Scale == scale
	}
	at.Index, at.Scale = m.times(m.resize(at.Index, ir.I32), factor), scale
	return at, true
}

// resize converts x, whose value fits e, straight from what it was extended from, if anything.
func (m *memory) resize(x ir.Value, e ir.Elem) ir.Value {
	extend, narrow := m.unextended(x)
	return m.Resize(extend, e, narrow)
}

// unextended returns a value that gives the signed x when extended, and the op that does so.
func (m *memory) unextended(x ir.Value) (extend ir.Op, narrow ir.Value) {
	switch op := m.Op(x); {
	case op.IsExtension():
		return op, m.Arg(x, 0)
	case m.Range(x).Min >= 0:
		return ir.ZExt, x
	}
	return ir.SExt, x
}

// spareBytes is the size of the Data that is read instead of a buffer when no lane is on.
const spareBytes = 128

// hasFirst reports whether no negative index keeps the load v in its Span. Then if any does, 0 does.
func hasFirst(f *ir.Func, v ir.Value) bool {
	at := f.Address(v)
	if f.Op(at.Buffer) != ir.Span || !isModest(at.Offset) {
		return false
	}
	lo, ok := f.Int(f.Arg(at.Buffer, 1))
	return ok && lo <= at.Offset && at.Offset-at.Scale < lo
}

// redirect returns a without its mask, with every lane that was off reading something harmless.
func (m *memory) redirect(a access) access {
	index := a.at.Index
	set := m.Do(ir.MaskBits, a.mask)
	some := m.DoConst(ir.Ne, set, 0)
	if on, known := m.Known(m.Do(ir.Any, a.mask)); known && on {
		some = m.Bool(true)
	}
	orZero := func(x ir.Value) ir.Value { return m.Do(ir.Select, some, x, m.Zero(m.Type(x))) }

	key := [2]ir.Value{index, a.mask}
	if known, ok := m.redirected[key]; !a.hasFirst && (!ok || !m.Visible(known)) {
		first := orZero(m.pick(index, m.Do(ir.TrailingZeros, set)))
		m.redirected[key] = m.Do(ir.Select, a.mask, index, m.Splat(first, a.typ.Lanes()))
	}
	if a.at.Index = m.redirected[key]; a.hasFirst {
		a.at.Index = m.Do(ir.Select, a.mask, index, m.Zero(m.Type(index)))
	}

	root, offset := a.at.Buffer, m.I64(0)
	if a.at.Offset < 0 || a.at.Offset > spareBytes-blockBytes {
		offset, a.at.Offset = m.I64(a.at.Offset), 0
	}
	for ; m.Op(root) == ir.PtrAdd; root = m.Arg(root, 0) {
		offset = m.Do(ir.Add, offset, m.Arg(root, 1))
	}
	root = m.Do(ir.Select, some, root, m.Data(strings.Repeat("\x00", spareBytes)))
	a.at.Buffer = m.Do(ir.PtrAdd, root, orZero(offset))
	return a.unmasked()
}

// gatherByLanes fills each block of the result separately, since inserts reach no further.
func (m *memory) gatherByLanes(a access) ir.Value {
	e := a.typ.Elem
	lanes := min(a.typ.Lanes(), blockBytes/e.Size())
	blocks := make([]ir.Value, a.typ.Lanes()/lanes)
	for k := range a.typ.Lanes() {
		lane := access{op: ir.Load, typ: e.Scalar(), at: a.at, flags: a.flags &^ ir.Length}
		lane.at.Index = m.laneIndex(a, k)
		if x, block := m.native(lane), &blocks[k/lanes]; k%lanes == 0 {
			*block = m.Splat(x, lanes)
		} else {
			*block = m.Insert(*block, x, k%lanes)
		}
	}
	return m.ConcatAll(blocks)
}

// scatter stores the lanes in order. A mask must be constant.
func (m *memory) scatter(a access) {
	for k := range a.typ.Lanes() {
		if a.mask == ir.None || m.Lanes(a.mask)[k] != 0 {
			at := a.at
			at.Index = m.laneIndex(a, k)
			m.Store(at, m.Extract(a.value, k), ir.None)
		}
	}
}

// laneIndex returns lane k of a's index as an I64. Leaving a vector register is the dear part, so
// indexes leave 64 bits at a time and are taken apart by shifts, unless they never need enter one.
func (m *memory) laneIndex(a access, k int) ir.Value {
	extend, index := m.unextended(a.at.Index)
	typ := m.Type(index)
	if m.Op(index) == ir.Load && m.Address(index) == a.indexAt {
		return m.Convert(extend, ir.I64, m.Load(typ.Elem.Scalar(), a.indexAt.Plus(int64(k*typ.Elem.Size())), ir.None))
	}
	perWord := ir.I64.Size() / typ.Elem.Size()
	if typ.Lanes() < perWord {
		return m.Convert(extend, ir.I64, m.Extract(index, k))
	}
	word := m.Extract(m.Bitcast(ir.I64, m.Slice(index, k-k%min(typ.Lanes(), 2*perWord), min(typ.Lanes(), 2*perWord))), k/perWord%2)
	shift := int64(k % perWord * typ.Elem.Bits())
	switch {
	case k%perWord < perWord-1:
		return m.Convert(extend, ir.I64, m.Convert(ir.Narrow, typ.Elem, m.DoConst(ir.ShrU, word, shift)))
	case extend == ir.SExt:
		return m.DoConst(ir.ShrS, word, shift)
	}
	return m.DoConst(ir.ShrU, word, shift)
}

// indexAddress returns where the index of v can be read again, if it is loaded for v alone with no store in between.
// With another user, such as a bounds check, reading it twice could let a racing write defeat that check.
func (m *memory) indexAddress(c *ir.Copier, v ir.Value) ir.Address {
	f, index := m.src, m.src.Arg(v, ir.ArgIndex)
	if op := f.Op(index); op.IsExtension() && m.uses[index] == 1 {
		index = f.Arg(index, 0)
	}
	if f.Op(index) != ir.Load || m.uses[index] != 1 || !f.IsUnmasked(index) || f.Type(f.Arg(index, ir.ArgIndex)).IsVector() {
		return ir.Address{}
	}
	for between := index; between < v; between++ {
		if op := f.Op(between); op.IsStore() || op.IsRegion() {
			return ir.Address{}
		}
	}
	return c.Address(index)
}
