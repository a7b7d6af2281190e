package regalloc

import "github.com/weftsimd/weft/internal/mach"

// enter decides what the registers hold at the start of b. It emits nothing: the
// jumps to b are made to agree afterwards.
func (a *allocator) enter(b *mach.Block) {
	previous := a.block
	a.moveTo(b)
	a.pointers = a.pointers[:0]
	preds := b.Preds
	for len(preds) > 0 && preds[len(preds)-1].Index >= b.Index {
		preds = preds[:len(preds)-1]
	}
	if len(preds) == 0 {
		a.restore(nil)
		return
	}
	main := preds[0]
	for _, p := range preds[1:] {
		if heat(p) >= heat(main) {
			main = p
		}
	}
	if main != previous {
		a.restore(a.blocks[main.Index].exit)
	}
	places := make([]mach.PReg, 0, mach.NumPRegs)
	for _, arg := range main.Args {
		places = append(places, a.values[arg].at)
	}
	isHeader := b.IsHeader()
	for _, held := range a.blocks[main.Index].exit {
		if s := &a.values[held.v]; s.def >= 0 && !a.isLive(s) || !isHeader && s.def < max(a.loopStart, 0) && a.isDone(s) {
			a.release(held.at)
		}
	}
	// A parameter would best stay where its argument was, unless that is still there or only a constant.
	for i, r := range places {
		p, isVacated := &a.values[b.Params[i]], !a.used.has(r) && a.values[main.Args[i]].def >= 0
		if r != mach.NoPReg && (isHeader || p.prefers == mach.NoPReg || isVacated) {
			p.prefers = r
		}
	}
	if isHeader {
		a.settle(b)
	} else {
		if len(preds) > 1 {
			a.dropUnshared(preds, main)
		}
		a.placeParams(b.Params)
	}
	if len(main.Succs) > 1 {
		return
	}
	a.markDirty(preds, main)
	for _, p := range b.Params {
		a.notePointer(p)
	}
	a.blocks[b.Index].entry = a.snapshot()
}

// heat ranks the predecessors of a join by how often they are likely to run.
func heat(b *mach.Block) int32 {
	if b.Cold {
		return -1
	}
	return b.Depth()
}

// dropUnshared forgets the values that a hot predecessor would have to load just
// to agree with main, unless the loop wants them back anyway.
func (a *allocator) dropUnshared(preds []*mach.Block, main *mach.Block) {
	for _, p := range preds {
		if p == main || p.Cold {
			continue
		}
		var shared regSet
		for _, s := range a.blocks[p.Index].exit {
			if r := a.values[s.v].at; r != mach.NoPReg {
				shared.add(r)
			}
		}
		for r := range a.used.all {
			if !shared.has(r) && !a.isDirty(r) && !a.values[a.holds[r]].isResident(a.block.Loop) {
				a.release(r)
			}
		}
	}
}

// markDirty marks what any hot predecessor has not stored, so that it need not.
func (a *allocator) markDirty(preds []*mach.Block, main *mach.Block) {
	for _, p := range preds {
		if p.Cold && p != main {
			continue
		}
		for _, s := range a.blocks[p.Index].exit {
			if s.dirty {
				a.values[s.v].dirty = true
			}
		}
	}
}

// placeParams gives registers to block parameters, first to those that can have
// the one they prefer. A parameter stays in memory if all else is needed sooner.
func (a *allocator) placeParams(params []mach.Reg) {
	for _, p := range params {
		if s := &a.values[p]; s.prefers != mach.NoPReg && !a.used.has(s.prefers) && !a.locked.has(s.prefers) && a.isLive(s) {
			a.bind(p, s.prefers, true)
		}
	}
	for _, p := range params {
		s := &a.values[p]
		if s.at != mach.NoPReg || !a.isLive(s) {
			continue
		}
		s.prefers = mach.NoPReg
		r := a.freeReg(s)
		if r == mach.NoPReg {
			if r = a.victim(s.class); r == mach.NoPReg || a.evictionScore(r) <= a.distance(s) {
				continue
			}
			a.release(r)
		}
		a.bind(p, r, true)
	}
}
