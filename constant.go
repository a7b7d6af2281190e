package weft

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// Const returns the constant c. Constants can be used anywhere in the function.
func Const[T Number](b *Builder, c T) Val[T] { return Consts[X1](b, c) }

// Consts returns a constant vector, given either its N lanes or one number for them all.
func Consts[N Width, T Number](b *Builder, lanes ...T) Vec[T, N] {
	t := Vec[T, N]{}.irType()
	if len(lanes) != 1 && len(lanes) != t.Lanes() {
		misused("Consts got %d numbers for %d lanes", len(lanes), t.Lanes())
	}
	return Vec[T, N]{v: b.open().constant(func(b *ir.Builder) ir.Value {
		if len(lanes) == 1 {
			return b.ConstBits(t, bitsOf(lanes[0]))
		}
		bits := make([]ir.Bits, len(lanes))
		for k, c := range lanes {
			bits[k] = bitsOf(c)
		}
		return b.ConstLanes(t.Elem, bits)
	})}
}

// Const returns the constant of x's type that has c in every lane, as in x.Mul(x.Const(2)).
func (x Vec[T, N]) Const(c T) Vec[T, N] { return Consts[N](x.v.scope.builder("value"), c) }

// Int returns the constant c as an int, the type of indexes and lengths.
func (b *Builder) Int(c int) Val[int] { return Const(b, c) }

// Bool returns the constant c.
func (b *Builder) Bool(c bool) Bool {
	return Bool{v: b.open().constant(func(b *ir.Builder) ir.Value { return b.Bool(c) })}
}

func bitsOf[T Number](x T) ir.Bits {
	switch elemOf[T]() {
	case ir.F32:
		return ir.Bits(math.Float32bits(float32(x)))
	case ir.F64:
		return math.Float64bits(float64(x))
	}
	return ir.Bits(x)
}
