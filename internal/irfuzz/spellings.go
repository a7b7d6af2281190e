package irfuzz

import (
	"fmt"

	"github.com/weftsimd/weft/internal/ir"
)

// These are the ways in which a loop in lanes spells, on small elements, what instruction sets do in
// one go. Every choice in them is a little free, so that near misses are as common as hits.

// spellingFunction has one alone in its loop, where nothing else uses its operands.
func (g *generator) spellingFunction() {
	l := &lanesLoop{counter: value{"i", i64}}
	g.loop, l.trips = l, g.param("n", i64, "length", func(in *inputs) ir.Bits { return ir.Bits(in.trips) })
	g.region(ir.For, ".lanes", fmt.Sprintf(" %v = 0, %v ()", l.counter, l.trips), nil, func(fr *frame) {
		l.frame = fr
		fr.repeat = func() { g.line("continue %s()", fr.label) }
		g.spelling()
		fr.repeat()
	})
	g.line("return")
}

func (g *generator) spelling() {
	small := pick(g, ir.I8, ir.I16)
	g.oneOf(
		option{24, func() { g.storeElement(g.cutBack(small)) }},
		option{6, func() { g.storeElement(g.guarded(pick(g, small, g.intElem()))) }},
		option{4, func() { g.storeElement(g.recut(small)) }},
		option{2, func() { g.storeElement(g.quantised(small)) }},
		option{2, func() { g.storeElement(g.ownBit()) }},
		option{1, func() { g.storeElement(g.shared(g.numberElem())) }},
		option{1, func() {
			a := g.among(&g.loop.inputs, ir.I8)
			a.needs(0, 256)
			g.storeElement(g.read(a, g.slot(a, g.convert(ir.ZExt, ir.I64, g.element(ir.I8)))))
		}},
		option{1, func() {
			x := g.resize(pick(g, ir.ZExt, ir.SExt), g.intElem(), g.plain(small))
			left, right := g.swapped(x, g.setting(x.t))
			g.observe(g.do(g.comparison(x.t.Elem), left, right))
		}},
		option{2, g.storeInArms},
		option{1, g.bitmap},
		option{3, g.channels},
		option{3, func() { g.storeElement(g.neighbour(g.numberElem())) }},
		option{1, func() {
			a, t := g.among(&g.loop.inputs, ir.I8), pick(g, ir.I16, ir.I32, ir.I64).Scalar()
			first := g.along(a, 1+g.below(3), 0, false)
			a.needs(0, t.Size())
			last := g.slot(a, g.doConst(ir.Add, first, t.Size()-1))
			g.storeElement(g.define(t, "load %v %s safe %v", t, g.slot(a, first).place, last.inside))
		}},
		option{2, func() { g.storeElement(g.window(g.numberElem(), g.loop.counter, 1+g.below(2))) }},
	)
}

// plain loads the iteration's own element of an input.
func (g *generator) plain(e ir.Elem) value {
	a := g.among(&g.loop.inputs, e)
	return g.read(a, g.slot(a, g.along(a, 1, g.below(3), false)))
}

// setting returns a parameter that is as often small as not.
func (g *generator) setting(t ir.Type) value {
	return g.param("k", t, "", func(in *inputs) ir.Bits {
		return ir.Bits(t.Elem.Signed(in.lanes(t.Elem, 1)[0])>>in.IntN(t.Elem.Bits())) & t.Elem.Ones()
	})
}

// extendedOperands returns two values of a wider type than small, most often extended from it in one way.
func (g *generator) extendedOperands(small ir.Elem) (x, y value, extend ir.Op) {
	wide, extend := min(small+ir.Elem(1+g.below(3)), ir.I64), pick(g, ir.ZExt, ir.SExt)
	x = g.convert(extend, wide, g.plain(small))
	g.oneOf(
		option{8, func() { y = g.convert(extend, wide, g.plain(small)) }},
		option{1, func() { y = g.convert(pick(g, ir.ZExt, ir.SExt), wide, g.plain(pick(g, ir.I8, small))) }},
		option{1, func() { y = g.doConst(ir.Add, g.convert(extend, wide, g.plain(small)), pick(g, 1, -1)) }},
		option{2, func() { y = g.convert(extend, wide, g.setting(small.Scalar())) }},
		option{2, func() { y = g.setting(x.t) }},
		option{1, func() { y = g.constant(x.t) }},
		option{1, func() { y = g.do(ir.Sub, integer(x.t, 0), g.convert(extend, wide, g.plain(small))) }},
	)
	x, y = g.swapped(x, y)
	return x, y, extend
}

