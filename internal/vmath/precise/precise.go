// Package precise computes elementary functions slowly, to any precision, from their series.
// It is what vmath's polynomials are fitted to, and what its results are measured against.
//
// Arguments are finite and inside the function's domain. A result has its argument's precision,
// of which the last 20 bits may be wrong.
package precise

import (
	"math/big"
	"sync"
)

// A Real is a number that is never changed once it is made.
type Real = *big.Float

// New returns x with that many bits of precision.
func New(x float64, bits uint) Real { return new(big.Float).SetPrec(bits).SetFloat64(x) }

// Round returns x with that many bits of precision.
func Round(x Real, bits uint) Real { return new(big.Float).SetPrec(bits).Set(x) }

// Add returns x+y. Like the other arithmetic, it has the greater of its operands' precisions.
func Add(x, y Real) Real { return new(big.Float).Add(x, y) }

// Sub returns x-y.
func Sub(x, y Real) Real { return new(big.Float).Sub(x, y) }

// Mul returns x*y.
func Mul(x, y Real) Real { return new(big.Float).Mul(x, y) }

// Quo returns x/y.
func Quo(x, y Real) Real { return new(big.Float).Quo(x, y) }

// Neg returns -x.
func Neg(x Real) Real { return new(big.Float).Neg(x) }

// Abs returns |x|.
func Abs(x Real) Real { return new(big.Float).Abs(x) }

// Sqrt returns the square root of x.
func Sqrt(x Real) Real { return new(big.Float).Sqrt(x) }

// Scale returns x*2^n.
func Scale(x Real, n int) Real { return new(big.Float).SetMantExp(x, n) }

// Int returns n with 64 bits of precision.
func Int(n int) Real { return new(big.Float).SetInt64(int64(n)) }

var one = Int(1)

// constantBits is enough to reduce the largest float64 by π with hundreds of bits to spare.
const constantBits = 1600

var (
	pi  = sync.OnceValue(func() Real { return Scale(Atan(New(1, constantBits)), 2) })
	ln2 = sync.OnceValue(func() Real { return Scale(Atanh(Quo(New(1, constantBits), Int(3))), 1) })
)

// Pi returns π.
func Pi(bits uint) Real { return Round(pi(), bits) }

// Ln2 returns the natural logarithm of 2.
func Ln2(bits uint) Real { return Round(ln2(), bits) }

// series sums from first on, where term k is the one before times x*ratio(k), until terms stop counting.
func series(first, x Real, ratio func(k int) (num, den int)) Real {
	sum, term := Round(first, x.Prec()), Round(first, x.Prec())
	var small, product big.Float
	for k := 1; term.Sign() != 0 && term.MantExp(nil) > sum.MantExp(nil)-int(x.Prec()); k++ {
		num, den := ratio(k)
		product.Mul(term, x)
		if num != 1 {
			product.Mul(&product, small.SetInt64(int64(num)))
		}
		sum.Add(sum, term.Quo(&product, small.SetInt64(int64(den))))
	}
	return sum
}

// divide returns the integer nearest to x/unit, and what is left of x.
func divide(x, unit Real) (*big.Int, Real) {
	n, _ := Add(Quo(x, unit), big.NewFloat(0.5*float64(x.Sign()))).Int(nil)
	return n, Round(Sub(x, Mul(unit, new(big.Float).SetInt(n))), x.Prec())
}

// Expm1 returns e^x - 1.
func Expm1(x Real) Real {
	if Abs(x).Cmp(one) > 0 {
		return Sub(Exp(x), one)
	}
	return series(x, x, func(k int) (int, int) { return 1, k + 1 })
}

// Exp returns e^x. Far outside the range of a float64 it only returns something else as far outside.
func Exp(x Real) Real {
	const far = 1 << 13
	if Abs(x).Cmp(Int(far)) > 0 {
		return Scale(New(1, x.Prec()), far*x.Sign())
	}
	n, r := divide(x, Ln2(x.Prec()))
	return Scale(Add(Expm1(r), one), int(n.Int64()))
}

