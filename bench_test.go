package weft_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/weftsimd/weft"
)

type saxpyArgs struct {
	A    float32
	X, Y []float32
}

func saxpy(b *weft.Builder, p *saxpyArgs) {
	a, x, y := weft.Field(b, &p.A).Get(), weft.SliceField(b, &p.X), weft.SliceField(b, &p.Y)
	b.Lanes(x.Len(), func(i weft.Val[int]) { y.Set(i, a.Mul(x.At(i)).Add(y.At(i))) })
}

func compile[A any](t testing.TB, build func(*weft.Builder, *A), options ...weft.Option) *weft.Func[A] {
	t.Helper()
	f, err := weft.Compile(build, options...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func benchmarkCompile(b *testing.B, build func(*weft.Builder, *saxpyArgs)) {
	b.ReportAllocs()
	for b.Loop() {
		compile(b, build)
	}
}

func BenchmarkCompileSaxpy(b *testing.B) { benchmarkCompile(b, saxpy) }

// horner records n steps of a polynomial.
func horner[N weft.Width](x weft.Vec[float32, N], n int) weft.Vec[float32, N] {
	sum := x
	for k := range n {
		sum = sum.Mul(x).Add(x.Const(float32(k + 1)))
	}
	return sum
}

// BenchmarkCompileScaling grows programs tenfold, in each of the ways that they grow.
func BenchmarkCompileScaling(b *testing.B) {
	shapes := []struct {
		name  string
		build func(b *weft.Builder, p *saxpyArgs, n int)
	}{
		{"vectors", func(b *weft.Builder, p *saxpyArgs, n int) {
			x := weft.View[weft.Vec[float32, weft.X8]](weft.SliceField(b, &p.X))
			b.For(b.Int(0), x.Len(), func(i weft.Val[int]) { x.Set(i, horner(x.At(i), 10*n)) })
		}},
		{"lanes", func(b *weft.Builder, p *saxpyArgs, n int) {
			x := weft.SliceField(b, &p.X)
			b.Lanes(x.Len(), func(i weft.Val[int]) { x.Set(i, horner(x.At(i), 10*n)) })
		}},
		{"loops", func(b *weft.Builder, p *saxpyArgs, n int) {
			for range n {
				saxpy(b, p)
			}
		}},
		{"branches", func(b *weft.Builder, p *saxpyArgs, n int) {
			x := weft.SliceField(b, &p.X)
			b.Lanes(x.Len(), func(i weft.Val[int]) {
				v := weft.NewVar(x.At(i))
				for k := range n {
					b.If(v.Get().Gt(weft.Const(b, float32(k))), func() { v.Set(weft.Sqrt(v.Get())) })
				}
				x.Set(i, v.Get())
			})
		}},
	}
	for _, shape := range shapes {
		for _, n := range []int{10, 100} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				benchmarkCompile(b, func(b *weft.Builder, p *saxpyArgs) { shape.build(b, p, n) })
			})
		}
	}
}

func BenchmarkCall(b *testing.B) {
	f := compile(b, saxpy)
	b.ReportAllocs()
	for b.Loop() {
		var x, y [1]float32
		f.Call(&saxpyArgs{2, x[:], y[:]})
	}
}

func BenchmarkCallContext(b *testing.B) {
	f, args := compile(b, saxpy), saxpyArgs{2, make([]float32, 1), make([]float32, 1)}
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	b.ReportAllocs()
	for b.Loop() {
		f.CallContext(ctx, &args)
	}
}
