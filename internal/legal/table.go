package legal

import "github.com/weftsimd/weft/internal/ir"

// A gather that can reach only a few elements reads them all, and looks its lanes up in registers.
// The elements are those that both the index's range and the buffer's known bounds allow: a lane
// that is on cannot be outside either, and what the others read is cleared afterwards.

// An interval is the bytes from lo up to hi. The zero interval is empty.
type interval struct{ lo, hi int64 }

// maxBound keeps the arithmetic on bounds and offsets from overflowing.
const maxBound = 1 << 31

func isModest(x int64) bool { return -maxBound <= x && x <= maxBound }

// readable returns the bytes of buffer that are known to exist. A Span says nothing unless
// some access through it is known to be in bounds, since its pointer might be nil.
func readable(f *ir.Func, buffer ir.Value, inBounds bool) (known interval) {
	for ; f.Op(buffer) == ir.Span; buffer = f.Arg(buffer, 0) {
		lo, okLo := f.Int(f.Arg(buffer, 1))
		hi, okHi := f.Int(f.Arg(buffer, 2))
		if inBounds && okLo && okHi && isModest(lo) && isModest(hi) && known == (interval{}) {
			known = interval{lo, hi}
		}
	}
	if f.Op(buffer) == ir.Data {
		return interval{0, int64(len(f.Text(buffer)))}
	}
	return known
}

// indexes returns the least and greatest index with which a stays inside. The least is the greater if there is none.
func (in interval) indexes(a access) (least, greatest int64) {
	if a.at.Scale <= 0 || !isModest(a.at.Offset) {
		return 1, 0
	}
	floorDiv := func(x int64) int64 { return (x - (x%a.at.Scale+a.at.Scale)%a.at.Scale) / a.at.Scale }
	return -floorDiv(a.at.Offset - in.lo), floorDiv(in.hi - int64(a.typ.Elem.Size()) - a.at.Offset)
}

func (in interval) covers(index ir.Range, a access) bool {
	least, greatest := in.indexes(a)
	return least <= index.Min && index.Max <= greatest
}

// maxLookupBytes is as far as a Lookup's index goes before it reads as negative. A table of bytes may be twice that.
const maxLookupBytes = 128

// reach returns the least and greatest index of a lane that is on, and whether they are close enough for a table.
func (a access) reach(index ir.Range) (least, greatest int64, isTable bool) {
	least, greatest = a.bounds.indexes(a)
	// An index so large that its address wraps may name any element. Only its low bits count.
	if a.at.Scale > 0 && index.ScalesBy(a.at.Scale) {
		least, greatest = max(least, index.Min), min(greatest, index.Max)
	}
	most := maxLookupBytes / a.typ.Elem.Size()
	if a.typ.Elem == ir.I8 && a.typ.Lanes() >= 2*blockBytes {
		most *= 2
	}
	return least, greatest, least <= greatest && greatest-least < int64(most)
}

func (m *memory) gatherFromTable(a access) (ir.Value, bool) {
	e := a.typ.Elem
	least, greatest, isTable := a.reach(m.Range(a.at.Index))
	if !isTable {
		return ir.None, false
	}
	// Each register of table costs about as much as two lanes that are loaded one by one.
	count, perRegister := int(greatest-least+1), m.tableLanes(e)
	if 2*((count-1)/perRegister) >= registerLanes(m.t, a.typ) {
		return ir.None, false
	}
	lanes := max(perRegister, 2<<max(log2(count-1), 0))
	start := ir.Address{Buffer: a.at.Buffer, Offset: a.at.Offset + least*a.at.Scale}
	var table ir.Value
	switch {
	case m.Op(start.Buffer) == ir.Data:
		entries := make([]ir.Bits, lanes)
		for k := range count {
			entries[k], _ = m.Bits(m.Load(e.Scalar(), start.Plus(int64(k)*a.at.Scale), ir.None))
		}
		table = m.ConstLanes(e, entries)
	case a.at.Scale == int64(e.Size()):
		start.Index = m.I64(0)
		open := m.Zero(e.Vector(lanes))
		table = m.loadInto(open, access{op: ir.Load, typ: m.Type(open), at: start, flags: a.flags, safe: a.safe}, 0, count)
	case count < a.typ.Lanes(): // a field of a few records takes fewer loads than the lanes would
		table = m.fieldOfEach(a, start, count, lanes)
	default:
		return ir.None, false
	}
	return m.lookUp(table, count, m.DoConst(ir.Add, m.resize(a.at.Index, intOfSize(e.Size())), -least)), true
}

