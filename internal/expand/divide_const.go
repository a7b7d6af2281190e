package expand

import (
	"math/big"
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
)

// Division by a constant is multiplication by its reciprocal, rounded up, as in Granlund and
// Montgomery's "Division by Invariant Integers using Multiplication". The smaller the dividend can
// be, the fewer bits of the reciprocal it takes.

// A magic number divides: x/d is x*factor >> shift.
type magic struct {
	factor *big.Int
	shift  int64
}

// magicFor returns the magic number with the least shift, from minShift on, that divides by d all
// numbers from -below to above. For a negative one it gives one less than the quotient.
func magicFor(d, below, above uint64, minShift int64) magic {
	var power, factor, excess big.Int
	// Rounding up does most harm to the largest dividend that is just short of a multiple of d.
	harm := func(limit uint64) int {
		limit = max(limit, d-1)
		worst := new(big.Int).SetUint64(limit - (limit%d+1)%d)
		return worst.Mul(worst, &excess).CmpAbs(&power)
	}
	for shift := minShift; ; shift++ {
		power.Lsh(big.NewInt(1), uint(shift))
		factor.DivMod(power.Neg(&power), new(big.Int).SetUint64(d), &excess)
		if harm(above) < 0 && harm(below) <= 0 {
			return magic{factor.Neg(&factor), shift}
		}
	}
}

// productBits returns how many bits the product of the factor and x takes.
func (m magic) productBits(x uint64) int64 {
	return int64(new(big.Int).Mul(m.factor, new(big.Int).SetUint64(x)).BitLen())
}

// low returns the lowest 64 bits of the factor.
func (m magic) low() int64 {
	return int64(new(big.Int).And(m.factor, new(big.Int).SetUint64(ir.I64.Ones())).Uint64())
}

// constDivisor returns the magnitude of a's divisor and whether it is negative, if it is a constant.
// Zero divides as one does.
func (e *expander) constDivisor(a operation) (d uint64, negative, ok bool) {
	_, ok = e.Bits(a.y)
	return max(e.magnitude(a.y, a.signed()), 1), a.signed() && e.rangeOf(a.y).Min < 0, ok
}

func (a operation) isRemainder() bool { return a.op == ir.RemS || a.op == ir.RemU }

// divideByEasyConst handles the divisors that need no multiplication.
func (e *expander) divideByEasyConst(a operation) ir.Value {
	d, negative, ok := e.constDivisor(a)
	limit, log, powerOfTwo := e.magnitude(a.x, a.signed()), int64(bits.TrailingZeros64(d)), d&(d-1) == 0
	switch {
	case !ok:
		return ir.None
	case limit < d:
		return choose(a.isRemainder(), a.x, e.Zero(a.t))
	case d == 1 && a.isRemainder():
		return e.Zero(a.t)
	case d == 1:
		return choose(negative, e.neg(a.x), a.x)
	case powerOfTwo && a.op == ir.DivU:
		return e.doConst(ir.ShrU, a.x, log)
	case powerOfTwo && a.op == ir.RemU:
		return e.doConst(ir.And, a.x, int64(d-1))
	case powerOfTwo:
		// Adding d-1 to a negative dividend makes the shift round towards zero.
		bias := e.doConst(ir.ShrU, choose(log == 1, a.x, e.signOf(a.x)), a.width()-log)
		if a.t.IsVector() && !e.target.Has(ir.ShrU, a.t) {
			bias = e.doConst(ir.And, e.signOf(a.x), int64(d-1))
		}
		biased := e.do(ir.Add, a.x, bias)
		if a.isRemainder() {
			return e.do(ir.Sub, a.x, e.doConst(ir.And, biased, -int64(d)))
		}
		q := e.doConst(ir.ShrS, biased, log)
		return choose(negative, e.neg(q), q)
	case limit/2 < d && a.op == ir.DivU:
		return e.do(ir.Select, e.do(ir.LtU, e.like(a.x, int64(d-1)), a.x), e.like(a.x, 1), e.Zero(a.t))
	case limit/2 < d && a.op == ir.RemU:
		return e.reduceOnce(a.x, a.y)
	}
	return ir.None
}

// reduceOnce returns x modulo y, for an unsigned x below 2y. If x is below y, the difference wraps.
func (e *expander) reduceOnce(x, y ir.Value) ir.Value { return e.do(ir.MinU, x, e.do(ir.Sub, x, y)) }

// prefersLowProduct reports whether a multiplication and a shift beat a multiply-high.
func (e *expander) prefersLowProduct(t ir.Type) bool {
	return !t.IsVector() || !e.target.Has(ir.MulHiU, t) || e.target.Widens
}

func (e *expander) divideUnsignedByConst(a operation) ir.Value {
	d, _, ok := e.constDivisor(a)
	if !ok {
		return ir.None
	}
	limit := e.rangeOf(a.x).UMax
	return e.atMost(e.unsignedQuotient(a, d, limit), limit/d)
}

