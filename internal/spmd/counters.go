package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Counters replaces each integer that grows by the same amount in every iteration, of a marked loop
// or of a counted loop inside one, by a function of that loop's counter. The lanes then need
// nothing from each other to know it, and an index made from it is affine.
//
//	for i = 0, n (j = a) { use j; continue(j+2) }  =>  for i = 0, n { use a+2*i }
func Counters(f *ir.Func) *ir.Func {
	if !anyLoop(f, ir.For, func(loop ir.Value) bool {
		return f.Has([]ir.Value{loop}, func(v ir.Value) bool { return carries(f, v) || v != loop && isMarked(f, v, ir.For) })
	}) {
		return f
	}
	return rewriteLoops(f, ir.For, func(c *ir.Copier, l *loop) {
		c.Hook = func(c *ir.Copier, v ir.Value) bool {
			if f.Op(v) == ir.For {
				l.closeCounters(c, v)
			}
			return f.Op(v) == ir.For
		}
		l.closeCounters(c, l.region)
	})
}

// evenStep returns what every iteration adds to the parameter p, if nothing in l can change that.
func (l *loop) evenStep(p ir.Value) (step poly, ok bool) {
	if !l.f.Type(p).Elem.IsInt() || l.f.Type(p).IsVector() {
		return nil, false
	}
	next, ok := l.common(l.f.Incoming(p)[1:], map[ir.Value]poly{})
	step = next.minus(atom(p))
	return step, ok && step.only(l.isInvariant)
}

// common returns the polynomial that all of values are, if there is one. It looks through the
// branches that they come out of, and notes in known what it has found for each.
func (l *loop) common(values []ir.Value, known map[ir.Value]poly) (p poly, ok bool) {
	for i, v := range values {
		this := l.poly(v)
		for _, x := range this.atoms() {
			if slope, rest := this.along(x); l.isJoin(x) && !l.f.Op(l.f.Target(x)).IsLoop() && isConst(slope) {
				if _, seen := known[x]; !seen {
					inner, same := l.common(l.f.Incoming(x), known)
					known[x] = choose(same, inner, atom(x))
				}
				scale, _ := slope.asConst()
				this = rest.plus(known[x].scaled(scale))
			}
		}
		if i > 0 && !slices.Equal(this, p) {
			return nil, false
		}
		p, ok = this, true
	}
	return p, ok
}

func (l *loop) closeCounters(c *ir.Copier, v ir.Value) {
	f, b, r := l.f, c.B, l.f.Region(v)
	params, first, results := f.Carried(v)
	from, to := c.Get(r.Args[0]), c.Get(r.Args[1])
	// setAt gives each of values that steps evenly what it is when the counter is there.
	setAt := func(values []ir.Value, counter ir.Value) {
		for i, p := range params {
			if step, ok := l.evenStep(p); ok && b.Reachable() {
				trips := b.Resize(ir.ZExt, f.Type(p).Elem, b.Do(ir.Sub, counter, from))
				c.Set(values[i], b.Do(ir.Add, c.Get(first[i]), b.Do(ir.Mul, trips, step.emit(c, f.Type(p)))))
			}
		}
	}
	flags := choose(v == l.region, f.At(v).Flags, f.At(v).Flags&ir.Brief)
	region, counter, carried := b.For(ir.For, flags, from, to, c.GetAll(first)...)
	c.Set(v, region)
	c.Set(r.Params[0], counter)
	c.SetAll(params, carried)
	setAt(params, counter)
	c.Body(r.Body)
	c.SetAll(results, b.End())
	setAt(results, b.Do(ir.MaxS, from, to))
}
