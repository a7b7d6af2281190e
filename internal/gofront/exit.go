package gofront

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
)

// A jump out of a unit becomes a number among its results, and the Go around the call then makes the jump.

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
