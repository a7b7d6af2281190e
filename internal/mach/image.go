package mach

import (
	"encoding/binary"
	"math/bits"

	"github.com/weftsimd/weft/internal/reuse"
)

// An Image lays out a function's machine code: its instructions, and then the constants that they use.
type Image struct {
	Labels  []int32 // addresses by ID, for the target to fill in
	Entries []int32 // those of the pool's entries, or 0
	Size    int32   // of the instructions, for the target to set, and of what Include adds
	f       *Func
}

// Reset prepares m for f, whose pool must be complete.
func (m *Image) Reset(f *Func) {
	*m = Image{Labels: reuse.Zeros[int32](f.Heap, int(f.numAllLabels())), Entries: reuse.Zeros[int32](f.Heap, f.Pool.Len()), f: f}
}

// Include gives an entry of the pool an address, unless it has one. It is aligned by its size, up to a cache line.
func (m *Image) Include(entry int32) {
	if m.Entries[entry] == 0 {
		n := len(m.f.Pool.Entry(entry))
		align := int32(1) << min(bits.Len(uint(max(n, 1)-1)), 6)
		m.Entries[entry] = (m.Size + align - 1) &^ (align - 1)
		m.Size = m.Entries[entry] + int32(n)
	}
}

// Finish appends the constants and jump tables to the instructions in code, which has room for them.
func (m *Image) Finish(code []byte) []byte {
	code = code[:m.Size]
	for id, at := range m.Entries {
		if at != 0 {
			copy(code[at:], m.f.Pool.Entry(int32(id)))
		}
	}
	for _, t := range m.f.tables {
		start := m.Entries[t.ID]
		for i, to := range t.Targets {
			binary.LittleEndian.PutUint32(code[int(start)+TableEntrySize*i:], uint32(m.Labels[to.ID]-start))
		}
	}
	return code
}
