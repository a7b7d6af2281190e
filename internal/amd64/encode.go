package amd64

import (
	"encoding/binary"
	"math/bits"

	"github.com/weftsimd/weft/internal/mach"
)

// frameBias is the distance from SP to the frame in machine code: a return
// address, and the two words that the trampoline keeps for itself.
const frameBias = 24

// An encoder appends instructions to a buffer.
type encoder struct {
	buf     []byte
	slots   []mach.Slot
	refs    []poolRef
	onlyVEX bool // no instruction can need EVEX
}

// A poolRef is a RIP-relative displacement, to be filled in once the pool is placed.
type poolRef struct {
	at, end int32 // the displacement, and the end of its instruction
	entry   int32
}

// fields says which operand of a form goes in each field, counting from 1.
type fields struct {
	reg, rm, vvvv, mask, opcode, trailing uint8
	hasBytes                              bool // some register may be one byte wide
}

var fieldsOf = findFields()

func findFields() (all [len(forms)]fields) {
	for op := range forms {
		at := &all[op]
		for i, a := range forms[op].args {
			if in := [...]*uint8{
				inReg: &at.reg, inRM: &at.rm, inMem: &at.rm, inVSIB: &at.rm, inVVVV: &at.vvvv, inMask: &at.mask, inOpcode: &at.opcode,
				inIs4: &at.trailing, inImm8: &at.trailing, inImm: &at.trailing, inWideImm: &at.trailing, hidden: nil,
			}[a.field]; in != nil {
				*in = uint8(i + 1)
			}
			at.hasBytes = at.hasBytes || a.width == gpr8
		}
	}
	return all
}

// number returns the number of the register in a field, or 0.
func number(in *mach.Inst, operand uint8) byte {
	if operand == 0 {
		return 0
	}
	return byte(in.Args[operand-1].At.Num())
}

// address returns the base and the displacement of o, a register or a memory operand.
func (e *encoder) address(o *mach.Operand) (base byte, disp int64) {
	switch o.Kind {
	case mach.Local, mach.Spill:
		return byte(sp), o.Disp + frameBias
	case mach.Arg:
		return byte(regArgs), o.Disp + int64(e.slots[o.ID].Offset)
	case mach.PoolEntry:
		return 0, o.Disp
	}
	return byte(o.At.Num()), o.Disp
}

// trailer returns the immediate that ends in.
func trailer(in *mach.Inst, operand uint8) (imm int64, size uint8) {
	switch o := &in.Args[operand-1]; forms[in.Op].args[operand-1].field {
	case inIs4:
		return int64(o.At.Num() << 4), 1
	case inImm8:
		return o.Disp, 1
	case inImm:
		return o.Disp, min(in.Size, 4)
	default:
		return o.Disp, in.Size
	}
}

// needsREX reports whether in names one of the byte registers 4 to 7, which would else be AH to BH.
func needsREX(in *mach.Inst) bool {
	for i, a := range forms[in.Op].args {
		if o := &in.Args[i]; o.Kind == mach.Register && o.At.Num() >= 4 && a.field <= inRM && (a.width == gpr8 || a.width == gpr && in.Size == 1) {
			return true
		}
	}
	return false
}

