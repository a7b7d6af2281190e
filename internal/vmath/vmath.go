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
	var x Expander
	return ir.Rewrite(f, func(c *ir.Copier, v value) bool { return x.Copy(c, v) || narrowedPower(c, v) })
}

// An Expander expands ops into one builder. The zero Expander is ready to use.
type Expander struct {
	angles map[value]angle // the reductions made so far, by argument
}

// Copy copies v if it is approximate, and reports whether it is.
func (x *Expander) Copy(c *ir.Copier, v value) bool {
	if !c.Src.Op(v).IsApproximate() {
		return false
	}
	c.Set(v, x.Emit(c.B, c.Mapped(v)))
	return true
}

// Emit emits what computes in, an approximate op.
func (x *Expander) Emit(b *ir.Builder, in ir.Instr) value {
	if x.angles == nil {
		x.angles = map[value]angle{}
	}
	switch e := newEmitter(b, in.Type, x.angles); {
	case in.Flags&ir.Rough != 0 && !e.wide() && rough[in.Op] != nil:
		return rough[in.Op](e, in.Args[0], in.Args[1])
	case in.Op.Arity() == 1:
		return unary[in.Op](e, in.Args[0])
	default:
		return binary[in.Op](e, in.Args[0], in.Args[1])
	}
}
