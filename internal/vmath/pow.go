package vmath

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// pow uses |x|^y = 2^(y log2|x|). An error in that exponent, which may be as large as the bias,
// becomes a relative error of the result, so it is carried as the sum of two floats.
func (e *emitter) pow(x, y value) value {
	if bits, ok := e.b.Bits(y); ok {
		if power := e.constantPower(x, e.t.Elem.Float(bits)); power != ir.None {
			return power
		}
	}
	return e.longPower(x, y, ir.None)
}

// narrowedPower copies v if it is float32(Pow(float64(x), c)), as in a gamma curve, where c needs a float64.
// Two float32s hold enough of c, and the first has the same special cases unless it is a whole number.
func narrowedPower(c *ir.Copier, v value) bool {
	f, power := c.Src, c.Src.Arg(v, 0)
	if f.Op(v) != ir.FConv || f.Op(power) != ir.Pow || f.Type(v).Elem != ir.F32 || f.Op(f.Arg(power, 0)) != ir.FConv {
		return false
	}
	bits, isConst := f.Bits(f.Arg(power, 1))
	y := ir.F64.Float(bits)
	first := float64(float32(y))
	if !isConst || !(math.Abs(y) > 0x1p-20) || first == math.Trunc(first) {
		return false
	}
	e := newEmitter(c.B, f.Type(v), nil)
	c.Set(v, e.longPower(c.Get(f.Arg(f.Arg(power, 0), 0)), e.num(first), e.num(y-first)))
	return true
}

// longPower returns x^(y+rest). The rest is under a rounding error of y, or is None.
func (e *emitter) longPower(x, y, rest value) value {
	hi, lo := e.longLog2(x)
	tail := e.mul(y, lo)
	if rest != ir.None {
		tail = e.fma(rest, hi, tail)
	}
	exponent := e.fma(y, hi, tail)
	n := e.nearest(exponent, 1)
	near := e.growth(e.add(e.fma(y, hi, e.neg(n.float)), tail), fineExp2Poly)
	rare := e.or(e.unusual(x), e.beyond(exponent, e.plainExponent()))
	power := e.rarely(rare, e.scaleNear(near, n), func() value {
		return e.specialPower(x, y, e.scaleFar(near, n.float, e.mul(y, hi)))
	})
	return e.choose(e.equal(y, e.num(1)), x, power)
}

// longLog2 returns log2|x| as hi+lo, where lo is under a thousandth of hi.
// With s = f/(2+f), log(1+f) is 2 atanh s, whose first two terms need the extra precision.
func (e *emitter) longLog2(x value) (hi, lo value) {
	f, k := e.decompose(x, e.num(0))
	inverse := e.div(e.num(1), e.add(f, e.num(2)))
	s := e.mul(f, inverse)
	sLo := e.mul(e.fma(e.neg(s), f, e.fma(s, e.num(-2), f)), inverse)

	z, zLo := e.product(s, s)
	cube, cubeLo := e.product(s, z)
	third := e.num(1.0 / 3)
	atanh, atanhLo := e.plusProduct(cube, third, s)
	slope := z // of atanh, less 1
	if e.wide() {
		// Exponents eight times as large make smaller errors count.
		atanhLo = e.fma(e.fma(s, zLo, cubeLo), third, atanhLo)
		slope = e.fma(z, z, z)
	}
	atanhLo = e.add(atanhLo, e.fma(sLo, slope, sLo))
	atanhLo = e.fma(cube, e.poly(z, atanhPoly), atanhLo)

	factor := twoOverLn2Parts.in(e)
	hi, lo = e.plusProduct(atanh, e.num(factor[0]), k)
	return hi, e.fma(atanhLo, e.num(factor[0]), e.fma(atanh, e.num(factor[1]), lo))
}

// specialPower returns x^y given |x|^y, which is a NaN if y log|x| is zero times infinity.
func (e *emitter) specialPower(x, y, power value) value {
	one, zero := e.num(1), e.num(0)
	isWhole := func(v value) value { return e.equal(e.b.Do(ir.Trunc, v), v) }
	unit := e.and(e.equal(e.abs(x), one), e.equal(y, y))
	power = e.choose(e.or(e.or(unit, e.equal(x, one)), e.equal(y, zero)), one, power)

	odd := e.b.Do(ir.AndNot, isWhole(y), isWhole(e.mul(y, e.num(0.5))))
	power = e.choose(odd, e.timesSignOf(power, x), power)
	negative := e.and(e.less(x, zero), e.less(e.neg(e.inf()), x))
	return e.choose(e.b.Do(ir.AndNot, negative, isWhole(y)), e.nan(), power)
}

// constantPower returns x^y if a few roundings reach it without leaving the range, or else None.
func (e *emitter) constantPower(x value, y float64) value {
	switch y {
	case 0:
		return e.num(1)
	case 1:
		return x
	case 2, 4, -2:
		root := e.constantPower(x, y/2)
		return e.mul(root, root)
	case 3:
		return e.mul(e.mul(x, x), x)
	case 0.5:
		// Unlike a square root, a power of -0 or -Inf is positive.
		return e.choose(e.equal(x, e.neg(e.inf())), e.inf(), e.abs(e.sqrt(x)))
	case 1.5:
		return e.mul(e.abs(x), e.constantPower(x, 0.5))
	case -1, -0.5:
		return e.div(e.num(1), e.constantPower(x, -y))
	}
	return ir.None
}
