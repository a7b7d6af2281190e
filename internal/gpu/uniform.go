package gpu

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// FindUniform returns the uniform with that name or, for NAME[K], the part of an array from element K on.
// A member of a block or a structure also answers to the end of its name, if no other does.
func (m *Module) FindUniform(name string) (Uniform, error) {
	found := m.named(name)
	array, index, k := name, strings.LastIndexByte(name, '['), 0
	if digits, closed := strings.CutSuffix(name[index+1:], "]"); len(found) == 0 && index > 0 && closed {
		var err error
		if k, err = strconv.Atoi(digits); err == nil {
			array = name[:index]
			found = slices.DeleteFunc(m.named(array), func(u Uniform) bool { return u.Count == 0 })
		}
	}
	switch {
	case len(found) == 0:
		return Uniform{}, fmt.Errorf("%s has no uniform %q; it has %s", m.Name, name, uniformNames(m.Uniforms))
	case len(found) > 1:
		return Uniform{}, fmt.Errorf("%s has several uniforms that %q may mean: %s", m.Name, name, uniformNames(found))
	case array == name:
		return found[0], nil
	}
	u := found[0]
	if k < 0 || k >= u.Count {
		return Uniform{}, fmt.Errorf("there is no %s: the last is %s[%d]", name, u.Name, u.Count-1)
	}
	u.Name, u.Offsets, u.Count = name, slices.Clone(u.Offsets), u.Count-k
	for i := range u.Offsets {
		u.Offsets[i] += k * u.Stride
	}
	return u, nil
}

func (m *Module) named(name string) (found []Uniform) {
	for _, u := range m.Uniforms {
		switch start, ends := strings.CutSuffix(u.Name, name); {
		case u.Name == name:
			return []Uniform{u}
		case name != "" && (u.Alias == name || ends && strings.HasSuffix(start, ".")):
			found = append(found, u)
		}
	}
	return found
}

func uniformNames(uniforms []Uniform) string {
	names := make([]string, len(uniforms))
	for i, u := range uniforms {
		names[i] = u.Name
	}
	return List(names)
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
