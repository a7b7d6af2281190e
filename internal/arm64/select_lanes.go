package arm64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects what moves single lanes: splats, extracts, inserts and look-ups.

// laneOf returns the operand for lane k of x.
func laneOf(x operand, k int) operand {
	x.Disp = int64(k)
	return x
}

// inLane returns the scalar v as a lane of a vector register, if it is in one or was just taken from one.
func (s *selector) inLane(v ir.Value) (operand, bool) {
	t, x := s.f.Type(v), s.reg(v)
	if r := s.near(x); r.is(VUMOV, t.Size()) || r.is(VDUPlane, t.Size()) {
		return r.x, true
	}
	return x, isel.Class(t) == mach.Vector
}

func (s *selector) splat(n node) operand {
	if s.Pending(n.x) == ir.Load {
		from := s.address(n.x)
		if s.isOverwritten(n.v) {
			return s.def(FLDR, n.size, from)
		} else if from.Kind == mach.Address && from.Disp == 0 && from.Index == 0 {
			return s.def(VLD1R, n.size, from)
		}
		return s.def(VDUPlane, n.size, s.def(FLDR, n.size, from))
	}
	if from, ok := s.inLane(n.x); ok {
		return s.def(VDUPlane, n.size, from)
	}
	return s.def(VDUP, n.size, s.reg(n.x))
}

// isOverwritten reports whether the only use of v is to have each lane after the first replaced.
func (s *selector) isOverwritten(v ir.Value) bool {
	for k := 1; k < s.f.Type(v).Lanes(); k++ {
		if v = s.OnlyUser(v); s.f.Op(v) != ir.Insert || s.f.At(v).Imm != int64(k) {
			return false
		}
	}
	return true
}

func (s *selector) extract(n node) operand {
	from := laneOf(s.reg(n.x), int(n.Imm))
	switch {
	case !n.Type.Elem.IsFloat():
		return s.def(VUMOV, n.size, from)
	case n.Imm == 0:
		return from
	}
	return s.def(VDUPlane, n.size, from)
}

func (s *selector) insert(n node) operand {
	x := s.reg(n.x)
	if s.Pending(n.y) == ir.Load {
		return s.intoLane(VLD1lane, n.size, x, int(n.Imm), s.baseAddress(n.y))
	}
	if from, ok := s.inLane(n.y); ok {
		return s.intoLane(VINSlane, n.size, x, int(n.Imm), from)
	}
	return s.intoLane(VINS, n.size, x, int(n.Imm), s.reg(n.y))
}

// intoLane emits an op that replaces lane k of x.
func (s *selector) intoLane(op mach.Op, size int, x operand, k int, from operand) operand {
	result := s.newReg(vec)
	s.F.Emit(op, size, laneOf(result, k), x, from)
	return result
}

// lookUp clears the bits of an index that TBL heeds and Lookup does not.
func (s *selector) lookUp(n node) operand {
	index := s.reg(n.y)
	if !s.isBelow16(n.y) {
		index = s.def(VAND, 1, index, s.splatOf(1, 0x8f))
	}
	return s.def(VTBL, 1, s.reg(n.x), index)
}

func (s *selector) isBelow16(v ir.Value) bool {
	if buffer := s.f.Arg(v, ir.ArgBuffer); s.f.Op(v) == ir.Load && s.f.Op(buffer) == ir.Data {
		return slices.Max([]byte(s.f.Text(buffer))) < vectorBytes
	}
	return s.f.Range(v).UMax < vectorBytes
}
