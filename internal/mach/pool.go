package mach

import (
	"bytes"
	"hash/maphash"
	"math/bits"

	"github.com/weftsimd/weft/internal/reuse"
)

// A Pool holds read-only data, each distinct entry once. The zero Pool is empty.
type Pool struct {
	heap    *reuse.Heap
	entries []entry
	data    []byte
	ids     []int32 // a hash table, at most half full, of one more than each entry's ID
}

type entry struct {
	start, end int32 // in the data
	hash       uint32
}

// fewEntries is the least that a full pool grows by.
const fewEntries = 16

var poolSeed = maphash.MakeSeed()

// Len bounds the IDs of the entries.
func (p *Pool) Len() int { return len(p.entries) }

// Entry returns the bytes of an entry, which the caller must not change.
func (p *Pool) Entry(id int32) []byte {
	e := &p.entries[id]
	return p.data[e.start:e.end:e.end]
}

// Reserve makes room for that many more entries, with that many bytes in all.
func (p *Pool) Reserve(entries, size int) {
	p.entries, p.data = reuse.Grow(p.heap, p.entries, entries), reuse.Grow(p.heap, p.data, size)
	if 2*cap(p.entries) <= len(p.ids) {
		return
	}
	old := p.ids
	p.ids = reuse.Zeros[int32](p.heap, 2<<bits.Len(uint(cap(p.entries))))
	for _, id := range old {
		if id != 0 {
			*p.find(p.Entry(id-1), p.entries[id-1].hash) = id
		}
	}
}

// Add returns the operand that reads data.
func (p *Pool) Add(data []byte) Operand {
	if len(p.entries) == cap(p.entries) {
		p.Reserve(fewEntries, len(data))
	}
	hash := uint32(maphash.Bytes(poolSeed, data))
	id := p.find(data, hash)
	if *id == 0 {
		*id = p.add(data, hash) + 1
	}
	return Operand{Kind: PoolEntry, ID: *id - 1}
}

// addUnshared returns a new entry of that many zeros, which Add will never find.
func (p *Pool) addUnshared(size int) Operand {
	p.Reserve(1, size)
	return Operand{Kind: PoolEntry, ID: p.add(make([]byte, size), 0)}
}

func (p *Pool) add(data []byte, hash uint32) (id int32) {
	start := len(p.data)
	if start+len(data) > cap(p.data) {
		p.Reserve(0, len(data))
	}
	p.data = append(p.data, data...)
	p.entries = append(p.entries, entry{int32(start), int32(len(p.data)), hash})
	return int32(len(p.entries) - 1)
}

// find returns the place in the table that has data, or else the empty one where it belongs.
func (p *Pool) find(data []byte, hash uint32) *int32 {
	for i := hash; ; i++ {
		id := &p.ids[i&uint32(len(p.ids)-1)]
		if *id == 0 || p.entries[*id-1].hash == hash && bytes.Equal(p.Entry(*id-1), data) {
			return id
		}
	}
}
