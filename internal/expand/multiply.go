package expand

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A term is a power of two that is added or subtracted.
type term struct {
	shift int64
	op    ir.Op
}

// termsOf writes c, an elem, with the fewest terms, in the room given. One that is added comes first, if there is any.
func termsOf(terms []term, c ir.Bits, elem ir.Elem) []term {
	for shift := range int64(elem.Bits()) {
		switch digits := c >> shift & 3; {
		case digits == 1:
			terms, c = slices.Insert(terms, 0, term{shift, ir.Add}), c-1<<shift
		case digits == 3:
			terms, c = append(terms, term{shift, ir.Sub}), c+1<<shift
		}
		c &= elem.Ones()
	}
	return terms
}

// mulCost returns about how many simple instructions a multiplication by a constant is worth.
func (e *expander) mulCost(a operation) int {
	switch {
	case !a.t.IsVector(), e.shortMul(a) != ir.Invalid, a.t.Elem == ir.I16:
		return 1
	case e.target.Has(ir.Mul, a.t):
		return 2
	}
	return 5
}

// mulByShifts multiplies by a constant with shifts and adds, where those cost no more.
func (e *expander) mulByShifts(a operation) ir.Value {
	c, ok := e.Bits(a.y)
	if !ok {
		return ir.None
	}
	// Each change from one bit to the next is at least half a term, and each term but one costs an addition.
	if changes := bits.OnesCount64((c ^ c<<1) & a.t.Elem.Ones()); changes > 2*(e.mulCost(a)+1) {
		return ir.None
	}
	terms, cost := termsOf(make([]term, 0, 32), c, a.t.Elem), 0
	for i, t := range terms {
		if i > 0 || t.op == ir.Sub {
			cost++
		}
		if t.shift > 0 {
			cost += choose(t.shift == 1 || e.target.Has(ir.Shl, a.t), 1, 2)
		}
	}
	if len(terms) > 1 && cost > e.mulCost(a) || cost > 1 && terms[0].op == ir.Sub && e.mulCost(a) == 1 {
		return ir.None
	}
	sum := e.Zero(a.t)
	for _, t := range terms {
		sum = e.do(t.op, sum, e.doConst(ir.Shl, a.x, t.shift))
	}
	return sum
}

// shortMul returns the one instruction that multiplies a's operands because they are small, if any does.
func (e *expander) shortMul(a operation) ir.Op {
	x, y := e.rangeOf(a.x), e.rangeOf(a.y)
	switch elem := a.t.Elem; {
	case elem == ir.I8 && e.isUniform(a.y) && x.UMax*y.UMax <= math.MaxUint8 && !e.target.Has(ir.Mul, a.t):
		return ir.Mul
	case elem == ir.I32 && x.FitsSigned(ir.I16) && y.FitsSigned(ir.I16) && (x.Min >= 0 || y.Min >= 0 || e.isUniform(a.y)) &&
		e.target.Has(ir.MulAddPairs, a.t.Of(ir.I16)):
		return ir.MulAddPairs
	case elem == ir.I64 && x.FitsUnsigned(ir.I32) && y.FitsUnsigned(ir.I32) && e.target.Has(ir.MulWideU, a.t):
		return ir.MulWideU
	case elem == ir.I64 && x.FitsSigned(ir.I32) && y.FitsSigned(ir.I32) && e.target.Has(ir.MulWideS, a.t):
		return ir.MulWideS
	}
	return ir.Invalid
}

func (e *expander) mulShortOperands(a operation) ir.Value {
	switch op := e.shortMul(a); op {
	case ir.Invalid:
		return ir.None
	case ir.Mul: // nothing carries from one byte of a pair to the other
		y, _ := e.spread(a.y, false)
		return e.unpair(e.do(ir.Mul, e.pairs(a.x), y), a.t)
	case ir.MulAddPairs: // the product of the upper halves must be zero
		if e.rangeOf(a.x).Min < 0 {
			a.y = e.lowHalf(a.y)
		}
		return e.Do(op, e.halves(a.x), e.halves(a.y))
	default:
		return e.do(op, e.unmasked(a.x), e.unmasked(a.y))
	}
}

// unmasked returns a value with the same lower halves as x, an I64, without clearing the upper ones.
func (e *expander) unmasked(x ir.Value) ir.Value {
	if e.Op(x) == ir.And && e.Is(e.Arg(x, 1), math.MaxUint32) {
		return e.Arg(x, 0)
	}
	return x
}

