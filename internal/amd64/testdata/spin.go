package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/trace"
	"unsafe"
)

// Run calls spin on data in a stack that is much too large, which the garbage
// collector therefore shrinks, until that has happened during several calls.
func Run() {
	trace.Start(io.Discard) // the tracer follows BP at each yield
	go func() {
		for {
			runtime.GC()
		}
	}()
	for moves, tries := 0, 0; moves < 5; tries++ {
		if tries == 1000 {
			fmt.Println("the stack never moved")
			os.Exit(1)
		}
		grow(200)
		if try() {
			moves++
		}
	}
	fmt.Println("ok")
}

//go:noinline
func grow(depth int) byte {
	var room [1024]byte
	if depth > 0 {
		room[depth%len(room)] = grow(depth - 1)
	}
	return room[depth/2%len(room)]
}

//go:noinline
func try() (moved bool) {
	const n = 1 << 20
	var a, b [2]int64
	table := [1]*[2]int64{&b}
	before := uintptr(unsafe.Pointer(&a))
	count, last, small, trap, _, _ := spin(unsafe.Pointer(&a), unsafe.Pointer(&table), 8, true, n, 0.5, -7, nil, nil, nil, nil)
	if want := [2]int64{n / 2, n}; a != want || b != want || count != n || last != 1000 || small != -7 || trap != 0 {
		fmt.Println("wrong:", a, b, count, last, small, trap)
		os.Exit(1)
	}
	return before != uintptr(unsafe.Pointer(&a))
}

func main() { Run() }
