package explain

import (
	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/llvm"
)

// LLVM returns one module of LLVM IR, with a function for each routine that was not refused.
func (e *Explanation) LLVM() (string, error) {
	tier := backend.Named(e.Target)
	var funcs []*ir.Func
	for _, k := range e.Kernels {
		for _, r := range k.Routines {
			if len(r.Assembly) == 0 {
				continue
			}
			f, err := compile.Vectorise(r.after(frontEnd), compile.Options{Target: tier.Target})
			if err != nil {
				return "", err
			}
			f.Name, funcs = r.Name, append(funcs, f)
		}
	}
	return llvm.Print(tier.GOARCH, funcs...)
}
