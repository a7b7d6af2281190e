package gofront

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// One assembly file serves every build that has the kernel, so nothing that goes into it may come
// from a file that only some of them have: no function, constant or type.

// sharesFile reports whether every build of the kernel has f. Asking for a Go release does not count.
func (t *translator) sharesFile(f *file) bool {
	return f.builds.IsRelease() || t.pkg.Builds.Within(f.builds)
}

// systemPackages are the standard packages whose constants and types describe the system.
var systemPackages = []string{"os", "path/filepath", "runtime", "syscall"}

// requirePortable refuses obj, a constant, type or package-level variable, if its value or layout
// may differ between builds.
func (t *translator) requirePortable(obj types.Object) {
	if obj == nil || obj.Pkg() == nil || t.portable[obj] {
		return
	}
	t.portable[obj] = true
	l, path := t.pkg.src.loader, obj.Pkg().Path()
	if li := l.listings[path]; li != nil && li.Standard {
		if slices.Contains(systemPackages, path) {
			t.refuseUnportable(obj.Pkg().Name() + "." + obj.Name())
		}
		return
	}
	src, err := l.sourceOf(path)
	if err != nil {
		return
	}
	if obj.Parent() == obj.Pkg().Scope() {
		obj = src.types.Scope().Lookup(obj.Name())
	}
	if obj == nil || src.fileAt(obj.Pos()) == nil {
		return
	}
	f := src.fileAt(obj.Pos())
	if !t.sharesFile(f) {
		t.refuseUnportable(obj.Name())
	}
	for _, n := range definition(f.ast, obj) {
		t.requirePortableConstants(src.info, n)
	}
}

// definition returns the syntax that decides the value of a constant, or the type of anything else.
func definition(f *ast.File, obj types.Object) (nodes []ast.Node) {
	ast.Inspect(f, func(n ast.Node) bool {
		d, ok := n.(*ast.GenDecl)
		if !ok || !contains(d, obj.Pos()) {
			return n != nil && contains(n, obj.Pos())
		}
		var repeated ast.Node // a constant without a value repeats the last that has one
		for _, spec := range d.Specs {
			v, isValue := spec.(*ast.ValueSpec)
			if !isValue || len(v.Values) > 0 || d.Tok != token.CONST {
				repeated = spec
			}
			switch {
			case !slices.ContainsFunc(specNames(spec), func(id *ast.Ident) bool { return id.Pos() == obj.Pos() }):
			case d.Tok != token.VAR:
				nodes = append(nodes, repeated)
			case v.Type != nil:
				nodes = append(nodes, v.Type)
			default:
				for _, value := range v.Values {
					if lit, ok := value.(*ast.CompositeLit); ok {
						nodes = append(nodes, lit.Type)
					}
				}
			}
		}
		return true
	})
	return nodes
}

// requirePortableConstants applies requirePortable to the constants and aliases that n mentions.
func (t *translator) requirePortableConstants(info *types.Info, n ast.Node) {
	for n := range ast.Preorder(n) {
		if id, ok := n.(*ast.Ident); ok {
			switch obj := info.Uses[id].(type) {
			case *types.Const:
				t.requirePortable(obj)
			case *types.TypeName:
				if obj.IsAlias() {
					t.requirePortable(obj)
				}
			}
		}
	}
}

func (t *translator) refuseUnportable(name string) {
	t.refuse("cannot use "+name+" in a marked loop", "it may differ between systems or build tags, and one assembly file serves them all",
		"declare it in a file that is built wherever the kernel is, or copy its value to a variable before the loop")
}
