package ir

import (
	"cmp"

	"github.com/weftsimd/weft/internal/reuse"
)

// Every pass copies the function, and most copies live only until the next is made. So their
// memory is handed on.

// A storage holds the memory of a function that a builder has made. What Reorderable derives from
// that function has the same storage.
type storage struct {
	source *storage // of the function that it was the sibling of, if any

	instrs     []node
	ranges     []Range
	regions    []*Region
	jumpArgs   [][]Value
	lists      reuse.Arena[Value]
	newRegions reuse.Arena[Region]
	made       census
}

var storages reuse.Pool[storage]

// GiveUp says that f will be compiled once and never looked at again, so that even its own memory can be reused.
func (f *Func) GiveUp() {
	first := f.storage
	for first.source != nil {
		first = first.source
	}
	f.Pool.origin = new(storage)
	first.source = f.Pool.origin
}

// IsGivenUp reports whether GiveUp has been called on f, or on a function that f was copied from.
func (f *Func) IsGivenUp() bool { return f.Pool.origin != nil }

// kept returns the storage at which recycling stops, if f is the input of a compilation.
func (f *Func) kept() *storage { return cmp.Or(f.Pool.origin, f.storage) }

// Recycle lets DiscardSources reuse the memory of f's copies and tables, until stop is called.
func (f *Func) Recycle() (stop func()) {
	s := scratches.Get()
	s.kept, s.chunk, s.used, f.Pool.scratch = f.kept(), 0, 0, s
	return func() {
		s.kept, f.Pool.scratch = nil, nil
		scratches.Put(s)
	}
}

// DiscardSources says that no Table will be used again, and none of the functions that f was copied
// from, but for the one that Recycle was called on. Without such a call it does nothing.
func (f *Func) DiscardSources() {
	if s := f.Pool.scratch; s != nil {
		f.discardSources(s.kept)
		s.chunk, s.used = 0, 0
	}
}

func (f *Func) discardSources(kept *storage) {
	if f.storage != kept {
		f.storage.source.recycle(kept)
		f.storage.source = kept
	}
}

// Discard recycles f and the functions that it was copied from, back to but not including input.
// The caller must be the only one who has seen them, and must not use them again.
func (f *Func) Discard(input *Func) { f.storage.recycle(input.kept()) }

func (s *storage) recycle(until *storage) {
	for s != until && s != nil {
		source := s.source
		s.source = nil
		storages.Put(s)
		s = source
	}
}

// emptied returns a slice with no elements and room for n, in the memory of old if they fit. New memory
// has room for a function to grow, which costs nothing until it is touched.
func emptied[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, 0, n+n/8+min(3*n, 4096))
	}
	return old[:0]
}

// zeroed returns n zeros, likewise.
func zeroed[T any](old []T, n int) []T {
	zeros := emptied(old, n)[:n]
	clear(zeros)
	return zeros
}

// grown returns xs with much more room. Append would give it less, and so copy it more often.
func grown[T any](xs []T) []T {
	const large = 1 << 12
	return append(make([]T, 0, max(2*len(xs)+2*min(len(xs), large), 16)), xs...)
}
