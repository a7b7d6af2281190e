package arm64

import "github.com/weftsimd/weft/internal/mach"

// A form is an instruction with its operands left open. An Inst's Size is the width of a scalar
// operation or of a memory access, and otherwise of a lane: the narrower one, if there are two kinds.
// Vector operations always take whole registers.
//
// In a name, # stands for what the size adds, ? for s or u, and ^ for the 2 of an upper half.
type form struct {
	name   string // in Arm's syntax
	goName string // empty if Go's assembler lacks it
	bits   uint32 // with every open field zero
	sizing
	args []arg
}

// A sizing says which sizes a form has, and how it encodes them.
type sizing struct {
	sizes uint8 // their sum
	field sizeField
}

type sizeField uint8

const (
	inOperand sizeField = iota // or nowhere
	inSF                       // bit 31 is set for 8 bytes
	inSFAndN                   // and so is bit 22
	inType                     // bit 22 alone
	inQ                        // bit 30 alone
	inSize                     // the logarithm is at bit 22
	inList                     // at bit 10
	inAccess                   // at bit 30, continued at bit 23
	inImm5                     // the size itself is at bit 16
	inImmH                     // at bit 19
)

var (
	words      = sizing{4 + 8, inSF}
	bitFields  = sizing{4 + 8, inSFAndN}
	floats     = sizing{4 + 8, inType}
	anyLanes   = sizing{1 + 2 + 4 + 8, inSize}
	smallLanes = sizing{1 + 2 + 4, inSize}
	anySize    = sizing{1 + 2 + 4 + 8, inOperand}
	smallSize  = sizing{1 + 2 + 4, inOperand}
	anyList    = sizing{1 + 2 + 4 + 8, inList}
)

func only(size uint8) sizing { return sizing{size, inOperand} }

// An arg is an operand of a form.
type arg struct {
	kind kind
	at   uint8 // the lowest bit of its main field
	role mach.Role
}

// A kind says what an operand is, and so how it is encoded and written. A register's Disp and Scale
// hold what goes with it.
type kind uint8

const (
	hidden kind = iota // the input that a tied result overwrites

	gpr     // of the operation's size, or 32 bits if that is less
	gprW    // 32 bits
	gprX    // 64 bits
	gprOrSP // a gpr, but number 31 is the stack pointer
	shifted // a gpr, shifted by Disp in the way that Scale says

	fpr      // the low lane of a vector register
	fprOther // a float of the other width
	vec      // all the lanes
	vecBytes // whatever the size
	vecWide  // lanes of twice the size
	vecHalf  // the low half, or the whole if the instruction says upper
	vecTable
	lane       // lane Disp, in imm5
	laneSource // the same in imm4
	laneFactor // the same in H and L
	laneList   // the same, of a load or store
	listFirst  // the first vecHalf of consecutive ones
	listNext   // implied by that
	listWhole  // a list of one vec

	imm12     // perhaps shifted by 12
	imm16     // shifted by any multiple of 16
	immMask   // a repeated, rotated run of ones
	immLeft   // a scalar shift
	immRight  // likewise
	immField  // Scale bits from bit Disp
	laneLeft  // a vector shift
	laneRight // likewise
	immByte   // where EXT starts
	immZero
	immOnes
	condition  // the instruction's own
	condition1 // the same, encoded as its opposite

	memory     // a base with an offset, or with an index that is scaled by 1 or the size
	memoryPair // a base with a small multiple of the size
	memoryBase // a base alone
)

// The ways to shift a register operand.
const (
	lsl = iota
	lsr
	asr
)

// The usual fields for registers.
const (
	rd = 0
	rn = 5
	ra = 10
	rm = 16
)

func out(k kind) arg           { return arg{k, rd, mach.Def} }
func in(k kind, at uint8) arg  { return arg{k, at, 0} }
func args(list ...arg) []arg   { return list }
func two(d, n kind) []arg      { return args(out(d), in(n, rn)) }
func three(d, n, m kind) []arg { return args(out(d), in(n, rn), in(m, rm)) }

// tied returns the operands of a form that also reads its result's register.
func tied(list []arg) []arg {
	return append(args(arg{list[0].kind, rd, mach.Def | mach.Tied}, arg{}), list[1:]...)
}

func (k kind) isVector() bool { return fpr <= k && k <= listWhole }

// isImplied reports whether an Inst leaves the operand out. Such operands come last.
func (k kind) isImplied() bool { return immZero <= k && k <= condition1 }

func (k kind) isMemory() bool { return k >= memory }

// readsFlags reports whether the form's outcome depends on more than its operands.
func (f *form) readsFlags() bool {
	last := f.args[len(f.args)-1].kind
	return last == condition || last == condition1
}

// accessesMemory reports whether the form loads or stores.
func (f *form) accessesMemory() bool { return f.args[len(f.args)-1].kind.isMemory() }

// isStore reports whether the form writes memory.
func (f *form) isStore() bool { return f.accessesMemory() && f.args[0].role&mach.Def == 0 }
