package gogen

import (
	"errors"
	"runtime"
	"sync"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/regalloc"
	"github.com/weftsimd/weft/internal/spmd"
)

// A routine is a unit compiled for one tier.
type routine struct {
	name      string
	layout    mach.Layout
	inputs    []gofront.Input
	traps     []int64 // the codes that it may return
	driver    *driver // if it is written in Go
	notes     diag.Refusals
	breakEven int // the iterations below which Go's own loop is faster, if it has one marked loop

	// These are set if it is written in assembly.
	program backend.Program
	params  []int // those of its function that it takes
	pool    *ir.Pool
	role    string // in a driver
}

// compileAll compiles the units side by side. The tiers of one unit share its pool, so they take turns.
func compileAll(outputs []*output) diag.Refusals {
	var (
		wg       sync.WaitGroup
		mu       sync.Mutex
		refusals diag.Refusals
	)
	turns := make(chan struct{}, runtime.GOMAXPROCS(0))
	for _, o := range outputs {
		for _, k := range o.Kernels {
			for _, u := range k.Units {
				routines := map[*backend.Tier]*routine{}
				o.routines[u] = routines
				turns <- struct{}{}
				wg.Go(func() {
					refused := o.compileUnit(u, routines)
					<-turns
					mu.Lock()
					defer mu.Unlock()
					refusals = append(refusals, refused...)
				})
			}
		}
	}
	wg.Wait()
	return refusals
}

func (o *output) compileUnit(u *gofront.Unit, routines map[*backend.Tier]*routine) diag.Refusals {
	for _, arch := range o.architectures {
		for _, t := range arch.tiers {
			r, err := compileFor(u, t)
			if refusals, ok := errors.AsType[diag.Refusals](err); ok {
				return refusals
			} else if err != nil {
				return diag.Refusals{gofront.InternalError(o.Position(u.Loop.Pos()), err.Error())}
			}
			routines[t] = r
		}
	}
	return nil
}

func compileFor(u *gofront.Unit, t *backend.Tier) (r *routine, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = gofront.DescribePanic(cause)
		}
	}()
	if r, err = compileFunc(u.Func, t); err != nil {
		return nil, err
	}
	if split, obstacle := spmd.SplitParallel(u.Func); split != nil {
		return compileDriver(u, split, t, r.breakEven)
	} else if obstacle != nil {
		r.notes = append(r.notes, diag.Refusal{Pos: obstacle.Pos, What: gofront.StaysInOrder, Why: obstacle.Why})
	}
	for _, param := range r.params {
		r.inputs = append(r.inputs, u.Inputs[param])
	}
	return r, nil
}

func compileFunc(f *ir.Func, t *backend.Tier) (*routine, error) {
	r := new(routine)
	f, err := compile.Lower(f, compile.Options{Target: t.Target, Verify: true, Report: func(report spmd.Report) {
		if r.breakEven = report.BreakEven; report.Stuck != nil {
			note := *report.Stuck
			note.What = "the loop runs one iteration at a time: " + note.What
			r.notes = append(r.notes, note)
		}
	}})
	if err != nil {
		return nil, err
	}
	r.pool = f.Pool
	f, r.params = f.WithoutUnusedParams()
	for v := range f.All(f.Body...) {
		if in := f.At(v); in.Op == ir.Check {
			r.traps = append(r.traps, in.Imm)
		}
	}
	if r.program, err = t.Compile(f, regalloc.Options{Check: true}); err != nil {
		return nil, err
	}
	r.layout = r.program.Layout()
	return r, nil
}
