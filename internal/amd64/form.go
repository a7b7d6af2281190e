package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// A form is one row of the instruction table.
type form struct {
	name string
	enc  encoding
	layout
	props props
}

type props uint8

const (
	commutes    props = 1 << iota // operands 1 and 2 may trade places, negating any condition
	conditional                   // reads the flags; the condition is added to the opcode
	inOrder                       // Go assembly does not reverse the operands
	shortImm                      // opcode bit 1 selects a one-byte immediate
	zeroes                        // the lanes that its mask has off are cleared
)

// An encoding holds the bits of an instruction that its operands do not decide.
type encoding struct {
	prefix prefix
	space  space
	opcode byte
	digit  byte // ModRM.reg, where no operand goes there
	vex    bool
	long   bool // VEX.L is set whatever the size
	w      wBit
	needs  Features
	evex   evex // zero if AVX-512 has no encoding of its own for it
}

// Prefixes and opcode spaces are numbered as VEX numbers them.
type (
	prefix uint8
	space  uint8
	wBit   uint8
)

const (
	plain prefix = iota
	p66
	pF3
	pF2
)

const (
	oneByte space = iota
	map0F
	map0F38
	map0F3A
)

const (
	wClear wBit = iota
	wSet
	wBySize // set in an 8-byte operation
)

func legacy(p prefix, s space, opcode byte) encoding {
	return encoding{prefix: p, space: s, opcode: opcode, w: wBySize}
}

func avx(p prefix, s space, opcode byte) encoding {
	return encoding{prefix: p, space: s, opcode: opcode, vex: true, needs: HasAVX2}
}

func bmi(f Features, p prefix, s space, opcode byte) encoding {
	return encoding{prefix: p, space: s, opcode: opcode, vex: true, w: wBySize, needs: f}
}

func (e encoding) ext(digit byte) encoding  { e.digit = digit; return e }
func (e encoding) w1() encoding             { e.w = wSet; return e }
func (e encoding) l1() encoding             { e.long = true; return e }
func (e encoding) sized() encoding          { e.w = wBySize; return e }
func (e encoding) with(f Features) encoding { e.needs |= f; return e }

// A layout lists a form's operands in Intel's order.
type layout struct {
	args  []arg
	sizes uint8 // the sum of the operation sizes that exist; see also evexSizes
}

type arg struct {
	role  mach.Role
	field field
	width width
}

// A field is where an operand is encoded.
type field uint8

const (
	inReg     field = iota // ModRM.reg
	inRM                   // ModRM.rm
	inMem                  // ModRM.rm, always in memory
	inVSIB                 // ModRM.rm, in memory with a vector index of this operand's width
	inVVVV                 // VEX.vvvv
	inIs4                  // the high half of a trailing byte
	inMask                 // EVEX.aaa
	inOpcode               // the low bits of the opcode
	inImm8                 // a trailing byte
	inImm                  // as many bytes as the operation has, up to 4
	inWideImm              // as many bytes as the operation has
	implied                // not encoded, but written in assembly
	hidden                 // neither encoded nor written
)

// A width gives an operand's register file and how much of it is read from memory.
type width uint8

const (
	gpr width = iota // as wide as the operation
	gpr8
	gpr16
	gpr32
	gpr64
	low8 // a 32-bit register, or one byte of memory
	low16
	kreg
	vec // as wide as the operation
	half
	quarter
	eighth
	xmm8
	xmm16
	xmm32
	xmm64
	xmm
)

func (w width) class() mach.Class {
	switch {
	case w >= vec:
		return mach.Vector
	case w == kreg:
		return mach.Mask
	}
	return mach.Scalar
}

// bytes returns the size of a memory operand in an operation of the given size.
func (w width) bytes(size uint8) uint8 {
	switch {
	case fixedBytes[w] != 0:
		return fixedBytes[w]
	case w == gpr:
		return size
	}
	return size >> (w - vec)
}

var fixedBytes = [...]uint8{
	gpr8: 1, gpr16: 2, gpr32: 4, gpr64: 8, low8: 1, low16: 2, kreg: 8,
	xmm8: 1, xmm16: 2, xmm32: 4, xmm64: 8, xmm: 16,
}

func def(f field, w width) arg  { return arg{mach.Def, f, w} }
func tied(f field, w width) arg { return arg{mach.Def | mach.Tied, f, w} }
func use(f field, w width) arg  { return arg{0, f, w} }
func orMem(w width) arg         { return arg{mach.OrMem, inRM, w} }
func defIn(r mach.PReg) arg     { return arg{mach.Def | mach.In(r), hidden, gpr} }
func useIn(r mach.PReg) arg     { return arg{mach.In(r), hidden, gpr} }

var (
	imm8 = arg{field: inImm8}
	imm  = arg{field: inImm}
)

func ints(args ...arg) layout        { return layout{args, 4 | 8} }
func allInts(args ...arg) layout     { return layout{args, 1 | 2 | 4 | 8} }
func (l layout) imm8() layout        { return layout{append(slices.Clip(l.args), imm8), l.sizes} }
func (l layout) only(n uint8) layout { return layout{l.args, n} }

// vectors returns a layout whose sizes follow from the widths of its operands.
func vectors(args ...arg) layout {
	for _, a := range args {
		if a.width == vec {
			return layout{args, 16 | 32}
		}
	}
	return layout{args, 16}
}

