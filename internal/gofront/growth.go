package gofront

import (
	"fmt"
	"go/ast"
	"go/token"

	"github.com/weftsimd/weft/internal/diag"
)

// Forty declarations that each name the next twice make a type or a string of 2⁴⁰ parts, and the
// type checker visits them all. So declarations are weighed first, from syntax alone and once each.

const (
	maxParts     = 1 << 18              // the fields in a type at any depth, or the pieces of a constant string
	bytesPerPart = maxSource / maxParts // a long literal counts as several pieces
)

// A declaration is a type or a constant.
type declaration struct {
	value  ast.Expr
	params []*ast.Ident
	scope  *declarations
	parts  map[string]int // by those of its type arguments
	open   bool           // it is being weighed
}

// declarations are those of a package or a function, or the arguments of a generic type.
type declarations struct {
	byName map[string]*declaration
	args   map[string]int // the parts of each
	outer  *declarations
}

func newDeclarations(outer *declarations) *declarations {
	return &declarations{map[string]*declaration{}, map[string]int{}, outer}
}

// checkGrowth notes an error for the first declaration that has too many parts.
func (s *source) checkGrowth() {
	top := newDeclarations(nil)
	for _, f := range s.built() {
		for _, d := range f.Decls {
			top.add(d)
		}
	}
	for _, f := range s.built() {
		for _, d := range f.Decls {
			scope := newDeclarations(top) // the blocks of a function are not told apart
			for n := range ast.Preorder(d) {
				for _, id := range scope.add(n) {
					if scope.weigh(id) > maxParts {
						s.errors = append(s.errors, diag.Refusal{
							Pos: s.loader.position(id.Pos()), What: id.Name + " is too large",
							Why: fmt.Sprintf("written out in full it has more than %d parts", maxParts),
						})
						return
					}
				}
			}
		}
	}
}

// add returns the names of the types and constants that n declares.
func (ds *declarations) add(n ast.Node) (names []*ast.Ident) {
	group, ok := n.(*ast.GenDecl)
	if !ok {
		return nil
	}
	declare := func(id *ast.Ident, value ast.Expr, params []*ast.Ident) {
		ds.byName[id.Name] = &declaration{value: value, params: params, scope: ds, parts: map[string]int{}}
		names = append(names, id)
	}
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			var params []*ast.Ident
			if spec.TypeParams != nil {
				for _, field := range spec.TypeParams.List {
					params = append(params, field.Names...)
				}
			}
			declare(spec.Name, spec.Type, params)
		case *ast.ValueSpec:
			for i := 0; group.Tok == token.CONST && i < min(len(spec.Names), len(spec.Values)); i++ {
				declare(spec.Names[i], spec.Values[i], nil)
			}
		}
	}
	return names
}

// weigh returns how many parts e has, given those of its type arguments. Pointers and numbers have none.
func (ds *declarations) weigh(e ast.Expr, args ...int) int {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		for ; ds != nil; ds = ds.outer {
			if parts, isParam := ds.args[e.Name]; isParam {
				return parts
			} else if d := ds.byName[e.Name]; d != nil {
				return d.weigh(args)
			}
		}
	case *ast.IndexExpr:
		return ds.weigh(e.X, ds.weigh(e.Index))
	case *ast.IndexListExpr:
		for _, arg := range e.Indices {
			args = append(args, ds.weigh(arg))
		}
		return ds.weigh(e.X, args...)
	case *ast.StructType:
		return ds.weighFields(e.Fields)
	case *ast.InterfaceType:
		return ds.weighFields(e.Methods)
	case *ast.ArrayType:
		if e.Len != nil {
			return ds.weigh(e.Elt)
		}
	case *ast.BasicLit:
		if e.Kind == token.STRING {
			return 1 + len(e.Value)/bytesPerPart
		}
	case *ast.BinaryExpr: // strings that are joined, or a union of types
		if e.Op == token.ADD || e.Op == token.OR {
			return min(ds.weigh(e.X)+ds.weigh(e.Y), maxParts+1)
		}
	case *ast.CallExpr:
		if id, _ := e.Fun.(*ast.Ident); id != nil && id.Name != "len" && len(e.Args) == 1 { // a conversion
			return ds.weigh(e.Args[0])
		}
	}
	return 0
}

func (ds *declarations) weighFields(fields *ast.FieldList) (parts int) {
	for _, f := range fields.List {
		each := 1 + ds.weigh(f.Type)
		for range max(len(f.Names), 1) {
			parts = min(parts+each, maxParts+1)
		}
	}
	return parts
}

func (d *declaration) weigh(args []int) int {
	key := fmt.Sprint(args)
	if parts, known := d.parts[key]; known || d.open { // the type checker will report a cycle
		return parts
	}
	scope := newDeclarations(d.scope)
	for i, param := range d.params[:min(len(d.params), len(args))] {
		scope.args[param.Name] = args[i]
	}
	d.open = true
	d.parts[key] = scope.weigh(d.value)
	d.open = false
	return d.parts[key]
}
