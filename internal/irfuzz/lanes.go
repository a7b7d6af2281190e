package irfuzz

import (
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A lanesLoop is the marked loop of a program. It keeps to what the vectoriser promises to take:
// iterations touch their own elements, and pass on only its state, in the forms below.
type lanesLoop struct {
	frame                   *frame // nil outside the loop
	counter, trips          value
	arrays, inputs, outputs []*array // all, and those that are shared between statements

	// The state is in no pool, so only its own updates read it. They are statements; those of
	// atTop run first in every iteration, and each of once is written at most once.
	state                []value
	updates, once, atTop []func()

	strays  int // how many more times it may break those rules
	strayed bool
}

// stray reports whether to do what the vectoriser need not take. It may then refuse the loop, but
// must still not get it wrong, and near misses of its patterns are where it would.
func (g *generator) stray() bool {
	if !g.inLanes() || g.loop.strays == 0 || !g.oneIn(2) {
		return false
	}
	g.loop.strays--
	g.loop.strayed = true
	return true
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
	g.loop, l.strays = l, pick(g, 0, 0, 0, 1, 2)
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
			if len(l.outputs) == 0 && (len(l.state) == 0 || g.oneIn(2)) { // or the loop may well be dead
				g.storeElement(g.varying(g.numberElem().Scalar()))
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
		option{when(direct, 3), g.spelling},
		option{1, g.fields},
		option{1, g.readBack},
		option{when(direct, 1), g.flagCell},
		option{when(len(l.state) > 0 && l.strays > 0, 6), g.meddle},
		option{1, g.privateArray},
		option{when(direct, 1), g.cell},
		option{when(direct, 1), g.readAhead},
		option{when(direct, 1), g.bitmap},
		option{when(len(g.frames) < maxNesting, 1), g.row},
	)
}

// meddle reads the state, or changes it, in no particular way.
func (g *generator) meddle() {
	if !g.stray() {
		return
	}
	k := g.below(len(g.loop.state))
	x := g.offer(g.loop.state[k])
	g.oneOf(
		option{2, func() { g.keep(g.compute(x.t)) }},
		option{when(x.t.Elem != ir.Bool, 2), func() { g.leaveIf(g.do(g.comparison(x.t.Elem), g.operand(x.t), x)) }},
		option{when(!x.t.Elem.IsFloat(), 2), func() { // a fast sum must stay exact
			y := g.operand(x.t)
			g.loop.state[k] = g.do(g.reducer(x.t.Elem), x, y)
		}},
		option{when(!x.t.Elem.IsFloat(), 2), func() {
			y := g.value(x.t)
			g.loop.state[k] = y
		}},
	)
}

func (g *generator) leaveIf(cond value) { g.branch(cond, nil, func(*frame) { g.ret() }, leave) }
