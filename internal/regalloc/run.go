package regalloc

import "github.com/weftsimd/weft/internal/mach"

// Options adjust an allocation. The zero value is right outside tests.
type Options struct {
	Regs  int  // if not zero, use only this many registers of each class, and at least MinRegs
	Check bool // verify the outcome
}

// Run is Allocate, with options.
func Run(f *mach.Func, m *mach.Machine, o Options) (Stats, error) {
	if o.Regs != 0 {
		m = m.Limit(max(o.Regs, MinRegs))
		allowFixed(f, m)
	}
	stats := Allocate(f, m)
	if o.Check {
		return stats, Check(f, m)
	}
	return stats, nil
}

// allowFixed adds to m the registers that f's instructions demand.
func allowFixed(f *mach.Func, m *mach.Machine) {
	for _, b := range f.Blocks {
		for i := range b.Insts {
			for _, role := range m.Roles(&b.Insts[i]) {
				if r := role.Fixed(); r != mach.NoPReg {
					m.Regs[r.Class()] |= 1 << r.Num()
				}
			}
		}
	}
}

// Traffic returns s, so that an interface can ask for it from a type that embeds it.
func (s Stats) Traffic() Stats { return s }
