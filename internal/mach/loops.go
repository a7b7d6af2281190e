package mach

// A Loop is a range of blocks, from its header to the last that jumps back to it
// or belongs to a loop inside it.
type Loop struct {
	Parent      *Loop
	First, Last int32 // indexes into Func.Blocks
	Index       int32 // the place in Func.Loops
	Depth       int32 // 1 for an outermost loop
	Innermost   bool  // any loops inside it are cold
}

// Contains reports whether b is in the range of l.
func (l *Loop) Contains(b *Block) bool { return l.First <= b.Index && b.Index <= l.Last }

// IsHeader reports whether b is the header of a loop.
func (b *Block) IsHeader() bool { return b.Loop != nil && b.Loop.First == b.Index }

// Depth returns the number of loops around b.
func (b *Block) Depth() int32 {
	if b.Loop == nil {
		return 0
	}
	return b.Loop.Depth
}

func (f *Func) findLoops() {
	var open *Loop
	for _, b := range f.Blocks {
		for open != nil && open.Last < b.Index {
			open = open.Parent
		}
		// Predecessors are recorded in order, so the last one tells a header.
		if n := len(b.Preds); n > 0 && b.Preds[n-1].Index >= b.Index {
			l := &Loop{Parent: open, First: b.Index, Last: b.Preds[n-1].Index, Index: int32(len(f.Loops)), Depth: 1, Innermost: true}
			for outer := open; outer != nil; outer = outer.Parent {
				outer.Last, outer.Innermost = max(outer.Last, l.Last), outer.Innermost && b.Cold
				l.Depth++
			}
			f.Loops, open = append(f.Loops, l), l
		}
		b.Loop = open
	}
	for i := len(f.Blocks) - 1; i >= 0; i-- {
		b := f.Blocks[i]
		b.Leaves = b.Loop != nil
		for _, s := range b.Succs {
			if b.Loop != nil && b.Loop.Contains(s) && !s.Leaves {
				b.Leaves = false
			}
		}
	}
}
