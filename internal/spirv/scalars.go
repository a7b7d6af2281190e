package spirv

import (
	"math"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// This file holds the formulas that work on one component at a time.

// plain applies an op of the IR to the operands.
func plain(op ir.Op) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return t.Do(op, x...) }
}

func swapped(op ir.Op) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return t.Do(op, x[1], x[0]) }
}

func one(f func(*emitter, ir.Value) ir.Value) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return f(t.Emitter, x[0]) }
}

func two(f func(*emitter, ir.Value, ir.Value) ir.Value) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return f(t.Emitter, x[0], x[1]) }
}

func not(f scalarFormula) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return t.Not(f(t, x)) }
}

func first(_ *translator, x []ir.Value) ir.Value { return x[0] }

func convert(op ir.Op) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return t.Convert(op, t.resultElem(), x[0]) }
}

func toUnsigned(t *translator, x []ir.Value) ir.Value { return t.ToUnsigned(t.resultElem(), x[0]) }

func resized(extend ir.Op, f scalarFormula) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return t.Resize(extend, t.resultElem(), f(t, x)) }
}

func divide(op ir.Op) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return t.Divide(op, x[0], x[1]) }
}

// modulo is the remainder that has the sign of the divisor.
func modulo(t *translator, x []ir.Value) ir.Value {
	r := t.Divide(ir.RemS, x[0], x[1])
	opposite := t.Do(ir.Select, t.DoConst(ir.LtS, x[1], 0), t.Do(ir.LtS, t.Zero(t.Type(r)), r), t.DoConst(ir.LtS, r, 0))
	return t.Do(ir.Select, opposite, t.Do(ir.Add, r, x[1]), r)
}

func carry(t *translator, x []ir.Value) ir.Value {
	return borrow(t, []ir.Value{t.Do(ir.Add, x...), x[0]})
}

func borrow(t *translator, x []ir.Value) ir.Value {
	ty := t.Type(x[0])
	return t.Do(ir.Select, t.Do(ir.LtU, x...), t.Const(ty, 1), t.Zero(ty))
}

func shift(op ir.Op) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return t.Shift(op, x[0], x[1]) }
}

// like gives an integer the width of another.
func (t *translator) like(model, x ir.Value) ir.Value {
	return t.Resize(ir.ZExt, t.Type(model).Elem, x)
}

func bitField(op ir.Op) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value {
		return t.Field(op, x[0], t.like(x[0], x[1]), t.like(x[0], x[2]))
	}
}

func withBitField(t *translator, x []ir.Value) ir.Value {
	return t.WithField(x[0], x[1], t.like(x[0], x[2]), t.like(x[0], x[3]))
}

// remainder is not fused, as it could then have the wrong sign where the quotient was rounded up to a whole number.
func remainder(round ir.Op) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value {
		t.Fast = false
		return t.Do(ir.FSub, x[0], t.Do(ir.FMul, x[1], t.Do(round, t.Do(ir.FDiv, x...))))
	}
}

func lessOrGreater(t *translator, x []ir.Value) ir.Value {
	return t.Do(ir.Or, t.Do(ir.FLt, x[0], x[1]), t.Do(ir.FLt, x[1], x[0]))
}

func isNaN(t *translator, x []ir.Value) ir.Value { return t.Do(ir.FNe, x[0], x[0]) }

func isInfinite(t *translator, x []ir.Value) ir.Value {
	return t.Do(ir.FEq, t.Do(ir.FAbs, x[0]), t.FloatLike(x[0], math.Inf(1)))
}

// quantise rounds to 16 bits, and what is denormal there to zero.
func quantise(t *translator, x []ir.Value) ir.Value {
	rounded := t.Unpack(gpu.Half2x16, t.Pack(gpu.Half2x16, x), 0)
	return t.Do(ir.Select, t.Do(ir.FLt, t.Do(ir.FAbs, rounded), t.F32(0x1p-14)), t.Do(ir.FMul, rounded, t.F32(0)), rounded)
}

