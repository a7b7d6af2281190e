package arm64

import (
	"math"
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects arithmetic and conversions on scalars.

// shiftedBy returns x as an operand that is shifted on its way in.
func shiftedBy(x operand, how uint8, n int) operand {
	if n > 0 {
		x.Scale, x.Disp = how, int64(n)
	}
	return x
}

// second returns v as the last operand of an addition or a bitwise op, which takes a shift for nothing.
func (s *selector) second(v ir.Value, size int) operand {
	r := s.sole(v)
	for how, op := range [...]mach.Op{lsl: LSLi, lsr: LSRi, asr: ASRi} {
		if r.is(op, size) {
			return shiftedBy(r.x, uint8(how), int(r.y.Disp))
		}
	}
	return s.reg(v)
}

// commuting selects an op whose operands may be swapped so that a shift comes last.
func (s *selector) commuting(n node) operand {
	if x := s.second(n.x, n.size); x.Disp != 0 {
		return s.def(n.op, n.size, s.reg(n.y), x)
	}
	return s.def(n.op, n.size, s.reg(n.x), s.second(n.y, n.size))
}

// plus adds a constant.
func (s *selector) plus(x operand, c int64, size int) operand {
	switch {
	case c == 0:
		return x
	case fitsImm12(c):
		return s.def(ADDi, size, x, mach.Imm(c))
	case fitsImm12(-c):
		return s.def(SUBi, size, x, mach.Imm(-c))
	}
	return s.def(ADD, size, x, mach.R(s.Int(c)))
}

func (s *selector) add(n node) operand {
	if c, ok := s.f.Int(n.y); ok {
		return s.plus(s.reg(n.x), c, n.size)
	}
	if total, ok := s.acrossLanes(n); ok {
		return total
	}
	for _, pair := range [...][2]ir.Value{{n.x, n.y}, {n.y, n.x}} {
		if r := s.sole(pair[0]); r.is(MUL, n.size) {
			return s.def(MADD, n.size, r.x, r.y, s.reg(pair[1]))
		}
	}
	return s.commuting(n)
}

func (s *selector) sub(n node) operand {
	if c, ok := s.f.Int(n.y); ok {
		return s.plus(s.reg(n.x), -c, n.size)
	}
	if s.f.Is(n.x, 0) {
		return s.def(NEG, n.size, s.reg(n.y))
	}
	if r := s.sole(n.y); r.is(MUL, n.size) {
		return s.def(MSUB, n.size, r.x, r.y, s.reg(n.x))
	}
	return s.def(SUB, n.size, s.reg(n.x), s.second(n.y, n.size))
}

func (s *selector) remainder(n node) operand {
	return s.def(MSUB, n.size, s.binary(n), s.reg(n.y), s.reg(n.x))
}

func (s *selector) logic(n node) operand {
	c, isConst := s.f.Bits(n.y)
	switch op := n.op; {
	case isConst && op == EOR && n.Type.Elem != ir.Bool && s.f.Is(n.y, -1):
		return s.def(MVN, n.size, s.reg(n.x))
	case isConst && fitsMask(int64(c), n.size):
		if op == BIC {
			op, c = AND, c^math.MaxUint64>>(64-8*n.size)
		}
		if op == AND {
			return s.masked(s.reg(n.x), c, n.size)
		}
		return s.def(withImmediate[op], n.size, s.reg(n.x), mach.Imm(int64(c)))
	case op == BIC:
		return s.def(BIC, n.size, s.reg(n.x), s.second(n.y, n.size))
	}
	return s.commuting(n)
}

// masked keeps the bits of x that are set in mask, which is a logical immediate.
func (s *selector) masked(x operand, mask uint64, size int) operand {
	width := bits.Len64(mask)
	if r := s.near(x); r.op == LSRi && mask&(mask+1) == 0 && int(r.y.Disp)+width < 8*r.size {
		return s.def(UBFX, r.size, r.x, operand{Kind: mach.Immediate, Disp: r.y.Disp, Scale: uint8(width)})
	}
	return s.def(ANDi, size, x, mach.Imm(int64(mask)))
}

func (s *selector) shift(n node) operand {
	c, ok := s.f.Bits(n.y)
	switch {
	case !ok:
		return s.binary(n)
	case c >= uint64(n.Type.Elem.Bits()):
		return s.reject(n)
	case c == 0:
		return s.reg(n.x)
	}
	return s.def(withImmediate[n.op], n.size, s.reg(n.x), mach.Imm(int64(c)))
}

// popCount has only a vector instruction. The count of a byte is quicker to look up.
func (s *selector) popCount(n node) operand {
	if s.f.Range(n.x).UMax <= math.MaxUint8 && n.size == 8 {
		if s.bitCounts == 0 {
			counts := make([]byte, math.MaxUint8+1)
			for x := range counts {
				counts[x] = byte(bits.OnesCount(uint(x)))
			}
			s.bitCounts = s.Table(counts)
		}
		return s.def(LDR, 1, mach.Mem(s.bitCounts, 0).Indexed(s.Reg(n.x), 1))
	}
	return s.def(VUMOV, 4, s.def(VADDV, 1, s.def(VCNT, 1, s.def(FMOVin, n.size, s.reg(n.x)))))
}

func (s *selector) trailingZeros(n node) operand { return s.def(CLZ, n.size, s.unary(n)) }

func (s *selector) byteSwap(n node) operand {
	return s.def(reversingInteger[n.size], n.size, s.reg(n.x))
}

// zeroFrom returns the byte from which the integer x is known to be zero.
func (s *selector) zeroFrom(x operand) int {
	switch o := s.made(x); {
	case o.op == mach.Invalid, o.op == LDRS, forms[o.op].args[0].kind == gprX:
		return 8
	case forms[o.op].args[0].kind == gprW:
		return 4
	default:
		return o.size
	}
}

func (s *selector) zeroExtend(n node) operand {
	x, from := s.reg(n.x), s.f.Type(n.x).Elem
	if s.zeroFrom(x) <= from.Size() {
		return x
	}
	return s.masked(x, from.Ones(), 8)
}

func (s *selector) signExtend(n node) operand {
	from := s.f.Type(n.x).Size()
	switch {
	case s.Pending(n.x) == ir.Load:
		return s.def(LDRS, from, s.address(n.x))
	case s.f.Range(n.x).Min >= 0:
		return s.zeroExtend(n)
	}
	return s.def(signExtending[from], 8, s.reg(n.x))
}

// negated returns x without its FNeg, if it has one of that size.
func (s *selector) negated(x operand, neg mach.Op, size int) (operand, bool) {
	if r := s.near(x); r.is(neg, size) {
		return r.x, true
	}
	return x, false
}

// factors returns those of the FMA n without their FNegs, and the op that makes up for that.
func (s *selector) factors(n node, neg mach.Op) (x, y operand, op mach.Op) {
	x, xNegated := s.negated(s.reg(n.x), neg, n.size)
	y, yNegated := s.negated(s.reg(n.y), neg, n.size)
	if xNegated != yNegated {
		return x, y, subtracting[n.op]
	}
	return x, y, n.op
}

func (s *selector) fused(n node) operand {
	x, y, op := s.factors(n, FNEG)
	return s.def(op, n.size, x, y, s.reg(n.z))
}

// lesser selects FLesser or FGreater. FMIN and FMAX differ from them only if the first operand is
// NaN or both are zero.
func (s *selector) lesser(n node) operand {
	if c, ok := s.f.Bits(n.x); ok && math.Abs(n.Type.Elem.Float(c)) > 0 {
		return s.binary(n)
	}
	x, y := s.reg(n.x), s.reg(n.y)
	low, high := x, y
	if n.Op == ir.FGreater {
		low, high = y, x
	}
	if n.Type.IsVector() {
		return s.def(VBSL, 1, s.def(VFCMGT, n.size, high, low), x, y)
	}
	s.F.Emit(FCMP, n.size, low, high)
	return s.defIf(condMI, FCSEL, n.size, x, y)
}

func (s *selector) toFloat(n node) operand {
	op := fromSigned[n.size]
	if n.Op == ir.UToF {
		op = fromUnsigned[n.size]
	}
	return s.def(op, n.Type.Size(), s.reg(n.x))
}

// limitOf returns the least float of that size that is too large for the integer e.
func limitOf(e ir.Elem, size int) ir.Bits {
	return [...]ir.Elem{4: ir.F32, 8: ir.F64}[size].FromFloat(float64(e.SignBit()))
}

// toInt mends what is too large or NaN. What is too small saturates to the least integer already.
func (s *selector) toInt(n node) operand {
	to := n.Type.Elem
	x := s.def(toSigned[to.Size()], n.size, s.reg(n.x))
	if n.Flags&ir.Fast != 0 {
		return x
	}
	s.F.Emit(FCMP, n.size, s.reg(n.x), s.splatOf(n.size, limitOf(to, n.size)))
	return s.defIf(condMI, CSEL, to.Size(), x, mach.R(s.Int(int64(to.SignBit()))))
}

func (s *selector) resizeFloat(n node) operand {
	return s.def(resizingFloat[n.size], n.size, s.reg(n.x))
}

func (s *selector) bitcast(n node) operand {
	switch from, to := isel.Class(s.f.Type(n.x)), isel.Class(n.Type); {
	case from == to:
		return s.reg(n.x)
	case s.Pending(n.x) == ir.Load:
		return s.loadAs(n.Type, s.address(n.x))
	case to == mach.Vector:
		return s.def(FMOVin, max(n.Type.Size(), 4), s.reg(n.x))
	}
	return s.def(VUMOV, n.Type.Size(), s.reg(n.x))
}
