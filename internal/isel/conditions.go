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

// A way is where a branch goes. If other branches go there too, each needs a block between.
type way struct {
	to     *mach.Block
	shared bool
}

// Logic describes cond as a conjunction, if it is a pending And, Or, AndNot or complement.
func (s *Selector) Logic(cond ir.Value) (l Logic, ok bool) {
	op := s.Pending(cond)
	if !op.IsBitwise() {
		return l, false
	}
	l.X, l.Y = s.IR.Arg(cond, 0), s.IR.Arg(cond, 1)
	switch op {
	case ir.Or:
		l.NotX, l.NotY, l.Not = true, true, true
	case ir.AndNot:
		l.NotY = true
	case ir.Xor:
		return Logic{X: l.X, Not: true}, s.IR.Is(l.Y, 1)
	}
	return l, true
}

// A Logic is the Bool X && Y, with either operand or the result negated. Y may be ir.None, for true.
type Logic struct {
	X, Y            ir.Value
	NotX, NotY, Not bool
}

// branch ends the current block by testing cond. Pending logic becomes more branches.
func (s *Selector) branch(cond ir.Value, yes, no way) {
	cold := s.F.Current().Cold
	l, ok := s.Logic(cond)
	if !ok {
		c := s.target.Test(cond)
		first := [2]*mach.Block{yes.to, no.to}
		for i, w := range [...]way{yes, no} {
			if w.shared {
				first[i] = s.newBlock(cold || w.to.Cold)
			}
		}
		s.F.Branch(c, first[0], first[1])
		for i, w := range [...]way{yes, no} {
			if w.shared {
				s.F.Place(first[i])
				s.F.Jump(w.to)
			}
		}
		return
	}
	test := func(x ir.Value, not bool, yes, no way) {
		if not {
			yes, no = no, yes
		}
		s.branch(x, yes, no)
	}
	if l.Y == ir.None {
		test(l.X, l.Not, yes, no)
		return
	}
	if l.Not {
		yes, no = no, yes
	}
	second := s.newBlock(cold)
	no.shared = true
	test(l.X, l.NotX, way{second, false}, no)
	s.F.Place(second)
	test(l.Y, l.NotY, yes, no)
}
