package amd64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

func (s *selector) zero(size int) mach.Operand { return mach.R(s.Vector(ir.I64, size, 0)) }

// inPlace selects a scalar op whose other lanes come from an extra operand. Giving
// it x there avoids a wait for whatever last wrote the result's register.
func (s *selector) inPlace(n node) mach.Reg { return s.def(n.op, 16, s.reg(n.x), s.reg(n.x)) }

func (s *selector) sign(n node) mach.Reg {
	n.op = s.inLanesOf(n.op, n.Type)
	bits := n.Type.Elem.SignBit()
	if n.Op == ir.FAbs {
		bits--
	}
	mask := mach.R(s.Vector(n.Type.Elem, n.size, bits))
	if x := s.rm(n.x, n.op, n.size); x.InMemory() {
		return s.def(n.op, n.size, mask, x)
	}
	return s.def(n.op, n.size, s.reg(n.x), mask)
}

// roundModes holds VROUND's immediates, with the bit that suppresses the inexact flag.
var roundModes = [...]int64{ir.RoundEven: 8, ir.Floor: 9, ir.Ceil: 10, ir.Trunc: 11}

func (s *selector) round(n node) mach.Reg {
	mode := mach.Imm(roundModes[n.Op])
	if n.Type.IsVector() {
		return s.def(n.op, n.size, s.rm(n.x, n.op, n.size), mode)
	}
	return s.def(n.op, n.size, s.reg(n.x), s.reg(n.x), mode)
}

// fma writes the form that overwrites the addend, unless that is in memory. The
// register allocator picks another order if it saves a move.
func (s *selector) fma(n node) mach.Reg {
	if s.Pending(n.y) == ir.FNeg {
		n.x, n.y = n.y, n.x
	}
	if s.Pending(n.x) == ir.FNeg {
		n.x, n.op = s.f.Arg(n.x, 0), n.op+VFNMADD231PS-VFMADD231PS
	}
	if s.Pending(n.z) == ir.FNeg {
		n.z, n.op = s.f.Arg(n.z, 0), n.op+VFMSUB231PS-VFMADD231PS
	}
	if !s.folds(n.y, n.op, n.size) {
		if s.folds(n.x, n.op, n.size) {
			n.x, n.y = n.y, n.x
		} else if s.folds(n.z, n.op, n.size) {
			return s.def(n.op+VFMADD213PS-VFMADD231PS, n.size, s.reg(n.x), s.reg(n.y), s.rm(n.z, n.op, n.size))
		}
	}
	return s.def(n.op, n.size, s.reg(n.z), s.reg(n.x), s.rm(n.y, n.op, n.size))
}

func (s *selector) intToFloat(n node) mach.Reg {
	op := floats(VCVTSI2SS, VCVTSI2SD)[n.Type.Elem]
	return s.def(op, n.size, s.zero(16), s.rm(n.x, op, n.size))
}

func (s *selector) floatToInt(n node) mach.Reg {
	ops := floats(VCVTTSS2SI, VCVTTSD2SI)
	if n.Type.Elem == ir.I64 {
		ops = floats(VCVTTSS2SIQ, VCVTTSD2SIQ)
	}
	return s.apply1(ops[s.f.Type(n.x).Elem], 16, n.x)
}

func (s *selector) convertLanes(n node) mach.Reg {
	op, ok := laneConversions[conversion{n.Op, s.f.Type(n.x).Elem, n.Type.Elem}]
	if !ok || !forms[op].exists(n.size, s.evex) {
		return s.Reject(n.v)
	}
	return s.apply1(op, max(n.size, n.Type.Size()), n.x)
}

func (s *selector) bitcast(n node) mach.Reg {
	size := n.Type.Size()
	if load, ok := s.pendingLoad(n.x, size); ok {
		return s.loadAs(n.Type, s.address(load))
	}
	switch from, to := isel.Class(s.f.Type(n.x)), isel.Class(n.Type); {
	case from == to:
		return s.Reg(n.x)
	case to == mach.Vector:
		return s.toVector(s.reg(n.x), size)
	}
	return s.toScalar(s.Reg(n.x), size)
}

