package regalloc

import "github.com/weftsimd/weft/internal/mach"

// resolveJump adds to b the moves that turn its last state into its successor's first.
func (a *allocator) resolveJump(b *mach.Block) {
	to := b.Succs[0]
	entry := a.blocks[to.Index].entry
	a.f.Pos = b.Pos
	m := &a.parallelMove
	m.moves, m.final = m.moves[:0], regSet{}

	// With the successor's state current, find what it expects in memory.
	a.restore(entry)
	common := b.Loop
	for common != nil && !common.Contains(to) {
		common = common.Parent
	}
	for _, s := range a.blocks[b.Index].exit {
		if s.dirty && a.liveIn(to, s.v) && !a.dirty.has(a.values[s.v].at) && !a.storeBeforeLoop(s.v, b, common) {
			m.moves = append(m.moves, transfer{dst: a.slotOf(s.v), src: mach.R(s.v)})
		}
	}
	for i, p := range to.Params {
		// Only a parameter that is never read has no uses.
		if a.values[p].end > a.values[p-1].end {
			m.moves = append(m.moves, transfer{dst: a.locate(p), src: mach.R(b.Args[i])})
		}
	}
	for _, s := range entry {
		if a.values[s.v].def != a.blocks[to.Index].start {
			m.moves = append(m.moves, transfer{dst: inReg(s.v, s.at), src: mach.R(s.v)})
		}
	}

	a.restore(a.blocks[b.Index].exit)
	needed := m.moves[:0]
	for _, t := range m.moves {
		v := t.src.Reg
		t.src = a.locate(v)
		stored := a.values[v].def >= 0 && !a.dirty.has(a.values[v].at)
		switch {
		case t.dst.Kind == mach.Spill && stored && mach.Reg(t.dst.ID) == a.values[v].slot:
		case location(t.dst) == location(t.src):
			m.final.add(t.dst.At)
		default:
			needed = append(needed, t)
		}
	}
	if m.moves = needed; len(needed) > 0 {
		start := len(a.out)
		a.sequence()
		b.Moves = a.out[start:len(a.out):len(a.out)]
	}
}

// A parallelMove is a set of transfers that must seem to happen at once.
type parallelMove struct {
	moves  []transfer
	places []place // by location
	final  regSet  // registers that hold what they should
	// Two slots per class stand in for a scratch register: one breaks a cycle, and
	// the other keeps a register that a copy between slots borrows.
	parked, borrowed [mach.NumClasses]mach.Reg
}

type transfer struct {
	dst, src mach.Operand
	done     bool
}

type place struct {
	readers int32 // transfers that have yet to read it
	writer  int32 // one more than the index of the transfer that has yet to write it
}

// location numbers registers and spill slots. All homes are one location, which nothing writes.
func location(o mach.Operand) int {
	switch o.Kind {
	case mach.Register:
		return int(o.At)
	case mach.Spill:
		return mach.NumPRegs + int(o.ID)
	}
	return mach.NumPRegs
}

// sequence emits the parallel move. A transfer goes as soon as nothing has yet to
// read its destination; what remains then is cycles.
func (a *allocator) sequence() {
	m := &a.parallelMove
	if m.places == nil {
		m.places = make([]place, mach.NumPRegs+len(a.values)+2*int(mach.NumClasses))
	}
	for i, t := range m.moves {
		m.places[location(t.src)].readers++
		m.places[location(t.dst)].writer = int32(i + 1)
	}
	// Slots go first, while there are most registers to copy through.
	for _, kind := range [...]mach.Kind{mach.Spill, mach.Register} {
		for i := range m.moves {
			if t := &m.moves[i]; t.dst.Kind == kind {
				a.drain(location(t.dst))
			}
		}
	}
	for i := range m.moves {
		if t := &m.moves[i]; !t.done {
			src := t.src
			if r := a.scratchReg(src.Reg); r != mach.NoPReg {
				t.src = inReg(src.Reg, r)
			} else {
				t.src = a.scratchSlot(&m.parked, src.Reg)
			}
			a.transfer(t.src, src)
			m.places[location(t.src)].readers++
			m.places[location(src)].readers--
			a.drain(location(src))
		}
	}
}

// drain emits the transfer to loc if it can go, and then those that this frees.
func (a *allocator) drain(loc int) {
	m := &a.parallelMove
	for p := &m.places[loc]; p.readers == 0 && p.writer != 0; {
		t := &m.moves[p.writer-1]
		a.transfer(t.dst, t.src)
		if t.dst.Kind == mach.Register {
			m.final.add(t.dst.At)
		}
		t.done, p.writer = true, 0
		p = &m.places[location(t.src)]
		p.readers--
	}
}

// transfer emits one move, through a register if neither end is one.
func (a *allocator) transfer(dst, src mach.Operand) {
	v := src.Reg
	if dst.Kind == mach.Register || src.Kind == mach.Register {
		a.move(dst, src)
		return
	}
	if r := a.scratchReg(v); r != mach.NoPReg {
		a.move(inReg(v, r), src)
		a.move(dst, inReg(v, r))
		return
	}
	c := a.f.Values[v].Class
	r := lowest(c, a.m.Regs[c])
	keep := a.scratchSlot(&a.parallelMove.borrowed, v)
	keep.Reg = mach.Reg(keep.ID)
	a.move(keep, inReg(keep.Reg, r))
	a.move(inReg(v, r), src)
	a.move(dst, inReg(v, r))
	a.move(inReg(keep.Reg, r), keep)
}

// scratchReg returns a register for v that holds nothing of worth, or NoPReg.
func (a *allocator) scratchReg(v mach.Reg) mach.PReg {
	m, c := &a.parallelMove, a.f.Values[v].Class
	for set := a.m.Regs[c] &^ m.final[c]; set != 0; set &= set - 1 {
		if r := lowest(c, set); m.places[r].readers == 0 {
			return r
		}
	}
	return mach.NoPReg
}

// scratchSlot returns the slot in slots for v's class, making it on first use.
func (a *allocator) scratchSlot(slots *[mach.NumClasses]mach.Reg, v mach.Reg) mach.Operand {
	c := a.f.Values[v].Class
	if slots[c] == 0 {
		slots[c] = a.f.NewReg(c, int(a.m.Width[c]))
	}
	return mach.Operand{Kind: mach.Spill, Reg: v, ID: int32(slots[c])}
}
