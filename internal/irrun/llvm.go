package irrun

import (
	"cmp"
	"context"
	"runtime"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/llvm"
)

// CompileLLVM compiles all of fs for this machine in one run of LLVM. For each it returns an error,
// or a program whose one stage is the vector IR, and whose machine code Check runs as it is and
// yielding at every poll.
func CompileLLVM(ctx context.Context, tools *llvm.Tools, fs ...*ir.Func) ([]*Program, []error) {
	programs, errs := make([]*Program, len(fs)), make([]error, len(fs))
	tier := cmp.Or(backend.Host(), backend.AVX2)
	var batch []int
	for i, f := range fs {
		var vector *ir.Func
		if vector, errs[i] = compile.Vectorise(throughMemory(f), compile.Options{Target: tier.Target, Verify: true}); errs[i] == nil {
			programs[i], batch = &Program{Source: f, Stages: []Stage{{"vectorising", vector}}}, append(batch, i)
		}
	}
	var finish func(batch []int)
	finish = func(batch []int) {
		vectors := make([]*ir.Func, len(batch))
		for k, i := range batch {
			vectors[k] = programs[i].legal()
		}
		compiled, batchErr := tools.Compile(ctx, runtime.GOARCH, vectors...)
		if batchErr != nil && len(batch) > 1 { // find the functions at fault
			finish(batch[:len(batch)/2])
			finish(batch[len(batch)/2:])
			return
		}
		for k, i := range batch {
			err := batchErr
			if err == nil {
				err = programs[i].loadLLVM(compiled[k])
			}
			if err != nil {
				programs[i], errs[i] = nil, &Failure{"compiling with llvm", err, vectors[k]}
			}
		}
	}
	finish(batch)
	return programs, errs
}

func (p *Program) loadLLVM(compiled *llvm.Program) (err error) {
	p.builds = []build{{name: "llvm", code: compiled}, {name: "llvm, yielding at every poll", code: compiled}}
	if p.builds[0].fn, err = jit.Load(compiled.Code(), compiled.Frame()); err == nil {
		p.builds[1].fn, err = jit.Load(compiled.RestlessCode(), compiled.Frame())
	}
	return err
}
