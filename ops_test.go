package weft_test

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/wefttest"
)

// An operation is a way to compute something from three vectors, and the same in plain Go.
type operation[T weft.Number, N weft.Width] struct {
	name   string
	record func(out weft.Slice[weft.Val[byte]], i weft.Val[int], x, y, z weft.Vec[T, N])
	check  func(out []byte, i int, x, y, z []T) error
}

func isFloat[T weft.Number]() bool { return T(1)/2 != 0 }

func isSigned[T weft.Number]() bool { return T(0)-1 < 0 }

// same tells -0 from 0, but no NaN from another.
func same[T weft.Number](x, y T) bool {
	return x != x && y != y || x == y && math.Signbit(float64(x)) == math.Signbit(float64(y))
}

func across[T, U weft.Number, N, M weft.Width](name string, build func(x, y, z weft.Vec[T, N]) weft.Vec[U, M], want func(x, y, z []T) []U) operation[T, N] {
	return approximately(name, build, want, same)
}

func approximately[T, U weft.Number, N, M weft.Width](name string, build func(x, y, z weft.Vec[T, N]) weft.Vec[U, M], want func(x, y, z []T) []U, near func(got, want U) bool) operation[T, N] {
	n := lanes[M]()
	return operation[T, N]{
		name: name,
		record: func(out weft.Slice[weft.Val[byte]], i weft.Val[int], x, y, z weft.Vec[T, N]) {
			weft.View[weft.Vec[U, M]](out).Set(i, build(x, y, z))
		},
		check: func(out []byte, i int, x, y, z []T) error {
			if got, want := cast[U](out)[i*n:][:n], want(x, y, z); !slices.EqualFunc(got, want, near) {
				return fmt.Errorf("of %v, %v, %v\ngot  %v\nwant %v", x, y, z, got, want)
			}
			return nil
		},
	}
}

func each[T, U weft.Number](f func(x, y, z T) U) func(x, y, z []T) []U {
	return func(x, y, z []T) []U { return tabulate(len(x), func(k int) U { return f(x[k], y[k], z[k]) }) }
}

func unary[T, U weft.Number, N weft.Width](name string, build func(weft.Vec[T, N]) weft.Vec[U, N], want func(T) U) operation[T, N] {
	return across(name, func(x, _, _ weft.Vec[T, N]) weft.Vec[U, N] { return build(x) }, each(func(x, _, _ T) U { return want(x) }))
}

func binary[T weft.Number, N weft.Width](name string, build func(x, y weft.Vec[T, N]) weft.Vec[T, N], want func(x, y T) T) operation[T, N] {
	return across(name, func(x, y, _ weft.Vec[T, N]) weft.Vec[T, N] { return build(x, y) }, each(func(x, y, _ T) T { return want(x, y) }))
}

func test[T weft.Number, N weft.Width](name string, build func(x, y weft.Vec[T, N]) weft.Mask[N], want func(x, y T) bool) operation[T, N] {
	return across(name, func(x, y, z weft.Vec[T, N]) weft.Vec[T, N] { return weft.Select(build(x, y), z, z.Const(1)) },
		each(func(x, y, z T) T { return pick(want(x, y), z, 1) }))
}

