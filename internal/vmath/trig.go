package vmath

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// An angle is some quarter turns plus r radians, where |r| is hardly more than π/4.
// Only the low two bits of quarters, an integer, mean anything.
type angle struct{ quarters, r value }

func (e *emitter) sin(x value) value {
	a := e.reduce(x)
	sin, cos := e.sinCos(a.r)
	return e.flip(e.choose(e.topBitSet(e.quarterTurn(a)), cos, sin), e.halfTurn(a))
}

func (e *emitter) cos(x value) value {
	a := e.reduce(x)
	sin, cos := e.sinCos(a.r)
	odd := e.quarterTurn(a)
	return e.flip(e.choose(e.topBitSet(odd), sin, cos), e.b.Do(ir.Xor, e.halfTurn(a), odd))
}

func (e *emitter) tan(x value) value {
	a := e.reduce(x)
	sin, cos := e.sinCos(a.r)
	odd := e.quarterTurn(a)
	swap := e.topBitSet(odd)
	return e.flip(e.div(e.choose(swap, cos, sin), e.choose(swap, sin, cos)), odd)
}

// quarterTurn and halfTurn return bits 0 and 1 of a.quarters, in the place of a sign.
func (e *emitter) quarterTurn(a angle) value { return e.b.DoConst(ir.Shl, a.quarters, e.width()-1) }
func (e *emitter) halfTurn(a angle) value {
	return e.topBit(e.b.DoConst(ir.Shl, a.quarters, e.width()-2))
}

// sinCos returns the sine and cosine of a reduced angle.
func (e *emitter) sinCos(r value) (sin, cos value) {
	z := e.mul(r, r)
	// Adding zero makes the factor +0 when r is -0, and so the sine -0.
	return e.fma(r, e.fma(z, e.poly(z, sinPoly), e.num(0)), r), e.growth(z, cosPoly)
}

// Up to hugeAngle, three parts of π/2 are enough even for the floats closest to a multiple of it.
var hugeAngle = byWidth[float64]{1 << 17, 1 << 30}

// reduce takes the nearest multiple of π/2 from x. Builders do not share regions, so it remembers
// its results: all else that the sine, cosine and tangent of x have in common is then shared too.
func (e *emitter) reduce(x value) angle {
	if a, ok := e.angles[x]; ok && e.b.Visible(a.quarters) && e.b.Visible(a.r) {
		return a
	}
	n := e.nearest(x, 2/math.Pi)
	r := e.minusMultiple(x, n.float, halfPiParts.in(e))
	parts := e.rarelyAll(e.beyond(x, hugeAngle.in(e)), []value{n.low, r}, func() []value {
		a := e.reduceHuge(x)
		return []value{a.quarters, a.r}
	})
	e.angles[x] = angle{parts[0], parts[1]}
	return e.angles[x]
}

// reduceHuge is the reduction of Payne and Hanek. Let x be m 2^k, for an integer m. Bits of 2^k 2/π
// that are worth 4 or more only add whole turns to x 2/π, and those far down are too small to matter,
// so m is multiplied by just the window between. Nothing is rounded before the leading bits have cancelled.
func (e *emitter) reduceHuge(x value) angle {
	b := e.b
	exponentMask := e.bitsOf(math.Inf(1))
	m := e.fromBits(b.DoConst(ir.Or, b.DoConst(ir.And, e.bits(x), ^exponentMask), (e.bias+e.fraction)<<e.fraction))
	w := e.window(b.DoConst(ir.ShrU, b.Do(ir.AndNot, e.integer(exponentMask), e.bits(x)), e.fraction))

	turns := b.Do(ir.RoundEven, e.mul(e.mul(m, w[0]), e.num(0.25)))
	hi1, lo1 := e.product(m, w[1])
	hi2, lo2 := e.product(m, w[2])
	hi, lost := e.sum(e.fma(m, w[0], e.mul(turns, e.num(-4))), hi1)
	n := e.nearest(hi, 1)
	hi = e.sub(hi, n.float)
	lo := e.fma(m, w[3], lo2)
	for _, term := range []value{lost, lo1, hi2} {
		hi, lost = e.sum(hi, term)
		lo = e.add(lo, lost)
	}

	halfPi := halfPiParts.in(e)
	r := e.fma(hi, e.num(halfPi[0]), e.fma(hi, e.num(halfPi[1]), e.mul(lo, e.num(halfPi[0]))))
	return angle{n.low, e.add(r, e.sub(x, x))} // a NaN unless x is finite
}

// window returns the bits of twoOverPiBits from bit first on, as floats whose sum is below 4, largest
// first. Each holds three quarters of a word, so that one load from the byte it starts in covers it.
func (e *emitter) window(first value) (digits [4]value) {
	b, digitBits := e.b, e.width()*3/4
	at := ir.Address{Buffer: b.Data(twoOverPiBits.in(e)), Index: b.DoConst(ir.ShrU, first, 3), Scale: 1}
	if !e.t.IsVector() {
		at.Index = b.Convert(ir.ZExt, ir.I64, at.Index)
	}
	for i := range digits {
		load := b.Access(ir.Load, at.Plus(int64(len(digits)-1-i)*digitBits/8), ir.None, b.Bool(true))
		load.Type, load.Flags = e.t.AsInt(), ir.Fixed
		digit := b.DoConst(ir.And, b.Do(ir.ShrU, b.Emit(load), b.DoConst(ir.And, first, 7)), 1<<digitBits-1)
		digits[i] = e.mul(e.fromNatural(digit, 0), e.twoTo(2-int64(i+1)*digitBits))
	}
	return digits
}
