package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Speculate splits each marked loop into an Attempt, which will become vector code, and a scalar
// loop that runs whatever iterations the Attempt leaves.
//
//	for.lanes i = 0, n { check i < len; if c { return }; S }
//	  =>  done = attempt i = 0, min(n, len) { require !c; S };  for i = done, n { the old body }
//
// Before the Attempt goes all that a hoisting settles. If that finds anything amiss, such as a nil
// pointer or a cell that overlaps other memory, the Attempt is skipped.
func Speculate(f *ir.Func) *ir.Func {
	return rewriteLoops(f, ir.For, func(c *ir.Copier, l *loop) {
		b, r := c.B, f.Region(l.region)
		s := &speculation{hoisting: newHoisting(c, l), from: c.Get(r.Args[0]), to: c.Get(r.Args[1]), state: c.GetAll(l.first)}
		if !s.needsRetries() {
			done, state := s.attempt()
			c.SetAll(l.results, s.finish(done, s.to, state))
			return
		}
		again, params := b.Loop(append([]ir.Value{s.from, b.I64(firstPatience)}, s.state...)...)
		if lo, hi := b.Range(s.from).Min, max(b.Range(s.from).Max, b.Range(s.to).Max); lo <= hi {
			b.Bound(params[0], lo, hi)
		}
		s.from, s.patience, s.state = params[0], params[1], params[2:]
		done, state := s.attempt()
		far := b.Do(ir.And, b.Do(ir.LtS, done, s.to), b.Do(ir.LtU, b.I64(scalarStretch), b.Do(ir.Sub, s.to, done)))
		stop := b.Do(ir.Select, far, b.DoConst(ir.Add, done, scalarStretch), s.to)
		state = s.finish(done, stop, state)
		b.BreakIf(b.Not(far), 0, again, state...)
		patience := b.DoConst(ir.MinU, b.DoConst(ir.Shl, s.patience, 1), ir.MaxLength)
		b.Continue(again, append([]ir.Value{stop, patience}, state...)...)
		c.SetAll(l.results, b.End())
	})
}

const (
	// firstPatience is how many trips an inner loop may make before the Attempt suspects that it is
	// spinning in a lane that Go would never have reached. It doubles with each retry.
	firstPatience = 1 << 16

	// scalarStretch is how many iterations run one at a time before a retry.
	scalarStretch = 32
)

type speculation struct {
	*hoisting
	from, to ir.Value
	state    []ir.Value
	patience ir.Value

	fast    *ir.Copier // makes the Attempt
	skip    ir.Value   // the block around it
	count   ir.Value
	extents *extents
	stores  []*footprint
}

// needsRetries reports whether the Attempt may give up though the loop goes on for long: when a
// flag flips, or an inner loop runs out of patience.
func (s *speculation) needsRetries() bool {
	return slices.ContainsFunc(s.carried, func(p ir.Value) bool { return !s.isReduction(p) && s.isLatch(p) }) ||
		slices.ContainsFunc(s.cells, func(c *cell) bool { return c.flag && c.load != ir.None }) ||
		slices.ContainsFunc(s.instrs, s.maySpin)
}

// maySpin reports whether v is a loop that a lane may never leave, while an earlier lane waits to
// leave the marked loop, or to fail a check, after it.
func (s *speculation) maySpin(v ir.Value) bool {
	f := s.f
	if !f.Op(v).IsLoop() || f.Op(v) == ir.For && f.Range(f.Args(v)[0]).Min >= -ir.MaxLength && f.Range(f.Args(v)[1]).Max <= ir.MaxLength {
		return false
	}
	start := choose(s.innerLoop(v) != ir.None, s.innerLoop(v), v)
	return slices.ContainsFunc(s.stops, func(w ir.Value) bool {
		return s.order[w] > s.order[start] && !s.within(w, v) && (f.Op(w) != ir.Check || !s.isProved(f.Arg(w, 0)))
	})
}

func (l *loop) isExit(v ir.Value) bool {
	return l.f.Op(v).IsJump() && !l.within(l.f.Target(v), l.region)
}

// finish makes the scalar loop.
func (s *speculation) finish(from, to ir.Value, state []ir.Value) []ir.Value {
	c, b := s.c, s.c.B
	b.Pos = s.f.At(s.region).Pos
	s.open(c, ir.For, 0, from, to, state)
	c.Body(s.body)
	return b.End()
}

func (s *speculation) giveUpUnless(ok ir.Value) {
	s.c.B.BreakIf(s.c.B.Not(ok), ir.Unlikely, s.skip, append([]ir.Value{s.from}, s.state...)...)
}

