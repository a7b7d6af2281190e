package spirv_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

var (
	shaders   = flag.Int("shaders", 3, "how many random shaders to check")
	firstSeed = flag.Uint64("seed", 1, "the seed of the first")
)

// Random shaders mix every kind of control with every kind of variable. Each part of one is made both
// as GLSL and as a Go function, which gives the values that are wanted.

// A frame holds the variables of a call. The first words are scalars, and the rest an array.
type frame struct {
	words  [scalars + elements]uint32
	global *uint32
	result uint32
}

const scalars, elements = 4, 6

type outcome int

const (
	onward outcome = iota
	broke
	continued
	returned
)

type (
	expression struct {
		text string
		eval func(*frame) uint32
	}
	place struct {
		text string
		find func(*frame) *uint32
	}
	statement struct {
		text string
		run  func(*frame) outcome
	}
)

type generator struct {
	*rand.Rand
	functions        []statement
	inLoop, inSwitch bool
	counters         int
}

func (g *generator) place() place {
	switch k := g.IntN(scalars + 3); {
	case k < scalars:
		return place{[]string{"a", "b", "v.x", "v.y"}[k], func(f *frame) *uint32 { return &f.words[k] }}
	case k == scalars:
		return place{"global", func(f *frame) *uint32 { return f.global }}
	case k == scalars+1:
		return place{"v[a & 1u]", func(f *frame) *uint32 { return &f.words[2+f.words[0]&1] }}
	}
	return place{"list[b % 6u]", func(f *frame) *uint32 { return &f.words[scalars+f.words[1]%elements] }}
}

func (g *generator) expression() expression {
	x, y, k := g.place(), g.place(), g.Uint32N(1000)
	text := fmt.Sprintf("(%s * 33u + (%s >> 3) + %du)", x.text, y.text, k)
	return expression{text, func(f *frame) uint32 { return *x.find(f)*33 + *y.find(f)>>3 + k }}
}

func (g *generator) below(n uint32) expression {
	x := g.expression()
	return expression{fmt.Sprintf("%s %% %du", x.text, n), func(f *frame) uint32 { return x.eval(f) % n }}
}

func (g *generator) block(depth int) statement {
	var text string
	var list []statement
	for range 1 + g.IntN(3) {
		list = append(list, g.statement(depth))
		text += list[len(list)-1].text + "\n"
	}
	if g.IntN(3) == 0 {
		list = append(list, g.jump())
		text += list[len(list)-1].text
	}
	return statement{"{\n" + text + "}", func(f *frame) outcome { return runAll(list, f) }}
}

func runAll(list []statement, f *frame) outcome {
	for _, s := range list {
		if o := s.run(f); o != onward {
			return o
		}
	}
	return onward
}

func (g *generator) jump() statement {
	switch k := g.IntN(5); {
	case k < 2 && (g.inLoop || g.inSwitch):
		return statement{"break;", func(*frame) outcome { return broke }}
	case k < 4 && g.inLoop:
		return statement{"continue;", func(*frame) outcome { return continued }}
	case k < 4:
		return g.statement(0)
	}
	x := g.expression()
	return statement{"return " + x.text + ";", func(f *frame) outcome { f.result = x.eval(f); return returned }}
}

func (g *generator) statement(depth int) statement {
	switch k := g.IntN(9); {
	case depth == 0 || k < 2:
		to, x := g.place(), g.expression()
		return statement{to.text + " ^= " + x.text + ";", func(f *frame) outcome { *to.find(f) ^= x.eval(f); return onward }}
	case k < 5:
		return g.branch(depth - 1)
	case k == 5:
		return g.choice(depth - 1)
	case k == 6 && len(g.functions) > 0:
		n := g.IntN(len(g.functions))
		callee := g.functions[n]
		return statement{fmt.Sprintf("b += f%d(a, v.x);", n), func(f *frame) outcome {
			f.words[1] += call(callee, &f.words[0], f.words[2], f.global)
			return onward
		}}
	}
	return g.loop(depth - 1)
}

func (g *generator) branch(depth int) statement {
	x, y, arms := g.below(2), g.below(3), []statement{g.block(depth), g.block(depth)}[:1+g.IntN(2)]
	text := fmt.Sprintf("if (%s == 0u && %s != 0u) %s", x.text, y.text, arms[0].text)
	if len(arms) == 2 {
		text += " else " + arms[1].text
	}
	return statement{text, func(f *frame) outcome {
		if x.eval(f) == 0 && y.eval(f) != 0 {
			return arms[0].run(f)
		}
		return runAll(arms[1:], f)
	}}
}

