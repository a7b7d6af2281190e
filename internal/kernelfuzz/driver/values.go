package driver

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"reflect"
	"unsafe"
)

// A layout lists the scalars in a value. Padding is not among them.
type layout []scalar

type scalar struct {
	offset, size int
	kind         reflect.Kind
}

func layoutOf(t reflect.Type) layout { return layout(nil).add(t, 0) }

func (l layout) add(t reflect.Type, offset int) layout {
	switch t.Kind() {
	case reflect.Struct:
		for f := range t.Fields() {
			l = l.add(f.Type, offset+int(f.Offset))
		}
	case reflect.Array:
		for i := range t.Len() {
			l = l.add(t.Elem(), offset+i*int(t.Elem().Size()))
		}
	case reflect.Complex64:
		l = l.add(reflect.TypeFor[[2]float32](), offset)
	case reflect.Complex128:
		l = l.add(reflect.TypeFor[[2]float64](), offset)
	default:
		l = append(l, scalar{offset, int(t.Size()), t.Kind()})
	}
	return l
}

// equal compares two values bit for bit, except that all NaNs are equal.
func (l layout) equal(a, b []byte) bool {
	for _, s := range l {
		x, y := a[s.offset:][:s.size], b[s.offset:][:s.size]
		if !bytes.Equal(x, y) && !(s.isNaN(x) && s.isNaN(y)) {
			return false
		}
	}
	return true
}

func (s scalar) isNaN(b []byte) bool {
	switch s.kind {
	case reflect.Float32:
		return math.IsNaN(float64(math.Float32frombits(binary.NativeEndian.Uint32(b))))
	case reflect.Float64:
		return math.IsNaN(math.Float64frombits(binary.NativeEndian.Uint64(b)))
	}
	return false
}

// put stores the low bits of x as this scalar of a value.
func (s scalar) put(value []byte, x uint64) {
	switch b := value[s.offset:]; s.size {
	case 1:
		b[0] = byte(x)
	case 2:
		binary.NativeEndian.PutUint16(b, uint16(x))
	case 4:
		binary.NativeEndian.PutUint32(b, uint32(x))
	default:
		binary.NativeEndian.PutUint64(b, x)
	}
}

// bytesOf returns a copy of v's memory.
func bytesOf(v reflect.Value) []byte {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return unsafe.Slice((*byte)(p.UnsafePointer()), v.Type().Size())
}

// A flavour is a distribution of values.
type flavour int

const (
	small    flavour = iota // so that values are often equal
	ordinary                // any integer; floats of everyday size
	edges
	anyBits
	numFlavours
)

var edgeFloats = []float64{
	0, 1, 0.5, 1.5, 2.5, 0.49999999999999994, 127.5, 255, 32768, 1 << 23, 1<<23 - 0.5, 1<<24 + 1, 1 << 31, 1 << 32, 1<<52 - 0.5, 1 << 63,
	math.SmallestNonzeroFloat32, math.SmallestNonzeroFloat64, math.MaxFloat32, math.MaxFloat64, math.Inf(1), math.NaN(),
}

// draw returns the bits of a random value.
func (s scalar) draw(r *rand.Rand, f flavour) uint64 {
	switch {
	case s.kind == reflect.Bool:
		return r.Uint64() & 1
	case f == anyBits:
		return r.Uint64()
	case s.kind == reflect.Float32:
		return uint64(math.Float32bits(float32(drawFloat(r, f))))
	case s.kind == reflect.Float64:
		return math.Float64bits(drawFloat(r, f))
	case f == small:
		return r.Uint64N(12) - 2
	case f == edges: // within 1 of where this type or a narrower one wraps
		edge := uint64(1) << (8*min(s.size, 1<<r.IntN(5)) - r.IntN(2))
		return (edge + r.Uint64N(3) - 1) * (1 - 2*r.Uint64N(2))
	}
	return r.Uint64() >> (r.IntN(2) * r.IntN(64))
}

func drawFloat(r *rand.Rand, f flavour) float64 {
	sign := float64(1 - 2*r.IntN(2))
	switch f {
	case small:
		return sign * float64(r.IntN(8)) / 2
	case edges:
		return sign * edgeFloats[r.IntN(len(edgeFloats))]
	}
	return sign * r.Float64() * 300
}

// fill writes random values of the given size all over memory. They are of one
// flavour, or come in runs, and sometimes have a few edge values among them.
func (l layout) fill(r *rand.Rand, memory []byte, size int) {
	f, sprinkle, runs := flavour(r.IntN(int(numFlavours))), r.IntN(2) == 0, r.IntN(6) == 0
	for at := 0; at < len(memory); at += size {
		value := memory[at : at+size]
		if runs && at > 0 && r.IntN(20) != 0 {
			copy(value, memory[at-size:])
			continue
		}
		for _, s := range l {
			if sprinkle && r.IntN(16) == 0 {
				s.put(value, s.draw(r, edges))
			} else {
				s.put(value, s.draw(r, f))
			}
		}
	}
}