// attempt makes the Attempt and what goes before it, and returns how far it got.
func (s *speculation) attempt() (done ir.Value, state []ir.Value) {
	b := s.c.B
	s.fast, s.skip = s.c.ForkIn(s.region), b.Block()
	s.giveUpUnless(b.Do(ir.LtS, s.from, s.to))
	s.count = b.Do(ir.Sub, s.to, s.from)
	s.settle()
	b.Pos = s.f.At(s.region).Pos
	s.guardCells()

	end := b.Do(ir.Add, s.from, s.count)
	if b.Range(end).Max > b.Range(s.to).Max {
		end = b.Do(ir.MinS, end, s.to) // no different, but it keeps the counter's range
	}
	s.open(s.fast, ir.Attempt, s.f.At(s.region).Flags, s.from, end, s.state)
	s.fast.Hook = s.copy
	s.fast.Body(s.body)
	b.Pos = s.f.At(s.region).Pos
	results := b.End()
	s.writeBack()
	b.Break(s.skip, results...)
	results = b.End()
	return results[0], results[1:]
}

// settle computes the invariants and establishes the assumptions, each before what relies on it.
func (s *speculation) settle() {
	c, b := s.fast, s.c.B
	c.Set(s.counter, s.from)
	for _, v := range s.instrs {
		b.Pos = s.f.At(v).Pos
		for _, cond := range s.assumes[v] {
			if bound, ok := s.boundOf(cond); ok {
				s.limitAtCorners(bound, bound.inner)
			} else {
				s.giveUpUnless(c.Get(cond))
			}
			c.Set(cond, b.Bool(true))
		}
		cell := s.cellOf[v]
		if s.invariant[v] && !s.proved[v] || s.invariant[v] && c.Get(v) == ir.None || cell != nil && cell.load == v {
			c.Copy(v)
		}
	}
}

// maxSweep bounds the trips of an inner loop and its pitches, so that their products are far from wrapping.
const maxSweep = 1 << 30

// limitAtCorners is limit for the first and last trips of inner loops. Sides that do not wrap are
// straight lines from the one to the other, so the bound then holds on every trip.
func (s *speculation) limitAtCorners(bd bound, inner []ir.Value) {
	c, b := s.fast, s.c.B
	if len(inner) == 0 {
		s.limit(bd)
		return
	}
	r := s.f.Region(inner[0])
	k, first, last := r.Params[0], c.Get(r.Args[0]), b.DoConst(ir.Sub, c.Get(r.Args[1]), 1)
	last = b.Do(ir.Select, b.Do(ir.LtS, first, c.Get(r.Args[1])), last, first)
	s.giveUpUnless(b.DoConst(ir.LtU, b.Do(ir.Sub, last, first), maxSweep))
	for _, side := range bd.sides {
		pitch, _ := side.along(k)
		s.giveUpUnless(b.DoConst(ir.LtU, b.DoConst(ir.Add, pitch.emit(c, i64), maxSweep), 2*maxSweep))
	}
	for _, trip := range [...]ir.Value{first, last} {
		c.Set(k, trip)
		s.limitAtCorners(bd, inner[1:])
	}
}

// limit shortens the Attempt to the iterations in which a bound holds: it must hold in the first,
// and then does until the sides meet or one of them wraps.
func (s *speculation) limit(bd bound) {
	b := s.c.B
	low, high := bd.sides[0].emit(s.fast, i64), bd.sides[1].emit(s.fast, i64)
	if low == s.from && high == s.to && bd.strides == [2]int64{1, 0} && len(bd.inner) == 0 && b.Range(low).Min >= 0 {
		return // the loop's own test
	}
	s.giveUpUnless(b.Do(bd.op, low, high))
	atMost := func(room ir.Value, speed int64) {
		if speed > 0 {
			s.count = b.Do(ir.MinU, s.count, b.DoConst(ir.Add, b.DoConst(ir.DivU, room, speed), 1))
		}
	}
	atMost(b.DoConst(ir.Sub, b.Do(ir.Sub, high, low), choose[int64](bd.op == ir.LtU, 1, 0)), bd.strides[0]-bd.strides[1])
	atMost(low, -bd.strides[0])
	if len(bd.inner) == 0 {
		atMost(b.Not(high), bd.strides[1])
		return
	}
	const most = 1 << 62
	s.giveUpUnless(b.DoConst(ir.LeU, high, most))
	atMost(b.Do(ir.Sub, b.I64(most), high), bd.strides[1])
}

// differ returns whether two scalars differ in some bit.
func differ(b *ir.Builder, x, y ir.Value) ir.Value {
	e := b.Type(x).Elem
	if e == ir.Bool {
		return b.Do(ir.Xor, x, y)
	}
	return b.Do(ir.Ne, b.Bitcast(ir.Int(e.Bits()), x), b.Bitcast(ir.Int(e.Bits()), y))
}
