package weft

import (
	"math"

	"github.com/weftsimd/weft/internal/flow"
	"github.com/weftsimd/weft/internal/ir"
)

// spanName is what the vectoriser calls any memory.
const spanName = "the slice"

// check panics unless i is an index of m, and returns the condition under which an access there is safe.
func (m *memory) check(b *Builder, i ir.Value) (safe ir.Value) {
	ok := b.ir.Do(ir.LtU, i, m.len)
	b.ir.Check(ok, trapIndex, i, m.len)
	return b.ir.Do(ir.And, m.safe, ok)
}

// advance returns where element i of that size is, as a number of units from m's offset.
func (m *memory) advance(b *Builder, i ir.Value, size int64) (index ir.Value, unit int64) {
	f := b.ir
	if f.Is(m.first, 0) {
		return i, size
	}
	unit = min(m.unit, size) // both are powers of two
	return f.Do(ir.Add, f.DoConst(ir.Mul, m.first, m.unit/unit), f.DoConst(ir.Mul, i, size/unit)), unit
}

func (m *memory) address(b *Builder, i ir.Value, size int64) ir.Address {
	index, unit := m.advance(b, i, size)
	return ir.Address{Buffer: b.ir.Span(spanName, m.root, m.lo, m.hi), Index: index, Scale: unit, Offset: m.offset}
}

// run checks that a t fits at element i of that size, and returns its address.
func (m *memory) run(b *Builder, i Val[int], size int64, t ir.Type) (at ir.Address, safe ir.Value) {
	index := b.index(i)
	safe = m.check(b, index)
	if count := int64(t.InMemory().Size()) / size; count > 1 {
		safe = b.ir.Do(ir.And, safe, m.check(b, b.ir.DoConst(ir.Add, index, count-1)))
	}
	return m.address(b, index, size), safe
}

// load reads a t that starts at element i of that size.
func (m *memory) load(i Val[int], size int64, t ir.Type) value {
	b, here := m.open()
	defer b.locate()()
	at, safe := here.run(b, i, size, t)
	in := b.ir.Access(ir.Load, at, ir.None, safe)
	in.Type, in.Flags = t.InMemory(), choose(here.readOnly, ir.Fixed, 0)
	x := b.ir.Emit(in)
	if t.Elem == ir.Bool {
		x = b.ir.DoConst(ir.Ne, x, 0)
	}
	return b.made(x)
}

// openToStore is open for memory that is about to be written.
func (m *memory) openToStore() (*Builder, memory) {
	b, here := m.open()
	if here.readOnly {
		misused("a Table cannot be stored to; use NewArray")
	}
	b.spend()
	return b, here
}

func (m *memory) store(i Val[int], size int64, x value) {
	b, here := m.openToStore()
	defer b.locate()()
	v := b.use(x)
	at, _ := here.run(b, i, size, b.ir.Type(v))
	flow.Store(b.ir.Builder, at, v)
}

// Load returns the N elements from s[i] on.
func Load[N Width, T Number](s Slice[Val[T]], i Val[int]) Vec[T, N] {
	return Vec[T, N]{v: s.m.load(i, sizeOf[Val[T]](), Vec[T, N]{}.irType())}
}

// Store assigns the lanes of x to the elements from s[i] on.
func Store[T Number, N Width](s Slice[Val[T]], i Val[int], x Vec[T, N]) {
	s.m.store(i, sizeOf[Val[T]](), x.v)
}

// LoadBytes returns the V whose bytes start at s[offset], which need not be aligned.
func LoadBytes[V Value](s Slice[Val[byte]], offset Val[int]) V {
	return wrap[V](s.m.load(offset, 1, typeOf[V]()))
}

// StoreBytes writes the bytes of x from s[offset] on, which need not be aligned.
func StoreBytes(s Slice[Val[byte]], offset Val[int], x Value) { s.m.store(offset, 1, x.unwrap()) }

// LoadMasked returns s[i+k] in each lane k where m is true, and zero in the others, for which
// nothing is read and i+k may be out of range.
func LoadMasked[T Number, N Width](s Slice[Val[T]], i Val[int], m Mask[N]) Vec[T, N] {
	b, here := s.m.open()
	defer b.locate()()
	mask := b.use(m.v)
	return Vec[T, N]{v: b.loadMasked(Vec[T, N]{}.irType(), here.maskedRun(b, b.index(i), sizeOf[Val[T]](), mask), mask)}
}

// StoreMasked assigns lane k of x to s[i+k] where m is true. It touches no other element.
func StoreMasked[T Number, N Width](s Slice[Val[T]], i Val[int], x Vec[T, N], m Mask[N]) {
	b, here := s.m.openToStore()
	defer b.locate()()
	mask := b.use(m.v)
	b.storeMasked(here.maskedRun(b, b.index(i), sizeOf[Val[T]](), mask), b.use(x.v), mask)
}

