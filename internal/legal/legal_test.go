package legal_test

import (
	"bytes"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/legal"
	"github.com/weftsimd/weft/internal/target"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the seed of the first random function")
	functions = flag.Uint64("functions", 150, "how many random functions to try on each target")
)

var targets = []*target.Target{target.AVX2, target.AVX2.Plain(), widened(*target.AVX2), target.AVX512, target.AVX512.Hurried()}

// widened returns t with registers of four blocks, and fast gathers and masked stores.
func widened(t target.Target) *target.Target {
	t.Name, t.VectorBytes, t.SlowGathers, t.SlowMaskedStores = "wide-"+t.Name, 64, false, false
	return &t
}

// An outcome is what a func(in, out ptr, n i64) does to out.
type outcome struct {
	bytes   []byte
	written []bool
}

func run(f *ir.Func, in []byte, outBytes int, n uint64) (outcome, error) {
	var memory interp.Memory
	o := outcome{make([]byte, outBytes), make([]bool, outBytes)}
	from, to := memory.Add(in), memory.Add(o.bytes)
	memory.OnStore = func(address ir.Bits, size int) {
		for i := range ir.Bits(size) {
			if at := address + i - to; at < ir.Bits(outBytes) {
				o.written[at] = true
			}
		}
	}
	_, err := interp.Run(f, &memory, 0, []ir.Bits{from}, []ir.Bits{to}, []ir.Bits{n})
	return o, err
}

func legalise(f *ir.Func, t *target.Target) (*ir.Func, error) {
	if err := ir.Verify(f); err != nil {
		return f, fmt.Errorf("the input: %w", err)
	}
	g := legal.Run(f, t)
	if err := ir.Verify(g); err != nil {
		return g, err
	}
	return ir.Clean(g), legal.Check(g, t)
}

// agree checks that g stores what f does, to just the same bytes.
func agree(f, g *ir.Func, in []byte, outBytes int, n uint64) error {
	want, err := run(f, in, outBytes, n)
	if err != nil {
		return fmt.Errorf("the input: %w", err)
	}
	switch got, err := run(g, in, outBytes, n); {
	case err != nil:
		return err
	case !bytes.Equal(got.bytes, want.bytes):
		return fmt.Errorf("with n = %d it stores other values", n)
	case !slices.Equal(got.written, want.written):
		return fmt.Errorf("with n = %d it writes other bytes", n)
	}
	return nil
}

func randomBytes(seed uint64, n int) []byte {
	r, out := rand.New(rand.NewPCG(seed, 2)), make([]byte, n)
	for i := range out {
		out[i] = byte(r.Uint32())
	}
	return out
}

func TestRandomFunctions(t *testing.T) {
	for _, target := range targets {
		t.Run(target.Name, func(t *testing.T) {
			for seed := *firstSeed; seed < *firstSeed+*functions; seed++ {
				f := ir.Clean(randomFunc(seed, target))
				g, err := legalise(f, target)
				for i := uint64(0); i < 2 && err == nil; i++ {
					err = agree(f, g, randomBytes(seed+i, bufferBytes), bufferBytes, (seed+32*i)%64)
				}
				if err != nil {
					t.Fatalf("seed %d: %v\n%v\n%v", seed, err, f, g)
				}
			}
		})
	}
}
