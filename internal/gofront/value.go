package gofront

import (
	"go/constant"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// A value is a Go value: a cell for each leaf of its type.
type value []cell

// A cell holds a leaf. That of an opaque leaf is empty, as is that of a large array of zeros.
type cell struct {
	x, imag ir.Value // a scalar, or a complex number
	ref     *ref     // a reference, or where a large array lies
}

func scalar(x ir.Value) value { return value{{x: x}} }

// A ref is a pointer, slice or string. It is never changed once it is in a cell.
type ref struct {
	root     ir.Value
	offset   ir.Value // in bytes from root, like all the bounds here
	len, cap ir.Value // in elements; a string's are equal, and a pointer has none
	end      ir.Value // of all that can be reached from root

	// The rest is knowledge that makes for better code, and that a variable does not keep.

	name        string   // what the source calls it
	spanName    string   // and what it calls the bytes from lo to hi
	lo, hi, top ir.Value // bounds on its elements, and on its capacity, that are the same in all lanes
	safe        ir.Value // every check on the way here holds
	nonNil      bool
	fixed       bool     // the unit never writes there
	origin      *slot    // the variable's leaf that it was sliced from
	youngest    ir.Value // the last Local that it may point into

	local *place // if set, it points to a variable in registers, and nothing else counts
}

// newRef returns a reference to size bytes at root.
func (t *translator) newRef(name string, root, size, safe ir.Value) *ref {
	zero := t.b.I64(0)
	return &ref{root: root, offset: zero, end: size, name: name, spanName: name, lo: zero, hi: size, top: size, safe: safe}
}

// object returns a pointer to the typ at root, which is not nil.
func (t *translator) object(name string, root ir.Value, typ types.Type) *ref {
	r := t.newRef(name, root, t.b.I64(sizes.Sizeof(typ)), t.b.Bool(true))
	r.nonNil = true
	return r
}

// assemble makes a cell from the machine values that Go holds a leaf in.
func (t *translator) assemble(l leaf, name string, safe ir.Value, part func(Part, ir.Elem, ir.Flags) ir.Value) cell {
	b := t.b
	switch l.kind {
	case scalarKind:
		return cell{x: part(Whole, elemOf(l.typ), 0)}
	case complexKind:
		return cell{x: part(Real, elemOf(l.typ), 0), imag: part(Imag, elemOf(l.typ), 0)}
	case pointerKind:
		return cell{ref: t.newRef(name, part(Whole, ir.Ptr, 0), b.I64(sizes.Sizeof(elemType(l.typ))), safe)}
	case stringKind, sliceKind:
		size := sizes.Sizeof(elemType(l.typ))
		flags := choose(size > 0, ir.Length, 0)
		root, length := part(Data, ir.Ptr, 0), part(Len, ir.I64, flags)
		capacity := length
		if l.kind == sliceKind {
			capacity = part(Cap, ir.I64, flags)
		}
		r := t.newRef(name, root, b.DoConst(ir.Mul, capacity, size), safe)
		r.len, r.cap, r.hi, r.fixed = length, capacity, b.DoConst(ir.Mul, length, size), l.kind == stringKind
		return cell{ref: r}
	}
	return cell{}
}

func (t *translator) zero(typ types.Type) value {
	ls := t.leaves(typ)
	val := make(value, len(ls))
	for i, l := range ls {
		val[i] = t.assemble(l, "nil", t.b.Bool(true), func(_ Part, e ir.Elem, _ ir.Flags) ir.Value { return t.b.Zero(e.Scalar()) })
	}
	return val
}

// pack returns the IR values that a cell needs to pass through a variable or a select.
func (t *translator) pack(l leaf, c cell) []ir.Value {
	switch r := c.ref; {
	case l.kind == scalarKind:
		return []ir.Value{c.x}
	case l.kind == complexKind:
		return []ir.Value{c.x, c.imag}
	case !l.kind.isRef():
		return nil
	case l.kind == pointerKind:
		t.requireAddress(r.local)
		return []ir.Value{r.root, r.offset, r.end}
	default:
		return []ir.Value{r.root, r.offset, r.end, r.len, r.cap}
	}
}

// unpack undoes pack.
func (t *translator) unpack(l leaf, name string, parts []ir.Value) cell {
	switch {
	case l.kind == scalarKind:
		return cell{x: parts[0]}
	case l.kind == complexKind:
		return cell{x: parts[0], imag: parts[1]}
	case !l.kind.isRef():
		return cell{}
	}
	r := t.newRef(name, parts[0], parts[2], t.b.Bool(false))
	r.offset, r.fixed = parts[1], l.kind == stringKind
	if l.kind != pointerKind {
		r.len, r.cap = parts[3], parts[4]
	}
	return cell{ref: r}
}

// pick returns x if cond, else y.
func (t *translator) pick(l leaf, cond ir.Value, x, y cell) cell {
	parts, name := t.pack(l, x), ""
	for i, other := range t.pack(l, y) {
		parts[i] = t.b.Do(ir.Select, cond, parts[i], other)
	}
	if l.kind.isRef() {
		name = x.ref.name
	}
	c := t.unpack(l, name, parts)
	if l.kind.isRef() {
		c.ref.youngest = max(x.ref.youngest, y.ref.youngest)
	}
	return c
}

// constant returns a constant as a value of a basic type.
func (t *translator) constant(c constant.Value, typ types.Type) value {
	b := t.b
	if kindOf(typ) == stringKind {
		text := constant.StringVal(c)
		size := b.I64(int64(len(text)))
		r := t.newRef(c.String(), b.Data(text), size, b.Bool(true))
		r.len, r.cap, r.fixed = size, size, true
		return value{{ref: r}}
	}
	e := elemOf(typ)
	if kindOf(typ) == complexKind {
		c = constant.ToComplex(c)
		return value{{x: b.ConstBits(e.Scalar(), bitsOf(constant.Real(c), e)), imag: b.ConstBits(e.Scalar(), bitsOf(constant.Imag(c), e))}}
	}
	return scalar(b.ConstBits(e.Scalar(), bitsOf(c, e)))
}

func bitsOf(c constant.Value, e ir.Elem) ir.Bits {
	switch e {
	case ir.Bool:
		return choose[ir.Bits](constant.BoolVal(c), 1, 0)
	case ir.F32:
		x, _ := constant.Float32Val(constant.ToFloat(c))
		return e.FromFloat(float64(x) + 0) // a constant is never -0
	case ir.F64:
		x, _ := constant.Float64Val(constant.ToFloat(c))
		return e.FromFloat(x + 0)
	}
	if x, exact := constant.Int64Val(constant.ToInt(c)); exact {
		return ir.Bits(x)
	}
	x, _ := constant.Uint64Val(constant.ToInt(c))
	return x
}
