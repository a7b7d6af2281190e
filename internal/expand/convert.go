package expand

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// In each conversion to float every step is exact but the last, so the result is rounded once.

// The layout of a float64.
const (
	fractionBits64 = 52
	exponentBias64 = 1023
)

// Adding smallBias to a whole number of a magnitude below smallLimit gives a float64 whose bits
// count in ones, so that integer and float addition do the same to it.
const (
	smallLimit = 1 << (fractionBits64 - 1)
	smallBias  = 3 * smallLimit
)

func (e *expander) smallToInt(x ir.Value) ir.Value {
	bias := e.ConstFloat(e.Type(x), smallBias)
	return e.do(ir.Sub, e.Bitcast(ir.I64, e.do(ir.FAdd, x, bias)), e.Bitcast(ir.I64, bias))
}

func (e *expander) smallToFloat(x ir.Value) ir.Value {
	bias := e.ConstFloat(e.Type(x).Of(ir.F64), smallBias)
	return e.do(ir.FSub, e.Bitcast(ir.F64, e.do(ir.Add, x, e.Bitcast(ir.I64, bias))), bias)
}

// unsignedScalarToFloat halves a number that looks negative, keeping the lost bit as a sticky one.
func (e *expander) unsignedScalarToFloat(a operation) ir.Value {
	if e.rangeOf(a.x).Min >= 0 || a.t.Elem != ir.I64 {
		return e.convert(ir.IToF, a.to, e.extend(a.x, false, ir.I64))
	}
	large := e.doConst(ir.LtS, a.x, 0)
	halved := e.do(ir.Or, e.doConst(ir.ShrU, a.x, 1), e.doConst(ir.And, a.x, 1))
	f := e.convert(ir.IToF, a.to, e.do(ir.Select, large, halved, a.x))
	return e.do(ir.Select, large, e.do(ir.FAdd, f, f), f)
}

func (e *expander) unsigned32ToFloat(a operation) ir.Value {
	signed := func(x ir.Value) ir.Value { return e.convert(ir.IToF, a.to, x) }
	switch t := a.t.Of(a.to); {
	case a.t.Elem != ir.I32:
		return ir.None
	case e.rangeOf(a.x).Min >= 0:
		return signed(a.x)
	case a.to == ir.F64:
		return e.do(ir.FAdd, signed(e.doConst(ir.Xor, a.x, math.MinInt32)), e.ConstFloat(t, 1<<31))
	default:
		return e.do(ir.FMA, signed(e.doConst(ir.ShrU, a.x, 16)), e.ConstFloat(t, 1<<16), signed(e.lowHalf(a.x)))
	}
}

// int64ToFloat32 goes through float64. Where that would round, the bits that it has no room for
// are first folded into one sticky bit, far below where a float32 rounds.
func (e *expander) int64ToFloat32(a operation) ir.Value {
	const exact, lost = 1 << (fractionBits64 + 1), 1<<(63-fractionBits64) - 1
	x := a.x
	switch {
	case a.to != ir.F32:
		return ir.None
	case e.magnitude(x, a.signed()) <= math.MaxInt32:
		return e.convert(ir.IToF, ir.F32, e.narrow(x, ir.I32))
	case e.magnitude(x, a.signed()) > exact:
		sticky := e.doConst(ir.And, e.do(ir.Or, x, e.doConst(ir.Add, e.doConst(ir.And, x, lost), lost)), ^lost)
		offset := choose[int64](a.signed(), exact/2, 0)
		x = e.do(ir.Select, e.doConst(ir.LtU, e.doConst(ir.Add, x, offset), exact), x, sticky)
	}
	return e.convert(ir.FConv, ir.F32, e.convert(a.op, ir.F64, x))
}

// int64ToFloat64 puts each half in the fraction of a float whose last bit has that half's weight,
// and takes away what the exponents added.
func (e *expander) int64ToFloat64(a operation) ir.Value {
	if e.magnitude(a.x, a.signed()) < smallLimit {
		return e.smallToFloat(a.x)
	}
	const lowBias = 1 << fractionBits64
	t, highBias := a.t.Of(ir.F64), float64(lowBias<<32)
	if a.signed() {
		highBias += 1 << 63 // flips the sign bit, which makes the upper half unsigned
	}
	bitsOf := func(x float64) ir.Value { return e.ConstBits(a.t, math.Float64bits(x)) }
	low := e.merge(ir.I32.Vector(2*a.t.Lanes()), a.x, bitsOf(lowBias), true)
	high := e.do(ir.Xor, e.upper32(a.x), bitsOf(highBias))
	return e.do(ir.FAdd, e.do(ir.FSub, e.Bitcast(ir.F64, high), e.ConstFloat(t, highBias+lowBias)), e.Bitcast(ir.F64, low))
}

// floatToInt64 shifts the significand by the exponent. What is out of range, or NaN, first becomes
// 2^63, which gives the least integer with either sign.
func (e *expander) floatToInt64(a operation) ir.Value {
	x := e.convert(ir.FConv, ir.F64, a.x)
	size := e.do(ir.FAbs, x)
	if !a.fast {
		size = e.do(ir.FLesser, size, e.ConstFloat(e.Type(x), 1<<63))
	}
	bits := e.Bitcast(ir.I64, size)
	significand := e.doConst(ir.Or, e.doConst(ir.Shl, bits, 63-fractionBits64), math.MinInt64)
	count := e.do(ir.Sub, e.like(bits, exponentBias64+63), e.doConst(ir.ShrU, bits, fractionBits64))
	return e.negateBy(e.do(ir.ShrU, significand, count), e.signOf(e.Bitcast(ir.I64, x)))
}
