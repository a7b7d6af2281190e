package opt

import "github.com/weftsimd/weft/internal/ir"

// Polls returns a hook for copying f that makes every loop that may run for long poll on its way back, so
// that the Go runtime never waits for more than one trip. It also drops the promises about memory
// that no later pass has a use for. That is too little to be worth a copy of its own.
func Polls(f *ir.Func) func(*ir.Copier, ir.Value) bool {
	needsSpans := f.MayHaveAccess(f.IsIrregular)
	return func(c *ir.Copier, v ir.Value) bool {
		switch f.Op(v) {
		case ir.Span:
			if !needsSpans {
				c.Set(v, c.Get(f.Arg(v, 0)))
				return true
			}
		case ir.Load:
			// Nothing is moved on the strength of this operand any more, and it is not worth computing.
			if !f.IsConst(f.Arg(v, ir.ArgSafe)) && !c.B.IsConst(c.Get(f.Arg(v, ir.ArgSafe))) {
				in := c.Mapped(v)
				in.Args[ir.ArgSafe] = c.B.Bool(false)
				c.Set(v, c.B.Emit(in))
				return true
			}
		case ir.Continue:
			if f.At(f.Target(v)).Flags&ir.Brief == 0 {
				c.B.Do(ir.Poll)
			}
		}
		return false
	}
}
