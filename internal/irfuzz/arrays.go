package irfuzz

import (
	"fmt"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
)

// An array is a slice as a front end would present it: a pointer, a length, and a check at each access.
// It is only ever read as its own element, so it may hold any NaN.
type array struct {
	elem            ir.Elem
	pointer, length value
	perTrip, extra  int   // it needs perTrip elements for each iteration, and that many more
	first           value // if it has been resliced, how many elements lie between pointer and it

	// The stores of one iteration go to the stride elements that start at stride*i, or at
	// stride*(n-1-i). A stride of zero means that the array is not written that way.
	stride   int
	reversed bool
}

const trapIndex = 9

// array declares one, unless it strays to one that is in use. At run time it may be too short, or overlap an earlier one.
func (g *generator) array(e ir.Elem) *array {
	for _, a := range g.loop.arrays {
		if a.elem == e && g.stray() {
			return a
		}
	}
	a, length, first := &array{elem: e}, 0, 0
	g.loop.arrays = append(g.loop.arrays, a)
	a.length = g.param("len", i64, "length", func(in *inputs) ir.Bits {
		if length = a.perTrip*in.trips + a.extra; in.IntN(50) == 0 {
			length = in.IntN(length + 1)
		}
		return ir.Bits(length)
	})
	g.oneOf(
		option{6, func() {}},
		option{1, func() {
			first = pick(g, 1, 2, 3, 40)
			a.first = integer(i64, first)
		}},
		option{1, func() {
			a.first = g.param("first", i64, "length", func(in *inputs) ir.Bits {
				first = in.IntN(6)
				return ir.Bits(first)
			})
		}},
	)
	a.pointer = g.param("a", pointer, "", func(in *inputs) ir.Bits { return in.elements(e, first+length) })
	return a
}

// fixedArray returns n of e in memory that the program makes, now and then at its end and not its start.
func (g *generator) fixedArray(e ir.Elem, n int, allocate func(size int) value) *array {
	a, spare := &array{elem: e, length: integer(i64, n)}, pick(g, 0, 0, 1, 3)
	if spare > 0 {
		a.first = integer(i64, spare)
		if counters := g.counters(); len(counters) > 0 && spare == 3 {
			a.first = pick(g, counters...)
		}
	}
	a.pointer = allocate((n + spare) * e.Size())
	return a
}

// elements returns a pointer to n of e, in a new buffer or now and then overlapping an earlier one.
func (in *inputs) elements(e ir.Elem, n int) ir.Bits {
	for i := range in.Buffers {
		if b := &in.Buffers[i]; b.Elem == e && in.IntN(12) == 0 {
			first := []int{0, 0, 1, 2, 7, 33, len(b.Lanes)}[in.IntN(7)]
			b.Lanes = append(b.Lanes, in.lanes(e, max(first+n-len(b.Lanes), 0))...)
			return irrun.Pointer(i, first*e.Size())
		}
	}
	return irrun.Pointer(in.buffer(e, n), 0)
}

func (a *array) needs(perTrip, extra int) {
	a.perTrip, a.extra = max(a.perTrip, perTrip), max(a.extra, extra)
}

// A slot is an element whose index has been checked.
type slot struct {
	place  string
	inside value
}

func (g *generator) slot(a *array, index value) slot {
	inside := g.do(ir.LtU, index, a.length)
	g.line("check %v, %v, %v, %d", inside, index, a.length, trapIndex)
	return slot{g.place(a, index), inside}
}

// place returns where an element is. The start of a resliced array may move the pointer, under its span or over it, or the index.
func (g *generator) place(a *array, index value) string {
	size := a.elem.Size()
	buffer, lo, hi, after := a.pointer, integer(i64, 0), g.doConst(ir.Mul, a.length, size), value{}
	if a.first.text != "" {
		skipped := g.doConst(ir.Mul, a.first, size)
		g.oneOf(
			option{1, func() { buffer = g.define(pointer, "ptradd %v, %v", buffer, skipped) }},
			option{2, func() { lo, hi, after = pick(g, lo, skipped), g.do(ir.Add, skipped, hi), skipped }},
			option{1, func() { lo, hi, index = pick(g, lo, skipped), g.do(ir.Add, skipped, hi), g.do(ir.Add, a.first, index) }},
		)
	}
	if buffer = g.define(pointer, "span %v, %v, %v", buffer, lo, hi); after.text != "" {
		buffer = g.define(pointer, "ptradd %v, %v", buffer, after)
	}
	return fmt.Sprintf("%v[%v*%d]", buffer, index, size)
}

func (g *generator) read(a *array, s slot) value {
	return g.define(a.elem.Scalar(), "load %v %s safe %v", a.elem, s.place, s.inside)
}

func (g *generator) write(s slot, x value) { g.line("store %s, %v", s.place, x) }

// along returns the index stride*i + offset, or the same counted from the end.
func (g *generator) along(a *array, stride, offset int, reversed bool) value {
	a.needs(stride, max(offset-stride+1, 0))
	index := g.loop.counter
	if reversed {
		index = g.do(ir.Sub, g.doConst(ir.Sub, g.loop.trips, 1), index)
	}
	if stride != 1 {
		index = g.doConst(ir.Mul, index, stride)
	}
	if offset != 0 {
		index = g.doConst(ir.Add, index, offset)
	}
	return index
}

