// Package regalloc gives physical registers to a machine function.
//
// It walks the blocks once, in order, knowing what each register holds. One rule
// makes that state small: a live value that is in no register is in its spill
// slot, or at its home if it is a constant or an argument. So the state is a
// value per register and a "dirty" bit, set while the slot is still unwritten.
//
// When registers run out, the value whose next use is farthest gives way. Uses
// after the current loop or on a cold path count as far, and a dirty value is
// stored where it is evicted, so neither later code nor a cold path puts a store
// in a hot loop. The store of a loop invariant moves up to the loop's entry.
//
// A loop is settled at its header (see loop.go): its own values get the registers
// they need, and what is left goes to the invariants it uses most. The others are
// read from memory, as operands where the instruction has such a form.
//
// A block with several predecessors starts from the state of its hottest one.
// After the walk, each jump gets the parallel move that turns the state before it
// into the state after it (moves.go); hints make most of those empty. Last, spill
// slots are packed into the frame (slots.go).
//
// Check verifies the outcome without sharing any of this reasoning.
package regalloc

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/mach"
)

// MinRegs is the fewest registers per class that Allocate can work with.
const MinRegs = 3

// Stats counts the traffic to spill slots, leaving out what yields need.
type Stats struct {
	Spills     int // stores
	Reloads    int // loads, also as memory operands
	LoopSpills int // the stores that are on the hot path of a loop
}

// Allocate assigns registers to the finished function f, in place.
func Allocate(f *mach.Func, m *mach.Machine) Stats {
	a := &allocator{f: f, m: m}
	size := a.analyze()
	a.out = make([]mach.Inst, 0, size+size/4+8)
	a.saved = make([]binding, 0, 16*len(f.Blocks))
	for _, b := range f.Blocks {
		a.allocateBlock(b)
	}
	// Backward, since an edge in a loop can hand a store to the loop's entry.
	for i := len(f.Blocks) - 1; i >= 0; i-- {
		if b := f.Blocks[i]; len(b.Succs) == 1 {
			a.resolveJump(b)
		}
	}
	return a.assignSlots()
}

type allocator struct {
	f      *mach.Func
	m      *mach.Machine
	values []value // by virtual register
	blocks []block // by block index
	loops  []loop  // by loop index
	uses   []use
	liveness

	// The place of the walk, and the state there.
	block        *mach.Block
	pos          int32
	holds        [mach.NumPRegs]mach.Reg
	used, dirty  regSet
	locked       regSet     // registers that the current instruction depends on
	pointers     []mach.Reg // rooted values defined so far in this block
	out          []mach.Inst
	saved        []binding // the arena of the blocks' states
	candidates   []mach.Reg
	parallelMove parallelMove
}

// A value is what the allocator knows about a virtual register.
type value struct {
	def          int32    // the position of the definition; -1 with a home
	next, end    int32    // its uses that the walk has not passed, as a range of allocator.uses
	global       int32    // its bit in the live sets, or -1 if it stays within a block
	weight       int32    // scratch: its worth to the loop or the join being entered
	resident     uint32   // a bit per loop depth: in a register at that loop's header
	flowsTo      mach.Reg // the block parameter that it would like to share a register with
	slot         mach.Reg // the value that names its spill slot: itself, or a loop parameter
	at, prefers  mach.PReg
	spilled, hot bool // its slot is used; flowsTo comes from a back edge
}

type block struct {
	start, end  int32   // the positions of the parameters and of the ending
	live        liveSet // on entry
	earlier     int32   // how many live bits belong to the blocks before
	peak        [mach.NumClasses]int32
	fixed       regSet // registers that its instructions demand
	entry, exit []binding
}

// A binding is a value in a register.
type binding struct {
	v     mach.Reg
	at    mach.PReg
	dirty bool
}

type regSet [mach.NumClasses]uint32

func (s *regSet) add(r mach.PReg)      { s[r.Class()] |= 1 << r.Num() }
func (s *regSet) remove(r mach.PReg)   { s[r.Class()] &^= 1 << r.Num() }
func (s *regSet) has(r mach.PReg) bool { return r != mach.NoPReg && s[r.Class()]>>r.Num()&1 != 0 }

func (s *regSet) count() (n int) {
	for _, set := range s {
		n += bits.OnesCount32(set)
	}
	return n
}

// all yields the registers of a copy of s.
func (s regSet) all(yield func(mach.PReg) bool) {
	for c, set := range s {
		for ; set != 0; set &= set - 1 {
			if !yield(lowest(mach.Class(c), set)) {
				return
			}
		}
	}
}

func lowest(c mach.Class, set uint32) mach.PReg { return mach.Phys(c, bits.TrailingZeros32(set)) }

func (a *allocator) allocateBlock(b *mach.Block) {
	info := &a.blocks[b.Index]
	a.enter(b)
	info.entry = a.snapshot()
	start := len(a.out)
	for i := range b.Insts {
		a.pos++
		in := &b.Insts[i]
		a.f.Pos = in.Pos
		if in.Op == mach.Poll {
			a.recordYield(&a.f.Yields[in.Args[0].Disp])
		} else if in.Op >= mach.FirstOp {
			a.allocateInst(in)
		}
		a.out = append(a.out, *in)
	}
	b.Insts = a.out[start:len(a.out):len(a.out)]
	info.exit = a.snapshot()
	// The first jump to a join tells the later ones where to put their arguments.
	for i, arg := range b.Args {
		if p := b.Succs[0].Params[i]; a.hint(p) == mach.NoPReg && !b.Cold {
			a.values[p].prefers = a.values[arg].at
		}
	}
}

