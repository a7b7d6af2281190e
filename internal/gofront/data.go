package gofront

import (
	"go/ast"
	"go/types"
)

// A table that is made only of constants becomes read-only data in the function.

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
	t.refuse("cannot use "+v.Pkg().Name()+"."+v.Name()+" in a marked loop",
		"generated code cannot name that variable, and it is not a constant array",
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
