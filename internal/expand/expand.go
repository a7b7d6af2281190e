// Package expand rewrites the lanewise ops and conversions that a target lacks into ones that it has.
//
//	divu i16x16 x, 255  =>  shru (mulhiu x, 0x8081), 7
//
// Each op has a list of rules, cheapest first, and the first that applies wins. A rule writes its
// replacement in any ops that are simpler than the one it replaces, and those are expanded in turn,
// so a rule need not know what the target has. Ranges decide most choices: the less an operand can
// be, the shorter the sequence.
//
// Every replacement is exact for all operands in their ranges and contains no branch, and ranges
// never depend on the branches taken, so later passes may move any of it. Work on splats alone is
// done once, in scalar code.
//
// The number of lanes is left as it is. Masks, registers, shuffles and memory belong to package legal.
package expand

import (
	"fmt"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// Run returns f with only those lanewise ops that t has. Package vmath must have run first.
// The ops that are not lanewise are offered to others, unless that is nil, which saves its pass a copy.
func Run(f *ir.Func, t *target.Target, others func(*ir.Copier, ir.Value) bool) *ir.Func {
	e := &expander{Builder: f.Sibling(), target: t, hasHighProducts: f.MayHave(ir.MulHiU), known: map[ir.Value]ir.Range{}}
	e.Lowered = true
	var uses []int32
	if f.MayHave(ir.RemS, ir.RemU) {
		uses = f.Uses()
	}
	c := ir.NewCopier(e.Builder, f)
	c.PassesArithmetic = true
	c.Hook = func(c *ir.Copier, v ir.Value) bool {
		in := f.At(v)
		if !in.Op.IsLanewise() {
			return others != nil && others(c, v)
		}
		for _, a := range in.Args[:in.Op.Arity()] {
			if f.Type(a).Elem.IsInt() && !c.IsFaithful(a) {
				e.know(c.Get(a), f.Range(a))
			}
		}
		if !guarded[in.Op] && !e.isUniform(c.Get(in.Args[0])) && t.Native(f, in) {
			return false
		}
		out := e.divisibility(c, v, uses)
		if out == ir.None {
			out = e.replace(c.Mapped(v))
		}
		c.Set(v, out)
		return out != ir.None
	}
	return ir.Clean(c.Func())
}

// An expander is a builder whose lower-case methods expand what they emit. The builder's own emit an op as it is.
type expander struct {
	*ir.Builder
	target *target.Target
	known  map[ir.Value]ir.Range // what the builder cannot tell from an expansion

	hasHighProducts bool // which share their partial products with the low ones
}

// An operation is what a rule replaces.
type operation struct {
	op   ir.Op
	t    ir.Type // of x
	to   ir.Elem // of the result
	x, y ir.Value
	fast bool
}

func (a operation) width() int64 { return int64(a.t.Elem.Bits()) }

// emit adds a lanewise op, or what replaces it.
func (e *expander) emit(in ir.Instr) ir.Value {
	if v := e.replace(in); v != ir.None {
		return v
	}
	return e.Emit(in)
}

// replace adds what replaces a lanewise op. It returns None if the op should stay.
func (e *expander) replace(in ir.Instr) ir.Value {
	t := e.Type(in.Args[0])
	if e.allArgs(&in, e.IsConst) {
		return ir.None
	}
	if e.allArgs(&in, e.isUniform) && in.Op < ir.MulWideU {
		return e.Splat(e.onParts(in, 1, e.scalar), t.Lanes())
	}
	native := e.target.Native(e.Func, &in)
	// Rules read a vector as smaller lanes, of which there must not be too many.
	if n := t.Lanes() / 2; t.Size() > ir.MaxLanes {
		if native {
			return ir.None
		}
		half := func(first int) ir.Value {
			return e.onParts(in, n, func(v ir.Value) ir.Value { return e.Slice(v, first, n) })
		}
		return e.Concat(half(0), half(n))
	}
	a := operation{in.Op, t, in.Type.Elem, in.Args[0], in.Args[1], in.Flags&ir.Fast != 0}
	if in.Op.Commutes() && e.isUniform(a.x) {
		a.x, a.y = a.y, a.x
	}
	for _, r := range rulesOf[in.Op] {
		if r.suits(t, native) {
			if v := r.apply(e, a); v != ir.None {
				return v
			}
		}
	}
	switch {
	case native:
		return ir.None
	case t.IsVector():
		return e.laneByLane(in)
	}
	panic(fmt.Sprintf("expand: no rule gives %s a %v of %v", e.target.Name, in.Op, t))
}

func (e *expander) allArgs(in *ir.Instr, are func(ir.Value) bool) bool {
	for _, a := range in.Args[:in.Op.Arity()] {
		if !are(a) {
			return false
		}
	}
	return true
}

// onParts emits in on a part, with that many lanes, of each operand.
func (e *expander) onParts(in ir.Instr, lanes int, part func(ir.Value) ir.Value) ir.Value {
	for i, a := range in.Args[:in.Op.Arity()] {
		in.Args[i] = e.know(part(a), e.rangeOf(a))
	}
	in.Type = in.Type.Elem.Vector(lanes)
	return e.emit(in)
}

// laneByLane is the last resort. Joining halves keeps the chains of inserts short.
func (e *expander) laneByLane(in ir.Instr) ir.Value {
	var run func(first, lanes int) ir.Value
	run = func(first, lanes int) ir.Value {
		if lanes > 1 {
			return e.Concat(run(first, lanes/2), run(first+lanes/2, lanes/2))
		}
		return e.onParts(in, 1, func(v ir.Value) ir.Value { return e.Extract(v, first) })
	}
	return run(0, e.Type(in.Args[0]).Lanes())
}

func (e *expander) do(op ir.Op, args ...ir.Value) ir.Value {
	in := ir.Instr{Op: op, Type: e.Type(args[len(args)-1])}
	if op.IsCompare() {
		in.Type = in.Type.Of(ir.Bool)
	}
	copy(in.Args[:], args)
	return e.emit(in)
}

func (e *expander) doConst(op ir.Op, x ir.Value, y int64) ir.Value {
	return e.do(op, x, e.like(x, y))
}

// like returns the constant c with the type of the integer x.
func (e *expander) like(x ir.Value, c int64) ir.Value { return e.Const(e.Type(x), c) }

func (e *expander) neg(x ir.Value) ir.Value { return e.do(ir.Sub, e.like(x, 0), x) }

func (e *expander) convert(op ir.Op, to ir.Elem, x ir.Value) ir.Value {
	t := e.Type(x)
	if t.Elem == to {
		return x
	}
	return e.emit(ir.Instr{Op: op, Type: t.Of(to), Args: [ir.MaxArgs]ir.Value{x}})
}

// mask returns the integer e that has all bits set where cond is true, and none elsewhere.
func (e *expander) mask(cond ir.Value, elem ir.Elem) ir.Value {
	t := e.Type(cond).Of(elem)
	return e.do(ir.Select, cond, e.Const(t, -1), e.Zero(t))
}

// signOf returns -1 where the integer x is negative, and 0 elsewhere.
func (e *expander) signOf(x ir.Value) ir.Value {
	return e.doConst(ir.ShrS, x, int64(e.Type(x).Elem.Bits()-1))
}

// negateBy returns -x where sign is -1, and x where it is 0.
func (e *expander) negateBy(x, sign ir.Value) ir.Value {
	return e.do(ir.Sub, e.do(ir.Xor, x, sign), sign)
}

// isUniform reports whether v is a vector with the same value in every lane.
func (e *expander) isUniform(v ir.Value) bool {
	_, same := e.Bits(v)
	return e.Type(v).IsVector() && same || e.Op(v) == ir.Splat
}

// scalar returns what is in every lane of v, which is uniform.
func (e *expander) scalar(v ir.Value) ir.Value {
	x, _ := e.ScalarOf(v)
	return e.know(x, e.rangeOf(v))
}
