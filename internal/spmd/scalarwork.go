package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// findScalarWork marks the varying values that whole steps do without: those that only make quotient,
// cyclic or strided indexes, check them, or find a bit in a bitmap.
func (a *analysis) findScalarWork() {
	f := a.f
	a.scalarWork = a.newSet()
	setsBits := a.setsBitmap()
	ignores := a.newSet()
	for _, sum := range a.sums {
		if _, _, _, ok := a.bitTerm(sum.terms[0].x); ok && sum.gathersBits() {
			ignores[sum.terms[0].x], a.scalarWork[sum.terms[0].x] = true, true
		}
	}
	for _, v := range a.instrs {
		switch {
		case f.Op(v) == ir.Load && a.kindOf(v) == scattered && a.tableCost(v) > 0:
			// A table's index is used as it was before it was extended.
			index := f.Arg(v, ir.ArgIndex)
			a.scalarWork[index] = f.Op(index).IsResize()
		case f.Op(v) == ir.Load && a.kindOf(v) == repeated:
			ignores[v] = true
			if test, ok := a.ownBitOf(v); ok {
				ignores[test], a.scalarWork[v], a.scalarWork[test] = true, true, true
			}
		case f.Op(v).IsMemory() && (a.kindOf(v) == cycling || a.kindOf(v) == scattered && a.isStrided(v)):
			ignores[v] = true
		case f.Op(v) == ir.Check:
			_, isQuotient := a.quotientOf(f.Arg(v, 1))
			_, isCyclic := a.cycleOf(f.Arg(v, 1))
			_, isStrided := a.stridedOf(f.Arg(v, 1))
			ignores[v] = isQuotient || isCyclic || isStrided
		case a.serial[v]:
			ignores[v] = setsBits
		}
	}
	for _, v := range slices.Backward(choose(slices.Contains(ignores, true), a.instrs, nil)) {
		needed := slices.ContainsFunc(a.flowsTo(v), func(r ir.Value) bool {
			isStored := f.Op(r) == ir.Store && f.Arg(r, ir.ArgValue) == v && !a.serial[r]
			return !ignores[r] || isStored || (f.Op(r) == ir.Store || f.Op(r) == ir.Select) && f.Type(v).Elem == ir.Bool
		})
		if f.Op(v).IsPure() && !slices.Contains(a.next(), v) && len(a.flowsTo(v)) > 0 && !needed {
			ignores[v], a.scalarWork[v] = true, true
		}
	}
}
