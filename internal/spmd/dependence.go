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

// findPrivateStores notes that a load from a private buffer may see any store to it, and which
// buffers are not used as arrays of one size of element.
func (a *analysis) findPrivateStores() {
	f := a.f
	if a.sees = map[ir.Value][]ir.Value{}; !f.MayHave(ir.Local) {
		return
	}
	stores, sizes := a.storesByRoot(), map[ir.Value]int64{}
	a.ragged, a.strewn = a.newSet(), a.newSet()
	for _, v := range a.those(a.isPrivate) {
		root, at, size := a.root(v), f.Address(v), int64(f.Accessed(v).Size())
		if f.Op(v) == ir.Load {
			a.sees[v] = slices.Clip(stores[root])
		} else if f.IsUnmasked(v) && !a.shapes.IsUniform(at.Index) {
			a.strewn[root] = true
		}
		isAskew := at.Scale%size != 0 && !f.IsConst(at.Index) || at.Offset%size != 0 || f.WithoutSpan(at.Buffer) != root
		if sizes[root] != 0 && sizes[root] != size || isAskew {
			a.ragged[root] = true
		}
		sizes[root] = size
	}
}

// findAccesses also notes the stores that a load sees in the element that its iteration has to itself.
func (a *analysis) findAccesses() {
	a.accesses, a.users = a.footprints(a.isInvariant), nil
	stores := slices.DeleteFunc(slices.Clone(a.accesses), func(fp *footprint) bool { return !fp.writes })
	for _, load := range a.accesses {
		if stride, isLine := load.line(); !isLine || stride == 0 || load.reach != load.size || load.writes {
			continue
		}
		for _, store := range stores {
			if store.samePlace(load) && !a.exclusive(load.v, store.v) &&
				(a.order[store.v] < a.order[load.v] || a.repeatTogether(load.v, store.v)) {
				a.sees[load.v] = append(a.sees[load.v], store.v)
			}
		}
	}
}

func (l *loop) repeatTogether(x, y ir.Value) bool {
	return l.innerLoop(x) != ir.None && l.innerLoop(x) == l.innerLoop(y)
}

// exclusive reports whether no iteration makes both of two accesses.
func (l *loop) exclusive(x, y ir.Value) bool {
	f := l.f
	if l.repeatTogether(x, y) {
		return false
	}
	for r := l.parents[x]; r != l.region; r = l.parents[r] {
		inFirstArm := func(v ir.Value) bool { return l.order[v] < l.order[f.Region(r).Else[0]] }
		if f.Op(r) == ir.If && l.within(y, r) && inFirstArm(x) != inFirstArm(y) {
			return true
		}
	}
	on := when(f, f.Arg(x, ir.ArgMask), true)
	return slices.ContainsFunc(when(f, f.Arg(y, ir.ArgMask), true), func(t literal) bool {
		t.truth = !t.truth
		return slices.Contains(on, t)
	})
}

// settleMemory finds a schedule whose hazards can all be tested for.
func (a *analysis) settleMemory() *diag.Refusal {
	a.findAccesses()
	a.collides, a.separate = a.newSet(), a.newSet()
	for before := a.stuck; ; {
		a.stuck = before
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
			// Only loads in rounds can be left, which cannot go lane by lane.
			a.stuck = new(a.tooLate(conflicts[0].first.v))
			return a.checkCollisions()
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
	stores := slices.DeleteFunc(slices.Clone(a.accesses), func(fp *footprint) bool { return !fp.writes })
	for i, x := range a.accesses {
		for _, y := range choose(x.writes, a.accesses[i:], stores) {
			if x == y || !a.neverMeet(x, y) && !a.areFieldsAtCursor(x, y) {
				all = a.appendHazards(all, x, y)
			}
		}
		if x.writes {
			stores = stores[1:] // those that are still to come
		}
	}
	return all
}

// appendHazards lists the ways in which x and y, which the body has in that order, overtake each other.
func (a *analysis) appendHazards(all []hazard, x, y *footprint) []hazard {
	repeats := a.repeatTogether(x.v, y.v)
	xEarly, xOnly := a.runsEarly(x.v)
	yEarly, yOnly := a.runsEarly(y.v)
	if xEarly {
		all = append(all, hazard{x, y, repeats && !slices.Contains(a.sees[x.v], y.v)})
	}
	if yEarly {
		all = append(all, hazard{y, x, !slices.Contains(a.sees[y.v], x.v) && !a.exclusive(x.v, y.v)})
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
			spread := max(x.reach, y.reach)/max(stride, -stride) + 1
			for lanes := max(gap/stride-spread, h.nearest()); lanes <= gap/stride+spread; lanes++ {
				possible = possible || -y.reach < gap-stride*lanes && gap-stride*lanes < x.reach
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
	early, _ := a.runsEarly(y.v)
	if y.writes || early || h.sameLane || a.collides[y.v] || a.innerLoop(y.v) != ir.None || slices.Contains(a.early, y.v) {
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
			// While they have one root, it does not matter that it changes.
			h := hazard{new(*load), new(*store), false}
			h.first.roams, h.second.roams = false, false
			if !store.writes || store.root != load.root || a.neverMeet(h.first, h.second) || !a.serial[store.v] {
				continue
			}
			possible, known := a.decide(h)
			if possible && (known || !a.canTest(h) && !load.samePlace(store) || load.samePlace(store) && !load.regular) {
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
		case !flows[v] || v == load.v || a.isJoin(v) || op.IsResize():
			return false
		case op == ir.Store:
			return !a.footprint(v, a.isInvariant).samePlace(load) || flows[a.f.Arg(v, ir.ArgMask)]
		case op == ir.Select:
			return flows[a.f.Arg(v, 0)]
		default:
			family, i := a.update(v, flows)
			before, _ := a.update(a.f.Arg(v, i), flows)
			return family == ir.Invalid && !isExtreme(op) || before != ir.Invalid && before != family
		}
	})
}

func (a *analysis) readsBack(load *footprint) bool {
	on := when(a.f, a.f.Arg(load.v, ir.ArgMask), true)
	return slices.ContainsFunc(a.accesses, func(store *footprint) bool {
		return store.writes && store.samePlace(load) && a.order[store.v] < a.order[load.v] &&
			(slices.Equal(on, on.and(when(a.f, a.f.Arg(store.v, ir.ArgMask), true))) || a.f.IsUnmasked(load.v))
	})
}
