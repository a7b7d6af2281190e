package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Confine converts to 32 bits the floats that become indexes, or that are rounded by way of an integer.
// It does the same for the indexes that leap about in an inner loop, as those of a binary search do, and for those of a grid.
//
//	t[int(x)]  =>  require |x| < 2^30;  t[int(int32(x))]
//
// Go's int takes twice the registers, and most targets need a dozen instructions to convert to it or back.
// The Attempt gives up at a value so large, which is seldom any use as an index. The test is only
// made where giving up needs no round of its own: before any store, and of nothing that iterations hand on.
func Confine(f *ir.Func) *ir.Func {
	isWide := func(v ir.Value) bool { return f.Op(v) == ir.FToI && f.Type(v) == i64 }
	if !anyAttempted(f, func(v ir.Value) bool {
		return isWide(v) || carriesI64(f, v) || f.Op(v) == ir.Mul && !f.IsConst(f.Arg(v, 1))
	}) {
		return f
	}
	return rewritePlanned(f, func(l *loop, shapes *shape.Shapes) hook {
		confined, indexes, stores := l.newSet(), l.closure(l.inputs, l.indexes()...), l.storesByRoot()
		handedOn := l.dependents(slices.Concat(l.carried, l.those(func(v ir.Value) bool {
			return f.Op(v) == ir.Load && stores[l.root(v)] != nil
		}))...)
		canTest := func(v ir.Value) bool { return !handedOn[v] && !l.followsStore(v) }
		for _, v := range l.those(isWide) {
			goesBack := slices.ContainsFunc(l.flowsTo(v), func(r ir.Value) bool { return f.Op(r) == ir.IToF })
			confined[v] = shapes.Varies(v) && (indexes[v] || goesBack) && canTest(v) && !l.isCutShort(v)
		}
		leaping, grids := l.leapingIndexes(shapes, handedOn), l.findGrids(shapes, canTest)
		return choose(!l.meets(confined) && len(leaping) == 0 && !l.meets(grids.products), nil, func(c *ir.Copier, v ir.Value) bool {
			if confined[v] {
				c.Set(v, confine(c.B, c.Get(f.Arg(v, 0)), choose[int64](grids.terms[v], maxTerm, maxConfined)))
			}
			return confined[v] || confineJoins(c, v, leaping) || grids.copy(c, v)
		})
	})
}

// maxConfined leaves room in an I32 for the offsets of neighbours.
const maxConfined = 1 << 30

func confine(b *ir.Builder, x ir.Value, most int64) ir.Value {
	b.Do(ir.Require, b.Do(ir.FLt, b.Do(ir.FAbs, x), b.ConstFloat(b.Type(x), float64(most))))
	whole := b.FastToInt(ir.I32, x)
	whole = b.DoConst(ir.MinS, b.DoConst(ir.MaxS, whole, -most), most) // no different, but its range is known
	return b.Convert(ir.SExt, ir.I64, whole)
}

// followsStore reports whether an iteration may have stored by the time that it gets to v.
func (l *loop) followsStore(v ir.Value) bool {
	return slices.ContainsFunc(l.instrs, func(w ir.Value) bool {
		return l.f.Op(w).IsStore() && (l.order[w] < l.order[v] || l.repeatTogether(v, w))
	})
}

// isCutShort reports whether v is only narrowed, masked or clamped by constants. Narrow and Idioms shorten those with no test.
func (l *loop) isCutShort(v ir.Value) bool {
	f := l.f
	return !slices.ContainsFunc(l.flowsTo(v), func(r ir.Value) bool {
		byConst := f.IsConst(f.Arg(r, 1)) && (f.Op(r) == ir.And || f.Op(r).IsIntExtreme())
		return f.Op(r) != ir.Narrow && !(byConst && (f.Range(r).FitsSigned(ir.I32) || f.Op(r) != ir.And && l.isCutShort(r)))
	})
}
