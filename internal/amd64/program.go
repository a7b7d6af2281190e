package amd64

import (
	"fmt"

	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/regalloc"
)

// A Program is a compiled function.
type Program struct {
	regalloc.Stats
	f    *mach.Func
	evex bool // the tier has AVX-512
	code []byte
}

// loopAlign is the alignment of a hot loop's first instruction.
const loopAlign = 32

// assemble allocates registers for the finished function f and lays it out. A Check also verifies that every
// instruction is in the tier.
func assemble(f *mach.Func, evex bool, opt regalloc.Options) (*Program, error) {
	m, tier := &avx2Machine, TierAVX2
	if evex {
		m, tier = avx512For(f), TierAVX512
		if opt.Regs != 0 {
			m.Regs[mach.Vector] &^= 0xffff // so that tests meet EVEX at every size
		}
	} else if f.Pool.Len() > maxWideConstants {
		m = &frugalMachine
	}
	if opt.Check {
		if err := checkForms(f, evex); err != nil {
			return nil, err
		}
	}
	stats, err := regalloc.Run(f, m, opt)
	if err != nil {
		return nil, err
	}
	f.Linearize(loopAlign)
	p := &Program{Stats: stats, f: f, evex: evex}
	p.code = p.encode()
	if opt.Check && p.Needs()&^tier != 0 {
		return nil, fmt.Errorf("amd64: the code needs %v, which its tier does not promise", (p.Needs() &^ tier).Names())
	}
	return p, nil
}

// checkForms reports an instruction of f that could not be encoded with some of the registers that it might be given.
func checkForms(f *mach.Func, evex bool) error {
	for _, b := range f.Blocks {
		for _, in := range b.Insts {
			if in.Op >= mach.FirstOp && !forms[in.Op].exists(int(in.Size), evex) {
				return fmt.Errorf("amd64: the tier has no %s of %d bytes", forms[in.Op].name, in.Size)
			}
		}
	}
	return nil
}

// Layout returns the layout of the function's arguments and results.
func (p *Program) Layout() mach.Layout { return p.f.Layout() }

// Needs returns the CPU features that the function uses.
func (p *Program) Needs() (needs Features) {
	p.expand(func(in *mach.Inst) { needs |= needsOf(in) })
	return needs
}

// Code returns the function as machine code for package jit, followed by its
// constants. It runs at any address that is a multiple of 64.
func (p *Program) Code() []byte { return p.code }

// Discard gives p's memory to a later compilation. Only what its methods have returned may be used again.
func (p *Program) Discard() { p.f.Discard() }
