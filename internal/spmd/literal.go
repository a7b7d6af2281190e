package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A literal is one part of a condition: that x op y, or x itself if op is Invalid, has the given
// truth. Integer comparisons are spelled with Eq, LtS or LtU, and y is None for the constant c.
type literal struct {
	op    ir.Op
	x, y  ir.Value
	c     ir.Bits
	truth bool
}

// A condition is a conjunction in a normal form, so that two spellings of one compare equal.
type condition []literal

func (c condition) and(d condition) condition {
	rank := func(l literal) []uint64 {
		return []uint64{uint64(l.op), uint64(l.x), uint64(l.y), l.c, choose[uint64](l.truth, 1, 0)}
	}
	return slices.Compact(slices.SortedFunc(slices.Values(slices.Concat(c, d)), func(a, b literal) int {
		return slices.Compare(rank(a), rank(b))
	}))
}

// when returns what it takes for the Bool v to have the given truth.
func when(f *ir.Func, v ir.Value, truth bool) condition {
	op, x, y := f.Op(v), f.Arg(v, 0), f.Arg(v, 1)
	if inner, ok := f.NotOf(v); ok {
		return when(f, inner, !truth)
	}
	switch {
	case f.Is(v, choose[int64](truth, 1, 0)):
		return nil
	case truth && (op == ir.And || op == ir.AndNot), !truth && op == ir.Or:
		return when(f, x, truth).and(when(f, y, op == ir.And))
	case op == ir.Ne || op == ir.FNe:
		return condition{comparison(f, op-1, x, y, !truth)}
	case op == ir.LeS || op == ir.LeU:
		return condition{comparison(f, op-1, y, x, !truth)}
	case op.IsCompare():
		return condition{comparison(f, op, x, y, truth)}
	}
	return condition{{x: v, truth: truth}}
}

func comparison(f *ir.Func, op ir.Op, x, y ir.Value, truth bool) literal {
	if c, ok := f.Bits(x); ok && (op == ir.LtS || op == ir.LtU) {
		return literal{op: op, x: y, c: (c + 1) & f.Type(x).Elem.Ones(), truth: !truth}
	}
	if c, ok := f.Bits(y); ok && f.Type(y).Elem.IsInt() {
		return literal{op: op, x: x, c: c, truth: truth}
	}
	return literal{op: op, x: x, y: y, truth: truth}
}

// unextended returns v without the extensions that it is made by.
func unextended(f *ir.Func, v ir.Value) ir.Value {
	for f.Op(v).IsExtension() {
		v = f.Arg(v, 0)
	}
	return v
}

// indicator returns the Bool that decides whether v is 1 or 0, and its truth where v is 1.
func indicator(f *ir.Func, v ir.Value) (cond ir.Value, truth, ok bool) {
	v = unextended(f, v)
	if f.Op(v) != ir.Select {
		return ir.None, false, false
	}
	x, y := f.Arg(v, 1), f.Arg(v, 2)
	return f.Arg(v, 0), f.Is(x, 1), f.Is(x, 1) && f.Is(y, 0) || f.Is(x, 0) && f.Is(y, 1)
}
