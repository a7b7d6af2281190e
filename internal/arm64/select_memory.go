package arm64

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

// An address has an index or an offset, but not both. So the accesses that differ only in their
// offsets share one sum of the rest, from which they can also be paired.

// A stream is an address without its offset.
type stream struct {
	buffer, index ir.Value
	scale         int64
}

func streamOf(at ir.Address) stream { return stream{at.Buffer, at.Index, at.Scale} }

// countStreams counts the accesses of each stream.
func countStreams(f *ir.Func) map[stream]int {
	counts := map[stream]int{}
	for v := range f.All(f.Body...) {
		if f.Op(v).IsMemory() {
			counts[streamOf(f.Address(v))]++
		}
	}
	return counts
}

// address returns the operand that the memory op v reads or writes.
func (s *selector) address(v ir.Value) operand {
	at, size := s.f.Address(v), s.f.Accessed(v).Size()
	base := s.reg(at.Buffer)
	if c, ok := s.f.Int(at.Index); ok {
		at.Offset += c * at.Scale
		if home := s.F.Values[base.Reg].Home(); home.Kind == mach.Local && 0 <= at.Offset && at.Offset < int64(s.F.Frame) {
			home.Disp += at.Offset
			return home
		}
	} else if (at.Scale == 1 || at.Scale == int64(size)) && (s.streams[streamOf(at)] == 1 || at.Offset == 0 && size < vectorBytes) {
		return mach.Mem(s.plus(base, at.Offset, 8).Reg, 0).Indexed(s.Reg(at.Index), int(at.Scale))
	} else {
		base = s.plusScaled(base, s.reg(at.Index), at.Scale)
	}
	if !fitsOffset(at.Offset, size) {
		base, at.Offset = s.plus(base, at.Offset, 8), 0
	}
	return mach.Mem(base.Reg, at.Offset)
}

// baseAddress is address for the instructions that take a base alone. The index of a field counts as zero.
func (s *selector) baseAddress(v ir.Value) operand {
	at := s.f.Address(v)
	base := s.reg(at.Buffer)
	switch c, isConst := s.f.Int(at.Index); {
	case s.f.Type(at.Index).IsVector():
	case isConst:
		at.Offset += c * at.Scale
	case s.streams[streamOf(at)] == 1: // the lanes of a gather have the offset in common
		return mach.Mem(s.plusScaled(s.plus(base, at.Offset, 8), s.reg(at.Index), at.Scale).Reg, 0)
	default:
		base = s.plusScaled(base, s.reg(at.Index), at.Scale)
	}
	return mach.Mem(s.plus(base, at.Offset, 8).Reg, 0)
}

// plusScaled returns base + index*scale.
func (s *selector) plusScaled(base, index operand, scale int64) operand {
	op := ADD
	if scale < 0 {
		op, scale = SUB, -scale
	}
	shift := bits.TrailingZeros64(uint64(scale)) % 64
	switch odd := scale >> shift; {
	case odd == 1:
	case odd > 1 && (odd-1)&(odd-2) == 0:
		index = s.def(ADD, 8, index, shiftedBy(index, lsl, log2(int(odd))))
	default:
		index = s.def(MUL, 8, index, mach.R(s.Int(odd)))
	}
	return s.def(op, 8, base, shiftedBy(index, lsl, shift))
}

func (s *selector) load(n node) operand {
	switch {
	case s.f.Type(n.Args[ir.ArgMask]).IsVector():
		return s.reject(n)
	case s.f.Type(n.Args[ir.ArgIndex]).IsVector():
		return s.loadField(n)
	}
	return s.loadAs(n.Type, s.address(n.v))
}

func (s *selector) loadAs(t ir.Type, from operand) operand {
	if isel.Class(t) == mach.Vector {
		return s.def(FLDR, t.Size(), from)
	}
	return s.def(LDR, t.Size(), from)
}

func (s *selector) store(n node) operand {
	x, size := s.reg(n.Args[ir.ArgValue]), s.f.Accessed(n.v).Size()
	if s.f.Type(n.Args[ir.ArgMask]).IsVector() {
		return s.reject(n)
	} else if s.f.Type(n.Args[ir.ArgIndex]).IsVector() {
		return s.storeField(n)
	}
	clear(s.loaded)
	if r := s.sole(n.Args[ir.ArgValue]); r.is(VUMOV, size) || r.is(VDUPlane, size) {
		x = r.x
	}
	if x.Disp != 0 {
		s.F.Emit(VST1lane, size, x, s.baseAddress(n.v))
	} else {
		s.Store(s.address(n.v), x.Reg, size)
	}
	return operand{}
}

// Store implements isel.Target.
func (s *selector) Store(to operand, x mach.Reg, size int) {
	switch v := &s.F.Values[x]; {
	case v.Class == mach.Vector:
		s.F.Emit(FSTR, size, mach.R(x), to)
	case v.Home() == mach.Imm(0):
		s.F.Emit(STR, size, mach.P(zr), to)
	default:
		s.F.Emit(STR, size, mach.R(x), to)
	}
}