// inst appends the machine code of in, a row of the form table.
func (e *encoder) inst(in *mach.Inst) {
	f, at := &forms[in.Op], &fieldsOf[in.Op]
	opcode, reg, vvvv := f.enc.opcode, f.enc.digit|number(in, at.reg), number(in, at.vvvv)
	var (
		rm        *mach.Operand
		x, base   byte
		disp, imm int64
		immSize   uint8
	)
	if at.rm != 0 {
		rm = &in.Args[at.rm-1]
		if base, disp = e.address(rm); scaleOf(rm) != 0 {
			x = byte(rm.IndexAt.Num())
		}
	} else {
		base = number(in, at.opcode)
		opcode += base & 7
	}
	if at.trailing != 0 {
		imm, immSize = trailer(in, at.trailing)
	}
	switch {
	case f.props&conditional != 0:
		opcode += byte(in.Cond)
	case in.Size == 1:
		opcode &^= 1
	case f.props&shortImm != 0 && fits8(imm):
		opcode, immSize = opcode|2, 1
	}
	wrxb := reg&8>>1 | x&8>>2 | base&8>>3
	if f.enc.w == wSet || f.enc.w == wBySize && in.Size == 8 {
		wrxb |= 8
	}
	b, unit := e.buf, int64(1) // of a one-byte displacement
	switch {
	case !e.onlyVEX && usesEVEX(in):
		// The fifth bits of register numbers go where the operands leave room.
		wrxb |= base&16>>3 | byte(when(f.enc.evex.wSet, 8, 0))
		last := in.Size>>5<<5 | ^(vvvv|x)&16>>1 | number(in, at.mask) | byte(when(isBroadcast(*rm), 0x10, 0)|when(f.props&zeroes != 0, 0x80, 0))
		b = append(b, 0x62, ^wrxb<<5|^reg&16|byte(f.enc.space), wrxb&8<<4|^vvvv&15<<3|4|byte(f.enc.prefix), last)
		unit = f.displacementUnit(f.args[at.rm-1], rm, in.Size)
	case f.enc.vex:
		b = f.enc.appendVEX(b, in.Size, wrxb, vvvv)
	default:
		b = f.enc.appendLegacy(b, in.Size, wrxb, (at.hasBytes || in.Size == 1) && needsREX(in))
	}
	switch b = append(b, opcode); {
	case rm == nil:
	case rm.Kind == mach.Register:
		b = append(b, 0xC0|reg&7<<3|base&7)
	case rm.Kind == mach.PoolEntry:
		field := int32(len(b) + 1)
		e.refs = append(e.refs, poolRef{field, field + 4 + int32(immSize), rm.ID})
		b = binary.LittleEndian.AppendUint32(append(b, reg&7<<3|relative), uint32(disp))
	default:
		b = appendAddress(b, reg&7<<3, base&7, x&7, scaleOf(rm), disp, unit)
	}
	for i := range immSize {
		b = append(b, byte(imm>>(8*i)))
	}
	e.buf = b
}

func (enc *encoding) appendVEX(b []byte, size, wrxb, vvvv byte) []byte {
	last := ^vvvv&15<<3 | byte(enc.prefix)
	if size == 32 || enc.long {
		last |= 4
	}
	if enc.space == map0F && wrxb&^4 == 0 {
		return append(b, 0xC5, ^wrxb&4<<5|last)
	}
	return append(b, 0xC4, ^wrxb<<5|byte(enc.space), wrxb&8<<4|last)
}

var (
	prefixBytes = [...]byte{p66: 0x66, pF3: 0xF3, pF2: 0xF2}
	spaceBytes  = [...]string{map0F: "\x0F", map0F38: "\x0F\x38", map0F3A: "\x0F\x3A"}
)

func (enc *encoding) appendLegacy(b []byte, size, wrxb byte, needsREX bool) []byte {
	if size == 2 {
		b = append(b, 0x66)
	}
	if enc.prefix != plain {
		b = append(b, prefixBytes[enc.prefix])
	}
	if wrxb != 0 || needsREX {
		b = append(b, 0x40|wrxb)
	}
	if enc.space != oneByte {
		b = append(b, spaceBytes[enc.space]...)
	}
	return b
}

// The register numbers that mean something else in an address.
const (
	withSIB  = 4 // as rm; as an index, none
	relative = 5 // as rm or base without a displacement, not the register
)

// appendAddress appends ModRM, which has its middle field already, and what follows it.
func appendAddress(b []byte, modRM, base, index, scale byte, disp, unit int64) []byte {
	short := disp >> bits.TrailingZeros64(uint64(unit))
	if short*unit != disp || !fits8(short) {
		modRM |= 0x80
	} else if disp != 0 || base == relative {
		modRM |= 0x40
	}
	switch {
	case scale != 0:
		b = append(b, modRM|withSIB, byte(bits.TrailingZeros8(scale))<<6|index<<3|base)
	case base == withSIB:
		b = append(b, modRM|withSIB, withSIB<<3|base)
	default:
		b = append(b, modRM|base)
	}
	if modRM&0x80 != 0 {
		return binary.LittleEndian.AppendUint32(b, uint32(disp))
	} else if modRM&0x40 != 0 {
		return append(b, byte(short))
	}
	return b
}
