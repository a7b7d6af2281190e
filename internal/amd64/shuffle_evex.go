package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// AVX-512 moves lanes of two bytes or more from anywhere in two registers, and clears or merges under a
// mask. Without VBMI, single bytes still move only within blocks, so they take a coarse step and a fine one.

// byPermutes lowers a pattern that no instruction with an immediate makes.
func (s shuffling) byPermutes(p pattern, a, b source) mach.Reg {
	size, isPair := p.size(), p.reads(1)
	switch {
	case isPair && p.staysInPlace() && !slices.Contains(p[:], zeroed):
		return s.blendInPlace(p, a, b)
	case !isPair && !p.crosses():
		return s.def(VPSHUFB, size, mach.R(s.inReg(a).reg), s.control(p))
	}
	if r, ok := s.permuteLanes(p, ir.I32, a, b); ok {
		return r
	}
	if a = s.inReg(a); isPair {
		b = s.inReg(b)
	}
	if !p.crosses() {
		first := s.lower(p.with(func(_, from int) int { return choose(from < second, from, open) }), a, a)
		return s.def(merging(VPSHUFB), size, mach.R(first), mach.R(b.reg), s.control(p), s.fromSecond(p, 1))
	}
	// Moving two-byte lanes costs as much as two simpler steps from one register, and more from two.
	if !isPair {
		if r, ok := s.permuteLanes(p, ir.I16, a, b); ok {
			return r
		}
		if first, last, ok := p.fineThenCoarse(4); ok {
			return s.lower(last, s.then(first, a, a), a)
		}
	}
	if first, last, ok := p.coarseThenFine(4); ok {
		return s.lower(last, s.then(first, a, b), a)
	}
	if r, ok := s.permuteLanes(p, ir.I16, a, b); ok {
		return r
	}
	if first, last, ok := p.coarseThenFine(2); ok {
		return s.lower(last, s.then(first, a, b), a)
	}
	// Half the bytes of a block never come from more two-byte lanes than it holds.
	half := func(side int) mach.Operand {
		return mach.R(s.lower(p.with(func(i, from int) int { return choose(i&8 == side, from, zeroed) }), a, b))
	}
	return s.def(VPOR, size, half(0), half(8))
}

// permuteLanes makes p by one instruction, if it moves only whole lanes of e.
func (s shuffling) permuteLanes(p pattern, e ir.Elem, a, b source) (mach.Reg, bool) {
	lanes, kept, ok := p.indexes(e.Size())
	if !ok {
		return 0, false
	}
	size := p.size()
	op, index := inUnit(bySize(0, VPERMW, VPERMD, 0)[e], s.float), mach.R(s.Vector(e, size, lanes...))
	var inputs []mach.Operand
	if p.reads(1) {
		op = bySize(0, VPERMT2W, VPERMT2D, 0)[e]
		inputs = append(inputs, mach.R(s.inReg(a).reg), index, s.operand(b, op, size))
	} else {
		inputs = append(inputs, index, s.operand(a, op, size))
	}
	if kept != lowBits(len(lanes)) {
		op, inputs = masked(op), append(inputs, mach.R(s.Mask(kept)))
	}
	return s.shared(op, size, inputs...), true
}

// blendInPlace makes p, which reads two sources and moves nothing.
func (s shuffling) blendInPlace(p pattern, a, b source) mach.Reg {
	op, unit := VPBLENDMB, 1
	if _, _, ok := p.indexes(4); ok {
		op, unit = VPBLENDMD, 4
	}
	return s.def(op, p.size(), mach.R(s.inReg(a).reg), s.operand(b, op, p.size()), s.fromSecond(p, unit))
}

// fromSecond returns the mask of the lanes of that many bytes that p takes from its second source.
func (s shuffling) fromSecond(p pattern, unit int) mach.Operand {
	var set uint64
	for i, from := range p {
		if from >= second {
			set |= 1 << (i / unit)
		}
	}
	return mach.R(s.Mask(set))
}
