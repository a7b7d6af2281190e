// Package engine compiles a function for this machine and runs it on Go's memory.
//
// A function has one parameter, a pointer, and no results. It reaches everything else by loads, and
// those of pointers are Fixed. So one argument block serves every function, and a caller needs no
// reflection: it passes the address of a struct, which does not escape.
//
// Machine code is run by package jit, whichever [Generator] made it. Traps, yields, cancellation and
// the lifetime of the code are therefore the same for all of them.
package engine

import (
	"fmt"
	"unsafe"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/mach"
)

// A Generator makes machine code for this machine from a function as its front end left it.
// If the function cannot be compiled as its author asked, the error is a diag.Refusals.
type Generator func(*ir.Func) (*Code, error)

// Code is what a Generator makes. It keeps to the conventions of package jit.
type Code struct {
	Bytes    []byte
	Frame    int
	Layout   mach.Layout
	Assembly func() string
}

// A Trap says how a call ended: with a Check's code and its two values, or with one of the codes below.
type Trap struct{ Code, X, Y int64 }

// The codes that no Check has.
const (
	Finished  = 0
	Cancelled = -1
)

// A Func is ready to be called, from any number of goroutines. Its memory is freed once it is unreachable.
type Func struct {
	machine  *jit.Func
	pointers int // in its argument block
	assembly func() string

	interpreted *ir.Func // if there is no machine code
}

// Load compiles f with generate, and makes the code executable.
func Load(f *ir.Func, generate Generator) (*Func, error) {
	code, err := generate(f)
	if err != nil {
		return nil, err
	}
	pointers := len(code.Layout.Params) + len(code.Layout.Keeps)
	if pointers > len(largeBlock{}) {
		return nil, fmt.Errorf("the function holds %d pointers, and the limit is %d", pointers, len(largeBlock{}))
	}
	machine, err := jit.Load(code.Bytes, code.Frame)
	if err != nil {
		return nil, err
	}
	return &Func{machine: machine, pointers: pointers, assembly: code.Assembly}, nil
}

// Assembly returns a listing of the machine code, or "" if there is none to be had.
func (f *Func) Assembly() string {
	if f.assembly == nil {
		return ""
	}
	return f.assembly()
}

// Call runs f on args. If done, which may be nil, is closed meanwhile, f stops where it next yields.
func (f *Func) Call(args unsafe.Pointer, done <-chan struct{}) Trap {
	switch {
	case f.machine == nil:
		return interpret(f.interpreted, args, done)
	case f.pointers <= len(smallBlock{}):
		return call[smallBlock](f, args, done)
	case f.pointers <= len(mediumBlock{}):
		return call[mediumBlock](f, args, done)
	}
	return call[largeBlock](f, args, done)
}

// The pointers of an argument block come in several sizes, since Go clears them all on each call.
type (
	smallBlock  [9]unsafe.Pointer
	mediumBlock [64]unsafe.Pointer
	largeBlock  [4096]unsafe.Pointer
)

// call starts the argument block so far into the pointers that it ends with the trap. The runtime
// then sees the pointers, and nothing else, as pointers.
//
//go:noinline
func call[B smallBlock | mediumBlock | largeBlock](f *Func, args unsafe.Pointer, done <-chan struct{}) Trap {
	var block struct {
		pointers B
		trap     Trap
	}
	first := len(block.pointers) - f.pointers
	block.pointers[first] = args
	if !f.machine.CallUntil(unsafe.Pointer(&block.pointers[first]), done) {
		return Trap{Code: Cancelled}
	}
	return block.trap
}
