package amd64

import (
	"math"
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects the ops on scalar integers.

// arithmetic selects a two-address op, with an immediate if it can.
func (s *selector) arithmetic(n node) mach.Reg {
	if c, ok := s.imm32(n.y); ok {
		return s.def(withImm[n.op], n.size, s.reg(n.x), mach.Imm(c))
	}
	return s.binary(n)
}

// scaled returns x and the scale if v is a pending x times 2, 4 or 8, and else v and 1.
func (s *selector) scaled(v ir.Value) (x ir.Value, scale int) {
	if op := s.Pending(v); op == ir.Shl || op == ir.Mul {
		c, ok := s.f.Bits(s.f.Arg(v, 1))
		if op == ir.Shl {
			c = 1 << c
		}
		if ok && (c == 2 || c == 4 || c == 8) {
			return s.f.Arg(v, 0), int(c)
		}
	}
	return v, 1
}

func (s *selector) add(n node) mach.Reg {
	for _, pair := range [...][2]ir.Value{{n.x, n.y}, {n.y, n.x}} {
		if index, scale := s.scaled(pair[1]); scale > 1 && !s.f.IsConst(pair[0]) {
			return s.def(LEA, n.size, mach.Mem(s.Reg(pair[0]), 0).Indexed(s.Reg(index), scale))
		}
	}
	return s.arithmetic(n)
}

func (s *selector) sub(n node) mach.Reg {
	if s.f.Is(n.x, 0) {
		return s.def(NEG, n.size, s.reg(n.y))
	}
	return s.arithmetic(n)
}

func (s *selector) mul(n node) mach.Reg {
	if c, ok := s.imm32(n.y); ok {
		return s.times(s.Reg(n.x), c, n.size)
	}
	return s.binary(n)
}

// times multiplies by a constant that fits an immediate.
func (s *selector) times(x mach.Reg, c int64, size int) mach.Reg {
	switch {
	case c == 1:
		return x
	case c == -1:
		return s.shared(NEG, size, mach.R(x))
	case c == 2 || c == 3 || c == 5 || c == 9:
		return s.shared(LEA, size, mach.Mem(x, 0).Indexed(x, int(c-1)))
	case c > 0 && c&(c-1) == 0:
		return s.shared(SHLi, size, mach.R(x), mach.Imm(int64(bits.TrailingZeros64(uint64(c)))))
	}
	return s.shared(IMULi, size, mach.R(x), mach.Imm(c))
}

// pair emits an instruction with two integer results.
func (s *selector) pair(op mach.Op, size int, inputs ...mach.Operand) (first, second mach.Reg) {
	first, second = s.F.NewReg(mach.Scalar, 8), s.F.NewReg(mach.Scalar, 8)
	s.F.Emit(op, size, append([]mach.Operand{mach.R(first), mach.R(second)}, inputs...)...)
	return first, second
}

func (s *selector) mulHigh(n node) mach.Reg {
	x, y := n.x, n.y
	if s.f.IsConst(y) {
		x, y = y, x // the fixed register can take an immediate
	}
	high, low := s.pair(n.op, n.size, s.reg(x), s.reg(y))
	if n.op == IMULwide {
		return low // its results are the other way round
	}
	return high
}

func (s *selector) divide(n node) mach.Reg {
	x, y, high := s.reg(n.x), s.reg(n.y), s.Int(0)
	if n.op == IDIV {
		high = s.def(SARi, n.size, x, mach.Imm(int64(8*n.size-1)))
	}
	quotient, remainder := s.pair(n.op, n.size, x, mach.R(high), y)
	if n.Op == ir.RemS || n.Op == ir.RemU {
		return remainder
	}
	return quotient
}

func (s *selector) and(n node) mach.Reg {
	if c, ok := s.f.Bits(n.y); ok {
		switch c {
		case math.MaxUint8:
			return s.apply1(MOVBZX, 4, n.x)
		case math.MaxUint16:
			return s.apply1(MOVWZX, 4, n.x)
		case math.MaxUint32:
			return s.apply1(MOV, 4, n.x)
		}
	}
	for _, pair := range [...][2]ir.Value{{n.x, n.y}, {n.y, n.x}} {
		if x, less := pair[0], pair[1]; s.Pending(less) == ir.Add && s.f.Arg(less, 0) == x && s.f.Is(s.f.Arg(less, 1), -1) {
			return s.def(BLSR, n.size, s.reg(x))
		}
	}
	return s.arithmetic(n)
}

func (s *selector) or(n node) mach.Reg {
	left, right := n.x, n.y
	if s.Pending(left) == ir.ShrU {
		left, right = right, left
	}
	if s.Pending(left) == ir.Shl && s.Pending(right) == ir.ShrU && s.f.Arg(left, 0) == s.f.Arg(right, 0) && n.Type.Size() == n.size {
		by, ok := s.f.Int(s.f.Arg(right, 1))
		if ok && s.f.Is(s.f.Arg(left, 1), int64(8*n.size)-by) {
			return s.def(RORX, n.size, s.reg(s.f.Arg(left, 0)), mach.Imm(by))
		}
	}
	return s.arithmetic(n)
}

func (s *selector) xor(n node) mach.Reg {
	if n.Type.Elem != ir.Bool && s.f.Is(n.y, -1) {
		return s.def(NOT, n.size, s.reg(n.x))
	}
	return s.arithmetic(n)
}

func (s *selector) shift(n node) mach.Reg {
	c, ok := s.f.Bits(n.y)
	switch {
	case !ok:
		return s.def(n.op, n.size, s.rm(n.x, n.op, n.size), s.reg(n.y))
	case c >= uint64(n.Type.Elem.Bits()):
		return s.Reject(n.v)
	case n.Op == ir.Shl && c == 1:
		return s.times(s.Reg(n.x), 2, n.size)
	}
	return s.def(withImm[n.op], n.size, s.reg(n.x), mach.Imm(int64(c)))
}

// leadingZeros is the index of the highest bit counted from the other end. For
// zero it takes the index that makes that come out as the width.
func (s *selector) leadingZeros(n node) mach.Reg {
	last := int64(8*n.size - 1)
	index := s.unary(n)
	if s.f.Range(n.x).UMin == 0 {
		index = s.moveIf(condEQ, 4, mach.R(s.Int(2*last+1)), mach.R(index))
	}
	return s.def(XORi, 4, mach.R(index), mach.Imm(last))
}

func (s *selector) zeroExtend(n node) mach.Reg {
	from := s.f.Type(n.x).Size()
	x := s.regOrMem(n.x, from)
	if x.Kind == mach.Register {
		if known := int(s.facts(x.Reg).zeroFrom); known != 0 && known <= from {
			return x.Reg
		}
	}
	return s.def(n.op, 4, x)
}

func (s *selector) signExtend(n node) mach.Reg {
	if s.f.Range(n.x).Min >= 0 {
		n.op = scalarLoads[s.f.Type(n.x).Size()]
		return s.zeroExtend(n)
	}
	return s.apply1(n.op, opSize(n.Type), n.x)
}
