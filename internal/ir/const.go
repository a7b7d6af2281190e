package ir

import "slices"

// This file reads constants.

// IsConst reports whether v is a constant.
func (f *Func) IsConst(v Value) bool { return f.instrs[v].Op == Const }

// Bits returns what is in every lane of v, if v is such a constant.
func (f *Func) Bits(v Value) (Bits, bool) {
	in := &f.instrs[v]
	return Bits(in.Imm), in.Op == Const && in.Aux == 0
}

// Int is Bits read as a signed integer.
func (f *Func) Int(v Value) (int64, bool) {
	x, ok := f.Bits(v)
	return f.Type(v).Elem.Signed(x), ok
}

// Is reports whether every lane of v is the constant x, cut to v's width. For Bool, true is -1 or 1.
func (f *Func) Is(v Value, x int64) bool {
	bits, ok := f.Bits(v)
	return ok && bits == Bits(x)&f.Type(v).Elem.Ones()
}

// Lanes returns the lanes of the constant v, which the caller must not change.
func (f *Func) Lanes(v Value) []Bits {
	in := &f.instrs[v]
	if in.Aux != 0 {
		return f.Pool.tables[in.Aux]
	}
	return slices.Repeat([]Bits{Bits(in.Imm)}, in.Type.Lanes())
}
