package kernelfuzz

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// A class is a set of kinds of type.
type class uint8

const (
	signed class = 1 << iota
	unsigned
	float
	complexNumber
	boolean
	structure
	array

	integer   = signed | unsigned
	ordered   = integer | float
	scalar    = ordered | complexNumber | boolean
	aggregate = structure | array
	anything  = scalar | aggregate
)

// A typ is a Go type. There is one for each, so they compare by address.
type typ struct {
	name  string
	class class
	bits  int    // of an integer or float
	half  *typ   // of a complex number
	parts []part // of a struct or array
	under string // what a declared type is declared as
}

// A part is a field or an element.
type part struct {
	selector string // such as ".x" or "[2]"
	typ      *typ
}

func (t *typ) is(c class) bool { return t.class&c != 0 }

var (
	tInt8    = &typ{name: "int8", class: signed, bits: 8}
	tInt16   = &typ{name: "int16", class: signed, bits: 16}
	tInt32   = &typ{name: "int32", class: signed, bits: 32}
	tInt64   = &typ{name: "int64", class: signed, bits: 64}
	tInt     = &typ{name: "int", class: signed, bits: bits.UintSize}
	tUint8   = &typ{name: "uint8", class: unsigned, bits: 8}
	tUint16  = &typ{name: "uint16", class: unsigned, bits: 16}
	tUint32  = &typ{name: "uint32", class: unsigned, bits: 32}
	tUint64  = &typ{name: "uint64", class: unsigned, bits: 64}
	tUint    = &typ{name: "uint", class: unsigned, bits: bits.UintSize}
	tUintptr = &typ{name: "uintptr", class: unsigned, bits: bits.UintSize}
	tFloat32 = &typ{name: "float32", class: float, bits: 32}
	tFloat64 = &typ{name: "float64", class: float, bits: 64}
	tBool    = &typ{name: "bool", class: boolean}

	tVec   = structOf("vec", part{".x", tFloat32}, part{".y", tFloat32})
	tRGBA  = structOf("rgba", part{".r", tUint8}, part{".g", tUint8}, part{".b", tUint8}, part{".a", tUint8})
	tRange = structOf("extent", part{".lo", tInt16}, part{".hi", tInt16})
)

// commonTypes are what most real kernels use, and get more than their share.
var commonTypes = []*typ{tUint8, tInt16, tInt32, tUint32, tInt64, tFloat32, tFloat64}

var allTypes = slices.Concat(commonTypes, []*typ{
	tInt8, tInt, tUint16, tUint64, tUint, tUintptr, tBool,
	{name: "complex64", class: complexNumber, half: tFloat32},
	{name: "complex128", class: complexNumber, half: tFloat64},
	named("level", tUint8), named("tick", tInt32), named("metre", tFloat32),
	tVec, tRGBA, tRange,
	structOf("entry", part{".key", tInt32}, part{".on", tBool}, part{".weight", tFloat64}, part{".tag", tUint16}),
	structOf("sprite", part{".at", tVec}, part{".frames", arrayOf(2, tUint16)}),
	arrayOf(3, tUint8), arrayOf(3, tFloat32), arrayOf(4, tInt32), arrayOf(2, tUint64),
})

func named(name string, under *typ) *typ {
	return &typ{name: name, class: under.class, bits: under.bits, under: under.name}
}

func structOf(name string, parts ...part) *typ {
	var fields []string
	for _, p := range parts {
		fields = append(fields, p.selector[1:]+" "+p.typ.name)
	}
	return &typ{name: name, class: structure, parts: parts, under: "struct {\n" + strings.Join(fields, "\n") + "\n}"}
}

func arrayOf(n int, elem *typ) *typ {
	t := &typ{name: fmt.Sprintf("[%d]%s", n, elem.name), class: array}
	for i := range n {
		t.parts = append(t.parts, part{fmt.Sprintf("[%d]", i), elem})
	}
	return t
}

// ofClass returns the types of class c.
func ofClass(types []*typ, c class) []*typ {
	return slices.DeleteFunc(slices.Clone(types), func(t *typ) bool { return !t.is(c) })
}

// A definition is a top-level declaration, printed only if the name is mentioned.
type definition struct{ name, text string }

// library holds what all kernels may use. It imports nothing.
var library = append(typeDefinitions(), []definition{
	{"within", `func within[T ~float32 | ~float64](x, lo, hi T) T {
		if x >= lo && x <= hi { return x }
		return lo
	}`},
	{"notNaN", `func notNaN[T ~float32 | ~float64](x T) T {
		if x != x { return 0 }
		return x
	}`},
	{"choose", `func choose[T any](first bool, a, b T) T {
		if first { return a }
		return b
	}`},
	{"number", `type number interface {
		~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint | ~uintptr | ~float32 | ~float64
	}`},
	{"distance", `func distance[T number](a, b T) T {
		if a < b { a, b = b, a }
		return a - b
	}`},
	{"addTo", `func addTo[T number](p *T, x T) { *p += x }`},
	{"lowerTo", `func lowerTo[T number](p *T, x T) { if x < *p { *p = x } }`},
	{"element", `func element[T any](s []T, i int) T { return s[i] }`},
	{"dot", `func (a vec) dot(b vec) float32 { return a.x*b.x + a.y*b.y }`},
	{"scaled", `func (a vec) scaled(s float32) vec { return vec{a.x * s, a.y * s} }`},
	{"luma", `func (c rgba) luma() uint8 { return uint8((uint16(c.r) + 2*uint16(c.g) + uint16(c.b)) / 4) }`},
	{"include", `func (e *extent) include(x int16) {
		if x < e.lo { e.lo = x; return }
		e.hi = max(e.hi, x)
	}`},
	{"digits", `const digits = "0123456789abcdef"`},
	{"primes", `var primes = [16]int32{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, -53}`},
	{"weights", `var weights = []float32{1, 0.5, -0.25, 3, 1e-3, 0, 7.5, -2, 1e9, 0.1, 6, -1, 2, 4, 8, 1e-40}`},
}...)

// tables are the library's, and have 16 elements each.
var tables = map[*typ]string{tUint8: "digits", tInt32: "primes", tFloat32: "weights"}

func typeDefinitions() (defs []definition) {
	for _, t := range allTypes {
		if t.under != "" {
			defs = append(defs, definition{t.name, "type " + t.name + " " + t.under})
		}
	}
	return defs
}
