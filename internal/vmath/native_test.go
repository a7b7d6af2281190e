package vmath_test

import (
	"flag"
	"math"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/regalloc"
)

var sweep = flag.Bool("sweep", false, "measure the worst errors on every float32 and many float64s, which takes minutes")

// batch is how many arguments a kernel takes at once.
const batch = 2048

type float interface{ float32 | float64 }

func elemOf[T float]() ir.Elem {
	if unsafe.Sizeof(T(0)) == 4 {
		return ir.F32
	}
	return ir.F64
}

// A kernel is machine code that applies a function, computed in Out, to a batch of arguments.
type kernel[In, Out float] struct {
	x, y [batch]In
	out  [batch]Out
	run  func()
}

func newKernel[In, Out float](t testing.TB, fn function) *kernel[In, Out] {
	t.Helper()
	tier := backend.Host()
	if tier == nil {
		t.Skip(jit.ErrUnavailable)
	}
	in, out := elemOf[In](), elemOf[Out]()
	lanes := tier.VectorBytes / out.Size()
	b := ir.NewBuilder(fn.op.String())
	x, y, results := b.Param("x", ir.Ptr.Scalar(), 0), b.Param("y", ir.Ptr.Scalar(), 0), b.Param("out", ir.Ptr.Scalar(), 0)
	_, i, _ := b.For(ir.For, 0, b.I64(0), b.I64(int64(batch/lanes)))
	at := func(buffer ir.Value, e ir.Elem) ir.Address {
		return ir.Address{Buffer: buffer, Index: b.DoConst(ir.Mul, i, int64(lanes)), Scale: int64(e.Size())}
	}
	load := func(buffer ir.Value) ir.Value {
		return b.Convert(ir.FConv, out, b.Load(in.Vector(lanes), at(buffer, in), ir.None))
	}
	b.Store(at(results, out), fn.apply(b, load(x), load(y)), ir.None)
	b.End()

	lowered, err := compile.Lower(b.Finish(), compile.Options{Target: tier.Target, Verify: true})
	if err != nil {
		t.Fatal(err)
	}
	program, err := tier.Compile(lowered, regalloc.Options{Check: true})
	if err != nil {
		t.Fatal(err)
	}
	code, err := jit.Load(program.Code(), program.Frame())
	if err != nil {
		t.Fatal(err)
	}
	k, block := new(kernel[In, Out]), jit.NewBlock(program.Layout())
	for i, p := range []unsafe.Pointer{unsafe.Pointer(&k.x), unsafe.Pointer(&k.y), unsafe.Pointer(&k.out)} {
		block.SetPointer(program.Layout().Params[i], p)
	}
	k.run = func() { code.Call(block.Pointer()) }
	return k
}

// apply returns the results for a batch of inputs.
func (k *kernel[In, Out]) apply(inputs []input) []float64 {
	for i, in := range inputs {
		k.x[i], k.y[i] = In(in.x), In(in.y)
	}
	k.run()
	results := make([]float64, len(inputs))
	for i := range results {
		results[i] = float64(k.out[i])
	}
	return results
}

func TestMachineCodeAgreesWithInterpreter(t *testing.T) {
	eachFunction(t, func(t *testing.T, fn function, e ir.Elem) {
		inputs := append(fn.landmarks(e), fn.samples(e, 4, batch)...)
		want := interpret(t, expand(t, e.Vector(8), fn.apply), inputs)
		apply := newKernel[float32, float32](t, fn).apply
		if e == ir.F64 {
			apply = newKernel[float64, float64](t, fn).apply
		}
		for from := 0; from < len(inputs); from += batch {
			for i, got := range apply(inputs[from:min(from+batch, len(inputs))]) {
				if !same(got, want[from+i]) {
					t.Fatalf("at %v got %v, want %v", inputs[from+i], got, want[from+i])
				}
			}
		}
	})
}

// TestSweep measures float64 against package precise, and float32 against float64.
func TestSweep(t *testing.T) {
	if !*sweep {
		t.Skip("needs -sweep")
	}
	eachFunction(t, func(t *testing.T, fn function, e ir.Elem) {
		if e == ir.F64 {
			sweep64(t, fn).check(t)
		} else {
			sweep32(t, fn).check(t)
		}
	})
}

func sweep64(t *testing.T, fn function) (w worst) {
	const samples = 1 << 20
	k := newKernel[float64, float64](t, fn)
	for seed := range uint64(samples / batch) {
		inputs := fn.samples(ir.F64, seed, batch)
		found := fn.worstOf(ir.F64, inputs, k.apply(inputs))
		w.note(found.ulps, found.at)
	}
	return w
}

func sweep32(t *testing.T, fn function) (w worst) {
	k, reference := newKernel[float32, float32](t, fn), newKernel[float32, float64](t, fn)
	measure := func() {
		reference.x, reference.y = k.x, k.y
		k.run()
		reference.run()
		for i, want := range &reference.out {
			// A correctly rounded result is never the worst.
			if got := k.out[i]; math.Float32bits(got) != math.Float32bits(float32(want)) && (got == got || want == want) {
				w.note(ulps32(float64(got), want), input{float64(k.x[i]), float64(k.y[i])})
			}
		}
	}
	if fn.op.Arity() == 1 {
		for n := range uint32(1 << 32 / batch) {
			for i := range k.x {
				k.x[i] = math.Float32frombits(n*batch + uint32(i))
			}
			measure()
		}
		return w
	}
	const samples = 1 << 26
	for seed := range uint64(samples / batch) {
		for i, in := range fn.samples(ir.F32, seed, batch) {
			k.x[i], k.y[i] = float32(in.x), float32(in.y)
		}
		measure()
	}
	return w
}

// ulps32 is ulps for a float32 whose true value is known as a float64.
func ulps32(got, want float64) float64 {
	if math.IsNaN(got) || math.IsNaN(want) || math.Signbit(got) != math.Signbit(want) {
		return math.Inf(1)
	}
	got, want = min(math.Abs(got), 0x1p128), min(math.Abs(want), 0x1p128)
	binade := math.Float64frombits(math.Float64bits(want) &^ (1<<52 - 1))
	return math.Abs(got-want) / (min(max(binade, 0x1p-126), 0x1p127) * 0x1p-23)
}

func BenchmarkFunctions(b *testing.B) {
	for _, fn := range functions {
		b.Run(fn.op.String()+"/f32", func(b *testing.B) { benchmark[float32](b, fn) })
		b.Run(fn.op.String()+"/f64", func(b *testing.B) { benchmark[float64](b, fn) })
	}
}

// benchmark times the common path.
func benchmark[T float](b *testing.B, fn function) {
	k := newKernel[T, T](b, fn)
	for i := range batch {
		k.x[i], k.y[i] = T(i+1)/batch, T(i%7)+0.5
	}
	for b.Loop() {
		k.run()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/batch, "ns/element")
}
