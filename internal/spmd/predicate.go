package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Predicate removes from each Attempt the branches that lanes would take differently. The result is
// still scalar code with the same meaning, in which every branch that is left is uniform, so it
// stays right when each value is replaced by a vector.
//
//	if c { store p, x; r = a } else { r = b }  =>  store p, x if c;  r = select c, a, b
//
// A mask says whether the iteration is still on the path. A jump to a region that diverges parks
// its lanes: it blends their values into the region's results and switches them off. Nothing else
// needs a blend, not even the parameters of a loop, since parked lanes never read them again.
// Costly code is skipped when no lane is on, and a loop ends then.
func Predicate(f *ir.Func) (*ir.Func, error) {
	if !anyLoop(f, ir.Attempt, func(loop ir.Value) bool { return !isPlain(f, loop) }) {
		return f, nil
	}
	var refusals diag.Refusals
	out := rewriteLoops(f, ir.Attempt, func(c *ir.Copier, l *loop) {
		p := &predicator{
			loop: l, c: c, b: c.B, shapes: shape.OfLoop(f, l.region), someOn: true,
			joins: map[exit]*join{}, exits: map[ir.Value]func(){}, tallies: map[ir.Value][]tally{},
		}
		if v, ok := p.varyingPointer(); ok {
			refusals = append(refusals, l.refuseVaryingPointer(v))
			c.Copy(l.region)
			return
		}
		p.joined = l.newSet()
		for _, v := range l.values {
			p.joined[v] = l.isJoin(v) || p.joined.hasAny(l.inputs(v)...)
		}
		p.stores = l.those(func(v ir.Value) bool { return f.Op(v).IsStore() })
		p.loops = l.those(func(v ir.Value) bool { return f.Op(v).IsLoop() })
		p.scatters = slices.DeleteFunc(slices.Clone(p.stores), func(v ir.Value) bool {
			return f.Op(v) != ir.Store || l.isPrivate(v) || !p.shapes.Varies(f.Arg(v, ir.ArgIndex))
		})
		region := l.reopen(c)
		p.mask = c.B.NewVar("mask", c.B.Bool(true))
		p.list(l.withoutContinue(), nil)
		c.B.Continue(region, c.GetAll(l.next())...)
		l.close(c)
	})
	return out, refusals.Err()
}

// isPlain reports whether a loop has nothing for Predicate: no branch, mask or Require, no pointer
// that might vary, and no load that might read back a store.
func isPlain(f *ir.Func, loop ir.Value) bool {
	r, stored := f.Region(loop), false
	mayVary := func(x ir.Value) bool { return x > loop && !f.IsConst(x) }
	isPointer := func(v ir.Value) bool {
		return f.Type(v).Elem == ir.Ptr && (f.Op(v) != ir.Span || slices.ContainsFunc(f.Args(v), mayVary))
	}
	return !slices.ContainsFunc(r.Params, isPointer) && !slices.ContainsFunc(r.Body, func(v ir.Value) bool {
		op := f.Op(v)
		stored = stored || op.IsStore()
		return op.IsRegion() || op == ir.Require || isPointer(v) || op.IsMemory() && !f.IsUnmasked(v) || op == ir.Load && stored
	})
}

// skipCost is the cost from which code is worth a test of whether any lane wants it.
const skipCost = 14

type predicator struct {
	*loop
	c        *ir.Copier
	b        *ir.Builder
	shapes   *shape.Shapes
	joined   set // depends on a join, so that it may be anything in lanes that are off
	mask     ir.Var
	someOn   bool // the mask is known to be on in some lane
	joins    map[exit]*join
	memory   []known
	versions set
	exits    map[ir.Value]func() // by loop: see list

	stores, scatters, loops []ir.Value           // in order
	tallies                 map[ir.Value][]tally // by loop
}

func (p *predicator) varyingPointer() (ir.Value, bool) {
	i := slices.IndexFunc(p.values, func(v ir.Value) bool { return p.f.Type(v).Elem == ir.Ptr && !p.shapes.IsUniform(v) })
	if i >= 0 {
		return p.values[i], true
	}
	i = slices.IndexFunc(p.carried, func(v ir.Value) bool { return p.f.Type(v).Elem == ir.Ptr })
	if i >= 0 {
		return p.carried[i], true
	}
	return ir.None, false
}

func (p *predicator) on() ir.Value { return p.b.Get(p.mask) }

func (p *predicator) setMask(mask ir.Value, someOn bool) {
	p.b.Set(p.mask, mask)
	p.someOn = someOn || p.b.Is(mask, 1)
}

