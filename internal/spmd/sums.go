package spmd

import (
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/opt"
	"github.com/weftsimd/weft/internal/target"
)

// A sum that nothing reads is spread over the lanes of an accumulator, which are combined when the
// stage ends. It does not matter which lane a term lands in, so integer terms are first folded into
// one register, by instructions that widen and add in one go where there are any.

// findSumsOfSums spares a running sum its lanes if it is only added to other sums, as in Adler's and
// Fletcher's checksums. Over n iterations those get n times its start, and term k of it n-k times.
func (a *analysis) findSumsOfSums() {
	for _, s := range a.sums {
		if !s.running || len(s.terms) != 1 || s.terms[0].op != ir.Add || a.handsOver(s.chain) {
			continue
		}
		var reads []*sumTerm
		for _, t := range a.sums {
			for i, term := range t.terms {
				if s.has[term.x] && !t.running && t.op == ir.Add {
					reads = append(reads, &t.terms[i])
				}
			}
		}
		if len(reads) == len(a.outsideReaders(s.chain)) && !slices.ContainsFunc(a.sums, func(t *sum) bool { return t.has[s.terms[0].x] }) {
			s.running = false
			for _, term := range reads {
				term.totals, term.inclusive = s, term.x != s.param
			}
		}
	}
}

// isTotalled reports whether some sum adds up the versions of s.
func (a *analysis) isTotalled(s *sum) bool {
	return slices.ContainsFunc(a.sums, func(t *sum) bool {
		return slices.ContainsFunc(t.terms, func(term sumTerm) bool { return term.totals == s })
	})
}

// foldsTerms reports whether a sum does work for each step that more lanes would share.
func (a *analysis) foldsTerms(t *target.Target) bool {
	return !a.meets(a.serial) && len(a.picks) == 0 && !slices.ContainsFunc(a.instrs, a.isCheck) && slices.ContainsFunc(a.sums, func(s *sum) bool {
		x := s.terms[0].x
		_, _, _, isBit := a.bitTerm(x)
		r, from := a.f.Range(x), a.f.Type(a.unresized(x, ir.I8)).Elem
		return isBit && s.gathersBits() || s.op == ir.Add && !s.running && !t.Widens && a.f.Type(x) == i64 && a.shapes.Varies(x) &&
			(from == ir.I16 || from == ir.I32) && max(r.Max, -r.Min) <= math.MaxInt32/maxLanes
	})
}

// gathersBits reports whether terms of the sum that are single bits can be put together first.
func (s *sum) gathersBits() bool {
	return !s.running && len(s.terms) == 1 && (s.terms[0].op == ir.Or || s.terms[0].op == ir.Xor || s.terms[0].op == ir.Add)
}

// narrowTerm returns what the one term of an extreme or a bitwise sum is extended from, and the op
// that combines such values. Otherwise it returns the sum's own op.
func (a *analysis) narrowTerm(s *sum) (x ir.Value, op ir.Op, ok bool) {
	f, term := a.f, s.terms[0]
	x, op = f.Arg(term.x, 0), term.op
	if ir.MinS <= op && op <= ir.MaxU {
		op = choose(f.Op(term.x) == ir.ZExt, exactOps[op].unsigned, exactOps[op].signed)
	} else if op != ir.And && op != ir.Or && op != ir.Xor {
		return ir.None, s.op, false
	}
	ok = len(s.terms) == 1 && (f.Op(term.x) == ir.ZExt || f.Op(term.x) == ir.SExt) && a.parents[term.x] == a.region && !a.serial[term.x]
	return x, choose(ok, op, s.op), ok
}

// carriesLanes reports whether s is a running sum whose accumulator holds its total in every lane.
func (s *sum) carriesLanes(f *ir.Func) bool {
	_, _, counts := s.counts(f)
	return s.running && !counts
}

func (w *widening) newAccumulators(lanes int) []ir.Var {
	b, vars := w.b, make([]ir.Var, len(w.sums))
	for i, s := range w.sums {
		e, n := w.f.Type(s.param).Elem, lanes
		x, op, ok := w.narrowTerm(s)
		if ok {
			e = w.f.Type(x).Elem
		}
		if e.IsInt() {
			n = min(lanes, w.target.VectorBytes/e.Size())
		}
		first := neutral(b, op, e.Vector(n))
		switch {
		case s.shared != nil:
			vars[i] = s.shared[0]
			continue
		case s.carriesLanes(w.f):
			first = b.Splat(b.Get(w.state[s.slot]), n)
		}
		if vars[i] = b.NewVar(w.f.Text(s.param), first); s.carriesLanes(w.f) || w.isTotalled(s) {
			s.shared = vars[i : i+1]
		}
	}
	return vars
}

func (w *widening) mergeAccumulators(into, from []ir.Var) {
	for i, s := range w.sums {
		if s.shared == nil {
			_, op, _ := w.narrowTerm(s)
			w.b.Set(into[i], w.b.Do(op, w.b.Get(into[i]), w.b.Get(from[i])))
		}
	}
}

