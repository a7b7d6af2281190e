package llvm_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
	"github.com/weftsimd/weft/internal/llvm"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
)

var (
	ints  = []ir.Elem{ir.I8, ir.I16, ir.I32, ir.I64}
	elems = append([]ir.Elem{ir.Bool, ir.F32, ir.F64}, ints...)
)

// edges returns the values of e at which ops tend to go wrong.
func edges(e ir.Elem) (all []ir.Bits) {
	if e.IsFloat() {
		for _, x := range []float64{0, 0.5, 1, 2.5, 1 << 31, 1<<31 - 128, 1 << 63, 1e-40, 5e-324, math.Inf(1), math.NaN()} {
			all = append(all, e.FromFloat(x), e.FromFloat(x)^e.SignBit())
		}
		return all
	}
	width := ir.Bits(e.Bits())
	for _, x := range []ir.Bits{0, 1, 3, width - 1, width, width + 1, e.SignBit() - 1, e.SignBit(), 0x9e3779b97f4a7c15} {
		all = append(all, x&e.Ones(), -x&e.Ones())
	}
	return all
}

// apply returns a function that is op and nothing else, or nil if op does not take those types.
// The result's type is for ops that must be told it.
func apply(op ir.Op, result ir.Type, imm int64, args ...ir.Type) *ir.Func {
	b := ir.NewBuilder(op.String())
	b.Lowered = true // so that nothing is simplified away
	in := ir.Instr{Op: op, Type: result, Imm: imm}
	for i, t := range args {
		in.Args[i] = b.Param("", t, 0)
	}
	b.Return(b.Emit(in))
	if f := b.Finish(); ir.Verify(f) == nil {
		return f
	}
	return nil
}

// forms returns op applied to every type that it takes, as a scalar and in some vectors.
func forms(op ir.Op) (all []*ir.Func) {
	imms := map[ir.Op][]int64{ir.MaskF: {0, 1, 2, 3, 4, 5}, ir.Extract: {1}, ir.Insert: {1}}[op]
	if imms == nil {
		imms = []int64{0}
	}
	for _, e := range elems {
		for _, lanes := range []int{1, 4, 16} {
			t := e.Vector(lanes)
			args := map[ir.Op][]ir.Type{
				ir.Select: {t.Of(ir.Bool), t, t}, ir.Blend: {t.Of(ir.Int(max(e.Bits(), 8))), t, t}, ir.Splat: {e.Scalar()},
				ir.Pick: {t, ir.I64.Scalar()}, ir.Insert: {t, e.Scalar()}, ir.Permute: {t, t.Of(ir.I32)}, ir.Lookup: {e.Vector(16), t},
			}[op]
			if args == nil {
				args = slices.Repeat([]ir.Type{t}, op.Arity())
			}
			if lanes == 16 && op.IsLanewise() { // it adds nothing but time
				continue
			}
			results := []ir.Type{t}
			if ir.ZExt <= op && op <= ir.Bitcast {
				results = nil
				for _, to := range elems[1:] {
					if op != ir.Bitcast {
						results = append(results, t.Of(to))
					} else if to != e && t.Size() >= to.Size() {
						results = append(results, to.Vector(t.Size()/to.Size()))
					}
				}
			}
			for _, result := range results {
				for _, imm := range imms {
					if f := apply(op, result, imm, args...); f != nil {
						all = append(all, f)
					}
				}
			}
		}
	}
	return all
}

// edgeCalls returns calls in which every pair of edges meets in the first two operands.
func edgeCalls(f *ir.Func) (calls []irrun.Call) {
	r, types, op := rand.New(rand.NewPCG(1, 2)), f.Types(f.Params), f.Op(f.Body[0])
	takesMask := op == ir.Blend || op == ir.AnySet || op == ir.AllSet
	n := len(edges(types[0].Elem))
	pairs := n * n
	if len(types) == 1 {
		pairs = n
	}
	for first := 0; first < pairs; first += types[0].Lanes() {
		var call irrun.Call
		for i, t := range types {
			from, lanes := edges(t.Elem), make([]ir.Bits, t.Lanes())
			if takesMask && i == 0 {
				from = []ir.Bits{0, t.Elem.Ones()}
			}
			for k := range lanes {
				lanes[k] = from[[]int{(first + k) % n, (first + k) / n, r.IntN(len(from))}[i]%len(from)]
			}
			call.Args = append(call.Args, lanes)
		}
		calls = append(calls, call)
	}
	return calls
}

func everyOp(t *testing.T) (all []*ir.Func) {
	for _, op := range ir.Ops() {
		// The fuzzer and the file tests cover the others.
		if !op.IsPure() || op.IsApproximate() || op >= ir.Local || op == ir.Shuffle {
			continue
		}
		fs := forms(op)
		if len(fs) == 0 {
			t.Errorf("no function has %v", op)
		}
		all = append(all, fs...)
	}
	return all
}

// withConstants returns f with the arguments of call in place of its parameters, hidden from our
// folder but not from LLVM's, which is where poison shows.
func withConstants(f *ir.Func, calls []irrun.Call) *ir.Func {
	b := f.Sibling()
	var results []ir.Value
	for _, call := range calls {
		c := ir.NewCopier(b, f)
		for i, p := range f.Params {
			c.Set(p, hide(b, b.ConstLanes(f.Type(p).Elem, call.Args[i])))
		}
		c.Copy(f.Body[0])
		results = append(results, c.Get(f.Body[0]))
	}
	b.Return(results...)
	return b.Finish()
}