// limitsOf returns the least and greatest value that extending e gives or, at times, values near those.
func (g *generator) limitsOf(e ir.Elem, extend ir.Op) (least, most int) {
	least = when(extend == ir.SExt, -int(e.SignBit()))
	return least + pick(g, 0, 0, 0, 0, 1, -1, 16), least + int(e.Ones()) + pick(g, 0, 0, 0, 0, 1, -1, -20)
}

// cutBack computes in a wider type, and may round, clamp and narrow the result.
func (g *generator) cutBack(small ir.Elem) (r value) {
	x, y, extend := g.extendedOperands(pick(g, small, small, small, ir.I32))
	shift := func(x value, by, rounding int) value {
		return g.doConst(pick(g, ir.ShrS, ir.ShrS, ir.ShrU), g.doConst(ir.Add, x, rounding), by)
	}
	g.oneOf(
		option{4, func() { r = g.do(pick(g, ir.Add, ir.Sub), x, y) }},
		option{2, func() { r = shift(g.do(ir.Add, x, y), pick(g, 1, 1, 2), g.below(3)) }},
		option{1, func() { r = g.do(ir.Abs, pick(g, g.do(ir.Sub, x, y), x)) }},
		option{4, func() {
			by := pick(g, 1, 8, 15, 15, 16, 16, 17, 31, 32)
			r = shift(g.do(ir.Mul, x, y), by, pick(g, 0, 0, 1<<(by-1), 1))
			if g.oneIn(3) {
				r = g.do(pick(g, ir.Add, ir.Sub), g.resize(extend, r.t.Elem, g.plain(small)), r)
			}
		}},
	)
	least, most := g.limitsOf(small, extend)
	g.oneOf(
		option{4, func() {}},
		option{2, func() { r = g.doConst(ir.MinS, g.doConst(ir.MaxS, r, least), most) }},
		option{1, func() { r = g.doConst(pick(g, ir.MinU, ir.MinS), r, most) }},
		option{1, func() { r = g.doConst(pick(g, ir.MaxU, ir.MaxS), r, least) }},
		option{2, func() { r = g.clampByBranches(r, small, least, most) }},
	)
	return g.resize(extend, pick(g, small, small, r.t.Elem), r)
}

// clampByBranches returns early for each limit, as a helper does.
func (g *generator) clampByBranches(x value, to ir.Elem, least, most int) value {
	t := to.Scalar()
	return g.region(ir.Block, "", "", []ir.Type{t}, func(fr *frame) {
		give := func(v value) { g.line("break %s(%s)", fr.label, g.passing(nil, v)) }
		less := pick(g, ir.LtS, ir.LtS, ir.LeS, ir.LtU)
		g.branch(g.do(less, integer(x.t, most+g.below(5)/4), x), nil, func(*frame) { give(integer(t, most)) }, leave)
		g.branch(g.do(less, x, integer(x.t, least)), nil, func(*frame) { give(integer(t, least+g.below(5)/4)) }, leave)
		give(g.resize(ir.ZExt, to, x))
	})[0]
}

