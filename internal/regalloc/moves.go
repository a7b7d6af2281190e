package regalloc

import (
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
)

// resolveJump adds to b the moves that turn its last state into its successor's first.
func (a *allocator) resolveJump(b *mach.Block) {
	entry, exit := a.blocks[b.Succs[0].Index].entry, a.blocks[b.Index].exit
	a.block, a.aside = b, b.Cold || b.Leaves
	var mayBeDirty, dirty regSet
	for _, s := range entry {
		if a.values[s.v].wanted = s.at; s.dirty {
			mayBeDirty.add(s.at)
		}
	}
	for _, s := range exit {
		if a.values[s.v].at = s.at; s.dirty {
			dirty.add(s.at)
		}
	}
	a.listTransfers(b, &dirty, &mayBeDirty)
	for _, s := range entry {
		a.values[s.v].wanted = mach.NoPReg
	}
	for _, s := range exit {
		a.values[s.v].at = mach.NoPReg
	}
	if len(a.parallelMove.moves) > 0 {
		a.sequence()
		b.Passing = a.keepMoves(0)
	}
}

// listTransfers finds what the jump from b must move, given the registers that are dirty before it and may be after.
func (a *allocator) listTransfers(b *mach.Block, dirty, mayBeDirty *regSet) {
	to, m := b.Succs[0], &a.parallelMove
	m.moves, m.final = m.moves[:0], regSet{}
	add := func(v mach.Reg, dst mach.Place) {
		s := &a.values[v]
		if src := a.locate(v); src == dst && dst.IsReg() {
			m.final.add(s.at)
		} else if dst != mach.InSlot(s.slot) || dirty.has(s.at) {
			m.moves = append(m.moves, mach.Move{Value: v, To: dst, From: src})
		}
	}
	common := b.Loop
	for common != nil && !common.Contains(to) {
		common = common.Parent
	}
	for _, held := range a.blocks[b.Index].exit {
		s := &a.values[held.v]
		if held.dirty && !mayBeDirty.has(s.wanted) && a.isLiveIn(to, s) && !a.storeBeforeLoop(held.v, b, common) {
			add(held.v, a.inMemory(held.v))
		}
	}
	for i, p := range to.Params {
		if s := &a.values[p]; s.wanted != mach.NoPReg {
			add(b.Args[i], s.wanted.Place())
		} else if s.last != 0 {
			add(b.Args[i], a.inMemory(p))
		}
	}
	info := &a.blocks[to.Index]
	for _, held := range info.entry {
		if s := &a.values[held.v]; s.def == info.start {
			continue
		} else if s.at == held.at {
			m.final.add(s.at)
		} else {
			add(held.v, held.at.Place())
		}
	}
}

// A parallelMove is a set of transfers that must seem to happen at once.
type parallelMove struct {
	moves  []mach.Move // one that is done has no value
	places []place
	final  regSet // registers that hold what they should
	// Two slots per class stand in for a scratch register: one breaks a cycle, and
	// the other keeps a register that a copy between slots borrows.
	parked, borrowed [mach.NumClasses]mach.Reg
}

const scratchSlots = 2 * int(mach.NumClasses)

// A place is all zero between parallel moves.
type place struct {
	readers int32 // transfers that have yet to read it
	writer  int32 // one more than the index of the transfer that has yet to write it
}

// sequence emits the parallel move. A transfer goes as soon as nothing has yet to
// read its destination; what remains then is cycles.
func (a *allocator) sequence() {
	m := &a.parallelMove
	if m.places == nil {
		m.places = reuse.Zeros[place](a.f.Heap, int(mach.AtHome)+cap(a.values))
	}
	for i, t := range m.moves {
		m.places[t.From].readers++
		m.places[t.To].writer = int32(i + 1)
	}
	// Slots go first, while there are most registers to copy through.
	for _, toReg := range [...]bool{false, true} {
		for _, t := range m.moves {
			if t.To.IsReg() == toReg {
				a.drain(t.To)
			}
		}
	}
	for i := range m.moves {
		if t := &m.moves[i]; t.Value != 0 {
			src := t.From
			if r := a.scratchReg(t.Value); r != mach.NoPReg {
				t.From = r.Place()
			} else {
				t.From = mach.InSlot(a.scratchSlot(&m.parked, t.Value))
			}
			a.transfer(t.Value, t.From, src)
			m.places[t.From].readers++
			m.places[src].readers--
			a.drain(src)
		}
	}
}

// drain emits the transfer to dst if it can go, and then those that this frees.
func (a *allocator) drain(dst mach.Place) {
	m := &a.parallelMove
	for p := &m.places[dst]; p.readers == 0 && p.writer != 0; {
		t := &m.moves[p.writer-1]
		a.transfer(t.Value, t.To, t.From)
		if t.To.IsReg() {
			m.final.add(mach.PReg(t.To))
		}
		t.Value, p.writer = 0, 0
		p = &m.places[t.From]
		p.readers--
	}
}

// transfer emits one move, through a register if neither end is one.
func (a *allocator) transfer(v mach.Reg, dst, src mach.Place) {
	if dst.IsReg() || src.IsReg() {
		a.move(v, dst, src)
		return
	}
	if n := len(a.moves); n > 0 && a.moves[n-1].Value == v && a.moves[n-1].From.IsReg() && a.moves[n-1].To.IsSlot() {
		a.move(v, dst, a.moves[n-1].From) // it has just been stored elsewhere
		return
	}
	if r := a.scratchReg(v); r != mach.NoPReg {
		a.move(v, r.Place(), src)
		a.move(v, dst, r.Place())
		return
	}
	c := a.values[v].class
	r, keep := lowest(c, a.m.Regs[c]).Place(), a.scratchSlot(&a.parallelMove.borrowed, v)
	a.move(keep, mach.InSlot(keep), r)
	a.move(v, r, src)
	a.move(v, dst, r)
	a.move(keep, r, mach.InSlot(keep))
}

// scratchReg returns a register for v that holds nothing of worth, or NoPReg.
func (a *allocator) scratchReg(v mach.Reg) mach.PReg {
	m, c := &a.parallelMove, a.values[v].class
	for set := a.m.Regs[c] &^ m.final[c]; set != 0; set &= set - 1 {
		if r := lowest(c, set); m.places[r].readers == 0 {
			return r
		}
	}
	return mach.NoPReg
}

// scratchSlot returns the value that names the slot in slots for v's class, making it on first use.
func (a *allocator) scratchSlot(slots *[mach.NumClasses]mach.Reg, v mach.Reg) mach.Reg {
	c := a.values[v].class
	if slots[c] == 0 {
		slots[c] = a.f.NewReg(c, int(a.m.Width[c]))
		a.values, a.spilled = append(a.values, value{scratch: never}), append(a.spilled, slots[c])
	}
	return slots[c]
}
