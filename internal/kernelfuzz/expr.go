package kernelfuzz

import (
	"fmt"
	"strconv"
	"strings"
)

// expr returns an expression that is not constant. Go checks constant
// expressions for overflow, so every operation gets one such operand.
func (g *generator) expr(t *typ, depth int) *node {
	if depth <= 0 {
		return g.leaf(t)
	}
	depth--
	return weighted(g, []option[*node]{
		{4, func() *node { return g.leaf(t) }},
		{when(t.is(integer), 14), func() *node { return g.fill(t, t, depth, pick(g, integerForms...)) }},
		{when(t.is(integer), 6), func() *node { return g.byConstant(t, depth) }},
		{when(t.is(integer), 2), func() *node { return g.shift(t, depth) }},
		{when(t.is(integer), 2), func() *node { return as(t, g.bitsCall(depth)) }},
		{when(t.is(integer), 2), func() *node { return g.widened(t, depth) }},
		{when(t.is(float), 16), func() *node { return g.fill(t, t, depth, pick(g, floatForms...)) }},
		{when(t.is(float), 5), func() *node { return g.mathCall(t, depth) }},
		{when(t.is(ordered), 5), func() *node { return g.convert(t, g.expr(g.typeOf(ordered), depth)) }},
		{when(t.is(ordered), 1), func() *node { return g.reinterpret(t, depth) }},
		{when(t.is(complexNumber), 12), func() *node { return g.fill(t, t, depth, pick(g, complexForms...)) }},
		{when(t.is(complexNumber), 4), func() *node { return g.fill(t, t.half, depth, "complex($, $)") }},
		{when(t.is(boolean), 30), func() *node { return g.comparison(depth) }},
		{when(t.is(boolean), 12), func() *node { return g.fill(t, t, depth, pick(g, "? && ?", "? || ?", "!?", "? != ?")) }},
		{when(t.is(aggregate), 8), func() *node { return composite(t, func(p *typ) *node { return g.operand(p, depth) }) }},
		{when(t == tVec, 4), func() *node { return expr(t, "?.scaled($)", g.expr(t, depth), g.operand(tFloat32, depth)) }},
		{when(t.is(scalar), 1), func() *node { return g.extract(t, depth) }},
		{1, func() *node { return expr(t, "choose($, $, $)", g.condition(), g.expr(t, depth), g.operand(t, depth)) }},
		{when(len(g.helpers) < 2 && !g.inHelper, 1), func() *node { return g.helperCall(t, depth) }},
	})
}

// Operations whose operands all have one type. A form that appears twice is twice as likely.
var (
	integerForms = []string{
		"? + ?", "? + ?", "? - ?", "? - ?", "? * ?", "? * ?", "? & ?", "? | ?", "? ^ ?", "? &^ ?", "-?", "^?",
		"min($, $)", "max($, $)", "min(max($, $), $)", "distance($, $)", "? / (? | 1)", "? % (? | 1)",
	}
	floatForms = []string{
		"? + ?", "? + ?", "? - ?", "? * ?", "? * ?", "? / ?", "?*? + ?", "-?", "? / 3", "? / 4", "1 / ?",
		"min($, $)", "max($, $)", "max($, $, $)", "distance($, $)",
	}
	complexForms = []string{"? + ?", "? - ?", "? * ?", "-?"}
)

// fill completes a form of type t with operands of type of, one or more of which are not constant.
func (g *generator) fill(t, of *typ, depth int, form string) *node {
	kids := make([]*node, strings.Count(form, "$")+strings.Count(form, "?"))
	variable := g.IntN(min(2, len(kids)))
	if strings.HasPrefix(form, "? /") {
		variable = len(kids) - 1 // a divisor must not be the constant 0
	}
	for i := range kids {
		if i == variable {
			kids[i] = g.expr(of, depth)
		} else {
			kids[i] = g.operand(of, depth)
		}
	}
	return expr(t, form, kids...)
}

