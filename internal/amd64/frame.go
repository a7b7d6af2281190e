package amd64

import "github.com/weftsimd/weft/internal/mach"

// Go aligns SP to 8 bytes only, and a function that yields may not change it. Half of all wide spills
// would then straddle two cache lines. So a function that has such spills, or buffers that it reads as
// vectors, reaches its frame through BP, which it points at an aligned place there. The runtime needs
// the caller's BP back at each yield. Whichever of the two is not in the register waits at the bottom
// of the frame, as an offset from SP, since the stack may move.

const (
	frameAlign = 64
	baseBias   = 128 // from the aligned place to BP, which doubles the reach of a one-byte displacement
	baseRoom   = 16  // for the two offsets
	alignRoom  = baseRoom + frameAlign - 8
)

// fromSP is the ID of a Local that is reached through SP in any case.
const fromSP = 1

// The places of those offsets.
var (
	callersBase = mach.Operand{Kind: mach.Local, ID: fromSP}
	ownBase     = mach.Operand{Kind: mach.Local, ID: fromSP, Disp: 8}
)

// alignsFrame reports whether f reaches its frame through BP.
func alignsFrame(f *mach.Func) bool { return f.WidestInFrame >= 32 }

// Frame returns the bytes of stack that the function needs for buffers and spills.
func (p *Program) Frame() int { return int(p.f.Frame) + choose(alignsFrame(p.f), alignRoom, 0) }

func (e *expander) alignFrame() {
	e.saveBase(callersBase)
	e.emit(LEA, 8, mach.P(bp), mach.Operand{Kind: mach.Local, ID: fromSP, Disp: baseRoom + frameAlign - 1})
	e.emit(ANDi, 8, mach.P(bp), mach.P(bp), mach.Imm(-frameAlign))
	e.emit(SUBi, 8, mach.P(bp), mach.P(bp), mach.Imm(-baseBias))
}

func (e *expander) saveBase(to mach.Operand) {
	e.emit(SUB, 8, mach.P(bp), mach.P(bp), mach.P(sp))
	e.emit(MOVst, 8, to, mach.P(bp))
}

func (e *expander) loadBase(from mach.Operand) {
	e.emit(MOV, 8, mach.P(bp), from)
	e.emit(ADD, 8, mach.P(bp), mach.P(bp), mach.P(sp))
}

// inFrame returns the register and the offset of o, a Local or a Spill. One from SP is as Go assembly has it.
func inFrame(o *mach.Operand, aligned bool) (base mach.PReg, disp int64) {
	if aligned && (o.Kind == mach.Spill || o.ID != fromSP) {
		return bp, o.Disp - baseBias
	}
	return sp, o.Disp
}
