package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Peel copies out the first trip of an inner loop whose variables start the same in all lanes, and
// only differ later. In that trip, what depends on them alone is scalar work. That is worth the code
// where a further loop inside repeats such work, and the trips are few, so that the first counts.
func Peel(f *ir.Func) *ir.Func {
	if !anyAttempted(f, func(v ir.Value) bool { return mayPeel(f, v) }) {
		return f
	}
	return rewriteLoops(f, ir.Attempt, func(c *ir.Copier, l *loop) {
		b, shapes, steered := c.B, shape.OfLoop(f, l.region), l.dependents(l.carried...)
		l.reopen(c)
		c.Hook = func(c *ir.Copier, v ir.Value) bool {
			isSteered := func(w ir.Value) bool { return steered[w] }
			if !mayPeel(f, v) || l.innerLoop(v) != ir.None || !l.startsUniform(v, shapes) || l.contains([]ir.Value{v}, isSteered) {
				return false
			}
			r := f.Region(v)
			from := c.Get(r.Args[0])
			c.SetAll(r.Params, append([]ir.Value{from}, c.GetAll(r.Args[2:])...))
			next := c.BodyAsBlock(v)
			if !b.Reachable() {
				return true
			}
			b.Pos = f.At(v).Pos
			region, counter, carried := b.For(ir.For, f.At(v).Flags, b.DoConst(ir.Add, from, 1), c.Get(r.Args[1]), next...)
			c.Set(v, region)
			c.SetAll(r.Params, append([]ir.Value{counter}, carried...))
			c.Body(r.Body)
			c.SetAll(r.Results, b.End())
			return true
		}
		c.Body(l.body)
		l.close(c)
	})
}

const (
	maxPeeledTrips = 16
	maxPeeledSize  = 600 // instructions
)

// mayPeel reports whether v is a loop around another that surely makes one trip, and not many.
func mayPeel(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.For {
		return false
	}
	from, to := f.Range(f.Args(v)[0]), f.Range(f.Args(v)[1])
	return from.Max < to.Min && uint64(to.Max-from.Min) <= maxPeeledTrips && f.HasLoop(f.Region(v).Body)
}

// startsUniform reports whether the first trip of loop spares the loops in it an eighth of their vector work.
func (l *loop) startsUniform(loop ir.Value, shapes *shape.Shapes) bool {
	f, uniform := l.f, l.newSet()
	params, first, _ := f.Carried(loop)
	for i, p := range params {
		uniform[p] = shapes.IsUniform(first[i])
	}
	var size, work, spared int
	for v := range f.All(f.Region(loop).Body...) {
		uniform[v] = f.Op(v).IsLanewise() && !slices.ContainsFunc(f.Args(v), func(x ir.Value) bool {
			return !uniform[x] && !shapes.IsUniform(x)
		})
		repeats := false
		for r := l.parents[v]; r != loop; r = l.parents[r] {
			repeats = repeats || f.Op(r).IsLoop()
		}
		if size++; repeats && shapes.Varies(v) {
			work, spared = work+1, spared+choose(uniform[v], 1, 0)
		}
	}
	return size <= maxPeeledSize && spared > 0 && 8*spared >= work
}
