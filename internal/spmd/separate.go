package spmd

import (
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Separate gives each Attempt a single continue, and each variable that is only ever combined with
// other values by one associative op the form p op x, where x does not depend on p:
//
//	if c { s = s + a } else { s = s - b + 1 }  =>  s + (if c { a } else { 1 - b })
//
// Branches, inner loops and inlined helpers make no difference, since only the flow of values is
// followed. An integer sum may also be read on the way; Widen then gives each lane its own total.
//
// A variable that can change only once, but that steers the loop, is assumed not to: the Attempt
// gives up where it does, and is retried a little further on.
func Separate(f *ir.Func) *ir.Func {
	if !anyLoop(f, ir.Attempt, func(loop ir.Value) bool {
		r := f.Region(loop)
		return carries(f, loop) || !slices.Equal(r.Jumps, r.Body[len(r.Body)-1:])
	}) {
		return f
	}
	return rewriteLoops(f, ir.Attempt, func(c *ir.Copier, l *loop) {
		b, region := c.B, l.reopen(c)
		carried := c.GetAll(l.carried)
		sums, latched := make([]*separation, len(carried)), make([]bool, len(carried))
		for i, p := range l.carried {
			if r, ok := l.reductionOf(p); ok {
				sums[i] = &separation{r, l.newShadow(b, r.chain, neutral(b, r.op, f.Type(p)), c.Get), b.NewVar("", carried[i])}
			} else if latched[i] = l.isLatch(p); latched[i] {
				c.Set(p, c.Get(l.first[i]))
			}
		}
		c.Hook = func(c *ir.Copier, v ir.Value) bool {
			for i, s := range sums {
				if s != nil {
					s.follow(c, v, i)
				}
			}
			return false
		}
		next := c.BodyAsBlock(l.region)
		for i := range next {
			if s := sums[i]; s != nil {
				b.Pos = f.At(s.at).Pos
				next[i] = b.Emit(ir.Instr{Op: s.op, Flags: f.At(s.at).Flags, Args: [ir.MaxArgs]ir.Value{carried[i], b.Get(s.total)}})
			} else if latched[i] {
				b.Do(ir.Require, b.Not(differ(b, next[i], c.Get(l.first[i]))))
				next[i] = carried[i]
			}
		}
		b.Continue(region, next...)
		l.close(c)
	})
}

// families gives the op by which each op that may update a reduction combines its parts.
var families = map[ir.Op]ir.Op{
	ir.Add: ir.Add, ir.Sub: ir.Add, ir.Mul: ir.Mul, ir.Shl: ir.Mul,
	ir.And: ir.And, ir.AndNot: ir.And, ir.Or: ir.Or, ir.Xor: ir.Xor,
	ir.MinS: ir.MinS, ir.MinU: ir.MinU, ir.MaxS: ir.MaxS, ir.MaxU: ir.MaxU,
	ir.FAdd: ir.FAdd, ir.FSub: ir.FAdd, ir.FMA: ir.FAdd, ir.FMul: ir.FMul, ir.FMin: ir.FMin, ir.FMax: ir.FMax,
}

// neutral returns the t that op leaves its other operand alone with.
func neutral(b *ir.Builder, op ir.Op, t ir.Type) ir.Value {
	switch op {
	case ir.Mul:
		return b.Const(t, 1)
	case ir.And, ir.MinU:
		return b.Const(t, -1)
	case ir.MinS:
		return b.ConstBits(t, t.Elem.SignBit()-1)
	case ir.MaxS, ir.FAdd:
		return b.ConstBits(t, t.Elem.SignBit())
	case ir.FMul:
		return b.ConstFloat(t, 1)
	case ir.FMin, ir.FMax:
		return b.ConstFloat(t, math.Inf(choose(op == ir.FMin, 1, -1)))
	}
	return b.Zero(t)
}

// absorbs reports whether op gives the constant c whatever it combines c with.
func absorbs(f *ir.Func, op ir.Op, c ir.Value) bool {
	sign := int64(f.Type(c).Elem.SignBit())
	x, ok := map[ir.Op]int64{ir.Mul: 0, ir.And: 0, ir.MinU: 0, ir.Or: -1, ir.MaxU: -1, ir.MinS: sign, ir.MaxS: sign - 1}[op]
	return ok && f.Is(c, x)
}

// update returns the family of v, and which of its operands is a version of the variable that tainted
// flows from. The family is Invalid unless there is just one, in a place that associates.
func (l *loop) update(v ir.Value, tainted set) (family ir.Op, operand int) {
	args, op := l.f.Args(v), l.f.Op(v)
	i := slices.IndexFunc(args, func(a ir.Value) bool { return tainted[a] })
	switch {
	case i < 0 || tainted.hasAny(args[i+1:]...):
	case op == ir.Sub && i == 1 && l.f.Is(args[0], 0): // how the builder multiplies by -1
		return ir.Mul, i
	case op == ir.FMA && i == 2, op != ir.FMA && (i == 0 || op.Commutes()):
		return families[op], i
	}
	return ir.Invalid, 0
}

// mayRegroup reports whether v, of the given family, may be done in another order.
func (l *loop) mayRegroup(v ir.Value, family ir.Op) bool {
	return family.Associates() || family != ir.Invalid && l.f.At(v).Flags&ir.Fast != 0
}

// A reduction is a variable that is only ever combined with other values by one op.
type reduction struct {
	chain
	op ir.Op
	at ir.Value // one of the updates
}

func (l *loop) isReduction(p ir.Value) bool {
	_, ok := l.reductionOf(p)
	return ok
}

func (l *loop) reductionOf(p ir.Value) (r reduction, ok bool) {
	f, tainted := l.f, l.closure(l.flowsTo, p)
	r.chain = chain{p, l.newSet()}
	r.has[p] = true
	isA := func(op ir.Op, at ir.Value) bool {
		if r.op == ir.Invalid {
			r.op, r.at = op, at
		}
		return r.op == op
	}
	var constants []ir.Value
	var follow func(v ir.Value) bool
	all := func(vs []ir.Value) bool { return !slices.ContainsFunc(vs, func(v ir.Value) bool { return !follow(v) }) }
	follow = func(v ir.Value) bool {
		op := f.Op(v)
		switch {
		case r.has[v]:
			return true
		case op == ir.Const:
			constants = append(constants, v)
			return f.Type(v).Elem != ir.Bool || isA(choose(f.Is(v, 1), ir.Or, ir.And), l.region)
		case !tainted[v] && !l.isJoin(v) && (op != ir.Select || l.order[v] == 0):
			return false
		}
		r.has[v] = true
		switch {
		case l.isJoin(v):
			return len(f.Incoming(v)) > 0 && all(l.inputs(v))
		case op == ir.Select:
			return all(f.Args(v)[1:])
		}
		family, i := l.update(v, tainted)
		return l.mayRegroup(v, family) && isA(family, v) && follow(f.Arg(v, i))
	}
	// Setting a flag is or-ing it with true, and the builder folds other ops to constants likewise.
	if !all(f.Incoming(p)[1:]) || r.op == ir.Invalid ||
		slices.ContainsFunc(constants, func(c ir.Value) bool { return !absorbs(f, r.op, c) }) {
		return r, false
	}
	return r, r.op == ir.Add || len(l.outsideReaders(r.chain)) == 0 && !l.handsOver(r.chain)
}

// outsideReaders returns what reads a version of a variable other than to make the next.
func (l *loop) outsideReaders(ch chain) (readers []ir.Value) {
	for _, v := range append([]ir.Value{ch.param}, l.values...) {
		if !ch.has[v] {
			continue
		}
		for _, r := range l.readers(v) {
			if (!ch.has[r] || l.f.Op(r) == ir.Select && l.f.Arg(r, 0) == v) && !slices.Contains(readers, r) {
				readers = append(readers, r)
			}
		}
	}
	return readers
}

// handsOver reports whether a version of a variable becomes another variable's next value.
func (l *loop) handsOver(ch chain) bool {
	return slices.ContainsFunc(l.carried, func(q ir.Value) bool { return q != ch.param && ch.has.hasAny(l.f.Incoming(q)[1:]...) })
}

// A separation shadows a reduction with what the iteration has contributed so far.
type separation struct {
	reduction
	shadow *shadow
	total  ir.Var
}

// follow is called before v is copied; the reduction is in the given slot of the loop's parameters.
func (s *separation) follow(c *ir.Copier, v ir.Value, slot int) {
	f, sh := c.Src, s.shadow
	sh.before(v, always)
	switch {
	case f.Op(v) == ir.Continue && f.Target(v) == sh.l.region:
		c.B.Set(s.total, sh.of(f.Args(v)[slot]))
	case s.has[v]:
		in := c.Mapped(v)
		for i, a := range f.Args(v) {
			if s.has[a] && (in.Op != ir.Select || i > 0) {
				in.Args[i] = sh.of(a)
			}
		}
		if in.Op == ir.FMA && f.Type(v).Elem.SignBit() == bitsOf(c.B, in.Args[2]) {
			in.Op, in.Args[2] = ir.FMul, ir.None // which leaves the sum free to fuse with it again
		}
		sh.values[v] = c.B.Emit(in)
	}
}

func bitsOf(b *ir.Builder, v ir.Value) ir.Bits {
	x, ok := b.Bits(v)
	return choose(ok, x, 0)
}
