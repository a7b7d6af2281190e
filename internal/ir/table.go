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
	t.slots, t.entries = zeroed(t.slots, 2<<bits.Len(uint(size))), t.entries[:0]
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

// zeroed returns n zeros, in the memory of old if they fit.
func zeroed[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, n)
	}
	clear(old[:n])
	return old[:n]
}

// An arena hands out many short slices for the price of one allocation.
type arena[T any] struct {
	free  []T
	chunk int // the size of the next allocation
}

// take returns n zeros.
func (a *arena[T]) take(n int) []T {
	if len(a.free) < n {
		a.free = make([]T, max(n, a.chunk))
		a.chunk += a.chunk/2 + 2
	}
	taken := a.free[:n:n]
	a.free = a.free[n:]
	return taken
}

// keep returns a copy of xs.
func (a *arena[T]) keep(xs []T) []T {
	if len(xs) == 0 {
		return nil
	}
	kept := a.take(len(xs))
	copy(kept, xs)
	return kept
}
