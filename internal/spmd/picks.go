package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A pick is a carried value that iterations replace, so that what a vector of them leaves is what
// one lane had. Every lane starts from the value as it was before the vector. Of a last value, the
// last lane that assigned it wins. Of a best value, "if v < best { best, at = v, i }", the lane that
// ends with the best wins, and so do its companions, which are assigned whenever it is.
type pick struct {
	chain
	slot       int
	sites      []site
	order      order // if it is a best value
	companions []*pick
}

// A site is where a pick is assigned: a Select or a minimum or maximum of value and the old version.
// For a Bool it may also be logic that sets or clears the old version, as value says.
type site struct {
	v, value, old ir.Value
	cond          condition
	test          literal // the part of cond that compares value with old
}

// An order says which of two values is better.
type order struct {
	less     ir.Op // LtS, LtU or FLt
	greatest bool
	lastWins bool // among equals
}

// extremes gives the comparison behind each minimum and maximum.
var extremes = map[ir.Op]order{
	ir.MinS: {less: ir.LtS}, ir.MaxS: {less: ir.LtS, greatest: true},
	ir.MinU: {less: ir.LtU}, ir.MaxU: {less: ir.LtU, greatest: true},
	ir.FLesser: {less: ir.FLt}, ir.FGreater: {less: ir.FLt, greatest: true},
}

func isExtreme(op ir.Op) bool { return extremes[op].less != ir.Invalid }

// combiner returns the op that gives the better of two values.
func (o order) combiner() ir.Op {
	for op := ir.MinS; ; op++ {
		if extremes[op] == (order{less: o.less, greatest: o.greatest}) {
			return op
		}
	}
}

// prefers returns whether a new value replaces an old one.
func (o order) prefers(b *ir.Builder, value, old ir.Value) ir.Value {
	if o.greatest {
		value, old = old, value
	}
	return b.Do(o.less+choose[ir.Op](o.lastWins, 1, 0), value, old) // each < is followed by its <=
}

// findPicks classifies the given slots, and returns those that are no picks.
func (a *analysis) findPicks(slots []int) (refused []int) {
	var unread, keys []*pick
	for _, slot := range slots {
		p, ok := a.pickOf(slot)
		compares := slices.ContainsFunc(p.sites, func(s site) bool { return isExtreme(a.f.Op(s.v)) })
		switch {
		case ok && !compares && len(a.outsideReaders(p.chain)) == 0:
			unread = append(unread, p)
		case ok && a.isOrdered(p):
			keys = append(keys, p)
		default:
			refused = append(refused, slot)
		}
	}
	for _, key := range keys {
		steered := a.dependents(key.param)
		unread = slices.DeleteFunc(unread, func(p *pick) bool {
			if steered[a.next()[p.slot]] && a.accompanies(p, key) {
				key.companions = append(key.companions, p)
				return true
			}
			return false
		})
		if !a.steersOnlyItself(key, steered) {
			refused = append(refused, key.slot)
		}
	}
	a.picks = slices.Concat(keys, unread)
	return refused
}

