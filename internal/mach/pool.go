package mach

import (
	"bytes"
	"hash/maphash"

	"github.com/weftsimd/weft/internal/reuse"
)

// A Pool holds read-only data, each distinct entry once. The zero Pool is empty.
type Pool struct {
	entries [][]byte
	data    reuse.Arena[byte]
	ids     []int32 // a hash table, at most half full, of one more than each entry's ID
}

var poolSeed = maphash.MakeSeed()

// Len bounds the IDs of the entries.
func (p *Pool) Len() int { return len(p.entries) }

// Entry returns the bytes of an entry, which the caller must not change.
func (p *Pool) Entry(id int32) []byte { return p.entries[id] }

// Add returns the operand that reads data.
func (p *Pool) Add(data []byte) Operand {
	for 2*len(p.entries) > len(p.ids)-2 {
		p.rehash()
	}
	id := p.find(data)
	if *id == 0 {
		*id = p.addUnshared(data).ID + 1
	}
	return Operand{Kind: PoolEntry, ID: *id - 1}
}

func (p *Pool) addUnshared(data []byte) Operand {
	p.entries = append(p.entries, p.data.Keep(data))
	return Operand{Kind: PoolEntry, ID: int32(len(p.entries) - 1)}
}

// find returns the place in the table that has data, or else the empty one where it belongs.
func (p *Pool) find(data []byte) *int32 {
	for i := maphash.Bytes(poolSeed, data); ; i++ {
		if id := &p.ids[i&uint64(len(p.ids)-1)]; *id == 0 || bytes.Equal(p.entries[*id-1], data) {
			return id
		}
	}
}

func (p *Pool) rehash() {
	old := p.ids
	p.ids = make([]int32, max(4*len(old), 128))
	for _, id := range old {
		if id != 0 {
			*p.find(p.entries[id-1]) = id
		}
	}
}

func (p *Pool) reset() {
	p.entries = p.entries[:0]
	p.data.Reset(0)
	clear(p.ids)
}
