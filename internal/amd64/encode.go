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
	aligned bool // see alignsFrame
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
	isPlainVEX                            bool // it has that encoding, both fields of ModRM and no immediate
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
		at.isPlainVEX = forms[op].enc.vex && at.reg != 0 && at.rm != 0 && at.trailing == 0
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

// A place is what ModRM.rm stands for: a register, or an address.
type place struct {
	base, index byte
	disp        int64
}

func (e *encoder) place(o *mach.Operand) place {
	p := place{base: byte(o.At.Num()), disp: o.Disp}
	if scaleOf(o) != 0 {
		p.index = byte(o.IndexAt.Num())
	}
	switch o.Kind {
	case mach.Local, mach.Spill:
		base, disp := inFrame(o, e.aligned)
		p.base, p.disp = byte(base), disp+int64(choose(base == sp, frameBias, 0))
	case mach.Arg:
		p.base, p.disp = byte(regArgs), o.Disp+int64(e.slots[o.ID].Offset)
	case mach.PoolEntry:
		p.base = 0
	}
	return p
}

// highBits returns the four bits that every kind of prefix has, in the order of REX.
func (enc *encoding) highBits(size, reg byte, rm place) (wrxb byte) {
	if enc.w == wSet || enc.w == wBySize && size == 8 {
		wrxb = 8
	}
	return wrxb | reg&8>>1 | rm.index&8>>2 | rm.base&8>>3
}

type immediate struct {
	value int64
	size  uint8
}

// trailer returns the immediate that ends in.
func trailer(in *mach.Inst, operand uint8) immediate {
	switch o := &in.Args[operand-1]; forms[in.Op].args[operand-1].field {
	case inIs4:
		return immediate{int64(o.At.Num() << 4), 1}
	case inImm8:
		return immediate{o.Disp, 1}
	case inImm:
		return immediate{o.Disp, min(in.Size, 4)}
	default:
		return immediate{o.Disp, in.Size}
	}
}

// needsREX reports whether in names one of the byte registers 4 to 7, which would else be AH to BH.
func needsREX(in *mach.Inst) bool {
	for i, a := range forms[in.Op].args {
		isByte := a.width == gpr8 || a.width == gpr && in.Size == 1
		if o := &in.Args[i]; isByte && o.Kind == mach.Register && o.At.Num() >= 4 && a.field <= inRM {
			return true
		}
	}
	return false
}

// inst appends the machine code of in, a row of the form table.
func (e *encoder) inst(in *mach.Inst) {
	enc, at := &forms[in.Op].enc, &fieldsOf[in.Op]
	if !at.isPlainVEX || in.Args[at.rm-1].Kind != mach.Register || !e.onlyVEX && usesEVEX(in) {
		e.general(in, enc, at)
		return
	}
	// Most instructions are just a prefix, an opcode and registers.
	reg, rm := number(in, at.reg), number(in, at.rm)
	e.vex(enc, in.Size, enc.highBits(in.Size, reg, place{base: rm}), number(in, at.vvvv))
	e.buf = append(e.buf, 0xC0|reg&7<<3|rm&7)
}

