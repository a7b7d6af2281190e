package legal

import "github.com/weftsimd/weft/internal/ir"

// A packed store goes in groups of up to eight lanes. A group's mask bits choose a shuffle from a
// table, which brings its lanes to the front, and it is stored whole where the last group ended:
// the next one overwrites the excess.
//
// Nothing would overwrite the excess of the last groups. So no store starts later than one group
// before the end, and a final store repairs that stretch, from a Local that the groups were also
// written to. This needs no branch but one, on there being a whole group's worth to store.

// maxGroupLanes keeps a table of shuffles to 256 rows.
const maxGroupLanes = 8

func (m *memory) storePacked(a access) {
	e := a.typ.Elem
	n := min(a.typ.Lanes(), maxGroupLanes, m.tableLanes(e))
	set := m.Do(ir.MaskBits, a.mask)
	total := m.Do(ir.PopCount, set)
	local := array{ir.Address{Buffer: m.Local(a.typ.Size())}, e}

	m.If(m.DoConst(ir.LtS, total, int64(n)), 0)
	m.when(m.DoConst(ir.Ne, set, 0), func() {
		if !m.t.MasksMemory(e) {
			m.storeEachBit(a, set)
			return
		}
		m.packGroups(a, set, n, local, func(int, ir.Value, ir.Value) {})
		counts := m.Splat(m.Convert(ir.Narrow, intOfSize(e.Size()), total), n)
		m.Store(a.at, m.Load(e.Vector(n), local.start, ir.None), m.Do(ir.LtS, m.Ramp(m.Type(counts), 1), counts))
	})
	m.Else()
	if n == a.typ.Lanes() {
		m.native(a.unmasked())
	} else {
		to, last := m.elementsAt(a.at, e), m.DoConst(ir.Add, total, int64(-n))
		m.packGroups(a, set, n, local, func(first int, group, at ir.Value) {
			if first > 0 {
				at = m.Do(ir.Select, m.Do(ir.LtS, last, at), last, at)
			}
			if first+n < a.typ.Lanes() {
				m.Store(to.address(at), group, ir.None)
			}
		})
		m.Store(to.address(last), m.Load(e.Vector(n), local.address(last), ir.None), ir.None)
	}
	m.End()
}

// packGroups packs a into local, n lanes at a time, and shows each group and its place to also.
func (m *memory) packGroups(a access, set ir.Value, n int, local array, also func(first int, group, at ir.Value)) {
	at := m.I64(0)
	for first := 0; first < a.typ.Lanes(); first += n {
		bits := m.DoConst(ir.ShrU, set, int64(first))
		if first+n < a.typ.Lanes() {
			bits = m.DoConst(ir.And, bits, lowBits(n))
		}
		group := m.toFront(m.Slice(a.value, first, n), bits)
		m.Store(local.address(at), group, ir.None)
		also(first, group, at)
		at = m.Do(ir.Add, at, m.Do(ir.PopCount, bits))
	}
}

// toFront returns group with the lanes that bits names moved to the front.
func (m *memory) toFront(group, bits ir.Value) ir.Value {
	typ, unit := m.Type(group), ir.I8
	if m.permutes(typ.Elem) {
		unit = ir.I32
	}
	units := typ.Size() / unit.Size()
	order := m.native(access{op: ir.Load, typ: ir.I8.Vector(units), flags: ir.Fixed,
		at: ir.Address{Buffer: m.Data(frontTable(typ.Lanes(), units/typ.Lanes())), Index: bits, Scale: int64(units)}})
	if unit == ir.I8 {
		return m.Bitcast(typ.Elem, m.Do(ir.Lookup, withLanes(m.Builder, m.Bitcast(ir.I8, group), blockBytes), order))
	}
	if typ.Elem.Size() != unit.Size() {
		group = m.Bitcast(unit, group)
	}
	return m.Bitcast(typ.Elem, m.Do(ir.Permute, group, m.Convert(ir.ZExt, unit, order)))
}

// frontTable has a row for each set of lanes, which lists the units of those lanes and then zeros.
func frontTable(lanes, unitsPerLane int) string {
	units := lanes * unitsPerLane
	table := make([]byte, units<<lanes)
	for set := range 1 << lanes {
		next := set * units
		for unit := range units {
			if set>>(unit/unitsPerLane)&1 != 0 {
				table[next] = byte(unit)
				next++
			}
		}
	}
	return string(table)
}
