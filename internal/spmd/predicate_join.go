package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// This is the part of Predicate that parks the lanes which jump, and brings them back where the jump leads.

// An exit is one way out of a region's body: Break or Continue.
type exit struct {
	region ir.Value
	jump   ir.Op
}

// A join collects the lanes that take an exit at different times, and what they bring.
type join struct {
	arrived  ir.Var
	values   []ir.Var
	defaults []ir.Value // what each value starts as; None if the first lanes to arrive may set it
}

func (p *predicator) jump(v ir.Value) {
	b, to := p.b, exit{p.f.Target(v), p.f.Op(v)}
	args := p.c.GetAll(p.f.Args(v))
	j := p.joins[to]
	switch {
	case j != nil:
		first := b.Is(b.Get(j.arrived), 0)
		for i, x := range args {
			if p.isTallied(v, j, i) {
				continue
			}
			if first && (j.defaults[i] == ir.None || p.isCommon(v, i)) {
				b.Set(j.values[i], x)
				j.defaults[i] = ir.None
			} else if x != j.defaults[i] {
				b.Set(j.values[i], b.Do(ir.Select, p.on(), x, b.Get(j.values[i])))
			}
		}
		b.Set(j.arrived, b.Do(ir.Or, b.Get(j.arrived), p.on()))
		p.setMask(b.Bool(false), false)
	case to.jump == ir.Break:
		b.Break(p.c.Get(to.region), args...)
	default:
		p.repeat(to.region, args)
	}
}

// isCommon reports whether every jump like v gives the same value i, which then needs no blend.
func (p *predicator) isCommon(v ir.Value, i int) bool {
	f := p.f
	return !slices.ContainsFunc(f.Region(f.Target(v)).Jumps, func(other ir.Value) bool {
		return f.Op(other) == f.Op(v) && f.Args(other)[i] != f.Args(v)[i]
	})
}

// openJoin must be called inside a block that the caller ends after closeJoin.
func (p *predicator) openJoin(to exit, values []ir.Value) {
	j := &join{arrived: p.b.NewVar("", p.b.Bool(false))}
	for _, v := range values {
		start, exact := p.origin(v, to)
		j.values = append(j.values, p.b.NewVar(p.f.Text(v), start))
		j.defaults = append(j.defaults, choose(exact, start, ir.None))
	}
	p.joins[to] = j
}

// closeJoin returns the joined values, and switches on the lanes that have arrived: if no lane went
// elsewhere, those that were on at the start.
func (p *predicator) closeJoin(to exit, entry ir.Value, someOn, leaks bool) []ir.Value {
	j := p.joins[to]
	values := make([]ir.Value, len(j.values))
	for i, x := range j.values {
		values[i] = p.b.Get(x)
	}
	p.setMask(choose(leaks, p.b.Get(j.arrived), entry), someOn && !leaks)
	return values
}

// origin returns what v, a join, should be in lanes that have not arrived. An earlier version of the
// same variable saves a blend and keeps its chain whole; exact is false if there is none.
func (p *predicator) origin(v ir.Value, to exit) (start ir.Value, exact bool) {
	available := func(x ir.Value) bool {
		return !p.within(p.parents[x], to.region) || to.jump == ir.Continue && p.f.Op(x) == ir.Param && p.f.Target(x) == to.region
	}
	seen, best := map[ir.Value]bool{}, ir.None
	// Nothing further on can be better than a version, or than anything if no version flows into v.
	isFinal := func() bool { return best != ir.None && (len(p.carried) == 0 || p.isVersion(best) || !p.isVersion(v)) }
	for work := p.f.Incoming(v); len(work) > 0 && !isFinal(); work = work[1:] {
		switch x := work[0]; {
		case seen[x]:
		case available(x):
			if best == ir.None || !p.isVersion(best) && p.isVersion(x) {
				best = x
			}
		case p.isJoin(x):
			work = append(work, p.f.Incoming(x)...)
		case p.f.Op(x) == ir.Select:
			work = append(work, p.f.Args(x)[1:]...)
		case isExtreme(p.f.Op(x)):
			work = append(work, slices.DeleteFunc(slices.Clone(p.f.Args(x)), func(a ir.Value) bool {
				return available(a) && !p.isVersion(a)
			})...)
		}
		seen[work[0]] = true
	}
	if best == ir.None || p.shapes.IsUniform(v) && !p.shapes.IsUniform(best) {
		return p.b.Zero(p.f.Type(v)), false
	}
	return p.c.Get(best), true
}

// isVersion reports whether v may be a version of a carried variable.
func (p *predicator) isVersion(v ir.Value) bool {
	if p.versions == nil {
		p.versions = p.closure(func(v ir.Value) []ir.Value {
			return slices.DeleteFunc(p.readers(v), func(r ir.Value) bool {
				return !p.isJoin(r) && p.f.Op(r) != ir.Select && !isExtreme(p.f.Op(r))
			})
		}, p.carried...)
	}
	return p.versions[v]
}

// leaks reports whether lanes can leave region by parking at a join outside it.
func (p *predicator) leaks(region ir.Value) bool {
	return p.escapes(region, p.order[region], func(jump ir.Value) bool { return p.joins[exit{p.f.Target(jump), p.f.Op(jump)}] != nil })
}

// leaver returns how a real region is left when no lane is on, and so no result matters.
func (p *predicator) leaver(v, region ir.Value, results []ir.Value) func() {
	values := make([]ir.Value, len(results))
	for i, r := range results {
		values[i], _ = p.origin(r, exit{v, ir.Break})
	}
	return func() {
		p.setMask(p.b.Bool(false), false)
		p.b.Break(region, values...)
	}
}
