package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// A sum is a carried value that each iteration combines with its terms.
type sum struct {
	chain
	slot    int
	op      ir.Op
	terms   []sumTerm
	shared  []ir.Var // the one accumulator of all the steps of the stage being emitted, if they need each other's
	running bool     // the iterations read it, so each lane needs the total of those before it
}

type sumTerm struct {
	op    ir.Op // of op's family
	flags ir.Flags
	x     ir.Value

	totals    *sum // if x is a version of that sum, which steps then need no lanes of
	inclusive bool // x has this iteration's term in it
}

func (s *sum) operands() []ir.Value {
	xs := make([]ir.Value, len(s.terms))
	for i, t := range s.terms {
		xs[i] = t.x
	}
	return xs
}

// counts returns the condition under which a sum grows by one, if that is all that it does.
func (s *sum) counts(f *ir.Func) (cond ir.Value, truth, ok bool) {
	cond, truth, ok = indicator(f, s.terms[0].x)
	return cond, truth, ok && len(s.terms) == 1 && s.terms[0].op == ir.Add
}

// classify sorts the carried values into sums and picks, and refuses any that is neither.
func (a *analysis) classify() (refusals diag.Refusals) {
	var rest []int
	for slot := range a.carried {
		if s, ok := a.sumOf(slot); ok {
			a.sums = append(a.sums, s)
		} else {
			rest = append(rest, slot)
		}
	}
	a.findSumsOfSums()
	for _, slot := range a.findPicks(rest) {
		if a.resemblesBest(slot) {
			a.stuck = new(a.tangled(a.next()[slot], a.carried[slot]))
		} else {
			refusals = append(refusals, a.refuseCarried(slot))
		}
	}
	return refusals
}

// sumOf recognises the form that Separate leaves, as the builder may have regrouped it.
func (a *analysis) sumOf(slot int) (*sum, bool) {
	f, p := a.f, a.carried[slot]
	s, tainted := &sum{chain: chain{p, a.newSet()}, slot: slot}, a.dependents(p)
	s.has[p] = true
	for v := a.next()[slot]; v != p; {
		op := f.Op(v)
		family, i := a.update(v, tainted)
		if !a.mayRegroup(v, family) || op == ir.FMA || s.op != ir.Invalid && family != s.op {
			return nil, false
		}
		s.op, s.has[v], s.terms = family, true, append(s.terms, sumTerm{op: op, flags: f.At(v).Flags, x: f.Arg(v, 1-i)})
		v = f.Arg(v, i)
	}
	s.running = len(a.outsideReaders(s.chain)) > 0 || a.handsOver(s.chain)
	return s, len(s.terms) > 0 && (!s.running || s.op == ir.Add)
}

// runningSum returns the running sum that v is the parameter of, if any.
func (a *analysis) runningSum(v ir.Value) *sum {
	if i := slices.IndexFunc(a.sums, func(s *sum) bool { return s.running && s.param == v }); i >= 0 {
		return a.sums[i]
	}
	return nil
}
