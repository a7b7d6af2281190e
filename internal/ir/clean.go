package ir

import "slices"

// Clean returns f without what is dead: unused values, regions that do nothing, and parameters and
// results that are unused or always the same value. A Loop stays even then, since it may not end.
// Copying lets the builder simplify further, which leaves more dead, so Clean repeats until the
// function stops shrinking and has no unused instruction.
func Clean(f *Func) *Func {
	for spare := maxIdleSweeps; ; {
		g := Rewrite(f, newSweep(f).copy)
		if g.NumValues() >= f.NumValues() {
			if spare--; spare < 0 || !g.hasUnused() {
				return g
			}
		}
		f = g
	}
}

// maxIdleSweeps makes Clean end even if every copy leaves something unused.
const maxIdleSweeps = 4

func (f *Func) hasUnused() bool {
	uses := f.Uses()
	for v := range f.All(f.Body...) {
		if uses[v] == 0 && f.Type(v).Elem != Void {
			return true
		}
	}
	return false
}

type sweep struct {
	f       *Func
	parents []Value
	same    []Value // what a parameter or result always equals
	live    []bool
	work    []Value
}

func newSweep(f *Func) *sweep {
	s := &sweep{f: f, parents: f.Parents(), same: make([]Value, f.NumValues()), live: make([]bool, f.NumValues())}
	s.findSame()
	for v := range f.All(f.Body...) {
		if op := f.Op(v); op.HasEffect() || op == Return || op == Loop {
			s.mark(v)
		}
	}
	for len(s.work) > 0 {
		v := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		s.markNeeds(v)
	}
	return s
}

func (s *sweep) resolve(v Value) Value {
	for s.same[v] != None {
		v = s.same[v]
	}
	return v
}

// findSame finds the parameters and results that only one value, from outside their region, reaches.
func (s *sweep) findSame() {
	var joins []Value
	for v := range s.f.All(s.f.Body...) {
		if s.f.Op(v).IsRegion() {
			joins = append(append(joins, s.f.Region(v).Params...), s.f.Region(v).Results...)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, v := range joins {
			if s.same[v] != None {
				continue
			}
			if only := s.onlySource(v); only != None && !s.isInside(only, s.f.Target(v)) {
				s.same[v], changed = only, true
			}
		}
	}
}

func (s *sweep) onlySource(v Value) (only Value) {
	for _, x := range s.f.Incoming(v) {
		if x = s.resolve(x); x != v && x != only {
			if only != None {
				return None
			}
			only = x
		}
	}
	return only
}

func (s *sweep) isInside(v, region Value) bool {
	for v != None && v != region {
		v = s.parents[v]
	}
	return v != None
}

func (s *sweep) mark(v Value) {
	if v = s.resolve(v); v != None && !s.live[v] {
		s.live[v], s.work = true, append(s.work, v)
	}
}

func (s *sweep) markAll(vs []Value) {
	for _, v := range vs {
		s.mark(v)
	}
}

func (s *sweep) markNeeds(v Value) {
	f := s.f
	s.mark(s.parents[v])
	switch op := f.Op(v); {
	case op == Param || op == Result:
		s.mark(f.Target(v))
		s.markAll(f.Incoming(v))
		if owner := f.Target(v); f.Op(owner).IsCounted() {
			// A parameter of a counted loop and its result stay or go together.
			params, _, results := f.Carried(owner)
			if slot := max(slices.Index(params, v), slices.Index(results, v)); slot >= 0 {
				s.mark(params[slot])
				s.mark(results[slot])
			}
		}
	case op.IsRegion():
		r := f.Region(v)
		s.markAll(r.Jumps)
		if op == If {
			s.markAll(r.Args)
		} else if op.IsCounted() {
			s.markAll(r.Args[:2])
			s.mark(r.Params[0])
		}
		if op == Attempt {
			s.mark(r.Results[0])
		}
	case op != Break && op != Continue:
		s.markAll(f.Args(v))
	}
}

// keep returns those of vs whose counterpart in by is live.
func (s *sweep) keep(vs, by []Value) (kept []Value) {
	for i, v := range vs {
		if s.live[by[i]] {
			kept = append(kept, s.resolve(v))
		}
	}
	return kept
}

func (s *sweep) copy(c *Copier, v Value) bool {
	f := s.f
	switch op := f.Op(v); {
	case !s.live[v]:
	case op == Break:
		c.B.Break(c.Get(f.Target(v)), c.GetAll(s.keep(f.Args(v), f.Region(f.Target(v)).Results))...)
	case op == Continue:
		params, _, _ := f.Carried(f.Target(v))
		c.B.Continue(c.Get(f.Target(v)), c.GetAll(s.keep(f.Args(v), params))...)
	case op.IsRegion():
		r := f.Region(v)
		params, first, _ := f.Carried(v)
		var args []Value
		if op.IsLoop() {
			args = s.keep(first, params)
		}
		if op == If || op.IsCounted() {
			args = append([]Value{s.resolve(r.Args[0])}, args...)
		}
		if op.IsCounted() {
			args = slices.Insert(args, 1, s.resolve(r.Args[1]))
		}
		if op == Loop && !slices.ContainsFunc(r.Jumps, func(j Value) bool { return f.Op(j) == Continue }) {
			op = Block
		}
		c.region(v, op, args, s.keep(r.Params, r.Params), s.keep(r.Results, r.Results))
	default:
		for _, a := range f.Args(v) {
			c.Set(a, c.Get(s.resolve(a)))
		}
		return false
	}
	return true
}
