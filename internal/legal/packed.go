package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A packed store goes in groups of up to eight lanes. A group's mask bits choose a shuffle from a
// table, which brings its lanes to the front, and it is stored whole where the last group ended:
// the next one overwrites the excess.
//
// Nothing would overwrite the excess of the last groups. So no store starts later than one group
// before the end, and a final store repairs that stretch, from a Local that the groups were also
// written to. This needs no branch but one, on there being a whole group's worth to store.
// A lone group needs no Local: its shuffle makes two runs, which overlap in memory.

const (
	maxGroupLanes  = 8 // keeps a table of shuffles to 256 rows
	maxGroups      = 8 // can wait in registers, with their places
	maxDenseGroups = 2 // with more, less than a group's worth is so sparse that a loop beats packing
)

func (m *memory) storePacked(a access) {
	e := a.typ.Elem
	n := min(a.typ.Lanes(), maxGroupLanes, m.tableLanes(e))
	if a.flags&ir.Loose != 0 && a.typ.Lanes() <= maxBits {
		m.packGroups(a.value, m.Do(ir.MaskBits, a.mask), n, a.at)
		return
	}
	if half := a.typ.Lanes() / 2; a.typ.Lanes() > n*maxGroups {
		second := m.part(a, half, half)
		m.store(m.part(a, 0, half))
		second.at = m.elementsAt(a.at, e).address(m.countLanes(m.Slice(a.mask, 0, half)))
		m.store(second)
		return
	}
	set := m.Do(ir.MaskBits, a.mask)
	total := m.Do(ir.PopCount, set)
	if n == a.typ.Lanes() {
		m.storeEnds(m.elementsAt(a.at, e), m.rearrange(a.value, set, endLanes), total, n/2)
		return
	}
	local := array{ir.Address{Buffer: m.Local(a.typ.Size())}, e}

	m.If(m.DoConst(ir.LtS, total, int64(n)), 0)
	m.when(m.DoConst(ir.Ne, set, 0), func() {
		if a.typ.Lanes() > maxDenseGroups*n {
			m.storeEachBit(a, set)
			return
		}
		m.packGroups(a.value, set, n, local.address(m.I64(0)))
		m.copyFew(m.elementsAt(a.at, e), local, total, n/2)
	})
	m.Else()
	// The Local is read back across several stores, which must reach the cache first. They go
	// before the others, to give them time.
	groups, places := m.packGroups(a.value, set, n, local.address(m.I64(0)))
	to, last := m.elementsAt(a.at, e), m.DoConst(ir.Add, total, int64(-n))
	for i, at := range places[:len(places)-1] {
		if i > 0 {
			at = m.Do(ir.Select, m.Do(ir.LtS, last, at), last, at)
		}
		m.Store(to.address(at), groups[i], ir.None)
	}
	m.Store(to.address(last), m.Load(e.Vector(n), local.address(last), ir.None), ir.None)
	m.End()
}

// storeEnds stores count elements, at most 2*run, from a group that endLanes has arranged.
func (m *memory) storeEnds(to array, group, count ir.Value, run int) {
	m.If(m.DoConst(ir.LtS, count, int64(run)), 0)
	if run > 1 {
		m.storeEnds(to, group, count, run/2)
	}
	m.Else()
	m.Store(to.start, m.Slice(group, 0, run), ir.None)
	if run > 1 || m.Type(group).Lanes() == 2 {
		m.Store(to.address(m.DoConst(ir.Add, count, int64(-run))), m.Slice(group, run, run), ir.None)
	}
	m.End()
}

// copyFew copies count elements, which is at least one and below 2*run, as two runs that may overlap.
// A masked store would do, but is several times as slow on AMD's CPUs, and NEON has none.
func (m *memory) copyFew(to, from array, count ir.Value, run int) {
	copyRun := func(at ir.Value) {
		typ := from.elem.Vector(run)
		if typ.Size() <= ir.I64.Size() {
			typ = ir.Int(8 * typ.Size()).Scalar()
		}
		m.Store(to.address(at), m.Load(typ, from.address(at), ir.None), ir.None)
	}
	if run == 1 {
		copyRun(m.I64(0))
		return
	}
	m.If(m.DoConst(ir.LtS, count, int64(run)), 0)
	m.copyFew(to, from, count, run/2)
	m.Else()
	copyRun(m.I64(0))
	copyRun(m.DoConst(ir.Add, count, int64(-run)))
	m.End()
}

