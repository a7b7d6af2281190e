package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/dialect"
	"github.com/weftsimd/weft/internal/explain"
)

var explainCommand = &command{
	name: "explain", args: "[-kernel name] [-target name] [-emit ir|asm|llvm|spv] [-pass name] [-html file] [packages | shader]",
	summary: "show what the compiler makes of each line of a kernel",
	help: `Explain prints each kernel in the named packages (by default, the one in the current
directory), with the helpers that are inlined into it. Beside each line it says
which values are the same in all lanes, how memory is reached, and what passes
between iterations. For each marked loop it gives the number of lanes, the checks
that are made at run time and the spills, with a hint wherever something is slow.

It generates nothing. If a loop is refused, it shows where and why, and exits with
status 1.

Given the file of a shader, it does the same for that, and flags may also follow it.`,
	define: func(flags *flag.FlagSet) func([]string) error {
		var o explainOptions
		flags.StringVar(&o.kernel, "kernel", "", "explain only the kernel, or Go function, with this `name`")
		flags.StringVar(&o.target, "target", "",
			fmt.Sprintf("the `name` of the instruction set, one of %v (default: the best that this CPU has)", backend.Tiers))
		flags.StringVar(&o.emit, "emit", "", "print code in this `form` instead: ir for the compiler's own, asm for Go assembly,\n"+
			"llvm for LLVM IR, or spv for the SPIR-V module made from GLSL")
		flags.StringVar(&o.pass, "pass", "",
			"with -emit ir, show it after the pass with this `name`, or after "+explain.AllPasses+" (default: the last)")
		flags.StringVar(&o.html, "html", "", "write a web page to this `file` instead, with source, IR and assembly side by side")
		return func(args []string) error {
			if len(args) > 0 && isShader(args[0]) {
				var err error
				if o.shader, err = oneShader(flags, args); err != nil {
					return err
				}
			}
			return o.run(args)
		}
	},
}

type explainOptions struct{ kernel, target, emit, pass, html, shader string }

func (o *explainOptions) run(patterns []string) error {
	tier := backend.Named(o.target)
	switch {
	case o.target == "":
		tier = cmp.Or(backend.Host(), backend.AVX2)
	case tier == nil:
		return usageError(fmt.Sprintf("there is no target %q; choose from %v", o.target, backend.Tiers))
	}
	switch {
	case !slices.Contains([]string{"", "ir", "asm", "llvm", "spv"}, o.emit):
		return usageError(fmt.Sprintf("cannot emit %q; choose ir, asm, llvm or spv", o.emit))
	case o.emit != "" && o.html != "":
		return usageError("-emit and -html do not go together: the page has both IR and assembly")
	case o.pass != "" && o.emit != "ir":
		return usageError("-pass needs -emit ir")
	case o.kernel != "" && o.shader != "":
		return usageError("-kernel is for packages, not for a shader")
	case o.emit == "spv":
		return emitModule(o.shader)
	}
	e, err := o.explain(patterns, tier)
	if err != nil {
		return err
	}
	if err := o.write(e); err != nil {
		return err
	}
	refused := e.Refusals().Err()
	if refused != nil && o.emit == "" && o.html == "" {
		return errReported
	}
	return refused
}

// isShader reports whether an argument names a file, other than Go's, instead of packages.
func isShader(arg string) bool {
	info, err := os.Stat(arg)
	return err == nil && !info.IsDir() && filepath.Ext(arg) != ".go" || dialect.Suggested(arg) != dialect.Unknown
}

func (o *explainOptions) explain(patterns []string, tier *backend.Tier) (*explain.Explanation, error) {
	if o.shader == "" {
		pkgs, err := load(patterns)
		if err != nil {
			return nil, err
		}
		return explain.Packages(pkgs, tier, o.kernel)
	}
	return explainShader(o.shader, tier)
}

func (o *explainOptions) write(e *explain.Explanation) (err error) {
	var text string
	switch {
	case o.html != "":
		page, err := e.HTML()
		if err != nil {
			return err
		}
		return writeFile(o.html, page)
	case o.emit == "ir":
		if text, err = e.IR(o.pass); err != nil {
			return err
		}
	case o.emit == "llvm":
		if text, err = e.LLVM(); err != nil {
			return err
		}
	case o.emit == "asm":
		text = e.Assembly()
	default:
		text = e.Text()
	}
	_, err = os.Stdout.WriteString(text)
	return err
}