// resemblesBest reports whether a slot is only compared with what may replace it, and steers no store
// and no sum. That is a best value to its author, even where lanes cannot be shown to agree on it.
func (a *analysis) resemblesBest(slot int) bool {
	f, steered := a.f, a.dependents(a.carried[slot])
	p, ok := a.pickOf(slot)
	replaces := func(v ir.Value) bool {
		return f.IsConst(v) || !steered[v] && slices.ContainsFunc(a.readers(v), func(r ir.Value) bool { return p.has[r] })
	}
	feedsItself := func(s site) bool { return steered[s.value] }
	isTest := func(r ir.Value) bool { return f.Op(r).IsCompare() && slices.ContainsFunc(f.Args(r), replaces) }
	// Where two assignments of one value have been merged, the version between them is only tested.
	readsOtherwise := func(r ir.Value) bool {
		isVersion := f.Op(r) == ir.Select && slices.ContainsFunc(f.Args(r)[1:], replaces)
		return !isTest(r) && !(isVersion && !slices.ContainsFunc(a.readers(r), func(w ir.Value) bool { return !isTest(w) }))
	}
	isSteeredSum := func(s *sum) bool { return steered[a.next()[s.slot]] && f.Type(s.param).Elem != ir.Bool }
	isSteeredStore := func(v ir.Value) bool { return a.isSharedStore(v) && steered.hasAny(f.Args(v)...) }
	// The minimum with the least value there is has become that constant.
	isSettled := f.IsConst(a.next()[slot]) && f.Type(a.carried[slot]).Elem.IsInt() && len(a.readers(a.carried[slot])) > 0
	return ok && (p.has[a.next()[slot]] || isSettled) &&
		!slices.ContainsFunc(p.sites, feedsItself) && !slices.ContainsFunc(a.outsideReaders(p.chain), readsOtherwise) &&
		!slices.ContainsFunc(a.sums, isSteeredSum) && !slices.ContainsFunc(a.instrs, isSteeredStore)
}

// versionInputs returns the inputs of v that it may be a copy of.
func (a *analysis) versionInputs(v ir.Value) []ir.Value {
	switch op := a.f.Op(v); {
	case a.order[v] == 0:
		return nil
	case op == ir.Select:
		return a.f.Args(v)[1:]
	case a.isJoin(v), isExtreme(op), isLogic(a.f, v):
		return a.inputs(v)
	}
	return nil
}

// isLogic reports whether v is what the builder makes of a Select between a Bool and a constant.
func isLogic(f *ir.Func, v ir.Value) bool {
	return f.Type(v).Elem == ir.Bool && (f.Op(v) == ir.And || f.Op(v) == ir.Or || f.Op(v) == ir.AndNot)
}

func (a *analysis) pickOf(slot int) (*pick, bool) {
	f, param := a.f, a.carried[slot]
	p := &pick{chain: chain{param, a.newSet()}, slot: slot}
	reaches := a.closure(a.versionInputs, a.next()[slot])
	p.has = a.closure(func(v ir.Value) []ir.Value {
		return slices.DeleteFunc(a.readers(v), func(r ir.Value) bool { return !reaches[r] || !slices.Contains(a.versionInputs(r), v) })
	}, param)
	for _, v := range a.instrs {
		if !p.has[v] {
			continue
		}
		arms := a.versionInputs(v)
		if isLogic(f, v) && p.has[arms[1]] && (p.has[arms[0]] || f.Op(v) == ir.AndNot) {
			return p, false
		}
		if p.has[arms[0]] != p.has[arms[1]] {
			first := p.has[arms[1]]
			s := site{v: v, value: arms[choose(first, 0, 1)], old: arms[choose(first, 1, 0)]}
			if f.Op(v) == ir.Select {
				s.cond = when(f, f.Arg(v, 0), first)
			} else if isLogic(f, v) {
				s.cond = when(f, s.value, f.Op(v) != ir.And)
			}
			s.cond = s.cond.and(a.routing(p, v))
			p.sites = append(p.sites, s)
		}
	}
	return p, !a.handsOver(p.chain) && (f.Type(param).Elem != ir.Bool || p.has[a.next()[slot]] || len(a.readers(param)) == 0)
}

// routing returns the conditions of the selects that only decide whether the version v is kept.
func (a *analysis) routing(p *pick, v ir.Value) condition {
	users := slices.DeleteFunc(a.readers(v), func(r ir.Value) bool { return !p.has[r] })
	if len(users) != 1 || a.f.Op(users[0]) != ir.Select {
		return nil
	}
	args := a.f.Args(users[0])
	if !p.has[args[1]] || !p.has[args[2]] {
		return nil
	}
	return when(a.f, args[0], args[1] == v).and(a.routing(p, users[0]))
}

