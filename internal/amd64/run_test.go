package amd64

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/target"
)

func needJIT(t testing.TB) {
	if !jit.Available() {
		t.Skip(jit.ErrUnavailable)
	}
}

// A tier is a target, and whether this machine runs its code. Where it does not, tests only compile.
type tier struct {
	*target.Target
	runs bool
}

var (
	tierAVX2   = tier{target.AVX2, jit.Available()}
	tierAVX512 = tier{target.AVX512, jit.Available() && cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW &&
		cpu.X86.HasAVX512CD && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL}
)

func (on tier) hasMasks() bool { return on.MaskRegs > 0 }

func eachTier(t *testing.T, test func(*testing.T, tier)) {
	for _, on := range []tier{tierAVX2, tierAVX512} {
		t.Run(on.Name, func(t *testing.T) {
			if test(t, on); !on.runs {
				t.Skip("compiled, but this CPU cannot run it")
			}
		})
	}
}

// count returns how many functions a random test should make, if n are enough to run.
func (on tier) count(n int) int {
	if on.runs {
		return n * *rounds
	}
	return (n**rounds + 4) / 5
}

func parse(t testing.TB, text string) *ir.Func {
	t.Helper()
	f, err := ir.Parse("test", text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// A loaded is a function that can run both as machine code and in the interpreter.
type loaded struct {
	f    *ir.Func
	p    *Program
	code *jit.Func
}

func compileAndLoad(t testing.TB, f *ir.Func, regs int) loaded {
	t.Helper()
	return tierAVX2.compileAndLoad(t, f, regs)
}

func (on tier) compileAndLoad(t testing.TB, f *ir.Func, regs int) loaded {
	t.Helper()
	p, err := Compile(f, Options{AVX512: on.hasMasks(), Regs: regs, Check: true})
	if err != nil {
		t.Fatalf("%v\n%v", err, f)
	}
	if !on.runs {
		return loaded{f: f, p: p}
	}
	code, err := jit.Load(p.Code(), p.Frame())
	if err != nil {
		t.Fatal(err)
	}
	return loaded{f, p, code}
}

func listing(p *Program) string {
	var file File
	file.Add("f", p, nil)
	return string(file.Bytes())
}

// agree runs l both ways and compares the results, the trap and the memory. Each
// pointer parameter gets its own copy of memory, and ignores its entry in args.
func (l loaded) agree(t *testing.T, memory []byte, args ...[]ir.Bits) {
	t.Helper()
	layout := l.p.Layout()
	block, args := jit.NewBlock(layout), slices.Clone(args)
	var objects interp.Memory
	var ours, theirs [][]byte
	for i, slot := range layout.Params {
		if !slot.Pointer {
			block.Set(slot, args[i]...)
			continue
		}
		ours, theirs = append(ours, slices.Clone(memory)), append(theirs, slices.Clone(memory))
		block.SetPointer(slot, unsafe.Pointer(&ours[len(ours)-1][0]))
		args[i] = []ir.Bits{objects.Add(theirs[len(theirs)-1])}
	}
	want, err := interp.Run(l.f, &objects, 1e6, args...)
	var wantTrap, trap interp.Trap
	if err != nil && !errors.As(err, &wantTrap) {
		t.Fatalf("%v\n%v", err, l.f)
	}
	l.code.Call(block.Pointer())
	fail := func(what string, got, want any) {
		t.Helper()
		t.Fatalf("%s for %x:\n got %x\nwant %x\n%v\n%s", what, args, got, want, l.f, listing(l.p))
	}
	if ts := layout.Traps; len(ts) > 0 && block.Get(ts[0]) != 0 {
		trap = interp.Trap{Code: int64(block.Get(ts[0])), X: int64(block.Get(ts[1])), Y: int64(block.Get(ts[2]))}
	}
	if trap != wantTrap {
		fail("trap", trap, wantTrap)
	}
	for i, lanes := range want {
		e, got := l.f.Results[i].Elem, block.Lanes(layout.Results[i], len(lanes))
		if !slices.EqualFunc(got, lanes, func(x, y ir.Bits) bool {
			return x == y || e.IsFloat() && math.IsNaN(e.Float(x)) && math.IsNaN(e.Float(y))
		}) {
			fail("result", got, lanes)
		}
	}
	if !slices.EqualFunc(ours, theirs, bytes.Equal) {
		fail("memory", ours, theirs)
	}
}

var edgeFloats = []float64{0, 0.5, 1, 1.5, 2.5, 1e-40, 1e-310, 1 << 24, 1 << 31, 1<<31 - 1, 1 << 63, 3e38, 1e308, math.Inf(1), math.NaN()}

// edge returns an e that is likely to be special.
func edge(r *rand.Rand, e ir.Elem) ir.Bits {
	switch k := r.IntN(4); {
	case k == 0 || e == ir.Bool:
		return r.Uint64() & e.Ones()
	case e.IsFloat():
		return e.FromFloat(edgeFloats[r.IntN(len(edgeFloats))]) ^ ir.Bits(r.IntN(2))*e.SignBit()
	case k == 1:
		return ir.Bits(r.IntN(12)-2) & e.Ones()
	case k == 2:
		return (ir.Bits(1)<<(8<<r.IntN(4)-r.IntN(2)) - ir.Bits(r.IntN(2))) & e.Ones()
	}
	return (ir.Bits(1)<<r.IntN(8) - ir.Bits(r.IntN(2))) & e.Ones()
}

func edgeLanes(r *rand.Rand, t ir.Type) []ir.Bits {
	lanes := make([]ir.Bits, t.Lanes())
	for k := range lanes {
		lanes[k] = edge(r, t.Elem)
	}
	return lanes
}

func randomBytes(r *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}
