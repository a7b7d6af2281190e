package spmd

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// A schedule is the order in which one vector step runs the body. It has up to four parts.
//
// First come rounds, which store nothing and so can still give up: one for each level of running
// sums, whose terms must be known before any lane can know its total, and one for the exits that
// follow a store. Then the body runs in order, all lanes at once, except for the serial part: the
// accesses that may collide, which go lane by lane. Last comes what depends on the serial part.
type schedule struct {
	rounds   []round
	early    []ir.Value // loads that must run before any store
	collides set        // accesses that must be serial
	serial   set        // those, what lies between them, and all of the regions that hold any
	after    set
	verified set // checks that a round has made
	late     set // checks that run after a store, and so must trap
	groups   map[ir.Value]*storeGroup
	stuck    *diag.Refusal // why no order will do, though the loop is one that the user may write
	separate set           // stores that must not wait for their group
}

type round struct {
	runs set
	done set // needs no second run
	sums []*sum
}

// arrange makes the schedule from what is known to collide, to be early and to be separate.
func (a *analysis) arrange() *diag.Refusal {
	a.findSerial()
	a.groupStores()
	a.rounds, a.verified = nil, a.newSet()
	unsettled := a.dependents(a.those(func(v ir.Value) bool { return a.collides[v] && a.f.Op(v) == ir.Load })...)

	pending := slices.DeleteFunc(slices.Clone(a.sums), func(s *sum) bool { return !s.running })
	for len(pending) > 0 {
		blocked := slices.Clone(unsettled)
		for _, s := range pending {
			blocked.addAll(a.dependents(s.param))
		}
		var ready []*sum
		var terms []ir.Value
		waiting := slices.DeleteFunc(slices.Clone(pending), func(s *sum) bool {
			if !blocked.hasAny(s.operands()...) {
				ready, terms = append(ready, s), append(terms, s.operands()...)
			}
			return slices.Contains(ready, s)
		})
		if len(ready) == 0 {
			// Unless each sum feeds another's terms, what is in the way is memory.
			var params []ir.Value
			for _, s := range pending {
				params = append(params, s.param)
			}
			fed := a.closure(func(v ir.Value) []ir.Value { return choose(a.f.Op(v).IsStore(), nil, a.usersOf(v)) }, params...)
			if i := slices.IndexFunc(pending, func(s *sum) bool { return !fed.hasAny(s.operands()...) }); i >= 0 {
				a.stuck = new(a.tooLate(a.next()[pending[i].slot]))
				break
			}
			return new(a.refuseCarried(pending[0].slot))
		}
		a.addRound(terms, blocked, ready)
		pending = waiting
	}

	roots := slices.Clone(a.early)
	if a.findLate(); a.mustLookAhead() {
		for _, v := range a.instrs {
			if a.mustBail(v) && unsettled[v] {
				a.stuck = new(a.tooLate(v))
			} else if (a.isCheck(v) || a.bails[v]) && !unsettled[v] {
				roots = append(roots, v)
			}
		}
	}
	if len(roots) > 0 {
		a.addRound(roots, unsettled, nil)
		a.findLate()
	}
	// The serial part keeps no shadows.
	for _, p := range a.picks {
		if i := slices.IndexFunc(a.values, func(v ir.Value) bool { return a.serial[v] && p.has[v] }); i >= 0 {
			a.stuck = new(a.tangled(a.values[i], p.param))
		}
	}
	return nil
}

func (a *analysis) mustBail(v ir.Value) bool { return a.f.Op(v) == ir.Require || a.bails[v] }

func (a *analysis) isSharedStore(v ir.Value) bool { return a.f.Op(v).IsStore() && !a.isPrivate(v) }

func (a *analysis) isLocal(v ir.Value) bool { return a.f.Op(v) == ir.Local || a.isPrivate(v) }

// addRound runs roots with all that they need, and with the checks that keep those loads in bounds.
func (a *analysis) addRound(roots []ir.Value, blocked set, sums []*sum) {
	r := round{sums: sums, done: a.newSet()}
	for grown := true; grown; {
		r.runs, grown = a.slice(roots...), false
		need := func(v ir.Value) {
			if !r.runs[v] {
				roots, grown = append(roots, v), true
			}
		}
		unguarded := false
		for _, v := range slices.Backward(a.instrs) {
			if unguarded && a.isCheck(v) && !blocked[v] {
				need(v)
			}
			unguarded = unguarded || r.runs[v] && (a.isPrivate(v) || a.f.Op(v) == ir.Load && !a.f.IsSafe(v))
		}
		for _, top := range a.body {
			// What stores nothing may as well run whole, once.
			whole := []ir.Value{top}
			r.done[top] = r.runs[top] && !a.contains(whole, func(v ir.Value) bool {
				return a.isSharedStore(v) || a.isLocal(v) || blocked[v] || a.serial[v] || a.after[v]
			}) && !(a.f.Op(top).IsRegion() && a.passesOn(top, blocked))
			if r.done[top] {
				for _, v := range a.values {
					if a.within(v, top) || a.f.Op(v) == ir.Result && a.f.Target(v) == top {
						need(v)
					}
				}
			}
		}
	}
	a.verified.add(a.those(func(v ir.Value) bool { return r.runs[v] && (a.isCheck(v) || a.bails[v]) })...)
	a.rounds = append(a.rounds, r)
}

