package spmd

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/opt"
	"github.com/weftsimd/weft/internal/target"
)

// A stage runs vectors of some number of lanes for as long as whole ones are left. Each stage takes
// what the one before it has left, and the scalar loop takes the rest.
type stage struct {
	lanes  int
	unroll int  // if above 1, a loop of that many steps, each with its own accumulators, goes first
	masked bool // a last step takes the remaining iterations under a mask

	overlaps bool // where iterations may rerun, its last step ends with the loop
	aligns   bool // and its second starts on a boundary
	staged   bool // it packs by way of a buffer

	noSingles bool // it has no loop of one whole step: the unrolled loop, or else the masked step, does all
}

const (
	minLanes = 4
	maxLanes = 64 // a mask's bits fit an I64

	// The costs of a step, in instructions, that set the choices below.
	unrolledCost = 56                    // unrolling stops at this
	heavyCost    = 40                    // from this on, one masked step beats a scalar tail
	foldedCost   = 96                    // a step whose lanes are folded into a scalar or a register widens up to this
	hugeCost     = 400                   // from this on, code size matters more than overlap
	nestedCost   = hugeCost + 4*loopCost // the same with inner loops; twice that where compiling is not waited for
	maskedCost   = 32                    // beside this much for each access, its mask does not matter
)

// plan chooses the stages of a loop. It starts from the fewest lanes that fill the registers, and
// takes more where the loop would otherwise wait: on an inner loop's latency, or on a branch per step.
func (a *analysis) plan(t *target.Target) []stage {
	lanes := a.naturalLanes(t)
	cost, nested := a.stepCost(t, lanes), opt.HasLoop(a.f, a.body)
	packs := slices.ContainsFunc(a.instrs, func(v ir.Value) bool { return a.f.Op(v) == ir.Store && a.kindOf(v) == packed })
	branches := len(a.picks) > 0 || slices.ContainsFunc(a.instrs, a.isCheck)

	main := stage{lanes: lanes, unroll: 1}
	var between []stage
	switch {
	case nested:
		for main.lanes < min(4*lanes, maxLanes) && cost < choose(a.is(ir.Whole), 1, 2)*nestedCost && a.innerLoopsFit(t, 2*main.lanes) {
			main.lanes *= 2
		}
		if main.lanes == 4*lanes && 2*main.lanes <= maxLanes && a.waitsOnSums(t, main.lanes) {
			between, main.lanes = []stage{main}, 2*main.lanes
		}
	case a.setsBitmap() || a.foldsTerms(t):
		for main.lanes < maxLanes && cost*2*main.lanes/lanes <= foldedCost {
			main.lanes *= 2
		}
	case a.meets(a.serial):
	case a.onlyCountsBits() && cost < heavyCost:
		main.lanes = min(countedRegisters*lanes, a.mostUnmaskedLanes())
	case packs:
		main.lanes, main.staged = min(4*lanes, maxLanes), true
	case branches:
		for main.lanes < min(t.VectorRegs/4*lanes, choose(a.onlySearches(), a.mostUnmaskedLanes(), maxLanes)) && cost*2*main.lanes/lanes <= unrolledCost {
			main.lanes *= 2
		}
	case cost >= heavyCost && cost < hugeCost && !a.goesLaneByLane():
		main.lanes = min(2*lanes, maxLanes)
	default:
		for main.unroll < 4 && cost*2*main.unroll <= unrolledCost {
			main.unroll *= 2
		}
		// One wide step makes all its loads before its stores, so none waits behind a store whose address
		// only looks like its own. And where one instruction moves two registers, both must be of one step.
		for main.unroll > 1 && main.lanes < maxLanes && len(a.sums) == 0 &&
			(main.lanes == lanes && t.RecordFields > 0 || a.isRegular() && a.fits(t, a.region, 2*main.lanes)) {
			main.lanes, main.unroll = 2*main.lanes, main.unroll/2
		}
	}

	heavy := cost >= heavyCost && lanes <= 16 && !packs
	stages := append([]stage{main}, between...)
	if main.lanes > lanes && !(heavy && main.lanes == 2*lanes) {
		stages = append(stages, stage{lanes: lanes, unroll: 1})
	}
	last := &stages[len(stages)-1]
	last.masked = heavy || nested || t.MasksMemory(ir.I8) && !a.meets(a.serial)
	// Merging four lanes of a sum or a pick costs what they save.
	if !last.masked && (lanes >= 16 || lanes > minLanes && len(a.sums)+len(a.picks) == 0) {
		stages = append(stages, stage{lanes: max(lanes/4, minLanes), unroll: 1})
	}
	if a.keepsPhase() {
		return stages
	}
	for i := range stages {
		stages[i].overlaps = stages[i].lanes <= lanes || len(stages) == 1
	}
	stages[0].aligns = cost < heavyCost && len(a.carried) == 0
	return stages
}

// mostUnmaskedLanes is maxLanes for a step that never takes a mask's bits. Any of its vectors can still be read as bytes.
func (a *analysis) mostUnmaskedLanes() int {
	widest := 1
	for _, v := range a.instrs {
		widest = max(widest, choose(a.isAvoided(v), 0, a.elemSize(v)))
	}
	return max(maxLanes, ir.MaxLanes/widest)
}

