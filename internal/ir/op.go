package ir

import "math"

// An Op is what an instruction does. Its row in the op table says the rest.
type Op uint8

// The ops. Operands are called x, y and z, and ops work lane by lane unless they say otherwise.
const (
	Invalid Op = iota

	// Values that are in no body.

	Const  // the same bits in every lane (Imm), or a table of them (Aux)
	Param  // of the function or of a region; Aux names it
	Result // of a region; Aux names it

	// Integers. They wrap. And, Or, Xor and AndNot also take Bool.

	Add
	Sub
	Mul
	MulHiS // the upper half of the full product
	MulHiU
	DivS // as Go's, and x/0 is x
	DivU
	RemS // as Go's, and x%0 is 0
	RemU
	And
	Or
	Xor
	AndNot // x &^ y
	Shl    // the count is unsigned, has x's type and, as in Go, may pass the width
	ShrS
	ShrU
	MinS
	MinU
	MaxS
	MaxU
	Abs
	AddSatS
	AddSatU
	SubSatS
	SubSatU
	AvgU // (x+y+1)/2 without the overflow
	PopCount
	LeadingZeros
	TrailingZeros
	ByteSwap

	// Floats. The sign and payload of a NaN result are open.

	FAdd
	FSub
	FMul
	FDiv
	FMA // x*y+z, rounded once
	FNeg
	FAbs
	FSqrt
	FMin // as Go's: NaN wins, and -0 is less than 0
	FMax
	FLesser  // x if x < y, else y
	FGreater // x if x > y, else y
	Floor
	Ceil
	Trunc
	RoundEven

	// Functions of package math, to within 4 ULP. Package vmath replaces them.

	Exp
	Exp2
	Log
	Log2
	Log10
	Pow
	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Atan2
	Tanh
	Erf
	Hypot

	// Comparisons give Bool. Only FNe is true of a NaN.

	Eq
	Ne
	LtS
	LeS
	LtU
	LeU
	FEq
	FNe
	FLt
	FLe
	Select // y if x, else z

	// Conversions.

	ZExt
	SExt
	Narrow  // keeps the low bits
	IToF    // from I32 or I64
	UToF    // likewise
	FToI    // towards zero, to I32 or I64; the least integer if out of range, but any if Fast
	FConv   // between F32 and F64
	Bitcast // the same bytes, little-endian; the number of lanes may change

	// Across lanes.

	Splat       // a scalar in every lane
	Extract     // lane Imm of x
	Pick        // lane y (an I64, modulo the lanes) of x
	Insert      // x with y in lane Imm
	Shuffle     // the lanes of x followed by y that table Aux lists; DontCare leaves one open
	Any         // whether some lane of a Bool is true
	MaskBits    // an I64 with bit k set if lane k of a Bool is true; at most 64 lanes
	MulAddPairs // I16 to I32: the signed products, summed in neighbouring pairs
	SumBytes    // I8 to I64: the unsigned bytes, summed in eights
	Peer        // the scalar float x as a nearby iteration of a Whole loop has it: see Builder.Peer

	// Ops that instruction sets have, made while lowering. A mask here is an integer vector as
	// wide as what it selects, with all bits or none set in each lane.

	MulWideU // I64: the product of the low halves
	MulWideS
	MulAddBytes // I8 to I16: the products of unsigned x and signed y, summed in neighbouring pairs, which saturate
	ShiftS      // x shifted left by the signed low byte of y, or right if that is negative
	ShiftU
	Lookup   // I8: 0 if y is negative, else lane y%16 of x, which has 16 lanes
	Permute  // lane y (modulo the lanes) of x; x has 32-bit elements and y is I32
	PackSatS // the signed lanes of x then y, clamped to signed integers of half the width
	PackSatU // the same, clamped to unsigned ones
	MaskEq
	MaskGtS
	MaskGtU
	MaskF    // compares floats by FloatTest Imm
	Blend    // y where mask x is set, else z
	AnySet   // whether a mask has some lane set
	AllSet   // whether it has all set
	SignBits // an I64 with bit k set if lane k is negative

	// Pointers.

	Local   // Imm bytes, undefined at first, that live as long as their body; private to an iteration
	Data    // the read-only bytes of string Aux
	Span    // x, with the promise that accesses through it stay from byte y up to byte z
	PtrAdd  // x plus y bytes
	PtrDiff // the bytes from y to x
	IsNil

	// Memory. The operands are numbered by ArgBuffer and its like. The address is
	// buffer + index*Aux + Imm. A scalar index (I64) reaches consecutive elements; a vector
	// index (I32, signed, or I64) one element per lane. Lanes whose mask is false touch nothing.

	Load        // lanes that are off read zero; safe says that Load is in bounds even if its mask, or the branch it is in, is off
	Store       // where lanes collide, the last wins
	StorePacked // the lanes that are on go to consecutive elements; the index is scalar

	// Effects.

	Check   // unless x, the function stops with trap Imm (above 0), reporting the I64s y and z
	Require // unless x, the innermost Attempt gives up
	Poll    // lets the Go runtime preempt the goroutine, and move its stack

	// Regions.

	Block
	If      // operand: the condition
	Loop    // operands: the first values of its parameters
	For     // operands: from, to, first values; parameters: the counter (I64), the rest; only continued; results: the last values
	Attempt // a For that may give up at any iteration, undoing it; its first result is the counter where it stopped

	// Jumps.

	Break
	Continue
	Return

	numOps
)

