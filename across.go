package weft

import "github.com/weftsimd/weft/internal/ir"

// Splat returns the vector that has x in every lane.
func Splat[N Width, T Number](x Val[T]) Vec[T, N] { return Vec[T, N]{v: splat[N](x.v)} }

func splat[N Width](x value) value {
	return x.then(func(b *ir.Builder, x ir.Value) ir.Value { return b.Splat(x, lanesOf[N]()) })
}

func checkLane(k, lanes int) {
	if k < 0 || k >= lanes {
		misused("there is no lane %d among %d", k, lanes)
	}
}

// Lane returns lane k of x.
func (x Vec[T, N]) Lane(k int) Vec[T, X1] {
	checkLane(k, lanesOf[N]())
	return Val[T]{v: x.v.then(func(b *ir.Builder, x ir.Value) ir.Value { return b.Extract(x, k) })}
}

// WithLane returns x with y in lane k.
func (x Vec[T, N]) WithLane(k int, y Vec[T, X1]) Vec[T, N] {
	checkLane(k, lanesOf[N]())
	return Vec[T, N]{v: x.v.with(y.v, func(b *ir.Builder, x, y ir.Value) ir.Value {
		if lanesOf[N]() == 1 {
			return y
		}
		return b.Insert(x, y, k)
	})}
}

// DontCare stands for a lane of a [Shuffle] or [Vec.Swizzle] that may have any value, which can save instructions.
const DontCare = -1

var _ = [1]struct{}{}[DontCare-ir.DontCare] // which compiles only if the IR agrees

// Swizzle returns the vector whose lane k is lane from[k] of x. It takes N numbers.
func (x Vec[T, N]) Swizzle(from ...int) Vec[T, N] { return shuffle[N](x, x, lanesOf[N](), from) }

// Shuffle returns the vector whose lane k is lane from[k] of x followed by y: the lanes of y count
// from N. It takes M numbers, and M need not be N.
func Shuffle[M Width, T Number, N Width](x, y Vec[T, N], from ...int) Vec[T, M] {
	return shuffle[M](x, y, 2*lanesOf[N](), from)
}

func shuffle[M Width, T Number, N Width](x, y Vec[T, N], limit int, from []int) Vec[T, M] {
	if len(from) != lanesOf[M]() {
		misused("%d lane numbers for a result with %d lanes", len(from), lanesOf[M]())
	}
	for _, k := range from {
		if k != DontCare {
			checkLane(k, limit)
		}
	}
	return Vec[T, M]{v: x.v.with(y.v, func(b *ir.Builder, x, y ir.Value) ir.Value {
		if lanesOf[N]() == 1 && len(from) > 1 {
			x = b.Concat(x, y)
			y = x
		}
		return b.Shuffle(x, y, len(from), func(k int) int { return from[k] })
	})}
}

// Concat returns the lanes of x followed by those of y.
func Concat[T Number, N Half[W], W Width](x, y Vec[T, N]) Vec[T, W] {
	return Vec[T, W]{v: x.v.with(y.v, (*ir.Builder).Concat)}
}

// Halves returns the first half of x's lanes, and the second.
func Halves[T Number, N Twice[H], H Width](x Vec[T, N]) (low, high Vec[T, H]) {
	half := func(first int) Vec[T, H] {
		return Vec[T, H]{v: x.v.then(func(b *ir.Builder, x ir.Value) ir.Value { return b.Slice(x, first, lanesOf[H]()) })}
	}
	return half(0), half(lanesOf[H]())
}

// SignBits returns a number whose bit k is the top bit of lane k of x. The bits from N up are zero.
func (x Vec[T, N]) SignBits() Vec[uint32, X1] {
	return Mask[N]{v: x.v.then(func(b *ir.Builder, x ir.Value) ir.Value {
		return b.DoConst(ir.LtS, b.Bitcast(b.Type(x).AsInt().Elem, x), 0)
	})}.Bits()
}

// Sum returns the sum of the lanes of x, in the order of [Reduce].
func (x Vec[T, N]) Sum() Vec[T, X1] {
	return Val[T]{v: x.v.then(func(b *ir.Builder, x ir.Value) ir.Value { return b.Reduce(opFor[T](ir.Add, ir.Add, ir.FAdd), x, 1) })}
}

// Reduce combines the first half of x's lanes with the second by op, and so on until one is left.
// The op works lane by lane, as do [And] and the method expression Vec[T, N].Min.
func Reduce[T Number, N Width](x Vec[T, N], op func(x, y Vec[T, N]) Vec[T, N]) Val[T] {
	// The lanes that are done with repeat the others, so op meets no value that it should not.
	low, high := make([]int, lanesOf[N]()), make([]int, lanesOf[N]())
	for half := len(low) / 2; half > 0; half /= 2 {
		for k := range low {
			low[k], high[k] = k%half, k%half+half
		}
		x = op(x.Swizzle(low...), x.Swizzle(high...))
	}
	return x.Lane(0)
}
