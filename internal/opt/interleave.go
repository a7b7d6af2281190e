package opt

import (
	"math"
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/reuse"
	"github.com/weftsimd/weft/internal/target"
)

// A CPU looks only some dozens of instructions ahead, so it cannot overlap long chains that follow one
// another, such as three polynomials. Interleaving does that for it. It goes backward over a run's
// order, on a model of a CPU that looks nowhere: when the next instruction's result would not be in
// time for its readers, a nearby one goes first. Only the same edges bind it as bind that order.
// The values that this keeps live may fill the registers, but no more where those are plenty.

const (
	minInterleaved = 32   // the CPU sees the whole of a shorter run
	maxInterleaved = 4096 // and waits more for the instructions of a longer one than for their results
	window         = 512  // how far an instruction may move
	issueWidth     = 3    // instructions in a cycle
)

// overdraft returns how many extra values interleaving may keep live although registers are short. With
// few registers it would else seldom happen, and a spill costs less than a stall.
func overdraft(t *target.Target) int32 {
	if t.VectorRegs > 16 {
		return 0
	}
	return 12
}

// latencies holds the cycles beyond the first that a typical CPU takes for an op on vectors. Loads and
// bitcasts usually vanish into their users.
var latencies = [256]int8{
	ir.FAdd: 2, ir.FSub: 2, ir.FMul: 2, ir.FMA: 3, ir.FDiv: 10, ir.FSqrt: 13,
	ir.Floor: 2, ir.Ceil: 2, ir.Trunc: 2, ir.RoundEven: 2, ir.IToF: 2, ir.UToF: 2, ir.FToI: 2, ir.FConv: 4,
	ir.Mul: 3, ir.MulHiS: 2, ir.MulHiU: 2, ir.MulWideS: 2, ir.MulWideU: 2, ir.MulAddPairs: 2, ir.SumBytes: 2,
	ir.Permute: 5, ir.Shuffle: 1, ir.Splat: 2,
	ir.Bitcast: -1, ir.Load: -1,
}

// A step is a place in the order of a run.
type step struct {
	node     int32
	pressure int32 // just before it
	due      int32 // the time from which it can be taken without a stall; -1 once it has been
}

// interleave writes to run the nodes of s.steps, in their new order.
func (s *scheduler) interleave(run []ir.Value) {
	nodes, steps := s.nodes, s.steps
	s.free = reuse.Retake(s.heap, s.free, len(run)/64+1)
	clear(s.free)
	for i := range run {
		n := &nodes[steps[i].node]
		if n.rank, n.waits, steps[i].due = int32(i), n.followers, 0; n.waits == 0 {
			s.free[i>>6] |= 1 << (i & 63)
		}
	}
	var now, extra int32
	head := len(run) - 1 // the last step that is not taken
	for next := head; next >= 0; next-- {
		i := head
		if steps[i].due > now {
			i = s.soonest(head, now, max(max(s.overdraft, int32(s.limit)-steps[head].pressure)-extra, 0))
		}
		now, steps[i].due = max(now, steps[i].due), -1
		s.free[i>>6] &^= 1 << (i & 63)
		for extra += s.growth(i); head >= 0 && steps[head].due < 0; head-- {
			extra -= s.growth(head)
		}
		taken := steps[i].node
		run[next] = nodes[taken].v
		for _, earlier := range s.before(taken) {
			n := &nodes[earlier]
			steps[n.rank].due = max(steps[n.rank].due, now+n.latency)
			if n.waits--; n.waits == 0 {
				s.free[n.rank>>6] |= 1 << (n.rank & 63)
			}
		}
		now++
	}
}

// growth returns how many more values are live before a step than after it.
func (s *scheduler) growth(step int) int32 { return s.steps[step].pressure - s.steps[step+1].pressure }

// soonest returns the last free step that is due, or else the one that will be first. Any but head
// may make no more than room values live.
func (s *scheduler) soonest(head int, now, room int32) (best int) {
	due := int32(math.MaxInt32)
	for w := head >> 6; w >= max(head-window, 0)>>6; w-- {
		for set := s.free[w]; set != 0; {
			bit := bits.Len64(set) - 1
			set &^= 1 << bit
			if i := w<<6 + bit; s.steps[i].due < due && (i == head || s.growth(i) <= room) {
				if best, due = i, s.steps[i].due; due <= now {
					return best
				}
			}
		}
	}
	return best
}
