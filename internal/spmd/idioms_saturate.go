package spmd

import "github.com/weftsimd/weft/internal/ir"

// These idioms keep a sum or a difference from wrapping, by a clamp or by a test.

// unclamped returns what v clamps between constants, and the range that it clamps it to.
func (m *matcher) unclamped(v ir.Value) (x ir.Value, lo, hi int64) {
	f, op := m.f, m.f.Op(v)
	limit, isConst := f.Int(f.Arg(v, 1))
	isSigned := op == ir.MinS || op == ir.MaxS || (op == ir.MinU || op == ir.MaxU) && limit >= 0 && f.Range(f.Arg(v, 0)).Min >= 0
	if !isConst || !isSigned {
		return v, f.Range(v).Min, f.Range(v).Max
	}
	x, lo, hi = m.unclamped(f.Arg(v, 0))
	if op == ir.MinS || op == ir.MinU {
		return x, min(lo, limit), min(hi, limit)
	}
	return x, max(lo, limit), max(hi, limit)
}

// saturation matches a clamped sum or difference.
func (m *matcher) saturation(v ir.Value) recipe {
	f := m.f
	sum, lo, hi := m.unclamped(v)
	if sum == v || f.Op(sum) != ir.Add && f.Op(sum) != ir.Sub {
		return nil
	}
	for _, fm := range smallForms {
		saturated := m.saturated(fm, f.Op(sum), f.Arg(sum, 0), f.Arg(sum, 1))
		if saturated == nil && f.Op(sum) == ir.Add {
			saturated = m.saturated(fm, ir.Add, f.Arg(sum, 1), f.Arg(sum, 0))
		}
		// A sum that cannot overflow is left to Narrow.
		if r := f.Range(sum); saturated == nil || !fm.spans(lo, hi) || r.FitsSigned(fm.elem) || r.FitsUnsigned(fm.elem) {
			continue
		}
		return func() ir.Value {
			x := saturated()
			least, most := fm.limits()
			if lo > max(least, f.Range(sum).Min) {
				x = m.b.DoConst(choose(fm.signed, ir.MaxS, ir.MaxU), x, lo)
			}
			if hi < min(most, f.Range(sum).Max) {
				x = m.b.DoConst(choose(fm.signed, ir.MinS, ir.MinU), x, hi)
			}
			return m.extended(fm, x, v)
		}
	}
	return nil
}

// saturated returns the recipe for x op y, clamped to fm, if there is a short one.
func (m *matcher) saturated(fm form, op ir.Op, x, y ir.Value) recipe {
	with, against := choose(fm.signed, ir.AddSatS, ir.AddSatU), choose(fm.signed, ir.SubSatS, ir.SubSatU)
	if op == ir.Sub {
		with, against = against, with
	}
	r, e := m.f.Range(y), fm.elem
	switch limit := int64(m.f.Type(y).Elem.SignBit() / 2); {
	case !m.suits(fm, x) || !m.isSmall(e, y) || r.Min < -limit || r.Max > limit:
	case fm.spans(r.Min, r.Max):
		return func() ir.Value { return m.b.Do(with, m.low(e, x), m.low(e, y)) }
	case fm.spans(-r.Max, -r.Min):
		return func() ir.Value { return m.b.Do(against, m.low(e, x), m.b.Neg(m.low(e, y))) }
	case !fm.signed && m.shapes.IsUniform(y):
		// Of the parts of y above and below zero, one is nothing.
		return func() ir.Value {
			b, y := m.b, m.c.Get(y)
			part := func(y ir.Value) ir.Value {
				return b.Convert(ir.Narrow, e, b.DoConst(ir.MinS, b.DoConst(ir.MaxS, y, 0), int64(e.Ones())))
			}
			return b.Do(against, b.Do(with, m.low(e, x), part(y)), part(b.Neg(y)))
		}
	}
	return nil
}

// guardedSum matches a sum that is tested for having wrapped.
func (m *matcher) guardedSum(v ir.Value) recipe {
	f := m.f
	less, more, yes, no := m.ordering(v)
	if e := f.Type(v).Elem; e != ir.I8 && e != ir.I16 || less == ir.None {
		return nil
	}
	x, y := f.Arg(no, 0), f.Arg(no, 1)
	isRest := func(v, of ir.Value) bool {
		return f.Arg(v, 1) == of && f.Op(v) == ir.Sub && f.Is(f.Arg(v, 0), -1) ||
			f.Arg(v, 0) == of && f.Op(v) == ir.Xor && f.Is(f.Arg(v, 1), -1)
	}
	if !f.Is(yes, -1) || f.Op(no) != ir.Add ||
		!(more == x && (less == no || isRest(less, y)) || more == y && (less == no || isRest(less, x))) {
		return nil
	}
	return func() ir.Value { return m.b.Do(ir.AddSatU, m.c.Get(x), m.c.Get(y)) }
}

