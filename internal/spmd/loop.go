package spmd

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A loop is a For or Attempt that is to run in lanes, with what its passes need to find their way in it.
type loop struct {
	f       *ir.Func
	region  ir.Value
	body    []ir.Value
	counter ir.Value

	carried, first, results []ir.Value

	instrs       []ir.Value              // all that it holds, in order
	values       []ir.Value              // those, and the parameters and results of the regions among them
	order        []int                   // where each of values is in instrs, counting from 1; 0 outside
	parents      []ir.Value              // as if the loop were at the top level
	spans        []span                  // by order
	nests        []nest                  // by order
	users, flows *inverse                // of needs and of inputs, once something has asked
	sees         map[ir.Value][]ir.Value // by load: stores of the same iteration that it may read from
	polys        map[ir.Value]poly
	checked      map[ir.Value][]ir.Value // for checksOn
	stops        []ir.Value              // its exits and checks, in order
}

// A span says, in terms of order, where an instruction ends, and where the outermost region is that
// a jump in it names.
type span struct{ last, escape int32 }

// A nest is the outermost instruction, and the outermost loop, among an instruction and the regions around it.
type nest struct{ top, loop ir.Value }

func newLoop(f *ir.Func, region ir.Value) *loop {
	r := f.Region(region)
	l := &loop{
		f: f, region: region, body: r.Body, counter: r.Params[0], order: ir.Table[int](f), parents: f.ParentsIn(region),
		polys: map[ir.Value]poly{},
	}
	l.carried, l.first, l.results = f.Carried(region)
	first, end := f.Extent(region)
	l.instrs, l.values = ir.Zeros[ir.Value](f, int(end-first))[:0], ir.Zeros[ir.Value](f, int(end-first))[:0]
	l.spans, l.nests = make([]span, 1, end-first), make([]nest, 1, end-first)
	l.list(r.Body)
	return l
}

// list notes the contents of body, and returns their least escape.
func (l *loop) list(body []ir.Value) (escape int32) {
	escape = math.MaxInt32
	for _, v := range body {
		l.instrs, l.values = append(l.instrs, v), append(l.values, v)
		order := len(l.instrs)
		l.order[v], l.spans = order, append(l.spans, span{int32(order), math.MaxInt32})
		outer := l.nests[l.order[l.parents[v]]]
		l.nests = append(l.nests, nest{cmp.Or(outer.top, v), cmp.Or(outer.loop, choose(l.f.Op(v).IsLoop(), v, ir.None))})
		switch op := l.f.Op(v); {
		case op.IsJump():
			l.spans[order].escape = int32(l.order[l.f.Target(v)])
		case op.IsRegion():
			r, first := l.f.Region(v), len(l.values)
			l.values = append(append(l.values, r.Params...), r.Results...)
			for _, x := range l.values[first:] {
				l.order[x] = order
			}
			inner := min(l.list(r.Body), l.list(r.Else))
			l.spans[order] = span{int32(len(l.instrs)), inner}
		}
		if l.f.Op(v) == ir.Check || l.isExit(v) {
			l.stops = append(l.stops, v)
		}
		escape = min(escape, l.spans[order].escape)
	}
	return escape
}

func (l *loop) newSet() set { return ir.Table[bool](l.f) }

// meets reports whether s has a value of the loop.
func (l *loop) meets(s set) bool {
	first, end := l.f.Extent(l.region)
	return s != nil && slices.Contains(s[first:end], true)
}

func (l *loop) is(flag ir.Flags) bool { return l.f.At(l.region).Flags&flag != 0 }

// holds reports whether v is defined anew in each iteration.
func (l *loop) holds(v ir.Value) bool { return l.order[v] != 0 || l.parents[v] == l.region }

func (l *loop) isInvariant(v ir.Value) bool { return !l.holds(v) }

// within reports whether v is region or lies in it.
func (l *loop) within(v, region ir.Value) bool {
	if region == l.region {
		return v == region || l.holds(v)
	}
	if at, start := l.order[v], l.order[region]; start != 0 && l.f.Op(region).IsRegion() {
		return start < at && at <= int(l.spans[start].last) || at == start && l.f.Op(v) != ir.Result
	}
	for v != ir.None && v != region {
		v = l.parents[v]
	}
	return v != ir.None
}