// guarded tests whether a sum or difference wraps.
func (g *generator) guarded(e ir.Elem) value {
	x, y := g.plain(e), g.plain(e)
	left, right := g.swapped(x, y)
	var yes, no value
	if g.oneIn(2) {
		yes, no = integer(x.t, pick(g, -1, -1, 0)), g.do(ir.Add, x, y)
		left = pick(g, no, g.do(ir.Sub, integer(x.t, -1), left))
	} else {
		wide, extend := pick(g, e, e, ir.I64), pick(g, ir.ZExt, ir.SExt)
		difference := func(x, y value) value {
			if g.oneIn(3) {
				return g.resize(extend, wide, g.do(ir.Sub, x, y))
			}
			return g.do(ir.Sub, g.resize(extend, wide, x), g.resize(extend, wide, y))
		}
		yes = difference(x, y)
		no = pick(g, integer(yes.t, 0), difference(y, x))
	}
	yes, no = g.swapped(yes, no)
	left, right = g.swapped(left, right)
	return g.do(ir.Select, g.do(pick(g, ir.LtU, ir.LeU, ir.LtU, ir.LtS, ir.LeS), left, right), yes, no)
}

// recut joins the fields of a record in a wide value, and takes a piece of that.
func (g *generator) recut(small ir.Elem) value {
	a, n, wide := g.among(&g.loop.inputs, small), 2+g.below(3), pick(g, ir.I32, ir.I32, ir.I64, ir.I16)
	width, isBigEndian := pick(g, small.Bits(), small.Bits(), 6), g.oneIn(2)
	all := integer(wide.Scalar(), 0)
	for k := range n {
		x := g.resize(ir.ZExt, wide, g.read(a, g.slot(a, g.along(a, n, k, false))))
		all = g.do(pick(g, ir.Or, ir.Or, ir.Or, ir.Xor), all, g.doConst(ir.Shl, x, width*(k+when(isBigEndian, n-1-2*k))))
	}
	if g.oneIn(3) {
		return all
	}
	all = g.doConst(ir.And, g.doConst(ir.ShrU, all, g.below(wide.Bits())), pick(g, 63, 255, 256, -1))
	return g.resize(ir.ZExt, pick(g, small, wide), all)
}

// quantised converts a float that it has clamped, or clamps what it has converted.
func (g *generator) quantised(small ir.Elem) value {
	x := g.settled(g.plain(g.floatElem()))
	number := func(c float64) value { return literal(x.t, x.t.Elem.FromFloat(c)) }
	limit := func(c float64, ops ...ir.Op) {
		left, right := g.swapped(x, number(c))
		x = g.do(pick(g, ops...), left, right)
	}
	clamp := func(least, most float64) {
		limit(least, ir.FMax, ir.FGreater)
		limit(most, ir.FMin, ir.FLesser)
	}
	least, most := g.limitsOf(small, pick(g, ir.ZExt, ir.SExt))
	if g.oneIn(3) {
		clamp(-1e12, 1e12)
		return g.resize(ir.ZExt, g.intElem(), g.doConst(ir.MaxS, g.doConst(ir.MinS, g.define(i64, "ftoi.fast i64 %v", x), most), least))
	}
	clamp(float64(least)/4, float64(most)/4)
	x = g.do(ir.FAdd, g.do(ir.FMul, x, number(pick(g, 4.0, 4, -4, 5))), number(pick(g, 0, 0.5, 1)))
	if g.oneIn(2) {
		x = g.do(pick(g, ir.Floor, ir.Ceil, ir.Trunc, ir.RoundEven), x)
	}
	return g.convert(ir.Narrow, small, g.define(i64, "ftoi.fast i64 %v", x))
}

// nearCounter returns the counter, or that plus a little.
func (g *generator) nearCounter(a *array) value {
	a.needs(4, 40)
	if g.oneIn(2) {
		return g.loop.counter
	}
	return g.do(ir.Add, g.loop.counter, g.doConst(ir.And, g.setting(i64), 7))
}

// shared loads an element that neighbouring iterations load too.
func (g *generator) shared(e ir.Elem) value {
	a, shift := g.among(&g.loop.inputs, e), 1+g.below(4)
	index := g.nearCounter(a)
	g.oneOf(
		option{2, func() { index = g.doConst(ir.ShrU, index, shift) }},
		option{1, func() { index = g.doConst(ir.DivS, index, 1<<shift) }},
		option{1, func() { index = g.doConst(ir.And, index, -1<<shift) }},
		option{1, func() { index = g.doConst(ir.Or, index, 1<<min(shift, 2)-1) }},
	)
	return g.read(a, g.slot(a, g.do(ir.Add, g.doConst(ir.Mul, index, pick(g, 1, 1, 2, 3, 4)), g.doConst(ir.And, g.setting(i64), 3))))
}

