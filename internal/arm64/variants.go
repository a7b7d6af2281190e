package arm64

import "github.com/weftsimd/weft/internal/mach"

// These give, for some forms, the one that differs in a single respect.
var (
	withImmediate = [numOps]mach.Op{ORR: ORRi, EOR: EORi, LSL: LSLi, LSR: LSRi, ASR: ASRi}
	inPairs       = [numOps]mach.Op{FLDR: FLDP, FSTR: FSTP}
	orEqual       = [numOps]mach.Op{VCMGT: VCMGE, VCMHI: VCMHS}
	unwidened     = [numOps]mach.Op{VADDL: VADD, VSUBL: VSUB}
	intoUpperHalf = [numOps]mach.Op{VSQXTN: VSQXTN2, VSQXTUN: VSQXTUN2, VSHRN: VSHRN2, VADDHN: VADDHN2, VFCVTN: VFCVTN2}
	timesOneLane  = [numOps]mach.Op{VFMLA: VFMLAlane, VFMLS: VFMLSlane}
	subtracting   = [numOps]mach.Op{FMADD: FMSUB, VFMLA: VFMLS}

	// The result is added to a register, or taken from it.
	addedTo   = [numOps]mach.Op{VMUL: VMLA, VMULL: VMLAL, VADDLP: VADALP, VUSHR: VUSRA, VSSHR: VSSRA}
	takenFrom = [numOps]mach.Op{VMUL: VMLS, VMULL: VMLSL}
)

// These give a form for each size, in bytes, that the instruction's own does not say.
var (
	signExtending    = [...]mach.Op{1: SXTB, 2: SXTH, 4: SXTW}
	fromSigned       = [...]mach.Op{4: SCVTFW, 8: SCVTF}
	fromUnsigned     = [...]mach.Op{4: UCVTFW, 8: UCVTF}
	toSigned         = [...]mach.Op{4: FCVTZSW, 8: FCVTZS}
	resizingFloat    = [...]mach.Op{4: FCVTSD, 8: FCVTDS}
	reversingInteger = [...]mach.Op{4: REVW, 8: REV}
	reversingWithin  = [...]mach.Op{2: VREV16, 4: VREV32, 8: VREV64}
)

// zipping gives the form that interleaves the lower or the upper halves.
var zipping = [...]mach.Op{0: VZIP1, upper: VZIP2}
