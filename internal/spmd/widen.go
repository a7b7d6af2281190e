package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
	"github.com/weftsimd/weft/internal/target"
)

// Widen turns each predicated Attempt into loops over vectors, and tells report, unless it is nil,
// what it did with each. If compact, it makes fewer copies of each body.
// Uniform and affine values stay scalars, which stand for lane 0, until a vector of them is needed.
// If a loop passes something between iterations that lanes cannot, the error is a diag.Refusals.
func Widen(f *ir.Func, t *target.Target, compact bool, report func(Report)) (*ir.Func, error) {
	var refusals diag.Refusals
	tell := func(describe func() Report) {
		if report != nil {
			report(describe())
		}
	}
	out := rewriteLoops(f, ir.Attempt, func(c *ir.Copier, l *loop) {
		// Of two versions of a loop, only the one that is expected to run is reported.
		tell := choose(l.is(ir.Unlikely), func(func() Report) {}, tell)
		a := &analysis{loop: l, shapes: shape.OfLoop(f, l.region), target: t, bails: l.newSet()}
		a.findPrivateStores()
		if l.is(ir.Whole) {
			tell(a.widenWhole(c, t).report)
			return
		}
		refused := a.classify()
		if len(refused) == 0 {
			if refusal := a.settleMemory(); refusal != nil {
				refused = append(refused, *refusal)
			}
		}
		if refusals = append(refusals, refused...); len(refused) > 0 {
			c.Copy(l.region)
			return
		}
		if a.stuck != nil {
			c.SetAll(f.Region(l.region).Results, c.GetAll(slices.Concat(f.Args(l.region)[:1], l.first)))
			tell(func() Report { return Report{Pos: f.Place(l.region), Lanes: 1, Unroll: 1, Stuck: a.stuck} })
			return
		}
		a.findCycles()
		a.findScalarWork()
		w := &widening{analysis: a, outer: c, b: c.B, stages: a.plan(t), classes: a.findClasses()}
		if compact || l.is(ir.Unlikely) {
			w.stages = a.compact(t, w.stages)
		}
		w.emit()
		tell(w.report)
	})
	return out, refusals.Err()
}

type widening struct {
	*analysis
	outer  *ir.Copier
	b      *ir.Builder
	stages []stage
	tests  int // of overlap

	classes  map[ir.Value]*byteClass // by condition
	stagings map[ir.Value]*staging   // by store, within the stage that has them
	seams    map[ir.Value]seam       // by cyclic load, within a stage
	reruns   ir.Value                // whether steps may overlap

	from     ir.Value
	position ir.Var // the first iteration that has not run
	end      ir.Value
	state    []ir.Var // the carried values, but for what accumulators hold
}

func (w *widening) emit() {
	b, c, r := w.b, w.outer, w.f.Region(w.region)
	from := c.Get(r.Args[0])
	w.from, w.end = from, c.Get(r.Args[1])
	all := b.Block()
	w.position = b.NewVar("i", from)
	for i, p := range w.carried {
		w.state = append(w.state, b.NewVar(w.f.Text(p), c.Get(w.first[i])))
	}
	vectors := b.Block()
	// Speculate has made sure that there is an iteration, and that their number does not wrap.
	if last := w.stages[len(w.stages)-1]; !last.masked || last.shortest > 0 {
		b.BreakIf(b.DoConst(ir.LtU, w.remaining(), int64(choose(last.masked, last.shortest, last.lanes))), 0, vectors)
	}
	first := c.ForkIn(w.region)
	first.Set(w.counter, from)
	first.SetAll(w.carried, c.GetAll(w.first))
	tests := &overlapTests{w.analysis, first, b, int64(w.stages[0].lanes), newExtents(first, from, w.remaining(), w.accesses)}
	for _, test := range tests.emit() {
		w.tests++
		b.If(b.Not(test.apart), ir.Unlikely)
		b.BreakIf(b.Not(test.harmless), 0, vectors)
		b.End()
	}
	b.BreakIf(b.Not(w.cyclesAreRegular(first)), ir.Unlikely, vectors)
	w.reruns = b.Bool(false)
	if i := slices.IndexFunc(w.stages, func(st stage) bool { return st.overlaps }); i >= 0 {
		tests.lanes = int64(w.stages[i].lanes)
		if w.reruns = tests.mayRerun(); w.stages[0].aligns && !b.Is(w.reruns, 0) {
			w.align(w.stages[i].lanes)
		}
	}
	for _, st := range w.stages {
		w.stage(st)
	}
	b.End()
	results := []ir.Value{b.Get(w.position)}
	for _, v := range w.state {
		results = append(results, b.Get(v))
	}
	b.Break(all, results...)
	c.SetAll(r.Results, b.End())
}

