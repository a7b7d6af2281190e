package ir

import "slices"

// A census notes which kinds of instruction a builder has made, so that a pass can tell at once that
// it has nothing to do. It counts those that have died since, so only a no is certain.
type census struct {
	ops     [len(traits)]uint8 // a bit for scalar results, and one for vectors
	vectors elemSet
}

const (
	ofScalars = 1 << iota
	ofVectors
)

func (c *census) note(in *Instr) {
	if in.Type.IsVector() {
		c.ops[in.Op] |= ofVectors
		c.vectors |= only(in.Type.Elem & 15)
	} else {
		c.ops[in.Op] |= ofScalars
	}
}

// MayHave reports false only if f has none of these ops.
func (f *Func) MayHave(ops ...Op) bool {
	return slices.ContainsFunc(ops, func(op Op) bool { return f.storage.made.ops[op] != 0 })
}

// MayHaveVector reports false only if op gives no vector in f.
func (f *Func) MayHaveVector(op Op) bool { return f.storage.made.ops[op]&ofVectors != 0 }

// MayHaveVectors reports false only if no value of f is a vector.
func (f *Func) MayHaveVectors() bool { return f.storage.made.vectors != 0 }

// MayHaveMasks reports false only if no value of f is a vector of Bool.
func (f *Func) MayHaveMasks() bool { return f.storage.made.vectors.has(Bool) }

// HasRegion reports whether a region of f, at any depth, has the property. It looks at nothing else.
func (f *Func) HasRegion(property func(Value) bool) bool {
	return slices.ContainsFunc(f.regions, func(r *Region) bool { return r.owner != None && property(r.owner) })
}
