package arm64

import "github.com/weftsimd/weft/internal/mach"

// The rows of the form table. Those that begin with V work on lanes.
const (
	// Integers.

	MOV = mach.FirstOp + iota
	MOVZ
	MOVN
	MOVK
	MOVmask
	ADD
	SUB
	AND
	BIC
	ORR
	EOR
	NEG
	MVN
	ADDi
	SUBi
	ANDi
	ORRi
	EORi
	MUL
	MADD
	MSUB
	SMULH
	UMULH
	SDIV
	UDIV
	LSL
	LSR
	ASR
	LSLi
	LSRi
	ASRi
	UBFX
	SXTB
	SXTH
	SXTW
	CLZ
	RBIT
	REVW
	REV

	// Flags.

	CMP
	CMPsp
	CMPi
	BR
	CMNi
	TST
	TSTi
	FCMP
	CSET
	CSEL
	FCSEL

	// Scalar floats. A conversion has the size of its float.

	FADD
	FSUB
	FMUL
	FDIV
	FMAX
	FMIN
	FMADD
	FMSUB
	FABS
	FNEG
	FSQRT
	FRINTN
	FRINTP
	FRINTM
	FRINTZ
	FCVTSD
	FCVTDS
	SCVTFW
	SCVTF
	UCVTFW
	UCVTF
	FCVTZSW
	FCVTZS
	FMOVin

	// Memory.

	LDR
	LDRS
	STR
	FLDR
	FSTR
	FLDP
	FSTP
	VLD1R
	VLD1lane
	VST1lane

	// Bits of vectors.

	VMOV
	VZERO
	VONES
	VAND
	VBIC
	VORR
	VEOR
	VBSL
	VBIT
	VBIF
	VMVN
	VCNT
	VRBIT
	VCLZ

	// Integer lanes.

	VADD
	VSUB
	VMUL
	VMLA
	VMLS
	VNEG
	VABS
	VSMAX
	VSMIN
	VUMAX
	VUMIN
	VSQADD
	VUQADD
	VSQSUB
	VUQSUB
	VURHADD
	VABD
	VSSHL
	VUSHL
	VSHL
	VSSHR
	VUSHR
	VSSRA
	VUSRA
	VCMEQ
	VCMGT
	VCMGE
	VCMHI
	VCMHS
	VCMLT
	VCMTST

	// Widening.

	VXTL
	VSHLL
	VADDL
	VSUBL
	VABDL
	VADDW
	VSUBW
	VMULL
	VMLAL
	VMLSL
	VADDLP
	VADALP
	VFCVTL

	// Narrowing.

	VSQXTN
	VSQXTN2
	VSQXTUN
	VSQXTUN2
	VSHRN
	VSHRN2
	VADDHN
	VADDHN2
	VFCVTN
	VFCVTN2

	// Float lanes.

	VFADD
	VFSUB
	VFMUL
	VFDIV
	VFMAX
	VFMIN
	VFMLA
	VFMLS
	VFMULlane
	VFMLAlane
	VFMLSlane
	VFCMEQ
	VFCMGE
	VFCMGT
	VFABS
	VFNEG
	VFSQRT
	VFRINTN
	VFRINTP
	VFRINTM
	VFRINTZ
	VSCVTF
	VUCVTF
	VFCVTZS

	// Across lanes.

	VADDP
	VUMAXP
	VUMINP
	VADDV
	VDUP
	VDUPlane
	VINS
	VINSlane
	VUMOV
	VUZP1
	VUZP2
	VZIP1
	VZIP2
	VTRN1
	VTRN2
	VREV16
	VREV32
	VREV64
	VEXT
	VTBL
	VTBX

	firstRecordOp // see recordOp
	numOps        = firstRecordOp + 2*(maxFields-1)*banks
)

// What only the expansion of allocated code makes. Each flavour of output writes these in its own way.
const (
	addressOf    = numOps + iota // a register, and an entry of the pool
	branchIfZero                 // a label and a register; the condition is EQ or NE
)
