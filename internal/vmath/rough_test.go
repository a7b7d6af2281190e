package vmath_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/vmath"
)

// roughly returns the expansion of a rough op as a Go function.
func roughly(t *testing.T, op ir.Op, constantY ...float64) func(x, y float64) float64 {
	b := ir.NewBuilder("rough")
	in := ir.Instr{Op: op, Flags: ir.Rough}
	params := []ir.Value{b.Param("x", ir.F32.Scalar(), 0), b.Param("y", ir.F32.Scalar(), 0)}
	for _, y := range constantY {
		params[1] = b.ConstFloat(ir.F32.Scalar(), y)
	}
	copy(in.Args[:op.Arity()], params)
	b.Return(b.Emit(in))
	f := vmath.Expand(b.Finish())
	return func(x, y float64) float64 {
		out, err := interp.Run(f, nil, 0, []ir.Bits{ir.F32.FromFloat(x)}, []ir.Bits{ir.F32.FromFloat(y)})
		if err != nil {
			t.Fatal(err)
		}
		return ir.F32.Float(out[0][0])
	}
}

func TestRoughErrors(t *testing.T) {
	const y = 2.25
	for _, c := range []struct {
		op                 ir.Op
		want               func(float64) float64
		lo, hi             float64
		absolute, relative float64
	}{
		{ir.Sin, math.Sin, -7, 7, 0x1p-22, 0}, {ir.Sin, math.Sin, -1e5, 1e5, 0x1p-22, 0}, {ir.Sin, math.Sin, -1e-3, 1e-3, 0, 0x1p-22},
		{ir.Cos, math.Cos, -7, 7, 0x1p-22, 0}, {ir.Cos, math.Cos, -1e5, 1e5, 0x1p-22, 0},
		{ir.Sin, math.Sin, -1e6, 1e6, 1e-5, 0}, {ir.Cos, math.Cos, -1e6, 1e6, 1e-5, 0}, {ir.Tan, math.Tan, -1.5, 1.5, 0, 0x1p-21},
		{ir.Exp2, math.Exp2, -126, 128, 0, 0x1p-21}, {ir.Exp, math.Exp, -8, 8, 0, 1e-6},
		{ir.Log2, math.Log2, 0.5, 2, 0, 0x1p-21}, {ir.Log2, math.Log2, 1, 3e38, 0, 0x1p-21}, {ir.Log, math.Log, 1e-3, 9, 0, 0x1p-21},
		{ir.Pow, func(x float64) float64 { return math.Pow(x, y) }, 0.05, 20, 0, 2e-6},
	} {
		f, random := roughly(t, c.op), rand.New(rand.NewPCG(1, 2))
		for range 4000 {
			x := float64(float32(c.lo + random.Float64()*(c.hi-c.lo)))
			if got, want := f(x, y), c.want(x); !(math.Abs(got-want) <= c.absolute+c.relative*math.Abs(want)) {
				t.Errorf("%v(%v) = %v, want %v", c.op, x, got, want)
				break
			}
		}
	}
}

func TestRoughEdges(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for op, cases := range map[ir.Op][][3]float64{
		ir.Sin:  {{0, 0, 0}, {math.Pi / 2, 0, 1}, {inf, 0, nan}, {nan, 0, nan}},
		ir.Cos:  {{0, 0, 1}, {math.Pi, 0, -1}, {-inf, 0, nan}},
		ir.Exp2: {{0, 0, 1}, {-126, 0, 0x1p-126}, {-126.01, 0, 0}, {-inf, 0, 0}, {127, 0, 0x1p127}, {128, 0, inf}, {inf, 0, inf}, {nan, 0, nan}},
		ir.Log2: {{1, 0, 0}, {0x1p-126, 0, -126}, {1e-40, 0, -inf}, {math.Copysign(0, -1), 0, -inf}, {-1, 0, nan}, {-inf, 0, nan}, {inf, 0, inf}, {nan, 0, nan}},
		ir.Pow:  {{2, 10, 1024}, {0, 0, 1}, {0, 2, 0}, {0, -2, inf}, {1, 77, 1}, {-2, 2, nan}},
	} {
		f := roughly(t, op)
		for _, c := range cases {
			if got := f(c[0], c[1]); got != c[2] && !(math.IsNaN(got) && math.IsNaN(c[2])) {
				t.Errorf("%v(%v, %v) = %v, want %v", op, c[0], c[1], got, c[2])
			}
		}
	}
	sin, cos := roughly(t, ir.Sin), roughly(t, ir.Cos)
	for x := 1e6; x < math.MaxFloat32; x *= 1.7 {
		if s, c := sin(x, 0), cos(x, 0); !(math.Abs(s) <= 1 && math.Abs(c) <= 1) {
			t.Errorf("the sine and cosine of %v are %v and %v", x, s, c)
		}
	}
}

func TestRoughWholePowers(t *testing.T) {
	for n := 5.0; n <= 65; n++ {
		pow := roughly(t, ir.Pow, n)
		for _, x := range []float64{0, 0.3125, 0.99609375, 1, 3.25} {
			if got, want := pow(x, 0), math.Pow(x, n); !(math.Abs(got-want) <= 1e-5*want) {
				t.Errorf("pow(%v, %v) = %v, want %v", x, n, got, want)
			}
		}
		if negative, subnormal := pow(-1, 0), pow(math.Exp2(-130/n), 0); !math.IsNaN(negative) || subnormal != 0 {
			t.Errorf("to the power of %v, -1 gives %v and a tiny number %v, want NaN and 0", n, negative, subnormal)
		}
	}
}