// ownBit reads the iteration's bit of a bitmap.
func (g *generator) ownBit() value {
	a := g.among(&g.loop.inputs, g.intElem())
	j, width := g.nearCounter(a), a.elem.Bits()
	word := g.resize(pick(g, ir.ZExt, ir.SExt), pick(g, a.elem, a.elem, g.intElem()), g.read(a, g.slot(a, g.doConst(ir.DivU, j, width))))
	count := g.resize(ir.ZExt, word.t.Elem, g.doConst(ir.And, j, pick(g, width-1, width-1, width-1, 7)))
	bit := g.doConst(ir.And, g.do(pick(g, ir.ShrU, ir.ShrS), word, count), pick(g, 1, 1, 1, 3))
	if g.oneIn(2) {
		bit = g.do(ir.And, word, g.do(ir.Shl, integer(word.t, 1), count))
	}
	if g.oneIn(4) {
		return bit
	}
	x := g.plain(g.numberElem())
	return g.do(ir.Select, g.doConst(pick(g, ir.Eq, ir.Ne), bit, g.below(5)/4), x, g.operand(x.t))
}

// storeInArms writes the same elements on both sides of a branch, or before it and on one.
func (g *generator) storeInArms() {
	a, n := g.array(g.numberElem()), 1+g.below(2)
	store := func() {
		for field, x := range g.values([]ir.Type{a.elem.Scalar(), a.elem.Scalar()}[:n]) {
			g.write(g.slot(a, g.along(a, n, (field+g.below(8)/7)%n, false)), x)
		}
	}
	arm := func(fr *frame) {
		if !g.oneIn(6) {
			store()
		}
		fr.leave()
	}
	if g.oneIn(3) {
		store()
	}
	g.branch(g.value(boolean), nil, arm, func(fr *frame) {
		if g.oneIn(2) {
			g.branch(g.value(boolean), nil, arm, arm)
			fr.leave()
		} else {
			arm(fr)
		}
	})
}

// sumOfSums adds up the versions of a running sum, as a checksum does.
func (g *generator) sumOfSums() {
	l, t := g.loop, g.intElem().Scalar()
	inner, outer := g.variable(g.operand(t)), g.variable(g.operand(t))
	l.atTop = append(l.atTop, func() {
		before := l.state[inner]
		l.state[inner] = g.do(ir.Add, before, g.resize(pick(g, ir.ZExt, ir.SExt), t.Elem, g.plain(g.intElem())))
		l.state[outer] = g.do(pick(g, ir.Add, ir.Sub), l.state[outer], pick(g, before, l.state[inner]))
	})
}

// wordOfBits gives each iteration a bit of one variable.
func (g *generator) wordOfBits() {
	l, t := g.loop, g.intElem().Scalar()
	k := g.variable(g.operand(t))
	l.atTop = append(l.atTop, func() {
		op, bit := pick(g, ir.Or, ir.Xor, ir.Add, ir.Sub), g.do(ir.Shl, integer(t, 1), g.resize(ir.ZExt, t.Elem, l.counter))
		g.onlyIf(g.value(boolean), func() { l.state[k] = g.do(op, l.state[k], bit) })
	})
}

