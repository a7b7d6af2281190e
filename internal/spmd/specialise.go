package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Specialise gives an Attempt a second version for when its parameters are small.
//
// A gain or an offset is often passed as an int, and then the bytes or samples that it meets need
// 64-bit lanes, in case it is huge. It never is. The first version has it clamped, which tells
// Narrow its range, and runs if that changes nothing. The other is marked Unlikely.
func Specialise(f *ir.Func) *ir.Func {
	if !anyAttempted(f, func(v ir.Value) bool { return isSmallSource(f, v) }) {
		return f
	}
	limits := map[ir.Value][]limit{}
	for v := range f.All(f.Body...) {
		if isMarked(f, v, ir.Attempt) {
			if found := newLoop(f, v).findLimits(); found != nil {
				limits[v] = found
			}
		}
	}
	if len(limits) == 0 {
		return f
	}
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if f.Op(v) != ir.Attempt || limits[v] == nil {
			return false
		}
		b, results, small := c.B, f.Region(v).Results, c.Fork()
		fit := b.Bool(true)
		for _, l := range limits[v] {
			small.Set(l.v, b.DoConst(ir.MaxS, b.DoConst(ir.MinS, small.Get(l.v), l.most), -l.most))
			fit = b.Do(ir.And, fit, b.Do(ir.Eq, small.Get(l.v), c.Get(l.v)))
		}
		version := func(c *ir.Copier, flags ir.Flags) func() []ir.Value {
			return func() []ir.Value {
				c.Copy(v)
				b.At(c.Get(v)).Flags |= flags
				return c.GetAll(results)
			}
		}
		c.SetAll(results, b.IfElse(fit, 0, version(small, 0), version(c.Fork(), ir.Unlikely)))
		return true
	})
}

// A limit is how far from zero an invariant is expected to be.
type limit struct {
	v    ir.Value
	most int64
}

// The limits keep a byte plus an offset in 16 bits, and a 16-bit sample times a gain, which may be 1 in Q15, in 32.
const (
	maxOffset = 1 << 14
	maxGain   = 1 << 15
)

// isSmallSource reports whether v extends a byte or a 16-bit integer to an I32 or more.
func isSmallSource(f *ir.Func, v ir.Value) bool {
	return f.Op(v).IsExtension() && f.Type(v).Elem >= ir.I32 && f.Type(f.Arg(v, 0)).Elem <= ir.I16
}

// findLimits returns the invariants whose size alone keeps arithmetic wide.
func (l *loop) findLimits() (limits []limit) {
	f, shapes, updates := l.f, shape.OfLoop(l.f, l.region), l.updates()
	isSum := func(v ir.Value) bool { return ir.Add <= f.Op(v) && f.Op(v) <= ir.Mul && !updates[v] }
	var readsHighBits func(v ir.Value, depth int) bool
	readsHighBits = func(v ir.Value, depth int) bool {
		return slices.ContainsFunc(l.flowsTo(v), func(r ir.Value) bool {
			_, exact := exactOps[f.Op(r)]
			return (exact || f.Op(r) == ir.IToF && f.Type(v) == i64) && !updates[r] || isSum(r) && depth > 0 && readsHighBits(r, depth-1)
		})
	}
	addresses := l.closure(l.inputs, l.indexes()...)
	for _, v := range l.instrs {
		if !isSum(v) || !shapes.Varies(v) || addresses[v] {
			continue
		}
		k := f.Arg(v, choose(l.holds(f.Arg(v, 0)), 1, 0))
		x, e, most := f.Arg(v, choose(k == f.Arg(v, 0), 1, 0)), f.Type(v).Elem, choose[int64](f.Op(v) == ir.Mul, maxGain, maxOffset)
		rx, rk := f.Range(x), f.Range(k)
		isSmall := func(e ir.Elem) bool { return rx.FitsSigned(e) || rx.FitsUnsigned(e) }
		pays := e == ir.I64 && isSmall(ir.I16) || e == ir.I32 && f.Op(v) != ir.Mul && isSmall(ir.I8)
		if pays && !l.holds(k) && !f.IsConst(k) && (rk.Min < -4*most || rk.Max > 4*most) && readsHighBits(v, 3) {
			limits = append(limits, limit{k, most})
		}
	}
	return limits
}

func (l *loop) indexes() (indexes []ir.Value) {
	for _, v := range l.instrs {
		if l.f.Op(v).IsMemory() {
			indexes = append(indexes, l.f.Arg(v, ir.ArgIndex))
		}
	}
	return indexes
}
