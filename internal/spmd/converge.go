package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Converge takes out of each Attempt the branches that only choose a value.
//
//	if c { store p, x } else { store p, y }  =>  store p, (select c, x, y)
//
// A store that ends every path through a branch moves to where the paths meet. It passes only pure
// instructions and loads of other fields, and there it needs no mask. A cheap branch that is left with no effect then becomes
// selects, nested as the tests were. Predicate would give each path a mask instead, which costs
// more and hides a clamp from the builder. What depends on a carried value is left to Predicate,
// whose forms Widen recognises.
func Converge(f *ir.Func) *ir.Func {
	isBranch := func(v ir.Value) bool { return f.Op(v) == ir.If }
	if !anyAttempted(f, isBranch) {
		return f
	}
	f = rewritePlanned(f, planSinking)
	return rewritePlanned(f, planSelects)
}

// A choosing turns regions into selects.
type choosing struct {
	*loop
	flat set // the regions that nothing leaves but for their own results, and that are to go
}

func planSelects(l *loop, shapes *shape.Shapes) hook {
	f, ch := l.f, &choosing{l, l.newSet()}
	carried := l.closure(l.flowsTo, l.carried...)
	for _, region := range slices.Backward(l.instrs) {
		op, whole := f.Op(region), []ir.Value{region}
		if op != ir.If && op != ir.Block || !shapes.Diverges(region, ir.Break) || carried.hasAny(f.Region(region).Results...) {
			continue
		}
		ch.flat[region] = !l.contains(whole, func(v ir.Value) bool {
			switch op := f.Op(v); {
			case carried[v] || f.Type(v).Elem == ir.Ptr:
				return true
			case op == ir.Load:
				return !f.IsSafe(v) || slices.ContainsFunc(f.Args(v), func(x ir.Value) bool {
					return shapes.Varies(x) || l.within(x, region)
				})
			case op == ir.If || op == ir.Block:
				// What follows a region is copied for each way out of it.
				r := f.Region(v)
				return f.At(v).Flags != 0 || v != region && !ch.flat[v] && len(r.Jumps) > 1 ||
					slices.ContainsFunc(r.Results, func(x ir.Value) bool { return f.Type(x).Elem == ir.Ptr })
			case op == ir.Break:
				return !l.within(f.Target(v), region)
			default:
				return !op.IsPure()
			}
		}) && l.costOf(whole, shapes.Varies) < skipCost
	}
	return choose(ch.meets(ch.flat), ch.copy, nil)
}

func (ch *choosing) copy(c *ir.Copier, v ir.Value) bool {
	if ch.flat[v] {
		c.SetAll(ch.f.Region(v).Results, ch.enter(c, v, v))
	}
	return ch.flat[v]
}

// enter returns the results of root, given that control gets to the region v in it.
func (ch *choosing) enter(c *ir.Copier, v, root ir.Value) []ir.Value {
	r := ch.f.Region(v)
	results := ch.follow(c, r.Body, root)
	if ch.f.Op(v) == ir.If {
		for i, other := range ch.follow(c, r.Else, root) {
			c.B.Pos = ch.f.At(v).Pos
			results[i] = c.B.Do(ir.Select, c.Get(r.Args[0]), results[i], other)
		}
	}
	return results
}

// follow is enter for the rest of a body.
func (ch *choosing) follow(c *ir.Copier, body []ir.Value, root ir.Value) []ir.Value {
	f := ch.f
	for _, v := range body[:len(body)-1] {
		if f.Op(v).IsRegion() && !ch.flat[v] {
			return ch.enter(c, v, root)
		}
		c.Body([]ir.Value{v})
	}
	last := body[len(body)-1]
	if f.Op(last).IsRegion() {
		return ch.enter(c, last, root)
	}
	target, args := f.Target(last), c.GetAll(f.Args(last))
	if target == root {
		return args
	}
	c.SetAll(f.Region(target).Results, args)
	r := f.Region(ch.parents[target])
	around := choose(slices.Contains(r.Body, target), r.Body, r.Else)
	return ch.follow(c, around[slices.Index(around, target)+1:], root)
}
