package gpu

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// This file holds the arithmetic that shader languages share, and that the IR has no single op for.
// Each function takes scalars of 32 or 64 bits, unless it says otherwise.

// FloatLike returns the constant c, in the type of the float x.
func (e *Emitter) FloatLike(x ir.Value, c float64) ir.Value { return e.ConstFloat(e.Type(x), c) }

func (e *Emitter) width(x ir.Value) int64 { return int64(e.Type(x).Elem.Bits()) }

// Min returns the lesser float, or the one that is not a NaN.
func (e *Emitter) Min(x, y ir.Value) ir.Value { return e.extreme(ir.FLesser, x, y) }

// Max returns the greater float, or the one that is not a NaN.
func (e *Emitter) Max(x, y ir.Value) ir.Value { return e.extreme(ir.FGreater, x, y) }

// extreme relies on op giving its second operand if either is a NaN, so that a constant needs no test.
func (e *Emitter) extreme(op ir.Op, x, y ir.Value) ir.Value {
	if e.IsConst(x) {
		x, y = y, x
	}
	return e.Do(ir.Select, e.Do(ir.FEq, y, y), e.Do(op, x, y), x)
}

// Fract returns x less its floor.
func (e *Emitter) Fract(x ir.Value) ir.Value { return e.Do(ir.FSub, x, e.Do(ir.Floor, x)) }

// Mix returns from where part is 0, and to where it is 1. It negates from, which is seldom
// shared as part is, so that the negation goes into the one instruction that uses it.
func (e *Emitter) Mix(from, to, part ir.Value) ir.Value {
	return e.Do(ir.FMA, part, to, e.Do(ir.FMA, part, e.Do(ir.FNeg, from), from))
}

// isZeroBeside reports whether arithmetic is Fast, and x is the constant zero while other is unknown.
func (e *Emitter) isZeroBeside(x, other ir.Value) bool {
	bits, ok := e.Bits(x)
	return e.Fast && ok && e.Type(x).Elem.Float(bits) == 0 && !e.IsConst(other)
}

// Sum adds two floats. If arithmetic is Fast, adding a constant zero leaves even -0 as it is.
func (e *Emitter) Sum(x, y ir.Value) ir.Value {
	switch {
	case e.isZeroBeside(x, y):
		return y
	case e.isZeroBeside(y, x):
		return x
	}
	return e.Do(ir.FAdd, x, y)
}

// Product multiplies two floats. If arithmetic is Fast, a constant zero gives zero even with a NaN.
func (e *Emitter) Product(x, y ir.Value) ir.Value {
	if e.isZeroBeside(x, y) || e.isZeroBeside(y, x) {
		return e.FloatLike(x, 0)
	}
	return e.Do(ir.FMul, x, y)
}

// Dot returns the sum of the products of two lists of floats.
func (e *Emitter) Dot(xs, ys []ir.Value) ir.Value {
	sum := e.Product(xs[0], ys[0])
	for i := 1; i < len(xs); i++ {
		if e.Fast { // it is fused once the constants have been folded
			sum = e.Sum(sum, e.Product(xs[i], ys[i]))
		} else {
			sum = e.Do(ir.FMA, xs[i], ys[i], sum)
		}
	}
	return sum
}

// Reciprocal returns 1/x.
func (e *Emitter) Reciprocal(x ir.Value) ir.Value { return e.Do(ir.FDiv, e.FloatLike(x, 1), x) }

// InverseSqrt returns the reciprocal of the square root.
func (e *Emitter) InverseSqrt(x ir.Value) ir.Value { return e.Reciprocal(e.Do(ir.FSqrt, x)) }

// Sign returns -1, 0 or 1, in the type of the float or signed integer x. It is 0 for a NaN.
func (e *Emitter) Sign(x ir.Value) ir.Value {
	if e.Type(x).Elem.IsInt() {
		return e.DoConst(ir.MaxS, e.DoConst(ir.MinS, x, 1), -1)
	}
	zero := e.FloatLike(x, 0)
	return e.Do(ir.Select, e.Do(ir.FLt, zero, x), e.FloatLike(x, 1), e.Do(ir.Select, e.Do(ir.FLt, x, zero), e.FloatLike(x, -1), zero))
}

// ToUnsigned rounds a float towards zero, to an unsigned integer. Out of range, it gives some integer.
func (e *Emitter) ToUnsigned(to ir.Elem, x ir.Value) ir.Value {
	half := e.FloatLike(x, math.Ldexp(1, to.Bits()-1))
	large := e.Do(ir.Xor, e.Convert(ir.FToI, to, e.Do(ir.FSub, x, half)), e.ConstBits(to.Scalar(), to.SignBit()))
	return e.Do(ir.Select, e.Do(ir.FLe, half, x), large, e.Convert(ir.FToI, to, x))
}

// Shift applies Shl, ShrS or ShrU by a count of any width, modulo the width of x.
func (e *Emitter) Shift(op ir.Op, x, count ir.Value) ir.Value {
	return e.Do(op, x, e.Resize(ir.ZExt, e.Type(x).Elem, e.DoConst(ir.And, count, e.width(x)-1)))
}

// Divide applies DivS, DivU, RemS or RemU. By zero, DivS gives 0 and the others all ones.
func (e *Emitter) Divide(op ir.Op, x, y ir.Value) ir.Value {
	byZero := e.Const(e.Type(x), -1)
	if op == ir.DivS {
		byZero = e.Zero(e.Type(x))
	}
	return e.Do(ir.Select, e.DoConst(ir.Eq, y, 0), byZero, e.Do(op, x, y))
}

