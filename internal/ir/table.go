package ir

import "math/bits"

// A table is a hash map that only grows. A builder consults one for every instruction, and Go's own
// would take most of its time, since it hashes such keys field by field. The zero table is empty.
type table[K comparable, V any] struct {
	slots   []slot // open addressing: a power of two of them, at most half in use
	entries []entry[K, V]
}

type slot struct {
	hash  uint32
	entry int32 // counting from 1
}

type entry[K, V any] struct {
	key   K
	value V
}

// mix folds two words into one, each bit of which depends on all of theirs.
func mix(x, y uint64) uint64 {
	hi, lo := bits.Mul64(x^0x9e3779b97f4a7c15, y^0xc2b2ae3d27d4eb4f)
	return hi ^ lo
}

func pair[T ~int32](x, y T) uint64 { return uint64(uint32(x)) | uint64(y)<<32 }

// reset empties t and gives it room for size keys.
func (t *table[K, V]) reset(size int) {
	t.slots, t.entries = zeroed(t.slots, 2<<bits.Len(uint(size))), emptied(t.entries, size)
}

// probe returns the slot that has key, or else the empty one where it belongs.
func (t *table[K, V]) probe(key *K, hash uint32) *slot {
	for i := hash; ; i++ {
		s := &t.slots[i&uint32(len(t.slots)-1)]
		if s.entry == 0 || s.hash == hash && t.entries[s.entry-1].key == *key {
			return s
		}
	}
}

// get returns the value of key, or zero.
func (t *table[K, V]) get(key *K, hash uint32) (value V) {
	if len(t.entries) > 0 {
		if s := t.probe(key, hash); s.entry != 0 {
			return t.entries[s.entry-1].value
		}
	}
	return value
}

// at returns the place of key's value, which starts as zero. It goes stale with the next call.
func (t *table[K, V]) at(key *K, hash uint32) *V {
	if 2*len(t.entries) >= len(t.slots) {
		t.grow()
	}
	s := t.probe(key, hash)
	if s.entry == 0 {
		t.entries = append(t.entries, entry[K, V]{key: *key})
		*s = slot{hash, int32(len(t.entries))}
	}
	return &t.entries[s.entry-1].value
}

func (t *table[K, V]) grow() {
	old := t.slots
	t.slots = make([]slot, max(2*len(old), 16))
	for _, s := range old {
		if s.entry != 0 {
			*t.probe(&t.entries[s.entry-1].key, s.hash) = s
		}
	}
}
