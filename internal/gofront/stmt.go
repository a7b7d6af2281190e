package gofront

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A target is a loop or switch that is being translated, with the blocks that its jumps leave.
type target struct {
	label      *ast.LabeledStmt
	stop, next ir.Value // a switch has no next
}

func (t *translator) within(to target, emit func()) {
	f := t.frame
	f.targets = append(f.targets, to)
	emit()
	f.targets = f.targets[:len(f.targets)-1]
}

func (t *translator) stmts(list []ast.Stmt) {
	for _, s := range list {
		t.stmt(s)
	}
}

func (t *translator) stmt(s ast.Stmt) {
	if s == nil || !t.b.Reachable() || t.planned(skip, s.Pos()) && t.frame.caller == nil {
		return
	}
	outer := t.statement
	if t.frame.caller == nil {
		t.statement = s
	}
	t.spend(1)
	var label *ast.LabeledStmt
	for l, ok := s.(*ast.LabeledStmt); ok; l, ok = s.(*ast.LabeledStmt) {
		label, s = l, l.Stmt
	}
	t.at(s)
	switch s := s.(type) {
	case *ast.EmptyStmt:
	case *ast.BlockStmt:
		t.stmts(s.List)
	case *ast.ExprStmt:
		t.evaluate(s.X)
	case *ast.DeclStmt:
		t.declaration(s.Decl.(*ast.GenDecl))
	case *ast.AssignStmt:
		t.assign(s)
	case *ast.IncDecStmt:
		t.incDec(s)
	case *ast.IfStmt:
		t.ifStmt(s)
	case *ast.SwitchStmt:
		t.switchStmt(s, label)
	case *ast.ForStmt, *ast.RangeStmt:
		t.loop(s, label)
	case *ast.BranchStmt:
		t.branch(s)
	case *ast.ReturnStmt:
		t.returnStmt(s)
	case *ast.SendStmt:
		t.requireUsable(s.Chan, t.typeOf(s.Chan))
	case *ast.TypeSwitchStmt:
		t.refuseUse(s, "switch on a type", "an interface's type is not known until the program runs")
	case *ast.DeferStmt:
		t.refuseUse(s, "defer a call", "that needs the Go runtime")
	case *ast.GoStmt:
		t.refuseUse(s, "start a goroutine", "that needs the Go runtime")
	default:
		t.refuseUse(s, "select on channels", "that needs the Go runtime")
	}
	t.statement = outer
}

func (t *translator) declaration(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return
	}
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		var want []types.Type
		var values []value
		for _, id := range spec.Names {
			typ := t.frame.substitute(t.info().Defs[id].Type())
			want, values = append(want, typ), append(values, t.zero(typ))
		}
		if len(spec.Values) > 0 {
			values = t.valuesAs(spec.Values, want)
		}
		for i, id := range spec.Names {
			t.define(id, values[i])
		}
	}
}

func isBlank(e ast.Expr) bool {
	id, ok := ast.Unparen(e).(*ast.Ident)
	return e == nil || ok && id.Name == "_"
}

func (t *translator) assign(s *ast.AssignStmt) {
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		t.hoist(s.Lhs[0], s.Rhs[0])
		p := t.place(s.Lhs[0])
		t.requireUsable(s.Lhs[0], p.typ)
		val := t.operate(s, s.Tok-token.ADD_ASSIGN+token.ADD, p.typ, t.load(p), s.Rhs[0])
		t.at(s)
		t.store(p, val)
		return
	}
	t.hoist(s.Lhs...)
	want := make([]types.Type, len(s.Lhs))
	for i, e := range s.Lhs {
		if !isBlank(e) {
			want[i] = t.typeOf(e)
		}
	}
	t.assignAll(s.Lhs, t.valuesAs(s.Rhs, want))
}

// assignAll finds every place, and then stores to each. Names that are new are declared.
func (t *translator) assignAll(lhs []ast.Expr, values []value) {
	places := make([]place, len(lhs))
	for i, e := range lhs {
		if id, _ := e.(*ast.Ident); !isBlank(e) && t.info().Defs[id] == nil {
			places[i] = t.place(e)
		}
	}
	for i, e := range lhs {
		if isBlank(e) {
			continue
		}
		if t.at(e); places[i].typ != nil {
			t.store(places[i], values[i])
		} else {
			t.define(e.(*ast.Ident), values[i])
		}
	}
}