// fieldOfEach returns a vector of that many lanes, of which the first count are what a reads from start on.
func (m *memory) fieldOfEach(a access, start ir.Address, count, lanes int) ir.Value {
	e := a.typ.Elem
	perBlock := min(lanes, blockBytes/e.Size())
	blocks := make([]ir.Value, lanes/perBlock)
	for k := range count {
		x := m.native(access{op: ir.Load, typ: e.Scalar(), at: start.Plus(int64(k) * a.at.Scale), flags: a.flags &^ ir.Length, safe: a.safe})
		if block := &blocks[k/perBlock]; k%perBlock == 0 {
			*block = m.Splat(x, perBlock)
		} else {
			*block = m.Insert(*block, x, k%perBlock)
		}
	}
	for i := (count-1)/perBlock + 1; i < len(blocks); i++ {
		blocks[i] = blocks[0]
	}
	return m.ConcatAll(blocks)
}

// permutes reports whether tables of e are read by Permute, rather than byte by byte with Lookup.
func (m *memory) permutes(e ir.Elem) bool {
	return e.Size() >= ir.I32.Size() && m.t.Has(ir.Permute, ir.I32.Vector(2))
}

// tableLanes returns how many elements one Permute or Lookup chooses from.
func (m *memory) tableLanes(e ir.Elem) int {
	if m.permutes(e) {
		return m.t.VectorBytes / e.Size()
	}
	return blockBytes / e.Size()
}

// lookUp returns the lanes of table that index, whose elements are as wide, names. All are below count.
func (m *memory) lookUp(table ir.Value, count int, index ir.Value) ir.Value {
	e := m.Type(table).Elem
	unit, read := ir.I8, m.lookUpBytes
	if m.permutes(e) {
		unit, read = ir.I32, m.permuteWords
	}
	// Element i is the units from i*n to i*n+n-1.
	n := e.Size() / unit.Size()
	if n > 1 {
		first := m.Bitcast(unit, m.times(index, int64(n)))
		steps := make([]ir.Bits, m.Type(first).Lanes())
		for k := range steps {
			steps[k] = ir.Bits(k % n)
		}
		index = m.Do(ir.Or, m.Shuffle(first, first, len(steps), func(k int) int { return k - k%n }), m.ConstLanes(unit, steps))
	}
	if e.Size() != unit.Size() {
		table = m.Bitcast(unit, table)
	}
	return m.Bitcast(e, read(table, count*n, index))
}

// lookUpBytes relies on a negative index giving zero: each block after the first holds its difference
// from the one before, and so takes effect only in the lanes that reach it.
func (m *memory) lookUpBytes(table ir.Value, count int, index ir.Value) ir.Value {
	if count > maxLookupBytes {
		low := m.DoConst(ir.And, index, maxLookupBytes-1)
		half := func(first, count int) ir.Value {
			return m.lookUpBytes(m.Slice(table, first, maxLookupBytes), count, low)
		}
		return m.Do(ir.Select, m.DoConst(ir.LtS, index, 0), half(maxLookupBytes, count-maxLookupBytes), half(0, maxLookupBytes))
	}
	var terms []ir.Value
	before := m.Zero(ir.I8.Vector(blockBytes))
	for first := 0; first < count; first += blockBytes {
		block := m.Slice(table, first, blockBytes)
		terms = append(terms, m.Do(ir.Lookup, m.Do(ir.Xor, block, before), m.DoConst(ir.Add, index, int64(-first))))
		before = block
	}
	return combine(m.Builder, ir.Xor, terms)
}

func (m *memory) permuteWords(table ir.Value, count int, index ir.Value) ir.Value {
	lanes, n := m.Type(index).Lanes(), m.tableLanes(ir.I32)
	parts := make([]ir.Value, max(lanes/n, 1))
	for i := range parts {
		at := withLanes(m.Builder, m.Slice(index, i*n, min(n, lanes)), n)
		parts[i] = m.Do(ir.Permute, m.Slice(table, 0, n), at)
		for first := n; first < count; first += n {
			reaches := m.Do(ir.LtS, m.Const(m.Type(at), int64(first-1)), at)
			parts[i] = m.Do(ir.Select, reaches, m.Do(ir.Permute, m.Slice(table, first, n), at), parts[i])
		}
	}
	return withLanes(m.Builder, m.ConcatAll(parts), lanes)
}
