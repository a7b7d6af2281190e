package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// This file splits the ops that move lanes or change their size.

func (s *splitter) reinterpret(x *vector, typ ir.Type) *vector {
	if x.parts == nil || x.typ.Lanes() != typ.Lanes() {
		if runs := s.runsOf(x); runs != nil && x.typ.Size() >= len(runs)*blockBytes {
			out := s.newVector(typ, 0)
			out.runs, out.anyOrder = runs, x.anyOrder
			return out
		}
		return &vector{typ: typ, bytes: s.bytesOf(x), anyOrder: x.anyOrder}
	}
	out := s.newVector(typ, len(x.parts))
	out.order, out.isUniform, out.anyOrder = x.order, x.isUniform, x.anyOrder
	for k, part := range x.parts {
		out.parts[k] = s.Bitcast(typ.Elem, part)
	}
	return out
}

func (s *splitter) shuffle(typ ir.Type, x, y *vector, lanes []int) *vector {
	// The rules for an odd stride count on the lanes of each source being straight.
	operands := [...]*vector{x, y}
	for i, operand := range operands {
		if gap := gapBetween(lanes, i*x.typ.Lanes(), x.typ.Lanes()); gap > 0 && gap&(gap-1) != 0 {
			operands[i] = s.straightened(operand)
		}
	}
	size, from := typ.Elem.Size(), [...][]origin{s.bytesOf(operands[0]), s.bytesOf(operands[1])}
	bytes := make([]origin, typ.Size())
	for k, lane := range lanes {
		if n := x.typ.Lanes(); lane != ir.DontCare {
			copy(bytes[k*size:], from[lane/n][lane%n*size:][:size])
		}
	}
	for i, operand := range operands {
		if other := [...]*vector{y, x}[i]; operand.isUniform && !other.isUniform && other.parts != nil {
			s.keepLevel(bytes, operand.parts[0], size)
		}
	}
	return &vector{typ: typ, bytes: bytes}
}

// keepLevel takes each lane that comes from a register of equal ones at the place of its neighbour's,
// so that it is interleaved as any other field is, in whatever order those have their lanes.
func (s *splitter) keepLevel(bytes []origin, uniform ir.Value, size int) {
	for at := 0; at < len(bytes); at += size {
		if bytes[at].reg != uniform {
			continue
		}
		for _, beside := range [...]int{at - size, at + size} {
			if 0 <= beside && beside < len(bytes) && bytes[beside].reg != ir.None && bytes[beside].reg != uniform {
				for i := range size {
					bytes[at+i].at = bytes[beside].at%s.Type(uniform).Size()&^(size-1) + i
				}
				break
			}
		}
	}
}

// gapBetween returns how far apart a shuffle puts the first two of the n lanes from first on that it takes,
// if they are neighbours. Otherwise it returns zero.
func gapBetween(order []int, first, n int) int {
	isOurs := func(lane int) bool { return first <= lane && lane < first+n }
	if i := slices.IndexFunc(order, isOurs); i >= 0 {
		if gap := 1 + slices.IndexFunc(order[i+1:], isOurs); order[i+gap] == order[i]+1 {
			return gap
		}
	}
	return 0
}

// resized returns a typ whose lanes hold as much as fits of those of x, moved up by that many bytes, and fill elsewhere.
func (s *splitter) resized(x *vector, typ ir.Type, up int, fill origin) *vector {
	from, to := x.typ.Elem.Size(), typ.Elem.Size()
	source, bytes := s.bytesOf(x), slices.Repeat([]origin{fill}, typ.Size())
	for k := range typ.Lanes() {
		copy(bytes[k*to:][max(up, 0):to], source[k*from:][max(-up, 0):from])
	}
	return &vector{typ: typ, bytes: bytes}
}

