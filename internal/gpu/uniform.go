package gpu

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// FindUniform returns the uniform with that name or, for NAME[K], the part of an array from element K on.
func (m *Module) FindUniform(name string) (Uniform, error) {
	for _, u := range m.Uniforms {
		if u.Name == name {
			return u, nil
		}
	}
	for _, u := range m.Uniforms {
		index, opened := strings.CutPrefix(name, u.Name+"[")
		index, closed := strings.CutSuffix(index, "]")
		k, err := strconv.Atoi(index)
		if !opened || !closed || err != nil || u.Count == 0 {
			continue
		}
		if k < 0 || k >= u.Count {
			return Uniform{}, fmt.Errorf("there is no %s: the last is %s[%d]", name, u.Name, u.Count-1)
		}
		offsets := make([]int, len(u.Offsets))
		for i, word := range u.Offsets {
			offsets[i] = word + k*u.Stride
		}
		u.Name, u.Offsets, u.Count = name, offsets, u.Count-k
		return u, nil
	}
	return Uniform{}, fmt.Errorf("%s has no uniform %q", m.Name, name)
}

// components returns how many there are in all the elements.
func (u Uniform) components() int { return len(u.Offsets) * max(u.Count, 1) }

// word returns where a component is, counting through all the elements.
func (u Uniform) word(component int) int {
	return u.Offsets[component%len(u.Offsets)] + component/len(u.Offsets)*u.Stride
}

// Store writes the first components of u to memory, or nothing if they do not fit.
func (u Uniform) Store(memory []uint32, components []ir.Bits) error {
	if len(components) > u.components() {
		return fmt.Errorf("%s has room for %d values, not %d", u.Name, u.components(), len(components))
	}
	for _, x := range components {
		if x > u.Type.Elem().Ones() {
			return fmt.Errorf("%#x does not fit in the 32 bits of a component of %s", x, u.Name)
		}
	}
	for i, x := range components {
		for k := range u.Type.Words() {
			memory[u.word(i)+k] = uint32(x >> (32 * k))
		}
	}
	return nil
}

// Encode returns x as a t, if there is such a t. Floats are rounded.
func (t Type) Encode(x float64) (bits ir.Bits, ok bool) {
	e := t.Elem()
	whole, limit := x == math.Trunc(x), math.Ldexp(1, e.Bits())
	switch t {
	case Int32, Int64:
		return ir.Bits(int64(x)) & e.Ones(), whole && -limit/2 <= x && x < limit/2
	case Uint32, Uint64:
		return ir.Bits(x), whole && 0 <= x && x < limit
	case Bool:
		return ir.Bits(x), x == 0 || x == 1
	}
	return e.FromFloat(x), true
}
