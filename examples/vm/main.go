// Vm turns a small bytecode, with jumps and calls, into machine code.
//
// Usage:
//
//	vm [-backend native|llvm|interp] [-limit D] FILE.asm FUNCTION [NUMBER [NUMBER]]
//
// It calls the function twice, in an interpreter written in Go and compiled, and times both.
// The file numbers.asm describes the bytecode.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/weftsimd/weft"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "vm:", err)
		os.Exit(1)
	}
}

func run(args []string, out io.Writer) error {
	flags := flag.NewFlagSet("vm", flag.ExitOnError)
	var backend weft.Backend
	flags.TextVar(&backend, "backend", weft.Native, "the back end: native, llvm or interp")
	limit := flags.Duration("limit", 10*time.Second, "stop a program that runs for longer")
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() < 2 || flags.NArg() > 4 {
		return errors.New("usage: vm [-backend native|llvm|interp] [-limit D] FILE.asm FUNCTION [NUMBER [NUMBER]]")
	}
	text, err := os.ReadFile(flags.Arg(0))
	if err != nil {
		return err
	}
	p, err := assemble(flags.Arg(0), string(text))
	if err != nil {
		return err
	}
	c := invocation{Function: slices.IndexFunc(p, func(f function) bool { return f.name == flags.Arg(1) })}
	if c.Function < 0 {
		return fmt.Errorf("%s has no function %s", flags.Arg(0), flags.Arg(1))
	}
	for i, arg := range flags.Args()[2:] {
		if c.Args[i], err = strconv.ParseInt(arg, 0, 64); err != nil {
			return fmt.Errorf("%s is not an int64", arg)
		}
	}

	start := time.Now()
	lap := func() time.Duration {
		took := time.Since(start)
		start = start.Add(took)
		return took.Round(time.Microsecond)
	}
	f, err := p.compile(backend)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "compiled in %v\n", lap())
	ctx, cancel := context.WithTimeout(context.Background(), *limit)
	defer cancel()
	if err := f.CallContext(ctx, &c); err != nil {
		return err
	}
	fmt.Fprintf(out, "weft: %d in %v\n", c.Result, lap())
	// The program has been seen to end, so the interpreter needs no limits of its own.
	fmt.Fprintf(out, "go:   %d in %v\n", p.interpret(c.Function, c.Args[0], c.Args[1]), lap())
	return nil
}
