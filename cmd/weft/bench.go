package main

import (
	"context"
	"flag"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/weftsimd/weft/internal/bench"
	"github.com/weftsimd/weft/internal/gogen"
)

var benchCommand = &command{
	name: "bench", args: "[-bench regexp] [-rounds n] [-targets list] [-time d] [packages]", summary: "measure how much faster the kernels make packages",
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
		if pkg := (bench.Package{ImportPath: p.ImportPath, Dir: p.Dir}); len(p.Kernels) > 0 && p.BuiltHere && !slices.Contains(measured, pkg) {
			measured = append(measured, pkg)
		}
	}
	return bench.Run(ctx, measured, opts, os.Stdout, os.Stderr)
}
