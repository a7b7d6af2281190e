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
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/regalloc"
	"github.com/weftsimd/weft/internal/target"
)

func needJIT(t testing.TB) {
	if !tierAVX2.runs {
		t.Skip("this CPU cannot run AVX2")
	}
}

// A tier is a target, and whether this machine runs its code. Where it does not, tests only compile.
type tier struct {
	*target.Target
	runs bool
}

var (
	tierAVX2   = tier{target.AVX2, jit.Available() && cpu.X86.HasAVX2}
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
	if on.runs || *recordTo != "" {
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
	p, err := compile(f, on.hasMasks(), regalloc.Options{Regs: regs, Check: true})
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

// An outcome is what a function did. Each pointer parameter gets its own copy of memory, and ignores
// its entry in the arguments.
type outcome struct {
	results [][]ir.Bits // none after a trap
	memory  [][]byte
	trap    interp.Trap
}

// A shape is a type as data that can be written to a file.
type shape struct {
	Elem  ir.Elem
	Lanes int
}

func shapesOf(types []ir.Type) (shapes []shape) {
	for _, t := range types {
		shapes = append(shapes, shape{t.Elem, t.Lanes()})
	}
	return shapes
}

// addResult makes all NaNs alike.
func (o *outcome) addResult(e ir.Elem, lanes []ir.Bits) {
	lanes = slices.Clone(lanes)
	for k := 0; k < len(lanes) && e.IsFloat(); k++ {
		lanes[k] = e.FromFloat(e.Float(lanes[k]))
	}
	o.results = append(o.results, lanes)
}

func interpret(t *testing.T, f *ir.Func, memory []byte, args [][]ir.Bits) (o outcome) {
	t.Helper()
	var objects interp.Memory
	args = slices.Clone(args)
	for i, p := range f.Params {
		if f.Type(p).Elem == ir.Ptr {
			o.memory = append(o.memory, slices.Clone(memory))
			args[i] = []ir.Bits{objects.Add(o.memory[len(o.memory)-1])}
		}
	}
	results, err := interp.Run(f, &objects, 1e6, args...)
	if err != nil && !errors.As(err, &o.trap) {
		t.Fatalf("%v\n%v", err, f)
	}
	for i, lanes := range results {
		o.addResult(f.Results[i].Elem, lanes)
	}
	return o
}

func execute(code *jit.Func, layout mach.Layout, results []shape, memory []byte, args [][]ir.Bits) (o outcome) {
	block := jit.NewBlock(layout)
	for i, slot := range layout.Params {
		if slot.Pointer {
			o.memory = append(o.memory, slices.Clone(memory))
			block.SetPointer(slot, unsafe.Pointer(&o.memory[len(o.memory)-1][0]))
		} else {
			block.Set(slot, args[i]...)
		}
	}
	code.Call(block.Pointer())
	if ts := layout.Traps; len(ts) > 0 && block.Get(ts[0]) != 0 {
		o.trap = interp.Trap{Code: int64(block.Get(ts[0])), X: int64(block.Get(ts[1])), Y: int64(block.Get(ts[2]))}
		return o
	}
	for i, r := range results {
		o.addResult(r.Elem, block.Lanes(layout.Results[i], r.Lanes))
	}
	return o
}

// agree runs l both ways and compares the results, the trap and the memory.
func (l loaded) agree(t *testing.T, memory []byte, args ...[]ir.Bits) {
	t.Helper()
	want, got := interpret(t, l.f, memory, args), execute(l.code, l.p.Layout(), shapesOf(l.f.Results), memory, args)
	fail := func(what string, got, want any) {
		t.Helper()
		t.Fatalf("%s for %x:\n got %x\nwant %x\n%v\n%s", what, args, got, want, l.f, listing(l.p))
	}
	switch {
	case got.trap != want.trap:
		fail("trap", got.trap, want.trap)
	case !slices.EqualFunc(got.results, want.results, slices.Equal):
		fail("results", got.results, want.results)
	case !slices.EqualFunc(got.memory, want.memory, bytes.Equal):
		fail("memory", got.memory, want.memory)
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
