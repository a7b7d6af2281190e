package spmd

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A storeGroup is stores to the fields of a record. They wait for the last, so that the loads of other fields
// need not wait for them, and of those to one field only the latest is made.
type storeGroup struct {
	members []ir.Value // one for each field that is stored, by offset
	last    ir.Value
	whole   bool // it stores whole vectors: every field is stored, or the target masks the others off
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
		if len(all) < 2 && !a.masksGaps(v) {
			continue
		}
		g := &storeGroup{last: all[len(all)-1]}
		for _, w := range all {
			a.groups[w] = g
		}
		slices.Reverse(all)
		slices.SortStableFunc(all, func(x, y ir.Value) int { return cmp.Compare(f.At(x).Imm, f.At(y).Imm) })
		g.members = slices.CompactFunc(all, func(x, y ir.Value) bool { return f.At(x).Imm == f.At(y).Imm })
		g.whole = len(g.members) == n || a.masksGaps(v)
	}
}

// masksGaps reports whether masked stores of whole vectors beat one for each lane, when only some fields go with v.
func (a *analysis) masksGaps(v ir.Value) bool {
	stride, _ := a.strideOf(v)
	t := a.target
	return t != nil && t.MasksMemory(a.f.Accessed(v).Elem) && !t.SlowMaskedStores && 2*stride <= int64(t.VectorBytes)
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
	if !g.whole {
		s.storeRuns(g.members, mask)
		return
	}
	e, at := f.Accessed(v).Elem, s.firstLane(g.members[0])
	n, _ := s.fields(v)
	fields, stored := make([]ir.Value, n), make([]ir.Bits, n)
	for _, w := range g.members {
		i := int(f.At(w).Imm-f.At(g.members[0]).Imm) / e.Size()
		stored[i] = 1
		for ; i < n; i++ { // a gap may hold anything
			fields[i] = f.Arg(w, ir.ArgValue)
		}
	}
	parts := s.reroll(fields)
	for i, x := range fields {
		fields[i] = b.Bitcast(e, s.vector(x))
	}
	b.Pos = f.At(v).Pos
	for part := range n {
		record := func(k int) int { return (part*s.lanes + k) / n }
		field := func(k int) int { return (part*s.lanes + k) % n }
		if len(parts) == part {
			parts = append(parts, shuffleMany(b, fields, func(k int) int {
				return choose(stored[field(k)] == 0, ir.DontCare, field(k)*s.lanes+record(k))
			}))
		}
		on := s.activeFields(n, part, 0)
		if mask != s.active {
			on = b.Shuffle(mask, mask, s.lanes, record)
		}
		wanted := make([]ir.Bits, s.lanes)
		for k := range wanted {
			wanted[k] = stored[field(k)]
		}
		b.Store(at.Plus(int64(part*s.lanes*e.Size())), parts[part], b.Do(ir.And, on, b.ConstLanes(ir.Bool, wanted)))
	}
}
