package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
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

// gathersBits reports whether terms of the sum that are single bits can be put together first.
func (s *sum) gathersBits() bool {
	return !s.running && len(s.terms) == 1 && (s.terms[0].op == ir.Or || s.terms[0].op == ir.Xor || s.terms[0].op == ir.Add)
}

// narrowTerm returns what the one term of an extreme or a bitwise sum is extended from, and the op
// that combines such values. Otherwise it returns the sum's own op.
func (a *analysis) narrowTerm(s *sum) (x ir.Value, op ir.Op, ok bool) {
	f, term := a.f, s.terms[0]
	x, op = f.Arg(term.x, 0), term.op
	if op.IsIntExtreme() {
		op = choose(f.Op(term.x) == ir.ZExt, exactOps[op].unsigned, exactOps[op].signed)
	} else if op != ir.And && op != ir.Or && op != ir.Xor {
		return ir.None, s.op, false
	}
	ok = len(s.terms) == 1 && f.Op(term.x).IsExtension() && a.isInLine(term.x)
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
