package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// This is the first half of Converge, which moves stores to where paths meet.

// A sunkStore is a store, or stands for those to one place that end the paths through a region.
type sunkStore struct {
	like  ir.Value   // a store with its address
	into  *sunkStore // the one that stands for it in turn
	value ir.Var
}

type sinking struct {
	*loop
	shapes *shape.Shapes
	stores map[ir.Value][]*sunkStore // what each store or region ends with, the last first
}

func planSinking(l *loop, shapes *shape.Shapes) hook {
	s := &sinking{l, shapes, map[ir.Value][]*sunkStore{}}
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

// before returns the stores that only pure instructions part from a jump, the last first.
func (s *sinking) before(jump ir.Value) (stores []*sunkStore) {
	r := s.f.Region(s.parents[jump])
	body := choose(r.Body[len(r.Body)-1] == jump, r.Body, r.Else)
	for _, v := range slices.Backward(body[:len(body)-1]) {
		if stores = append(stores, s.stores[v]...); !s.f.Op(v).IsPure() && (s.f.Op(v) != ir.Store || s.stores[v] == nil) {
			break
		}
	}
	return stores
}

func (s *sinking) sink(region ir.Value) bool {
	f := s.f
	var paths [][]*sunkStore
	for _, jump := range f.Region(region).Jumps {
		paths = append(paths, s.before(jump))
	}
	for k, first := range paths[0] {
		if slices.ContainsFunc(paths, func(path []*sunkStore) bool { return k >= len(path) || !s.areAlike(first.like, path[k].like, region) }) {
			break
		}
		all := &sunkStore{like: first.like}
		for _, path := range paths {
			path[k].into = all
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
