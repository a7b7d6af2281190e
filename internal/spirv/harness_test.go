package spirv_test

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weftsimd/weft/internal/engine"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/spirv"
	"github.com/weftsimd/weft/shader"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	check(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// verify reads a module, and checks the IR that comes from it.
func verify(t testing.TB, module []byte) *ir.Func {
	t.Helper()
	m, err := spirv.Read("test.spv", module)
	check(t, err)
	f, err := m.Func(m.Default())
	check(t, err)
	check(t, ir.Verify(f))
	return ir.Clean(f)
}

// A script is the lines that start with //: in a test. It runs in order.
//
//	set NAME values    sets a uniform
//	in NAME values     gives an input of a vertex shader, for all the vertices
//	out NAME values    runs it, and checks an output; ~ before the values allows for rounding, and _ is any value
//	size W H           sizes the picture of a fragment shader
//	pixel X Y values   renders it, and checks a pixel, counting from the top left; discarded ones are -1
//	mipmap             gives the textures levels
//
// Texture n is 4x2, and its texel (x, y) is (x, y, n, 1).
type script []string

func scriptIn(text string) (s script) {
	for line := range strings.Lines(text) {
		if _, command, ok := strings.Cut(line, "//:"); ok {
			s = append(s, command)
		}
	}
	return s
}

// run runs a script on each back end.
func (s script) run(t *testing.T, module []byte) {
	t.Helper()
	verify(t, module)
	s.runOn(t, module, shader.Interpreter)
	if engine.Native() != nil {
		s.runOn(t, module, shader.Native)
	}
}

func (s script) runOn(t *testing.T, module []byte, backend shader.Backend) {
	t.Helper()
	sh, err := shader.Compile("test.spv", module, &shader.Options{Backend: backend})
	check(t, err)
	setTextures(t, sh, shader.Linear)
	inputs, size := map[string]shader.Array{}, image.Pt(2, 2)
	for _, line := range s {
		words := strings.Fields(line)
		var fault string
		switch words[0] {
		case "set":
			check(t, sh.Set(words[1], floats(t, words[2:])...))
		case "in":
			inputs[words[1]], _ = arrayOf(t, named(t, sh.Inputs(), words[1]).Type, words[2:])
		case "out":
			v, want := named(t, sh.Outputs(), words[1]), words[2:]
			count := len(slices.DeleteFunc(slices.Clone(want), func(s string) bool { return s == "~" }))
			array, got := arrayOf(t, v.Type, slices.Repeat([]string{"0"}, count))
			check(t, sh.Run(t.Context(), count/v.Len, inputs, map[string]shader.Array{v.Name: array}))
			fault = mismatch(got(), want)
		case "size":
			n := floats(t, words[1:])
			size = image.Pt(int(n[0]), int(n[1]))
		case "pixel":
			picture, at := shader.NewFloatImage(image.Rectangle{Max: size}), floats(t, words[1:3])
			picture.Pix = slices.Repeat([]float32{-1}, len(picture.Pix))
			check(t, sh.Render(t.Context(), picture))
			fault = mismatch(texts(picture.Pix[int(at[1])*picture.Stride+4*int(at[0]):][:4]), words[3:])
		case "mipmap":
			setTextures(t, sh, shader.Mipmap)
		default:
			t.Fatalf("unknown command %s", line)
		}
		if fault != "" {
			t.Errorf("back end %d: %.300s: %s", backend, strings.TrimSpace(line), fault)
		}
	}
}

func setTextures(t testing.TB, s *shader.Shader, filter shader.Filter) {
	for n, name := range s.Textures() {
		img := shader.NewFloatImage(image.Rect(0, 0, 4, 2))
		for i := range 8 {
			copy(img.Pix[4*i:], []float32{float32(i % 4), float32(1 - i/4), float32(n), 1})
		}
		texture, err := shader.NewTexture(img, filter, shader.Clamp)
		check(t, err)
		check(t, s.SetTexture(name, texture))
	}
}

func named(t *testing.T, list []shader.Variable, name string) shader.Variable {
	i := slices.IndexFunc(list, func(v shader.Variable) bool { return v.Name == name })
	if i < 0 {
		t.Fatalf("there is no %s in %v", name, list)
	}
	return list[i]
}

func floats(t *testing.T, words []string) (list []float64) {
	for _, word := range words {
		x, err := strconv.ParseFloat(word, 64)
		check(t, err)
		list = append(list, x)
	}
	return list
}

// arrayOf returns an array of numbers, and what spells the ones that it holds by then.
func arrayOf(t *testing.T, typ shader.Type, words []string) (shader.Array, func() []string) {
	switch typ {
	case shader.Float32:
		return parsed[float32](t, words)
	case shader.Float64:
		return parsed[float64](t, words)
	case shader.Int32:
		return parsed[int32](t, words)
	case shader.Int64:
		return parsed[int64](t, words)
	}
	return parsed[uint32](t, words)
}

func parsed[T float32 | float64 | int32 | uint32 | int64](t *testing.T, words []string) (shader.Array, func() []string) {
	list := make([]T, len(words))
	for i, word := range words {
		_, err := fmt.Sscan(word, &list[i])
		check(t, err)
	}
	return shader.ArrayOf(list), func() []string { return texts(list) }
}

func texts[T float32 | float64 | int32 | uint32 | int64](list []T) (words []string) {
	for _, x := range list {
		words = append(words, fmt.Sprint(x))
	}
	return words
}

// mismatch describes how two lists of numbers differ, or returns "".
func mismatch(got, want []string) string {
	tolerance := 0.0
	if want[0] == "~" {
		tolerance, want = 2e-5, want[1:]
	}
	for i, text := range want {
		x, _ := strconv.ParseFloat(got[i], 64)
		y, _ := strconv.ParseFloat(text, 64)
		if n, err := strconv.ParseInt(text, 0, 64); err == nil {
			text = fmt.Sprint(n)
		}
		if text != "_" && got[i] != text && !(math.Abs(x) < 1<<53 && math.Abs(x-y) <= tolerance*max(1, math.Abs(y)) && !math.IsInf(y, 0)) {
			return fmt.Sprintf("value %d is %s, want %s", i, got[i], text)
		}
	}
	return ""
}
