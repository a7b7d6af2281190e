package weft

import (
	"unsafe"

	"github.com/weftsimd/weft/internal/ir"
)

// A Slice is memory that holds elements of type V: a slice or array among the arguments, a local
// array, or a table. An element takes the bytes of its lanes and no more, and a lane of a Mask takes
// one, as a bool does. Every access is checked against the length, and panics as Go's would.
type Slice[V Value] struct {
	_ [0]func(V) // keeps Go from converting one Slice to another
	m *memory
}

// A memory is what a Slice knows. Its first element is at root + offset + first*unit.
type memory struct {
	scope        *scope
	root         ir.Value
	first, len   ir.Value
	lo, hi       ir.Value // the bytes from root that hold it, and are the same in all lanes
	safe         ir.Value // true if the checks that led to it pass, whether or not they are reached
	offset, unit int64
	bools        bool // Go expects each byte to be 0 or 1
	readOnly     bool
}

func sizeOf[V Value]() int64 { return int64(typeOf[V]().InMemory().Size()) }

// newMemory describes length elements of that size, which start offset bytes from root.
func newMemory(s *scope, root ir.Value, offset int64, length ir.Value, size int64) *memory {
	b := s.fn
	return &memory{
		scope: s, root: root, first: b.I64(0), len: length, safe: b.Bool(true), offset: offset, unit: size,
		lo: b.I64(offset), hi: b.DoConst(ir.Add, b.DoConst(ir.Mul, length, size), offset),
	}
}

// open returns m's Builder, and m in terms of the current function.
func (m *memory) open() (*Builder, memory) {
	if m == nil {
		m = new(memory)
	}
	b, here := m.scope.builder("Slice"), *m
	b.reach(m.scope, "Slice")
	for _, v := range [...]*ir.Value{&here.root, &here.first, &here.len, &here.lo, &here.hi, &here.safe} {
		*v = b.imported(m.scope, *v)
	}
	here.scope = b.scope
	return b, here
}

// inArguments describes n elements of that size, which are at p in the struct that Compile passed.
// All its values are constants or the parameter, so it can be used anywhere.
func (b *Builder) inArguments(p unsafe.Pointer, n int, size uintptr) *memory {
	offset := uintptr(p) - uintptr(b.base)
	if n == 0 {
		offset = 0
	}
	if offset > b.size || uintptr(n)*size > b.size-offset {
		misused("this is not a field of the struct that Compile passed; to read a number from Go, use Const")
	}
	return newMemory(b.top, b.args.v, int64(offset), b.top.fn.I64(int64(n)), int64(size))
}

// headerSize is the size of a slice, which is a pointer, a length and a capacity.
const headerSize = unsafe.Sizeof([]byte{})

// sliceAt describes the slice whose header is element i of headers, and whose elements have that size.
func sliceAt(headers *memory, i Val[int], size int64) *memory {
	b, m := headers.open()
	defer b.locate()()
	index := b.index(i)
	safe := m.check(b, index)
	at := m.address(b, index, int64(headerSize))
	root := b.ir.SafeLoad(ir.Ptr, at, safe, ir.Fixed)
	word := elemOf[int]()
	length := b.ir.SafeLoad(word, at.Plus(int64(word.Size())), safe, ir.Fixed|choose(word == ir.I64, ir.Length, 0))
	slice := newMemory(b.scope, root, 0, b.ir.Convert(ir.ZExt, ir.I64, length), size)
	slice.safe = safe
	return slice
}

func sliceField[V Value](b *Builder, header unsafe.Pointer) Slice[V] {
	return Slice[V]{m: sliceAt(b.open().inArguments(header, 1, headerSize), b.Int(0), sizeOf[V]())}
}

// SliceField returns a slice among the arguments, given its address as for [Field].
func SliceField[S ~[]T, T Number](b *Builder, field *S) Slice[Val[T]] {
	return sliceField[Val[T]](b, unsafe.Pointer(field))
}

// BoolsField is [SliceField] for a slice of bools.
func BoolsField(b *Builder, field *[]bool) Slice[Bool] {
	s := sliceField[Bool](b, unsafe.Pointer(field))
	s.m.bools = true
	return s
}

// ArrayField returns an array among the arguments, given a slice of it such as p.Weights[:].
func ArrayField[T Number](b *Builder, array []T) Slice[Val[T]] {
	return Slice[Val[T]]{m: b.open().inArguments(unsafe.Pointer(unsafe.SliceData(array)), len(array), unsafe.Sizeof(T(0)))}
}

// Slices is a slice of slices, such as the columns of a table whose shape is known only at run time.
type Slices[V Value] struct {
	_       [0]func(V)
	headers *memory
}

// SlicesField returns a slice of slices among the arguments, given its address as for [Field].
func SlicesField[S ~[]E, E ~[]T, T Number](b *Builder, field *S) Slices[Val[T]] {
	return Slices[Val[T]]{headers: sliceAt(b.open().inArguments(unsafe.Pointer(field), 1, headerSize), b.Int(0), int64(headerSize))}
}

// Len returns len(s).
func (s Slices[V]) Len() Val[int] { return Slice[V]{m: s.headers}.Len() }

