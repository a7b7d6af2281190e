package kernelfuzz

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/weftsimd/weft/internal/kernelfuzz/driver"
)

// A generator makes one kernel. Four rules hold by construction:
//
//   - The contract accepts it. A slice is only read, only written, or read and
//     written at elements that belong to one iteration. What crosses iterations
//     does so in one of the contract's patterns, and nothing else reads it.
//   - It ends. No loop variable is assigned, and inner loops make 8 trips at most.
//   - Go defines its answer. A float becomes an integer only through within, and
//     shows its sign or bits only through notNaN.
//   - Go defines its panic. The order of panics within a statement is open, so
//     any but an index panic gets a statement in which nothing else can panic.
type generator struct {
	*rand.Rand
	*kernel
	frame
	palette []*typ // a few types, so that values meet and slices can overlap
	names   int    // how many have been made

	// The lanes loop. Its variable is at least 0 and less than the parameter n.
	i         string // that variable, as an int
	down      bool
	simple    bool // it counts up by one
	span      int  // i+span is at most n
	rows      int  // how often it runs
	continues bool // something continues it

	memory     []value          // elements that each iteration has to itself, and uniform values
	inputs     map[*typ]*param  // slices that are only read, by element
	counter    *evenCounter     // or nil
	reductions []func() []*node // each updates an existing accumulator again
	scatters   []scatter
}

// A frame is the state of the function being written, at the current statement.
type frame struct {
	scope    []value
	loops    []loop
	trips    []string // the int variables of inner loops, all below 8
	returns  *typ     // or nil
	inHelper bool     // there is no memory, and nothing may panic
	calm     bool     // expressions must not panic
	budget   int      // how many more statements may open a block
}

// A value is something that can be named: a variable, or a part of one or of memory.
type value struct {
	text     string
	typ      *typ
	writable bool
	risky    bool // reading it may panic
}

type loop struct {
	label string
	inner bool // it is inside the lanes loop, or in a helper
}

// generate returns the kernel for a seed.
func generate(seed uint64) *kernel {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0x77656674)), kernel: &kernel{seed: seed}, inputs: map[*typ]*param{}}
	g.palette = []*typ{pick(g, commonTypes...)}
	for range g.IntN(3) {
		g.palette = append(g.palette, pick(g, allTypes...))
	}
	g.boundedInt("n", linear(1, 0), linear(1, 0))
	g.boundedInt("offset", linear(0, 0), linear(0, maxOffset))
	g.boundedInt("stride", linear(0, 0), linear(0, maxStride))
	g.boundedInt("step", linear(0, 1), linear(0, maxStride))
	g.boundedInt("stop", linear(0, 0), linear(2, 0))
	g.budget = pick(g, 0, 1, 1, 2, 3, 5)
	if g.oneIn(3) {
		g.returns = g.typeOf(scalar)
		g.result = g.literal(g.returns)
	}

	g.rows = 1
	if g.oneIn(8) {
		g.rows = 2
		outer := g.openLoop(false)
		g.scope = append(g.scope, value{text: "row", typ: tInt})
		inside := &node{block: true, declares: []string{"row"}, kids: []*node{g.lanesLoop()}}
		g.body = &node{block: true, kids: []*node{{text: "~for row := range 2 {\n$}", kids: []*node{inside}, label: outer}}}
	} else {
		g.body = &node{block: true, kids: []*node{g.lanesLoop()}}
	}
	return g.kernel
}

const (
	maxOffset = 7
	maxStride = 3
)

func linear(mul, add int) driver.Linear { return driver.Linear{Mul: mul, Add: add} }

func (g *generator) lanesLoop() *node {
	label := g.openLoop(false)
	header, declares := g.header()
	if g.oneIn(8) {
		g.counter = g.newCounter()
	}
	body := g.block(1+g.IntN(4), g.effect)
	body.declares = declares
	if c := g.counter; c != nil {
		at := 0
		if !g.continues && g.oneIn(2) {
			at = len(body.kids)
		}
		body.kids = slices.Insert(body.kids, at, c.advance)
	}

	marks := []string{"//weft:lanes\n~", "~//weft:lanes\n"}
	switch {
	case g.oneIn(40):
		marks = []string{"~//weft:parallel\n//weft:lanes\n"}
	case g.rows == 1:
		marks = append(marks, "~")
	}
	return &node{text: pick(g, marks...) + "for " + header + " {\n$}", kids: []*node{body}, label: label, lanes: true}
}

