package spmd

import (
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
	return a.f.Op(v) == a.f.Op(w) && a.f.WithoutSpan(x.Buffer) == a.f.WithoutSpan(y.Buffer) &&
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
