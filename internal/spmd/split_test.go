package spmd_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/spmd"
	"github.com/weftsimd/weft/internal/target"
)

// An aliasing is how the slices of a trial lie in its one block of memory.
type aliasing int

const (
	distinct aliasing = iota
	inPlace
	overlapping
	numAliasings
)

// A splitTrial is the input of one call.
type splitTrial struct {
	heap []byte
	args [][]ir.Bits
}

// newSplitTrial makes up arguments from the names and types of the parameters.
func newSplitTrial(f *ir.Func, how aliasing, rng *rand.Rand) splitTrial {
	const room = 768 // bytes for each slice
	heap := make([]byte, 5*room)
	for i := range heap {
		heap[i] = byte(rng.Uint32())
	}
	base, slot := new(interp.Memory).Add(heap), 0
	pointer := func() ir.Bits {
		slot++
		return base + ir.Bits([]int{distinct: slot * room, inPlace: room, overlapping: 8 * rng.IntN(24)}[how])
	}
	w, h := 1+rng.IntN(8), rng.IntN(8)
	ints := map[string]int{"w": w, "h": h, "stride": w - 1 + rng.IntN(4), "k": rng.IntN(8)}
	length := func() ir.Bits { return ir.Bits(64 - rng.IntN(8)/7*rng.IntN(40)) }
	t := splitTrial{heap: heap}
	for _, p := range f.Params {
		x := ir.Bits(ints[f.Text(p)])
		switch {
		case f.Text(p) == "p":
			// Stores must not reach the slice itself, which Go's types rule out.
			x = base + 4*room
			for i, word := range []ir.Bits{pointer(), length(), 64, ir.Bits(w), ir.Bits(h), ir.Bits(ints["stride"])} {
				binary.LittleEndian.PutUint64(heap[4*room+8*i:], word)
			}
		case f.Type(p).Elem == ir.Ptr:
			x = pointer()
		case strings.HasSuffix(f.Text(p), ".cap"):
			x = 64
		case strings.HasSuffix(f.Text(p), ".len"):
			x = length()
		case f.Type(p).Elem == ir.Bool:
			x = ir.Bits(rng.IntN(2))
		case f.Type(p).Elem.IsInt() && x == 0 && f.Text(p) != "h":
			x = ir.Bits(rng.IntN(8))
		}
		t.args = append(t.args, []ir.Bits{x})
	}
	return t
}

// runSplit does what a driver does, but runs the pieces one at a time, in a random order.
func runSplit(s *spmd.Split, memory *interp.Memory, args [][]ir.Bits, rng *rand.Rand) (results [][]ir.Bits, split bool, err error) {
	if results, err = interp.Run(s.Lead, memory, 0, args...); err != nil {
		return nil, false, err
	}
	n := len(results) - 2
	trips, grain := results[n][0], results[n+1][0]
	if trips == 0 {
		return results[:n], false, nil
	}
	pieces := int((trips-1)/grain + 1)
	parts, errs, stop := make([][][]ir.Bits, pieces), make([]error, pieces), memory.Add(make([]byte, 4))
	for _, k := range rng.Perm(pieces) {
		from := ir.Bits(k) * grain
		parts[k], errs[k] = interp.Run(s.Piece, memory, 0, slices.Concat(args, [][]ir.Bits{{from}, {from + grain}, {stop}})...)
	}
	merged := parts[0]
	for k, part := range parts {
		if err = errs[k]; err == nil && k > 0 && s.Merge != nil {
			merged, err = interp.Run(s.Merge, nil, 0, slices.Concat(merged, part)...)
		}
		if err != nil {
			return nil, true, err
		}
	}
	if results = nil; s.Finish != nil {
		results, err = interp.Run(s.Finish, memory, 0, slices.Concat(args, merged)...)
	}
	return results, true, err
}

