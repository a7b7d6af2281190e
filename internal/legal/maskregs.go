package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// On a target with mask registers, vectors of Bool stay as they are, and are cut like the data that
// they govern. Joining masks and taking consecutive lanes of one are single instructions. Any other
// change in the order of their lanes goes by way of a vector register.

// keepMasks leaves masks only the ops that such registers have, and moves selects to where they cost nothing.
//
//	add x, (select m, y, 0)  =>  select m, (add x, y), x
func keepMasks(f *ir.Func) *ir.Func {
	if !f.Has(f.Body, func(v ir.Value) bool {
		op := f.Op(v)
		return (op == ir.Select || op == ir.Insert) && isMask(f.Type(v)) || op == ir.Extract && isMask(f.Type(f.Arg(v, 0))) ||
			takesMask(f, v) && slices.ContainsFunc(f.Args(v), func(x ir.Value) bool { return isOrZero(f, x) })
	}) {
		return f
	}
	uses := f.Uses()
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		b, in := c.B, f.At(v)
		arg := func(i int) ir.Value { return c.Get(in.Args[i]) }
		choose := func(m, x, y ir.Value) ir.Value { return b.Do(ir.Or, b.Do(ir.And, x, m), b.Do(ir.AndNot, y, m)) }
		switch {
		case in.Op == ir.Select && isMask(in.Type):
			c.Set(v, choose(arg(0), arg(1), arg(2)))
		case in.Op == ir.Insert && isMask(in.Type):
			only := make([]ir.Bits, in.Type.Lanes())
			only[in.Imm] = 1
			c.Set(v, choose(b.ConstLanes(ir.Bool, only), b.Splat(arg(1), len(only)), arg(0)))
		case in.Op == ir.Extract && isMask(f.Type(in.Args[0])):
			k, lanes := int(in.Imm), min(f.Type(in.Args[0]).Lanes(), maxBits)
			set := b.Do(ir.MaskBits, b.Slice(arg(0), k-k%lanes, lanes))
			c.Set(v, b.DoConst(ir.Ne, b.DoConst(ir.And, set, 1<<(k%lanes)), 0))
		default:
			return takesMask(f, v) && changeUnderMask(c, v, uses)
		}
		return true
	})
}

// takesMask reports whether v does nothing given zero, and has an instruction that leaves chosen lanes alone.
func takesMask(f *ir.Func, v ir.Value) bool {
	op, typ := f.Op(v), f.Type(v)
	isWide := typ.Elem.Size() >= wordBytes // bitwise ops take no finer mask
	return typ.IsVector() && (op == ir.Add || op == ir.Sub || isWide && (op == ir.Or || op == ir.Xor))
}

func isOrZero(f *ir.Func, v ir.Value) bool {
	return f.Op(v) == ir.Select && (f.Is(f.Arg(v, 1), 0) || f.Is(f.Arg(v, 2), 0))
}

// changeUnderMask copies such a v if it is given a select of zero.
func changeUnderMask(c *ir.Copier, v ir.Value, uses []int32) bool {
	f, b := c.Src, c.B
	op, x, step := f.Op(v), f.Arg(v, 0), f.Arg(v, 1)
	absorbs := func(x ir.Value) bool { return isOrZero(f, x) && uses[x] == 1 }
	if op.Commutes() && !absorbs(step) {
		x, step = step, x
	}
	if !absorbs(step) {
		return false
	}
	side := func(i int) ir.Value { return b.Do(op, c.Get(x), c.Get(f.Arg(step, i))) }
	c.Set(v, b.Do(ir.Select, c.Get(f.Arg(step, 0)), side(1), side(2)))
	return true
}

// partLanes returns the lanes in each part of v, a typ that a region passes or that is computed from masks alone.
func (s *splitter) partLanes(typ ir.Type, v ir.Value) int {
	if isMask(typ) {
		typ = typ.Of(s.widths[v])
	}
	return registerLanes(s.t, typ)
}

// computeMask splits a shuffle of masks, or logic on them.
func (s *splitter) computeMask(v ir.Value) *vector {
	in := s.src.At(v)
	x, y := s.vector(in.Args[0]), s.vector(in.Args[1])
	if in.Op != ir.Shuffle {
		return s.inPieces(in, s.partLanes(in.Type, v), x, y)
	}
	from, bits := slices.Concat(s.bitsOf(x), s.bitsOf(y)), make([]origin, in.Type.Lanes())
	for k, lane := range s.src.Order(v) {
		if lane != ir.DontCare {
			bits[k] = from[lane]
		}
	}
	return &vector{typ: in.Type, bytes: bits, isOrdered: true}
}

// bitsOf is bytesOf for a mask, whose origins count lanes.
func (s *splitter) bitsOf(x *vector) []origin {
	if x.bytes == nil {
		n := s.Type(x.parts[0]).Lanes()
		x.bytes = make([]origin, x.typ.Lanes())
		for place := range x.bytes {
			x.bytes[x.order.lane(place)] = origin{x.parts[place/n], place % n}
		}
	}
	return x.bytes
}

func (s *splitter) maskPieces(x *vector, order laneOrder, lanes int) (pieces []ir.Value) {
	for want := range slices.Chunk(order.arrange(s.bitsOf(x), 1), lanes) {
		piece, ok := s.sliceOrJoin(want)
		if !ok {
			piece = s.throughVectors(want)
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// minJoinedLanes is the size of the shortest masks that one instruction joins.
const minJoinedLanes = 8

// sliceOrJoin makes the mask whose lanes are want without leaving mask registers, if it can.
func (a assembler) sliceOrJoin(want []origin) (ir.Value, bool) {
	sources, start := sourcesOf(want), startOf(want)
	switch {
	case !slices.ContainsFunc(sources, func(x ir.Value) bool { return !a.IsConst(x) }):
		lanes := make([]ir.Bits, len(want))
		for place, o := range want {
			if o.reg != ir.None {
				lanes[place] = a.Lanes(o.reg)[o.at]
			}
		}
		return a.ConstLanes(ir.Bool, lanes), true
	case len(sources) == 1 && a.Op(start.reg) == ir.Splat:
		return a.Splat(a.Arg(start.reg, 0), len(want)), true
	case start.at >= 0 && every(want, func(place int, o origin) bool { return o == origin{start.reg, start.at + place} }):
		return a.Shuffle(start.reg, start.reg, len(want), func(k int) int {
			if want[k].isOpen() {
				return ir.DontCare
			}
			return want[k].at
		}), true
	case len(want) < 2*minJoinedLanes:
		return ir.None, false
	}
	if low, ok := a.sliceOrJoin(want[:len(want)/2]); ok {
		if high, ok := a.sliceOrJoin(want[len(want)/2:]); ok {
			return a.Concat(low, high), true
		}
	}
	return ir.None, false
}

// throughVectors makes any mask, by shuffling integers that have all bits or none set.
func (a assembler) throughVectors(want []origin) ir.Value {
	lanes := len(want)
	for _, x := range sourcesOf(want) {
		lanes = max(lanes, a.Type(x).Lanes())
	}
	size := min(a.t.VectorBytes/lanes, wordBytes)
	e, bytes := intOfSize(size), make([]origin, len(want)*size)
	for place, o := range want {
		if o.reg == ir.None {
			continue
		}
		typ := a.Type(o.reg).Of(e)
		ints := a.Do(ir.Select, o.reg, a.Const(typ, -1), a.Zero(typ))
		for i := range size {
			bytes[place*size+i] = origin{ints, o.at*size + i}
		}
	}
	return a.DoConst(ir.LtS, a.Bitcast(e, a.assemble(bytes)), 0)
}
