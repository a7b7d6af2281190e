package opt

import "github.com/weftsimd/weft/internal/ir"

// Contract fuses a multiplication into the additions that use it, where both are marked Fast.
// A product that something else needs too stays as it is, since fusing would then save nothing.
func Contract(f *ir.Func) *ir.Func {
	isFast := func(v ir.Value, op ir.Op) bool { return f.Op(v) == op && f.At(v).Flags&ir.Fast != 0 }
	otherUses := f.Uses()
	for v := range f.All(f.Body...) {
		if isFast(v, ir.FAdd) || isFast(v, ir.FSub) {
			otherUses[f.Arg(v, 0)]--
			otherUses[f.Arg(v, 1)]--
		}
	}
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if !isFast(v, ir.FAdd) && !isFast(v, ir.FSub) {
			return false
		}
		for _, i := range []int{1, 0} {
			product := f.Arg(v, i)
			if !isFast(product, ir.FMul) || otherUses[product] > 0 {
				continue
			}
			args := [ir.MaxArgs]ir.Value{c.Get(f.Arg(product, 0)), c.Get(f.Arg(product, 1)), c.Get(f.Arg(v, 1-i))}
			if f.Op(v) == ir.FSub {
				negated := &args[2-2*i]
				*negated = c.B.Do(ir.FNeg, *negated)
			}
			c.Set(v, c.B.Emit(ir.Instr{Op: ir.FMA, Flags: ir.Fast, Args: args}))
			return true
		}
		return false
	})
}
