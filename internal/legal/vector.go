package legal

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A vector is a value of any size, either held in parts or yet to be assembled from bytes.
type vector struct {
	typ   ir.Type
	parts []ir.Value // of one type, with typ's element; a register each, or less
	order laneOrder  // of the lanes in parts, or the best one for them
	bytes []origin   // in the order of the lanes
	runs  []origin   // see runsOf

	isOrdered bool // order has been found, though there are no parts
	isUniform bool // its lanes are all equal
	anyOrder  bool // it costs nothing to have in another order
}

// An origin is where a byte is: in a register or, if that is None, nowhere in particular.
// The zero origin is a byte that nothing depends on.
type origin struct {
	reg ir.Value
	at  int
}

var zeroByte = origin{at: -1}

func (o origin) isOpen() bool { return o == origin{} }

// isRun reports whether bytes are consecutive in one register.
func isRun(bytes []origin) bool {
	for i, o := range bytes {
		if o.reg == ir.None || o != (origin{bytes[0].reg, bytes[0].at + i}) {
			return false
		}
	}
	return true
}

// A laneOrder lists the lane that is at each place. If it is nil, every lane is at its own.
type laneOrder []int

func (o laneOrder) lane(place int) int {
	if o == nil {
		return place
	}
	return o[place]
}

func (o laneOrder) place(lane int) int {
	if o == nil {
		return lane
	}
	return slices.Index(o, lane)
}

func (o laneOrder) orNil() laneOrder {
	if slices.IsSorted(o) {
		return nil
	}
	return o
}

// arrange returns the bytes of lanes of the given size, in this order.
func (o laneOrder) arrange(bytes []origin, size int) []origin {
	if o == nil {
		return bytes
	}
	out := make([]origin, 0, len(bytes))
	for _, lane := range o {
		out = append(out, bytes[lane*size:][:size]...)
	}
	return out
}

// newVector returns a vector with room for its parts, if it has any.
func (s *splitter) newVector(typ ir.Type, parts int) *vector {
	x := &s.made.Take(1)[0]
	if *x = (vector{typ: typ}); parts > 0 {
		x.parts = s.parts.Take(parts)
	}
	return x
}

func (s *splitter) uniform(typ ir.Type, part ir.Value) *vector {
	x := s.newVector(typ, typ.Lanes()/s.Type(part).Lanes())
	for k := range x.parts {
		x.parts[k] = part
	}
	x.isUniform, x.anyOrder = true, true
	return x
}

func (s *splitter) bytesOf(x *vector) []origin {
	if x.bytes == nil && x.runs != nil {
		x.bytes = make([]origin, x.typ.Size())
		length := len(x.bytes) / len(x.runs)
		for i := range x.bytes {
			x.bytes[i] = origin{x.runs[i/length].reg, x.runs[i/length].at + i%length}
		}
	} else if x.bytes == nil {
		size, n := x.typ.Elem.Size(), s.Type(x.parts[0]).Lanes()
		x.bytes = make([]origin, x.typ.Size())
		for place := range x.typ.Lanes() {
			part, lane := x.parts[place/n], x.bytes[x.order.lane(place)*size:][:size]
			for i := range lane {
				if lane[i] = (origin{part, place%n*size + i}); s.Is(part, 0) {
					lane[i] = zeroByte
				}
			}
		}
	}
	return x.bytes
}

// registers returns x in as few registers as hold it.
func (s *splitter) registers(x *vector, order laneOrder) []ir.Value {
	return s.pieces(x, order, registerLanes(s.t, x.typ))
}

func (s *splitter) straightened(x *vector) *vector {
	return &vector{typ: x.typ, parts: s.registers(x, nil), anyOrder: x.anyOrder}
}

