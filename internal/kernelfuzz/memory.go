package kernelfuzz

import (
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/kernelfuzz/driver"
)

// An index comes with the length that a slice needs for it.
type index struct {
	*node
	needs driver.Linear
}

func indexf(needs driver.Linear, format string, args ...any) index {
	return index{phrase(fmt.Sprintf(format, args...)), needs}
}

// ownIndexes returns indexes that no other iteration of the lanes loop has.
func (g *generator) ownIndexes() []index {
	c := 1 + g.IntN(4)
	return weighted(g, []option[[]index]{
		{12, func() (own []index) {
			own = []index{indexf(linear(1, 0), "i")}
			for k := 1; k < g.span; k++ {
				own = append(own, indexf(linear(1, 0), "i+%d", k))
			}
			return own
		}},
		{3, func() (own []index) {
			stride := pick(g, 2, 2, 3, 4, 5)
			for k := range stride {
				own = append(own, indexf(linear(stride, 0), "%d*%s+%d", stride, g.i, k))
			}
			return own
		}},
		{1, func() []index { return []index{indexf(linear(1, c), "%s+%d", g.i, c)} }},
		{1, func() []index { return []index{indexf(linear(1, maxOffset), "offset+%s", g.i)} }},
		{1, func() []index { return []index{indexf(linear(maxStride, 0), "%s*step", g.i)} }},
		{2, func() []index { return []index{indexf(linear(1, 0), "n-1-%s", g.i)} }},
		{when(g.rows > 1, 12), func() []index { return []index{indexf(linear(g.rows, 0), "row*n+%s", g.i)} }},
	})
}

// anyIndex returns an index that iterations may share.
func (g *generator) anyIndex() index {
	return weighted(g, []option[index]{
		{12, func() index { return pick(g, g.ownIndexes()...) }},
		{4, g.computedIndex},
		{2, g.cyclicIndex},
		{1, func() index { return indexf(linear(1, 0), "%s%s", g.i, pick(g, "/2", ">>2", "%3", "&^1", "&15")) }},
		{1, func() index { return indexf(linear(maxStride, 1), "%s*stride", g.i) }},
		{1, func() index { return indexf(linear(1, 0), pick(g, "max(%s-1, 0)", "min(%s+1, n-1)"), g.i) }},
		{1, func() index { return indexf(linear(0, maxOffset+1), "%s", pick(g, "0", "5", "offset")) }},
		{when(g.counter != nil, 6), func() index { return indexf(g.counter.needs, "%s", g.counter.name) }},
		{when(len(g.trips) > 0, 14), func() index {
			j := pick(g, g.trips...)
			return pick(g, indexf(linear(0, 8), "%s", j), indexf(linear(1, 7), "%s+%s", g.i, j),
				indexf(linear(8, 0), "8*%s+%s", g.i, j), indexf(linear(8, 0), "%s*n+%s", j, g.i))
		}},
	})
}

// cyclicIndex returns an index that goes round, with a period that may be shorter or longer than a vector.
func (g *generator) cyclicIndex() index {
	form := pick(g, "%s%%(offset&7+1)", "(%s+offset)%%(stop&127+1)", "(%s+n-1)%%max(n, 1)", "2+(%s+3)%%37",
		"(%s-stop)&(1<<(offset&7)-1)", "(%s+offset)&63", "(%s+offset)&3", "(%s+stride)%%5", "offset+%s&7", "%s&stop")
	return indexf(linear(1, 128), form, g.i)
}

// computedIndex returns an index that depends on data.
func (g *generator) computedIndex() index {
	if g.oneIn(3) {
		return g.loadedIndex()
	}
	if g.oneIn(6) {
		return g.gridIndex()
	}
	if g.oneIn(6) {
		t := g.typeOf(float)
		return index{phrase(pick(g, "int(within($, 0, 60))", "int(within($, -9, 50))+9"), g.value(t)), linear(0, 64)}
	}
	form := pick(g, index{phrase("uint8($)"), linear(0, 256)}, index{phrase("?&3"), linear(0, 4)},
		index{phrase("?&63"), linear(0, 64)}, index{phrase("uint($)%uint(n)"), linear(1, 0)})
	form.kids = []*node{g.expr(g.typeOf(integer), g.IntN(2))}
	return form
}