// orderOf returns the order by which a literal lets value replace old.
func (a *analysis) orderOf(l literal, s site) (o order, ok bool) {
	if c, isConst := a.f.Bits(s.value); isConst && l.y == ir.None && (l.op == ir.LtS || l.op == ir.LtU) {
		o = order{less: l.op, greatest: l.truth, lastWins: (l.c == c) != l.truth}
		return o, l.x == s.old && (l.c-c)&a.f.Type(s.old).Elem.Ones() <= 1
	}
	if l.op != ir.LtS && l.op != ir.LtU && l.op != ir.FLt && l.op != ir.FLe {
		return o, false
	}
	o = order{less: choose(l.op == ir.FLe, ir.FLt, l.op), greatest: (l.x == s.value) != l.truth, lastWins: (l.op == ir.FLe) == l.truth}
	return o, l.x == s.value && l.y == s.old || l.x == s.old && l.y == s.value
}

// testOf finds the comparison that guards a site. That of a minimum or maximum is implied, but an
// integer one takes the rule for ties from the comparison that its companions are assigned by.
func (a *analysis) testOf(s site) (literal, bool) {
	f := a.f
	extreme, implied := extremes[f.Op(s.v)]
	candidates := s.cond
	if implied {
		x, y := f.Arg(s.v, choose(extreme.greatest, 1, 0)), f.Arg(s.v, choose(extreme.greatest, 0, 1))
		if extreme.less == ir.FLt {
			return literal{op: ir.FLt, x: x, y: y, truth: f.Arg(s.v, 0) == s.value}, true
		}
		candidates = nil
		for _, r := range a.readers(s.old) {
			if f.Op(r).IsCompare() {
				candidates = slices.Concat(candidates, when(f, r, true), when(f, r, false))
			}
		}
		candidates = append(candidates, literal{op: extreme.less, x: s.value, y: s.old, truth: true},
			literal{op: extreme.less, x: s.old, y: s.value, truth: true})
	}
	for _, l := range candidates {
		if o, ok := a.orderOf(l, s); ok && (!implied || o.less == extreme.less && o.greatest == extreme.greatest) {
			return l, true
		}
	}
	return literal{}, false
}

// isOrdered reports whether p is replaced only by better values, by one order, and is read for nothing else.
func (a *analysis) isOrdered(p *pick) bool {
	f, tainted := a.f, a.dependents(p.param)
	for i := range p.sites {
		s := &p.sites[i]
		test, ok := a.testOf(*s)
		o, _ := a.orderOf(test, *s)
		if !ok || i > 0 && o != p.order || tainted[s.value] ||
			slices.ContainsFunc(s.cond, func(l literal) bool { return l != test && tainted.hasAny(l.x, l.y) }) {
			return false
		}
		s.test, s.cond, p.order = test, s.cond.and(condition{test}), o
	}
	for _, v := range a.values {
		if !p.has[v] || slices.ContainsFunc(p.sites, func(s site) bool { return s.v == v }) {
			continue
		}
		// What is no site only routes versions, and not by how they compare.
		if slices.ContainsFunc(a.versionInputs(v), func(x ir.Value) bool { return !p.has[x] }) ||
			isExtreme(f.Op(v)) || f.Op(v) == ir.Select && tainted[f.Arg(v, 0)] {
			return false
		}
	}
	return len(p.sites) > 0 && !slices.ContainsFunc(a.outsideReaders(p.chain), func(r ir.Value) bool { return a.siteTestedBy(p, r) < 0 })
}

func (a *analysis) siteTestedBy(key *pick, v ir.Value) int {
	return slices.IndexFunc(key.sites, func(s site) bool {
		return a.f.Op(v).IsCompare() && (when(a.f, v, true)[0] == s.test || when(a.f, v, false)[0] == s.test)
	})
}

