package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A round stores nothing, yet a load in it may have to see what its own iteration stores. Those
// stores are held in variables, and blended into what the load finds.

// A heldStore is what has been stored to the element of one load, and in which lanes.
type heldStore struct{ value, mask ir.Var }

func (s *step) holdStores() {
	s.held = map[ir.Value]heldStore{}
	for _, v := range s.instrs {
		if s.runs[v] && len(s.sees[v]) > 0 && !s.isPrivate(v) {
			s.held[v] = heldStore{s.b.NewVar("", s.b.Zero(s.f.Type(v).Elem.Vector(s.lanes))), s.b.NewVar("", s.all(false))}
		}
	}
}

func (s *step) hold(store ir.Value) {
	b, mask := s.b, s.vector(s.f.Arg(store, ir.ArgMask))
	for _, load := range s.instrs {
		if h, ok := s.held[load]; ok && slices.Contains(s.sees[load], store) {
			value := b.Bitcast(s.f.Type(load).Elem, s.vector(s.f.Arg(store, ir.ArgValue)))
			b.Set(h.value, b.Do(ir.Select, mask, value, b.Get(h.value)))
			b.Set(h.mask, b.Do(ir.Or, mask, b.Get(h.mask)))
		}
	}
}

func (s *step) seeHeld(load ir.Value) {
	if h, ok := s.held[load]; ok && s.dry && s.b.Reachable() {
		delete(s.records, load)
		s.c.Set(load, s.b.Do(ir.Select, s.b.Get(h.mask), s.b.Get(h.value), s.c.Get(load)))
	}
}
