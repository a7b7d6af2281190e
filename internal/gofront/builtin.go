package gofront

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// builtinName returns the name of the built-in function that e calls, if it calls one.
func (t *translator) builtinName(e *ast.CallExpr) string {
	fun := ast.Unparen(e.Fun)
	if dot, ok := fun.(*ast.SelectorExpr); ok {
		fun = dot.Sel
	}
	id, _ := fun.(*ast.Ident)
	if b, ok := t.info().Uses[id].(*types.Builtin); ok {
		return b.Name()
	}
	return ""
}

func (t *translator) builtin(e *ast.CallExpr, name string) value {
	b := t.b
	t.at(e)
	switch name {
	case "panic":
		t.panicUnless(b.Bool(false), e)
		return nil
	case "len", "cap":
		return scalar(t.length(e.Args[0], name == "cap"))
	case "Sizeof": // which is not constant in generic code
		t.leaves(t.typeOf(e.Args[0]))
		return scalar(b.I64(sizes.Sizeof(t.typeOf(e.Args[0]))))
	case "min", "max", "real", "imag", "complex":
	case "append":
		t.refuse("cannot append in a marked loop", "it may have to allocate",
			"make the slice long enough first, then write out[n] = v; n++")
	case "copy", "clear":
		t.refuse("cannot call "+name+" in a marked loop", "that needs the Go runtime", "write it as a loop over the elements")
	case "make", "new":
		t.refuseUse(e, "call "+name, "that allocates memory")
	default:
		t.refuseUse(e, "call "+types.ExprString(e.Fun), "lanes have no form of it")
	}
	t.hoist(e.Args...)
	var args value
	for _, arg := range e.Args {
		args = append(args, t.expr(arg)...)
	}
	t.at(e)
	switch name {
	case "real":
		return scalar(args[0].x)
	case "imag":
		return scalar(args[0].imag)
	case "complex":
		return value{{x: args[0].x, imag: args[1].x}}
	}
	typ, x := t.typeOf(e), args[0].x
	if kindOf(typ) == stringKind {
		t.refuseString(e, "compare")
	}
	for _, arg := range args[1:] {
		x = b.Do(choose(name == "min", minimum, maximum).of(typ), x, arg.x)
	}
	return scalar(x)
}

// length returns the length or capacity of e. An array's is known without a look at it.
func (t *translator) length(e ast.Expr, capacity bool) ir.Value {
	array := arrayOf(t.typeOf(e))
	if array == nil {
		r := t.evaluate(e)[0].ref
		return choose(capacity, r.cap, r.len)
	}
	if t.hasCall(e) {
		t.hoist(e)
		if star, ok := ast.Unparen(e).(*ast.StarExpr); ok {
			e = star.X
		}
		t.place(e)
	}
	return t.b.I64(array.Len())
}

// hasCall reports whether e calls a function or receives from a channel, so that len must evaluate it.
func (t *translator) hasCall(e ast.Expr) bool {
	for n := range ast.Preorder(e) {
		switch n := n.(type) {
		case *ast.CallExpr:
			if info := t.info(); info.Types[n].Value == nil && !info.Types[n.Fun].IsType() {
				return true
			}
		case *ast.UnaryExpr:
			if n.Op == token.ARROW {
				return true
			}
		}
	}
	return false
}

// panicUnless makes the call to panic if ok is false.
func (t *translator) panicUnless(ok ir.Value, call *ast.CallExpr) {
	t.at(call)
	arg := call.Args[0]
	c, typ := t.info().Types[arg].Value, t.typeOf(arg)
	if c == nil {
		t.refuse("cannot panic with "+types.ExprString(arg)+" in a marked loop", "only a constant can be given to panic there",
			"panic with a constant, or break out of the loop and panic after it")
	}
	if !t.canSpell(typ, true) {
		t.refuse("cannot panic with a "+t.typeName(typ)+" in a marked loop", "generated code cannot name that type",
			"use a string, or a type that this package declares at its top level")
	}
	t.requirePortableConstants(t.info(), arg)
	t.check(ok, Trap{Kind: TrapPanic, Type: typ, Value: c}, ir.None, ir.None)
}
