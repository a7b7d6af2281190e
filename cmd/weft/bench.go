package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/weftsimd/weft/internal/bench"
	"github.com/weftsimd/weft/internal/gogen"
)

var benchCommand = &command{
	name: "bench", args: "[-bench regexp] [-rounds n] [-targets list] [-time d] [packages]",
	summary: "measure how much faster the kernels make packages",
	help: `Bench generates code as "weft gen" does, runs the packages' own Go benchmarks with and
without it, taking turns, and prints the speed-ups. It passes over packages that
have no kernels.`,
	define: func(flags *flag.FlagSet) func([]string) error {
		opts := bench.Defaults()
		flags.StringVar(&opts.Bench, "bench", opts.Bench, "run only the benchmarks that match `regexp`")
		flags.IntVar(&opts.Rounds, "rounds", opts.Rounds, "run each benchmark `n` times in each build")
		flags.DurationVar(&opts.Time, "time", opts.Time, "run each benchmark for `d` in each round")
		var gen gogen.Options
		targetsFlag(flags, &gen)
		return func(patterns []string) error { return runBench(patterns, gen, opts) }
	},
}

func runBench(patterns []string, gen gogen.Options, opts bench.Options) error {
	if err := opts.Check(); err != nil {
		return usageError(err.Error())
	}
	pkgs, changes, err := generate(patterns, gen)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := gogen.Apply(changes); err != nil {
		return err
	}
	var measured []bench.Package
	for _, p := range pkgs {
		pkg := bench.Package{ImportPath: p.ImportPath, Dir: p.Dir}
		if len(p.Kernels) > 0 && p.BuiltHere && !slices.Contains(measured, pkg) {
			measured = append(measured, pkg)
		}
	}
	line := newStatusLine(os.Stderr)
	table, err := bench.Run(ctx, measured, opts, func(stage, detail string) {
		switch {
		case detail != "":
			line.show(stage + ": " + detail)
		case line.onTerminal:
			line.show(stage)
		default:
			fmt.Fprintln(os.Stderr, stage)
		}
	})
	if line.clear(); errors.Is(err, context.Canceled) {
		return errors.New("interrupted")
	} else if err != nil {
		return err
	}
	_, err = os.Stdout.WriteString(table)
	return err
}
