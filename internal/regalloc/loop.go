package regalloc

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
)

// A loop records what its back edges must restore.
type loop struct {
	claimed     regSet
	claimedFrom [mach.NumPRegs]int32 // the position from which a claimed register is wanted
}

// maxDepth is the deepest nesting that residence is tracked for.
const maxDepth = 16

func depthBit(l *mach.Loop) uint16 { return 1 << (min(l.Depth, maxDepth) - 1) }

// isInvariant reports whether there is a loop l and a value is defined before it.
func (a *allocator) isInvariant(s *value, l *mach.Loop) bool {
	return l != nil && s.def < a.blocks[l.First].start
}

// isResident reports whether s is an invariant that l keeps in a register.
// Beyond maxDepth it says so of all of them, which is the safe mistake.
func (s *value) isResident(l *mach.Loop) bool {
	return l != nil && (s.resident&depthBit(l) != 0 || l.Depth >= maxDepth)
}

// settle chooses what is in registers at the header b of a loop. The values that
// the loop defines come first. The room they leave goes to invariants, most used
// first, and any rest to values that merely pass through.
func (a *allocator) settle(b *mach.Block) {
	l := b.Loop
	a.forgetPreviousLoop(l)
	own, fixed := a.weigh(l)
	for r := range a.used.all {
		if s := &a.values[a.holds[r]]; s.scratch == 0 && (s.def >= 0 || s.next.pos != never || s.isResident(l.Parent)) {
			a.candidates = append(a.candidates, a.holds[r])
		}
	}
	a.rankCandidates()

	var room, paramRoom, wanted pressure
	for _, v := range a.candidates {
		if c := a.values[v].class; !a.isInvariant(&a.values[v], l) {
			paramRoom[c]++
		} else if a.values[v].scratch > 0 {
			wanted[c]++
		}
	}
	for c := range room {
		regs := int32(bits.OnesCount32(a.m.Regs[c]))
		room[c] = regs - own[c]
		// If the loop's own values do not fit, some parameters live in memory.
		paramRoom[c] = min(max(paramRoom[c]+room[c], regs/2), regs)
		if wanted[c] > room[c] {
			room[c]-- // for loading the invariants that are left out
		}
	}
	params := make([]mach.Reg, 0, mach.NumPRegs)
	var kept regSet
	residents := a.candidates[:0]
	for _, v := range a.candidates {
		a.values[v].scratch = 0
		switch c := a.values[v].class; {
		case !a.isInvariant(&a.values[v], l):
			if paramRoom[c]--; paramRoom[c] >= 0 {
				params = append(params, v)
			}
		case room[c] > 0:
			room[c]--
			residents = append(residents, v)
			if r := a.values[v].at; r != mach.NoPReg && !fixed.has(r) {
				kept.add(r)
			}
		}
	}
	for r := range a.used.all {
		if !kept.has(r) {
			a.release(r)
		}
	}
	a.locked = fixed
	a.placeParams(params)
	for _, v := range residents {
		if a.values[v].at == mach.NoPReg {
			if r := a.freeReg(&a.values[v]); r != mach.NoPReg {
				a.bind(v, r, false)
			}
		}
	}
	a.locked, a.candidates = regSet{}, a.candidates[:0]
	a.claim(b, fixed)
}

// rankCandidates puts first those that cost most to leave in memory, and last those that the loop does
// not use, by how soon they are used after it.
func (a *allocator) rankCandidates() {
	ranks := reuse.Take[key](a.f.Heap, len(a.candidates))
	for i, v := range a.candidates {
		if s := &a.values[v]; s.scratch > 0 {
			ranks[i] = keyOf(-s.scratch, v)
		} else {
			ranks[i] = keyOf(s.next.hot, v)
		}
	}
	slices.Sort(ranks)
	for i, k := range ranks {
		a.candidates[i] = k.value()
	}
	reuse.Give(a.f.Heap, ranks)
}

