package ir

import "math"

// Few identities hold for floats: x+0 is not x if x is -0, and x*0 is not 0 if x is NaN.

// floatRuleOperands marks the ops that some rule below looks for among the operands.
var floatRuleOperands = [len(traits)]bool{Const: true, FNeg: true, FAbs: true}

func (b *Builder) simplifyFloat(in *Instr) Value {
	op, e, x, y := in.Op, in.Type.Elem, in.Args[0], in.Args[1]
	if !floatRuleOperands[b.Op(x)] && !floatRuleOperands[b.Op(y)] {
		return None
	}
	bits, isConst := b.Bits(y)
	c := e.Float(bits)
	with := func(op Op, x, y Value) Value {
		return b.Emit(Instr{Op: op, Flags: in.Flags, Args: [MaxArgs]Value{x, y}})
	}
	switch {
	case isConst && ((op == FMul || op == FDiv) && c == 1 || op == FSub && bits == 0 || op == FAdd && bits == e.SignBit()):
		return x
	case isConst && op == FMul && c == 2 && in.Flags&Fast == 0:
		return with(FAdd, x, x)
	case isConst && op == FDiv && hasExactReciprocal(e, c):
		return with(FMul, x, b.ConstFloat(in.Type, 1/c))
	case op == FSub && b.Is(x, int64(e.SignBit())):
		return with(FNeg, y, None)
	case (op == FAdd || op == FSub) && b.Op(y) == FNeg:
		return with(choose(op == FAdd, FSub, FAdd), x, b.Arg(y, 0))
	case op == FAdd && b.Op(x) == FNeg:
		return with(FSub, y, b.Arg(x, 0))
	case op == FNeg && b.Op(x) == FNeg:
		return b.Arg(x, 0)
	case op == FAbs && (b.Op(x) == FNeg || b.Op(x) == FAbs):
		return b.Do(FAbs, b.Arg(x, 0))
	}
	return None
}

func hasExactReciprocal(e Elem, c float64) bool {
	fraction, _ := math.Frexp(c)
	return math.Abs(fraction) == 0.5 && e.Float(e.FromFloat(1/c))*c == 1
}

// simplifyFloatConversion does in float32 what Go's math package makes people write in float64.
func (b *Builder) simplifyFloatConversion(in *Instr) Value {
	x := in.Args[0]
	if in.Type.Elem == F64 {
		return None
	}
	if b.exactInFloat32(x, maxFloatDepth) {
		return b.inFloat32(x)
	}
	// One correctly rounded op on float32 operands rounds the same through float64.
	def := *b.At(x)
	if !(FAdd <= def.Op && def.Op <= FDiv || def.Op == FSqrt || def.Op.IsApproximate()) {
		return None
	}
	for _, a := range def.Args[:def.Op.Arity()] {
		if !b.exactInFloat32(a, maxFloatDepth) {
			return None
		}
	}
	return b.inFloat32(x)
}

// maxFloatDepth bounds the search of exactInFloat32, which keeps building linear.
const maxFloatDepth = 4

// exactInFloat32 reports whether v, an F64, can be computed in float32 with no rounding.
func (b *Builder) exactInFloat32(v Value, depth int) bool {
	def := *b.At(v)
	args := def.Args[:def.Op.Arity()]
	switch op := def.Op; {
	case op == FConv:
		return true
	case op == Const:
		c, ok := b.Bits(v)
		x := F64.Float(c)
		return ok && (x != x || float64(float32(x)) == x)
	case op == IToF:
		r := b.Range(args[0])
		return -1<<24 <= r.Min && r.Max <= 1<<24
	case depth == 0:
		return false
	case op == Select:
		args = args[1:]
	case op != FNeg && op != FAbs && (op < FMin || op > RoundEven):
		return false
	}
	for _, a := range args {
		if !b.exactInFloat32(a, depth-1) {
			return false
		}
	}
	return true
}

// inFloat32 repeats v in float32.
func (b *Builder) inFloat32(v Value) Value {
	def := *b.At(v)
	switch def.Op {
	case FConv:
		return def.Args[0]
	case Const:
		return b.Convert(FConv, F32, v)
	}
	def.Type = def.Type.Of(F32)
	for i, a := range def.Args[:def.Op.Arity()] {
		if b.Type(a).Elem == F64 {
			def.Args[i] = b.inFloat32(a)
		}
	}
	return b.Emit(def)
}
