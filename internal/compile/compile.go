// Package compile holds the one list of passes that takes a front end's IR to legal IR.
package compile

import (
	"fmt"

	"github.com/weftsimd/weft/internal/expand"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/legal"
	"github.com/weftsimd/weft/internal/opt"
	"github.com/weftsimd/weft/internal/target"
	"github.com/weftsimd/weft/internal/vmath"
)

// Options say what to compile for, and what to watch on the way.
type Options struct {
	Target *target.Target
	Verify bool                          // check the function after every pass
	Trace  func(pass string, f *ir.Func) // if set, is shown the function after every pass
}

type pass struct {
	name string
	run  func(f *ir.Func, o *Options) (*ir.Func, error)
}

func plain(run func(*ir.Func) *ir.Func) func(*ir.Func, *Options) (*ir.Func, error) {
	return func(f *ir.Func, _ *Options) (*ir.Func, error) { return ir.Clean(run(f)), nil }
}

func targeted(run func(*ir.Func, *target.Target) *ir.Func) func(*ir.Func, *Options) (*ir.Func, error) {
	return func(f *ir.Func, o *Options) (*ir.Func, error) { return ir.Clean(run(f, o.Target)), nil }
}

var passes = []pass{
	{"clean", plain(func(f *ir.Func) *ir.Func { return f })},
	{"maths", plain(vmath.Expand)},
	{"loops", plain(opt.LowerLoops)},
	{"expand", targeted(expand.Run)},
	{"legal", targeted(legal.Run)},
}

// Lower returns f as legal IR for the target. If f cannot be compiled as its author asked, the
// error is a diag.Refusals.
func Lower(f *ir.Func, o Options) (*ir.Func, error) {
	for _, p := range passes {
		var err error
		if f, err = p.run(f, &o); err != nil {
			return nil, err
		}
		if o.Verify {
			if err := ir.Verify(f); err != nil {
				return nil, fmt.Errorf("after %s: %w", p.name, err)
			}
		}
		if o.Trace != nil {
			o.Trace(p.name, f)
		}
	}
	return f, nil
}
