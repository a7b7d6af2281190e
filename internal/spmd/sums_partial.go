package spmd

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// This file folds one step's terms of an integer sum into a register, by the cheapest way that their ranges allow.

// sumsOfSum is partialSums for a term that is a version of another sum.
func (s *step) sumsOfSum(term sumTerm, t ir.Type) (vector, scalar ir.Value) {
	b, inner := s.b, term.totals
	n, x := b.Convert(ir.Narrow, t.Elem, s.iterations()), s.vector(inner.terms[0].x)
	weights := b.Do(ir.Add, b.Splat(b.DoConst(ir.Sub, n, choose[int64](term.inclusive, 0, 1)), s.lanes), b.Ramp(b.Type(x), -1))
	weights = b.Do(ir.Select, s.active, weights, b.Zero(b.Type(x)))
	if t.Elem >= ir.I32 && s.f.Range(inner.terms[0].x).FitsSigned(ir.I16) {
		x = s.widenedSum(b.Do(ir.MulAddPairs, b.Convert(ir.Narrow, ir.I16, x), b.Convert(ir.Narrow, ir.I16, weights)), 2*maxLanes<<15, t)
	} else {
		x = s.fit(b.Do(ir.Mul, x, weights), t)
	}
	return b.Do(ir.Add, x, b.Do(ir.Mul, b.Get(inner.shared[0]), b.Splat(n, t.Lanes()))), b.Do(ir.Mul, b.Get(s.state[inner.slot]), n)
}

// widenedSum is fit for signed lanes that may be narrower than t's, and are no further than most from zero.
// It adds what it can before it extends.
func (s *step) widenedSum(x ir.Value, most int64, t ir.Type) ir.Value {
	for from := s.b.Type(x); from.Elem < t.Elem && from.Lanes() > t.Lanes() && most < int64(from.Elem.SignBit()/2); from = s.b.Type(x) {
		x, most = s.b.Reduce(ir.Add, x, from.Lanes()/2), 2*most
	}
	return s.fit(s.b.Convert(ir.SExt, t.Elem, x), t)
}

