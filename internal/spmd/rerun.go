package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// An iteration may run a second time if that changes nothing: what the loop carries does not count
// repeats, and no load reads what a store nearby has written. Steps may then overlap. The last one
// ends where the loop does, which leaves no tail, and the second starts on a boundary in memory.

// idempotentOps are those of the sums that a term may go into twice.
var idempotentOps = []ir.Op{ir.And, ir.Or, ir.MinS, ir.MinU, ir.MaxS, ir.MaxU, ir.FMin, ir.FMax}

// maxRerunTests is the most overlap tests that rerunning is worth.
const maxRerunTests = 8

// mayRerun returns whether iterations that are less than a step apart may run again.
func (o *overlapTests) mayRerun() ir.Value {
	b := o.b
	countsRepeats := func(s *sum) bool { return !slices.Contains(idempotentOps, s.op) }
	if len(o.picks) > 0 || slices.Contains(o.serial, true) || slices.ContainsFunc(o.sums, countsRepeats) {
		return b.Bool(false)
	}
	var bands []*band
	var tests []ir.Value
	for _, store := range o.accesses {
		for _, load := range choose(store.writes, o.accesses, nil) {
			if load.writes || o.neverMeet(load, store) {
				continue
			}
			h := hazard{load, store, true}
			stride, parallel := h.parallel()
			switch {
			case parallel && h.canBeApart():
				bands = o.widenBand(bands, h, stride, 1-o.lanes)
			case h.canBeApart():
				if apart := o.extents.apart(load, store); !slices.Contains(tests, apart) {
					tests = append(tests, apart)
				}
			default:
				return b.Bool(false)
			}
			if len(bands)+len(tests) > maxRerunTests {
				return b.Bool(false)
			}
		}
	}
	ok := b.Bool(true)
	for _, bd := range bands {
		tests = append(tests, o.outside(bd))
	}
	for _, test := range tests {
		ok = b.Do(ir.And, ok, test)
	}
	return ok
}

// alignedVectors is how long a loop must be, in steps of the natural size, to pay for an extra one.
const alignedVectors = 16

// align runs one step, and goes on from the first iteration at which the access that loses most
// by straddling cache lines no longer does.
func (w *widening) align(lanes int) {
	b, size := w.b, int64(w.target.VectorBytes)
	wide := w.those(func(v ir.Value) bool {
		if !w.f.Op(v).IsMemory() || w.kindOf(v) != contiguous || w.parents[v] != w.region {
			return false
		}
		stride, _ := w.strideOf(v)
		return stride*int64(lanes) >= size
	})
	if len(wide) == 0 {
		return
	}
	fp := w.footprint(wide[max(slices.IndexFunc(wide, w.isSharedStore), 0)], w.isInvariant)
	if !fp.isLine() {
		return
	}
	from, skip := b.Get(w.position), b.Block()
	b.BreakIf(b.DoConst(ir.LtU, w.remaining(), int64(alignedVectors*lanes)), 0, skip)
	c := w.outer.ForkIn(w.region)
	c.Set(w.counter, from)
	address := b.Do(ir.Add, b.Do(ir.PtrDiff, c.Get(fp.root), b.Zero(ir.Ptr.Scalar())), fp.start(w.counter).emit(c, i64))
	ahead := b.DoConst(ir.DivU, b.DoConst(ir.And, b.Neg(address), size-1), fp.size)
	b.BreakIf(b.DoConst(ir.Eq, ahead, 0), 0, skip)
	b.If(w.reruns, 0)
	w.openSeams(lanes)
	w.newStep(lanes, ir.None, skip).run(nil)
	b.Set(w.position, b.Do(ir.Add, from, ahead))
	b.End()
	b.End()
}

// repeatOverlapping makes a loop of one step that, where iterations may rerun, steps back to take the last of them.
func (w *widening) repeatOverlapping(lanes, spare int, accumulators []ir.Var, flags ir.Flags) {
	b := w.b
	last := b.DoConst(ir.Sub, w.end, int64(lanes+spare))
	stop := b.Do(ir.Select, w.reruns, b.DoConst(ir.Sub, w.end, int64(spare)), b.DoConst(ir.Add, last, 1))
	quit := b.Block()
	b.BreakIf(b.Do(ir.LeS, stop, b.Get(w.position)), 0, quit)
	w.openLoop(lanes, flags)
	b.Set(w.position, b.Do(ir.MinS, b.Get(w.position), last))
	w.newStep(lanes, ir.None, quit).run(accumulators)
	b.Pos = w.f.At(w.region).Pos
	b.BreakIf(b.Do(ir.LeS, stop, b.Get(w.position)), 0, quit)
	b.End()
	b.End()
}
