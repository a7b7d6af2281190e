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
	t.refuse("cannot "+verb+" strings in a marked loop", "only their bytes and lengths can be used there",
		"work on the bytes, one at a time")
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
