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
	case in.Type.Elem == Bool && And <= op && op <= AndNot:
		return b.simplifyLogic(in)
	case Add <= op && op <= ByteSwap:
		return b.simplifyInt(in)
	case FAdd <= op && op <= RoundEven:
		return b.simplifyFloat(in)
	case op.IsCompare():
		return b.simplifyCompare(in)
	case op == Select:
		return b.simplifySelect(in)
	case ZExt <= op && op <= FConv:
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
	case x == y && (op == And || op == Or || MinS <= op && op <= MaxU),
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

// simplifyAccess moves constants from the index of a memory op to its scale and displacement.
// Addresses wrap at 64 bits as the index does, so nothing needs proving.
func (b *Builder) simplifyAccess(in *Instr) {
	if b.Is(in.Args[ArgMask], -1) {
		in.Args[ArgMask] = b.Bool(true)
	}
	for index := &in.Args[ArgIndex]; b.Type(*index).Elem == I64; {
		scale := int64(in.Aux)
		if c, ok := b.Int(*index); (ok || scale == 0) && !b.Type(*index).IsVector() {
			*index, in.Aux, in.Imm = b.I64(0), 1, in.Imm+c*scale
			return
		}
		def := *b.At(*index)
		c, ok := b.Int(def.Args[1])
		if def.Op == Shl && ok && 0 <= c && c < 31 {
			def.Op, c = Mul, 1<<c
		}
		switch small := func(x int64) bool { return -1<<30 < x && x < 1<<30 }; {
		case !ok || !small(c):
			return
		case def.Op == Add && small(in.Imm+c*scale):
			in.Imm += c * scale
		case def.Op == Mul && small(c*scale) && !b.Lowered:
			in.Aux = int32(c * scale)
		default:
			return
		}
		*index = def.Args[0]
	}
}

// foldLoad reads a scalar from a constant place in a Data.
func (b *Builder) foldLoad(in *Instr) Value {
	data := b.withoutSpan(in.Args[ArgBuffer])
	if b.Op(data) != Data || in.Type.IsVector() || !b.Is(in.Args[ArgIndex], 0) || !b.Is(in.Args[ArgMask], 1) {
		return None
	}
	bytes := b.Text(data)
	if in.Imm < 0 || in.Imm > int64(len(bytes)-in.Type.Size()) {
		return None
	}
	var x Bits
	for i := range in.Type.Size() {
		x |= Bits(bytes[int(in.Imm)+i]) << (8 * i)
	}
	return b.ConstBits(in.Type, x)
}

// ScalarOf returns the scalar that is in every lane of v, if v is a splat or such a constant.
func (b *Builder) ScalarOf(v Value) (Value, bool) {
	if x, ok := b.Bits(v); ok {
		return b.ConstBits(b.Type(v).Elem.Scalar(), x), true
	}
	return b.Arg(v, 0), b.Op(v) == Splat
}

// scalarise computes a lanewise op on splats once.
func (b *Builder) scalarise(in *Instr) Value {
	if !in.Type.IsVector() || !in.Op.IsLanewise() || in.Op.has(lowered) {
		return None
	}
	scalar := *in
	scalar.Type = in.Type.Elem.Scalar()
	for i, a := range in.Args[:in.Op.Arity()] {
		x, ok := b.ScalarOf(a)
		if !ok {
			return None
		}
		scalar.Args[i] = x
	}
	return b.Splat(b.Emit(scalar), in.Type.Lanes())
}

func (b *Builder) simplifyLanes(in *Instr) Value {
	x := in.Args[0]
	def := *b.At(x)
	switch {
	case in.Op == Shuffle:
		return b.simplifyShuffle(in)
	case def.Op == Splat && (in.Op == Extract || in.Op == Pick || in.Op == Any):
		return def.Args[0]
	case def.Op == Splat && in.Op == Insert && def.Args[0] == in.Args[1]:
		return x
	case in.Op == Pick:
		if k, ok := b.Bits(in.Args[1]); ok {
			return b.Extract(x, int(k%Bits(def.Type.Lanes())))
		}
	case in.Op == Extract && def.Op == Insert:
		if def.Imm == in.Imm {
			return def.Args[1]
		}
		return b.Extract(def.Args[0], int(in.Imm))
	case in.Op == Extract && def.Op == Shuffle:
		return b.Shuffle(def.Args[0], def.Args[1], 1, func(int) int { return b.Order(x)[in.Imm] })
	}
	return None
}

func (b *Builder) simplifyShuffle(in *Instr) Value {
	x, y, n := in.Args[0], in.Args[1], b.Type(in.Args[0]).Lanes()
	order := append(make([]Bits, 0, usualLanes), b.Pool.tables[in.Aux]...)
	var uses [2]bool
	for _, from := range order {
		if int64(from) != DontCare {
			uses[int(from)/n] = true
		}
	}
	if uses[0] && uses[1] && x != y {
		return None
	}
	x = choose(uses[1], y, x)
	same := len(order) == n
	for k, from := range order {
		if int64(from) != DontCare {
			order[k] = from % Bits(n)
			same = same && order[k] == Bits(k)
		}
	}
	if same {
		return x
	}
	if scalar, ok := b.ScalarOf(x); ok {
		return b.Splat(scalar, len(order))
	}
	if b.Op(x) == Shuffle && !b.Lowered && b.isSliceOrConcat(x) {
		inner := b.Order(x)
		return b.Shuffle(b.Arg(x, 0), b.Arg(x, 1), len(order), func(k int) int {
			if from := int64(order[k]); from != DontCare {
				return inner[from]
			}
			return DontCare
		})
	}
	in.Args[0], in.Args[1], in.Aux = x, x, b.Pool.table(order)
	return None
}

// isSliceOrConcat reports whether a shuffle takes consecutive lanes. Merging other shuffles
// could turn two cheap ones into one that no instruction does.
func (b *Builder) isSliceOrConcat(v Value) bool {
	order := b.Order(v)
	for k, from := range order {
		if from != order[0]+k {
			return false
		}
	}
	return true
}
