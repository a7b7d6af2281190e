package legal

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// lowerMemory replaces each access that the target lacks, or does slowly, by ones that it has.
//
// No byte of a lane that is off is written, even with its own value, and none is read unless it is
// known to be in bounds. So a mask that the target cannot apply is tested at run time: all lanes on
// is a plain access, and otherwise a loop visits the set bits, moving elements through a Local.
// This file has consecutive elements; gather.go, table.go and packed.go have the rest.
func lowerMemory(f *ir.Func, t *target.Target) *ir.Func {
	if !f.MayHave(ir.Pick, ir.Permute) && !f.MayHaveAccess(f.IsIrregular) {
		return f
	}
	c := ir.NewCopier(f.Sibling(), f)
	m := &memory{Builder: c.B, t: t, src: f, uses: f.Uses(), redirected: map[[2]ir.Value]ir.Value{},
		rows: findRows(f), transposed: map[rowsKey][]ir.Value{}}
	c.Hook, c.PassesArithmetic = m.lower, true
	return c.Func()
}

type memory struct {
	*ir.Builder
	t    *target.Target
	src  *ir.Func
	uses []int32

	redirected map[[2]ir.Value]ir.Value // by index and mask: the index with no lane off
	rows       map[ir.Value]rowsPlace
	transposed map[rowsKey][]ir.Value // by field, since the last effect
}

// An access is a memory op that is being lowered.
type access struct {
	op    ir.Op
	typ   ir.Type
	at    ir.Address
	flags ir.Flags
	mask  ir.Value // None if all lanes are on
	value ir.Value // of a store
	safe  bool     // a load is in bounds whatever its mask and branch

	bounds   interval   // bytes of the buffer that can be read, if any are known
	indexAt  ir.Address // where a gather's index may be read again, if anywhere
	hasFirst bool       // index 0 is in bounds if any is
}

func (m *memory) lower(c *ir.Copier, v ir.Value) bool {
	in := m.src.At(v)
	if in.Op != ir.Load && !in.Op.IsPure() {
		clear(m.transposed)
	}
	switch place, inRows := m.rows[v]; {
	case inRows && m.Type(c.Get(in.Args[ir.ArgIndex])).IsVector():
		c.Set(v, m.gatherFromRows(m.describe(c, v), place))
	case in.Op == ir.Span:
		c.Set(v, c.Get(in.Args[0]))
	case in.Op == ir.Pick:
		c.Set(v, m.pick(c.Get(in.Args[0]), c.Get(in.Args[1])))
	case in.Op == ir.Permute && in.Type.Size() > m.t.VectorBytes:
		index := m.DoConst(ir.And, c.Get(in.Args[1]), int64(in.Type.Lanes()-1))
		c.Set(v, m.lookUp(c.Get(in.Args[0]), in.Type.Lanes(), index))
	case in.Op.IsMemory():
		a := m.describe(c, v)
		switch {
		case a.mask == ir.None && !m.isIndexed(a):
			return false
		case in.Op == ir.Load:
			c.Set(v, m.load(a))
		default:
			m.store(a)
		}
	default:
		return false
	}
	return true
}

func (m *memory) describe(c *ir.Copier, v ir.Value) access {
	in := c.Mapped(v)
	a := access{op: in.Op, typ: m.src.Accessed(v), at: c.Address(v), flags: in.Flags}
	a.setMask(m.Func, in.Args[ir.ArgMask])
	if in.Op == ir.Load {
		a.safe = m.Is(in.Args[ir.ArgSafe], 1)
		a.bounds = readable(m.src, m.src.Arg(v, ir.ArgBuffer), a.safe || a.mask == ir.None)
		a.indexAt, a.hasFirst = m.indexAddress(c, v), hasFirst(m.src, v)
	} else {
		a.value = in.Args[ir.ArgValue]
	}
	return a
}

func (a *access) setMask(f *ir.Func, mask ir.Value) {
	if a.mask = mask; f.Is(mask, 1) {
		a.mask = ir.None
	}
}

func (a access) unmasked() access {
	a.mask = ir.None
	return a
}

func (m *memory) isIndexed(a access) bool { return m.Type(a.at.Index).IsVector() }

