package kernelfuzz

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// block returns a scope with n random statements, and then those of last.
func (g *generator) block(n int, last func() []*node) *node {
	outside := len(g.scope)
	b := &node{block: true}
	for range n {
		b.kids = append(b.kids, g.statement()...)
	}
	b.kids = append(b.kids, g.observe(b)...)
	b.kids = append(b.kids, last()...)
	g.scope = g.scope[:outside]
	return b
}

// observe uses the variables of b that nothing reads, which would test nothing.
// A kernel stores them. A helper adds numbers to its first parameter, which affects its result.
func (g *generator) observe(b *node) (list []*node) {
	text := b.String()
	for _, v := range slices.Clone(g.scope) {
		switch e := expr(v.typ, v.text); {
		case !strings.Contains(text, "_ = "+v.text+"\n"):
		case !g.inHelper:
			list = append(list, phrase(g.ownElement(v.typ).text+" = $", e))
		case v.typ.is(ordered):
			list = append(list, phrase(g.scope[0].text+" += $", g.convert(g.scope[0].typ, e)))
		}
	}
	return list
}

func (g *generator) statement() []*node {
	nests, kernel := g.budget > 0, !g.inHelper
	return weighted(g, []option[[]*node]{
		{10, g.local},
		{6, g.assign},
		{when(kernel, 10), g.effect},
		{when(nests, 14), g.ifElse},
		{when(nests, 4), g.switchCases},
		{when(nests && len(g.loops) < 3, 8), g.innerLoop},
		{3 + when(g.inInnerLoop(), 8), g.jump},
		{1, g.twoResults},
		{2, g.byteClass},
		{when(kernel, 2), g.weightedBytes},
		{when(kernel, 1), g.between},
		{when(kernel, 1), g.coordinate},
		{when(kernel, 1), g.smallQuotient},
		{when(kernel && len(g.helpers) < 2, 2), g.unreached},
		{when(kernel && len(g.loops) < 2, 1), g.windowSum},
		{when(kernel && len(g.loops) < 2, 2), g.stencil},
		{when(kernel, 1), g.fieldsInArms},
		{when(kernel && len(g.loops) < 3, 2), g.searchLoop},
		{when(kernel && len(g.loops) < 3, 2), g.descent},
		{when(kernel, 1), g.neighbours},
		{2, g.guardedDivision},
		{when(kernel, 1), g.hazard},
		{when(kernel, 1), g.pointer},
		{when(kernel, 1), g.window},
		{when(kernel, 1), g.byteOrder},
		{when(kernel, 1), g.field},
		{when(kernel && g.oneIn(3), 1), g.readBack},
	})
}

// effect returns statements whose work shows from outside.
func (g *generator) effect() []*node {
	if g.inHelper {
		return g.assign()
	}
	once := !g.inInnerLoop() // these patterns are about iterations of the lanes loop
	return weighted(g, []option[[]*node]{
		{24, g.store},
		{when(g.inInnerLoop(), 30), g.assign},
		{4, g.scatter},
		{9, g.reduce},
		{1, g.flag},
		{when(once, 2), g.extremeAndIndex},
		{when(once, 2), g.lastValue},
		{when(once, 2), g.runningSum},
		{when(once, 3), g.pack},
		{when(once, 2), g.histogram},
		{when(once && g.simple, 2), g.bitmap},
		{when(once, 2), g.readAhead},
	})
}

// declare returns a statement that declares a variable, whose name replaces %s.
func (g *generator) declare(t *typ, text string, kids ...*node) []*node {
	name := g.newName("v")
	g.scope = append(g.scope, value{text: name, typ: t, writable: true}.withParts()...)
	return []*node{{text: strings.Replace(text, "%s", name, 1), kids: kids, declares: []string{name}}}
}

func (g *generator) local() []*node {
	t := g.typeOf(anything)
	if g.oneIn(10) {
		return g.declare(t, "var %s "+t.name)
	}
	return g.declare(t, "%s := $", g.value(t))
}

// assign changes a variable, or declares one if there is none.
func (g *generator) assign() []*node {
	if v, ok := g.find(func(v value) bool { return v.writable && !v.risky }); ok {
		return g.assignTo(v)
	}
	return g.local()
}

