package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// This file follows values through a loop: what each is made from, and what is made from it.

// inputs returns the values that v is computed from, leaving control aside.
func (l *loop) inputs(v ir.Value) []ir.Value {
	switch op := l.f.Op(v); {
	case l.isJoin(v):
		// A counted loop's result is its parameter, one more time.
		if params, _, results := l.f.Carried(l.f.Target(v)); slices.Contains(results, v) {
			return append(slices.Clone(l.f.Incoming(v)), params[slices.Index(results, v)])
		}
		return l.f.Incoming(v)
	case op == ir.If:
		return l.f.Args(v)
	case op.IsCounted():
		return l.f.Args(v)[:2]
	case op.IsRegion() || op.IsJump():
		return nil
	}
	return l.f.Args(v)
}

// needs returns all that must run for v to have its value: its inputs, the regions around it, the
// jumps of a region, and the stores that a load is known to see. The caller must not change them.
func (l *loop) needs(v ir.Value) []ir.Value {
	if l.order[v] == 0 {
		return nil
	}
	f, needs := l.f, slices.Clip(l.inputs(v))
	if l.parents[v] != l.region {
		needs = append(needs, l.parents[v])
	}
	switch op := f.Op(v); {
	case l.isJoin(v):
		needs = append(needs, f.Target(v))
	case op.IsRegion():
		needs = append(needs, f.Region(v).Jumps...)
	case op == ir.Load:
		needs = append(needs, l.sees[v]...)
	}
	return needs
}

// An inverse holds, for each value, those of a loop that have an edge to it.
type inverse struct {
	first   ir.Value // the loop
	starts  []int32  // by value from there on: where its part of sources starts
	sources []ir.Value
	outside map[ir.Value][]ir.Value // for the values before the loop
}

func (l *loop) invert(edges func(ir.Value) []ir.Value) *inverse {
	first, end := l.f.Extent(l.region)
	inv := &inverse{first: first, starts: ir.Zeros[int32](l.f, int(end-first)+1), outside: map[ir.Value][]ir.Value{}}
	starts := inv.starts
	for _, v := range l.values {
		for _, x := range edges(v) {
			if x >= first {
				starts[x-first]++
			} else {
				inv.outside[x] = append(inv.outside[x], v)
			}
		}
	}
	for i := 1; i < len(starts); i++ {
		starts[i] += starts[i-1]
	}
	inv.sources = ir.Zeros[ir.Value](l.f, int(starts[len(starts)-1]))
	for _, v := range slices.Backward(l.values) {
		for _, x := range edges(v) {
			if x >= first {
				starts[x-first]--
				inv.sources[starts[x-first]] = v
			}
		}
	}
	return inv
}

func (inv *inverse) of(v ir.Value) []ir.Value {
	if v < inv.first {
		return slices.Clip(inv.outside[v])
	}
	return slices.Clip(inv.sources[inv.starts[v-inv.first]:inv.starts[v-inv.first+1]])
}

func (l *loop) usersOf(v ir.Value) []ir.Value {
	if l.users == nil {
		l.users = l.invert(l.needs)
	}
	return l.users.of(v)
}

// readers returns the values that have v as an input.
func (l *loop) readers(v ir.Value) []ir.Value { return slices.Clone(l.flowsTo(v)) }

// flowsTo is readers for a caller that does not change them.
func (l *loop) flowsTo(v ir.Value) []ir.Value {
	if l.flows == nil {
		l.flows = l.invert(l.inputs)
	}
	return l.flows.of(v)
}

// closure returns the seeds and all that edges lead to from them.
func (l *loop) closure(edges func(ir.Value) []ir.Value, seeds ...ir.Value) set {
	reached, work := l.newSet(), slices.Clone(seeds)
	for len(work) > 0 {
		v := work[len(work)-1]
		if work = work[:len(work)-1]; !reached[v] {
			reached[v], work = true, append(work, edges(v)...)
		}
	}
	return reached
}

// unchanging returns the instructions that are movable, and whose operands are such or come from before the loop.
func (l *loop) unchanging(movable func(ir.Value) bool) set {
	fixed := l.newSet()
	for _, v := range l.instrs {
		fixed[v] = movable(v) && !slices.ContainsFunc(l.f.Args(v), func(x ir.Value) bool { return !fixed[x] && l.holds(x) })
	}
	return fixed
}

// slice returns the seeds with all that they need.
func (l *loop) slice(seeds ...ir.Value) set { return l.closure(l.needs, seeds...) }

// dependents returns the seeds with all that needs them.
func (l *loop) dependents(seeds ...ir.Value) set { return l.closure(l.usersOf, seeds...) }
