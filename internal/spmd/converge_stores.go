package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// This is the first half of Converge, which moves stores to where paths meet.

// A sunkStore is a store, or stands for those to one place that end the paths through a region.
type sunkStore struct {
	like    ir.Value   // a store with its address
	into    *sunkStore // the one that stands for it in turn
	value   ir.Var
	clashes []clash // what must be ruled out for it to get to the end of its path
}

// A clash is a distance between two buffers at which a load would read what a store, that is to pass it, writes.
type clash struct {
	store, load ir.Value // the roots
	lo, hi      int64
}

type sinking struct {
	*loop
	shapes  *shape.Shapes
	stores  map[ir.Value][]*sunkStore // what each store or region ends with, the last first
	clashes []clash
}

func planSinking(l *loop, shapes *shape.Shapes) hook {
	s := &sinking{loop: l, shapes: shapes, stores: map[ir.Value][]*sunkStore{}}
	found := false
	for _, v := range slices.Backward(l.instrs) {
		if at := l.f.Address(v); l.f.Op(v) == ir.Store && l.f.IsUnmasked(v) && shapes.IsUniform(at.Buffer) && !shapes.Varies(at.Index) {
			s.stores[v] = []*sunkStore{{like: v}}
		}
	}
	for _, v := range slices.Backward(l.instrs) {
		if op := l.f.Op(v); (op == ir.If || op == ir.Block) && len(l.f.Region(v).Jumps) > 1 {
			found = s.sink(v) || found
		}
	}
	return choose(found, s.copy, nil)
}

// before returns the stores that only pure instructions, and loads that they may pass, part from a jump, the last first.
func (s *sinking) before(jump ir.Value) (stores []*sunkStore) {
	r := s.f.Region(s.parents[jump])
	body := choose(r.Body[len(r.Body)-1] == jump, r.Body, r.Else)
	var loads []ir.Value
	for _, v := range slices.Backward(body[:len(body)-1]) {
		for _, st := range s.stores[v] {
			if slices.ContainsFunc(loads, func(load ir.Value) bool { return !s.passes(st, load) }) {
				return stores
			}
			stores = append(stores, st)
		}
		switch op := s.f.Op(v); {
		case op == ir.Load:
			loads = append(loads, v)
		case !op.IsPure() && (op != ir.Store || s.stores[v] == nil):
			return stores
		}
	}
	return stores
}

// passes reports whether a store may wait until after a load: one of another field, if the two buffers are the same.
// It notes the distance between them at which that is wrong.
func (s *sinking) passes(st *sunkStore, v ir.Value) bool {
	if s.isPrivate(st.like) || s.isPrivate(v) {
		return false
	}
	if s.readsFixed(v) {
		return true
	}
	store, load := s.footprint(st.like, s.isInvariant), s.footprint(v, s.isInvariant)
	_, parallel := hazard{first: store, second: load}.parallel()
	gap, isConst := load.base.minus(store.base).asConst()
	c := clash{store.root, load.root, 1 - load.reach - gap, store.reach - 1 - gap}
	if !parallel || !isConst || max(gap, -gap)/maxStride != 0 || c.lo <= 0 && 0 <= c.hi {
		return false
	}
	if store.root != load.root {
		st.clashes = append(st.clashes, c)
	}
	return true
}

// guard copies the Attempt, and skips it where its buffers clash.
func (s *sinking) guard(c *ir.Copier) {
	b, r := c.B, s.f.Region(s.region)
	all, args := b.Block(), c.GetAll(r.Args)
	for _, x := range s.clashes {
		distance := b.DoConst(ir.Sub, b.Do(ir.PtrDiff, c.Get(x.load), c.Get(x.store)), x.lo)
		b.BreakIf(b.DoConst(ir.LeU, distance, x.hi-x.lo), ir.Unlikely, all, slices.Concat(args[:1], args[2:])...)
	}
	c.Copy(s.region)
	b.Break(all, c.GetAll(r.Results)...)
	c.SetAll(r.Results, b.End())
}

func (s *sinking) sink(region ir.Value) bool {
	f := s.f
	var paths [][]*sunkStore
	for _, jump := range f.Region(region).Jumps {
		paths = append(paths, s.before(jump))
	}
	for k, first := range paths[0] {
		differs := func(path []*sunkStore) bool { return k >= len(path) || !s.areAlike(first.like, path[k].like, region) }
		if slices.ContainsFunc(paths, differs) {
			break
		}
		all := &sunkStore{like: first.like}
		for _, path := range paths {
			path[k].into, s.clashes = all, append(s.clashes, path[k].clashes...)
		}
		s.stores[region] = append(s.stores[region], all)
	}
	return s.stores[region] != nil
}

// maxAddressDepth bounds the expressions that are compared.
const maxAddressDepth = 6

// areAlike reports whether two stores write one place, which can be found again after region.
func (s *sinking) areAlike(v, w, region ir.Value) bool {
	f := s.f
	var same func(x, y ir.Value, depth int) bool
	same = func(x, y ir.Value, depth int) bool {
		if !s.within(x, region) || !s.within(y, region) {
			return x == y
		}
		p, q := f.At(x), f.At(y)
		return depth > 0 && p.Op.IsPure() && p.Op == q.Op && p.Type == q.Type && p.Imm == q.Imm && p.Aux == q.Aux && p.Flags == q.Flags &&
			slices.EqualFunc(f.Args(x), f.Args(y), func(x, y ir.Value) bool { return same(x, y, depth-1) })
	}
	x, y := f.Address(v), f.Address(w)
	return f.Accessed(v) == f.Accessed(w) && x.Scale == y.Scale && x.Offset == y.Offset &&
		same(x.Buffer, y.Buffer, maxAddressDepth) && same(x.Index, y.Index, maxAddressDepth)
}

func (s *sinking) copy(c *ir.Copier, v ir.Value) bool {
	f, b, stores := s.f, c.B, s.stores[v]
	if v == s.region && len(s.clashes) > 0 {
		s.guard(c)
		return true
	}
	if stores == nil || f.Op(v) == ir.Store && stores[0].into == nil {
		return false
	}
	if f.Op(v) == ir.Store {
		b.Set(stores[0].into.value, c.Get(f.Arg(v, ir.ArgValue)))
		return true
	}
	for _, st := range stores {
		st.value = b.NewVar("", b.Zero(f.Accessed(st.like)))
	}
	c.Copy(v)
	var again func(x ir.Value) ir.Value
	again = func(x ir.Value) ir.Value {
		if !s.within(x, v) {
			return c.Get(x)
		}
		in := *f.At(x)
		for i, a := range f.Args(x) {
			in.Args[i] = again(a)
		}
		return b.Emit(in)
	}
	for _, st := range slices.Backward(stores) {
		switch at := f.Address(st.like); {
		case !b.Reachable():
		case st.into != nil:
			b.Set(st.into.value, b.Get(st.value))
		default:
			b.Pos = f.At(st.like).Pos
			at.Buffer, at.Index = again(at.Buffer), again(at.Index)
			b.Store(at, b.Get(st.value), ir.None)
		}
	}
	return true
}
