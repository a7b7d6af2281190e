package spmd

import (
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// This file says, in the terms of the user's source, why a loop cannot run in lanes.

func (l *loop) nameOf(v ir.Value) string {
	if name := l.f.Text(v); name != "" {
		return name
	}
	return "a value"
}

// placeOf returns the first of the values that has a position, or else the loop's.
func (l *loop) placeOf(values ...ir.Value) diag.Pos {
	for _, v := range values {
		if place := l.f.Place(v); place != (diag.Pos{}) && place != l.f.Place(l.region) {
			return place
		}
	}
	return l.f.Place(l.region)
}

func (a *analysis) refuseCarried(slot int) diag.Refusal {
	f, p := a.f, a.carried[slot]
	name, flows, sources := a.nameOf(p), a.closure(a.readers, p), a.closure(a.inputs, a.next()[slot])
	updates := a.those(func(v ir.Value) bool { return flows[v] && sources[v] })
	if family, at := a.floatFamily(updates); family != ir.Invalid {
		return diag.Refusal{
			Pos:  a.placeOf(at),
			What: fmt.Sprintf("cannot %s %s in lanes", choose(family == ir.FAdd, "sum", "multiply"), name),
			Why:  fmt.Sprintf("%s floats in another order changes the rounding", choose(family == ir.FAdd, "adding", "multiplying")),
			Fix:  "%s to allow that", Remedy: diag.AllowFast,
		}
	}
	slices.SortStableFunc(updates, func(x, y ir.Value) int {
		return choose(f.Op(x) == ir.Select, 1, 0) - choose(f.Op(y) == ir.Select, 1, 0)
	})
	return diag.Refusal{
		Pos:  a.placeOf(append(updates, a.readers(p)...)...),
		What: fmt.Sprintf("cannot carry %s from one iteration to the next", name),
		Why: "iterations run side by side, so one cannot wait for what the one before it leaves, except in sums, products, " +
			"minima, maxima, flags, counters and last values",
		Fix: "compute it from the loop's index, or %s", Remedy: diag.LeaveLanes,
	}
}

// floatFamily returns the family of the updates, if they only lack permission to be reordered.
func (a *analysis) floatFamily(updates []ir.Value) (family ir.Op, at ir.Value) {
	for _, v := range updates {
		own := families[a.f.Op(v)]
		switch {
		case a.f.Op(v) == ir.Select:
		case own != ir.FAdd && own != ir.FMul, family != ir.Invalid && own != family, a.f.At(v).Flags&ir.Fast != 0:
			return ir.Invalid, ir.None
		case family == ir.Invalid:
			family, at = own, v
		}
	}
	return family, at
}

func (a *analysis) refuseHazard(h hazard) diag.Refusal {
	load, store := choose(h.first.writes, h.second, h.first), choose(h.first.writes, h.first, h.second)
	_, certain := a.decide(h)
	refusal := diag.Refusal{
		Pos:  a.placeOf(load.v),
		What: fmt.Sprintf("cannot read this element of %s in lanes", a.bufferName(load.v)),
		Why: fmt.Sprintf("an earlier iteration %s it on line %d, and iterations run side by side",
			choose(certain, "stores to", "may store to"), a.placeOf(store.v).Line),
		Fix: "read from a copy of the slice, keep a running sum in a variable, or %s", Remedy: diag.LeaveLanes,
	}
	if !certain {
		refusal.Fix, refusal.Remedy = "if no two iterations touch the same element, %s; otherwise read from a copy of the slice",
			diag.PromiseIndependent
	}
	return refusal
}

// tooLate and tangled are no refusals: they say why a loop runs one iteration at a time.
func (a *analysis) tooLate(v ir.Value) diag.Refusal {
	return diag.Refusal{
		Pos:  a.placeOf(v),
		What: "cannot tell in time what this reads",
		Why: "it decides whether the loop ends or panics, or what a running sum adds, which must be known before anything is " +
			"stored, but it reads memory that the loop stores to",
		Fix: "keep the stored value in a variable and use that, or make the test before the store",
	}
}

func (a *analysis) tangled(at, param ir.Value) diag.Refusal {
	return diag.Refusal{
		Pos:  a.placeOf(at),
		What: fmt.Sprintf("cannot tell which iteration sets %s last", a.nameOf(param)),
		Why:  "it is set in the midst of other work that has to go one iteration at a time",
		Fix:  "set it in an if statement of its own, at the top level of the loop",
	}
}

func (l *loop) refuseVaryingPointer(v ir.Value) diag.Refusal {
	return diag.Refusal{
		Pos:  l.placeOf(v),
		What: "cannot use a slice, string or pointer that differs from one iteration to the next",
		Why:  "iterations run side by side, and must all reach memory through the same ones",
		Fix:  "put the data in one slice and index that, or access each slice in a branch of its own",
	}
}

// bufferName returns what the source calls the memory of an access.
func (l *loop) bufferName(access ir.Value) string {
	for _, v := range []ir.Value{l.f.Arg(access, ir.ArgBuffer), l.root(access)} {
		if name := l.f.Text(v); name != "" && l.f.Op(v) != ir.Data {
			return name
		}
	}
	return "memory"
}
