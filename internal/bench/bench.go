// Package bench measures what weft's code gains, with the benchmarks that a
// package already has.
//
// Under the tag purego every kernel is its plain Go function, so two builds of
// one test binary differ in nothing but the kernels. The two take turns, round
// after round, so that a busy spell on the machine cannot cover all runs of
// either. Such spells only ever add time, so the table gives the best round.
package bench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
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

func (o Options) check() error {
	switch {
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

// Run benchmarks pkgs with and without weft's code and writes a table of
// speed-ups to out. Meanwhile it reports to progress: on one updating line if
// that is a terminal, and otherwise on a line for each package built and round run.
//
// The go command runs in the current directory. Once ctx is done, Run stops
// what it started, removes its files and returns ctx.Err().
func Run(ctx context.Context, pkgs []Package, opts Options, out, progress io.Writer) error {
	if err := opts.check(); err != nil {
		return err
	}
	if len(pkgs) == 0 {
		return errors.New("nothing to measure: no package has a function marked //weft:kernel")
	}
	status := newStatus(progress)
	suites, err := measure(ctx, pkgs, opts, status)
	status.clear()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		return err
	}
	_, err = io.WriteString(out, report(suites, opts))
	return err
}

func measure(ctx context.Context, pkgs []Package, opts Options, status *status) ([]*suite, error) {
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
		status.begin("building %d/%d: %s", i+1, len(pkgs), pkg.ImportPath)
		if suites[i], err = compile(ctx, pkg, tags, work); err != nil {
			return nil, err
		}
	}
	for round := range opts.Rounds {
		status.begin("round %d/%d", round+1, opts.Rounds)
		for _, s := range suites {
			if round > 0 && len(s.benchmarks) == 0 {
				continue
			}
			status.detail(s.ImportPath)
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
