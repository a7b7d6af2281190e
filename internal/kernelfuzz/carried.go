package kernelfuzz

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/kernelfuzz/driver"
)

// This file has the patterns that pass something from one iteration to the next.
// In their spellings a capital letter in braces stands for a name.

// spell returns one of the spellings, with its letters replaced as names says: letter, name, letter, name.
func (g *generator) spell(spellings []string, names ...string) string {
	text := pick(g, spellings...)
	if strings.Contains(text, "continue") {
		g.continues = true
	}
	var pairs []string
	for i := 0; i < len(names); i += 2 {
		pairs = append(pairs, "{"+names[i]+"}", names[i+1])
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// variable declares a variable outside the loop, which the kernel returns.
func (g *generator) variable(t *typ) string {
	if g.oneIn(2) {
		return g.variableFrom(t, g.literal(t).String())
	}
	name := g.newParam("s", t.name).Name
	g.carried = append(g.carried, carried{name: name, typ: t})
	return name
}

func (g *generator) variableFrom(t *typ, start string) string {
	name := g.newName("s")
	g.carried = append(g.carried, carried{name, t, start})
	return name
}

// accumulator returns a variable or a field of class c that outlives the loop.
func (g *generator) accumulator(c class) value {
	if holder := g.typeOf(structure); g.oneIn(3) {
		if f := pick(g, holder.parts...); f.typ.is(c) {
			if g.oneIn(3) {
				return value{text: g.variable(holder) + f.selector, typ: f.typ}
			}
			return value{text: g.newParam("s", "*"+holder.name).Name + f.selector, typ: f.typ}
		}
	}
	t := g.typeOf(c)
	return value{text: g.variable(t), typ: t}
}

// The spellings within a row of reductions may update one accumulator.
var reductions = []struct {
	class     class
	spellings []string
}{
	{integer, []string{"{S} += $", "{S} = {S} + ?", "{S} = ? + {S}", "{S} -= $", "{S} = {S} - ?", "addTo(&{S}, $)"}},
	{integer, []string{"{S} += $", "{S} += $", "{S} = {S} + ? + 1"}},
	{integer, []string{"{S} *= ? | 1", "{S} = (? | 1) * {S}", "{S} *= $"}},
	{integer, []string{"{S} &= $", "{S} = ? & {S}"}},
	{integer, []string{"{S} |= $", "{S} = {S} | ?"}},
	{integer, []string{"{S} ^= $", "{S} = ? ^ {S}"}},
	{ordered, []string{"{S} = min({S}, $)", "{S} = min($, {S})"}},
	{ordered, []string{"{S} = max({S}, $)", "{S} = max($, {S})"}},
	{ordered, []string{"if {E} := ?; {E} < {S} {\n{S} = {E}\n}", "if {E} := ?; {S} > {E} {\n{S} = {E}\n}", "lowerTo(&{S}, $)"}},
	{ordered, []string{"if {E} := ?; {E} > {S} {\n{S} = {E}\n}", "if {E} := ?; {S} < {E} {\n{S} = {E}\n}"}},
	{boolean, []string{"{S} = {S} && ?", "{S} = ? && {S}"}},
	{boolean, []string{"{S} = {S} || ?", "{S} = ? || {S}"}},
}

func (g *generator) reduce() []*node {
	if len(g.reductions) > 0 && g.oneIn(4) {
		return pick(g, g.reductions...)()
	}
	if g.oneIn(8) {
		count := []string{"if $ {\n{S}++\n}", "if $ {\n{S} += 1\n}", "if $ {\n{S}--\n}", "if $ {\n{S} = {S} + 2\n}"}
		return stmt(g.spell(count, "S", g.accumulator(integer).text), g.condition())
	}
	r := pick(g, reductions...)
	s := g.accumulator(r.class)
	update := func() []*node { return stmt(g.spell(r.spellings, "S", s.text, "E", g.newName("e")), g.value(s.typ)) }
	g.reductions = append(g.reductions, update)
	return update()
}

func (g *generator) extremeAndIndex() []*node {
	t := g.typeOf(ordered)
	return stmt(g.spell([]string{
		"if {E} := ?; {E} < {S} {\n{S}, {A} = {E}, {I}\n}",
		"if {E} := ?; {E} > {S} {\n{A} = {I}\n{S} = {E}\n}",
		"if {E} := ?; {S} > {E} {\n{S} = {E}\n{A} = {I}\n}",
		"{E} := $\nfor range 1 {\nif !({E} > {S}) {\ncontinue\n}\n{A}, {S} = {I}, {E}\n}",
	}, "S", g.variable(t), "A", g.variableFrom(tInt, "-1"), "E", g.newName("e"), "I", g.i), g.value(t))
}

func (g *generator) flag() []*node {
	if g.oneIn(4) {
		return stmt(g.spell([]string{"if $ {\n{S} = true\n}\nif $ {\n{S} = false\n}", "if $ {\n{S} = false\n} else if $ {\n{S} = true\n}"},
			"S", g.variable(tBool)), g.condition(), g.condition())
	}
	return stmt("if $ {\n"+g.accumulator(boolean).text+pick(g, " = true", " = false")+"\n}", g.condition())
}

func (g *generator) lastValue() []*node {
	s := g.accumulator(anything)
	if g.oneIn(3) {
		return stmt(s.text+" = $", g.value(s.typ))
	}
	return stmt(g.spell([]string{"if $ {\n{S} = $\n}", "if $ {\n{S}, {A} = $, {I}\n}", "if $ {\ncontinue\n}\n{S} = $"},
		"S", s.text, "A", g.variableFrom(tInt, "-1"), "I", g.i), g.condition(), g.value(s.typ))
}

// An evenCounter steps once in every iteration, so anything may read it.
type evenCounter struct {
	name    string
	advance *node
	needs   driver.Linear // of a slice that it indexes
}

func (g *generator) newCounter() *evenCounter {
	start, step := g.IntN(3), 1+g.IntN(3)
	name := g.variableFrom(tInt, strconv.Itoa(start))
	g.scope = append(g.scope, value{text: name, typ: tInt})
	advance := g.spell([]string{"{S} += {C}", "{S} = {S} + {C}", "{S} = {C} + {S}"}, "S", name, "C", strconv.Itoa(step))
	return &evenCounter{name, phrase(advance), linear(step*g.rows, start+1)}
}

func (g *generator) runningSum() []*node {
	t := g.typeOf(integer)
	names := []string{"S", g.variable(t), "Y", g.newSlice("y", t, linear(1, 0)).Name}
	if g.oneIn(4) {
		return stmt(g.spell([]string{"if $ {\n{S} += $\n}\n{Y}[i] = {S}"}, names...), g.condition(), g.value(t))
	}
	return stmt(g.spell([]string{
		"{S} += $\n{Y}[i] = {S}", "{Y}[i] = {S}\n{S} += $", "{S} = ? + {S}\n{Y}[i] = {S}", "{S} += {Y}[i] ^ ?\n{Y}[i] = {S}",
	}, names...), g.value(t))
}

func (g *generator) pack() []*node {
	if g.oneIn(5) {
		return g.packPositions()
	}
	t := g.typeOf(anything)
	out := g.newSlice("y", t, linear(g.rows, 0)).Name
	var list []*node
	if g.simple && g.rows == 1 && g.oneIn(3) { // in place: the count never passes i
		list = g.declare(t, "%s := "+out+"[i]")
	}
	return append(list, phrase(g.spell([]string{
		"if $ {\n{Y}[{S}] = $\n{S}++\n}",
		"if $ {\n{Y}[{S}] = $\n{S} += 1\n}",
		"if $ {\n{S} = {S} + 1\n{Y}[{S}-1] = $\n}",
		"if $ {\ncontinue\n}\n{Y}[{S}] = $\n{S}++",
		"if {K} := $; true {\n{Y}[{S}] = $\nif {K} {\n{S}++\n}\n}",
		"if $ {\n{Y}[{S}], {Z}[{S}] = $, int32(i)\n{S}++\n}",
	}, "S", g.variableFrom(tInt, "0"), "Y", out, "Z", g.newSlice("y", tInt32, linear(g.rows, 0)).Name, "K", g.newName("k")),
		g.condition(), g.value(t)))
}

// packPositions lists where some bytes are: few of them, or most.
func (g *generator) packPositions() []*node {
	t := pick(g, tInt, tInt32, tUint32, tUint64)
	return stmt(g.spell([]string{"if {X}[{I}]&{M} == 0 {\n{Y}[{S}] = {T}({I} + offset)\n{S}++\n}"},
		"X", g.input(tUint8, linear(1, 0)), "I", g.i, "M", pick(g, "1", "7", "15", "uint8(stop)"), "T", t.name,
		"Y", g.newSlice("y", t, linear(g.rows, 0)).Name, "S", g.variableFrom(tInt, "0")))
}

func (g *generator) histogram() []*node {
	t := g.typeOf(ordered)
	newIndex := g.computedIndex
	if t.is(float) {
		newIndex = g.loadedIndex // a computed one might be uniform, which makes this a float sum
	}
	at := newIndex()
	names := []string{"H", g.newSlice("h", t, at.needs).Name, "K", g.newName("k")}
	if g.oneIn(3) {
		return stmt(g.spell([]string{"{H}[$]++", "{H}[$] += 1", "{H}[$]--"}, names...), at.node)
	}
	return stmt(g.spell([]string{
		"{H}[$] += $", "{H}[$] -= $", "{K} := $\n{H}[{K}] = {H}[{K}] + ?", "{K} := $\n{H}[{K}] = ? + {H}[{K}]", "addTo(&{H}[$], $)",
	}, names...), at.node, g.value(t))
}

func (g *generator) bitmap() []*node {
	log := pick(g, 3, 3, 5, 6)
	t := map[int]*typ{3: tUint8, 5: tUint32, 6: tUint64}[log]
	words := driver.Linear{Mul: 1, Add: t.bits - 1, Shift: log}
	return stmt(g.spell([]string{
		"if $ {\n{Y}[i/{W}] |= 1 << (i % {W})\n}",
		"if $ {\n{Y}[i>>{L}] |= 1 << (i & ({W} - 1))\n}",
		"if $ {\n{Y}[i/{W}] = {Y}[i/{W}] | 1<<uint(i%{W})\n}",
		"if $ {\ncontinue\n}\n{Y}[i/{W}] |= 1 << (i % {W})",
	}, "Y", g.newSlice("y", t, words).Name, "W", strconv.Itoa(t.bits), "L", strconv.Itoa(log)), g.condition())
}

// readAhead reads an element that a later iteration will overwrite.
func (g *generator) readAhead() []*node {
	t, distance := g.typeOf(ordered), pick(g, 1, 1, 2, 9, 33)
	s := g.newSlice("y", t, linear(1, distance)).Name
	here, ahead := s+"[i]", fmt.Sprintf("%s[%s+%d]", s, g.i, distance)
	if g.down {
		here, ahead = ahead, here
	}
	return stmt(g.spell([]string{"{Y} = {A} + ?", "{Y} += {A} - ?", "{Y} = max({A}, $)"}, "Y", here, "A", ahead), g.operand(t, 1))
}
