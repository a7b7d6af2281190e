package expand

import "github.com/weftsimd/weft/internal/ir"

// A rule replaces some ops. Its function returns None, or a value that equals the operation.
type rule struct {
	where scope
	apply func(*expander, operation) ir.Value
	ops   []ir.Op
}

// A scope says what a rule is tried on.
type scope uint8

const (
	scalars scope = 1 << iota
	vectors
	evenNative // the replacement is better than the target's own instruction, or guards it

	both = scalars | vectors
)

func (r rule) suits(t ir.Type, native bool) bool {
	return r.where&choose(t.IsVector(), vectors, scalars) != 0 && (!native || r.where&evenNative != 0)
}

// rulesOf lists the rules of each op in the order in which they are tried.
var rulesOf = make([][]rule, len(ir.Ops())+1)

// guarded marks the ops that may be replaced even where the target has them.
var guarded = make([]bool, len(rulesOf))

// The table is filled in here because the rules, through emit, refer to it.
func init() {
	type e = expander
	var (
		shifts     = []ir.Op{ir.Shl, ir.ShrS, ir.ShrU}
		divisions  = []ir.Op{ir.DivS, ir.DivU, ir.RemS, ir.RemU}
		extremes   = []ir.Op{ir.MinS, ir.MinU, ir.MaxS, ir.MaxU}
		bitCounts  = []ir.Op{ir.PopCount, ir.LeadingZeros, ir.TrailingZeros}
		highHalves = []ir.Op{ir.MulHiS, ir.MulHiU}
		only       = func(ops ...ir.Op) []ir.Op { return ops }
	)
	for _, r := range []rule{
		{both | evenNative, (*e).withoutSign, only(ir.DivS, ir.RemS, ir.ShrS, ir.MulHiS)},
		{both | evenNative, (*e).shiftOut, shifts},
		{vectors | evenNative, (*e).narrowWhatFits, only(ir.Narrow)},
		{vectors | evenNative, (*e).rotateBytes, only(ir.Or)},
		{vectors | evenNative, (*e).maskOnce, only(ir.And)},
		{both | evenNative, (*e).mulByShifts, only(ir.Mul)},
		{both | evenNative, (*e).divideByEasyConst, divisions},
		{vectors, (*e).shiftEitherWay, shifts},
		{vectors, (*e).byTable, only(ir.Mul, ir.MulHiS, ir.MulHiU, ir.Shl, ir.ShrS, ir.ShrU, ir.DivS, ir.DivU, ir.RemS, ir.RemU)},
		{vectors, (*e).byTable, bitCounts},

		{scalars, (*e).widenScalar, only(ir.ShrS, ir.ShrU, ir.PopCount, ir.Eq, ir.Ne, ir.LtS, ir.LeS, ir.LtU, ir.LeU)},
		{scalars, (*e).widenScalar, divisions},
		{scalars, (*e).saturate, only(ir.AddSatS, ir.AddSatU, ir.SubSatS, ir.SubSatU)},

		{scalars, (*e).shiftAnyCount, shifts},
		{vectors, (*e).shiftByTable, shifts},
		{vectors, (*e).shiftByMultiplying, only(ir.Shl, ir.ShrU)},
		{vectors, (*e).shiftBytesTogether, only(ir.Shl, ir.ShrU)},
		{vectors, (*e).shiftInPairs, shifts},
		{vectors, (*e).shiftSigned, only(ir.ShrS)},

		{vectors | evenNative, (*e).mulShortOperands, only(ir.Mul)},
		{vectors, (*e).mulBytes, only(ir.Mul)},
		{vectors, (*e).mulByHalves, only(ir.Mul)},
		{vectors | evenNative, (*e).mulWideByZero, only(ir.MulWideU)},
		{scalars, (*e).mulHighScalar, highHalves},
		{vectors, (*e).mulHighInPairs, highHalves},
		{vectors, (*e).mulHighByHalves, only(ir.MulHiU)},
		{vectors, (*e).mulHighSigned, only(ir.MulHiS)},

		{vectors, (*e).divideBytes, divisions},
		{vectors, (*e).divideByReciprocal, only(ir.DivU, ir.RemU)},
		{both | evenNative, (*e).remainder, only(ir.RemS, ir.RemU)},
		{vectors, (*e).divideMagnitudes, only(ir.DivS)},
		{both | evenNative, (*e).divideUnsignedByConst, only(ir.DivU)},
		{both | evenNative, (*e).divideSignedByConst, only(ir.DivS)},
		{vectors, (*e).divideByUniform, only(ir.DivS, ir.DivU)},
		{vectors, (*e).divideAsFloats, only(ir.DivS, ir.DivU)},
		{scalars | evenNative, (*e).divideSafely, divisions},

		{vectors, (*e).extremeOfHalves, extremes},
		{both, (*e).extremeBySelect, extremes},
		{both, (*e).abs, only(ir.Abs)},
		{both, (*e).average, only(ir.AvgU)},
		{vectors, (*e).compareUnsigned, only(ir.LtU, ir.LeU)},

		{scalars, (*e).countZerosScalar, only(ir.LeadingZeros, ir.TrailingZeros)},
		{vectors, (*e).countByNibbles, bitCounts},
		{vectors, (*e).countZerosByExponent, only(ir.LeadingZeros, ir.TrailingZeros)},
		{vectors, (*e).popCountByHalves, only(ir.PopCount)},
		{vectors, (*e).leadingZerosByHalves, only(ir.LeadingZeros)},
		{vectors, (*e).trailingZerosByPopCount, only(ir.TrailingZeros)},
		{both, (*e).byteSwap, only(ir.ByteSwap)},

		{both, (*e).floatExtreme, only(ir.FMin, ir.FMax)},
		{scalars, (*e).unsignedScalarToFloat, only(ir.UToF)},
		{vectors, (*e).unsigned32ToFloat, only(ir.UToF)},
		{vectors, (*e).int64ToFloat32, only(ir.IToF, ir.UToF)},
		{vectors, (*e).int64ToFloat64, only(ir.IToF, ir.UToF)},
		{vectors, (*e).floatToInt64, only(ir.FToI)},
	} {
		for _, op := range r.ops {
			rulesOf[op] = append(rulesOf[op], r)
			guarded[op] = guarded[op] || r.where&evenNative != 0
		}
	}
	guarded[ir.Eq], guarded[ir.Ne] = true, true // see divisibility
}

// unsignedOf gives, for each op that reads its operands as signed, the one that reads them as unsigned.
var unsignedOf = map[ir.Op]ir.Op{
	ir.MulHiS: ir.MulHiU, ir.DivS: ir.DivU, ir.RemS: ir.RemU, ir.ShrS: ir.ShrU, ir.MinS: ir.MinU, ir.MaxS: ir.MaxU,
	ir.AddSatS: ir.AddSatU, ir.SubSatS: ir.SubSatU, ir.LtS: ir.LtU, ir.LeS: ir.LeU, ir.IToF: ir.UToF,
}

func (a operation) signed() bool { return unsignedOf[a.op] != ir.Invalid }

// withoutSign uses the unsigned op, which is never the dearer, on operands that are not negative.
func (e *expander) withoutSign(a operation) ir.Value {
	if e.rangeOf(a.x).Min < 0 || a.op != ir.ShrS && e.rangeOf(a.y).Min < 0 {
		return ir.None
	}
	return e.do(unsignedOf[a.op], a.x, a.y)
}

func choose[T any](c bool, yes, no T) T {
	if c {
		return yes
	}
	return no
}