// header chooses how the lanes loop counts, and returns the variables that must be used.
func (g *generator) header() (text string, declares []string) {
	g.i, g.span, g.simple = "i", 1, true
	index, declares := tInt, []string{"i"}
	switch c := strconv.Itoa(2 + g.IntN(3)); g.IntN(16) {
	case 0, 1:
		text = "i := range n"
	case 2, 3:
		t := g.typeOf(anything)
		s := g.newSlice("x", t, linear(1, 0))
		g.memory = append(g.memory, value{s.Name + "[i]", t, true, true}.withParts()...)
		text = pick(g, "i := range "+s.Name, "i := 0; i < len("+s.Name+"); i++", "i := range len("+s.Name+")")
	case 4, 5, 6:
		t := g.typeOf(anything)
		s := g.newSlice("x", t, linear(1, 0))
		g.scope = append(g.scope, value{text: "v", typ: t, writable: true}.withParts()...)
		text, declares = "i, v := range "+s.Name, []string{"i", "v"}
	case 7:
		t := g.typeOf(scalar)
		g.length = pick(g, 5, 16, 37)
		table := g.newParam("x", fmt.Sprintf("%s[%d]%s", pick(g, "", "*"), g.length, t.name))
		g.scope = append(g.scope, value{text: "v", typ: t})
		text, declares = "i, v := range "+table.Name, []string{"i", "v"}
	case 8:
		text = pick(g, "i := 0; i < n; i++", "i := 0; i <= n-1; i += 1", "i := "+c+"; i < n; i++", "i := offset; i < n; i++")
	case 9:
		g.simple = false
		text = pick(g, "i := 0; i < n; i += "+c, "i := 1; i < n; i += step", "i := offset; i <= n-1; i += "+c)
	case 10, 11:
		g.simple, g.span = false, pick(g, 2, 3, 4, 4)
		text = fmt.Sprintf("i := 0; i+%d <= n; i += %[1]d", g.span)
	case 12, 13:
		g.simple, g.down = false, true
		text = "i := n - 1; " + pick(g, "i >= 0; i--", "i > 0; i--", "i >= offset; i -= "+c, "i >= 0; i -= step")
	default:
		g.i, index = "int(i)", pick(g, tUint8, tInt16, tUint16, tInt32, tUint32, tInt64, tUint)
		text = fmt.Sprintf(pick(g, "i := range %s(n)", "i := %s(0); i < %[1]s(n); i++"), index.name)
	}
	g.scope = append(g.scope, value{text: "i", typ: index})
	return text, declares
}

// openLoop enters a loop and returns its label.
func (g *generator) openLoop(inner bool) string {
	label := g.newName("loop")
	g.loops = append(g.loops, loop{label, inner})
	return label
}

func (g *generator) inInnerLoop() bool { return len(g.loops) > 0 && g.loops[len(g.loops)-1].inner }

func (g *generator) newName(prefix string) string {
	g.names++
	return prefix + strconv.Itoa(g.names)
}

func (g *generator) newParam(prefix, goType string) *param {
	p := &param{driver.Param{Name: g.newName(prefix)}, goType}
	g.params = append(g.params, p)
	return p
}

func (g *generator) newSlice(prefix string, elem *typ, length driver.Linear) *param {
	p := g.newParam(prefix, "[]"+elem.name)
	p.Len = length
	return p
}

func (g *generator) boundedInt(name string, lo, hi driver.Linear) {
	g.params = append(g.params, &param{driver.Param{Name: name, Bounds: &[2]driver.Linear{lo, hi}}, "int"})
}

// withParts returns v and all of its fields and elements.
func (v value) withParts() []value {
	values := []value{v}
	for _, p := range v.typ.parts {
		values = append(values, value{v.text + p.selector, p.typ, v.writable, v.risky}.withParts()...)
	}
	return values
}

// find returns one of the values at hand that ok accepts, more often a recent one.
func (g *generator) find(ok func(value) bool) (value, bool) {
	var found []value
	if !g.inHelper {
		found = slices.Clone(g.memory)
	}
	found = slices.DeleteFunc(append(found, g.scope...), func(v value) bool { return v.risky && g.calm || !ok(v) })
	if len(found) == 0 {
		return value{}, false
	}
	return found[max(g.IntN(len(found)), g.IntN(len(found)))], true
}

// typeOf returns a type of class c, mostly one of the palette.
func (g *generator) typeOf(c class) *typ {
	if types := ofClass(g.palette, c); len(types) > 0 && !g.oneIn(6) {
		return pick(g, types...)
	}
	return pick(g, ofClass(allTypes, c)...)
}

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

// An option is one way to make a T.
type option[T any] struct {
	weight int
	make   func() T
}

// when returns the weight of an option that is not always open.
func when(open bool, weight int) int {
	if open {
		return weight
	}
	return 0
}

func weighted[T any](g *generator, options []option[T]) T {
	total := 0
	for _, o := range options {
		total += o.weight
	}
	i := 0
	for n := g.IntN(total); n >= options[i].weight; i++ {
		n -= options[i].weight
	}
	return options[i].make()
}
