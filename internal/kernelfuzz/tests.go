package kernelfuzz

import (
	"fmt"
	"strings"
)

// These statements mention one value several times, which random expressions seldom do, and the compiler looks for.

// declareValue declares a variable with some value, and returns its name.
func (g *generator) declareValue(t *typ) (name string, list []*node) {
	list = g.declare(t, "%s := $", g.value(t))
	return list[0].declares[0], list
}

// byteClass tests one byte against several constants.
func (g *generator) byteClass() []*node {
	c, list := g.declareValue(tUint8)
	tests := make([]string, 2+g.IntN(6))
	for i := range tests {
		first := pick(g, g.IntN(16), g.IntN(128), g.IntN(128), g.IntN(230))
		form := pick(g, "%[1]s == %[2]d", "%[1]s == %[2]d", "%[1]s == %[2]d", "%[1]s|32 == %[2]d", "%[1]s >= %[2]d && %[1]s <= %[3]d", "%[1]s < %[3]d-%[2]d")
		tests[i] = fmt.Sprintf(form, c, first, first+1+g.IntN(25))
	}
	return append(list, g.declare(tBool, "%s := "+pick(g, "", "!")+"("+strings.Join(tests, " || ")+")")...)
}

// between tests a value against two bounds that are the same in all lanes.
func (g *generator) between() []*node {
	t := g.typeOf(integer)
	x, list := g.declareValue(t)
	text := "%s := ? " + pick(g, "<", "<=") + " " + x + " && " + x + " " + pick(g, "<", "<=") + " ?"
	return append(list, g.declare(tBool, text, g.uniform(t), g.uniform(t))...)
}

// coordinate divides the loop's index by a width.
func (g *generator) coordinate() []*node {
	return g.declare(tInt, "%s := "+pick(g, g.i, "("+g.i+"-offset)")+pick(g, " / ", " % ")+pick(g, "(stop&127 + 1)", "(offset | 1)", "40"))
}

// windowSum adds up bytes in an int, in one inner loop or two.
func (g *generator) windowSum() []*node {
	sum := g.declare(tInt, g.spell([]string{
		"%s := 0\nfor {K} := range offset {\n{S} += int({X}[{I}+{K}])\n}",
		"%s := 0\nfor {K} := -1; {K} <= stride; {K}++ {\n{S} -= int({X}[{I}+{K}+1])\n}",
		"%s := 9\nfor {K} := range stride {\nfor range offset {\n{S} += int({X}[{I}+{K}]) - int({X}[{I}])\n}\n}",
	}, "K", g.newName("k"), "X", g.input(tUint8, linear(1, maxOffset)), "I", g.i))
	sum[0].text = strings.ReplaceAll(sum[0].text, "{S}", sum[0].declares[0])
	return sum
}

// searchLoop is an inner loop whose outcome is a count or an index.
func (g *generator) searchLoop() []*node {
	x, list := g.declareValue(g.typeOf(integer))
	text := g.spell([]string{
		"%s := 0\nfor ; {K} < offset+5 && {X}&3 != 0; {K}++ {\n{X} >>= 1\n}",
		"%s := 3\nfor {X} > 0 {\n{X} /= 3\n{K} += 2\n}",
		"%s := -1\nfor j := range offset {\nif {X}>>j&1 != 0 {\n{K} = j\n}\n}",
		"%s := offset\nfor j := range offset {\nif {X}>>j&3 == 1 {\n{K} = j + 1\nbreak\n}\n}",
		"%s := 0\nfor j := range offset {\nif {X}>>j&1 != 0 {\n{K}--\n}\n}",
	}, "X", x)
	count := g.declare(tInt, text)
	count[0].text = strings.ReplaceAll(count[0].text, "{K}", count[0].declares[0])
	return append(list, count...)
}

// weightedBytes adds up the bytes of a record, each times a constant.
func (g *generator) weightedBytes() []*node {
	t, stride := pick(g, tInt32, tUint32, tInt16, tUint16, tInt), pick(g, 2, 4, 4)
	bytes, most, text := g.input(tUint8, linear(stride, 0)), pick(g, 4, 64, 128, 130, 256, 32767), "%s := "+t.name+"(3)"
	for k := range stride {
		if !g.oneIn(5) {
			text += fmt.Sprintf(" %s %d*%s(%s[%d*%s+%d])", pick(g, "+", "+", "+", "-"), 1+g.IntN(most), t.name, bytes, stride, g.i, k)
		}
	}
	return g.declare(t, text+" + "+t.name+"("+fmt.Sprintf("%s[%d*%s]", bytes, stride, g.i)+"&1)")
}
