package spmd

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Shorten keeps in 32 bits the counts and indexes that lanes carry through inner loops. Go makes
// them ints, which take twice the registers and masks of another width.
//
//	for k = 0, n (at = -1) { continue (select c, k, at) }  =>  the same with at an i32, if n is not vast
//
// Such a value comes from constants and counters by way of selects and small additions. Whatever
// the path, it is no larger than the largest of the first, plus each addition as often as that can
// run. So it is enough to bound the trips: a loop with invariant bounds is tested before the Attempt,
// and any other gives up when it has made too many. Narrow then shortens the arithmetic.
func Shorten(f *ir.Func) *ir.Func {
	if !anyAttempted(f, func(v ir.Value) bool { return carriesI64(f, v) }) {
		return f
	}
	return rewriteLoops(f, ir.Attempt, func(c *ir.Copier, l *loop) {
		if s := newShortening(l); s.meets(s.short) {
			s.emit(c)
		} else {
			c.Copy(l.region)
		}
	})
}

// carriesI64 reports whether v is a loop that hands an I64 from trip to trip, besides any counter.
func carriesI64(f *ir.Func, v ir.Value) bool {
	isI64 := func(p ir.Value) bool { return f.Type(p) == i64 }
	return f.Op(v).IsLoop() && slices.ContainsFunc(f.Region(v).Params[choose(f.Op(v) == ir.For, 1, 0):], isI64)
}

// A TripLimit says that a marked loop runs without lanes once a loop inside it makes more than so many trips.
type TripLimit struct {
	Loop, Inner diag.Pos
	Trips       int64
}

// TripLimits returns those that Shorten would set in f.
func TripLimits(f *ir.Func) (limits []TripLimit) {
	for v := range f.All(f.Body...) {
		if isMarked(f, v, ir.Attempt) && f.At(v).Flags&(ir.Whole|ir.Unlikely) == 0 {
			s := newShortening(newLoop(f, v))
			for _, inner := range s.those(s.isLimited) {
				limits = append(limits, TripLimit{f.Place(v), f.Place(inner), s.limits[inner]})
			}
		}
	}
	return limits
}

// tripLimit bounds the counter of a limited loop, either way. Twice that still fits an I32.
const tripLimit = 1_000_000_000

// byteLimits are tried next for a sum of bytes or of their differences: over a run, and over a window.
var byteLimits = [...]int64{1 << 22, 1 << 11}

type shortening struct {
	*loop
	shapes *shape.Shapes
	short  set                // joins
	limits map[ir.Value]int64 // by loop whose trips they rely on
}

func (s *shortening) isLimited(loop ir.Value) bool { return s.limits[loop] != 0 }

func newShortening(l *loop) *shortening {
	f, s := l.f, &shortening{loop: l, shapes: shape.OfLoop(l.f, l.region), short: l.newSet(), limits: map[ir.Value]int64{}}
	for _, v := range s.values {
		if !s.isJoin(v) || f.Type(v) != i64 || !s.shapes.Varies(v) || s.short[v] {
			continue
		}
		web := s.closure(s.sources, v)
		members := slices.DeleteFunc(slices.Clone(s.values), func(x ir.Value) bool { return !web[x] || !s.shapes.Varies(x) })
		if !slices.ContainsFunc(members, func(x ir.Value) bool { return f.Op(x) == ir.Param && !s.hasWideMasks(f.Target(x)) }) {
			continue
		}
		for _, limit := range append([]int64{tripLimit}, choose(s.addsBytes(members), byteLimits[:], nil)...) {
			if loops, fits := s.bound(web, limit); fits {
				for _, loop := range loops {
					s.limits[loop] = min(cmp.Or(s.limits[loop], limit), limit)
				}
				s.short.add(slices.DeleteFunc(members, func(x ir.Value) bool { return !s.isJoin(x) })...)
				break
			}
		}
	}
	return s
}

// addsBytes reports whether the values of a web add no more than a byte at a time, and some add whole bytes of data.
// A mere count may well go on for longer than their limits.
func (s *shortening) addsBytes(members []ir.Value) (adds bool) {
	for _, v := range members {
		if i := s.addend(v); i >= 0 && len(s.sources(v)) > 0 {
			most := magnitude(s.f.Range(s.f.Arg(v, i)))
			if most > math.MaxUint8 {
				return false
			}
			adds = adds || s.shapes.Varies(s.f.Arg(v, i)) && most >= math.MaxInt8
		}
	}
	return adds
}

// hasWideMasks reports whether a loop compares in 64-bit lanes whatever becomes of its counts.
func (s *shortening) hasWideMasks(loop ir.Value) bool {
	f := s.f
	return s.contains([]ir.Value{loop}, func(v ir.Value) bool {
		return f.Op(v).IsCompare() && s.shapes.Varies(v) && f.Type(f.Arg(v, 0)).Elem == ir.F64
	})
}

// maxAddend is the most that an addition may move a value that is to stay short.
const maxAddend = 1 << 16

func magnitude(r ir.Range) float64 { return max(-float64(r.Min), float64(r.Max)) }

// addend returns which operand of v is a small amount that it adds to the other, or -1.
func (s *shortening) addend(v ir.Value) int {
	for i := 1; i >= choose(s.f.Op(v) == ir.Add, 0, 1) && (s.f.Op(v) == ir.Add || s.f.Op(v) == ir.Sub); i-- {
		if magnitude(s.f.Range(s.f.Arg(v, i))) <= maxAddend {
			return i
		}
	}
	return -1
}

