package spmd

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// A Fast conversion to an integer may give anything for NaN, and sees no difference between the
// zeros. So a clamp on the way there takes one instruction a side, and bounds the result.

// maxWhole is the greatest integer up to which a float32 holds them all.
const maxWhole = 1 << 24

func (m *matcher) isFastConversion(v ir.Value) bool {
	return m.f.Op(v) == ir.FToI && m.f.At(v).Flags&ir.Fast != 0
}

func (m *matcher) clamp(x ir.Value, lo, hi int64) ir.Value {
	return m.b.DoConst(ir.MinS, m.b.DoConst(ir.MaxS, x, lo), hi)
}

// clampedConversion matches a conversion to I64 that is then clamped. Clamping the float first lets it go by I32.
func (m *matcher) clampedConversion(v ir.Value) recipe {
	whole, lo, hi := m.unclamped(v)
	if !m.isFastConversion(whole) || m.f.Type(v) != i64 || lo < -maxWhole || hi > maxWhole {
		return nil
	}
	return func() ir.Value {
		b, x := m.b, m.c.Get(m.f.Arg(whole, 0))
		x = b.Do(ir.FLesser, b.Do(ir.FGreater, x, b.ConstFloat(b.Type(x), float64(lo))), b.ConstFloat(b.Type(x), float64(hi)))
		return b.Convert(ir.SExt, ir.I64, m.clampToForm(m.b.FastToInt(ir.I32, x), lo, hi))
	}
}

// clampToForm gives x, which lies from lo to hi, a range. The limits of a small form cost nothing, if x is then packed.
func (m *matcher) clampToForm(x ir.Value, lo, hi int64) ir.Value {
	for _, fm := range smallForms {
		if least, most := fm.limits(); fm.spans(lo, hi) {
			return m.clamp(x, least, most)
		}
	}
	return x
}

// boundedConversion matches the narrowing of a float that is known to fit.
func (m *matcher) boundedConversion(v ir.Value) recipe {
	f, whole, e := m.f, m.f.Arg(v, 0), m.f.Type(v).Elem
	if !m.isFastConversion(whole) {
		return nil
	}
	lo, hi, x := m.bounded(f.Arg(whole, 0), maxBoundedDepth)
	for _, fm := range smallForms {
		if least, most := fm.limits(); fm.elem == e && lo > float64(least-1) && hi < float64(most+1) {
			return func() ir.Value { return m.b.Convert(ir.Narrow, e, m.clamp(m.b.FastToInt(ir.I32, x()), least, most)) }
		}
	}
	return nil
}

const maxBoundedDepth = 8

// bounded returns the bounds of the float v where it is a number, and a recipe that gives it there, but for the sign of zero.
func (m *matcher) bounded(v ir.Value, depth int) (lo, hi float64, r recipe) {
	f, in := m.f, *m.f.At(v)
	e, x, y := in.Type.Elem, in.Args[0], in.Args[1]
	if f.IsConst(x) {
		x, y = y, x
	}
	bits, isConst := f.Bits(y)
	c := e.Float(bits)
	isConst = isConst && !math.IsNaN(c) && !math.IsInf(c, 0)
	same := func() ir.Value { return m.c.Get(v) }
	isExtreme := isConst && ir.FMin <= in.Op && in.Op <= ir.FGreater
	isRising := isConst && (in.Op == ir.FAdd || in.Op == ir.FMul && c > 0) || ir.Floor <= in.Op && in.Op <= ir.RoundEven ||
		in.Op == ir.FConv
	if depth == 0 || !isExtreme && !isRising {
		return math.Inf(-1), math.Inf(1), same
	}
	lo, hi, inner := m.bounded(x, depth-1)
	if in.Op == ir.FMin || in.Op == ir.FMax {
		in.Op, in.Args[0], in.Args[1] = choose(in.Op == ir.FMin, ir.FLesser, ir.FGreater), x, y
	} else if isExtreme && in.Args[0] == x {
		// A NaN becomes the constant, which the recipe must give too.
		inner, lo, hi = func() ir.Value { return m.c.Get(x) }, min(lo, c), max(hi, c)
	}
	at := func(limit float64) float64 {
		var args [ir.MaxArgs][]ir.Bits
		for i, a := range in.Args[:in.Op.Arity()] {
			args[i] = []ir.Bits{choose(a == x, f.Type(x).Elem.FromFloat(limit), bits)}
		}
		return e.Float(f.Eval(&in, args)[0])
	}
	return at(lo), at(hi), func() ir.Value {
		out := in
		for i, a := range in.Args[:in.Op.Arity()] {
			if out.Args[i] = m.c.Get(a); a == x {
				out.Args[i] = inner()
			}
		}
		return m.b.Emit(out)
	}
}
