package bench

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

var brief = Options{Bench: ".", Rounds: 2, Time: time.Millisecond}

// module enters a module whose package m/p has the given benchmarks, and whose
// package m/bare has no tests. In m/p the constant cost stands in for a kernel.
// The test fails if Run leaves a file behind.
func module(t *testing.T, goflags, benchmarks string) []Package {
	dir, temp := t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		"go.mod":       "module m\ngo 1.26\n",
		"bare/bare.go": "package bare\n",
		"p/plain.go":   "//go:build purego && mine\n\npackage p\nconst cost = 1200\n",
		"p/vector.go":  "//go:build !purego && mine\n\npackage p\nconst cost = 150\n",
		"p/p_test.go":  "package p\nimport (\"os\"; \"testing\")\nvar _ = os.Args\n" + benchmarks,
	} {
		file := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	t.Setenv("GOWORK", "off")
	t.Setenv("GOFLAGS", goflags)
	t.Setenv("TMPDIR", temp)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
	return []Package{{"m/p", filepath.Join(dir, "p")}, {"m/bare", filepath.Join(dir, "bare")}}
}

func quiet(_, _ string) {}

func TestRun(t *testing.T) {
	pkgs := module(t, "-tags=mine", `
func TestNotRun(t *testing.T) { t.Fail() }
func BenchmarkNotChosen(b *testing.B) { b.Fail() }
func BenchmarkSum(b *testing.B) { b.ReportMetric(cost, "ns/op") }
func TestMain(m *testing.M) {
	log, _ := os.ReadFile("turns")
	os.WriteFile("turns", append(log, map[int]byte{1200: 'p', 150: 'v'}[cost]), 0o666)
	m.Run()
}`)
	opts := brief
	opts.Bench = "Sum"
	var progress string
	table, err := Run(t.Context(), pkgs, opts, func(stage, detail string) { progress += stage + " " + detail + "; " })
	if err != nil {
		t.Fatal(err)
	}
	turns, _ := os.ReadFile("p/turns")
	want := []string{
		"package   benchmark   plain Go     weft   speed-up\n" +
			"p         Sum          1.20 µs   150 ns      8.00x\n\n" +
			"m/bare has no benchmark that matches \"Sum\"\n",
		"building 1/2: m/p ; building 2/2: m/bare ; round 1/2 ; round 1/2 m/p; round 1/2 m/bare; round 2/2 ; round 2/2 m/p; ",
		"pvvp",
	}
	if diff := cmp.Diff(want, []string{table, progress, string(turns)}); diff != "" {
		t.Errorf("table, progress and order of builds (-want +got):\n%s", diff)
	}
}

func TestRunErrors(t *testing.T) {
	for _, test := range []struct {
		name, goflags, benchmarks string
		want                      []string
	}{
		{"build", "-tags=mine", "var _ = missing", []string{"cannot build the tests of m/p with -tags purego", "undefined: missing"}},
		{"benchmark", "-tags=mine", `func BenchmarkSum(b *testing.B) { if cost == 150 { b.Fatal("wrong sum") } }`,
			[]string{"the benchmarks of m/p fail with weft's code", "wrong sum"}},
		{"plain tag", "-tags=mine,noasm", "", []string{"GOFLAGS selects noasm"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := Run(t.Context(), module(t, test.goflags, test.benchmarks)[:1], brief, quiet)
			for _, want := range test.want {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("error is %v, want it to contain %q", err, want)
				}
			}
		})
	}
}

func TestCheck(t *testing.T) {
	for want, opts := range map[string]Options{
		"pattern is empty": {"", 1, time.Second},
		"number of rounds": {".", 0, time.Second},
		"time per round":   {".", 1, 0},
		"missing closing":  {"(", 1, time.Second},
	} {
		if err := opts.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: error is %v, want it to contain %q", opts, err, want)
		}
	}
}

func TestRunInterrupted(t *testing.T) {
	pkgs := module(t, "-tags=mine", `func BenchmarkForever(*testing.B) { for os.WriteFile("started", nil, 0o666); ; {} }`)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	go func() {
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(pkgs[0].Dir, "started")); err == nil {
				interrupt()
			}
		}
	}()
	if _, err := Run(ctx, pkgs[:1], brief, quiet); !errors.Is(err, context.Canceled) {
		t.Errorf("error is %v, want %v", err, context.Canceled)
	}
}
