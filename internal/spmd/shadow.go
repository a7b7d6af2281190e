package spmd

import "github.com/weftsimd/weft/internal/ir"

// A chain is the versions that one carried variable goes through in an iteration.
type chain struct {
	param ir.Value
	has   set
}

// A shadow computes a second value beside each version of a variable while the loop's body is
// copied: how much has been added to it, or whether it has been assigned. Where versions join, the
// builder's variables join their shadows.
type shadow struct {
	chain
	l       *loop
	b       *ir.Builder
	joins   map[ir.Value]ir.Var
	values  map[ir.Value]ir.Value
	foreign func(v ir.Value) ir.Value // the shadow of a value that replaces the variable
}

// newShadow must be called before the body is copied. It starts the shadow at initial.
func (l *loop) newShadow(b *ir.Builder, ch chain, initial ir.Value, foreign func(ir.Value) ir.Value) *shadow {
	s := &shadow{chain: ch, l: l, b: b, joins: map[ir.Value]ir.Var{}, values: map[ir.Value]ir.Value{ch.param: initial}, foreign: foreign}
	for _, v := range l.values {
		if ch.has[v] && l.isJoin(v) {
			if _, ok := s.joins[v]; !ok {
				s.joins[v] = b.NewVar("", initial)
			}
			if params, _, results := l.f.Carried(l.f.Target(v)); l.f.Op(l.f.Target(v)) == ir.For {
				for i, p := range params {
					if p == v {
						s.joins[results[i]] = s.joins[v]
					}
				}
			}
		}
	}
	return s
}

// of returns the shadow of v, which must be visible.
func (s *shadow) of(v ir.Value) ir.Value {
	if x, ok := s.joins[v]; ok {
		return s.b.Get(x)
	}
	if s.has[v] {
		return s.values[v]
	}
	return s.foreign(v)
}

// before must be called before each instruction is copied. If v hands versions to a region, it
// hands on their shadows, except to those for which wanted is false.
func (s *shadow) before(v ir.Value, wanted func(join ir.Value) bool) {
	f := s.l.f
	var from, to []ir.Value
	switch op := f.Op(v); {
	case op.IsLoop():
		to, from, _ = f.Carried(v)
	case op.IsJump():
		from, to = f.Args(v), f.Joins(v)
	}
	shadows := make([]ir.Value, len(to))
	for i, join := range to {
		if _, ok := s.joins[join]; ok && wanted(join) {
			shadows[i] = s.of(from[i])
		}
	}
	for i, x := range shadows {
		if x != ir.None {
			s.b.Set(s.joins[to[i]], x)
		}
	}
}

func always(ir.Value) bool { return true }
