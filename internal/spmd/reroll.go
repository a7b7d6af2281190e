package spmd

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Where the fields of a record are all computed in the same way, as the channels of a pixel or the
// statements of a loop unrolled by hand are, they need not be taken apart and put together again.
// Each lane can hold one field, in the order of memory: the ops are the same, a uniform operand
// becomes a repeating pattern, and a loaded field is at most a shuffle away. Fields of different
// kinds are each computed for all lanes, and blended. Costs decide.

// A rolling finds the kinds of the values that go into a group of stores.
type rolling struct {
	*step
	kinds  map[ir.Value]int
	ids    map[valueKind]int
	fields int
}

// Values are of one kind if they differ only in their uniform operands and in the fields that they load.
type valueKind struct {
	op       ir.Op
	typ      ir.Type
	flags    ir.Flags
	operands [3]int
	only     ir.Value // a value, count or divisor that they must share
	at       ir.Address
}

// isRolled reports whether v is computed for each field, rather than taken from vectors that the step has.
func (r *rolling) isRolled(v ir.Value) bool {
	return r.f.Op(v).IsLanewise() && r.shapes.Varies(v) && r.isInLine(v) && !r.after[v]
}

func (r *rolling) kind(v ir.Value) int {
	if id, ok := r.kinds[v]; ok {
		return id
	}
	f, op := r.f, r.f.Op(v)
	k := valueKind{typ: f.Type(v)}
	switch _, isField := r.records[v]; {
	case r.isRolled(v):
		k.op, k.flags = op, f.At(v).Flags
		for i, x := range r.operands(v) {
			k.operands[i] = r.kind(x)
		}
		if op.IsShift() || op.IsDivision() {
			k.only = choose(r.shapes.IsUniform(f.Arg(v, 1)), f.Arg(v, 1), ir.None)
		}
	case isField:
		k.at = f.Address(v)
		k.at.Offset = 0
	case !r.isPattern(v):
		k.only = v
	}
	if r.ids[k] == 0 {
		r.ids[k] = len(r.ids) + 1
	}
	r.kinds[v] = r.ids[k]
	return r.ids[k]
}

func (r *rolling) isPattern(v ir.Value) bool {
	return r.shapes.IsUniform(v) && !r.serial[v] && r.f.Type(v).Elem != ir.Bool
}

// operands returns those of v in an order that values of its kind agree on.
func (r *rolling) operands(v ir.Value) []ir.Value {
	args := slices.Clone(r.f.Args(v))
	if r.f.Op(v).Commutes() && r.kind(args[0]) > r.kind(args[1]) {
		args[0], args[1] = args[1], args[0]
	}
	return args
}

// A bundle holds a value of one kind for each field, or None for a field that does not matter.
type bundle [maxFields]ir.Value

func (u bundle) first() ir.Value {
	return u[slices.IndexFunc(u[:], func(v ir.Value) bool { return v != ir.None })]
}

// below returns the bundles of u's operands.
func (r *rolling) below(u bundle) []bundle {
	if !r.isRolled(u.first()) {
		return nil
	}
	below := make([]bundle, r.f.Op(u.first()).Arity())
	for field, v := range u {
		for i, x := range choose(v == ir.None, nil, r.operands(v)) {
			below[i][field] = x
		}
	}
	return below
}

// reroll returns the vectors that make up the records of these values, or nil if shuffling them costs less.
func (s *step) reroll(values []ir.Value) []ir.Value {
	if len(s.records) == 0 || len(s.picks) > 0 {
		return nil
	}
	r := &rolling{step: s, kinds: map[ir.Value]int{}, ids: map[valueKind]int{}, fields: len(values)}
	var tops []bundle
	topOf := make([]int, len(values))
	for field, v := range values {
		if topOf[field] = slices.IndexFunc(tops, func(u bundle) bool { return r.kind(u.first()) == r.kind(v) }); topOf[field] < 0 {
			topOf[field], tops = len(tops), append(tops, bundle{})
		}
		tops[topOf[field]][field] = v
	}
	if len(tops) > 2 || !r.pays(tops) {
		return nil
	}
	e, parts := s.f.Type(values[0]).Elem, make([]ir.Value, len(values))
	for part := range parts {
		made := map[bundle]ir.Value{}
		x, y := s.b.Bitcast(e, r.emit(tops[0], part, made)), s.b.Bitcast(e, r.emit(tops[len(tops)-1], part, made))
		parts[part] = s.b.Shuffle(x, y, s.lanes, func(k int) int { return k + s.lanes*topOf[(part*s.lanes+k)%r.fields] })
	}
	return parts
}

