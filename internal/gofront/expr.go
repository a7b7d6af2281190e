package gofront

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// hoist evaluates the calls, slice expressions and logical operators in es, from left to right, and
// keeps their values for expr. The language leaves open when the other operands are read, and the
// Go compiler reads them afterwards: x + f(&x) sees what f did.
func (t *translator) hoist(es ...ast.Expr) {
	info := t.info()
	for _, e := range es {
		if e == nil {
			continue
		}
		ast.Inspect(e, func(n ast.Node) bool {
			e, ok := n.(ast.Expr)
			if tv := info.Types[e]; !ok || tv.Value != nil || tv.IsType() {
				return false
			}
			switch e := e.(type) {
			case *ast.FuncLit:
				return false
			case *ast.CallExpr:
				if info.Types[e.Fun].IsType() {
					return true
				}
			case *ast.BinaryExpr:
				if e.Op != token.LAND && e.Op != token.LOR {
					return true
				}
			case *ast.SliceExpr:
			default:
				return true
			}
			if _, done := t.frame.ready[e]; !done {
				t.frame.ready[e] = t.expr(e)
			}
			return false
		})
	}
}

// evaluate evaluates an expression that is not part of a larger one.
func (t *translator) evaluate(e ast.Expr) value {
	t.hoist(e)
	return t.expr(e)
}

func (t *translator) condition(e ast.Expr) ir.Value { return t.evaluate(e)[0].x }

func (t *translator) expr(e ast.Expr) value {
	if val, ok := t.frame.ready[e]; ok {
		delete(t.frame.ready, e)
		return val
	}
	t.spend(0) // one expression can be too large
	if c := t.info().Types[e].Value; c != nil {
		t.at(e)
		t.requirePortableConstants(t.info(), e)
		return t.constant(c, t.typeOf(e))
	}
	if call, ok := e.(*ast.CallExpr); ok {
		return t.call(call)
	}
	t.requireUsable(e, t.typeOf(e))
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.expr(e.X)
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
		p := t.place(e)
		t.at(e)
		return t.load(p)
	case *ast.SliceExpr:
		t.hoist(e.X, e.Low, e.High, e.Max)
		return t.slice(e)
	case *ast.CompositeLit:
		return t.composite(e)
	case *ast.UnaryExpr:
		return t.unary(e)
	case *ast.BinaryExpr:
		return t.binary(e)
	}
	t.refuseUse(e, "use a type assertion", "an interface's type is not known until the program runs")
	return nil
}

// requireUsable refuses e if its type is opaque.
func (t *translator) requireUsable(e ast.Expr, typ types.Type) {
	if _, isTuple := typ.(*types.Tuple); isTuple || kindOf(typ) != opaqueKind {
		return
	}
	t.at(e)
	name := types.ExprString(e)
	switch typ.Underlying().(type) {
	case *types.Map:
		t.refuse("cannot use the map "+name+" in a marked loop", "only the Go runtime can reach its elements",
			"use a slice or an array as the table")
	case *types.Chan:
		t.refuse("cannot use the channel "+name+" in a marked loop", "only the Go runtime can operate it",
			"pass the values through a slice")
	case *types.Signature:
		t.refuse("cannot use "+name+" as a function value in a marked loop", "weft must see which function runs",
			"call a declared function by its name")
	case *types.Interface:
		t.refuse("cannot use "+name+" as an interface in a marked loop", "its type is not known until the program runs",
			"use the concrete type")
	}
	t.refuse("cannot use "+name+" in a marked loop", "weft cannot check accesses through an unsafe.Pointer",
		"make a slice from it before the loop")
}

// valueAs evaluates e for assignment to a typ.
func (t *translator) valueAs(e ast.Expr, typ types.Type) value {
	if t.requireUsable(e, typ); t.info().Types[e].IsNil() {
		return t.zero(typ)
	}
	return t.expr(e)
}