// loadMasked makes a branch of a mask of one lane, since in a marked loop a lane that is off may read anything.
func (b *Builder) loadMasked(t ir.Type, at ir.Address, mask ir.Value) value {
	f := b.ir
	if t.IsVector() {
		return b.made(f.Load(t, at, mask))
	}
	x := f.NewVar("", f.Zero(t))
	f.If(mask, 0)
	f.Set(x, f.Load(t, at, ir.None))
	f.End()
	return b.made(f.Get(x))
}

// storeMasked does likewise, as the vectoriser looks for its patterns in branches.
func (b *Builder) storeMasked(at ir.Address, x, mask ir.Value) {
	f := b.ir
	if f.Type(x).IsVector() {
		f.Store(at, x, mask)
		return
	}
	f.If(mask, 0)
	f.Store(at, x, ir.None)
	f.End()
}

// maskedRun checks the first and the last lane that are on. Those between are then in range too.
func (m *memory) maskedRun(b *Builder, i ir.Value, size int64, mask ir.Value) ir.Address {
	f := b.ir
	bits := maskBits(f.Builder, mask)
	none := f.DoConst(ir.Eq, bits, 0)
	first := f.Do(ir.Add, i, f.Do(ir.TrailingZeros, bits))
	last := f.Do(ir.Sub, f.DoConst(ir.Add, i, 63), f.Do(ir.LeadingZeros, bits))
	for _, index := range [...]ir.Value{first, last} {
		f.Check(f.Do(ir.Or, f.Do(ir.LtU, index, m.len), none), trapIndex, index, m.len)
	}
	return m.address(b, i, size)
}

// Gather returns the vector whose lane k is s[index[k]].
func Gather[T Number, I Integer, N Width](s Slice[Val[T]], index Vec[I, N]) Vec[T, N] {
	return GatherMasked(s, index, allOn(index))
}

// GatherMasked is [Gather] where m is true. The other lanes are zero, and their indexes may be anything.
func GatherMasked[T Number, I Integer, N Width](s Slice[Val[T]], index Vec[I, N], m Mask[N]) Vec[T, N] {
	b, here := s.m.open()
	defer b.locate()()
	at, mask := scattered(b, &here, sizeOf[Val[T]](), index, m)
	return Vec[T, N]{v: b.loadMasked(Vec[T, N]{}.irType(), at, mask)}
}

// Scatter assigns lane k of x to s[index[k]]. Where indexes are equal, the last lane wins.
func Scatter[T Number, I Integer, N Width](s Slice[Val[T]], index Vec[I, N], x Vec[T, N]) {
	ScatterMasked(s, index, x, allOn(index))
}

// ScatterMasked is [Scatter] where m is true. The indexes of the other lanes may be anything.
func ScatterMasked[T Number, I Integer, N Width](s Slice[Val[T]], index Vec[I, N], x Vec[T, N], m Mask[N]) {
	b, here := s.m.openToStore()
	defer b.locate()()
	at, mask := scattered(b, &here, sizeOf[Val[T]](), index, m)
	b.storeMasked(at, b.use(x.v), mask)
}

func allOn[T Number, N Width](x Vec[T, N]) Mask[N] {
	return SplatMask[N](x.v.scope.builder("value").Bool(true))
}

// scattered checks the indexes of the lanes that are on, and returns their address and the mask.
func scattered[I Integer, N Width](b *Builder, m *memory, size int64, indexes Vec[I, N], on Mask[N]) (ir.Address, ir.Value) {
	f, lanes, mask := b.ir, lanesOf[N](), b.use(on.v)
	// The IR takes signed indexes, and twice as many fit a register if they have 32 bits.
	e, limit := ir.I64, m.len
	if lanes > 1 && (elemOf[I]() < ir.I32 || elemOf[I]() == ir.I32 && isSigned[I]()) {
		e, limit = ir.I32, f.Convert(ir.Narrow, ir.I32, f.DoConst(ir.MinU, m.len, math.MaxInt32+1))
	}
	index := f.Convert(extension[I](), e, b.use(indexes.v))
	outside := f.Do(ir.And, mask, f.Do(ir.LeU, f.Splat(limit, lanes), index))
	trap := choose[int64](isSigned[I](), trapIndex, trapUnsignedIndex)
	if lanes == 1 { // as At has it, so that Lanes takes whatever it would there
		f.Check(f.Not(outside), trap, index, m.len)
		return m.address(b, index, size), mask
	}
	f.If(f.Do(ir.Any, outside), ir.Unlikely)
	culprit := f.Do(ir.Pick, index, f.Do(ir.TrailingZeros, f.Do(ir.MaskBits, outside)))
	f.Check(f.Bool(false), trap, f.Convert(ir.SExt, ir.I64, culprit), m.len)
	f.End()

	at := ir.Address{Buffer: f.Span(spanName, m.root, m.lo, m.hi), Index: index, Scale: size, Offset: m.offset}
	if !f.Is(m.first, 0) {
		at.Buffer = f.Do(ir.PtrAdd, at.Buffer, f.DoConst(ir.Mul, m.first, m.unit))
	}
	return at, mask
}
