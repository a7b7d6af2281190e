package gofront

import (
	"go/ast"
	"go/constant"
	"go/types"
	"iter"
	"slices"
)

// elements yields the number of each field or element that a composite literal gives, and its value.
func elements(info *types.Info, lit *ast.CompositeLit, typ types.Type) iter.Seq2[int64, ast.Expr] {
	return func(yield func(int64, ast.Expr) bool) {
		var at int64
		for _, e := range lit.Elts {
			if kv, ok := e.(*ast.KeyValueExpr); ok {
				if s, ok := typ.Underlying().(*types.Struct); ok {
					name := kv.Key.(*ast.Ident).Name
					at = int64(slices.IndexFunc(slices.Collect(s.Fields()), func(f *types.Var) bool { return f.Name() == name }))
				} else {
					at, _ = constant.Int64Val(constant.ToInt(info.Types[kv.Key].Value))
				}
				e = kv.Value
			}
			if !yield(at, e) {
				return
			}
			at++
		}
	}
}

// arrayFor returns the array behind a slice literal.
func arrayFor(info *types.Info, lit *ast.CompositeLit, slice types.Type) *types.Array {
	var n int64
	for at := range elements(info, lit, slice) {
		n = max(n, at+1)
	}
	return types.NewArray(elemType(slice), n)
}

func (t *translator) composite(lit *ast.CompositeLit) value {
	t.at(lit)
	switch typ := t.typeOf(lit); kindOf(typ) {
	case pointerKind: // within another literal, with &T left out
		return t.allocate(lit, elemType(typ), t.compositeAs(lit, elemType(typ)))
	case sliceKind:
		array := arrayFor(t.info(), lit, typ)
		return t.sliceOf(types.ExprString(lit), array, t.compositeAs(lit, array))
	default:
		t.requireUsable(lit, typ)
		return t.compositeAs(lit, typ)
	}
}

// sliceOf returns a slice of a new array.
func (t *translator) sliceOf(name string, array *types.Array, val value) value {
	r := t.spill(name, array, val)
	r.len, r.cap = t.b.I64(array.Len()), t.b.I64(array.Len())
	return value{{ref: r}}
}

// compositeAs evaluates a literal as a struct or an array.
func (t *translator) compositeAs(lit *ast.CompositeLit, typ types.Type) value {
	if array, ok := typ.Underlying().(*types.Array); ok {
		if t.isBulk(array) {
			if r := t.constantData(t.info(), types.ExprString(lit), lit, typ); r != nil {
				return value{{ref: r}}
			}
		}
		return t.arrayOf(array, func(yield func(int64, value) bool) {
			for at, e := range elements(t.info(), lit, typ) {
				yield(at, t.valueAs(e, array.Elem()))
			}
		})
	}
	s := typ.Underlying().(*types.Struct)
	fields := make([]value, s.NumFields())
	for at, e := range elements(t.info(), lit, typ) {
		fields[at] = t.valueAs(e, s.Field(int(at)).Type())
	}
	var val value
	for i, field := range fields {
		if f := s.Field(i); f.Name() != "_" {
			val = append(val, choose(field == nil, t.zero(f.Type()), field)...)
		}
	}
	return val
}

// arrayOf returns an array with the given elements, and zeros elsewhere.
func (t *translator) arrayOf(array *types.Array, given iter.Seq2[int64, value]) value {
	val := t.zero(array)
	if !t.isBulk(array) {
		for at, elem := range given {
			copy(val[int(at)*len(elem):], elem)
		}
		return val
	}
	r := t.spill(t.typeName(array), array, val)
	for at, elem := range given {
		t.store(t.element(t.arraySequence(place{typ: array, mem: r}), index{Value: t.b.I64(at)}, ""), elem)
	}
	return value{{ref: r}}
}
