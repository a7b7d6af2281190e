package gofront

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
)

// A mark is what the directives on a loop ask for: InLanes, Independent and Parallel.
type mark = ir.Flags

const directivePrefix = "//weft:"

// directiveLike matches a comment that was surely meant as a directive.
var directiveLike = regexp.MustCompile(`(?i)^/[/*]+\s*(?:weft:\pL|(?:go:)?weft\s*:\s*(?:kernel|lanes?|parallel)\b)|^//weft\s+(?:kernel|lanes?|parallel)\b`)

// A directiveReader reads the directives of one file.
type directiveReader struct {
	*source
	file    *file
	kernels map[*ast.FuncDecl]*Kernel // nil for a function whose directive is at fault
	at      map[ast.Stmt]token.Pos    // where each loop is marked
}

func (s *source) readDirectives(f *file) {
	r := &directiveReader{source: s, file: f, kernels: map[*ast.FuncDecl]*Kernel{}, at: map[ast.Stmt]token.Pos{}}
	first := len(s.kernels)
	for _, group := range f.ast.Comments {
		for _, c := range group.List {
			r.comment(group, c)
		}
	}
	for _, k := range s.kernels[first:] {
		r.settleMarks(k)
		s.addStub(f, k)
	}
}

func (r *directiveReader) refuse(pos token.Pos, what, why, fix string) {
	r.misplaced = append(r.misplaced, diag.Refusal{Pos: r.loader.position(pos), What: what, Why: why, Fix: fix})
}

func (r *directiveReader) comment(group *ast.CommentGroup, c *ast.Comment) {
	rest, exact := strings.CutPrefix(c.Text, directivePrefix)
	rest, _, _ = strings.Cut(rest, "//")
	words := strings.Fields(rest)
	if !exact || len(words) == 0 || !strings.HasPrefix(rest, words[0]) {
		if exact || directiveLike.MatchString(c.Text) {
			r.refuse(c.Pos(), "mistyped directive", "it would be read as a plain comment", `begin it with exactly "//weft:", in lower case and with no spaces`)
			r.excuse(group)
		}
		return
	}
	switch words[0] {
	case "kernel":
		r.kernel(group, c, words[1:])
	case "lanes", "parallel":
		r.markLoop(c, words[0], words[1:])
	default:
		r.refuse(c.Pos(), "unknown directive "+directivePrefix+words[0], "", "the directives are //weft:kernel, //weft:lanes and //weft:parallel")
		r.excuse(group)
	}
}

// documented returns the function whose doc comment is group.
func (r *directiveReader) documented(group *ast.CommentGroup) *ast.FuncDecl {
	for _, d := range r.file.ast.Decls {
		if fn, ok := d.(*ast.FuncDecl); ok && fn.Doc == group {
			return fn
		}
	}
	return nil
}

// excuse keeps a faulty directive on a function from making the marks in it errors too.
func (r *directiveReader) excuse(group *ast.CommentGroup) {
	if fn := r.documented(group); fn != nil && r.kernels[fn] == nil {
		r.kernels[fn] = nil
	}
}

func (r *directiveReader) kernel(group *ast.CommentGroup, c *ast.Comment, words []string) {
	fn := r.documented(group)
	_, repeated := r.kernels[fn]
	r.excuse(group)
	switch {
	case fn == nil || fn.Body == nil:
		r.refuse(c.Pos(), "misplaced //weft:kernel", "it marks a function with a body", "put it directly above the func line, with no blank line between")
		return
	case repeated:
		r.refuse(c.Pos(), fn.Name.Name+" has a second //weft:kernel", "", "keep one")
		return
	case len(words) == 0 || !token.IsIdentifier(words[0]) || slices.Contains([]string{"_", "init", "main", "fast"}, words[0]):
		r.refuse(c.Pos(), "//weft:kernel needs a name for the function to generate", "", `write "//weft:kernel Name"`)
		return
	}
	k := &Kernel{Name: words[0], Decl: fn, Text: r.file.text, file: r.file, marks: map[ast.Stmt]mark{}}
	for _, option := range words[1:] {
		if k.Fast = true; option != "fast" {
			r.refuse(c.Pos(), fmt.Sprintf("unknown option %q", option), "", `the only option of //weft:kernel is "fast"`)
		}
	}
	what, key := "cannot generate "+k.Name, funcKey(fn, k.Name)
	switch {
	case r.isTaken(key, r.file) || types.Universe.Lookup(key) != nil:
		r.refuse(c.Pos(), what, "that name is taken", "choose another")
	case r.file.isTest():
		r.refuse(c.Pos(), what, "it is in a test file", "move "+fn.Name.Name+" to a file of the package itself")
	case isGeneric(fn):
		r.refuse(c.Pos(), what, "assembly cannot be generic", "write a kernel for each type; its loop may call generic functions")
	case fn.Name.Name == "_" || funcKey(fn, fn.Name.Name) == "init":
		r.refuse(c.Pos(), what, "it must be able to call "+fn.Name.Name, "give that function another name")
	default:
		r.declare(key, r.file)
		r.kernels[fn] = k
		r.source.kernels = append(r.source.kernels, k)
	}
}

func isGeneric(fn *ast.FuncDecl) bool {
	return fn.Type.TypeParams != nil || fn.Recv.NumFields() > 0 && strings.Contains(types.ExprString(fn.Recv.List[0].Type), "[")
}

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
		r.refuse(c.Pos(), "misplaced "+directivePrefix+name, "it marks a loop", "put it on a line of its own, directly above a for statement")
	case !isKernel:
		r.refuse(c.Pos(), "misplaced "+directivePrefix+name, fn.Name.Name+" is not a kernel", `write "//weft:kernel Name" above that function`)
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
		r.refuse(k.Decl.Pos(), "cannot generate "+k.Name, k.Decl.Name.Name+" has no loop", "put //weft:kernel on the function that holds the loop")
	}
	for _, loop := range loops {
		around := func(m mark) bool {
			return slices.ContainsFunc(loops, func(o ast.Stmt) bool { return o != loop && contains(o, loop.Pos()) && k.marks[o]&m != 0 })
		}
		switch m := k.marks[loop]; {
		case m == 0:
			continue
		case around(ir.InLanes):
			r.refuse(r.at[loop], "cannot mark this loop", "a loop around it already runs in lanes", "put //weft:lanes on only one of them, and //weft:parallel on that one or further out")
		case m&ir.Parallel != 0 && around(ir.Parallel):
			r.refuse(r.at[loop], "cannot mark this loop", "a loop around it is already parallel", "keep one //weft:parallel")
		case !slices.ContainsFunc(loops, func(o ast.Stmt) bool { return contains(loop, o.Pos()) && inLanes(o) }):
			r.refuse(r.at[loop], "misplaced //weft:parallel", "neither this loop nor one in it runs in lanes", "mark one of them //weft:lanes")
		default:
			continue
		}
		delete(k.marks, loop)
	}
}
