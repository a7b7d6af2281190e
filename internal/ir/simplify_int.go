package ir

import "math/bits"

// withConst returns x and c if v is x op c for a constant c that is the same in all lanes.
func (f *Func) withConst(v Value, op Op) (x Value, c int64, ok bool) {
	if f.Op(v) != op {
		return None, 0, false
	}
	c, ok = f.Int(f.Arg(v, 1))
	return f.Arg(v, 0), c, ok
}

// unsignedOps gives the op that does the same on operands that are not negative.
var unsignedOps = [numOps]Op{DivS: DivU, RemS: RemU, ShrS: ShrU, SExt: ZExt}

func (b *Builder) simplifyInt(in *Instr) Value {
	r := b.rangeOf(in)
	if r.Min == r.Max {
		return b.Const(in.Type, r.Min)
	}
	v := b.simplifyVaryingInt(in)
	b.bounded, b.bounds = v == None, r
	return v
}

func (b *Builder) simplifyVaryingInt(in *Instr) Value {
	op, x, y := in.Op, in.Args[0], in.Args[1]
	rx, ry := b.Range(x), b.Range(y)
	switch {
	case unsignedOps[op] != Invalid && rx.Min >= 0 && (op == ShrS || ry.Min >= 0):
		return b.Do(unsignedOps[op], x, y)
	case op == MinS && rx.Max <= ry.Min, op == MaxS && rx.Min >= ry.Max,
		op == MinU && rx.UMax <= ry.UMin, op == MaxU && rx.UMin >= ry.UMax,
		op == RemU && rx.UMax < ry.UMin, op == Abs && rx.Min >= 0:
		return x
	case op == MinS && ry.Max <= rx.Min, op == MaxS && ry.Min >= rx.Max,
		op == MinU && ry.UMax <= rx.UMin, op == MaxU && ry.UMin >= rx.UMax:
		return y
	case op.Associates() && b.IsConst(y) && b.Op(x) == op && b.IsConst(b.Arg(x, 1)):
		return b.Do(op, b.Arg(x, 0), b.Do(op, b.Arg(x, 1), y))
	case op.IsIntExtreme() && b.Op(y) == op && (b.Arg(y, 0) == x || b.Arg(y, 1) == x):
		return y
	case op == Sub && b.IsConst(y):
		return b.Do(Add, x, b.Neg(y))
	case op == AndNot && b.IsConst(y):
		return b.Do(And, x, b.Not(y))
	}
	if c, ok := b.Bits(y); ok {
		return b.simplifyByConst(in, c)
	}
	if op == Add || op == Sub {
		return b.simplifySum(op, x, y)
	}
	if op == And {
		return b.simplifyAndOfNot(x, y)
	}
	return None
}

func (b *Builder) simplifyAndOfNot(x, y Value) Value {
	if inner, ok := b.NotOf(y); ok {
		return b.Do(AndNot, x, inner)
	}
	if inner, ok := b.NotOf(x); ok {
		return b.Do(AndNot, y, inner)
	}
	return None
}

func (b *Builder) simplifyByConst(in *Instr, c Bits) Value {
	op, t, x := in.Op, in.Type, in.Args[0]
	width, powerOfTwo, log := Bits(t.Elem.Bits()), bits.OnesCount64(c) == 1, int64(bits.TrailingZeros64(c))
	switch {
	case op == Mul && powerOfTwo:
		return b.DoConst(Shl, x, log)
	case (op == Mul || op == DivS) && c == t.Elem.Ones():
		return b.Neg(x)
	case op == DivU && powerOfTwo:
		return b.DoConst(ShrU, x, log)
	case op == RemU && powerOfTwo:
		return b.DoConst(And, x, int64(c-1))
	case op == Shl && c >= width:
		return b.Zero(t)
	case op == ShrS && c >= width:
		return b.DoConst(ShrS, x, int64(width-1))
	case op == And && smear(b.Range(x).UMax)&^c == 0:
		return x
	}
	if inner, d, ok := b.withConst(x, op); ok && op.IsShift() && c < width && Bits(d) < width {
		return b.DoConst(op, inner, int64(c)+d)
	}
	if inner, d, ok := b.withConst(x, Add); ok && t == I64.Scalar() && (op == Mul || op == Shl) {
		return b.Do(Add, b.Do(op, inner, in.Args[1]), b.Do(op, b.I64(d), in.Args[1]))
	}
	return None
}

func (b *Builder) simplifySum(op Op, x, y Value) Value {
	dx, dy := *b.At(x), *b.At(y)
	switch {
	case dy.Op == Sub && b.Is(dy.Args[0], 0):
		return b.Do(choose(op == Add, Sub, Add), x, dy.Args[1])
	case op == Add && dx.Op == Sub && b.Is(dx.Args[0], 0):
		return b.Do(Sub, y, dx.Args[1])
	case op == Add && dx.Op == Sub && dx.Args[1] == y:
		return dx.Args[0]
	case op == Add && dy.Op == Sub && dy.Args[1] == x:
		return dy.Args[0]
	case op == Sub && dx.Op == Add && dx.Args[0] == y:
		return dx.Args[1]
	case op == Sub && dx.Op == Add && dx.Args[1] == y:
		return dx.Args[0]
	case op == Sub && dy.Op == Sub && dy.Args[0] == x:
		return dy.Args[1]
	case dx.Type != I64.Scalar():
		return None
	}
	// What may be an index carries its constant outermost, where an address can take it.
	if inner, c, ok := b.withConst(x, Add); ok {
		return b.DoConst(Add, b.Do(op, inner, y), c)
	}
	if inner, c, ok := b.withConst(y, Add); ok {
		return b.DoConst(op, b.Do(op, x, inner), c)
	}
	return None
}

func (b *Builder) simplifyConversion(in *Instr) Value {
	op, to, x := in.Op, in.Type.Elem, in.Args[0]
	def := *b.At(x)
	inner := def.Args[0]
	switch extended := def.Op.IsExtension(); {
	case op == FConv:
		return b.simplifyFloatConversion(in)
	case op == SExt && b.Range(x).Min >= 0:
		return b.Convert(ZExt, to, x)
	case op == def.Op && op <= Narrow:
		return b.Convert(op, to, inner)
	case op == Narrow && extended:
		return b.Resize(def.Op, to, inner)
	case op == ZExt && def.Op == Narrow && b.Range(inner).FitsUnsigned(def.Type.Elem),
		op == SExt && def.Op == Narrow && b.Range(inner).FitsSigned(def.Type.Elem):
		return b.Resize(op, to, inner)
	case op == ZExt && def.Op == Narrow && in.Type.IsVector() && b.Type(inner) == in.Type:
		return b.Do(And, inner, b.ConstBits(in.Type, def.Type.Elem.Ones()))
	case op == FToI && def.Op == Trunc:
		return b.Emit(Instr{Op: op, Type: in.Type, Flags: in.Flags, Args: [MaxArgs]Value{inner}})
	case op == FToI && def.Type.Elem == F64 && b.exactInFloat32(x, maxFloatDepth):
		return b.Emit(Instr{Op: op, Type: in.Type, Flags: in.Flags, Args: [MaxArgs]Value{b.inFloat32(x)}})
	case op == UToF && b.Range(x).Min >= 0:
		return b.Convert(IToF, to, x)
	case op == IToF && def.Type.Elem == I64 && b.Range(x).FitsSigned(I32):
		return b.Convert(IToF, to, b.Convert(Narrow, I32, x))
	}
	return None
}
