package precise

import (
	"math"
	"testing"
)

const bits = 160

func TestConstants(t *testing.T) {
	for want, got := range map[string]Real{
		"3.14159265358979323846264338327950288": Pi(bits),
		"0.69314718055994530941723212145817657": Ln2(bits),
		"2.71828182845904523536028747135266250": Exp(New(1, bits)),
		"0.84270079294971486934122063508260926": Erf(New(1, bits)),
	} {
		if text := got.Text('f', 35); text != want {
			t.Errorf("got %s, want %s", text, want)
		}
	}
}

// Package math shows that each function is the right one.
func TestCloseToPackageMath(t *testing.T) {
	for name, fn := range map[string]struct {
		ours   func(Real) Real
		theirs func(float64) float64
	}{
		"Exp": {Exp, math.Exp}, "Exp2": {Exp2, math.Exp2}, "Expm1": {Expm1, math.Expm1}, "Tanh": {Tanh, math.Tanh},
		"Log": {Log, math.Log}, "Log2": {Log2, math.Log2}, "Log10": {Log10, math.Log10}, "Erf": {Erf, math.Erf},
		"Sin": {Sin, math.Sin}, "Cos": {Cos, math.Cos}, "Tan": {Tan, math.Tan},
		"Asin": {Asin, math.Asin}, "Acos": {Acos, math.Acos}, "Atan": {Atan, math.Atan},
	} {
		for _, x := range []float64{-40, -2.5, -1, -0.3, 1e-30, 0.1, 0.7, 1, 2, 5, 123} {
			want := fn.theirs(x)
			if math.IsNaN(want) {
				continue
			}
			if got, _ := fn.ours(New(x, bits)).Float64(); math.Abs(got-want) > 1e-14*math.Abs(want) {
				t.Errorf("%s(%v) is %v, want %v", name, x, got, want)
			}
		}
	}
}

// Identities show that the bits beyond a float64's are right too.
func TestIdentities(t *testing.T) {
	x, huge := New(0.8125, bits), New(0x1.8p1000, bits)
	for name, sides := range map[string][2]Real{
		"log of exp":   {Log(Exp(Scale(x, 9))), Scale(x, 9)},
		"asin of sin":  {Asin(Sin(x)), x},
		"acos of cos":  {Acos(Cos(Scale(x, 1))), Scale(x, 1)},
		"atan of tan":  {Atan(Tan(x)), x},
		"tanh":         {Tanh(Atanh(x)), x},
		"cube":         {Pow(Neg(x), New(3, bits)), Neg(Mul(x, Mul(x, x)))},
		"double angle": {Sin(Scale(huge, 1)), Scale(Mul(Sin(huge), Cos(huge)), 1)},
	} {
		if miss := Abs(Quo(Sub(sides[0], sides[1]), sides[1])); miss.Cmp(Scale(one, 20-bits)) > 0 {
			t.Errorf("%s: %v is not %v", name, sides[0], sides[1])
		}
	}
}
