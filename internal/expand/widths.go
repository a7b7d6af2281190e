package expand

import "github.com/weftsimd/weft/internal/ir"

// An op that is missing at one width is often there at the next. A scalar is simply extended.
// Extending a vector would take shuffles and twice the registers, so it is read in place as pairs
// of lanes, and the even and the odd lanes are computed apart.

func double(e ir.Elem) ir.Elem { return ir.Int(2 * e.Bits()) }
func half(e ir.Elem) ir.Elem   { return ir.Int(e.Bits() / 2) }

// extend widens the integer x, or undoes the narrowing that made it if nothing was lost.
func (e *expander) extend(x ir.Value, signed bool, to ir.Elem) ir.Value {
	from, r := e.Type(x).Elem, extendedRange(e.rangeOf(x), signed, to)
	switch inner := e.Arg(x, 0); {
	case from == to:
		return x
	case e.Op(x) == ir.Narrow && e.Type(inner).Elem == to && e.fits(inner, signed, from):
		return e.know(inner, r)
	case e.Op(x) == ir.ZExt:
		return e.know(e.convert(ir.ZExt, to, inner), r)
	case e.Op(x) == ir.SExt && signed:
		x = inner
	}
	return e.know(e.convert(choose(signed, ir.SExt, ir.ZExt), to, x), r)
}

func (e *expander) narrow(x ir.Value, to ir.Elem) ir.Value { return e.convert(ir.Narrow, to, x) }

// widened computes a in the element to.
func (e *expander) widened(a operation, to ir.Elem) ir.Value {
	args := []ir.Value{e.extend(a.x, a.signed(), to)}
	if a.y != ir.None {
		args = append(args, e.extend(a.y, a.signed() && a.op != ir.ShrS, to))
	}
	if a.op.IsCompare() {
		return e.do(a.op, args...)
	}
	return e.narrow(e.do(a.op, args...), a.t.Elem)
}

func (e *expander) widenScalar(a operation) ir.Value {
	if a.width() >= 32 {
		return ir.None
	}
	return e.widened(a, ir.I32)
}

// pairs reads the vector x as lanes of twice the width. Two lanes are padded, to stay a vector.
func (e *expander) pairs(x ir.Value) ir.Value {
	t := e.Type(x)
	if t.Lanes() == 2 {
		x = e.Shuffle(x, x, 4, func(k int) int { return choose(k < 2, k, ir.DontCare) })
	}
	return e.Bitcast(double(t.Elem), x)
}

// unpair undoes pairs.
func (e *expander) unpair(x ir.Value, t ir.Type) ir.Value {
	return e.Slice(e.Bitcast(t.Elem, x), 0, t.Lanes())
}

// spread returns the even lanes of x and its odd lanes, each extended to the width of its pair.
func (e *expander) spread(x ir.Value, signed bool) (even, odd ir.Value) {
	t := e.Type(x)
	wide, width := double(t.Elem), int64(t.Elem.Bits())
	both, r := e.pairs(x), extendedRange(e.rangeOf(x), signed, wide)
	switch {
	case e.isUniform(x):
		even = e.Splat(e.extend(e.scalar(x), signed, wide), e.Type(both).Lanes())
		odd = even
	case signed && r.Min < 0:
		even, odd = e.doConst(ir.ShrS, e.doConst(ir.Shl, both, width), width), e.doConst(ir.ShrS, both, width)
	default:
		even, odd = e.lowHalf(both), e.doConst(ir.ShrU, both, width)
	}
	return e.know(even, r), e.know(odd, r)
}

// lowHalf clears the upper half of each lane.
func (e *expander) lowHalf(x ir.Value) ir.Value {
	if low := half(e.Type(x).Elem); !e.fits(x, false, low) {
		return e.doConst(ir.And, x, int64(low.Ones()))
	}
	return x
}

// highHalf clears the lower half of each lane.
func (e *expander) highHalf(x ir.Value) ir.Value {
	return e.doConst(ir.And, x, int64(^half(e.Type(x).Elem).Ones()))
}

// merge returns the t that has the lower halves of even and the upper halves of odd.
// If the lower halves of odd are known to be zero, the caller says that it is clean.
func (e *expander) merge(t ir.Type, even, odd ir.Value, clean bool) ir.Value {
	if t.Elem == ir.I8 { // blending bytes is dearer than masking them
		if !clean {
			odd = e.highHalf(odd)
		}
		return e.unpair(e.do(ir.Or, e.lowHalf(even), odd), t)
	}
	even, odd = e.Bitcast(t.Elem, even), e.Bitcast(t.Elem, odd)
	return e.Shuffle(even, odd, t.Lanes(), func(k int) int { return k + k%2*e.Type(even).Lanes() })
}

// inPairs computes a, a division, at twice the width.
func (e *expander) inPairs(a operation) ir.Value {
	xEven, xOdd := e.spread(a.x, a.signed())
	yEven, yOdd := e.spread(a.y, a.signed())
	even, odd := e.do(a.op, xEven, yEven), e.do(a.op, xOdd, yOdd)
	if !a.signed() {
		e.atMost(even, a.t.Elem.Ones())
	}
	return e.merge(a.t, even, e.doConst(ir.Shl, odd, a.width()), true)
}

// halves reads the vector x as lanes of half the width.
func (e *expander) halves(x ir.Value) ir.Value {
	low := half(e.Type(x).Elem)
	return e.atMost(e.Bitcast(low, x), min(e.rangeOf(x).UMax, low.Ones()))
}

// tableSize is the number of bytes that Lookup chooses from.
const tableSize = 16

// lookup returns entry(k) in each lane where the byte index is k.
func (e *expander) lookup(index ir.Value, entry func(k int) int) ir.Value {
	table := make([]ir.Bits, tableSize)
	for k := range table {
		table[k] = ir.Bits(entry(k))
	}
	return e.Do(ir.Lookup, e.ConstLanes(ir.I8, table), index)
}

// byTable looks up any function of one small byte.
func (e *expander) byTable(a operation) ir.Value {
	index, other := a.x, a.y
	if e.IsConst(index) {
		index, other = other, index
	}
	c, isConst := e.Bits(other)
	if !e.target.Has(ir.Lookup, a.t) || other != ir.None && !isConst || e.rangeOf(index).UMax >= tableSize {
		return ir.None
	}
	t := ir.I8.Vector(tableSize)
	args := []ir.Value{e.Ramp(t, 1), e.ConstBits(t, c)}[:a.op.Arity()]
	if index != a.x {
		args[0], args[1] = args[1], args[0]
	}
	return e.Do(ir.Lookup, e.Do(a.op, args...), index)
}
