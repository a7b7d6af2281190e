package ir

import (
	"math"
	"strconv"
)

// An Elem is the type of one lane.
type Elem uint8

// The elements. Void is the type of an instruction that has no value.
const (
	Void Elem = iota
	Bool
	I8
	I16
	I32
	I64
	F32
	F64
	Ptr
)

var elems = [...]struct {
	name string
	bits uint8
}{
	Void: {"void", 0}, Bool: {"bool", 1},
	I8: {"i8", 8}, I16: {"i16", 16}, I32: {"i32", 32}, I64: {"i64", 64},
	F32: {"f32", 32}, F64: {"f64", 64}, Ptr: {"ptr", 64},
}

// Int returns the integer element of the given width: 8, 16, 32 or 64.
func Int(bits int) Elem {
	for e := I8; e <= I64; e++ {
		if e.Bits() == bits {
			return e
		}
	}
	panic("ir: no integer has " + strconv.Itoa(bits) + " bits")
}

func (e Elem) String() string { return elems[e].name }

// Bits returns the width of e.
func (e Elem) Bits() int { return int(elems[e].bits) }

// Size returns the number of bytes that e takes in memory.
func (e Elem) Size() int { return e.Bits() / 8 }

// IsInt reports whether e is an integer.
func (e Elem) IsInt() bool { return I8 <= e && e <= I64 }

// IsFloat reports whether e is a float.
func (e Elem) IsFloat() bool { return e == F32 || e == F64 }

// Scalar returns the type of a single e.
func (e Elem) Scalar() Type { return Type{e, 1} }

// Vector returns the type of that many lanes of e.
func (e Elem) Vector(lanes int) Type { return Type{e, uint16(lanes)} }

// Bits is the content of one lane, zero-extended. A Bool is 0 or 1.
type Bits = uint64

// Ones returns the e with every bit set.
func (e Elem) Ones() Bits { return math.MaxUint64 >> (64 - e.Bits()) }

// SignBit returns the e with only its top bit set.
func (e Elem) SignBit() Bits { return 1 << (e.Bits() - 1) }

// Signed returns x read as a signed integer of e's width.
func (e Elem) Signed(x Bits) int64 {
	spare := 64 - e.Bits()
	return int64(x<<spare) >> spare
}

// Float returns x read as a float of e's width.
func (e Elem) Float(x Bits) float64 {
	if e == F32 {
		return float64(math.Float32frombits(uint32(x)))
	}
	return math.Float64frombits(x)
}

// FromFloat rounds x to e. Every NaN becomes the same one, so that no result depends on the host.
func (e Elem) FromFloat(x float64) Bits {
	switch {
	case e == F32 && x != x:
		return 0x7fc00000
	case e == F32:
		return Bits(math.Float32bits(float32(x)))
	case x != x:
		return 0x7ff8 << 48
	}
	return math.Float64bits(x)
}

// MaxLanes is the most lanes that a type may have.
const MaxLanes = 256

// A Type is an element times a number of lanes, which is a power of two. One lane is a scalar.
type Type struct {
	Elem  Elem
	lanes uint16
}

// Lanes returns the number of lanes.
func (t Type) Lanes() int { return int(t.lanes) }

// IsVector reports whether t has more than one lane.
func (t Type) IsVector() bool { return t.lanes > 1 }

// Size returns the number of bytes that t takes in memory.
func (t Type) Size() int { return t.Elem.Size() * t.Lanes() }

// Of returns the type with t's lanes and the element e.
func (t Type) Of(e Elem) Type { return Type{e, t.lanes} }

// InMemory returns the type that holds a t in memory, where a Bool takes a byte.
func (t Type) InMemory() Type { return t.Of(choose(t.Elem == Bool, I8, t.Elem)) }

// AsInt returns the integer type with t's lanes and width.
func (t Type) AsInt() Type { return t.Of(Int(t.Elem.Bits())) }

func (t Type) String() string {
	if t.IsVector() {
		return t.Elem.String() + "x" + strconv.Itoa(t.Lanes())
	}
	return t.Elem.String()
}
