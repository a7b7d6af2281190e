package reuse

import (
	"slices"
	"unsafe"
)

// A Heap cuts tables from memory that earlier work has finished with. In a new process, the first
// touch of a page costs more than all that a compiler then does with it.
//
// The collector does not look into that memory, so the elements of a table must hold no pointers. Being
// comparable rules out only slices, maps and functions. A nil Heap stands for Go's own.
type Heap struct {
	free   [][]word
	own    Arena[word] // for when nothing free is large enough
	closed func()
}

type word = uint64

const (
	wordSize = 8
	minFree  = 8       // words that are worth listing
	minOwn   = 8 << 10 // words that Go gives pages of their own, none of which it touches
)

var spareHeaps Pool[Heap]

// NewHeap returns a heap that has been given nothing. Close calls closed, which may be nil.
func NewHeap(closed func()) *Heap {
	h := spareHeaps.Get()
	h.closed = closed
	h.own.Reset(minOwn)
	return h
}

// Close ends the life of all the tables from h. What it was given is its givers' again.
func (h *Heap) Close() {
	if h == nil {
		return
	}
	if h.closed != nil {
		h.closed()
	}
	clear(h.free)
	h.free, h.closed = h.free[:0], nil
	spareHeaps.Put(h)
}

// Give lets h overwrite the elements of xs.
func Give[T comparable](h *Heap, xs []T) {
	start, words := unsafe.Pointer(unsafe.SliceData(xs)), len(xs)*int(unsafe.Sizeof(xs[0]))/wordSize
	if h != nil && words >= minFree && uintptr(start)%wordSize == 0 {
		h.free = append(h.free, unsafe.Slice((*word)(start), words))
	}
}

// Take returns n elements that the caller must overwrite.
func Take[T comparable](h *Heap, n int) []T {
	if h == nil || n == 0 {
		return make([]T, n)
	}
	words := h.take((n*int(unsafe.Sizeof(*new(T))) + wordSize - 1) / wordSize)
	return unsafe.Slice((*T)(unsafe.Pointer(&words[0])), n)
}

// Retake is Take in the memory of old, if they fit. Otherwise it gives that to h.
func Retake[T comparable](h *Heap, old []T, n int) []T {
	if n <= cap(old) {
		return old[:n]
	}
	Give(h, old[:cap(old)])
	return Take[T](h, n)
}

// Zeros returns n zeros.
func Zeros[T comparable](h *Heap, n int) []T {
	zeros := Take[T](h, n)
	clear(zeros)
	return zeros
}

// Room returns a slice with no elements and room for n.
func Room[T comparable](h *Heap, n int) []T { return Take[T](h, n)[:0] }

// Grow returns xs with room for n more. As with append, the old elements stay where they were too.
func Grow[T comparable](h *Heap, xs []T, n int) []T {
	if len(xs)+n <= cap(xs) {
		return xs
	}
	return append(Room[T](h, 2*len(xs)+n), xs...)
}

// take cuts n words from the shortest piece that has them, which keeps the long ones for long tables.
func (h *Heap) take(n int) []word {
	best := -1
	for i, piece := range h.free {
		if len(piece) >= n && (best < 0 || len(piece) < len(h.free[best])) {
			best = i
		}
	}
	if best < 0 {
		return h.own.Take(n)
	}
	piece := h.free[best]
	if h.free[best] = piece[n:]; len(piece)-n < minFree {
		h.free = slices.Delete(h.free, best, best+1)
	}
	return piece[:n:n]
}

// A Stock is an Arena in the memory of a Heap, which it takes a little at a time.
type Stock[T comparable] struct {
	Heap  *Heap
	chunk []T // its length is what has been taken
}

// stockSize is the usual size of a chunk, in bytes.
const stockSize = 2 << 10

// Take returns n elements that the caller must overwrite.
func (s *Stock[T]) Take(n int) []T {
	start := len(s.chunk)
	if start+n > cap(s.chunk) {
		start = 0
		s.refill(n)
	}
	s.chunk = s.chunk[:start+n]
	return s.chunk[start : start+n : start+n]
}

func (s *Stock[T]) refill(n int) {
	s.chunk = Room[T](s.Heap, max(n, stockSize/int(unsafe.Sizeof(s.chunk[0]))))
}

// Keep returns a copy of xs.
func (s *Stock[T]) Keep(xs []T) []T {
	if len(xs) == 0 {
		return nil
	}
	kept := s.Take(len(xs))
	copy(kept, xs)
	return kept
}
