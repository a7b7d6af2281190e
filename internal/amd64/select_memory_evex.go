package amd64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects the accesses that only AVX-512 has: those under a mask register, scatters and packed stores.

// laneMask returns the mask of an access to a t, with the lanes beyond a short t off.
func (s *selector) laneMask(mask ir.Value, t ir.Type) mach.Operand {
	isShort := t.Size() < 16
	switch {
	case !s.f.Type(mask).IsVector():
		return mach.R(s.Mask(lowBits(choose(isShort, t.Lanes(), 64))))
	case isShort:
		return mach.R(s.shared(KANDQ, maskSize, s.reg(mask), mach.R(s.Mask(lowBits(t.Lanes())))))
	}
	return s.reg(mask)
}

// These are indexed by the elements of the index and of the data.
var (
	maskedGathers = [...]byElem{ir.I32: bySize(0, 0, VPGATHERDDk, VPGATHERDQk), ir.I64: bySize(0, 0, VPGATHERQDk, VPGATHERQQk)}
	scatters      = [...]byElem{ir.I32: bySize(0, 0, VPSCATTERDD, VPSCATTERDQ), ir.I64: bySize(0, 0, VPSCATTERQD, VPSCATTERQQ)}
)

func (s *selector) gatherUnderMask(n node) mach.Reg {
	index := s.f.Type(n.Args[ir.ArgIndex])
	op := maskedGathers[index.Elem][n.Type.AsInt().Elem]
	if op == 0 {
		return s.Reject(n.v)
	}
	mask, from := s.laneMask(n.Args[ir.ArgMask], n.Type), s.address(n.v)
	return s.def(op, max(opSize(n.Type), index.Size()), s.zero(opSize(n.Type)), from, mach.R(s.F.NewReg(mach.Mask, maskSize)), mask)
}

// scatter relies on the CPU writing the lanes that overlap in order.
func (s *selector) scatter(n node) {
	index, t := s.f.Type(n.Args[ir.ArgIndex]), s.f.Accessed(n.v)
	op := scatters[index.Elem][t.AsInt().Elem]
	if op == 0 || !s.evex {
		s.Reject(n.v)
		return
	}
	mask, to, x := s.laneMask(n.Args[ir.ArgMask], t), s.address(n.v), s.reg(n.Args[ir.ArgValue])
	s.F.Emit(op, max(opSize(t), index.Size()), mach.R(s.F.NewReg(mach.Mask, maskSize)), mask, to, x)
}

// storePacked compresses in a register and stores under a mask of as many lanes: some CPUs take
// hundreds of cycles to compress straight to memory. Lanes below four bytes are widened for it.
func (s *selector) storePacked(n node) mach.Reg {
	value, mask := n.Args[ir.ArgValue], n.Args[ir.ArgMask]
	t := s.f.Type(value)
	e, lane := t.AsInt().Elem, max(t.Elem.Size(), 4)
	size := max(lane*t.Lanes(), 16)
	if !s.evex || size > 64 {
		return s.Reject(n.v)
	}
	var x mach.Reg
	if e < ir.I32 {
		x = s.apply1(laneConversions[conversion{ir.ZExt, e, ir.I32}], size, value)
	} else {
		x = s.Reg(value)
	}
	x = s.def(masked(bySize(VPCOMPRESSD, VPCOMPRESSD, VPCOMPRESSD, VPCOMPRESSQ)[e]), size, mach.R(x), s.reg(mask))
	if e < ir.I32 {
		x = s.def(bySize(VPMOVDB, VPMOVDW, 0, 0)[e], size, mach.R(x))
	}
	front := s.def(KMOVQin, maskSize, mach.R(s.def(PEXT, 4, mach.R(s.Int(-1)), mach.R(s.bitsOf(mask)))))
	s.F.Emit(masked(maskedStores[e.Size()]), opSize(t), s.address(n.v), mach.R(x), mach.R(front))
	return 0
}
