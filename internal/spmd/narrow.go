package spmd

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Narrow moves the varying integer arithmetic of each Attempt into the smallest element that gives
// the same answer. Half the width is twice the lanes in a register.
//
//	narrow i8 (add (zext i32 x), (zext i32 y))  =>  add x, y
//
// A backward walk finds how many low bits of each value anything reads. Add, sub, mul and the
// bitwise ops carry only upward, so they may shrink to those bits, or to what their own range needs.
// Right shifts, divisions and comparisons look at high bits, so they shrink only as far as their
// operands' ranges allow. Changing width costs shuffles, so ops that feed each other all take the
// widest width that one of them needs, and none goes below that of the vectors that it starts from.
func Narrow(f *ir.Func) *ir.Func {
	if !anyAttempted(f, func(v ir.Value) bool {
		return f.Op(v).IsLanewise() && (f.Type(v).Elem.IsInt() || f.Type(f.Arg(v, 0)).Elem.IsInt())
	}) {
		return f
	}
	return rewriteLoops(f, ir.Attempt, func(c *ir.Copier, l *loop) {
		n := &narrowing{
			loop: l, shapes: shape.OfLoop(f, l.region), read: ir.Table[int](f), width: ir.Table[int](f), floor: ir.Table[int](f),
		}
		n.findKept()
		for n.measure(); n.level(); {
			n.measure()
		}
		l.reopen(c)
		c.Hook = n.copy
		c.Body(l.body)
		l.close(c)
	})
}

type narrowing struct {
	*loop
	shapes *shape.Shapes
	read   []int // how many low bits of each value are read
	width  []int // what each op computes in; 0 if it stays as it is
	floor  []int

	kept set
}

// findKept marks what Widen has to recognise: the updates of carried values, quotient and cyclic indexes, and
// the sums that make indexes into buffers that are written, whose terms tell it which iterations can collide.
func (n *narrowing) findKept() {
	var indexes []ir.Value
	stores := n.storesByRoot()
	for _, v := range n.instrs {
		if n.f.Op(v).IsMemory() && stores[n.root(v)] != nil {
			indexes = append(indexes, n.f.Arg(v, ir.ArgIndex))
		}
	}
	n.kept = n.newSet()
	n.closure(func(v ir.Value) []ir.Value {
		if _, n.kept[v] = n.expand(v); n.kept[v] {
			return n.f.Args(v)
		}
		return nil
	}, indexes...)
	n.kept.addAll(n.updates())
	for _, index := range n.indexes() {
		_, isCyclic := n.asCyclic(n.shapes, index)
		if _, ok := n.asQuotient(n.shapes, index); ok || isCyclic {
			n.kept.addAll(n.closure(n.inputs, index))
			n.kept.add(slices.DeleteFunc(n.readers(index), func(r ir.Value) bool { return !n.f.Op(r).IsCompare() })...)
		}
	}
}

// updates returns what lies between a carried value and its next.
func (l *loop) updates() set {
	between := l.newSet()
	for slot, p := range l.carried {
		flows, sources := l.closure(l.flowsTo, p), l.closure(l.inputs, l.next()[slot])
		for _, v := range l.instrs {
			between[v] = between[v] || flows[v] && sources[v]
		}
	}
	return between
}

// An exactOp needs the whole of its operands. It has a form for each way in which they may fit.
type exactOp struct{ unsigned, signed ir.Op }

// exactOps gives the forms of ops on values that fit a narrower element as unsigned, and as signed.
// Sign extension keeps the unsigned order, so some unsigned ops work on either.
var exactOps = map[ir.Op]exactOp{
	ir.ShrU: {ir.ShrU, ir.Invalid}, ir.ShrS: {ir.ShrU, ir.ShrS},
	ir.DivU: {ir.DivU, ir.Invalid}, ir.DivS: {ir.DivU, ir.DivS}, ir.RemU: {ir.RemU, ir.Invalid}, ir.RemS: {ir.RemU, ir.RemS},
	ir.MinU: {ir.MinU, ir.MinU}, ir.MinS: {ir.MinU, ir.MinS}, ir.MaxU: {ir.MaxU, ir.MaxU}, ir.MaxS: {ir.MaxU, ir.MaxS},
	ir.Abs: {ir.Invalid, ir.Abs}, ir.PopCount: {ir.PopCount, ir.Invalid},
	ir.Eq: {ir.Eq, ir.Eq}, ir.Ne: {ir.Ne, ir.Ne},
	ir.LtU: {ir.LtU, ir.LtU}, ir.LtS: {ir.LtU, ir.LtS}, ir.LeU: {ir.LeU, ir.LeU}, ir.LeS: {ir.LeU, ir.LeS},
}

