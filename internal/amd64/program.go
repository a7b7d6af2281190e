package amd64

import (
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/regalloc"
)

// Options adjust a compilation. The zero value is right outside tests.
type Options struct {
	Regs  int  // if not zero, use only this many registers of each class, and at least regalloc.MinRegs
	Check bool // verify the register allocation
}

// A Program is a compiled function.
type Program struct {
	regalloc.Stats
	f *mach.Func
	// insts holds only rows of the form table, labels and jumps, a Poll where the
	// runtime is called, and Return.
	insts []mach.Inst
}

// loopAlign is the alignment of a hot loop's first instruction.
const loopAlign = 32

// assemble allocates registers for the finished function f and lays it out.
func assemble(f *mach.Func, opt Options) (*Program, error) {
	m := &avx2
	if opt.Regs != 0 {
		m = m.Limit(max(opt.Regs, regalloc.MinRegs))
	}
	p := &Program{f: f, Stats: regalloc.Allocate(f, m)}
	if opt.Check {
		if err := regalloc.Check(f, m); err != nil {
			return nil, err
		}
	}
	p.insts = expand(f, f.Linearize(loopAlign))
	return p, nil
}

// Layout returns the layout of the function's arguments and results.
func (p *Program) Layout() mach.Layout { return p.f.Layout() }

// Frame returns the bytes of stack that the function needs for buffers and spills.
func (p *Program) Frame() int { return int(p.f.Frame) }

// Needs returns the CPU features that the function uses.
func (p *Program) Needs() (needs Features) {
	for i := range p.insts {
		needs |= forms[p.insts[i].Op].enc.needs
	}
	return needs
}

// numLabels bounds the labels of the function: one per block, then two per yield.
func (p *Program) numLabels() int { return int(yieldLabel(p.f, len(p.f.Yields))) }

// yieldLabel returns the label of yield i's cold path. The next one is where it resumes.
func yieldLabel(f *mach.Func, i int) int32 { return f.NumLabels() + 2*int32(i) }