func (p *predicator) anyOn() ir.Value {
	if p.someOn {
		return p.b.Bool(true)
	}
	return p.b.Do(ir.Any, p.on())
}

// list copies instructions under the mask. If they are the body of a region that is still a real
// branch, leave jumps out of it; that is only done when no lane is on.
func (p *predicator) list(body []ir.Value, leave func()) {
	b := p.b
	for i, v := range body {
		if !b.Reachable() {
			return
		}
		before := p.on()
		b.Pos = p.f.At(v).Pos
		p.instr(v)
		rest := body[i+1:]
		switch {
		case b.Is(p.on(), 0) && leave != nil:
			leave()
			return
		case b.Is(p.on(), 0):
			p.discard(rest)
			return
		case p.someOn || p.on() == before || len(rest) == 0 || !p.worthSkipping(rest) && !p.endsTrip(rest):
		case leave != nil:
			b.If(b.Not(p.anyOn()), 0)
			leave()
			b.End()
			p.someOn = true
		case p.worthSkipping(rest) && p.parents[v] != p.region:
			p.skippable(rest, 0)
			return
		}
	}
	if leave != nil && b.Reachable() { // all lanes have parked within the last region
		leave()
	}
}

// discard gives the values of instructions that no lane gets to something, in case they are asked for.
func (p *predicator) discard(body []ir.Value) {
	for _, v := range body {
		values := []ir.Value{v}
		if p.f.Op(v).IsRegion() {
			values = p.f.Region(v).Results
		}
		for _, x := range values {
			if p.f.Type(x).Elem != ir.Void {
				p.c.Set(x, p.b.Zero(p.f.Type(x)))
			}
		}
	}
}

// endsTrip reports whether body ends by repeating its loop, where the mask has to be tested anyway.
func (p *predicator) endsTrip(body []ir.Value) bool {
	last := body[len(body)-1]
	return p.f.Op(last) == ir.Continue && p.f.Target(last) == p.parents[last]
}

// worthSkipping reports whether body should be branched around when no lane is on. Scattered stores
// stay in line, since packing and histograms are recognised there.
func (p *predicator) worthSkipping(body []ir.Value) bool {
	cost := 0
	return p.contains(body, func(v ir.Value) bool {
		cost += p.cost(v, p.shapes.Varies)
		return cost >= skipCost
	}) && !(p.holdsAny(body, p.scatters) && slices.ContainsFunc(body, func(v ir.Value) bool {
		return !p.f.Op(v).IsLoop() && p.holdsAny([]ir.Value{v}, p.scatters)
	}))
}

// skippable copies body, which ends by parking its lanes, inside a test for some lane being on.
func (p *predicator) skippable(body []ir.Value, flags ir.Flags) {
	p.branch(body, func() {
		p.b.If(p.anyOn(), flags)
		p.someOn = true
		p.list(body, nil)
		p.b.End()
	})
	p.setMask(p.b.Bool(false), false)
}

func (p *predicator) instr(v ir.Value) {
	switch op := p.f.Op(v); {
	case op.IsJump():
		p.jump(v)
	case op.IsLoop():
		p.branch([]ir.Value{v}, func() { p.loopRegion(v) })
	case op.IsRegion() && p.shapes.Diverges(v, ir.Break):
		p.divergent(v)
	case op.IsRegion():
		p.branch([]ir.Value{v}, func() { p.uniform(v) })
	case op.IsMemory():
		p.access(v)
	case p.isCheck(v):
		p.check(v, p.f.Arg(v, 0))
	default:
		p.c.Copy(v)
	}
}

// check copies a Check or Require. Each part of a Require stands alone, so that Widen can order
// them apart: a later load may rely on just one.
func (p *predicator) check(v, cond ir.Value) {
	b, in := p.b, p.c.Mapped(v)
	if p.f.Op(v) == ir.Require && p.f.Op(cond) == ir.And && p.carriesPartly(cond) {
		p.check(v, p.f.Arg(cond, 0))
		p.check(v, p.f.Arg(cond, 1))
		return
	}
	in.Args[0] = p.c.Get(cond)
	// Even if all lanes fail alike, what is reported must come from one that is on.
	if !p.someOn || slices.ContainsFunc(p.f.Args(v), func(x ir.Value) bool { return x != ir.None && !p.shapes.IsUniform(x) }) {
		in.Args[0] = b.Do(ir.Or, b.Not(p.on()), in.Args[0])
	}
	b.Emit(in)
}

