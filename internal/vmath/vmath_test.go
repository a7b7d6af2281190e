package vmath_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

func TestEveryFunctionIsTested(t *testing.T) {
	for _, op := range ir.Ops() {
		if op.IsApproximate() && !slices.ContainsFunc(functions, func(fn function) bool { return fn.op == op }) {
			t.Errorf("%v is not tested", op)
		}
	}
}

func TestAccuracy(t *testing.T) {
	eachFunction(t, func(t *testing.T, fn function, e ir.Elem) {
		inputs := append(fn.landmarks(e), fn.samples(e, 1, 2000)...)
		fn.worstOf(e, inputs, interpret(t, expand(t, e.Vector(8), fn.apply), inputs)).check(t)
	})
}

// A lane's result must not depend on whether its neighbours take a rare path.
func TestScalarsLanesAndConstantsAgree(t *testing.T) {
	eachFunction(t, func(t *testing.T, fn function, e ir.Elem) {
		inputs := append(fn.samples(e, 2, 200), fn.landmarks(e)...)
		scalars := interpret(t, expand(t, e.Scalar(), fn.apply), inputs)
		for i, got := range interpret(t, expand(t, e.Vector(4), fn.apply), inputs) {
			if !same(got, scalars[i]) {
				t.Errorf("at %v a lane gives %v, and a scalar %v", inputs[i], got, scalars[i])
			}
		}
		for i, in := range inputs[:20] {
			f := expand(t, e.Vector(2), func(b *ir.Builder, x, y ir.Value) ir.Value {
				return fn.apply(b, b.ConstFloat(b.Type(x), in.x), y)
			})
			if got := interpret(t, f, inputs[i:i+1])[0]; !same(got, scalars[i]) {
				t.Errorf("at %v a constant gives %v, and a scalar %v", in, got, scalars[i])
			}
		}
	})
}

func functionOf(op ir.Op) function {
	return functions[slices.IndexFunc(functions, func(fn function) bool { return fn.op == op })]
}

func TestAnglesThatCancelMost(t *testing.T) {
	for _, e := range widths {
		inputs := nearestQuarterTurns(formats[e])
		for _, op := range []ir.Op{ir.Sin, ir.Cos, ir.Tan} {
			t.Run(op.String()+"/"+e.String(), func(t *testing.T) {
				fn := functionOf(op)
				fn.worstOf(e, inputs, interpret(t, expand(t, e.Vector(8), fn.apply), inputs)).check(t)
			})
		}
	}
}

func TestConstantPowers(t *testing.T) {
	pow := functionOf(ir.Pow)
	for _, e := range widths {
		for _, y := range []float64{-2, -1, -0.5, 0, 0.5, 1, 1.5, 2, 2.25, 3, 4, math.Inf(1), math.NaN()} {
			t.Run(fmt.Sprint(e, "/", y), func(t *testing.T) {
				inputs := append(functionOf(ir.Log).landmarks(e), functionOf(ir.Hypot).samples(e, 3, 300)...)
				for i := range inputs {
					inputs[i].y = y
				}
				f := expand(t, e.Vector(8), func(b *ir.Builder, x, _ ir.Value) ir.Value {
					return b.Do(ir.Pow, x, b.ConstFloat(b.Type(x), y))
				})
				pow.worstOf(e, inputs, interpret(t, f, inputs)).check(t)
			})
		}
	}
}

func TestFloat32ToAPowerThatNeedsFloat64(t *testing.T) {
	pow := functionOf(ir.Pow)
	for y, narrows := range map[float64]bool{
		2.2: true, 1 / 2.4: true, -1.0 / 3: true, 0.5 + 0x1p-30: true, 78.84375001: true, 12345.678: true, 0.001: true,
		3 + 0x1p-30: false, 1e-60: false, 1e60: false,
	} {
		t.Run(fmt.Sprint(y), func(t *testing.T) {
			inputs := slices.Concat(functionOf(ir.Log).landmarks(ir.F32), functionOf(ir.Log).samples(ir.F32, 3, 500))
			for k := -160.0; k < 140; k += 0.37 { // results of every size
				inputs = append(inputs, input{x: round(ir.F32, math.Exp2(k/y))})
			}
			for i := range inputs {
				inputs[i].y = y
			}
			f := ir.Clean(expand(t, ir.F32.Vector(8), func(b *ir.Builder, x, _ ir.Value) ir.Value {
				wide := b.Convert(ir.FConv, ir.F64, x)
				return b.Convert(ir.FConv, ir.F32, b.Do(ir.Pow, wide, b.ConstFloat(b.Type(wide), y)))
			}))
			if got := count(f, ir.FConv) == 0; got != narrows {
				t.Errorf("computed in float32: %v, want %v", got, narrows)
			} else if narrows {
				pow.worstOf(ir.F32, inputs, interpret(t, f, inputs)).check(t)
			}
		})
	}
}

