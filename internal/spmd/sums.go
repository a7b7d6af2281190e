package spmd

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// A sum that nothing reads is spread over the lanes of an accumulator, which are combined when the
// stage ends. It does not matter which lane a term lands in, so integer terms are first folded into
// one register, by instructions that widen and add in one go where there are any.

func (w *widening) newAccumulators(lanes int) []ir.Var {
	vars := make([]ir.Var, len(w.sums))
	for i, s := range w.sums {
		e, n := w.f.Type(s.param).Elem, lanes
		if e.IsInt() {
			n = min(lanes, w.target.VectorBytes/e.Size())
		}
		vars[i] = w.b.NewVar(w.f.Text(s.param), neutral(w.b, s.op, e.Vector(n)))
	}
	return vars
}

func (w *widening) mergeAccumulators(into, from []ir.Var) {
	for i, s := range w.sums {
		w.b.Set(into[i], w.b.Do(s.op, w.b.Get(into[i]), w.b.Get(from[i])))
	}
}

func (w *widening) foldAccumulators(accumulators []ir.Var) {
	b := w.b
	for i, s := range w.sums {
		x := b.Get(accumulators[i])
		switch isBool := b.Type(x).Elem == ir.Bool; {
		case isBool && s.op == ir.Or:
			x = b.Do(ir.Any, x)
		case isBool && s.op == ir.And:
			x = b.Not(b.Do(ir.Any, b.Not(x)))
		default:
			x = b.Reduce(s.op, x, 1)
		}
		b.Set(w.state[s.slot], b.Do(s.op, b.Get(w.state[s.slot]), x))
	}
}

func (s *step) accumulate(sum *sum, accumulator ir.Var) {
	b, state := s.b, s.state[sum.slot]
	b.Pos = s.f.At(s.next()[sum.slot]).Pos
	if sum.running {
		b.Set(state, b.Do(ir.Add, b.Get(state), s.totals[sum]))
		return
	}
	t := b.Type(b.Get(accumulator))
	for _, term := range sum.terms {
		var part ir.Value
		if sum.op == ir.Add {
			var scalar ir.Value
			part, scalar = s.partialSums(term.x, s.active, t)
			b.Set(state, b.Do(term.op, b.Get(state), scalar))
		} else {
			x, idle := s.vector(term.x), neutral(b, sum.op, t.Elem.Vector(s.lanes))
			switch term.op {
			case ir.Shl, ir.AndNot, ir.FSub:
				x = b.Do(term.op, idle, x)
			case ir.Sub:
				x = b.Neg(idle)
			}
			term.op, part = sum.op, b.Reduce(sum.op, b.Do(ir.Select, s.active, x, idle), t.Lanes())
		}
		b.Set(accumulator, b.Emit(ir.Instr{Op: term.op, Flags: term.flags, Args: [ir.MaxArgs]ir.Value{b.Get(accumulator), part}}))
	}
}

// partialSums returns a t and a scalar which, all added up, give the sum of v over the lanes of mask.
func (s *step) partialSums(v, mask ir.Value, t ir.Type) (vector, scalar ir.Value) {
	f, b := s.f, s.b
	zero := b.Zero(t.Elem.Scalar())
	// From here on only v's value counts, read as signed or unsigned as the extensions say.
	signed, exact := true, false
	for s.shapes.Varies(v) && !s.serial[v] && s.parents[v] == s.region {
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
	case e == ir.I8 && t.Elem > ir.I8 && s.lanes >= 16:
		// A signed byte is an unsigned one less 128.
		bias := choose[int64](signed && f.Range(v).Min < 0, 128, 0)
		sums := b.Do(ir.SumBytes, b.DoConst(ir.Xor, masked(s.vector(v)), bias))
		return s.fit(b.Bitcast(t.Elem, sums), t), b.Const(t.Elem.Scalar(), -bias*int64(s.lanes))
	case t.Elem >= ir.I32 && s.isProductOfHalves(v, signed, exact, t.Elem):
		x, y := s.asI16(f.Arg(v, 0)), s.asI16(f.Arg(v, 1))
		return s.fit(b.Convert(ir.SExt, t.Elem, b.Do(ir.MulAddPairs, masked(x), y)), t), zero
	case t.Elem >= ir.I32 && e == ir.I16 && (signed || f.Range(v).Min >= 0):
		x := masked(s.vector(v))
		return s.fit(b.Convert(ir.SExt, t.Elem, b.Do(ir.MulAddPairs, x, b.Const(b.Type(x), 1))), t), zero
	}
	return s.fit(b.Convert(extend, t.Elem, masked(s.vector(v))), t), zero
}