// accompanies reports whether p is assigned exactly when key is, to values that depend on key only
// through the test that has just succeeded.
func (a *analysis) accompanies(p, key *pick) bool {
	place := func(v ir.Value) ir.Value { // the real branch or loop that holds v
		for v = a.parents[v]; a.f.Op(v) == ir.If && a.f.Op(a.f.Args(v)[0]) == ir.Any; {
			v = a.parents[v]
		}
		return v
	}
	if len(p.sites) != len(key.sites) || slices.ContainsFunc(a.values, func(v ir.Value) bool {
		return p.has[v] && a.isJoin(v) && slices.ContainsFunc(a.inputs(v), func(x ir.Value) bool { return !p.has[x] })
	}) {
		return false
	}
	for i, s := range p.sites {
		sources := a.closure(func(v ir.Value) []ir.Value { return choose(a.siteTestedBy(key, v) == i, nil, a.needs(v)) }, s.value)
		if !slices.Equal(s.cond, key.sites[i].cond) || place(s.v) != place(key.sites[i].v) || sources[key.param] {
			return false
		}
	}
	return true
}

// updateFlags returns the values of the flags that are raised exactly when key is assigned: some lane
// beats the old best just if some iteration does.
func (a *analysis) updateFlags(key *pick, steered set) set {
	flags := a.newSet()
	for _, s := range a.sums {
		if a.f.Type(s.param).Elem != ir.Bool || s.op == ir.Xor {
			continue
		}
		found := a.newSet()
		found[s.param] = true
		for _, t := range s.terms {
			truth := t.op != ir.And
			parts, leaves := a.flagParts(t.x, truth)
			found.add(slices.DeleteFunc(slices.Clone(a.values), func(v ir.Value) bool { return !parts[v] || !a.isJoin(v) })...)
			found[s.param] = found[s.param] && !slices.ContainsFunc(leaves, func(v ir.Value) bool {
				return steered[v] && !slices.ContainsFunc(key.sites, func(at site) bool {
					return slices.Equal(at.cond, when(a.f, v, truth))
				})
			})
		}
		if found[s.param] {
			flags.addAll(found)
		}
	}
	return flags
}

// flagParts returns the values that a flag is joined or or-ed together from, itself included.
func (a *analysis) flagParts(flag ir.Value, truth bool) (parts set, leaves []ir.Value) {
	f := a.f
	parts = a.closure(func(v ir.Value) []ir.Value {
		if a.isJoin(v) || f.Op(v) == choose(truth, ir.Or, ir.And) {
			return a.inputs(v)
		}
		leaves = append(leaves, v)
		return nil
	}, flag)
	return parts, leaves
}

// steersOnlyItself reports whether it is harmless that a lane takes its value for the best so far
// when an earlier lane has a better one. It is if that only leads to loads, and to tests that give up.
func (a *analysis) steersOnlyItself(key *pick, steered set) bool {
	f, flags := a.f, a.updateFlags(key, steered)
	own := func(v ir.Value) bool {
		return key.has[v] || flags[v] || slices.ContainsFunc(key.companions, func(p *pick) bool { return p.has[v] })
	}
	for slot, next := range a.next() {
		if steered[next] && !own(a.carried[slot]) {
			return false
		}
	}
	for _, v := range a.values {
		switch {
		case !steered[v]:
		case a.isCheck(v):
			fails := when(f, f.Arg(v, 0), false)
			if !slices.ContainsFunc(key.sites, func(s site) bool { return slices.Contains(fails, s.test) }) {
				return false
			}
			a.bails[v] = true
		case f.Op(v).IsStore() && !a.isPrivate(v), f.Op(v) == ir.Param && !own(v) && a.closure(a.inputs, v)[key.param]:
			return false
		}
	}
	// "Not greater" also lets a NaN in, and then anything; the scalar loop deals with that.
	for _, s := range key.sites {
		a.bails[s.v] = key.order.less == ir.FLt && !s.test.truth
	}
	return true
}
