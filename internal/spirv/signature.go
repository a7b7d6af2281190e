package spirv

import (
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// An opcode is all that is known about an instruction.
//
// Its signature, "result=operands", has a letter for each. Operands after | may be left out, and a
// final * repeats the letter before it. Numbers that have the same letter have the same element.
//
//	f, g  floats                   x  any numbers, however they are composed
//	i, j  integers                 p  a pointer, and P one that is written through
//	s     floats of 32 bits        t  a texture
//	w     integers of 32 bits      v  any value
//	b     booleans                 l  an id that is no value; as a result, one that has no type
//	#     a literal word
type opcode struct {
	result   byte
	letters  string
	required int
	repeats  bool

	role  role
	needs gpu.Needs

	// At most one of these is set.
	note     func(*parser, *instruction)
	makeType func(*translator) *typ
	each     scalarFormula
	all      formula
	refer    func(operands) value
}

type (
	// A scalarFormula gives one component of a result from that of each operand. A scalar stands for all.
	scalarFormula func(t *translator, x []ir.Value) ir.Value
	// A formula gives all the leaves of a result.
	formula func(a operands) []ir.Value
)

// A role is the part that an instruction plays in the structure of a module.
type role uint8

const (
	computation role = iota
	ignored
	typeName
	constant
	undefined
	declaration // of a variable
	access      // gives a pointer into the same variable as its first operand
	opensFunction
	parameter
	closesFunction
	call
	label
	phi
	selectionMerge
	loopMerge

	// The rest end a block.
	jump
	fork
	dispatch
	discard
	result // returns a value
	finish
)

func row(signature string, role role) *opcode {
	result, letters, _ := strings.Cut(signature, "=")
	letters, repeats := strings.CutSuffix(letters, "*")
	required, optional, _ := strings.Cut(letters, "|")
	op := &opcode{letters: required + optional, required: len(required), repeats: repeats, role: role}
	if result != "" {
		op.result = result[0]
	}
	return op
}

func noted(signature string, note func(*parser, *instruction)) *opcode {
	op := row(signature, ignored)
	op.note = note
	return op
}

func typed(signature string, makeType func(*translator) *typ) *opcode {
	op := row("l="+signature, typeName)
	op.makeType = makeType
	return op
}

func each(signature string, f scalarFormula) *opcode {
	op := row(signature, computation)
	op.each = f
	return op
}

func all(signature string, f formula) *opcode {
	op := row(signature, computation)
	op.all = f
	return op
}

func refers(signature string, f func(operands) value) *opcode {
	op := row(signature, computation)
	op.refer = f
	return op
}

func (op *opcode) as(r role) *opcode {
	op.role = r
	return op
}

func (op *opcode) needing(n gpu.Needs) *opcode {
	op.needs = gpu.Fragments | n
	return op
}

// isArithmetic reports whether an instruction makes numbers from nothing but numbers.
func (op *opcode) isArithmetic() bool {
	return op.role == computation && op.needs == 0 && op.result != 0 && !strings.ContainsAny(op.letters, "pPtv")
}

// resultWords returns how many words give the type and the id of the result.
func (op *opcode) resultWords() int {
	switch op.result {
	case 0:
		return 0
	case 'l':
		return 1
	}
	return 2
}

func (op *opcode) leastWords() int { return op.resultWords() + op.required }

// letter returns the letter of word i after the result, or 0 if there can be no such word.
func (op *opcode) letter(i int) byte {
	if op.repeats {
		i = min(i, len(op.letters)-1)
	}
	if i < len(op.letters) {
		return op.letters[i]
	}
	return 0
}

// operandLetter returns the letter of operand i, counting only ids.
func (op *opcode) operandLetter(i int) byte {
	for k := 0; k <= i && k < len(op.letters); k++ {
		if op.letters[k] == '#' {
			i++
		}
	}
	return op.letter(i)
}
