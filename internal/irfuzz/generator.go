package irfuzz

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// A generator writes a function as text, so that the reference is a program that nothing has simplified.
type generator struct {
	*tape
	lines   []string
	names   int
	params  []param
	results []ir.Type

	maxLines int     // after which the program winds down
	lanes    int     // of most vectors; 1 for a program of scalars
	pool     []value // what is visible
	owed     []value // what the open bodies must observe before they end
	frames   []*frame
	depth    int // of the expression being made

	memory
	loop *lanesLoop // nil in a program without one
}

// A value is an operand: a name or a constant.
type value struct {
	text string
	t    ir.Type
}

func (v value) String() string { return v.text }

var (
	boolean = ir.Bool.Scalar()
	i64     = ir.I64.Scalar()
	pointer = ir.Ptr.Scalar()
)

func join[T fmt.Stringer](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = item.String()
	}
	return strings.Join(texts, ", ")
}

func typesOf(values []value) (types []ir.Type) {
	for _, v := range values {
		types = append(types, v.t)
	}
	return types
}

func (g *generator) line(format string, args ...any) {
	g.lines = append(g.lines, strings.Repeat("\t", len(g.frames)+1)+fmt.Sprintf(format, args...))
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) declare(types ...ir.Type) (values []value) {
	for _, t := range types {
		values = append(values, value{g.name("v"), t})
	}
	return values
}

// define writes an instruction of type t. Its value is not in the pool until it is offered.
func (g *generator) define(t ir.Type, format string, args ...any) value {
	v := g.declare(t)[0]
	g.line("%v = %s", v, fmt.Sprintf(format, args...))
	return v
}

func (g *generator) offer(v value) value {
	g.pool = append(g.pool, v)
	return v
}

// do applies a lanewise op.
func (g *generator) do(op ir.Op, args ...value) value {
	t := args[len(args)-1].t
	if op.IsCompare() {
		t = t.Of(ir.Bool)
	}
	return g.define(t, "%v %s", op, join(args))
}

func (g *generator) doConst(op ir.Op, x value, c int) value { return g.do(op, x, integer(x.t, c)) }

func (g *generator) convert(op ir.Op, to ir.Elem, x value) value {
	if x.t.Elem == to {
		return x
	}
	return g.define(x.t.Of(to), "%v %v %v", op, x.t.Of(to), x)
}

// resize narrows the integer x, or widens it with extend.
func (g *generator) resize(extend ir.Op, to ir.Elem, x value) value {
	if to < x.t.Elem {
		extend = ir.Narrow
	}
	return g.convert(extend, to, x)
}

func literal(t ir.Type, lanes ...ir.Bits) value {
	texts := make([]string, len(lanes))
	for k, x := range lanes {
		texts[k] = t.Elem.Format(x & t.Elem.Ones())
	}
	if t == i64 || t == boolean {
		return value{texts[0], t}
	}
	return value{fmt.Sprintf("%v(%s)", t, strings.Join(texts, " ")), t}
}

func integer(t ir.Type, c int) value { return literal(t, ir.Bits(c)) }

func ramp(t ir.Type, first, step int) value {
	lanes := make([]ir.Bits, t.Lanes())
	for k := range lanes {
		lanes[k] = ir.Bits(first + k*step)
	}
	return literal(t, lanes...)
}

// visible returns the values of type t that an operand may be, the newest first.
func (g *generator) visible(t ir.Type) (values []value) {
	for _, v := range slices.Backward(g.pool) {
		if v.t == t {
			values = append(values, v)
		}
	}
	for _, p := range g.params {
		if p.t == t && p.free {
			values = append(values, p.value)
		}
	}
	return values
}

func (g *generator) intElem() ir.Elem   { return pick(g, ir.I32, ir.I64, ir.I8, ir.I16) }
func (g *generator) floatElem() ir.Elem { return pick(g, ir.F32, ir.F64) }

func (g *generator) numberElem() ir.Elem {
	return pick(g, ir.I32, ir.I32, ir.I64, ir.I8, ir.I16, ir.F32, ir.F64)
}

// vectorLanes returns a number of lanes above one.
func (g *generator) vectorLanes() int {
	if g.oneIn(6) {
		return 2 << g.below(5)
	}
	return g.lanes
}

func (g *generator) anyType() ir.Type {
	e := g.numberElem()
	if g.oneIn(8) {
		e = ir.Bool
	}
	if g.lanes > 1 && g.below(4) > 0 {
		return e.Vector(g.vectorLanes())
	}
	return e.Scalar()
}

func generate(t *tape) *Program {
	g := &generator{tape: t, lanes: 1}
	seed := g.below(1 << 30)
	// Small programs find more faults in a second, but some faults take a large one.
	if g.maxLines = pick(g, 50, 35, 20); g.oneIn(30) {
		g.maxLines = 150
	}
	g.oneOf(
		option{2, g.spellingFunction}, // first, for GenerateSpelling
		option{2, g.plainFunction},
		option{5, func() {
			g.lanes = pick(g, 8, 8, 8, 4, 4, 2, 16, 16, 32, 32, 64)
			if g.oneIn(40) {
				g.lanes = pick(g, 128, 256)
			}
			g.plainFunction()
		}},
		option{7, g.lanesFunction},
	)
	var params []string
	for _, p := range g.params {
		params = append(params, strings.TrimSpace(fmt.Sprint(p.value, " ", p.t, " ", p.flag)))
	}
	text := fmt.Sprintf("func f(%s) %s {\n%s\n}\n", strings.Join(params, ", "), join(g.results), strings.Join(g.lines, "\n"))
	return &Program{Text: text, Calls: g.calls(uint64(seed)), Strays: g.loop != nil && g.loop.strayed, tape: t}
}

func (g *generator) plainFunction() {
	g.maxLines *= 2 // it compiles to less than a loop in lanes, which is copied several times
	g.repeat(1, 3, func() { g.results = append(g.results, g.anyType()) })
	g.statement()
	g.settle(0)
	g.body(6, g.ret)
}
