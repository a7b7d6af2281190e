package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"testing"
)

// BenchmarkGen runs weft gen on one package of ten of the race's kernels, with Go's cache warm.
// The time of CPUs and the peak of memory include those of the go commands that it starts.
func BenchmarkGen(b *testing.B) {
	dir := b.TempDir()
	files := moduleFiles(b)
	for _, name := range []string{"argmin", "blackscholes", "blend", "dot", "escape", "filter", "grey", "mandelbrot", "nbody", "noise"} {
		text, err := os.ReadFile(filepath.Join("../../bench/suite", name, "kernel.go"))
		if err != nil {
			b.Skip(err)
		}
		files[name+".go"] = regexp.MustCompile(`(?m)^package \w+`).ReplaceAll(text, []byte("package m"))
	}
	if err := writeFiles(dir, files); err != nil {
		b.Fatal(err)
	}
	var cpu, peak []float64
	gen := func() {
		stale, _ := filepath.Glob(filepath.Join(dir, "weft_gen*"))
		for _, path := range stale {
			os.Remove(path)
		}
		cmd := exec.Command("weft", "gen")
		cmd.Dir = dir
		if out, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, out)
		}
		state := cmd.ProcessState
		cpu = append(cpu, (state.UserTime() + state.SystemTime()).Seconds())
		peak = append(peak, float64(state.SysUsage().(*syscall.Rusage).Maxrss)/1024)
	}
	gen()
	cpu, peak = nil, nil
	for b.Loop() {
		gen()
	}
	b.ReportMetric(slices.Min(cpu), "cpu-s/op")
	b.ReportMetric(slices.Max(peak), "peak-MB")
}