// part returns the access to some of a's lanes.
func (m *memory) part(a access, first, lanes int) access {
	a.typ = a.typ.Elem.Vector(lanes)
	if m.isIndexed(a) {
		a.at.Index = m.Slice(a.at.Index, first, lanes)
	} else if a.op != ir.StorePacked {
		a.at = a.at.Plus(int64(first * a.typ.Elem.Size()))
	}
	if a.mask != ir.None {
		a.setMask(m.Func, m.Slice(a.mask, first, lanes))
	}
	if a.value != ir.None {
		a.value = m.Slice(a.value, first, lanes)
	}
	return a
}

// native emits a as it is.
func (m *memory) native(a access) ir.Value {
	if a.op != ir.Load {
		m.Store(a.at, a.value, a.mask)
		return ir.None
	}
	in := m.Access(ir.Load, a.at, a.mask, m.Bool(a.safe))
	in.Type, in.Flags = a.typ, a.flags
	return m.Emit(in)
}

// zeroOff returns x with zero in the lanes that a has off.
func (m *memory) zeroOff(a access, x ir.Value) ir.Value {
	if a.mask == ir.None {
		return x
	}
	return m.Do(ir.Select, a.mask, x, m.Zero(a.typ))
}

func (m *memory) load(a access) ir.Value {
	lanes := a.typ.Lanes()
	switch {
	case a.mask != ir.None && m.Is(a.mask, 0):
		return m.Zero(a.typ)
	case a.mask != ir.None && a.safe:
		return m.zeroOff(a, m.load(a.unmasked()))
	case a.mask != ir.None && lanes > maxBits:
		return m.Concat(m.load(m.part(a, 0, lanes/2)), m.load(m.part(a, lanes/2, lanes/2)))
	case m.isIndexed(a):
		return m.gather(a)
	case a.mask == ir.None, lanes > 1 && m.t.MasksMemory(a.typ.Elem):
		return m.native(a)
	case lanes == 1:
		return m.either(a.mask, func() ir.Value { return m.native(a.unmasked()) }, func() ir.Value { return m.Zero(a.typ) })
	case m.IsConst(a.mask):
		return m.loadRuns(a)
	}
	set := m.Do(ir.MaskBits, a.mask)
	return m.either(m.DoConst(ir.Eq, set, lowBits(lanes)),
		func() ir.Value { return m.native(a.unmasked()) },
		func() ir.Value {
			from, local := m.elementsAt(a.at, a.typ.Elem), m.spill(m.Zero(a.typ))
			m.forEachBit(set, func(k, _ ir.Value) { m.Store(local.address(k), m.element(from, k), ir.None) })
			return m.Load(a.typ, local.start, ir.None)
		})
}

func (m *memory) store(a access) {
	lanes := a.typ.Lanes()
	masks := !m.isIndexed(a) && m.t.MasksMemory(a.typ.Elem)
	if m.isIndexed(a) && m.t.Scatters(a.typ.Elem) && m.prefersOneInstruction(a) {
		if at, ok := m.gatherAddress(a.at); ok {
			a.at = at
			m.native(a)
			return
		}
	}
	switch {
	case a.mask == ir.None && m.isIndexed(a):
		m.scatter(a)
	case a.mask == ir.None:
		m.native(a)
	case lanes == 1:
		m.when(a.mask, func() { m.native(a.unmasked()) })
	case a.op == ir.StorePacked && m.t.PackedLanes(a.typ.Elem) > 0:
		m.compress(a)
	case a.op == ir.StorePacked:
		m.storePacked(a)
	case lanes > maxBits:
		m.store(m.part(a, 0, lanes/2))
		m.store(m.part(a, lanes/2, lanes/2))
	case masks && !m.t.SlowMaskedStores:
		m.native(a)
	case m.IsConst(a.mask) && m.isIndexed(a):
		m.scatter(a)
	case m.IsConst(a.mask):
		m.storeRuns(a)
	case masks:
		m.If(m.Do(ir.Any, m.Not(a.mask)), 0)
		m.when(m.Do(ir.Any, a.mask), func() { m.native(a) })
		m.Else()
		m.native(a.unmasked())
		m.End()
	default:
		set := m.Do(ir.MaskBits, a.mask)
		m.If(m.DoConst(ir.Eq, set, lowBits(lanes)), 0)
		m.store(a.unmasked())
		m.Else()
		m.when(m.DoConst(ir.Ne, set, 0), func() { m.storeEachBit(a, set) })
		m.End()
	}
}

