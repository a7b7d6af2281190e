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

// maxData is the most bytes that a constant table may have.
const maxData = 1 << 20

// constantData returns read-only memory that holds e, a typ, or nil if e is not made of constants.
func (t *translator) constantData(info *types.Info, name string, e ast.Expr, typ types.Type) *ref {
	size := sizes.Sizeof(typ)
	if size > maxData {
		return nil
	}
	data := make([]byte, size)
	if !t.encode(info, data, e, typ) {
		return nil
	}
	t.requirePortableConstants(info, e)
	r := t.object(name, t.b.Data(string(data)), typ)
	r.fixed = true
	return r
}

// encode writes the bytes of e, and reports whether it is made of constant numbers.
func (t *translator) encode(info *types.Info, data []byte, e ast.Expr, typ types.Type) bool {
	if c := info.Types[e].Value; c != nil && kindOf(typ) == scalarKind {
		for i := range sizes.Sizeof(typ) {
			data[i] = byte(bitsOf(c, elemOf(typ)) >> (8 * i))
		}
		return true
	}
	lit, ok := ast.Unparen(e).(*ast.CompositeLit)
	if !ok || kindOf(typ) != bulkKind || t.has(typ, opaqueKind, pointerKind, stringKind, sliceKind) {
		return false
	}
	for at, part := range elements(info, lit, typ) {
		if s, isStruct := typ.Underlying().(*types.Struct); isStruct {
			ok = ok && t.encode(info, data[fieldOffsets(s)[at]:], part, s.Field(int(at)).Type())
		} else {
			ok = ok && t.encode(info, data[at*sizes.Sizeof(elemType(typ)):], part, elemType(typ))
		}
	}
	return ok
}

// constantTable returns a variable of another package that generated code cannot name. That works
// if its package gives it a constant value and only ever reads it.
func (t *translator) constantTable(v *types.Var) *variable {
	src := t.frame.src
	if !v.Exported() && v.Pkg() == src.types && isOnlyRead(src, v) {
		for _, init := range src.info.InitOrder {
			if len(init.Lhs) != 1 || init.Lhs[0] != v {
				continue
			}
			if r := t.constantData(src.info, v.Name(), init.Rhs, v.Type()); r != nil {
				return &variable{name: v.Name(), typ: v.Type(), mem: r}
			}
		}
	}
	t.refuse("cannot use "+v.Pkg().Name()+"."+v.Name()+" in a marked loop", "generated code cannot name that variable, and it is not a constant array",
		"pass it to the function as an argument")
	return nil
}

// isOnlyRead reports whether no build of src assigns v or takes its address.
func isOnlyRead(src *source, v *types.Var) bool {
	for _, f := range src.files {
		if f.built {
			if newFrame(src, nil).findMutated(f.ast)[v] {
				return false
			}
			continue
		}
		for n := range ast.Preorder(f.ast) {
			if id, ok := n.(*ast.Ident); ok && id.Name == v.Name() && !f.isTest() {
				return false
			}
		}
	}
	return true
}
