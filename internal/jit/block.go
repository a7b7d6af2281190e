package jit

import (
	"fmt"
	"reflect"
	"unsafe"

	"github.com/weftsimd/weft/internal/mach"
)

// A Block is an argument block on the heap, for a layout that is known only at run time.
type Block struct{ base unsafe.Pointer }

// NewBlock returns a zeroed block with the layout l.
func NewBlock(l mach.Layout) Block {
	words := make([]reflect.StructField, l.Size/8+1)
	for i := range words {
		words[i] = reflect.StructField{Name: fmt.Sprint("W", i), Type: reflect.TypeFor[uint64]()}
	}
	for _, slots := range [][]mach.Slot{l.Params, l.Keeps} {
		for _, s := range slots {
			if s.Pointer {
				words[s.Offset/8].Type = reflect.TypeFor[unsafe.Pointer]()
			}
		}
	}
	return Block{reflect.New(reflect.StructOf(words)).UnsafePointer()}
}

// Pointer returns what to pass to Func.Call.
func (b Block) Pointer() unsafe.Pointer { return b.base }

// SetPointer stores p in a pointer slot.
func (b Block) SetPointer(s mach.Slot, p unsafe.Pointer) {
	*(*unsafe.Pointer)(unsafe.Add(b.base, s.Offset)) = p
}

// Set stores the low bytes of bits in a slot that is not a pointer.
func (b Block) Set(s mach.Slot, bits uint64) {
	for i := range s.Size {
		*(*byte)(unsafe.Add(b.base, s.Offset+i)) = byte(bits >> (8 * i))
	}
}

// Get returns the contents of a slot, zero-extended.
func (b Block) Get(s mach.Slot) (bits uint64) {
	for i := range s.Size {
		bits |= uint64(*(*byte)(unsafe.Add(b.base, s.Offset+i))) << (8 * i)
	}
	return bits
}