// Exp2 returns 2^x.
func Exp2(x Real) Real { return Exp(Mul(x, Ln2(x.Prec()))) }

// Tanh returns the hyperbolic tangent of x.
func Tanh(x Real) Real {
	grown := Expm1(Scale(x, 1))
	return Quo(grown, Add(grown, Int(2)))
}

func oddRatio(k int) (num, den int) { return 2*k - 1, 2*k + 1 }

// Atanh returns the inverse hyperbolic tangent of x, which should be small.
func Atanh(x Real) Real { return series(x, Mul(x, x), oddRatio) }

// Log returns the natural logarithm of x.
func Log(x Real) Real {
	k := Mul(x, big.NewFloat(0.7)).MantExp(nil)
	m := Scale(x, -k)
	return Add(Mul(Int(k), Ln2(x.Prec())), Scale(Atanh(Quo(Sub(m, one), Add(m, one))), 1))
}

// Log2 returns the binary logarithm of x.
func Log2(x Real) Real { return Quo(Log(x), Ln2(x.Prec())) }

// Log10 returns the decimal logarithm of x.
func Log10(x Real) Real { return Quo(Log(x), Log(New(10, x.Prec()))) }

// Pow returns x^y. If x is negative, y is an integer.
func Pow(x, y Real) Real {
	power := Exp(Mul(y, Log(Abs(x))))
	if x.Sign() < 0 && !Scale(y, -1).IsInt() {
		return Neg(power)
	}
	return power
}

// sine returns the sine of x plus that many quarter turns.
func sine(x Real, quarters int64) Real {
	n, r := divide(x, Scale(pi(), -1))
	n.Add(n, big.NewInt(quarters))
	first, power := r, 1
	if n.Bit(0) == 1 {
		first, power = one, 0
	}
	if n.Bit(1) == 1 {
		first = Neg(first)
	}
	return series(first, Neg(Mul(r, r)), func(k int) (int, int) { return 1, (2*k + power - 1) * (2*k + power) })
}

// Sin returns the sine of x.
func Sin(x Real) Real { return sine(x, 0) }

// Cos returns the cosine of x.
func Cos(x Real) Real { return sine(x, 1) }

// Tan returns the tangent of x.
func Tan(x Real) Real { return Quo(Sin(x), Cos(x)) }

// Hypot returns the length of (x, y).
func Hypot(x, y Real) Real { return Sqrt(Add(Mul(x, x), Mul(y, y))) }

// Atan returns the arctangent of x. It halves the angle until the series is quick.
func Atan(x Real) Real {
	if x.Sign() != 0 && x.MantExp(nil) > -3 {
		return Scale(Atan(Quo(x, Add(Hypot(x, one), one))), 1)
	}
	return series(x, Neg(Mul(x, x)), oddRatio)
}

// Atan2 returns the angle of the point (x, y), which is not the origin.
func Atan2(y, x Real) Real {
	var angle Real
	switch x.Sign() {
	case 1:
		return Atan(Quo(y, x))
	case 0:
		angle = Scale(Pi(y.Prec()), -1)
	default:
		angle = Sub(Pi(y.Prec()), Atan(Abs(Quo(y, x))))
	}
	if y.Signbit() {
		return Neg(angle)
	}
	return angle
}

func otherLeg(x Real) Real { return Sqrt(Mul(Sub(one, x), Add(one, x))) }

// Asin returns the arcsine of x.
func Asin(x Real) Real { return Atan2(x, otherLeg(x)) }

// Acos returns the arccosine of x.
func Acos(x Real) Real { return Atan2(otherLeg(x), x) }

// Erf returns the error function of x, by the series whose terms all have one sign.
func Erf(x Real) Real {
	square := Mul(x, x)
	if square.Cmp(Int(int(x.Prec()))) > 0 {
		return New(float64(x.Sign()), x.Prec())
	}
	sum := series(x, Scale(square, 1), func(k int) (int, int) { return 1, 2*k + 1 })
	return Quo(Scale(sum, 1), Mul(Exp(square), Sqrt(Pi(x.Prec()))))
}