// passesOn reports whether a jump in region hands over one of some values, which may come from before it.
func (a *analysis) passesOn(region ir.Value, some set) bool {
	return a.contains([]ir.Value{region}, func(v ir.Value) bool {
		return (a.f.Op(v).IsJump() || a.f.Op(v).IsLoop()) && some.hasAny(a.f.Args(v)...)
	})
}

func (a *analysis) findLate() {
	if a.late = a.newSet(); !a.f.MayHave(ir.Check, ir.Require) && !a.meets(a.bails) {
		return
	}
	stored := false
	for _, top := range a.body {
		stored = stored || !a.serial[top] && !a.after[top] && a.contains([]ir.Value{top}, a.isSharedStore)
		for v := range a.f.All(top) {
			a.late[v] = (a.isCheck(v) || a.bails[v]) && !a.verified[v] && (stored || a.serial[v] || a.after[v])
		}
	}
}

// mustLookAhead reports whether a late test cannot just trap. It can if all of them would raise
// the same trap, for then it does not matter which lane Go would have got to first.
func (a *analysis) mustLookAhead() bool {
	late := a.those(func(v ir.Value) bool { return a.late[v] })
	return slices.ContainsFunc(late, a.mustBail) ||
		slices.ContainsFunc(late, func(v ir.Value) bool { return !a.serial[v] }) &&
			slices.ContainsFunc(late, func(v ir.Value) bool { return a.f.At(v).Imm != a.f.At(late[0]).Imm })
}

// findSerial grows the colliding accesses into a part that can run lane by lane on its own.
func (a *analysis) findSerial() {
	f := a.f
	a.serial, a.after = a.newSet(), a.newSet()
	tops := a.newSet()
	for _, v := range a.those(func(v ir.Value) bool { return a.collides[v] }) {
		tops[a.top(v)] = true
	}
	for grown := a.meets(tops); grown; {
		members := slices.DeleteFunc(slices.Clone(a.values), func(v ir.Value) bool { return !tops[a.top(v)] })
		a.serial.add(members...)
		below, above := a.dependents(members...), a.slice(members...)
		grown = false
		for _, v := range a.values {
			// What the serial part hands back are vectors, which suit no uniform value.
			takesScalar := slices.ContainsFunc(a.needs(v), func(x ir.Value) bool {
				return a.serial[x] && !a.shapes.Varies(x) && a.f.Type(x).Elem != ir.Void
			})
			sharesLocal := a.isLocal(v) && slices.ContainsFunc(members, func(m ir.Value) bool {
				return a.isPrivate(m) && a.root(m) == choose(f.Op(v) == ir.Local, v, a.root(v))
			})
			if !tops[a.top(v)] && (below[v] && (above[v] || a.isCheck(v) || a.isLocal(v)) || takesScalar && !a.isSpine(v) || sharesLocal) {
				tops[a.top(v)], grown = true, true
			}
		}
		// A region waits as a whole, and then so does what needs any of its results.
		a.after = a.newSet()
		for waiting := 0; !grown; {
			seeds := slices.DeleteFunc(slices.Clone(a.values), func(v ir.Value) bool { return !a.after[a.top(v)] && !a.serial[v] })
			if len(seeds) == waiting {
				break
			}
			waiting, below = len(seeds), a.dependents(seeds...)
			for _, v := range a.values {
				if top := a.top(v); below[v] && !a.serial[v] {
					a.after[v], a.after[top] = true, true
					if above[v] || a.contains([]ir.Value{top}, func(w ir.Value) bool { return above[w] || a.isCheck(w) || a.isLocal(w) }) {
						tops[top], grown = true, true
					}
				}
			}
			a.after.add(slices.DeleteFunc(seeds, func(v ir.Value) bool { return a.serial[v] })...)
		}
	}
}

// isSpine reports whether v only adds a term to a sum that nothing reads.
func (a *analysis) isSpine(v ir.Value) bool {
	return slices.ContainsFunc(a.sums, func(s *sum) bool { return !s.running && s.has[v] })
}

// compareTimes orders two accesses by when the body, after the rounds, makes them.
func (a *analysis) compareTimes(x, y ir.Value) int {
	part := func(v ir.Value) int { return choose(a.after[a.top(v)], 2, choose(a.serial[v], 1, 0)) }
	place := func(v ir.Value) int {
		if g := a.groups[v]; g != nil {
			return a.order[g.last]
		}
		return a.order[v]
	}
	return cmp.Or(cmp.Compare(part(x), part(y)), cmp.Compare(place(x), place(y)), cmp.Compare(a.order[x], a.order[y]))
}

// runsEarly reports whether v is a load that runs in a round, and whether that is the only time.
func (a *analysis) runsEarly(v ir.Value) (early, only bool) {
	for _, r := range a.rounds {
		early, only = early || r.runs[v] && a.f.Op(v) == ir.Load, only || r.done[a.top(v)]
	}
	return early, only
}
