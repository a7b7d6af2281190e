package spmd

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
	"github.com/weftsimd/weft/internal/target"
)

// Idioms replaces arithmetic that Go can only spell in a wider type by the ops that do it in place.
//
//	mins (add (zext i32 x), (zext i32 y)), 255  =>  zext i32 (addsatu x, y)
//
// Ranges say whether the operands fit an element, so it does not matter how they were made or which
// type the source computes in. The result is extended back, and Narrow then takes the extension away.
// Operands that come from wider vectors are left alone, since packing them costs more than is saved.
func Idioms(f *ir.Func, t *target.Target) *ir.Func {
	if !anyAttempted(f, func(v ir.Value) bool { return idiomsOf(f.Op(v)) != nil && f.Type(v).Elem <= ir.I64 }) {
		return f
	}
	return rewritePlanned(f, func(l *loop, shapes *shape.Shapes) hook {
		m := &matcher{loop: l, t: t, shapes: shapes, origin: ir.Table[ir.Elem](f)}
		recipes, updates := map[ir.Value]recipe{}, l.updates()
		for _, v := range l.values {
			if !shapes.Varies(v) {
				continue
			}
			m.origin[v] = m.originOf(v)
			for _, match := range idiomsOf(f.Op(v)) {
				if r := match(m, v); r != nil && !updates[v] {
					recipes[v] = r
					break
				}
			}
		}
		return choose(len(recipes) == 0, nil, func(c *ir.Copier, v ir.Value) bool {
			if recipes[v] != nil {
				m.c, m.b = c, c.B
				c.Set(v, recipes[v]())
			}
			return recipes[v] != nil
		})
	})
}

// A recipe emits what replaces a value.
type recipe func() ir.Value

// An idiom returns the recipe for v, or nil if v is something else.
type idiom func(m *matcher, v ir.Value) recipe

var (
	clampIdioms   = []idiom{(*matcher).saturation, (*matcher).clampedConversion}
	shiftIdioms   = []idiom{(*matcher).average, (*matcher).highProduct, (*matcher).smallField}
	narrowIdioms  = []idiom{(*matcher).lowBits, (*matcher).boundedConversion}
	maskIdioms    = []idiom{(*matcher).smallField}
	absIdioms     = []idiom{(*matcher).wideDistance, (*matcher).wideMagnitude}
	selectIdioms  = []idiom{(*matcher).guardedDifference, (*matcher).guardedSum}
	compareIdioms = []idiom{(*matcher).wideComparison}
)

func idiomsOf(op ir.Op) []idiom {
	switch op {
	case ir.MinS, ir.MinU, ir.MaxS, ir.MaxU:
		return clampIdioms
	case ir.ShrS, ir.ShrU:
		return shiftIdioms
	case ir.Narrow:
		return narrowIdioms
	case ir.And:
		return maskIdioms
	case ir.Abs:
		return absIdioms
	case ir.Select:
		return selectIdioms
	case ir.Eq, ir.Ne, ir.LtS, ir.LeS, ir.LtU, ir.LeU:
		return compareIdioms
	}
	return nil
}

type matcher struct {
	*loop
	t      *target.Target
	shapes *shape.Shapes
	origin []ir.Elem // the widest of the vectors that each varying integer is computed from
	c      *ir.Copier
	b      *ir.Builder
}

func (m *matcher) originOf(v ir.Value) ir.Elem {
	f, own := m.f, m.f.Type(v).Elem
	if !f.Op(v).IsLanewise() || f.Op(v) == ir.FToI || !own.IsInt() {
		return own
	}
	widest := ir.I8
	for _, x := range f.Args(v)[choose(f.Op(v) == ir.Select, 1, 0):] {
		if !m.shapes.IsUniform(x) {
			widest = max(widest, choose(m.shapes.Varies(x) && m.holds(x) && m.order[x] != 0, m.origin[x], own))
		}
	}
	return min(widest, own)
}

// A form is an element and a way to read it.
type form struct {
	elem   ir.Elem
	signed bool
}

