// Package vmath replaces the functions of package math, from [ir.Exp] to [ir.Hypot], with plain IR.
//
// Each result is within 4 ULP of the true value, and has Go's special cases, unless the op is
// marked [ir.Rough]. The code is made of exactly specified ops, none of them Fast, so it gives the
// same bits on every target, in a scalar and in any lane, whatever the other lanes hold.
//
// A function reduces its argument, evaluates a polynomial and undoes the reduction. The common
// path is straight-line arithmetic: it loads nothing, and uses only ops that AVX2 has in both widths.
// Whatever else some arguments need is in an If marked Unlikely. There are no loops and no checks.
//
// The polynomials are as short as the error bound allows. Command fit derives them, and
// docs/maths.md lists the errors that were measured.
package vmath

//go:generate go run ./fit

import "github.com/weftsimd/weft/internal/ir"

type value = ir.Value

var (
	unary = map[ir.Op]func(e *emitter, x value) value{
		ir.Exp: (*emitter).exp, ir.Exp2: (*emitter).exp2, ir.Tanh: (*emitter).tanh, ir.Erf: (*emitter).erf,
		ir.Log: (*emitter).log, ir.Log2: (*emitter).log2, ir.Log10: (*emitter).log10,
		ir.Sin: (*emitter).sin, ir.Cos: (*emitter).cos, ir.Tan: (*emitter).tan,
		ir.Asin: (*emitter).asin, ir.Acos: (*emitter).acos, ir.Atan: (*emitter).atan,
	}
	binary = map[ir.Op]func(e *emitter, x, y value) value{
		ir.Pow: (*emitter).pow, ir.Atan2: (*emitter).atan2, ir.Hypot: (*emitter).hypot,
	}
)

// Expand returns a copy of f in which no op is approximate.
func Expand(f *ir.Func) *ir.Func {
	angles := map[value]angle{}
	return ir.Rewrite(f, func(c *ir.Copier, v value) bool {
		if !f.Op(v).IsApproximate() {
			return false
		}
		in := c.Mapped(v)
		e := newEmitter(c.B, in.Type, angles)
		if in.Flags&ir.Rough != 0 && !e.wide() && rough[in.Op] != nil {
			c.Set(v, rough[in.Op](e, in.Args[0], in.Args[1]))
		} else if in.Op.Arity() == 1 {
			c.Set(v, unary[in.Op](e, in.Args[0]))
		} else {
			c.Set(v, binary[in.Op](e, in.Args[0], in.Args[1]))
		}
		return true
	})
}
