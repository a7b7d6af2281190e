package weft

import "github.com/weftsimd/weft/internal/ir"

// Convert returns Go's U(x) in each lane, so it also widens and narrows. As in Go, a float that is
// out of the range of an integer U gives an unspecified value.
func Convert[U, T Number, N Width](x Vec[T, N]) Vec[U, N] {
	from, to := elemOf[T](), elemOf[U]()
	return Vec[U, N]{v: x.v.then(func(b *ir.Builder, x ir.Value) ir.Value {
		switch {
		case from.IsFloat() && to.IsFloat():
			return b.Convert(ir.FConv, to, x)
		case from.IsFloat():
			return floatToInt(b, to, isSigned[U](), x)
		case to.IsFloat() && from < ir.I32:
			return b.Convert(ir.IToF, to, b.Convert(extension[T](), ir.I32, x))
		case to.IsFloat():
			return b.Convert(choose(isSigned[T](), ir.IToF, ir.UToF), to, x)
		}
		return b.Resize(extension[T](), to, x)
	})}
}

func floatToInt(b *ir.Builder, to ir.Elem, signed bool, x ir.Value) ir.Value {
	if to < ir.I32 {
		return b.Convert(ir.Narrow, to, b.Convert(ir.FToI, ir.I32, x))
	}
	if signed {
		return b.Convert(ir.FToI, to, x)
	}
	// The IR converts only to signed integers, so the upper half of the range is moved down first.
	half := b.ConstFloat(b.Type(x), float64(to.SignBit()))
	upper := b.DoConst(ir.Xor, b.Convert(ir.FToI, to, b.Do(ir.FSub, x, half)), int64(to.SignBit()))
	return b.Do(ir.Select, b.Do(ir.FLt, x, half), b.Convert(ir.FToI, to, x), upper)
}

// ConvertSat returns the U that is nearest to each lane of x.
func ConvertSat[U, T Integer, N Width](x Vec[T, N]) Vec[U, N] {
	if least := leastOf[U](); int64(least) > int64(leastOf[T]()) {
		x = x.Max(x.Const(T(least)))
	}
	if most := ^leastOf[U](); uint64(most) < uint64(^leastOf[T]()) {
		x = x.Min(x.Const(T(most)))
	}
	return Convert[U](x)
}

// Pack returns the lanes of x followed by those of y, each as the nearest U.
func Pack[U, T Integer, N Half[W], W Width](x, y Vec[T, N]) Vec[U, W] {
	return ConvertSat[U](Concat[T, N, W](x, y))
}

// Bitcast returns the bytes of x as N lanes of U, which must take as many. Lanes are little-endian.
func Bitcast[U Number, N Width, T Number, M Width](x Vec[T, M]) Vec[U, N] {
	from, to := x.irType(), Vec[U, N]{}.irType()
	if from.Size() != to.Size() {
		misused("Bitcast from %d bytes to %d", from.Size(), to.Size())
	}
	return Vec[U, N]{v: x.v.then(func(b *ir.Builder, x ir.Value) ir.Value { return b.Bitcast(to.Elem, x) })}
}
