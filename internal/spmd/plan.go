package spmd

import (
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

	noSingles bool // it has no loop of one whole step: the unrolled loop, or else the masked step, does all
}

const (
	minLanes = 4
	maxLanes = 64 // a mask's bits fit an I64

	// The costs of a step, in instructions, that set the choices below.
	unrolledCost = 48  // unrolling stops at this
	heavyCost    = 40  // from this on, one masked step beats a scalar tail
	hugeCost     = 400 // from this on, code size matters more than overlap
	maskedCost   = 32  // beside this much for each access, its mask does not matter
)

// plan chooses the stages of a loop. It starts from the fewest lanes that fill the registers, and
// takes more where the loop would otherwise wait: on an inner loop's latency, or on a branch per step.
func (a *analysis) plan(t *target.Target) []stage {
	lanes := a.naturalLanes(t)
	cost, nested := a.stepCost(t, lanes), opt.HasLoop(a.f, a.body)
	packs := slices.ContainsFunc(a.instrs, func(v ir.Value) bool { return a.f.Op(v) == ir.Store && a.kindOf(v) == packed })
	branches := len(a.picks) > 0 || slices.ContainsFunc(a.instrs, a.isCheck)

	main := stage{lanes: lanes, unroll: 1}
	switch {
	case nested:
		for main.lanes < min(4*lanes, maxLanes) && cost < hugeCost+4*loopCost && a.innerLoopsFit(t, 2*main.lanes) {
			main.lanes *= 2
		}
	case slices.Contains(a.serial, true):
	case packs:
		main.lanes = min(choose(cost < heavyCost, 8, 4)*lanes, maxLanes)
	case branches:
		for main.lanes < min(t.VectorRegs/4*lanes, maxLanes) && cost*2*main.lanes/lanes <= unrolledCost {
			main.lanes *= 2
		}
	case cost >= heavyCost && cost < hugeCost && !a.goesLaneByLane():
		main.lanes = min(2*lanes, maxLanes)
	default:
		for main.unroll < 4 && cost*2*main.unroll <= unrolledCost {
			main.unroll *= 2
		}
		// Where one instruction moves two registers, both must belong to the same step.
		if t.RecordFields > 0 && main.unroll > 1 && len(a.sums) == 0 {
			main.lanes, main.unroll = 2*lanes, main.unroll/2
		}
	}

	heavy := cost >= heavyCost && lanes <= 16 && !packs
	stages := []stage{main}
	if main.lanes > lanes && !(heavy && main.lanes == 2*lanes) {
		stages = append(stages, stage{lanes: lanes, unroll: 1})
	}
	last := &stages[len(stages)-1]
	if last.masked = heavy || nested || t.MasksMemory(ir.I8) && !slices.Contains(a.serial, true); last.masked {
		return stages
	}
	// Merging four lanes of a sum or a pick costs what they save.
	if lanes >= 16 || lanes > minLanes && len(a.sums)+len(a.picks) == 0 {
		stages = append(stages, stage{lanes: max(lanes/4, minLanes), unroll: 1})
	}
	return stages
}

// compact cuts a plan down to what long inputs need, for when compiling is itself what one waits for.
// What the main loop leaves is then scalar, unless the body is heavy. If it is huge and mostly
// arithmetic, masks cost nothing beside it, and so one masked step serves for every iteration.
func (a *analysis) compact(t *target.Target, stages []stage) []stage {
	main, last := stages[0], stages[len(stages)-1]
	switch cost := a.stepCost(t, last.lanes); {
	case last.masked && cost >= hugeCost && cost >= maskedCost*len(a.accesses):
		main.masked, main.noSingles = true, true
	case last.masked && main.unroll == 1:
		return stages
	case main.unroll > 1:
		// Only a chain of accumulators needs more than two steps to hide its latency.
		main.unroll, main.masked, main.noSingles = choose(len(a.sums) > 0, main.unroll, 2), false, true
	}
	return []stage{main}
}

func (a *analysis) goesLaneByLane() bool {
	return slices.ContainsFunc(a.instrs, func(v ir.Value) bool { return a.f.Op(v).IsMemory() && a.kindOf(v) == scattered })
}

// naturalLanes returns the fewest lanes that cost little more per iteration than the best number.
func (a *analysis) naturalLanes(t *target.Target) int {
	most := min(t.VectorBytes, maxLanes)
	lanes := max(minLanes, t.VectorBytes/8)
	for ; lanes < most && a.workOf(t, lanes)*most*8 > a.workOf(t, most)*lanes*9; lanes *= 2 {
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
	if a.f.Op(v).IsMemory() && a.kindOf(v) == scattered {
		return 2 * lanes
	}
	return a.cost(v, func(x ir.Value) bool { return x == v }) * max(1, size*lanes/t.VectorBytes)
}

// isAvoided reports whether a step seldom or never computes v as a whole vector: it only steers a
// cursor, is a version of a pick, or is a term that sums take in a shorter way.
func (a *analysis) isAvoided(v ir.Value) bool {
	f := a.f
	for _, s := range a.sums {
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

func (a *analysis) innerLoopsFit(t *target.Target, lanes int) bool {
	if t.MaskRegs == 0 {
		return a.innerPressure(t, lanes, func(ir.Elem) bool { return true }) <= t.VectorRegs
	}
	return a.innerPressure(t, lanes, func(e ir.Elem) bool { return e != ir.Bool }) <= t.VectorRegs &&
		a.innerPressure(t, lanes, func(e ir.Elem) bool { return e == ir.Bool }) <= t.MaskRegs
}

// innerPressure estimates the most registers that the values made in any innermost loop take at once.
// It counts those of the chosen elements, and a mask as if it governed four-byte lanes.
func (a *analysis) innerPressure(t *target.Target, lanes int, chosen func(ir.Elem) bool) (most int) {
	f := a.f
	for _, inner := range a.those(func(v ir.Value) bool { return f.Op(v).IsLoop() && !opt.HasLoop(f, f.Region(v).Body) }) {
		body := slices.Collect(f.All(f.Region(inner).Body...))
		change := make([]int, len(body)+2)
		lastUse := map[ir.Value]int{}
		for _, w := range body {
			for _, x := range f.Args(w) {
				lastUse[x] = a.order[w]
			}
		}
		for _, v := range a.valuesFrom(inner, len(body)) {
			if !a.within(v, inner) || !a.shapes.Varies(v) || f.Type(v).Elem == ir.Void || !chosen(f.Type(v).Elem) {
				continue
			}
			last := max(a.order[v], lastUse[v])
			size := choose(f.Type(v).Elem == ir.Bool, 4, f.Type(v).Elem.Size())
			registers := max(1, size*lanes/t.VectorBytes)
			change[a.order[v]-a.order[inner]] += registers
			change[last-a.order[inner]] -= registers
		}
		live := 0
		for _, delta := range change {
			live += delta
			most = max(most, live)
		}
	}
	return most
}
