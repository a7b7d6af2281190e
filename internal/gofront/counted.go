package gofront

import (
	"go/token"
	"go/types"
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// A loop that counts becomes a For over the iterations that are sure to pass its test. Usually the
// test then fails. If it might not, because the counter wraps, the step is zero, or the bound or
// step was read from something that the body changes, a marked loop takes as many runs as it needs:
//
//	loop {
//		if !test { break }
//		for k = 0, trips { i = first + k*step; if the bound has changed, continue the outer loop; body }
//		i = first + trips*step
//	}
//
// Other such loops gain nothing from a For, and are translated as they are written.

// A progression is the values that a loop tests: from, and on by stride, for as long as they have not passed to.
type progression struct {
	typ        types.Type
	from, to   ir.Value // of that type
	stride     ir.Value // an I64, read as unsigned
	up, strict bool
}

// tripCount returns how many values of p pass its test before the first that fails or wraps, or
// any number below 1 if none does. With a stride of zero it is at least 1 if the first passes.
func (t *translator) tripCount(p progression) ir.Value {
	b, unsigned := t.b, isUnsigned(p.typ)
	lo, hi := t.resize(choose(p.up, p.from, p.to), unsigned, ir.I64), t.resize(choose(p.up, p.to, p.from), unsigned, ir.I64)
	modest := func(x ir.Value) bool {
		return b.Range(x).Min >= choose[int64](unsigned, 0, -1<<60) && b.Range(x).Max <= 1<<60
	}
	byOne, stride := b.Is(p.stride, 1), b.Range(p.stride)
	switch {
	case byOne && p.strict && b.Is(lo, 0) && !unsigned:
		return hi
	case modest(lo) && modest(hi) && stride.UMin > 0 && stride.UMax <= 1<<60:
		span := b.DoConst(ir.Add, b.Do(ir.Sub, hi, lo), choose[int64](p.strict, 0, 1))
		if byOne {
			return span
		}
		return b.Do(ir.DivU, b.Do(ir.Add, b.DoConst(ir.MaxS, span, 0), b.DoConst(ir.Sub, p.stride, 1)), p.stride)
	case byOne && p.strict:
		// No program lives to see the end of the longest loop that a For can count.
		return b.DoConst(ir.MinU, b.Do(ir.Sub, b.Do(maximum.of(p.typ), hi, lo), lo), math.MaxInt64)
	}
	steps := b.Do(ir.DivU, b.DoConst(ir.Sub, b.Do(ir.Sub, hi, lo), choose[int64](p.strict, 1, 0)), p.stride)
	runs := t.apply(choose(p.strict, token.LSS, token.LEQ), p.typ, lo, hi)
	return b.Do(ir.Select, runs, b.DoConst(ir.Add, b.DoConst(ir.MinU, steps, math.MaxInt64-1), 1), b.I64(0))
}

// headroom returns how far x, a typ, can surely go up or down without wrapping.
func (t *translator) headroom(typ types.Type, x ir.Value, up bool) uint64 {
	e, r := elemOf(typ), t.b.Range(x)
	if isUnsigned(typ) {
		return choose(up, e.Ones()-r.UMax, r.UMin)
	}
	return choose(up, e.SignBit()-1-uint64(r.Max), uint64(r.Min)+e.SignBit())
}

// ends reports whether the value after the last trip surely fails the test.
func (t *translator) ends(p progression) bool {
	stride := t.b.Range(p.stride)
	return stride.UMin > 0 && stride.UMax-choose[uint64](p.strict, 1, 0) <= t.headroom(p.typ, p.to, p.up)
}

// A counted is a loop with a header, and what has been evaluated of that.
type counted struct {
	*loop
	*header
	variable *variable
	up       bool

	leadValue, boundValue, stepValue ir.Value
	boundReads, stepReads            effects
	guess                            ir.Var   // the step, if it is read in every iteration
	again                            ir.Value // the block that ends a run
}

func (t *translator) countedLoop(l *loop, h *header) {
	b, pos := t.b, l.stmt.Pos()
	c := &counted{loop: l, header: h, variable: t.variable(h.counter)}
	if c.variable.mem != nil {
		t.revise(stopCounting, pos)
	}
	t.firstStep(c)
	if !t.planned(retest, pos) && !t.planned(watchBound, pos) && !t.planned(watchStep, pos) {
		c.boundReads = t.observe(func() { c.leadValue, c.boundValue = t.bound(c) })
		if p := t.progression(c); h.test != token.NEQ && t.ends(p) {
			t.run(c, p)
			return
		}
		t.revise(retest, pos)
	}
	if l.mark == 0 {
		t.revise(stopCounting, pos)
	}
	c.guess = b.NewVar("", c.stepValue)
	b.Loop()
	if t.planned(watchStep, pos) {
		c.stepValue = b.Get(c.guess)
	}
	c.boundReads = t.observe(func() { c.leadValue, c.boundValue = t.bound(c) })
	p := t.progression(c)
	b.BreakIf(b.Not(t.apply(h.test, p.typ, p.from, p.to)), 0, l.stop)
	c.again = b.Block()
	t.run(c, p)
	b.End()
	b.End()
}

// firstStep evaluates the step ahead of its turn if that is harmless, or else guesses that it is 1.
func (t *translator) firstStep(c *counted) {
	b, pos, typ := t.b, c.stmt.Pos(), c.variable.typ
	c.stepValue = b.Const(elemOf(typ).Scalar(), 1)
	if c.step != nil && !t.planned(watchStep, pos) {
		c.stepReads = t.observe(func() { c.stepValue = t.evaluate(c.step)[0].x })
		if c.stepReads.writes() {
			t.revise(stopCounting, pos)
		}
		if c.stepReads.checks > 0 || c.stepReads.loops > 0 {
			t.revise(watchStep, pos)
		}
	}
	step, isConst := b.Int(c.stepValue)
	isConst = isConst && !t.planned(watchStep, pos)
	rises := (c.stepOp == token.ADD) == (step > 0 || isUnsigned(typ))
	c.up = c.test == token.LSS || c.test == token.LEQ || c.test == token.NEQ && rises
	if isConst && (step == 0 || rises != c.up) || c.test == token.NEQ && (!isConst || step != 1 && step != -1) {
		t.revise(stopCounting, pos)
	}
}

func (t *translator) bound(c *counted) (lead, bound ir.Value) {
	t.strictly(func() {
		t.hoist(c.lead, c.bound)
		if lead = t.b.Zero(elemOf(c.variable.typ).Scalar()); c.lead != nil {
			lead = t.expr(c.lead)[0].x
		}
		bound = t.expr(c.bound)[0].x
	})
	t.at(c.stmt)
	return lead, bound
}

func (t *translator) progression(c *counted) progression {
	typ, stride := c.variable.typ, c.stepValue
	if (c.stepOp == token.ADD) != c.up {
		stride = t.b.Neg(stride)
	}
	return progression{
		typ: typ, from: t.apply(c.leadOp, typ, t.load(c.variable.place())[0].x, c.leadValue), to: c.boundValue,
		stride: t.b.Convert(ir.ZExt, ir.I64, stride), up: c.up, strict: c.test != token.LEQ && c.test != token.GEQ,
	}
}

// run translates the iterations that are sure to pass the test, and leaves the counter after them.
func (t *translator) run(c *counted, p progression) {
	b, pos, home := t.b, c.stmt.Pos(), c.variable.place()
	first := t.load(home)[0].x
	trips := t.tripCount(p)
	if c.test == token.NEQ {
		trips = b.DoConst(ir.MaxS, trips, 1)
	}
	start := t.resize(first, isUnsigned(p.typ), ir.I64)
	after := func(k ir.Value) ir.Value { return b.Do(choose(p.up, ir.Add, ir.Sub), start, b.Do(ir.Mul, k, p.stride)) }
	// The counter does not wrap if it trails the tested value, which does not.
	lead := b.Range(c.leadValue)
	exact := lead.UMax == 0 || (c.leadOp == token.ADD) == p.up && lead.Min >= 0 && lead.UMax <= t.headroom(p.typ, first, p.up)

	t.repeat(c.loop, trips, func(k ir.Value) {
		t.withCounter(p.typ, after(k), exact, func(counter ir.Value) {
			t.store(home, scalar(counter)) // for whatever leaves the loop
			t.frame.vars[c.counter] = t.declare(c.variable.name, p.typ, token.NoPos, scalar(counter), false)
			did := t.observe(func() { t.countedIteration(c) })
			t.frame.vars[c.counter] = c.variable
			switch counterReads := (effects{reads: c.variable.slots}); {
			case did.changes(counterReads) || c.boundReads.writes() || (effects{sets: c.variable.slots}).changes(c.boundReads):
				t.revise(stopCounting, pos)
			case did.changes(c.stepReads) || (effects{sets: c.variable.slots}).changes(c.stepReads):
				t.revise(watchStep, pos)
			case did.changes(c.boundReads) && !t.planned(watchBound, pos):
				t.revise(watchBound, pos)
			}
			if t.planned(watchStep, pos) {
				t.stepAgain(c, counter)
			}
		})
	})
	t.store(home, scalar(b.Convert(ir.Narrow, elemOf(p.typ), after(b.DoConst(ir.MaxS, trips, 0)))))
}

func (t *translator) countedIteration(c *counted) {
	b := t.b
	if t.planned(watchBound, c.stmt.Pos()) {
		lead, bound := t.bound(c)
		b.BreakIf(b.Do(ir.Or, b.Do(ir.Ne, lead, c.leadValue), b.Do(ir.Ne, bound, c.boundValue)), ir.Unlikely, c.again)
	}
	for _, e := range c.also {
		b.BreakIf(b.Not(t.condition(e)), 0, c.stop)
	}
	t.iteration(c.loop)
	if c.others != nil && t.planned(watchStep, c.stmt.Pos()) {
		t.revise(stopCounting, c.stmt.Pos()) // the step would have to be read in the midst of them
	}
	t.stmt(c.others)
}

// stepAgain evaluates the step in its turn, and ends the run if it is not the one that was guessed.
func (t *translator) stepAgain(c *counted, counter ir.Value) {
	b := t.b
	var step ir.Value
	if t.observe(func() { t.strictly(func() { step = t.evaluate(c.step)[0].x }) }).writes() {
		t.revise(stopCounting, c.stmt.Pos())
	}
	b.If(b.Do(ir.Ne, step, c.stepValue), ir.Unlikely)
	b.Set(c.guess, step)
	t.store(c.variable.place(), scalar(t.apply(c.stepOp, c.variable.typ, counter, step)))
	b.Break(c.again)
	b.End()
}
