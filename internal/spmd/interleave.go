package spmd

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Accesses with a small stride are the fields of records. Together they move whole vectors, which shuffles take
// apart or put together.

// maxFields is the most elements that a stride may span for its accesses to use whole vectors.
const maxFields = 16

// fields returns how many elements of its own size the stride of v spans, if that is few and whole.
func (a *analysis) fields(v ir.Value) (n int, ok bool) {
	stride, affine := a.strideOf(v)
	size := int64(a.f.Accessed(v).Size())
	return int(stride / size), affine && stride > size && stride%size == 0 && stride/size <= maxFields && !a.isPrivate(v) && !a.serial[v]
}

// areSiblings reports whether two accesses differ only in their offsets and in how they type their bytes.
func (a *analysis) areSiblings(v, w ir.Value) bool {
	x, y := a.f.Address(v), a.f.Address(w)
	size := int64(a.f.Accessed(v).Size())
	return a.f.Op(v) == a.f.Op(w) && a.root(v) == a.root(w) && a.f.Op(x.Buffer) != ir.PtrAdd && a.f.Op(y.Buffer) != ir.PtrAdd &&
		x.Index == y.Index && x.Scale == y.Scale && size == int64(a.f.Accessed(w).Size()) && (x.Offset-y.Offset)%size == 0 &&
		a.f.Arg(v, ir.ArgMask) == a.f.Arg(w, ir.ArgMask)
}

// loadsWhole reports whether a strided load may read all that lies between its lanes' elements. It
// may if it is in bounds in every iteration, since those bytes are then part of the same object.
func (a *analysis) loadsWhole(v ir.Value) bool {
	_, ok := a.fields(v)
	return ok && a.f.IsSafe(v) && a.f.IsUnmasked(v) && a.footprint(v, a.isInvariant).isLine()
}

// recordOf returns the offsets of the first and last of the fields that are loaded along with v.
func (a *analysis) recordOf(v ir.Value) (first, last int64) {
	stride, _ := a.strideOf(v)
	var offsets []int64
	for _, w := range a.instrs {
		if a.f.Op(w) == ir.Load && a.areSiblings(v, w) && a.loadsWhole(w) {
			offsets = append(offsets, a.f.At(w).Imm)
		}
	}
	slices.Sort(offsets)
	first, last = offsets[0], offsets[0]
	for _, offset := range offsets {
		if offset-first >= stride {
			if offset > a.f.At(v).Imm {
				break
			}
			first = offset
		}
		last = offset
	}
	return first, last
}

// readsPastItself reports whether v's whole vectors end after the last lane's last field.
func (a *analysis) readsPastItself(v ir.Value) bool {
	if a.f.Op(v) != ir.Load || !a.loadsWhole(v) {
		return false
	}
	stride, _ := a.strideOf(v)
	first, last := a.recordOf(v)
	return last+int64(a.f.Type(v).Size())-first < stride
}