// sources returns the values that v is one of, or is near to.
func (s *shortening) sources(v ir.Value) []ir.Value {
	switch op := s.f.Op(v); {
	case s.order[v] == 0 || magnitude(s.f.Range(v)) <= tripLimit && !s.isJoin(v):
		return nil
	case s.isJoin(v), op == ir.MinS, op == ir.MaxS:
		return s.inputs(v)
	case op == ir.Select:
		return s.f.Args(v)[1:]
	case s.addend(v) >= 0:
		return s.f.Args(v)[1-s.addend(v):][:1]
	}
	return nil
}

// bound reports whether all the values of a web fit an I32 once the returned loops are held to so many trips.
func (s *shortening) bound(web set, mostTrips int64) (loops []ir.Value, fits bool) {
	f, limit := s.f, float64(mostTrips)
	var largest, growth float64
	trips := func(loop ir.Value) float64 {
		if f.Op(loop) == ir.For {
			from, to := f.Range(f.Args(loop)[0]), f.Range(f.Args(loop)[1])
			if max(magnitude(from), magnitude(to)) < limit {
				return max(float64(to.Max-from.Min), 0)
			}
		}
		if !s.canLimit(loop, mostTrips) {
			return math.Inf(1)
		}
		loops = append(loops, loop)
		return limit
	}
	for v, has := range web {
		v := ir.Value(v)
		switch owner := f.Target(v); {
		case !has:
		case len(s.sources(v)) > 0:
			if i := s.addend(v); i >= 0 {
				added := magnitude(f.Range(f.Arg(v, i)))
				for r := s.parents[v]; r != s.region && added > 0; r = s.parents[r] {
					if f.Op(r).IsLoop() {
						added *= trips(r)
					}
				}
				growth += added
			}
		case s.isJoin(v) && f.Op(owner) == ir.For: // its counter
			largest = max(largest, min(magnitude(f.Range(v)), max(trips(owner), limit)))
		default:
			most := magnitude(f.Range(v))
			endsThere := func(w ir.Value) bool { return f.Op(w) == ir.For && f.Args(w)[1] == v && s.canLimit(w, mostTrips) }
			if i := slices.IndexFunc(s.instrs, endsThere); i >= 0 && most > limit {
				loops, most = append(loops, s.instrs[i]), limit
			}
			largest = max(largest, most)
		}
	}
	return loops, largest+growth < math.MaxInt32
}

// canLimit reports whether a loop can be held to a limit. One that finds out as it goes must still be able to give up.
func (s *shortening) canLimit(loop ir.Value, limit int64) bool {
	f := s.f
	if f.Op(loop) == ir.For {
		from, to := f.Args(loop)[0], f.Args(loop)[1]
		return f.Range(from).Min >= 0 && f.Range(from).Max < limit && !s.holds(to) && !f.IsConst(to)
	}
	return !slices.ContainsFunc(s.instrs, func(v ir.Value) bool {
		return f.Op(v).IsStore() && (s.order[v] < s.order[loop] || s.top(v) == s.top(loop)) || f.Op(v) == ir.Local
	}) && !s.dependents(s.carried...)[loop]
}

func (s *shortening) emit(outer *ir.Copier) {
	f, c, b, r := s.f, outer.Fork(), outer.B, s.f.Region(s.region)
	all, args := b.Block(), c.GetAll(r.Args)
	for _, loop := range s.those(func(v ir.Value) bool { return s.isLimited(v) && f.Op(v) == ir.For }) {
		to := c.Get(f.Args(loop)[1])
		limited := b.DoConst(ir.MaxS, b.DoConst(ir.MinS, to, s.limits[loop]), -s.limits[loop])
		b.BreakIf(b.Do(ir.Ne, to, limited), ir.Unlikely, all, slices.Concat(args[:1], args[2:])...)
		c.Set(f.Args(loop)[1], limited) // no different, but its range is known
	}
	s.open(c, ir.Attempt, f.At(s.region).Flags, args[0], args[1], args[2:])
	column := func(join, from ir.Value) ir.Value {
		if s.short[join] {
			return b.Convert(ir.Narrow, ir.I32, c.Get(from))
		}
		return c.Get(from)
	}
	bind := func(join, x ir.Value) {
		if s.short[join] {
			x = b.Convert(ir.SExt, ir.I64, x)
		}
		c.Set(join, x)
	}
	patience := map[ir.Value]ir.Var{}
	c.Hook = func(c *ir.Copier, v ir.Value) bool {
		switch op := f.Op(v); {
		case op == ir.Loop && s.isLimited(v):
			patience[v] = b.NewVar("trips", b.I64(s.limits[v]))
			c.Reshape(v, column, bind)
		case op.IsRegion():
			c.Reshape(v, column, bind)
		case op.IsJump() && f.Target(v) != s.region:
			if left, ok := patience[f.Target(v)]; ok && op == ir.Continue {
				b.Set(left, b.DoConst(ir.Sub, b.Get(left), 1))
				b.Do(ir.Require, b.DoConst(ir.Ne, b.Get(left), 0))
			}
			c.Rejump(v, column)
		default:
			return false
		}
		return true
	}
	c.Body(s.body)
	b.Pos = f.At(s.region).Pos
	b.Break(all, b.End()...)
	outer.SetAll(r.Results, b.End())
}
