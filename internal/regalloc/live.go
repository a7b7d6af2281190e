package regalloc

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
)

// liveness numbers the values that cross the edge of a block, leaving out those
// with a home. It does so in the order of definition, so the values defined before
// a block or a loop are a prefix.
type liveness struct {
	globals []key
	kinds   []wordKinds // by word
	// The set in hand, and which of its words are not zero. During a walk it is what is live out of the block.
	dense   []uint64
	touched []int32
	words   reuse.Stock[word]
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

// keep returns the first n bits of the set in hand.
func (l *liveness) keep(n int32) (set liveSet) {
	if len(l.touched) > 1 {
		slices.Sort(l.touched)
	}
	set = l.words.Take(len(l.touched))[:0]
	for _, i := range l.touched {
		if kept := (word{i, l.dense[i]}).below(n); kept != 0 {
			set = append(set, word{i, kept})
		}
	}
	return set
}

// count returns how many values of each class are among the first n bits of set.
func (l *liveness) count(set liveSet, n int32) (counts pressure) {
	for _, w := range set {
		for c, class := range l.kinds[w.index].class {
			counts[c] += int32(bits.OnesCount64(w.below(n) & class))
		}
	}
	return counts
}

func (a *allocator) isLiveIn(b *mach.Block, s *value) bool {
	g, set := s.global, a.blocks[b.Index].live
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

func (l *liveness) isLiveOut(s *value) bool {
	return s.global >= 0 && l.dense[s.global>>6]>>(s.global&63)&1 != 0
}

// gatherLiveIn takes in hand what is live into any of blocks.
func (a *allocator) gatherLiveIn(blocks []*mach.Block) {
	for _, i := range a.touched {
		a.dense[i] = 0
	}
	a.touched = a.touched[:0]
	for _, b := range blocks {
		a.includeLiveIn(b)
	}
}

func (a *allocator) includeLiveIn(b *mach.Block) {
	for _, w := range a.blocks[b.Index].live {
		a.include(w)
	}
}

func (l *liveness) countLiveOut() (counts pressure) {
	for _, i := range l.touched {
		for c, class := range l.kinds[i].class {
			counts[c] += int32(bits.OnesCount64(l.dense[i] & class))
		}
	}
	return counts
}

func (a *allocator) eachPointerIn(b *mach.Block, visit func(mach.Reg)) {
	for _, w := range a.blocks[b.Index].live {
		for set := w.bits & a.kinds[w.index].rooted; set != 0; set &= set - 1 {
			visit(a.globals[int(w.index)*64+bits.TrailingZeros64(set)].value())
		}
	}
}

// findLiveness needs no fixed point: one backward pass is right but for back
// edges, and what is live into a header is live wherever the loop can go round.
func (a *allocator) findLiveness() {
	words := (len(a.globals) + 63) / 64
	h := a.f.Heap
	a.kinds, a.dense, a.touched = reuse.Zeros[wordKinds](h, words), reuse.Zeros[uint64](h, words), reuse.Room[int32](h, words)
	slices.Sort(a.globals)
	for g, k := range a.globals {
		s := &a.values[k.value()]
		s.global = int32(g)
		a.kinds[g>>6].class[s.class] |= 1 << (g & 63)
		if a.f.Values[k.value()].Root != 0 {
			a.kinds[g>>6].rooted |= 1 << (g & 63)
		}
	}
	before := int32(len(a.globals))
	for _, b := range slices.Backward(a.f.Blocks) {
		info := &a.blocks[b.Index]
		for before > 0 && a.globals[before-1].pos() >= info.start {
			before--
		}
		a.gatherLiveIn(b.Succs)
		for _, in := range a.inputsOf(info) {
			if g := a.values[in.v].global; g >= 0 {
				a.include(word{g >> 6, 1 << (g & 63)})
			}
		}
		info.earlier, info.live = before, a.keep(before)
	}
	for _, l := range a.f.Loops {
		for _, b := range slices.Backward(a.f.Blocks[l.First : l.Last+1]) {
			a.gatherLiveIn(b.Succs)
			a.includeLiveIn(b)
			a.blocks[b.Index].live = a.keep(a.blocks[b.Index].earlier)
		}
	}
}