// loadInterleaved loads all the fields of the lanes' records, which siblings then share, and takes one.
// A partial step stops at the last field that its last iteration reads.
func (s *step) loadInterleaved(v ir.Value) ir.Value {
	b, e, at := s.b, s.f.Type(v).Elem, s.firstLane(v)
	n, _ := s.fields(v)
	first, last := s.recordOf(v)
	field := int(s.f.At(v).Imm-first) / e.Size()
	at = at.Plus(first - s.f.At(v).Imm)
	load := func(e ir.Elem, at ir.Address, mask ir.Value) ir.Value {
		in := b.Access(ir.Load, at, mask, b.Bool(false))
		in.Type, in.Flags = e.Vector(s.lanes), s.f.At(v).Flags&ir.Fixed
		return b.Emit(in)
	}
	unread := n - 1 - int(last-first)/e.Size()
	loadParts := func() []ir.Value {
		parts := make([]ir.Value, n)
		for i := range parts {
			parts[i] = load(e, at.Plus(int64(i*s.lanes*e.Size())), s.activeFields(n, i, unread))
		}
		return parts
	}
	if s.records == nil {
		s.records = map[ir.Value]record{}
	}
	// A small record is one wider integer, and halving that takes only shifts and packs.
	inOneLoad := s.count == ir.None || unread == 0
	if width := n * e.Bits(); e.Bits() < 32 && bits.OnesCount(uint(width)) == 1 && width <= 64 && (inOneLoad || s.lanes >= n) {
		var whole ir.Value
		if inOneLoad {
			whole = load(ir.Int(width), at, s.active)
		} else {
			parts := loadParts()
			for i, part := range parts {
				parts[i] = b.Bitcast(ir.Int(width), part)
			}
			whole = b.ConcatAll(parts)
		}
		part := func(i int) ir.Value {
			if s.lanes < n {
				return b.Slice(b.Bitcast(e, whole), i*s.lanes, s.lanes)
			}
			return b.Bitcast(e, b.Slice(whole, i*s.lanes/n, s.lanes/n))
		}
		x := whole
		for half := width / 2; half >= e.Bits(); half /= 2 {
			x = b.Convert(ir.Narrow, ir.Int(half), b.DoConst(ir.ShrU, x, int64(field*e.Bits()&half)))
		}
		s.records[v] = record{fields: n, field: field, part: part, whole: whole, value: x}
		return x
	}
	parts := loadParts()
	s.records[v] = record{fields: n, field: field, part: func(i int) ir.Value { return parts[i] }}
	return shuffleMany(b, parts, func(k int) int { return k*n + field })
}

// activeFields returns the mask for one vector of the records of the step's iterations, without the last few fields.
func (s *step) activeFields(fields, part, unread int) ir.Value {
	if s.count == ir.None {
		return s.active
	}
	b, first := s.b, int64(part*s.lanes)
	end, e := b.DoConst(ir.Sub, b.DoConst(ir.Mul, s.count, int64(fields)), int64(unread)), s.laneElem()
	if e == ir.I8 { // which cannot count them all
		end, first = b.DoConst(ir.MinS, b.DoConst(ir.MaxS, b.DoConst(ir.Sub, end, first), 0), int64(s.lanes)), 0
	}
	return b.Do(ir.LtS, b.DoConst(ir.Add, b.Ramp(e.Vector(s.lanes), 1), first), b.Splat(b.Convert(ir.Narrow, e, end), s.lanes))
}

// A record says where a step has loaded a field from.
type record struct {
	fields, field int
	part          func(i int) ir.Value // vector i of all the lanes' records
	whole, value  ir.Value             // if a record fits an integer: a vector of those, and the field as it was loaded
}

// shuffleMany returns a vector like each of parts, whose lane k is lane from(k) of all of them in a row.
func shuffleMany(b *ir.Builder, parts []ir.Value, from func(k int) int) ir.Value {
	lanes := b.Type(parts[0]).Lanes()
	if len(parts) <= 2 {
		return b.Shuffle(parts[0], parts[len(parts)-1], lanes, from)
	}
	half := (len(parts) + 1) / 2
	inFirst := func(k int) bool { return from(k) < half*lanes }
	low := shuffleMany(b, parts[:half], func(k int) int { return choose(inFirst(k), from(k), ir.DontCare) })
	high := shuffleMany(b, parts[half:], func(k int) int { return choose(inFirst(k), ir.DontCare, from(k)-half*lanes) })
	return b.Shuffle(low, high, lanes, func(k int) int {
		return choose(from(k) == ir.DontCare, ir.DontCare, choose(inFirst(k), k, lanes+k))
	})
}

// A storeGroup is stores to the fields of a record. They wait for the last, so that the loads of other fields
// need not wait for them, and of those to one field only the latest is made.
type storeGroup struct {
	members  []ir.Value // one for each field that is stored, by offset
	last     ir.Value
	complete bool // every field is
}

func (a *analysis) groupStores() {
	a.groups = map[ir.Value]*storeGroup{}
	a.groupStoresIn(a.body)
	for _, v := range a.instrs {
		if a.f.Op(v).IsRegion() {
			a.groupStoresIn(a.f.Region(v).Body)
			a.groupStoresIn(a.f.Region(v).Else)
		}
	}
}

