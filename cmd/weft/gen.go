package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/gogen"
)

var genCommand = &command{
	name: "gen", args: "[-check] [-test] [-targets list] [packages]", summary: "generate SIMD code for the kernels in packages",
	help: `Gen writes a function for each kernel in the named packages (by default, the one in
the current directory) into files named weft_gen*.go and weft_gen*.s. It removes
those files from a package that has no kernels left, and touches no others.

A kernel is an ordinary Go function with these directives:

	//weft:kernel Name        above the function: generate Name, with its signature
	//weft:kernel Name fast   also let float operations be fused and reordered
	//weft:lanes              above a loop: run its iterations in SIMD lanes; if no
	                          loop is marked, the outermost ones are
	//weft:lanes independent  also promise that they touch different elements
	//weft:parallel           above a loop: it may also be split over goroutines

If a marked loop cannot run in lanes, gen says where and why, changes no file, and
exits with status 1. A loop that is accepted, but will run one iteration at a time
or on one goroutine, gets a note.`,
	define: func(flags *flag.FlagSet) func([]string) error {
		var opts gogen.Options
		check := flags.Bool("check", false, "write nothing, and exit with status 1 if a generated file is not up to date")
		flags.BoolVar(&opts.Test, "test", false, "also write weft_gen_test.go, with a fuzz test that compares each kernel with its\n"+
			"Go function; later runs keep it up to date until it is deleted")
		targetsFlag(flags, &opts)
		return func(patterns []string) error {
			_, changes, err := generate(patterns, opts)
			if err != nil {
				return err
			} else if *check {
				return reportStale(changes)
			}
			return gogen.Apply(changes)
		}
	},
}

func targetsFlag(flags *flag.FlagSet, opts *gogen.Options) {
	opts.Tiers = backend.Tiers
	flags.Var(&opts.Tiers, "targets", "the `list` of instruction sets to write code for; other CPUs run the Go function")
}

func load(patterns []string) ([]*gofront.Package, error) {
	for _, p := range patterns {
		if strings.HasPrefix(p, "-") {
			return nil, usageError("the flag " + p + " must come before the packages")
		}
	}
	return gofront.Load(".", patterns...)
}

// generate returns the packages that patterns match, and what has to change in them.
func generate(patterns []string, opts gogen.Options) ([]*gofront.Package, []gogen.Change, error) {
	pkgs, err := load(patterns)
	if err != nil {
		return nil, nil, err
	}
	changes, notes, err := gogen.Generate(pkgs, opts)
	for _, note := range notes {
		note.What = "note: " + note.What
		fmt.Fprintln(os.Stderr, note)
	}
	return pkgs, changes, err
}

func reportStale(changes []gogen.Change) error {
	if len(changes) == 0 {
		return nil
	}
	dir, _ := os.Getwd()
	for _, c := range changes {
		state := "is out of date"
		if c.Content == nil {
			state = "is no longer needed"
		} else if !c.Exists {
			state = "is missing"
		}
		if rel, err := filepath.Rel(dir, c.Path); err == nil {
			c.Path = rel
		}
		fmt.Fprintf(os.Stderr, "%s %s; run weft gen\n", c.Path, state)
	}
	return errReported
}
