package shader

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"unsafe"

	"github.com/weftsimd/weft/internal/gpu"
)

// An Array holds an input or output: all the components of one vertex, then those of the next.
type Array struct {
	typ   gpu.Type
	words []uint32
}

// ArrayOf returns an Array that shares the memory of a slice.
func ArrayOf[T float32 | float64 | int32 | uint32 | int64 | uint64](components []T) Array {
	var t gpu.Type
	switch any(components).(type) {
	case []float32:
		t = gpu.Float32
	case []float64:
		t = gpu.Float64
	case []int32:
		t = gpu.Int32
	case []uint32:
		t = gpu.Uint32
	case []int64:
		t = gpu.Int64
	case []uint64:
		t = gpu.Uint64
	}
	return Array{t, unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(components))), len(components)*t.Words())}
}

// Run runs a vertex shader for n vertices. It reads the inputs from the arrays in in, and writes the
// outputs to those in out, by name. An input that is left out is zero. An [Untyped] variable takes
// an array of any 32-bit type. If ctx is done first, Run stops and returns its error.
func (s *Shader) Run(ctx context.Context, n int, in, out map[string]Array) error {
	p := s.program
	if p.Stage != gpu.Vertex {
		return fmt.Errorf("%s is a fragment shader, so it can only be rendered", p.Name)
	}
	if n < 0 || n > math.MaxInt32 {
		return fmt.Errorf("cannot run %s for %d vertices", p.Name, n)
	}
	inputs, err := s.match("input", p.Inputs, in, n)
	if err != nil {
		return err
	}
	outputs, err := s.match("output", p.Outputs, out, n)
	if err != nil {
		return err
	}
	return p.Run(ctx, n, inputs, outputs)
}

// match returns the words of the array that each port has, if any.
func (s *Shader) match(kind string, ports []gpu.Port, arrays map[string]Array, n int) ([][]uint32, error) {
	words := make([][]uint32, len(ports))
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		a, i := arrays[name], slices.IndexFunc(ports, func(p gpu.Port) bool { return p.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("%s has no %s %q", s.program.Name, kind, name)
		}
		switch p := ports[i]; {
		case a.typ != p.Type && (p.Type != gpu.Untyped && p.Type != gpu.Bool || a.typ.Words() != 1):
			return nil, fmt.Errorf("%s %s is %v, but its array holds %v", kind, name, p.Type, a.typ)
		case len(a.words)/p.Words() < n:
			return nil, fmt.Errorf("%s %s needs %d components for each of %d vertices, but its array has %d in all",
				kind, name, p.Len, n, len(a.words)/a.typ.Words())
		}
		words[i] = a.words
	}
	return words, nil
}