// valuesAs evaluates expressions, or one call with several results, for assignment to the given
// types. A nil type takes any value.
func (t *translator) valuesAs(es []ast.Expr, want []types.Type) []value {
	t.hoist(es...)
	values := make([]value, len(want))
	if len(es) == len(want) {
		for i, e := range es {
			if want[i] == nil {
				values[i] = t.expr(e)
			} else {
				values[i] = t.valueAs(e, want[i])
			}
		}
		return values
	}
	all := t.expr(es[0])
	for i, typ := range t.typesOf(t.info().TypeOf(es[0]).(*types.Tuple)) {
		if want[i] != nil {
			t.requireUsable(es[0], want[i])
		}
		n := len(t.leaves(typ))
		values[i], all = all[:n], all[n:]
	}
	return values
}

func (t *translator) typesOf(tuple *types.Tuple) (list []types.Type) {
	for v := range tuple.Variables() {
		list = append(list, t.frame.substitute(v.Type()))
	}
	return list
}

// index evaluates an integer of any type as an I64.
func (t *translator) index(e ast.Expr) index {
	if c := t.info().Types[e].Value; c != nil {
		t.requirePortableConstants(t.info(), e)
		return index{Value: t.b.ConstBits(ir.I64.Scalar(), bitsOf(c, ir.I64))}
	}
	typ := t.typeOf(e)
	x := t.resize(t.expr(e)[0].x, isUnsigned(typ), ir.I64)
	return index{x, isUnsigned(typ) && t.b.Range(x).Min < 0}
}

func (t *translator) unary(e *ast.UnaryExpr) value {
	b := t.b
	switch e.Op {
	case token.AND:
		if lit, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			return t.allocate(lit, t.typeOf(lit), t.composite(lit))
		}
		return t.addressOf(t.place(e.X))
	case token.ARROW:
		t.requireUsable(e.X, t.typeOf(e.X))
	}
	c := t.expr(e.X)[0]
	t.at(e)
	switch {
	case e.Op == token.ADD:
		return value{c}
	case e.Op != token.SUB:
		return scalar(b.Not(c.x))
	case c.imag != ir.None:
		return value{{x: b.Do(ir.FNeg, c.x), imag: b.Do(ir.FNeg, c.imag)}}
	case b.Type(c.x).Elem.IsFloat():
		return scalar(b.Do(ir.FNeg, c.x))
	}
	return scalar(b.Neg(c.x))
}

// allocate returns a pointer to a new variable that has no name.
func (t *translator) allocate(site ast.Expr, typ types.Type, val value) value {
	return t.addressOf(t.declare(types.ExprString(site), typ, site.Pos(), val, true).place())
}

func (t *translator) binary(e *ast.BinaryExpr) value {
	if t.depth++; t.depth > maxOperators {
		t.refuseWhole(fmt.Sprintf("an expression chains more than %d operators", maxOperators))
	}
	defer func() { t.depth-- }()
	switch e.Op {
	case token.LAND, token.LOR:
		return scalar(t.shortCircuit(e.Op, t.condition(e.X), func() ir.Value { return t.condition(e.Y) }))
	case token.EQL, token.NEQ:
		typ := t.typeOf(choose(t.info().Types[e.X].IsNil(), e.Y, e.X))
		x := t.valueAs(e.X, typ)
		equal := t.equalTo(x, typ, e.Y)
		return scalar(choose(e.Op == token.EQL, equal, t.b.Not(equal)))
	}
	return t.operate(e, e.Op, t.typeOf(e.X), t.expr(e.X), e.Y)
}

// shortCircuit returns x && y() or x || y().
func (t *translator) shortCircuit(op token.Token, x ir.Value, y func() ir.Value) ir.Value {
	rest := func() []ir.Value { return []ir.Value{y()} }
	decided := func() []ir.Value { return []ir.Value{t.b.Bool(op == token.LOR)} }
	results := t.b.IfElse(x, 0, choose(op == token.LAND, rest, decided), choose(op == token.LAND, decided, rest))
	if results == nil { // control never gets here
		return x
	}
	return results[0]
}
