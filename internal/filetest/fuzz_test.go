package filetest

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
)

// FuzzText reads mutated IR, and compiles what the reader accepts. If the function keeps to its
// buffers in the interpreter and has only one right answer, every pass and the machine code must give that.
func FuzzText(f *testing.F) {
	pattern := "testdata/memory.ir"
	if flag.Lookup("test.fuzz").Value.String() != "" {
		pattern = "testdata/[bos]*/*.ir"
	}
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for _, function := range regexp.MustCompile(`(?ms)^func .*?^}`).FindAllString(string(text), 5) {
			f.Add(function, uint8(len(function)))
		}
	}
	f.Fuzz(func(t *testing.T, text string, seed uint8) {
		fn, err := ir.Parse("fuzz", text)
		if err != nil || fn.Has(fn.Body, func(v ir.Value) bool { return isInternal(fn.At(v)) }) {
			return
		}
		p, err := irrun.Compile(fn)
		if _, refused := errors.AsType[diag.Refusals](err); refused {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		call, ends := makeCall(fn, seed)
		if !ends || !isDetermined(fn) {
			return
		}
		if want, err := irrun.Interpret(fn, call); err == nil {
			if err := p.Check(call, want); err != nil {
				t.Fatal(err)
			}
		}
	})
}

// isInternal reports whether only a pass or the shader front end makes an instruction, with more to it than the verifier sees.
func isInternal(in *ir.Instr) bool { return in.Op == ir.Attempt || in.Flags&ir.Whole != 0 }

// isDetermined is false if f makes a promise that a mutation may have broken, or may see an address,
// an unset byte, an approximation or the bits of a NaN.
func isDetermined(f *ir.Func) bool {
	floats := f.Has(f.Body, func(v ir.Value) bool { return f.Type(v).Elem.IsFloat() })
	return !slices.Contains(f.Results, ir.Ptr.Scalar()) && !f.Has(f.Body, func(v ir.Value) bool {
		switch in := f.At(v); in.Op {
		case ir.Span, ir.Local, ir.PtrDiff:
			return true
		case ir.Shuffle:
			return slices.Contains(f.Order(v), ir.DontCare)
		case ir.Bitcast, ir.Store, ir.StorePacked:
			return floats || in.Op != ir.Bitcast && f.Op(f.Root(in.Args[ir.ArgBuffer])) != ir.Param
		case ir.Load:
			return in.Flags != 0 || in.Type.Elem == ir.Ptr || !f.Is(in.Args[ir.ArgSafe], 0)
		default:
			return in.Op.IsApproximate() || in.Flags&^(ir.InLanes|ir.Likely|ir.Unlikely) != 0
		}
	})
}

// makeCall returns arguments for f, and whether it soon ends on them.
func makeCall(f *ir.Func, seed uint8) (call irrun.Call, ends bool) {
	const bufferSize, steps = 2048, 20_000
	var memory interp.Memory
	var args [][]ir.Bits
	for i, p := range f.Params {
		lanes := make([]ir.Bits, f.Type(p).Lanes())
		for k := range lanes {
			lanes[k] = ir.Bits((int(seed)+7*i+13*k)%100) & f.Type(p).Elem.Ones()
		}
		if call.Args, args = append(call.Args, lanes), append(args, lanes); f.Type(p).Elem != ir.Ptr {
			continue
		}
		bytes, buffer := make([]byte, bufferSize), irrun.Buffer{Elem: ir.I8}
		for k := range bytes {
			bytes[k] = byte(k*k*int(seed|1)>>3) & (0x3f >> (k % 4 * 2))
			buffer.Lanes = append(buffer.Lanes, ir.Bits(bytes[k]))
		}
		call.Args[i], args[i] = []ir.Bits{irrun.Pointer(len(call.Buffers), 0)}, []ir.Bits{memory.Add(bytes)}
		call.Buffers = append(call.Buffers, buffer)
	}
	if f.Has(f.Body, func(v ir.Value) bool { return f.Op(v) == ir.Local && f.At(v).Imm > bufferSize }) {
		return call, false
	}
	_, err := interp.Run(f, &memory, steps, args...)
	return call, err != interp.ErrTooLong
}
