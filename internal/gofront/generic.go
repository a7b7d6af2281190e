package gofront

import "go/types"

// substitute replaces the type parameters of the function being inlined. Opaque types keep theirs.
func (f *frame) substitute(typ types.Type) types.Type {
	if len(f.typeArgs) == 0 {
		return typ
	}
	if done, ok := f.substituted[typ]; ok {
		return done
	}
	f.substituted[typ] = typ // for a local type that refers to itself
	result := typ
	switch typ := types.Unalias(typ).(type) {
	case *types.TypeParam:
		if typ.Index() >= 0 && typ.Index() < len(f.typeArgs) {
			result = f.typeArgs[typ.Index()]
		}
	case *types.Pointer:
		result = types.NewPointer(f.substitute(typ.Elem()))
	case *types.Slice:
		result = types.NewSlice(f.substitute(typ.Elem()))
	case *types.Array:
		result = types.NewArray(f.substitute(typ.Elem()), typ.Len())
	case *types.Struct:
		var fields []*types.Var
		for field := range typ.Fields() {
			fields = append(fields, types.NewField(field.Pos(), field.Pkg(), field.Name(), f.substitute(field.Type()), field.Embedded()))
		}
		result = types.NewStruct(fields, nil)
	case *types.Named:
		if contains(f.decl, typ.Obj().Pos()) {
			result = f.substitute(typ.Underlying())
		} else if typ.TypeArgs().Len() > 0 {
			result, _ = types.Instantiate(nil, typ.Origin(), f.substituteAll(typ.TypeArgs()), false)
		}
	}
	f.substituted[typ] = result
	return result
}

func (f *frame) substituteAll(list *types.TypeList) (all []types.Type) {
	for typ := range list.Types() {
		all = append(all, f.substitute(typ))
	}
	return all
}
