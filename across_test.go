package weft_test

import (
	"math"

	"github.com/weftsimd/weft"
)

// fold combines the halves of x until one lane is left.
func fold[T weft.Number](x []T, op func(x, y T) T) []T {
	if half := len(x) / 2; half > 0 {
		return fold(tabulate(half, func(k int) T { return op(x[k], x[k+half]) }), op)
	}
	return x
}

//go:noinline
func bitsWhere(n int, holds func(k int) bool) []uint32 {
	var set uint32
	for k := range n {
		set |= pick[uint32](holds(k), 1<<k, 0)
	}
	return []uint32{set}
}

func laneOps[T weft.Number, N weft.Width]() []operation {
	type V = weft.Vec[T, N]
	n := lanes[N]()
	truth := func(c weft.Bool) weft.Val[uint32] { return c.Bits() }
	less := func(x, y []T) uint32 { return bitsWhere(n, func(k int) bool { return x[k] < y[k] })[0] }
	mixed := tabulate(n, func(k int) int { return (k*5 + 3) % (2 * n) })
	shuffled := func(x, y []T) []T { return tabulate(n, func(k int) T { return pick(mixed[k] < n, x, y)[mixed[k]%n] }) }
	return []operation{
		across("Lane", func(x, _, _ V) weft.Value { return x.Lane(n - 1) }, func(x, _, _ []T) any { return x[n-1:] }),
		across("Splat", func(x, _, _ V) weft.Value { return weft.Splat[N](x.Lane(n / 2)) },
			func(x, _, _ []T) any { return tabulate(n, func(int) T { return x[n/2] }) }),
		across("WithLane", func(x, y, _ V) weft.Value { return x.WithLane(n/2, y.Lane(0)) },
			func(x, y, _ []T) any { return tabulate(n, func(k int) T { return pick(k == n/2, y[0], x[k]) }) }),
		across("Swizzle", func(x, _, _ V) weft.Value { return x.Swizzle(tabulate(n, func(k int) int { return n - 1 - k })...) },
			func(x, _, _ []T) any { return tabulate(n, func(k int) T { return x[n-1-k] }) }),
		across("Shuffle", func(x, y, _ V) weft.Value { return weft.Shuffle[N](x, y, mixed...) },
			func(x, y, _ []T) any { return shuffled(x, y) }),
		across("Shuffle with DontCare", func(x, y, z V) weft.Value {
			return weft.Shuffle[N](x, y, append([]int{weft.DontCare}, mixed[1:]...)...).WithLane(0, z.Lane(0))
		}, func(x, y, z []T) any { return append(z[:1:1], shuffled(x, y)[1:]...) }),
		across("Shuffle to one lane", func(x, y, _ V) weft.Value { return weft.Shuffle[weft.X1](x, y, 2*n-1) },
			func(_, y, _ []T) any { return y[n-1:] }),
		across("Sum", func(x, _, _ V) weft.Value { return x.Sum() },
			func(x, _, _ []T) any { return fold(x, func(x, y T) T { return x + y }) }),
		across("Reduce by Sub", func(x, _, _ V) weft.Value { return weft.Reduce(x, V.Sub) },
			func(x, _, _ []T) any { return fold(x, func(x, y T) T { return x - y }) }),
		across("Reduce by Max", func(x, _, _ V) weft.Value { return weft.Reduce(x, V.Max) },
			func(x, _, _ []T) any { return fold(x, func(x, y T) T { return max(x, y) }) }),
		across("SignBits", func(x, _, _ V) weft.Value { return x.SignBits() }, func(x, _, _ []T) any {
			return bitsWhere(n, func(k int) bool {
				return pick(isFloat[T](), math.Signbit(float64(x[k])), uint64(x[k])>>(8*sizeOf[T]()-1)&1 != 0)
			})
		}),
		// The lanes that a short vector leaves unused would compare equal.
		across("Bits", func(x, y, _ V) weft.Value { return x.Lt(y).Not().Bits() },
			func(x, y, _ []T) any { return []uint32{^less(x, y) & uint32(uint64(1)<<n-1)} }),
		across("Any", func(x, y, _ V) weft.Value { return truth(x.Lt(y).Not().Any()) },
			func(x, y, _ []T) any { return []uint32{pick[uint32](uint64(less(x, y)) != 1<<n-1, 1, 0)} }),
		across("All", func(x, y, _ V) weft.Value { return truth(x.Lt(y).All()) },
			func(x, y, _ []T) any { return []uint32{pick[uint32](uint64(less(x, y)) == 1<<n-1, 1, 0)} }),
		lanewise("MaskFromBits", func(x, y, z V) weft.Value { return weft.Select(weft.MaskFromBits[N](weft.Not(x.Lt(y).Bits())), x, z) },
			func(x, y, z T) any { return pick(x < y, z, x) }),
		across("SplatMask", func(x, y, z V) weft.Value { return weft.Select(weft.SplatMask[N](x.Lane(0).Lt(y.Lane(0))), x, z) },
			func(x, y, z []T) any { return pick(x[0] < y[0], x, z) }),
	}
}

func halfOps[T weft.Number, N weft.Twice[H], H weft.Half[N]]() []operation {
	type V = weft.Vec[T, N]
	half := lanes[H]()
	return append(laneOps[T, N](),
		across("Halves and Concat", func(x, y, _ V) weft.Value {
			_, high := weft.Halves[T, N, H](x)
			low, _ := weft.Halves[T, N, H](y)
			return weft.Concat[T, H, N](high, low)
		}, func(x, y, _ []T) any { return append(x[half:len(x):len(x)], y[:half]...) }),
	)
}

func packOps[T weft.Integer, N weft.Twice[H], H weft.Half[N]]() []operation {
	type V = weft.Vec[T, N]
	half := lanes[H]()
	return []operation{
		across("Pack", func(x, y, _ V) weft.Value {
			first, _ := weft.Halves[T, N, H](x)
			_, second := weft.Halves[T, N, H](y)
			return weft.Pack[uint8, T, H, N](first, second)
		}, func(x, y, _ []T) any {
			return tabulate(len(x), func(k int) any { return nearest[uint8](exact(pick(k < half, x, y)[k])) })
		}),
		across("MulAddPairs", func(x, y, _ V) weft.Value {
			return weft.MulAddPairs[N, H](weft.Convert[int16](x), weft.Convert[int16](y))
		}, func(x, y, _ []T) any {
			product := func(k int) int32 { return int32(int16(x[k])) * int32(int16(y[k])) }
			return tabulate(half, func(k int) any { return product(2*k) + product(2*k+1) })
		}),
		across("Bitcast", func(x, _, _ V) weft.Value { return weft.Bitcast[float32, H](weft.Convert[int16](x)) }, func(x, _, _ []T) any {
			return tabulate(half, func(k int) any { return math.Float32frombits(uint32(uint16(x[2*k])) | uint32(uint16(x[2*k+1]))<<16) })
		}),
	}
}
