package irfuzz

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
	"github.com/weftsimd/weft/internal/llvm"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
)

var llvmPrograms = flag.Uint64("llvm", 40, "how many programs to run with LLVM as well")

// llvmBatch is how many programs share one run of LLVM.
const llvmBatch = 20

// checkLLVM is Check with LLVM for a back end.
func checkLLVM(t *testing.T, tools *llvm.Tools, batch ...*Program) []error {
	funcs := make([]*ir.Func, len(batch))
	for i, p := range batch {
		funcs[i] = parse(t, p)
	}
	compiled, errs := irrun.CompileLLVM(t.Context(), tools, funcs...)
	for i, p := range batch {
		for k := 0; k < len(p.Calls) && errs[i] == nil; k++ {
			var want irrun.Outcome
			if want, errs[i] = irrun.Interpret(funcs[i], p.Calls[k]); errs[i] == nil {
				errs[i] = compiled[i].Check(p.Calls[k], want)
			}
		}
	}
	return errs
}

func TestInterpreterNativeAndLLVMAgree(t *testing.T) {
	tools := llvmtest.Need(t)
	native, size := cmp.Or(backend.Host(), backend.AVX2), uint64(llvmBatch)
	if *announce {
		size = 1
	}
	for first, end := *firstSeed, *firstSeed+*llvmPrograms; first < end; first += size {
		t.Run(fmt.Sprint(first), func(t *testing.T) {
			if *announce {
				fmt.Fprintln(os.Stderr, "seed", first)
			} else {
				t.Parallel()
			}
			var batch []*Program
			for seed := first; seed < min(first+size, end); seed++ {
				p := Generate(seed)
				if kind := Kind(p.Check(native)); kind != "" {
					t.Errorf("seed %d fails without LLVM: %s", seed, kind)
				}
				batch = append(batch, p)
			}
			for i, err := range checkLLVM(t, tools, batch...) {
				if _, refused := err.(diag.Refusals); err == nil || refused && batch[i].Strays {
					continue
				}
				// Each step of shrinking runs LLVM, so it is done only for a seed that is run alone.
				if p := batch[i]; *llvmPrograms == 1 {
					p = shrink(p, func(q *Program) bool { return Kind(checkLLVM(t, tools, q)[0]) == Kind(err) })
					t.Fatalf("%v\n%v", p, checkLLVM(t, tools, p)[0])
				}
				summary, _, _ := strings.Cut(err.Error(), "\n")
				t.Errorf("%s\nshrink it with -llvm 1 -seed %d", summary, first+uint64(i))
			}
		})
	}
}
