package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A splitter brings a parallel loop into a form in which its iterations are easy to tell apart: all
// that they share is computed before the loop, and fixed places that they store to are variables.
//
// The new function only equals the old one if every Require before the loop holds, and nothing else
// in the loop reaches its places. Lead tests both. Dead code stays until then, since a load whose
// value has cancelled out must still be tested.
type splitter struct {
	f      *ir.Func
	places []place
}

// A place is some bytes, at an address that is known before the loop.
type place struct {
	root, offset ir.Value
	size         int64
	use          placeUse
	name         string
}

type placeUse uint8

const (
	readBefore placeUse = iota // by the loop's header, which each piece repeats
	readInside
	storedInside
)

// rewrite replaces s.f by a copy in which replace has dealt with v. The places move to the copy.
func (s *splitter) rewrite(v ir.Value, replace func(c *ir.Copier)) {
	s.f = ir.Rewrite(s.f, func(c *ir.Copier, w ir.Value) bool {
		if w != v {
			return false
		}
		for i, p := range s.places {
			s.places[i].root, s.places[i].offset = c.Get(p.root), c.Get(p.offset)
		}
		replace(c)
		c.Hook = nil
		return true
	})
}

func (s *splitter) note(c *ir.Copier, l *loop, access ir.Value, use placeUse) {
	b, at := c.B, c.Address(access)
	offset := b.DoConst(ir.Add, b.DoConst(ir.Mul, at.Index, at.Scale), at.Offset)
	for buffer := at.Buffer; buffer != b.Root(buffer); buffer = b.Arg(buffer, 0) {
		if b.Op(buffer) == ir.PtrAdd {
			offset = b.Do(ir.Add, offset, b.Arg(buffer, 1))
		}
	}
	s.places = append(s.places, place{b.Root(at.Buffer), offset, int64(l.f.Accessed(access).Size()), use, l.bufferName(access)})
}

// around returns the innermost loop that holds v, if any.
func (l *loop) around(v ir.Value) ir.Value {
	for v = l.parents[v]; v != ir.None && !l.f.Op(v).IsLoop(); {
		v = l.parents[v]
	}
	return v
}

// isRerun reports whether v is the Loop that a front end puts around a For whose counter may wrap or
// whose bound may change. It nearly always ends at the test that begins its second trip.
func (l *loop) isRerun(v ir.Value) bool {
	f := l.f
	return f.Op(v) == ir.Loop && !slices.ContainsFunc(f.Region(v).Jumps, func(j ir.Value) bool { return f.Op(j) == ir.Break }) &&
		l.contains(f.Region(v).Body, func(w ir.Value) bool {
			return f.Op(w) == ir.For && f.At(w).Flags&(ir.InLanes|ir.Parallel) != 0 && l.around(w) == v &&
				f.Place(w).Line == f.Place(v).Line
		})
}

// firstTrip copies one trip of a rerun, and returns the parameters of the second.
func firstTrip(c *ir.Copier, rerun ir.Value) []ir.Value {
	r := c.Src.Region(rerun)
	c.SetAll(r.Params, c.GetAll(r.Args))
	return c.BodyAsBlock(rerun)
}

// peel takes the first trip out of a rerun around the parallel loop. Any others are scalar code.
func (s *splitter) peel(l *loop) *Obstacle {
	f, rerun := l.f, l.around(l.region)
	if rerun == ir.None {
		return nil
	}
	if !l.isRerun(rerun) || l.around(rerun) != ir.None {
		return l.obstacle(l.region, "its counter may wrap around, or its bound may change")
	}
	s.rewrite(rerun, func(c *ir.Copier) {
		b := c.B
		c.Hook = nil
		next := firstTrip(c, rerun)
		if !b.Reachable() {
			return
		}
		rest := c.Fork()
		rest.Hook = func(c *ir.Copier, v ir.Value) bool {
			if f.Op(v) != ir.For {
				return false
			}
			r := f.Region(v)
			region, counter, carried := b.For(ir.For, 0, c.Get(r.Args[0]), c.Get(r.Args[1]), c.GetAll(r.Args[2:])...)
			c.Set(v, region)
			c.SetAll(r.Params, append([]ir.Value{counter}, carried...))
			c.Body(r.Body)
			c.SetAll(r.Results, b.End())
			return true
		}
		again, params := b.Loop(next...)
		rest.Set(rerun, again)
		rest.SetAll(f.Region(rerun).Params, params)
		rest.Body(f.Region(rerun).Body)
		b.End()
	})
	return nil
}

// noteHeader makes sure that what comes before the loop can be repeated.
func (s *splitter) noteHeader(l *loop) (obstacle *Obstacle) {
	f := l.f
	s.rewrite(l.region, func(c *ir.Copier) {
		for v := range f.All(f.Body...) {
			if v == l.region {
				break
			}
			switch op := f.Op(v); {
			case op.IsStore() || op == ir.Local:
				obstacle = l.obstacle(v, "an array is copied, or memory is changed, before its first iteration")
			case op != ir.Load || l.readsFixed(v):
			case c.Get(v) == ir.None || !c.B.Visible(c.Get(v)):
				obstacle = l.obstacle(v, "its bounds come from a loop or a branch that reads memory")
			default:
				s.note(c, l, v, readBefore)
			}
		}
		c.Copy(l.region)
	})
	return obstacle
}