func (w *widening) foldAccumulators(accumulators []ir.Var) {
	b := w.b
	for i, s := range w.sums {
		x := b.Get(accumulators[i])
		s.shared = nil
		_, op, isNarrow := w.narrowTerm(s)
		switch isBool := b.Type(x).Elem == ir.Bool; {
		case s.carriesLanes(w.f):
			b.Set(w.state[s.slot], b.Extract(x, 0))
			continue
		case isBool && s.op == ir.Or:
			x = b.Do(ir.Any, x)
		case isBool && s.op == ir.And:
			x = b.Not(b.Do(ir.Any, b.Not(x)))
		case isNarrow:
			// Until a step has run, the accumulator is neutral only among narrow values.
			x = b.Convert(w.f.Op(s.terms[0].x), w.f.Type(s.param).Elem, b.Reduce(op, x, 1))
			x = b.Do(ir.Select, b.Do(ir.Eq, b.Get(w.position), w.from), neutral(b, s.op, b.Type(x)), x)
		default:
			x = b.Reduce(s.op, x, 1)
		}
		b.Set(w.state[s.slot], b.Do(s.op, b.Get(w.state[s.slot]), x))
	}
}

// accumulate adds the step's terms to the sums.
func (s *step) accumulate(accumulators []ir.Var) {
	// A sum of sums needs the others as they were before the step.
	for _, totalled := range [...]bool{false, true} {
		for i, sum := range s.sums {
			if s.isTotalled(sum) == totalled {
				s.addTerms(sum, accumulators[i])
			}
		}
	}
}

func (s *step) addTerms(sum *sum, accumulator ir.Var) {
	b, state := s.b, s.state[sum.slot]
	b.Pos = s.f.At(s.next()[sum.slot]).Pos
	t := b.Type(b.Get(accumulator))
	switch x, op, isNarrow := s.narrowTerm(sum); {
	case isNarrow:
		x = b.Do(ir.Select, s.active, s.vector(x), neutral(b, op, t.Elem.Vector(s.lanes)))
		b.Set(accumulator, b.Do(op, b.Get(accumulator), b.Reduce(op, x, t.Lanes())))
		return
	case sum.carriesLanes(s.f):
		b.Set(accumulator, b.Do(ir.Add, b.Get(accumulator), b.Splat(s.totals[sum], t.Lanes())))
		return
	case sum.running:
		b.Set(state, b.Do(ir.Add, b.Get(state), s.totals[sum]))
		return
	case sum.gathersBits():
		if set, ok := s.gatherBits(sum.terms[0].x); ok {
			b.Set(state, b.Do(sum.op, b.Get(state), set))
			return
		}
	}
	for _, term := range sum.terms {
		var part ir.Value
		if sum.op == ir.Add {
			var scalar ir.Value
			if term.totals != nil {
				part, scalar = s.sumsOfSum(term, t)
			} else {
				part, scalar = s.partialSums(term.x, s.active, t)
			}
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
	through := s.prefixSums(own)
	start := b.Splat(b.Get(s.state[sum.slot]), s.lanes)
	if sum.carriesLanes(f) {
		start = b.Get(sum.shared[0])
		start = b.Shuffle(start, start, s.lanes, func(k int) int { return k % b.Type(start).Lanes() })
	}
	s.c.Set(sum.param, b.Do(ir.Add, start, b.Convert(ir.ZExt, e, b.Do(ir.Sub, through, own))))
	s.c.Set(s.next()[sum.slot], b.Do(ir.Add, start, b.Convert(ir.ZExt, e, through)))
	s.done[s.next()[sum.slot]] = true

	s.totals[sum] = b.Convert(ir.ZExt, e, b.Extract(through, s.lanes-1))
	if cond, truth, ok := sum.counts(f); ok && !s.serial[cond] {
		grows := b.Do(choose(truth, ir.And, ir.AndNot), s.active, s.vector(cond))
		s.totals[sum] = b.Resize(ir.ZExt, e, b.Do(ir.PopCount, b.Do(ir.MaskBits, grows)))
	}
}

// blockBytes is the part of a register within which moving lanes is cheap on every target.
const blockBytes = 16

// prefixSums adds to each lane those before it: first within its block, and then the totals of the blocks before.
func (s *step) prefixSums(x ir.Value) ir.Value {
	b, perBlock := s.b, blockBytes/s.b.Type(x).Elem.Size()
	for reach := 1; reach < s.lanes; reach *= 2 {
		x = b.Do(ir.Add, x, b.Shuffle(b.Zero(b.Type(x)), x, s.lanes, func(k int) int {
			if reach < perBlock {
				return choose(k%perBlock < reach, k, s.lanes+k-reach)
			}
			return choose(k&reach == 0, k, s.lanes+k&^(reach-1)-1)
		}))
	}
	return x
}

// current returns a running sum as it was before the step.
func (s *step) current(sum *sum) ir.Value {
	if sum.carriesLanes(s.f) {
		return s.b.Extract(s.b.Get(sum.shared[0]), 0)
	}
	return s.b.Get(s.state[sum.slot])
}

// waitsOnSums reports whether the inner loops do little but add products to floats, as in a filter or
// a matrix product, and keep too few registers of them to hide the latency of that.
func (a *analysis) waitsOnSums(t *target.Target, lanes int) bool {
	const chains, opsPerSum = 8, 4 // two units, four cycles; two loads, a product and a sum
	f, bytes, ops, sums := a.f, 0, 0, 0
	for _, v := range a.values {
		switch op := f.Op(v); {
		case !a.shapes.Varies(v) || a.innerLoop(v) == ir.None || op == ir.Result:
		case op == ir.Param && f.Type(v).Elem.IsFloat():
			if !opt.HasLoop(f, f.Region(f.Target(v)).Body) {
				bytes, sums = bytes+f.Type(v).Size(), sums+1
			}
		case op == ir.FAdd || op == ir.FSub || op == ir.FMul || op == ir.FMA || op == ir.Load && a.kindOf(v) == contiguous:
			ops++
		default:
			return false
		}
	}
	return ops <= opsPerSum*sums && 0 < bytes && 2*bytes*lanes <= chains*t.VectorBytes
}
