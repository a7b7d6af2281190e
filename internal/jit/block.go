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

// Bytes returns the memory of a slot that is not a pointer.
func (b Block) Bytes(s mach.Slot) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(b.base, s.Offset)), s.Size)
}

// Set fills a slot that is not a pointer with these lanes, each cut to its share of the bytes.
func (b Block) Set(s mach.Slot, lanes ...uint64) {
	size := s.Size / len(lanes)
	for i := range s.Size {
		b.Bytes(s)[i] = byte(lanes[i/size] >> (i % size * 8))
	}
}

// Get returns the contents of a scalar slot, zero-extended.
func (b Block) Get(s mach.Slot) uint64 { return b.Lanes(s, 1)[0] }

// Lanes returns the contents of a slot as n lanes, each zero-extended.
func (b Block) Lanes(s mach.Slot, n int) []uint64 {
	lanes, size := make([]uint64, n), s.Size/n
	for i, x := range b.Bytes(s) {
		lanes[i/size] |= uint64(x) << (i % size * 8)
	}
	return lanes
}
