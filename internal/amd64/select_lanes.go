package amd64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects what moves single lanes: look-ups, splats, extracts and inserts.

// repeatBlock returns size bytes, each block of which is the first of x.
func (s *selector) repeatBlock(x mach.Reg, size int) mach.Reg {
	switch {
	case size <= int(max(s.facts(x).repeated, 16)):
		return x
	case size == 32:
		x = s.shared(VINSERTI128, size, mach.R(x), mach.R(x), mach.Imm(1))
	default:
		x = s.shared(VSHUFI32X4, size, mach.R(x), mach.R(x), mach.Imm(0))
	}
	s.facts(x).repeated = uint8(size)
	return x
}

func (s *selector) lookup(n node) mach.Reg {
	size := opSize(n.Type)
	var table mach.Reg
	if s.f.IsConst(n.x) {
		table = s.Vector(ir.I8, size, s.f.Lanes(n.x)...)
	} else {
		table = s.repeatBlock(s.Reg(n.x), size)
	}
	return s.def(VPSHUFB, size, mach.R(table), s.rm(n.y, VPSHUFB, size))
}

func (s *selector) permute(n node) mach.Reg {
	if n.size >= 32 {
		return s.apply2(n.op, n.size, n.y, n.x)
	}
	index := s.Reg(n.y)
	if n.Type.Lanes() == 2 {
		index = s.def(VPAND, 16, mach.R(index), mach.R(s.Vector(ir.I32, 16, 1)))
	}
	return s.def(VPERMILPS, 16, s.reg(n.x), mach.R(index))
}

// The instructions that move one lane, by its size.
var (
	broadcasts = [...]mach.Op{1: VPBROADCASTB, 2: VPBROADCASTW, 4: VPBROADCASTD, 8: VPBROADCASTQ}
	inserts    = [...]mach.Op{1: VPINSRB, 2: VPINSRW, 4: VPINSRD, 8: VPINSRQ}
	extracts   = [...]mach.Op{1: VPEXTRB, 2: VPEXTRW, 4: VPEXTRD, 8: VPEXTRQ}
	laneStores = [...]mach.Op{1: VPEXTRBst, 2: VPEXTRWst, 4: VPEXTRDst, 8: VPEXTRQst}
)

func (s *selector) splat(n node) mach.Reg {
	size := n.Type.Elem.Size()
	if s.Pending(n.x) == ir.Extract {
		from, first := s.f.Arg(n.x, 0), int(s.f.At(n.x).Imm)*size
		// Whole, since a shift takes its count from beyond the lanes of a short splat.
		whole := n.Type.Elem.Vector(n.size / size)
		return s.permuteValues(whole, from, from, func(i int) int { return first + i%size })
	}
	return s.broadcast(n.x, n.size)
}

// broadcast fills a register of the given size with the scalar x.
func (s *selector) broadcast(x ir.Value, size int) mach.Reg {
	e := s.f.Type(x).Elem
	if bits, ok := s.f.Bits(x); ok {
		return s.Vector(e, size, bits)
	}
	op, from := inUnit(broadcasts[e.Size()], e.IsFloat()), s.regOrMem(x, e.Size())
	switch inInteger := e.IsInt() && !from.InMemory(); {
	case e == ir.F64 && size >= 32:
		op = VBROADCASTSD
	case inInteger && s.evex:
		op = integerBroadcasts[e.Size()]
	case inInteger:
		from = mach.R(s.toVector(from, e.Size()))
	}
	return s.def(op, size, from)
}

// blockWith returns a register whose first 16 bytes hold lane k of x, and the lane's number there.
func (s *selector) blockWith(x ir.Value, k int) (mach.Reg, int) {
	e := s.f.Type(x).Elem
	perBlock := 16 / e.Size()
	block := k / perBlock
	if block == 0 {
		return s.Reg(x), k
	}
	return s.shared(inUnit(VEXTRACTI128, e.IsFloat()), choose(block == 1, 32, 64), s.reg(x), mach.Imm(int64(block))), k % perBlock
}

func (s *selector) extract(n node) mach.Reg {
	size := n.Type.Size()
	if n.Type.Elem.IsFloat() {
		return s.permuteValues(n.Type, n.x, n.x, func(i int) int { return int(n.Imm)*size + i })
	}
	block, k := s.blockWith(n.x, int(n.Imm))
	if k == 0 && size >= 4 {
		return s.toScalar(block, size)
	}
	return s.def(extracts[size], 16, mach.R(block), mach.Imm(int64(k)))
}

func (s *selector) insert(n node) mach.Reg {
	e, k := n.Type.Elem, int(n.Imm)
	size := e.Size()
	switch {
	case n.size > 16 && s.evex:
		x := s.Reg(n.x)
		if e == ir.I8 {
			s.Reg(n.y) // Bochs skips a masked broadcast from memory to 64 bytes
		}
		return s.whereSet(s.Mask(1<<k), x, n.Type, func() mach.Reg { return s.broadcast(n.y, n.size) })
	case n.size == 32 && size < 4:
		return s.insertInHalves(n)
	case n.size == 32:
		// From memory, a broadcast and a blend need no shuffle unit.
		x, lanes := s.reg(n.x), int64(1)<<(size/4)-1
		return s.def(inUnit(VPBLENDD, e.IsFloat()), 32, x, mach.R(s.broadcast(n.y, 32)), mach.Imm(lanes<<(k*size/4)))
	case e == ir.F32:
		return s.def(VINSERTPS, 16, s.reg(n.x), s.regOrMem(n.y, 4), mach.Imm(n.Imm<<4))
	case e == ir.F64 && k == 0:
		return s.def(VSHUFPD, 16, s.reg(n.y), s.reg(n.x), mach.Imm(2))
	case e == ir.F64:
		return s.def(VUNPCKLPD, 16, s.reg(n.x), s.reg(n.y))
	}
	return s.def(inserts[size], 16, s.reg(n.x), s.regOrMem(n.y, size), mach.Imm(n.Imm))
}

// insertInHalves keeps a vector apart until the last of a chain of inserts.
func (s *selector) insertInHalves(n node) mach.Reg {
	size, perHalf := n.Type.Elem.Size(), n.Type.Lanes()/2
	halves, ok := s.halves[n.x]
	if !ok {
		halves[0] = s.Reg(n.x)
		halves[1], _ = s.blockWith(n.x, perHalf)
	}
	half := &halves[int(n.Imm)/perHalf]
	*half = s.def(inserts[size], 16, mach.R(*half), s.regOrMem(n.y, size), mach.Imm(n.Imm%int64(perHalf)))
	if s.f.Op(s.OnlyUser(n.v)) != ir.Insert {
		return s.def(VINSERTI128, 32, mach.R(halves[0]), mach.R(halves[1]), mach.Imm(1))
	}
	if s.halves == nil {
		s.halves = map[ir.Value][2]mach.Reg{}
	}
	s.halves[n.v] = halves
	return halves[0]
}
