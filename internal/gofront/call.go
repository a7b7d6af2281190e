package gofront

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A callee is the function that a call runs.
type callee struct {
	fn       *types.Func
	typeArgs []types.Type
	receiver value
}

func (f *frame) signature() *types.Signature {
	return f.src.info.Defs[f.decl.Name].Type().(*types.Signature)
}

// call returns the results of a call, one after another.
func (t *translator) call(e *ast.CallExpr) (results value) {
	if t.info().Types[e.Fun].IsType() {
		return t.conversion(e)
	}
	if name := t.builtinName(e); name != "" {
		return t.builtin(e, name)
	}
	var c callee
	var args []value
	t.borrow(e, func() {
		var rest []ast.Expr
		c, rest = t.resolve(e)
		t.requireInlinable(e, c)
		args = t.arguments(e, rest)
	}, func() {
		t.at(e)
		if emit := intrinsicFor(c.fn); emit != nil {
			results = emit(t, slices.Concat(args...))
		} else {
			results = t.inline(e, c, args)
		}
	})
	t.at(e)
	return results
}

// resolve finds the function that e calls, evaluates its receiver, and returns the other arguments.
func (t *translator) resolve(e *ast.CallExpr) (callee, []ast.Expr) {
	info, fun := t.info(), ast.Unparen(e.Fun)
	switch index := fun.(type) {
	case *ast.IndexExpr:
		fun = ast.Unparen(index.X)
	case *ast.IndexListExpr:
		fun = ast.Unparen(index.X)
	}
	id, _ := fun.(*ast.Ident)
	if dot, ok := fun.(*ast.SelectorExpr); ok {
		switch sel := info.Selections[dot]; {
		case sel == nil:
			id = dot.Sel
		case sel.Kind() == types.MethodVal:
			t.hoist(append([]ast.Expr{dot.X}, e.Args...)...)
			return t.method(dot.X, sel.Obj()), e.Args
		case sel.Kind() == types.MethodExpr:
			if _, isTuple := info.TypeOf(e.Args[0]).(*types.Tuple); isTuple {
				t.at(e)
				t.refuse("cannot take a receiver from among a call's results in a marked loop", "", "assign them to variables first")
			}
			t.hoist(e.Args...)
			return t.method(e.Args[0], sel.Obj()), e.Args[1:]
		}
	}
	fn, ok := info.Uses[id].(*types.Func)
	if !ok {
		t.requireUsable(e.Fun, t.typeOf(e.Fun))
	}
	return callee{fn: fn, typeArgs: t.frame.substituteAll(info.Instances[id].TypeArgs)}, e.Args
}

// method looks the method up again, since in generic code only now is the receiver's type known.
func (t *translator) method(x ast.Expr, declared types.Object) callee {
	t.requireUsable(x, t.typeOf(x))
	p := t.place(x)
	obj, path, _ := types.LookupFieldOrMethod(p.typ, true, declared.Pkg(), declared.Name())
	t.at(x)
	p = t.fields(p, path[:len(path)-1])
	t.requireUsable(x, p.typ)
	c := callee{fn: obj.(*types.Func)}
	switch wantsPointer := kindOf(c.fn.Signature().Recv().Type()) == pointerKind; {
	case !wantsPointer:
		c.receiver = t.load(t.through(p))
	case kindOf(p.typ) == pointerKind:
		c.receiver = t.load(p)
	default:
		c.receiver = t.addressOf(p)
	}
	c.typeArgs = slices.Collect(types.Unalias(withoutPointer(p.typ)).(*types.Named).TypeArgs().Types())
	return c
}

// arguments evaluates the arguments of a call, gathering those of a variadic parameter in a slice.
func (t *translator) arguments(e *ast.CallExpr, args []ast.Expr) []value {
	sig := t.info().TypeOf(e.Fun).Underlying().(*types.Signature)
	want := t.typesOf(sig.Params())[len(e.Args)-len(args):]
	if !sig.Variadic() || e.Ellipsis.IsValid() {
		return t.valuesAs(args, want)
	}
	count, fixed := len(args), len(want)-1
	if count == 1 {
		if tuple, ok := t.info().TypeOf(args[0]).(*types.Tuple); ok {
			count = tuple.Len()
		}
	}
	slice := want[fixed]
	values := t.valuesAs(args, append(want[:fixed], slices.Repeat([]types.Type{elemType(slice)}, count-fixed)...))
	if count == fixed {
		return append(values, t.zero(slice))
	}
	array := types.NewArray(elemType(slice), int64(count-fixed))
	rest := t.arrayOf(array, func(yield func(int64, value) bool) {
		for i, val := range values[fixed:] {
			yield(int64(i), val)
		}
	})
	return append(values[:fixed], t.sliceOf("...", array, rest))
}