// onlySearches reports whether the loop does nothing but look for its exit, and so needs no mask's bits.
func (a *analysis) onlySearches() bool {
	return len(a.carried) == 0 && !slices.ContainsFunc(a.instrs, func(v ir.Value) bool {
		return a.f.Op(v).IsStore() || a.f.Op(v).IsRegion() || a.f.Op(v) == ir.Load && a.kindOf(v) != contiguous
	})
}

// compact cuts a plan down to what long inputs need, for when compiling is itself what one waits for.
// What the main loop leaves is then scalar, unless the body is heavy. If it is huge and mostly
// arithmetic, masks cost nothing beside it, and so one masked step serves for every iteration.
func (a *analysis) compact(t *target.Target, stages []stage) []stage {
	for i := range stages {
		stages[i].overlaps, stages[i].aligns = false, false
	}
	main, last := stages[0], stages[len(stages)-1]
	switch cost := a.stepCost(t, last.lanes); {
	case last.masked && cost >= hugeCost && cost >= maskedCost*len(a.accesses):
		main.masked, main.noSingles, main.staged = true, true, false
	case last.masked && main.unroll == 1:
		return stages
	case main.unroll > 1:
		// Only a chain of accumulators needs more than two steps to hide its latency.
		main.unroll, main.masked, main.noSingles = choose(len(a.sums) > 0, main.unroll, 2), false, true
	}
	return []stage{main}
}

func (a *analysis) goesLaneByLane() bool {
	return slices.ContainsFunc(a.instrs, func(v ir.Value) bool { return a.f.Op(v).IsMemory() && a.kindOf(v) == scattered && a.tableCost(v) == 0 })
}

// naturalLanes returns the fewest lanes that cost little more per iteration than the best number.
func (a *analysis) naturalLanes(t *target.Target) int {
	most := min(t.VectorBytes, maxLanes)
	lanes := max(minLanes, t.VectorBytes/8)
	for best := a.workOf(t, most); lanes < most && a.workOf(t, lanes)*most*8 > best*lanes*9; lanes *= 2 {
	}
	return lanes
}

// elemSize returns the bytes per lane of the widest vector that v makes or takes, or 0 if it needs none.
func (a *analysis) elemSize(v ir.Value) int {
	f := a.f
	switch op := f.Op(v); {
	case op.IsStore():
		return f.Accessed(v).Elem.Size()
	case !a.shapes.Varies(v) || a.isCheck(v) || a.serial[v] || a.isSpine(v):
		return 0
	case op.IsCompare():
		return choose(slices.ContainsFunc(f.Args(v), a.shapes.Varies), f.Type(f.Arg(v, 0)).Elem.Size(), 0)
	}
	return f.Type(v).Elem.Size()
}

// workOf estimates the instructions that one step of that many lanes runs. Inner loops weigh more.
func (a *analysis) workOf(t *target.Target, lanes int) (work int) {
	for _, v := range a.instrs {
		if size := a.elemSize(v); size > 0 && !a.isAvoided(v) {
			work += a.vectorCost(t, v, size, lanes) * choose(a.innerLoop(v) != ir.None, 8, 1)
		}
	}
	return work
}

func (a *analysis) stepCost(t *target.Target, lanes int) (cost int) {
	for _, v := range a.instrs {
		if size := a.elemSize(v); size > 0 && !a.isAvoided(v) {
			cost += a.vectorCost(t, v, size, lanes)
		} else if a.f.Op(v).IsLoop() {
			cost += loopCost
		}
	}
	return cost + len(a.sums)
}

func (a *analysis) vectorCost(t *target.Target, v ir.Value, size, lanes int) int {
	registers := max(1, size*lanes/t.VectorBytes)
	switch op := a.f.Op(v); {
	case op.IsMemory() && a.kindOf(v) == scattered:
		return min(2*lanes, cmp.Or(a.tableCost(v), 2*lanes)*registers)
	case op == ir.Narrow && size*lanes < t.VectorBytes:
		return 3 // half-empty packs leave gaps to close
	}
	return a.cost(v, func(x ir.Value) bool { return x == v }) * registers
}

// isAvoided reports whether a step seldom or never computes v as a whole vector: it only steers a
// cursor, is a version of a pick, or is a term that sums take in a shorter way.
func (a *analysis) isAvoided(v ir.Value) bool {
	f := a.f
	if a.scalarWork != nil && a.scalarWork[v] {
		return true
	}
	for _, s := range a.sums {
		if _, _, isNarrow := a.narrowTerm(s); isNarrow && v == s.terms[0].x {
			return true
		}
		_, _, counts := s.counts(f)
		if _, _, isIndicator := indicator(f, v); s.op == ir.Add && (isIndicator || isResize(f.Op(v))) && slices.Contains(s.operands(), v) ||
			counts && (s.has[v] || slices.ContainsFunc(f.Args(v), func(x ir.Value) bool { return s.has[x] })) && !f.Op(v).IsMemory() {
			return true
		}
	}
	return slices.ContainsFunc(a.picks, func(p *pick) bool {
		return p.has[v] || slices.ContainsFunc(p.companions, func(q *pick) bool { return q.has[v] })
	})
}

// isRegular reports whether every access reaches whole vectors, with no mask.
func (a *analysis) isRegular() bool {
	return !slices.ContainsFunc(a.instrs, func(v ir.Value) bool {
		return a.f.Op(v).IsMemory() && (a.kindOf(v) > interleaved || !a.f.Is(a.f.Arg(v, ir.ArgMask), 1))
	})
}