func (a *allocator) snapshot() []binding {
	start := len(a.saved)
	for r := range a.used.all {
		a.saved = append(a.saved, binding{a.holds[r], r, a.dirty.has(r)})
	}
	return a.saved[start:]
}

// restore makes state the current one.
func (a *allocator) restore(state []binding) {
	for r := range a.used.all {
		a.release(r)
	}
	for _, s := range state {
		a.bind(s.v, s.at, s.dirty)
	}
}

func (a *allocator) bind(v mach.Reg, r mach.PReg, dirty bool) {
	a.holds[r], a.values[v].at = v, r
	a.used.add(r)
	if dirty {
		a.dirty.add(r)
	}
}

// release forgets what r holds, if anything.
func (a *allocator) release(r mach.PReg) {
	a.values[a.holds[r]].at, a.holds[r] = mach.NoPReg, 0
	a.used.remove(r)
	a.dirty.remove(r)
}

// evict empties r, storing its value if that would otherwise be lost.
func (a *allocator) evict(r mach.PReg) {
	if v := a.holds[r]; a.dirty.has(r) && !a.storeBeforeLoop(v, a.block, a.block.Loop) {
		a.move(a.slotOf(v), inReg(v, r))
	}
	a.release(r)
}

// hint returns the register in which v would save a move, or NoPReg.
func (a *allocator) hint(v mach.Reg) mach.PReg {
	const maxJoins = 6 // how many joins ahead to look
	for i := 0; v != 0 && i < maxJoins; i++ {
		if r := a.values[v].prefers; r != mach.NoPReg {
			return r
		}
		v = a.values[v].flowsTo
	}
	return mach.NoPReg
}

// freeReg returns the best empty, unlocked register for v, or NoPReg.
func (a *allocator) freeReg(v mach.Reg) mach.PReg {
	c := a.f.Values[v].Class
	free := a.m.Regs[c] &^ a.used[c] &^ a.locked[c]
	if free == 0 {
		return mach.NoPReg
	}
	if r := a.hint(v); r != mach.NoPReg && free>>r.Num()&1 != 0 {
		return r
	}
	if a.block.Loop == nil {
		return lowest(c, free)
	}
	// Keep out of the registers that the back edge wants filled, or else take the
	// one that is wanted last.
	l := &a.loops[a.block.Loop.Index]
	if spare := free &^ l.claimed[c]; spare != 0 {
		return lowest(c, spare)
	}
	best := lowest(c, free)
	for ; free != 0; free &= free - 1 {
		if r := lowest(c, free); l.claimedFrom[r] > l.claimedFrom[best] {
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
		if d := a.evictionScore(r); d > farthest {
			best, farthest = r, d
		}
	}
	return best
}

// evictionScore is the distance to the next use of r's value, doubled if
// evicting it needs no store.
func (a *allocator) evictionScore(r mach.PReg) int64 {
	v := a.holds[r]
	d := a.distance(v)
	if d < far && (!a.dirty.has(r) || a.isInvariant(v, a.block.Loop)) {
		return min(2*d, far-1)
	}
	return d
}

// takeReg returns an empty, unlocked register for v, evicting a value if it must.
func (a *allocator) takeReg(v mach.Reg) mach.PReg {
	r := a.freeReg(v)
	if r == mach.NoPReg {
		if r = a.victim(a.f.Values[v].Class); r == mach.NoPReg {
			panic("regalloc: an instruction needs more registers than there are")
		}
		a.evict(r)
	}
	return r
}

func inReg(v mach.Reg, r mach.PReg) mach.Operand {
	return mach.Operand{Kind: mach.Register, Reg: v, At: r}
}

// slotOf returns the operand for v in memory: its home, or else its spill slot.
// Until assignSlots runs, a slot is known by the ID of the value that names it.
func (a *allocator) slotOf(v mach.Reg) mach.Operand {
	if o := a.f.Values[v].Home; o.Kind != mach.None {
		o.Reg = v
		return o
	}
	slot := a.values[v].slot
	a.values[slot].spilled = true
	return mach.Operand{Kind: mach.Spill, Reg: v, ID: int32(slot)}
}

// locate returns the cheapest place to read v from.
func (a *allocator) locate(v mach.Reg) mach.Operand {
	if r := a.values[v].at; r != mach.NoPReg {
		return inReg(v, r)
	}
	return a.slotOf(v)
}

func (a *allocator) move(dst, src mach.Operand) {
	a.out = append(a.out, a.newMove(dst, src))
}

func (a *allocator) newMove(dst, src mach.Operand) mach.Inst {
	return a.f.NewInst(mach.Move, int(a.f.Values[src.Reg].Size), dst, src)
}

// recordYield notes what a poll must preserve. Registers are saved in their
// values' own slots, so every live pointer ends up in one.
func (a *allocator) recordYield(y *mach.Yield) {
	n := a.used.count()
	moves := make([]mach.Inst, 2*n)
	y.Save, y.Restore = moves[:0:n], moves[n:n]
	for r := range a.used.all {
		v := a.holds[r]
		if !a.f.Values[v].HasHome() {
			y.Save = append(y.Save, a.newMove(a.slotOf(v), inReg(v, r)))
		}
		y.Restore = append(y.Restore, a.newMove(inReg(v, r), a.slotOf(v)))
	}
	note := func(v mach.Reg) {
		if a.isLive(v) {
			y.Pointers = append(y.Pointers, a.slotOf(v))
		}
	}
	a.eachPointerIn(a.block, note)
	for _, v := range a.pointers {
		note(v)
	}
}