func carriesUpward(op ir.Op) bool {
	return ir.Add <= op && op <= ir.Mul || ir.And <= op && op <= ir.Shl || op == ir.Select
}

// operands returns those that have the width that v computes in.
func (n *narrowing) operands(v ir.Value) []ir.Value {
	return n.f.Args(v)[choose(n.f.Op(v) == ir.Select, 1, 0):]
}

func (n *narrowing) bits(v ir.Value) int { return n.f.Type(v).Elem.Bits() }

// exactForm returns the op that does what v does in an element, or Invalid.
func (n *narrowing) exactForm(v ir.Value, e ir.Elem) ir.Op {
	forms, values := exactOps[n.f.Op(v)], n.f.Args(v)
	switch op := n.f.Op(v); {
	case op.IsShift() && n.countFits(v, e):
		values = []ir.Value{values[0], v}
	case !op.IsCompare():
		values = append(slices.Clone(values), v)
	}
	allFit := func(fits func(ir.Range, ir.Elem) bool) bool {
		return !slices.ContainsFunc(values, func(x ir.Value) bool { return !fits(n.f.Range(x), e) })
	}
	switch {
	case forms.signed != ir.Invalid && allFit(ir.Range.FitsSigned):
		return forms.signed
	case allFit(ir.Range.FitsUnsigned):
		return forms.unsigned
	}
	return ir.Invalid
}

// countFits reports whether the count of a shift means the same in an element. A negative one is past the width in any.
func (n *narrowing) countFits(v ir.Value, e ir.Elem) bool {
	count := n.f.Range(n.f.Arg(v, 1))
	return count.FitsUnsigned(e) || count.FitsSigned(e)
}

// shiftsWithin reports whether v shifts right, and all that is read of it comes from the bits of an element.
func (n *narrowing) shiftsWithin(v ir.Value, e ir.Elem) bool {
	op, count := n.f.Op(v), n.f.Range(n.f.Arg(v, 1)).UMax
	return (op == ir.ShrU || op == ir.ShrS) && count < 64 && n.read[v]+int(count) <= e.Bits()
}

// canCompute reports whether v gives all that is read of it when it computes in an element.
func (n *narrowing) canCompute(v ir.Value, e ir.Elem) bool {
	f, op, r := n.f, n.f.Op(v), n.f.Range(v)
	switch {
	case op == ir.FToI:
		return e == ir.I32 && n.read[v] <= 32 && f.At(v).Flags&ir.Fast != 0
	case !carriesUpward(op):
		return n.exactForm(v, e) != ir.Invalid || n.shiftsWithin(v, e)
	case op == ir.Shl && !n.countFits(v, e):
		return false
	}
	return n.read[v] <= e.Bits() || r.FitsSigned(e) || r.FitsUnsigned(e)
}

func (n *narrowing) measure() {
	f := n.f
	first, end := f.Extent(n.region)
	clear(n.read[first:end])
	clear(n.width[first:end])
	for _, v := range slices.Backward(n.instrs) {
		op, read := f.Op(v), 64
		if _, exact := exactOps[op]; (exact || carriesUpward(op) || op == ir.FToI) && n.shapes.Varies(v) && !n.kept[v] {
			own := f.Type(choose(op.IsCompare(), f.Arg(v, 0), v)).Elem
			for e := ir.I8; own.IsInt() && e < own && n.width[v] == 0; e++ {
				if e.Bits() >= n.floor[v] && n.canCompute(v, e) {
					n.width[v] = e.Bits()
				}
			}
		}
		if n.width[v] != 0 {
			read = n.width[v]
		} else if op.IsResize() {
			read = min(n.read[v], n.bits(v))
		}
		for i, a := range f.Args(v) {
			n.read[a] = max(n.read[a], read)
			// A constant mask hides the high bits of the other operand.
			if c, ok := f.Bits(f.Arg(v, 1)); ok && op == ir.And && i == 0 && c <= 0xff && len(n.readers(a)) == 1 && f.Op(a) == ir.FToI {
				n.read[a] = 8
			}
		}
	}
}