// extend uses the target's extension on lanes that lie side by side. Lanes that are spread out already,
// as a field of a struct is, would have to be brought together for that, so they are widened where they are.
func (s *splitter) extend(in *ir.Instr, x *vector) *vector {
	typ := in.Type
	spare := typ.Elem.Size() - x.typ.Elem.Size()
	switch {
	case x.parts != nil && (x.order == nil || in.Op == ir.SExt), s.liesInRuns(x, registerLanes(s.t, typ)):
	case in.Op == ir.ZExt:
		return s.resized(x, typ, 0, zeroByte)
	case s.t.Has(ir.ShrS, typ):
		top := s.resized(x, typ, spare, origin{})
		out := &vector{typ: typ, order: s.orderOf(top)}
		for _, part := range s.registers(top, out.order) {
			out.parts = append(out.parts, s.DoConst(ir.ShrS, part, int64(8*spare)))
		}
		return out
	}
	return s.lanewise(in, x)
}

// unpack zero-extends x to twice the width within blocks.
func (s *splitter) unpack(x *vector, typ ir.Type) *vector {
	before, lanes := s.orderOf(x), registerLanes(s.t, typ)
	after := make(laneOrder, typ.Lanes())
	for place := range after {
		k := place % (2 * lanes)
		after[place-k+packedFrom(k, lanes, blockBytes/typ.Elem.Size())] = before.lane(place)
	}
	return &vector{typ: typ, order: after.orNil(), parts: s.registers(s.resized(x, typ, 0, zeroByte), after)}
}

// liesInRuns reports whether x has yet to be assembled, and each piece of that many lanes is a slice of a register.
func (s *splitter) liesInRuns(x *vector, lanes int) bool {
	if x.parts != nil {
		return false
	}
	for piece := range slices.Chunk(s.orderOf(x).arrange(s.bytesOf(x), x.typ.Elem.Size()), lanes*x.typ.Elem.Size()) {
		if !isRun(piece) {
			return false
		}
	}
	return true
}

// pack packs within blocks, and notes the order that this leaves the lanes in.
func (s *splitter) pack(in *ir.Instr, x, y *vector) *vector {
	if x == y && x.typ.Size() <= blockBytes {
		part := s.registers(x, nil)[0]
		return &vector{typ: in.Type, parts: []ir.Value{s.Do(in.Op, part, part)}}
	}
	both := &vector{typ: x.typ.Elem.Vector(in.Type.Lanes()), bytes: slices.Concat(s.bytesOf(x), s.bytesOf(y))}
	before, lanes := s.orderOf(both), registerLanes(s.t, x.typ)
	perBlock := min(lanes, blockBytes/x.typ.Elem.Size())
	out, after := &vector{typ: in.Type}, laneOrder{}
	pieces := s.registers(both, before)
	if len(pieces) == 1 {
		pieces = []ir.Value{s.Slice(pieces[0], 0, lanes), s.Slice(pieces[0], lanes, lanes)}
	}
	for i := 0; i < len(pieces); i += 2 {
		out.parts = append(out.parts, s.packBlocks(in.Op, pieces[i], pieces[i+1]))
		for k := range 2 * lanes {
			after = append(after, before.lane(i*lanes+packedFrom(k, lanes, perBlock)))
		}
	}
	out.order = after.orNil()
	return out
}

// packedFrom returns the lane of two registers of that many lanes that packing them within blocks puts at place.
func packedFrom(place, lanes, perBlock int) int {
	half := place / perBlock
	return half%2*lanes + half/2*perBlock + place%perBlock
}

// packBlocks packs each block of x and the same of y into that block of the result.
// A back end makes a PackSat by doing just this and then shuffling, and the two shuffles cancel.
func (s *splitter) packBlocks(op ir.Op, x, y ir.Value) ir.Value {
	typ, packed := s.Type(x), s.Do(op, x, y)
	perBlock := min(typ.Lanes(), blockBytes/typ.Elem.Size())
	return s.Shuffle(packed, packed, 2*typ.Lanes(), func(k int) int { return packedFrom(k, typ.Lanes(), perBlock) })
}
