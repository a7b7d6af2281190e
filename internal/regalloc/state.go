package regalloc

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/mach"
)

// A regSet has a word per class, and one more for NoPReg, so that no PReg is out of its range.
type regSet [4]uint32

func (s *regSet) add(r mach.PReg)      { s[r.Class()&3] |= 1 << r.Num() }
func (s *regSet) remove(r mach.PReg)   { s[r.Class()&3] &^= 1 << r.Num() }
func (s *regSet) has(r mach.PReg) bool { return s[r.Class()&3]>>r.Num()&1 != 0 }

func (s *regSet) count() int {
	return bits.OnesCount32(s[mach.Scalar]) + bits.OnesCount32(s[mach.Vector]) + bits.OnesCount32(s[mach.Mask])
}

// all yields the registers of s, which may lose some meanwhile.
func (s *regSet) all(yield func(mach.PReg) bool) {
	for c := range mach.NumClasses {
		for set := s[c]; set != 0; set &= set - 1 {
			if !yield(lowest(c, set)) {
				return
			}
		}
	}
}

func lowest(c mach.Class, set uint32) mach.PReg { return mach.Phys(c, bits.TrailingZeros32(set)) }

// A binding is a value in a register.
type binding struct {
	v     mach.Reg
	at    mach.PReg
	dirty bool
}

func (a *allocator) snapshot() []binding {
	state, i := a.saved.Take(a.used.count()), 0
	for r := range a.used.all {
		state[i] = binding{a.holds[r], r, a.isDirty(r)}
		i++
	}
	return state
}

// restore makes state the current one.
func (a *allocator) restore(state []binding) {
	for r := range a.used.all {
		a.values[a.holds[r]].at, a.holds[r] = mach.NoPReg, 0
	}
	a.used = regSet{}
	for _, s := range state {
		a.bind(s.v, s.at, s.dirty)
	}
}

func (a *allocator) bind(v mach.Reg, r mach.PReg, dirty bool) {
	s := &a.values[v]
	a.holds[r], s.at, s.dirty = v, r, dirty
	a.used.add(r)
}

func (a *allocator) isDirty(r mach.PReg) bool { return a.values[a.holds[r]].dirty }

// release forgets what r holds, if anything.
func (a *allocator) release(r mach.PReg) {
	a.values[a.holds[r]].at, a.holds[r] = mach.NoPReg, 0
	a.used.remove(r)
}

// evict empties r, storing its value if that would otherwise be lost.
func (a *allocator) evict(r mach.PReg) {
	if v := a.holds[r]; a.isDirty(r) && !a.storeBeforeLoop(v, a.block, a.block.Loop) {
		a.move(v, a.inMemory(v), r.Place())
	}
	a.release(r)
}

// hint returns the register in which a value would save a move, or NoPReg.
func (a *allocator) hint(s *value) mach.PReg {
	const maxJoins = 5 // how many joins ahead to look
	for i := 0; s.prefers == mach.NoPReg && s.flowsTo != 0 && i < maxJoins; i++ {
		s = &a.values[s.flowsTo]
	}
	return s.prefers
}

// freeReg returns the best empty, unlocked register for a value, or NoPReg.
func (a *allocator) freeReg(s *value) mach.PReg {
	c := s.class
	free := a.m.Regs[c] &^ a.used[c] &^ a.locked[c]
	if free == 0 {
		return mach.NoPReg
	}
	if r := a.hint(s); r != mach.NoPReg && free>>r.Num()&1 != 0 {
		return r
	}
	// Keep out of the registers that the back edge wants filled, or else take the
	// one that is wanted last.
	if spare := free &^ a.loop.claimed[c]; spare != 0 {
		return lowest(c, spare)
	}
	best := lowest(c, free)
	for free &= free - 1; free != 0; free &= free - 1 {
		if r := lowest(c, free); a.loop.claimedFrom[r] > a.loop.claimedFrom[best] {
			best = r
		}
	}
	return best
}

// victim returns the unlocked register of class c whose value is needed last, or NoPReg.
func (a *allocator) victim(c mach.Class) mach.PReg {
	best, farthest := mach.NoPReg, int64(-1)
	for set := a.used[c] &^ a.locked[c]; set != 0; set &= set - 1 {
		r := lowest(c, set)
		s := &a.values[a.holds[r]]
		d := int64(s.next.pos - a.pos)
		if s.next.pos > a.end {
			d = a.distanceBeyond(s)
		}
		if d = a.weighDistance(s, d); d > farthest {
			best, farthest = r, d
		}
	}
	return best
}

// evictionScore says how good a victim r is.
func (a *allocator) evictionScore(r mach.PReg) int64 {
	s := &a.values[a.holds[r]]
	return a.weighDistance(s, a.distance(s))
}

// weighDistance doubles the distance to the next use of a value if evicting it needs no store.
func (a *allocator) weighDistance(s *value, d int64) int64 {
	if d < far && (s.def < a.loopStart || !s.dirty) {
		return min(2*d, far-1)
	}
	return d
}

// takeReg returns an empty, unlocked register for a value, evicting another if it must.
func (a *allocator) takeReg(s *value) mach.PReg {
	if r := a.freeReg(s); r != mach.NoPReg {
		return r
	}
	return a.vacate(s.class)
}

// vacate empties a register of class c.
func (a *allocator) vacate(c mach.Class) mach.PReg {
	r := a.victim(c)
	if r == mach.NoPReg {
		panic("regalloc: an instruction needs more registers than there are")
	}
	a.evict(r)
	return r
}

// inMemory returns v's home, or else its spill slot.
func (a *allocator) inMemory(v mach.Reg) mach.Place {
	s := &a.values[v]
	if s.def < 0 {
		return mach.AtHome
	}
	if slot := &a.values[s.slot]; !slot.spilled {
		slot.spilled, a.spilled = true, append(a.spilled, s.slot)
	}
	return mach.InSlot(s.slot)
}

// locate returns the cheapest place to read v from.
func (a *allocator) locate(v mach.Reg) mach.Place {
	if r := a.values[v].at; r != mach.NoPReg {
		return r.Place()
	}
	return a.inMemory(v)
}

// move emits a move before the current instruction.
func (a *allocator) move(v mach.Reg, to, from mach.Place) {
	a.moves = append(a.moves, mach.Move{Value: v, To: to, From: from, Before: a.pos - a.start - 1})
	if from.IsSlot() {
		a.countReload(v)
	} else if to.IsSlot() {
		if a.stats.Spills++; a.block.Loop != nil && !a.aside {
			a.stats.LoopSpills++
		}
	}
}

func (a *allocator) countReload(v mach.Reg) {
	if a.stats.Reloads++; a.block.Loop != nil && !a.aside {
		a.f.WidestInFrame = max(a.f.WidestInFrame, a.f.Values[v].Size)
	}
}
