package spmd

import "github.com/weftsimd/weft/internal/ir"

// These idioms shift away the low bits of a wide sum or product, as averages and fixed point do.

// summands returns the terms of a short sum that are not constant, and the total of those that are.
func (m *matcher) summands(v ir.Value) (terms []ir.Value, constant int64) {
	var add func(v ir.Value, depth int)
	add = func(v ir.Value, depth int) {
		if c, ok := m.f.Int(v); ok {
			constant += c
		} else if m.f.Op(v) == ir.Add && depth > 0 {
			add(m.f.Arg(v, 0), depth-1)
			add(m.f.Arg(v, 1), depth-1)
		} else {
			terms = append(terms, v)
		}
	}
	add(v, 2)
	return terms, constant
}

// average matches half the sum of two values, rounded either way.
func (m *matcher) average(v ir.Value) recipe {
	terms, rounding := m.summands(m.f.Arg(v, 0))
	if !m.f.Is(m.f.Arg(v, 1), 1) || len(terms) != 2 || rounding&^1 != 0 {
		return nil
	}
	for _, fm := range smallForms {
		if !m.suits(fm, terms...) || fm.signed && m.f.Op(v) == ir.ShrU {
			continue
		}
		return func() ir.Value {
			// Flipping the sign bit makes signed numbers unsigned; flipping the rest as well turns their order round, and so the rounding.
			b, flip := m.b, choose(fm.signed, int64(fm.elem.SignBit()), 0)^(rounding-1)
			flipped := func(x ir.Value) ir.Value { return b.DoConst(ir.Xor, x, flip) }
			return m.extended(fm, flipped(b.Do(ir.AvgU, flipped(m.low(fm.elem, terms[0])), flipped(m.low(fm.elem, terms[1])))), v)
		}
	}
	return nil
}

// factors returns the form in which to multiply the operands of v, if it is a product that needs twice as much.
func (m *matcher) factors(v ir.Value) (fm form, ok bool) {
	for _, fm := range []form{{ir.I16, false}, {ir.I16, true}, {ir.I32, false}, {ir.I32, true}} {
		if r := m.f.Range(v); m.f.Op(v) == ir.Mul && m.suits(fm, m.f.Args(v)...) {
			return fm, !r.FitsSigned(fm.elem) && !r.FitsUnsigned(fm.elem)
		}
	}
	return form{}, false
}

func (m *matcher) mulHigh(fm form, product ir.Value) ir.Value {
	return m.b.Do(choose(fm.signed, ir.MulHiS, ir.MulHiU), m.low(fm.elem, m.f.Arg(product, 0)), m.low(fm.elem, m.f.Arg(product, 1)))
}

// highProduct matches a product whose lower half is shifted out.
func (m *matcher) highProduct(v ir.Value) recipe {
	f, product := m.f, m.f.Arg(v, 0)
	fm, ok := m.factors(product)
	by, isConst := f.Int(f.Arg(v, 1))
	width, r := int64(fm.elem.Bits()), f.Range(product)
	if !ok || !isConst || by < width || by >= 2*width || r.Min < 0 && fm.signed != (f.Op(v) == ir.ShrS) || len(m.flowsTo(product)) > 1 {
		return nil
	}
	return func() ir.Value {
		return m.extended(fm, m.b.DoConst(choose(fm.signed, ir.ShrS, ir.ShrU), m.mulHigh(fm, product), by-width), v)
	}
}

// lowBits matches a narrowing that needs no wide vector.
func (m *matcher) lowBits(v ir.Value) recipe { return m.lowRecipe(m.f.Type(v).Elem, m.f.Arg(v, 0)) }

// low returns the low bits of x, as an e.
func (m *matcher) low(e ir.Elem, x ir.Value) ir.Value {
	if r := m.lowRecipe(e, x); r != nil {
		return r()
	}
	return m.b.Convert(ir.Narrow, e, m.c.Get(x))
}

func (m *matcher) lowRecipe(e ir.Elem, x ir.Value) recipe {
	if !m.shapes.Varies(x) || m.order[x] == 0 {
		return nil
	}
	if r := m.field(e, x); r != nil || e != ir.I16 || m.t.Widens {
		return r
	}
	return m.middleOfProduct(x)
}

// middleOfProduct matches 16 bits from across the two halves of a product, as fixed point needs.
func (m *matcher) middleOfProduct(v ir.Value) recipe {
	f := m.f
	by, isConst := f.Int(f.Arg(v, 1))
	if f.Op(v) != ir.ShrS && f.Op(v) != ir.ShrU || !isConst || by < 1 || by > 16 {
		return nil
	}
	terms, rounding := m.summands(f.Arg(v, 0))
	if len(terms) != 1 || rounding != 1<<(by-1) && (rounding != 0 || by == 16) {
		return nil
	}
	product := terms[0]
	if fm, ok := m.factors(product); ok && fm.elem == ir.I16 {
		return func() ir.Value {
			b := m.b
			below := b.Do(ir.Mul, m.low(ir.I16, f.Arg(product, 0)), m.low(ir.I16, f.Arg(product, 1)))
			if rounding == 0 {
				below = b.DoConst(ir.ShrU, below, by)
			} else {
				below = b.DoConst(ir.AvgU, b.DoConst(ir.ShrU, below, by-1), 0)
			}
			return b.Do(ir.Add, b.DoConst(ir.Shl, m.mulHigh(fm, product), 16-by), below)
		}
	}
	return nil
}
