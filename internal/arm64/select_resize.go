package arm64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects the ops that change the size or the kind of lanes.

// runOf returns the register that x was rotated from, and by how many bytes; or x itself.
func (s *selector) runOf(x operand) (source operand, offset int) {
	if r := s.made(x); r.op == VEXT && r.x == r.y {
		return r.x, int(r.z.Disp)
	}
	return x, 0
}

// extended widens the lanes of v to that size, a doubling at a time. Where v is part of a register,
// each step takes the half that holds it, and the other parts share the steps.
func (s *selector) extended(v ir.Value, sign mach.Cond, to int) operand {
	t := s.f.Type(v)
	x, offset := s.runOf(s.reg(v))
	if offset*to/t.Elem.Size()%vectorBytes != 0 {
		x, offset = s.reg(v), 0
	}
	for size := t.Elem.Size(); size < to; size *= 2 {
		x = s.defIf(sign|mach.Cond(offset/8), VXTL, size, x)
		offset = offset % 8 * 2
	}
	return x
}

func (s *selector) extendLanes(n node) operand {
	return s.extended(n.x, signOf(n.Op == ir.SExt), n.Type.Elem.Size())
}

// unpackByZipping replaces the zero extensions that nothing absorbed. They are shifts, which have
// half the units that shuffles do.
func (s *selector) unpackByZipping() {
	for _, b := range s.F.Blocks {
		for i := range b.Insts {
			if in := &b.Insts[i]; in.Op == VXTL && in.Cond&signed == 0 && b.Loop != nil {
				s.F.Pos = in.Pos
				*in = s.F.NewInst(zipping[in.Cond], int(in.Size), in.Args[0], in.Args[1], s.splatOf(1, 0))
			}
		}
	}
}

func (s *selector) pack(n node) operand {
	op, x, y := VSQXTN, s.reg(n.x), s.reg(n.y)
	if n.Op == ir.PackSatU {
		op = VSQXTUN
	}
	if size := s.f.Type(n.x).Size(); size < vectorBytes {
		return s.def(op, n.size/2, s.def(VZIP1, size, x, y))
	}
	return s.def(intoUpperHalf[op], n.size/2, s.def(op, n.size/2, x), y)
}

func (s *selector) toFloatLanes(n node) operand {
	size := n.Type.Elem.Size()
	if size < n.size {
		return s.reject(n)
	}
	return s.def(n.op, size, s.extended(n.x, signOf(n.Op == ir.IToF), size))
}

// toIntLanes mends what is too large or NaN. What is too small saturates to the least integer already.
func (s *selector) toIntLanes(n node) operand {
	to := n.Type.Elem
	x, size := s.reg(n.x), max(n.size, to.Size())
	if size > n.size {
		x = s.doubled(x)
	}
	result := s.def(VFCVTZS, size, x)
	if n.Flags&ir.Fast == 0 {
		fits := s.def(VFCMGT, size, s.splatOf(size, limitOf(to, size)), x)
		result = s.def(VBSL, 1, fits, result, s.splatOf(size, 1<<(8*size-1)))
	}
	if size > to.Size() {
		return s.def(VSQXTN, 4, result)
	}
	return result
}

// doubled returns the first two floats of x as float64s.
func (s *selector) doubled(x operand) operand {
	if source, offset := s.runOf(x); offset == 8 {
		return s.defIf(upper, VFCVTL, 4, source)
	}
	return s.def(VFCVTL, 4, x)
}

func (s *selector) resizeFloats(n node) operand {
	if n.size == 4 {
		return s.doubled(s.reg(n.x))
	}
	return s.def(VFCVTN, 4, s.reg(n.x))
}

// unzip returns the even or the odd lanes of x and then y, which narrows lanes of twice the size.
// It takes in the shift or the sum that made both.
func (s *selector) unzip(op mach.Op, size int, x, y operand) operand {
	p, q := s.near(x), s.near(y)
	narrow := func(op mach.Op) operand { return s.def(intoUpperHalf[op], size, s.def(op, size, p.x, p.y), q.x, q.y) }
	isShift := (p.op == VUSHR || p.op == VSSHR) && p.y == q.y
	switch {
	case p.size != 2*size || !q.is(p.op, p.size):
	case op == VUZP1 && isShift && int(p.y.Disp) == 8*size:
		return s.unzip(VUZP2, size, p.x, q.x)
	case x == y:
	case op == VUZP1 && isShift && int(p.y.Disp) < 8*size:
		return narrow(VSHRN)
	case op == VUZP2 && p.op == VADD:
		return narrow(VADDHN)
	}
	return s.def(op, size, x, y)
}

// joinHalves returns the low halves of x and y. If y was just narrowed, that can fill x's upper half.
func (s *selector) joinHalves(x, y operand) operand {
	switch r := s.near(y); r.op {
	case VSQXTN, VSQXTUN, VFCVTN:
		return s.def(intoUpperHalf[r.op], r.size, x, r.x)
	}
	return s.def(VZIP1, 8, x, y)
}