func (g *generator) assignTo(v value) []*node {
	t := v.typ
	other, swappable := g.find(func(o value) bool { return o.writable && o.typ == t && o.text != v.text })
	update := func(forms ...string) func() []*node {
		return func() []*node { return stmt(strings.ReplaceAll(pick(g, forms...), "V", v.text), g.value(t)) }
	}
	return weighted(g, []option[[]*node]{
		{12, func() []*node { return g.overwrite(v) }},
		{when(t.is(ordered|complexNumber), 6), update("V += $", "V -= $", "V *= $")},
		{when(t.is(integer), 3), update("V ^= $", "V |= $", "V &= $", "V &^= $", "V >>= ? & 7")},
		{when(t.is(ordered), 1), update("addTo(&V, $)", "lowerTo(&V, $)")},
		{when(t.is(ordered), 1), func() []*node { return stmt(v.text + pick(g, "++", "--")) }},
		{when(swappable, 1), func() []*node { return stmt(fmt.Sprintf("%s, %s = %[2]s, %[1]s", v.text, other.text)) }},
		{when(t.is(array), 12), func() []*node { return stmt("$ = $", g.anyElement(v), g.value(t.parts[0].typ)) }},
		{when(t == tRange, 12), func() []*node { return stmt("?.include($)", phrase(v.text), g.value(tInt16)) }},
	})
}

// overwrite assigns to v, and seldom v itself.
func (g *generator) overwrite(v value) []*node {
	e := g.value(v.typ)
	if e.text == v.text {
		e = g.expr(v.typ, 2)
	}
	return stmt(v.text+" = $", e)
}

func (g *generator) branch() *node { return g.block(g.IntN(3), g.effect) }

func (g *generator) ifElse() []*node {
	g.budget--
	s := phrase("if $ {\n$}", g.condition(), g.branch())
	if g.oneIn(5) {
		s.text += " else if $ {\n$}"
		s.kids = append(s.kids, g.condition(), g.branch())
	}
	if g.oneIn(2) {
		s.text += " else {\n$}"
		s.kids = append(s.kids, g.branch())
	}
	return []*node{s}
}

func (g *generator) switchCases() []*node {
	g.budget--
	s, cases := phrase("switch {\n"), []string{"case $:", "case $:", "default:"}
	if g.oneIn(2) {
		s = phrase("switch ? & 7 {\n", g.value(g.typeOf(integer)))
		cases = []string{"case 0:", "case 1, 4, 7:", pick(g, "default:", "case 2, 3:")}
	}
	g.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	for i, head := range cases[:2+g.IntN(2)] {
		if i > 0 && g.oneIn(6) {
			s.text += "fallthrough\n"
		}
		s.text += head + "\n"
		if strings.Contains(head, "$") {
			s.kids = append(s.kids, g.condition())
		}
		if g.oneIn(6) {
			s.text += "if $ {\nbreak\n}\n"
			s.kids = append(s.kids, g.condition())
		}
		s.text += "$"
		s.kids = append(s.kids, g.block(g.IntN(2), g.effect))
	}
	s.text += "}"
	return []*node{s}
}

func (g *generator) innerLoop() []*node {
	g.budget--
	list := g.local() // for the loop to work on
	j, bound := g.newName("j"), g.value(g.typeOf(integer))
	variable := value{text: j, typ: tInt}
	saved := g.frame
	counted := func(header string, kids ...*node) *node {
		g.trips = append(g.trips, j)
		return phrase(strings.ReplaceAll(header, "J", j), kids...)
	}
	header := weighted(g, []option[*node]{
		{6, func() *node {
			return counted(pick(g, "J := range int(? & 7) {", "J := 0; J < int(? & 3); J++ {", "J := int(? & 7); J > 0; J -= 2 {"), bound)
		}},
		{2, func() *node { return counted("J := range " + strconv.Itoa(1+g.IntN(8)) + " {") }},
		{when(!g.inHelper, 2), func() *node { return counted("J := range offset {") }},
		{2, func() *node { return counted("J := 0; J < 8 && ?; J++ {", g.condition()) }},
		{1, func() *node { return counted("J := 0; ; J++ {\nif J == 6 || ? {\nbreak\n}", g.condition()) }},
		{2, func() *node {
			variable.typ = tUint8
			return phrase(strings.ReplaceAll("J := uint8($); J != 0; "+pick(g, "J >>= 1 {", "J &= J - 1 {"), "J", j), bound)
		}},
		{when(!g.inHelper, 2), func() *node {
			variable.typ = g.typeOf(anything)
			return phrase("_, " + j + " := range " + g.newSlice("x", variable.typ, linear(0, 1+g.IntN(5))).Name + " {")
		}},
		{1, func() *node {
			t := g.typeOf(array)
			variable.typ = t.parts[0].typ
			return phrase("_, "+j+" := range ? {", g.value(t))
		}},
	})
	label := g.openLoop(true)
	g.scope = append(g.scope, variable.withParts()...)
	body := g.branch()
	body.declares = []string{j}
	g.scope, g.loops, g.trips = saved.scope, saved.loops, saved.trips
	return append(list, &node{text: "~for $\n$}", kids: []*node{header, body}, label: label})
}

