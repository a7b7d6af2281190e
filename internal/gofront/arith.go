package gofront

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// An operator is the op for each class of number.
type operator struct{ signed, unsigned, float ir.Op }

var operators = map[token.Token]operator{
	token.ADD:     {ir.Add, ir.Add, ir.FAdd},
	token.SUB:     {ir.Sub, ir.Sub, ir.FSub},
	token.MUL:     {ir.Mul, ir.Mul, ir.FMul},
	token.QUO:     {ir.DivS, ir.DivU, ir.FDiv},
	token.REM:     {signed: ir.RemS, unsigned: ir.RemU},
	token.AND:     {signed: ir.And, unsigned: ir.And},
	token.OR:      {signed: ir.Or, unsigned: ir.Or},
	token.XOR:     {signed: ir.Xor, unsigned: ir.Xor},
	token.AND_NOT: {signed: ir.AndNot, unsigned: ir.AndNot},
	token.SHL:     {signed: ir.Shl, unsigned: ir.Shl},
	token.SHR:     {signed: ir.ShrS, unsigned: ir.ShrU},
	token.EQL:     {ir.Eq, ir.Eq, ir.FEq},
	token.NEQ:     {ir.Ne, ir.Ne, ir.FNe},
	token.LSS:     {ir.LtS, ir.LtU, ir.FLt},
	token.LEQ:     {ir.LeS, ir.LeU, ir.FLe},
}

var (
	minimum = operator{ir.MinS, ir.MinU, ir.FMin}
	maximum = operator{ir.MaxS, ir.MaxU, ir.FMax}
)

// mirrored gives the comparison that says the same with its operands swapped.
var mirrored = map[token.Token]token.Token{
	token.LSS: token.GTR, token.GTR: token.LSS, token.LEQ: token.GEQ, token.GEQ: token.LEQ, token.NEQ: token.NEQ,
}

func (o operator) of(typ types.Type) ir.Op {
	if !isInteger(typ) {
		return o.float
	}
	return choose(isUnsigned(typ), o.unsigned, o.signed)
}

// apply applies an operator that cannot panic to two integers or floats.
func (t *translator) apply(op token.Token, typ types.Type, x, y ir.Value) ir.Value {
	if op == token.GTR || op == token.GEQ {
		op, x, y = mirrored[op], y, x
	}
	return t.b.Do(operators[op].of(typ), x, y)
}

// operate evaluates the right operand of an operator, and applies it. The left one is a typ.
func (t *translator) operate(site ast.Node, op token.Token, typ types.Type, left value, right ast.Expr) value {
	x := left[0]
	if kindOf(typ) == stringKind {
		t.refuseString(site, choose(op == token.ADD, "join", "compare"))
	}
	if op == token.SHL || op == token.SHR {
		count := t.shiftCount(site, right, elemOf(typ))
		return scalar(t.apply(op, typ, x.x, count))
	}
	y := t.expr(right)[0]
	t.at(site)
	if kindOf(typ) == complexKind {
		return value{t.operateComplex(op, x, y)}
	}
	if (op == token.QUO || op == token.REM) && isInteger(typ) {
		t.checkDivisor(y.x)
	}
	return scalar(t.apply(op, typ, x.x, y.x))
}

func (t *translator) refuseString(site ast.Node, verb string) {
	t.at(site)
	t.refuse("cannot "+verb+" strings in a marked loop", "only their bytes and lengths can be used there", "work on the bytes, one at a time")
}

// shiftCount evaluates a count for shifting an e, as an e.
func (t *translator) shiftCount(site ast.Node, count ast.Expr, e ir.Elem) ir.Value {
	b := t.b
	var n ir.Value
	if t.info().Types[count].Value != nil {
		n = t.index(count).Value
	} else if n = t.expr(count)[0].x; !isUnsigned(t.typeOf(count)) {
		t.at(site)
		t.check(b.Do(ir.LeS, b.Zero(b.Type(n)), n), Trap{Kind: TrapShift}, t.resize(n, false, ir.I64), ir.None)
	}
	t.at(site)
	if !b.Range(n).FitsUnsigned(e) {
		n = b.DoConst(ir.MinU, n, int64(e.Bits()))
	}
	return b.Resize(ir.ZExt, e, n)
}

