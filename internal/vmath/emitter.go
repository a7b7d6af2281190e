package vmath

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// byWidth holds something that differs between F32 and F64.
type byWidth[T any] struct{ f32, f64 T }

// A table is a list of floats for each width.
type table = byWidth[[]float64]

func (w byWidth[T]) in(e *emitter) T {
	if e.wide() {
		return w.f64
	}
	return w.f32
}

// An emitter writes arithmetic on one float type, and on the integers of the same shape.
type emitter struct {
	b        *ir.Builder
	t        ir.Type
	fraction int64 // how many bits follow the exponent
	bias     int64
	angles   map[value]angle // the reductions made so far, by argument
}

func newEmitter(b *ir.Builder, t ir.Type, angles map[value]angle) *emitter {
	e := &emitter{b: b, t: t, fraction: 23, bias: 127, angles: angles}
	if e.wide() {
		e.fraction, e.bias = 52, 1023
	}
	return e
}

func (e *emitter) wide() bool   { return e.t.Elem == ir.F64 }
func (e *emitter) width() int64 { return int64(e.t.Elem.Bits()) }

func (e *emitter) num(x float64) value   { return e.b.ConstFloat(e.t, x) }
func (e *emitter) twoTo(n int64) value   { return e.num(math.Ldexp(1, int(n))) }
func (e *emitter) inf() value            { return e.num(math.Inf(1)) }
func (e *emitter) nan() value            { return e.num(math.NaN()) }
func (e *emitter) integer(x int64) value { return e.b.Const(e.t.AsInt(), x) }

func (e *emitter) add(x, y value) value    { return e.b.Do(ir.FAdd, x, y) }
func (e *emitter) sub(x, y value) value    { return e.b.Do(ir.FSub, x, y) }
func (e *emitter) mul(x, y value) value    { return e.b.Do(ir.FMul, x, y) }
func (e *emitter) div(x, y value) value    { return e.b.Do(ir.FDiv, x, y) }
func (e *emitter) fma(x, y, z value) value { return e.b.Do(ir.FMA, x, y, z) }
func (e *emitter) neg(x value) value       { return e.b.Do(ir.FNeg, x) }
func (e *emitter) abs(x value) value       { return e.b.Do(ir.FAbs, x) }
func (e *emitter) sqrt(x value) value      { return e.b.Do(ir.FSqrt, x) }

func (e *emitter) less(x, y value) value            { return e.b.Do(ir.FLt, x, y) }
func (e *emitter) equal(x, y value) value           { return e.b.Do(ir.FEq, x, y) }
func (e *emitter) isNaN(x value) value              { return e.b.Do(ir.FNe, x, x) }
func (e *emitter) or(p, q value) value              { return e.b.Do(ir.Or, p, q) }
func (e *emitter) and(p, q value) value             { return e.b.Do(ir.And, p, q) }
func (e *emitter) choose(cond, yes, no value) value { return e.b.Do(ir.Select, cond, yes, no) }

// atMost returns the lesser of x and limit. A NaN stays one.
func (e *emitter) atMost(x value, limit float64) value { return e.b.Do(ir.FLesser, e.num(limit), x) }

func (e *emitter) bits(x value) value     { return e.b.Bitcast(e.t.AsInt().Elem, x) }
func (e *emitter) fromBits(i value) value { return e.b.Bitcast(e.t.Elem, i) }
func (e *emitter) bitsOf(x float64) int64 { return int64(e.t.Elem.FromFloat(x)) }

// topBit clears all of the integer i but the bit that is a float's sign.
func (e *emitter) topBit(i value) value { return e.b.DoConst(ir.And, i, int64(e.t.Elem.SignBit())) }

func (e *emitter) topBitSet(i value) value { return e.b.DoConst(ir.LtS, i, 0) }

// flip negates x where sign, an integer with no other bit set, has its top bit set.
func (e *emitter) flip(x, sign value) value { return e.fromBits(e.b.Do(ir.Xor, e.bits(x), sign)) }

// timesSignOf negates x where y is negative or -0.
func (e *emitter) timesSignOf(x, y value) value { return e.flip(x, e.topBit(e.bits(y))) }

// beyond reports whether |x| is above limit or a NaN.
func (e *emitter) beyond(x value, limit float64) value {
	return e.b.Do(ir.LtS, e.integer(e.bitsOf(limit)), e.bits(e.abs(x)))
}

