package compile_test

import (
	"slices"
	"testing"

	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
	"github.com/weftsimd/weft/internal/target"
)

func size(f *ir.Func) int { return len(slices.Collect(f.All(f.Body...))) }

func TestCompactCodeIsSmallerAndDoesTheSame(t *testing.T) {
	for name, body := range map[string]func(k *kernel){
		"light": saxpy,
		"huge":  func(k *kernel) { arithmetic(k, 500) },
		"loops": func(k *kernel) { loops(k, 6) },
	} {
		t.Run(name, func(t *testing.T) {
			f := inLanes(body)
			before := f.String()
			usual, err := compile.Lower(f, compile.Options{Target: target.AVX2})
			if err != nil {
				t.Fatal(err)
			}
			compact, err := compile.Lower(f, compile.Options{Target: target.AVX2, Compact: true, Verify: true})
			if err != nil {
				t.Fatal(err)
			}
			if size(compact) >= size(usual) {
				t.Errorf("compact code has %d instructions, and the usual %d", size(compact), size(usual))
			}
			if f.String() != before {
				t.Error("compiling has changed its input")
			}
			for _, n := range []int{0, 1, 7, 8, 9, 16, 17, 33, 64, 70} {
				for _, short := range []int{0, min(n, 2)} {
					call := callOf(n, n-short)
					want, err := irrun.Interpret(f, call)
					if err != nil {
						t.Fatal(err)
					}
					got, err := irrun.Interpret(compact, call)
					if err != nil {
						t.Fatal(err)
					}
					if got.Trap != want.Trap || short == 0 && !slices.Equal(got.Buffers[1].Lanes, want.Buffers[1].Lanes) {
						t.Errorf("with lengths %d and %d: got %v, want %v", n, n-short, got, want)
					}
				}
			}
		})
	}
}

// callOf gives a kernel slices of these lengths.
func callOf(xLen, yLen int) irrun.Call {
	ramp := func(n int) irrun.Buffer {
		lanes := make([]ir.Bits, n)
		for i := range lanes {
			lanes[i] = ir.F32.FromFloat(float64(i%13) + 1)
		}
		return irrun.Buffer{Elem: ir.F32, Lanes: lanes}
	}
	return irrun.Call{
		Args:    [][]ir.Bits{{irrun.Pointer(0, 0)}, {ir.Bits(xLen)}, {irrun.Pointer(1, 0)}, {ir.Bits(yLen)}, {ir.F32.FromFloat(0.5)}},
		Buffers: []irrun.Buffer{ramp(xLen), ramp(yLen)},
	}
}