func samples[T weft.Number]() (x, y, z []T) {
	var edges []T
	if isFloat[T]() {
		for _, f := range []float64{0, math.Copysign(0, -1), 1, -1, 0.5, -2.5, 3.5, 0.49999997, 200.75, -1e-40, 3e9, 1e19, 1e30, math.Inf(1), math.Inf(-1), math.NaN()} {
			edges = append(edges, T(f))
		}
	} else {
		top := uint64(1) << (8*sizeOf[T]() - 1)
		for _, n := range []uint64{0, 1, 2, 7, 31, 64, 127, 128, 255, 40000, 1 << 31, top, top - 1, top + 1, math.MaxUint64, math.MaxUint64 - 2} {
			edges = append(edges, T(n))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() T {
		if isFloat[T]() {
			return T(math.Ldexp(random.NormFloat64(), random.IntN(12)-4))
		}
		return T(int64(random.Uint64()) >> random.IntN(64))
	}
	for i := range len(edges)*len(edges) + 64 {
		if x, y, z = append(x, draw()), append(y, draw()), append(z, draw()); i < len(edges)*len(edges) {
			x[i], y[i] = edges[i%len(edges)], edges[i/len(edges)]
		}
	}
	return x, y, z
}

// checkAll compiles the operations a few at a time, and tries them on the samples.
func checkAll[T weft.Number, N weft.Width](t *testing.T, backend weft.Backend, inLanes bool, all []operation[T, N]) {
	type args struct {
		X, Y, Z []T
		Out     [][]byte
	}
	var a args
	a.X, a.Y, a.Z = samples[T]()
	n := lanes[N]()
	for ops := range slices.Chunk(all, pick(backend == weft.LLVM, 40, 8)) {
		f := compile(t, func(b *weft.Builder, p *args) {
			view := func(s *[]T) weft.Slice[weft.Vec[T, N]] { return weft.View[weft.Vec[T, N]](weft.SliceField(b, s)) }
			x, y, z, out := view(&p.X), view(&p.Y), view(&p.Z), weft.SlicesField(b, &p.Out)
			body := func(i weft.Val[int]) {
				x, y, z := x.At(i), y.At(i), z.At(i)
				for k, op := range ops {
					op.record(out.At(b.Int(k)), i, x, y, z)
				}
			}
			if inLanes {
				b.IndependentLanes(x.Len(), body)
			} else {
				b.For(b.Int(0), x.Len(), body)
			}
		}, backend)
		a.Out = tabulate(len(ops), func(int) []byte { return cast[byte](make([]uint64, 2*len(a.X))) })
		f.Call(&a)
		for k, op := range ops {
			for i := range len(a.X) / n {
				if err := op.check(a.Out[k], i, a.X[i*n:][:n], a.Y[i*n:][:n], a.Z[i*n:][:n]); err != nil {
					t.Errorf("%s %v", op.name, err)
					break
				}
			}
		}
	}
}

func numberOps[T weft.Number, N weft.Width]() []operation[T, N] {
	type V = weft.Vec[T, N]
	return []operation[T, N]{
		binary("Add", V.Add, func(x, y T) T { return x + y }),
		binary("Sub", V.Sub, func(x, y T) T { return x - y }),
		binary("Mul", V.Mul, func(x, y T) T { return x * y }),
		binary("Div", func(x, y V) V { return x.Div(nonzero(y)) }, func(x, y T) T { return x / pick(y == 0, 1, y) }),
		unary("Div by 7", func(x V) V { return x.Div(x.Const(7)) }, func(x T) T { return x / 7 }),
		unary("Neg", V.Neg, func(x T) T { return -x }),
		unary("Abs", V.Abs, func(x T) T { return pick(math.Signbit(float64(x)), -x, x) }),
		unary("Sign", V.Sign, func(x T) T { return pick(x > 0, 1, pick(x < 0, T(0)-1, x)) }),
		binary("Min", V.Min, func(x, y T) T { return min(x, y) }),
		binary("Max", V.Max, func(x, y T) T { return max(x, y) }),
		test("Eq", V.Eq, func(x, y T) bool { return x == y }),
		test("Ne", V.Ne, func(x, y T) bool { return x != y }),
		test("Lt", V.Lt, func(x, y T) bool { return x < y }),
		test("Le", V.Le, func(x, y T) bool { return x <= y }),
		test("Gt", V.Gt, func(x, y T) bool { return x > y }),
		test("Ge", V.Ge, func(x, y T) bool { return x >= y }),
		test("not Ge", func(x, y V) weft.Mask[N] { return x.Ge(y).Not() }, func(x, y T) bool { return x < y || x != x || y != y }),
		test("And", func(x, y V) weft.Mask[N] { return x.Lt(y).And(x.Gt(x.Const(1))) }, func(x, y T) bool { return x < y && x > 1 }),
		test("Or", func(x, y V) weft.Mask[N] { return x.Lt(y).Or(x.Gt(x.Const(9))) }, func(x, y T) bool { return x < y || x > 9 }),
		test("Xor", func(x, y V) weft.Mask[N] { return x.Lt(y).Xor(x.Gt(x.Const(1))) }, func(x, y T) bool { return x < y != (x > 1) }),
		conversion[int8, T, N](), conversion[int16, T, N](), conversion[int32, T, N](), conversion[int64, T, N](),
		conversion[uint8, T, N](), conversion[uint16, T, N](), conversion[uint32, T, N](), conversion[uint64, T, N](),
		conversion[float32, T, N](), conversion[float64, T, N](),
	}
}

func nonzero[T weft.Number, N weft.Width](y weft.Vec[T, N]) weft.Vec[T, N] {
	return weft.Select(y.Eq(y.Const(0)), y.Const(1), y)
}

func conversion[U, T weft.Number, N weft.Width]() operation[T, N] {
	name := fmt.Sprintf("Convert to %T", U(0))
	if !isFloat[T]() || isFloat[U]() {
		return unary(name, weft.Convert[U, T, N], func(x T) U { return U(x) })
	}
	end := T(math.Ldexp(1, 8*sizeOf[U]()-pick(isSigned[U](), 1, 0)))
	least := pick(isSigned[U](), -end, 0)
	return unary(name, func(x weft.Vec[T, N]) weft.Vec[U, N] {
		return weft.Convert[U](weft.Select(x.Ge(x.Const(least)).And(x.Lt(x.Const(end))), x, x.Const(0)))
	}, func(x T) U { return U(pick(x >= least && x < end, x, 0)) })
}

func exact[T weft.Integer](x T) *big.Int {
	return pick(isSigned[T](), big.NewInt(int64(x)), new(big.Int).SetUint64(uint64(x)))
}

// nearest returns the T that is nearest to n.
func nearest[T weft.Integer](n *big.Int) T {
	least := pick(isSigned[T](), T(1)<<(8*sizeOf[T]()-1), 0)
	switch {
	case n.Cmp(exact(least)) < 0:
		return least
	case n.Cmp(exact(^least)) > 0:
		return ^least
	case n.Sign() < 0:
		return T(n.Int64())
	}
	return T(n.Uint64())
}

func saturation[U, T weft.Integer, N weft.Width]() operation[T, N] {
	return unary(fmt.Sprintf("ConvertSat to %T", U(0)), weft.ConvertSat[U, T, N], func(x T) U { return nearest[U](exact(x)) })
}

func integerOps[T weft.Integer, N weft.Width]() []operation[T, N] {
	type V = weft.Vec[T, N]
	width, n := 8*sizeOf[T](), new(big.Int)
	own := func(x T) uint64 { return uint64(x) << (64 - width) >> (64 - width) }
	return append(numberOps[T, N](),
		binary("Rem", func(x, y V) V { return weft.Rem(x, nonzero(y)) }, func(x, y T) T { return x % pick(y == 0, 1, y) }),
		binary("And", weft.And[T, N], func(x, y T) T { return x & y }),
		binary("Or", weft.Or[T, N], func(x, y T) T { return x | y }),
		binary("Xor", weft.Xor[T, N], func(x, y T) T { return x ^ y }),
		binary("AndNot", weft.AndNot[T, N], func(x, y T) T { return x &^ y }),
		unary("Not", weft.Not[T, N], func(x T) T { return ^x }),
		binary("Shl", func(x, y V) V { return weft.Shl(x, y.Max(y.Const(0))) }, func(x, y T) T { return x << max(y, 0) }),
		binary("Shr", func(x, y V) V { return weft.Shr(x, y.Max(y.Const(0))) }, func(x, y T) T { return x >> max(y, 0) }),
		unary("Shl by 3", func(x V) V { return weft.Shl(x, x.Const(3)) }, func(x T) T { return x << 3 }),
		unary("Shr by 3", func(x V) V { return weft.Shr(x, x.Const(3)) }, func(x T) T { return x >> 3 }),
		binary("AddSat", weft.AddSat[T, N], func(x, y T) T { return nearest[T](n.Add(exact(x), exact(y))) }),
		binary("SubSat", weft.SubSat[T, N], func(x, y T) T { return nearest[T](n.Sub(exact(x), exact(y))) }),
		binary("Avg", weft.Avg[T, N], func(x, y T) T { return nearest[T](n.Rsh(n.Add(n.Add(exact(x), exact(y)), big.NewInt(1)), 1)) }),
		binary("MulHigh", weft.MulHigh[T, N], func(x, y T) T { return nearest[T](n.Rsh(n.Mul(exact(x), exact(y)), uint(width))) }),
		unary("LeadingZeros", weft.LeadingZeros[T, N], func(x T) T { return T(width - bits.Len64(own(x))) }),
		unary("TrailingZeros", weft.TrailingZeros[T, N], func(x T) T { return T(min(width, bits.TrailingZeros64(own(x)))) }),
		unary("OnesCount", weft.OnesCount[T, N], func(x T) T { return T(bits.OnesCount64(own(x))) }),
		unary("ReverseBytes", weft.ReverseBytes[T, N], func(x T) T { return T(bits.ReverseBytes64(own(x)) >> (64 - width)) }),
		saturation[int8, T, N](), saturation[uint8, T, N](), saturation[int16, T, N](), saturation[uint16, T, N](),
		saturation[int32, T, N](), saturation[uint32, T, N](), saturation[int64, T, N](), saturation[uint64, T, N](),
	)
}

func fused[T weft.Float](x, y, z T) T {
	if approx := math.FMA(float64(x), float64(y), float64(z)); sizeOf[T]() == 8 || approx-approx != 0 || approx == 0 {
		return T(approx)
	}
	wide := func(x T) *big.Float { return big.NewFloat(float64(x)).SetPrec(1000) }
	sum, _ := wide(0).Add(wide(0).Mul(wide(x), wide(y)), wide(z)).Float32()
	return T(sum)
}

func floatOps[T weft.Float, N weft.Width]() []operation[T, N] {
	type V = weft.Vec[T, N]
	in := func(f func(float64) float64) func(T) T { return func(x T) T { return T(f(float64(x))) } }
	return append(numberOps[T, N](),
		binary("Div by anything", V.Div, func(x, y T) T { return x / y }),
		unary("Floor", weft.Floor[T, N], in(math.Floor)), unary("Ceil", weft.Ceil[T, N], in(math.Ceil)),
		unary("Trunc", weft.Trunc[T, N], in(math.Trunc)), unary("Round", weft.Round[T, N], in(math.Round)),
		unary("RoundToEven", weft.RoundToEven[T, N], in(math.RoundToEven)), unary("Sqrt", weft.Sqrt[T, N], in(math.Sqrt)),
		unary("Recip", weft.Recip[T, N], func(x T) T { return 1 / x }),
		unary("RecipSqrt", weft.RecipSqrt[T, N], func(x T) T { return 1 / in(math.Sqrt)(x) }),
		binary("Copysign", weft.Copysign[T, N], func(x, y T) T { return T(math.Copysign(float64(x), float64(y))) }),
		test("Unordered", weft.Unordered[T, N], func(x, y T) bool { return math.IsNaN(float64(x)) || math.IsNaN(float64(y)) }),
		across("FMA", weft.FMA[T, N], each(fused[T])),
		across("Mul and Add", func(x, y, z V) V { return x.Mul(y).Add(z) }, each(func(x, y, z T) T { return T(x*y) + z })),
	)
}

// mathsOps checks that each function is the one it says. Package vmath tests their accuracy.
func mathsOps[T weft.Float, N weft.Width]() (ops []operation[T, N]) {
	type V = weft.Vec[T, N]
	near := func(got, want T) bool {
		return same(got, want) || math.Abs(float64(got-want)) <= pick(sizeOf[T]() == 4, 1e-6, 1e-12)*max(math.Abs(float64(want)), 1e-3)
	}
	two := func(name string, build func(x, y V) V, want func(x, y float64) float64) {
		ops = append(ops, approximately(name, func(x, y, _ V) V { return build(x, y) }, each(func(x, y, _ T) T { return T(want(float64(x), float64(y))) }), near))
	}
	one := func(name string, build func(V) V, want func(float64) float64) {
		two(name, func(x, _ V) V { return build(x) }, func(x, _ float64) float64 { return want(x) })
	}
	one("Exp", weft.Exp, math.Exp)
	one("Exp2", weft.Exp2, math.Exp2)
	one("Log", weft.Log, math.Log)
	one("Log2", weft.Log2, math.Log2)
	one("Log10", weft.Log10, math.Log10)
	one("Sin", weft.Sin, math.Sin)
	one("Cos", weft.Cos, math.Cos)
	one("Tan", weft.Tan, math.Tan)
	one("Asin", weft.Asin, math.Asin)
	one("Acos", weft.Acos, math.Acos)
	one("Atan", weft.Atan, math.Atan)
	one("Tanh", weft.Tanh, math.Tanh)
	one("Erf", weft.Erf, math.Erf)
	two("Pow", weft.Pow, math.Pow)
	two("Atan2", weft.Atan2, math.Atan2)
	two("Hypot", weft.Hypot, math.Hypot)
	return ops
}

// A suite gives the operations of one element type at every width.
type suite[T weft.Number] struct {
	x1  []operation[T, weft.X1]
	x2  []operation[T, weft.X2]
	x4  []operation[T, weft.X4]
	x8  []operation[T, weft.X8]
	x16 []operation[T, weft.X16]
	x32 []operation[T, weft.X32]
}

func (s suite[T]) run(t *testing.T, backend weft.Backend) {
	// With -short, and for LLVM, which is slow, each type takes its turn at a third of the widths.
	turn := bits.Len(uint(sizeOf[T]())) + pick(isSigned[T](), 1, 0)
	try := func(name string, check func(*testing.T)) {
		if turn++; turn%3 == 0 || !testing.Short() && backend != weft.LLVM {
			t.Run(fmt.Sprintf("%T/%s", T(0), name), check)
		}
	}
	try("X1", func(t *testing.T) { checkAll(t, backend, false, slices.Concat(s.x1, laneOps[T, weft.X1]())) })
	try("X2", func(t *testing.T) { checkAll(t, backend, false, slices.Concat(s.x2, halfOps[T, weft.X2, weft.X1]())) })
	try("X4", func(t *testing.T) { checkAll(t, backend, false, slices.Concat(s.x4, halfOps[T, weft.X4, weft.X2]())) })
	try("X8", func(t *testing.T) { checkAll(t, backend, false, slices.Concat(s.x8, halfOps[T, weft.X8, weft.X4]())) })
	try("X16", func(t *testing.T) { checkAll(t, backend, false, slices.Concat(s.x16, halfOps[T, weft.X16, weft.X8]())) })
	try("X32", func(t *testing.T) {
		checkAll(t, backend, false, slices.Concat(s.x32, halfOps[T, weft.X32, weft.X16]()))
	})
	try("Lanes", func(t *testing.T) { checkAll(t, backend, true, s.x1) })
}

func integers[T weft.Integer]() suite[T] {
	return suite[T]{
		integerOps[T, weft.X1](), append(integerOps[T, weft.X2](), packOps[T, weft.X2, weft.X1]()...),
		append(integerOps[T, weft.X4](), packOps[T, weft.X4, weft.X2]()...), append(integerOps[T, weft.X8](), packOps[T, weft.X8, weft.X4]()...),
		append(integerOps[T, weft.X16](), packOps[T, weft.X16, weft.X8]()...), append(integerOps[T, weft.X32](), packOps[T, weft.X32, weft.X16]()...),
	}
}

func floats[T weft.Float]() suite[T] {
	return suite[T]{
		append(floatOps[T, weft.X1](), mathsOps[T, weft.X1]()...), append(floatOps[T, weft.X2](), mathsOps[T, weft.X2]()...), floatOps[T, weft.X4](),
		append(floatOps[T, weft.X8](), mathsOps[T, weft.X8]()...), floatOps[T, weft.X16](), floatOps[T, weft.X32](),
	}
}

func TestOperations(t *testing.T) {
	type celsius float32
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		t.Parallel()
		integers[int8]().run(t, backend)
		integers[int16]().run(t, backend)
		integers[int32]().run(t, backend)
		integers[int64]().run(t, backend)
		integers[uint8]().run(t, backend)
		integers[uint16]().run(t, backend)
		integers[uint32]().run(t, backend)
		integers[uint64]().run(t, backend)
		floats[float32]().run(t, backend)
		floats[float64]().run(t, backend)
		checkAll(t, backend, false, integerOps[int, weft.X4]())
		checkAll(t, backend, false, integerOps[uintptr, weft.X1]())
		checkAll(t, backend, false, floatOps[celsius, weft.X4]())
	})
}
