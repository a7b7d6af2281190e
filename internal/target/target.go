// Package target describes CPUs as data: their registers, and the ops that their back ends select.
//
// # From vector IR to legal IR
//
// Package expand rewrites each lanewise op that the target lacks (see [Target.Has]) into ops that it
// has, at any number of lanes. Package legal then makes the function legal, which means:
//
//   - The regions are Block, If and Loop. There is no Span, Require, Pick or StorePacked.
//   - No vector is larger than a register. A shorter one sits in the low bytes of a register whose other
//     bytes are undefined, and its loads and stores touch only its own bytes.
//   - Bool is scalar. Vector conditions are integer masks, made by MaskEq, MaskGtS, MaskGtU, MaskF and bitwise
//     ops, and read by Blend, AnySet, AllSet, SignBits and masked memory ops.
//   - Every lanewise op is one that the target has. Scalar division never meets a zero divisor or overflows.
//   - Splat, Extract, Insert, Bitcast, any Shuffle, and the other ops across lanes may have any legal type.
//   - A memory op with a scalar index has any scale and offset, and is unmasked unless
//     [Target.MasksMemory]. With a vector index it is a Load for which [Target.Gathers] holds, with
//     a scale of 1, 2, 4 or 8. The safe operand of a Load means nothing any more.
//
// Where RecordFields allows, a vector of 8 or 16 bytes may be loaded or stored as a field (see
// [ir.Func.Field]). A load may then read all of its records, and each field of them is stored, in order.
//
// A target with mask registers differs in these ways:
//
//   - A vector of Bool has at most 64 lanes, and there are no integer masks. It is made by comparisons, bitwise
//     ops and Splat, and read by Select between numbers, Any, MaskBits and memory ops. Its only Shuffles take
//     consecutive lanes of one, or join two of at least eight lanes.
//   - A Store has a vector index, with those same scales, where [Target.Scatters] holds.
//   - A StorePacked has up to [Target.PackedLanes] lanes.
package target

import (
	"math"

	"github.com/weftsimd/weft/internal/ir"
)

// A Target is one tier of one architecture.
type Target struct {
	Name, GOARCH string
	VectorBytes  int // the size of a vector register
	VectorRegs   int
	MaskRegs     int // registers that hold a bit per lane, if it has any

	PermutesPairs bool // one instruction takes four-byte lanes from anywhere in two registers
	CheapMaskBits bool // one instruction takes a register's sign bits

	// Widens says that arithmetic extends either half of a register on its way in, and that one
	// instruction narrows two registers. A multiply-high is made from those, and is dear.
	Widens bool
	// RecordFields is the most fields that one instruction moves between records and registers, if any does.
	RecordFields int

	// What some CPUs of the tier do so slowly that it pays to avoid it on all.
	SlowGathers      bool // a load or store for each lane beats an unmasked gather or scatter
	SlowMaskedStores bool // it pays to test for all lanes on, and for none, first

	scalar, vector  nativeOps
	conversions     []conversion // of vectors; scalars have them all but perhaps UToF
	masked, gathers elemSet
	scatters, packs elemSet
	shiftsWords     bool // each lane of I16 can have its own count
}

// Hurried returns t as a compiler that is waited for should see it. With 64 bytes to fill, a load for each lane
// takes much longer to compile than one gather, and saves little.
func (t *Target) Hurried() *Target {
	if t.VectorBytes < 64 || !t.SlowGathers {
		return t
	}
	hurried := *t
	hurried.SlowGathers = false
	return &hurried
}

// An elemSet holds elements as bits.
type elemSet uint16

const (
	bools elemSet = 1 << ir.Bool
	i8    elemSet = 1 << ir.I8
	i16   elemSet = 1 << ir.I16
	i32   elemSet = 1 << ir.I32
	i64   elemSet = 1 << ir.I64
	f32   elemSet = 1 << ir.F32
	f64   elemSet = 1 << ir.F64
	ptrs  elemSet = 1 << ir.Ptr

	ints   = i8 | i16 | i32 | i64
	floats = f32 | f64
)

func (s elemSet) has(e ir.Elem) bool { return s>>e&1 != 0 }

// nativeOps gives the elements on which each op is native: those of its last operand.
type nativeOps [math.MaxUint8 + 1]elemSet

type conversion struct {
	op       ir.Op
	from, to elemSet
}

// Has reports whether op, which is not a conversion, is native on operands of type typ.
// For Select that is the type chosen. For shifts see also Shifts.
func (t *Target) Has(op ir.Op, typ ir.Type) bool {
	if typ.IsVector() {
		return t.vector[op].has(typ.Elem)
	}
	return t.scalar[op].has(typ.Elem)
}

// Converts reports whether the conversion op from the type from is native.
// A vector Narrow always counts as native, since package legal makes it from packs and shuffles.
func (t *Target) Converts(op ir.Op, from ir.Type, to ir.Elem) bool {
	if !from.IsVector() {
		return op != ir.UToF || t.scalar[op].has(from.Elem)
	}
	for _, c := range t.conversions {
		if c.op == op && c.from.has(from.Elem) && c.to.has(to) {
			return true
		}
	}
	return op == ir.Narrow
}

// Shifts reports whether the shift in, whose operands are values of f, is native. A scalar needs a
// count that is below its width, and a vector of I16 may need one that is a constant or a Splat.
// Where there is ShiftU, a vector needs a constant.
func (t *Target) Shifts(f *ir.Func, in *ir.Instr) bool {
	typ, count := f.Type(in.Args[0]), in.Args[1]
	_, isConst := f.Bits(count)
	switch {
	case !t.Has(in.Op, typ):
		return false
	case !typ.IsVector():
		return f.Range(count).UMax < uint64(typ.Elem.Bits())
	case t.Has(ir.ShiftU, typ):
		return isConst
	}
	return typ.Elem != ir.I16 || t.shiftsWords || isConst || f.Op(count) == ir.Splat
}

// MasksMemory reports whether consecutive elements e can be loaded and stored under a mask.
func (t *Target) MasksMemory(e ir.Elem) bool { return t.masked.has(e) }

// Gathers reports whether elements e can be loaded, under a mask or not, by a vector of I32 or I64 indexes.
func (t *Target) Gathers(e ir.Elem) bool { return t.gathers.has(e) }

// Scatters is like Gathers for stores, which the target makes in the order of the lanes.
func (t *Target) Scatters(e ir.Elem) bool { return t.scatters.has(e) }

// PackedLanes returns how many elements e one StorePacked takes, or 0 if the target has none.
// Narrow ones are packed in lanes of four bytes.
func (t *Target) PackedLanes(e ir.Elem) int {
	if !t.packs.has(e) {
		return 0
	}
	return t.VectorBytes / max(e.Size(), ir.I32.Size())
}

// Native reports whether t has in, a lanewise op or conversion whose operands are values of f.
func (t *Target) Native(f *ir.Func, in *ir.Instr) bool {
	switch op := in.Op; {
	case op.IsConversion():
		return t.Converts(op, f.Type(in.Args[0]), in.Type.Elem)
	case op.IsShift():
		return t.Shifts(f, in)
	default:
		return t.Has(op, f.Type(in.Args[op.Arity()-1]))
	}
}