func times(factor float64) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return t.Do(ir.FMul, x[0], t.FloatLike(x[0], factor)) }
}

// hyperbolic adds or subtracts the halves of e to the x and to the -x.
func hyperbolic(op ir.Op) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value {
		power, half := t.Do(ir.Exp, x[0]), t.FloatLike(x[0], 0.5)
		return t.Do(op, t.Do(ir.FMul, power, half), t.Do(ir.FDiv, half, power))
	}
}

// area returns the logarithm of x + sqrt(x*x + c).
func (t *translator) area(x ir.Value, c float64) ir.Value {
	return t.Do(ir.Log, t.Do(ir.FAdd, x, t.Do(ir.FSqrt, t.Do(ir.FMA, x, x, t.FloatLike(x, c)))))
}

func asinh(t *translator, x []ir.Value) ir.Value {
	return t.Do(ir.FMul, t.Sign(x[0]), t.area(t.Do(ir.FAbs, x[0]), 1))
}

func acosh(t *translator, x []ir.Value) ir.Value { return t.area(x[0], -1) }

func atanh(t *translator, x []ir.Value) ir.Value {
	unit := t.FloatLike(x[0], 1)
	return t.Do(ir.FMul, t.Do(ir.Log, t.Do(ir.FDiv, t.Do(ir.FAdd, unit, x[0]), t.Do(ir.FSub, unit, x[0]))), t.FloatLike(x[0], 0.5))
}

var floatMin, floatMax = two((*emitter).Min), two((*emitter).Max)

func clamp(atLeast, atMost scalarFormula) scalarFormula {
	return func(t *translator, x []ir.Value) ir.Value { return atMost(t, []ir.Value{atLeast(t, x[:2]), x[2]}) }
}

func mix(t *translator, x []ir.Value) ir.Value { return t.Mix(x[0], x[1], x[2]) }

func step(t *translator, x []ir.Value) ir.Value {
	return t.Do(ir.Select, t.Do(ir.FLe, x[0], x[1]), t.FloatLike(x[0], 1), t.FloatLike(x[0], 0))
}

// smoothStep can spare a division, since the curve is flat where the quotient's rounding would show.
func smoothStep(t *translator, x []ir.Value) ir.Value {
	part, width := t.Do(ir.FSub, x[2], x[0]), t.Do(ir.FSub, x[1], x[0])
	if t.IsConst(width) {
		part = t.Do(ir.FMul, part, t.Reciprocal(width))
	} else {
		part = t.Do(ir.FDiv, part, width)
	}
	part = t.Saturate(part)
	return t.Do(ir.FMul, t.Do(ir.FMul, part, part), t.Do(ir.FMA, part, t.FloatLike(part, -2), t.FloatLike(part, 3)))
}

func fractionalPart(t *translator, x []ir.Value) ir.Value {
	return t.Do(ir.Select, isInfinite(t, x), t.FloatLike(x[0], 0), t.Do(ir.FSub, x[0], t.Do(ir.Trunc, x[0])))
}

func significand(t *translator, x []ir.Value) ir.Value {
	fraction, _ := t.Frexp(x[0])
	return fraction
}

func exponent(t *translator, x []ir.Value) ir.Value {
	_, power := t.Frexp(x[0])
	return power
}

func derivative(f scalarFormula) *opcode { return each("s=s", f).needing(gpu.Neighbours) }

var ddx = one((*emitter).DDX)

// ddy goes the way that FragCoord counts.
func ddy(t *translator, x []ir.Value) ir.Value {
	if t.module.LowerLeft {
		return t.Do(ir.FNeg, t.DDY(x[0]))
	}
	return t.DDY(x[0])
}

func fwidth(t *translator, x []ir.Value) ir.Value {
	return t.Do(ir.FAdd, t.Do(ir.FAbs, t.DDX(x[0])), t.Do(ir.FAbs, t.DDY(x[0])))
}

func demote(a operands) []ir.Value {
	a.Demote(a.Bool(true))
	return nil
}

func isHelper(a operands) []ir.Value { return []ir.Value{a.IsHelper()} }
