// Package kernelfuzz makes random Go kernels and compares weft with the Go compiler.
//
// A seed gives a kernel, as a tree, that the contract accepts and whose answer Go
// defines, so a refusal is as much a failure as a difference. Kernels are put
// together by the hundred in a temporary module, where a weft binary generates
// them and package driver calls each beside its plain function. A kernel that
// fails is shrunk for as long as it fails in the same way.
//
// The package's tests run a short batch. For more, or to repeat a failure:
//
//	go test ./internal/kernelfuzz -run Weft -v -timeout 0 -kernels 20000 -seed 1
//	go test ./internal/kernelfuzz -run Weft -kernels 1 -seed 1234
//	go test ./internal/kernelfuzz -run NEON -v -timeout 0 -neon 2000
//
// Left to other tests are fast kernels, the inexact functions of math, stores of
// an unchanged value, and loops long enough to yield or to split over goroutines.
package kernelfuzz

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// A Config says what to fuzz.
type Config struct {
	Weft     []string      // the command, to which "gen" and a package are added
	Seed     uint64        // of the first kernel; the others follow it
	Kernels  int           // how many
	Shrink   int           // how many failures to shrink, the gravest first
	Patience time.Duration // after which a kernel counts as hung
	Progress func(Report)  // if not nil, called after each batch
	Target   string        // if set, the only one to generate code for, which saves time
	NEON     bool          // build for arm64, and emulate it if need be
	Export   string        // if set, a directory in which to leave the drivers for another machine, instead of running them
}

// A Report is the result of a run.
type Report struct {
	Agreed   int // kernels that passed every trial
	Trials   int
	Panics   int // trials in which Go and the kernel both panicked
	Failures []Failure
}

// A Fault is a way to fail. The gravest comes first.
type Fault int

// The faults.
const (
	Wrong Fault = iota
	Crashed
	Hung
	Unbuildable
	WeftCrashed
	Refused
)

func (f Fault) String() string {
	return [...]string{
		Wrong:       "the kernel differs from Go",
		Crashed:     "the kernel crashes",
		Hung:        "the kernel hangs",
		Unbuildable: "the generated code does not build",
		WeftCrashed: "weft crashes or hangs",
		Refused:     "weft refuses the kernel",
	}[f]
}

// A Failure is a kernel that weft gets wrong.
type Failure struct {
	Seed   uint64
	Fault  Fault
	Detail string
	Source string // a Go file that stands alone; only for a failure that was shrunk

	program *program
}

// String is one line unless the failure was shrunk.
func (f Failure) String() string {
	if f.Source == "" {
		first, _, _ := strings.Cut(f.Detail, "\n")
		return fmt.Sprintf("seed %d: %v: %s", f.Seed, f.Fault, first)
	}
	return fmt.Sprintf("seed %d: %v: %s\n\n%s", f.Seed, f.Fault, f.Detail, f.Source)
}

const (
	batchSize   = 200 // kernels in a module: enough to make linking and loading negligible
	maxFailures = 20  // after which no batch is started
)

// Run fuzzes weft. The error is about the fuzzer's own needs, such as a go command.
// The go command must find golang.org/x/sys from the current directory.
func Run(ctx context.Context, cfg Config) (Report, error) {
	r, err := newRunner(ctx, cfg)
	if err != nil {
		return Report{}, err
	}
	report, err := r.runBatches(ctx)
	if err != nil {
		return report, err
	}
	slices.SortFunc(report.Failures, func(a, b Failure) int {
		return cmp.Or(cmp.Compare(a.Fault, b.Fault), cmp.Compare(len(a.program.decls), len(b.program.decls)), cmp.Compare(a.Seed, b.Seed))
	})
	for i, f := range report.Failures[:min(cfg.Shrink, len(report.Failures))] {
		f, err = shrink(f, func(programs []*program) ([]Failure, error) {
			report, err := r.check(ctx, programs)
			return report.Failures, err
		})
		if err != nil {
			return report, err
		}
		f.Source = f.program.standalone()
		report.Failures[i] = f
	}
	return report, nil
}

func (r *runner) runBatches(ctx context.Context) (total Report, err error) {
	var (
		workers sync.WaitGroup
		mu      sync.Mutex // guards next, total and err
		next    int
	)
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for err == nil && next < r.Kernels && len(total.Failures) < maxFailures {
				first, count := r.Seed+uint64(next), min(batchSize, r.Kernels-next)
				next += count
				mu.Unlock()
				programs := make([]*program, count)
				for i := range programs {
					programs[i] = generate(first + uint64(i)).print(i)
				}
				report, batchErr := r.check(ctx, programs)
				mu.Lock()
				total.add(report)
				err = cmp.Or(err, batchErr)
				if r.Progress != nil {
					r.Progress(total)
				}
			}
		})
	}
	workers.Wait()
	return total, err
}

func (r *Report) add(other Report) {
	r.Agreed += other.Agreed
	r.Trials += other.Trials
	r.Panics += other.Panics
	r.Failures = append(r.Failures, other.Failures...)
}

func (r *Report) fail(p *program, fault Fault, detail string) {
	const maxLines = 40
	lines := strings.Split(strings.TrimSpace(detail), "\n")
	detail = strings.Join(lines[:min(len(lines), maxLines)], "\n")
	r.Failures = append(r.Failures, Failure{Seed: p.kernel.seed, Fault: fault, Detail: detail, program: p})
}
