package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// This file looks ahead for split, where the best way to make a value depends on its users.

// findUnpacks marks the zero extensions that are best done within blocks. That leaves the lanes out of
// order, in just the way that a pack within blocks undoes. So it pays if all that is computed from them
// is packed again, and meets no other wide values than those extended in the same way.
func findUnpacks(f *ir.Func, t *target.Target) []bool {
	// Values that must have their lanes in the same order form a web. The web of None needs them straight.
	webs := make([]ir.Value, f.NumValues())
	for v := range webs {
		webs[v] = ir.Value(v)
	}
	find := func(v ir.Value) ir.Value {
		for webs[v] != v {
			webs[v], v = webs[webs[v]], webs[v]
		}
		return v
	}
	join := func(x, y ir.Value) {
		if f.Type(x).IsVector() && f.Op(x) != ir.Const && f.Op(x) != ir.Splat {
			webs[find(x)] = find(y)
		}
	}
	var extensions []ir.Value
	for v := range f.All(f.Body...) {
		op, typ, from := f.Op(v), f.Type(v), f.Type(f.Arg(v, 0))
		keepsOrder := (op.IsLanewise() || op == ir.Bitcast) && typ.Elem.Size() == from.Elem.Size() || isAlignedSlice(f, v)
		for _, x := range f.Args(v) {
			switch source := f.Op(x); {
			case source == ir.Param || source == ir.Result:
				join(x, ir.None)
			case op == ir.PackSatS || op == ir.PackSatU:
				continue
			case source == ir.Shuffle || !keepsOrder:
				join(x, ir.None)
			}
			if keepsOrder {
				join(x, v)
			}
		}
		if op == ir.ZExt && typ.Size() == 2*from.Size() && from.Size() >= t.VectorBytes && f.Op(f.Arg(v, 0)) != ir.Shuffle {
			extensions = append(extensions, v)
		} else if !keepsOrder {
			join(v, ir.None)
		}
	}
	unpacks := make([]bool, f.NumValues())
	for _, v := range extensions {
		unpacks[v] = find(v) != find(ir.None)
	}
	return unpacks
}

// pieceLanes returns, for each vector, the lanes of the pieces that all its users take it in, or
// else those of a register. A load in such pieces folds into the extensions that use it.
func pieceLanes(f *ir.Func, t *target.Target, unpacks []bool) []int {
	lanes := make([]int, f.NumValues())
	for _, v := range slices.Backward(slices.Collect(f.All(f.Body...))) {
		for _, x := range f.Args(v) {
			if !f.Type(x).IsVector() {
				continue
			}
			whole := t.VectorBytes / f.Type(x).Elem.Size()
			want := registerLanes(t, f.Type(x))
			switch {
			case f.Op(v).IsLanewise() && f.Op(v) != ir.Narrow && !unpacks[v]:
				want = min(want, registerLanes(t, f.Type(v)))
			case isAlignedSlice(f, v) && lanes[v] != 0:
				want = lanes[v]
			case f.Op(v) == ir.Shuffle:
				want = whole
			}
			if lanes[x] != 0 && lanes[x] != want {
				want = whole
			}
			lanes[x] = want
		}
	}
	return lanes
}

func isAlignedSlice(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.Shuffle || f.Arg(v, 0) != f.Arg(v, 1) {
		return false
	}
	order := f.Order(v)
	for k, from := range order {
		if from != order[0]+k {
			return false
		}
	}
	return order[0]%len(order) == 0
}
