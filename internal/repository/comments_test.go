package repository

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"testing"
)

// TestDocComments wants one on every package, and on every exported name that can be reached from
// outside it. A comment on a group serves its members, and the public packages must explain fields too.
func TestDocComments(t *testing.T) {
	fset := token.NewFileSet()
	for _, p := range packages(t) {
		if p.Doc == "" {
			t.Errorf("%s has no package comment", p.ImportPath)
		}
		layer, _ := layerOf(shortName(p.ImportPath))
		want := func(id *ast.Ident, comments ...*ast.CommentGroup) {
			if id.IsExported() && !slices.ContainsFunc(comments, func(c *ast.CommentGroup) bool { return c.Text() != "" }) {
				t.Errorf("%v: %s has no doc comment", fset.Position(id.Pos()), id.Name)
			}
		}
		for _, name := range p.GoFiles {
			f, err := parser.ParseFile(fset, filepath.Join(p.Dir, name), nil, parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			for _, decl := range f.Decls {
				switch d := decl.(type) {
				case *ast.FuncDecl:
					// Within the module, a method may go by the comment on its type or its interface.
					if d.Recv == nil || layer == "api" && receiver(d).IsExported() {
						want(d.Name, d.Doc)
					}
				case *ast.GenDecl:
					checkSpecs(d, layer == "api", want)
				}
			}
		}
	}
}

func checkSpecs(d *ast.GenDecl, withFields bool, want func(*ast.Ident, ...*ast.CommentGroup)) {
	for _, spec := range d.Specs {
		switch s := spec.(type) {
		case *ast.ValueSpec:
			for _, id := range s.Names {
				want(id, d.Doc, s.Doc, s.Comment)
			}
		case *ast.TypeSpec:
			want(s.Name, d.Doc, s.Doc, s.Comment)
			if fields, ok := s.Type.(*ast.StructType); ok && withFields && s.Name.IsExported() {
				for _, f := range fields.Fields.List {
					for _, id := range f.Names {
						want(id, f.Doc, f.Comment)
					}
				}
			}
		}
	}
}

func receiver(d *ast.FuncDecl) *ast.Ident {
	for n := range ast.Preorder(d.Recv.List[0].Type) {
		if id, ok := n.(*ast.Ident); ok {
			return id
		}
	}
	return nil
}
