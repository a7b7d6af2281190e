// Package compile holds the one list of passes that takes a front end's IR to legal IR.
package compile

import (
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/expand"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/legal"
	"github.com/weftsimd/weft/internal/opt"
	"github.com/weftsimd/weft/internal/spmd"
	"github.com/weftsimd/weft/internal/target"
	"github.com/weftsimd/weft/internal/vmath"
)

// Options say what to compile for, and what to watch on the way.
type Options struct {
	Target  *target.Target
	Compact bool                          // make less code, sooner, at some cost to the speed of short loops
	Verify  bool                          // check the function after every pass
	Trace   func(pass string, f *ir.Func) // if set, is shown the function after every pass
	Report  func(spmd.Report)             // if set, is told what became of each marked loop
}

// A pass returns a function that does what f does: a new one, or f if it finds nothing to do.
// What it leaves dead is removed after it.
type pass struct {
	name string
	run  func(f *ir.Func, o *Options) (*ir.Func, error)
	skip func(f *ir.Func) bool // whether there is plainly nothing to do
}

// vectorising leaves vector IR, which takes from the target only its numbers of lanes.
var vectorising = []pass{
	{"clean", plain(func(f *ir.Func) *ir.Func { return f }), nil},
	{"maths", plain(vmath.Expand), lacksOpenMaths},

	{"scalarise", plain(opt.Scalarise), func(f *ir.Func) bool { return !f.MayHaveVectors() }},

	{"counters", plain(spmd.Counters), lacksOpenLanes},
	{"edges", plain(spmd.Edges), lacksOpenLanes},
	{"speculate", plain(spmd.Speculate), lacksOpenLanes},
	{"unwrap", plain(spmd.Unwrap), lacksOpenLanes},
	{"separate", plain(spmd.Separate), lacksOpenLanes},
	{"converge", plain(spmd.Converge), lacksOpenLanes},
	{"peel", plain(spmd.Peel), lacksOpenLanes},
	{"confine", plain(spmd.Confine), lacksOpenLanes},
	{"uncount", plain(spmd.Uncount), lacks(ir.For)},
	{"predicate", func(f *ir.Func, _ *Options) (*ir.Func, error) { return spmd.Predicate(f) }, lacksLanes},
	{"adjoin", plain(spmd.Adjoin), lacksOpenLanes},
	{"specialise", plain(spmd.Specialise), lacksOpenLanes},
	{"idioms", targeted(spmd.Idioms), lacksOpenLanes},
	{"shorten", plain(spmd.Shorten), lacksOpenLanes},
	{"narrow", plain(spmd.Narrow), lacksOpenLanes},
	{"widen", widen, lacksLanes},

	{"absorb", plain(opt.Absorb), lacks(ir.Any)},
	{"contract", plain(opt.Contract), lacksFastProducts},
}

var (
	loops     = []pass{{"loops", plain(opt.LowerLoops), lacks(ir.Loop, ir.For, ir.Attempt, ir.Check)}}
	expanding = []pass{{"expand", targeted(func(f *ir.Func, t *target.Target) *ir.Func { return expand.Run(f, t, nil) }), nil}}

	// One copy can do for both, at the price of simplifying the loops' tests less.
	loopsAndExpanding = []pass{{"expand", targeted(func(f *ir.Func, t *target.Target) *ir.Func {
		return expand.Run(f, t, opt.LoopLowering(f))
	}), nil}}
)

// legalising goes on from ops that the target has to legal IR.
var legalising = []pass{
	{"legal", targeted(legal.Run), nil},
	{"move", plain(opt.Move), lacks(ir.Block, ir.If, ir.Loop)},
	{"schedule", targeted(opt.Schedule), nil},
	{"interrupt", plain(spmd.Interrupt), func(f *ir.Func) bool { return spmd.StopFlag(f) == ir.None }},
}

var (
	handingOver     = slices.Concat(vectorising, loops)
	lowering        = slices.Concat(vectorising, loops, expanding, legalising)
	compactLowering = slices.Concat(vectorising, loopsAndExpanding, legalising)
)

func plain(run func(*ir.Func) *ir.Func) func(*ir.Func, *Options) (*ir.Func, error) {
	return func(f *ir.Func, _ *Options) (*ir.Func, error) { return run(f), nil }
}

func targeted(run func(*ir.Func, *target.Target) *ir.Func) func(*ir.Func, *Options) (*ir.Func, error) {
	return func(f *ir.Func, o *Options) (*ir.Func, error) { return run(f, o.Target), nil }
}

func widen(f *ir.Func, o *Options) (*ir.Func, error) {
	return spmd.Widen(f, o.Target, o.Compact, o.Report)
}

func lacks(ops ...ir.Op) func(*ir.Func) bool {
	return func(f *ir.Func) bool { return !f.MayHave(ops...) }
}

// lacksLoops returns a test for there being no region that has, of some flags, just those that are wanted.
func lacksLoops(some, wanted ir.Flags) func(*ir.Func) bool {
	return func(f *ir.Func) bool {
		return !f.HasRegion(func(v ir.Value) bool { return f.At(v).Flags&some == wanted })
	}
}

var approximate = slices.DeleteFunc(ir.Ops(), func(op ir.Op) bool { return !op.IsApproximate() })

// Widen expands the maths of a loop marked Whole, and there is none outside such a loop.
func lacksOpenMaths(f *ir.Func) bool {
	return !f.MayHave(approximate...) || !lacksLoops(ir.Whole, ir.Whole)(f)
}

func lacksFastProducts(f *ir.Func) bool { return !f.MayHaveFast(ir.FMul) }

var lacksLanes = lacksLoops(ir.InLanes, ir.InLanes)

// A loop marked Whole has nothing to speculate on, carries nothing, and takes its lanes from 32-bit elements.
var lacksOpenLanes = lacksLoops(ir.InLanes|ir.Whole, ir.InLanes)

// Lower returns f as legal IR for the target. If f cannot be compiled as its author asked, the
// error is a diag.Refusals.
func Lower(f *ir.Func, o Options) (*ir.Func, error) {
	passes := lowering
	if o.Compact {
		passes, o.Target = compactLowering, o.Target.Hurried()
	}
	f, err := run(passes, f, o)
	if err == nil && o.Verify {
		err = legal.Check(f, o.Target)
	}
	return f, err
}

// Vectorise is the first part of Lower, for a back end that does its own legalising. The result has
// vectors of any size, no function from Exp to Hypot, and no region but Block, If and Loop.
func Vectorise(f *ir.Func, o Options) (*ir.Func, error) { return run(handingOver, f, o) }

func run(passes []pass, input *ir.Func, o Options) (*ir.Func, error) {
	if o.Trace == nil {
		defer input.Recycle()()
	}
	f := input
	for _, p := range passes {
		if p.skip != nil && p.skip(f) {
			continue
		}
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
			f = ir.Clean(f)
			o.Trace(p.name, f)
			continue
		}
		f.DiscardSources() // Clean may need their memory for a copy
		f = ir.Clean(f)
		f.DiscardSources()
	}
	return f, nil
}
