package ir

import (
	"slices"

	"github.com/weftsimd/weft/internal/reuse"
)

// Clean returns f without what is dead: unused values, regions that do nothing, and parameters and
// results that are unused or always the same value. A Loop stays even then, since it may not end.
//
// What is unused is simply dropped. Any other change may let the builder simplify further, so it takes
// a copy, which may leave more dead. If f is what a pass has made, it may lose what is unused too,
// and be the result; what NewBuilder has made is left as it is.
func Clean(f *Func) *Func {
	if f.clean {
		return f
	}
	s := sweeps.Get()
	defer sweeps.Put(s)
	for input, spare := f, maxIdleSweeps; ; {
		s.survey(f)
		if (!f.unsettled || spare < 0) && !s.reshapes() {
			return s.prune()
		} else if spare < 0 {
			return f
		}
		g := Rewrite(f, s.copy)
		if g.NumValues() >= f.NumValues() {
			spare--
		}
		g.discardSources(input.storage)
		f = g
	}
}

// maxIdleSweeps makes Clean end even if every copy leaves something to do.
const maxIdleSweeps = 4

type sweep struct {
	f       *Func
	regions []Value
	joins   []Value // the parameters and results of the regions, inner ones first, since the outer depend on them
	parents []Value // of regions and jumps only
	same    []Value // what a parameter or result always equals
	live    []bool
	next    Value // the live values beyond it have had their needs marked, or are in work

	replaces bool // something uses a value that has a same

	work, incoming []Value
}

var sweeps reuse.Pool[sweep]

// survey finds what is live in f. Operands come before their users, so one backward walk over the
// numbers does nearly all; only what regions need may lie behind it.
func (s *sweep) survey(f *Func) {
	n := f.NumValues()
	s.f, s.parents, s.same, s.live = f, zeroed(s.parents, n), zeroed(s.same, n), zeroed(s.live, n)
	s.regions, s.joins, s.next = s.regions[:0], s.joins[:0], Value(n)
	s.list(f.Body, None)
	s.findSame()
	live, instrs := s.live, f.instrs[:len(s.live)]
	for v := len(live) - 1; v > 0; v-- {
		switch in := &instrs[v]; {
		case !live[v]:
		case !in.Op.has(region|jump) && in.Op != Param && in.Op != Result:
			live[in.Args[0]], live[in.Args[1]], live[in.Args[2]], live[in.Args[3]] = true, true, true, true
		default:
			s.next = Value(v)
			for s.markNeeds(s.next); len(s.work) > 0; {
				last := s.work[len(s.work)-1]
				s.work = s.work[:len(s.work)-1]
				s.markNeeds(last)
			}
		}
	}
	s.replaces = false
	for _, v := range s.joins {
		s.replaces = s.replaces || live[v] && s.same[v] != None
		live[v] = live[v] && s.same[v] == None
	}
}

// list also marks what must stay for its own sake.
func (s *sweep) list(body []Value, parent Value) {
	for _, v := range body {
		switch op := s.f.Op(v); {
		case !op.has(effect | region | jump):
		case op.HasEffect():
			s.live[v], s.live[parent] = true, true
		case op.IsJump():
			s.live[v], s.parents[v] = op == Return, parent
		default:
			r := s.f.Region(v)
			s.live[v], s.parents[v] = op == Loop, parent
			s.regions = append(s.regions, v)
			s.list(r.Body, v)
			s.list(r.Else, v)
			s.joins = append(append(s.joins, r.Params...), r.Results...)
		}
	}
}

func (s *sweep) isDead(v Value) bool { return !s.live[v] }

// reshapes reports whether some region goes or changes, other than by losing what is unused.
func (s *sweep) reshapes() bool {
	return s.replaces || slices.ContainsFunc(s.regions, func(v Value) bool {
		return s.isDead(v) || s.f.runsOnce(v) || s.f.Op(v) == If && s.mayBecomeSelect(s.f.Region(v))
	})
}

// runsOnce reports whether v is a Loop that never repeats.
func (f *Func) runsOnce(v Value) bool {
	return f.Op(v) == Loop && !slices.ContainsFunc(f.Region(v).Jumps, func(j Value) bool { return f.Op(j) == Continue })
}

// mayBecomeSelect reports whether an If loses something, and what is left of it may be cheap enough.
func (s *sweep) mayBecomeSelect(r *Region) bool {
	f, cost, shrinks := s.f, 0, false
	if f.Lowered || len(r.Jumps) != 2 {
		return false
	}
	for _, part := range [...][]Value{r.Results, r.Body[:len(r.Body)-1], r.Else[:len(r.Else)-1]} {
		for _, v := range part {
			if s.isDead(v) {
				shrinks = true
			} else if cost++; cost > maxSpeculated || f.Type(v).IsVector() || f.Op(v) != Result && f.isCostly(v) {
				return false
			}
		}
	}
	return shrinks
}

