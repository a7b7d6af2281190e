package irfuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// A frame is an open region.
type frame struct {
	label string
	op    ir.Op
	index value // its counter, if that goes from 0 to at most 3
	// Each writes a jump to the region, and is nil while there may be none.
	leave, repeat func()
}

const maxNesting = 4

// body writes about that many statements, observes what they left, and ends with end.
func (g *generator) body(statements int, end func()) {
	pool, owed := len(g.pool), len(g.owed)
	g.statements(statements)
	g.settle(owed)
	end()
	g.pool = g.pool[:pool]
}

func (g *generator) statements(mean int) {
	g.repeat(mean, 3*mean, func() {
		if !g.isFull() {
			g.statement()
		}
	})
}

// settle observes all but the first n of the values that are owed.
func (g *generator) settle(n int) {
	for len(g.owed) > n {
		v := g.owed[len(g.owed)-1]
		g.owed = g.owed[:len(g.owed)-1]
		g.observe(v)
	}
}

// keep makes values visible, and live until their body ends.
func (g *generator) keep(values ...value) {
	g.pool, g.owed = append(g.pool, values...), append(g.owed, values...)
}

func (g *generator) statement() {
	nests, plain := len(g.frames) < maxNesting, g.loop == nil
	g.oneOf(
		option{6, func() { g.observe(g.offer(g.compute(g.anyType()))) }},
		option{2, func() { g.keep(g.compute(g.anyType())) }},
		option{when(plain, 1), g.pressure},
		option{when(plain, 4), g.store},
		option{when(plain, 1), g.pointerStatement},
		option{when(g.inLanes(), 8), g.lanesStatement},
		option{1, g.check},
		option{when(nests, 3), g.ifElse},
		option{when(nests, 3), g.jumpIf},
		option{when(nests, 1), g.block},
		option{when(nests && g.loopDepth() < 3, 1), g.whileLoop},
		option{when(nests && g.loopDepth() < 3, 1), g.countedLoop},
	)
}

func (g *generator) loopDepth() (n int) {
	for _, fr := range g.frames {
		n += when(fr.op.IsLoop(), 1)
	}
	return n
}

func (g *generator) counters() (indexes []value) {
	for _, fr := range g.frames {
		if fr.index.text != "" {
			indexes = append(indexes, fr.index)
		}
	}
	return indexes
}

// pressure keeps more values alive than there are registers.
func (g *generator) pressure() {
	t := g.anyType()
	g.depth += maxDepth
	g.repeat(12, 24, func() { g.keep(g.compute(t)) })
	g.depth -= maxDepth
}

// rarely returns a condition that is seldom true.
func (g *generator) rarely() value {
	if g.inLanes() && g.oneIn(2) {
		return g.doConst(ir.Eq, g.loop.counter, g.below(100))
	}
	x := g.value(g.intElem().Scalar())
	return g.doConst(ir.Eq, g.doConst(ir.And, x, 127), 17+g.below(64))
}

func (g *generator) check() {
	g.line("check %v, %v, %v, %d", g.doConst(ir.Xor, g.rarely(), 1), g.existing(i64), g.existing(i64), 1+g.below(3))
}

// Every jump within a loop in lanes also passes that loop's state, as a front end's variables would be.

func (g *generator) passing(types []ir.Type, first ...value) string {
	return join(slices.Concat(first, g.values(types), g.state()))
}

func (g *generator) someTypes() (types []ir.Type) {
	g.repeat(1, 3, func() {
		if t := g.anyType(); g.loop == nil && g.oneIn(10) {
			types = append(types, pointer)
		} else {
			types = append(types, t)
		}
	})
	return types
}

// region writes a region with results of these types, which it returns. The header follows the label.
func (g *generator) region(op ir.Op, flag, header string, types []ir.Type, contents func(*frame)) []value {
	fr := &frame{label: g.name("L"), op: op}
	if !op.IsCounted() {
		fr.leave = func() { g.line("break %s(%s)", fr.label, g.passing(types)) }
	}
	results, names := g.declare(slices.Concat(types, typesOf(g.state()))...), ""
	if len(results) > 0 {
		names = join(results) + " = "
	}
	g.line("%s%v%s %s%s {", names, op, flag, fr.label, header)
	pool := len(g.pool)
	g.frames = append(g.frames, fr)
	contents(fr)
	g.frames, g.pool = g.frames[:len(g.frames)-1], g.pool[:pool]
	g.line("}")
	g.setState(results[len(types):])
	return results[:len(types)]
}

