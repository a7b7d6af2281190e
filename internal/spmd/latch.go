package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// isLatch reports whether p steers the loop but can change only once: it is a Bool that keeps one
// of its values once it has it, or all that is ever assigned to it is one constant.
func (l *loop) isLatch(p ir.Value) bool {
	f := l.f
	if f.Type(p).Elem == ir.Bool {
		return len(l.readers(p)) > 0 && (l.keeps(p, false) || l.keeps(p, true))
	}
	var assigned []ir.Value
	versions := l.closure(func(v ir.Value) []ir.Value {
		switch {
		case l.isJoin(v):
			return l.inputs(v)
		case l.order[v] != 0 && f.Op(v) == ir.Select:
			return f.Args(v)[1:]
		case v != p:
			assigned = append(assigned, v)
		}
		return nil
	}, append(f.Incoming(p)[1:], p)...)
	if len(assigned) != 1 || !f.IsConst(assigned[0]) || f.Type(p).Elem == ir.Ptr {
		return false
	}
	versions[assigned[0]] = false
	return len(l.outsideReaders(chain{p, versions})) > 0
}

// keeps reports whether no iteration changes the Bool p from the given value. It hopes that every
// Bool has that value, and strikes out those that need not until none is left to strike.
func (l *loop) keeps(p ir.Value, value bool) bool {
	k := &keeping{loop: l, value: value, differs: l.newSet()}
	for v := range ir.Value(l.f.NumValues()) {
		k.differs[v] = v != p && l.order[v] == 0 && !l.f.Is(v, choose[int64](value, 1, 0))
	}
	for k.changed = true; k.changed; {
		k.changed = false
		k.walk(l.body)
	}
	return !k.differs[p]
}

type keeping struct {
	*loop
	value   bool
	differs set
	changed bool
}

func (k *keeping) strike(v ir.Value, differs bool) {
	if differs && !k.differs[v] {
		k.differs[v], k.changed = true, true
	}
}

// mayBe reports whether cond can have the given truth.
func (k *keeping) mayBe(cond ir.Value, truth bool) bool {
	if inner, ok := k.f.NotOf(cond); ok {
		return k.mayBe(inner, !truth)
	}
	return k.differs[cond] || truth == k.value
}

// walk visits as much of body as control can get to.
func (k *keeping) walk(body []ir.Value) {
	f := k.f
	hand := func(joins, values []ir.Value) {
		for i, join := range joins {
			k.strike(join, k.differs[values[i]])
		}
	}
	for _, v := range body {
		x, y, z := f.Arg(v, 0), f.Arg(v, 1), f.Arg(v, 2)
		switch op := f.Op(v); {
		case k.isExit(v):
		case op.IsJump():
			hand(f.Joins(v), f.Args(v))
		case op == ir.If:
			r := f.Region(v)
			arms := slices.Concat(choose(k.mayBe(r.Args[0], true), r.Body, nil), choose(k.mayBe(r.Args[0], false), r.Else, nil))
			if k.walk(choose(k.mayBe(r.Args[0], true), r.Body, nil)); k.mayBe(r.Args[0], false) {
				k.walk(r.Else)
			}
			if !k.contains(arms, func(j ir.Value) bool { return f.Op(j) == ir.Break && f.Target(j) == v }) {
				return
			}
		case op.IsRegion():
			params, first, results := f.Carried(v)
			hand(params, first)
			k.walk(f.Region(v).Body)
			hand(results, params)
		case f.Type(v).Elem != ir.Bool:
			k.strike(v, true)
		case op == choose(k.value, ir.Or, ir.And):
			k.strike(v, k.differs[x] && k.differs[y])
		case op == ir.Or || op == ir.And:
			k.strike(v, k.differs[x] || k.differs[y])
		case op == ir.Select:
			k.strike(v, k.mayBe(x, true) && k.differs[y] || k.mayBe(x, false) && k.differs[z])
		default:
			k.strike(v, op != ir.AndNot || k.value || k.differs[x])
		}
	}
}
