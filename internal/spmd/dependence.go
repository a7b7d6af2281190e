package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// A vector step makes one access in all lanes before it makes the next, so lane 1's first access
// overtakes lane 0's second. That is wrong exactly when the two touch the same bytes and one of them
// writes. Steps run in order, so only the lanes of one step can wrong each other.
//
// Each such pair is shown to be harmless now, or left to a test before the loop. Failing that, the
// schedule changes: a load moves before the stores, or the accesses go lane by lane. What remains
// carries a value from one iteration to another through memory, and is refused.

// A hazard is that first, in some lane, overtakes second in an earlier one.
type hazard struct {
	first, second *footprint
	sameLane      bool // or in the same one, because the schedule has swapped them
}

func (a *analysis) isInvariant(v ir.Value) bool { return !a.holds(v) }

// settleMemory finds a schedule whose hazards can all be tested for.
func (a *analysis) settleMemory() *diag.Refusal {
	a.accesses = a.footprints(a.isInvariant)
	a.collides, a.separate = a.newSet(), a.newSet()
	for {
		if refusal := a.arrange(); refusal != nil {
			return refusal
		}
		a.hazards = nil
		var conflicts []hazard
		for _, h := range a.allHazards() {
			if possible, known := a.decide(h); !known && a.canTest(h) {
				a.hazards = append(a.hazards, h)
			} else if possible {
				conflicts = append(conflicts, h)
			}
		}
		if len(conflicts) == 0 {
			return a.checkCollisions()
		}
		// Moving a load or a store may settle other conflicts too, so going serial comes last.
		if !a.mendAll(conflicts, a.reorder) && !a.mendAll(conflicts, a.serialise) {
			return new(a.refuseHazard(conflicts[0]))
		}
	}
}

func (a *analysis) mendAll(conflicts []hazard, mend func(hazard) bool) (mended bool) {
	for _, h := range conflicts {
		mended = mend(h) || mended
	}
	return mended
}

func (a *analysis) allHazards() (all []hazard) {
	for i, x := range a.accesses {
		for _, y := range a.accesses[i:] {
			if (x.writes || y.writes) && (x == y || !a.neverMeet(x, y)) {
				all = a.appendHazards(all, x, y)
			}
		}
	}
	return all
}

// appendHazards lists the ways in which x and y, which the body has in that order, overtake each other.
func (a *analysis) appendHazards(all []hazard, x, y *footprint) []hazard {
	repeats := a.innerLoop(x.v) != ir.None && a.innerLoop(x.v) == a.innerLoop(y.v)
	xEarly, xOnly := a.runsEarly(x.v)
	yEarly, yOnly := a.runsEarly(y.v)
	if xEarly {
		all = append(all, hazard{x, y, repeats})
	}
	if yEarly {
		all = append(all, hazard{y, x, true})
	}
	switch {
	case xOnly || yOnly || a.serial[x.v] && a.serial[y.v]:
	case x == y:
		// On its own, a store writes its lanes in order.
		if repeats {
			all = append(all, hazard{x, x, false})
		}
	case a.compareTimes(x.v, y.v) > 0:
		all = append(all, hazard{y, x, true})
		if repeats {
			all = append(all, hazard{x, y, false})
		}
	default:
		all = append(all, hazard{x, y, false})
		if repeats {
			all = append(all, hazard{y, x, false})
		}
	}
	return all
}

// parallel returns the stride of two lines that move together.
func (h hazard) parallel() (stride int64, ok bool) {
	stride, ok = h.first.line()
	other, isLine := h.second.line()
	return stride, ok && isLine && stride == other && stride != 0
}

// nearest returns how many lanes apart the two accesses must at least be for the order to be wrong.
func (h hazard) nearest() int64 { return choose[int64](h.sameLane, 0, 1) }

