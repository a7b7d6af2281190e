package weft

import "github.com/weftsimd/weft/internal/ir"

func (x Vec[T, N]) unary(op ir.Op) Vec[T, N] { return Vec[T, N]{v: x.v.do(op)} }

func (x Vec[T, N]) binary(op ir.Op, y Vec[T, N]) Vec[T, N] { return Vec[T, N]{v: x.v.do(op, y.v)} }

func (x Vec[T, N]) compare(op ir.Op, y Vec[T, N]) Mask[N] { return Mask[N]{v: x.v.do(op, y.v)} }

// Add returns x + y.
func (x Vec[T, N]) Add(y Vec[T, N]) Vec[T, N] { return x.binary(opFor[T](ir.Add, ir.Add, ir.FAdd), y) }

// Sub returns x - y.
func (x Vec[T, N]) Sub(y Vec[T, N]) Vec[T, N] { return x.binary(opFor[T](ir.Sub, ir.Sub, ir.FSub), y) }

// Mul returns x * y. Without [Fast] it is never fused with an addition.
func (x Vec[T, N]) Mul(y Vec[T, N]) Vec[T, N] { return x.binary(opFor[T](ir.Mul, ir.Mul, ir.FMul), y) }

// Div returns x / y. For integers, it panics if any lane of y is zero.
func (x Vec[T, N]) Div(y Vec[T, N]) Vec[T, N] {
	if !isFloat[T]() {
		y.Eq(y.Const(0)).forbid(trapDivide, 0)
	}
	return x.binary(opFor[T](ir.DivS, ir.DivU, ir.FDiv), y)
}

// Neg returns -x.
func (x Vec[T, N]) Neg() Vec[T, N] {
	if isFloat[T]() {
		return x.unary(ir.FNeg)
	}
	return x.Const(0).Sub(x)
}

// Abs returns the absolute value of x. That of the least signed integer is itself.
func (x Vec[T, N]) Abs() Vec[T, N] {
	if !isSigned[T]() {
		return x
	}
	return x.unary(choose(isFloat[T](), ir.FAbs, ir.Abs))
}

// Sign returns 1 where x is above zero, -1 where it is below, and x where it is zero or NaN.
func (x Vec[T, N]) Sign() Vec[T, N] {
	zero, one := x.Const(0), x.Const(1)
	switch {
	case isFloat[T]():
		return Select(x.Gt(zero), one, Select(x.Lt(zero), one.Neg(), x))
	case isSigned[T]():
		return x.Min(one).Max(one.Neg())
	}
	return x.Min(one)
}

// Min returns Go's min(x, y), in which NaN wins and -0 is less than 0.
// Where that does not matter, Select(x.Lt(y), x, y) is quicker for floats on amd64.
func (x Vec[T, N]) Min(y Vec[T, N]) Vec[T, N] {
	return x.binary(opFor[T](ir.MinS, ir.MinU, ir.FMin), y)
}

// Max returns Go's max(x, y). See [Vec.Min].
func (x Vec[T, N]) Max(y Vec[T, N]) Vec[T, N] {
	return x.binary(opFor[T](ir.MaxS, ir.MaxU, ir.FMax), y)
}

// Eq returns x == y.
func (x Vec[T, N]) Eq(y Vec[T, N]) Mask[N] { return x.compare(opFor[T](ir.Eq, ir.Eq, ir.FEq), y) }

// Ne returns x != y, which alone among the comparisons is true of a NaN.
func (x Vec[T, N]) Ne(y Vec[T, N]) Mask[N] { return x.compare(opFor[T](ir.Ne, ir.Ne, ir.FNe), y) }

// Lt returns x < y. The unordered comparisons, which are true of a NaN, are the complements of
// the ordered ones: x.Ge(y).Not() is "less or unordered".
func (x Vec[T, N]) Lt(y Vec[T, N]) Mask[N] { return x.compare(opFor[T](ir.LtS, ir.LtU, ir.FLt), y) }

// Le returns x <= y.
func (x Vec[T, N]) Le(y Vec[T, N]) Mask[N] { return x.compare(opFor[T](ir.LeS, ir.LeU, ir.FLe), y) }

// Gt returns x > y.
func (x Vec[T, N]) Gt(y Vec[T, N]) Mask[N] { return y.Lt(x) }

// Ge returns x >= y.
func (x Vec[T, N]) Ge(y Vec[T, N]) Mask[N] { return y.Le(x) }

// Select returns x where m is true, and y elsewhere. Both have been computed, panics included.
func Select[T Number, N Width](m Mask[N], x, y Vec[T, N]) Vec[T, N] {
	return Vec[T, N]{v: m.v.do(ir.Select, x.v, y.v)}
}
