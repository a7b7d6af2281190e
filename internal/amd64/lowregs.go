package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// The back end emits only what the emulator can check, and Bochs 2.7 misreads three instructions when
// they name Z16 to Z31: a gather or scatter with such an index, and VPINSRB and VPEXTRW with a displacement.
// So a function that has any of them sets one of the first 16 registers aside, and copies through that.
// The CPU does such copies by renaming.

var lowRegister = mach.Phys(mach.Vector, 15)

// vectorIndexOf returns which operand of op has a vector index, or -1.
func vectorIndexOf(op mach.Op) int {
	return slices.IndexFunc(forms[op].args, func(a arg) bool { return a.field == inVSIB })
}

// avx512For returns the machine, without lowRegister if f may need that.
func avx512For(f *mach.Func) *mach.Machine {
	m := avx512Machine
	for _, b := range f.Blocks {
		for _, in := range b.Insts {
			if in.Op == VPINSRB || in.Op == VPEXTRWst || vectorIndexOf(in.Op) >= 0 {
				m.Regs[mach.Vector] &^= 1 << lowRegister.Num()
			}
		}
	}
	return &m
}

// inLowRegisters emits in, with the copies that it needs.
func (e *expander) inLowRegisters(in *mach.Inst) {
	low := mach.P(lowRegister)
	isDisplaced := func(o mach.Operand) bool { return o.InMemory() && (o.Kind != mach.Address || o.Disp != 0) }
	switch i := vectorIndexOf(in.Op); {
	case i >= 0 && in.Args[i].IndexAt.Num() >= 16:
		e.emit(VMOVAPS, int(max(forms[in.Op].args[i].width.bytes(in.Size), 16)), low, mach.P(in.Args[i].IndexAt))
		in.Args[i].IndexAt = lowRegister
	case in.Op == VPEXTRWst && isDisplaced(in.Args[0]) && usesEVEX(in):
		e.emit(VMOVAPS, 16, low, in.Args[1])
		in.Args[1] = low
	case in.Op == VPINSRB && isDisplaced(in.Args[2]) && usesEVEX(in):
		e.emit(VMOVAPS, 16, low, in.Args[1])
		e.emit(VPINSRB, 16, low, low, in.Args[2], in.Args[3])
		e.emit(VMOVAPS, 16, in.Args[0], low)
		return
	}
	e.put(in)
}
