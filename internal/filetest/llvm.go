package filetest

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
	"github.com/weftsimd/weft/internal/llvm"
)

// CheckLLVM returns an error for each "run" line that does not hold when LLVM makes the machine code.
func CheckLLVM(ctx context.Context, tools *llvm.Tools, tests []Test) error {
	isRun := func(d directive) bool { return d.kind == "run" }
	tests = slices.DeleteFunc(slices.Clone(tests), func(t Test) bool { return !slices.ContainsFunc(t.directives, isRun) })
	funcs := make([]*ir.Func, len(tests))
	for i, t := range tests {
		funcs[i] = t.Func
	}
	programs, compileErrs := irrun.CompileLLVM(ctx, tools, funcs...)
	var errs []error
	for i, t := range tests {
		if err := compileErrs[i]; err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", t.directives[0].place, err))
			continue
		}
		for _, d := range t.directives {
			if !isRun(d) {
				continue
			}
			if err := run(programs[i], d.text); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", d.place, err))
			}
		}
	}
	return errors.Join(errs...)
}
