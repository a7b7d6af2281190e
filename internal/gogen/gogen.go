// Package gogen compiles the kernels that package gofront finds, and makes the files that hold them.
//
// For each architecture there is an assembly file with a routine for each unit, and a Go file with
// each kernel's own source, in which calls to those routines stand for the loops. One more Go file
// serves every other build by calling the plain functions. The files depend on nothing but the
// package's source, so they are the same on every host.
package gogen

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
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

const (
	fallbackFile = "weft_gen.go"
	testFile     = "weft_gen_test.go"
)

// Options adjust what is generated.
type Options struct {
	Test  bool         // also write fuzz tests; a package that has them keeps them up to date anyway
	Tiers backend.List // those to write code for; all of them if empty
}

// Generate returns the changes that bring the packages' generated files up to date.
// If anything is refused, the error is a diag.Refusals that has all of it.
func Generate(pkgs []*gofront.Package, opts Options) ([]Change, error) {
	var refusals diag.Refusals
	outputs := make([]*output, len(pkgs))
	for i, p := range pkgs {
		outputs[i] = newOutput(p, opts.Tiers)
		refusals = append(refusals, p.Refusals...)
	}
	if refusals = append(refusals, compileAll(outputs)...); len(refusals) > 0 {
		return nil, refusals.Err()
	}
	var changes []Change
	for _, o := range outputs {
		files, err := o.files(opts)
		if err != nil {
			return nil, err
		}
		more, err := changesFor(o.Package, files)
		if err != nil {
			return nil, err
		}
		changes, refusals = append(changes, more...), append(refusals, o.refusals...)
	}
	return changes, refusals.Err()
}

// An output is the generated code of one package.
type output struct {
	*gofront.Package
	names         *names
	architectures []*architecture
	routines      map[*gofront.Unit]map[*backend.Tier]*routine
	refusals      diag.Refusals
}

func newOutput(p *gofront.Package, tiers backend.List) *output {
	if len(tiers) == 0 {
		tiers = backend.Tiers
	}
	return &output{Package: p, architectures: architectures(tiers), routines: map[*gofront.Unit]map[*backend.Tier]*routine{}}
}

// A routine is a unit compiled for one tier.
type routine struct {
	name   string
	layout mach.Layout
	inputs []gofront.Input
	traps  []int64 // the codes that it may return
	driver *driver // if it is written in Go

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
	if split, _ := spmd.SplitParallel(u.Func); split != nil {
		return compileDriver(u, split, t)
	}
	for _, param := range r.params {
		r.inputs = append(r.inputs, u.Inputs[param])
	}
	return r, nil
}

func compileFunc(f *ir.Func, t *backend.Tier) (*routine, error) {
	f, err := compile.Lower(f, compile.Options{Target: t.Target, Verify: true})
	if err != nil {
		return nil, err
	}
	r := &routine{pool: f.Pool}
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

// files returns the content of each file that the package should have.
func (o *output) files(opts Options) (map[string][]byte, error) {
	files := map[string][]byte{}
	if len(o.Kernels) == 0 {
		return files, nil
	}
	o.names = newNames(o.Package)
	goFiles := map[string]*goFile{fallbackFile: o.fallback()}
	for _, arch := range o.architectures {
		base := "weft_gen_" + arch.goarch
		files[base+".s"] = o.assembly(arch)
		goFiles[base+".go"] = o.native(arch)
	}
	if opts.Test || slices.Contains(o.Generated, testFile) {
		goFiles[testFile] = o.fuzzTests()
	}
	for name, f := range goFiles {
		var err error
		if files[name], err = f.bytes(); err != nil {
			return nil, gofront.InternalError(o.Position(o.Kernels[0].Decl.Pos()), fmt.Sprintf("%s does not parse: %v", name, err))
		}
	}
	return files, nil
}
