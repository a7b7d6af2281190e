// Package jit runs machine code from Go, without cgo.
//
// Code is copied into memory that is writable, then executable, and never both.
// It is called through an assembly trampoline whose frame it uses for its own
// data, so it never moves SP. To let the runtime in, it returns to the trampoline
// with the address to resume at; the trampoline makes a Go call, during which the
// stack may move, and then calls that address.
package jit

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"
)

// ErrUnavailable means that this system or CPU cannot run generated code.
var ErrUnavailable = errors.New("jit: generated code needs arm64, or amd64 with AVX2, FMA, BMI1, BMI2 and POPCNT, on Unix or Windows")

// frames lists the room that each trampoline offers.
var frames = [...]int{512, 4 << 10, 32 << 10, 256 << 10, MaxFrame}

// MaxFrame is the most stack, in bytes, that code can ask for.
const MaxFrame = 2 << 20

// Available reports whether Load can succeed here.
func Available() bool { return canMap && canRun() }

// A Func is loaded machine code. Its memory is freed once it and the few that share its chunk are unreachable.
type Func struct {
	code       []byte
	chunk      *chunk // keeps it mapped
	trampoline int    // an index into frames
}

// Load makes code executable. Its entry point is its first byte, and it may use
// frame bytes of stack.
func Load(code []byte, frame int) (*Func, error) {
	if !Available() {
		return nil, ErrUnavailable
	}
	if len(code) == 0 {
		return nil, errors.New("jit: no code to load")
	}
	if frame > MaxFrame {
		return nil, fmt.Errorf("jit: the function needs %d bytes of stack, and the limit is %d", frame, MaxFrame)
	}
	mem, chunk, err := place(code)
	if err != nil {
		return nil, fmt.Errorf("jit: cannot get executable memory: %w", err)
	}
	publish(mem)
	f := &Func{code: mem, chunk: chunk}
	for frames[f.trampoline] < frame {
		f.trampoline++
	}
	return f, nil
}

// Call runs f on an argument block, from any number of goroutines at once.
//
// The block's Go type must mark its pointer slots as pointers, so that the
// runtime keeps them alive and adjusts them if the stack moves. args does not escape.
// A function that keeps a pointer to a local buffer across a yield needs the block
// to be on the stack.
func (f *Func) Call(args unsafe.Pointer) { f.CallUntil(args, nil) }

// CallUntil is Call, but does not resume the code after a yield once done is closed. The
// scheduler asks for a yield every 10 ms or so, so this costs the code nothing.
func (f *Func) CallUntil(args unsafe.Pointer, done <-chan struct{}) (finished bool) {
	finished = call(f.trampoline, uintptr(unsafe.Pointer(&f.code[0])), args, done)
	runtime.KeepAlive(f)
	return finished
}

// isClosed is called by the trampolines.
//
//lint:ignore U1000 from assembly
func isClosed(done <-chan struct{}) bool {
	select {
	case <-done:
		return true
	default:
		return false
	}
}
