package ir

// opposites gives the comparison that is true when op is false; the ordered ones swap operands.
var opposites = [numOps]Op{Eq: Ne, Ne: Eq, LtS: LeS, LeS: LtS, LtU: LeU, LeU: LtU, FEq: FNe, FNe: FEq}

// areOpposite reports whether the Bools x and y are plainly each other's complement.
func (b *Builder) areOpposite(x, y Value) bool { return b.factOf(x, true) == b.factOf(y, false) }

// Implies reports whether y is plainly true in every lane in which x is.
func (b *Builder) Implies(x, y Value) bool { return b.implies(x, y, maxImplicationDepth) }

const maxImplicationDepth = 4

func (b *Builder) implies(x, y Value, depth int) bool {
	dx, dy := *b.At(x), *b.At(y)
	return x == y || depth > 0 && (dx.Op == And && b.implies(dx.Args[1], y, depth-1) ||
		(dx.Op == And || dx.Op == AndNot) && b.implies(dx.Args[0], y, depth-1) ||
		dy.Op == Or && (x == dy.Args[0] || x == dy.Args[1]))
}

func (b *Builder) simplifyLogic(in *Instr) Value {
	op, x, y := in.Op, in.Args[0], in.Args[1]
	dx, dy := *b.At(x), *b.At(y)
	switch {
	case op == Xor && b.Is(y, 1) && opposites[dx.Op] != Invalid:
		return b.Do(opposites[dx.Op], dx.Args[1], dx.Args[0])
	case op == AndNot && b.Is(x, 1):
		return b.Not(y)
	case b.IsConst(y):
		return None
	case b.areOpposite(x, y):
		return choose(op == AndNot, x, b.ConstBits(in.Type, truth(op != And)))
	case op == And && b.Implies(x, y), op == Or && b.Implies(y, x):
		return x
	case op == And && b.Implies(y, x), op == Or && b.Implies(x, y):
		return y
	case op == AndNot && b.Implies(x, y):
		return b.Zero(in.Type)
	case op == AndNot && dy.Op == And && (dy.Args[0] == x || dy.Args[1] == x):
		return b.Do(AndNot, x, choose(dy.Args[0] == x, dy.Args[1], dy.Args[0]))
	case op == AndNot:
		if inner, ok := b.NotOf(y); ok {
			return b.Do(And, x, inner)
		}
	case op == And:
		if v := b.rangeTest(dx, dy); v != None {
			return v
		}
		return b.simplifyAndOfNot(x, y)
	case op == Or:
		// The two arms of a branch rejoin: m&c | m&^c is m.
		if dx.Op == AndNot {
			dx, dy = dy, dx
		}
		if dx.Op == And && dy.Op == AndNot && (dx.Args == dy.Args || dx.Args[0] == dy.Args[1] && dx.Args[1] == dy.Args[0]) {
			return dy.Args[0]
		}
	}
	return None
}

// rangeTest turns lo < x && x < hi, for constants lo and hi, into one unsigned comparison.
func (b *Builder) rangeTest(above, below Instr) Value {
	if above.Op != below.Op || above.Op != LtS && above.Op != LtU {
		return None
	}
	if !b.IsConst(above.Args[0]) {
		above, below = below, above
	}
	x := above.Args[1]
	lo, okLo := b.Bits(above.Args[0])
	hi, okHi := b.Bits(below.Args[1])
	if !okLo || !okHi || x != below.Args[0] || below.evalLane(b.Type(x).Elem, [3]Bits{lo, hi}) == 0 {
		return None
	}
	return b.DoConst(LtU, b.DoConst(Sub, x, int64(lo+1)), int64(hi-lo-1))
}

func (b *Builder) simplifyCompare(in *Instr) Value {
	op, x, y := in.Op, in.Args[0], in.Args[1]
	t := b.Type(x)
	if t.Elem.IsFloat() {
		if t.Elem == F64 && b.exactInFloat32(x, 1) && b.exactInFloat32(y, 1) {
			return b.Do(op, b.inFloat32(x), b.inFloat32(y))
		}
		return None
	}
	if holds, known := b.compareRanges(op, x, y); known {
		return b.ConstBits(in.Type, truth(holds))
	}
	_, xConst := b.Bits(x)
	_, yConst := b.Bits(y)
	strict := choose(op == LeS, LtS, LtU)
	dx, dy := *b.At(x), *b.At(y)
	switch {
	// A constant at the end of its range has been decided above, so these cannot wrap.
	case (op == LeS || op == LeU) && yConst:
		return b.Do(strict, x, b.DoConst(Add, y, 1))
	case (op == LeS || op == LeU) && xConst:
		return b.Do(strict, b.DoConst(Sub, x, 1), y)
	case op == LtU && b.Is(x, 0):
		return b.Do(Ne, y, x)
	case op == LtU && b.Is(y, 1):
		return b.DoConst(Eq, x, 0)
	case yConst && dx.Op == Select && b.IsConst(dx.Args[1]) && b.IsConst(dx.Args[2]):
		return b.Do(Select, dx.Args[0], b.Do(op, dx.Args[1], y), b.Do(op, dx.Args[2], y))
	case op == LeU && dy.Op == Add && dy.Args[0] == x && b.Range(x).Min >= 0 && b.Range(dy.Args[1]).Min >= 0:
		return b.ConstBits(in.Type, 1)
	}
	return None
}