// operand returns an expression that may be constant.
func (g *generator) operand(t *typ, depth int) *node {
	if g.oneIn(4) {
		return g.literal(t)
	}
	return g.expr(t, g.IntN(depth+1))
}

func (g *generator) value(t *typ) *node { return g.expr(t, pick(g, 0, 1, 1, 2, 2, 3)) }

func (g *generator) condition() *node { return g.expr(tBool, pick(g, 1, 1, 1, 2)) }

// leaf returns a variable, a read of memory, or a conversion of one.
func (g *generator) leaf(t *typ) *node {
	v, found := g.find(func(v value) bool { return v.typ == t })
	table, indexable := g.find(func(v value) bool { return v.typ.is(array) && v.typ.parts[0].typ == t })
	room := !g.inHelper && len(g.params) < maxParams
	return weighted(g, []option[*node]{
		{when(found, 14), func() *node { return expr(t, v.text) }},
		{when(indexable, 3), func() *node { return expr(t, "$", g.anyElement(table)) }},
		{when(room && !g.calm, 8), func() *node { return g.load(t) }},
		{when(room, 1), func() *node { return g.uniform(t) }},
		{when(tables[t] != "", 1), func() *node { return expr(t, tables[t]+"[?&15]", g.nearby(integer)) }},
		{2, func() *node { return g.convert(t, g.nearby(ordered)) }},
	})
}

// maxParams is where the generator stops adding parameters that it can do without.
const maxParams = 16

// nearby returns a value at hand. c must include the integers, of which there always is one.
func (g *generator) nearby(c class) *node {
	v, _ := g.find(func(v value) bool { return v.typ.is(c) })
	return expr(v.typ, v.text)
}

// anyElement returns an element of an array, at a computed index.
func (g *generator) anyElement(table value) *node {
	return phrase(fmt.Sprintf("?[uint8($)%%%d]", len(table.typ.parts)), phrase(table.text), g.nearby(integer))
}

// convert makes a t of an integer or float.
func (g *generator) convert(t *typ, e *node) *node {
	switch {
	case t.is(integer) && e.typ.is(float):
		return expr(t, t.name+"(within($, "+convertible(t)+"))", e)
	case t.is(ordered):
		return as(t, e)
	case t.is(complexNumber):
		return expr(t, "complex($, $)", as(t.half, e), g.literal(t.half))
	case t.is(boolean):
		return expr(t, pick(g, "? > 0", "? < 3", "? != 1"), e)
	}
	return composite(t, func(p *typ) *node { return g.convert(p, expr(e.typ, e.text, e.kids...)) })
}

// convertible returns the least and greatest values of t that a float32 holds exactly.
func convertible(t *typ) string {
	lo, width := "0", t.bits
	if t.is(signed) {
		width--
		lo = fmt.Sprintf("-1<<%d", width)
	}
	return fmt.Sprintf("%s, 1<<%d-1<<%d", lo, width, max(0, width-24))
}

func composite(t *typ, part func(*typ) *node) *node {
	var kids []*node
	for _, p := range t.parts {
		kids = append(kids, part(p.typ))
	}
	return expr(t, t.name+"{$"+strings.Repeat(", $", len(kids)-1)+"}", kids...)
}

func (g *generator) literal(t *typ) *node {
	switch {
	case t.is(integer):
		return expr(t, t.name+"("+g.integerConstant(t)+")")
	case t.is(float):
		return expr(t, t.name+"("+pick(g, "0", "1", "-1", "2", "0.5", "0.1", "-2.5", "255", "1e-40", "16777216", "3e38")+")")
	case t.is(complexNumber):
		return expr(t, t.name+"("+pick(g, "0", "1", "1i", "0.5 - 3i")+")")
	case t.is(boolean):
		return expr(t, pick(g, "true", "false"))
	}
	return composite(t, g.literal)
}

