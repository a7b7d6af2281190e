package gofront

import (
	"go/types"
	"slices"
)

// canName reports whether generated code may mention obj.
func (t *translator) canName(obj types.Object) bool {
	own := t.pkg.Types
	switch {
	case obj.Pkg() == nil || obj.Pkg().Path() == own.Path():
		return true
	case obj.Parent() == nil: // a field
		return obj.Exported()
	}
	return obj.Exported() && obj.Parent() == obj.Pkg().Scope() &&
		slices.ContainsFunc(own.Imports(), func(p *types.Package) bool { return p.Path() == obj.Pkg().Path() })
}

// canSpell reports whether generated code may write typ where the unit stands or, if atTop, anywhere.
func (t *translator) canSpell(typ types.Type, atTop bool) bool {
	switch typ := typ.(type) {
	case *types.Basic:
		return typ.Kind() != types.UnsafePointer
	case interface {
		Obj() *types.TypeName
		TypeArgs() *types.TypeList
	}:
		obj := typ.Obj()
		isLocal := obj.Pkg() != nil && obj.Parent() != obj.Pkg().Scope()
		if !t.canName(obj) || isLocal && (atTop || !contains(t.kernel.Decl, obj.Pos()) || contains(t.unit.Loop, obj.Pos())) {
			return false
		}
		return !slices.ContainsFunc(slices.Collect(typ.TypeArgs().Types()), func(arg types.Type) bool { return !t.canSpell(arg, atTop) })
	case *types.Struct:
		outOfReach := func(f *types.Var) bool { return !t.canName(f) || !t.canSpell(f.Type(), atTop) }
		return !slices.ContainsFunc(slices.Collect(typ.Fields()), outOfReach)
	case *types.Array, *types.Slice, *types.Pointer:
		return t.canSpell(elemType(typ), atTop)
	}
	return false
}

func (t *translator) typeName(typ types.Type) string {
	return types.TypeString(typ, func(p *types.Package) string { return choose(p.Path() == t.pkg.ImportPath, "", p.Name()) })
}
