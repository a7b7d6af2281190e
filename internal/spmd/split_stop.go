package spmd

import "github.com/weftsimd/weft/internal/ir"

// StopFlag returns the parameter through which f, if it is a piece, may be told to stop.
func StopFlag(f *ir.Func) ir.Value {
	for _, p := range f.Params {
		if f.At(p).Flags&ir.Parallel != 0 {
			return p
		}
	}
	return ir.None
}

// Interrupt makes a piece look at its stop flag wherever it polls, and return anything once that is
// set. It has to be the last pass, since the others take it that only f writes memory.
func Interrupt(f *ir.Func) *ir.Func {
	stop := StopFlag(f)
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if b := c.B; f.Op(v) == ir.Poll {
			b.If(b.DoConst(ir.Ne, b.Load(ir.I32.Scalar(), ir.Address{Buffer: c.Get(stop)}, ir.None), 0), ir.Unlikely)
			b.Return(zeros(b, f.Results)...)
			b.End()
		}
		return false
	})
}
