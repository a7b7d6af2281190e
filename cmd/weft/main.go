// Weft compiles marked Go loops to SIMD assembly, and runs shaders on the CPU.
//
// Usage:
//
//	weft <command> [arguments]
//
// Run "weft help" for the commands.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/weftsimd/weft/internal/diag"
)

// A command is one of weft's verbs.
type command struct {
	name, args, summary, help string
	// define declares the command's flags, and returns what runs once they are parsed.
	define func(*flag.FlagSet) func(args []string) error
}

var commands = []*command{genCommand, explainCommand, benchCommand, renderCommand, versionCommand}

// A usageError is a command line that makes no sense.
type usageError string

func (e usageError) Error() string { return string(e) }

// errReported is a failure that has been described already.
var errReported = errors.New("reported")

func main() { os.Exit(run(os.Args[1:])) }

// run returns the exit status: 1 for a failure, and 2 for a usage error.
func run(args []string) int {
	if len(args) == 0 {
		usage(os.Stderr)
		return 2
	}
	name, args := args[0], args[1:]
	if slices.Contains([]string{"help", "-h", "-help", "--help"}, name) {
		return help(args)
	}
	c := find(name)
	if c == nil {
		fmt.Fprintf(os.Stderr, "weft %s: unknown command\nRun 'weft help' for usage.\n", name)
		return 2
	}
	flags := flag.NewFlagSet(name, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	action := c.define(flags)
	err := flags.Parse(args)
	if err == nil {
		err = action(flags.Args())
	} else if !errors.Is(err, flag.ErrHelp) {
		err = usageError(err.Error())
	}
	if errors.Is(err, flag.ErrHelp) {
		return help([]string{name})
	}
	return c.report(err)
}

func (c *command) report(err error) int {
	_, misused := errors.AsType[usageError](err)
	_, refused := errors.AsType[diag.Refusals](err)
	switch {
	case err == nil:
		return 0
	case misused:
		fmt.Fprintf(os.Stderr, "weft %s: %v\n%s\nRun 'weft help %[1]s' for details.\n", c.name, err, c.usage())
		return 2
	case refused:
		fmt.Fprintln(os.Stderr, err)
	case err != errReported:
		fmt.Fprintf(os.Stderr, "weft %s: %v\n", c.name, err)
	}
	return 1
}

func find(name string) *command {
	if i := slices.IndexFunc(commands, func(c *command) bool { return c.name == name }); i >= 0 {
		return commands[i]
	}
	return nil
}

func (c *command) usage() string {
	if c.args == "" {
		return "usage: weft " + c.name
	}
	return "usage: weft " + c.name + " " + c.args
}

func usage(w io.Writer) {
	fmt.Fprint(w, "Weft compiles marked Go loops to SIMD assembly, and runs shaders on the CPU.\n\n")
	fmt.Fprint(w, "Usage:\n\n\tweft <command> [arguments]\n\nThe commands are:\n\n")
	for _, c := range commands {
		fmt.Fprintf(w, "\t%-10s%s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nUse \"weft help <command>\" for more information about a command.\n")
}

func help(args []string) int {
	if len(args) == 0 {
		usage(os.Stdout)
		return 0
	}
	c := find(args[0])
	if c == nil || len(args) > 1 {
		fmt.Fprintf(os.Stderr, "weft help %s: unknown help topic\nRun 'weft help' for usage.\n", args[len(args)-1])
		return 2
	}
	fmt.Printf("%s\n\n%s\n", c.usage(), c.help)
	flags := flag.NewFlagSet(c.name, flag.ContinueOnError)
	flags.SetOutput(os.Stdout)
	c.define(flags)
	heading := "\nThe flags are:\n\n"
	flags.VisitAll(func(*flag.Flag) {
		fmt.Print(heading)
		heading = ""
	})
	flags.PrintDefaults()
	return 0
}