// jump returns a conditional break, continue, return or panic. Those that end
// the lanes loop are seldom taken, or little of it would run.
func (g *generator) jump() []*node {
	leave, often := g.returnStatement(), g.inHelper
	if len(g.loops) > 0 && !g.oneIn(4) {
		at := max(g.IntN(len(g.loops)), g.IntN(len(g.loops)))
		target, word := g.loops[at], pick(g, "break", "continue")
		isLanes := !g.inHelper && at == g.rows-1
		often = target.inner || isLanes && word == "continue"
		g.continues = g.continues || isLanes && word == "continue"
		if at < len(g.loops)-1 || g.oneIn(4) {
			word += " " + target.label
		}
		leave = phrase(word)
	} else if !g.inHelper && g.oneIn(3) {
		leave = phrase("panic(" + pick(g, `"bad input"`, `"too big"`, "42") + ")")
	}
	condition := g.condition()
	if !often {
		condition = g.rareCondition()
	}
	if g.oneIn(4) {
		return stmt("if $ {\n$}", condition, g.block(0, func() []*node { return append(g.effect(), leave) }))
	}
	return stmt("if $ {\n$\n}", condition, leave)
}

func (g *generator) returnStatement() *node {
	switch {
	case g.inHelper:
		return phrase("return $", g.operand(g.returns, 1))
	case g.returns != nil:
		return phrase("return $@", g.operand(g.returns, 1))
	}
	return phrase("return @")
}

func (g *generator) rareCondition() *node {
	return weighted(g, []option[*node]{
		{1, func() *node { return expr(tBool, g.i+pick(g, " == stop", " >= stop")) }},
		{1, func() *node { return expr(tBool, g.i+" >= stop && ?", g.condition()) }},
		{2, func() *node { return expr(tBool, "?&63 == "+strconv.Itoa(g.IntN(64)), g.value(g.typeOf(integer))) }},
	})
}

// twoResults calls one of the double-width functions of math/bits.
func (g *generator) twoResults() []*node {
	t := pick(g, tUint32, tUint64, tUint)
	form := fmt.Sprintf(pick(g, "Add%s($, $, ?&1)", "Sub%s($, $, ?&1)", "Mul%s($, $)", "Div%s(?&7, $, ?|8)"),
		strings.TrimPrefix(t.name, "uint"))
	call := g.fill(nil, t, 1, "bits."+form)
	second := value{text: g.newName("v"), typ: t, writable: true}
	list := g.declare(t, "%s, "+second.text+" := $", call)
	list[0].declares = append(list[0].declares, second.text)
	g.scope = append(g.scope, second)
	return list
}

// guardedDivision divides or shifts only in the lanes where that cannot panic.
func (g *generator) guardedDivision() []*node {
	t := g.typeOf(integer)
	d, start, by := g.newName("d"), g.value(t), g.value(t)
	list := g.declare(t, "%s := $", start)
	form := pick(g, "D != 0 {\nV /= D", "D != 0 {\nV %= D", "D >= 0 {\nV <<= D", "D > 0 && V/D > 1 {\nV >>= D")
	form = strings.NewReplacer("D", d, "V", list[0].declares[0]).Replace("if D := ?; " + form + "\n}")
	return append(list, phrase(form, by))
}

// hazard divides by what may be zero, or shifts by what may be negative, in a few iterations.
func (g *generator) hazard() []*node {
	t := g.typeOf(integer)
	list := g.declare(t, "%s := $", g.value(t))
	form := list[0].declares[0] + pick(g, " /= $", " %= $", " <<= $", " >>= $")
	return append(list, phrase("if $ {\n$}", g.rareCondition(), &node{block: true, kids: stmt(form, g.calmly(t))}))
}

// calmly returns an expression that cannot panic.
func (g *generator) calmly(t *typ) *node {
	was := g.calm
	g.calm = true
	e := g.value(t)
	g.calm = was
	return e
}
