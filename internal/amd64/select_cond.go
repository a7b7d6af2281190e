package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects comparisons, and the selects and blends that they steer.

// intConds gives the condition of each comparison, and of the same with its operands swapped.
var intConds = [...][2]mach.Cond{
	ir.Eq: {condEQ, condEQ}, ir.Ne: {condNE, condNE},
	ir.LtS: {condLT, condGT}, ir.LeS: {condLE, condGE},
	ir.LtU: {condCS, condHI}, ir.LeU: {condLS, condCC},
}

// floatTests gives the MaskF test of each comparison.
var floatTests = [...]ir.FloatTest{ir.FEq: ir.TestEq, ir.FNe: ir.TestNe, ir.FLt: ir.TestLt, ir.FLe: ir.TestLe}

// predicates gives VCMP's immediate for each test, and for the same with its operands swapped.
var predicates = [...][2]int64{
	ir.TestEq: {0, 0}, ir.TestNe: {4, 4},
	ir.TestLt: {1, 14}, ir.TestNotLt: {5, 10},
	ir.TestLe: {2, 13}, ir.TestNotLe: {6, 9},
}

// Test implements isel.Target.
func (s *selector) Test(cond ir.Value) mach.Cond {
	if s.PendingTest(cond) {
		return s.compare(cond)
	}
	return s.testZero(s.reg(cond), 1).Not()
}

func (s *selector) testZero(x mach.Operand, size int) mach.Cond {
	s.F.Emit(TEST, size, x, x)
	return condEQ
}

// compare sets the flags by v, an op that gives a Bool from other types.
func (s *selector) compare(v ir.Value) mach.Cond {
	op, x, y := s.f.Op(v), s.f.Arg(v, 0), s.f.Arg(v, 1)
	switch op {
	case ir.IsNil:
		return s.testZero(s.reg(x), 8)
	case ir.Any:
		return s.anyLane(x)
	case ir.AnySet:
		return s.anySet(x)
	case ir.AllSet:
		bits, all := s.maskBits(x)
		if s.f.Type(x).Size() < 16 {
			bits = s.def(ANDi, 4, mach.R(bits), mach.Imm(all))
		}
		s.F.Emit(CMPi, 4, mach.R(bits), mach.Imm(all))
		return condEQ
	case ir.FEq, ir.FNe:
		// UCOMIS would leave the answer in two flags.
		if s.evex {
			k := mach.R(s.scalarMask(v))
			s.F.Emit(KORTESTW, maskSize, k, k)
			return condNE
		}
		return s.testZero(mach.R(s.def(VMOVDout, 16, mach.R(s.scalarMask(v)))), 4).Not()
	case ir.FLt, ir.FLe:
		// Asked as "above", the comparison is false of a NaN.
		ucomis := floats(VUCOMISS, VUCOMISD)[s.f.Type(x).Elem]
		s.F.Emit(ucomis, 16, s.reg(y), s.rm(x, ucomis, 16))
		if op == ir.FLt {
			return condHI
		}
		return condCC
	}
	return s.compareInts(op, x, y)
}

func (s *selector) compareInts(op ir.Op, x, y ir.Value) mach.Cond {
	size, cond := s.f.Type(x).Size(), intConds[op][0]
	if s.f.IsConst(x) || s.folds(x, CMP, size) && !s.f.IsConst(y) {
		x, y, cond = y, x, intConds[op][1]
	}
	c, isImm := s.imm32(y)
	switch {
	case !isImm:
		s.F.Emit(CMP, size, s.reg(x), s.rm(y, CMP, size))
	case c != 0 || s.folds(x, CMP, size):
		s.F.Emit(CMPi, size, s.rm(x, CMP, size), mach.Imm(c))
	case s.Pending(x) != ir.And:
		s.testZero(s.reg(x), size)
	default:
		x, y = s.f.Arg(x, 0), s.f.Arg(x, 1)
		if c, ok := s.imm32(y); ok {
			s.F.Emit(TESTi, size, s.rm(x, TEST, size), mach.Imm(c))
		} else {
			s.F.Emit(TEST, size, s.rm(x, TEST, size), s.reg(y))
		}
	}
	return cond
}

