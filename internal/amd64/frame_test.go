package amd64

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

// crowdedLoop returns a loop that adds n constants, with all the sums live together.
func crowdedLoop(n int) string {
	var b strings.Builder
	b.WriteString("func f(p ptr, n i64) {\nloop L(i = i64(0)) {\nx = load f32x8 p[0]\n")
	for k := range n {
		fmt.Fprintf(&b, "s%d = fadd x, %d\n", k, k+2)
	}
	for k := range n {
		fmt.Fprintf(&b, "store p[%d], s%d\n", 32*k, k)
	}
	b.WriteString("next = add i, 1\nmore = lts next, n\nif M more {\ncontinue L(next)\n}\nbreak L()\n}\nreturn\n}")
	return b.String()
}

func TestWideSpillsAreAligned(t *testing.T) {
	text := listing(compileAndLoad(t, parse(t, crowdedLoop(24)), 0).p)
	spills := regexp.MustCompile(`Y\d+, (-?\d*)\((BP|SP)\)`).FindAllStringSubmatch(text, -1)
	if len(spills) < 8 || !strings.Contains(text, "ANDQ $-64, BP") {
		t.Fatalf("want 8 spills or more, and an aligned BP, in\n%s", text)
	}
	for _, spill := range spills {
		if offset, _ := strconv.Atoi(spill[1]); offset%32 != 0 || spill[2] != "BP" {
			t.Errorf("%s may straddle cache lines", spill[0])
		}
	}
	if text := listing(compileAndLoad(t, parse(t, crowdedLoop(4)), 0).p); strings.Contains(text, "BP") {
		t.Errorf("a function with no spills touches BP:\n%s", text)
	}
}

func TestManyConstantsTakeOneLaneEach(t *testing.T) {
	for _, n := range []int{40, maxWideConstants + 1} {
		text := listing(compileAndLoad(t, parse(t, crowdedLoop(n)), 0).p)
		if wide := strings.Count(text, "NOPTR, $32"); (wide == 0) != (n > maxWideConstants) {
			t.Errorf("%d of %d constants take a whole vector", wide, n)
		}
	}
}
