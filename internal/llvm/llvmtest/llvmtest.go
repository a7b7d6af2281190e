// Package llvmtest finds LLVM for tests, and races it in benchmarks.
package llvmtest

import (
	"testing"

	"github.com/weftsimd/weft/internal/llvm"
	"github.com/weftsimd/weft/internal/needed"
)

// Need returns LLVM's tools. Without them it skips the test, or fails it if CI is true.
// On a system that cannot load their code it always skips.
func Need(t testing.TB) *llvm.Tools {
	t.Helper()
	if err := llvm.Loadable(); err != nil {
		t.Skip(err)
	}
	tools, err := llvm.Find(t.Context())
	needed.Check(t, err)
	return tools
}
