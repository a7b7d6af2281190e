package weft

import "github.com/weftsimd/weft/internal/ir"

// Floor returns the greatest integer that is not above x.
func Floor[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Floor) }

// Ceil returns the least integer that is not below x.
func Ceil[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Ceil) }

// Trunc returns x rounded towards zero.
func Trunc[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Trunc) }

// RoundToEven returns the nearest integer, and the even one of two.
func RoundToEven[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.RoundEven) }

// Round returns the nearest integer, and of two the one further from zero.
func Round[T Float, N Width](x Vec[T, N]) Vec[T, N] {
	whole := Trunc(x)
	return Select(x.Sub(whole).Abs().Ge(x.Const(0.5)), whole.Add(Copysign(x.Const(1), x)), whole)
}

// Copysign returns the magnitude of x with the sign of sign.
func Copysign[T Float, N Width](x, sign Vec[T, N]) Vec[T, N] {
	return Vec[T, N]{v: x.v.with(sign.v, func(b *ir.Builder, x, sign ir.Value) ir.Value {
		t := b.Type(x).AsInt()
		bit := b.ConstBits(t, t.Elem.SignBit())
		return b.Bitcast(elemOf[T](), b.Do(ir.Or, b.Do(ir.AndNot, b.Bitcast(t.Elem, x), bit), b.Do(ir.And, b.Bitcast(t.Elem, sign), bit)))
	})}
}

// Unordered reports where x or y is NaN.
func Unordered[T Float, N Width](x, y Vec[T, N]) Mask[N] { return x.Ne(x).Or(y.Ne(y)) }

// FMA returns x*y + z, rounded once.
func FMA[T Float, N Width](x, y, z Vec[T, N]) Vec[T, N] {
	return Vec[T, N]{v: x.v.do(ir.FMA, y.v, z.v)}
}

// Sqrt returns the square root of x.
func Sqrt[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.FSqrt) }

// Recip returns 1/x, which with [Fast] may be 4 ULP off.
func Recip[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.Const(1).Div(x) }

// RecipSqrt returns 1/Sqrt(x), which with [Fast] may be 4 ULP off.
func RecipSqrt[T Float, N Width](x Vec[T, N]) Vec[T, N] { return Recip(Sqrt(x)) }

// Exp returns e to the power x, to within 4 ULP.
func Exp[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Exp) }

// Exp2 returns 2 to the power x, to within 4 ULP.
func Exp2[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Exp2) }

// Log returns the natural logarithm of x, to within 4 ULP.
func Log[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Log) }

// Log2 returns the binary logarithm of x, to within 4 ULP.
func Log2[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Log2) }

// Log10 returns the decimal logarithm of x, to within 4 ULP.
func Log10[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Log10) }

// Pow returns x to the power y, to within 4 ULP.
func Pow[T Float, N Width](x, y Vec[T, N]) Vec[T, N] { return x.binary(ir.Pow, y) }

// Sin returns the sine of x radians, to within 4 ULP.
func Sin[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Sin) }

// Cos returns the cosine of x radians, to within 4 ULP.
func Cos[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Cos) }

// Tan returns the tangent of x radians, to within 4 ULP.
func Tan[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Tan) }

// Asin returns the arcsine of x, to within 4 ULP.
func Asin[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Asin) }

// Acos returns the arccosine of x, to within 4 ULP.
func Acos[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Acos) }

// Atan returns the arctangent of x, to within 4 ULP.
func Atan[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Atan) }

// Atan2 returns the angle of the point (x, y), to within 4 ULP.
func Atan2[T Float, N Width](y, x Vec[T, N]) Vec[T, N] { return y.binary(ir.Atan2, x) }

// Tanh returns the hyperbolic tangent of x, to within 4 ULP.
func Tanh[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Tanh) }

// Erf returns the error function of x, to within 4 ULP.
func Erf[T Float, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.Erf) }

// Hypot returns the length of the vector (x, y), to within 4 ULP.
func Hypot[T Float, N Width](x, y Vec[T, N]) Vec[T, N] { return x.binary(ir.Hypot, y) }
