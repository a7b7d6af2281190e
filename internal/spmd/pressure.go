package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// More lanes hide more latency, but only until values spill. This file estimates where that begins.

func (a *analysis) innerLoopsFit(t *target.Target, lanes int) bool {
	return !slices.ContainsFunc(a.instrs, func(v ir.Value) bool {
		return a.f.Op(v).IsLoop() && !a.f.HasLoop(a.f.Region(v).Body) && !a.fits(t, v, lanes)
	})
}

// fits reports whether the registers hold the values that a loop makes, in that many lanes.
func (a *analysis) fits(t *target.Target, loop ir.Value, lanes int) bool {
	vectors, masks := a.pressure(t, loop, lanes)
	return vectors <= t.VectorRegs && masks <= t.MaskRegs
}

// pressure estimates the most registers that the values made in a loop take at once. It counts a
// mask as if it governed four-byte lanes.
func (a *analysis) pressure(t *target.Target, loop ir.Value, lanes int) (vectors, masks int) {
	f := a.f
	body, values := a.instrs, a.values
	if loop != a.region {
		body = slices.Collect(f.All(f.Region(loop).Body...))
		values = a.valuesFrom(loop, len(body))
	}
	first, end := f.Extent(loop)
	lastUse := ir.Zeros[int](f, int(end-first))
	for _, w := range body {
		for _, x := range f.Args(w) {
			if x >= first {
				lastUse[x-first] = a.order[w]
			}
		}
	}
	type count struct{ vectors, masks int }
	change := make([]count, len(body)+2)
	for _, v := range values {
		e := f.Type(v).Elem
		if !a.within(v, loop) || !a.shapes.Varies(v) || e == ir.Void {
			continue
		}
		registers := max(1, choose(e == ir.Bool, 4, e.Size())*lanes/t.VectorBytes)
		born, dies := &change[a.order[v]-a.order[loop]], &change[max(a.order[v], lastUse[v-first])-a.order[loop]]
		if e == ir.Bool && t.MaskRegs > 0 {
			born.masks += registers
			dies.masks -= registers
		} else {
			born.vectors += registers
			dies.vectors -= registers
		}
	}
	var live count
	for _, delta := range change {
		live = count{live.vectors + delta.vectors, live.masks + delta.masks}
		vectors, masks = max(vectors, live.vectors), max(masks, live.masks)
	}
	return vectors, masks
}