// unwrap replaces each rerun inside the loop by its first trip, and requires that there is no second.
func (s *splitter) unwrap(l *loop) *Obstacle {
	f := l.f
	s.rewrite(l.region, func(c *ir.Copier) {
		c.Hook = func(c *ir.Copier, v ir.Value) bool {
			if !l.isRerun(v) {
				return false
			}
			r := f.Region(v)
			at := slices.IndexFunc(r.Body, func(w ir.Value) bool { return f.Op(w).IsRegion() })
			test := f.Region(r.Body[at])
			if f.Op(r.Body[at]) != ir.If || len(test.Body) != 1 || l.within(f.Target(test.Body[0]), v) {
				return false
			}
			c.SetAll(r.Params, firstTrip(c, v))
			if c.Body(r.Body[:at]); c.B.Reachable() {
				c.B.Do(ir.Require, c.Get(test.Args[0]))
				c.Body(test.Body)
			}
			return true
		}
		c.Copy(l.region)
	})
	return nil
}

func (s *splitter) closeCounters(l *loop) *Obstacle {
	s.rewrite(l.region, func(c *ir.Copier) { l.closeCounters(c, l.region) })
	return nil
}

// A lifting is what can move out of a parallel loop.
type lifting struct {
	*loop
	invariant set
	stored    []*footprint // the fixed places that the loop stores to
}

func (lf *lifting) isInvariant(v ir.Value) bool { return !lf.holds(v) || lf.invariant[v] }

func (lf *lifting) hasFixedPlace(v ir.Value) bool {
	f := lf.f
	return f.Op(v).IsMemory() && lf.isInvariant(f.Arg(v, ir.ArgBuffer)) && lf.isInvariant(f.Arg(v, ir.ArgIndex)) && f.IsUnmasked(v)
}

func (lf *lifting) canLoadFirst(v ir.Value) bool {
	safe := lf.f.Arg(v, ir.ArgSafe)
	return lf.f.Op(v) == ir.Load && lf.isInvariant(safe) && !lf.f.Is(safe, 0)
}

// newLifting hopes that every load from a fixed place is invariant, and learns which are not.
func newLifting(l *loop) *lifting {
	f, lf := l.f, &lifting{loop: l}
	for known := -1; known != len(lf.stored); {
		known, lf.invariant = len(lf.stored), l.newSet()
		for _, v := range l.instrs {
			if op := f.Op(v); op.IsPure() || op == ir.Require {
				lf.invariant[v] = !slices.ContainsFunc(f.Args(v), func(x ir.Value) bool { return !lf.isInvariant(x) })
			} else if lf.hasFixedPlace(v) {
				fp := l.footprint(v, lf.isInvariant)
				stored := slices.ContainsFunc(lf.stored, fp.samePlace)
				if lf.invariant[v] = !stored && lf.canLoadFirst(v); !stored && fp.writes {
					lf.stored = append(lf.stored, fp)
				}
			}
		}
	}
	return lf
}

// A kept is a fixed place that a variable stands for while the loop runs.
type kept struct {
	access       ir.Value
	value, dirty ir.Var
}

// lift moves invariants out of the loop, and keeps the fixed places that it stores to in variables.
func (s *splitter) lift(l *loop) *Obstacle {
	f, lf := l.f, newLifting(l)
	s.rewrite(l.region, func(c *ir.Copier) {
		b := c.B
		copyFirst := func(v ir.Value) {
			if b.Pos = f.At(v).Pos; f.Op(v) == ir.Load {
				b.Do(ir.Require, c.Get(f.Arg(v, ir.ArgSafe)))
			}
			c.Copy(v)
		}
		for _, v := range l.those(lf.isInvariant) {
			if copyFirst(v); f.Op(v) == ir.Load && !l.readsFixed(v) {
				s.note(c, l, v, readInside)
			}
		}
		var variables []*kept
		keptOf := map[ir.Value]*kept{}
		for _, fp := range lf.stored {
			accesses := l.those(func(v ir.Value) bool { return lf.hasFixedPlace(v) && fp.samePlace(l.footprint(v, lf.isInvariant)) })
			first := slices.IndexFunc(accesses, lf.canLoadFirst)
			if !lf.hasFixedPlace(fp.v) || slices.ContainsFunc(accesses, func(v ir.Value) bool {
				return f.Accessed(v) != f.Accessed(fp.v) || f.Op(v) == ir.Load && first < 0
			}) {
				continue
			}
			initial := b.Zero(f.Accessed(fp.v))
			if first >= 0 {
				copyFirst(accesses[first])
				initial = c.Get(accesses[first])
			}
			s.note(c, l, fp.v, storedInside)
			k := &kept{fp.v, b.NewVar(l.bufferName(fp.v), initial), b.NewVar("stored", b.Bool(false))}
			for _, v := range accesses {
				keptOf[v] = k
			}
			variables = append(variables, k)
		}
		c.Hook = func(c *ir.Copier, v ir.Value) bool {
			switch k := keptOf[v]; {
			case k == nil:
				return lf.invariant[v]
			case f.Op(v) == ir.Load:
				c.Set(v, b.Get(k.value))
			default:
				b.Set(k.value, c.Get(f.Arg(v, ir.ArgValue)))
				b.Set(k.dirty, b.Bool(true))
			}
			return true
		}
		b.Pos = f.At(l.region).Pos
		c.Copy(l.region)
		for _, k := range variables {
			b.If(b.Get(k.dirty), 0)
			b.Store(c.Address(k.access), b.Get(k.value), ir.None)
			b.End()
		}
	})
	return nil
}
