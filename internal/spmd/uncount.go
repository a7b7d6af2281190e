package spmd

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Uncount turns each For whose bounds differ between lanes into a Loop with an ordinary exit.
func Uncount(f *ir.Func) *ir.Func {
	if !anyAttempted(f, func(v ir.Value) bool { return f.Op(v) == ir.For }) {
		return f
	}
	return rewriteLoops(f, ir.Attempt, func(c *ir.Copier, l *loop) {
		b, shapes := c.B, shape.OfLoop(f, l.region)
		l.reopen(c)
		c.Hook = func(c *ir.Copier, v ir.Value) bool {
			if f.Op(v) != ir.For || !shapes.Diverges(v, ir.Break) {
				return false
			}
			r := f.Region(v)
			params, first, results := f.Carried(v)
			bounds := f.Range(r.Params[0])
			// The counter stays in the narrowest element that holds it, which makes more lanes.
			fits := bounds.FitsSigned(ir.I32) && f.Range(r.Args[0]).FitsSigned(ir.I32) && f.Range(r.Args[1]).FitsSigned(ir.I32)
			e := choose(fits, ir.I32, ir.I64)
			from, to := b.Resize(ir.SExt, e, c.Get(r.Args[0])), b.Resize(ir.SExt, e, c.Get(r.Args[1]))
			region, carried := b.Loop(append([]ir.Value{from}, c.GetAll(first)...)...)
			b.BreakIf(b.Do(ir.LeS, to, carried[0]), 0, region, carried[1:]...)
			c.Set(r.Params[0], b.Resize(ir.SExt, ir.I64, carried[0]))
			c.SetAll(params, carried[1:])
			next := c.BodyAsBlock(v)
			b.Continue(region, append([]ir.Value{b.DoConst(ir.Add, carried[0], 1)}, next...)...)
			c.SetAll(results, b.End())
			return true
		}
		c.Body(l.body)
		l.close(c)
	})
}