// storeEachBit does a store of any kind for the lanes in set, in order.
func (m *memory) storeEachBit(a access, set ir.Value) {
	values := m.spill(a.value)
	var to, indexes array
	if m.isIndexed(a) {
		indexes = m.spill(a.at.Index)
	} else {
		to = m.elementsAt(a.at, a.typ.Elem)
	}
	m.forEachBit(set, func(k, nth ir.Value) {
		at := a.at
		switch {
		case m.isIndexed(a):
			at.Index = m.Convert(ir.SExt, ir.I64, m.element(indexes, k))
		case a.op == ir.StorePacked:
			at = to.address(nth)
		default:
			at = to.address(k)
		}
		m.Store(at, m.element(values, k), ir.None)
	})
}

// storeRuns stores under a constant mask, by halving until each part is all on or all off.
func (m *memory) storeRuns(a access) {
	switch half := a.typ.Lanes() / 2; {
	case a.mask == ir.None:
		m.native(a)
	case !m.Is(a.mask, 0):
		m.storeRuns(m.part(a, 0, half))
		m.storeRuns(m.part(a, half, half))
	}
}

// loadRuns loads under a constant mask. Two overlapping loads cover any run of lanes that are on.
func (m *memory) loadRuns(a access) ir.Value {
	on, lanes := m.Lanes(a.mask), a.typ.Lanes()
	if half := lanes / 2; a.typ.Size() > m.t.VectorBytes {
		return m.Concat(m.load(m.part(a, 0, half)), m.load(m.part(a, half, half)))
	}
	x := m.Zero(a.typ)
	for first := 0; first < lanes; first++ {
		end := first
		for end < lanes && on[end] != 0 {
			end++
		}
		if end > first {
			x = m.loadInto(x, a, first, end)
		}
		first = end
	}
	return x
}

// loadInto returns x with the lanes from first up to end replaced by those of a.
func (m *memory) loadInto(x ir.Value, a access, first, end int) ir.Value {
	lanes, n := m.Type(x).Lanes(), 1<<log2(end-first)
	if n == 1 {
		return m.Insert(x, m.native(m.part(a.unmasked(), first, 1)), first)
	}
	for _, from := range [...]int{end - n, first} {
		piece := withLanes(m.Builder, m.native(m.part(a.unmasked(), from, n)), lanes)
		x = m.Shuffle(x, piece, lanes, func(k int) int {
			if from <= k && k < from+n {
				return lanes + k - from
			}
			return k
		})
	}
	return x
}

// pick returns lane k of x, modulo the lanes.
func (m *memory) pick(x, k ir.Value) ir.Value {
	typ := m.Type(x)
	if typ.Elem != ir.Bool {
		return m.element(m.spill(x), m.DoConst(ir.And, k, int64(typ.Lanes()-1)))
	}
	if typ.Lanes() <= maxBits {
		shifted := m.Do(ir.ShrU, m.Do(ir.MaskBits, x), m.DoConst(ir.And, k, int64(typ.Lanes()-1)))
		return m.DoConst(ir.Ne, m.DoConst(ir.And, shifted, 1), 0)
	}
	bytes := m.Do(ir.Select, x, m.Const(typ.Of(ir.I8), -1), m.Zero(typ.Of(ir.I8)))
	return m.DoConst(ir.Ne, m.Convert(ir.ZExt, ir.I32, m.pick(bytes, k)), 0)
}

// countLanes returns how many lanes of mask are on.
func (m *memory) countLanes(mask ir.Value) ir.Value {
	lanes := m.Type(mask).Lanes()
	var counts []ir.Value
	for first := 0; first < lanes; first += maxBits {
		counts = append(counts, m.Do(ir.PopCount, m.Do(ir.MaskBits, m.Slice(mask, first, min(lanes, maxBits)))))
	}
	return combine(m.Builder, ir.Add, counts)
}

func (m *memory) when(cond ir.Value, then func()) {
	m.If(cond, 0)
	then()
	m.End()
}

func (m *memory) either(cond ir.Value, then, otherwise func() ir.Value) ir.Value {
	return m.IfElse(cond, 0,
		func() []ir.Value { return []ir.Value{then()} },
		func() []ir.Value { return []ir.Value{otherwise()} })[0]
}
