package vmath

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// exp uses e^x = 2^n e^r, where r = x - n log 2 is small.
func (e *emitter) exp(x value) value {
	n := e.nearest(x, math.Log2E)
	r := e.minusMultiple(x, n.float, ln2Parts.in(e))
	return e.scale(e.growth(r, expPoly), n, e.beyond(x, e.plainExponent()*math.Ln2))
}

func (e *emitter) exp2(x value) value {
	n := e.nearest(x, 1)
	return e.scale(e.growth(e.sub(x, n.float), exp2Poly), n, e.beyond(x, e.plainExponent()))
}

// growth returns 1 + r P(r).
func (e *emitter) growth(r value, t table) value { return e.fma(e.poly(r, t), r, e.num(1)) }

// plainExponent is the largest |n| for which a number near 1, times 2^n, is sure to be normal.
func (e *emitter) plainExponent() float64 { return float64(e.bias - 2) }

// scale returns x 2^n, where x is near 1. Unless far holds, |n| is at most plainExponent.
func (e *emitter) scale(x value, n whole, far value) value {
	return e.rarely(far, e.scaleNear(x, n), func() value { return e.scaleFar(x, n.float, n.float) })
}

// scaleNear adds n to the exponent of x.
func (e *emitter) scaleNear(x value, n whole) value {
	return e.fromBits(e.b.Do(ir.Add, e.bits(x), e.b.DoConst(ir.Shl, n.low, e.fraction)))
}

// scaleFar returns x 2^n in two steps, of which only the second may round. Where rough, an estimate
// of n, is so large that the result must be zero or infinite, x and n may be anything.
func (e *emitter) scaleFar(x, n, rough value) value {
	half := e.nearest(n, 0.5)
	rest := e.nearest(e.sub(n, half.float), 1)
	scaled := e.mul(e.mul(x, e.scaleNear(e.num(1), half)), e.scaleNear(e.num(1), rest))
	limit := 1.5 * float64(e.bias)
	return e.choose(e.less(e.num(limit), rough), e.inf(), e.choose(e.less(rough, e.num(-limit)), e.num(0), scaled))
}

// expm1 returns e^x - 1 for a moderate x. One part of log 2 is enough for its callers, whose
// results depend less and less on it as |x| grows.
func (e *emitter) expm1(x value) value {
	n := e.nearest(x, math.Log2E)
	r := e.minusMultiple(x, n.float, ln2Parts.in(e)[:1])
	power := e.scaleNear(e.num(1), n)
	return e.fma(e.fma(e.mul(r, r), e.poly(r, expm1Poly), r), power, e.sub(power, e.num(1)))
}

// From these arguments on, tanh and erf round to 1.
var (
	tanhLimit = byWidth[float64]{10, 20}
	erfLimit  = byWidth[float64]{4, 6}
)

// tanh uses tanh a = g/(g+2), where g = e^2a - 1.
func (e *emitter) tanh(x value) value {
	a := e.atMost(e.abs(x), tanhLimit.in(e))
	g := e.expm1(e.add(a, a))
	return e.timesSignOf(e.div(g, e.add(g, e.num(2))), x)
}

// erf uses erf a = 1 - e^-g. One polynomial gives g for every a, since the accuracy that
// it needs falls as fast as 1 - erf a does.
func (e *emitter) erf(x value) value {
	a := e.atMost(e.abs(x), erfLimit.in(e))
	g := e.fma(a, e.poly(a, erfPoly), a)
	return e.timesSignOf(e.abs(e.expm1(e.neg(g))), x)
}
