package tgsi_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/engine"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/llvm"
	"github.com/weftsimd/weft/internal/llvm/llvmtest"
	"github.com/weftsimd/weft/shader"
)

// onEachBackend runs a test on each back end that this machine has.
func onEachBackend(t *testing.T, test func(t *testing.T, backend shader.Backend)) {
	t.Run("interp", func(t *testing.T) { test(t, shader.Interpreter) })
	if engine.Native() == nil {
		return
	}
	t.Run("native", func(t *testing.T) { test(t, shader.Native) })
	if llvm.Loadable() == nil {
		t.Run("llvm", func(t *testing.T) {
			llvmtest.Need(t)
			test(t, shader.LLVM)
		})
	}
}

func compile(t *testing.T, backend shader.Backend, source string) *shader.Shader {
	t.Helper()
	s, err := shader.Compile("test.tgsi", []byte(source), &shader.Options{Backend: backend})
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return s
}

// run returns the words of each output for n vertices, given those of each input.
func run(t *testing.T, s *shader.Shader, n int, inputs ...[]uint32) (outputs [][]uint32) {
	t.Helper()
	in, out := map[string]shader.Array{}, map[string]shader.Array{}
	for i, words := range inputs {
		in[s.Inputs()[i].Name] = shader.ArrayOf(words)
	}
	for i, v := range s.Outputs() {
		outputs = append(outputs, make([]uint32, 4*n))
		out[v.Name] = shader.ArrayOf(outputs[i])
	}
	if err := s.Run(t.Context(), n, in, out); err != nil {
		t.Fatal(err)
	}
	return outputs
}

// A vector is a register's value, written as in testdata/opcodes.txt.
type vector struct {
	elem           ir.Elem
	values         []string
	prefix, suffix string
}

func parseVector(text string) vector {
	before, rest, _ := strings.Cut(text, "[")
	values, suffix, _ := strings.Cut(rest, "]")
	elems := map[byte]ir.Elem{'f': ir.F32, 'i': ir.I32, 'd': ir.F64, 'l': ir.I64}
	return vector{elems[before[len(before)-1]], strings.Fields(values), strings.TrimSpace(before[:len(before)-1]), suffix}
}

func (v vector) bits(i int) ir.Bits {
	if !v.elem.IsInt() {
		x, err := strconv.ParseFloat(v.values[i], v.elem.Bits())
		if err != nil {
			panic(err)
		}
		return v.elem.FromFloat(x)
	}
	if n, err := strconv.ParseInt(v.values[i], 0, 64); err == nil {
		return ir.Bits(n) & v.elem.Ones()
	}
	n, err := strconv.ParseUint(v.values[i], 0, 64)
	if err != nil {
		panic(err)
	}
	return n
}

func (v vector) words() []uint32 {
	words, each := make([]uint32, 4), v.elem.Size()/4
	for k := range len(v.values) * each {
		words[k] = uint32(v.bits(k/each) >> (32 * (k % each)))
	}
	return words
}

// mismatch describes how a register differs from v, or returns "".
func (v vector) mismatch(words []uint32) string {
	for i, text := range v.values {
		got := ir.Bits(words[i])
		if v.elem.Size() == 8 {
			got = ir.Bits(words[2*i]) | ir.Bits(words[2*i+1])<<32
		}
		if text == "_" || got == v.bits(i) {
			continue
		}
		if v.elem.IsInt() {
			return fmt.Sprintf("component %d is %d (%#x), want %s", i, v.elem.Signed(got), got, text)
		}
		x, want := v.elem.Float(got), v.elem.Float(v.bits(i))
		if !(math.IsNaN(x) && math.IsNaN(want) || v.prefix == "~" && math.Abs(x-want) <= 1e-6*math.Abs(want)) {
			return fmt.Sprintf("component %d is %v, want %s", i, x, text)
		}
	}
	return ""
}
