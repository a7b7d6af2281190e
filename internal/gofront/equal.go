package gofront

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// equalTo evaluates e, and returns whether x, a typ, equals it.
func (t *translator) equalTo(x value, typ types.Type, e ast.Expr) ir.Value {
	y := t.valueAs(e, typ)
	t.at(e)
	return t.equal(e, typ, x, y)
}

func (t *translator) equal(site ast.Expr, typ types.Type, x, y value) ir.Value {
	b := t.b
	all := b.Bool(true)
	for i, l := range t.leaves(typ) {
		all = b.Do(ir.And, all, t.equalLeaf(site, l, x[i], y[i]))
	}
	return all
}

func (t *translator) equalLeaf(site ast.Expr, l leaf, x, y cell) ir.Value {
	b := t.b
	switch l.kind {
	case scalarKind:
		if elemOf(l.typ) == ir.Bool {
			return b.Not(b.Do(ir.Xor, x.x, y.x))
		}
		return t.apply(token.EQL, l.typ, x.x, y.x)
	case complexKind:
		return b.Do(ir.And, b.Do(ir.FEq, x.x, y.x), b.Do(ir.FEq, x.imag, y.imag))
	case bulkKind:
		xs, ys := t.inMemory(t.temporary(l.typ, value{x})), t.inMemory(t.temporary(l.typ, value{y}))
		same := b.NewVar("", b.Bool(true))
		t.eachElement(l.typ, func(at func(*ref) place) {
			b.Set(same, b.Do(ir.And, b.Get(same), t.equal(site, elemType(l.typ), t.load(at(xs.mem)), t.load(at(ys.mem)))))
		})
		return b.Get(same)
	case stringKind:
		if !b.Is(x.ref.len, 0) && !b.Is(y.ref.len, 0) {
			t.refuseString(site, "compare")
		}
		return b.Do(ir.Eq, x.ref.len, y.ref.len)
	case pointerKind, sliceKind:
		return t.sameAddress(x.ref, y.ref)
	}
	t.requireUsable(site, l.typ)
	return ir.None
}

func (t *translator) sameAddress(p, q *ref) ir.Value {
	b := t.b
	if b.IsConst(p.root) {
		p, q = q, p
	}
	switch {
	case b.IsConst(q.root) && (p.local != nil || p.nonNil):
		return b.Bool(false)
	case b.IsConst(q.root) && b.IsConst(p.root):
		return b.Bool(true)
	case b.IsConst(q.root):
		return b.Do(ir.IsNil, p.root)
	}
	t.requireAddress(p.local)
	t.requireAddress(q.local)
	return b.Do(ir.Eq, b.Do(ir.PtrDiff, p.root, q.root), b.Do(ir.Sub, q.offset, p.offset))
}
