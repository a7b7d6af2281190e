package opt

import "github.com/weftsimd/weft/internal/ir"

// briefTrips is the most trips that a counted loop may make without polling.
const briefTrips = 32

// LowerLoops turns each For into a Loop with its test at the bottom, and makes every loop that may
// run for long poll on its way back, so that the Go runtime never waits for more than one trip.
// It also drops the promises about memory that no later pass has a use for.
func LowerLoops(f *ir.Func) *ir.Func { return ir.Rewrite(f, LoopLowering(f)) }

// LoopLowering returns the hook that does the work of LowerLoops, for another pass's copy of f to ride on.
// The ops that it emits are native on every target.
func LoopLowering(f *ir.Func) func(*ir.Copier, ir.Value) bool {
	needsSpans := f.MayHaveAccess(f.IsIrregular)
	return func(c *ir.Copier, v ir.Value) bool {
		switch f.Op(v) {
		case ir.Span:
			if !needsSpans {
				c.Set(v, c.Get(f.Arg(v, 0)))
				return true
			}
		case ir.For:
			lowerFor(c, v)
			return true
		case ir.Load:
			// Nothing is moved on the strength of this operand any more, and it is not worth computing.
			if !f.IsConst(f.Arg(v, ir.ArgSafe)) && !c.B.IsConst(c.Get(f.Arg(v, ir.ArgSafe))) {
				in := c.Mapped(v)
				in.Args[ir.ArgSafe] = c.B.Bool(false)
				c.Set(v, c.B.Emit(in))
				return true
			}
		case ir.Continue:
			if loop := f.Target(v); f.Op(loop) == ir.Loop && f.At(loop).Flags&ir.Brief == 0 {
				c.B.Do(ir.Poll)
			}
		}
		return false
	}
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
	if !brief {
		b.Do(ir.Poll)
	}
	b.Continue(loop, append([]ir.Value{counter}, next...)...)
	b.End()
	c.SetAll(results, b.End())
}