// At returns s[i]. Inside [Builder.Lanes], i must be the same in all iterations.
func (s Slices[V]) At(i Val[int]) Slice[V] { return Slice[V]{m: sliceAt(s.headers, i, sizeOf[V]())} }

// NewArray declares a local array of n zeros, which lives until the end of the current body.
// The arrays of one function may take 1 MiB together. Inside [Builder.Lanes] each lane has a copy,
// and Compile fails if the copies need more than 2 MiB.
func NewArray[V Value](b *Builder, n int) Slice[V] {
	size, f := sizeOf[V](), b.open().ir
	if n < 0 || int64(max(n, 1)) > int64(maxStack-b.arrays)/size {
		misused("cannot make an array of %d elements: local arrays may take from 0 to %d bytes together", n, maxStack)
	}
	// In Lanes the vectoriser lays the array out by its elements. Elsewhere it is cleared in bulk.
	step := choose(b.inLanes, typeOf[V]().InMemory(), ir.I64.Vector(4))
	b.allow(step)
	steps := (max(n, 1)*int(size) + step.Size() - 1) / step.Size()
	b.arrays += steps * step.Size()
	m := newMemory(b.scope, f.Local(steps*step.Size()), 0, f.I64(int64(n)), size)
	_, k, _ := f.For(ir.For, 0, f.I64(0), f.I64(int64(steps)))
	whole := f.Span(spanName, m.root, m.lo, f.I64(int64(steps*step.Size())))
	f.Store(ir.Address{Buffer: whole, Index: k, Scale: int64(step.Size())}, f.Zero(step), ir.None)
	f.End()
	return Slice[V]{m: m}
}

// Table returns a copy of elements that is part of the compiled function, and cannot be stored to.
// It may take 64 MiB.
func Table[T Number](b *Builder, elements []T) Slice[Val[T]] {
	size, f := elemOf[T]().Size(), b.open().ir
	if len(elements) > maxTable/size {
		misused("a table may take up to %d MiB; pass a larger one as a slice among the arguments", maxTable>>20)
	}
	bytes := make([]byte, max(len(elements), 1)*size)
	for i := range len(elements) * size {
		bytes[i] = byte(bitsOf(elements[i/size]) >> (i % size * 8))
	}
	m := newMemory(b.scope, f.Data(string(bytes)), 0, f.I64(int64(len(elements))), int64(size))
	m.readOnly = true
	return Slice[Val[T]]{m: m}
}

// Len returns len(s).
func (s Slice[V]) Len() Val[int] {
	b, m := s.m.open()
	return b.asInt(m.len)
}

// At returns s[i].
func (s Slice[V]) At(i Val[int]) V { return wrap[V](s.m.load(i, sizeOf[V](), typeOf[V]())) }

// Set assigns x to s[i].
func (s Slice[V]) Set(i Val[int], x V) { s.m.store(i, sizeOf[V](), x.unwrap()) }

// Slice returns s[from:to], where to may not pass the length of s.
func (s Slice[V]) Slice(from, to Val[int]) Slice[V] {
	b, m := s.m.open()
	f, low, high, size := b.ir, b.index(from), b.index(to), sizeOf[V]()
	require := func(trap int64, x, limit ir.Value) {
		ok := f.Do(ir.LeU, x, limit)
		f.Check(ok, trap, x, limit)
		m.safe = f.Do(ir.And, m.safe, ok)
	}
	require(trapSliceHigh, high, m.len)
	require(trapSliceLow, low, high)
	m.first, m.unit = m.advance(b, low, size)
	m.len = f.DoConst(ir.MinU, f.Do(ir.Sub, high, low), ir.MaxLength) // no different, but it bounds the range
	if low, high := affine(f.Func, low), affine(f.Func, high); low.base == high.base {
		m.len = f.I64(max(high.offset-low.offset, 0))
	}
	if !b.inLanes {
		m.lo = f.DoConst(ir.Add, f.DoConst(ir.Mul, m.first, m.unit), m.offset)
		m.hi = f.Do(ir.Add, m.lo, f.DoConst(ir.Mul, m.len, size))
	}
	return Slice[V]{m: &m}
}

// A sum is base + offset. Seeing that s[i:i+4] has four elements spares its accesses their checks.
type sum struct {
	base   ir.Value
	offset int64
}

func affine(f *ir.Func, v ir.Value) sum {
	if c, ok := f.Int(f.Arg(v, 1)); ok && f.Op(v) == ir.Add {
		return sum{f.Arg(v, 0), c}
	}
	return sum{v, 0}
}

// View returns the memory of s as elements of type V, as many as fit. So a slice of int16 can be
// indexed as one of Vec[int16, X4], and a slice of bools, which can be seen in no other way, as one of Masks.
func View[V, E Value](s Slice[E]) Slice[V] {
	b, m := s.m.open()
	if m.bools && typeOf[V]().Elem != ir.Bool {
		misused("a slice of bools can be viewed only as Masks")
	}
	if from, to := sizeOf[E](), sizeOf[V](); from < to {
		m.len = b.ir.DoConst(ir.DivU, m.len, to/from)
	} else {
		m.len = b.ir.DoConst(ir.Mul, m.len, from/to)
	}
	return Slice[V]{m: &m}
}
