package irfuzz

import (
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A lanesLoop is the marked loop of a program. It keeps to what the vectoriser promises to take:
// iterations touch their own elements, and pass on only its state, in the forms below.
type lanesLoop struct {
	frame           *frame // nil outside the loop
	counter, trips  value
	inputs, outputs []*array

	// The state is in no pool, so only its own updates read it. They are statements; those of
	// atTop run first in every iteration, and each of once is written at most once.
	state                []value
	updates, once, atTop []func()
}

func (g *generator) inLanes() bool { return g.loop != nil && g.loop.frame != nil }

func (g *generator) state() []value {
	if g.loop == nil {
		return nil
	}
	return slices.Clone(g.loop.state)
}

func (g *generator) setState(state []value) {
	if g.loop != nil {
		copy(g.loop.state, state)
	}
}

// variable adds to the state, and returns its number.
func (g *generator) variable(first value) int {
	g.loop.state = append(g.loop.state, first)
	return len(g.loop.state) - 1
}

func (g *generator) lanesFunction() {
	l := &lanesLoop{counter: value{"i", i64}}
	g.loop = l
	l.trips = g.param("n", i64, pick(g, "length", "length", ""), func(in *inputs) ir.Bits { return ir.Bits(in.trips) })
	g.repeat(1, 3, g.addState)
	g.repeat(1, 1, func() { g.results = append(g.results, g.anyType()) })
	own := g.results
	g.results = slices.Concat(own, typesOf(l.state))
	g.repeat(1, 2, func() { g.offer(g.compute(g.anyType())) })
	results := g.region(ir.Block, "", "", own, func(exit *frame) {
		if g.oneIn(8) {
			g.outerLoop()
		} else {
			g.markedLoop()
		}
		exit.leave()
	})
	g.line("return %s", g.passing(nil, results...))
}

func (g *generator) outerLoop() {
	row := g.declare(i64)[0]
	params, list := g.carry(nil)
	g.region(ir.For, "", fmt.Sprintf(" %v = 0, 2 %s", row, list), nil, func(fr *frame) {
		g.enter(params)
		fr.index = g.offer(row)
		fr.repeat = func() { g.line("continue %s(%s)", fr.label, g.passing(nil)) }
		g.markedLoop()
		fr.repeat()
	})
}

func (g *generator) markedLoop() {
	l, from := g.loop, integer(i64, 0)
	if g.oneIn(5) {
		from = g.few(i64)
	}
	params, list := g.carry(nil)
	g.region(ir.For, ".lanes", fmt.Sprintf(" %v = %v, %v %s", l.counter, from, l.trips, list), nil, func(fr *frame) {
		l.frame = fr
		g.enter(params)
		g.offer(l.counter)
		for _, update := range l.atTop {
			update()
		}
		fr.repeat = func() { g.line("continue %s(%s)", fr.label, g.passing(nil)) }
		g.body(3, func() {
			for _, update := range slices.Concat(l.once, l.updates) {
				if !g.oneIn(4) {
					update()
				}
			}
			fr.repeat()
		})
		l.frame = nil
	})
}

func (g *generator) inInnerLoop() bool {
	inner := g.frames[slices.Index(g.frames, g.loop.frame)+1:]
	return slices.ContainsFunc(inner, func(fr *frame) bool { return fr.op.IsLoop() })
}

func (g *generator) lanesStatement() {
	l, direct := g.loop, !g.inInnerLoop()
	g.oneOf(
		option{3, func() { g.storeElement(g.value(g.numberElem().Scalar())) }},
		option{when(len(l.updates) > 0, 6), func() { pick(g, l.updates...)() }},
		option{when(len(l.once) > 0 && direct, 6), func() {
			update := l.once[0]
			l.once = l.once[1:]
			update()
		}},
		option{when(direct, 1), g.scatter},
		option{when(direct, 1), g.histogram},
		option{1, g.fields},
		option{1, g.privateArray},
		option{when(direct, 1), g.cell},
		option{when(direct, 1), g.readAhead},
		option{when(direct, 1), g.bitmap},
		option{when(len(g.frames) < maxNesting, 1), g.row},
	)
}

func (g *generator) addState() {
	g.oneOf(
		option{5, g.reduction},
		option{2, g.widenedSum},
		option{1, g.floatSum},
		option{2, g.argExtreme},
		option{2, g.lastValue},
		option{1, g.evenCounter},
		option{1, g.runningSum},
		option{2, g.packing},
	)
}

func (g *generator) reducer(e ir.Elem) ir.Op {
	switch {
	case e == ir.Bool:
		return pick(g, ir.Or, ir.And)
	case e.IsFloat():
		return pick(g, ir.FMin, ir.FMax)
	}
	return pick(g, ir.Add, ir.Add, ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.MinS, ir.MinU, ir.MaxS, ir.MaxU)
}

func (g *generator) reduction() {
	l, t := g.loop, g.anyType()
	op, k := g.reducer(t.Elem), g.variable(g.operand(t))
	l.updates = append(l.updates, func() {
		x := g.operand(t)
		l.state[k] = g.do(op, l.state[k], x)
	})
}

// widenedSum adds small elements, their products or their distances.
func (g *generator) widenedSum() {
	l, wide, narrow := g.loop, pick(g, ir.I32, ir.I64, ir.I16), pick(g, ir.I8, ir.I16).Scalar()
	k := g.variable(g.operand(wide.Scalar()))
	l.updates = append(l.updates, func() {
		term := func() value { return g.convert(pick(g, ir.ZExt, ir.SExt), wide, g.value(narrow)) }
		x := term()
		g.oneOf(
			option{1, func() {}},
			option{1, func() { x = g.do(ir.Mul, x, term()) }},
			option{1, func() { x = g.do(ir.Abs, g.do(ir.Sub, x, term())) }},
			option{1, func() { x = g.convert(ir.ZExt, wide, g.do(ir.PopCount, g.value(narrow))) }},
		)
		l.state[k] = g.do(ir.Add, l.state[k], x)
	})
}

// floatSum adds products of whole numbers so small that no order or fusion changes the answer.
func (g *generator) floatSum() {
	l, t := g.loop, g.floatElem().Scalar()
	k := g.variable(literal(t, t.Elem.FromFloat(1)))
	l.updates = append(l.updates, func() {
		whole := func() value { return g.convert(ir.IToF, t.Elem, g.doConst(ir.And, g.value(ir.I32.Scalar()), 7)) }
		product := g.define(t, "fmul.fast %v, %v", whole(), whole())
		l.state[k] = g.define(t, "%v.fast %v, %v", pick(g, ir.FAdd, ir.FSub), l.state[k], product)
	})
}

// varying returns a value that is not the same in all lanes.
func (g *generator) varying(t ir.Type) value {
	a := g.among(&g.loop.inputs, t.Elem)
	x := g.read(a, g.slot(a, g.along(a, 1, 0, false)))
	if g.oneIn(2) {
		return g.add(x, g.value(t))
	}
	return x
}

func (g *generator) add(x, y value) value {
	if x.t.Elem.IsFloat() {
		return g.do(ir.FAdd, x, y)
	}
	return g.do(ir.Add, x, y)
}

// onlyIf writes then under a branch.
func (g *generator) onlyIf(cond value, then func()) {
	g.branch(cond, nil, func(fr *frame) {
		then()
		fr.leave()
	}, leave)
}

// argExtreme keeps the least or greatest value, and perhaps where it was first seen.
func (g *generator) argExtreme() {
	l, t := g.loop, g.numberElem().Scalar()
	less, greatest := pick(g, ir.LtS, ir.LtU), g.oneIn(2)
	if t.Elem.IsFloat() {
		less = ir.FLt
	}
	best, where := g.variable(g.operand(t)), -1
	if !g.oneIn(3) {
		where = g.variable(integer(pick(g, i64, ir.I32.Scalar()), -1))
	}
	l.once = append(l.once, func() {
		x := g.varying(t)
		left, right := x, l.state[best]
		if greatest {
			left, right = right, left
		}
		g.onlyIf(g.do(less, left, right), func() {
			if l.state[best] = x; where >= 0 {
				l.state[where] = g.convert(ir.Narrow, l.state[where].t.Elem, l.counter)
			}
		})
	})
}

func (g *generator) lastValue() {
	l, t := g.loop, g.anyType()
	k := g.variable(g.operand(t))
	l.updates = append(l.updates, func() {
		g.onlyIf(g.value(boolean), func() {
			x := g.operand(t)
			l.state[k] = x
		})
	})
}

func (g *generator) evenCounter() {
	l, t := g.loop, g.intElem().Scalar()
	k, step := g.variable(g.operand(t)), g.operand(t)
	l.atTop = append(l.atTop, func() { l.state[k] = g.do(ir.Add, g.offer(l.state[k]), step) })
}

func (g *generator) runningSum() {
	l, t := g.loop, g.intElem().Scalar()
	k := g.variable(g.operand(t))
	l.atTop = append(l.atTop, func() {
		before, x := l.state[k], g.element(t.Elem)
		l.state[k] = g.do(ir.Add, before, x)
		g.storeElement(pick(g, l.state[k], before))
	})
}

func (g *generator) packing() {
	l, k := g.loop, g.variable(integer(i64, 0))
	l.once = append(l.once, func() {
		var arrays []*array
		var kept []value
		for range pick(g, 1, 1, 1, 2) {
			a := g.array(g.numberElem())
			a.needs(g.loopDepth(), 0)
			if arrays = append(arrays, a); g.loopDepth() == 1 && g.oneIn(3) { // in place
				kept = append(kept, g.offer(g.read(a, g.slot(a, g.along(a, 1, 0, false)))))
			} else {
				kept = append(kept, g.value(a.elem.Scalar()))
			}
		}
		g.onlyIf(g.value(boolean), func() {
			for i, a := range arrays {
				g.write(g.slot(a, l.state[k]), kept[i])
			}
			l.state[k] = g.doConst(ir.Add, l.state[k], 1)
		})
	})
}
