package amd64

import (
	"encoding/binary"

	"github.com/weftsimd/weft/internal/mach"
)

// frameBias is the distance from SP to the frame in machine code: a return
// address, and the two words that the trampoline keeps for itself.
const frameBias = 24

// An encoder appends instructions to a buffer.
type encoder struct {
	buf   []byte
	slots []mach.Slot
	refs  []poolRef
}

// A poolRef is a RIP-relative displacement, to be filled in once the pool is placed.
type poolRef struct {
	at, end int32 // the displacement, and the end of its instruction
	entry   int32
}

// address reduces a memory operand other than a pool entry to base, index and displacement.
func (e *encoder) address(o mach.Operand) mach.Operand {
	switch o.Kind {
	case mach.Local, mach.Spill:
		o.At, o.Disp = sp, o.Disp+frameBias
	case mach.Arg:
		o.At, o.Disp = regArgs, o.Disp+int64(e.slots[o.ID].Offset)
	}
	return o
}

// inst appends the machine code of in, a row of the form table.
func (e *encoder) inst(in *mach.Inst) {
	f := &forms[in.Op]
	opcode, reg := f.enc.opcode, int(f.enc.digit)
	var (
		rm            mach.Operand
		vvvv, x, base int
		mask          int
		unit          = int64(1) // of a one-byte displacement
		imm           int64
		immSize       uint8
		needREX       bool // without one, byte registers 4 to 7 are AH to BH
	)
	isEVEX := usesEVEX(in)
	for i, a := range f.args {
		o := &in.Args[i]
		n := o.At.Num()
		switch a.field {
		case inReg:
			reg = n
		case inRM, inMem, inVSIB:
			rm = e.address(*o)
			if rm.Kind != mach.PoolEntry {
				base = rm.At.Num()
			}
			if rm.Scale != 0 {
				x = rm.IndexAt.Num()
			}
			if isEVEX {
				unit = f.displacementUnit(a, o, in.Size)
			}
		case inMask:
			mask = n
		case inVVVV:
			vvvv = n
		case inIs4:
			imm, immSize = int64(n<<4), 1
		case inOpcode:
			opcode, base = opcode+byte(n&7), n
		case inImm8:
			imm, immSize = o.Disp, 1
		case inImm:
			imm, immSize = o.Disp, min(in.Size, 4)
		case inWideImm:
			imm, immSize = o.Disp, in.Size
		}
		if o.Kind == mach.Register && n >= 4 && a.field <= inRM && (a.width == gpr8 || a.width == gpr && in.Size == 1) {
			needREX = true
		}
	}
	switch {
	case f.props&conditional != 0:
		opcode += byte(in.Cond)
	case in.Size == 1:
		opcode &^= 1
	case f.props&shortImm != 0 && fits8(imm):
		opcode, immSize = opcode|2, 1
	}
	wrxb := byte(reg&8>>1 | x&8>>2 | base&8>>3)
	if f.enc.w == wSet || f.enc.w == wBySize && in.Size == 8 || isEVEX && f.enc.evex.wSet {
		wrxb |= 8
	}
	switch {
	case isEVEX:
		// The fifth bits of register numbers go where the operands leave room.
		wrxb |= byte(base & 16 >> 3)
		last := in.Size>>5<<5 | byte(^(vvvv|x)&16>>1|mask|when(rm.Broadcast, 0x10, 0)|when(f.props&zeroes != 0, 0x80, 0))
		e.buf = append(e.buf, 0x62, ^wrxb<<5|byte(^reg&16)|byte(f.enc.space), wrxb&8<<4|byte(^vvvv&15)<<3|4|byte(f.enc.prefix), last)
	case f.enc.vex:
		e.vexPrefix(f.enc, in.Size, wrxb, vvvv)
	default:
		e.legacyPrefix(f.enc, in.Size, wrxb, needREX)
	}
	e.buf = append(e.buf, opcode)
	if rm.Kind != mach.None {
		e.modRM(reg, rm, unit, immSize)
	}
	for i := range immSize {
		e.buf = append(e.buf, byte(imm>>(8*i)))
	}
}

func (e *encoder) vexPrefix(enc encoding, size uint8, wrxb byte, vvvv int) {
	last := byte(^vvvv&15)<<3 | byte(when(size == 32 || enc.long, 4, 0)) | byte(enc.prefix)
	if enc.space == map0F && wrxb&^4 == 0 {
		e.buf = append(e.buf, 0xC5, ^wrxb&4<<5|last)
	} else {
		e.buf = append(e.buf, 0xC4, ^wrxb<<5|byte(enc.space), wrxb&8<<4|last)
	}
}

func (e *encoder) legacyPrefix(enc encoding, size uint8, wrxb byte, needREX bool) {
	if size == 2 {
		e.buf = append(e.buf, 0x66)
	}
	e.buf = append(e.buf, [...]string{p66: "\x66", pF3: "\xF3", pF2: "\xF2"}[enc.prefix]...)
	if wrxb != 0 || needREX {
		e.buf = append(e.buf, 0x40|wrxb)
	}
	e.buf = append(e.buf, [...]string{map0F: "\x0F", map0F38: "\x0F\x38", map0F3A: "\x0F\x3A"}[enc.space]...)
}

func (e *encoder) modRM(reg int, o mach.Operand, unit int64, immSize uint8) {
	const (
		withSIB  = 4 // as rm; as an index, none
		relative = 5 // as rm or base without a displacement, not the register
	)
	modRM, base := byte(reg&7<<3), byte(o.At.Num()&7)
	switch o.Kind {
	case mach.Register:
		e.buf = append(e.buf, 0xC0|modRM|base)
		return
	case mach.PoolEntry:
		at := int32(len(e.buf) + 1)
		e.refs = append(e.refs, poolRef{at, at + 4 + int32(immSize), o.ID})
		e.buf = binary.LittleEndian.AppendUint32(append(e.buf, modRM|relative), uint32(o.Disp))
		return
	}
	if o.Disp%unit != 0 || !fits8(o.Disp/unit) {
		modRM |= 0x80
	} else if o.Disp != 0 || base == relative {
		modRM |= 0x40
	}
	switch {
	case o.Scale != 0:
		scale := [...]byte{2: 0x40, 4: 0x80, 8: 0xC0}[o.Scale]
		e.buf = append(e.buf, modRM|withSIB, scale|byte(o.IndexAt.Num()&7<<3)|base)
	case base == withSIB:
		e.buf = append(e.buf, modRM|withSIB, withSIB<<3|base)
	default:
		e.buf = append(e.buf, modRM|base)
	}
	if modRM&0x80 != 0 {
		e.buf = binary.LittleEndian.AppendUint32(e.buf, uint32(o.Disp))
	} else if modRM&0x40 != 0 {
		e.buf = append(e.buf, byte(o.Disp/unit))
	}
}
