package ir

import (
	"unsafe"

	"github.com/weftsimd/weft/internal/reuse"
)

// Each pass wants a few tables with an entry for every value, and none outlives the pass. So one
// pass after another can have the same memory, which in a new process also spares its page faults.

// A scratch is the memory that tables are cut from.
type scratch struct {
	kept        *storage // that of the function that Recycle was called on, unless it was given up
	chunks      [][]uint64
	chunk, used int // the one that is being cut, and how many of its words are gone
}

var scratches reuse.Pool[scratch]

// MarkTables returns a function that ends the life of the tables made in between.
func (f *Func) MarkTables() (release func()) {
	s := f.Pool.scratch
	if s == nil {
		return func() {}
	}
	chunk, used := s.chunk, s.used
	return func() { s.chunk, s.used = chunk, used }
}

// An Entry is what a Table may hold. None has a pointer in it, so any memory will do.
type Entry interface {
	~bool | ~uint8 | ~int32 | ~int | ~int64
}

// Table returns a zero for each value of f. A pass must not keep it beyond its own end:
// see DiscardSources.
func Table[T Entry](f *Func) []T { return Zeros[T](f, f.NumValues()) }

// Zeros is Table for any number of entries.
func Zeros[T Entry](f *Func, n int) []T {
	s := f.Pool.scratch
	if s == nil || n == 0 {
		return make([]T, n)
	}
	words := s.take((n*int(unsafe.Sizeof(*new(T)))+7)/8, f.NumValues())
	return unsafe.Slice((*T)(unsafe.Pointer(&words[0])), n)
}

// take returns n words that are zero, for a function with that many values.
func (s *scratch) take(n, values int) []uint64 {
	for ; ; s.chunk, s.used = s.chunk+1, 0 {
		if s.chunk == len(s.chunks) {
			s.chunks = append(s.chunks, make([]uint64, max(n, 6*values, 1024)))
		}
		if free := s.chunks[s.chunk][s.used:]; n <= len(free) {
			s.used += n
			clear(free[:n]) // even if it is new: a page that is read before it is written faults twice
			return free[:n]
		}
	}
}
