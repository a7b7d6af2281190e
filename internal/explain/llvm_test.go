package explain_test

import (
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/explain"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
)

func TestLLVMAcceptsTheModule(t *testing.T) {
	pkgs, err := gofront.Load("../../examples", "./mandelbrot", "./pixels")
	if err != nil {
		t.Fatal(err)
	}
	for _, tier := range backend.Tiers {
		e, err := explain.Packages(pkgs, tier, "")
		if err != nil {
			t.Fatal(err)
		}
		module, err := e.LLVM()
		if err != nil || strings.Count(module, "\ndefine ") < len(e.Kernels) || !strings.Contains(module, " x float>") {
			t.Fatalf("%s: %v\n%s", tier.Name, err, module)
		}
		if err := llvmtest.Need(t).Verify(t.Context(), module); err != nil {
			t.Error(err)
		}
	}
}