// top returns the instruction of the loop's own body that holds or gives v.
func (l *loop) top(v ir.Value) ir.Value {
	return l.nests[l.order[v]].top
}

// valuesFrom returns the values of the instruction v and of the n that follow it.
func (l *loop) valuesFrom(v ir.Value, n int) []ir.Value {
	find := func(order int) int {
		i, _ := slices.BinarySearchFunc(l.values, order, func(x ir.Value, order int) int { return l.order[x] - order })
		return i
	}
	return l.values[find(l.order[v]):find(l.order[v]+n+1)]
}

// innerLoop returns the outermost loop that is inside l and holds v, if any.
func (l *loop) innerLoop(v ir.Value) ir.Value { return l.nests[l.order[l.parents[v]]].loop }

// isPrivate reports whether v is a memory op on a buffer that each iteration has for itself.
func (l *loop) isPrivate(v ir.Value) bool {
	if !l.f.Op(v).IsMemory() {
		return false
	}
	root := l.root(v)
	return l.f.Op(root) == ir.Local && l.holds(root)
}

func (l *loop) root(access ir.Value) ir.Value { return l.f.Root(l.f.Arg(access, ir.ArgBuffer)) }

func (l *loop) storesByRoot() map[ir.Value][]ir.Value {
	stores := map[ir.Value][]ir.Value{}
	for _, v := range l.instrs {
		if l.f.Op(v) == ir.Store {
			stores[l.root(v)] = append(stores[l.root(v)], v)
		}
	}
	return stores
}

// withoutContinue returns the body less its last jump. It has none if it ends in an endless loop.
func (l *loop) withoutContinue() []ir.Value {
	if last := len(l.body) - 1; l.f.Op(l.body[last]).IsJump() {
		return l.body[:last]
	}
	return l.body
}

// next returns what the body, which must end in its only continue, hands to the next iteration.
func (l *loop) next() []ir.Value { return l.f.Args(l.body[len(l.body)-1]) }

func (l *loop) isJoin(v ir.Value) bool {
	return l.order[v] != 0 && (l.f.Op(v) == ir.Param || l.f.Op(v) == ir.Result)
}

// those returns the instructions of the loop that have the property.
func (l *loop) those(has func(v ir.Value) bool) (found []ir.Value) {
	for _, v := range l.instrs {
		if has(v) {
			found = append(found, v)
		}
	}
	return found
}

// contains reports whether any instruction in body has the property.
func (l *loop) contains(body []ir.Value, has func(v ir.Value) bool) bool {
	return l.f.Has(body, has)
}

// jumpsOut reports whether region holds a jump to a target outside it that has the property.
func (l *loop) jumpsOut(region ir.Value, has func(target ir.Value) bool) bool {
	return l.escapes(region, l.order[region], func(jump ir.Value) bool { return has(l.f.Target(jump)) })
}

// escapes reports whether v is or holds a jump that has the property, and names a region before that order.
func (l *loop) escapes(v ir.Value, before int, has func(jump ir.Value) bool) bool {
	if int(l.spans[l.order[v]].escape) >= before {
		return false
	}
	if l.f.Op(v).IsJump() {
		return has(v)
	}
	return l.anyEscapes(l.f.Region(v).Else, before, has) || l.anyEscapes(l.f.Region(v).Body, before, has)
}

// anyEscapes starts at the end, where a body has its own jump.
func (l *loop) anyEscapes(body []ir.Value, before int, has func(jump ir.Value) bool) bool {
	for _, v := range slices.Backward(body) {
		if l.escapes(v, before, has) {
			return true
		}
	}
	return false
}

// holdsAny reports whether body holds one of some instructions, which are in order.
func (l *loop) holdsAny(body, some []ir.Value) bool {
	if len(body) == 0 {
		return false
	}
	i, _ := slices.BinarySearchFunc(some, l.order[body[0]], func(v ir.Value, first int) int { return l.order[v] - first })
	return i < len(some) && l.order[some[i]] <= int(l.spans[l.order[body[len(body)-1]]].last)
}

func (l *loop) isCheck(v ir.Value) bool { return l.f.Op(v) == ir.Check || l.f.Op(v) == ir.Require }

func choose[T any](c bool, yes, no T) T {
	if c {
		return yes
	}
	return no
}
