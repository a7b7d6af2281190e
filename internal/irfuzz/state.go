package irfuzz

import "github.com/weftsimd/weft/internal/ir"

// The forms in which the iterations of a loop in lanes pass values on.

func (g *generator) addState() {
	g.oneOf(
		option{5, g.reduction},
		option{2, g.widenedSum},
		option{1, g.floatSum},
		option{4, g.argExtreme},
		option{1, g.latch},
		option{2, g.lastValue},
		option{1, g.evenCounter},
		option{1, g.runningSum},
		option{1, g.sumOfSums},
		option{1, g.wordOfBits},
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
	k, op := g.variable(g.operand(wide.Scalar())), pick(g, ir.Add, g.reducer(wide))
	l.updates = append(l.updates, func() {
		term := func() value { return g.convert(pick(g, ir.ZExt, ir.SExt), wide, g.value(narrow)) }
		x := term()
		g.oneOf(
			option{1, func() {}},
			option{1, func() { x = g.do(ir.Mul, x, term()) }},
			option{1, func() { x = g.do(ir.Abs, g.do(ir.Sub, x, term())) }},
			option{1, func() { x = g.convert(ir.ZExt, wide, g.do(ir.PopCount, g.value(narrow))) }},
		)
		l.state[k] = g.do(op, l.state[k], x)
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

// argExtreme keeps the least or greatest value, and what went with it, in one of many spellings.
func (g *generator) argExtreme() {
	l, t := g.loop, g.numberElem().Scalar()
	test, greatest, negated := pick(g, ir.LtS, ir.LtU), g.oneIn(2), g.oneIn(4)
	if t.Elem.IsFloat() {
		test = ir.FLt
	}
	test += ir.Op(g.below(2)) // < or <=
	best := g.variable(g.operand(t))
	g.repeat(2, 2, func() { g.variable(g.operand(pick(g, i64, ir.I32.Scalar(), boolean, g.anyType()))) })
	end := len(l.state)
	update := func() {
		next := []value{g.varying(t)}
		for _, old := range l.state[best+1 : end] {
			switch {
			case old.t == boolean:
				next = append(next, integer(boolean, 1))
			case old.t.Elem.IsInt() && !g.oneIn(3):
				next = append(next, g.convert(ir.Narrow, old.t.Elem, l.counter))
			default:
				next = append(next, g.value(old.t))
			}
		}
		left, right := next[0], l.state[best]
		if greatest {
			left, right = right, left
		}
		better := g.do(test, left, right)
		if negated {
			better = g.doConst(ir.Xor, better, 1)
		}
		if g.oneIn(4) {
			better = g.do(ir.And, better, g.value(boolean))
		}
		if !g.oneIn(3) {
			g.onlyIf(better, func() { copy(l.state[best:], next) })
			return
		}
		for k, x := range next {
			l.state[best+k] = g.do(ir.Select, better, x, l.state[best+k])
		}
	}
	if g.oneIn(3) {
		l.updates = append(l.updates, update)
	} else {
		l.once = append(l.once, update)
	}
}

// latch is a flag that iterations read, and that stays up once one has raised it.
func (g *generator) latch() {
	l, k := g.loop, g.variable(g.operand(boolean))
	l.atTop = append(l.atTop, func() {
		before, raise := l.state[k], g.rarely()
		l.state[k] = g.do(ir.Or, before, raise)
		g.keep(pick(g, before, l.state[k]))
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
		add := func() { l.state[k] = g.do(pick(g, ir.Add, ir.Sub), before, x) }
		if g.oneIn(3) {
			g.onlyIf(g.value(boolean), add)
		} else {
			add()
		}
		sum := pick(g, l.state[k], before)
		if g.oneIn(3) {
			g.leaveIf(g.doConst(ir.Eq, g.doConst(ir.And, sum, 63), 21))
		} else {
			g.storeElement(sum)
		}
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
			if l.state[k] = g.doConst(ir.Add, l.state[k], 1); g.oneIn(5) {
				g.leaveIf(g.doConst(ir.Eq, l.state[k], 1+g.below(40)))
			}
		})
	})
}
