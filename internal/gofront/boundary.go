package gofront

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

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

// findExits lists the statements that leave the unit, and declares what they take with them.
func (t *translator) findExits() {
	u, info := t.unit, t.info()
	t.exitOf, t.carriers = map[ast.Stmt]int{}, map[*types.Var]*variable{}
	t.exitCode = t.b.NewVar("", t.b.I64(0))
	ast.Inspect(u.Loop, func(n ast.Node) bool {
		switch s := n.(type) {
		case *ast.FuncLit:
			return false
		case *ast.ReturnStmt:
			t.addReturn(s)
		case *ast.BranchStmt:
			if s.Label == nil {
				break
			}
			label := info.Uses[s.Label].Pos()
			if !contains(u.Loop, label) && (s.Tok == token.GOTO || u.Label == nil || u.Label.Pos() != label) {
				t.exitOf[s], u.Exits = len(u.Exits), append(u.Exits, Exit{Stmt: s})
			}
		}
		return true
	})
}

// addReturn has the unit compute the results of a return if they are plain numbers. Errors, slices
// and the like are left to Go, which runs the statement itself.
func (t *translator) addReturn(s *ast.ReturnStmt) {
	u := t.unit
	results := slices.Collect(t.signature.Results().Variables())
	exit := Exit{Stmt: s, Computed: len(s.Results) > 0 && !slices.ContainsFunc(results, func(v *types.Var) bool { return !t.canCarry(v) })}
	if shared := slices.IndexFunc(u.Exits, func(e Exit) bool { return e.Computed }); exit.Computed && shared >= 0 {
		t.exitOf[s] = shared
		return
	}
	if exit.Computed {
		for i, r := range results {
			exit.Vars = append(exit.Vars, types.NewVar(token.NoPos, r.Pkg(), "result"+strconv.Itoa(i), r.Type()))
		}
	} else {
		exit.Vars = t.returnedLocals(s)
	}
	for _, v := range exit.Vars {
		if t.carriers[v] == nil {
			t.carriers[v] = t.declare(v.Name(), v.Type(), token.NoPos, t.zero(v.Type()), true)
		}
	}
	t.exitOf[s], u.Exits = len(u.Exits), append(u.Exits, exit)
}

// returnedLocals returns the loop's own variables that a return mentions.
func (t *translator) returnedLocals(s *ast.ReturnStmt) (vars []*types.Var) {
	loop := t.unit.Loop
	for n := range ast.Preorder(s) {
		id, _ := n.(*ast.Ident)
		obj := t.info().Uses[id]
		if obj == nil || obj.Parent() == nil || !contains(loop, obj.Pos()) || contains(s, obj.Pos()) {
			continue
		}
		v, ok := obj.(*types.Var)
		if !ok || !t.canCarry(v) {
			t.at(id)
			t.refuse("cannot take "+id.Name+" out of a marked loop", "only numbers, and small structs and arrays of them, can leave it",
				"save the index and break, then return after the loop")
		}
		if !slices.Contains(vars, v) {
			vars = append(vars, v)
		}
	}
	return vars
}

// canCarry reports whether Go can declare v and fill it from results.
func (t *translator) canCarry(v *types.Var) bool {
	return t.canSpell(v.Type(), false) && !slices.ContainsFunc(t.leaves(v.Type()), func(l leaf) bool {
		return !l.kind.isNumber() || l.hidden || !t.canSpell(l.typ, false)
	})
}

// exit leaves the unit by one of its exits.
func (t *translator) exit(s ast.Stmt) {
	e := t.unit.Exits[t.exitOf[s]]
	var values []value
	if e.Computed {
		values = t.valuesAs(s.(*ast.ReturnStmt).Results, t.typesOf(t.signature.Results()))
	} else {
		for _, v := range e.Vars {
			values = append(values, t.load(t.variable(v).place()))
		}
	}
	t.at(s)
	for i, v := range e.Vars {
		t.store(t.carriers[v].place(), values[i])
	}
	t.b.Set(t.exitCode, t.b.I64(int64(t.exitOf[s]+1)))
	t.b.Break(t.left)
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
