package isel

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// body selects a body. If it ends by breaking from the region tail, that jump is
// left to the caller.
func (s *Selector) body(body []ir.Value, tail ir.Value) {
	f := s.IR
	for _, v := range body {
		in, val := f.At(v), &s.values[v]
		s.F.Pos = int32(in.Pos)
		switch {
		case val.deferred:
		case in.Op.IsLanewise() && in.Type.Elem != ir.Ptr: // most are, and need nothing but their rule
			if val.uses > 0 {
				val.reg = s.target.Select(v)
			}
		case in.Op.IsRegion():
			s.region(v)
		case in.Op == ir.Return:
			s.leave(f.Args(v))
		case in.Op == ir.Continue:
			s.jump(s.regionOf(f.Target(v)).header, f.Args(v))
		case in.Op == ir.Break && f.Target(v) != tail:
			s.jump(s.after(f.Target(v)), f.Args(v))
		case in.Op.HasEffect() || val.uses > 0:
			s.emit(v)
		}
	}
}

// after returns the block that follows a region.
func (s *Selector) after(region ir.Value) *mach.Block {
	val := s.regionOf(region)
	if val.after == nil {
		val.after = s.blockFor(s.IR.Region(region).Results)
	}
	return val.after
}

// fewParams is how many of a block's parameters are listed without an allocation.
const fewParams = 16

func (s *Selector) blockFor(params []ir.Value) *mach.Block {
	regs := make([]mach.Reg, 0, fewParams)
	for _, p := range params {
		s.values[p].reg = s.NewReg(s.IR.Type(p))
		regs = append(regs, s.values[p].reg)
	}
	return s.F.NewBlock(regs...)
}

// enter places a block made by blockFor.
func (s *Selector) enter(b *mach.Block, params []ir.Value, cold bool) {
	b.Cold = cold
	s.F.Place(b)
	s.rootAll(params)
}

func (s *Selector) rootAll(values []ir.Value) {
	for _, p := range values {
		if s.IR.Type(p).Elem == ir.Ptr {
			s.root(p)
		}
	}
}

func (s *Selector) newBlock(cold bool) *mach.Block {
	b := s.F.NewBlock()
	b.Cold = cold
	return b
}

func (s *Selector) region(v ir.Value) {
	f, in, r := s.IR, s.IR.At(v), s.IR.Region(v)
	cold, last := s.F.Current().Cold, r.Body
	switch in.Op {
	case ir.Loop:
		header := s.blockFor(r.Params)
		s.regionOf(v).header = header
		s.jump(header, r.Args)
		s.enter(header, r.Params, cold)
	case ir.If:
		if s.table(v) {
			return
		}
		yes, no := s.newBlock(cold || in.Flags&ir.Unlikely != 0), s.newBlock(cold || in.Flags&ir.Likely != 0)
		s.branch(r.Args[0], way{yes, false}, way{no, false})
		s.F.Place(yes)
		s.body(r.Body, ir.None)
		s.F.Place(no)
		last = r.Else
	}
	s.body(last, v)
	if end := last[len(last)-1]; f.Op(end) == ir.Break && f.Target(end) == v {
		// If nothing else leads out, what follows the region needs no new block.
		if s.regionOf(v).after == nil && in.Op != ir.Loop && (in.Op == ir.If || s.F.Current().Cold == cold) {
			for i, x := range f.Args(end) {
				s.values[r.Results[i]].reg = s.Reg(x)
			}
			s.rootAll(r.Results)
			return
		}
		s.jump(s.after(v), f.Args(end))
	}
	if after := s.regionOf(v).after; after != nil {
		s.enter(after, r.Results, cold)
	}
}

func (s *Selector) jump(to *mach.Block, args []ir.Value) {
	regs := make([]mach.Reg, 0, fewParams)
	for i, a := range args {
		regs = append(regs, s.Reg(a))
		if size := s.F.Values[to.Params[i]].Size; s.F.Values[regs[i]].Size > size {
			regs[i] = s.target.Shorten(regs[i], int(size))
		}
	}
	s.F.Jump(to, regs...)
}

// guarded selects a scalar load or store under a branch on its mask.
func (s *Selector) guarded(v ir.Value) (result mach.Reg) {
	cold := s.F.Current().Cold
	on, off := s.newBlock(cold), s.newBlock(cold)
	s.branch(s.IR.Arg(v, ir.ArgMask), way{on, false}, way{off, false})
	s.F.Place(on)
	var join *mach.Block
	if x, t := s.target.Select(v), s.IR.Type(v); x == 0 {
		join = s.F.NewBlock()
		s.F.Jump(join)
		s.F.Place(off)
		s.F.Jump(join)
	} else {
		result = s.NewReg(t)
		join = s.F.NewBlock(result)
		s.F.Jump(join, x)
		s.F.Place(off)
		s.F.Jump(join, s.immediate(Class(t), int(s.F.Values[result].Size), 0))
	}
	s.enter(join, nil, cold)
	return result
}

func (s *Selector) check(in *ir.Instr) {
	ok, failed := s.newBlock(s.F.Current().Cold), s.newBlock(true)
	s.branch(in.Args[0], way{ok, false}, way{failed, false})
	s.F.Place(failed)
	for i, x := range [...]mach.Reg{s.Int(in.Imm), s.Reg(in.Args[1]), s.Reg(in.Args[2])} {
		s.target.Store(s.traps[i], x, 8)
	}
	s.F.Place(ok)
}

func (s *Selector) leave(results []ir.Value) {
	for i, x := range results {
		s.target.Store(s.results[i], s.Reg(x), slotSize(s.IR.Type(x)))
	}
	if s.checks {
		s.target.Store(s.traps[0], s.Int(0), 8)
	}
}
