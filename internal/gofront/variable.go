package gofront

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/weftsimd/weft/internal/ir"
)

// A variable lies in memory, or has a slot for each leaf.
type variable struct {
	name  string
	typ   types.Type
	pos   token.Pos
	mem   *ref
	slots []*slot
	kept  bool // Go reads it after the unit
}

// A slot holds one leaf of a variable: in builder variables if it may change, else as a cell.
type slot struct {
	leaf
	owner     *variable
	id, index int // among all slots, and among its owner's
	cell      cell
	vars      []ir.Var
	assigned  bool
	born      ir.Value // the values from here on are younger than the slot
	youngest  ir.Value // the last Local that it may point into
}

func (v *variable) place() place {
	if v.mem != nil {
		return place{typ: v.typ, mem: v.mem}
	}
	return place{typ: v.typ, owner: v, choices: []choice{{slots: v.slots}}}
}

// variable returns what v stands for in the current frame.
func (t *translator) variable(v *types.Var) *variable {
	if isGlobal(v) {
		return t.global(v)
	}
	found := t.frame.vars[v]
	if found == nil {
		t.refuse("", "", "") // its declaration was skipped
	}
	return found
}

// define declares the Go variable that id names, unless it is blank.
func (t *translator) define(id *ast.Ident, val value) {
	if v, ok := t.info().Defs[id].(*types.Var); ok && id.Name != "_" {
		t.watch(id.Name, val...)
		t.bind(v, val)
	}
}

func (t *translator) bind(v *types.Var, val value) {
	f := t.frame
	f.vars[v] = t.declare(v.Name(), f.substitute(v.Type()), v.Pos(), val, f.mutated[v])
}

// declare makes a variable. Revisions know it by pos.
func (t *translator) declare(name string, typ types.Type, pos token.Pos, val value, mutable bool) *variable {
	v := &variable{name: name, typ: typ, pos: pos}
	if t.planned(keepInMemory, pos) {
		v.mem = t.spill(name, typ, val)
		return v
	}
	for i, l := range t.leaves(typ) {
		s := &slot{leaf: l, owner: v, id: t.log.slots, index: i, cell: val[i], born: ir.Value(t.b.NumValues())}
		t.log.slots++
		switch {
		case l.kind == bulkKind && (mutable || s.cell.ref == nil):
			s.cell = cell{ref: t.spill(name+l.path, l.typ, val[i:i+1])}
		case l.kind.isRef() && !t.plan[revision{reassign, pos, i}]:
		case mutable:
			for _, x := range t.pack(l, s.cell) {
				s.vars = append(s.vars, t.b.NewVar(name+l.path, x))
			}
			if l.kind.isRef() {
				s.youngest = s.cell.ref.youngest
			}
		}
		v.slots = append(v.slots, s)
	}
	return v
}

// temporary gives a value a place, from which parts of it can be read.
func (t *translator) temporary(typ types.Type, val value) place {
	return t.declare("", typ, token.NoPos, val, false).place()
}

// requireAddress moves the variable that holds p to memory, if it is in registers.
func (t *translator) requireAddress(p *place) {
	if p != nil && p.mem == nil {
		if !p.owner.pos.IsValid() {
			t.refuse("cannot keep a pointer to "+p.owner.name+" in a marked loop", "it has no address there", "use its value")
		}
		t.revise(keepInMemory, p.owner.pos)
	}
}

func (t *translator) get(s *slot) cell {
	if s.kind == bulkKind {
		return t.loadLeaf(s.leaf, s.cell.ref)
	}
	if s.vars == nil {
		return s.cell
	}
	t.log.reads = append(t.log.reads, s)
	parts := make([]ir.Value, len(s.vars))
	for i, v := range s.vars {
		parts[i] = t.b.Get(v)
	}
	c := t.unpack(s.leaf, s.owner.name+s.path, parts)
	if c.ref != nil {
		c.ref.origin, c.ref.youngest = s, s.youngest
	}
	return c
}

func (t *translator) set(s *slot, c cell) {
	v := s.owner
	switch {
	case s.kind == bulkKind:
		t.storeLeaf(s.leaf, s.cell.ref, c)
		return
	case s.kind == opaqueKind && !v.kept:
		return
	case s.kind.isRef() && s.vars == nil:
		panic(revision{reassign, v.pos, s.index})
	case v.kept && (s.kind == opaqueKind || s.kind == pointerKind || s.kind.isRef() && c.ref.origin != s):
		t.refuse("cannot assign "+v.name+s.path+" in a marked loop", "it holds a pointer that would outlive the iteration",
			"keep an index instead, or declare the variable inside the loop")
	case s.vars == nil:
		panic("assignment to " + v.name + ", which was taken for constant")
	}
	if v.pos.IsValid() {
		t.watch(v.name, c)
	}
	for i, x := range t.pack(s.leaf, c) {
		t.b.Set(s.vars[i], x)
	}
	if c.ref != nil {
		if s.youngest = max(s.youngest, c.ref.youngest); s.youngest >= s.born {
			t.refuse("cannot keep a pointer to "+c.ref.name+" in a marked loop", "it may outlive what it points to",
				"declare "+c.ref.name+" before the variable that points to it, or use its value")
		}
	}
	s.assigned, t.log.sets = true, append(t.log.sets, s)
}
