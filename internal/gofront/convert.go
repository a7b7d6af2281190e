package gofront

import (
	"go/ast"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// An extension is a narrow integer and how it is read.
type extension struct {
	x        ir.Value
	unsigned bool
}

// resize converts an integer. A loop's counter cannot wrap, so it widens to what it was narrowed from.
func (t *translator) resize(x ir.Value, unsigned bool, to ir.Elem) ir.Value {
	if wide, ok := t.widened[extension{x, unsigned}]; ok && to.Bits() > t.b.Type(x).Elem.Bits() {
		x = wide
	}
	return t.b.Resize(choose(unsigned, ir.ZExt, ir.SExt), to, x)
}

func (t *translator) conversion(e *ast.CallExpr) value {
	b, to := t.b, t.typeOf(e)
	val := t.valueAs(e.Args[0], to)
	if t.info().Types[e.Args[0]].IsNil() {
		return val
	}
	from := t.typeOf(e.Args[0])
	t.at(e)
	t.leaves(to)
	switch have, want := kindOf(from), kindOf(to); {
	case have == scalarKind && want == scalarKind:
		return scalar(t.convertNumber(val[0].x, from, to))
	case have == scalarKind && want == complexKind: // a constant, in generic code
		return value{{x: t.convertNumber(val[0].x, from, to), imag: b.Zero(elemOf(to).Scalar())}}
	case have == complexKind && want == complexKind:
		return value{{x: b.Convert(ir.FConv, elemOf(to), val[0].x), imag: b.Convert(ir.FConv, elemOf(to), val[0].imag)}}
	case have == sliceKind && want == pointerKind:
		return value{{ref: t.arrayIn(val[0].ref, elemType(to))}}
	case have == sliceKind && want == bulkKind:
		return t.load(place{typ: to, mem: t.arrayIn(val[0].ref, to)})
	case have != want:
		t.refuseUse(e, "convert "+t.typeName(from)+" to "+t.typeName(to), "that allocates memory")
	}
	return val
}

func (t *translator) convertNumber(x ir.Value, from, to types.Type) ir.Value {
	b, have, want := t.b, elemOf(from), elemOf(to)
	switch {
	case have.IsInt() && want.IsInt():
		return t.resize(x, isUnsigned(from), want)
	case have.IsInt() && have.Bits() < 32:
		return b.Convert(ir.IToF, want, t.resize(x, isUnsigned(from), ir.I32))
	case have.IsInt():
		return b.Convert(choose(isUnsigned(from), ir.UToF, ir.IToF), want, x)
	case !want.IsInt():
		return b.Convert(ir.FConv, want, x)
	}
	// Go leaves the result open if it is out of range.
	if !isUnsigned(to) || want != ir.I64 {
		fits := want.Bits() < 32 || want == ir.I32 && !isUnsigned(to)
		return b.Convert(ir.Narrow, want, b.FastToInt(choose(fits, ir.I32, ir.I64), x))
	}
	half := b.ConstFloat(have.Scalar(), 1<<63)
	upper := b.DoConst(ir.Xor, b.FastToInt(ir.I64, t.exactly(ir.FSub, x, half)), -1<<63)
	return b.Do(ir.Select, b.Do(ir.FLt, x, half), b.FastToInt(ir.I64, x), upper)
}
