package ir

// A copy is faithful if, to the simplifier, it looks just as the original did. An instruction whose
// operands all have faithful copies was simplified when it was first made, and no rule need be tried
// again; it only has to be shared. Most passes change little, so that is most instructions.
//
// Taking a copy for faithful when it is not could only miss a simplification.

// A copied is the copy of a value, complemented if it is faithful. Zero is none.
type copied int32

func faithful(v Value) copied { return ^copied(v) }

func (x copied) value() Value { return Value(x ^ x>>31) }

// IsFaithful reports whether the copy of v looks just as v does, and so has its range.
func (c *Copier) IsFaithful(v Value) bool {
	i := uint(v - c.first)
	return i < uint(len(c.copies)) && c.copies[i] < 0
}

// copyPure is copyInstr, in one piece, for the commonest case: a pure instruction with faithful
// operands that is the first to use the latest of them. It reports whether v is one.
func (c *Copier) copyPure(v Value) bool {
	b, copies, from := c.B, c.copies, &c.Src.instrs[v]
	if c.outer != nil || c.Src.verbatim || b.dead {
		return false
	}
	x, y, z := copies[from.Args[0]], copies[from.Args[1]], copies[from.Args[2]]
	if y == 0 {
		y = c.find(from.Args[1])
	}
	if x&y&z >= 0 {
		return false
	}
	f, users, latest := b.Func, b.shared.users, int(^min(x, y, z))
	next := len(f.instrs)
	if latest >= len(users) || users[latest] != None || next == cap(f.instrs) || len(b.top.body) == cap(b.top.body) {
		return false
	}
	users[latest], copies[v], f.instrs = Value(next), faithful(Value(next)), f.instrs[:next+1]
	n := &f.instrs[next]
	*n = *from
	if x < y && n.Op.Commutes() && f.Op(Value(^y)) != Const {
		x, y = y, x
	}
	n.Args[0], n.Args[1], n.Args[2], n.Pos, n.scope = Value(^x), Value(^y), Value(^z), b.Pos, b.top.scope
	if n.bounds != 0 {
		n.bounds = f.addRange(c.Src.ranges[n.bounds])
	}
	f.storage.made.note(&n.Instr)
	b.top.body = append(b.top.body, Value(next))
	return true
}

// copyInstr copies an instruction that is neither a region nor a jump.
func (c *Copier) copyInstr(v Value) {
	b, in, all := c.B, *c.Src.At(v), faithful(None)
	op, args := in.Op, in.Args[:in.Op.Arity()]
	for k, a := range args {
		var x copied
		if i := uint(a - c.first); i < uint(len(c.copies)) {
			x = c.copies[i]
		}
		if x == 0 {
			x = c.find(a)
		}
		args[k], all = x.value(), all&x
	}
	var x Value
	next, looksSame := Value(b.NumValues()), true
	if all < 0 && !c.Src.verbatim && (op.IsPure() || op == Load) {
		if op.Commutes() && in.Args[0] > in.Args[1] && !b.IsConst(in.Args[1]) {
			in.Args[0], in.Args[1] = in.Args[1], in.Args[0]
		}
		x = b.share(&in)
	} else {
		opaque := b.isOpaque(&in)
		x = b.emit(&in)
		looksSame = opaque && b.Op(x) == op && c.looksLike(v, x)
	}
	c.set(v, choose(x >= next && looksSame, faithful(x), copied(x)))
}

// isOpaque reports whether no rule looks behind in, at its operands.
func (b *Builder) isOpaque(in *Instr) bool {
	op := in.Op
	return op == Load || op == Local || in.Type.Elem == F32 && FAdd <= op && op <= FMA ||
		b.Lowered && in.Type.IsVector() && op.IsLanewise() && op != Xor
}

// setJoin is Set for what may be a parameter or result. No rule looks behind those, so a new one is faithful.
func (c *Copier) setJoin(v, to Value) {
	if op := c.B.Op(to); (op == Param || op == Result) && to > c.lastJoin && c.Src.Op(v) == op && c.looksLike(v, to) {
		c.lastJoin = to
		c.set(v, faithful(to))
	} else {
		c.Set(v, to)
	}
}

func (c *Copier) looksLike(v, x Value) bool {
	t := c.Src.Type(v)
	return t == c.B.Type(x) && (!t.Elem.IsInt() || c.Src.Range(v) == c.B.Range(x))
}
