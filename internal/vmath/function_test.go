package vmath_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/vmath"
	"github.com/weftsimd/weft/internal/vmath/precise"
)

// bound is the promise, in ULP.
const bound = 4

var widths = []ir.Elem{ir.F32, ir.F64}

// A function is an op and what it is tested against. Those of one argument ignore y.
type function struct {
	op     ir.Op
	goMath func(x, y float64) float64
	exact  func(x, y precise.Real) precise.Real
	hard   func(s sampler) (x, y float64)
}

func first[T any](f func(T) T) func(x, y T) T { return func(x, _ T) T { return f(x) } }

var functions = []function{
	{ir.Exp, first(math.Exp), first(precise.Exp), exponents(math.Ln2)},
	{ir.Exp2, first(math.Exp2), first(precise.Exp2), exponents(1)},
	{ir.Log, first(math.Log), first(precise.Log), sampler.logarithm},
	{ir.Log2, first(math.Log2), first(precise.Log2), sampler.logarithm},
	{ir.Log10, first(math.Log10), first(precise.Log10), sampler.logarithm},
	{ir.Pow, math.Pow, precise.Pow, sampler.power},
	{ir.Sin, first(math.Sin), first(precise.Sin), sampler.angle},
	{ir.Cos, first(math.Cos), first(precise.Cos), sampler.angle},
	{ir.Tan, first(math.Tan), first(precise.Tan), sampler.angle},
	{ir.Asin, first(math.Asin), first(precise.Asin), sampler.sine},
	{ir.Acos, first(math.Acos), first(precise.Acos), sampler.sine},
	{ir.Atan, first(math.Atan), first(precise.Atan), sampler.moderate},
	{ir.Atan2, math.Atan2, precise.Atan2, sampler.point},
	{ir.Tanh, first(math.Tanh), first(precise.Tanh), sampler.moderate},
	{ir.Erf, first(math.Erf), first(precise.Erf), sampler.moderate},
	{ir.Hypot, math.Hypot, precise.Hypot, sampler.point},
}

// eachFunction runs a parallel subtest for each function in each width.
func eachFunction(t *testing.T, test func(t *testing.T, fn function, e ir.Elem)) {
	for _, fn := range functions {
		for _, e := range widths {
			t.Run(fn.op.String()+"/"+e.String(), func(t *testing.T) {
				t.Parallel()
				test(t, fn, e)
			})
		}
	}
}

func (fn function) apply(b *ir.Builder, x, y ir.Value) ir.Value {
	return b.Do(fn.op, []ir.Value{x, y}[:fn.op.Arity()]...)
}

// expand returns the expansion of the function of x and y that body builds.
func expand(t *testing.T, typ ir.Type, body func(b *ir.Builder, x, y ir.Value) ir.Value) *ir.Func {
	t.Helper()
	b := ir.NewBuilder("f")
	b.Return(body(b, b.Param("x", typ, 0), b.Param("y", typ, 0)))
	f := vmath.Expand(b.Finish())
	if err := ir.Verify(f); err != nil {
		t.Fatal(err)
	}
	return f
}

// An input is a pair of arguments, both exact in the width under test.
type input struct{ x, y float64 }

// interpret runs a function from expand on each input, filling its lanes in order.
func interpret(t *testing.T, f *ir.Func, inputs []input) (results []float64) {
	t.Helper()
	e, lanes := f.Results[0].Elem, f.Results[0].Lanes()
	for len(results) < len(inputs) {
		xs, ys := make([]ir.Bits, lanes), make([]ir.Bits, lanes)
		for k := range lanes {
			in := inputs[(len(results)+k)%len(inputs)]
			xs[k], ys[k] = toBits(e, in.x), toBits(e, in.y)
		}
		out, err := interp.Run(f, nil, 0, xs, ys)
		if err != nil {
			t.Fatal(err)
		}
		for _, bits := range out[0] {
			results = append(results, e.Float(bits))
		}
	}
	return results[:len(inputs)]
}

// toBits differs from Elem.FromFloat in keeping the sign and payload of a NaN.
func toBits(e ir.Elem, x float64) ir.Bits {
	if e == ir.F32 {
		return ir.Bits(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

func round(e ir.Elem, x float64) float64 { return e.Float(toBits(e, x)) }

func same(x, y float64) bool {
	return math.Float64bits(x) == math.Float64bits(y) || math.IsNaN(x) && math.IsNaN(y)
}

// A format gives the powers of two that bound a width: its numbers are below 2^top,
// are multiples of 2^bottom, and have that many bits of precision.
type format struct{ top, bottom, precision int }

var formats = map[ir.Elem]format{ir.F32: {128, -149, 24}, ir.F64: {1024, -1074, 53}}

// miss returns the error of got in ULP. Where Go documents a special case, or would if it listed every
// argument outside the domain, any answer but Go's is infinitely wrong.
func (fn function) miss(e ir.Elem, in input, got float64) float64 {
	want := fn.goMath(in.x, in.y)
	switch special := func(x float64) bool { return x == 0 || math.IsInf(x, 0) || math.IsNaN(x) }; {
	case special(in.x), fn.op.Arity() == 2 && special(in.y), math.IsNaN(want),
		fn.op == ir.Pow && (in.x == 1 || in.y == 1), in.x == 1 && want == 0:
		if same(got, round(e, want)) {
			return 0
		}
		return math.Inf(1)
	}
	const bits = 128
	return ulps(formats[e], got, fn.exact(precise.New(in.x, bits), precise.New(in.y, bits)))
}

// ulps returns the distance from got to want, in units of the spacing of floats at want.
// Infinity stands for every number from 2^top on.
func ulps(f format, got float64, want precise.Real) float64 {
	if math.IsNaN(got) || math.Signbit(got) != want.Signbit() {
		return math.Inf(1)
	}
	top := precise.Scale(precise.Int(1), f.top)
	clamp := func(x precise.Real) precise.Real {
		if x = precise.Abs(x); x.Cmp(top) > 0 {
			return top
		}
		return x
	}
	unit := max(min(want.MantExp(nil), f.top)-f.precision, f.bottom)
	distance, _ := precise.Scale(precise.Sub(clamp(precise.New(got, 64)), clamp(want)), -unit).Float64()
	return math.Abs(distance)
}

// A worst is the greatest error seen, and where.
type worst struct {
	ulps float64
	at   input
}

func (w *worst) note(ulps float64, at input) {
	if ulps > w.ulps {
		*w = worst{ulps, at}
	}
}

func (w worst) check(t *testing.T) {
	t.Helper()
	t.Logf("worst error %.2f ULP at %v", w.ulps, w.at)
	if w.ulps > bound {
		t.Fail()
	}
}

func (fn function) worstOf(e ir.Elem, inputs []input, results []float64) (w worst) {
	for i, in := range inputs {
		w.note(fn.miss(e, in, results[i]), in)
	}
	return w
}

// samples returns n inputs, of which one in eight is random bits and the rest are hard for fn.
func (fn function) samples(e ir.Elem, seed uint64, n int) []input {
	s := sampler{rand.New(rand.NewPCG(seed, uint64(fn.op))), e, formats[e]}
	inputs := make([]input, n)
	for i := range inputs {
		x, y := fn.hard(s)
		if s.IntN(8) == 0 {
			x, y = s.anything(), s.anything()
		}
		if fn.op.Arity() == 1 {
			y = 0
		}
		inputs[i] = input{round(e, x), round(e, y)}
	}
	return inputs
}
