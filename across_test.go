package weft_test

import (
	"math"
	"slices"

	"github.com/weftsimd/weft"
)

// fold combines the halves of x until one lane is left.
func fold[T weft.Number](x []T, op func(x, y T) T) []T {
	if half := len(x) / 2; half > 0 {
		return fold(tabulate(half, func(k int) T { return op(x[k], x[k+half]) }), op)
	}
	return x
}

func bitsWhere(n int, holds func(k int) bool) []uint32 {
	var set uint32
	for k := range n {
		set |= pick[uint32](holds(k), 1<<k, 0)
	}
	return []uint32{set}
}

func laneOps[T weft.Number, N weft.Width]() []operation[T, N] {
	type V = weft.Vec[T, N]
	n := lanes[N]()
	truth := func(c weft.Bool) weft.Val[uint32] { return c.Bits() }
	less := func(x, y []T) uint32 { return bitsWhere(n, func(k int) bool { return x[k] < y[k] })[0] }
	mixed := tabulate(n, func(k int) int { return (k*5 + 3) % (2 * n) })
	return []operation[T, N]{
		across("Lane", func(x, _, _ V) weft.Val[T] { return x.Lane(n - 1) }, func(x, _, _ []T) []T { return x[n-1:] }),
		across("Splat", func(x, _, _ V) V { return weft.Splat[N](x.Lane(n / 2)) }, func(x, _, _ []T) []T { return slices.Repeat(x[n/2:][:1], n) }),
		across("WithLane", func(x, y, _ V) V { return x.WithLane(n/2, y.Lane(0)) },
			func(x, y, _ []T) []T { return slices.Concat(x[:n/2], y[:1], x[n/2+1:]) }),
		across("Swizzle", func(x, _, _ V) V { return x.Swizzle(tabulate(n, func(k int) int { return n - 1 - k })...) },
			func(x, _, _ []T) []T { return tabulate(n, func(k int) T { return x[n-1-k] }) }),
		across("Shuffle", func(x, y, _ V) V { return weft.Shuffle[N](x, y, mixed...) },
			func(x, y, _ []T) []T { return tabulate(n, func(k int) T { return slices.Concat(x, y)[mixed[k]] }) }),
		across("Shuffle with DontCare", func(x, y, z V) weft.Vec[T, weft.X2] {
			return weft.Shuffle[weft.X2](x, y, weft.DontCare, 2*n-1).WithLane(0, z.Lane(0))
		}, func(_, y, z []T) []T { return []T{z[0], y[n-1]} }),
		across("Sum", func(x, _, _ V) weft.Val[T] { return x.Sum() }, func(x, _, _ []T) []T { return fold(x, func(x, y T) T { return x + y }) }),
		across("Reduce by Sub", func(x, _, _ V) weft.Val[T] { return weft.Reduce(x, V.Sub) },
			func(x, _, _ []T) []T { return fold(x, func(x, y T) T { return x - y }) }),
		across("Reduce by Max", func(x, _, _ V) weft.Val[T] { return weft.Reduce(x, V.Max) }, func(x, _, _ []T) []T { return []T{slices.Max(x)} }),
		across("SignBits", func(x, _, _ V) weft.Val[uint32] { return x.SignBits() }, func(x, _, _ []T) []uint32 {
			return bitsWhere(n, func(k int) bool {
				return pick(isFloat[T](), math.Signbit(float64(x[k])), uint64(x[k])>>(8*sizeOf[T]()-1)&1 != 0)
			})
		}),
		// The lanes that a short vector leaves unused would compare equal.
		across("Bits", func(x, y, _ V) weft.Val[uint32] { return x.Lt(y).Not().Bits() },
			func(x, y, _ []T) []uint32 { return []uint32{^less(x, y) & uint32(uint64(1)<<n-1)} }),
		across("Any", func(x, y, _ V) weft.Val[uint32] { return truth(x.Lt(y).Not().Any()) },
			func(x, y, _ []T) []uint32 { return []uint32{pick[uint32](uint64(less(x, y)) != 1<<n-1, 1, 0)} }),
		across("All", func(x, y, _ V) weft.Val[uint32] { return truth(x.Lt(y).All()) },
			func(x, y, _ []T) []uint32 { return []uint32{pick[uint32](uint64(less(x, y)) == 1<<n-1, 1, 0)} }),
		across("MaskFromBits", func(x, y, z V) V { return weft.Select(weft.MaskFromBits[N](weft.Not(x.Lt(y).Bits())), x, z) },
			each(func(x, y, z T) T { return pick(x < y, z, x) })),
		across("SplatMask", func(x, y, z V) V { return weft.Select(weft.SplatMask[N](x.Lane(0).Lt(y.Lane(0))), x, z) },
			func(x, y, z []T) []T { return pick(x[0] < y[0], x, z) }),
	}
}

func halfOps[T weft.Number, N weft.Twice[H], H weft.Half[N]]() []operation[T, N] {
	type V = weft.Vec[T, N]
	half := lanes[H]()
	return append(laneOps[T, N](),
		across("Halves and Concat", func(x, y, _ V) V {
			_, high := weft.Halves[T, N, H](x)
			low, _ := weft.Halves[T, N, H](y)
			return weft.Concat[T, H, N](high, low)
		}, func(x, y, _ []T) []T { return slices.Concat(x[half:], y[:half]) }),
	)
}

func pack[U, T weft.Integer, N weft.Twice[H], H weft.Half[N]](name string) operation[T, N] {
	return across(name, func(x, y, _ weft.Vec[T, N]) weft.Vec[U, N] {
		first, _ := weft.Halves[T, N, H](x)
		_, second := weft.Halves[T, N, H](y)
		return weft.Pack[U, T, H, N](first, second)
	}, func(x, y, _ []T) []U {
		return tabulate(len(x), func(k int) U { return nearest[U](exact(pick(k < len(x)/2, x, y)[k])) })
	})
}

func packOps[T weft.Integer, N weft.Twice[H], H weft.Half[N]]() []operation[T, N] {
	type V = weft.Vec[T, N]
	return []operation[T, N]{
		pack[int8, T, N, H]("Pack to int8"), pack[uint8, T, N, H]("Pack to uint8"),
		pack[int16, T, N, H]("Pack to int16"), pack[uint16, T, N, H]("Pack to uint16"),
		across("MulAddPairs", func(x, y, _ V) weft.Vec[int32, H] {
			return weft.MulAddPairs[N, H](weft.Convert[int16](x), weft.Convert[int16](y))
		}, func(x, y, _ []T) []int32 {
			product := func(k int) int32 { return int32(int16(x[k])) * int32(int16(y[k])) }
			return tabulate(len(x)/2, func(k int) int32 { return product(2*k) + product(2*k+1) })
		}),
		across("Bitcast to wider lanes", func(x, _, _ V) weft.Vec[uint32, H] { return weft.Bitcast[uint32, H](weft.Convert[uint16](x)) },
			func(x, _, _ []T) []uint32 {
				return tabulate(len(x)/2, func(k int) uint32 { return uint32(uint16(x[2*k])) | uint32(uint16(x[2*k+1]))<<16 })
			}),
		unary("Bitcast to floats", func(x V) weft.Vec[float32, N] { return weft.Bitcast[float32, N](weft.Convert[uint32](x)) },
			func(x T) float32 { return math.Float32frombits(uint32(x)) }),
	}
}
