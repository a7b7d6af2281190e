package spmd

import (
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// A Split is a function whose parallel loop has been taken apart, so that a caller can run pieces of
// it in any order, or at once, and still get the function's answer:
//
//	results, trips, grain = Lead(args)
//	if trips > 0 {
//		part[k] = Piece(args, k*grain, (k+1)*grain, stop[k]), for each k*grain < trips
//		results = Finish(args, Merge(Merge(part[0], part[1]), part[2])...)
//	}
//
// If pieces trap, the function's trap is that of the first. Later ones may run for ever, since the
// function would not have reached them, so the caller must then set the I32s that they were given as stop.
//
// Lead runs the whole loop itself unless that is long, and its iterations prove to be independent.
// In that case Lead has changed nothing, and the others may rely on what it has tested. Pointers
// cannot be results, so each of them computes what comes before the loop again.
type Split struct {
	Lead, Piece *ir.Func
	Merge       *ir.Func // nil if pieces have no results
	Finish      *ir.Func // nil if it would do nothing

	MinTrips     int64 // the shortest loop that is split; 0 if that depends on the loops inside
	OverlapTests int
}

// A Part is one of the functions of a Split.
type Part struct {
	Name string
	Func *ir.Func
}

// Parts returns the functions that s has, in the order of their use.
func (s *Split) Parts() []Part {
	all := []Part{{"Lead", s.Lead}, {"Piece", s.Piece}, {"Merge", s.Merge}, {"Finish", s.Finish}}
	return slices.DeleteFunc(all, func(p Part) bool { return p.Func == nil })
}

// An Obstacle is why a parallel loop has to run in order.
type Obstacle struct {
	Pos diag.Pos
	Why string
}

func (l *loop) obstacle(v ir.Value, format string, args ...any) *Obstacle {
	return &Obstacle{l.placeOf(v), fmt.Sprintf(format, args...)}
}

// SplitParallel splits the parallel loop of f, which is as a front end made it. If there is no such
// loop, both results are nil.
func SplitParallel(f *ir.Func) (*Split, *Obstacle) { return paying.split(f) }

func (e economy) split(f *ir.Func) (*Split, *Obstacle) {
	if parallelLoop(f) == nil {
		return nil, nil
	}
	idle := parallelLoop(f).obstacle(ir.None, "it has no effect")
	s := &splitter{f: ir.Clean(Counters(f))}
	for _, step := range []func(*loop) *Obstacle{s.peel, s.noteHeader, s.lift, s.unwrap, s.lift, s.closeCounters, rejectExits} {
		l := parallelLoop(s.f)
		if l == nil {
			return nil, idle
		}
		if obstacle := step(l); obstacle != nil {
			return nil, obstacle
		}
	}
	l := parallelLoop(ir.Clean(s.f))
	if l == nil {
		return nil, idle
	}
	state, obstacle := newPartials(l)
	if obstacle != nil {
		return nil, obstacle
	}
	split := &Split{Piece: state.piece(), Merge: state.merge(), Finish: state.finish()}
	if obstacle := s.lead(f, e, split); obstacle != nil {
		return nil, obstacle
	}
	return split, nil
}

func parallelLoop(f *ir.Func) *loop {
	for v := range f.All(f.Body...) {
		if f.Op(v) == ir.For && f.At(v).Flags&ir.Parallel != 0 {
			l := newLoop(f, v)
			l.parents = f.Parents() // the regions around it matter here too
			return l
		}
	}
	return nil
}

func rejectExits(l *loop) *Obstacle {
	for _, v := range l.instrs {
		if l.isExit(v) {
			return l.obstacle(v, "an iteration may end the loop, and the later ones must not have started")
		} else if l.f.Op(v) == ir.Require {
			return l.obstacle(v, "the counter of this inner loop may wrap around, or its bound may change")
		}
	}
	return nil
}

// lead makes the function that decides whether to split, and otherwise runs the original.
func (s *splitter) lead(original *ir.Func, e economy, split *Split) (obstacle *Obstacle) {
	l := parallelLoop(s.f)
	c := l.derive(slices.Concat(original.Results, []ir.Type{i64, i64}))
	b := c.B
	inOrder := b.Block()
	require := func(ok ir.Value) { b.BreakIf(b.Not(ok), 0, inOrder) }
	c.Hook = func(c *ir.Copier, v ir.Value) bool {
		switch {
		case v == l.region:
			bounds := c.GetAll(l.f.Args(v)[:2])
			require(b.Do(ir.LtS, bounds[0], bounds[1]))
			trips, work := b.Do(ir.Sub, bounds[1], bounds[0]), l.work(c)
			require(e.isWorthSplitting(b, trips, work))
			require(b.DoConst(ir.LeU, trips, 1<<62)) // so that the last piece's end cannot wrap
			split.MinTrips = e.minTrips(b, work)
			grain := e.grain(b, l, trips, work)
			require(b.Do(ir.LtU, grain, trips))
			var tests []ir.Value
			tests, obstacle = independence(c, l, s.places)
			for _, ok := range tests {
				require(ok)
			}
			split.OverlapTests = len(tests)
			b.Return(append(zeros(b, original.Results), trips, grain)...)
		case v > l.region || l.f.Op(v) == ir.Return:
			b.Break(inOrder)
		case l.isCheck(v):
			require(c.Get(l.f.Arg(v, 0)))
		default:
			return false
		}
		return true
	}
	c.Body(l.f.Body)
	b.End()

	whole := ir.NewCopier(b, original)
	whole.SetAll(original.Params, b.Params)
	whole.Hook = func(c *ir.Copier, v ir.Value) bool {
		if original.Op(v) == ir.Return {
			b.Return(append(c.GetAll(original.Args(v)), b.I64(0), b.I64(0))...)
		}
		return original.Op(v) == ir.Return
	}
	whole.Body(original.Body)
	split.Lead = ir.Clean(b.Finish())
	return obstacle
}

// derive starts a function that has the parameters of l's, and returns a copier into it.
func (l *loop) derive(results []ir.Type) *ir.Copier {
	f := l.f
	c := ir.NewCopier(f.Sibling(), f)
	c.B.Pos, c.B.Results = f.At(l.region).Pos, results
	for _, p := range f.Params {
		c.Set(p, c.B.Param(f.Text(p), f.Type(p), f.At(p).Flags))
	}
	return c
}

func zeros(b *ir.Builder, types []ir.Type) []ir.Value {
	values := make([]ir.Value, len(types))
	for i, t := range types {
		values[i] = b.Zero(t)
	}
	return values
}