func (s *selector) toVector(x mach.Operand, size int) mach.Reg {
	if size == 8 {
		return s.def(VMOVQ, 16, x)
	}
	return s.def(VMOVD, 16, x)
}

func (s *selector) toScalar(x mach.Reg, size int) mach.Reg {
	if size == 8 {
		return s.def(VMOVQout, 16, mach.R(x))
	}
	return s.def(VMOVDout, 16, mach.R(x))
}

// fromFloats reports whether v was last touched by the floating-point unit.
func (s *selector) fromFloats(v ir.Value) bool {
	return s.f.Op(v) == ir.MaskF || s.f.Op(v) == ir.Bitcast && s.f.Type(s.f.Arg(v, 0)).Elem.IsFloat()
}

func (s *selector) bitwise(n node) mach.Reg {
	n.op = s.inLanesOf(inUnit(n.op, s.fromFloats(n.x) || s.fromFloats(n.y)), n.Type)
	if n.Op == ir.AndNot {
		return s.andNot(n)
	}
	return s.binary(n)
}

// shiftLanes relies on the CPU treating counts past the width as Go does.
func (s *selector) shiftLanes(n node) mach.Reg {
	c, isConst := s.f.Bits(n.y)
	switch {
	case isConst && c == 1 && n.Op == ir.Shl:
		return s.def(vectorRules[ir.Add].forms[n.Type.Elem], n.size, s.reg(n.x), s.reg(n.x))
	case isConst:
		// Bochs takes a count of exactly 64 for 0, so none is given, here or below.
		return s.def(withImm[n.op], n.size, s.reg(n.x), mach.Imm(int64(when(c < 64, int(c), 127))))
	case n.op == VPSRAVQ && s.f.Range(n.y).UMax > 63:
		count := s.def(VPMINUQ, n.size, s.reg(n.y), mach.R(s.Vector(ir.I64, n.size, 63)))
		return s.def(n.op, n.size, s.reg(n.x), mach.R(count))
	case n.Type.Elem != ir.I16 || s.evex:
		return s.binary(n)
	case s.f.Op(n.y) != ir.Splat:
		return s.Reject(n.v)
	}
	return s.def(n.op, n.size, s.reg(n.x), mach.R(s.counts[n.y]))
}

// sumBytes gives VPSADBW the operands of an absolute difference, and else x and zero.
func (s *selector) sumBytes(n node) mach.Reg {
	f := s.f
	if op := s.Pending(n.x); op == ir.Sub || op == ir.Or {
		p, q := f.At(f.Arg(n.x, 0)), f.At(f.Arg(n.x, 1))
		x, y := p.Args[0], p.Args[1]
		swapped := q.Args[0] == y && q.Args[1] == x
		if op == ir.Sub && p.Op == ir.MaxU && q.Op == ir.MinU && (swapped || q.Args == p.Args) ||
			op == ir.Or && p.Op == ir.SubSatU && q.Op == ir.SubSatU && swapped {
			return s.apply2(n.op, n.size, x, y)
		}
	}
	return s.def(n.op, n.size, s.zero(n.size), s.rm(n.x, n.op, n.size))
}

// findPrepared notes the tables that VPSHUFB needs in every block of a register, and the counts that
// VPSLLW and its like need alone in one. Each is prepared where it is defined, outside the loop that uses it.
func (s *selector) findPrepared() {
	for v := range ir.Value(s.f.NumValues()) {
		switch in := s.f.At(v); {
		case in.Op == ir.Lookup && in.Type.Size() > 16:
			s.tables[in.Args[0]] = max(s.tables[in.Args[0]], in.Type.Size())
		case ir.Shl <= in.Op && in.Op <= ir.ShrU && in.Type.Elem == ir.I16 && s.f.Op(in.Args[1]) == ir.Splat && !s.evex:
			s.counts[in.Args[1]] = 0
		}
	}
}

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
	return s.shared(inUnit(VEXTRACTI128, e.IsFloat()), when(block == 1, 32, 64), s.reg(x), mach.Imm(int64(block))), k % perBlock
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
