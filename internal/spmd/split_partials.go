package spmd

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// A piece is to a parallel loop what a lane is to a vector, so what may pass between iterations is
// found by the same analysis: sums, which a piece starts from nothing, and picks, which it starts from
// their first values. Partials are what a piece leaves: those values, and then a flag for each pick
// that cannot be merged without knowing whether the piece assigned it.
type partials struct {
	*loop
	rules   []mergeRule // by slot
	watched []chain     // by flag
}

// A mergeRule says how to combine what two neighbouring pieces left in one slot. With the zero rule
// the value never changes.
type mergeRule struct {
	sum   ir.Op
	order order // the later piece must be better by this,
	key   int   // in this slot,
	flag  int   // and must have set the flag in this one, unless that is 0
}

func newPartials(l *loop) (*partials, *Obstacle) {
	p := &partials{loop: l, rules: make([]mergeRule, len(l.carried))}
	if len(l.carried) == 0 {
		return p, nil
	}
	if i := slices.IndexFunc(l.carried, func(v ir.Value) bool { return l.f.Type(v).Elem == ir.Ptr }); i >= 0 {
		return nil, l.waitsFor(i)
	}
	f, err := Predicate(ir.Clean(Uncount(ir.Clean(Separate(l.asAttempt())))))
	if err != nil {
		return nil, l.obstacle(l.region, "iterations choose between slices or pointers, and also pass values on")
	}
	f = ir.Clean(f)
	const steered = "what happens here depends on what earlier iterations have found"
	for v := range f.All(f.Body...) {
		if f.Op(v) == ir.Require {
			return nil, &Obstacle{cmp.Or(f.Place(v), l.placeOf()), steered}
		}
	}
	results := f.Args(f.Body[len(f.Body)-1])
	changes := func(v ir.Value) bool { return !f.IsConst(v) && !slices.Contains(f.Params, v) }
	changing := slices.IndexFunc(results, changes)
	if changing < 0 {
		return p, nil
	}
	attempt := f.Target(results[changing])
	a := &analysis{loop: newLoop(f, attempt), shapes: shape.OfLoop(f, attempt)}
	a.bails = a.newSet()
	if refusals := a.classify(); len(refusals) > 0 {
		for slot, result := range a.results {
			if own := slices.Index(results, result); own >= 0 && a.refuseCarried(slot) == refusals[0] {
				return nil, &Obstacle{refusals[0].Pos, l.waitsFor(own).Why}
			}
		}
		return nil, l.waitsFor(changing)
	}
	if a.stuck != nil {
		return nil, &Obstacle{a.stuck.Pos, steered}
	}
	if bail := slices.Index(a.bails, true); bail >= 0 {
		return nil, a.obstacle(ir.Value(bail), steered)
	}
	if obstacle := p.adopt(a, results); obstacle != nil {
		return nil, obstacle
	}
	for slot, result := range results {
		if changes(result) && p.rules[slot] == (mergeRule{}) {
			return nil, l.waitsFor(slot)
		}
	}
	return p, nil
}

func (l *loop) waitsFor(slot int) *Obstacle {
	v := l.carried[slot]
	why := "an iteration needs " + l.nameOf(v) + " as the one before it leaves it"
	if l.f.Type(v).Elem.IsFloat() {
		why += ` (floats are only summed out of order in a "fast" kernel)`
	}
	return &Obstacle{l.placeOf(l.readers(v)...), why}
}