// maskBits returns the sign bits of a vector, one per byte if its lanes are of two.
// Of a short vector, only the bits that are set in all are defined.
func (s *selector) maskBits(x ir.Value) (bits mach.Reg, all int64) {
	t := s.f.Type(x)
	n := t.Lanes()
	if t.Elem == ir.I16 {
		n *= 2
	}
	op := bySize(VPMOVMSKB, VPMOVMSKB, VMOVMSKPS, VMOVMSKPD)[t.Elem]
	return s.shared(op, opSize(t), s.reg(x)), int64(int32(int64(1)<<n - 1))
}

func (s *selector) anySet(x ir.Value) mach.Cond {
	t := s.f.Type(x)
	if op := bySize(0, 0, VTESTPS, VTESTPD)[t.Elem]; op != 0 && t.Size() >= 16 {
		y := x
		if s.Pending(x) == ir.And {
			x, y = s.f.Arg(x, 0), s.f.Arg(x, 1)
		}
		s.F.Emit(op, t.Size(), s.reg(x), s.reg(y))
	} else if bits, all := s.maskBits(x); t.Size() >= 16 {
		s.testZero(mach.R(bits), 4)
	} else {
		s.F.Emit(TESTi, 4, mach.R(bits), mach.Imm(all))
	}
	return condNE
}

func (s *selector) signBits(n node) mach.Reg {
	t := s.f.Type(n.x)
	if !t.Elem.IsInt() {
		return s.Reject(n.v)
	}
	bits, all := s.maskBits(n.x)
	if t.Elem == ir.I16 {
		return s.def(PEXT, 4, mach.R(bits), mach.R(s.Int(all&0xAAAAAAAA)))
	} else if t.Size() < 16 {
		return s.def(ANDi, 4, mach.R(bits), mach.Imm(all))
	}
	return bits
}

// truth puts the outcome of a comparison in a register.
func (s *selector) truth(n node) mach.Reg { return s.setIf(s.compare(n.v)) }

func (s *selector) setIf(c mach.Cond) mach.Reg { return s.defIf(c, SET, 4) }

func (s *selector) moveIf(c mach.Cond, size int, yes, no mach.Operand) mach.Reg {
	return s.defIf(c, CMOV, size, no, yes)
}

func (s *selector) defIf(c mach.Cond, op mach.Op, size int, inputs ...mach.Operand) mach.Reg {
	r := s.def(op, size, inputs...)
	insts := s.F.Current().Insts
	insts[len(insts)-1].Cond = c
	return r
}

// oneIf returns 1 or 0 in a whole register, by cond or its opposite.
func (s *selector) oneIf(cond ir.Value, not bool) mach.Reg {
	var b mach.Reg
	if not {
		b = s.setIf(s.Test(cond).Not())
	} else {
		b = s.Reg(cond)
	}
	return s.def(MOVBZX, 4, mach.R(b))
}

func (s *selector) choose(n node) mach.Reg {
	f := s.f
	switch {
	case isel.Class(n.Type) == mach.Vector:
		var mask mach.Reg
		if op := s.Pending(n.x); op >= ir.FEq && op <= ir.FLe && f.Type(f.Arg(n.x, 0)).Size() >= n.Type.Size() {
			mask = s.scalarMask(n.x)
		} else if s.evex {
			mask = s.def(KMOVQin, maskSize, s.reg(n.x))
		} else {
			mask = s.def(VMOVQ, 16, mach.R(s.def(NEG, 8, mach.R(s.oneIf(n.x, false)))))
		}
		if s.evex {
			return s.blendUnder(mask, n)
		}
		return s.blendBy(mask, n)
	case n.Type.Elem.IsInt() && (f.Is(n.y, 1) && f.Is(n.z, 0) || f.Is(n.y, 0) && f.Is(n.z, 1)):
		return s.oneIf(n.x, f.Is(n.y, 0))
	}
	return s.Choose(n.x, s.Reg(n.y), s.Reg(n.z), func(c mach.Cond, yes, no mach.Reg) mach.Reg {
		return s.moveIf(c, n.size, mach.R(yes), mach.R(no))
	})
}

