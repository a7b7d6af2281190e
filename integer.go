package weft

import "github.com/weftsimd/weft/internal/ir"

// Rem returns x % y. It panics if any lane of y is zero.
func Rem[T Integer, N Width](x, y Vec[T, N]) Vec[T, N] {
	y.Eq(y.Const(0)).forbid(trapDivide, 0)
	return x.binary(choose(isSigned[T](), ir.RemS, ir.RemU), y)
}

// And returns x & y.
func And[T Integer, N Width](x, y Vec[T, N]) Vec[T, N] { return x.binary(ir.And, y) }

// Or returns x | y.
func Or[T Integer, N Width](x, y Vec[T, N]) Vec[T, N] { return x.binary(ir.Or, y) }

// Xor returns x ^ y.
func Xor[T Integer, N Width](x, y Vec[T, N]) Vec[T, N] { return x.binary(ir.Xor, y) }

// AndNot returns x &^ y.
func AndNot[T Integer, N Width](x, y Vec[T, N]) Vec[T, N] { return x.binary(ir.AndNot, y) }

// Not returns ^x.
func Not[T Integer, N Width](x Vec[T, N]) Vec[T, N] { return Xor(x, x.Const(^T(0))) }

// Shl returns x << n. As in Go, n may pass the width of T, and a negative one panics.
func Shl[T Integer, N Width](x, n Vec[T, N]) Vec[T, N] { return shift(ir.Shl, x, n) }

// Shr returns x >> n, which keeps the sign of a signed x. See [Shl].
func Shr[T Integer, N Width](x, n Vec[T, N]) Vec[T, N] {
	return shift(choose(isSigned[T](), ir.ShrS, ir.ShrU), x, n)
}

func shift[T Integer, N Width](op ir.Op, x, n Vec[T, N]) Vec[T, N] {
	if isSigned[T]() {
		n.Lt(n.Const(0)).forbid(trapShift, -1)
	}
	return x.binary(op, n)
}

// leastOf returns the least T. Its complement is the greatest.
func leastOf[T Integer]() T { return choose(isSigned[T](), T(elemOf[T]().SignBit()), 0) }

// AddSat returns x + y, or the nearest T if that does not fit.
func AddSat[T Integer, N Width](x, y Vec[T, N]) Vec[T, N] {
	switch {
	case elemOf[T]() <= ir.I16:
		return x.binary(choose(isSigned[T](), ir.AddSatS, ir.AddSatU), y)
	case !isSigned[T]():
		return x.Min(Not(y)).Add(y)
	}
	sum := x.Add(y)
	return saturate(x, sum, AndNot(Xor(x, sum), Xor(x, y)))
}

// SubSat returns x - y, or the nearest T if that does not fit.
func SubSat[T Integer, N Width](x, y Vec[T, N]) Vec[T, N] {
	switch {
	case elemOf[T]() <= ir.I16:
		return x.binary(choose(isSigned[T](), ir.SubSatS, ir.SubSatU), y)
	case !isSigned[T]():
		return x.Max(y).Sub(y)
	}
	difference := x.Sub(y)
	return saturate(x, difference, And(Xor(x, difference), Xor(x, y)))
}

// saturate returns result, or the extreme with x's sign where wrapped is negative.
func saturate[T Integer, N Width](x, result, wrapped Vec[T, N]) Vec[T, N] {
	zero, least := x.Const(0), x.Const(leastOf[T]())
	return Select(wrapped.Lt(zero), Select(x.Lt(zero), least, Not(least)), result)
}

// Avg returns (x + y + 1) >> 1, computed without overflow.
func Avg[T Integer, N Width](x, y Vec[T, N]) Vec[T, N] {
	bias := x.Const(leastOf[T]())
	return Xor(Xor(x, bias).binary(ir.AvgU, Xor(y, bias)), bias)
}

// MulHigh returns the upper half of the full product of x and y.
func MulHigh[T Integer, N Width](x, y Vec[T, N]) Vec[T, N] {
	return x.binary(choose(isSigned[T](), ir.MulHiS, ir.MulHiU), y)
}

// MulAddPairs returns the vector whose lane k is x[2k]*y[2k] + x[2k+1]*y[2k+1], computed in int32.
func MulAddPairs[N Twice[H], H Width](x, y Vec[int16, N]) Vec[int32, H] {
	return Vec[int32, H]{v: x.v.with(y.v, func(b *ir.Builder, x, y ir.Value) ir.Value {
		if lanesOf[H]() == 1 {
			return b.Extract(b.Do(ir.MulAddPairs, b.Concat(x, x), b.Concat(y, y)), 0)
		}
		return b.Do(ir.MulAddPairs, x, y)
	})}
}

// LeadingZeros returns the number of zero bits above the highest one, which is T's width for 0.
func LeadingZeros[T Integer, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.LeadingZeros) }

// TrailingZeros returns the number of zero bits below the lowest one, which is T's width for 0.
func TrailingZeros[T Integer, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.TrailingZeros) }

// OnesCount returns the number of one bits: the population count.
func OnesCount[T Integer, N Width](x Vec[T, N]) Vec[T, N] { return x.unary(ir.PopCount) }

// ReverseBytes returns x with the bytes of each lane in the opposite order.
func ReverseBytes[T Integer, N Width](x Vec[T, N]) Vec[T, N] {
	if elemOf[T]() == ir.I8 {
		return x
	}
	return x.unary(ir.ByteSwap)
}
