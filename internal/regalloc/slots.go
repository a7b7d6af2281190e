package regalloc

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// A lifetime is a range of positions outside which a spill slot is not touched.
type lifetime struct {
	slot       mach.Reg
	start, end int32
}

// assignSlots packs the spill slots into the frame, and counts their traffic.
func (a *allocator) assignSlots() (stats Stats) {
	lives := a.lifetimes()
	if len(lives) == 0 {
		return stats
	}
	offsets := a.pack(lives)
	place := func(o *mach.Operand) bool {
		if o.Kind == mach.Spill {
			o.Disp = int64(offsets[o.ID])
		}
		return o.Kind == mach.Spill
	}
	walk := func(insts []mach.Inst) (stores, loads int) {
		for i := range insts {
			for j := range insts[i].Args {
				if spill := place(&insts[i].Args[j]); spill && j == 0 && insts[i].Op == mach.Move {
					stores++
				} else if spill {
					loads++
				}
			}
		}
		return stores, loads
	}
	for _, b := range a.f.Blocks {
		for _, insts := range [...][]mach.Inst{b.Insts, b.Moves} {
			stores, loads := walk(insts)
			stats.Spills += stores
			stats.Reloads += loads
			if b.Loop != nil && !b.Cold && !b.Leaves {
				stats.LoopSpills += stores
			}
		}
	}
	for _, y := range a.f.Yields {
		walk(y.Save)
		walk(y.Restore)
		for i := range y.Pointers {
			place(&y.Pointers[i])
		}
	}
	return stats
}

// lifetimes returns the lifetime of each slot in use.
func (a *allocator) lifetimes() []lifetime {
	var lives []lifetime
	index := make([]int32, len(a.values))
	for v := range a.f.Values {
		if v >= len(a.values) { // a scratch slot
			lives = append(lives, lifetime{mach.Reg(v), 0, never})
		} else if a.values[v].spilled {
			index[v] = int32(len(lives))
			lives = append(lives, lifetime{mach.Reg(v), a.values[v].def, a.values[v].def})
		}
	}
	for v := 1; v < len(a.values); v++ {
		if s := &a.values[v]; a.values[s.slot].spilled && s.end > a.values[v-1].end {
			life := &lives[index[s.slot]]
			last := a.uses[s.end-1].pos
			k, _ := slices.BinarySearchFunc(a.blocks, last, func(b block, pos int32) int { return int(b.end - pos) })
			for l := a.f.Blocks[k].Loop; a.isInvariant(mach.Reg(v), l); l = l.Parent {
				last = a.blocks[l.Last].end
			}
			life.end = max(life.end, last)
		}
	}
	// A parameter's slot is written by each jump to its block.
	for _, b := range a.f.Blocks {
		for _, p := range b.Params {
			if a.values[p].spilled {
				life := &lives[index[p]]
				life.start = min(life.start, a.blocks[b.Preds[0].Index].end)
				life.end = max(life.end, a.blocks[b.Preds[len(b.Preds)-1].Index].end)
			}
		}
	}
	return lives
}

// pack gives each slot an offset, reusing those of its size whose lifetimes are over.
func (a *allocator) pack(lives []lifetime) []int32 {
	byEnd := slices.Clone(lives)
	slices.SortStableFunc(lives, func(x, y lifetime) int { return cmp.Compare(x.start, y.start) })
	slices.SortStableFunc(byEnd, func(x, y lifetime) int { return cmp.Compare(x.end, y.end) })
	sizeClass := func(v mach.Reg) int { return bits.Len8(max(a.f.Values[v].Size, 8) - 1) }
	offsets := make([]int32, len(a.f.Values))
	var free [8][]int32
	for _, life := range lives {
		for ; byEnd[0].end < life.start; byEnd = byEnd[1:] {
			k := sizeClass(byEnd[0].slot)
			free[k] = append(free[k], offsets[byEnd[0].slot])
		}
		if k := sizeClass(life.slot); len(free[k]) > 0 {
			offsets[life.slot], free[k] = free[k][len(free[k])-1], free[k][:len(free[k])-1]
		} else {
			offsets[life.slot] = int32(a.f.NewLocal(1 << k).Disp)
		}
	}
	return offsets
}
