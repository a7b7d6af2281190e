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
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
)

// MinRegs is the fewest registers per class that Allocate can work with.
const MinRegs = 3

// Stats counts the traffic to spill slots, leaving out what yields need.
type Stats struct {
	Spills     int // stores
	Reloads    int // loads, also as memory operands
	LoopSpills int // the stores that are on the hot path of a loop
}

var spareAllocators reuse.Pool[allocator]

// Allocate assigns registers to the finished function f, in place.
func Allocate(f *mach.Func, m *mach.Machine) Stats {
	a := spareAllocators.Get()
	defer spareAllocators.Put(a)
	a.reset(f, m)
	a.analyze()
	for _, b := range f.Blocks {
		a.allocateBlock(b)
	}
	a.restore(nil)
	reuse.Give(f.Heap, a.uses)
	// Backward, since an edge in a loop can hand a store to the loop's entry.
	for _, b := range slices.Backward(f.Blocks) {
		if len(b.Succs) == 1 {
			a.resolveJump(b)
		}
	}
	a.assignSlots()
	reuse.Give(f.Heap, a.values)
	return a.stats
}

// reset prepares a for f. The lists whose lengths cannot be told yet get room for the usual.
func (a *allocator) reset(f *mach.Func, m *mach.Machine) {
	const few = 32
	h, n := f.Heap, len(f.Values)
	*a = allocator{
		f: f, m: m, values: reuse.Take[value](h, n+scratchSlots)[:n], inputs: reuse.Room[input](h, n/2),
		blocks: reuse.Zeroed(a.blocks, len(f.Blocks)), loops: reuse.Zeros[loop](h, len(f.Loops)),
		moves: reuse.Room[mach.Move](h, few+n/8), pointers: reuse.Room[mach.Reg](h, few),
		candidates: reuse.Room[mach.Reg](h, few+n/8), folded: reuse.Emptied(a.folded, n/8),
	}
	a.globals, a.spilled, a.sharers = reuse.Room[key](h, few+n/8), reuse.Room[mach.Reg](h, few+n/8), reuse.Room[mach.Reg](h, few)
	a.parallelMove.moves, a.saved.Heap, a.words.Heap = reuse.Room[mach.Move](h, few), h, h
}

type allocator struct {
	f      *mach.Func
	m      *mach.Machine
	values []value // by virtual register
	blocks []block // by block index
	loops  []loop  // by loop index
	inputs []input
	uses   []use // for each read in the function, in order, the next one of the same value
	stats  Stats
	liveness
	slots

	// The place of the walk.
	block              *mach.Block
	loop               *loop
	pos, start, end    int32 // the last two are the block's
	loopStart, loopEnd int32
	passed             int32 // how many of the uses are before it
	aside              bool  // the block is cold, or on a way out of a loop
	live, peak         pressure

	// The state there.
	holds    [math.MaxUint8 + 1]mach.Reg
	used     regSet
	locked   regSet     // registers that the current instruction depends on
	pointers []mach.Reg // rooted values defined so far in this block
	moves    []mach.Move
	reads    reads

	saved        reuse.Stock[binding]
	candidates   []mach.Reg
	folded       []*mach.Operand // the operands that read a spill slot
	parallelMove parallelMove
}

// A value is what the allocator knows about a virtual register.
type value struct {
	def          int32    // the position of the definition; -1 with a home
	next         use      // the first after the walk's position
	last         int32    // the position of the last use, or 0
	global       int32    // its bit in the live sets, or -1 if it stays within a block
	scratch      int32    // zero between the steps that use it
	flowsTo      mach.Reg // the block parameter that it would like to share a register with
	slot         mach.Reg // the value that names its spill slot: itself, or a loop parameter
	resident     uint16   // a bit per loop depth: in a register at that loop's header
	class        mach.Class
	at, prefers  mach.PReg
	wanted       mach.PReg // where the jump being resolved must leave it
	dirty        bool      // if it is in a register: its slot is still unwritten
	spilled, hot bool      // its slot is used; flowsTo comes from a back edge
}

type block struct {
	start, end           int32   // the positions of the parameters and of the ending
	firstInput, endInput int32   // a range of allocator.inputs
	live                 liveSet // on entry
	earlier              int32   // how many live bits belong to the blocks before
	peak                 pressure
	fixed                regSet    // registers that its instructions demand
	entry, exit          []binding // if a jump leads to it; if it has a successor
}

// noLoop stands in for the loop of a block that is in none.
var noLoop loop

// moveTo puts the walk at the start of b.
func (a *allocator) moveTo(b *mach.Block) {
	info := &a.blocks[b.Index]
	a.block, a.pos, a.start, a.end, a.aside = b, info.start, info.start, info.end, b.Cold || b.Leaves
	a.loop, a.loopStart, a.loopEnd = &noLoop, math.MinInt32, never
	if l := b.Loop; l != nil {
		a.loop, a.loopStart, a.loopEnd = &a.loops[l.Index], a.blocks[l.First].start, a.blocks[l.Last].end
	}
	a.gatherLiveIn(b.Succs)
}

func (a *allocator) allocateBlock(b *mach.Block) {
	a.enter(b)
	for i := range b.Insts {
		a.pos++
		if in := &b.Insts[i]; in.Op == mach.Poll {
			a.recordYield(&a.f.Yields[in.Args[0].Disp])
		} else {
			a.allocateInst(in)
		}
	}
	b.Moves = a.keepMoves(0)
	if len(b.Succs) > 0 {
		a.blocks[b.Index].exit = a.snapshot()
	}
	if len(b.Succs) == 1 {
		a.advise(b)
	} else {
		// A way round an arm moves nothing if the arm leaves its results where the old values are.
		for _, next := range b.Succs {
			if len(next.Insts) == 0 && len(next.Succs) == 1 {
				a.advise(next)
			}
		}
	}
	for _, arg := range b.Args {
		a.pass(&a.values[arg])
	}
}

// advise tells the later jumps to a join where to put their arguments: in the registers that the jump
// from b leaves free, unless an earlier one has spoken.
func (a *allocator) advise(b *mach.Block) {
	for i, v := range b.Args {
		arg, p := &a.values[v], &a.values[b.Succs[0].Params[i]]
		if a.hint(p) == mach.NoPReg && !b.Cold && arg.def >= 0 && !a.isLiveIn(b.Succs[0], arg) {
			p.prefers = arg.at
		}
	}
}

// recordYield notes what a poll must preserve. Registers are saved in their
// values' own slots, so every live pointer ends up in one.
func (a *allocator) recordYield(y *mach.Yield) {
	start := len(a.moves)
	for r := range a.used.all {
		v := a.holds[r]
		a.moves = append(a.moves, mach.Move{Value: v, To: r.Place(), From: a.inMemory(v)})
	}
	y.Restore = a.keepMoves(start)
	note := func(v mach.Reg) {
		if a.isLive(&a.values[v]) {
			a.moves = append(a.moves, mach.Move{Value: v, From: a.inMemory(v)})
		}
	}
	a.eachPointerIn(a.block, note)
	for _, v := range a.pointers {
		note(v)
	}
	y.Pointers = a.keepMoves(start)
}

// keepMoves hands over the moves from start on.
func (a *allocator) keepMoves(start int) []mach.Move {
	kept := a.f.KeepMoves(a.moves[start:])
	a.moves = a.moves[:start]
	return kept
}