// ordering writes the Select v as "yes if less < more, else no", where the comparison is unsigned.
func (m *matcher) ordering(v ir.Value) (less, more, yes, no ir.Value) {
	f, cond := m.f, m.f.Arg(v, 0)
	switch f.Op(cond) {
	case ir.LtU:
		return f.Arg(cond, 0), f.Arg(cond, 1), f.Arg(v, 1), f.Arg(v, 2)
	case ir.LeU:
		return f.Arg(cond, 1), f.Arg(cond, 0), f.Arg(v, 2), f.Arg(v, 1)
	}
	return
}

// guardedDifference matches a difference that is taken the way round that does not wrap, or else is zero.
func (m *matcher) guardedDifference(v ir.Value) recipe {
	f, cond := m.f, m.f.Arg(v, 0)
	if op := f.Op(cond); op < ir.LtS || op > ir.LeU {
		return nil
	}
	// Where the two are equal, both arms are zero.
	less, more, yes, no, signed := f.Arg(cond, 0), f.Arg(cond, 1), f.Arg(v, 1), f.Arg(v, 2), f.Op(cond) <= ir.LeS
	e := f.Type(less).Elem
	subtracts := func(d, x, y ir.Value) bool {
		if f.Op(d) == ir.ZExt && f.Op(f.Arg(d, 0)) == ir.Sub {
			d = f.Arg(d, 0)
		}
		is := func(wide, x ir.Value) bool {
			return wide == x || f.Op(wide) == choose(signed, ir.SExt, ir.ZExt) && f.Arg(wide, 0) == x
		}
		return f.Op(d) == ir.Sub && is(f.Arg(d, 0), x) && is(f.Arg(d, 1), y) && (f.Type(d).Elem == e || f.Type(d) == f.Type(v))
	}
	distance := func(x, y ir.Value) ir.Value { return m.distance(signed, m.c.Get(x), m.c.Get(y)) }
	excess := func(x, y ir.Value) ir.Value {
		if x, y = m.c.Get(x), m.c.Get(y); e <= ir.I16 && !signed {
			return m.b.Do(ir.SubSatU, x, y)
		}
		return m.b.Do(ir.Sub, m.b.Do(choose(signed, ir.MaxS, ir.MaxU), x, y), y)
	}
	emit := excess
	switch up, down := subtracts(yes, more, less), subtracts(no, less, more); {
	case !m.t.Has(ir.MaxU, e.Vector(2)):
		return nil
	case up && down:
		emit = distance
	case down && f.Is(yes, 0):
		less, more = more, less
	case !up || !f.Is(no, 0):
		return nil
	}
	return func() ir.Value { return m.b.Convert(ir.ZExt, f.Type(v).Elem, emit(more, less)) }
}

// distance returns the absolute difference of x and y, as an unsigned number.
func (m *matcher) distance(signed bool, x, y ir.Value) ir.Value {
	return m.b.Do(ir.Sub, m.b.Do(choose(signed, ir.MaxS, ir.MaxU), x, y), m.b.Do(choose(signed, ir.MinS, ir.MinU), x, y))
}

// wideMagnitude matches the magnitude of a signed value, which fits the same element as an unsigned one.
func (m *matcher) wideMagnitude(v ir.Value) recipe {
	x := m.f.Arg(v, 0)
	for e := ir.I8; e <= ir.I32; e++ {
		if m.suits(form{e, true}, x) && m.f.Op(x) == ir.SExt {
			return func() ir.Value { return m.b.Convert(ir.ZExt, m.f.Type(v).Elem, m.b.Do(ir.Abs, m.low(e, x))) }
		}
	}
	return nil
}

// wideDistance matches the magnitude of a difference that nothing else needs, and that is wider than its operands.
func (m *matcher) wideDistance(v ir.Value) recipe {
	f, d := m.f, m.f.Arg(v, 0)
	for _, fm := range smallForms {
		if x, y := f.Arg(d, 0), f.Arg(d, 1); f.Op(d) == ir.Sub && m.suits(fm, x, y) && len(m.flowsTo(d)) == 1 &&
			!f.Range(d).FitsSigned(fm.elem) {
			return func() ir.Value {
				return m.b.Convert(ir.ZExt, f.Type(v).Elem, m.distance(fm.signed, m.low(fm.elem, x), m.low(fm.elem, y)))
			}
		}
	}
	return nil
}