// unusual reports whether x is anything but positive, normal and finite. Adding one to the exponent
// wraps infinities and NaNs round, so that a single comparison finds them all.
func (e *emitter) unusual(x value) value {
	return e.b.DoConst(ir.LtS, e.b.DoConst(ir.Add, e.bits(x), 1<<e.fraction), 2<<e.fraction)
}

// fromNatural converts an integer from 0 to 2^24 (F32) or below 2^52 (F64), less offset, to a float.
func (e *emitter) fromNatural(i value, offset int64) value {
	if !e.wide() {
		return e.b.Convert(ir.IToF, ir.F32, e.b.DoConst(ir.Sub, i, offset))
	}
	const unitSpaced = 1 << 52
	return e.sub(e.fromBits(e.b.DoConst(ir.Or, i, e.bitsOf(unitSpaced))), e.num(float64(unitSpaced+offset)))
}

// A whole is a small integer in two forms.
type whole struct {
	float value
	low   value // an integer whose low bits, all but one of those in a fraction, are the same number's
}

// nearest rounds x*factor to an integer by adding a number so large that floats near it are one apart.
func (e *emitter) nearest(x value, factor float64) whole {
	shifter := e.num(float64(int64(3) << (e.fraction - 1)))
	var shifted value
	if factor == 1 {
		shifted = e.add(x, shifter)
	} else {
		shifted = e.fma(x, e.num(factor), shifter)
	}
	return whole{e.sub(shifted, shifter), e.bits(shifted)}
}

// minusMultiple returns x less n times the sum of parts. Each step is exact if it cancels.
func (e *emitter) minusMultiple(x, n value, parts []float64) value {
	for _, part := range parts {
		x = e.fma(n, e.num(-part), x)
	}
	return x
}

// product returns x*y, and what rounding it lost.
func (e *emitter) product(x, y value) (hi, lo value) {
	hi = e.mul(x, y)
	return hi, e.fma(x, y, e.neg(hi))
}

// sum returns x+y, and what rounding it lost.
func (e *emitter) sum(x, y value) (hi, lo value) {
	hi = e.add(x, y)
	fromY := e.sub(hi, x)
	return hi, e.add(e.sub(x, e.sub(hi, fromY)), e.sub(y, fromY))
}

// plusProduct returns x*y+z, and nearly all that rounding it lost. z is zero or at least twice x*y in size.
func (e *emitter) plusProduct(x, y, z value) (hi, lo value) {
	hi = e.fma(x, y, z)
	return hi, e.fma(x, y, e.sub(z, hi))
}

// longestChain is the most terms that are evaluated as a single chain of FMAs.
const longestChain = 6

// poly evaluates a polynomial at x. A long one runs its even and odd powers as two chains, which
// costs a multiplication and halves the wait. Its first term, whose rounding counts most, comes last.
func (e *emitter) poly(x value, t table) value {
	c := t.in(e)
	if len(c) <= longestChain {
		return e.horner(x, c, 1)
	}
	square := e.mul(x, x)
	rest := e.fma(e.horner(square, c[2:], 2), x, e.horner(square, c[1:], 2))
	return e.fma(rest, x, e.num(c[0]))
}

// horner evaluates the polynomial whose coefficients are every step'th of c.
func (e *emitter) horner(x value, c []float64, step int) value {
	if len(c) <= step {
		return e.num(c[0])
	}
	return e.fma(e.horner(x, c[step:], step), x, e.num(c[0]))
}

// oddPoly returns x + x*z*P(z), where z is the square of x.
func (e *emitter) oddPoly(x, z value, t table) value { return e.fma(e.mul(x, z), e.poly(z, t), x) }

// rarelyAll returns usual, but what instead gives in the lanes where cond holds.
// The code of instead runs only if there is such a lane, and must be harmless in the others.
func (e *emitter) rarelyAll(cond value, usual []value, instead func() []value) []value {
	some := cond
	if e.t.IsVector() {
		some = e.b.Do(ir.Any, cond)
	}
	return e.b.IfElse(some, ir.Unlikely, func() []value {
		results := instead()
		if e.t.IsVector() {
			for i, x := range results {
				results[i] = e.choose(cond, x, usual[i])
			}
		}
		return results
	}, func() []value { return usual })
}

// rarely is rarelyAll for one value.
func (e *emitter) rarely(cond, usual value, instead func() value) value {
	return e.rarelyAll(cond, []value{usual}, func() []value { return []value{instead()} })[0]
}