func (b *Builder) compareRanges(op Op, x, y Value) (holds, known bool) {
	rx, ry := b.Range(x), b.Range(y)
	switch op {
	case LeS, LeU:
		holds, known = b.compareRanges(opposites[op], y, x)
		return !holds, known
	case LtS:
		return rx.Max < ry.Min, rx.Max < ry.Min || rx.Min >= ry.Max || x == y
	case LtU:
		return rx.UMax < ry.UMin, rx.UMax < ry.UMin || rx.UMin >= ry.UMax || x == y
	}
	both := rx.Intersect(ry)
	return (x == y) == (op == Eq), x == y || both.Min > both.Max || both.UMin > both.UMax
}

// extremes gives, for a comparison, the ops that take the operand on its true and on its false side.
var extremes = [numOps][2]Op{LtS: {MinS, MaxS}, LeS: {MinS, MaxS}, LtU: {MinU, MaxU}, LeU: {MinU, MaxU}, FLt: {FLesser, FGreater}}

func (b *Builder) simplifySelect(in *Instr) Value {
	c, x, y := in.Args[0], in.Args[1], in.Args[2]
	dc, dx, dy := *b.At(c), *b.At(x), *b.At(y)
	if inner, ok := b.NotOf(c); ok {
		return b.Do(Select, inner, y, x)
	}
	switch isBool := in.Type.Elem == Bool; {
	case isBool && (b.Is(x, 1) || x == c):
		return b.Do(Or, c, y)
	case isBool && (b.Is(y, 0) || y == c):
		return b.Do(And, c, x)
	case isBool && b.Is(x, 0):
		return b.Do(AndNot, y, c)
	case isBool && b.Is(y, 1):
		return b.Do(Or, b.Not(c), x)
	case dx.Op == Select && b.Implies(c, dx.Args[0]):
		return b.Do(Select, c, dx.Args[1], y)
	case dy.Op == Select && dy.Args[0] == c:
		return b.Do(Select, c, x, dy.Args[2])
	case dx.Op == Select && dx.Args[2] == y:
		return b.Do(Select, b.Do(And, c, dx.Args[0]), dx.Args[1], y)
	case dx.Op == Select && dx.Args[1] == y:
		return b.Do(Select, b.Do(AndNot, c, dx.Args[0]), dx.Args[2], y)
	case (dc.Op == Eq || dc.Op == Ne) && (dc.Args[0] == x && dc.Args[1] == y || dc.Args[0] == y && dc.Args[1] == x):
		return choose(dc.Op == Eq, y, x)
	case extremes[dc.Op][0] != Invalid:
		if v := b.selectExtreme(dc, x, y); v != None {
			return v
		}
		return b.selectClamp(dc, x, y)
	}
	return None
}

// selectExtreme recognises a minimum, a maximum or a magnitude.
func (b *Builder) selectExtreme(less Instr, x, y Value) Value {
	lo, hi := less.Args[0], less.Args[1]
	// x <= c has become x < c+1, and c <= x has become c-1 < x.
	follows := func(v, w Value) bool {
		c, okV := b.Bits(v)
		d, okW := b.Bits(w)
		return okV && okW && b.Type(v) == b.Type(w) && (c+1)&b.Type(v).Elem.Ones() == d && (less.Op == LtS || less.Op == LtU)
	}
	isLo := func(v Value) bool { return v == lo || follows(lo, v) }
	isHi := func(v Value) bool { return v == hi || follows(v, hi) }
	negates := func(v, w Value) bool { return b.Op(v) == Sub && b.Is(b.Arg(v, 0), 0) && b.Arg(v, 1) == w }
	switch {
	case isLo(x) && isHi(y):
		return b.Do(extremes[less.Op][0], x, y)
	case isHi(x) && isLo(y):
		return b.Do(extremes[less.Op][1], x, y)
	case less.Op == LtS && lo == y && b.Is(hi, 0) && negates(x, y):
		return b.Do(Abs, y)
	case less.Op == LtS && hi == x && (b.Is(lo, 0) || b.Is(lo, -1)) && negates(y, x):
		return b.Do(Abs, x)
	}
	return None
}
