package tgsi_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/shader"
)

var randomShaders = flag.Int("shaders", 40, "how many random shaders to run")

// A machine holds the x of each temporary. The first are variables, which start as the input and
// end as the output; an array follows, and then a counter for each loop.
type machine [64]uint32

const variables, arrayEnd = 4, 8

// A step does in Go what some TGSI does, and returns the jump that it ends with, if any.
type step func(m *machine) string

// A writer makes a random shader's text, and its meaning with it.
type writer struct {
	*rand.Rand
	text        strings.Builder
	loops       int
	subroutines []step
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

// source returns a variable, or a small immediate or constant.
func (w *writer) source() (string, func(*machine) uint32) {
	n := w.IntN(variables)
	if w.IntN(3) == 0 {
		return []string{"IMM", "CONST"}[w.IntN(2)] + "[0]." + "xyzw"[n:n+1], func(*machine) uint32 { return uint32(n) }
	}
	return fmt.Sprintf("TEMP[%d].x", n), func(m *machine) uint32 { return m[n] }
}

// selector leaves a number from 0 to 3 in ADDR[0].x.
func (w *writer) selector(mask uint32) func(*machine) uint32 {
	text, value := w.source()
	w.line("AND ADDR[0].x, %s, IMM[0].%c", text, "xyzw"[mask])
	return func(m *machine) uint32 { return value(m) & mask }
}

func (w *writer) list(depth int, jumps []string) step {
	steps := make([]step, 1+w.IntN(3))
	for i := range steps {
		steps[i] = w.statement(depth, jumps)
	}
	if jump := jumps[w.IntN(len(jumps))]; w.IntN(4) == 0 && depth < 3 {
		w.line("%s", jump)
		steps = append(steps, func(*machine) string { return jump })
	}
	return func(m *machine) (jump string) {
		for i := 0; i < len(steps) && jump == ""; i++ {
			jump = steps[i](m)
		}
		return jump
	}
}

// caught returns jump, unless it is one that ends here.
func caught(jump, here string) string { return strings.TrimPrefix(jump, here) }

func (w *writer) statement(depth int, jumps []string) step {
	switch kind := w.IntN(9); {
	case depth == 0:
	case kind < 2:
		cond := w.selector(1)
		w.line("UIF ADDR[0].x")
		then := w.list(depth-1, jumps)
		w.line("ELSE")
		otherwise := w.list(depth-1, jumps)
		w.line("ENDIF")
		return func(m *machine) string { return []step{otherwise, then}[cond(m)](m) }
	case kind < 4 && arrayEnd+w.loops < len(machine{}):
		return w.loop(depth, jumps)
	case kind == 4:
		return w.choice(depth, jumps)
	case kind == 5 && len(w.subroutines) > 0:
		n := w.IntN(len(w.subroutines))
		w.line("CAL :%d", n)
		return func(m *machine) string { return caught(w.subroutines[n](m), "RET") }
	}
	to := w.IntN(variables)
	xText, x := w.source()
	yText, y := w.source()
	var do func(m *machine)
	switch w.IntN(6) {
	case 0:
		at := w.selector(3)
		w.line("MOV TEMP[ADDR[0].x+4](1).x, %s", xText)
		do = func(m *machine) { m[variables+at(m)] = x(m) }
	case 1:
		at := w.selector(3)
		w.line("XOR TEMP[%d].x, TEMP[ADDR[0].x+4](1), %s", to, xText)
		do = func(m *machine) { m[to] = m[variables+at(m)] ^ x(m) }
	case 2:
		w.line("USLT TEMP[%d].x, %s, %s", to, xText, yText)
		do = func(m *machine) { m[to] = uint32((int64(x(m)) - int64(y(m))) >> 32) }
	case 3:
		w.line("MOV TEMP[%d].x, %s", to, xText)
		do = func(m *machine) { m[to] = x(m) }
	default:
		w.line("UMAD TEMP[%d].x, %s, IMM[0].w, %s", to, xText, yText)
		do = func(m *machine) { m[to] = 3*x(m) + y(m) }
	}
	return func(m *machine) string { do(m); return "" }
}

func (w *writer) loop(depth int, jumps []string) step {
	trips, counter := w.selector(3), arrayEnd+w.loops
	w.loops++
	w.line("MOV TEMP[%d].x, ADDR[0].x\nBGNLOOP\nUIF TEMP[%[1]d].x\nELSE\nBRK\nENDIF\nUADD TEMP[%[1]d].x, TEMP[%[1]d].x, -IMM[0].y", counter)
	body := w.list(depth-1, slices.Concat(jumps, []string{"BRK", "CONT"}))
	w.line("ENDLOOP")
	return func(m *machine) (jump string) {
		for n := trips(m); n > 0 && jump == ""; n-- {
			jump = caught(body(m), "CONT")
		}
		return caught(jump, "BRK")
	}
}

func (w *writer) choice(depth int, jumps []string) step {
	selector, labels := w.selector(3), w.Perm(5)[:3]
	const byDefault = 4
	w.line("SWITCH ADDR[0].x")
	var bodies []step
	for _, label := range labels {
		w.line("%s", []string{"CASE IMM[0].x", "CASE IMM[0].y", "CASE IMM[0].z", "CASE IMM[0].w", byDefault: "DEFAULT"}[label])
		bodies = append(bodies, w.list(depth-1, slices.Concat(jumps, []string{"BRK"})))
	}
	w.line("ENDSWITCH")
	return func(m *machine) (jump string) {
		i := slices.Index(labels, int(selector(m)))
		if i < 0 {
			i = slices.Index(labels, byDefault)
		}
		for ; i >= 0 && i < len(bodies) && jump == ""; i++ {
			jump = bodies[i](m)
		}
		return caught(jump, "BRK")
	}
}

func TestRandomControlFlow(t *testing.T) {
	for seed := range *randomShaders {
		w := &writer{Rand: rand.New(rand.NewPCG(uint64(seed), 0))}
		w.line("VERT\nDCL IN[0]\nDCL OUT[0]\nDCL ADDR[0]\nDCL CONST[0]\nIMM UINT32 {0, 1, 2, 3}")
		w.line("DCL TEMP[0..3]\nDCL TEMP[4..7], ARRAY(1)\nDCL TEMP[8..63]")
		const last = 2
		for n := range last + 1 {
			w.line("%d: BGNSUB", n)
			w.subroutines = append(w.subroutines, w.list(1+n, []string{"RET"}))
			w.line("ENDSUB")
		}
		for n := range variables {
			w.line("MOV TEMP[%d].x, IN[0].%c", n, "xyzw"[n])
		}
		w.line("CAL :%d", last)
		for n := range variables {
			w.line("MOV OUT[0].%c, TEMP[%d].x", "xyzw"[n], n)
		}
		w.line("END")

		const vertices = 100
		var inputs, want []uint32
		for range vertices {
			m := machine{w.Uint32(), w.Uint32(), w.Uint32N(4), w.Uint32N(2)}
			inputs = append(inputs, m[:variables]...)
			w.subroutines[last](&m)
			want = append(want, m[:variables]...)
		}
		s := compile(t, shader.Auto, w.text.String())
		if err := s.SetBits("CONST[0]", 0, 1, 2, 3); err != nil {
			t.Fatal(err)
		}
		if got := run(t, s, vertices, inputs)[0]; !slices.Equal(got, want) {
			t.Fatalf("seed %d gives\n%v\nwant\n%v\n%s", seed, got, want, &w.text)
		}
	}
}