// decide says whether a hazard can happen, if that does not depend on the arguments.
func (a *analysis) decide(h hazard) (possible, known bool) {
	x, y := h.first, h.second
	if stride, ok := h.parallel(); ok && x.root == y.root {
		if gap, ok := y.base.minus(x.base).asConst(); ok {
			const widest = 8 // bytes in an element
			for lanes := max(gap/stride-widest, h.nearest()); lanes <= gap/stride+widest; lanes++ {
				possible = possible || -y.size < gap-stride*lanes && gap-stride*lanes < x.size
			}
			return possible, true
		}
	}
	load, store := choose(x.writes, y, x), choose(x.writes, x, y)
	promised := a.is(ir.Independent) && (x.root != y.root || !h.sameLane)
	// Speculate has put a test before such a load.
	guarded := !load.writes && load.roams && store.isMeasurable() && a.f.Op(a.f.Arg(load.v, ir.ArgBuffer)) == ir.Span &&
		!a.serial[load.v] && !a.after[load.v]
	return !promised && !guarded, promised || guarded
}

func (a *analysis) reorder(h hazard) bool {
	x, y := h.first, h.second
	if g := a.groups[y.v]; g != nil && h.sameLane && !a.separate[y.v] {
		a.separate.add(y.v)
		return true
	}
	if early, _ := a.runsEarly(y.v); y.writes || early || h.sameLane || a.collides[y.v] || a.innerLoop(y.v) != ir.None || slices.Contains(a.early, y.v) {
		return false
	}
	swapped := hazard{y, x, true}
	if possible, known := a.decide(swapped); possible && (known || !a.canTest(swapped)) || a.after[y.v] || a.serial[y.v] {
		return false
	}
	a.early = append(a.early, y.v)
	return true
}

func (a *analysis) serialise(h hazard) bool {
	if a.collides[h.first.v] && a.collides[h.second.v] {
		return false
	}
	a.collides.add(h.first.v, h.second.v)
	return true
}

// checkCollisions refuses loads that go lane by lane because they read what other iterations
// store, unless that is a histogram's update, or the iteration's own store.
func (a *analysis) checkCollisions() *diag.Refusal {
	for _, load := range a.accesses {
		if load.writes || !a.serial[load.v] || a.isUpdate(load) || a.readsBack(load) {
			continue
		}
		for _, store := range a.accesses {
			if !store.writes || store.root != load.root || a.neverMeet(load, store) || !a.serial[store.v] {
				continue
			}
			h := hazard{load, store, false}
			if possible, known := a.decide(h); possible && (known || !a.canTest(h) && !load.samePlace(store) || load.samePlace(store) && !load.regular && !load.roams) {
				return new(a.refuseHazard(h))
			}
		}
	}
	return nil
}

// isUpdate reports whether all that happens to a loaded value is to be combined with others, by ops
// that a reduction could use, and stored where it came from.
func (a *analysis) isUpdate(load *footprint) bool {
	flows := a.closure(a.readers, load.v)
	return !flows.hasAny(a.next()...) && !slices.ContainsFunc(a.values, func(v ir.Value) bool {
		switch op := a.f.Op(v); {
		case !flows[v] || v == load.v || a.isJoin(v) || isResize(op):
			return false
		case op == ir.Store:
			return !a.footprint(v, a.isInvariant).samePlace(load) || flows[a.f.Arg(v, ir.ArgMask)]
		case op == ir.Select:
			return flows[a.f.Arg(v, 0)]
		default:
			return families[op] == ir.Invalid && !isExtreme(op) || a.updated(v, flows) < 0 || a.mixesFamilies(v, flows)
		}
	})
}

func (a *analysis) mixesFamilies(v ir.Value, flows set) bool {
	before := a.f.Op(a.f.Arg(v, a.updated(v, flows)))
	return families[before] != ir.Invalid && families[before] != families[a.f.Op(v)]
}

func (a *analysis) readsBack(load *footprint) bool {
	on := when(a.f, a.f.Arg(load.v, ir.ArgMask), true)
	return slices.ContainsFunc(a.accesses, func(store *footprint) bool {
		return store.writes && store.samePlace(load) && a.order[store.v] < a.order[load.v] &&
			(slices.Equal(on, on.and(when(a.f, a.f.Arg(store.v, ir.ArgMask), true))) || a.f.Is(a.f.Arg(load.v, ir.ArgMask), 1))
	})
}
