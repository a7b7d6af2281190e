package gofront

import (
	"go/types"
	"slices"
	"strconv"

	"github.com/weftsimd/weft/internal/ir"
)

// A kind says how the translator holds a leaf.
type kind uint8

const (
	opaqueKind  kind = iota // a map, channel, function, interface or unsafe.Pointer: it may only lie unused in a struct
	scalarKind              // a bool, integer or float
	complexKind             // two floats
	bulkKind                // an array too large to take apart, which stays in memory
	pointerKind
	stringKind
	sliceKind
)

func (k kind) isNumber() bool { return k == scalarKind || k == complexKind }
func (k kind) isRef() bool    { return k >= pointerKind }

// An array is taken apart if it has at most this many elements and leaves.
const (
	maxSmallArray  = 16
	maxSmallLeaves = 64
)

// A leaf is a part of a type that is not taken apart further.
type leaf struct {
	kind   kind
	typ    types.Type
	offset int64
	path   string // as Go selects it
	hidden bool   // behind a field that the kernel's package cannot name
}

// leaves returns the leaves of a type in the order of their offsets. Blank fields count as padding.
func (t *translator) leaves(typ types.Type) []leaf {
	ls, ok := t.shapes[typ]
	if !ok {
		ls = t.findLeaves(typ)
		t.shapes[typ] = ls
	}
	return ls
}

func (t *translator) findLeaves(typ types.Type) (ls []leaf) {
	if named, ok := typ.(interface{ Obj() *types.TypeName }); ok && kindOf(typ) != opaqueKind {
		t.requirePortable(named.Obj())
	}
	if alias, ok := typ.(*types.Alias); ok {
		t.leaves(alias.Rhs())
	}
	add := func(part types.Type, offset int64, path string, hidden bool) {
		t.spend(len(t.leaves(part)))
		for _, l := range t.leaves(part) {
			ls = append(ls, leaf{l.kind, l.typ, offset + l.offset, path + l.path, hidden || l.hidden})
		}
	}
	switch u := typ.Underlying().(type) {
	case *types.Struct:
		for i, offset := range fieldOffsets(u) {
			if f := u.Field(i); f.Name() != "_" {
				add(f.Type(), offset, "."+f.Name(), !t.canName(f))
			}
		}
		return ls
	case *types.Array:
		if !t.isBulk(u) {
			for i := range u.Len() {
				add(u.Elem(), i*sizes.Sizeof(u.Elem()), "["+strconv.FormatInt(i, 10)+"]", false)
			}
			return ls
		}
	}
	return []leaf{{kind: kindOf(typ), typ: typ}}
}

func (t *translator) isBulk(a *types.Array) bool {
	ls := t.leaves(a.Elem())
	return a.Len() > maxSmallArray || a.Len()*int64(len(ls)) > maxSmallLeaves || t.has(a.Elem(), bulkKind)
}

// has reports whether typ has a leaf of one of these kinds.
func (t *translator) has(typ types.Type, kinds ...kind) bool {
	return slices.ContainsFunc(t.leaves(typ), func(l leaf) bool { return slices.Contains(kinds, l.kind) })
}

// kindOf returns the kind that typ has if it is a leaf.
func kindOf(typ types.Type) kind {
	switch u := typ.Underlying().(type) {
	case *types.Basic:
		switch info := u.Info(); {
		case info&types.IsComplex != 0:
			return complexKind
		case info&types.IsString != 0:
			return stringKind
		case info&(types.IsNumeric|types.IsBoolean) != 0:
			return scalarKind
		}
	case *types.Pointer:
		return pointerKind
	case *types.Slice:
		return sliceKind
	case *types.Array, *types.Struct:
		return bulkKind
	}
	return opaqueKind
}

func fieldOffsets(s *types.Struct) []int64 { return sizes.Offsetsof(slices.Collect(s.Fields())) }

func basicInfo(typ types.Type) types.BasicInfo {
	if b, ok := typ.Underlying().(*types.Basic); ok {
		return b.Info()
	}
	return 0
}

func isInteger(typ types.Type) bool  { return basicInfo(typ)&types.IsInteger != 0 }
func isUnsigned(typ types.Type) bool { return basicInfo(typ)&types.IsUnsigned != 0 }

// elemOf returns the element that holds a scalar, or each half of a complex number.
func elemOf(typ types.Type) ir.Elem {
	info := basicInfo(typ)
	if info&types.IsBoolean != 0 {
		return ir.Bool
	}
	size := sizes.Sizeof(typ)
	switch {
	case info&types.IsInteger != 0:
		return ir.Int(8 * int(size))
	case size == 4 || size == 8 && info&types.IsComplex != 0:
		return ir.F32
	}
	return ir.F64
}

// elemType returns the type of what a pointer, slice, array or string holds.
func elemType(typ types.Type) types.Type {
	if holder, ok := typ.Underlying().(interface{ Elem() types.Type }); ok {
		return holder.Elem()
	}
	return types.Typ[types.Uint8]
}

// arrayOf returns the array that typ is or points to, or nil.
func arrayOf(typ types.Type) *types.Array {
	a, _ := withoutPointer(typ).Underlying().(*types.Array)
	return a
}

func withoutPointer(typ types.Type) types.Type {
	if kindOf(typ) == pointerKind {
		return elemType(typ)
	}
	return typ
}