// In these names g is an integer register, v a vector register, and m either a
// register or memory.
var (
	gm       = ints(def(inReg, gpr), orMem(gpr))
	ggm      = ints(def(inReg, gpr), use(inVVVV, gpr), orMem(gpr))
	gmg      = ints(def(inReg, gpr), orMem(gpr), use(inVVVV, gpr))
	vexGM    = ints(def(inVVVV, gpr), orMem(gpr))
	gmImm    = ints(def(inReg, gpr), orMem(gpr), imm)
	gmImm8   = gm.imm8()
	gImm     = ints(def(inRM, gpr), imm).only(8)
	gWideImm = ints(def(inOpcode, gpr), arg{field: inWideImm})
	storeG   = allInts(use(inMem, gpr), use(inReg, gpr))
	memImm   = allInts(use(inMem, gpr), imm)
	lea      = ints(def(inReg, gpr), use(inMem, gpr))
	setG     = ints(def(inRM, gpr8)).only(4)
	tiedG    = ints(tied(inRM, gpr), use(hidden, gpr))
	tiedGM   = ints(tied(inReg, gpr), use(hidden, gpr), orMem(gpr))
	tiedImm  = ints(tied(inRM, gpr), use(hidden, gpr), imm)
	tiedImm8 = allInts(tied(inRM, gpr), use(hidden, gpr), imm8)
	tiedCL   = allInts(tied(inRM, gpr), use(hidden, gpr), arg{mach.In(cx), implied, gpr})
	bswap    = ints(tied(inOpcode, gpr), use(hidden, gpr))
	testGM   = allInts(use(inReg, gpr), orMem(gpr))
	testMG   = allInts(orMem(gpr), use(inReg, gpr))
	testImm  = allInts(orMem(gpr), imm)
	multiply = ints(defIn(ax), defIn(dx), useIn(ax), orMem(gpr))              // low, high, x, y
	mulx     = ints(def(inReg, gpr), def(inVVVV, gpr), useIn(dx), orMem(gpr)) // high, low, x, y
	divide   = ints(defIn(ax), defIn(dx), useIn(ax), useIn(dx), orMem(gpr))   // quotient, remainder, low, high, divisor

	bare        = vectors()
	vv          = vectors(def(inReg, vec), use(inRM, vec))
	vm          = convert(vec, vec)
	vvm         = vectors(def(inReg, vec), use(inVVVV, vec), orMem(vec))
	vmImm       = vm.imm8()
	vvmImm      = vvm.imm8()
	vvmv        = vectors(def(inReg, vec), use(inVVVV, vec), orMem(vec), use(inIs4, vec))
	shiftImm    = vectors(def(inVVVV, vec), use(inRM, vec), imm8)
	shiftBy     = vectors(def(inReg, vec), use(inVVVV, vec), orMem(xmm))
	insertPS    = vectors(def(inReg, xmm), use(inVVVV, xmm), orMem(xmm32), imm8) // of lane 0 only
	insertBlock = vectors(def(inReg, vec), use(inVVVV, vec), orMem(xmm), imm8).only(32)
	loadBlocks  = vectors(def(inReg, vec), use(inMem, xmm)).only(32)
	maskedLoad  = vectors(def(inReg, vec), use(inVVVV, vec), use(inMem, vec))
	maskedStore = vectors(use(inMem, vec), use(inVVVV, vec), use(inReg, vec))
	signs       = vectors(def(inReg, gpr32), use(inRM, vec))
	intToFloat  = ints(def(inReg, xmm), use(inVVVV, xmm), orMem(gpr))
)

func extend(from width, sizes uint8) layout { return ints(def(inReg, gpr), orMem(from)).only(sizes) }
func convert(to, from width) layout         { return vectors(def(inReg, to), orMem(from)) }
func load(w width) layout                   { return vectors(def(inReg, w), use(inMem, w)) }
func store(w width) layout                  { return vectors(use(inMem, w), use(inReg, w)) }
func fromG(w width) layout                  { return convert(xmm, w) }
func toG(w width) layout                    { return vectors(def(inRM, w), use(inReg, xmm)) }
func test(w width) layout                   { return vectors(use(inReg, w), orMem(w)) }
func scalar(w width) layout                 { return vectors(def(inReg, xmm), use(inVVVV, xmm), orMem(w)) }
func insert(w width) layout                 { return scalar(w).imm8() }
func extract(to, from width) layout         { return vectors(def(inRM, to), use(inReg, from), imm8) }
func extractTo(to, from width) layout       { return vectors(use(inMem, to), use(inReg, from), imm8) }
func fused(w width) layout {
	return vectors(tied(inReg, w), use(hidden, w), use(inVVVV, w), orMem(w))
}

// apart is the role of a result that overwrites one input and must be clear of the others.
const apart = mach.Def | mach.Tied | mach.Early

// gather's operands are the result, the lanes to keep, the address, and the mask
// after and before: the instruction clears it.
func gather(data, index width) layout {
	return vectors(arg{apart, inReg, data}, use(hidden, data), use(inVSIB, index), arg{apart, inVVVV, data}, use(hidden, data))
}

func choose[T any](c bool, yes, no T) T {
	if c {
		return yes
	}
	return no
}