// window sums elements around first in that many nested loops, whose pitches may be anything.
func (g *generator) window(e ir.Elem, first value, depth int) value {
	if depth == 0 {
		a := g.among(&g.loop.inputs, e)
		a.needs(1, 60)
		return g.read(a, g.slot(a, first))
	}
	small := func() value { return g.doConst(ir.And, g.setting(i64), 3) }
	from, to := pick(g, integer(i64, 0), small()), g.doConst(ir.Add, small(), 2)
	pitch := pick(g, small(), integer(i64, 1), integer(i64, 1), g.setting(i64))
	k, t := g.declare(i64)[0], e.Scalar()
	params, list := g.carry([]value{integer(t, 0)})
	return g.region(ir.For, "", fmt.Sprintf(" %v = %v, %v %s", k, from, to, list), []ir.Type{t}, func(fr *frame) {
		g.enter(params)
		sum := g.add(params[0], g.window(e, g.do(ir.Add, first, g.do(ir.Mul, k, pitch)), depth-1))
		g.line("continue %s(%s)", fr.label, g.passing(nil, sum))
	})[0]
}

// channels computes most fields of a record in one way, from the fields of others.
func (g *generator) channels() {
	e, n := g.numberElem(), pick(g, 2, 3, 4, 4, 8, 9, 16)
	out, wide, ops := g.array(e), e, floatOps[:4]
	if e.IsInt() {
		wide, ops = max(e, g.intElem()), append([]ir.Op{ir.MinU, ir.DivU}, commonInts...)
	}
	type step struct {
		op    ir.Op
		other func(field int) value
	}
	loader := func() func(field int) value {
		a, fields, which := pick(g, g.among(&g.loop.inputs, e), out), n, pick(g, 0, 0, 1, 2)
		if a != out && g.oneIn(4) {
			fields = 2 + g.below(7)
		}
		loaded := make([]value, fields)
		for k := range loaded {
			if loaded[k] = g.read(a, g.slot(a, g.along(a, fields, k, false))); e.IsInt() {
				loaded[k] = g.convert(ir.ZExt, wide, loaded[k])
			}
		}
		return func(field int) value { return loaded[[]int{field, n - 1, n - 1 - field}[which]%fields] }
	}
	first, common := loader(), g.value(wide.Scalar())
	var steps []step
	g.repeat(1, 3, func() {
		same, fresh := func(int) value { return common }, func(int) value { return g.constant(common.t) }
		steps = append(steps, step{pick(g, ops...), pick(g, loader(), same, fresh)})
	})
	for field := range n {
		x := first(field)
		for _, s := range steps[:len(steps)-when(field == n-1 && len(steps) > 0, g.below(2))] {
			x = g.do(s.op, x, s.other(field))
		}
		g.write(g.slot(out, g.along(out, n, field, false)), g.convert(ir.Narrow, e, x))
	}
}

// neighbour loads an element near the iteration's own, and treats the borders as a stencil does.
func (g *generator) neighbour(e ir.Elem) value {
	a, n := g.among(&g.loop.inputs, e), g.loop.trips
	a.needs(1, 8)
	zero, last := integer(i64, pick(g, 0, 0, 1)), g.doConst(ir.Sub, n, pick(g, 1, 1, 0))
	j := g.doConst(ir.Add, pick(g, g.loop.counter, g.loop.counter, g.do(ir.Sub, last, g.loop.counter)), g.below(7)-3)
	g.oneOf(
		option{2, func() { j = g.do(ir.MinS, g.do(ir.MaxS, j, zero), last) }},
		option{1, func() { j = g.do(ir.Abs, j) }},
		option{2, func() {
			j = g.do(ir.Select, g.do(pick(g, ir.LtS, ir.LeS), j, zero), g.doConst(ir.And, j, 3), j)
			left, right := g.swapped(j, last)
			j = g.do(ir.Select, g.do(pick(g, ir.LtS, ir.LeS, ir.Eq, ir.Ne), left, right), j, zero)
		}},
		option{2, func() {
			j = g.region(ir.Block, "", "", []ir.Type{i64}, func(fr *frame) {
				give := func(v value) func(*frame) {
					return func(*frame) { g.line("break %s(%s)", fr.label, g.passing(nil, v)) }
				}
				g.branch(g.do(ir.LtS, j, zero), nil, give(zero), leave)
				g.branch(g.do(pick(g, ir.LtS, ir.LeS), j, n), nil, give(j), leave)
				give(last)(fr)
			})[0]
		}},
	)
	return g.read(a, g.slot(a, j))
}
