package spmd

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// opCosts gives roughly how many simple instructions an op is worth on one register.
var opCosts = func() []uint8 {
	costs := slices.Repeat([]uint8{1}, len(ir.Ops())+1)
	for op, cost := range map[ir.Op]uint8{
		ir.DivS: 12, ir.DivU: 12, ir.RemS: 14, ir.RemU: 14, ir.MulHiS: 4, ir.MulHiU: 4,
		ir.PopCount: 6, ir.LeadingZeros: 8, ir.TrailingZeros: 8,
		ir.FDiv: 8, ir.FSqrt: 12, ir.FMin: 3, ir.FMax: 3,
		ir.Span: 0, ir.Bitcast: 0, ir.Local: 0, ir.Data: 0, ir.Break: 0, ir.Continue: 0, ir.Block: 0,
	} {
		costs[op] = cost
	}
	for _, op := range ir.Ops() {
		costs[op] = choose(op.IsApproximate(), mathsCost, costs[op])
	}
	return costs
}()

const (
	laneByLaneCost    = 16 // of a gather or scatter
	constDivisionCost = 3
	mathsCost         = 20
	loopCost          = 100
)

// cost estimates the vector instructions that v needs, not counting what a region holds.
// Only what varies is computed in vectors.
func (l *loop) cost(v ir.Value, varies func(ir.Value) bool) int {
	f, op := l.f, l.f.Op(v)
	switch {
	case op.IsLoop():
		return loopCost
	case op.IsMemory() && varies(f.Arg(v, ir.ArgIndex)):
		return laneByLaneCost
	case op.IsPure() && !varies(v):
		return 0
	}
	if op.IsDivision() && f.IsConst(f.Arg(v, 1)) {
		return constDivisionCost
	}
	return int(opCosts[op])
}

func (l *loop) costOf(body []ir.Value, varies func(ir.Value) bool) (total int) {
	for v := range l.f.All(body...) {
		total += l.cost(v, varies)
	}
	return total
}

// tableCost estimates the instructions that look up a register of lanes, if the load v reads so few
// elements that package legal holds them in registers. Otherwise it is zero.
func (l *loop) tableCost(v ir.Value) int {
	const mostBytes, perBlock = 256, 3
	f, index := l.f, l.f.Arg(v, ir.ArgIndex)
	r, size := f.Range(index), int64(f.Accessed(v).Size())
	// The largest tables only pay in a loop that has whole registers of bytes.
	onBytes := size == 1 && f.Op(index) == ir.ZExt && f.Type(f.Arg(index, 0)).Elem == ir.I8
	if f.Op(v) != ir.Load || r.Min < 0 || r.Max >= choose(onBytes, mostBytes, mostBytes/2/size) {
		return 0
	}
	if r.Max >= mostBytes/2 && slices.ContainsFunc(l.flowsTo(l.f.Arg(v, ir.ArgIndex)), func(w ir.Value) bool {
		return l.f.Op(w) == ir.Load && (l.f.Address(w) == l.f.Address(v).Plus(1) || l.f.Address(w) == l.f.Address(v).Plus(-1))
	}) {
		return 0 // it is gathered along with its neighbour
	}
	return int(r.Max*size/blockBytes)*perBlock + 1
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
	case op.IsMemory() && a.kindOf(v) == scattered && a.isStrided(v):
		return lanes * 3 / 4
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
		_, _, isIndicator := indicator(f, v)
		if s.op == ir.Add && (isIndicator || f.Op(v).IsResize()) && slices.Contains(s.operands(), v) ||
			counts && (s.has[v] || slices.ContainsFunc(f.Args(v), func(x ir.Value) bool { return s.has[x] })) && !f.Op(v).IsMemory() {
			return true
		}
	}
	return slices.ContainsFunc(a.picks, func(p *pick) bool {
		return p.has[v] || slices.ContainsFunc(p.companions, func(q *pick) bool { return q.has[v] })
	})
}
