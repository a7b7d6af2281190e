package ir

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/reuse"
)

// A census notes which kinds of instruction a builder has made, so that a pass can tell at once that
// it has nothing to do. It counts those that have died since, so only a no is certain.
type census struct {
	ops      [len(traits)]uint8 // each has some of the bits below
	lanes    [16]uint16         // by element: the numbers that its vectors have, a bit for each
	accesses []Value
}

const (
	fastOps = uint8(Fast) << iota
	ofScalars
	ofVectors
)

func (c *census) reset() { *c = census{accesses: c.accesses[:0]} }

func (c *census) note(in *Instr) {
	kind := ofScalars
	if in.Type.IsVector() {
		kind = ofVectors
		c.lanes[in.Type.Elem%16] |= in.Type.lanes
	}
	c.ops[in.Op] |= kind | uint8(in.Flags)&fastOps
}

// MayHave reports false only if f has none of these ops.
func (f *Func) MayHave(ops ...Op) bool {
	return slices.ContainsFunc(ops, func(op Op) bool { return f.storage.made.ops[op] != 0 })
}

// MayHaveVector reports false only if op gives no vector in f.
func (f *Func) MayHaveVector(op Op) bool { return f.storage.made.ops[op]&ofVectors != 0 }

// MayHaveFast reports false only if op is nowhere marked Fast in f.
func (f *Func) MayHaveFast(op Op) bool { return f.storage.made.ops[op]&fastOps != 0 }

// MayHaveVectors reports false only if no value of f is a vector.
func (f *Func) MayHaveVectors() bool { return f.storage.made.lanes != [16]uint16{} }

// MayHaveVectorsOver reports false only if no vector of f takes more than that many bytes.
func (f *Func) MayHaveVectorsOver(bytes int) bool { return f.mayHaveVectorsOver(bytes, I8) }

// MayHaveFloatVectorsOver is MayHaveVectorsOver for floats alone.
func (f *Func) MayHaveFloatVectorsOver(bytes int) bool { return f.mayHaveVectorsOver(bytes, F32) }

func (f *Func) mayHaveVectorsOver(bytes int, first Elem) bool {
	for e := first; e <= F64; e++ {
		if int(f.storage.made.lanes[e]) >= 2*bytes/e.Size() {
			return true
		}
	}
	return false
}

// MayHaveMasks reports false only if no value of f is a vector of Bool.
func (f *Func) MayHaveMasks() bool { return f.storage.made.lanes[Bool] != 0 }

// MayHaveUnevenConstants reports false only if every constant of f is the same in all its lanes.
func (f *Func) MayHaveUnevenConstants() bool { return len(f.Pool.tables) > 1 }

// HasRegion reports whether a region of f, at any depth, has the property. It looks at nothing else.
func (f *Func) HasRegion(property func(Value) bool) bool {
	return slices.ContainsFunc(f.regions, func(r *Region) bool { return r.owner != None && property(r.owner) })
}

// MayHaveAccess reports false only if no memory op of f has the property.
func (f *Func) MayHaveAccess(property func(Value) bool) bool {
	return slices.ContainsFunc(f.storage.made.accesses, property)
}

// MayHaveTwin reports false only if none of some pure instructions equals another in f, so that moving
// them shares nothing.
func (f *Func) MayHaveTwin(some []Value, heap *reuse.Heap) bool {
	if !f.twins || f.verbatim {
		return f.verbatim
	}
	set := sharing{slots: reuse.Zeros[Value](heap, 4<<bits.Len(uint(len(some)))), room: math.MaxInt}
	for _, v := range some {
		*set.find(f.instrs, f.At(v)) = v
	}
	return f.Has(f.Body, func(v Value) bool {
		if !f.Op(v).IsPure() {
			return false
		}
		twin := *set.find(f.instrs, f.At(v))
		return twin != None && twin != v
	})
}