func (t *translator) incDec(s *ast.IncDecStmt) {
	t.hoist(s.X)
	p := t.place(s.X)
	t.at(s)
	c := t.load(p)[0]
	one := t.b.Const(t.b.Type(c.x), 1)
	if e := elemOf(p.typ); e.IsFloat() {
		one = t.b.ConstFloat(e.Scalar(), 1)
	}
	op := choose(s.Tok == token.INC, token.ADD, token.SUB)
	if c.imag != ir.None {
		c = t.operateComplex(op, c, cell{x: one, imag: t.b.Zero(t.b.Type(one))})
	} else {
		c.x = t.apply(op, p.typ, c.x, one)
	}
	t.store(p, value{c})
}

func (t *translator) ifStmt(s *ast.IfStmt) {
	t.stmt(s.Init)
	cond := t.condition(s.Cond)
	t.at(s)
	if call := t.lonePanic(s.Body); call != nil && !t.b.IsConst(cond) {
		t.panicUnless(t.b.Not(cond), call)
		t.stmt(s.Else)
		return
	}
	t.b.If(cond, 0)
	t.stmts(s.Body.List)
	t.b.Else()
	t.stmt(s.Else)
	t.at(s)
	t.b.End()
}

// lonePanic returns the call if all that body does is panic.
func (t *translator) lonePanic(body *ast.BlockStmt) *ast.CallExpr {
	if len(body.List) == 1 {
		if s, ok := body.List[0].(*ast.ExprStmt); ok {
			if call, ok := s.X.(*ast.CallExpr); ok && t.builtinName(call) == "panic" {
				return call
			}
		}
	}
	return nil
}

// switchStmt makes a chain of ifs, with the default last.
func (t *translator) switchStmt(s *ast.SwitchStmt, label *ast.LabeledStmt) {
	b := t.b
	t.stmt(s.Init)
	matches := t.condition
	if s.Tag != nil {
		tag, typ := t.evaluate(s.Tag), t.typeOf(s.Tag)
		matches = func(e ast.Expr) ir.Value {
			t.hoist(e)
			return t.equalTo(tag, typ, e)
		}
	}
	t.within(target{label: label, stop: b.Block()}, func() {
		open, fallback := 0, -1
		for i, clause := range s.Body.List {
			list := clause.(*ast.CaseClause).List
			if list == nil {
				fallback = i
				continue
			}
			cond := matches(list[0])
			for _, e := range list[1:] {
				cond = t.shortCircuit(token.LOR, cond, func() ir.Value { return matches(e) })
			}
			t.at(clause)
			b.If(cond, 0)
			t.clauses(s.Body.List[i:])
			b.Else()
			open++
		}
		if fallback >= 0 {
			t.clauses(s.Body.List[fallback:])
		}
		t.at(s)
		for range open {
			b.End()
		}
	})
	b.End()
}

// clauses translates the body of the first clause, and of those that it falls through to.
func (t *translator) clauses(list []ast.Stmt) {
	for _, clause := range list {
		body := clause.(*ast.CaseClause).Body
		t.stmts(body)
		if !fallsThrough(body) {
			return
		}
	}
}

func fallsThrough(body []ast.Stmt) bool {
	for _, s := range slices.Backward(body) {
		switch s := s.(type) {
		case *ast.EmptyStmt:
			continue
		case *ast.LabeledStmt:
			return fallsThrough([]ast.Stmt{s.Stmt})
		case *ast.BranchStmt:
			return s.Tok == token.FALLTHROUGH
		}
		break
	}
	return false
}

func (t *translator) branch(s *ast.BranchStmt) {
	if _, leaves := t.exitOf[s]; leaves && t.frame.caller == nil {
		t.exit(s)
		return
	}
	switch s.Tok {
	case token.FALLTHROUGH:
		return
	case token.GOTO:
		t.refuse("cannot use goto within a marked loop", "lanes follow only if, switch and for",
			"use break or continue, with a label if need be")
	}
	for _, to := range slices.Backward(t.frame.targets) {
		block := choose(s.Tok == token.BREAK, to.stop, to.next)
		if block != ir.None && (s.Label == nil || to.label != nil && to.label.Label.Name == s.Label.Name) {
			t.b.Break(block)
			return
		}
	}
	panic("a jump has no target")
}

func (t *translator) returnStmt(s *ast.ReturnStmt) {
	f := t.frame
	if f.caller == nil {
		t.exit(s)
		return
	}
	if len(s.Results) > 0 {
		for i, val := range t.valuesAs(s.Results, t.typesOf(f.signature().Results())) {
			t.store(f.results[i].place(), val)
		}
	}
	t.at(s)
	t.b.Break(f.returned)
}
