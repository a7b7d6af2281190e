package expand

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// shiftOut settles shifts by nothing, and those that leave none of x's bits.
func (e *expander) shiftOut(a operation) ir.Value {
	count, last := e.rangeOf(a.y), uint64(a.width()-1)
	switch {
	case count.UMax == 0:
		return a.x
	case a.op == ir.Shl && count.UMin > last, a.op == ir.ShrU && e.rangeOf(a.x).UMax>>count.UMin == 0:
		return e.Zero(a.t)
	case a.op == ir.ShrS && count.UMin > last:
		return e.signOf(a.x)
	case a.op == ir.Shl && a.t.IsVector() && e.Is(a.y, 1):
		return e.do(ir.Add, a.x, a.x)
	}
	return ir.None
}

// shiftAnyCount gives a scalar shift a count that is plainly below the width.
func (e *expander) shiftAnyCount(a operation) ir.Value {
	last := a.width() - 1
	shift := func(count ir.Value) ir.Value { return e.Do(a.op, a.x, e.DoConst(ir.And, count, last)) }
	switch {
	case e.rangeOf(a.y).UMax <= uint64(last):
		return shift(a.y)
	case a.op == ir.ShrS:
		return shift(e.clampCount(a.y, last))
	}
	return e.do(ir.Select, e.doConst(ir.LtU, a.y, a.width()), shift(a.y), e.Zero(a.t))
}

func (e *expander) clampCount(count ir.Value, limit int64) ir.Value {
	if e.rangeOf(count).UMax <= uint64(limit) {
		return count
	}
	return e.atMost(e.doConst(ir.MinU, count, limit), uint64(limit))
}

// shiftEitherWay uses the shifts that read a signed byte of the count.
func (e *expander) shiftEitherWay(a operation) ir.Value {
	if !e.target.Has(ir.ShiftU, a.t) {
		return ir.None
	}
	count := e.clampCount(a.y, math.MaxInt8)
	if a.op != ir.Shl {
		count = e.neg(count)
	}
	return e.Do(choose(a.signed(), ir.ShiftS, ir.ShiftU), a.x, count)
}

// shiftByTable looks up a constant byte shifted by a varying count.
func (e *expander) shiftByTable(a operation) ir.Value {
	if _, isConst := e.Bits(a.x); !isConst || !e.target.Has(ir.Lookup, a.t) {
		return ir.None
	}
	a.y = e.clampCount(a.y, a.width())
	return e.byTable(a)
}

// shiftByMultiplying multiplies by a power of two, where that is a constant or can be looked up.
func (e *expander) shiftByMultiplying(a operation) ir.Value {
	if e.isUniform(a.y) || !e.target.Has(ir.Lookup, a.t) && !(e.IsConst(a.y) && e.target.Has(ir.MulHiU, a.t)) {
		return ir.None
	}
	if a.op == ir.Shl {
		return e.do(ir.Mul, a.x, e.do(ir.Shl, e.like(a.x, 1), a.y))
	}
	// The factor is 2 to the power of width-count, which does not fit if the count is zero.
	var factor ir.Value
	if e.IsConst(a.y) {
		factor = e.do(ir.ShrU, e.ConstBits(a.t, a.t.Elem.SignBit()), e.doConst(ir.Sub, a.y, 1))
	} else {
		factor = e.lookup(e.clampCount(a.y, 8), func(k int) int { return 0x100 >> k })
	}
	shifted := e.do(ir.MulHiU, a.x, factor)
	if e.rangeOf(a.y).UMin > 0 {
		return shifted
	}
	return e.do(ir.Or, shifted, e.do(ir.And, a.x, e.mask(e.doConst(ir.Eq, a.y, 0), a.t.Elem)))
}

// shiftBytesTogether shifts pairs of bytes by one count, and clears what crossed between them.
func (e *expander) shiftBytesTogether(a operation) ir.Value {
	if a.t.Elem != ir.I8 || !e.isUniform(a.y) {
		return ir.None
	}
	count, _ := e.spread(a.y, false)
	shifted := e.unpair(e.do(a.op, e.pairs(a.x), count), a.t)
	if a.op == ir.Shl && e.rangeOf(a.x).UMax <= 0xff>>e.rangeOf(a.y).UMax {
		return shifted
	}
	return e.do(ir.And, shifted, e.do(a.op, e.like(a.x, -1), a.y))
}

// shiftInPairs shifts the even and the odd lanes apart, each by its own count.
func (e *expander) shiftInPairs(a operation) ir.Value {
	if a.t.Elem != ir.I16 {
		return ir.None
	}
	x := e.pairs(a.x)
	even, odd := e.spread(a.y, false)
	switch a.op {
	case ir.Shl:
		even, odd = e.do(ir.Shl, x, even), e.do(ir.Shl, e.highHalf(x), odd)
	case ir.ShrU:
		even, odd = e.do(ir.ShrU, e.lowHalf(x), even), e.do(ir.ShrU, x, odd)
	default:
		extended, _ := e.spread(a.x, true)
		even, odd = e.do(ir.ShrS, extended, even), e.do(ir.ShrS, x, odd)
	}
	return e.merge(a.t, even, odd, false)
}

// shiftSigned makes an arithmetic shift from a logical one.
func (e *expander) shiftSigned(a operation) ir.Value {
	last := a.width() - 1
	c, isConst := e.Int(a.y)
	switch {
	case isConst && c == last:
		return e.mask(e.doConst(ir.LtS, a.x, 0), a.t.Elem)
	case isConst && a.t.Elem == ir.I64 && e.fits(a.x, true, ir.I32):
		return e.Bitcast(ir.I64, e.doConst(ir.ShrS, e.halves(a.x), c))
	case e.isUniform(a.y):
		// Flipping the bit that the sign has moved to, and subtracting it, spreads the sign upwards.
		count := e.clampCount(a.y, last)
		sign := e.do(ir.ShrU, e.ConstBits(a.t, a.t.Elem.SignBit()), count)
		return e.do(ir.Sub, e.do(ir.Xor, e.do(ir.ShrU, a.x, count), sign), sign)
	}
	sign := e.signOf(a.x)
	return e.do(ir.Xor, e.do(ir.ShrU, e.do(ir.Xor, a.x, sign), a.y), sign)
}

// maskOnce merges a constant mask with the one that a shift of bytes has left.
func (e *expander) maskOnce(a operation) ir.Value {
	if !e.IsConst(a.y) || e.Op(a.x) != ir.And || !e.IsConst(e.Arg(a.x, 1)) {
		return ir.None
	}
	return e.Do(ir.And, e.Arg(a.x, 0), e.Do(ir.And, e.Arg(a.x, 1), a.y))
}

// rotateBytes shuffles, where two shifts make a rotation by whole bytes.
func (e *expander) rotateBytes(a operation) ir.Value {
	of, by, ok := e.Rotation(a.x, a.y)
	if !ok || by%8 != 0 {
		return ir.None
	}
	size, bytes := a.t.Elem.Size(), e.Bitcast(ir.I8, of)
	return e.Bitcast(a.t.Elem, e.Shuffle(bytes, bytes, a.t.Size(), func(k int) int { return k - k%size + (k+size-int(by)/8)%size }))
}