func (a *analysis) groupStoresIn(body []ir.Value) {
	f := a.f
	for i, v := range body {
		if f.Op(v) != ir.Store || a.groups[v] != nil || a.separate[v] {
			continue
		}
		n, ok := a.fields(v)
		if !ok {
			continue
		}
		stride, lo, hi := int64(n*f.Accessed(v).Size()), f.At(v).Imm, f.At(v).Imm
		var all []ir.Value
		for _, w := range body[i:] {
			if f.Op(w).IsRegion() && a.jumpsOut(w, always) {
				break
			}
			if f.Op(w) != ir.Store || !a.areSiblings(v, w) || a.groups[w] != nil || a.serial[w] || a.separate[w] ||
				a.after[w] != a.after[v] {
				continue
			}
			if offset := f.At(w).Imm; hi-stride < offset && offset < lo+stride {
				all, lo, hi = append(all, w), min(lo, offset), max(hi, offset)
			}
		}
		if len(all) < 2 {
			continue
		}
		g := &storeGroup{last: all[len(all)-1]}
		for _, w := range all {
			a.groups[w] = g
		}
		slices.Reverse(all)
		slices.SortStableFunc(all, func(x, y ir.Value) int { return cmp.Compare(f.At(x).Imm, f.At(y).Imm) })
		g.members = slices.CompactFunc(all, func(x, y ir.Value) bool { return f.At(x).Imm == f.At(y).Imm })
		g.complete = len(g.members) == n
	}
}

// storeRuns stores a group that leaves gaps, which must not be written. Each lane stores for itself, but neighbouring fields at once.
func (s *step) storeRuns(members []ir.Value, mask ir.Value) {
	f, b, size := s.f, s.b, s.f.Accessed(members[0]).Size()
	var join func(run []ir.Value) ir.Value
	join = func(run []ir.Value) ir.Value {
		if len(run) == 1 {
			return s.vector(f.Arg(run[0], ir.ArgValue))
		}
		half := ir.Int(4 * size * len(run))
		low, high := b.Bitcast(half, join(run[:len(run)/2])), b.Bitcast(half, join(run[len(run)/2:]))
		return b.Bitcast(ir.Int(2*half.Bits()), b.Shuffle(low, high, 2*s.lanes, func(k int) int { return k/2 + k%2*s.lanes }))
	}
	for len(members) > 0 {
		at, n := f.Address(members[0]), 1
		for 2*n <= min(len(members), ir.I64.Size()/size) && f.At(members[2*n-1]).Imm == at.Offset+int64((2*n-1)*size) {
			n *= 2
		}
		at.Buffer = s.c.Get(at.Buffer)
		b.Store(s.gatherAddress(at), join(members[:n]), mask)
		members = members[n:]
	}
}

func (s *step) storeInterleaved(v, mask ir.Value) {
	f, b, g := s.f, s.b, s.groups[v]
	if v != g.last {
		return
	}
	if !g.complete {
		s.storeRuns(g.members, mask)
		return
	}
	e, at, n := f.Accessed(v).Elem, s.firstLane(g.members[0]), len(g.members)
	fields := make([]ir.Value, n)
	for i, w := range g.members {
		fields[i] = f.Arg(w, ir.ArgValue)
	}
	parts := s.reroll(fields)
	for i, x := range fields {
		fields[i] = b.Bitcast(e, s.vector(x))
	}
	b.Pos = f.At(v).Pos
	for part := range n {
		record := func(k int) int { return (part*s.lanes + k) / n }
		if len(parts) == part {
			parts = append(parts, shuffleMany(b, fields, func(k int) int { return (part*s.lanes+k)%n*s.lanes + record(k) }))
		}
		on := s.activeFields(n, part, 0)
		if mask != s.active {
			on = b.Shuffle(mask, mask, s.lanes, record)
		}
		b.Store(at.Plus(int64(part*s.lanes*e.Size())), parts[part], on)
	}
}