func (e *expander) mulBytes(a operation) ir.Value {
	if a.t.Elem != ir.I8 {
		return ir.None
	}
	x := e.pairs(a.x)
	yEven, yOdd := e.spread(a.y, false)
	if !e.isUniform(a.y) {
		yEven = e.pairs(a.y) // its upper half does not reach the lower half of the product
	}
	return e.merge(a.t, e.do(ir.Mul, x, yEven), e.do(ir.Mul, e.highHalf(x), yOdd), true)
}

// mulWideByZero lets the schoolbook rules below drop the partial products of halves that are zero.
func (e *expander) mulWideByZero(a operation) ir.Value {
	return choose(e.Is(a.x, 0) || e.Is(a.y, 0), e.Zero(a.t), ir.None)
}

func (e *expander) upper32(x ir.Value) ir.Value { return e.doConst(ir.ShrU, x, 32) }

func (e *expander) mulByHalves(a operation) ir.Value {
	cross := e.do(ir.Add, e.do(ir.MulWideU, e.upper32(a.x), a.y), e.do(ir.MulWideU, a.x, e.upper32(a.y)))
	if e.isUniform(a.y) && !e.fits(a.x, false, ir.I32) && !e.fits(a.y, false, ir.I32) && !e.hasHighProducts {
		// With the halves of y exchanged, one multiplication of halves makes both cross products.
		exchanged := e.do(ir.Or, e.upper32(a.y), e.doConst(ir.Shl, a.y, 32))
		both := e.Bitcast(ir.I64, e.Do(ir.Mul, e.Bitcast(ir.I32, a.x), e.Bitcast(ir.I32, exchanged)))
		return e.do(ir.Add, e.do(ir.MulWideU, a.x, a.y), e.highHalf(e.do(ir.Add, both, e.doConst(ir.Shl, both, 32))))
	}
	return e.do(ir.Add, e.do(ir.MulWideU, a.x, a.y), e.doConst(ir.Shl, cross, 32))
}

func (e *expander) mulHighScalar(a operation) ir.Value {
	wide := max(double(a.t.Elem), ir.I32)
	product := e.do(ir.Mul, e.extend(a.x, a.signed(), wide), e.extend(a.y, a.signed(), wide))
	return e.narrow(e.doConst(ir.ShrU, product, a.width()), a.t.Elem)
}

func (e *expander) mulHighInPairs(a operation) ir.Value {
	var even, odd ir.Value
	switch a.t.Elem {
	case ir.I8:
		xEven, xOdd := e.spread(a.x, a.signed())
		yEven, yOdd := e.spread(a.y, a.signed())
		even, odd = e.do(ir.Mul, xEven, yEven), e.do(ir.Mul, xOdd, yOdd)
	case ir.I32:
		op, x, y := choose(a.signed(), ir.MulWideS, ir.MulWideU), e.pairs(a.x), e.pairs(a.y)
		even, odd = e.do(op, x, y), e.do(op, e.upper32(x), choose(e.isUniform(a.y), y, e.upper32(y)))
	default:
		return ir.None
	}
	return e.merge(a.t, e.doConst(ir.ShrU, even, a.width()), odd, false)
}

// mulHighByHalves adds the partial products in an order in which no sum overflows.
func (e *expander) mulHighByHalves(a operation) ir.Value {
	xHigh, yHigh := e.upper32(a.x), e.upper32(a.y)
	first := e.do(ir.Add, e.do(ir.MulWideU, xHigh, a.y), e.upper32(e.do(ir.MulWideU, a.x, a.y)))
	second := e.do(ir.Add, e.do(ir.MulWideU, a.x, yHigh), e.lowHalf(first))
	return e.do(ir.Add, e.do(ir.Add, e.do(ir.MulWideU, xHigh, yHigh), e.upper32(first)), e.upper32(second))
}

// mulHighSigned corrects the unsigned product, in which a negative operand counts 2^width too much.
func (e *expander) mulHighSigned(a operation) ir.Value {
	excess := e.do(ir.Add, e.do(ir.And, e.signOf(a.x), a.y), e.do(ir.And, e.signOf(a.y), a.x))
	return e.do(ir.Sub, e.do(ir.MulHiU, a.x, a.y), excess)
}
