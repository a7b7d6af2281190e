package arm64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects comparisons, and the selects and blends that they steer.

// conds gives the condition of each comparison and, for integers, of the same with its operands
// swapped. Those of floats are false of a NaN, but for NE.
var conds = [...][2]mach.Cond{
	ir.Eq: {condEQ, condEQ}, ir.Ne: {condNE, condNE},
	ir.LtS: {condLT, condGT}, ir.LeS: {condLE, condGE},
	ir.LtU: {condLO, condHI}, ir.LeU: {condLS, condHS},
	ir.FEq: {condEQ}, ir.FNe: {condNE}, ir.FLt: {condMI}, ir.FLe: {condLS},
}

// Test implements isel.Target.
func (s *selector) Test(cond ir.Value) mach.Cond {
	if s.PendingTest(cond) {
		return s.compare(cond)
	}
	return s.testZero(s.reg(cond), 4).Not()
}

func (s *selector) testZero(x operand, size int) mach.Cond {
	s.F.Emit(CMPi, size, x, mach.Imm(0))
	return condEQ
}

// compare sets the flags by v, an op that gives a Bool from other types.
func (s *selector) compare(v ir.Value) mach.Cond {
	op, x, y := s.f.Op(v), s.f.Arg(v, 0), s.f.Arg(v, 1)
	size, forEquality := s.f.Type(x).Size(), op == ir.Eq || op == ir.Ne
	switch {
	case op == ir.IsNil:
		return s.testZero(s.reg(x), 8)
	case op == ir.AnySet:
		return s.testZero(s.inWord(x, VUMAXP), 8).Not()
	case op == ir.AllSet:
		if word := s.inWord(x, VUMINP); size >= 4 {
			s.F.Emit(CMNi, min(size, 8), word, mach.Imm(1))
		} else {
			s.F.Emit(CMP, 4, word, mach.R(s.Int(1<<(8*size)-1)))
		}
		return condEQ
	case s.f.Type(x).Elem.IsFloat():
		s.F.Emit(FCMP, size, s.reg(x), s.reg(y))
		return conds[op][0]
	case size < 4:
		s.Reject(v)
		return condEQ
	case s.f.IsConst(x):
		s.compareInts(y, x, size, forEquality)
		return conds[op][1]
	}
	s.compareInts(x, y, size, forEquality)
	return conds[op][0]
}

func (s *selector) compareInts(x, y ir.Value, size int, forEquality bool) {
	c, isConst := s.f.Int(y)
	switch r := s.sole(x); {
	case forEquality && isConst && c == 0 && r.is(ANDi, size):
		s.F.Emit(TSTi, size, r.x, r.y)
	case forEquality && isConst && c == 0 && r.is(AND, size) && r.y.Disp == 0:
		s.F.Emit(TST, size, r.x, r.y)
	case isConst && fitsImm12(c):
		s.F.Emit(CMPi, size, s.reg(x), mach.Imm(c))
	case isConst && fitsImm12(-c):
		s.F.Emit(CMNi, size, s.reg(x), mach.Imm(-c))
	default:
		s.F.Emit(CMP, size, s.reg(x), s.reg(y))
	}
}

// inWord returns the mask x in an integer register, with neighbours folded by op if it takes more than 8 bytes.
func (s *selector) inWord(x ir.Value, op mach.Op) operand {
	t, r := s.f.Type(x), s.reg(x)
	if t.Size() == vectorBytes {
		r = s.def(op, min(t.Elem.Size(), 4), r, r)
	}
	return s.def(VUMOV, min(t.Size(), 8), r)
}

// truth puts the outcome of a comparison in a register.
func (s *selector) truth(n node) operand { return s.defIf(s.compare(n.v), CSET, 4) }

func (s *selector) choose(n node) operand {
	op := CSEL
	if isel.Class(n.Type) == mach.Vector {
		op = FCSEL
	} else if s.f.Is(n.y, 1) && s.f.Is(n.z, 0) {
		return s.reg(n.x)
	}
	return mach.R(s.Choose(n.x, s.Reg(n.y), s.Reg(n.z), func(c mach.Cond, yes, no mach.Reg) mach.Reg {
		return s.defIf(c, op, n.size, mach.R(yes), mach.R(no)).Reg
	}))
}

func (s *selector) maskFloat(n node) operand {
	test := ir.FloatTest(n.Imm)
	op := [...]mach.Op{ir.TestEq: VFCMEQ, ir.TestLt: VFCMGT, ir.TestLe: VFCMGE}[test&^1]
	mask := s.def(op, n.size, s.reg(n.y), s.reg(n.x))
	if test&1 != 0 {
		return s.def(VMVN, 1, mask)
	}
	return mask
}

func (s *selector) blend(n node) operand {
	mask, yes, no := s.reg(n.x), s.reg(n.y), s.reg(n.z)
	if r := s.near(mask); r.op == VMVN {
		mask, yes, no = r.x, no, yes
	}
	return s.def(VBSL, 1, mask, yes, no)
}

// hasMaskBytes reports whether each byte of x plainly has all bits set, or none.
func (s *selector) hasMaskBytes(x operand, depth int) bool {
	switch r := s.made(x); r.op {
	case VCMEQ, VCMGT, VCMGE, VCMHI, VCMHS, VCMLT, VCMTST, VFCMEQ, VFCMGT, VFCMGE:
		return true
	case VMVN:
		return s.hasMaskBytes(r.x, depth)
	case VAND, VBIC, VORR, VEOR, VUZP1, VUZP2, VEXT:
		return depth > 0 && s.hasMaskBytes(r.x, depth-1) && s.hasMaskBytes(r.y, depth-1)
	}
	return false
}

// signBits gives each negative lane its own bit, in its top byte, and adds up the lanes.
func (s *selector) signBits(n node) operand {
	const depth = 6
	t, x := s.f.Type(n.x), s.reg(n.x)
	if !t.Elem.IsInt() {
		return s.reject(n)
	}
	if !s.hasMaskBytes(x, depth) {
		x = s.def(VCMLT, n.size, x)
	}
	weights := make([]byte, vectorBytes)
	for k := range t.Lanes() {
		weights[(k+1)*n.size-1] = 1 << (k % 8)
	}
	x = s.def(VAND, 1, x, mach.R(s.Bytes(weights)))
	switch {
	case t.Lanes() == vectorBytes: // each half has a byte of the result
		return s.def(VUMOV, 2, s.def(VADDV, 2, s.def(VZIP1, 1, x, s.def(VEXT, 1, x, x, mach.Imm(8)))))
	case n.size == 8:
		x = s.def(VADDP, 8, x, x)
	default:
		x = s.def(VADDV, n.size, x)
	}
	return s.def(VUMOV, 1, laneOf(x, n.size-1))
}

// JumpThrough implements isel.TableJumper.
func (s *selector) JumpThrough(table, index mach.Reg) {
	distance := s.def(LDRS, mach.TableEntrySize, mach.Mem(table, 0).Indexed(index, mach.TableEntrySize))
	s.F.Emit(BR, 8, s.def(ADD, 8, mach.R(table), distance))
}
