package weft_test

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/wefttest"
)

// An operation is a way to compute something from three vectors, and the same in plain Go. It hides
// their types, so that little of this file is compiled once for each.
type operation struct {
	name      string
	build     func(x, y, z weft.Value) weft.Value
	want      func(x, y, z any) []any // from three slices, the lanes of the result
	tolerance float64
}

func isFloat[T weft.Number]() bool { return T(1)/2 != 0 }

func isSigned[T weft.Number]() bool { return T(0)-1 < 0 }

//go:noinline
func across[T weft.Number, N weft.Width](name string, build func(x, y, z weft.Vec[T, N]) weft.Value, want func(x, y, z []T) any) operation {
	type V = weft.Vec[T, N]
	return operation{
		name:  name,
		build: func(x, y, z weft.Value) weft.Value { return build(x.(V), y.(V), z.(V)) },
		want:  func(x, y, z any) []any { return elements(want(x.([]T), y.([]T), z.([]T))) },
	}
}

func elements(slice any) []any {
	v := reflect.ValueOf(slice)
	return tabulate(v.Len(), func(k int) any { return v.Index(k).Interface() })
}

//go:noinline
func lanewise[T weft.Number, N weft.Width](name string, build func(x, y, z weft.Vec[T, N]) weft.Value, want func(x, y, z T) any) operation {
	return across(name, build, func(x, y, z []T) any { return tabulate(len(x), func(k int) any { return want(x[k], y[k], z[k]) }) })
}

//go:noinline
func unary[T weft.Number, N weft.Width](name string, build func(weft.Vec[T, N]) weft.Vec[T, N], want func(T) T) operation {
	return lanewise(name, func(x, _, _ weft.Vec[T, N]) weft.Value { return build(x) }, func(x, _, _ T) any { return want(x) })
}

//go:noinline
func binary[T weft.Number, N weft.Width](name string, build func(x, y weft.Vec[T, N]) weft.Vec[T, N], want func(x, y T) T) operation {
	return lanewise(name, func(x, y, _ weft.Vec[T, N]) weft.Value { return build(x, y) }, func(x, y, _ T) any { return want(x, y) })
}

//go:noinline
func test[T weft.Number, N weft.Width](name string, build func(x, y weft.Vec[T, N]) weft.Mask[N], want func(x, y T) bool) operation {
	return lanewise(name, func(x, y, z weft.Vec[T, N]) weft.Value { return weft.Select(build(x, y), z, z.Const(1)) },
		func(x, y, z T) any { return pick(want(x, y), z, 1) })
}