func (e *expander) unsignedQuotient(a operation, d, limit uint64) ir.Value {
	width := a.width()
	inHalves := func() ir.Value { return e.Bitcast(a.t.Elem, e.doConst(ir.DivU, e.halves(a.x), int64(d))) }
	fitsHalf := a.t.IsVector() && width >= 32 && e.fits(a.x, false, half(a.t.Elem))
	switch m := magicFor(d, 0, limit, 0); {
	case fitsHalf && !e.prefersLowProduct(a.t.Of(half(a.t.Elem))):
		return inHalves()
	case m.productBits(limit) <= width && e.prefersLowProduct(a.t):
		return e.doConst(ir.ShrU, e.doConst(ir.Mul, a.x, m.low()), m.shift)
	case fitsHalf:
		return inHalves()
	case !a.t.IsVector() && width < 64:
		return e.widened(a, ir.I64)
	}
	m := magicFor(d, 0, limit, width)
	// For some divisors, 255 among them, the reciprocal rounded down is as good for x+1, and needs no shift.
	if ones := a.t.Elem.Ones(); m.shift > width && limit < ones/(ones%d+1) {
		x, increment := a.x, int64(1)
		if c, ok := e.Int(e.Arg(x, 1)); ok && e.Op(x) == ir.Add {
			x, increment = e.Arg(x, 0), c+1
		}
		return e.doConst(ir.MulHiU, e.doConst(ir.Add, x, increment), int64(ones/d))
	}
	if m.productBits(1) <= width {
		return e.doConst(ir.ShrU, e.doConst(ir.MulHiU, a.x, m.low()), m.shift-width)
	}
	if zeros := int64(bits.TrailingZeros64(d)); zeros > 0 {
		return e.doConst(ir.DivU, e.atMost(e.doConst(ir.ShrU, a.x, zeros), limit>>zeros), int64(d>>zeros))
	}
	// The factor has one bit too many, which stands for adding x.
	high := e.doConst(ir.MulHiU, a.x, m.low())
	return e.doConst(ir.ShrU, e.halfSum(a.x, high, e.like(a.x, 1)), m.shift-width-1)
}

// halfSum returns (x+y) >> shift without overflow, for a y that is at most x and a shift of 1.
// It returns x for a shift of 0.
func (e *expander) halfSum(x, y, shift ir.Value) ir.Value {
	return e.do(ir.Add, e.do(ir.ShrU, e.do(ir.Sub, x, y), shift), y)
}

func (e *expander) divideSignedByConst(a operation) ir.Value {
	d, negative, ok := e.constDivisor(a)
	if !ok {
		return ir.None
	}
	width, limit := a.width(), e.magnitude(a.x, true)
	below, above := uint64(-min(e.rangeOf(a.x).Min, 0)), uint64(max(e.rangeOf(a.x).Max, 0))
	var floor ir.Value
	switch m := magicFor(d, below, above, 0); {
	case m.productBits(limit) < width && e.prefersLowProduct(a.t):
		floor = e.doConst(ir.ShrS, e.doConst(ir.Mul, a.x, m.low()), m.shift)
	case !a.t.IsVector() && width < 64:
		return e.widened(a, ir.I64)
	default:
		m = magicFor(d, below, above, width)
		high := e.doConst(ir.MulHiS, a.x, m.low())
		if m.productBits(1) == width { // the factor was read as negative
			high = e.do(ir.Add, high, a.x)
		}
		floor = e.doConst(ir.ShrS, high, m.shift-width)
	}
	// A negative dividend has been rounded down, and is one too low.
	if negative {
		return e.do(ir.Sub, e.signOf(a.x), floor)
	}
	return e.do(ir.Sub, floor, e.signOf(a.x))
}

// divisibility replaces v if it compares with zero a remainder that has no other use. Multiplying
// by the inverse of an odd d maps its multiples, and so nothing else, to the smallest numbers;
// rotating moves any low bits that an even d forbids to the top.
func (e *expander) divisibility(c *ir.Copier, v ir.Value, uses []int32) ir.Value {
	f, test := c.Src, c.Src.Op(v)
	rem := f.Arg(v, 0)
	a := operation{op: f.Op(rem), t: f.Type(rem)}
	if test != ir.Eq && test != ir.Ne || !f.Is(f.Arg(v, 1), 0) || !a.isRemainder() || uses[rem] > 1 {
		return ir.None
	}
	a.x, a.y = c.Get(f.Arg(rem, 0)), c.Get(f.Arg(rem, 1))
	d, _, ok := e.constDivisor(a)
	zeros := int64(bits.TrailingZeros64(d))
	switch {
	case !ok:
		return ir.None
	case d>>zeros == 1:
		return e.doConst(test, e.doConst(ir.And, a.x, int64(d-1)), 0)
	case a.signed():
		a.x = e.do(ir.Abs, a.x)
	}
	product := e.doConst(ir.Mul, a.x, int64(inverse(d>>zeros)))
	rotated := e.do(ir.Or, e.doConst(ir.ShrU, product, zeros), e.doConst(ir.Shl, product, a.width()-zeros))
	last := int64(a.t.Elem.Ones() / d)
	if test == ir.Eq {
		return e.doConst(ir.LtU, rotated, last+1)
	}
	return e.do(ir.LtU, e.like(rotated, last), rotated)
}

// inverse returns the number whose product with the odd d is 1 modulo 2^64, by Newton's method.
func inverse(d uint64) uint64 {
	x := d
	for x*d != 1 {
		x *= 2 - x*d
	}
	return x
}
