// Package wefttest runs the tests and benchmarks of package weft and its examples on every back end.
package wefttest

import (
	"testing"

	"github.com/weftsimd/weft"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
)

// Backends runs test once for each back end. LLVM is slow to start, so -short leaves it out.
func Backends(t *testing.T, test func(*testing.T, weft.Backend)) {
	for _, backend := range []weft.Backend{weft.Native, weft.Interpreter, weft.LLVM} {
		t.Run(backend.String(), func(t *testing.T) {
			if backend == weft.LLVM {
				if testing.Short() {
					t.Skip("LLVM is left out by -short")
				}
				llvmtest.Need(t)
			}
			test(t, backend)
		})
	}
}

// Benchmark measures compile, and then lets run measure its result, for each back end that makes machine code.
func Benchmark[F any](b *testing.B, compile func(weft.Backend) (F, error), run func(*testing.B, F)) {
	for _, backend := range []weft.Backend{weft.Native, weft.LLVM} {
		must := func(b *testing.B) F {
			f, err := compile(backend)
			if err != nil {
				b.Fatal(err)
			}
			return f
		}
		b.Run(backend.String(), func(b *testing.B) {
			if backend == weft.LLVM {
				llvmtest.Need(b)
			}
			b.Run("compile", func(b *testing.B) {
				for b.Loop() {
					must(b)
				}
			})
			b.Run("run", func(b *testing.B) { run(b, must(b)) })
		})
	}
}
