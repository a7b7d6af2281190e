package gofront

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// This file answers, from syntax alone, how code uses its variables.

func isGlobal(v *types.Var) bool { return v.Pkg() != nil && v.Parent() == v.Pkg().Scope() }

// mentioned returns the variables that n uses, in order, with repeats.
func (f *frame) mentioned(n ast.Node) (vars []*types.Var) {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok {
			if v, ok := f.src.info.Uses[id].(*types.Var); ok && !v.IsField() {
				vars = append(vars, v)
			}
		}
	}
	return vars
}

// holder returns the variable that e is a part of, with no pointer or slice in between, or nil.
func (f *frame) holder(e ast.Expr) *types.Var {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		v, _ := f.src.info.Uses[e].(*types.Var)
		return v
	case *ast.SelectorExpr:
		if sel := f.src.info.Selections[e]; sel != nil && !sel.Indirect() {
			return f.holder(e.X)
		}
	case *ast.IndexExpr:
		if kindOf(f.typeOf(e.X)) == bulkKind {
			return f.holder(e.X)
		}
	}
	return nil
}

// addressedBy returns the variable whose address n itself takes, openly or not, or nil.
func (f *frame) addressedBy(n ast.Node) *types.Var {
	switch n := n.(type) {
	case *ast.UnaryExpr:
		if n.Op == token.AND {
			return f.holder(n.X)
		}
	case *ast.SliceExpr:
		if kindOf(f.typeOf(n.X)) == bulkKind {
			return f.holder(n.X)
		}
	case *ast.SelectorExpr:
		sel := f.src.info.Selections[n]
		if sel != nil && sel.Kind() == types.MethodVal && kindOf(f.typeOf(n.X)) != pointerKind &&
			kindOf(sel.Obj().(*types.Func).Signature().Recv().Type()) == pointerKind {
			return f.holder(n.X)
		}
	}
	return nil
}

// findMutated returns the variables that the nodes assign after declaring them, or take the address of.
func (f *frame) findMutated(nodes ...ast.Node) map[*types.Var]bool {
	mutated := map[*types.Var]bool{}
	for _, root := range nodes {
		if e, ok := root.(ast.Expr); ok && f.holder(e) != nil {
			mutated[f.holder(e)] = true // on its own, it is the key or value of a range loop
		}
		for n := range ast.Preorder(root) {
			var assigned []ast.Expr
			switch n := n.(type) {
			case *ast.AssignStmt:
				assigned = n.Lhs
			case *ast.IncDecStmt:
				assigned = []ast.Expr{n.X}
			case *ast.RangeStmt:
				assigned = []ast.Expr{n.Key, n.Value}
			}
			for _, e := range assigned {
				mutated[f.holder(e)] = true
			}
			mutated[f.addressedBy(n)] = true
		}
	}
	return mutated
}

// findShared returns the variables of decl whose address is taken by code that stays Go, and those
// that function literals capture.
func (f *frame) findShared(decl *ast.FuncDecl, inUnit func(token.Pos) bool) (addressed, captured map[*types.Var]bool) {
	addressed, captured = map[*types.Var]bool{}, map[*types.Var]bool{}
	ast.PreorderStack(decl, nil, func(n ast.Node, stack []ast.Node) bool {
		if v := f.addressedBy(n); v != nil && (!inUnit(n.Pos()) || slices.ContainsFunc(stack, isReturn)) {
			addressed[v] = true
		}
		if lit, ok := n.(*ast.FuncLit); ok {
			for _, v := range f.mentioned(lit) {
				captured[v] = captured[v] || !contains(lit, v.Pos())
			}
		}
		return true
	})
	return addressed, captured
}

func isReturn(n ast.Node) bool {
	_, ok := n.(*ast.ReturnStmt)
	return ok
}
