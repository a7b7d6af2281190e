package irfuzz

import (
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// The ways in which a loop in lanes writes memory, other than to its own elements. Each has an array to itself.

func (g *generator) scatter() {
	a := g.array(g.numberElem())
	x := g.value(a.elem.Scalar())
	g.write(g.anywhere(a), x)
}

func (g *generator) histogram() {
	a, bins := g.array(g.numberElem()), pick(g, 4, 64)
	a.needs(0, bins)
	weight := g.operand(a.elem.Scalar())
	s := g.slot(a, g.convert(ir.ZExt, ir.I64, g.doConst(ir.And, g.varying(g.intElem().Scalar()), bins-1)))
	g.write(s, g.add(g.read(a, s), weight))
}

// fields writes every field of an element, as a struct is.
func (g *generator) fields() {
	a, n := g.array(g.numberElem()), 2+g.below(3)
	for field, x := range g.values(slices.Repeat([]ir.Type{a.elem.Scalar()}, n)) {
		g.write(g.slot(a, g.along(a, n, field, false)), x)
	}
}

// privateArray writes and reads an array that belongs to one iteration.
func (g *generator) privateArray() {
	const length = 4
	t := g.numberElem().Scalar()
	a := g.fixedArray(t.Elem, length, func(size int) value {
		local := g.define(pointer, "local %d", size)
		whole := g.define(pointer, "span %v, 0, %d", local, size)
		for at := 0; at < size; at += t.Size() {
			g.line("store %v[%d], %v", whole, at, g.existing(t))
		}
		return local
	})
	g.line("store %s, %v", g.place(a, g.doConst(ir.And, g.value(i64), length-1)), g.value(t))
	g.keep(g.define(t, "load %v %s safe true", t, g.place(a, g.doConst(ir.And, g.value(i64), length-1))))
}

// cell reduces into, or stores to, one place in memory.
func (g *generator) cell() {
	a := g.array(g.numberElem())
	a.needs(0, 1)
	x, s := g.value(a.elem.Scalar()), g.slot(a, integer(i64, 0))
	if g.oneIn(2) {
		x = g.do(g.reducer(a.elem), g.read(a, s), x)
	}
	g.write(s, x)
}

func (g *generator) readAhead() {
	a := g.array(g.numberElem())
	x := g.offer(g.read(a, g.slot(a, g.along(a, 1, pick(g, 1, 2, 9), false))))
	x = g.add(x, g.value(x.t))
	g.write(g.slot(a, g.along(a, 1, 0, false)), x)
}

// bitmap sets bit i of an array of words.
func (g *generator) bitmap() {
	a := g.array(g.intElem())
	i := g.nearCounter(a)
	g.onlyIf(g.value(boolean), func() {
		s := g.slot(a, g.doConst(ir.DivS, i, a.elem.Bits()))
		count := g.convert(ir.Narrow, a.elem, g.doConst(ir.RemS, i, a.elem.Bits()))
		g.write(s, g.do(ir.Or, g.read(a, s), g.do(ir.Shl, integer(count.t, 1), count)))
	})
}

// row fills this iteration's row of a matrix in an inner loop.
func (g *generator) row() {
	a, width, column := g.array(g.numberElem()), 2+g.below(3), g.declare(i64)[0]
	params, list := g.carry(nil)
	g.region(ir.For, "", fmt.Sprintf(" %v = 0, %d %s", column, width, list), nil, func(fr *frame) {
		g.enter(params)
		fr.index = g.offer(column)
		x := g.value(a.elem.Scalar())
		g.write(g.slot(a, g.do(ir.Add, g.along(a, width, 0, false), column)), x)
		g.line("continue %s(%s)", fr.label, g.passing(nil))
	})
}

// readBack stores an element, and may leave the loop on what it then finds there.
func (g *generator) readBack() {
	a, s := g.own(g.intElem())
	g.onlyIf(g.operand(boolean), func() { g.write(s, g.value(a.elem.Scalar())) })
	g.leaveIf(g.doConst(ir.Eq, g.doConst(ir.And, g.offer(g.read(a, s)), 127), 40))
}

// flagCell raises a Bool that is kept in a byte.
func (g *generator) flagCell() {
	a := g.array(ir.I8)
	a.needs(0, 1)
	s, raise, one := g.slot(a, integer(i64, 0)), g.rarely(), integer(ir.I8.Scalar(), 1)
	if g.oneIn(2) {
		g.onlyIf(raise, func() { g.write(s, one) })
		return
	}
	g.write(s, g.do(ir.Select, g.do(ir.Or, g.doConst(ir.Ne, g.read(a, s), 0), raise), one, integer(one.t, 0)))
}
