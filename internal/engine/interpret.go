package engine

import (
	"errors"
	"iter"
	"runtime"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
	"github.com/weftsimd/weft/internal/vmath"
)

// Interpret prepares f to be run, one iteration at a time, by package interp. It refuses the loops
// that a Generator would, and uses the same maths, so that a program does not depend on where it runs.
func Interpret(f *ir.Func) (*Func, error) {
	f = ir.Clean(f)
	for v := range f.All(f.Body...) {
		if f.At(v).Flags&ir.Whole != 0 {
			f, err := compile.Vectorise(f, compile.Options{Target: widest})
			if err != nil {
				return nil, err
			}
			return &Func{interpreted: f}, nil
		}
		if f.At(v).Flags&ir.InLanes != 0 {
			if _, err := compile.Lower(f, compile.Options{Target: target.AVX2}); err != nil {
				return nil, err
			}
			break
		}
	}
	return &Func{interpreted: ir.Clean(vmath.Expand(f))}, nil
}

// widest is what a loop marked Whole, which only runs in lanes, is vectorised for. Many lanes spread
// the cost of interpreting an instruction.
var widest = &target.Target{Name: "interp", VectorBytes: 4 * ir.WholeTrips}

// The arguments may lie on the caller's stack, so the interpreter, which lives on the heap, must
// never hold a pointer to them. It runs as a coroutine and hands each access to the caller, naming
// memory by the chain of loads that leads there. Slices that overlap thus go on overlapping, and
// nothing is touched that the function does not touch.

// A place is an offset from the pointer that is stored at another place, or from the arguments.
type place struct {
	object int // an index into host.objects, in which the arguments come first
	offset uintptr
}

// An address holds an offset in its low bits, and the object above them.
const (
	offsetBits = 38
	maxObjects = (1<<64 - interp.HostBase) >> offsetBits
)

// A host is the interpreter's side of a call.
type host struct {
	objects []place // where the pointer to each is stored
	numbers map[place]int
	done    <-chan struct{}
	ask     func(struct{}) bool

	// The access that the caller is asked to make.
	at    place
	elem  ir.Elem
	write bool
	value ir.Bits
}

func interpret(f *ir.Func, args unsafe.Pointer, done <-chan struct{}) Trap {
	h := &host{objects: make([]place, 1), numbers: map[place]int{}, done: done}
	var err error
	next, stop := iter.Pull(func(ask func(struct{}) bool) {
		h.ask = ask
		_, err = interp.Run(f, &interp.Memory{Host: h}, 0, []ir.Bits{interp.HostBase})
	})
	defer stop()
	for _, asked := next(); asked; _, asked = next() {
		h.serve(h.find(args, h.at))
	}
	switch trap, trapped := errors.AsType[interp.Trap](err); {
	case trapped:
		return Trap(trap)
	case err == interp.ErrTooLong:
		return Trap{Code: Cancelled}
	case err != nil:
		panic(err) // the front end left an access unchecked
	}
	return Trap{}
}

func (h *host) find(args unsafe.Pointer, at place) unsafe.Pointer {
	if at.object != 0 {
		args = *(*unsafe.Pointer)(h.find(args, h.objects[at.object]))
	}
	return unsafe.Add(args, at.offset)
}

// serve makes the access that was asked for. It goes through bytes, as p need not be aligned.
func (h *host) serve(p unsafe.Pointer) {
	if h.elem == ir.Ptr {
		if h.value = 0; *(*unsafe.Pointer)(p) != nil {
			h.value = h.objectAt(h.at)
		}
		return
	}
	memory := unsafe.Slice((*byte)(p), h.elem.Size())
	word := unsafe.Slice((*byte)(unsafe.Pointer(&h.value)), 8)
	if cpu.IsBigEndian {
		word = word[8-len(memory):]
	}
	if h.write {
		copy(memory, word)
	} else {
		copy(word, memory)
	}
}

func (h *host) objectAt(at place) ir.Bits {
	if h.numbers[at] == 0 {
		if len(h.objects) == maxObjects {
			panic("weft: the interpreter cannot reach so many slices in one call")
		}
		h.numbers[at], h.objects = len(h.objects), append(h.objects, at)
	}
	return interp.HostBase + ir.Bits(h.numbers[at])<<offsetBits
}

func (h *host) access(address ir.Bits, e ir.Elem, write bool, x ir.Bits) ir.Bits {
	h.at = place{int((address - interp.HostBase) >> offsetBits), uintptr(address & (1<<offsetBits - 1))}
	h.elem, h.write, h.value = e, write, x
	h.ask(struct{}{})
	return h.value
}

func (h *host) Load(address ir.Bits, e ir.Elem) ir.Bits { return h.access(address, e, false, 0) }

func (h *host) Store(address ir.Bits, e ir.Elem, x ir.Bits) { h.access(address, e, true, x) }

func (h *host) Poll() bool {
	runtime.Gosched() // WebAssembly never preempts
	select {
	case <-h.done:
		return false
	default:
		return true
	}
}