func (w *widening) remaining() ir.Value { return w.b.Do(ir.Sub, w.end, w.b.Get(w.position)) }

func (w *widening) stage(st stage) {
	b := w.b
	b.Pos = w.f.At(w.region).Pos
	// A strided load may read up to the next iteration's element, so there has to be one.
	spare := choose(slices.ContainsFunc(w.instrs, w.readsPastItself), 1, 0)
	block := b.Block()
	overlaps := st.overlaps && !b.Is(w.reruns, 0)
	tooFew := b.DoConst(ir.LtU, choose(overlaps, b.Do(ir.Sub, w.end, w.from), w.remaining()), int64(st.lanes+spare))
	if !st.masked {
		b.BreakIf(tooFew, 0, block)
	}
	accumulators := w.newAccumulators(st.lanes)
	w.openSeams(st.lanes)
	if st.staged {
		w.openStagings(st.lanes)
	}
	if st.unroll > 1 {
		unrolled := b.Block()
		sets := [][]ir.Var{accumulators}
		for range st.unroll - 1 {
			sets = append(sets, w.newAccumulators(st.lanes))
		}
		w.repeat(st.lanes, spare, sets, 0)
		for _, extra := range sets[1:] {
			w.mergeAccumulators(accumulators, extra)
		}
		b.Break(unrolled)
		b.End()
	}
	switch brief := choose(st.unroll > 1, ir.Brief, 0); {
	case overlaps:
		b.If(b.Not(tooFew), 0)
		w.repeatOverlapping(st.lanes, spare, accumulators, brief)
		b.End()
	case !st.noSingles:
		w.repeat(st.lanes, spare, [][]ir.Var{accumulators}, brief)
	}
	if st.staged {
		w.closeStagings()
	}
	switch {
	case st.masked && st.noSingles:
		w.repeatMasked(st.lanes, accumulators)
	case st.masked:
		quit := b.Block()
		fewest := int64(max(st.fewest, 1))
		b.BreakIf(b.Do(ir.LeU, b.I64(int64(st.lanes)+1-fewest), b.DoConst(ir.Sub, w.remaining(), fewest)), 0, quit)
		w.newStep(st.lanes, w.remaining(), quit).run(accumulators)
		b.End()
	}
	w.foldAccumulators(accumulators)
	b.End()
}

// repeat makes a loop of one step for each set of accumulators.
func (w *widening) repeat(lanes, spare int, sets [][]ir.Var, flags ir.Flags) {
	b, stride := w.b, int64(lanes*len(sets)+spare)
	quit := b.Block()
	b.BreakIf(b.DoConst(ir.LtU, w.remaining(), stride), 0, quit)
	last := b.DoConst(ir.Sub, w.end, stride)
	w.openLoop(lanes, flags)
	for _, accumulators := range sets {
		w.newStep(lanes, ir.None, quit).run(accumulators)
	}
	b.Pos = w.f.At(w.region).Pos
	b.BreakIf(b.Do(ir.LtS, last, b.Get(w.position)), 0, quit)
	b.End()
	b.End()
}

// openLoop opens a loop of steps of that many lanes.
func (w *widening) openLoop(lanes int, flags ir.Flags) {
	b := w.b
	loop, _ := b.Loop()
	// A narrower stage only gets the rest of a vector, or one that it will give up in too.
	if lanes < w.stages[0].lanes && !slices.ContainsFunc(w.instrs, func(v ir.Value) bool { return w.isCheck(v) || w.bails[v] }) {
		flags = ir.Brief
	}
	b.At(loop).Flags = flags
	if bounds := w.f.Range(w.counter); bounds.Min <= bounds.Max {
		b.Bound(b.Get(w.position), bounds.Min, bounds.Max)
	}
}

// repeatMasked makes a loop of one step that takes as many iterations as are left, up to its lanes.
func (w *widening) repeatMasked(lanes int, accumulators []ir.Var) {
	b := w.b
	quit, _ := b.Loop()
	b.BreakIf(b.Do(ir.LeS, w.end, b.Get(w.position)), 0, quit)
	w.newStep(lanes, b.DoConst(ir.MinU, w.remaining(), int64(lanes)), quit).run(accumulators)
	b.Pos = w.f.At(w.region).Pos
	b.End()
}