// integerConstant returns a value of t, often at an edge of it or of a narrower type.
func (g *generator) integerConstant(t *typ) string {
	edge := uint64(1) << (pick(g, 8, 16, 32, t.bits, t.bits) - g.IntN(2))
	n := pick(g, g.Uint64N(4), g.Uint64N(12), g.Uint64N(100), -g.Uint64N(4), edge, edge-1, 1<<g.IntN(t.bits), g.Uint64())
	spare := 64 - t.bits
	if t.is(signed) {
		return strconv.FormatInt(int64(n<<spare)>>spare, 10)
	}
	return strconv.FormatUint(n<<spare>>spare, 10)
}

// byConstant returns an operation that compilers rewrite when its second operand is constant.
func (g *generator) byConstant(t *typ, depth int) *node {
	if g.oneIn(2) {
		count := pick(g, 1, g.IntN(t.bits), g.IntN(t.bits), t.bits-1, t.bits+g.IntN(2))
		return expr(t, pick(g, "? << ", "? >> ", "? >> ")+strconv.Itoa(count), g.expr(t, depth))
	}
	c := g.integerConstant(t)
	if c == "0" {
		c = "7"
	}
	return expr(t, pick(g, "? / ", "? % ", "? * ")+c, g.expr(t, depth))
}

// shift returns a shift whose count is not negative, but may pass the width.
func (g *generator) shift(t *typ, depth int) *node {
	count := g.expr(g.typeOf(integer), depth)
	form := fmt.Sprintf("(? & %d)", pick(g, 7, t.bits-1, min(2*t.bits-1, 127)))
	if count.typ.is(unsigned) && g.oneIn(2) {
		form = "?"
	}
	return expr(t, pick(g, "? << ", "? >> ")+form, g.operand(t, depth), count)
}

// widened returns arithmetic that is done in a wider type and cut back, like a
// mean, a saturating sum or the high half of a product.
func (g *generator) widened(t *typ, depth int) *node {
	wide := pick(g, tInt16, tUint16, tInt32, tInt32, tUint32, tInt, tUint64)
	forms := []string{"(? + ? + 1) >> 1", "(? + ?) / 2", "? * ? >> 8", "? * ? >> 16", "(?*? + 127) / 255",
		"min(?+?, 255)", "min(max(?-?, 0), 255)", "distance($, $)"}
	if wide.is(signed) {
		forms = append(forms, "max(min(?+?, 127), -128)", "min(max(?+?, -32768), 32767)")
	}
	return as(t, expr(wide, pick(g, forms...), as(wide, g.expr(t, depth)), as(wide, g.expr(t, 0))))
}

func (g *generator) bitsCall(depth int) *node {
	t := pick(g, tUint8, tUint16, tUint32, tUint64, tUint)
	width := strings.TrimPrefix(t.name, "uint")
	x := as(t, g.expr(g.typeOf(integer), depth))
	call := func(name string) string { return "bits." + name + width }
	return weighted(g, []option[*node]{
		{8, func() *node {
			return expr(tInt, call(pick(g, "OnesCount", "LeadingZeros", "TrailingZeros", "Len"))+"($)", x)
		}},
		{2, func() *node { return expr(t, call("Reverse")+"($)", x) }},
		{when(t.bits > 8, 2), func() *node { return expr(t, call("ReverseBytes")+"($)", x) }},
		{3, func() *node { return expr(t, call("RotateLeft")+"($, $)", x, g.operand(tInt, 0)) }},
		{when(t.bits > 16, 1), func() *node { return expr(t, call("Rem")+"($, $, ?|1)", x, g.operand(t, 0), g.operand(t, 0)) }},
	})
}

// mathCall calls one of the functions that the contract makes exact.
func (g *generator) mathCall(t *typ, depth int) *node {
	form := pick(g, "Abs($)", "Ceil($)", "Floor($)", "Round($)", "RoundToEven($)", "Trunc($)", "Sqrt($)",
		"Max($, $)", "Min($, $)", "FMA($, $, $)", "Copysign($, notNaN($))", "Max($, math.Inf(-1))", "Min($, math.NaN())")
	call := g.fill(tFloat64, t, depth, "math."+form)
	for i, kid := range call.kids {
		call.kids[i] = as(tFloat64, kid)
	}
	return as(t, call)
}

