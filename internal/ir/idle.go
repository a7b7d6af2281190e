package ir

import "github.com/weftsimd/weft/internal/reuse"

// Idle returns a heap with the memory that the passes have finished with: that of discarded functions,
// of the last builder and of tables. No copy of a function can have it until the heap is closed, and no
// Table may be made for f meanwhile.
func (f *Func) Idle() *reuse.Heap {
	// Passes copy back and forth, so two functions at most are spare.
	spare, w, s := [...]*storage{storages.Get(), storages.Get()}, workspaces.Get(), f.Pool.scratch
	borrowed := s == nil
	if borrowed {
		s = scratches.Get()
		s.chunk, s.used = 0, 0
	}
	h := reuse.NewHeap(func() {
		storages.Put(spare[0]) // a pool hands out first what it got first, and the other may be new
		storages.Put(spare[1])
		if workspaces.Put(w); borrowed {
			scratches.Put(s)
		}
	})
	for _, old := range spare {
		reuse.Give(h, old.instrs)
		reuse.Give(h, old.ranges)
	}
	reuse.Give(h, w.shared.users)
	reuse.Give(h, w.shared.slots)
	for i, chunk := range s.chunks[s.chunk:] {
		reuse.Give(h, chunk[choose(i == 0, s.used, 0):])
	}
	return h
}

// Consumed is Reorderable for a pass that will not look at f again. Between Recycle and its stop nobody
// else will either, so no copy is needed.
func (f *Func) Consumed() *Func {
	if s := f.Pool.scratch; s != nil && f.storage != s.kept {
		return f
	}
	return f.Reorderable()
}
