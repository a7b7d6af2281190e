package spmd

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// A stage runs vectors of some number of lanes for as long as whole ones are left. Each stage takes
// what the one before it has left, and the scalar loop takes the rest.
type stage struct {
	lanes    int
	unroll   int  // if above 1, a loop of that many steps, each with its own accumulators, goes first
	masked   bool // a last step takes the remaining iterations under a mask
	fewest   int  // if there are that many
	shortest int  // and the whole loop has that many

	overlaps bool // where iterations may rerun, its last step ends with the loop
	aligns   bool // and its second starts on a boundary
	staged   bool // it packs by way of a buffer

	noSingles bool // it has no loop of one whole step: the unrolled loop, or else the masked step, does all
}

const (
	minLanes = 4
	fewLanes = 16 // so many are worth a masked step even if it gathers
	maxLanes = 64 // a mask's bits fit an I64

	mostDivergentLanes = 32 // more lose as much by waiting for each other as they gain in overlap

	fewestPacked = 4 // so many iterations that pack take as long as one masked step
	fewestSummed = 2 // and so many that add to a float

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
	trips := a.mostTrips()
	lanes := min(a.naturalLanes(t), 1<<bits.Len(uint(trips-1)))
	cost, nested := a.stepCost(t, lanes), a.f.HasLoop(a.body)
	packs := slices.ContainsFunc(a.instrs, func(v ir.Value) bool { return a.f.Op(v) == ir.Store && a.kindOf(v) == packed })
	branches := len(a.picks) > 0 || slices.ContainsFunc(a.instrs, a.isCheck)

	main := stage{lanes: lanes, unroll: 1}
	var between []stage
	switch {
	case nested:
		waits, diverges := a.waitsOnGathers(), a.contains(a.body, func(v ir.Value) bool { return a.f.Op(v) == ir.Any })
		for main.lanes < min(4*lanes, choose(diverges && !waits, mostDivergentLanes, maxLanes)) && cost < 2*nestedCost && (waits || a.innerLoopsFit(t, 2*main.lanes)) {
			main.lanes *= 2
		}
		if main.lanes == 4*lanes && 2*main.lanes <= maxLanes && a.waitsOnSums(t, main.lanes) {
			between, main.lanes = []stage{main}, 2*main.lanes
		}
	case a.gatherDepth() >= 2 && cost < 2*hugeCost && !a.meets(a.serial):
		main.lanes = min(choose(a.gatherDepth() >= 4, 4, 2)*lanes, maxLanes)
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
		for main.lanes < min(t.VectorRegs/4*lanes, choose(a.onlySearches(), a.mostUnmaskedLanes(), maxLanes)) &&
			cost*2*main.lanes/lanes <= unrolledCost {
			main.lanes *= 2
		}
		// Each step that finds a better value waits for the one before, and in a short input most do.
		if len(a.picks) > 0 && main.lanes >= 4*lanes {
			between = []stage{{lanes: 2 * lanes, unroll: 1}}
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

	for main.lanes > max(lanes, trips) {
		main.lanes, between = main.lanes/2, nil
	}
	heavy := cost >= heavyCost && lanes <= fewLanes && !packs
	stages := append([]stage{main}, between...)
	if main.lanes > lanes && !(heavy && main.lanes == 2*lanes && !a.goesLaneByLane()) {
		stages = append(stages, stage{lanes: lanes, unroll: 1})
	}
	last := &stages[len(stages)-1]
	last.masked = heavy || nested || t.MasksMemory(ir.I8) && !a.meets(a.serial) && !a.slowsUnderMask(lanes)
	if packs && lanes > fewestPacked && !last.masked && a.loadsUnderMask(t) {
		last.masked, last.fewest = true, fewestPacked
	} else if lanes > minLanes && !last.masked && a.onlySumsFloats() && a.loadsUnderMask(t) {
		last.masked, last.fewest = true, fewestSummed
	}
	// Merging four lanes of a sum or a pick costs what they save.
	if cost < heavyCost && !nested && len(a.sums)+len(a.picks) > 0 {
		last.shortest = minLanes
	}
	if !last.masked && (lanes >= 16 || lanes > minLanes && len(a.sums)+len(a.picks) == 0) {
		stages = append(stages, stage{lanes: min(max(lanes/4, minLanes), 2*minLanes), unroll: 1})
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

// onlySumsFloats reports whether the loop stores nothing, and each scalar iteration would wait for the sum of the last.
func (a *analysis) onlySumsFloats() bool {
	return len(a.picks) == 0 && slices.ContainsFunc(a.sums, func(s *sum) bool { return s.op == ir.FAdd }) &&
		!slices.ContainsFunc(a.instrs, func(v ir.Value) bool { return a.f.Op(v).IsStore() })
}

// slowsUnderMask reports whether a partial step would gather what a whole one need not, or visit many lanes for a few iterations.
func (a *analysis) slowsUnderMask(lanes int) bool {
	return lanes > fewLanes && a.goesLaneByLane() || slices.ContainsFunc(a.instrs, func(v ir.Value) bool {
		return a.f.Op(v).IsMemory() && (slices.Contains([]accessKind{sliding, repeated, cycling}, a.kindOf(v)) || a.isStrided(v))
	})
}

// loadsUnderMask reports whether the target can make every load of a partial step by one instruction.
func (a *analysis) loadsUnderMask(t *target.Target) bool {
	return !a.meets(a.serial) && !slices.ContainsFunc(a.instrs, func(v ir.Value) bool {
		return a.f.Op(v) == ir.Load && (a.kindOf(v) > contiguous || !t.MasksMemory(a.f.Type(v).Elem))
	})
}

// mostTrips returns how many iterations the loop has at most, as far as that bears on its lanes.
func (a *analysis) mostTrips() int {
	r := a.f.Range(a.counter)
	return max(int(min(uint64(r.Max-r.Min), ir.MaxLanes))+1, minLanes)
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
	case last.masked && last.fewest == 0 && cost >= hugeCost && cost >= maskedCost*len(a.accesses):
		main.masked, main.noSingles, main.staged = true, true, false
	case last.masked && last.fewest == 0 && main.unroll == 1:
		return stages
	case main.unroll > 1:
		// Only a chain of accumulators needs more than two steps to hide its latency.
		main.unroll, main.masked, main.noSingles = choose(len(a.sums) > 0, main.unroll, 2), false, true
	}
	return []stage{main}
}

func (a *analysis) goesLaneByLane() bool {
	return slices.ContainsFunc(a.instrs, func(v ir.Value) bool {
		return a.f.Op(v).IsMemory() && a.kindOf(v) == scattered && a.tableCost(v) == 0
	})
}

// naturalLanes returns the fewest lanes that cost little more per iteration than the best number.
func (a *analysis) naturalLanes(t *target.Target) int {
	most := min(t.VectorBytes, maxLanes)
	lanes := max(minLanes, t.VectorBytes/8)
	for best := a.workOf(t, most); lanes < most && a.workOf(t, lanes)*most*8 > best*lanes*9; lanes *= 2 {
	}
	return lanes
}

// isRegular reports whether every access reaches whole vectors, with no mask.
func (a *analysis) isRegular() bool {
	return !slices.ContainsFunc(a.instrs, func(v ir.Value) bool {
		return a.f.Op(v).IsMemory() && (a.kindOf(v) > interleaved || !a.f.IsUnmasked(v))
	})
}

// foldsTerms reports whether a sum does work for each step that more lanes would share.
func (a *analysis) foldsTerms(t *target.Target) bool {
	return !a.meets(a.serial) && len(a.picks) == 0 && !slices.ContainsFunc(a.instrs, a.isCheck) &&
		slices.ContainsFunc(a.sums, func(s *sum) bool {
			x := s.terms[0].x
			_, _, _, isBit := a.bitTerm(x)
			r, from := a.f.Range(x), a.f.Type(a.unresized(x, ir.I8)).Elem
			return isBit && s.gathersBits() || s.op == ir.Add && !s.running && !t.Widens && a.f.Type(x) == i64 && a.shapes.Varies(x) &&
				(from == ir.I16 || from == ir.I32) && max(r.Max, -r.Min) <= math.MaxInt32/maxLanes
		})
}

// waitsOnGathers reports whether an innermost loop needs what one trip gathers to find the indexes of the next, as a
// search or a walk down a tree does. That takes so long that spills cost nothing beside it.
func (a *analysis) waitsOnGathers() bool {
	return slices.ContainsFunc(a.instrs, func(v ir.Value) bool {
		if !a.isGather(v) || a.innerLoop(v) == ir.None {
			return false
		}
		loop := a.parents[v]
		for !a.f.Op(loop).IsLoop() {
			loop = a.parents[loop]
		}
		return !a.f.HasLoop(a.f.Region(loop).Body) && a.closure(a.inputs, a.f.Arg(v, ir.ArgIndex))[v]
	})
}

// gatherDepth returns the most gathers in a row of which each waits for the one before.
func (a *analysis) gatherDepth() (most int) {
	depth := ir.Table[int](a.f)
	for _, v := range a.instrs {
		for _, x := range a.f.Args(v) {
			depth[v] = max(depth[v], depth[x])
		}
		depth[v] += choose(a.isGather(v), 1, 0)
		most = max(most, depth[v])
	}
	return most
}

func (a *analysis) isGather(v ir.Value) bool {
	return a.f.Op(v) == ir.Load && a.kindOf(v) == scattered && a.tableCost(v) == 0
}

// waitsOnSums reports whether the inner loops do little but add products to floats, as in a filter or
// a matrix product, and keep too few registers of them to hide the latency of that.
func (a *analysis) waitsOnSums(t *target.Target, lanes int) bool {
	const chains, opsPerSum = 8, 4 // two units, four cycles; two loads, a product and a sum
	f, bytes, ops, sums := a.f, 0, 0, 0
	for _, v := range a.values {
		switch op := f.Op(v); {
		case !a.shapes.Varies(v) || a.innerLoop(v) == ir.None || op == ir.Result:
		case op == ir.Param && f.Type(v).Elem.IsFloat():
			if !f.HasLoop(f.Region(f.Target(v)).Body) {
				bytes, sums = bytes+f.Type(v).Size(), sums+1
			}
		case op == ir.FAdd || op == ir.FSub || op == ir.FMul || op == ir.FMA || op == ir.Load && a.kindOf(v) == contiguous:
			ops++
		default:
			return false
		}
	}
	return ops <= opsPerSum*sums && 0 < bytes && 2*bytes*lanes <= chains*t.VectorBytes
}
