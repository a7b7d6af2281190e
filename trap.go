package weft

import (
	"unsafe"

	"github.com/weftsimd/weft/internal/engine"
)

// The codes of the checks. A failed one reports two values, x and y.
const (
	trapIndex         = iota + 1 // s[x] with length y
	trapUnsignedIndex            // likewise, for a uint64
	trapSliceHigh                // s[:x] with capacity y
	trapSliceLow                 // s[x:y]
	trapDivide
	trapShift
	trapDepth
)

func outcome(t engine.Trap) error {
	if t.Code == engine.Finished {
		return nil
	}
	return fail(t)
}

// fail repeats in Go the operation that failed, so that the panic is the runtime's own.
func fail(t engine.Trap) error {
	switch t.Code {
	case trapIndex:
		_ = make([]struct{}, t.Y)[t.X]
	case trapUnsignedIndex:
		_ = make([]struct{}, t.Y)[uint64(t.X)]
	case trapSliceHigh:
		_ = make([]struct{}, t.Y)[:t.X]
	case trapSliceLow:
		_ = make([]struct{}, t.Y)[t.X:t.Y]
	case trapDivide:
		_ = 1 / t.X
	case trapShift:
		_ = t.Y << t.X
	}
	return ErrDepth
}

// notNil panics as Go does if p is nil. A fault in machine code would end the process.
func notNil[A any](p *A) unsafe.Pointer {
	if p == nil {
		_ = *(*byte)(unsafe.Pointer(p))
	}
	return unsafe.Pointer(p)
}
