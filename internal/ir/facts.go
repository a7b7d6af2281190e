package ir

// Facts are what the branches and checks on the way have shown. They decide later branches and
// checks, but never change a value: a value may move to where the fact does not hold.

// A fact says that x op y has the given truth, or that x itself has if op is Invalid.
// Equivalent comparisons have one spelling, with Eq, LtS or LtU and any constant on the right.
type fact struct {
	op    Op
	x, y  Value
	truth bool
}

func (f fact) hash() uint32 { return uint32(mix(pair(f.x, f.y), uint64(f.op)<<1|truth(f.truth))) }

func (b *Builder) factOf(cond Value, truth bool) fact {
	in := *b.At(cond)
	x, y := in.Args[0], in.Args[1]
	switch in.Op {
	case Eq, Ne:
		return fact{Eq, x, y, truth == (in.Op == Eq)}
	case LeS, LeU:
		return fact{choose(in.Op == LeS, LtS, LtU), y, x, !truth}
	case LtS, LtU:
		e := b.Type(x).Elem
		if c, ok := b.Bits(x); ok && c != choose(in.Op == LtS, e.SignBit()-1, e.Ones()) {
			return fact{in.Op, y, b.ConstBits(b.Type(x), c+1), !truth}
		}
		return fact{in.Op, x, y, truth}
	}
	if inner, ok := b.NotOf(cond); ok {
		return b.factOf(inner, !truth)
	}
	return fact{Invalid, cond, None, truth}
}

func (b *Builder) assume(cond Value, truth bool) {
	if b.verbatim || b.IsConst(cond) {
		return
	}
	if f := b.factOf(cond, truth); !b.holds(f) {
		b.assumeFact(f)
		if op := b.Op(f.x); f.op == Invalid && (f.truth && (op == And || op == AndNot) || !f.truth && op == Or) {
			b.assume(b.Arg(f.x, 0), f.truth)
			b.assume(b.Arg(f.x, 1), op == And)
		}
	}
}

func (b *Builder) assumeFact(f fact) {
	if !b.dead {
		*b.facts.at(&f, f.hash()) = b.top.scope
	}
}

func (b *Builder) holds(f fact) bool { return b.isOpen(b.facts.get(&f, f.hash())) }

// Known reports what the scalar Bool cond must be at the next instruction, if that is known.
func (b *Builder) Known(cond Value) (truth, known bool) {
	if c, ok := b.Bits(cond); ok {
		return c != 0, true
	}
	if b.verbatim {
		return false, false
	}
	f := b.factOf(cond, true)
	for _, truth := range [...]bool{true, false} {
		if b.follows(fact{f.op, f.x, f.y, f.truth == truth}) {
			return truth, true
		}
	}
	return false, false
}

func (b *Builder) follows(f fact) bool {
	if b.holds(f) {
		return true
	}
	// What is not negative, and less than y, is also less as an unsigned number.
	return f.op == LtU && f.truth && b.holds(fact{LtS, f.x, f.y, true}) &&
		(b.Range(f.x).Min >= 0 || b.holds(fact{LtS, f.x, b.Zero(b.Type(f.x)), false}))
}
