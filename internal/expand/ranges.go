package expand

import "github.com/weftsimd/weft/internal/ir"

// An expansion hides what the op that it replaces says about its result, so the expander keeps
// ranges of its own beside the builder's.

func (e *expander) rangeOf(v ir.Value) ir.Range {
	r := e.Range(v)
	if k, ok := e.known[v]; ok {
		return r.Intersect(k)
	}
	return r
}

// know records that v is always in r, and returns v.
func (e *expander) know(v ir.Value, r ir.Range) ir.Value {
	if !e.Type(v).Elem.IsInt() || e.IsConst(v) || e.Range(v) == r {
		return v
	}
	if old := e.rangeOf(v); old.Intersect(r) != old {
		e.known[v] = old.Intersect(r)
	}
	return v
}

// atMost records that v, read as unsigned, never passes limit, and returns v.
func (e *expander) atMost(v ir.Value, limit uint64) ir.Value {
	r := e.rangeOf(v)
	r.UMax = limit
	if limit < e.Type(v).Elem.SignBit() {
		r.Min, r.Max = 0, int64(limit)
	}
	return e.know(v, r)
}

// extendedRange returns the range of what was in r before it was extended to the element to.
func extendedRange(r ir.Range, signed bool, to ir.Elem) ir.Range {
	switch {
	case !signed || r.Min >= 0:
		return ir.Range{Min: int64(r.UMin), Max: int64(r.UMax), UMin: r.UMin, UMax: r.UMax}
	case r.UMin > 0:
		return ir.Range{Min: r.Min, Max: r.Max, UMin: 1, UMax: to.Ones()}
	}
	return ir.Range{Min: r.Min, Max: r.Max, UMax: to.Ones()}
}

// fits reports whether extending the low bits of x, as many as elem has, gives x back.
func (e *expander) fits(x ir.Value, signed bool, elem ir.Elem) bool {
	if signed {
		return e.rangeOf(x).FitsSigned(elem)
	}
	return e.rangeOf(x).FitsUnsigned(elem)
}

// magnitude returns the farthest that x can be from zero.
func (e *expander) magnitude(x ir.Value, signed bool) uint64 {
	r := e.rangeOf(x)
	if signed {
		return max(uint64(-min(r.Min, 0)), uint64(max(r.Max, 0)))
	}
	return r.UMax
}

// narrowWhatFits hands on to package legal that a value fits the element that it is narrowed to, where only
// the expander knows. It says so by a clamp that changes nothing, and that the pack then absorbs.
func (e *expander) narrowWhatFits(a operation) ir.Value {
	signed, plain := !e.fits(a.x, false, a.to), e.Range(a.x)
	if e.target.Widens || a.t.Elem == ir.I64 || !e.fits(a.x, signed, a.to) || plain.FitsSigned(a.to) || plain.FitsUnsigned(a.to) {
		return ir.None
	}
	least := choose(signed, -int64(a.to.SignBit()), 0)
	return e.Convert(ir.Narrow, a.to, e.DoConst(ir.MinS, e.DoConst(ir.MaxS, a.x, least), least+int64(a.to.Ones())))
}
