// Package bench measures what weft's code gains, with the benchmarks that a
// package already has.
//
// Under the tag purego every kernel is its plain Go function, so two builds of
// one test binary differ in nothing but the kernels. The two take turns, round
// after round, so that a busy spell on the machine cannot cover all runs of
// either. Such spells only ever add time, so the table gives the best round.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"
)

// A Package is a package that has kernels, already generated.
type Package struct{ ImportPath, Dir string }

// Options say which benchmarks run, and for how long.
type Options struct {
	Bench  string        // a regular expression, as for go test -bench
	Rounds int           // how often each benchmark runs in each build
	Time   time.Duration // how long each of those runs lasts
}

// Defaults returns options under which a benchmark takes a second or so in all.
func Defaults() Options { return Options{Bench: ".", Rounds: 12, Time: 40 * time.Millisecond} }

// Check says what is wrong with the options.
func (o Options) Check() error {
	switch _, err := regexp.Compile(o.Bench); {
	case err != nil:
		return err
	case o.Bench == "":
		return errors.New(`the benchmark pattern is empty; "." matches every benchmark`)
	case o.Rounds < 1:
		return fmt.Errorf("the number of rounds must be 1 or more, not %d", o.Rounds)
	case o.Time <= 0:
		return fmt.Errorf("the time per round must be above zero, not %v", o.Time)
	}
	return nil
}

// A build is one of the two ways in which a package is compiled.
type build int

const (
	plain build = iota
	vector
	numBuilds
)

func (b build) String() string {
	return [numBuilds]string{plain: "with -tags purego", vector: "with weft's code"}[b]
}

// A Progress is told of each stage of the work as it begins, and then of each detail of that stage.
type Progress func(stage, detail string)

// Run benchmarks pkgs with and without weft's code, and returns a table of
// speed-ups. The options must have passed their check.
//
// The go command runs in the current directory. Once ctx is done, Run stops
// what it started, removes its files and returns ctx.Err().
func Run(ctx context.Context, pkgs []Package, opts Options, progress Progress) (string, error) {
	if len(pkgs) == 0 {
		return "", errors.New("nothing to measure: no package has a function marked //weft:kernel")
	}
	suites, err := measure(ctx, pkgs, opts, progress)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return "", err
	}
	return report(suites, opts), nil
}

func measure(ctx context.Context, pkgs []Package, opts Options, progress Progress) ([]*suite, error) {
	work, err := os.MkdirTemp("", "weft-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	tags, err := buildTags(ctx)
	if err != nil {
		return nil, err
	}

	suites := make([]*suite, len(pkgs))
	for i, pkg := range pkgs {
		progress(fmt.Sprintf("building %d/%d: %s", i+1, len(pkgs), pkg.ImportPath), "")
		if suites[i], err = compile(ctx, pkg, tags, work); err != nil {
			return nil, err
		}
	}
	for round := range opts.Rounds {
		stage := fmt.Sprintf("round %d/%d", round+1, opts.Rounds)
		progress(stage, "")
		for _, s := range suites {
			if round > 0 && len(s.benchmarks) == 0 {
				continue
			}
			progress(stage, s.ImportPath)
			for turn := range numBuilds {
				// Going first is worth something, so the builds share it.
				if err := s.run(ctx, (turn+build(round))%numBuilds, opts); err != nil {
					return nil, err
				}
			}
		}
	}
	return suites, nil
}