func (t *translator) operateComplex(op token.Token, x, y cell) cell {
	b := t.b
	switch op {
	case token.QUO:
		t.refuse("cannot divide complex numbers in a marked loop", "Go does that with a call into its runtime",
			"multiply by the conjugate, and divide each part by the squared magnitude")
	case token.MUL:
		// Go multiplies in float64 whatever the width.
		e := b.Type(x.x).Elem
		product := func(p, q ir.Value) ir.Value {
			return b.Do(ir.FMul, b.Convert(ir.FConv, ir.F64, p), b.Convert(ir.FConv, ir.F64, q))
		}
		return cell{
			x:    b.Convert(ir.FConv, e, b.Do(ir.FSub, product(x.x, y.x), product(x.imag, y.imag))),
			imag: b.Convert(ir.FConv, e, b.Do(ir.FAdd, product(x.x, y.imag), product(x.imag, y.x))),
		}
	}
	return cell{x: b.Do(operators[op].float, x.x, y.x), imag: b.Do(operators[op].float, x.imag, y.imag)}
}

// equalTo evaluates e, and returns whether x, a typ, equals it.
func (t *translator) equalTo(x value, typ types.Type, e ast.Expr) ir.Value {
	y := t.valueAs(e, typ)
	t.at(e)
	return t.equal(e, typ, x, y)
}

func (t *translator) equal(site ast.Expr, typ types.Type, x, y value) ir.Value {
	b := t.b
	all := b.Bool(true)
	for i, l := range t.leaves(typ) {
		all = b.Do(ir.And, all, t.equalLeaf(site, l, x[i], y[i]))
	}
	return all
}

func (t *translator) equalLeaf(site ast.Expr, l leaf, x, y cell) ir.Value {
	b := t.b
	switch l.kind {
	case scalarKind:
		if elemOf(l.typ) == ir.Bool {
			return b.Not(b.Do(ir.Xor, x.x, y.x))
		}
		return t.apply(token.EQL, l.typ, x.x, y.x)
	case complexKind:
		return b.Do(ir.And, b.Do(ir.FEq, x.x, y.x), b.Do(ir.FEq, x.imag, y.imag))
	case bulkKind:
		xs, ys := t.inMemory(t.temporary(l.typ, value{x})), t.inMemory(t.temporary(l.typ, value{y}))
		same := b.NewVar("", b.Bool(true))
		t.eachElement(l.typ, func(at func(*ref) place) {
			b.Set(same, b.Do(ir.And, b.Get(same), t.equal(site, elemType(l.typ), t.load(at(xs.mem)), t.load(at(ys.mem)))))
		})
		return b.Get(same)
	case stringKind:
		if !b.Is(x.ref.len, 0) && !b.Is(y.ref.len, 0) {
			t.refuseString(site, "compare")
		}
		return b.Do(ir.Eq, x.ref.len, y.ref.len)
	case pointerKind, sliceKind:
		return t.sameAddress(x.ref, y.ref)
	}
	t.requireUsable(site, l.typ)
	return ir.None
}

func (t *translator) sameAddress(p, q *ref) ir.Value {
	b := t.b
	if b.IsConst(p.root) {
		p, q = q, p
	}
	switch {
	case b.IsConst(q.root) && (p.local != nil || p.nonNil):
		return b.Bool(false)
	case b.IsConst(q.root) && b.IsConst(p.root):
		return b.Bool(true)
	case b.IsConst(q.root):
		return b.Do(ir.IsNil, p.root)
	}
	t.requireAddress(p.local)
	t.requireAddress(q.local)
	return b.Do(ir.Eq, b.Do(ir.PtrDiff, p.root, q.root), b.Do(ir.Sub, q.offset, p.offset))
}

