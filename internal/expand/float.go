package expand

import (
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// floatExtreme makes Go's min and max from FLesser and FGreater. Those give their second operand
// when either is NaN or both are zero, so what is left to mend is a first operand that is NaN, or
// the zero that should have won.
func (e *expander) floatExtreme(a operation) ir.Value {
	op, winningZero := ir.FGreater, ir.Bits(0)
	if a.isMin() {
		op, winningZero = ir.FLesser, a.t.Elem.SignBit()
	}
	// Mending takes longer for the first operand, which therefore should not be what a loop carries.
	first, second := a.y, a.x
	if e.Op(second) == ir.IToF || e.Op(first) == ir.Param && !e.IsConst(second) {
		first, second = second, first
	}
	result := e.do(op, first, second)
	needsMending := func(c ir.Bits) bool { return math.IsNaN(a.t.Elem.Float(c)) || c == winningZero && !a.fast }
	zero, minusZero := e.Zero(a.t), e.ConstBits(a.t, a.t.Elem.SignBit())
	switch {
	case e.IsConst(first) && !slices.ContainsFunc(e.Lanes(first), needsMending),
		e.Op(first) == ir.IToF && (a.fast || a.isMin()):
		return result
	case a.isMin() && e.isUniform(first):
		return e.orBits(result, e.signOrNaN(first, zero, minusZero))
	case a.isMin(), a.fast && a.t.IsVector() && !e.isUniform(first):
		return e.orBits(result, e.do(op, second, first))
	}
	return e.do(ir.FAdd, result, e.signOrNaN(first, zero, minusZero))
}

// signOrNaN returns the zero with x's sign, or NaN if x is.
func (e *expander) signOrNaN(x, zero, minusZero ir.Value) ir.Value {
	return e.do(ir.FLesser, zero, e.do(ir.FGreater, minusZero, x))
}

// orBits is NaN if either float is, and negative if either is.
func (e *expander) orBits(x, y ir.Value) ir.Value {
	t := e.Type(x)
	bits := t.AsInt().Elem
	return e.Bitcast(t.Elem, e.do(ir.Or, e.Bitcast(bits, x), e.Bitcast(bits, y)))
}