// The operands of memory ops.
const (
	ArgBuffer = 0
	ArgIndex  = 1
	ArgMask   = 2 // a scalar true, or one Bool (or lowered mask) per lane
	ArgSafe   = 3 // of Load: a scalar Bool
	ArgValue  = 3 // of Store and StorePacked
)

// DontCare marks a lane of a Shuffle that nothing depends on.
const DontCare = -1

// A FloatTest is the comparison that MaskF makes. Each odd one is the opposite of the one before.
type FloatTest int64

// The float tests.
const (
	TestEq FloatTest = iota
	TestNe
	TestLt
	TestNotLt
	TestLe
	TestNotLe
)

// Flags qualify an instruction.
type Flags uint16

// The flags.
const (
	Fast        Flags = 1 << iota // a float op may be fused or reordered
	Length                        // an I64 Param or Load is from 0 to MaxLength
	Fixed                         // a Load reads memory that the function never writes
	Likely                        // an If nearly always takes its first arm
	Unlikely                      // an If hardly ever does, or an Attempt is hardly ever reached
	InLanes                       // a For is to run in lanes
	Independent                   // its iterations are promised to touch different elements
	Parallel                      // a For may be split over goroutines; a Param points to a piece's stop flag
	Brief                         // a loop makes so few trips that it need not poll
	Dense                         // an If is part of a switch, and may become a jump table; not for Go assembly
	Rough                         // a function from Exp to Hypot need only be as accurate as a GPU's
	Loose                         // a StorePacked may leave anything in the elements that its other lanes would have taken

	// Whole is for an Independent Attempt that is all the work of its function, makes at least one trip, has
	// bounds that are multiples of WholeTrips, carries nothing, and has neither exit nor check. It only runs in lanes.
	Whole
)

// WholeTrips is a multiple of any number of lanes that a Whole loop may run in.
const WholeTrips = 64

var flagNames = [...]string{
	"fast", "length", "fixed", "likely", "unlikely", "lanes", "independent", "parallel", "brief", "dense", "rough", "loose", "whole",
}

// MaxLength bounds the length of any slice whose elements take space.
const MaxLength = 1 << 56

type props uint16

const (
	commutes    props = 1 << iota
	associates        // exactly; floats need Fast
	approximate       // eval is only near the result, so constants do not fold
	lowered           // only back ends make it
	effect            // it must run even if its value is unused
	region
	jump
	lanewise // these three follow from the rest of the row
	folds
	pure
)

