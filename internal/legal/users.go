package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// This file looks ahead, where the best way to make a value depends on its users.

// usedByOthers marks the values that have some user whose op is none of ops.
func usedByOthers(f *ir.Func, ops ...ir.Op) []bool {
	used := ir.Table[bool](f)
	for v := range f.All(f.Body...) {
		for _, x := range f.Args(v) {
			used[x] = used[x] || !slices.Contains(ops, f.Op(v))
		}
	}
	return used
}

// findFields marks the values that only take bytes out of a loaded vector, or another such value,
// that has several users. They are fields of records that were loaded as wide integers.
func findFields(f *ir.Func) []bool {
	fields := ir.Table[bool](f)
	if !f.MayHaveVector(ir.Narrow) && !f.MayHaveVector(ir.ShrU) {
		return fields
	}
	uses := f.Uses()
	var isLoaded func(v ir.Value) bool
	isLoaded = func(v ir.Value) bool { return f.Op(v) == ir.Load || takesBytes(f, v) && isLoaded(f.Arg(v, 0)) }
	for v := range f.All(f.Body...) {
		x := f.Arg(v, 0)
		fields[v] = takesBytes(f, v) && (fields[x] || uses[x] > 1 && isLoaded(x))
	}
	return fields
}

// takesBytes reports whether v keeps some whole bytes of each lane of a vector, at the low end.
func takesBytes(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.ShrU {
		return f.Op(v) == ir.Narrow && f.Type(v).IsVector()
	}
	by, isConst := f.Bits(f.Arg(v, 1))
	return f.Type(v).IsVector() && isConst && by%8 == 0 && by < ir.Bits(f.Type(v).Elem.Bits())
}

// findLasting marks the values that are used in or after a loop that they come before.
func findLasting(f *ir.Func) []bool {
	lasting, latest := ir.Table[bool](f), ir.None
	for v := range f.All(f.Body...) {
		for _, x := range f.Args(v) {
			lasting[x] = lasting[x] || x < latest
		}
		if f.Op(v) == ir.Loop {
			latest = v
		}
	}
	return lasting
}

// findUnpacks marks the zero extensions that are best done within blocks. That leaves the lanes out of
// order, in just the way that a pack within blocks undoes. So it pays if all that is computed from them
// is packed again, and meets no other wide values than those extended in the same way.
func findUnpacks(f *ir.Func, t *target.Target, fields []bool) []bool {
	unpacks := ir.Table[bool](f)
	if t.Widens || !f.MayHaveVector(ir.ZExt) {
		return unpacks
	}
	// Values that must have their lanes in the same order form a web. The web of None needs them straight.
	webs := ir.Table[ir.Value](f)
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
		keepsOrder := (op.IsLanewise() || op == ir.Bitcast) && typ.Elem.Size() == from.Elem.Size() || isAlignedSlice(f, v) ||
			op.IsLanewise() && (isMask(typ) || isMask(from))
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
		x := f.Arg(v, 0)
		isScattered := f.Op(x) == ir.Shuffle || f.Op(x) == ir.Narrow || fields[x]
		if op == ir.ZExt && typ.Size() == 2*from.Size() && from.Size() >= t.VectorBytes && !isScattered {
			extensions = append(extensions, v)
		} else if !keepsOrder {
			join(v, ir.None)
		}
	}
	for _, v := range extensions {
		unpacks[v] = find(v) != find(ir.None)
	}
	return unpacks
}

// pieceLanes returns, for each load of a vector, the lanes of the pieces that all its users take it in,
// or else those of a register. A load in such pieces folds into the extensions that use it.
func pieceLanes(f *ir.Func, t *target.Target, unpacks []bool) []int32 {
	lanes := ir.Table[int32](f)
	take := func(v, x ir.Value) {
		whole := int32(wholeLanes(t, f.Type(x).Elem))
		want := int32(registerLanes(t, f.Type(x)))
		switch {
		case f.Op(v).IsLanewise() && f.Op(v) != ir.Narrow && !unpacks[v]:
			want = min(want, int32(registerLanes(t, f.Type(v))))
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
	var visit func(body []ir.Value)
	visit = func(body []ir.Value) {
		for _, v := range slices.Backward(body) {
			if f.Op(v).IsRegion() {
				visit(f.Region(v).Else)
				visit(f.Region(v).Body)
			}
			for _, x := range f.Args(v) {
				if in := f.At(x); (in.Op == ir.Load || in.Op == ir.Shuffle) && in.Type.IsVector() {
					take(v, x)
				}
			}
		}
	}
	visit(f.Body)
	return lanes
}

func isAlignedSlice(f *ir.Func, v ir.Value) bool {
	if f.Op(v) != ir.Shuffle || f.Arg(v, 0) != f.Arg(v, 1) {
		return false
	}
	first, ok := f.FirstConsecutive(v)
	return ok && first%f.Type(v).Lanes() == 0
}
