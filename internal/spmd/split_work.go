package spmd

import "github.com/weftsimd/weft/internal/ir"

// Work is counted in simple ops times the bytes that they work on, since narrow elements get more
// lanes. A core does about 200,000 of those in a microsecond. How a loop is cut up follows from its
// arguments alone, so that a fast float sum is the same whatever GOMAXPROCS is.
type economy struct {
	loop, piece int64 // the least work in each
	vector      int64 // pieces of a loop in lanes are multiples of this power of two
}

// paying dwarfs the cost of waking another thread, and that of handing out a piece.
var paying = economy{loop: plenty, piece: 1 << 21, vector: maxLanes}

const (
	plenty    = 1 << 24 // estimates stop here, so that their products cannot wrap
	maxPieces = 512     // enough to even out the load on a large machine

	guessedTrips = 64 // of an inner loop that the data may end
	memoryCost   = 3  // long loops outgrow the first cache
	functionCost = 30 // of Exp and its like
)

// work estimates one iteration of l, from 1 up to plenty, in code before the loop.
func (l *loop) work(c *ir.Copier) ir.Value {
	f, b := l.f, c.B
	// Addresses and checks cost next to nothing in lanes.
	var outcomes []ir.Value
	for _, v := range l.instrs {
		if op := f.Op(v); op == ir.Store {
			outcomes = append(outcomes, v, f.Arg(v, ir.ArgValue))
		} else if op == ir.If || op.IsJump() {
			outcomes = append(outcomes, f.Args(v)...)
		}
	}
	counts := l.closure(func(v ir.Value) []ir.Value { return choose(l.holds(v) && !f.Op(v).IsMemory(), l.inputs(v), nil) }, outcomes...)
	var workOf func(body []ir.Value) ir.Value
	workOf = func(body []ir.Value) ir.Value {
		own, inner := 1, b.I64(0)
		for _, v := range body {
			if f.Op(v).IsRegion() {
				each := b.Do(ir.MaxU, workOf(f.Region(v).Body), workOf(f.Region(v).Else))
				inner = b.Do(ir.Add, inner, b.Do(ir.Mul, l.trips(c, v), each))
			} else if counts[v] {
				own += l.opWork(v)
			}
		}
		return b.DoConst(ir.MinU, b.DoConst(ir.Add, inner, int64(own)), plenty)
	}
	return workOf(l.body)
}

func (l *loop) opWork(v ir.Value) int {
	f, op := l.f, l.f.Op(v)
	switch {
	case op.IsMemory():
		regular := l.footprint(v, func(x ir.Value) bool { return !l.holds(x) }).regular
		return f.Accessed(v).Size() * choose(regular, memoryCost, laneByLaneCost)
	case op.IsApproximate():
		return f.Type(v).Size() * functionCost
	}
	return f.Type(choose(op.IsCompare(), f.Arg(v, 0), v)).Size() * l.cost(v, always)
}

// trips estimates how often a region inside l runs its body, up to plenty.
func (l *loop) trips(c *ir.Copier, region ir.Value) ir.Value {
	f, b := l.f, c.B
	if !f.Op(region).IsLoop() {
		return b.I64(1)
	}
	if f.Op(region) != ir.For || l.holds(f.Args(region)[0]) || l.holds(f.Args(region)[1]) {
		return b.I64(guessedTrips)
	}
	from, to := c.Get(f.Args(region)[0]), c.Get(f.Args(region)[1])
	return b.DoConst(ir.MinU, b.Do(ir.Sub, b.Do(ir.MaxS, from, to), from), choose[int64](l.jumpsOut(region, always), guessedTrips, plenty))
}

// minTrips returns the shortest loop that is worth splitting, or 0 unless work is a constant.
func (e economy) minTrips(b *ir.Builder, work ir.Value) int64 {
	if each, ok := b.Int(work); ok {
		return (e.loop + each - 1) / each
	}
	return 0
}

// isWorthSplitting is all that a short loop pays, so it has no division.
func (e economy) isWorthSplitting(b *ir.Builder, trips, work ir.Value) ir.Value {
	if least := e.minTrips(b, work); least > 0 {
		return b.Do(ir.LeU, b.I64(least), trips)
	}
	return b.Do(ir.LeU, b.I64(e.loop), b.Do(ir.Mul, b.DoConst(ir.MinU, trips, plenty), work))
}

// grain returns the iterations in a piece: whole vectors of them, if l itself runs in lanes.
func (e economy) grain(b *ir.Builder, l *loop, trips, work ir.Value) ir.Value {
	below := b.Do(ir.MaxU, b.Do(ir.DivU, b.I64(e.piece-1), work), b.DoConst(ir.DivU, b.DoConst(ir.Sub, trips, 1), maxPieces))
	return b.DoConst(ir.Add, b.DoConst(ir.Or, below, choose(l.is(ir.InLanes), e.vector-1, 0)), 1)
}
