package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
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
	return costs
}()

const (
	laneByLaneCost    = 16 // of a gather or scatter
	constDivisionCost = 3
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
	if ir.DivS <= op && op <= ir.RemU && f.IsConst(f.Arg(v, 1)) {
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