// prune returns the function without what is dead.
func (s *sweep) prune() *Func {
	f := s.f
	if f.storage.source == nil {
		f = f.Reorderable()
		f.jumpArgs = slices.Clone(f.jumpArgs)
	}
	f.Body = s.living(f.Body)
	for _, v := range s.regions {
		r := f.Region(v)
		r.Body, r.Else = s.living(r.Body), s.living(r.Else)
		if slices.ContainsFunc(r.Params, s.isDead) || slices.ContainsFunc(r.Results, s.isDead) {
			s.dropColumns(f, v)
		}
	}
	f.clean, s.f = true, nil
	return f
}

// dropColumns drops a region's dead parameters and results, with what it and its jumps give them.
// It makes new lists, since a Reorderable shares the old ones.
func (s *sweep) dropColumns(f *Func, v Value) {
	r := f.Region(v)
	for _, j := range r.Jumps {
		args := &f.jumpArgs[f.At(j).Aux]
		*args = s.keep(make([]Value, 0, len(*args)), *args, f.Joins(j))
	}
	params, first, _ := f.Carried(v)
	r.Args = s.keep(slices.Clone(r.Args[:len(r.Args)-len(params)]), first[:len(params)], params)
	r.Params, r.Results = s.living(slices.Clone(r.Params)), s.living(slices.Clone(r.Results))
}

func (s *sweep) living(body []Value) []Value {
	kept := 0
	for _, v := range body {
		if s.live[v] {
			body[kept] = v
			kept++
		}
	}
	return body[:kept]
}

func (s *sweep) resolve(v Value) Value {
	for s.same[v] != None {
		v = s.same[v]
	}
	return v
}

// findSame finds the parameters and results that only one value, from outside their region, reaches.
func (s *sweep) findSame() {
	for changed := true; changed; {
		changed = false
		for _, v := range s.joins {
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
	s.incoming = s.f.AppendIncoming(s.incoming[:0], v)
	for _, x := range s.incoming {
		if x = s.resolve(x); x != v && x != only {
			if only != None {
				return None
			}
			only = x
		}
	}
	return only
}

// isInside reports whether v, which reaches a parameter or result of region, is made within it.
func (s *sweep) isInside(v, region Value) bool {
	return v > region && !s.f.IsConst(v) && (s.f.Op(v) != Param || s.f.Target(v) != None)
}

func (s *sweep) mark(v Value) {
	if !s.live[v] {
		if s.live[v] = true; v > s.next {
			s.work = append(s.work, v)
		}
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
	case s.same[v] != None:
		s.mark(s.same[v])
	case op == Param || op == Result:
		s.mark(f.Target(v))
		s.incoming = f.AppendIncoming(s.incoming[:0], v)
		s.markAll(s.incoming)
		if owner := f.Target(v); f.Op(owner).IsCounted() {
			// A parameter of a counted loop and its result stay or go together.
			params, _, results := f.Carried(owner)
			if slot := f.column(v); slot >= 0 {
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

// keep appends to kept those of vs whose counterpart in by is live.
func (s *sweep) keep(kept, vs, by []Value) []Value {
	for i, v := range vs {
		if s.live[by[i]] {
			kept = append(kept, s.resolve(v))
		}
	}
	return kept
}

func (s *sweep) copy(c *Copier, v Value) bool {
	f := s.f
	var room [3][8]Value
	switch op := f.Op(v); {
	case !s.live[v]:
	case op == Break || op == Continue:
		c.B.jump(op, c.Get(f.Target(v)), c.GetAll(s.keep(room[0][:0], f.Args(v), f.Joins(v))))
	case op.IsRegion():
		r, args := f.Region(v), room[0][:0]
		params, first, _ := f.Carried(v)
		for _, a := range r.Args[:len(r.Args)-len(params)] {
			args = append(args, s.resolve(a))
		}
		args = s.keep(args, first[:len(params)], params)
		c.region(v, choose(f.runsOnce(v), Block, op), args, s.keep(room[1][:0], r.Params, r.Params), s.keep(room[2][:0], r.Results, r.Results))
	default:
		for _, a := range f.Args(v) {
			if s.same[a] != None {
				c.Set(a, c.Get(s.resolve(a)))
			}
		}
		return false
	}
	return true
}
