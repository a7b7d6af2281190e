package vmath_test

import (
	"math"
	"math/big"
	"math/rand/v2"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/vmath/precise"
)

// A sampler draws arguments from where an error is likeliest: the ends of each reduced range,
// the places where terms cancel, and the edges of the format.
type sampler struct {
	*rand.Rand
	e ir.Elem
	format
}

func (s sampler) anything() float64 { return s.e.Float(s.Uint64()) }

func (s sampler) oneOf(xs ...float64) float64 { return xs[s.IntN(len(xs))] }

func (s sampler) signed(x float64) float64 { return s.oneOf(x, -x) }

func (s sampler) between(lo, hi float64) float64 { return lo + (hi-lo)*s.Float64() }

// sized returns a number from 2^lo to 2^hi, with each exponent as likely as the next.
func (s sampler) sized(lo, hi int) float64 { return math.Ldexp(s.between(1, 2), lo+s.IntN(hi-lo)) }

// near returns a number that shares anything from two to all of its bits with x.
func (s sampler) near(x float64) float64 { return x + x*s.signed(s.sized(-s.precision-1, -2)) }

// exponent returns the binary logarithm of a result.
func (s sampler) exponent() float64 {
	top, bottom := float64(s.top), float64(s.bottom)
	anywhere := s.between(bottom-2, top+2)
	return s.oneOf(anywhere, s.near(math.Floor(anywhere)+0.5), s.between(bottom-2, 5-top), s.between(top-5, top+1),
		s.near(top), s.signed(s.sized(-s.precision-2, 3)))
}

func exponents(unit float64) func(s sampler) (x, y float64) {
	return func(s sampler) (x, y float64) { return s.exponent() * unit, 0 }
}

func (s sampler) logarithm() (x, y float64) {
	return s.oneOf(s.near(1), s.between(0.5, 2), s.between(0.68, 0.73), s.between(1.36, 1.46), s.sized(-4, 4),
		s.sized(s.bottom, s.top), s.sized(s.bottom, 4-s.top)), 0
}

func (s sampler) power() (x, y float64) {
	x, _ = s.logarithm()
	y = s.exponent() / math.Log2(round(s.e, x))
	if s.IntN(4) == 0 {
		return -x, math.Round(y)
	}
	return x, y
}

func (s sampler) angle() (x, y float64) {
	eighths := math.Floor(s.sized(0, s.precision*3/4)) * math.Pi / 4
	// A tangent loses most where the reduced angle is just above a power of two.
	offset := s.signed(math.Ldexp(s.between(1, 1.1), -1-s.IntN(s.IntN(30)+1)))
	return s.signed(s.oneOf(eighths, eighths+offset, s.near(eighths), s.between(0, 10), s.sized(-30, 40), s.sized(0, s.top))), 0
}

func (s sampler) sine() (x, y float64) {
	return s.signed(s.oneOf(s.Float64(), s.between(0.45, 0.55), s.near(0.5), s.near(1), s.sized(-30, 0))), 0
}

func (s sampler) moderate() (x, y float64) {
	return s.signed(s.oneOf(s.Float64(), s.between(0, 7), s.near(1), s.sized(-6, 5), s.sized(-s.precision, s.precision),
		s.sized(s.bottom, 4-s.top))), 0
}

func (s sampler) point() (x, y float64) {
	x = s.oneOf(s.sized(s.bottom, s.top), s.sized(s.bottom, 4-s.top), s.sized(s.top-2, s.top),
		s.sized(-s.top/2-4, -s.top/2+4), s.sized(s.top/2-2, s.top/2+2), s.sized(-2, 2))
	ratio, _ := s.moderate()
	return s.signed(x), x * ratio
}

// landmarks returns the arguments that have special cases, and others at which something changes.
func landmarks(e ir.Elem) (xs []float64) {
	f := formats[e]
	below := func(x float64) float64 { return e.Float(toBits(e, x) - 1) }
	leastNormal, greatestOdd := math.Ldexp(1, 2-f.top), math.Ldexp(1, f.precision)-1
	for _, x := range []float64{
		0, math.Ldexp(1, f.bottom), below(leastNormal), leastNormal, 0.25, 0.5, below(1), 1, 1.5, math.Pi / 2, 2, 3, 4,
		float64(f.top), float64(-f.bottom), greatestOdd / 2, greatestOdd, greatestOdd + 1, below(math.Inf(1)), math.Inf(1),
		math.NaN(), math.Float64frombits(1<<63 - 1),
	} {
		xs = append(xs, round(e, x), round(e, -x))
	}
	return xs
}

// landmarks returns every landmark, or every pair of them.
func (fn function) landmarks(e ir.Elem) (inputs []input) {
	ys := []float64{0}
	if fn.op.Arity() == 2 {
		ys = landmarks(e)
	}
	for _, y := range ys {
		for _, x := range landmarks(e) {
			inputs = append(inputs, input{x, y})
		}
	}
	return inputs
}

// nearestQuarterTurns returns, for each exponent, the float that is closest to a multiple of π/2.
// Its significand is the last denominator that fits in the continued fraction of 2^k 2/π.
func nearestQuarterTurns(f format) (inputs []input) {
	twoOverPi := precise.Quo(precise.Int(2), precise.Pi(uint(f.top+4*f.precision)))
	for k := 1 - f.precision; k <= f.top-f.precision; k++ {
		ratio, _ := precise.Scale(twoOverPi, k).Rat(nil)
		num, den := ratio.Denom(), new(big.Int).Mod(ratio.Num(), ratio.Denom())
		m, next := big.NewInt(0), big.NewInt(1)
		for next.BitLen() <= f.precision {
			term, rest := new(big.Int).QuoRem(num, den, new(big.Int))
			num, den = den, rest
			m, next = next, term.Add(term.Mul(term, next), m)
		}
		inputs = append(inputs, input{x: math.Ldexp(float64(m.Int64()), k)})
	}
	return inputs
}
