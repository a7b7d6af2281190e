package spirv

import (
	"strings"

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
	needs needs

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

type needs uint8

const (
	fragments needs = 1 << iota
	discarding
	neighbours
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

func (op *opcode) needing(n needs) *opcode {
	op.needs = fragments | n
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

// operands are the values that the current instruction is given, which fit its signature.
type operands struct {
	*translator
	result *typ
	args   []value
}

// bound holds the element that each letter has stood for so far.
type bound ['z' + 1]ir.Elem

func (b *bound) fits(letter byte, ty *typ) bool {
	var ok bool
	switch letter {
	case 'v':
		return true
	case 'x':
		return !ty.opaque && ty.kind != void
	case 'p', 'P':
		return ty.kind == pointer
	case 't':
		return ty.kind == image
	case 'f', 'g':
		ok = ty.elem.IsFloat()
	case 'i', 'j':
		ok = ty.elem.IsInt()
	case 's':
		ok = ty.elem == ir.F32
	case 'w':
		ok = ty.elem == ir.I32
	case 'b':
		ok = ty.elem == ir.Bool
	}
	if b[letter] == ir.Void {
		b[letter] = ty.elem
	}
	return ok && b[letter] == ty.elem
}

// compute emits an instruction that does not steer.
func (t *translator) compute(in *instruction) (result value) {
	a := operands{t, &typ{}, make([]value, len(in.operands))}
	var letters bound
	if in.result != 0 {
		if a.result = t.typeOf(in.resultType); !letters.fits(in.result, a.result) {
			t.wrong("its result cannot have this type")
		}
	}
	for i, operand := range in.operands {
		if a.args[i] = t.get(operand); !letters.fits(in.operandLetter(i), a.args[i].typ) {
			t.wrong("%%%d has the wrong type", operand.id)
		}
	}
	t.Fast = !t.has(in.target(), "NoContraction")
	switch {
	case in.refer != nil:
		result = in.refer(a)
	case in.all != nil:
		result = value{typ: a.result, leaves: in.all(a)}
	default:
		result = value{typ: a.result, leaves: a.componentwise(a.result.leaves, in.each)}
	}
	t.matching(a.result, result.leaves)
	return result
}

// componentwise applies a formula to each of that many components.
func (a operands) componentwise(n int, f scalarFormula) []ir.Value {
	leaves, x := make([]ir.Value, n), make([]ir.Value, len(a.args))
	for k := range leaves {
		for i, arg := range a.args {
			if len(arg.leaves) == 1 {
				x[i] = arg.leaves[0]
			} else {
				x[i] = a.sized(i, n)[k]
			}
		}
		leaves[k] = f(a.translator, x)
	}
	return leaves
}

// sized returns the leaves of operand i, which must have n.
func (a operands) sized(i, n int) []ir.Value {
	if len(a.args[i].leaves) != n {
		a.wrong("%%%d does not have %d components", a.in.operands[i].id, n)
	}
	return a.args[i].leaves
}

// resultElem returns the element of the current instruction's result.
func (t *translator) resultElem() ir.Elem { return t.typeOf(t.in.resultType).elem }