// Field returns count bits of x from bit offset on, extended by a shift: ShrS or ShrU.
func (e *Emitter) Field(shift ir.Op, x, offset, count ir.Value) ir.Value {
	spare := e.Do(ir.Sub, e.Const(e.Type(x), e.width(x)), count)
	field := e.Do(shift, e.Do(ir.Shl, x, e.Do(ir.Sub, spare, offset)), spare)
	return e.Do(ir.Select, e.DoConst(ir.Eq, count, 0), count, field)
}

// WithField returns x with count bits from bit offset on replaced by the low bits of field.
func (e *Emitter) WithField(x, field, offset, count ir.Value) ir.Value {
	mask := e.Do(ir.Shl, e.Not(e.Do(ir.Shl, e.Const(e.Type(x), -1), count)), offset)
	return e.Do(ir.Or, e.Do(ir.And, e.Do(ir.Shl, field, offset), mask), e.Do(ir.AndNot, x, mask))
}

// Reverse reverses the bits of an integer.
func (e *Emitter) Reverse(x ir.Value) ir.Value {
	x = e.Do(ir.ByteSwap, x)
	for i, low := range []int64{0x5555555555555555, 0x3333333333333333, 0x0f0f0f0f0f0f0f0f} {
		down := e.DoConst(ir.And, e.DoConst(ir.ShrU, x, 1<<i), low)
		x = e.Do(ir.Or, down, e.DoConst(ir.Shl, e.DoConst(ir.And, x, low), 1<<i))
	}
	return x
}

// LowestBit returns the number of the lowest bit that is set, or -1.
func (e *Emitter) LowestBit(x ir.Value) ir.Value {
	return e.HighestBit(e.Do(ir.And, x, e.Neg(x)))
}

// HighestBit returns the number of the highest bit that is set, or -1.
func (e *Emitter) HighestBit(x ir.Value) ir.Value {
	return e.Do(ir.Sub, e.Const(e.Type(x), e.width(x)-1), e.Do(ir.LeadingZeros, x))
}

// HighestSignedBit returns the number of the highest bit that differs from the sign, or -1.
func (e *Emitter) HighestSignedBit(x ir.Value) ir.Value {
	return e.HighestBit(e.Do(ir.Xor, x, e.DoConst(ir.ShrS, x, e.width(x)-1)))
}

// layout returns how many bits the fraction of a float has, and the bias of its exponent.
func layout(elem ir.Elem) (fraction, bias int64) {
	if elem == ir.F32 {
		return 23, 127
	}
	return 52, 1023
}

// Ldexp returns the float x times 2 to the power of the I32 n, rounded once.
func (e *Emitter) Ldexp(x, n ir.Value) ir.Value {
	t := e.Type(x)
	fraction, bias := layout(t.Elem)
	// The power may be too large for a float, so it goes in three parts. Those that shrink x stop short
	// of the denormal range and come first, so that only the last can round.
	within := func(n ir.Value, lo, hi int64) ir.Value { return e.DoConst(ir.MinS, e.DoConst(ir.MaxS, n, lo), hi) }
	times := func(n ir.Value) {
		exponent := e.Convert(ir.SExt, t.AsInt().Elem, e.DoConst(ir.Add, n, bias))
		x = e.Do(ir.FMul, x, e.Bitcast(t.Elem, e.DoConst(ir.Shl, exponent, fraction)))
	}
	for range 2 {
		down := e.Do(ir.Select, e.DoConst(ir.LtS, n, 1-bias), e.I32(int(2-bias+fraction)), e.I32(0))
		part := e.Do(ir.Select, e.Do(ir.LtS, e.I32(int(bias)), n), e.I32(int(bias)), down)
		times(part)
		n = e.Do(ir.Sub, n, part)
	}
	times(within(n, 1-bias, bias))
	return x
}

// Frexp splits a float into a fraction, whose size is at least 1/2 and less than 1, and an I32
// exponent. Zeros, infinities and NaNs give themselves and 0.
func (e *Emitter) Frexp(x ir.Value) (fraction, exponent ir.Value) {
	t := e.Type(x)
	size, bias := layout(t.Elem)
	magnitude := e.Do(ir.FAbs, x)
	denormal := e.Do(ir.FLt, magnitude, e.FloatLike(x, math.Ldexp(1, int(1-bias))))
	normal := e.Do(ir.Select, denormal, e.Do(ir.FMul, x, e.FloatLike(x, math.Ldexp(1, int(size)))), x)
	bits, field := e.Bitcast(t.AsInt().Elem, normal), (2*bias+1)<<size
	exponent = e.Convert(ir.Narrow, ir.I32, e.DoConst(ir.ShrU, e.DoConst(ir.And, bits, field), size))
	exponent = e.Do(ir.Sub, exponent, e.Do(ir.Select, denormal, e.I32(int(bias-1+size)), e.I32(int(bias-1))))
	fraction = e.Bitcast(t.Elem, e.DoConst(ir.Or, e.DoConst(ir.AndNot, bits, field), (bias-1)<<size))
	ordinary := e.Do(ir.And, e.Do(ir.FLt, e.FloatLike(x, 0), magnitude), e.Do(ir.FLt, magnitude, e.FloatLike(x, math.Inf(1))))
	return e.Do(ir.Select, ordinary, fraction, x), e.Do(ir.Select, ordinary, exponent, e.I32(0))
}