// scalarMask returns the comparison v of two floats as a mask in the low lane.
func (s *selector) scalarMask(v ir.Value) mach.Reg {
	x, y := s.f.Arg(v, 0), s.f.Arg(v, 1)
	ops := floats(VCMPSS, VCMPSD)
	if s.evex {
		ops = floats(VCMPSSk, VCMPSDk)
	}
	return s.compareFloats(ops[s.f.Type(x).Elem], 16, floatTests[s.f.Op(v)], x, y)
}

func (s *selector) maskFloat(n node) mach.Reg {
	return s.compareFloats(n.op, n.size, ir.FloatTest(n.Imm), n.x, n.y)
}

func (s *selector) compareFloats(op mach.Op, size int, test ir.FloatTest, x, y ir.Value) mach.Reg {
	predicate := predicates[test][0]
	if !s.folds(y, op, size) && (s.f.IsConst(x) || s.folds(x, op, size)) {
		x, y, predicate = y, x, predicates[test][1]
	}
	return s.def(op, size, s.reg(x), s.rm(y, op, size), mach.Imm(predicate))
}

// readsOnlySigns reports whether v tests for negative lanes, and user is a blend by it. VBLENDV needs no such test.
func (s *selector) readsOnlySigns(user, v ir.Value) bool {
	f := s.f
	return f.Op(v) == ir.MaskGtS && f.Is(f.Arg(v, 0), 0) && f.Type(v).Elem != ir.I16 &&
		f.Op(user) == ir.Blend && !slices.ContainsFunc(f.Args(user)[1:], func(x ir.Value) bool { return x == v || f.Is(x, 0) })
}

func (s *selector) blend(n node) mach.Reg {
	if s.Pending(n.x) == ir.MaskGtS {
		return s.def(n.op, n.size, s.reg(n.z), s.rm(n.y, n.op, n.size), s.reg(s.f.Arg(n.x, 1)))
	}
	if !s.f.IsConst(n.x) {
		return s.blendBy(s.Reg(n.x), n)
	}
	mask, size := s.f.Lanes(n.x), n.Type.Elem.Size()
	return s.permuteValues(n.Type, n.z, n.y, func(i int) int { return i + int(mask[i/size]&1)*n.Type.Size() })
}

// blendBy selects n, a Blend or a Select of floats. A constant of zeros or ones makes it one bitwise op.
func (s *selector) blendBy(mask mach.Reg, n node) mach.Reg {
	op, other := blends[n.Type.Elem], n.y
	switch {
	case s.f.Is(n.z, 0):
		op = VPAND
	case s.f.Is(n.y, 0):
		op, other = VPANDN, n.z
	case s.f.Is(n.y, -1):
		op, other = VPOR, n.z
	default:
		return s.def(op, n.size, s.reg(n.z), s.rm(n.y, op, n.size), mach.R(mask))
	}
	return s.def(inUnit(op, n.Type.Elem.IsFloat()), n.size, mach.R(mask), s.rm(other, op, n.size))
}

// JumpThrough implements isel.TableJumper.
func (s *selector) JumpThrough(table, index mach.Reg) {
	distance := s.def(MOVLSX, 8, mach.Mem(table, 0).Indexed(index, mach.TableEntrySize))
	s.F.Emit(JMP, 8, mach.R(s.def(ADD, 8, mach.R(distance), mach.R(table))))
}
