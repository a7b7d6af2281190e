package isel

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// Choose returns yes if cond is true, and else no. Each comparison in pending logic
// gets its own call of moveIf, which chooses by the flags.
func (s *Selector) Choose(cond ir.Value, yes, no mach.Reg, moveIf func(c mach.Cond, yes, no mach.Reg) mach.Reg) mach.Reg {
	l, ok := s.Logic(cond)
	if !ok {
		return moveIf(s.target.Test(cond), yes, no)
	}
	if l.Not {
		yes, no = no, yes
	}
	step := func(x ir.Value, not bool) mach.Reg {
		if not {
			return s.Choose(x, no, yes, moveIf)
		}
		return s.Choose(x, yes, no, moveIf)
	}
	if l.Y != ir.None {
		yes = step(l.Y, l.NotY)
	}
	return step(l.X, l.NotX)
}

// Table returns the register that points to read-only data.
func (s *Selector) Table(data []byte) mach.Reg { return s.addressOf(s.F.Pool.Add(data)) }