func (r *rolling) pays(tops []bundle) bool {
	n, size := r.fields, r.f.Type(tops[0].first()).Size()
	transposing := func(fields, size int) int {
		if fields <= r.target.RecordFields {
			return fields * size / 2
		}
		return fields * size * (bits.Len(uint(fields-1)) + choose(size < 4, 1, 0))
	}
	apart, rolled := transposing(n, size), (len(tops)-1)*n*size
	seen, counted, loaded := map[bundle]bool{}, map[ir.Value]bool{}, map[int]bool{}
	for work := slices.Clone(tops); len(work) > 0; work = work[1:] {
		u, v := work[0], work[0].first()
		if seen[u] || r.isPattern(v) {
			continue
		}
		seen[u], work = true, append(work, r.below(u)...)
		size, isInPlace := max(r.elemSize(v), 1), !r.isRolled(v)
		for field, v := range u {
			if v != ir.None && r.isRolled(v) && !counted[v] {
				apart, counted[v] = apart+size, true
			}
			isInPlace = isInPlace && (v == ir.None || r.records[v].fields == n && r.records[v].field == field)
		}
		if rec, ok := r.records[v]; ok && !loaded[r.kind(v)] {
			apart, loaded[r.kind(v)] = apart+transposing(rec.fields, size), true
		}
		if !isInPlace {
			// With an odd number of fields, records straddle the blocks of a register.
			rolled += n * size * choose(!r.isRolled(v) && n&(n-1) != 0, 3, 1)
		}
	}
	return rolled <= apart
}

// emit returns one vector's worth of u's records.
func (r *rolling) emit(u bundle, part int, made map[bundle]ir.Value) ir.Value {
	if x, ok := made[u]; ok {
		return x
	}
	b, v := r.b, u.first()
	switch {
	case r.isRolled(v):
		in := *r.f.At(v)
		in.Type = in.Type.Elem.Vector(r.lanes)
		for i, below := range r.below(u) {
			in.Args[i] = r.emit(below, part, made)
		}
		b.Pos = in.Pos
		made[u] = b.Emit(in)
	case r.isPattern(v):
		all := b.Splat(r.c.Get(v), 1<<bits.Len(uint(r.fields-1)))
		for field, w := range u {
			if w != ir.None && w != v {
				all = b.Insert(all, r.c.Get(w), field)
			}
		}
		made[u] = b.Shuffle(all, all, r.lanes, func(k int) int { return (part*r.lanes + k) % r.fields })
	default:
		made[u] = r.woven(u[:r.fields], part, ir.None)
	}
	return made[u]
}

// woven returns one vector's worth of the records whose fields are these values. Where a field is None it has
// the lanes of fill, or anything if that is None. Loaded fields come straight from their own records.
func (s *step) woven(fields []ir.Value, part int, fill ir.Value) ir.Value {
	var sources []ir.Value
	from := make([]int, s.lanes)
	for k := range from {
		at := part*s.lanes + k
		v, source, lane := fields[at%len(fields)], fill, at/len(fields)
		if rec, ok := s.records[v]; ok {
			lane = lane*rec.fields + rec.field
			source, lane = rec.part(lane/s.lanes), lane%s.lanes
		} else if v != ir.None {
			source = s.vector(v)
		}
		if from[k] = ir.DontCare; source != ir.None {
			if !slices.Contains(sources, source) {
				sources = append(sources, source)
			}
			from[k] = slices.Index(sources, source)*s.lanes + lane
		}
	}
	if len(sources) == 0 {
		return s.b.Zero(s.f.Type(slices.Max(fields)).Elem.Vector(s.lanes))
	}
	return shuffleMany(s.b, sources, func(k int) int { return from[k] })
}

// joined computes by shuffles an Or that only puts loaded elements side by side in a wider one.
func (s *step) joined(v ir.Value) ir.Value {
	f, b := s.f, s.b
	if f.Op(v) != ir.Or || f.Type(v).Elem <= ir.I8 {
		return ir.None
	}
	for e := ir.I8; e < f.Type(v).Elem; e++ {
		n := f.Type(v).Size() / e.Size()
		fields := make([]ir.Value, n)
		var place func(x ir.Value, first, end int) bool
		place = func(x ir.Value, first, end int) bool {
			by, isConst := f.Int(f.Arg(x, 1))
			switch end = min(end, first+f.Type(x).Size()/e.Size()); {
			case !s.isInLine(x) || !s.shapes.Varies(x):
			case f.Op(x) == ir.Load && f.Type(x).Elem == e && first < end && fields[first] == ir.None:
				fields[first] = x
				return true
			case f.Op(x) == ir.ZExt:
				return place(f.Arg(x, 0), first, end)
			case f.Op(x) == ir.Shl && isConst && 0 < by && by < 64 && by%int64(e.Bits()) == 0:
				return place(f.Arg(x, 0), first+int(by)/e.Bits(), end)
			case f.Op(x) == ir.Or:
				return place(f.Arg(x, 0), first, end) && place(f.Arg(x, 1), first, end)
			}
			return false
		}
		if s.lanes < 2*n || !place(v, 0, n) {
			continue
		}
		if slices.ContainsFunc(s.flowsTo(v), func(r ir.Value) bool { return f.Op(r) == ir.Or }) {
			return ir.None
		}
		parts := make([]ir.Value, n)
		for part := range parts {
			parts[part] = b.Bitcast(f.Type(v).Elem, s.woven(fields, part, b.Zero(e.Vector(s.lanes))))
		}
		return b.ConcatAll(parts)
	}
	return ir.None
}