// An extension is a narrow integer and how it is read.
type extension struct {
	x        ir.Value
	unsigned bool
}

// resize converts an integer. A loop's counter cannot wrap, so it widens to what it was narrowed from.
func (t *translator) resize(x ir.Value, unsigned bool, to ir.Elem) ir.Value {
	if wide, ok := t.widened[extension{x, unsigned}]; ok && to.Bits() > t.b.Type(x).Elem.Bits() {
		x = wide
	}
	return t.b.Resize(choose(unsigned, ir.ZExt, ir.SExt), to, x)
}

func (t *translator) conversion(e *ast.CallExpr) value {
	b, to := t.b, t.typeOf(e)
	val := t.valueAs(e.Args[0], to)
	if t.info().Types[e.Args[0]].IsNil() {
		return val
	}
	from := t.typeOf(e.Args[0])
	t.at(e)
	t.leaves(to)
	switch have, want := kindOf(from), kindOf(to); {
	case have == scalarKind && want == scalarKind:
		return scalar(t.convertNumber(val[0].x, from, to))
	case have == scalarKind && want == complexKind: // a constant, in generic code
		return value{{x: t.convertNumber(val[0].x, from, to), imag: b.Zero(elemOf(to).Scalar())}}
	case have == complexKind && want == complexKind:
		return value{{x: b.Convert(ir.FConv, elemOf(to), val[0].x), imag: b.Convert(ir.FConv, elemOf(to), val[0].imag)}}
	case have == sliceKind && want == pointerKind:
		return value{{ref: t.arrayIn(val[0].ref, elemType(to))}}
	case have == sliceKind && want == bulkKind:
		return t.load(place{typ: to, mem: t.arrayIn(val[0].ref, to)})
	case have != want:
		t.refuseUse(e, "convert "+t.typeName(from)+" to "+t.typeName(to), "that allocates memory")
	}
	return val
}

func (t *translator) convertNumber(x ir.Value, from, to types.Type) ir.Value {
	b, have, want := t.b, elemOf(from), elemOf(to)
	switch {
	case have.IsInt() && want.IsInt():
		return t.resize(x, isUnsigned(from), want)
	case have.IsInt() && have.Bits() < 32:
		return b.Convert(ir.IToF, want, t.resize(x, isUnsigned(from), ir.I32))
	case have.IsInt():
		return b.Convert(choose(isUnsigned(from), ir.UToF, ir.IToF), want, x)
	case !want.IsInt():
		return b.Convert(ir.FConv, want, x)
	}
	// Go leaves the result open if it is out of range.
	truncate := func(e ir.Elem, x ir.Value) ir.Value {
		return b.Emit(ir.Instr{Op: ir.FToI, Type: e.Scalar(), Flags: ir.Fast, Args: [ir.MaxArgs]ir.Value{x}})
	}
	if !isUnsigned(to) || want != ir.I64 {
		fits := want.Bits() < 32 || want == ir.I32 && !isUnsigned(to)
		return b.Convert(ir.Narrow, want, truncate(choose(fits, ir.I32, ir.I64), x))
	}
	half := b.ConstFloat(have.Scalar(), 1<<63)
	upper := b.DoConst(ir.Xor, truncate(ir.I64, t.exactly(ir.FSub, x, half)), -1<<63)
	return b.Do(ir.Select, b.Do(ir.FLt, x, half), truncate(ir.I64, x), upper)
}

// exactly applies a float op that stays as it is even in a fast kernel.
func (t *translator) exactly(op ir.Op, args ...ir.Value) (result ir.Value) {
	t.strictly(func() { result = t.b.Do(op, args...) })
	return result
}

func (t *translator) strictly(emit func()) {
	fast, strict := t.b.Fast, t.strict
	t.b.Fast, t.strict = false, true
	emit()
	t.b.Fast, t.strict = fast, strict
}
