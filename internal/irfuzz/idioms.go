package irfuzz

import "github.com/weftsimd/weft/internal/ir"

// Chance alone seldom spells what the compiler looks for. These are its patterns and, as often,
// their near misses.

func (g *generator) idiom(t ir.Type) (v value) {
	e := t.Elem
	g.oneOf(
		option{when(e != ir.Bool, 3), func() { v = g.extreme(t) }},
		option{when(e.IsInt(), 1), func() { v = g.magnitude(t) }},
		option{when(e.IsInt() && e < ir.I64, 5), func() { v = g.widened(t) }},
		option{when(e.IsInt() || e == ir.Bool, 3), func() { v = g.tangle(t) }},
		option{when(e == ir.F32, 3), func() { v = g.throughFloat64(t) }},
		option{when(e == ir.Bool, 2), func() { v = g.rangeTest(t) }},
		option{when(e == ir.Bool, 2), func() { v = g.testOfResult(t) }},
		option{1, func() { v = g.nestedSelects(t) }},
	)
	return v
}

// nearby returns a constant, and one that is the same or next to it.
func (g *generator) nearby(t ir.Type) (c, near value) {
	x := edgy(t.Elem, g.below)
	return literal(t, x), literal(t, x+pick[ir.Bits](g, 0, 0, 1, ir.I64.Ones()))
}

func (g *generator) swapped(x, y value) (value, value) {
	if g.oneIn(2) {
		return y, x
	}
	return x, y
}

func (g *generator) extreme(t ir.Type) value {
	x, y := g.value(t), g.value(t)
	chosen := y
	if g.oneIn(2) {
		y, chosen = g.nearby(t)
	}
	left, right := g.swapped(x, y)
	yes, no := g.swapped(x, chosen)
	return g.do(ir.Select, g.do(g.comparison(t.Elem), left, right), yes, no)
}

func (g *generator) magnitude(t ir.Type) value {
	x := g.value(t)
	left, right := g.swapped(x, integer(t, pick(g, 0, 0, -1, 1)))
	yes, no := g.swapped(g.do(ir.Sub, integer(t, 0), x), x)
	return g.do(ir.Select, g.do(pick(g, ir.LtS, ir.LeS), left, right), yes, no)
}

// widened computes in a wider type, and then rounds, shifts or clamps on the way back.
func (g *generator) widened(t ir.Type) value {
	e, extend := t.Elem, pick(g, ir.ZExt, ir.SExt)
	wide := min(e+ir.Elem(1+g.below(3)), ir.I64)
	x := g.convert(extend, wide, g.value(t))
	if g.oneIn(8) {
		extend = pick(g, ir.ZExt, ir.SExt)
	}
	r := g.do(pick(g, ir.Add, ir.Sub, ir.Mul), x, g.convert(extend, wide, g.operand(t)))
	least := ir.Bits(0)
	if extend == ir.SExt {
		least = -e.SignBit()
	}
	most := least + e.Ones()
	g.oneOf(
		option{2, func() { r = g.do(ir.MinS, g.do(ir.MaxS, r, literal(r.t, least)), literal(r.t, most)) }},
		option{1, func() { r = g.do(pick(g, ir.MinU, ir.MinS), r, literal(r.t, most-ir.Bits(g.below(2)))) }},
		option{1, func() { r = g.do(ir.MaxS, r, literal(r.t, least)) }},
		option{2, func() {
			r = g.doConst(pick(g, ir.ShrU, ir.ShrS), g.doConst(ir.Add, r, pick(g, 1, 0, 128)), pick(g, 1, e.Bits(), 8, e.Bits()-1))
		}},
		option{1, func() { r = g.doConst(pick(g, ir.DivU, ir.DivS), r, pick(g, 255, 3, 2)) }},
		option{1, func() { r = g.do(ir.Abs, r) }},
	)
	return g.convert(ir.Narrow, e, r)
}

// tangle applies a few ops to two values and their own results, which is where identities arise.
func (g *generator) tangle(t ir.Type) value {
	ops := logicOps
	if t.Elem != ir.Bool {
		ops = pick(g, []ir.Op{ir.Add, ir.Sub}, logicOps, commonInts, opsFrom(ir.Shl, ir.MaxU))
	}
	terms := []value{g.value(t), g.value(t), integer(t, pick(g, -1, 0)), g.constant(t)}
	for range 2 + g.below(3) {
		x, y := g.swapped(terms[len(terms)-1-g.below(2)], pick(g, terms...))
		terms = append(terms, g.do(pick(g, ops...), x, y))
	}
	return terms[len(terms)-1]
}

func (g *generator) throughFloat64(t ir.Type) value {
	wide := func() (x value) {
		g.oneOf(
			option{4, func() { x = g.convert(ir.FConv, ir.F64, g.value(t)) }},
			option{1, func() { x = g.constant(t.Of(ir.F64)) }},
			option{1, func() { x = g.convert(ir.IToF, ir.F64, g.narrowRange(t.Of(ir.I32))) }},
		)
		return x
	}
	x := wide()
	for range 1 + g.below(2) {
		op, args := pick(g, floatOps...), []value{x}
		for len(args) < op.Arity() {
			args = append(args, wide())
		}
		x = g.do(op, args...)
	}
	return g.convert(ir.FConv, ir.F32, x)
}

func (g *generator) rangeTest(t ir.Type) value {
	x := g.value(t.Of(g.intElem()))
	op := g.comparison(x.t.Elem)
	return g.do(pick(g, ir.And, ir.And, ir.Or), g.do(op, g.constant(x.t), x), g.do(op, x, g.constant(x.t)))
}

// testOfResult compares the result of an op with zero, or with one of its operands.
func (g *generator) testOfResult(t ir.Type) value {
	x := g.value(t.Of(g.intElem()))
	r := g.do(pick(g, ir.And, ir.RemU, ir.RemS, ir.Add, ir.Sub), x, g.operand(x.t))
	left, right := g.swapped(r, pick(g, integer(x.t, 0), integer(x.t, 0), x))
	return g.do(pick(g, ir.Eq, ir.Ne, g.comparison(x.t.Elem)), left, right)
}

func (g *generator) nestedSelects(t ir.Type) value {
	c, x, y := g.value(t.Of(ir.Bool)), g.operand(t), g.operand(t)
	inner := g.do(ir.Select, c, x, y)
	if g.oneIn(2) {
		c = g.do(pick(g, logicOps...), c, g.value(c.t))
	}
	yes, no := g.swapped(inner, pick(g, x, y, g.constant(t)))
	return g.do(ir.Select, c, yes, no)
}