// asAttempt returns a function, only fit to be analysed, that is l as an Attempt and returns its results.
func (l *loop) asAttempt() *ir.Func {
	f, c := l.f, ir.NewCopier(l.f.Sibling(), l.f)
	b := c.B
	for v := range ir.Value(f.NumValues()) {
		if !l.holds(v) && f.Type(v).Elem != ir.Void && !f.IsConst(v) {
			c.Set(v, b.Param("", f.Type(v), 0))
		}
	}
	b.Pos = f.At(l.region).Pos
	l.open(c, ir.Attempt, ir.InLanes, b.I64(0), b.Param("", i64, 0), c.GetAll(l.first))
	// Pieces, unlike lanes, may each have pointers of their own. All that matters here is what those
	// depend on, and storing their ingredients keeps that in view.
	c.Hook = func(c *ir.Copier, v ir.Value) bool {
		switch op := f.Op(v); {
		case op == ir.Span:
			c.Set(v, c.Get(f.Arg(v, 0)))
		case op == ir.Load && f.Type(v).Elem == ir.Ptr:
			c.Set(v, b.Param("", f.Type(v), 0))
			b.Store(c.Address(v), b.I64(0), ir.None)
		case op == ir.Load:
			in := c.Mapped(v)
			in.Args[ir.ArgSafe] = b.Bool(false)
			c.Set(v, b.Emit(in))
		default:
			return false
		}
		return true
	}
	c.Body(l.body)
	b.Return(b.End()[1:]...)
	return ir.Clean(b.Finish())
}

// adopt turns the analysis of the Attempt, which has the given results for p's slots, into rules.
func (p *partials) adopt(a *analysis, results []ir.Value) *Obstacle {
	if slices.ContainsFunc(a.results, func(v ir.Value) bool { return !slices.Contains(results, v) }) {
		return p.obstacle(p.region, "an iteration needs a value that the one before it leaves")
	}
	slotOf := func(slot int) int { return slices.Index(results, a.results[slot]) }
	for _, s := range a.sums {
		if s.running {
			return p.waitsFor(slotOf(s.slot))
		}
		p.rules[slotOf(s.slot)].sum = s.op
	}
	for _, key := range a.picks {
		rule, witness := mergeRule{order: key.order, key: slotOf(key.slot)}, key
		if len(key.companions) > 0 {
			witness = key.companions[0]
		} else if rule.order.less != ir.FLt {
			rule.order.lastWins = false // equal integers are alike
		}
		if rule.order.less == ir.Invalid || rule.order.lastWins {
			versions, ok := p.versions(slotOf(witness.slot), witness == key && key.order.less != ir.Invalid)
			if !ok {
				return p.waitsFor(slotOf(witness.slot))
			}
			rule.flag, p.watched = len(p.rules), append(p.watched, versions)
			p.rules = append(p.rules, mergeRule{sum: ir.Or})
		}
		for _, q := range append([]*pick{key}, key.companions...) {
			p.rules[slotOf(q.slot)] = rule
		}
	}
	return nil
}

// versions returns the chain of a slot, and whether that is only ever kept or replaced, and perhaps compared.
func (p *partials) versions(slot int, compared bool) (chain, bool) {
	f := p.f
	ch := chain{p.carried[slot], p.closure(func(v ir.Value) []ir.Value {
		return slices.DeleteFunc(p.readers(v), func(r ir.Value) bool { return !p.isJoin(r) && f.Op(r) != ir.Select })
	}, p.carried[slot])}
	return ch, !slices.ContainsFunc(p.outsideReaders(ch), func(r ir.Value) bool { return !compared || !f.Op(r).IsCompare() })
}

func (p *partials) types() []ir.Type {
	return append(p.f.Types(p.carried), slices.Repeat([]ir.Type{ir.Bool.Scalar()}, len(p.watched))...)
}

// params adds a parameter for each partial.
func (p *partials) params(b *ir.Builder) []ir.Value {
	var params []ir.Value
	for slot, t := range p.types() {
		name := "assigned"
		if slot < len(p.carried) {
			name = p.f.Text(p.carried[slot])
		}
		params = append(params, b.Param(name, t, 0))
	}
	return params
}

func (p *partials) piece() *ir.Func {
	f, c := p.f, p.derive(p.types())
	b := c.B
	// Without a trap no piece is stopped, and one pass over part of a slice soon ends anyway.
	stoppable := slices.ContainsFunc(p.instrs, p.isCheck) && (f.HasLoop(p.body) || f.Range(f.Args(p.region)[1]).Max > ir.MaxLength)
	from, to := b.Param("from", i64, 0), b.Param("to", i64, 0)
	b.Param("stop", ir.Ptr.Scalar(), choose(stoppable, ir.Parallel, 0))
	c.Hook = func(c *ir.Copier, v ir.Value) bool {
		switch {
		case v == p.region:
			b.Return(p.run(c.Fork(), from, to)...)
		case v > p.region || f.Op(v) == ir.Return:
			b.Return(zeros(b, p.types())...)
		default:
			return p.isCheck(v)
		}
		return true
	}
	c.Body(f.Body)
	return ir.Clean(b.Finish())
}