func (g *generator) choice(depth int) statement {
	const otherwise = 4
	defer func(was bool) { g.inSwitch = was }(g.inSwitch)
	g.inSwitch = true
	x, keys, text := g.below(otherwise), g.Perm(otherwise + 1)[:1+g.IntN(4)], ""
	var arms []statement
	for _, key := range keys {
		arms = append(arms, g.block(depth))
		text += strings.Replace(fmt.Sprintf("case %du: ", key), "case 4u", "default", 1) + arms[len(arms)-1].text + "\n"
	}
	return statement{"switch (" + x.text + ") {\n" + text + "}", func(f *frame) outcome {
		first := slices.Index(keys, int(x.eval(f)))
		if first < 0 {
			first = slices.Index(keys, otherwise)
		}
		if first >= 0 {
			if o := runAll(arms[first:], f); o != broke {
				return o
			}
		}
		return onward
	}}
}

// loop makes one of three kinds, which all run at least once and add to a before each test.
func (g *generator) loop(depth int) statement {
	defer func(was bool) { g.inLoop = was }(g.inLoop)
	g.inLoop, g.counters = true, g.counters+1
	i, limit := fmt.Sprint("i", g.counters), g.below(4)
	if g.IntN(3) == 0 {
		limit = expression{"2u", func(*frame) uint32 { return 2 }}
	}
	form := []string{
		"for (uint I = 0u; I == 0u || I <= LIMIT; a += ++I) BODY",
		"{ uint I = 0u; do BODY while ((a += ++I, I <= LIMIT)); }",
		"{ uint I = 0u; while (true) { if (I > 0u) { a += I; if (I > LIMIT) break; } I++; BODY } }",
	}[g.IntN(3)]
	body := g.block(depth)
	return statement{strings.NewReplacer("LIMIT", limit.text, "BODY", body.text, "I", i).Replace(form), func(f *frame) outcome {
		for i := uint32(1); ; i++ {
			if o := body.run(f); o == returned {
				return o
			} else if o == broke {
				return onward
			}
			if f.words[0] += i; i > limit.eval(f) {
				return onward
			}
		}
	}}
}

const (
	functionStart = "uint f%d(inout uint a, uint b) { uvec2 v = uvec2(1, 2); uint list[6] = uint[](3, 4, 5, 6, 7, 8);\n"
	functionEnd   = "\nreturn b + v.x + v.y + list[a % 6u]; }\n"
)

func call(body statement, a *uint32, b uint32, global *uint32) uint32 {
	f := &frame{words: [...]uint32{*a, b, 1, 2, 3, 4, 5, 6, 7, 8}, global: global}
	if w := &f.words; body.run(f) != returned {
		f.result = w[1] + w[2] + w[3] + w[scalars+w[0]%elements]
	}
	*a = f.words[0]
	return f.result
}

func TestRandomShaders(t *testing.T) {
	const functions, vertices = 4, 70
	for seed := *firstSeed; seed < *firstSeed+uint64(*shaders); seed++ {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 0))}
		source, calls := "#version 450\nin uint x; out uint y[6]; uint global = 0u;\n", ""
		for n := range functions {
			body := g.block(3)
			g.functions, source = append(g.functions, body), source+fmt.Sprintf(functionStart, n)+body.text+functionEnd
			calls += fmt.Sprintf("y[%d] = f%[1]d(a, x); ", n)
		}
		source += "void main() { uint a = x; " + calls + "y[4] = a; y[5] = global; }"
		in, out := "in x", "out y"
		for range vertices {
			x := g.Uint32()
			a, global := x, uint32(0)
			for _, body := range g.functions {
				out += fmt.Sprint(" ", call(body, &a, x, &global))
			}
			in, out = fmt.Sprint(in, " ", x), fmt.Sprint(out, " ", a, " ", global)
		}
		if !t.Run(fmt.Sprint(seed), func(t *testing.T) { plainAndOptimised(t, "random.vert", source, script{in, out}.run) }) {
			t.Fatal(source)
		}
	}
}
