package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Lanes often leave a loop with the number of the trip that they have reached. Blending that in takes
// a broadcast and a blend on every trip. Instead each lane counts for as long as it stays.
//
//	loop n { r = select leaving, n, r }  =>  loop n { r = r + (select staying, 1, 0) }

// A tally is a value of a join that the lanes in a loop keep equal to x.
type tally struct {
	*join
	slot int
	x    ir.Value
	step int64
}

// openTallies must be called just before the loop is opened, with the mask of the lanes that enter it.
func (p *predicator) openTallies(loop ir.Value) {
	f, b := p.f, p.b
	for v := range f.All(loop) {
		if f.Op(v) != ir.Break || !p.isNextLoop(loop, f.Target(v)) {
			continue
		}
		j := p.joins[exit{f.Target(v), ir.Break}]
		for slot, x := range choose(j != nil, f.Args(v), nil) {
			step, start := p.perTrip(loop, x)
			hasSlot := func(t tally) bool { return t.join == j && t.slot == slot }
			if step == 0 || p.isVersion(f.Joins(v)[slot]) || slices.ContainsFunc(p.tallies[loop], hasSlot) {
				continue
			}
			first := start()
			if !b.Is(b.Get(j.arrived), 0) {
				first = b.Do(ir.Select, p.on(), first, b.Get(j.values[slot]))
			}
			b.Set(j.values[slot], first)
			j.defaults[slot] = ir.None
			p.tallies[loop] = append(p.tallies[loop], tally{j, slot, x, step})
		}
	}
}

// isNextLoop reports whether region is loop, or holds it with no other loop between them. Lanes
// that did not take the jump then never come to an earlier one, which may count on the value's default.
func (p *predicator) isNextLoop(loop, region ir.Value) bool {
	for r := loop; r != region; {
		if r = p.parents[r]; r == ir.None || p.f.Op(r).IsLoop() {
			return false
		}
	}
	return true
}

// perTrip returns how much the uniform integer x grows with each trip of loop, or 0, and what computes it for the first.
func (p *predicator) perTrip(loop, x ir.Value) (step int64, start func() ir.Value) {
	f := p.f
	if !p.shapes.IsUniform(x) || !f.Type(x).Elem.IsInt() {
		return 0, nil
	}
	switch op, r := f.Op(x), f.Region(loop); {
	case op == ir.Narrow || op == ir.Add && f.IsConst(f.Arg(x, 1)):
		step, inner := p.perTrip(loop, f.Arg(x, 0))
		return step, func() ir.Value {
			c := p.c.Fork()
			c.Set(f.Arg(x, 0), inner())
			return p.b.Emit(c.Mapped(x))
		}
	case op != ir.Param || f.Target(x) != loop:
		return 0, nil
	case f.Op(loop) == ir.For && x == r.Params[0]:
		return 1, func() ir.Value { return p.c.Get(r.Args[0]) }
	}
	from := f.Incoming(x)
	next := from[len(from)-1]
	if step, ok := f.Int(f.Arg(next, 1)); ok && f.Op(next) == ir.Add && f.Arg(next, 0) == x && len(slices.Compact(from[1:])) == 1 {
		return step, func() ir.Value { return p.c.Get(from[0]) }
	}
	return 0, nil
}

// isTallied reports whether the lanes that take the jump v already hold its value for that slot.
func (p *predicator) isTallied(v ir.Value, j *join, slot int) bool {
	for r := p.parents[v]; r != p.region; r = p.parents[r] {
		if slices.ContainsFunc(p.tallies[r], func(t tally) bool { return t.join == j && t.slot == slot && t.x == p.f.Args(v)[slot] }) {
			return true
		}
	}
	return false
}

// countTrip steps the tallies of the lanes that go on to the next trip of loop.
func (p *predicator) countTrip(loop ir.Value) {
	b := p.b
	for _, t := range p.tallies[loop] {
		old := b.Get(t.values[t.slot])
		b.Set(t.values[t.slot], b.Do(ir.Add, old, b.Do(ir.Select, p.on(), b.Const(b.Type(old), t.step), b.Zero(b.Type(old)))))
	}
}