// reinterpret passes through the bits of a float.
func (g *generator) reinterpret(t *typ, depth int) *node {
	f, u := tFloat32, tUint32
	if t.bits == 64 {
		f, u = tFloat64, tUint64
	}
	if t.is(float) {
		return as(t, expr(f, fmt.Sprintf("math.Float%dfrombits($)", f.bits), g.expr(u, depth)))
	}
	return as(t, expr(u, fmt.Sprintf("math.Float%dbits(notNaN($))", f.bits), g.expr(f, depth)))
}

// extract makes a scalar of a struct, an array or a complex number.
func (g *generator) extract(t *typ, depth int) *node {
	from := g.typeOf(aggregate | complexNumber)
	e := g.expr(from, depth)
	switch {
	case from.is(complexNumber):
		e = expr(from.half, pick(g, "real($)", "imag($)"), e)
	case from == tVec && g.oneIn(2):
		e = expr(tFloat32, "?.dot($)", e, g.expr(tVec, 0))
	case from == tRGBA && g.oneIn(2):
		e = expr(tUint8, "?.luma()", e)
	}
	for !e.typ.is(ordered) {
		if p := pick(g, e.typ.parts...); !p.typ.is(boolean) {
			e = expr(p.typ, "?"+p.selector, e)
		}
	}
	return g.convert(t, e)
}

func (g *generator) comparison(depth int) *node {
	t := g.typeOf(ordered)
	return weighted(g, []option[*node]{
		{12, func() *node { return g.fill(tBool, t, depth, pick(g, "? < ?", "? <= ?", "? > ?", "? >= ?")) }},
		{4, func() *node { return g.fill(tBool, g.typeOf(anything), depth, pick(g, "? == ?", "? != ?")) }},
		{when(t.is(integer), 6), func() *node { return expr(tBool, pick(g, "?&1 == 0", "?&6 != 0", "?%3 == 1"), g.expr(t, depth)) }},
		{when(t.is(float), 3), func() *node {
			form := pick(g, "IsNaN($)", "IsInf($, 0)", "IsInf($, -1)", "IsInf($, 1)", "Signbit(notNaN($))")
			return expr(tBool, "math."+form, as(tFloat64, g.expr(t, depth)))
		}},
		{when(!g.inHelper, 2), func() *node { return expr(tBool, pick(g, g.i+" < stop", "offset < 4", "n&1 == 0")) }},
	})
}

// helperCall writes a function that returns a t, and calls it.
func (g *generator) helperCall(t *typ, depth int) *node {
	name := g.newName("helper") + "_"
	caller := g.frame
	g.frame = frame{returns: t, inHelper: true, calm: true, budget: g.IntN(3)}
	types := []*typ{g.typeOf(integer), t, g.typeOf(anything)}[:2+g.IntN(2)]
	var params []string
	for _, p := range types {
		v := value{text: g.newName("p"), typ: p, writable: true}
		g.scope = append(g.scope, v.withParts()...)
		params = append(params, v.text+" "+p.name)
	}
	body := g.block(g.IntN(3), func() []*node {
		first := expr(types[0], g.scope[0].text)
		if t.is(ordered) {
			return stmt("return $", expr(t, "? + ?", g.value(t), g.convert(t, first)))
		}
		return stmt("if ?&1 == 0 {\nreturn $\n}\nreturn $", first, g.operand(t, 1), g.value(t))
	})
	g.frame = caller
	g.helpers = append(g.helpers, helper{name, phrase("func "+name+"#("+strings.Join(params, ", ")+") "+t.name+" {\n$}", body)})

	var args []*node
	for _, p := range types {
		args = append(args, g.operand(p, depth))
	}
	return expr(t, name+"#($"+strings.Repeat(", $", len(args)-1)+")", args...)
}