// partialSums returns a t and a scalar which, all added up, give the sum of v over the lanes of mask.
func (s *step) partialSums(v, mask ir.Value, t ir.Type) (vector, scalar ir.Value) {
	f, b := s.f, s.b
	zero := b.Zero(t.Elem.Scalar())
	// From here on only v's value counts, read as signed or unsigned as the extensions say.
	signed, exact := true, false
	for s.shapes.Varies(v) && s.isInLine(v) {
		op := f.Op(v)
		if op == ir.ZExt || op == ir.SExt && signed {
			v, signed, exact = f.Arg(v, 0), op == ir.SExt, true
		} else if op == ir.Select && (f.Is(f.Arg(v, 2), 0) || f.Is(f.Arg(v, 1), 0)) {
			keeps := f.Is(f.Arg(v, 2), 0)
			mask, v = b.Do(choose(keeps, ir.And, ir.AndNot), mask, s.vector(f.Arg(v, 0))), f.Arg(v, choose(keeps, 1, 2))
		} else {
			break
		}
	}
	extend, e := choose(signed, ir.SExt, ir.ZExt), f.Type(v).Elem
	masked := func(x ir.Value) ir.Value { return b.Do(ir.Select, mask, x, b.Zero(b.Type(x))) }
	switch {
	case s.shapes.IsUniform(v) && !s.serial[v] && (t.Lanes() < s.lanes || t.Elem == ir.I64):
		count := b.Resize(ir.ZExt, t.Elem, b.Do(ir.PopCount, b.Do(ir.MaskBits, mask)))
		return b.Zero(t), b.Do(ir.Mul, count, b.Convert(extend, t.Elem, s.c.Get(v)))
	case t.Elem > ir.I8 && s.countsWholeRegisters(v):
		return s.fit(b.Bitcast(t.Elem, s.countBits(masked(s.vector(countedIn(f, v))))), t), zero
	case e == ir.I8 && t.Elem > ir.I8 && s.lanes >= 16:
		// A signed byte is an unsigned one less 128.
		bias := choose[int64](signed && f.Range(v).Min < 0, 128, 0)
		sums := b.Do(ir.SumBytes, b.DoConst(ir.Xor, masked(s.vector(v)), bias))
		return s.fit(b.Bitcast(t.Elem, sums), t), b.Const(t.Elem.Scalar(), -bias*int64(s.lanes))
	case t.Elem >= ir.I32 && s.isProductOfHalves(v, signed, exact):
		x, y := f.Arg(v, 0), f.Arg(v, 1)
		pairs, most := b.Do(ir.MulAddPairs, masked(s.asI16(x)), s.asI16(y)), 2*s.magnitude(x)*s.magnitude(y)
		// Only twice the square of the least I16 is too much for an I32, and by one.
		excess := choose[int64](t.Elem == ir.I64 && most > math.MaxInt32, 1, 0)
		return s.widenedSum(b.DoConst(ir.Sub, pairs, excess), most, t), b.Const(t.Elem.Scalar(), excess*int64(s.lanes/2))
	case t.Elem >= ir.I32 && e == ir.I16 && (signed || f.Range(v).Min >= 0 || !s.target.Widens):
		bias := choose[int64](signed || f.Range(v).Min >= 0, 0, 1<<15)
		x := b.DoConst(ir.Xor, masked(s.vector(v)), bias)
		return s.widenedSum(b.Do(ir.MulAddPairs, x, b.Const(b.Type(x), 1)), 1<<16, t), b.Const(t.Elem.Scalar(), bias*int64(s.lanes))
	case e < t.Elem && (signed || f.Range(v).Min >= 0) && !s.target.Widens:
		return s.widenedSum(masked(s.vector(v)), s.magnitude(v), t), zero
	}
	return s.fit(b.Convert(extend, t.Elem, masked(s.vector(v))), t), zero
}

// magnitude returns the farthest from zero that v, which fits an I32, can be.
func (s *step) magnitude(v ir.Value) int64 { return max(s.f.Range(v).Max, -s.f.Range(v).Min) }

// isProductOfHalves reports whether v multiplies two values that fit a signed I16, so that
// MulAddPairs gives what adding v to a sum would. If exact, v was extended.
func (s *step) isProductOfHalves(v ir.Value, signed, exact bool) bool {
	f := s.f
	if f.Op(v) != ir.Mul || !s.shapes.Varies(v) || !s.isInLine(v) || f.Type(v).Elem == ir.I8 {
		return false
	}
	x, y := f.Range(f.Arg(v, 0)), f.Range(f.Arg(v, 1))
	if !x.FitsSigned(ir.I16) || !y.FitsSigned(ir.I16) {
		return false
	}
	lo := min(x.Min*y.Min, x.Min*y.Max, x.Max*y.Min, x.Max*y.Max)
	hi := max(x.Min*y.Min, x.Min*y.Max, x.Max*y.Min, x.Max*y.Max)
	product, e := ir.Range{Min: lo, Max: hi, UMax: uint64(hi)}, f.Type(v).Elem
	return !exact || signed && product.FitsSigned(e) || !signed && lo >= 0 && product.FitsUnsigned(e)
}

func (s *step) asI16(v ir.Value) ir.Value { return s.b.Convert(ir.Narrow, ir.I16, s.vector(v)) }

// fit folds or pads x to t's lanes, keeping its total.
func (s *step) fit(x ir.Value, t ir.Type) ir.Value {
	for s.b.Type(x).Lanes() < t.Lanes() {
		x = s.b.Concat(x, s.b.Zero(s.b.Type(x)))
	}
	return s.b.Reduce(ir.Add, x, t.Lanes())
}
