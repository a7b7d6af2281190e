package opt

import "github.com/weftsimd/weft/internal/ir"

// Contract fuses a multiplication into the additions that use it, where both are marked Fast.
// A product that something else needs too stays as it is, since fusing would then save nothing.
// A uniform term goes first in a sum of products, so that all of them have something to fuse with.
func Contract(f *ir.Func) *ir.Func {
	isFast := func(v ir.Value, op ir.Op) bool { return f.Op(v) == op && f.At(v).Flags&ir.Fast != 0 }
	uses, otherUses := f.Uses(), f.Uses()
	for v := range f.All(f.Body...) {
		if isFast(v, ir.FAdd) || isFast(v, ir.FSub) {
			otherUses[f.Arg(v, 0)]--
			otherUses[f.Arg(v, 1)]--
		}
	}
	var isSumOfProducts func(v ir.Value) bool
	isSumOfProducts = func(v ir.Value) bool {
		return uses[v] == 1 && (isFast(v, ir.FMul) || isFast(v, ir.FAdd) && isSumOfProducts(f.Arg(v, 0)) && isSumOfProducts(f.Arg(v, 1)))
	}
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if !isFast(v, ir.FAdd) && !isFast(v, ir.FSub) {
			return false
		}
		for i, x := range f.Args(v) {
			if sum := f.Arg(v, 1-i); f.Op(v) == ir.FAdd && (f.IsConst(x) || f.Op(x) == ir.Splat) && isSumOfProducts(sum) {
				c.Set(v, fuseOnto(c, sum, c.Get(x)))
				return true
			}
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

// fuseOnto returns total plus v, a sum of products.
func fuseOnto(c *ir.Copier, v, total ir.Value) ir.Value {
	x, y := c.Src.Arg(v, 0), c.Src.Arg(v, 1)
	if c.Src.Op(v) == ir.FAdd {
		return fuseOnto(c, y, fuseOnto(c, x, total))
	}
	return c.B.Emit(ir.Instr{Op: ir.FMA, Flags: ir.Fast, Args: [ir.MaxArgs]ir.Value{c.Get(x), c.Get(y), total}})
}
