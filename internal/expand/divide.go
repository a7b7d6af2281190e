package expand

import "github.com/weftsimd/weft/internal/ir"

// Dividing by zero gives what dividing by one does, so every rule here starts by making that so.

func (e *expander) nonzero(y ir.Value) ir.Value {
	r := e.rangeOf(y)
	switch {
	case r.UMin > 0:
		return y
	case e.target.Has(ir.MaxU, e.Type(y)) && !e.isUniform(y):
		y = e.doConst(ir.MaxU, y, 1)
	default:
		y = e.do(ir.Select, e.doConst(ir.Eq, y, 0), e.like(y, 1), y)
	}
	return e.know(y, ir.Range{Min: choose(r.Min == 0, 1, r.Min), Max: max(r.Max, 1), UMin: 1, UMax: max(r.UMax, 1)})
}

// divideSafely keeps the divide instruction from the operands on which it faults.
func (e *expander) divideSafely(a operation) ir.Value {
	x, y := e.rangeOf(a.x), e.rangeOf(a.y)
	if a.t.Elem == ir.I64 && x.FitsUnsigned(ir.I32) && y.FitsUnsigned(ir.I32) { // the narrower one is faster
		low := func(v ir.Value) ir.Value { return e.atMost(e.narrow(v, ir.I32), e.rangeOf(v).UMax) }
		return e.extend(e.do(a.op, low(a.x), low(a.y)), false, ir.I64)
	}
	if overflows := a.signed() && x.Min == a.t.Elem.Signed(a.t.Elem.SignBit()) && y.Min < 0 && y.Max >= -1; !overflows {
		return e.Do(a.op, a.x, e.nonzero(a.y))
	}
	zeroOrMinusOne := e.doConst(ir.LtU, e.doConst(ir.Add, a.y, 1), 2)
	result := e.Do(a.op, a.x, e.do(ir.Select, zeroOrMinusOne, e.like(a.y, 1), a.y))
	if a.isRemainder() {
		return result
	}
	return e.do(ir.Select, e.doConst(ir.Eq, a.y, -1), e.neg(a.x), result)
}

func (e *expander) divideBytes(a operation) ir.Value {
	if a.t.Elem != ir.I8 {
		return ir.None
	}
	a.y = e.nonzero(a.y)
	return e.inPairs(a)
}

// remainder subtracts what the quotient accounts for, unless the divide instruction is to give it.
func (e *expander) remainder(a operation) ir.Value {
	if !e.IsConst(a.y) && (!a.t.IsVector() || !e.isUniform(a.y) && e.floatToDivideIn(a) == ir.Void) {
		return ir.None
	}
	y := e.nonzero(a.y)
	q := e.do(choose(a.signed(), ir.DivS, ir.DivU), a.x, y)
	return e.do(ir.Sub, a.x, e.do(ir.Mul, q, y))
}

// divideByReciprocal divides by a uniform y with the reciprocal rounded down, which leaves the
// quotient at most one short (Barrett's reduction). That is the shortest way to a remainder, and
// the way to a 64-bit quotient, whose exact magic number would take a 128-bit division.
func (e *expander) divideByReciprocal(a operation) ir.Value {
	if e.Op(a.y) != ir.Splat || a.op == ir.DivU && a.t.Elem != ir.I64 {
		return ir.None
	}
	y := e.nonzero(a.y)
	q := e.do(ir.MulHiU, a.x, e.do(ir.DivU, e.like(y, -1), y))
	rest := e.atMost(e.do(ir.Sub, a.x, e.do(ir.Mul, q, y)), e.rangeOf(a.x).UMax)
	if a.isRemainder() {
		return e.reduceOnce(rest, y)
	}
	return e.do(ir.Sub, q, e.mask(e.do(ir.LtU, e.doConst(ir.Sub, y, 1), rest), a.t.Elem))
}

// divideMagnitudes divides signed 64-bit lanes as unsigned ones, which multiply and shift more cheaply.
func (e *expander) divideMagnitudes(a operation) ir.Value {
	if a.t.Elem != ir.I64 || !e.isUniform(a.y) {
		return ir.None
	}
	abs := func(v ir.Value) ir.Value { return e.atMost(e.do(ir.Abs, v), e.magnitude(v, true)) }
	return e.negateBy(e.do(ir.DivU, abs(a.x), abs(a.y)), e.do(ir.Xor, e.signOf(a.x), e.signOf(a.y)))
}

// divideByUniform works out a magic number at run time, in scalar code: the one with a bit more
// than the lanes have, which suits every divisor.
func (e *expander) divideByUniform(a operation) ir.Value {
	if !e.isUniform(a.y) {
		return ir.None
	}
	y := e.nonzero(e.scalar(a.y))
	d, one := e.extend(choose(a.signed(), e.do(ir.Abs, y), y), false, ir.I64), e.I64(1)
	log := e.atMost(e.do(ir.Sub, e.I64(64), e.do(ir.LeadingZeros, e.do(ir.Sub, d, one))), uint64(a.width())) // rounded up
	shift := e.atMost(e.do(ir.Sub, e.do(ir.MaxS, log, one), one), uint64(a.width()-1))
	inLanes := func(v ir.Value) ir.Value { return e.Splat(e.narrow(v, a.t.Elem), a.t.Lanes()) }
	factor := func(numerator ir.Value) ir.Value {
		return inLanes(e.do(ir.Add, e.do(ir.DivU, e.doConst(ir.Shl, numerator, a.width()), d), one))
	}
	if a.signed() {
		high := e.do(ir.Add, a.x, e.do(ir.MulHiS, a.x, factor(e.do(ir.Shl, one, shift))))
		q := e.do(ir.Sub, e.do(ir.ShrS, high, inLanes(shift)), e.signOf(a.x))
		return e.negateBy(q, e.signOf(a.y))
	}
	high := e.do(ir.MulHiU, a.x, factor(e.do(ir.Sub, e.do(ir.Shl, one, log), d)))
	if e.rangeOf(a.x).Min >= 0 {
		return e.do(ir.ShrU, e.do(ir.Add, a.x, high), inLanes(log))
	}
	return e.do(ir.ShrU, e.halfSum(a.x, high, inLanes(e.do(ir.MinS, log, one))), inLanes(shift))
}

// floatToDivideIn returns the smallest float in which a can be computed, or Void. A quotient that
// is not whole is at least 1/y from the next whole number, so rounding cannot take it there while
// x has no more bits than the float.
func (e *expander) floatToDivideIn(a operation) ir.Elem {
	switch limit := e.magnitude(a.x, a.signed()); {
	case limit < 1<<24 && a.t.Elem != ir.I64:
		return ir.F32
	case limit < smallLimit:
		return ir.F64
	}
	return ir.Void
}

func (e *expander) divideAsFloats(a operation) ir.Value {
	float := e.floatToDivideIn(a)
	if float == ir.Void {
		return ir.None
	}
	if a.y = e.nonzero(a.y); a.width() < 32 {
		return e.inPairs(a)
	}
	toFloat := choose(a.signed(), ir.IToF, ir.UToF)
	q := e.do(ir.FDiv, e.convert(toFloat, float, a.x), e.convert(toFloat, float, a.y))
	// The one signed quotient that overflows converts to the least integer, as it should.
	if a.t.Elem == ir.I32 && (a.signed() || e.rangeOf(a.x).Min >= 0) {
		return e.convert(ir.FToI, ir.I32, q)
	}
	return e.narrow(e.smallToInt(e.do(ir.Trunc, q)), a.t.Elem)
}
