package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Converge takes out of each Attempt the branches that only choose a value.
//
//	if c { store p, x } else { store p, y }  =>  store p, (select c, x, y)
//
// A store that ends every path through a branch moves to where the paths meet. It passes only pure
// instructions, and there it needs no mask. A cheap branch that is left with no effect then becomes
// selects, nested as the tests were. Predicate would give each path a mask instead, which costs
// more and hides a clamp from the builder. What depends on a carried value is left to Predicate,
// whose forms Widen recognises.
func Converge(f *ir.Func) *ir.Func {
	isBranch := func(v ir.Value) bool { return f.Op(v) == ir.If }
	if !anyAttempted(f, isBranch) {
		return f
	}
	f = rewritePlanned(f, planSinking)
	return rewritePlanned(f, planSelects)
}

// A hook copies an instruction, or reports that it has not.
type hook = func(c *ir.Copier, v ir.Value) bool

// rewritePlanned copies each Attempt through the hook that plan gives for it. If plan gives none for any, it returns f.
func rewritePlanned(f *ir.Func, plan func(*loop, *shape.Shapes) hook) *ir.Func {
	hooks := map[ir.Value]hook{}
	for v := range f.All(f.Body...) {
		if isMarked(f, v, ir.Attempt) {
			release := f.MarkTables()
			if h := plan(newLoop(f, v), shape.OfLoop(f, v)); h != nil {
				hooks[v] = h
			} else {
				release()
			}
		}
	}
	if len(hooks) == 0 {
		return f
	}
	return ir.Clean(ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if f.Op(v) != ir.Attempt || hooks[v] == nil {
			return false
		}
		outer := c.Hook
		c.Hook = hooks[v]
		c.Copy(v)
		c.Hook = outer
		return true
	}))
}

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
		if at := l.f.Address(v); l.f.Op(v) == ir.Store && l.f.Is(l.f.Arg(v, ir.ArgMask), 1) && shapes.IsUniform(at.Buffer) && !shapes.Varies(at.Index) {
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

// A choosing turns regions into selects.
type choosing struct {
	*loop
	flat set // the regions that nothing leaves but for their own results, and that are to go
}

func planSelects(l *loop, shapes *shape.Shapes) hook {
	f, ch := l.f, &choosing{l, l.newSet()}
	carried := l.closure(l.flowsTo, l.carried...)
	for _, region := range slices.Backward(l.instrs) {
		op, whole := f.Op(region), []ir.Value{region}
		if op != ir.If && op != ir.Block || !shapes.Diverges(region, ir.Break) || carried.hasAny(f.Region(region).Results...) {
			continue
		}
		ch.flat[region] = !l.contains(whole, func(v ir.Value) bool {
			switch op := f.Op(v); {
			case carried[v] || f.Type(v).Elem == ir.Ptr:
				return true
			case op == ir.Load:
				return !f.Is(f.Arg(v, ir.ArgSafe), 1) || slices.ContainsFunc(f.Args(v), func(x ir.Value) bool { return shapes.Varies(x) || l.within(x, region) })
			case op == ir.If || op == ir.Block:
				// What follows a region is copied for each way out of it.
				r := f.Region(v)
				return f.At(v).Flags != 0 || v != region && !ch.flat[v] && len(r.Jumps) > 1 ||
					slices.ContainsFunc(r.Results, func(x ir.Value) bool { return f.Type(x).Elem == ir.Ptr })
			case op == ir.Break:
				return !l.within(f.Target(v), region)
			default:
				return !op.IsPure()
			}
		}) && l.costOf(whole, shapes.Varies) < skipCost
	}
	return choose(ch.meets(ch.flat), ch.copy, nil)
}

func (ch *choosing) copy(c *ir.Copier, v ir.Value) bool {
	if ch.flat[v] {
		c.SetAll(ch.f.Region(v).Results, ch.enter(c, v, v))
	}
	return ch.flat[v]
}

// enter returns the results of root, given that control gets to the region v in it.
func (ch *choosing) enter(c *ir.Copier, v, root ir.Value) []ir.Value {
	r := ch.f.Region(v)
	results := ch.follow(c, r.Body, root)
	if ch.f.Op(v) == ir.If {
		for i, other := range ch.follow(c, r.Else, root) {
			c.B.Pos = ch.f.At(v).Pos
			results[i] = c.B.Do(ir.Select, c.Get(r.Args[0]), results[i], other)
		}
	}
	return results
}

// follow is enter for the rest of a body.
func (ch *choosing) follow(c *ir.Copier, body []ir.Value, root ir.Value) []ir.Value {
	f := ch.f
	for _, v := range body[:len(body)-1] {
		if f.Op(v).IsRegion() && !ch.flat[v] {
			return ch.enter(c, v, root)
		}
		c.Body([]ir.Value{v})
	}
	last := body[len(body)-1]
	if f.Op(last).IsRegion() {
		return ch.enter(c, last, root)
	}
	target, args := f.Target(last), c.GetAll(f.Args(last))
	if target == root {
		return args
	}
	c.SetAll(f.Region(target).Results, args)
	r := f.Region(ch.parents[target])
	around := choose(slices.Contains(r.Body, target), r.Body, r.Else)
	return ch.follow(c, around[slices.Index(around, target)+1:], root)
}
