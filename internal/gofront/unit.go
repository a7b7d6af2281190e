package gofront

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// findUnits translates each marked loop of k, with as many of the loops around it as possible,
// since that saves a call for each of their iterations.
func (p *Package) findUnits(k *Kernel) {
	ast.PreorderStack(k.Decl, nil, func(n ast.Node, stack []ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			p.checkRecover(k, call, stack)
		}
		if !isLoop(n) {
			return true
		}
		loop := n.(ast.Stmt)
		marked := k.marks[loop]&ir.InLanes != 0
		var u *Unit
		var refusals diag.Refusals
		if marked || k.mayLead(loop) {
			u, refusals = p.translateUnit(k, loop, stack, marked)
		}
		switch {
		case u != nil:
			k.Units = append(k.Units, u)
		case marked:
			p.Refusals = append(p.Refusals, refusals...)
		case k.marks[loop]&ir.Parallel != 0:
			p.noteInOrder(loop, refusals)
		}
		return u == nil && !marked
	})
}

// StaysInOrder begins the note on a parallel loop that is not split.
const StaysInOrder = "the parallel loop stays on one goroutine"

// noteInOrder is for a parallel loop that stays Go, because of the first refusal or for want of a condition.
func (p *Package) noteInOrder(loop ast.Stmt, refusals diag.Refusals) {
	note := diag.Refusal{Pos: p.Position(loop.Pos()), What: StaysInOrder, Why: "it does not count its iterations"}
	if len(refusals) > 0 {
		note.Pos, note.Why = refusals[0].Pos, "it must keep to what lanes can do, and weft "+refusals[0].What
	}
	p.Notes = append(p.Notes, note)
}

// checkRecover refuses the one thing that changes its meaning when another function calls the kernel.
func (p *Package) checkRecover(k *Kernel, call *ast.CallExpr, stack []ast.Node) {
	id, _ := ast.Unparen(call.Fun).(*ast.Ident)
	if p.Info.Uses[id] == types.Universe.Lookup("recover") && enclosingFunc(stack) == ast.Node(k.Decl) {
		p.Refusals = append(p.Refusals, diag.Refusal{
			Pos:  p.Position(call.Pos()),
			What: "cannot call recover directly in a kernel",
			Why:  fmt.Sprintf("it would not work where %s calls %s", k.Name, k.Decl.Name.Name),
			Fix:  "call it in a deferred function literal",
		})
	}
}

func enclosingFunc(stack []ast.Node) ast.Node {
	for _, n := range slices.Backward(stack) {
		if _, ok := n.(*ast.FuncLit); ok {
			return n
		}
	}
	return stack[0]
}

// mayLead reports whether a loop that does not run in lanes may be the root of a unit.
func (k *Kernel) mayLead(loop ast.Stmt) bool {
	if s, ok := loop.(*ast.ForStmt); ok && s.Cond == nil {
		return false // Go may rely on its never ending, which a call does not show
	}
	var inside mark
	for inner, m := range k.marks {
		if inner != loop && contains(loop, inner.Pos()) {
			inside |= m
		}
	}
	return inside&(ir.InLanes|ir.Parallel) == ir.InLanes
}

// maxRefusals is how many statements of one loop are refused before the search stops.
const maxRefusals = 20

// translateUnit translates a loop, or returns why not: every reason if thorough, else the first.
func (p *Package) translateUnit(k *Kernel, loop ast.Stmt, stack []ast.Node, thorough bool) (*Unit, diag.Refusals) {
	label, _ := stack[len(stack)-1].(*ast.LabeledStmt)
	var refusals diag.Refusals
	for revisions := (plan{}); ; {
		t := &translator{
			b: ir.NewBuilder(k.Name), pkg: p, kernel: k, unit: &Unit{Loop: loop, Label: label}, plan: revisions,
			frame: newFrame(p.src, k.Decl), widened: map[extension]ir.Value{}, grains: map[ir.Value]int64{},
			shapes: map[types.Type][]leaf{}, portable: map[types.Object]bool{}, globals: map[string]*variable{},
		}
		traps := len(p.Traps)
		revised, refusal := t.attempt(stack)
		if revised == nil && refusal == nil && refusals == nil {
			return t.unit, nil
		}
		p.Traps = p.Traps[:traps]
		switch {
		case revised != nil:
		case refusal == nil:
			return nil, refusals
		case t.inHeader:
			revised = &revision{change: leaveHeader, pos: loop.Pos()}
		default:
			if refusal.What != "" {
				refusals = append(refusals, *refusal)
			} else if refusals == nil { // to skip the statement and then succeed would lose it
				return nil, diag.Refusals{InternalError(p.Position(t.pos), "a variable has not been declared")}
			}
			if !thorough || t.statement == nil || len(refusals) == maxRefusals {
				return nil, refusals
			}
			revised = &revision{change: skip, pos: t.statement.Pos()}
		}
		if revisions[*revised] {
			return nil, append(refusals, InternalError(p.Position(t.pos), "a revision did not help"))
		}
		if revisions[*revised] = true; len(revisions) > maxRevisions {
			return nil, append(refusals, p.tooLarge(loop, tooManyRevisions))
		}
	}
}

// attempt translates the unit under the plan as it stands.
func (t *translator) attempt(stack []ast.Node) (revised *revision, refused *diag.Refusal) {
	defer func() {
		switch why := recover().(type) {
		case nil:
		case revision:
			revised = &why
		case diag.Refusal:
			refused = &why
		default:
			r := InternalError(t.pkg.Position(t.pos), DescribePanic(why).Error())
			refused, t.statement, t.inHeader = &r, nil, false
		}
	}()
	u := t.unit
	t.at(u.Loop)
	t.enter(stack)
	t.left = t.b.Block()
	t.loop(u.Loop, u.Label)
	t.b.End()
	t.at(u.Loop)
	t.leave()
	u.Func, u.Inputs = u.Prune(ir.Clean(t.b.Finish()))
	t.requireWithinLimits(u.Func)
	if err := ir.Verify(u.Func); err != nil {
		panic(err)
	}
	return nil, nil
}
