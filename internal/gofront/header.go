package gofront

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// A header is that of a loop that counts:
//
//	for ...; counter + lead < bound && also; counter, others = counter + step, ...
type header struct {
	counter *types.Var
	lead    ast.Expr // nil if there is none
	leadOp  token.Token
	test    token.Token
	bound   ast.Expr
	also    []ast.Expr
	step    ast.Expr // nil for 1
	stepOp  token.Token
	others  ast.Stmt
}

// matchHeader returns the header of s if it has that form, and the loop plainly changes none of its parts.
func (t *translator) matchHeader(s *ast.ForStmt) *header {
	if s.Cond == nil || s.Post == nil {
		return nil
	}
	f, conjuncts := t.frame, conjunctsOf(s.Cond)
	test, ok := conjuncts[0].(*ast.BinaryExpr)
	if !ok || mirrored[test.Op] == token.ILLEGAL {
		return nil
	}
	for _, h := range t.steppers(s.Post) {
		h.also = conjuncts[1:]
		if h.lead, h.leadOp, ok = t.offsetFrom(h.counter, test.X); ok {
			h.test, h.bound = test.Op, test.Y
		} else if h.lead, h.leadOp, ok = t.offsetFrom(h.counter, test.Y); ok {
			h.test, h.bound = mirrored[test.Op], test.X
		} else {
			continue
		}
		changed := f.findMutated(s.Body, s.Post)
		// Which fields and elements change is found out while translating.
		changes := func(e ast.Expr) bool {
			return e != nil && slices.ContainsFunc(f.mentioned(e), func(v *types.Var) bool {
				return changed[v] && kindOf(f.substitute(v.Type())) != bulkKind
			})
		}
		if !f.findMutated(s.Body, s.Cond)[h.counter] && !changes(h.lead) && !changes(h.bound) && !changes(h.step) {
			return h
		}
	}
	return nil
}

func conjunctsOf(e ast.Expr) []ast.Expr {
	e = ast.Unparen(e)
	if and, ok := e.(*ast.BinaryExpr); ok && and.Op == token.LAND {
		return append(conjunctsOf(and.X), conjunctsOf(and.Y)...)
	}
	return []ast.Expr{e}
}

// steppers returns a header, filled in as far as post goes, for each variable that post steps.
func (t *translator) steppers(post ast.Stmt) (found []*header) {
	add := func(e ast.Expr, h *header) {
		if h.counter = t.integerVariable(e); h.counter != nil {
			found = append(found, h)
		}
	}
	switch s := post.(type) {
	case *ast.IncDecStmt:
		add(s.X, &header{stepOp: choose(s.Tok == token.INC, token.ADD, token.SUB)})
	case *ast.AssignStmt:
		if s.Tok == token.ADD_ASSIGN || s.Tok == token.SUB_ASSIGN {
			add(s.Lhs[0], &header{step: s.Rhs[0], stepOp: choose(s.Tok == token.ADD_ASSIGN, token.ADD, token.SUB)})
		}
		if s.Tok != token.ASSIGN || len(s.Lhs) != len(s.Rhs) {
			break
		}
		for i, e := range s.Lhs {
			if step, op, _ := t.offsetFrom(t.integerVariable(e), s.Rhs[i]); step != nil {
				h := &header{step: step, stepOp: op}
				if len(s.Lhs) > 1 {
					rest := func(es []ast.Expr) []ast.Expr { return slices.Concat(es[:i], es[i+1:]) }
					h.others = &ast.AssignStmt{Tok: s.Tok, Lhs: rest(s.Lhs), Rhs: rest(s.Rhs)}
				}
				if h.others == nil || !t.frame.findMutated(h.others)[t.integerVariable(e)] {
					add(e, h)
				}
			}
		}
	}
	return found
}

// integerVariable returns the local integer variable that e names, or nil.
func (t *translator) integerVariable(e ast.Expr) *types.Var {
	id, _ := ast.Unparen(e).(*ast.Ident)
	if v, ok := t.info().Uses[id].(*types.Var); ok && !isGlobal(v) && isInteger(t.typeOf(e)) {
		return v
	}
	return nil
}

// offsetFrom matches e against v, v + offset, offset + v and v - offset.
func (t *translator) offsetFrom(v *types.Var, e ast.Expr) (offset ast.Expr, op token.Token, ok bool) {
	sum, isBinary := ast.Unparen(e).(*ast.BinaryExpr)
	switch {
	case v == nil:
	case !isBinary:
		return nil, token.ADD, t.integerVariable(e) == v
	case (sum.Op == token.ADD || sum.Op == token.SUB) && t.integerVariable(sum.X) == v:
		return sum.Y, sum.Op, true
	case sum.Op == token.ADD && t.integerVariable(sum.Y) == v:
		return sum.X, sum.Op, true
	}
	return nil, token.ILLEGAL, false
}