func (p *predicator) carriesPartly(cond ir.Value) bool { return p.slice(cond).hasAny(p.carried...) }

// divergent runs all of a Block, or both arms of an If, one after the other.
func (p *predicator) divergent(v ir.Value) {
	b, r, to := p.b, p.f.Region(v), exit{v, ir.Break}
	entry, someOn, flags := p.on(), p.someOn, p.f.At(v).Flags
	block := b.Block()
	p.openJoin(to, r.Results)
	if p.f.Op(v) == ir.Block {
		p.list(r.Body, nil)
	} else {
		cond := p.c.Get(r.Args[0])
		p.arm(r.Body, b.Do(ir.And, entry, cond), flags&ir.Unlikely != 0)
		p.arm(r.Else, b.Do(ir.AndNot, entry, cond), flags&ir.Likely != 0)
	}
	b.Break(block, p.closeJoin(to, entry, someOn, p.leaks(v))...)
	p.c.SetAll(r.Results, b.End())
}

func (p *predicator) arm(body []ir.Value, mask ir.Value, rare bool) {
	p.setMask(mask, false)
	switch {
	case p.b.Is(mask, 0):
	case rare && len(body) > 1:
		p.skippable(body, ir.Unlikely)
	case p.worthSkipping(body):
		p.skippable(body, 0)
	default:
		p.list(body, nil)
	}
}

// uniform copies a Block or If that lanes leave together.
func (p *predicator) uniform(v ir.Value) {
	b, r, someOn := p.b, p.f.Region(v), p.someOn
	if p.f.Op(v) == ir.If {
		p.c.Set(v, b.If(p.c.Get(r.Args[0]), p.f.At(v).Flags))
	} else {
		p.c.Set(v, b.Block())
	}
	leave, memory := p.leaver(v, p.c.Get(v), r.Results), slices.Clone(p.memory)
	p.list(r.Body, leave)
	if p.f.Op(v) == ir.If {
		b.Else()
		p.someOn, p.memory = someOn, memory
		p.list(r.Else, leave)
	}
	p.c.SetAll(r.Results, b.End())
	p.someOn = someOn && !p.leaks(v)
}

// loopRegion copies a loop, which runs for as long as any lane is in it.
func (p *predicator) loopRegion(v ir.Value) {
	f, b, r := p.f, p.b, p.f.Region(v)
	params, first, _ := f.Carried(v)
	breaks, continues := exit{v, ir.Break}, exit{v, ir.Continue}
	entry, someOn, parks := p.on(), p.someOn, p.shapes.Diverges(v, ir.Break)

	outer := b.Block()
	if parks {
		p.openJoin(breaks, r.Results)
	}
	p.openTallies(v)
	block := b.Block()
	leave := p.leaver(v, block, choose(parks, nil, r.Results))
	p.exits[v] = leave
	b.If(b.Not(p.anyOn()), 0)
	leave()
	b.End()

	var region ir.Value
	var carried []ir.Value
	if f.Op(v) == ir.For {
		var counter ir.Value
		region, counter, carried = b.For(ir.For, f.At(v).Flags&ir.Brief, p.c.Get(r.Args[0]), p.c.Get(r.Args[1]), p.c.GetAll(first)...)
		p.c.Set(r.Params[0], counter)
	} else {
		region, carried = b.Loop(p.c.GetAll(first)...)
	}
	p.c.Set(v, region)
	p.c.SetAll(params, carried)
	leaks := p.leaks(v)
	p.setMask(choose(leaks || parks, p.on(), entry), true)
	if p.shapes.Diverges(v, ir.Continue) {
		trip := p.on()
		p.openJoin(continues, params)
		p.list(r.Body, nil)
		p.repeat(v, p.closeJoin(continues, trip, true, leaks || parks))
	} else {
		p.list(r.Body, leave)
	}
	b.Break(block, b.End()...)
	results := b.End()
	if parks {
		results = p.closeJoin(breaks, entry, someOn, leaks)
	} else {
		p.setMask(choose(leaks, p.on(), entry), someOn && !leaks)
	}
	b.Break(outer, results...)
	p.c.SetAll(r.Results, b.End())
}

// repeat starts the next trip of a loop, unless no lane is left in it.
func (p *predicator) repeat(loop ir.Value, args []ir.Value) {
	p.b.If(p.b.Not(p.anyOn()), 0)
	p.exits[loop]()
	p.b.End()
	p.countTrip(loop)
	p.b.Continue(p.c.Get(loop), args...)
}
