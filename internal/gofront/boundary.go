package gofront

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A boundary is how a unit meets the Go around it.
type boundary struct {
	signature *types.Signature // of the function that the unit is in
	left      ir.Value         // the block that exits leave
	exitCode  ir.Var
	exitOf    map[ast.Stmt]int         // the place of each in Unit.Exits
	carriers  map[*types.Var]*variable // hold the Vars of exits
}

// enter declares the parameters for the variables that the loop mentions, and finds its exits.
func (t *translator) enter(stack []ast.Node) {
	u, f, info := t.unit, t.frame, t.info()
	if lit, ok := enclosingFunc(stack).(*ast.FuncLit); ok {
		t.signature = info.TypeOf(lit).(*types.Signature)
	} else {
		t.signature = info.Defs[t.kernel.Decl.Name].Type().(*types.Signature)
	}
	parts := t.splitHeader()
	f.mutated = f.findMutated(parts...)
	t.findExits()

	inside := func(pos token.Pos) bool {
		return slices.ContainsFunc(parts, func(n ast.Node) bool { return contains(n, pos) })
	}
	for _, part := range parts {
		for _, v := range f.mentioned(part) {
			if !inside(v.Pos()) && !isGlobal(v) && !slices.Contains(u.Free, v) {
				u.Free = append(u.Free, v)
			}
		}
	}
	addressed, captured := f.findShared(t.kernel.Decl, inside)
	for _, v := range u.Free {
		if addressed[v] || captured[v] && f.mutated[v] {
			f.vars[v] = t.byAddress(v, false)
		} else {
			f.vars[v] = t.byValue(v, f.mutated[v] && t.isReadLater(v, stack))
		}
	}
	if u.Ranged != nil {
		f.vars[u.Ranged] = t.byValue(u.Ranged, false)
	}
}

// splitHeader leaves the start of the loop to Go if that is the plan, and returns the other parts.
func (t *translator) splitHeader() []ast.Node {
	u := t.unit
	if !t.planned(leaveHeader, u.Loop.Pos()) {
		return []ast.Node{u.Loop}
	}
	var parts []ast.Node
	switch s := u.Loop.(type) {
	case *ast.ForStmt:
		u.InitInGo, parts = true, []ast.Node{s.Cond, s.Post, s.Body}
	case *ast.RangeStmt:
		u.Ranged = types.NewVar(s.X.Pos(), t.pkg.Types, "ranged", t.typeOf(s.X))
		parts = []ast.Node{s.Key, s.Value, s.Body}
	}
	return slices.DeleteFunc(parts, func(n ast.Node) bool { return n == nil })
}

// isReadLater reports whether Go may read v once the unit has run.
func (t *translator) isReadLater(v *types.Var, stack []ast.Node) bool {
	if v.Kind() == types.ResultVar || slices.ContainsFunc(stack, isLoop) {
		return true
	}
	for _, e := range t.unit.Exits {
		if !e.Computed && slices.Contains(t.frame.mentioned(e.Stmt), v) {
			return true
		}
	}
	for n := range ast.Preorder(t.kernel.Decl) {
		if id, ok := n.(*ast.Ident); ok && id.Pos() >= t.unit.Loop.End() && t.info().Uses[id] == v {
			return true
		}
		if jump, ok := n.(*ast.BranchStmt); ok && jump.Tok == token.GOTO {
			return true
		}
	}
	return false
}

var partSuffixes = [...]string{Real: ".re", Imag: ".im", Len: ".len", Cap: ".cap", Address: ""}

func (t *translator) param(l Leaf, part Part, e ir.Elem, flags ir.Flags) ir.Value {
	t.unit.Inputs = append(t.unit.Inputs, Input{l, part})
	return t.b.Param(l.Var.Name()+l.Path+partSuffixes[part], e.Scalar(), flags)
}

// byAddress passes a pointer to v. It is fixed if nothing changes v while the unit runs.
func (t *translator) byAddress(v *types.Var, fixed bool) *variable {
	r := t.object(v.Name(), t.param(Leaf{Var: v, Type: v.Type()}, Address, ir.Ptr, 0), v.Type())
	r.fixed = fixed
	return &variable{name: v.Name(), typ: v.Type(), mem: r}
}

// byValue passes the leaves of v, which nothing else can reach, unless it needs an address after all.
// If it is kept, the leaves that the loop assigns become results.
func (t *translator) byValue(v *types.Var, kept bool) *variable {
	mutated, ls := t.frame.mutated[v], t.leaves(v.Type())
	outOfReach := func(l leaf) bool { return l.hidden || kept && l.kind.isNumber() && !t.canSpell(l.typ, false) }
	if t.planned(keepInMemory, v.Pos()) || hasArray(v.Type()) || slices.ContainsFunc(ls, outOfReach) {
		return t.byAddress(v, !mutated)
	}
	val := make(value, len(ls))
	for i, l := range ls {
		val[i] = t.assemble(l, v.Name()+l.path, t.b.Bool(true), func(part Part, e ir.Elem, flags ir.Flags) ir.Value {
			return t.param(Leaf{v, l.path, l.typ}, part, e, flags)
		})
	}
	declared := t.declare(v.Name(), v.Type(), v.Pos(), val, mutated)
	declared.kept = kept
	return declared
}

func hasArray(typ types.Type) bool {
	if s, ok := typ.Underlying().(*types.Struct); ok {
		return slices.ContainsFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return hasArray(f.Type()) })
	}
	return kindOf(typ) == bulkKind
}

// global returns a package-level variable.
func (t *translator) global(v *types.Var) *variable {
	key := v.Pkg().Path() + "." + v.Name()
	if t.globals[key] == nil {
		switch t.requirePortable(v); {
		case len(t.leaves(v.Type())) == 0:
			t.globals[key] = &variable{name: v.Name(), typ: v.Type()}
		case t.canName(v):
			t.globals[key] = t.byAddress(v, false)
		default:
			return t.constantTable(v)
		}
	}
	return t.globals[key]
}

// leave returns the results.
func (t *translator) leave() {
	u, b := t.unit, t.b
	var results []ir.Value
	outputs := func(v *types.Var, from *variable) (outs []Output) {
		for _, s := range from.slots {
			if !s.assigned {
				continue
			}
			outs = append(outs, Output{Leaf{v, s.path, s.typ}, len(results)})
			c := t.get(s)
			if !s.kind.isRef() {
				results = append(results, t.pack(s.leaf, c)...)
				continue
			}
			low := b.DoConst(ir.DivU, c.ref.offset, max(sizes.Sizeof(elemType(s.typ)), 1))
			if results = append(results, low, b.Do(ir.Add, low, c.ref.len)); s.kind == sliceKind {
				results = append(results, b.Do(ir.Add, low, c.ref.cap))
			}
		}
		return outs
	}
	for _, v := range u.Free {
		if from := t.frame.vars[v]; from.kept {
			u.Outputs = append(u.Outputs, outputs(v, from)...)
		}
	}
	for i := range u.Exits {
		e := &u.Exits[i]
		for _, v := range e.Vars {
			e.Outputs = append(e.Outputs, outputs(v, t.carriers[v])...)
		}
	}
	if len(u.Exits) > 0 {
		results = append(results, b.Get(t.exitCode))
	}
	b.Results = b.Types(results)
	b.Return(results...)
}
