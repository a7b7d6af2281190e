package legal

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// choosePacks narrows by saturating packs, which take two registers at a time.
//
//	narrow i8 (mins (maxs x, 0), 255)  =>  packsatu (low half of x), (high half of x)
//
// A pack is exact when the value's range fits, and then it also does the work of a clamp to the
// limits at which it saturates. A value that does not fit is masked first, unless it is in one
// register or is only to be moved again. Those are left to split, as are narrowing from 64 bits, and
// fields, which share their shuffles.
func choosePacks(f *ir.Func, t *target.Target) *ir.Func {
	if !f.MayHaveVector(ir.Narrow) {
		return f
	}
	computedOn, fields := usedByOthers(f, ir.Shuffle, ir.ZExt), findFields(f)
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		b, to := c.B, f.Type(v).Elem
		if f.Op(v) != ir.Narrow || !f.Type(v).IsVector() || to == ir.I32 || fields[v] {
			return false
		}
		x, r := c.Get(f.Arg(v, 0)), f.Range(f.Arg(v, 0))
		if b.Type(x).Elem == ir.I64 {
			x = b.Convert(ir.Narrow, ir.I32, x)
		}
		switch limit := int64(to.SignBit()); {
		case t.Widens && unclamped(b, x, -limit, limit-1) == x && unclamped(b, x, 0, 2*limit-1) == x:
			return false // with no clamp to save, unzipping is shorter
		case r.FitsSigned(to) && (r.Min < 0 || r.Max == limit-1):
			c.Set(v, packDown(b, ir.PackSatS, to, unclamped(b, x, -limit, limit-1)))
		case r.FitsUnsigned(to):
			c.Set(v, packDown(b, ir.PackSatU, to, unclamped(b, x, 0, 2*limit-1)))
		case b.Type(x).Size() > t.VectorBytes && computedOn[v]:
			c.Set(v, packDown(b, ir.PackSatU, to, b.DoConst(ir.And, x, 2*limit-1)))
		default:
			return false
		}
		return true
	})
}

// unclamped returns x without the steps of a clamp from lo to hi.
func unclamped(b *ir.Builder, x ir.Value, lo, hi int64) ir.Value {
	for {
		op, inner, limit := b.Op(x), b.Arg(x, 0), b.Arg(x, 1)
		isMin := op == ir.MinS || op == ir.MinU && b.Range(inner).Min >= 0
		if !(isMin && b.Is(limit, hi)) && !(op == ir.MaxS && b.Is(limit, lo)) {
			return x
		}
		x = inner
	}
}

// packDown clamps the signed lanes of x, an I16 or I32, to the element to, as the pack op does.
func packDown(b *ir.Builder, op ir.Op, to ir.Elem, x ir.Value) ir.Value {
	typ := b.Type(x)
	if typ.Elem.Size() > 2*to.Size() {
		x = packDown(b, ir.PackSatS, ir.I16, x)
	}
	if half := typ.Lanes() / 2; b.Type(x).Size() > blockBytes {
		return b.Do(op, b.Slice(x, 0, half), b.Slice(x, half, half))
	}
	// Packing less than whole blocks would leave gaps to close.
	x = withLanes(b, x, blockBytes/b.Type(x).Elem.Size())
	return b.Slice(b.Do(op, x, x), 0, typ.Lanes())
}
