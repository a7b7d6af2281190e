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

// The places of those offsets.
var (
	callersBase = mach.Operand{Kind: mach.Local}
	ownBase     = mach.Operand{Kind: mach.Local, Disp: 8}
)

// alignsFrame reports whether the function reaches its frame through BP.
func (p *Program) alignsFrame() bool { return p.f.WidestInFrame >= 32 }

// Frame returns the bytes of stack that the function needs for buffers and spills.
func (p *Program) Frame() int { return int(p.f.Frame) + when(p.alignsFrame(), alignRoom, 0) }

func (e *expander) alignFrame() {
	e.saveBase(callersBase)
	e.emit(LEA, 8, mach.P(bp), mach.Operand{Kind: mach.Local, Disp: baseRoom + frameAlign - 1})
	e.emit(ANDi, 8, mach.P(bp), mach.P(bp), mach.Imm(-frameAlign))
	e.emit(SUBi, 8, mach.P(bp), mach.P(bp), mach.Imm(-baseBias))
	e.aligned = true
}

func (e *expander) saveBase(to mach.Operand) {
	e.aligned = false
	e.emit(SUB, 8, mach.P(bp), mach.P(bp), mach.P(sp))
	e.emit(MOVst, 8, to, mach.P(bp))
}

func (e *expander) loadBase(from mach.Operand) {
	e.aligned = false
	e.emit(MOV, 8, mach.P(bp), from)
	e.emit(ADD, 8, mach.P(bp), mach.P(bp), mach.P(sp))
}

// fromBase returns in, with its operand in the frame, if it has one, made an address from BP.
func (e *expander) fromBase(in *mach.Inst) *mach.Inst {
	i := int(fieldsOf[in.Op].rm) - 1
	if i < 0 || in.Args[i].Kind != mach.Local && in.Args[i].Kind != mach.Spill {
		return in
	}
	in = e.rebased.of(in)
	o := &in.Args[i]
	o.Kind, o.At, o.Disp = mach.Address, bp, o.Disp-baseBias
	return in
}
