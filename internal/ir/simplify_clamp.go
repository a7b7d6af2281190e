package ir

// selectClamp recognises a clamp whose other arm has been worked on already:
//
//	select (lts 255, x), i8(-1), (narrow i8 x)  =>  narrow i8 (mins x, 255)
//
// If the constant arm is what the other gives at the limit, the choice can be made first.
func (b *Builder) selectClamp(less Instr, yes, no Value) Value {
	x, limit, worked, constant := less.Args[0], less.Args[1], no, yes
	isUpper := b.IsConst(x)
	if isUpper {
		x, limit = limit, x
	}
	if b.IsConst(no) {
		worked, constant = yes, no
	}
	if !b.IsConst(limit) || !b.IsConst(constant) || b.IsConst(worked) || !b.isWorkOn(worked, x) {
		return None
	}
	if less.Op == FLt {
		// A NaN fails the test, and must reach the arm that it did.
		if worked != no || b.reworked(worked, x, limit) != constant {
			return None
		}
		return b.reworked(worked, x, b.Do(choose(isUpper, FLesser, FGreater), limit, x))
	}
	// Between integers the test falls between two values, either of which may be the limit.
	if _, same := b.Bits(limit); !same || less.Op != LtS && less.Op != LtU {
		return None
	}
	op := extremes[less.Op][truth(isUpper != (worked == no))]
	for _, limit := range [...]Value{limit, b.DoConst(Add, limit, choose[int64](isUpper, 1, -1))} {
		if b.reworked(worked, x, limit) == constant {
			return b.reworked(worked, x, b.Do(op, x, limit))
		}
	}
	return None
}

// maxWork bounds what selectClamp repeats.
const maxWork = 4

// variable returns which operand of v is not a constant, if v is the kind of op that goes with a clamp.
func (b *Builder) variable(v Value) (i int, ok bool) {
	switch op := b.Op(v); {
	case op.IsResize(), op == FToI:
		return 0, true
	case ShrS <= op && op <= MaxU, op == FLesser, op == FGreater:
		i = int(truth(b.IsConst(b.Arg(v, 0))))
		return i, b.IsConst(b.Arg(v, 1-i))
	}
	return 0, false
}

// isWorkOn reports whether v is made from x and constants by a few such ops.
func (b *Builder) isWorkOn(v, x Value) bool {
	for range maxWork {
		i, ok := b.variable(v)
		if v == x || !ok {
			break
		}
		v = b.Arg(v, i)
	}
	return v == x
}

// reworked returns v with y in the place of x.
func (b *Builder) reworked(v, x, y Value) Value {
	if v == x {
		return y
	}
	in := *b.At(v)
	i, _ := b.variable(v)
	in.Args[i] = b.reworked(in.Args[i], x, y)
	return b.Emit(in)
}
