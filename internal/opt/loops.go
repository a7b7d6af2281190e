package opt

import "github.com/weftsimd/weft/internal/ir"

// briefTrips is the most trips that a counted loop may make without polling.
const briefTrips = 32

// LowerLoops turns each For into a Loop with its test at the bottom.
func LowerLoops(f *ir.Func) *ir.Func {
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if f.Op(v) != ir.For {
			return false
		}
		lowerFor(c, v)
		return true
	})
}

func lowerFor(c *ir.Copier, v ir.Value) {
	f, b, r := c.Src, c.B, c.Src.Region(v)
	_, first, results := f.Carried(v)
	from, to := c.Get(r.Args[0]), c.Get(r.Args[1])
	lo, end := b.Range(from).Min, b.Range(to).Max
	brief := f.At(v).Flags&ir.Brief != 0 || lo >= end || uint64(end-lo) <= briefTrips && !f.HasLoop(r.Body)

	done := b.Block()
	b.BreakIf(b.Do(ir.LeS, to, from), 0, done, c.GetAll(first)...)
	loop, params := b.Loop(append([]ir.Value{from}, c.GetAll(first)...)...)
	if brief {
		b.At(loop).Flags = ir.Brief
	}
	if lo < end {
		b.Bound(params[0], lo, end-1)
	}
	c.SetAll(r.Params, params)
	next := c.BodyAsBlock(v)
	b.Pos = f.At(v).Pos
	counter := b.DoConst(ir.Add, params[0], 1)
	b.BreakIf(b.Do(ir.LeS, to, counter), 0, done, next...)
	b.Continue(loop, append([]ir.Value{counter}, next...)...)
	b.End()
	c.SetAll(results, b.End())
}
