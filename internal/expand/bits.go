package expand

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
)

func (e *expander) countZerosScalar(a operation) ir.Value {
	x := e.extend(a.x, false, ir.I32)
	if a.op == ir.LeadingZeros {
		return e.narrow(e.doConst(ir.Add, e.do(a.op, x), a.width()-32), a.t.Elem)
	}
	return e.narrow(e.do(a.op, e.doConst(ir.Or, x, 1<<a.width())), a.t.Elem)
}

// countByNibbles looks up the count for each half of a byte on its own, and combines the two.
func (e *expander) countByNibbles(a operation) ir.Value {
	if !e.target.Has(ir.Lookup, a.t) {
		return ir.None
	}
	count, combine := bits.OnesCount8, ir.Add
	if a.op != ir.PopCount {
		count, combine = choose(a.op == ir.LeadingZeros, bits.LeadingZeros8, bits.TrailingZeros8), ir.MinU
	}
	// Lookup reads only the low nibble, but gives zero for a negative byte: its number of leading zeros.
	low := a.x
	if a.op != ir.LeadingZeros && e.rangeOf(a.x).Min < 0 {
		low = e.doConst(ir.And, a.x, 0x0f)
	}
	return e.do(combine,
		e.lookup(low, func(k int) int { return count(uint8(k)) }),
		e.lookup(e.doConst(ir.ShrU, a.x, 4), func(k int) int { return count(uint8(k << 4)) }))
}

// The layout of a float32.
const (
	fractionBits32 = 23
	exponentBias32 = 127
)

// countZerosByExponent lets the conversion to float find the highest bit.
func (e *expander) countZerosByExponent(a operation) ir.Value {
	if a.t.Elem != ir.I32 {
		return ir.None
	}
	signAndExponent := func(x ir.Value) ir.Value {
		return e.doConst(ir.ShrU, e.Bitcast(ir.I32, e.convert(ir.IToF, ir.F32, x)), fractionBits32)
	}
	x := a.x
	var count ir.Value
	if a.op == ir.TrailingZeros {
		lowest := e.do(ir.And, x, e.neg(x))
		count = e.doConst(ir.Sub, e.doConst(ir.And, signAndExponent(lowest), 0xff), exponentBias32)
	} else {
		if e.rangeOf(x).UMax>>(fractionBits32+1) != 0 { // a clear bit below the highest keeps it from being rounded up
			x = e.do(ir.AndNot, x, e.doConst(ir.ShrU, x, 8))
		}
		// With the sign above it, the exponent of a negative number saturates the difference to zero.
		top := e.halves(e.like(x, exponentBias32+31))
		count = e.Bitcast(ir.I32, e.do(ir.SubSatU, top, e.halves(signAndExponent(x))))
	}
	if e.rangeOf(a.x).UMin > 0 {
		return count
	}
	return e.doConst(ir.MinU, count, 32)
}

func (e *expander) popCountByHalves(a operation) ir.Value {
	if a.t.Elem == ir.I64 && !e.fits(a.x, false, ir.I8) && e.target.Has(ir.SumBytes, a.t.Of(ir.I8)) {
		return e.Do(ir.SumBytes, e.do(ir.PopCount, e.Bitcast(ir.I8, a.x)))
	}
	counts := e.do(ir.PopCount, e.halves(a.x))
	both, shift := e.Bitcast(a.t.Elem, counts), a.width()/2
	switch {
	case e.fits(a.x, false, half(a.t.Elem)):
		return both
	case e.target.Has(ir.MulAddPairs, e.Type(counts)):
		return e.Do(ir.MulAddPairs, counts, e.like(counts, 1))
	}
	return e.doConst(ir.ShrU, e.doConst(ir.Mul, both, 1<<shift+1), shift)
}

// leadingZerosByHalves adds the count of the lower half where the upper half is zero.
func (e *expander) leadingZerosByHalves(a operation) ir.Value {
	halves, shift := e.halves(a.x), a.width()/2
	counts := e.Bitcast(a.t.Elem, e.do(ir.LeadingZeros, halves))
	empty := e.Bitcast(a.t.Elem, e.mask(e.doConst(ir.Eq, halves, 0), half(a.t.Elem)))
	return e.do(ir.Add, e.doConst(ir.ShrU, counts, shift), e.do(ir.And, counts, e.doConst(ir.ShrU, empty, shift)))
}

func (e *expander) trailingZerosByPopCount(a operation) ir.Value {
	return e.do(ir.PopCount, e.do(ir.AndNot, e.doConst(ir.Add, a.x, -1), a.x))
}

func (e *expander) byteSwap(a operation) ir.Value {
	switch {
	case a.t.Elem == ir.I8:
		return a.x
	case !a.t.IsVector():
		return e.narrow(e.doConst(ir.ShrU, e.do(ir.ByteSwap, e.extend(a.x, false, ir.I32)), 32-a.width()), a.t.Elem)
	}
	bytes := e.Bitcast(ir.I8, a.x)
	return e.Bitcast(a.t.Elem, e.Shuffle(bytes, bytes, a.t.Size(), func(k int) int { return k ^ (a.t.Elem.Size() - 1) }))
}
