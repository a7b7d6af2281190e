package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects arithmetic and conversions in vector registers, on scalar floats as well as on vectors.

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
		n.x, n.op = s.f.Arg(n.x, 0), fusedLike[n.op].otherProduct
	}
	if s.Pending(n.z) == ir.FNeg {
		n.z, n.op = s.f.Arg(n.z, 0), fusedLike[n.op].otherAddend
	}
	if !s.folds(n.y, n.op, n.size) {
		if s.folds(n.x, n.op, n.size) {
			n.x, n.y = n.y, n.x
		} else if s.folds(n.z, n.op, n.size) {
			return s.def(fusedLike[n.op].orders[in213], n.size, s.reg(n.x), s.reg(n.y), s.rm(n.z, n.op, n.size))
		}
	}
	if s.Pending(n.y) == ir.Invalid {
		return s.compute(n.op, n.size, s.Reg(n.z), s.Reg(n.x), s.Reg(n.y))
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
		return s.def(withImm[n.op], n.size, s.reg(n.x), mach.Imm(int64(choose(c < 64, int(c), 127))))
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
	if !slices.ContainsFunc([]ir.Op{ir.Lookup, ir.Shl, ir.ShrS, ir.ShrU}, s.f.MayHaveVector) {
		return
	}
	for v := range ir.Value(s.f.NumValues()) {
		in := s.f.At(v)
		isTable := in.Op == ir.Lookup && in.Type.Size() > 16
		isCount := in.Op.IsShift() && in.Type.Elem == ir.I16 && s.f.Op(in.Args[1]) == ir.Splat && !s.evex
		if (isTable || isCount) && s.counts == nil {
			s.tables, s.counts = map[ir.Value]int{}, map[ir.Value]mach.Reg{}
		}
		if isTable {
			s.tables[in.Args[0]] = max(s.tables[in.Args[0]], in.Type.Size())
		} else if isCount {
			s.counts[in.Args[1]] = 0
		}
	}
}

// prepare returns the register of v, which has just been selected into r.
func (s *selector) prepare(v ir.Value, r mach.Reg) mach.Reg {
	if _, ok := s.counts[v]; ok {
		s.counts[v] = s.def(VPSRLQi, 16, mach.R(r), mach.Imm(48))
	}
	if size := s.tables[v]; size != 0 {
		return s.repeatBlock(r, size)
	}
	return r
}
