package weft

import (
	"reflect"
	"unsafe"

	"github.com/weftsimd/weft/internal/ir"
)

// Integer is any of Go's integer types.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Float is either of Go's floating-point types.
type Float interface{ ~float32 | ~float64 }

// Number is any type that a lane of a [Vec] can have.
type Number interface{ Integer | Float }

// Width is a number of lanes, as a type. It need not match the CPU: a wide vector is split over
// several registers, and a short one takes part of a register, but only its own bytes of memory.
type Width interface {
	X1 | X2 | X4 | X8 | X16 | X32
	lanes() int
}

// The widths.
type (
	X1  struct{} // a scalar
	X2  struct{} // 2 lanes
	X4  struct{} // 4 lanes
	X8  struct{} // 8 lanes
	X16 struct{} // 16 lanes
	X32 struct{} // 32 lanes
)

func (X1) lanes() int  { return 1 }
func (X2) lanes() int  { return 2 }
func (X4) lanes() int  { return 4 }
func (X8) lanes() int  { return 8 }
func (X16) lanes() int { return 16 }
func (X32) lanes() int { return 32 }

// Half is the width that has half the lanes of W. It lets the compiler infer W.
type Half[W Width] interface {
	Width
	halfOf(W)
}

func (X1) halfOf(X2)   {}
func (X2) halfOf(X4)   {}
func (X4) halfOf(X8)   {}
func (X8) halfOf(X16)  {}
func (X16) halfOf(X32) {}

// Twice is the width that has twice the lanes of H. It lets the compiler infer H.
type Twice[H Width] interface {
	Width
	twice(H)
}

func (X2) twice(X1)   {}
func (X4) twice(X2)   {}
func (X8) twice(X4)   {}
func (X16) twice(X8)  {}
func (X32) twice(X16) {}

// A Vec stands for N numbers of type T that the compiled function will compute. It never changes,
// and can be used until the end of the body that made it. Operations work lane by lane, and mean
// what they mean in Go. Those that every Number has are methods, and the rest are functions.
type Vec[T Number, N Width] struct {
	_ [0]func(T, N) // keeps Go from converting or comparing Vecs
	v value
}

// A Val is a single number. Inside [Builder.Lanes] it may differ from one iteration to the next.
type Val[T Number] = Vec[T, X1]

// The methods of Vec and Mask spell Val out: the compiler of Go 1.26 deadlocks when it imports a
// generic type whose methods name a generic alias of it.

// A Mask stands for N truth values, as a [Vec] does for numbers.
type Mask[N Width] struct {
	_ [0]func(N)
	v value
}

// A Bool is a single truth value.
type Bool = Mask[X1]

// A Value is a [Vec] or a [Mask].
type Value interface {
	unwrap() value
	rewrap(value) Value
	irType() ir.Type
}

func (x Vec[T, N]) unwrap() value      { return x.v }
func (Vec[T, N]) rewrap(v value) Value { return Vec[T, N]{v: v} }
func (Vec[T, N]) irType() ir.Type      { return elemOf[T]().Vector(lanesOf[N]()) }

func (m Mask[N]) unwrap() value      { return m.v }
func (Mask[N]) rewrap(v value) Value { return Mask[N]{v: v} }
func (Mask[N]) irType() ir.Type      { return ir.Bool.Vector(lanesOf[N]()) }

// zeroOf returns the zero t. Interfaces, pointers and structs that embed a Value are Values too, but will not do.
func zeroOf(t reflect.Type) Value {
	zero, ok := reflect.Zero(t).Interface().(Value)
	if !ok || t.Kind() != reflect.Struct || t.PkgPath()+"." != ownPrefix {
		misused("%v is not a Vec or a Mask", t)
	}
	return zero
}

func typeOf[V Value]() ir.Type { return zeroOf(reflect.TypeFor[V]()).irType() }

// wrap returns x as a V, which typeOf has accepted.
func wrap[V Value](x value) V {
	var zero V
	return zero.rewrap(x).(V)
}

func lanesOf[N Width]() int {
	var n N
	return n.lanes()
}

func isFloat[T Number]() bool { return T(1)/2 != 0 }

func isSigned[T Number]() bool { return T(0)-1 < 0 }

func elemOf[T Number]() ir.Elem {
	size := int(unsafe.Sizeof(T(0)))
	if isFloat[T]() {
		return choose(size == 4, ir.F32, ir.F64)
	}
	return ir.Int(8 * size)
}

// opFor returns the op that suits T.
func opFor[T Number](signed, unsigned, float ir.Op) ir.Op {
	return choose(isFloat[T](), float, choose(isSigned[T](), signed, unsigned))
}

// extension returns the op that widens the integer T.
func extension[T Number]() ir.Op { return choose(isSigned[T](), ir.SExt, ir.ZExt) }

// index returns x as an I64, which it already is unless an int has 32 bits.
func (b *Builder) index(x Val[int]) ir.Value { return b.ir.Convert(ir.SExt, ir.I64, b.use(x.v)) }

// asInt is the inverse of index.
func (b *Builder) asInt(v ir.Value) Val[int] {
	return Val[int]{v: b.made(b.ir.Convert(ir.Narrow, elemOf[int](), v))}
}