// hide passes x through memory, in a way that only LLVM sees through.
func hide(b *ir.Builder, x ir.Value) ir.Value {
	t := b.Type(x)
	at := ir.Address{Buffer: b.Local(t.Size() + 1)}
	b.Store(at, x, ir.None)
	b.Store(at.Plus(int64(t.Size())), b.Zero(ir.I8.Scalar()), ir.None)
	return b.Load(t, at, ir.None)
}

func check(t *testing.T, fs []*ir.Func, calls func(*ir.Func) []irrun.Call) {
	programs, errs := irrun.CompileLLVM(t.Context(), llvmtest.Need(t), fs...)
	for i, f := range fs {
		for _, call := range calls(f) {
			if errs[i] == nil {
				if errs[i] = programs[i].Check(call, must(irrun.Interpret(f, call))); errs[i] != nil {
					errs[i] = fmt.Errorf("given %x: %w", call.Args, errs[i])
				}
			}
		}
		if errs[i] != nil {
			t.Error(errs[i])
		}
	}
}

func TestEveryOpAtTheEdges(t *testing.T) {
	t.Parallel()
	check(t, everyOp(t), edgeCalls)
}

func TestLLVMFindsNoPoisonWhenItKnowsTheOperands(t *testing.T) {
	t.Parallel()
	var fs []*ir.Func
	for _, op := range []ir.Op{
		ir.DivS, ir.DivU, ir.RemS, ir.RemU, ir.Shl, ir.ShrS, ir.ShrU, ir.Abs, ir.LeadingZeros, ir.TrailingZeros, ir.FToI,
	} {
		for _, f := range forms(op) {
			if f.Results[0] == ir.I32.Vector(4) {
				fs = append(fs, withConstants(f, edgeCalls(f)))
			}
		}
	}
	check(t, fs, func(*ir.Func) []irrun.Call { return []irrun.Call{{}} })
}

func TestFloatConstantsKeepTheirBits(t *testing.T) {
	want := []ir.Bits{0x7f800001, 0xffc12345, 0x00000001, 0x80000000}
	b := ir.NewBuilder("constants")
	b.Store(ir.Address{Buffer: b.Param("out", ir.Ptr.Scalar(), 0)}, b.ConstLanes(ir.F32, want), ir.None)
	check(t, []*ir.Func{b.Finish()}, func(*ir.Func) []irrun.Call {
		return []irrun.Call{{Args: [][]ir.Bits{{irrun.Pointer(0, 0)}}, Buffers: []irrun.Buffer{{Elem: ir.I32, Lanes: make([]ir.Bits, 4)}}}}
	})
}

func TestAMaskThatIsPartlyKnownStillGuardsALoad(t *testing.T) {
	f := must(ir.Parse("test", `func f(xs ptr, bytes i8x32) i32x32 {
		some = ne bytes, 0
		on = and some, boolx32(`+strings.Repeat("true ", 20)+strings.Repeat("false ", 12)+`)
		x = load i32x32 xs[0] if on
		return x
	}`))
	ones := slices.Repeat([]ir.Bits{1}, 32)
	check(t, []*ir.Func{f}, func(*ir.Func) []irrun.Call {
		return []irrun.Call{{Args: [][]ir.Bits{{irrun.Pointer(0, 0)}, ones}, Buffers: []irrun.Buffer{{Elem: ir.I32, Lanes: ones}}}}
	})
}

func TestOnlyFastArithmeticIsFused(t *testing.T) {
	tools := llvmtest.Need(t)
	for goarch, fused := range map[string]string{"amd64": "vfmadd", "arm64": "fmadd"} {
		for _, flag := range []string{"", ".fast"} {
			const text = "func f(x f32, y f32) f32 {\n p = fmul%[1]s x, x\n s = fadd%[1]s p, y\n return s\n}"
			f := must(ir.Parse("test", fmt.Sprintf(text, flag)))
			if text := must(tools.Assembly(t.Context(), goarch, f)); strings.Contains(text, fused) != (flag != "") {
				t.Errorf("with the flags %q:\n%s", flag, text)
			}
		}
	}
}

func TestModulesPassTheVerifier(t *testing.T) {
	odd := spin()
	odd.Name = "llvm.\"é\\\n"
	fs := append(everyOp(t), odd, odd)
	for _, goarch := range []string{"amd64", "arm64"} {
		if err := llvmtest.Need(t).Verify(t.Context(), must(llvm.Print(goarch, fs...))); err != nil {
			t.Error(err)
		}
	}
}

func TestWhatCannotBePrintedIsAnError(t *testing.T) {
	for _, c := range []struct{ goarch, text, want string }{
		{"amd64", "func f(x f32) f32 {\n y = exp x\n return y\n}", "cannot print exp in f"},
		{"amd64", "func f(p ptr) ptr {\n return p\n}", "f returns a pointer"},
		{"riscv64", "func f() {\n return\n}", "not for riscv64"},
	} {
		if _, err := llvm.Print(c.goarch, must(ir.Parse("test", c.text))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
