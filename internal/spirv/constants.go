package spirv

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// This file holds the formulas that make constants.

// literal returns the number that one or two words spell.
func literal(words []uint32) (x uint64) {
	for _, word := range slices.Backward(words) {
		x = x<<32 | uint64(word)
	}
	return x
}

func number(a operands) []ir.Value {
	if a.result.kind != scalar || a.result.elem == ir.Bool || len(a.in.literals) != a.result.words {
		a.wrong("its words are not a number of its type")
	}
	return []ir.Value{a.ConstBits(a.result.elem.Scalar(), literal(a.in.literals))}
}

func truth(x bool) formula {
	return func(a operands) []ir.Value { return []ir.Value{a.Bool(x)} }
}

func null(a operands) []ir.Value { return a.zeros(a.result) }

// specialised is a constant that the user may set.
func specialised(initial formula) formula {
	return func(a operands) []ir.Value {
		b := a.bindings[a.in]
		if b == nil {
			return initial(a)
		}
		return []ir.Value{a.fromMemory(a.result.elem, a.Constant(a.result.scalar.Elem(), b.first))}
	}
}