// isProductOfHalves reports whether v multiplies two values that fit a signed I16, so that
// MulAddPairs gives what adding v to a sum of the given element would. If exact, v was extended.
func (s *step) isProductOfHalves(v ir.Value, signed, exact bool, sum ir.Elem) bool {
	f := s.f
	if f.Op(v) != ir.Mul || !s.shapes.Varies(v) || s.serial[v] || s.parents[v] != s.region || f.Type(v).Elem == ir.I8 {
		return false
	}
	x, y := f.Range(f.Arg(v, 0)), f.Range(f.Arg(v, 1))
	if !x.FitsSigned(ir.I16) || !y.FitsSigned(ir.I16) {
		return false
	}
	lo := min(x.Min*y.Min, x.Min*y.Max, x.Max*y.Min, x.Max*y.Max)
	hi := max(x.Min*y.Min, x.Min*y.Max, x.Max*y.Min, x.Max*y.Max)
	product, e := ir.Range{Min: lo, Max: hi, UMax: uint64(hi)}, f.Type(v).Elem
	fits := !exact || signed && product.FitsSigned(e) || !signed && lo >= 0 && product.FitsUnsigned(e)
	return fits && (sum == ir.I32 || 2*hi <= math.MaxInt32)
}

func (s *step) asI16(v ir.Value) ir.Value { return s.b.Convert(ir.Narrow, ir.I16, s.vector(v)) }

// fit folds or pads x to t's lanes, keeping its total.
func (s *step) fit(x ir.Value, t ir.Type) ir.Value {
	for s.b.Type(x).Lanes() < t.Lanes() {
		x = s.b.Concat(x, s.b.Zero(s.b.Type(x)))
	}
	return s.b.Reduce(ir.Add, x, t.Lanes())
}

// scan gives each lane of a running sum the total of the iterations before it.
func (s *step) scan(sum *sum) {
	f, b := s.f, s.b
	if !b.Reachable() {
		return
	}
	b.Pos = f.At(s.next()[sum.slot]).Pos
	e := f.Type(sum.param).Elem
	own := b.Zero(e.Vector(s.lanes))
	for _, term := range sum.terms {
		own = b.Do(term.op, own, s.vector(term.x))
	}
	own = b.Do(ir.Select, s.active, own, b.Zero(b.Type(own)))
	// Small terms are totalled in a narrower element.
	narrow := s.laneElem()
	for most := b.Range(own).UMax; narrow < e && most > narrow.Ones()/uint64(s.lanes); {
		narrow++
	}
	own = b.Convert(ir.Narrow, min(narrow, e), own)
	through := own
	for shift := 1; shift < s.lanes; shift *= 2 {
		through = b.Do(ir.Add, through, b.Shuffle(b.Zero(b.Type(own)), through, s.lanes, func(k int) int {
			return choose(k < shift, k, s.lanes+k-shift)
		}))
	}
	start := b.Splat(b.Get(s.state[sum.slot]), s.lanes)
	s.c.Set(sum.param, b.Do(ir.Add, start, b.Convert(ir.ZExt, e, b.Do(ir.Sub, through, own))))
	s.c.Set(s.next()[sum.slot], b.Do(ir.Add, start, b.Convert(ir.ZExt, e, through)))
	s.done[s.next()[sum.slot]] = true

	s.totals[sum] = b.Convert(ir.ZExt, e, b.Extract(through, s.lanes-1))
	if cond, truth, ok := sum.counts(f); ok && !s.serial[cond] {
		grows := b.Do(choose(truth, ir.And, ir.AndNot), s.active, s.vector(cond))
		s.totals[sum] = b.Resize(ir.ZExt, e, b.Do(ir.PopCount, b.Do(ir.MaskBits, grows)))
	}
}