// level raises the floors of neighbouring ops to a common width, and reports whether any rose.
func (n *narrowing) level() (rose bool) {
	f := n.f
	raise := func(v ir.Value, bits int) {
		if n.width[v] != 0 && n.width[v] < bits {
			n.floor[v], n.width[v], rose = bits, bits, true
		}
	}
	pass := func(v ir.Value) {
		if n.width[v] == 0 {
			return
		}
		if cond := f.Arg(v, 0); f.Op(v) == ir.Select {
			// Between a wide mask and wide readers, a narrow select would only add conversions.
			staysWide := !slices.ContainsFunc(n.flowsTo(v), func(r ir.Value) bool {
				return n.width[r] != 0 || f.Op(r) != ir.Add && f.Op(r) != ir.Sub || n.kept[r]
			})
			raise(v, min(n.maskBits(cond), choose(staysWide, 64, 32)))
		}
		for _, a := range n.operands(v) {
			switch {
			case n.width[a] != 0:
				raise(v, n.width[a])
				if !n.isSummedProduct(v) {
					raise(a, n.width[v])
				}
			case !n.shapes.Varies(a) || f.Op(v) == ir.FToI:
			case f.Op(a).IsExtension():
				source := f.Arg(a, 0)
				raise(v, choose(n.width[source] != 0, n.width[source], n.bits(source)))
			default:
				raise(v, min(n.bits(a), 32))
			}
		}
	}
	for _, v := range n.instrs {
		pass(v)
	}
	for _, v := range slices.Backward(n.instrs) {
		pass(v)
	}
	return rose
}

// isSummedProduct reports whether v is a product that only goes into a sum, which takes its operands in 16 bits.
func (n *narrowing) isSummedProduct(v ir.Value) bool {
	return n.f.Op(v) == ir.Mul && n.width[v] == 32 && !slices.ContainsFunc(n.flowsTo(v), func(r ir.Value) bool { return !n.kept[r] })
}

// maskBits returns the width of the comparison that a condition comes from, or 0.
func (n *narrowing) maskBits(cond ir.Value) int {
	// The mask of a loop is a parameter, and then it is the other operand that tells.
	for n.f.Op(cond).IsBitwise() {
		cond = n.f.Arg(cond, choose(n.isJoin(n.f.Arg(cond, 0)), 1, 0))
	}
	if n.isJoin(cond) {
		return 32
	}
	if !n.f.Op(cond).IsCompare() || !n.shapes.Varies(cond) {
		return 0
	}
	return choose(n.width[cond] != 0, n.width[cond], n.bits(n.f.Arg(cond, 0)))
}

// copy narrows the operands and extends the result; between two narrowed ops the builder cancels those.
func (n *narrowing) copy(c *ir.Copier, v ir.Value) bool {
	if n.width[v] == 0 {
		return false
	}
	b, in, e := c.B, c.Mapped(v), ir.Int(n.width[v])
	var x ir.Value
	if in.Op == ir.FToI {
		x = lowBitsOfFloat(b, in.Args[0], n.read[v])
	} else {
		for i := choose(in.Op == ir.Select, 1, 0); i < in.Op.Arity(); i++ {
			in.Args[i] = b.Convert(ir.Narrow, e, in.Args[i])
		}
		if !carriesUpward(in.Op) {
			in.Op = cmp.Or(n.exactForm(v, e), ir.ShrU)
		}
		x = b.Emit(in)
	}
	if to := n.f.Type(v).Elem; to != ir.Bool {
		x = b.Convert(choose(n.f.Range(v).FitsUnsigned(e), ir.ZExt, ir.SExt), to, x)
	}
	c.Set(v, x)
	return true
}

// lowBitsOfFloat returns an I32 with that many low bits of what x converts to as an I64.
func lowBitsOfFloat(b *ir.Builder, x ir.Value, bits int) ir.Value {
	t := b.Type(x)
	// A float32 beyond an I32 is a multiple of 256, and so is what FToI gives for it.
	if t.Elem == ir.F64 || bits > 8 {
		if t.Elem == ir.F64 {
			x = b.Do(ir.Trunc, x)
		}
		wraps := b.Do(ir.RoundEven, b.Do(ir.FMul, x, b.ConstFloat(t, 0x1p-32)))
		x = b.Do(ir.FMA, wraps, b.ConstFloat(t, -0x1p32), x)
	}
	return b.Convert(ir.FToI, ir.I32, x)
}
