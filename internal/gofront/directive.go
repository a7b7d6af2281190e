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
)

const directivePrefix = "//weft:"

// directiveLike matches a comment that was surely meant as a directive.
var directiveLike = regexp.MustCompile(`(?i)^/[/*]+\s*(?:weft:\pL|(?:go:)?weft\s*:\s*(?:kernel|lanes?|parallel)\b)` +
	`|^//weft\s+(?:kernel|lanes?|parallel)\b`)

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
			r.refuse(c.Pos(), "mistyped directive", "it would be read as a plain comment",
				`begin it with exactly "//weft:", in lower case and with no spaces`)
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
		r.refuse(c.Pos(), "unknown directive "+directivePrefix+words[0], "",
			"the directives are //weft:kernel, //weft:lanes and //weft:parallel")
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
		r.refuse(c.Pos(), "misplaced //weft:kernel", "it marks a function with a body",
			"put it directly above the func line, with no blank line between")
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
