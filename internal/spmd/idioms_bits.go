package spmd

import "github.com/weftsimd/weft/internal/ir"

// Codecs put small values together in a wide one, and then cut that up in other places. Each piece
// can be taken straight from the small values that it overlaps.
//
//	and (shru (or (shl (zext a), 8), (zext b)), 4), 63  =>  zext (and (or (shl a, 4), (shru b, 4)), 63)

// smallField matches a piece that fits a byte.
func (m *matcher) smallField(v ir.Value) recipe {
	if m.f.Type(v).Elem <= ir.I8 || !m.f.Range(v).FitsUnsigned(ir.I8) {
		return nil
	}
	if r := m.field(ir.I8, v); r != nil {
		return func() ir.Value { return m.b.Convert(ir.ZExt, m.f.Type(v).Elem, r()) }
	}
	return nil
}

// wideLength matches the leading zeros of an I64 whose upper half has nothing else, as in bits.Len of a sample.
func (m *matcher) wideLength(v ir.Value) recipe {
	half, x := form{ir.I32, false}, m.f.Arg(v, 0)
	return choose(!m.suits(half, x), nil, func() ir.Value {
		return m.extended(half, m.b.DoConst(ir.Add, m.b.Do(ir.LeadingZeros, m.low(ir.I32, x)), 32), v)
	})
}

// maxFieldOps bounds the search for the values that a piece overlaps.
const maxFieldOps = 32

// field returns the recipe for the low bits of v, if v is cut from something wider than e that was made of such values.
func (m *matcher) field(e ir.Elem, v ir.Value) recipe {
	f, budget, isWider := m.f, maxFieldOps, false
	// bits gives the e that starts at that bit of v. Below bit 0 and above the width there are zeros.
	var bits func(v ir.Value, from int64) recipe
	bits = func(v ir.Value, from int64) recipe {
		op, x, own := f.Op(v), f.Arg(v, 0), f.Type(v).Elem
		by, isConst := f.Int(f.Arg(v, 1))
		isShift := isConst && 0 <= by && by < int64(own.Bits())
		switch budget--; {
		case budget < 0:
		case op == ir.Const || op == ir.ZExt && f.Type(x).Elem <= e:
			return func() ir.Value {
				b, x := m.b, m.c.Get(choose(op == ir.Const, v, x))
				x = b.Convert(ir.ZExt, max(e, b.Type(x).Elem), x)
				return b.Convert(ir.Narrow, e, b.DoConst(choose(from < 0, ir.Shl, ir.ShrU), x, min(max(from, -from), 64)))
			}
		case op == ir.ShrU && isShift && from >= 0:
			return bits(x, from+by)
		case op == ir.Shl && isShift && f.Range(x).UMax <= own.Ones()>>by:
			isWider = isWider || !f.Range(v).FitsUnsigned(e)
			return bits(x, from-by)
		case op == ir.And || op == ir.Or || op == ir.Xor:
			if p, q := bits(x, from), bits(f.Arg(v, 1), from); p != nil && q != nil {
				return func() ir.Value { return m.b.Do(op, p(), q()) }
			}
		}
		return nil
	}
	r := bits(v, 0)
	return choose(isWider, r, nil)
}