// computed returns an index that depends on anything, and the number of elements that it can reach.
func (g *generator) computed() (index value, reach int) {
	reach = pick(g, 4, 8, 16, 32, 64, 128)
	x := g.doConst(ir.And, g.value(g.intElem().Scalar()), reach-1)
	return g.convert(pick(g, ir.ZExt, ir.SExt), ir.I64, x), reach
}

func (g *generator) anywhere(a *array) slot {
	index, reach := g.computed()
	a.needs(0, reach)
	return g.slot(a, index)
}

// among returns one of arrays that has the element e, or adds one.
func (g *generator) among(arrays *[]*array, e ir.Elem) *array {
	for _, a := range *arrays {
		if a.elem == e && !g.oneIn(3) {
			return a
		}
	}
	*arrays = append(*arrays, g.array(e))
	return (*arrays)[len(*arrays)-1]
}

// own returns one of the elements that belong to this iteration, in an array that is written.
func (g *generator) own(e ir.Elem) (*array, slot) {
	a := g.among(&g.loop.outputs, e)
	if a.stride == 0 {
		a.stride, a.reversed = pick(g, 1, 1, 1, 1, 1, 2, 3, 4), g.oneIn(8)
	}
	return a, g.slot(a, g.along(a, a.stride, g.below(a.stride), a.reversed))
}

func (g *generator) storeElement(x value) {
	_, s := g.own(x.t.Elem)
	g.write(s, x)
}

// element loads an e, in one of the ways that the vectoriser tells apart.
func (g *generator) element(e ir.Elem) (v value) {
	from := func(index func(a *array) value) func() {
		return func() {
			a := g.among(&g.loop.inputs, e)
			v = g.read(a, g.slot(a, index(a)))
		}
	}
	g.oneOf(
		option{10, from(func(a *array) value { return g.along(a, 1, pick(g, 0, 0, 0, 1, 2), false) })},
		option{3, from(func(a *array) value { return g.along(a, pick(g, 2, 3, 4, 5, 8), g.below(4), false) })},
		option{1, from(func(a *array) value { return g.along(a, pick(g, 1, 1, 2), 0, true) })},
		option{1, from(func(a *array) value {
			return g.convert(pick(g, ir.SExt, ir.ZExt), ir.I64, g.convert(ir.Narrow, pick(g, ir.I32, ir.I8), g.along(a, 1, 0, false)))
		})},
		option{1, from(func(a *array) value {
			return g.doConst(pick(g, ir.ShrU, ir.DivS, ir.RemS), g.along(a, 1, 0, false), 1+g.below(4))
		})},
		option{1, from(func(a *array) value { return g.do(ir.Add, g.along(a, pick(g, 1, 4), 3, false), g.nudge(a)) })},
		option{1, from(g.nudge)},
		option{1, from(func(a *array) value {
			a.needs(3, 1)
			return g.do(ir.Mul, g.loop.counter, g.nudge(a))
		})},
		option{1, func() { v = g.gatheredFields(e) }},
		option{1, func() { v = g.fromRows(e) }},
		option{2, func() {
			a := g.among(&g.loop.inputs, e)
			v = g.read(a, g.anywhere(a))
		}},
		option{2, func() { v = g.read(g.own(e)) }},
		option{1, func() {
			index, reach := g.computed()
			table := g.fixedArray(e, reach, g.data)
			v = g.define(e.Scalar(), "load.fixed %v %s safe true", e, g.place(table, index))
		}},
	)
	return v
}

// fromRows reads rows[k][i], where k is the same in all lanes.
func (g *generator) fromRows(e ir.Elem) value {
	const rows = 4
	table := g.param("rows", pointer, "", func(in *inputs) ir.Bits {
		b := irrun.Buffer{Elem: ir.Ptr}
		for range rows {
			b.Lanes = append(b.Lanes, in.elements(e, in.trips))
		}
		in.Buffers = append(in.Buffers, b)
		return irrun.Pointer(len(in.Buffers)-1, 0)
	})
	k := pick(g, append(g.counters(), integer(i64, 1))...)
	a := &array{elem: e, length: g.loop.trips, pointer: g.define(pointer, "load.fixed ptr %v[%v*8] safe true", table, k)}
	return g.read(a, g.slot(a, g.loop.counter))
}

// gatheredFields combines neighbouring elements from a computed place.
func (g *generator) gatheredFields(e ir.Elem) value {
	a, fields := g.among(&g.loop.inputs, e), 2+g.below(3)
	index, reach := g.computed()
	a.needs(0, reach*fields)
	first := g.doConst(ir.Mul, index, pick(g, fields, 1))
	sum := g.read(a, g.slot(a, first))
	for field := 1; field < fields; field++ {
		sum = g.add(g.add(sum, sum), g.read(a, g.slot(a, g.doConst(ir.Add, first, field))))
	}
	return sum
}

// nudge returns an index from 0 to 3, which is often the same in all lanes.
func (g *generator) nudge(a *array) value {
	a.needs(0, 8)
	switch counters := g.counters(); {
	case len(counters) > 0 && !g.oneIn(3):
		return pick(g, counters...)
	case g.oneIn(2):
		return g.doConst(ir.And, g.value(i64), 3)
	}
	return g.param("k", i64, "", func(in *inputs) ir.Bits { return ir.Bits(in.IntN(4)) })
}
