package llvm

import (
	endian "encoding/binary"

	"github.com/weftsimd/weft/internal/mach"
)

// A thunk goes between the trampoline of package jit and LLVM's function.
//
// It splits the room that the trampoline offers: the function's frame is at the bottom, and SP is
// pointed at the top, so that LLVM's stack stays inside. Signals have a stack of their own, so
// nothing overwrites the trampoline's words below. The C convention preserves the frame pointer.
// The thunk answers a resume point by storing it, and returning the address of its own second entry.
// The guard is the goroutine's stack limit, which the runtime makes negative to ask for a yield.
type thunk struct {
	entry, frame int
	restless     bool // the guard is a constant, and not the goroutine's
}

const (
	thunkRoom = 128
	alwaysOn  = thunkRoom - 8 // where a thunk has a negative word
)

func finishThunk(code []byte) []byte {
	return endian.LittleEndian.AppendUint64(append(code, make([]byte, alwaysOn-len(code))...), 1<<63)
}

func (t thunk) amd64() []byte {
	const room = 24 // where the trampoline's room starts, seen from here
	var code []byte
	emit := func(bytes ...byte) { code = append(code, bytes...) }
	imm32 := func(n int) { code = endian.LittleEndian.AppendUint32(code, uint32(n)) }
	rel32 := func(to int) { imm32(to - (len(code) + 4)) }

	emit(0x48, 0xc7, 0x44, 0x24, room+pointWord, 0, 0, 0, 0) // MOVQ $0, point(SP)
	resume := len(code)
	emit(0x4c, 0x89, 0xff)             // MOVQ R15, DI
	emit(0x48, 0x8d, 0x74, 0x24, room) // LEAQ room(SP), SI
	if t.restless {
		emit(0x48, 0x8d, 0x15) // LEAQ alwaysOn, DX
		rel32(alwaysOn)
	} else {
		emit(0x49, 0x8d, 0x56, mach.StackGuard) // LEAQ StackGuard(R14), DX
	}
	emit(0x48, 0x8b, 0x4e, pointWord) // MOVQ point(SI), CX
	emit(0x48, 0x89, 0xe3)            // MOVQ SP, BX
	emit(0x48, 0x8d, 0xa6)            // LEAQ frame(SI), SP
	imm32(t.frame)
	emit(0x48, 0x83, 0xe4, 0xf0) // ANDQ $-16, SP
	emit(0xe8)                   // CALL entry
	rel32(t.entry)
	emit(0x48, 0x89, 0xdc)                       // MOVQ BX, SP
	emit(0x48, 0x89, 0x44, 0x24, room+pointWord) // MOVQ AX, point(SP)
	emit(0x48, 0x85, 0xc0)                       // TESTQ AX, AX
	emit(0x48, 0x8d, 0x0d)                       // LEAQ resume, CX
	rel32(resume)
	emit(0x48, 0x0f, 0x45, 0xc1) // CMOVQNE CX, AX
	emit(0xc3)                   // RET
	return finishThunk(code)
}

func (t thunk) arm64() []byte {
	const room = 16 // where the trampoline's room starts
	var code []byte
	emit := func(word int64) { code = endian.LittleEndian.AppendUint32(code, uint32(word)) }
	adr := func(reg int64, to int) { emit(0x10000000 | int64(to-len(code))>>2&(1<<19-1)<<5 | reg) }

	emit(0xf90003ff | (room+pointWord)/8<<10) // MOVD ZR, point(RSP)
	resume := len(code)
	emit(0xaa1a03e0)            // MOVD R26, R0
	emit(0x910003e1 | room<<10) // ADD $room, RSP, R1
	if t.restless {
		adr(2, alwaysOn) // ADR alwaysOn, R2
	} else {
		emit(0x91000382 | mach.StackGuard<<10) // ADD $StackGuard, g, R2
	}
	emit(0xf9400023 | pointWord/8<<10)             // MOVD point(R1), R3
	emit(0x910003f3)                               // MOVD RSP, R19
	emit(0xaa1e03f4)                               // MOVD R30, R20
	emit(0x91400024 | int64(t.frame)>>12<<10)      // ADD $(frame&^0xfff), R1, R4
	emit(0x91000084 | int64(t.frame)&0xfff<<10)    // ADD $(frame&0xfff), R4
	emit(0x927cec9f)                               // AND $-16, R4, RSP
	emit(0x94000000 | int64(t.entry-len(code))>>2) // CALL entry
	emit(0x9100027f)                               // MOVD R19, RSP
	emit(0xaa1403fe)                               // MOVD R20, R30
	emit(0xf90003e0 | (room+pointWord)/8<<10)      // MOVD R0, point(RSP)
	emit(0xb4000040)                               // CBZ R0, 2(PC)
	adr(0, resume)                                 // ADR resume, R0
	emit(0xd65f03c0)                               // RET
	return finishThunk(code)
}