// smallForms are those in which targets saturate and average.
var smallForms = []form{{ir.I8, false}, {ir.I8, true}, {ir.I16, false}, {ir.I16, true}}

func (fm form) limits() (least, most int64) {
	least = choose(fm.signed, -int64(fm.elem.SignBit()), 0)
	return least, least + int64(fm.elem.Ones())
}

func (fm form) spans(lo, hi int64) bool {
	least, most := fm.limits()
	return least <= lo && hi <= most
}

// suits reports whether each of xs is wider than fm, fits it, and costs little to have in it.
func (m *matcher) suits(fm form, xs ...ir.Value) bool {
	for _, x := range xs {
		if r := m.f.Range(x); !m.isSmall(fm.elem, x) || !fm.spans(r.Min, r.Max) {
			return false
		}
	}
	return true
}

func (m *matcher) isSmall(e ir.Elem, x ir.Value) bool {
	return e < m.f.Type(x).Elem && (m.shapes.IsUniform(x) || m.shapes.Varies(x) && m.order[x] != 0 && m.origin[x] <= e)
}

// extended returns x, read in fm, in the type of v.
func (m *matcher) extended(fm form, x, v ir.Value) ir.Value {
	return m.b.Convert(choose(fm.signed, ir.SExt, ir.ZExt), m.f.Type(v).Elem, x)
}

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
		return f.Arg(v, 1) == of && f.Op(v) == ir.Sub && f.Is(f.Arg(v, 0), -1) || f.Arg(v, 0) == of && f.Op(v) == ir.Xor && f.Is(f.Arg(v, 1), -1)
	}
	if !f.Is(yes, -1) || f.Op(no) != ir.Add || !(more == x && (less == no || isRest(less, y)) || more == y && (less == no || isRest(less, x))) {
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
		if x, y := f.Arg(d, 0), f.Arg(d, 1); f.Op(d) == ir.Sub && m.suits(fm, x, y) && len(m.flowsTo(d)) == 1 && !f.Range(d).FitsSigned(fm.elem) {
			return func() ir.Value {
				return m.b.Convert(ir.ZExt, f.Type(v).Elem, m.distance(fm.signed, m.low(fm.elem, x), m.low(fm.elem, y)))
			}
		}
	}
	return nil
}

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

// wideComparison matches a small value that is compared with a uniform one of any size. Beyond the
// small one's range, the answer is the same in all lanes.
func (m *matcher) wideComparison(v ir.Value) recipe {
	f, op := m.f, m.f.Op(v)
	side := choose(m.shapes.IsUniform(f.Arg(v, 0)), 1, 0)
	x, y := f.Arg(v, side), f.Arg(v, 1-side)
	if !m.shapes.IsUniform(y) || !m.shapes.Varies(x) || f.IsConst(y) {
		return nil
	}
	fm, r := form{m.origin[x], f.Range(x).Min < 0}, f.Range(y)
	if m.order[x] == 0 || fm.elem == ir.I64 || !m.suits(fm, x) || fm.spans(r.Min, r.Max) || fm.signed && op >= ir.LtU {
		return nil
	}
	return func() ir.Value {
		b, y := m.b, m.c.Get(y)
		small := b.Convert(ir.Narrow, fm.elem, y)
		compare := func(op ir.Op, x, y ir.Value) ir.Value {
			return b.Do(op, choose(side == 0, x, y), choose(side == 0, y, x))
		}
		fits := b.Do(ir.Eq, m.extended(fm, small, x), y)
		within := compare(choose(fm.signed, exactOps[op].signed, exactOps[op].unsigned), m.low(fm.elem, x), small)
		switch op {
		case ir.Eq:
			return b.Do(ir.And, within, fits)
		case ir.Ne:
			return b.Do(ir.Or, within, b.Not(fits))
		}
		return b.Do(ir.Or, b.Do(ir.And, within, fits), b.Do(ir.AndNot, compare(op, b.Zero(b.Type(y)), y), fits))
	}
}
