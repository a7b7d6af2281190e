package gofront

import (
	"fmt"
	"go/ast"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// A mark is what the directives on a loop ask for: InLanes, Independent and Parallel.
type mark = ir.Flags

func (r *directiveReader) markLoop(c *ast.Comment, name string, options []string) {
	m := ir.InLanes
	if name == "parallel" {
		m = ir.Parallel
	}
	for _, option := range options {
		switch {
		case name == "parallel":
			r.refuse(c.Pos(), fmt.Sprintf("unknown option %q", option), "", "//weft:parallel has no options")
		case option != "independent":
			r.refuse(c.Pos(), fmt.Sprintf("unknown option %q", option), "", `the only option of //weft:lanes is "independent"`)
		default:
			m |= ir.Independent
		}
	}
	fn, loop := r.loopAfter(c)
	k, isKernel := r.kernels[fn]
	switch {
	case loop == nil:
		r.refuse(c.Pos(), "misplaced "+directivePrefix+name, "it marks a loop",
			"put it on a line of its own, directly above a for statement")
	case !isKernel:
		r.refuse(c.Pos(), "misplaced "+directivePrefix+name, fn.Name.Name+" is not a kernel",
			`write "//weft:kernel Name" above that function`)
	case k == nil:
	case k.marks[loop]&m != 0:
		r.refuse(c.Pos(), "the loop has a second "+directivePrefix+name, "", "keep one")
	default:
		k.marks[loop] |= m
		r.at[loop] = c.Pos()
	}
}

// loopAfter returns the loop that follows c, with only comments and labels between, and its function.
func (r *directiveReader) loopAfter(c *ast.Comment) (*ast.FuncDecl, ast.Stmt) {
	tf := r.loader.fset.File(c.Pos())
	before := string(r.file.text[tf.Offset(tf.LineStart(r.loader.position(c.Pos()).Line)):tf.Offset(c.Pos())])
	if before = strings.TrimSpace(before); before != "" && !token.IsIdentifier(strings.TrimSuffix(before, ":")) {
		return nil, nil
	}
	for _, d := range r.file.ast.Decls {
		fn, ok := d.(*ast.FuncDecl)
		if !ok || fn.Body == nil || !contains(fn.Body, c.Pos()) {
			continue
		}
		var next ast.Node
		for n := range ast.Preorder(fn.Body) {
			switch n.(type) {
			case *ast.Comment, *ast.CommentGroup:
				continue
			}
			if n.Pos() > c.Pos() {
				next = n
				break
			}
		}
		if next == nil || !onlyComments(r.file.text[tf.Offset(c.Pos()):tf.Offset(next.Pos())]) {
			break
		}
		for label, ok := next.(*ast.LabeledStmt); ok; label, ok = next.(*ast.LabeledStmt) {
			next = label.Stmt
		}
		if isLoop(next) {
			return fn, next.(ast.Stmt)
		}
	}
	return nil, nil
}

var onlyComments = regexp.MustCompile(`^(?:\s|//.*\n|/\*(?s:.*?)\*/)*$`).Match

func isLoop(n ast.Node) bool {
	switch n.(type) {
	case *ast.ForStmt, *ast.RangeStmt:
		return true
	}
	return false
}

// settleMarks marks the outermost loops if no loop is marked for lanes, and checks how the marks nest.
func (r *directiveReader) settleMarks(k *Kernel) {
	var loops []ast.Stmt
	for n := range ast.Preorder(k.Decl.Body) {
		if isLoop(n) {
			loops = append(loops, n.(ast.Stmt))
		}
	}
	inLanes := func(loop ast.Stmt) bool { return k.marks[loop]&ir.InLanes != 0 }
	if !slices.ContainsFunc(loops, inLanes) {
		ast.Inspect(k.Decl.Body, func(n ast.Node) bool {
			if isLoop(n) {
				k.marks[n.(ast.Stmt)] |= ir.InLanes
			}
			_, isFunc := n.(*ast.FuncLit)
			return !isFunc && !isLoop(n)
		})
	}
	if !slices.ContainsFunc(loops, inLanes) {
		r.refuse(k.Decl.Pos(), "cannot generate "+k.Name, k.Decl.Name.Name+" has no loop",
			"put //weft:kernel on the function that holds the loop")
	}
	for _, loop := range loops {
		around := func(m mark) bool {
			return slices.ContainsFunc(loops, func(o ast.Stmt) bool { return o != loop && contains(o, loop.Pos()) && k.marks[o]&m != 0 })
		}
		switch m := k.marks[loop]; {
		case m == 0:
			continue
		case around(ir.InLanes):
			r.refuse(r.at[loop], "cannot mark this loop", "a loop around it already runs in lanes",
				"put //weft:lanes on only one of them, and //weft:parallel on that one or further out")
		case m&ir.Parallel != 0 && around(ir.Parallel):
			r.refuse(r.at[loop], "cannot mark this loop", "a loop around it is already parallel", "keep one //weft:parallel")
		case !slices.ContainsFunc(loops, func(o ast.Stmt) bool { return contains(loop, o.Pos()) && inLanes(o) }):
			r.refuse(r.at[loop], "misplaced //weft:parallel", "neither this loop nor one in it runs in lanes",
				"mark one of them //weft:lanes")
		default:
			continue
		}
		delete(k.marks, loop)
	}
}