// gridIndex multiplies a coordinate by a width. Some widths are vast, and some coordinates far outside.
func (g *generator) gridIndex() index {
	coordinate := func() *node {
		if g.oneIn(2) {
			return phrase("int(within($, 0, 3))", g.value(g.typeOf(float)))
		}
		return phrase(pick(g, "int(?&3)", "int(?&3)", "int(?&3)", "int(int32(?&3)<<(stop&31))"), g.value(g.typeOf(integer)))
	}
	form := pick(g, "$*offset+$", "($+1)*stride+$+offset", "($*stride+offset)*step+$", "offset*3-$*-stride+$",
		"$*(offset<<(stop&63))+$", "$*offset+$+stop<<40-stop<<40")
	return index{phrase(form, coordinate(), coordinate()), linear(0, (4*maxStride+maxOffset)*maxStride+4*maxOffset+4)}
}

// loadedIndex reads an index from a slice of them, which now and then holds a wild one.
func (g *generator) loadedIndex() index {
	keys := g.newSlice("keys", pick(g, tUint16, tInt32, tUint32, tInt, tUint64), linear(1, 0))
	keys.Bounds = &[2]driver.Linear{linear(0, 0), linear(1, -1)}
	return indexf(linear(1, 0), "%s[i]", keys.Name)
}

func grow(p *param, needs driver.Linear) {
	p.Len = linear(max(p.Len.Mul, needs.Mul), max(p.Len.Add, needs.Add))
}

// input returns a slice that is only read, and has at least the given length.
func (g *generator) input(t *typ, needs driver.Linear) string {
	if g.inputs[t] == nil || g.oneIn(2) {
		g.inputs[t] = g.newSlice("x", t, needs)
	}
	grow(g.inputs[t], needs)
	return g.inputs[t].Name
}

// load reads memory that the kernel does not write, short of overlap.
func (g *generator) load(t *typ) *node {
	readFrom := func(goType, format string) func() *node {
		return func() *node {
			at := g.anyIndex()
			p := g.newParam("x", goType)
			p.Len = at.needs
			return expr(t, fmt.Sprintf(format, p.Name), at.node)
		}
	}
	return weighted(g, []option[*node]{
		{24, func() *node { at := g.anyIndex(); return expr(t, g.input(t, at.needs)+"[$]", at.node) }},
		{1, func() *node { at := g.anyIndex(); return expr(t, "element("+g.input(t, at.needs)+", int($))", at.node) }},
		{1, func() *node { s := g.input(t, linear(1, 0)); return expr(t, s+"[len("+s+")-1-"+g.i+"]") }},
		{1, func() *node { return expr(t, g.newParam("x", "*[256]"+t.name).Name+"[uint8($)]", g.nearby(integer)) }},
		{1, readFrom("[][]"+t.name, "%s[offset&1][$]")},
		{when(t == tUint8, 4), readFrom("string", "%s[$]")},
	})
}

// uniform returns a new value that is the same in all lanes.
func (g *generator) uniform(t *typ) *node {
	text := ""
	if g.oneIn(3) {
		text = "*" + g.newParam("u", "*"+t.name).Name
	} else {
		text = g.newParam("u", t.name).Name
	}
	g.memory = append(g.memory, value{text: text, typ: t})
	return expr(t, text)
}

// ownElement returns an element of a new slice, which the iteration may read and write from now on.
func (g *generator) ownElement(t *typ) value {
	own := g.ownIndexes()
	s := g.newSlice("y", t, own[0].needs)
	name := s.Name
	if g.oneIn(20) {
		s.typ, name = "[]"+s.typ, name+"[offset&1]"
	}
	var elements []value
	for _, at := range own {
		v := value{name + "[" + at.String() + "]", t, true, true}
		elements = append(elements, v)
		g.memory = append(g.memory, v.withParts()...)
	}
	return pick(g, elements...)
}

// store assigns to an element that the iteration owns, and often to its neighbours too.
func (g *generator) store() []*node {
	if v, ok := g.find(func(v value) bool { return v.writable && v.risky }); ok && (g.oneIn(2) || len(g.params) >= maxParams) {
		return g.assignTo(v)
	}
	before := len(g.memory)
	v := g.ownElement(g.typeOf(anything))
	if g.oneIn(2) {
		return g.assignTo(pick(g, v.withParts()...))
	}
	var list []*node
	siblings := slices.Clone(g.memory[before:])
	if g.oneIn(3) { // some are left out, and some stored twice
		t := pick(g, v.withParts()...).typ
		siblings = slices.DeleteFunc(siblings, func(s value) bool { return s.typ != t })
		for range 2 + g.IntN(3) {
			list = append(list, g.overwrite(pick(g, siblings...))...)
		}
		return list
	}
	for _, sibling := range siblings {
		if sibling.typ == v.typ {
			list = append(list, g.overwrite(sibling)...)
		}
	}
	return list
}

