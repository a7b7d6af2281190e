package weft_test

import (
	"fmt"
	"runtime"
	"testing"
	"unsafe"

	"github.com/weftsimd/weft"
)

// index is the type of counters, indexes and lengths.
type index = weft.Val[int]

func pick[T any](c bool, yes, no T) T {
	if c {
		return yes
	}
	return no
}

// Here and in the tests of operations, noinline keeps generic helpers from being compiled over and over.
//
//go:noinline
func tabulate[U any](n int, f func(k int) U) []U {
	all := make([]U, n)
	for k := range all {
		all[k] = f(k)
	}
	return all
}

//go:noinline
func lanes[N weft.Width]() (n int) {
	fmt.Sscanf(fmt.Sprintf("%T", *new(N)), "weft.X%d", &n)
	return n
}

func sizeOf[T weft.Number]() int { return int(unsafe.Sizeof(T(0))) }

// cast returns the memory of s as Us.
func cast[U, T weft.Number](s []T) []U {
	return unsafe.Slice((*U)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*sizeOf[T]()/sizeOf[U]())
}

func add(v weft.Var[index], x index) { v.Set(v.Get().Add(x)) }

// panicOf returns the message of the runtime error with which f panics, or "" if it does not.
func panicOf(t *testing.T, f func()) (message string) {
	t.Helper()
	defer func() {
		if r := recover(); r != nil {
			err, ok := r.(runtime.Error)
			if !ok {
				t.Fatalf("the panic %v is a %T", r, r)
			}
			message = err.Error()
		}
	}()
	f()
	return ""
}
