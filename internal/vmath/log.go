package vmath

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

func (e *emitter) log(x value) value {
	f, k := e.decompose(x, e.nan())
	return e.fma(k, e.num(math.Ln2), e.log1p(f, logPoly))
}

func (e *emitter) log2(x value) value {
	f, k := e.decompose(x, e.nan())
	return e.fma(e.log1p(f, fineLogPoly), e.num(math.Log2E), k)
}

func (e *emitter) log10(x value) value {
	f, k := e.decompose(x, e.nan())
	return e.fma(e.log1p(f, fineLogPoly), e.num(math.Log10E), e.mul(k, e.num(math.Ln2/math.Ln10)))
}

// log1p returns log(1+f), for an f from decompose. F32 uses a polynomial in f. F64 would need
// twenty terms, so it pays for a division: with s = f/(2+f), the logarithm is 2s + s³P(s²).
// Writing 2s as f - sf keeps the rounding of s out of the leading term.
func (e *emitter) log1p(f value, t table) value {
	if !e.wide() {
		return e.fma(e.mul(f, f), e.poly(f, t), f)
	}
	s := e.div(f, e.add(f, e.num(2)))
	z := e.mul(s, s)
	return e.fma(s, e.fma(z, e.poly(z, t), e.neg(f)), f)
}

// decompose returns f and k such that |x| = (1+f) 2^k, with 1+f from √½ to √2. For zero, infinity
// and NaN, f is finite and k is the logarithm. Where x is below zero, ifNegative is added to k.
func (e *emitter) decompose(x, ifNegative value) (f, k value) {
	f, k = e.decomposeNormal(x)
	parts := e.rarelyAll(e.unusual(x), []value{f, k}, func() []value {
		a, zero := e.abs(x), e.num(0)
		subnormal := e.less(a, e.twoTo(1-e.bias))
		f, k := e.decomposeNormal(e.choose(subnormal, e.mul(a, e.twoTo(e.fraction)), a))
		k = e.sub(k, e.choose(subnormal, e.num(float64(e.fraction)), zero))
		k = e.choose(e.less(a, e.inf()), k, a)
		k = e.choose(e.equal(a, zero), e.neg(e.inf()), k)
		return []value{f, e.add(k, e.choose(e.less(x, zero), ifNegative, zero))}
	})
	return parts[0], parts[1]
}

// decomposeNormal subtracts the bits of √½ from those of x, which leaves k in the exponent's place.
func (e *emitter) decomposeNormal(x value) (f, k value) {
	b, least := e.b, e.bitsOf(math.Sqrt2/2)
	var above value
	if e.wide() {
		// The bias keeps k positive, which saves a signed shift.
		above = b.DoConst(ir.Add, e.bits(x), e.bitsOf(1)-least)
		k = e.fromNatural(b.DoConst(ir.ShrU, above, e.fraction), e.bias)
	} else {
		above = b.DoConst(ir.Sub, e.bits(x), least)
		k = b.Convert(ir.IToF, ir.F32, b.DoConst(ir.ShrS, above, e.fraction))
	}
	m := b.DoConst(ir.Add, b.DoConst(ir.And, above, 1<<e.fraction-1), least)
	return e.sub(e.fromBits(m), e.num(1)), k
}