// run emits the iterations that are from from up to to past the first, and returns their partials.
func (p *partials) run(c *ir.Copier, from, to ir.Value) []ir.Value {
	f, b, bounds := p.f, c.B, c.GetAll(p.f.Args(p.region)[:2])
	first := make([]ir.Value, len(p.rules))
	for slot, t := range p.types() {
		if op := p.rules[slot].sum; op != ir.Invalid {
			first[slot] = neutral(b, op, t)
		} else {
			first[slot] = c.Get(p.first[slot])
		}
	}
	from, to = b.Do(ir.MaxS, b.Do(ir.Add, bounds[0], from), bounds[0]), b.Do(ir.MinS, b.Do(ir.Add, bounds[0], to), bounds[1])
	region, counter, carried := b.For(ir.For, f.At(p.region).Flags&^ir.Parallel, from, to, first...)
	c.Set(p.counter, counter)
	c.SetAll(p.carried, carried[:len(p.carried)])
	var shadows []*shadow
	var flags []ir.Var
	for i, ch := range p.watched {
		assigned := carried[len(p.carried)+i]
		shadows = append(shadows, p.newShadow(b, ch, assigned, func(ir.Value) ir.Value { return b.Bool(true) }))
		flags = append(flags, b.NewVar("assigned", assigned))
	}
	c.Hook = func(c *ir.Copier, v ir.Value) bool {
		for i, sh := range shadows {
			sh.before(v, always)
			if args := f.Args(v); f.Op(v) == ir.Continue && f.Target(v) == p.region {
				b.Set(flags[i], sh.of(args[slices.Index(p.carried, sh.param)]))
			} else if sh.has[v] {
				sh.values[v] = b.Do(ir.Select, c.Get(args[0]), sh.of(args[1]), sh.of(args[2]))
			}
		}
		return false
	}
	next := c.BodyAsBlock(p.region)
	for _, flag := range flags {
		next = append(next, b.Get(flag))
	}
	b.Continue(region, next...)
	return b.End()
}

func (p *partials) merge() *ir.Func {
	if len(p.rules) == 0 {
		return nil
	}
	b := p.f.Sibling()
	b.Pos = p.f.At(p.region).Pos
	earlier, later := p.params(b), p.params(b)
	merged := slices.Clone(earlier)
	for slot, r := range p.rules {
		if r.sum != ir.Invalid {
			merged[slot] = b.Do(r.sum, earlier[slot], later[slot])
		} else if r != (mergeRule{}) {
			merged[slot] = b.Do(ir.Select, r.replaces(b, earlier, later), later[slot], earlier[slot])
		}
	}
	b.Return(merged...)
	return b.Finish()
}

func (r mergeRule) replaces(b *ir.Builder, earlier, later []ir.Value) ir.Value {
	wins := choose(r.flag != 0, later[r.flag], b.Bool(true))
	if r.order.less == ir.Invalid {
		return wins
	}
	return b.Do(ir.And, wins, r.order.prefers(b, later[r.key], earlier[r.key]))
}

func (p *partials) finish() *ir.Func {
	f, c := p.f, p.derive(p.f.Results)
	merged := p.params(c.B)
	c.Hook = func(c *ir.Copier, v ir.Value) bool {
		if v != p.region {
			return v < p.region && p.isCheck(v)
		}
		for slot, result := range p.results {
			x := merged[slot]
			if op := p.rules[slot].sum; op != ir.Invalid {
				x = c.B.Do(op, c.Get(p.first[slot]), x)
			}
			c.Set(result, x)
		}
		return true
	}
	c.Body(f.Body)
	finish := ir.Clean(c.B.Finish())
	if len(finish.Body) == 1 && len(finish.Results) == 0 && finish.Op(finish.Body[0]) == ir.Return {
		return nil
	}
	return finish
}
