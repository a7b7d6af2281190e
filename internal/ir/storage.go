package ir

import "sync"

// Every pass copies the function, and most copies live only until the next is made. Handing their
// memory on keeps it in the cache and spares the collector, which would else take a third of the time.

// A storage holds the memory of a function that a builder has made. What Reorderable derives from
// that function has the same storage.
type storage struct {
	source *storage // of the function that it was the sibling of, if any

	instrs     []node
	ranges     []Range
	regions    []*Region
	jumpArgs   [][]Value
	lists      arena[Value]
	newRegions arena[Region]
	made       census
}

var storages = sync.Pool{New: func() any { return new(storage) }}

// DiscardSources recycles the functions that f was copied from, back to but not including input, and
// every Table. The caller must be the only one who has seen them, and must not use them again.
func (f *Func) DiscardSources(input *Func) {
	f.discardSources(input)
	if s := f.Pool.scratch; s != nil {
		s.chunk, s.used = 0, 0
	}
}

func (f *Func) discardSources(input *Func) {
	if f.storage != input.storage {
		f.storage.source.recycle(input.storage)
		f.storage.source = input.storage
	}
}

// Discard is DiscardSources for f itself too.
func (f *Func) Discard(input *Func) { f.storage.recycle(input.storage) }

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
		return make([]T, 0, n+n/8+min(n, 1024))
	}
	return old[:0]
}

// doubled returns xs with room for as many again. Append would grow it less, and so more often.
func doubled[T any](xs []T) []T { return append(make([]T, 0, max(2*len(xs), 16)), xs...) }

// zeroed returns n zeros, likewise.
func zeroed[T any](old []T, n int) []T {
	zeros := emptied(old, n)[:n]
	clear(zeros)
	return zeros
}

// An arena hands out many short slices for the price of one allocation.
type arena[T any] struct {
	chunk []T // its length is what has been taken
}

// reset takes back all that a has handed out, and makes room for n elements.
func (a *arena[T]) reset(n int) { a.chunk = emptied(a.chunk, n) }

// take returns n elements that the caller must overwrite.
func (a *arena[T]) take(n int) []T {
	start := len(a.chunk)
	if start+n > cap(a.chunk) {
		a.chunk, start = make([]T, 0, n+cap(a.chunk)*3/2), 0
	}
	a.chunk = a.chunk[:start+n]
	return a.chunk[start : start+n : start+n]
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