// pieces returns x in the given order, cut into vectors of that many lanes.
func (s *splitter) pieces(x *vector, order laneOrder, lanes int) (pieces []ir.Value) {
	e := x.typ.Elem
	switch {
	case isMask(x.typ):
		return s.maskPieces(x, order, lanes)
	case x.isUniform && s.Type(x.parts[0]).Lanes() == lanes:
		return x.parts
	case x.isUniform:
		part, n := x.parts[0], s.Type(x.parts[0]).Lanes()
		return slices.Repeat([]ir.Value{s.Shuffle(part, part, lanes, func(k int) int { return k % n })}, x.typ.Lanes()/lanes)
	case x.parts != nil && slices.Equal(x.order, order) && s.Type(x.parts[0]).Lanes() == lanes:
		return x.parts
	case x.runs != nil && order == nil:
		if pieces = s.piecesOfRuns(x, lanes); pieces != nil {
			return pieces
		}
	}
	for want := range slices.Chunk(order.arrange(s.bytesOf(x), e.Size()), lanes*e.Size()) {
		pieces = append(pieces, s.Bitcast(e, s.assemble(want)))
	}
	return pieces
}

// commonOrder returns the order in which to take the operands of one op.
func (s *splitter) commonOrder(operands ...*vector) (order laneOrder) {
	for _, x := range operands {
		if x.anyOrder {
			continue
		}
		own := s.orderOf(x)
		if own == nil {
			return nil
		}
		if order == nil {
			order = own
		}
	}
	return order
}

// orderOf returns the order in which x is cheapest to have.
func (s *splitter) orderOf(x *vector) laneOrder {
	if x.parts == nil && !x.isOrdered && !s.isPlainlyCut(x) {
		x.order, x.isOrdered = s.naturalOrder(x), true
	}
	return x.order
}

// naturalOrder is the order in which the lanes of x lie now, changed so that each stays in the same block of a register.
func (s *splitter) naturalOrder(x *vector) laneOrder {
	size := x.typ.Elem.Size()
	starts, ok := laneStarts(s.bytesOf(x), size)
	if !ok {
		return nil
	}
	regs := sourcesOf(starts)
	order := straight(len(starts))
	slices.SortStableFunc(order, func(i, j int) int {
		p, q := starts[i], starts[j]
		return cmp.Or(slices.Index(regs, p.reg)-slices.Index(regs, q.reg), p.at-q.at)
	})
	for register := range slices.Chunk(order, registerLanes(s.t, x.typ)) {
		if !keepInBlocks(register, starts, size) {
			return nil
		}
	}
	return order.orNil()
}

func straight(lanes int) laneOrder {
	order := make(laneOrder, lanes)
	for k := range order {
		order[k] = k
	}
	return order
}

// laneStarts returns the first byte of each lane that is in a register, provided that the lanes are distinct and
// spread evenly over the blocks that they come from. With a stride of three they are not, and each
// field would favour a different order.
func laneStarts(bytes []origin, size int) (starts []origin, ok bool) {
	starts = make([]origin, 0, len(bytes)/size)
	for lane := range slices.Chunk(bytes, size) {
		i := slices.IndexFunc(lane, func(o origin) bool { return o.reg != ir.None })
		if i < 0 || slices.Contains(starts, lane[i]) {
			return nil, false
		}
		starts = append(starts, lane[i])
	}
	blocks := blocksOf(starts)
	counts := make([]int, len(blocks))
	for _, o := range starts {
		counts[slices.Index(blocks, o.block())]++
	}
	return starts, bits.OnesCount(uint(len(sourcesOf(starts)))) == 1 && slices.Min(counts) == slices.Max(counts)
}

// keepInBlocks reorders the lanes of one register so that each is in the block it starts in, if they fit.
func keepInBlocks(lanes []int, starts []origin, size int) bool {
	if len(lanes)*size <= blockBytes {
		return true
	}
	slices.SortStableFunc(lanes, func(i, j int) int { return starts[i].block().at - starts[j].block().at })
	for place, lane := range lanes {
		if starts[lane].at/blockBytes != place*size/blockBytes {
			return false
		}
	}
	return true
}
