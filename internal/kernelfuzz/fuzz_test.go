package kernelfuzz

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	kernels = flag.Int("kernels", 100, "how many random kernels to try")
	seed    = flag.Uint64("seed", 1, "the seed of the first kernel")
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "stand-in" {
		standIn(os.Args[2 : len(os.Args)-2])
		return
	}
	m.Run()
}

// standIn plays weft. Each kernel it generates is a copy of the plain function,
// but it misbehaves on those that contain a text: faults lists text, then how.
// It can refuse, panic, start the kernel with a statement, or replace the text.
func standIn(faults []string) {
	files, _ := filepath.Glob("kernels/kernel*.go")
	refused := false
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			log.Fatal(err)
		}
		function := regexp.MustCompile(`(?ms)^func k(ernel.*?^\})`).FindSubmatch(source)
		text := "\nfunc K" + string(function[1]) + "\n"
		for fault := range slices.Chunk(faults, 2) {
			if !strings.Contains(text, fault[0]) {
				continue
			}
			switch statement, starts := strings.CutPrefix(fault[1], "start:"); {
			case starts:
				text = strings.Replace(text, "{\n", "{\n"+statement+"\n", 1)
			case fault[1] == "refuse":
				fmt.Fprintf(os.Stderr, "%s:5:2: cannot do %s\n", file, fault[0])
				refused = true
			case fault[1] == "panic":
				panic("the stand-in gives up")
			default:
				text = strings.ReplaceAll(text, fault[0], fault[1])
			}
		}
		if err := os.WriteFile(file, append(source, text...), 0o666); err != nil {
			log.Fatal(err)
		}
	}
	if refused {
		os.Exit(1)
	}
}

func runStandIn(t *testing.T, cfg Config, faults ...string) Report {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cfg.Weft = append([]string{self, "stand-in"}, faults...)
	if cfg.Patience == 0 {
		cfg.Patience = time.Minute
	}
	report, err := Run(t.Context(), cfg)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestFaithfulCopiesAgree(t *testing.T) {
	report := runStandIn(t, Config{Seed: *seed, Kernels: *kernels, Shrink: 1})
	for _, f := range report.Failures {
		t.Error(f)
	}
	if report.Agreed != *kernels {
		t.Errorf("%d kernels agree, want %d", report.Agreed, *kernels)
	}
	t.Logf("%d of %d trials panic", report.Panics, report.Trials)
	if *kernels >= 100 && (report.Panics == 0 || report.Panics > report.Trials/4) {
		t.Error("want some trials to panic, but no more than a quarter")
	}
}

func TestFaultsArePinnedOnTheirKernels(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		faults []string
		agreed int
		want   []string
	}{
		{
			[]string{"Kernel0(", "refuse", "Kernel1(", `start:go panic("lost"); select {}`, "Kernel3(", "start:for {}", "Kernel4(",
				"start:panic(7)"}, 2,
			[]string{
				"seed 14: the kernel differs from Go: the kernel panics with int(7), but Go returns",
				"seed 11: the kernel crashes: panic: lost",
				"seed 13: the kernel hangs: no answer in 3s",
				"seed 10: weft refuses the kernel: kernel0.go:5:2: cannot do Kernel0(",
			},
		},
		{[]string{"Kernel1(", "panic"}, 1, []string{"seed 11: weft crashes or hangs: panic: the stand-in gives up"}},
		{[]string{"Kernel0(", "start:missing()"}, 0, []string{"seed 10: the generated code does not build: # fuzz/kernels"}},
	} {
		report := runStandIn(t, Config{Seed: 10, Kernels: 6, Patience: 3 * time.Second}, test.faults...)
		var got []string
		for _, f := range report.Failures {
			got = append(got, f.String())
		}
		if !slices.Equal(got, test.want) || report.Agreed != test.agreed {
			t.Errorf("%d agree and the failures are %q, want %d and %q", report.Agreed, got, test.agreed, test.want)
		}
	}
}

func TestWrongAnswerIsFoundAndShrunk(t *testing.T) {
	t.Parallel()
	report := runStandIn(t, Config{Seed: 1, Kernels: 30, Shrink: 1}, " min(", " max(")
	if len(report.Failures) == 0 {
		t.Fatal("max in place of min went unnoticed")
	}
	f := report.Failures[0]
	t.Log(f)
	before := generate(f.Seed).print(0).size()
	if after := f.program.size(); f.Fault != Wrong || !strings.Contains(f.Source, "min(") || after >= before || after > 300 {
		t.Errorf("a kernel of %d bytes was shrunk to %d:\n%v", before, after, f)
	}
	if err := newTypeChecker().check(f.Source); err != nil {
		t.Error(err)
	}
}

func TestShrinkKeepsOnlyWhatFails(t *testing.T) {
	const culprit = "bits."
	check := func(programs []*program) ([]Failure, error) {
		var report Report
		for _, p := range programs {
			if strings.Contains(p.decls, culprit) {
				report.fail(p, Wrong, "")
			}
		}
		return report.Failures, nil
	}
	for seed := range uint64(20) {
		failures, _ := check([]*program{generate(seed).print(0)})
		for _, f := range failures {
			f, err := shrink(f, check)
			if text := f.program.decls; err != nil || strings.Count(text, culprit) != 1 || strings.Count(text, "\n") > 20 {
				t.Errorf("seed %d: error %v, and shrunk to\n%s", seed, err, f.program.file())
			}
		}
	}
}