// branch writes an If. Each arm ends with a jump.
func (g *generator) branch(cond value, types []ir.Type, then, otherwise func(*frame)) []value {
	return g.region(ir.If, pick(g, "", "", "", "", ".likely", ".unlikely"), " "+cond.text, types, func(fr *frame) {
		state, pool := g.state(), len(g.pool)
		then(fr)
		g.setState(state)
		g.pool = g.pool[:pool]
		g.lines = append(g.lines, strings.Repeat("\t", len(g.frames))+"} else {")
		otherwise(fr)
	})
}

func leave(fr *frame) { fr.leave() }

func (g *generator) ifElse() {
	arm := func(fr *frame) { g.body(1, fr.leave) }
	g.keep(g.branch(g.value(boolean), g.someTypes(), arm, arm)...)
}

func (g *generator) block() {
	g.keep(g.region(ir.Block, "", "", g.someTypes(), func(fr *frame) { g.body(3, fr.leave) })...)
}

func (g *generator) ret() { g.line("return %s", g.passing(g.results[:len(g.results)-len(g.state())])) }

// jumpIf may leave or repeat any open region, or return.
func (g *generator) jumpIf() {
	var near, far []func()
	for _, fr := range g.frames {
		if g.inLanes() && fr == g.loop.frame {
			near, far = nil, near
		}
		for _, jump := range []func(){fr.leave, fr.repeat} {
			if jump != nil {
				near = append(near, jump)
			}
		}
	}
	far = append(far, g.ret)
	var cond value
	var jump func()
	if len(near) == 0 || g.oneIn(4) {
		cond, jump = g.rarely(), pick(g, far...)
	} else {
		cond, jump = g.value(boolean), pick(g, near...)
	}
	away := func(*frame) { g.body(1, jump) }
	if g.oneIn(4) {
		g.branch(g.doConst(ir.Xor, cond, 1), nil, leave, away)
	} else {
		g.branch(cond, nil, away, leave)
	}
}

// carry declares the parameters of a loop, and returns them with the list that gives them their first values.
// Those for the state are last.
func (g *generator) carry(first []value) (params []value, list string) {
	first = append(first, g.state()...)
	params = g.declare(typesOf(first)...)
	pairs := make([]string, len(params))
	for i, p := range params {
		pairs[i] = fmt.Sprint(p, " = ", first[i])
	}
	return params, "(" + strings.Join(pairs, ", ") + ")"
}

func (g *generator) enter(params []value) {
	own := len(params) - len(g.state())
	g.pool = append(g.pool, params[:own]...)
	g.setState(params[own:])
}

// few returns a small number of trips.
func (g *generator) few(t ir.Type) value {
	if g.oneIn(3) {
		return integer(t, g.below(5))
	}
	return g.doConst(ir.And, g.value(t), 3)
}

// whileLoop writes a Loop that a count ends, whatever else does, with its test at the top or the bottom.
func (g *generator) whileLoop() {
	counting, types := g.intElem().Scalar(), g.someTypes()
	start, limit, step := integer(counting, 0), g.few(counting), 1
	if g.oneIn(2) {
		start, limit, step = limit, start, -1
	}
	params, list := g.carry(append([]value{start}, g.values(types)...))
	g.keep(g.region(ir.Loop, "", list, g.someTypes(), func(fr *frame) {
		g.enter(params)
		owed := len(g.owed)
		g.statements(1)
		g.settle(owed)
		next, atTop := g.doConst(ir.Add, params[0], step), g.oneIn(2)
		left, right := limit, next
		if atTop {
			right = params[0]
		}
		if step < 0 {
			left, right = right, left
		}
		exit := fr.leave
		g.branch(g.do(ir.LeS, left, right), nil, func(*frame) { exit() }, leave)
		fr.repeat = func() { g.line("continue %s(%s)", fr.label, g.passing(types, next)) }
		g.body(when(atTop, 2), fr.repeat)
	})...)
}

func (g *generator) countedLoop() {
	types, counter := g.someTypes(), g.declare(i64)[0]
	from, to := integer(i64, pick(g, 0, 0, 1, -2)), g.few(i64)
	if g.oneIn(6) {
		from = g.value(i64)
		to = g.do(ir.Add, from, to)
	}
	params, list := g.carry(g.values(types))
	g.keep(g.region(ir.For, "", fmt.Sprintf(" %v = %v, %v %s", counter, from, to, list), types, func(fr *frame) {
		g.enter(params)
		if g.offer(counter); from.text == "0" {
			fr.index = counter
		}
		fr.repeat = func() { g.line("continue %s(%s)", fr.label, g.passing(types)) }
		g.body(2, fr.repeat)
	})...)
}