// compress leaves a packed store to the target's own instruction, a register at a time.
func (m *memory) compress(a access) {
	n, at := min(a.typ.Lanes(), m.t.PackedLanes(a.typ.Elem)), a.at
	if at.Scale != int64(a.typ.Elem.Size()) && n < a.typ.Lanes() {
		at = m.elementsAt(at, a.typ.Elem).address(m.I64(0))
	}
	for first := 0; first < a.typ.Lanes(); first += n {
		mask := m.Slice(a.mask, first, n)
		m.Emit(m.Access(ir.StorePacked, at, mask, m.Slice(a.value, first, n)))
		at.Index = m.Do(ir.Add, at.Index, m.countLanes(mask))
	}
}

// packGroups packs the lanes of x that are in set, n at a time, into memory with room for them all.
// It returns each group, and the index where it went.
func (m *memory) packGroups(x, set ir.Value, n int, to ir.Address) (groups, places []ir.Value) {
	lanes := m.Type(x).Lanes()
	if e := m.Type(x).Elem; to.Scale != int64(e.Size()) {
		to = m.elementsAt(to, e).address(m.I64(0))
	}
	for first := 0; first < lanes; first += n {
		bits := m.DoConst(ir.ShrU, set, int64(first))
		if first+n < lanes {
			bits = m.DoConst(ir.And, bits, lowBits(n))
		}
		group := m.rearrange(m.Slice(x, first, n), bits, frontLanes)
		m.Store(to, group, ir.None)
		groups, places = append(groups, group), append(places, to.Index)
		to.Index = m.Do(ir.Add, to.Index, m.Do(ir.PopCount, bits))
	}
	return groups, places
}

// An arrangement says which lanes of a group of n go to its front, given those that are on.
type arrangement func(on []int, n int) []int

func frontLanes(on []int, _ int) []int { return on }

// endLanes takes a run from the start and one from the end, of a power of two that lets them cover all.
func endLanes(on []int, n int) []int {
	run := n / 2
	for run > len(on) {
		run /= 2
	}
	return slices.Concat(on[:run], on[len(on)-run:])
}

// rearrange returns group with the lanes that bits names arranged at its front.
func (m *memory) rearrange(group, bits ir.Value, arrange arrangement) ir.Value {
	typ, unit := m.Type(group), ir.I8
	if m.permutes(typ.Elem) {
		unit = ir.I32
	}
	units := typ.Size() / unit.Size()
	order := m.native(access{op: ir.Load, typ: ir.I8.Vector(units), flags: ir.Fixed,
		at: ir.Address{Buffer: m.Data(shuffleTable(typ.Lanes(), units/typ.Lanes(), arrange)), Index: bits, Scale: int64(units)}})
	if unit == ir.I8 {
		return m.Bitcast(typ.Elem, m.Do(ir.Lookup, withLanes(m.Builder, m.Bitcast(ir.I8, group), blockBytes), order))
	}
	if typ.Elem.Size() != unit.Size() {
		group = m.Bitcast(unit, group)
	}
	return m.Bitcast(typ.Elem, m.Do(ir.Permute, group, m.Convert(ir.ZExt, unit, order)))
}

// shuffleTable has a row for each set of lanes, which lists the units of their arrangement and then zeros.
func shuffleTable(lanes, unitsPerLane int, arrange arrangement) string {
	units := lanes * unitsPerLane
	table, on := make([]byte, units<<lanes), make([]int, 0, lanes)
	for set := range 1 << lanes {
		on = on[:0]
		for k := range lanes {
			if set>>k&1 != 0 {
				on = append(on, k)
			}
		}
		for i, k := range arrange(on, lanes) {
			for unit := range unitsPerLane {
				table[set*units+i*unitsPerLane+unit] = byte(k*unitsPerLane + unit)
			}
		}
	}
	return string(table)
}
