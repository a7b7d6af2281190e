package spmd

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// Commit does for a loop marked Whole what Speculate does for the others. Nothing unusual can happen
// in such a loop, so it becomes an Attempt that needs no scalar copy, and Widen emits its body once.
//
//	for.lanes.whole i = 0, n { k = load.fixed p; S }  =>  k = load.fixed p; attempt.whole i = 0, n { S }
//
// It runs before the functions of package math are expanded, while an invariant one is still a single op.
func Commit(f *ir.Func) *ir.Func {
	return rewriteLoops(f, ir.For, func(c *ir.Copier, l *loop) {
		b, in := c.B, f.At(l.region)
		if !l.is(ir.Whole) {
			c.Copy(l.region)
			return
		}
		hoisted := l.newSet()
		for _, v := range l.instrs {
			hoisted[v] = f.Op(v).IsPure() || f.Op(v) == ir.Load && f.At(v).Flags&ir.Fixed != 0 && f.IsSafe(v)
			for _, x := range f.Args(v) {
				hoisted[v] = hoisted[v] && (hoisted[x] || !l.holds(x))
			}
			if hoisted[v] {
				b.Pos = f.At(v).Pos
				c.Copy(v)
			}
		}
		b.Pos = in.Pos
		bounds := c.GetAll(f.Args(l.region))
		l.open(c, ir.Attempt, in.Flags, bounds[0], bounds[1], nil)
		c.Hook = func(_ *ir.Copier, v ir.Value) bool { return hoisted[v] }
		c.Body(l.body)
		b.Pos = in.Pos
		b.End()
	})
}

// maxPrivateBytes is the most that the lanes' copies of local buffers should take together.
const maxPrivateBytes = 1 << 19

// mostDoubledCost is the cost of a step from which code size matters more than overlap.
const mostDoubledCost = 6000

// widenWhole emits the one vector loop that a loop marked Whole needs. Its promises leave no hazard to look for.
func (a *analysis) widenWhole(c *ir.Copier, t *target.Target) *widening {
	a.collides, a.separate = a.newSet(), a.newSet()
	a.arrange()
	w := &widening{analysis: a, target: t, outer: c, b: c.B, stages: []stage{{lanes: a.wholeLanes(t), unroll: 1}}}
	b, r := w.b, a.f.Region(a.region)
	w.end = c.Get(r.Args[1])
	done := b.Block()
	w.position = b.NewVar("i", c.Get(r.Args[0]))
	b.Loop()
	if bounds := a.f.Range(a.counter); bounds.Min <= bounds.Max {
		b.Bound(b.Get(w.position), bounds.Min, bounds.Max)
	}
	s := w.newStep(w.stages[0].lanes, ir.None, done)
	s.c.Hook = func(c *ir.Copier, v ir.Value) bool { return s.peer(v) || s.instr(c, v) }
	s.run(nil)
	b.BreakIf(b.Do(ir.LeS, w.end, b.Get(w.position)), 0, done)
	b.End()
	b.End()
	c.Set(r.Results[0], w.end)
	return w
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

// peer emits v if it is a Peer.
func (s *step) peer(v ir.Value) bool {
	if s.f.Op(v) != ir.Peer {
		return false
	}
	x := s.c.Get(s.f.Arg(v, 0))
	if s.shapes.Varies(v) {
		x = s.vector(s.f.Arg(v, 0))
		x = s.b.Shuffle(x, x, s.lanes, s.f.At(v).PeerOf)
	}
	s.c.Set(v, x)
	return true
}