func TestExactResults(t *testing.T) {
	for _, c := range []struct {
		op         ir.Op
		x, y, want float64
	}{
		{ir.Exp2, 10, 0, 1024}, {ir.Exp2, -140, 0, 0x1p-140}, {ir.Log2, 0x1p-140, 0, -140}, {ir.Log2, 8, 0, 3},
		{ir.Pow, 2, 10, 1024}, {ir.Pow, -0.5, -3, -8}, {ir.Pow, -1, 0x1p100, 1}, {ir.Hypot, 3, -4, 5},
		{ir.Exp, 1000, 0, math.Inf(1)}, {ir.Exp, -1000, 0, 0}, {ir.Tanh, 25, 0, 1}, {ir.Erf, -7, 0, -1},
	} {
		for _, e := range widths {
			if got := interpret(t, expand(t, e.Scalar(), functionOf(c.op).apply), []input{{c.x, c.y}})[0]; got != c.want {
				t.Errorf("%v %v of %v, %v is %v, want %v", e, c.op, c.x, c.y, got, c.want)
			}
		}
	}
}

func TestOnlyPlainNativeOps(t *testing.T) {
	eachFunction(t, func(t *testing.T, fn function, e ir.Elem) {
		f := expand(t, e.Vector(4), func(b *ir.Builder, x, y ir.Value) ir.Value {
			in := ir.Instr{Op: fn.op, Flags: ir.Fast}
			copy(in.Args[:fn.op.Arity()], []ir.Value{x, y})
			return b.Emit(in)
		})
		parents := f.Parents()
		for v := range f.All(f.Body...) {
			in := f.At(v)
			ok := in.Flags&ir.Fast == 0
			switch op := in.Op; {
			case op == ir.If:
				ok = in.Flags == ir.Unlikely
			case op == ir.Load:
				ok = parents[v] != ir.None && f.Is(in.Args[ir.ArgSafe], 1)
			case op == ir.IToF:
				ok = target.AVX2.Converts(op, f.Type(in.Args[0]), e)
			case op != ir.Bitcast && op != ir.Any && op != ir.Data && !op.IsJump():
				ok = ok && target.AVX2.Has(op, f.Type(in.Args[op.Arity()-1]))
			}
			if !ok {
				t.Errorf("unwanted instruction:\n%s", f.Explain(v))
			}
		}
	})
}

func count(f *ir.Func, op ir.Op) (n int) {
	for v := range f.All(f.Body...) {
		if f.Op(v) == op {
			n++
		}
	}
	return n
}

func TestSineAndCosineShareTheirWork(t *testing.T) {
	sine := expand(t, ir.F32.Scalar(), functionOf(ir.Sin).apply)
	both := expand(t, ir.F32.Scalar(), func(b *ir.Builder, x, _ ir.Value) ir.Value {
		return b.Do(ir.FAdd, b.Do(ir.Sin, x), b.Do(ir.Cos, x))
	})
	for _, op := range []ir.Op{ir.If, ir.FMA} {
		if count(both, op) != count(sine, op) {
			t.Errorf("both have %d of %v, and the sine alone %d", count(both, op), op, count(sine, op))
		}
	}
}

func TestReductionInAnArmIsNotUsedAfterIt(t *testing.T) {
	f := expand(t, ir.F64.Scalar(), func(b *ir.Builder, x, y ir.Value) ir.Value {
		sine := b.IfElse(b.Do(ir.FLt, x, y), 0,
			func() []ir.Value { return []ir.Value{b.Do(ir.Sin, x)} },
			func() []ir.Value { return []ir.Value{y} })
		return b.Do(ir.FAdd, sine[0], b.Do(ir.Cos, x))
	})
	if got := interpret(t, f, []input{{2, 0}})[0]; math.Abs(got-math.Cos(2)) > 1e-15 {
		t.Errorf("got %v, want %v", got, math.Cos(2))
	}
}
