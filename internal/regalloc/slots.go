package regalloc

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
)

// A key is a value with a position, by which it sorts.
type key int64

func keyOf(pos int32, v mach.Reg) key { return key(pos)<<32 | key(v) }
func (k key) pos() int32              { return int32(k >> 32) }
func (k key) value() mach.Reg         { return mach.Reg(k) }

// slots holds what packing the spill slots needs.
type slots struct {
	spilled      []mach.Reg // the values that name a slot in use
	sharers      []mach.Reg // those that may use another's
	starts, ends []key      // the positions outside which each is not touched
}

// assignSlots gives each spill slot an offset, reusing those of its size whose lifetimes are over.
func (a *allocator) assignSlots() {
	a.findLifetimes()
	sizeClass := func(v mach.Reg) int { return bits.Len8(max(a.f.Values[v].Size, 8) - 1) }
	offsets, ends := reuse.Take[int32](a.f.Heap, len(a.f.Values)), a.ends
	var vacant [8]mach.Reg // by the logarithm of the size: the latest slot that is over. Its scratch is the one before.
	for _, start := range a.starts {
		for ; ends[0].pos() < start.pos(); ends = ends[1:] {
			v := ends[0].value()
			k := sizeClass(v)
			vacant[k], a.values[v].scratch = v, int32(vacant[k])
		}
		k := sizeClass(start.value())
		if over := vacant[k]; over != 0 {
			offsets[start.value()], vacant[k] = offsets[over], mach.Reg(a.values[over].scratch)
		} else {
			offsets[start.value()] = int32(a.f.NewLocal(1<<k, 1<<k).Disp)
		}
	}
	a.f.Spills = offsets
	for _, o := range a.folded {
		o.Disp = int64(offsets[o.ID])
	}
}

func (a *allocator) findLifetimes() {
	for _, v := range a.sharers {
		if s := &a.values[v]; s.slot != v {
			slot := &a.values[s.slot]
			slot.scratch = max(slot.scratch, a.lastNeed(s))
		}
	}
	a.starts, a.ends = reuse.Room[key](a.f.Heap, len(a.spilled)), reuse.Room[key](a.f.Heap, len(a.spilled))
	for _, v := range a.spilled {
		s := &a.values[v]
		start, end := s.def, max(s.scratch, a.lastNeed(s))
		// A parameter's slot is written by each jump to its block.
		if b := a.blockAt(s.def); a.blocks[b.Index].start == s.def && len(b.Preds) > 0 {
			start = min(start, a.blocks[b.Preds[0].Index].end)
			end = max(end, a.blocks[b.Preds[len(b.Preds)-1].Index].end)
		}
		a.starts, a.ends = append(a.starts, keyOf(start, v)), append(a.ends, keyOf(end, v))
	}
	slices.Sort(a.starts)
	slices.Sort(a.ends)
}

// lastNeed returns the position after which a value is never read.
func (a *allocator) lastNeed(s *value) int32 {
	last := max(s.last, s.def)
	for l := a.blockAt(last).Loop; a.isInvariant(s, l); l = l.Parent {
		last = a.blocks[l.Last].end
	}
	return last
}

// blockAt returns the last block that starts at or before pos.
func (a *allocator) blockAt(pos int32) *mach.Block {
	first := 0
	for n := len(a.blocks); n > 1; n -= n / 2 {
		if a.blocks[first+n/2].start <= pos {
			first += n / 2
		}
	}
	return a.f.Blocks[first]
}