// A scatter is a slice that is only written.
type scatter struct {
	slice *param
	elem  *typ
}

func (g *generator) scatter() []*node {
	if len(g.scatters) == 0 || !g.oneIn(3) {
		t := g.typeOf(anything)
		g.scatters = append(g.scatters, scatter{g.newSlice("y", t, linear(0, 0)), t})
	}
	s, at := g.scatters[len(g.scatters)-1], g.anyIndex()
	grow(s.slice, at.needs)
	target := pick(g, value{text: s.slice.Name + "[$]", typ: s.elem}.withParts()...)
	return stmt(target.text+" = $", at.node, g.value(target.typ))
}

// readBack stores where others may, and reads the element again.
func (g *generator) readBack() []*node {
	t, at := g.typeOf(scalar), g.computedIndex()
	k, stored := g.newName("k"), g.value(t)
	element := g.newSlice("y", t, at.needs).Name + "[" + k + "]"
	return g.declare(t, k+" := $\n"+element+" = $\n%s := "+element, at.node, stored)
}

// pointer takes the address of an element that the iteration owns.
func (g *generator) pointer() []*node {
	v, p := g.ownElement(g.typeOf(anything)), g.newName("p")
	values := value{text: p, typ: v.typ, writable: true}.withParts()
	values[0].text = "*" + p
	g.scope = append(g.scope, values...)
	return append([]*node{{text: p + " := &" + v.text, declares: []string{p}}}, g.assignTo(pick(g, values...))...)
}

// window reslices: to elements that the iteration owns, or to some that it only reads.
func (g *generator) window() []*node {
	t, size, w := g.typeOf(scalar), 2+g.IntN(3), g.newName("w")
	own := g.oneIn(2)
	var slice, from string
	if own {
		slice, from = g.newSlice("y", t, linear(size, 0)).Name, fmt.Sprintf("%d*%s", size, g.i)
	} else {
		slice, from = g.input(t, linear(1, size-1)), g.i
	}
	bounds := fmt.Sprintf(pick(g, "[%[1]s : %[1]s+%[2]d]", "[%s:][:%d]", "[%[1]s : %[1]s+%[2]d : %[1]s+%[2]d]"), from, size)
	for k := range size {
		g.scope = append(g.scope, value{text: fmt.Sprintf("%s[%d]", w, k), typ: t, writable: own})
	}
	list := []*node{{text: w + " := " + slice + bounds, declares: []string{w}}}
	if own {
		list = append(list, g.assignTo(g.scope[len(g.scope)-1-g.IntN(size)])...)
	}
	return list
}

// byteOrder reads or writes an integer through encoding/binary. A short slice
// fails in the reslicing or in the call, which Go does in that order.
func (g *generator) byteOrder() []*node {
	t := pick(g, tUint16, tUint32, tUint64)
	order, size := "binary."+pick(g, "LittleEndian", "BigEndian"), t.bits/8
	if g.oneIn(2) {
		s := g.newSlice("y", tUint8, linear(size, 0))
		return stmt(fmt.Sprintf("%s.PutUint%d(%s[%d*%s:], $)", order, t.bits, s.Name, size, g.i), g.calmly(t))
	}
	stride := pick(g, 1, size, size)
	s := g.input(tUint8, linear(stride, size-stride))
	return g.declare(t, fmt.Sprintf("%%s := %s.Uint%d(%s[%d*%s:])", order, t.bits, s, stride, g.i))
}

// field reads or writes through a pointer that is sometimes nil.
func (g *generator) field() []*node {
	t := g.typeOf(structure)
	p := g.newParam("u", "*"+t.name)
	p.MayBeNil = true
	f := pick(g, value{text: p.Name, typ: t}.withParts()[1:]...)
	if g.oneIn(3) && !g.inInnerLoop() {
		return stmt(f.text+" = $", g.calmly(f.typ))
	}
	return g.declare(f.typ, "%s := "+f.text)
}