// A trait is the little of an op's row that is read for every instruction, kept close together.
type trait struct {
	props     props
	arity     uint8
	likeFirst bool // the result has the type of the first operand
}

// traits has room for any Op, so that reading it needs no bounds check.
var traits [math.MaxUint8 + 1]trait

func init() {
	for op := range numOps {
		info := &ops[op]
		has := info.props | choose(info.lane != nil, lanewise|pure, 0) | choose(info.whole != nil || Data <= op && op <= IsNil, pure, 0)
		if (info.lane != nil || info.whole != nil) && has&approximate == 0 {
			has |= folds
		}
		traits[op] = trait{has, uint8(info.sig.arity), info.sig.likeFirst}
	}
}

func (op Op) has(some props) bool { return traits[op].props&some != 0 }

func (op Op) String() string { return ops[op].name }

// Commutes reports whether op's first two operands may be swapped.
func (op Op) Commutes() bool { return op.has(commutes) }

// Associates reports whether a chain of op may be regrouped without changing the result.
func (op Op) Associates() bool { return op.has(associates) }

// IsApproximate reports whether op is one of the functions from Exp to Hypot.
func (op Op) IsApproximate() bool { return op.has(approximate) }

// IsLanewise reports whether each lane of op's result depends only on that lane of its operands.
func (op Op) IsLanewise() bool { return op.has(lanewise) }

// IsPure reports whether op's result depends on nothing but its operands, so that it can run anywhere.
func (op Op) IsPure() bool { return op.has(pure) }

func (op Op) isCommonArithmetic() bool {
	return FAdd <= op && op <= FSqrt || op == FLesser || op == FGreater
}

// IsCompare reports whether op compares two values and gives Bool.
func (op Op) IsCompare() bool { return Eq <= op && op <= FLe }

// IsBitwise reports whether op is And, Or, Xor or AndNot.
func (op Op) IsBitwise() bool { return And <= op && op <= AndNot }

// IsShift reports whether op is Shl, ShrS or ShrU.
func (op Op) IsShift() bool { return Shl <= op && op <= ShrU }

// IsDivision reports whether op gives the quotient or the remainder of integers.
func (op Op) IsDivision() bool { return DivS <= op && op <= RemU }

// IsIntExtreme reports whether op gives the minimum or the maximum of integers.
func (op Op) IsIntExtreme() bool { return MinS <= op && op <= MaxU }

// IsExtension reports whether op makes an integer wider.
func (op Op) IsExtension() bool { return op == ZExt || op == SExt }

// IsResize reports whether op makes an integer wider or narrower.
func (op Op) IsResize() bool { return op.IsExtension() || op == Narrow }

// IsConversion reports whether op converts each lane's number to another element.
func (op Op) IsConversion() bool { return ZExt <= op && op <= FConv }

// IsMemory reports whether op reads or writes a buffer.
func (op Op) IsMemory() bool { return op == Load || op.IsStore() }

// IsStore reports whether op writes a buffer.
func (op Op) IsStore() bool { return op == Store || op == StorePacked }

// HasEffect reports whether op must run even if nothing uses its value.
func (op Op) HasEffect() bool { return op.has(effect) }

// IsRegion reports whether op has a body.
func (op Op) IsRegion() bool { return op.has(region) }

// IsLoop reports whether op has a body that may repeat.
func (op Op) IsLoop() bool { return op == Loop || op.IsCounted() }

// IsCounted reports whether op is a loop with a counter.
func (op Op) IsCounted() bool { return op == For || op == Attempt }

// IsJump reports whether op ends a body.
func (op Op) IsJump() bool { return op.has(jump) }

// Arity returns the number of operands of an op that is neither a region nor a jump.
func (op Op) Arity() int { return int(traits[op].arity) }

// Ops returns every op, in order.
func Ops() []Op {
	all := make([]Op, numOps-1)
	for i := range all {
		all[i] = Op(i + 1)
	}
	return all
}