//go:noinline
func samples[T weft.Number]() (x, y, z []T) {
	var edges []T
	if isFloat[T]() {
		for _, f := range []float64{0, math.Copysign(0, -1), 1, -1, 0.5, -2.5, 3.5, 0.49999997, 200.75, -1e-40, 3e9, 1e19, 1e30,
			math.Inf(1), math.Inf(-1), math.NaN()} {
			edges = append(edges, T(f))
		}
	} else {
		top := uint64(1) << (8*sizeOf[T]() - 1)
		for _, n := range []uint64{0, 1, 2, 7, 31, 64, 127, 128, 255, 40000, 1 << 31, top, top - 1, top + 1, math.MaxUint64,
			math.MaxUint64 - 2} {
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

// A suite is operations on one type of vector.
type suite struct {
	name    string
	lanes   int
	ops     []operation
	samples [3]any // slices
	load    func(bytes weft.Slice[weft.Val[byte]], offset index) weft.Value
	inLanes bool
}

func suiteOf[T weft.Number, N weft.Width](ops ...[]operation) suite {
	x, y, z := samples[T]()
	return suite{
		name: fmt.Sprintf("%Tx%d", x[0], lanes[N]()), lanes: lanes[N](), ops: slices.Concat(ops...), samples: [3]any{x, y, z},
		load: func(bytes weft.Slice[weft.Val[byte]], offset index) weft.Value {
			return weft.LoadBytes[weft.Vec[T, N]](bytes, offset)
		},
	}
}

// vector returns the operands of the ith trial.
func (s suite) vector(i int) (x, y, z any) {
	part := func(k int) any { return reflect.ValueOf(s.samples[k]).Slice(i*s.lanes, (i+1)*s.lanes).Interface() }
	return part(0), part(1), part(2)
}

// check compiles the operations a few at a time, and tries them on the samples.
func (s suite) check(t *testing.T, backend weft.Backend) {
	type args struct{ In, Out [][]byte }
	var a args
	for _, sample := range s.samples {
		v := reflect.ValueOf(sample)
		a.In = append(a.In, unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size())))
	}
	trials := reflect.ValueOf(s.samples[0]).Len() / s.lanes
	for ops := range slices.Chunk(s.ops, pick(backend == weft.LLVM, 40, 8)) {
		sizes := tabulate(len(ops), func(k int) int {
			lanes := ops[k].want(s.vector(0))
			return len(lanes) * int(reflect.TypeOf(lanes[0]).Size())
		})
		f := compile(t, func(b *weft.Builder, p *args) {
			in, out := weft.SlicesField(b, &p.In), weft.SlicesField(b, &p.Out)
			body := func(i index) {
				operands := tabulate(3, func(k int) weft.Value { return s.load(in.At(b.Int(k)), i.Mul(b.Int(len(a.In[0])/trials))) })
				for k, op := range ops {
					weft.StoreBytes(out.At(b.Int(k)), i.Mul(b.Int(sizes[k])), op.build(operands[0], operands[1], operands[2]))
				}
			}
			if s.inLanes {
				b.IndependentLanes(b.Int(trials), body)
			} else {
				b.For(b.Int(0), b.Int(trials), body)
			}
		}, backend)
		a.Out = tabulate(len(ops), func(k int) []byte { return cast[byte](make([]uint64, trials*sizes[k]/8+1)) })
		f.Call(&a)
		for k, op := range ops {
			for i := range trials {
				x, y, z := s.vector(i)
				want := op.want(x, y, z)
				got := elements(reflect.SliceAt(reflect.TypeOf(want[0]), unsafe.Pointer(&a.Out[k][i*sizes[k]]), len(want)).Interface())
				if !slices.EqualFunc(got, want, op.agrees) {
					t.Errorf("%s of %v, %v, %v\ngot  %v\nwant %v", op.name, x, y, z, got, want)
					break
				}
			}
		}
	}
}

// agrees tells -0 from 0, but no NaN from another.
func (op operation) agrees(got, want any) bool {
	if !reflect.ValueOf(want).CanFloat() {
		return got == want
	}
	x, y := reflect.ValueOf(got).Float(), reflect.ValueOf(want).Float()
	return x != x && y != y || math.Float64bits(x) == math.Float64bits(y) || math.Abs(x-y) < op.tolerance*max(math.Abs(y), 1e-3)
}

func numberOps[T weft.Number, N weft.Width]() []operation {
	type V = weft.Vec[T, N]
	return []operation{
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
	}
}

func conversions[T weft.Number, N weft.Width]() []operation {
	type V = weft.Vec[T, N]
	to := func(build func(V) weft.Value, want func(T) any) operation {
		u := reflect.ValueOf(want(0))
		name := fmt.Sprint("Convert to ", u.Type())
		if !isFloat[T]() || u.CanFloat() {
			return lanewise(name, func(x, _, _ V) weft.Value { return build(x) }, func(x, _, _ T) any { return want(x) })
		}
		end := T(math.Ldexp(1, u.Type().Bits()-pick(u.CanInt(), 1, 0)))
		least := pick(u.CanInt(), -end, 0)
		return lanewise(name, func(x, _, _ V) weft.Value {
			return build(weft.Select(x.Ge(x.Const(least)).And(x.Lt(x.Const(end))), x, x.Const(0)))
		}, func(x, _, _ T) any { return want(pick(x >= least && x < end, x, 0)) })
	}
	return []operation{
		to(func(x V) weft.Value { return weft.Convert[int8](x) }, func(x T) any { return int8(x) }),
		to(func(x V) weft.Value { return weft.Convert[int16](x) }, func(x T) any { return int16(x) }),
		to(func(x V) weft.Value { return weft.Convert[int32](x) }, func(x T) any { return int32(x) }),
		to(func(x V) weft.Value { return weft.Convert[int](x) }, func(x T) any { return int(x) }),
		to(func(x V) weft.Value { return weft.Convert[uint8](x) }, func(x T) any { return uint8(x) }),
		to(func(x V) weft.Value { return weft.Convert[uint16](x) }, func(x T) any { return uint16(x) }),
		to(func(x V) weft.Value { return weft.Convert[uint32](x) }, func(x T) any { return uint32(x) }),
		to(func(x V) weft.Value { return weft.Convert[uint64](x) }, func(x T) any { return uint64(x) }),
		to(func(x V) weft.Value { return weft.Convert[float32](x) }, func(x T) any { return float32(x) }),
		to(func(x V) weft.Value { return weft.Convert[float64](x) }, func(x T) any { return float64(x) }),
	}
}

func nonzero[T weft.Number, N weft.Width](y weft.Vec[T, N]) weft.Vec[T, N] {
	return weft.Select(y.Eq(y.Const(0)), y.Const(1), y)
}

//go:noinline
func exact[T weft.Integer](x T) *big.Int {
	return pick(isSigned[T](), big.NewInt(int64(x)), new(big.Int).SetUint64(uint64(x)))
}

// nearest returns the T that is nearest to n.
//
//go:noinline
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

func saturations[T weft.Integer, N weft.Width]() []operation {
	type V = weft.Vec[T, N]
	return []operation{
		lanewise("ConvertSat to int8", func(x, _, _ V) weft.Value { return weft.ConvertSat[int8](x) },
			func(x, _, _ T) any { return nearest[int8](exact(x)) }),
		lanewise("ConvertSat to uint16", func(x, _, _ V) weft.Value { return weft.ConvertSat[uint16](x) },
			func(x, _, _ T) any { return nearest[uint16](exact(x)) }),
		lanewise("ConvertSat to int32", func(x, _, _ V) weft.Value { return weft.ConvertSat[int32](x) },
			func(x, _, _ T) any { return nearest[int32](exact(x)) }),
		lanewise("ConvertSat to uint64", func(x, _, _ V) weft.Value { return weft.ConvertSat[uint64](x) },
			func(x, _, _ T) any { return nearest[uint64](exact(x)) }),
	}
}

func integerOps[T weft.Integer, N weft.Width]() []operation {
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

func floatOps[T weft.Float, N weft.Width]() []operation {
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
		lanewise("FMA", func(x, y, z V) weft.Value { return weft.FMA(x, y, z) }, func(x, y, z T) any { return fused(x, y, z) }),
		lanewise("Mul and Add", func(x, y, z V) weft.Value { return x.Mul(y).Add(z) }, func(x, y, z T) any { return T(x*y) + z }),
	)
}

// mathsOps checks that each function is the one it says. Package vmath tests their accuracy.
func mathsOps[T weft.Float, N weft.Width]() (ops []operation) {
	type V = weft.Vec[T, N]
	two := func(name string, build func(x, y V) V, want func(x, y float64) float64) {
		op := binary(name, build, func(x, y T) T { return T(want(float64(x), float64(y))) })
		op.tolerance = pick(sizeOf[T]() == 4, 1e-6, 1e-12)
		ops = append(ops, op)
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

// scalars returns a suite of Vals, and the same in Lanes.
func scalars[T weft.Number](ops ...[]operation) []suite {
	plain := suiteOf[T, weft.X1](append(ops, conversions[T, weft.X1]())...)
	inLanes := plain
	inLanes.name, inLanes.inLanes = plain.name+" in lanes", true
	plain.ops = slices.Concat(plain.ops, laneOps[T, weft.X1]())
	return []suite{plain, inLanes}
}

func integers[T weft.Integer, N weft.Twice[H], H weft.Half[N]](more ...[]operation) suite {
	return suiteOf[T, N](append(more, integerOps[T, N](), halfOps[T, N, H]())...)
}

func floats[T weft.Float, N weft.Twice[H], H weft.Half[N]](more ...[]operation) suite {
	return suiteOf[T, N](append(more, floatOps[T, N](), halfOps[T, N, H]())...)
}

// integerSuites has all that applies to T, as scalars and in 8 lanes.
func integerSuites[T weft.Integer]() []suite {
	return append(scalars[T](integerOps[T, weft.X1](), saturations[T, weft.X1]()),
		suiteOf[T, weft.X8](integerOps[T, weft.X8](), laneOps[T, weft.X8](), conversions[T, weft.X8](), saturations[T, weft.X8]()))
}

func floatSuites[T weft.Float]() []suite {
	return append(scalars[T](floatOps[T, weft.X1](), mathsOps[T, weft.X1]()),
		suiteOf[T, weft.X8](floatOps[T, weft.X8](), laneOps[T, weft.X8](), conversions[T, weft.X8](), mathsOps[T, weft.X8]()))
}

// otherWidths has the short vectors, and some that take many registers. Each type of vector
// takes Go a while to compile, so the rest are behind the build tag everywidth.
var otherWidths = func() []suite {
	return []suite{
		integers[int32, weft.X2, weft.X1](), integers[int16, weft.X2, weft.X1](), floats[float32, weft.X2, weft.X1](),
		integers[int16, weft.X4, weft.X2](), integers[uint8, weft.X4, weft.X2](),
		integers[int16, weft.X16, weft.X8](packOps[int16, weft.X16, weft.X8]()), floats[float64, weft.X16, weft.X8](),
		integers[uint8, weft.X32, weft.X16](),
	}
}

func TestOperations(t *testing.T) {
	suites := slices.Concat(
		integerSuites[int8](), integerSuites[int16](), integerSuites[int32](), integerSuites[int](),
		integerSuites[uint8](), integerSuites[uint16](), integerSuites[uint32](), integerSuites[uint64](),
		floatSuites[float32](), floatSuites[float64](), otherWidths())
	wefttest.Backends(t, func(t *testing.T, backend weft.Backend) {
		// LLVM is slow to compile, and the interpreter to run.
		stride := pick(backend == weft.LLVM || backend == weft.Interpreter && testing.Short(), 7, 1)
		for i := 0; i < len(suites); i += stride {
			t.Run(suites[i].name, func(t *testing.T) { suites[i].check(t, backend) })
		}
	})
}
