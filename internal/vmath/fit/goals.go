package main

import (
	"math"
	"math/big"

	p "github.com/weftsimd/weft/internal/vmath/precise"
)

// A polynomial says what to fit. Each weight turns an error in the polynomial into the relative
// error of the formula.
type polynomial struct {
	name, formula string
	fits          [len(widths)]fit
}

// A fit is a polynomial in one width.
type fit struct {
	goal   goal
	lo, hi float64
	terms  int
}

func both(g goal, lo, hi float64, terms32, terms64 int) [len(widths)]fit {
	return [...]fit{{g, lo, hi, terms32}, {g, lo, hi, terms64}}
}

// The ends of intervals, with room for reductions that round the wrong way.
const (
	halfLn2     = math.Ln2/2 + 1e-4
	half        = 0.5 + 1e-4
	eighthTurn  = math.Pi/4 + 0.006
	quarterTurn = math.Pi/2 + 0.012
	leastF      = math.Sqrt2/2 - 1
	greatestF   = math.Sqrt2 - 1
	greatestS   = (math.Sqrt2 - 1) / (math.Sqrt2 + 1)
	greatestSSq = greatestS * greatestS
)

var polynomials = []polynomial{
	{"expPoly", "e^r = 1 + r P(r)", both(growth(p.Exp), -halfLn2, halfLn2, 5, 10)},
	{"exp2Poly", "2^r = 1 + r P(r)", both(growth(p.Exp2), -half, half, 5, 10)},
	{"fineExp2Poly", "2^r = 1 + r P(r)", both(growth(p.Exp2), -half, half, 6, 11)},
	{"expm1Poly", "e^r - 1 = r + r² P(r)", both(bend(p.Expm1), -halfLn2, halfLn2, 5, 10)},
	{"erfPoly", "erf a = 1 - e^-(a + a P(a))", [...]fit{{erfGoal(24), 0, 4, 8}, {erfGoal(53), 0, 6, 23}}},
	{"logPoly", logFormula, logFits(7, 6)},
	{"fineLogPoly", logFormula, logFits(8, 7)},
	{"atanhPoly", "atanh s = s + s³ (1/3 + P(s²)), where 1/3 is rounded",
		[...]fit{{atanhGoal(24), 0, greatestSSq, 4}, {atanhGoal(53), 0, greatestSSq, 8}}},
	{"sinPoly", "sin r = r + r³ P(r²)", both(odd(p.Sin, 1), 0, eighthTurn*eighthTurn, 3, 6)},
	{"wideSinPoly", "sin r = r + r³ P(r²)", both(odd(p.Sin, 1), 0, quarterTurn*quarterTurn, 4, 8)},
	{"cosPoly", "cos r = 1 + r² P(r²)", both(growth(cosOfRoot), 0, eighthTurn*eighthTurn, 3, 7)},
	{"wideCosPoly", "cos r = 1 + r² P(r²), for the least absolute error", both(wideCosGoal, 0, quarterTurn*quarterTurn, 4, 8)},
	{"asinPoly", "asin s = s + s³ P(s²)", both(odd(p.Asin, 1), 0, 0.25, 5, 12)},
	{"atanPoly", "atan t = t + t³ P(t²)", both(odd(p.Atan, 1), 0, 1, 8, 19)},
}

const logFormula = "log(1+f) = f + f² P(f) for F32, and log((1+s)/(1-s)) = 2s + s³ P(s²) for F64"

func logFits(terms32, terms64 int) [len(widths)]fit {
	return [...]fit{{bend(log1p), leastF, greatestF, terms32}, {odd(logRatio, 2), 0, greatestSSq, terms64}}
}

// A constant is written as a sum of floats, each the nearest in that direction to what is left.
type constant struct {
	name, meaning string
	value         p.Real
	parts         int
	mode          big.RoundingMode
}

var constants = []constant{
	{"ln2Parts", "log 2", p.Ln2(workingBits), 2, big.ToNearestEven},
	{"twoOverLn2Parts", "2 / log 2", p.Quo(p.Int(2), p.Ln2(workingBits)), 2, big.ToNearestEven},
	{"halfPiParts", "π/2, and are all positive", p.Scale(p.Pi(workingBits), -1), 3, big.ToZero},
}

var one = p.Int(1)

type function func(x p.Real) p.Real

func log1p(f p.Real) p.Real     { return p.Log(p.Add(f, one)) }
func logRatio(s p.Real) p.Real  { return p.Scale(p.Atanh(s), 1) }
func cosOfRoot(z p.Real) p.Real { return p.Cos(p.Sqrt(z)) }

// remainder is the goal of P where y = first + factor*P.
func remainder(y, first, factor p.Real) (want, weight p.Real) {
	return p.Quo(p.Sub(y, first), factor), p.Quo(factor, y)
}

// growth fits f(x) = 1 + x P(x).
func growth(f function) goal {
	return func(x p.Real) (want, weight p.Real) { return remainder(f(x), one, x) }
}

// bend fits f(x) = x + x² P(x).
func bend(f function) goal {
	return func(x p.Real) (want, weight p.Real) { return remainder(f(x), x, p.Mul(x, x)) }
}

// odd fits f(x) = slope x + x³ P(x²).
func odd(f function, slope int) goal {
	return func(z p.Real) (want, weight p.Real) {
		x := p.Sqrt(z)
		return remainder(f(x), p.Mul(x, p.Int(slope)), p.Mul(x, z))
	}
}

// wideCosGoal is growth for a function that reaches zero, where no error would be relatively small.
func wideCosGoal(z p.Real) (want, weight p.Real) { return p.Quo(p.Sub(cosOfRoot(z), one), z), z }

func atanhGoal(bits uint) goal {
	third := p.Round(p.Quo(p.New(1, workingBits), p.Int(3)), bits)
	return func(z p.Real) (want, weight p.Real) {
		want, weight = odd(p.Atanh, 1)(z)
		return p.Sub(want, third), weight
	}
}

// erfGoal keeps some weight where erf rounds to 1, so that the exponent stays near the truth there.
func erfGoal(bits uint) goal {
	floor := p.Scale(one, 3-int(bits))
	return func(a p.Real) (want, weight p.Real) {
		erf := p.Erf(a)
		tail := p.Sub(one, erf)
		return p.Sub(p.Quo(p.Neg(p.Log(tail)), a), one), p.Quo(p.Mul(a, p.Add(tail, floor)), erf)
	}
}