func (e *encoder) general(in *mach.Inst, enc *encoding, at *fields) {
	reg, rm := enc.digit|number(in, at.reg), place{base: number(in, at.opcode)}
	var o *mach.Operand
	if at.rm != 0 {
		if o = &in.Args[at.rm-1]; o.Kind == mach.Register {
			rm.base = byte(o.At.Num())
		} else {
			rm = e.place(o)
		}
	}
	var imm immediate
	if at.trailing != 0 {
		imm = trailer(in, at.trailing)
	}
	wrxb, unit := enc.highBits(in.Size, reg, rm), int64(1) // of a one-byte displacement
	switch {
	case !e.onlyVEX && usesEVEX(in):
		e.evex(in, wrxb, reg, rm)
		unit = forms[in.Op].displacementUnit(forms[in.Op].args[at.rm-1], o, in.Size)
	case enc.vex:
		e.vex(enc, in.Size, wrxb, number(in, at.vvvv))
	default:
		imm = e.legacy(in, wrxb, imm)
	}
	switch middle := reg & 7 << 3; {
	case o == nil:
	case o.Kind == mach.Register:
		e.buf = append(e.buf, 0xC0|middle|rm.base&7)
	case o.Kind == mach.PoolEntry:
		field := int32(len(e.buf) + 1)
		e.refs = append(e.refs, poolRef{field, field + 4 + int32(imm.size), o.ID})
		e.buf = binary.LittleEndian.AppendUint32(append(e.buf, middle|relative), uint32(rm.disp))
	default:
		e.buf = appendAddress(e.buf, middle, rm.base&7, rm.index&7, scaleOf(o), rm.disp, unit)
	}
	for i := range imm.size {
		e.buf = append(e.buf, byte(imm.value>>(8*i)))
	}
}

// evex appends that prefix and the opcode. The fifth bits of register numbers go where the operands leave room.
func (e *encoder) evex(in *mach.Inst, wrxb, reg byte, rm place) {
	f, at := &forms[in.Op], &fieldsOf[in.Op]
	vvvv := number(in, at.vvvv)
	wrxb |= rm.base&16>>3 | byte(choose(f.enc.evex.wSet, 8, 0))
	last := in.Size>>5<<5 | ^(vvvv|rm.index)&16>>1 | number(in, at.mask)
	last |= byte(choose(isBroadcast(in.Args[at.rm-1]), 0x10, 0) | choose(f.props&zeroes != 0, 0x80, 0))
	e.buf = append(e.buf, 0x62, ^wrxb<<5|^reg&16|byte(f.enc.space), wrxb&8<<4|^vvvv&15<<3|4|byte(f.enc.prefix), last, f.enc.opcode)
}

// legacy appends the prefixes and the opcode of an integer instruction, and returns imm as that takes it.
func (e *encoder) legacy(in *mach.Inst, wrxb byte, imm immediate) immediate {
	f, at := &forms[in.Op], &fieldsOf[in.Op]
	opcode := f.enc.opcode + number(in, at.opcode)&7
	switch {
	case f.props&conditional != 0:
		opcode += byte(in.Cond)
	case in.Size == 1:
		opcode &^= 1
	case f.props&shortImm != 0 && fits8(imm.value):
		opcode, imm.size = opcode|2, 1
	}
	if in.Size == 2 {
		e.buf = append(e.buf, 0x66)
	}
	if f.enc.prefix != plain {
		e.buf = append(e.buf, prefixBytes[f.enc.prefix])
	}
	if wrxb != 0 || (at.hasBytes || in.Size == 1) && needsREX(in) {
		e.buf = append(e.buf, 0x40|wrxb)
	}
	if f.enc.space != oneByte {
		e.buf = append(e.buf, spaceBytes[f.enc.space]...)
	}
	e.buf = append(e.buf, opcode)
	return imm
}

// vex appends that prefix and the opcode.
func (e *encoder) vex(enc *encoding, size, wrxb, vvvv byte) {
	last := ^vvvv&15<<3 | byte(enc.prefix)
	if size == 32 || enc.long {
		last |= 4
	}
	if enc.space == map0F && wrxb&^4 == 0 {
		e.buf = append(e.buf, 0xC5, ^wrxb&4<<5|last, enc.opcode)
	} else {
		e.buf = append(e.buf, 0xC4, ^wrxb<<5|byte(enc.space), wrxb&8<<4|last, enc.opcode)
	}
}

var (
	prefixBytes = [...]byte{p66: 0x66, pF3: 0xF3, pF2: 0xF2}
	spaceBytes  = [...]string{map0F: "\x0F", map0F38: "\x0F\x38", map0F3A: "\x0F\x3A"}
)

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