// requireInlinable refuses a call that can never be inlined, before its arguments give a lesser reason.
func (t *translator) requireInlinable(e *ast.CallExpr, c callee) {
	if intrinsicFor(c.fn) != nil {
		return
	}
	t.at(e)
	what := "cannot call " + types.ExprString(e.Fun) + " in a marked loop"
	if c.fn.Pkg().Path() == "math" {
		t.refuse(what, "weft has no form of it for lanes", "build it from these: "+mathNames())
	}
	sig := c.fn.Signature()
	for _, v := range slices.Concat(slices.Collect(sig.Params().Variables()), slices.Collect(sig.Results().Variables())) {
		typ := v.Type()
		if sig.Variadic() && v == sig.Params().At(sig.Params().Len()-1) {
			typ = elemType(typ)
		}
		if _, generic := types.Unalias(typ).(*types.TypeParam); !generic && kindOf(typ) == opaqueKind {
			t.refuse(what, "it takes or returns a value of type "+t.typeName(typ)+", which only the Go runtime can handle",
				"call it before or after the loop")
		}
	}
}

// declOf returns the source of a callee.
func (t *translator) declOf(e *ast.CallExpr, c callee) (*source, *ast.FuncDecl) {
	what := "cannot call " + types.ExprString(e.Fun) + " in a marked loop"
	src, err := t.pkg.src.loader.sourceOf(c.fn.Pkg().Path())
	if err != nil {
		t.refuse(what, "its source cannot be read: "+err.Error(), "")
	}
	decl := src.funcs[keyOf(c.fn)]
	switch {
	case decl == nil || decl.Body == nil || len(src.errors) > 0:
		t.refuse(what, "it is not written in plain Go", "call it before or after the loop, or write it in Go")
	case !t.sharesFile(src.fileAt(decl.Pos())):
		t.refuse(what, "its file is built only for some systems or tags, and one assembly file serves them all",
			"move it to a file that is built wherever the kernel is, or write a kernel for each build")
	case t.lanes == ir.None && decl.Name.Name != c.fn.Name():
		t.refuse(what, "inlined into a loop's header, it would not run in lanes itself", "call it before the loop")
	}
	for f := t.frame; f != nil; f = f.caller {
		if f.decl == decl {
			t.refuse(what, "it is recursive, and weft inlines every call", "rewrite it as a loop")
		}
	}
	return src, decl
}

func (t *translator) inline(e *ast.CallExpr, c callee, args []value) value {
	t.spend(1)
	for _, arg := range c.typeArgs {
		t.spendOnType(arg)
	}
	f := newFrame(t.declOf(e, c))
	f.caller, f.typeArgs, f.foreign = t.frame, c.typeArgs, t.frame.foreign || f.src != t.pkg.src
	f.mutated = f.findMutated(f.decl.Body)
	t.frame = f
	sig := f.signature()
	if sig.Recv() != nil {
		t.bind(sig.Recv(), c.receiver)
	}
	for i, val := range args {
		t.bind(sig.Params().At(i), val)
	}
	results := t.body(sig)
	t.frame = f.caller
	return results
}

// body translates the function of the current frame, and returns its results.
func (t *translator) body(sig *types.Signature) (results value) {
	f, list := t.frame, t.frame.decl.Body.List
	last := soleReturn(f.decl.Body)
	for v := range sig.Results().Variables() {
		if last == nil || v.Name() != "" {
			f.mutated[v] = true
			t.bind(v, t.zero(f.substitute(v.Type())))
			f.results = append(f.results, f.vars[v])
		}
	}
	if last != nil {
		// With no block and no variables between, the caller knows as much about the results as the callee.
		t.stmts(list[:len(list)-1])
		if t.at(last); !t.b.Reachable() { // so declarations may have been passed over
			for _, typ := range t.typesOf(sig.Results()) {
				results = append(results, t.zero(typ)...)
			}
			return results
		}
		return slices.Concat(t.valuesAs(last.Results, t.typesOf(sig.Results()))...)
	}
	f.returned = t.b.Block()
	t.stmts(list)
	t.b.End()
	for _, v := range f.results {
		results = append(results, t.load(v.place())...)
	}
	return results
}

// soleReturn returns the last statement of body if it returns values and no other statement returns.
func soleReturn(body *ast.BlockStmt) *ast.ReturnStmt {
	for n := range ast.Preorder(body) {
		if s, ok := n.(*ast.ReturnStmt); ok {
			return choose(n == body.List[len(body.List)-1] && len(s.Results) > 0, s, nil)
		}
	}
	return nil
}
