package explain

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
)

var explainKernels = sync.OnceValues(func() (*Explanation, error) {
	pkgs, err := gofront.Load(".", "./testdata/kernels")
	if err != nil {
		return nil, err
	}
	return Packages(pkgs, backend.AVX2, "")
})

func explained(t *testing.T) *Explanation {
	e, err := explainKernels()
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func kernel(t *testing.T, name string) *Kernel {
	kernels := explained(t).Kernels
	return kernels[slices.IndexFunc(kernels, func(k *Kernel) bool { return k.Name == name })]
}

func TestNotes(t *testing.T) {
	for _, k := range explained(t).Kernels {
		for _, listing := range k.Listings {
			for _, line := range listing.Lines {
				_, wants, ok := strings.Cut(line.Text, "// want ")
				for want := range strings.SplitSeq(wants, "; ") {
					text, unwanted := strings.CutPrefix(want, "!")
					if ok && strings.Contains(fmt.Sprint(line.Notes), text) == unwanted {
						t.Errorf("line %d has %q, want %s", line.Pos.Line, line.Notes, want)
					}
				}
			}
		}
	}
	if listings := kernel(t, "Shade").Listings; len(listings) != 2 || !strings.HasPrefix(listings[1].Lines[0].Text, "func clamp") {
		t.Error("the helper of Shade is not listed")
	}
}

func TestHints(t *testing.T) {
	for _, c := range []struct{ kernel, source, hint string }{
		{"Shade", "v /= ", divideHint},
		{"Shade", "v /= ", checkHint},
		{"Shade", "level := ", fmt.Sprintf(wideHint, 32)},
		{"Shade", "palette[level]", fmt.Sprintf(gatherHint, "palette")},
		{"Shade", "palette[level]", indexHint},
		{"Shade", "counts[v&63]", fmt.Sprintf(serialHint, "counts")},
		{"Shade", "counts[v&63]", "stays on one goroutine, because weft cannot tell which elements of counts"},
		{"Pack", "to[k] = ", fmt.Sprintf(scatterHint, "to")},
	} {
		k, found := kernel(t, c.kernel), false
		for _, h := range k.Hints {
			for _, at := range h.Lines {
				found = found || strings.Contains(h.Text, c.hint) && strings.Contains(k.line(at).Text, c.source)
			}
		}
		if !found {
			t.Errorf("%s lacks the hint %q at %q; it has %v", c.kernel, c.hint, c.source, k.Hints)
		}
	}
}

func TestSummaries(t *testing.T) {
	for name, patterns := range map[string][]string{
		"Shade": {`checks before 1 bounds check, 1 nil check, \d+ overlap tests`, `checks per step 2 bounds checks, 1 divisor check`,
			`parallel no`},
		"Pack":    {`checks per step .*1 exit test`, `lanes \d+ iterations`, `tail the iterations left over run .*one`},
		"Orbits":  {`parallel split over goroutines when`, `spills `},
		"Windows": {`limit .* more than 4194304 trips`},
	} {
		var text strings.Builder
		for _, l := range kernel(t, name).Loops {
			for _, fact := range l.Facts {
				fmt.Fprintln(&text, fact.Topic, fact.Text)
			}
		}
		for _, pattern := range patterns {
			if !regexp.MustCompile("(?m)^" + pattern).MatchString(text.String()) {
				t.Errorf("%s lacks %q:\n%s", name, pattern, &text)
			}
		}
	}
}

func TestTextFitsThePage(t *testing.T) {
	for line := range strings.SplitSeq(explained(t).Text(), "\n") {
		if width(line) > pageWidth || strings.HasSuffix(line, " ") || strings.Contains(line, "\t") {
			t.Errorf("untidy line: %q", line)
		}
	}
}

func TestPrintable(t *testing.T) {
	if got, want := printable("\tx := \"\x1b[2J\u202e é\" \r"), "    x := \"\ufffd[2J\ufffd é\""; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCount(t *testing.T) {
	for n, want := range map[int]string{1: "1 step", 999: "999 steps", 1000: "1,000 steps", 1234567: "1,234,567 steps"} {
		if got := count(n, "step"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestEmittedIRParses(t *testing.T) {
	e := &Explanation{Kernels: []*Kernel{kernel(t, "Shade")}}
	text, err := e.IR("widen")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := ir.Parse("shade.ir", text); err != nil || !strings.Contains(text, "; kernels.go:16: counts[v&63]++") {
		t.Errorf("%v in:\n%s", err, text)
	}
}

func TestPage(t *testing.T) {
	data, err := explained(t).HTML()
	if err != nil {
		t.Fatal(err)
	}
	page := string(data)
	if !strings.Contains(page, "&lt;/script&gt;&lt;img src=x onerror=&#39;alert(1)&#39;&gt; &amp; {{.}}") ||
		strings.Contains(page, "<img") || strings.Count(page, "</script>") != 1 {
		t.Error("the source is not escaped")
	}
	if outside := regexp.MustCompile(`https?:|url\(|@import|<[^>]*\b(href|src)=`).FindString(page); outside != "" {
		t.Errorf("the page refers to something else: %s", outside)
	}
	id := regexp.MustCompile(`data-line="(\d+)"[^\n]*<code> *v /= 2<`).FindStringSubmatch(page)
	if id == nil {
		t.Fatal("a line of source is missing")
	}
	for _, counterpart := range []string{`\w+ = f(div|mul) `, `V(DIV|MUL)PS `} {
		if !regexp.MustCompile(`<div data-line="` + id[1] + `"> *` + counterpart).MatchString(page) {
			t.Errorf("no %s is linked to its source", counterpart)
		}
	}
}