func (t splitTrial) compare(f *ir.Func, s *spmd.Split, rng *rand.Rand) (split bool, err error) {
	var wantMemory, gotMemory interp.Memory
	wantHeap, gotHeap := slices.Clone(t.heap), slices.Clone(t.heap)
	wantMemory.Add(wantHeap)
	gotMemory.Add(gotHeap)
	want, wantErr := interp.Run(f, &wantMemory, 0, t.args...)
	got, split, gotErr := runSplit(s, &gotMemory, t.args, rng)
	switch _, trapped := errors.AsType[interp.Trap](wantErr); {
	case gotErr != wantErr || wantErr != nil && !trapped:
		return split, fmt.Errorf("got error %v, want %v", gotErr, wantErr)
	case trapped:
	case !slices.EqualFunc(got, want, slices.Equal):
		return split, fmt.Errorf("got %v, want %v", got, want)
	case !bytes.Equal(gotHeap, wantHeap):
		return split, errors.New("memory differs")
	}
	return split, nil
}

func TestSplitParallel(t *testing.T) {
	pkgs, err := gofront.Load(".", "./testdata/parallel")
	if err != nil || len(pkgs[0].Refusals) > 0 {
		t.Fatal(err, pkgs[0].Refusals)
	}
	for _, k := range pkgs[0].Kernels {
		t.Run(k.Name, func(t *testing.T) {
			f, verdict := k.Units[0].Func, strings.TrimSpace(k.Decl.Doc.Text())
			s, obstacle := spmd.SplitEagerly(f)
			if why, inOrder := strings.CutPrefix(verdict, "in order: "); inOrder {
				if obstacle == nil || !strings.Contains(obstacle.Why, why) || obstacle.Pos.Line == 0 {
					t.Fatalf("the obstacle is %v, want %q", obstacle, why)
				}
				return
			} else if obstacle != nil {
				t.Fatalf("runs in order: %v", obstacle)
			}
			for _, part := range s.Parts() {
				if err := ir.Verify(part.Func); err != nil {
					t.Fatalf("%s: %v", part.Name, err)
				}
				if _, err := compile.Vectorise(part.Func, compile.Options{Target: target.AVX2}); err != nil {
					t.Fatalf("%s: %v", part.Name, err)
				}
			}
			var splits [numAliasings]int
			for seed := range uint64(90) {
				rng, how := rand.New(rand.NewPCG(seed, 1)), aliasing(seed)%numAliasings
				trial := newSplitTrial(f, how, rng)
				if split, err := trial.compare(f, s, rng); err != nil {
					t.Fatalf("seed %d, arguments %v: %v", seed, trial.args, err)
				} else if split {
					splits[how]++
				}
			}
			if splits[distinct] < 10 || verdict == "splits in place too" && splits[inPlace] < 10 {
				t.Errorf("split %d times with distinct slices, and %d in place", splits[distinct], splits[inPlace])
			}
		})
	}
}

// Products that wrap must not pass for small ones, and short loops must not be split.
func TestSplitLimits(t *testing.T) {
	f, err := ir.Parse("rows.ir", `func rows(dst ptr, w i64, h i64, stride i64) {
		for.parallel L0 y = 0, h () {
			row = mul y, stride
			for.lanes L1 x = 0, w () {
				at = add row, x
				check false, 0, 0, 1
				store dst[at*4], i32(1)
				continue L1()
			}
			continue L0()
		}
		return
	}`)
	if err != nil {
		t.Fatal(err)
	}
	s, obstacle := spmd.SplitParallel(f)
	if obstacle != nil {
		t.Fatal(obstacle)
	}
	for _, c := range []struct {
		w, h, stride int64
		split        bool
	}{
		{2000, 2000, 2000, true},
		{2000, 2000, -2000, true},
		{1 << 20, 1 << 30, 1 << 20, true},
		{2000, 2000, 1999, false},
		{2000, 2000, 0, false},
		{2000, 2000, 1 << 60, false},
		{1<<62 + 1, 2000, 2000, false},
		{100, 100, 100, false},
		{1 << 30, 1, 1 << 30, false},
	} {
		// The check ends the loop at once, if Lead runs it.
		results, err := interp.Run(s.Lead, nil, 1000, []ir.Bits{0}, []ir.Bits{ir.Bits(c.w)}, []ir.Bits{ir.Bits(c.h)},
			[]ir.Bits{ir.Bits(c.stride)})
		if split := err == nil && results[0][0] == ir.Bits(c.h); split != c.split {
			t.Errorf("%+v: got %v, %v", c, results, err)
		}
	}
}
