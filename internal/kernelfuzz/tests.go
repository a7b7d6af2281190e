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
		form := pick(g, "%[1]s == %[2]d", "%[1]s == %[2]d", "%[1]s == %[2]d", "%[1]s|32 == %[2]d", "%[1]s >= %[2]d && %[1]s <= %[3]d",
			"%[1]s < %[3]d-%[2]d")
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

// smallQuotient divides a 64-bit integer that is mostly, but not provably, small.
func (g *generator) smallQuotient() []*node {
	t := pick(g, tInt, tUint64)
	dividend := pick(g, "(%s(?&0x7f)<<(stop&31) + %[1]s(offset))", "(%s(uint32(?)>>1) + %[1]s(stride))", "(%s(?&0x7f) - %[1]s(stride))")
	divisor := pick(g, "%s(offset+1)", "(%s(step)<<(stop&31) | 1)", "%s(10)", "%s(1<<31 - 1)", "%s(stride-2|1)")
	return g.declare(t, "%s := "+fmt.Sprintf(dividend, t.name)+pick(g, " / ", " % ")+fmt.Sprintf(divisor, t.name), g.value(g.typeOf(integer)))
}

// unreached has an operand that never runs, and that calls a function.
func (g *generator) unreached() []*node {
	t := g.typeOf(ordered)
	never := expr(tBool, "? < ?", g.helperCall(t, 2), g.expr(t, 2))
	return g.declare(tBool, pick(g, "%s := false && ? || ?", "%s := (true || ?) && ?"), never, g.condition())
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

// stencil sweeps a window that is clamped, mirrored or cut off at the borders.
func (g *generator) stencil() []*node {
	t := g.typeOf(ordered)
	sweep := pick(g, "for {K} := -stride; {K} <= stride; {K}++ {\n{J} := {I} + {K}\n", "for {K} := range offset {\n{J} := {I} - {K}\n",
		"for {K} := range offset {\n{J} := {I} + {K} - offset/2\n", "for {K} := 1; {K} < step; {K}++ {\n{J} := {I} + 2*{K} - 3\n")
	border := pick(g, "{J} = min(max({J}, 0), n-1)", "if {J} < 0 {\n{J} = 0\n} else if {J} >= n {\n{J} = n - 1\n}",
		"if {J} < 0 {\n{J} = -{J}\n}", "if {J} < 0 || {J} > stop {\nbreak\n}", "if {J} < 1 || n <= {J} {\n{J} = 2\n}")
	sum := g.declare(t, g.spell([]string{"var %s " + t.name + "\n" + sweep + border + "\n{S} += {X}[{J}]\n}"},
		"K", g.newName("k"), "J", g.newName("j"), "X", g.input(t, linear(1, maxOffset+1)), "I", g.i))
	sum[0].text = strings.ReplaceAll(sum[0].text, "{S}", sum[0].declares[0])
	return sum
}

// fieldsInArms stores a record in both arms of a branch, with loads from another between the stores.
func (g *generator) fieldsInArms() []*node {
	t, size := g.typeOf(ordered), 2+g.IntN(3)
	to, from := g.newSlice("y", t, linear(size, 0)).Name, g.input(t, linear(size, 0))
	var arms [2]string
	for k := range size {
		for arm := range arms {
			source := pick(g, from, from, to)
			arms[arm] += fmt.Sprintf("%s[%d*%s+%d] = %s[%[2]d*%[3]s+%[6]d] + %[7]d\n", to, size, g.i, k, source,
				pick(g, k, k, size-1, 0), arm)
		}
	}
	return stmt("if $ {\n"+arms[0]+"} else {\n"+arms[1]+"}", g.condition())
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

// descent is an inner loop whose indexes are halved or doubled. Some of them outgrow 32 bits, or their table.
func (g *generator) descent() []*node {
	t := g.typeOf(ordered)
	key, list := g.declareValue(t)
	text := g.spell([]string{
		"%s := 0\nfor hi := len({T}); {K} < hi; {\nif m := int(uint({K}+hi) >> 1); {T}[m] < {X} {\n{K} = m + 1\n} else {\nhi = m\n}\n}",
		"%s := 0\nfor hi := len({T}) - 1; {K} <= hi; {\nif m := {K} + (hi-{K})/2; {T}[m] < {X} {\n{K} = m + 1\n} else {\nhi = m - 1\n}\n}",
		"%s := 0\nfor left := len({T}); left > 1; left -= left / 2 {\nif {T}[{K}+left/2] <= {X} {\n{K} += left / 2\n}\n}",
		"%s := 1\nfor {K} < len({T}) {\nif {T}[{K}] < {X} {\n{K} = 2*{K} + 1\n} else {\n{K} *= 2\n}\n}",
		"%s := 0\nfor range offset * 5 {\nif {K} < len({T}) && {T}[{K}] < {X} {\n{K}++\n}\n{K} *= 2\n}",
		"%s := 2\nfor range stride {\nif {T}[{K}] < {X} {\n{K} -= 2\n}\n{K} *= 2\n}",
	}, "X", key, "T", g.input(t, linear(1, 40)))
	found := g.declare(tInt, text)
	found[0].text = strings.ReplaceAll(found[0].text, "{K}", found[0].declares[0])
	return append(list, found...)
}

// neighbours reads elements that lie side by side, at an index that depends on data.
func (g *generator) neighbours() []*node {
	t, at, k := g.typeOf(ordered), g.computedIndex(), g.newName("k")
	table := g.input(t, linear(at.needs.Mul, at.needs.Add+3))
	return g.declare(t, g.spell([]string{
		"{J} := int($)\n%s := {T}[{J}]*3 - {T}[{J}+1]", "{J} := int($)\n%s := {T}[{J}+1] + 2 - {T}[{J}]*{T}[{J}+1]",
		"{J} := int($)\n%s := {T}[{J}] + {T}[{J}+1]*2 - {T}[{J}+2]*3 + {T}[{J}+3]",
	}, "J", k, "T", table), at.node)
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
