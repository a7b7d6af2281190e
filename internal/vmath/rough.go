package vmath

import (
	"math"
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
)

// The rough functions are for F32 ops marked ir.Rough. They are as good as a GPU's, or better: they
// treat subnormal numbers as zero and give up on huge angles, and in return have no rare path. That
// makes them a few times smaller, and so quick to compile.
var rough = map[ir.Op]func(e *emitter, x, y value) value{
	ir.Sin:  func(e *emitter, x, _ value) value { return e.signedSin(e.roughAngle(x)) },
	ir.Cos:  func(e *emitter, x, _ value) value { return e.signedCos(e.roughAngle(x)) },
	ir.Tan:  func(e *emitter, x, _ value) value { return e.roughTan(x) },
	ir.Exp2: func(e *emitter, x, _ value) value { return e.roughExp2(x) },
	ir.Exp:  func(e *emitter, x, _ value) value { return e.roughExp2(e.mul(x, e.num(math.Log2E))) },
	ir.Log2: func(e *emitter, x, _ value) value { return e.roughLog2(x) },
	ir.Log:  func(e *emitter, x, _ value) value { return e.mul(e.roughLog2(x), e.num(math.Ln2)) },
	ir.Pow:  (*emitter).roughPow,
}

// lessHalfTurns returns x less some half turns, and the sign bit that they give a sine if n is odd.
func (e *emitter) lessHalfTurns(x, halfTurns value, n whole) (r, sign value) {
	halfPi := halfPiParts.in(e)
	r = e.minusMultiple(x, halfTurns, []float64{2 * halfPi[0], 2 * (halfPi[1] + halfPi[2])})
	return r, e.b.DoConst(ir.Shl, n.low, e.width()-1)
}

// roughAngle takes the nearest multiple of π from x. The builder shares that between a sine and a cosine.
func (e *emitter) roughAngle(x value) (r, sign value) {
	n := e.nearest(x, 1/math.Pi)
	return e.lessHalfTurns(x, n.float, n)
}

// signedSin stays from -1 to 1 even where an angle was too large for its half turns to be counted.
func (e *emitter) signedSin(r, sign value) value {
	return e.b.Do(ir.FGreater, e.num(-1), e.atMost(e.oddPoly(e.flip(r, sign), e.mul(r, r), wideSinPoly), 1))
}

// signedCos does too, since the polynomial only falls, and is still above -1 at two radians.
func (e *emitter) signedCos(r, sign value) value {
	return e.flip(e.growth(e.atMost(e.mul(r, r), 2*2), wideCosPoly), sign)
}

// roughTan needs a cosine that is accurate near its zeros, so it uses cos x = ± sin(x - (n - ½)π).
func (e *emitter) roughTan(x value) value {
	n := e.nearest(e.fma(x, e.num(1/math.Pi), e.num(0.5)), 1)
	return e.div(e.signedSin(e.roughAngle(x)), e.signedSin(e.lessHalfTurns(x, e.sub(n.float, e.num(0.5)), n)))
}

func (e *emitter) roughExp2(x value) value {
	// Adding to the exponent gives exactly infinity at the upper limit.
	capped := e.atMost(x, float64(e.bias+1))
	n := e.nearest(capped, 1)
	normal := e.scaleNear(e.growth(e.sub(capped, n.float), exp2Poly), n)
	zeroOrNaN := e.b.Do(ir.FGreater, e.num(0), x)
	return e.choose(e.b.Do(ir.FLe, e.num(float64(1-e.bias)), x), normal, zeroOrNaN)
}

func (e *emitter) roughLog2(x value) value {
	f, k := e.decomposeNormal(x)
	infiniteOrNaN := e.mul(e.b.Do(ir.FGreater, e.num(0), x), e.inf())
	special := e.choose(e.less(e.abs(x), e.twoTo(1-e.bias)), e.neg(e.inf()), infiniteOrNaN)
	return e.choose(e.unusual(x), special, e.fma(e.log1p(f, logPoly), e.num(math.Log2E), k))
}

// roughPow gives a NaN for a negative x, unless y is zero or one of the constants of constantPower.
func (e *emitter) roughPow(x, y value) value {
	if c, ok := e.b.Bits(y); ok {
		if power := e.constantPower(x, e.t.Elem.Float(c)); power != ir.None {
			return power
		}
		if n := e.t.Elem.Float(c); n == math.Trunc(n) && 0 < n && n <= maxWholePower {
			return e.wholePower(x, int(n))
		}
	}
	return e.choose(e.equal(y, e.num(0)), e.num(1), e.roughExp2(e.mul(y, e.roughLog2(x))))
}

// maxWholePower is the greatest exponent for which the roundings of repeated squaring stay small.
const maxWholePower = 64

// wholePower squares its way to what the logarithm would give: a NaN for a negative x, and zero in
// place of a subnormal result, which some CPUs are slow to make.
func (e *emitter) wholePower(x value, n int) value {
	x = e.choose(e.less(e.abs(x), e.num(math.Exp2(float64(1-e.bias)/float64(n)))), e.num(0), x)
	power := x
	for bit := bits.Len(uint(n)) - 2; bit >= 0; bit-- {
		if power = e.mul(power, power); n>>bit&1 != 0 {
			power = e.mul(power, x)
		}
	}
	return e.choose(e.less(x, e.num(0)), e.num(math.NaN()), power)
}
