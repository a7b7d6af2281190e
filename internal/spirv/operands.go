package spirv

import "github.com/weftsimd/weft/internal/ir"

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
