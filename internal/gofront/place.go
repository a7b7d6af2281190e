package gofront

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// A place is somewhere that holds a value: memory, or slots of a variable. Every check on the way
// to it has been made.
type place struct {
	typ     types.Type
	mem     *ref
	owner   *variable
	choices []choice // exactly one holds; there are several after an index that is not constant
}

type choice struct {
	when  ir.Value // None for always
	slots []*slot
}

// place evaluates e as far as the place that it stands for.
func (t *translator) place(e ast.Expr) place {
	info := t.info()
	switch e := e.(type) {
	case *ast.ParenExpr:
		return t.place(e.X)
	case *ast.Ident:
		if v, ok := info.Uses[e].(*types.Var); ok {
			t.at(e)
			return t.variable(v).place()
		}
	case *ast.StarExpr:
		pointer := t.expr(e.X)
		t.at(e)
		return t.deref(pointer[0].ref, t.typeOf(e))
	case *ast.SelectorExpr:
		sel := info.Selections[e]
		if v, ok := info.Uses[e.Sel].(*types.Var); ok && sel == nil {
			t.at(e)
			return t.global(v).place()
		} else if ok {
			p := t.place(e.X)
			t.at(e)
			return t.fields(p, sel.Index())
		}
	case *ast.IndexExpr:
		return t.indexed(e)
	}
	return t.temporary(t.typeOf(e), t.expr(e))
}

// deref returns the place that a pointer points to.
func (t *translator) deref(pointer *ref, typ types.Type) place {
	if pointer.local != nil {
		p := *pointer.local
		p.typ = typ
		return p
	}
	r := *pointer
	if !r.nonNil {
		ok := t.check(t.b.Not(t.b.Do(ir.IsNil, r.root)), Trap{Kind: TrapNil}, ir.None, ir.None)
		r.nonNil, r.safe = true, t.b.Do(ir.And, r.safe, ok)
	}
	return place{typ: typ, mem: &r}
}

// through returns the place that p points to if it holds a pointer, else p.
func (t *translator) through(p place) place {
	if kindOf(p.typ) != pointerKind {
		return p
	}
	return t.deref(t.load(p)[0].ref, elemType(p.typ))
}

// inMemory returns p as memory if it is a large array, since that is where those lie.
func (t *translator) inMemory(p place) place {
	if a, ok := p.typ.Underlying().(*types.Array); ok && p.mem == nil && t.isBulk(a) {
		return place{typ: p.typ, mem: p.choices[0].slots[0].cell.ref}
	}
	return p
}

func (t *translator) addressOf(p place) value {
	if p = t.inMemory(p); p.mem != nil {
		return value{{ref: p.mem}}
	}
	return value{{ref: &ref{local: &p, name: p.owner.name}}}
}

// fields follows a path of fields, and the pointers on the way.
func (t *translator) fields(p place, path []int) place {
	for _, i := range path {
		p = t.through(p)
		t.leaves(p.typ) // which checks that the layout is the same everywhere
		s := p.typ.Underlying().(*types.Struct)
		f := s.Field(i)
		if p.mem != nil {
			p = place{typ: f.Type(), mem: t.part(p.mem, "."+f.Name(), t.b.I64(fieldOffsets(s)[i]), f.Type())}
			continue
		}
		first := 0
		for j := range i {
			if before := s.Field(j); before.Name() != "_" {
				first += len(t.leaves(before.Type()))
			}
		}
		inner := place{typ: f.Type(), owner: p.owner}
		for _, c := range p.choices {
			inner.choices = append(inner.choices, choice{c.when, c.slots[first:][:len(t.leaves(f.Type()))]})
		}
		p = inner
	}
	return p
}

// A sequence is something that can be indexed: a slice or string, or an array.
type sequence struct {
	elem  types.Type
	len   ir.Value
	mem   *ref
	array place // if mem is nil
}

// sequence evaluates e, which is a slice, string, array or pointer to an array.
func (t *translator) sequence(e ast.Expr) sequence {
	typ := t.typeOf(e)
	if arrayOf(typ) == nil {
		return sliceSequence(t.expr(e)[0].ref, typ)
	}
	return t.arraySequence(t.through(t.place(e)))
}

func sliceSequence(r *ref, typ types.Type) sequence {
	return sequence{elem: elemType(typ), len: r.len, mem: r}
}

func (t *translator) arraySequence(p place) sequence {
	t.leaves(p.typ)
	p = t.inMemory(p)
	return sequence{elem: elemType(p.typ), len: t.b.I64(arrayOf(p.typ).Len()), mem: p.mem, array: p}
}

func (t *translator) indexed(e *ast.IndexExpr) place {
	seq, i := t.sequence(e.X), t.index(e.Index)
	t.at(e)
	return t.element(seq, i, types.ExprString(e.Index))
}

// element checks an index, which the source spells as text, and returns the place of that element.
func (t *translator) element(seq sequence, i index, text string) place {
	b := t.b
	ok := t.checkBound(ir.LtU, Trap{Kind: TrapIndex}, i, seq.len)
	if seq.mem != nil {
		r := t.part(t.tightened(seq), "["+text+"]", t.offsetOf(i.Value, seq.elem), seq.elem)
		r.safe = b.Do(ir.And, r.safe, ok)
		return place{typ: seq.elem, mem: r}
	}
	p, n := place{typ: seq.elem, owner: seq.array.owner}, len(t.leaves(seq.elem))
	if n == 0 { // there is nothing to choose between
		p.choices = []choice{{}}
		return p
	}
	for _, c := range seq.array.choices {
		for k := range int(arrayOf(seq.array.typ).Len()) {
			when := b.DoConst(ir.Eq, i.Value, int64(k))
			if c.when != ir.None {
				when = b.Do(ir.And, c.when, when)
			}
			if !b.Is(when, 0) {
				p.choices = append(p.choices, choice{when, c.slots[k*n:][:n]})
			}
		}
	}
	if len(p.choices) == 0 { // the check always fails
		return t.declare("", seq.elem, token.NoPos, t.zero(seq.elem), true).place()
	}
	return p
}

func (t *translator) load(p place) value {
	ls := t.leaves(p.typ)
	val := make(value, len(ls))
	for i, l := range ls {
		if p.mem != nil {
			val[i] = t.loadLeaf(l, t.part(p.mem, l.path, t.b.I64(l.offset), l.typ))
			continue
		}
		val[i] = t.get(p.choices[0].slots[i])
		for _, c := range p.choices[1:] {
			val[i] = t.pick(l, c.when, t.get(c.slots[i]), val[i])
		}
	}
	return val
}

func (t *translator) store(p place, val value) {
	for i, l := range t.leaves(p.typ) {
		switch {
		case p.mem != nil:
			t.storeLeaf(l, t.part(p.mem, l.path, t.b.I64(l.offset), l.typ), val[i])
		case len(p.choices) == 1:
			t.set(p.choices[0].slots[i], val[i])
		default:
			for _, c := range p.choices {
				t.set(c.slots[i], t.pick(l, c.when, val[i], t.get(c.slots[i])))
			}
		}
	}
}
