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
	countIdioms   = []idiom{(*matcher).wideLength}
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
	case ir.LeadingZeros:
		return countIdioms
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
	for fm.elem < ir.I32 && !m.suits(fm, x) {
		fm.elem++
	}
	if m.order[x] == 0 || fm.elem == ir.I64 || !m.suits(fm, x) || fm.spans(r.Min, r.Max) {
		return nil
	}
	compare := func(op ir.Op, x, y ir.Value) ir.Value {
		return m.b.Do(op, choose(side == 0, x, y), choose(side == 0, y, x))
	}
	if fm.signed && op >= ir.LtU {
		// As in a bounds check. A negative x is beyond y in either width, once y is cut down to the others.
		most := int64(fm.elem.SignBit()) - choose[int64]((op == ir.LeU) == (side == 0), 1, 0)
		return choose(r.Min < 0, nil, func() ir.Value {
			return compare(op, m.low(fm.elem, x), m.b.Convert(ir.Narrow, fm.elem, m.b.DoConst(ir.MinU, m.c.Get(y), most)))
		})
	}
	least, most := fm.limits()
	if own := f.Range(x); own.Max < most && (r.Min >= least || own.Min > least && op < ir.LtU) {
		// No x reaches the small values' limit, so that may stand for any y beyond it.
		return func() ir.Value {
			small := m.b.Convert(ir.Narrow, fm.elem, m.clamp(m.c.Get(y), least, most))
			return compare(choose(fm.signed, exactOps[op].signed, exactOps[op].unsigned), m.low(fm.elem, x), small)
		}
	}
	return func() ir.Value {
		b, y := m.b, m.c.Get(y)
		small := b.Convert(ir.Narrow, fm.elem, y)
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