// forgetPreviousLoop clears the residents of the last loop as deep as l.
func (a *allocator) forgetPreviousLoop(l *mach.Loop) {
	for _, prev := range slices.Backward(a.f.Loops[:l.Index]) {
		if prev.Depth == l.Depth {
			for _, s := range a.blocks[prev.First].entry {
				a.values[s.v].resident &^= depthBit(l)
			}
			return
		}
	}
}

// weigh lists as candidates the parameters of l and the invariants on its hot
// path, each with the cost of leaving it in memory as its scratch. It returns how many registers
// the loop's own values need, and which ones its instructions demand.
func (a *allocator) weigh(l *mach.Loop) (own pressure, fixed regSet) {
	header := a.f.Blocks[l.First]
	start := a.blocks[l.First].start
	add := func(v mach.Reg, weight int64) {
		if s := &a.values[v]; s.def <= start && weight > 0 {
			if s.scratch == 0 {
				a.candidates = append(a.candidates, v)
			}
			s.scratch = int32(min(int64(s.scratch)+weight, 1<<30))
		}
	}
	for _, p := range header.Params {
		if a.isLive(&a.values[p]) {
			add(p, 1)
		}
	}
	for _, b := range a.f.Blocks[l.First : l.Last+1] {
		if b.Cold && !header.Cold || b.Leaves && b.Loop == l {
			continue
		}
		info := &a.blocks[b.Index]
		invariants := a.count(info.live, a.blocks[l.First].earlier)
		for c := range own {
			own[c] = max(own[c], info.peak[c]-invariants[c])
			fixed[c] |= info.fixed[c]
		}
		trips := int64(1) << (3 * min(b.Depth()-l.Depth, 6))
		for _, in := range a.inputsOf(info) {
			add(in.v, trips*int64(in.cost))
		}
	}
	return own, fixed
}

// claim records the state at the header b as the one to come back to.
func (a *allocator) claim(b *mach.Block, fixed regSet) {
	l := &a.loops[b.Loop.Index]
	l.claimed = fixed
	for r := range a.used.all {
		v := a.holds[r]
		l.claimed.add(r)
		a.values[v].prefers = r
		if a.isInvariant(&a.values[v], b.Loop) {
			a.values[v].resident |= depthBit(b.Loop)
		}
	}
	for i, p := range b.Params {
		a.values[p].prefers = a.values[p].at
		if r := a.values[p].at; r != mach.NoPReg {
			l.claimedFrom[r] = a.values[b.Preds[len(b.Preds)-1].Args[i]].def
		}
	}
}

// storeBeforeLoop tries to have v stored on entry to the outermost loop around l
// that it is an invariant of, rather than in block b. It does so by declaring v
// clean at that header.
func (a *allocator) storeBeforeLoop(v mach.Reg, b *mach.Block, l *mach.Loop) bool {
	if b.Cold || !a.isInvariant(&a.values[v], l) {
		return false
	}
	for a.isInvariant(&a.values[v], l.Parent) {
		l = l.Parent
	}
	entry := a.blocks[l.First].entry
	for i := range entry {
		if entry[i].v == v {
			entry[i].dirty = false
		}
	}
	return true
}

// shareSlots lets the next value of each parameter of l use the parameter's spill slot. A parameter
// that lives in memory then needs no copy on the back edge. The backward walk undoes that wherever it
// finds the two live together.
func (a *allocator) shareSlots(l *mach.Loop) {
	header := a.f.Blocks[l.First]
	latch := header.Preds[len(header.Preds)-1]
	for i, p := range header.Params {
		v := latch.Args[i]
		s, fits := &a.values[v], a.f.Values[v].Size == a.f.Values[p].Size
		if fits && s.slot == v && s.def > a.values[p].def && a.blocks[a.blockAt(s.def).Index].start != s.def {
			s.slot, a.sharers = p, append(a.sharers, v)
		}
	}
}
