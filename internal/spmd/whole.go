package spmd

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
	"github.com/weftsimd/weft/internal/vmath"
)

// Nothing unusual can happen in a loop marked Whole, so it needs none of the passes that prepare the
// others, and no scalar copy. It is compiled at run time, where each copy of the function counts, so
// Widen also hoists its invariants and expands its functions of package math, straight into vectors.
//
//	attempt.whole i = 0, n { k = load.fixed p; S }  =>  k = load.fixed p; loop { S in lanes }

// maxPrivateBytes is the most that the lanes' copies of local buffers should take together.
const maxPrivateBytes = 1 << 19

// mostDoubledCost is the cost of a step from which code size matters more than overlap.
const mostDoubledCost = 6000

// widenWhole emits the one vector loop that a loop marked Whole needs. Its promises leave no hazard to look for.
func (a *analysis) widenWhole(c *ir.Copier, t *target.Target) *widening {
	none := a.newSet()
	a.schedule = schedule{collides: none, serial: none, after: none, verified: none, late: none, separate: none}
	a.groupStores()
	w := &widening{analysis: a, outer: c, b: c.B, stages: []stage{{lanes: a.wholeLanes(t), unroll: 1}}}
	b, r := w.b, a.f.Region(a.region)
	w.end = c.Get(r.Args[1])
	var maths vmath.Expander
	hoisted := a.hoistInvariants(c, &maths)
	b.Pos = a.f.At(a.region).Pos
	done := b.Block()
	loop, first := b.Loop(c.Get(r.Args[0]))
	if bounds := a.f.Range(a.counter); bounds.Min <= bounds.Max {
		b.Bound(first[0], bounds.Min, bounds.Max)
	}
	s := w.newStep(w.stages[0].lanes, ir.None, done)
	s.c.Hook = func(_ *ir.Copier, v ir.Value) bool { return hoisted[v] || s.wholeInstr(&maths, v) }
	s.c.Set(a.counter, first[0])
	s.c.Body(a.withoutContinue())
	b.Pos = a.f.At(a.region).Pos
	next := b.Do(ir.Add, first[0], s.iterations())
	b.BreakIf(b.Do(ir.LeS, w.end, next), 0, done)
	b.Continue(loop, next)
	b.End()
	b.End()
	c.Set(r.Results[0], w.end)
	return w
}

// hoistInvariants copies, and returns, what gives the same in every iteration and may run anywhere.
func (a *analysis) hoistInvariants(c *ir.Copier, maths *vmath.Expander) set {
	f := a.f
	hoisted := a.unchanging(func(v ir.Value) bool {
		if in := f.At(v); in.Op != ir.Load {
			return a.shapes.IsUniform(v) && in.Op.IsPure() && in.Op != ir.Any && in.Op != ir.Peer
		}
		return a.shapes.IsUniform(v) && f.At(v).Flags&ir.Fixed != 0 && f.IsSafe(v)
	})
	for _, v := range a.instrs {
		if !hoisted[v] {
			continue
		}
		if c.B.Pos = f.At(v).Pos; !maths.Copy(c, v) {
			c.Copy(v)
		}
	}
	return hoisted
}

// wholeInstr is step.instr for a loop marked Whole, most of which is plain arithmetic.
func (s *step) wholeInstr(maths *vmath.Expander, v ir.Value) bool {
	switch op, varies := s.f.Op(v), s.shapes.Varies(v); {
	case op.IsApproximate() && varies:
		s.c.Set(v, maths.Emit(s.b, s.widened(v)))
	case op.IsLanewise() && varies:
		s.c.Set(v, s.lanewise(v))
	case op == ir.Peer && varies:
		x := s.vector(s.f.Arg(v, 0))
		s.c.Set(v, s.b.Shuffle(x, x, s.lanes, s.f.At(v).PeerOf))
	case op == ir.Peer:
		s.c.Set(v, s.c.Get(s.f.Arg(v, 0)))
	default:
		return maths.Copy(s.c, v) || s.instr(s.c, v)
	}
	return true
}

// wholeLanes returns few enough lanes for the stack, and enough to hold every peer. Such a loop is
// compiled at run time, where twice the lanes take twice as long, and that only pays in an inner loop.
// There the overlap of two registers' chains is worth more than the spills that it causes.
func (a *analysis) wholeLanes(t *target.Target) int {
	lanes, private := min(t.VectorBytes/ir.F32.Size(), maxLanes), 0
	if a.f.HasLoop(a.body) && a.stepCost(t, lanes) < mostDoubledCost {
		lanes = min(t.VectorRegs/8*lanes, 4*ir.PeerGroup)
	}
	for _, v := range a.those(func(v ir.Value) bool { return a.f.Op(v) == ir.Local }) {
		private += int(a.f.At(v).Imm)
	}
	for lanes*private > maxPrivateBytes {
		lanes /= 2
	}
	return max(lanes, ir.PeerGroup)
}
