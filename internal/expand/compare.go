package expand

import "github.com/weftsimd/weft/internal/ir"

// compareUnsigned has two ways to go. Adding the sign bit to both sides makes the order the signed
// one, and costs nothing on a side that is uniform or has just had something uniform added.
// Otherwise x <= y is min(x, y) == x.
func (e *expander) compareUnsigned(a operation) ir.Value {
	signedOp, sign := choose(a.op == ir.LtU, ir.LtS, ir.LeS), int64(a.t.Elem.SignBit())
	x, y := e.rangeOf(a.x), e.rangeOf(a.y)
	switch {
	case x.Min >= 0 && y.Min >= 0, x.Max < 0 && y.Max < 0:
		return e.do(signedOp, a.x, a.y)
	case a.op == ir.LtU && e.Is(a.y, sign):
		return e.do(ir.LtS, e.like(a.x, -1), a.x)
	case a.op == ir.LtU && e.Is(a.x, sign-1):
		return e.doConst(ir.LtS, a.y, 0)
	}
	xBiased, xFree := e.bias(a.x)
	yBiased, yFree := e.bias(a.y)
	switch {
	case !e.target.Has(ir.MinU, a.t), xFree && yFree, a.op == ir.LtU && (xFree || yFree):
		return e.do(signedOp, xBiased, yBiased)
	case a.op == ir.LeU:
		return e.do(ir.Eq, e.do(ir.MinU, a.x, a.y), a.x)
	}
	return e.do(ir.Ne, e.do(ir.MinU, a.x, a.y), a.y)
}

// bias adds the sign bit to x, and reports whether that takes no further vector instruction.
func (e *expander) bias(x ir.Value) (biased ir.Value, free bool) {
	def := *e.At(x)
	flip := func(v ir.Value) ir.Value { return e.doConst(ir.Xor, v, int64(def.Type.Elem.SignBit())) }
	invariant := func(v ir.Value) bool { return e.isUniform(v) || e.IsConst(v) }
	if def.Op == ir.Add || def.Op == ir.Sub || def.Op == ir.Xor {
		for i, arg := range def.Args[:2] {
			if invariant(arg) {
				def.Args[i] = flip(arg)
				return e.emit(def), true
			}
		}
	}
	return flip(x), invariant(x)
}

func (a operation) isMin() bool { return a.op == ir.MinS || a.op == ir.MinU || a.op == ir.FMin }

// extremeOfHalves uses that the upper halves of small numbers are ordered as the numbers are.
func (e *expander) extremeOfHalves(a operation) ir.Value {
	if a.t.Elem != ir.I64 {
		return ir.None
	}
	op := a.op
	switch {
	case e.fits(a.x, false, ir.I32) && e.fits(a.y, false, ir.I32):
		op = choose(a.isMin(), ir.MinU, ir.MaxU)
	case !e.fits(a.x, true, ir.I32) || !e.fits(a.y, true, ir.I32):
		return ir.None
	}
	return e.Bitcast(ir.I64, e.do(op, e.halves(a.x), e.halves(a.y)))
}

func (e *expander) extremeBySelect(a operation) ir.Value {
	less := e.do(choose(a.signed(), ir.LtS, ir.LtU), a.x, a.y)
	if a.isMin() {
		return e.do(ir.Select, less, a.x, a.y)
	}
	return e.do(ir.Select, less, a.y, a.x)
}

func (e *expander) abs(a operation) ir.Value { return e.negateBy(a.x, e.signOf(a.x)) }

func (e *expander) average(a operation) ir.Value {
	if e.rangeOf(a.x).Min >= 0 && e.rangeOf(a.y).Min >= 0 {
		return e.doConst(ir.ShrU, e.do(ir.Add, a.x, e.doConst(ir.Add, a.y, 1)), 1)
	}
	return e.do(ir.Sub, e.do(ir.Or, a.x, a.y), e.doConst(ir.ShrU, e.do(ir.Xor, a.x, a.y), 1))
}

// saturate computes in 32 bits, and clamps on the sides where the result can leave its type.
func (e *expander) saturate(a operation) ir.Value {
	op := choose(a.op == ir.AddSatS || a.op == ir.AddSatU, ir.Add, ir.Sub)
	result := e.do(op, e.extend(a.x, a.signed(), ir.I32), e.extend(a.y, a.signed(), ir.I32))
	r, least := e.rangeOf(result), choose(a.signed(), -int64(a.t.Elem.SignBit()), 0)
	if r.Min < least {
		result = e.doConst(ir.MaxS, result, least)
	}
	if most := least + int64(a.t.Elem.Ones()); r.Max > most {
		result = e.doConst(ir.MinS, result, most)
	}
	return e.narrow(result, a.t.Elem)
}
