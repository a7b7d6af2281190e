package regalloc

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// liveness numbers the values that cross the edge of a block, leaving out those
// with a home. It does so in the order of definition, so the values defined before
// a block or a loop are a prefix.
type liveness struct {
	globals []mach.Reg
	kinds   []wordKinds // by word
	// The set being built, and which of its words are not zero.
	dense   []uint64
	touched []int32
	arena   []word
}

// A liveSet is the words of a bit set that are not zero, in order. So its cost
// follows what is live, not the size of the function.
type liveSet []word

type word struct {
	index int32
	bits  uint64
}

// wordKinds says which of 64 values are of each class, and which have a root.
type wordKinds struct {
	class  [mach.NumClasses]uint64
	rooted uint64
}

// below returns the bits of w that are among the first n of the set.
func (w word) below(n int32) uint64 {
	return w.bits & (1<<min(max(n-64*w.index, 0), 64) - 1)
}

func (l *liveness) include(w word) {
	if l.dense[w.index] == 0 {
		l.touched = append(l.touched, w.index)
	}
	l.dense[w.index] |= w.bits
}

// finish returns the first n bits of the set being built, and empties it.
func (l *liveness) finish(n int32) liveSet {
	start := len(l.arena)
	slices.Sort(l.touched)
	for _, i := range l.touched {
		if kept := (word{i, l.dense[i]}).below(n); kept != 0 {
			l.arena = append(l.arena, word{i, kept})
		}
		l.dense[i] = 0
	}
	l.touched = l.touched[:0]
	return l.arena[start:]
}

// count returns how many values of each class are among the first n bits of set.
func (l *liveness) count(set liveSet, n int32) (counts [mach.NumClasses]int32) {
	for _, w := range set {
		for c, class := range l.kinds[w.index].class {
			counts[c] += int32(bits.OnesCount64(w.below(n) & class))
		}
	}
	return counts
}

func (a *allocator) liveIn(b *mach.Block, v mach.Reg) bool {
	g, set := a.values[v].global, a.blocks[b.Index].live
	if g < 0 {
		return false
	}
	for len(set) > 1 {
		if half := len(set) / 2; set[half].index <= g>>6 {
			set = set[half:]
		} else {
			set = set[:half]
		}
	}
	return len(set) == 1 && set[0].index == g>>6 && set[0].bits>>(g&63)&1 != 0
}

func (a *allocator) liveOut(b *mach.Block, v mach.Reg) bool {
	for _, s := range b.Succs {
		if a.liveIn(s, v) {
			return true
		}
	}
	return false
}

func (a *allocator) includeLiveIn(blocks ...*mach.Block) {
	for _, b := range blocks {
		for _, w := range a.blocks[b.Index].live {
			a.include(w)
		}
	}
}

func (a *allocator) countLiveOut(b *mach.Block) [mach.NumClasses]int32 {
	all := int32(len(a.globals))
	a.includeLiveIn(b.Succs...)
	return a.count(a.finish(all), all)
}

func (a *allocator) eachPointerIn(b *mach.Block, visit func(mach.Reg)) {
	for _, w := range a.blocks[b.Index].live {
		for set := w.bits & a.kinds[w.index].rooted; set != 0; set &= set - 1 {
			visit(a.globals[int(w.index)*64+bits.TrailingZeros64(set)])
		}
	}
}

// findLiveness needs no fixed point: one backward pass is right but for back
// edges, and what is live into a header is live wherever the loop can go round.
func (a *allocator) findLiveness() {
	words := (len(a.globals) + 63) / 64
	a.kinds, a.dense, a.arena = make([]wordKinds, words), make([]uint64, words), make([]word, 0, 4*len(a.blocks))
	for g, v := range a.globals {
		a.kinds[g>>6].class[a.f.Values[v].Class] |= 1 << (g & 63)
		if a.f.Values[v].Root != 0 {
			a.kinds[g>>6].rooted |= 1 << (g & 63)
		}
	}
	visit := func(v mach.Reg, _ mach.Role) {
		if g := a.values[v].global; g >= 0 {
			a.include(word{g >> 6, 1 << (g & 63)})
		}
	}
	before := int32(len(a.globals))
	for _, b := range slices.Backward(a.f.Blocks) {
		info := &a.blocks[b.Index]
		for before > 0 && a.values[a.globals[before-1]].def >= info.start {
			before--
		}
		for i := range b.Insts {
			eachReg(a.m, &b.Insts[i], visit)
		}
		for _, v := range b.Args {
			visit(v, 0)
		}
		a.includeLiveIn(b.Succs...)
		info.earlier, info.live = before, a.finish(before)
	}
	for _, l := range a.f.Loops {
		for _, b := range slices.Backward(a.f.Blocks[l.First : l.Last+1]) {
			a.includeLiveIn(b)
			a.includeLiveIn(b.Succs...)
			a.blocks[b.Index].live = a.finish(a.blocks[b.Index].earlier)
		}
	}
}
