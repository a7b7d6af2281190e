package ir

import "slices"

// Simplification is exact, and one-way: each rule makes an instruction cheaper or more canonical,
// so rules cannot cycle. A rule returns an equal value, or None to leave the instruction, which it
// may have changed in place. Canonical forms keep a constant on the right, compare with < where a
// constant allows it, and hold the constant part of an address in its displacement.

func (b *Builder) simplify(in *Instr) Value {
	first, second := b.Op(in.Args[0]), b.Op(in.Args[1])
	if in.Op.Commutes() && choose((first == Const) == (second == Const), in.Args[0] > in.Args[1], first == Const) {
		in.Args[0], in.Args[1], first = in.Args[1], in.Args[0], second
	}
	if first == Const && in.Op.has(folds) {
		if v := b.fold(in); v != None {
			return v
		}
	}
	if in.Op < FAdd || in.Op >= Select {
		if v := b.identity(in); v != None {
			return v
		}
	}
	if b.Lowered {
		return None
	}
	if first == Const || first == Splat {
		if v := b.scalarise(in); v != None {
			return v
		}
	}
	switch op := in.Op; {
	case in.Type.Elem == Bool && op.IsBitwise():
		return b.simplifyLogic(in)
	case Add <= op && op <= ByteSwap:
		return b.simplifyInt(in)
	case FAdd <= op && op <= RoundEven:
		return b.simplifyFloat(in)
	case op.IsCompare():
		return b.simplifyCompare(in)
	case op == Select:
		return b.simplifySelect(in)
	case op.IsConversion():
		return b.simplifyConversion(in)
	}
	return None
}

func (b *Builder) fold(in *Instr) Value {
	info := &ops[in.Op]
	var at [3]Bits
	keepsLanes := in.Op == Bitcast && in.Type.lanes == b.Type(in.Args[0]).lanes
	if x, ok := b.Bits(in.Args[0]); ok && (keepsLanes || in.Op == Splat || in.Op == Extract) {
		return b.ConstBits(in.Type, x)
	}
	splats := info.lane != nil
	for i, a := range in.Args[:info.sig.arity] {
		if !b.IsConst(a) {
			return None
		}
		x, ok := b.Bits(a)
		at[i], splats = x, splats && ok
	}
	if splats {
		return b.ConstBits(in.Type, in.evalLane(b.Type(in.Args[0]).Elem, at))
	}
	var args [MaxArgs][]Bits
	for i, a := range in.Args[:info.sig.arity] {
		args[i] = b.Lanes(a)
	}
	out := b.Eval(in, args)
	if in.Op == Shuffle {
		// Open lanes repeat another, which keeps a splat a splat.
		order := b.Pool.tables[in.Aux]
		some := max(slices.IndexFunc(order, func(from Bits) bool { return int64(from) != DontCare }), 0)
		for k, from := range order {
			out[k] = choose(int64(from) == DontCare, out[some], out[k])
		}
	}
	return b.ConstLanes(in.Type.Elem, out)
}

// identity holds the rules that introduce no op, and so also suit lowered code.
// It has none for floats and comparisons, and is not asked about them.
func (b *Builder) identity(in *Instr) Value {
	x, y, z := in.Args[0], in.Args[1], in.Args[2]
	switch in.Op {
	case Add, Sub, Or, Xor, AndNot, Shl, ShrS, ShrU, PtrAdd:
		if b.Is(y, 0) {
			return x
		}
	case Mul, DivS, DivU:
		if b.Is(y, 1) {
			return x
		}
	}
	switch op := in.Op; {
	case x == y && (op == And || op == Or || op.IsIntExtreme()),
		op == And && b.Is(y, -1),
		b.Is(x, 0) && (op == AndNot || op == Shl || op == ShrS || op == ShrU):
		return x
	case (op == And || op == Mul) && b.Is(y, 0), op == Or && b.Is(y, -1):
		return y
	case x == y && (op == Sub || op == Xor || op == AndNot || op == PtrDiff), op == AndNot && b.Is(y, -1):
		return b.Zero(in.Type)
	case op == Xor && b.Op(x) == Xor && b.Arg(x, 1) == y:
		return b.Arg(x, 0)
	case op == Select || op == Blend:
		if b.Is(x, -1) || y == z {
			return y
		} else if b.Is(x, 0) {
			return z
		}
	case op == Bitcast:
		if b.Op(x) == Bitcast {
			x = b.Arg(x, 0)
			in.Args[0] = x
		}
		if b.Type(x) == in.Type {
			return x
		}
	case op == IsNil && (b.Op(x) == Local || b.Op(x) == Data):
		return b.Bool(false)
	case op == Load:
		if b.Is(in.Args[ArgMask], 0) {
			return b.Zero(in.Type)
		}
		b.simplifyAccess(in)
		return b.foldLoad(in)
	case Splat <= op && op <= Any:
		return b.simplifyLanes(in)
	}
	return None
}
