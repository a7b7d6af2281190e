// Package arm64 is the back end for ARMv8.0 with NEON: instruction selection, one table of
// instruction forms, and from that both machine code and Go assembly.
//
// The two outputs are flavours of one allocated function. In Go assembly it is an ABI0 function
// that finds its arguments through FP and yields by a call. As machine code it is run by package
// jit, finds them through R26, borrows the trampoline's frame, and yields by returning where to
// resume. Neither writes SP, R18 (the platform's), R28 (the goroutine), R29 or R30, so the same code
// suits Linux, macOS and Windows.
package arm64

import "github.com/weftsimd/weft/internal/mach"

// The integer registers with a duty.
const (
	regPlatform mach.PReg = 18
	regConsts   mach.PReg = 25 // points to the function's vector constants
	regArgs     mach.PReg = 26
	regTemp     mach.PReg = 27 // holds nothing beyond the expansion of one instruction; Go's assembler uses it too
	regG        mach.PReg = 28
	zr          mach.PReg = 31
	sp          mach.PReg = 31 // the form decides which is meant
)

const vectorBytes = 16

// The conditions, as the CPU numbers them.
const (
	condEQ mach.Cond = iota
	condNE
	condHS
	condLO
	condMI
	_
	_
	_
	condHI
	condLS
	condGE
	condLT
	condGT
	condLE
)

// A vector instruction has no condition, and keeps these in its place.
const (
	upper  mach.Cond = 1 << iota // its narrow operands are upper halves, or its lists are of whole registers
	signed                       // it extends with the sign
)

var neon = mach.Machine{
	Regs:   [mach.NumClasses]uint32{mach.Scalar: (1<<regConsts - 1) &^ (1 << regPlatform), mach.Vector: 1<<32 - 1},
	Width:  [mach.NumClasses]uint8{mach.Scalar: 8, mach.Vector: vectorBytes},
	Shapes: shapes(),
}

func shapes() []mach.Shape {
	all := make([]mach.Shape, numOps)
	for op := mach.FirstOp; op < numOps; op++ {
		var roles []mach.Role
		for _, a := range forms[op].args {
			if !a.kind.isImplied() {
				roles = append(roles, a.role)
			}
		}
		all[op] = mach.NewShape(roles)
	}
	// A blend can overwrite its mask or either choice.
	all[VBSL].Alts = []mach.Alt{
		{Op: VBIT, From: [mach.MaxOperands]uint8{0, 3, 2, 1}},
		{Op: VBIF, From: [mach.MaxOperands]uint8{0, 2, 3, 1}},
	}
	return all
}
