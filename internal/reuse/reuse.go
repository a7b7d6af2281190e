// Package reuse lets one compilation work in the memory of the last. That keeps it in the cache and
// spares the collector, which would else take a third of the time.
package reuse

import "sync"

// A Pool holds Ts that are done with, for the sake of the slices in them. The zero Pool is empty.
type Pool[T any] struct{ pool sync.Pool }

// Get returns a T as it was put, or else a zero one.
func (p *Pool[T]) Get() *T {
	if x, ok := p.pool.Get().(*T); ok {
		return x
	}
	return new(T)
}

// Put gives x up.
func (p *Pool[T]) Put(x *T) { p.pool.Put(x) }

// Emptied returns a slice with no elements and room for n, in the memory of old if they fit.
func Emptied[T any](old []T, n int) []T {
	if cap(old) < n {
		return make([]T, 0, n)
	}
	return old[:0]
}

// Sized returns n elements that the caller must overwrite, likewise.
func Sized[T any](old []T, n int) []T { return Emptied(old, n)[:n] }

// Zeroed returns n zeros, likewise. It writes even new memory, since a page that is read first faults twice.
func Zeroed[T any](old []T, n int) []T {
	zeros := Sized(old, n)
	clear(zeros)
	return zeros
}

// An Arena hands out many short slices for the price of one allocation. The zero Arena is empty.
type Arena[T any] struct {
	chunk []T // its length is what has been taken
	spent int // the sizes of the chunks before it
}

// Reset takes back all that a has handed out, and makes room for as much again, and for at least n elements.
func (a *Arena[T]) Reset(n int) {
	a.chunk, a.spent = Emptied(a.chunk, max(n, a.spent+len(a.chunk))), 0
}

// Take returns n elements that the caller must overwrite.
func (a *Arena[T]) Take(n int) []T {
	if len(a.chunk)+n > cap(a.chunk) {
		a.grow(n)
	}
	end := len(a.chunk) + n
	a.chunk = a.chunk[:end]
	return a.chunk[end-n : end : end]
}

func (a *Arena[T]) grow(n int) {
	a.spent += cap(a.chunk)
	a.chunk = make([]T, 0, max(2*n, a.spent/2, 8))
}

// Keep returns a copy of xs.
func (a *Arena[T]) Keep(xs []T) []T {
	if len(xs) == 0 {
		return nil
	}
	kept := a.Take(len(xs))
	copy(kept, xs)
	return kept
}
