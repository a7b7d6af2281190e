package arm64

import (
	"fmt"

	"github.com/weftsimd/weft/internal/mach"
)

var (
	gpr3       = three(gpr, gpr, gpr)
	arithmetic = three(gpr, gpr, shifted)
	fpr3       = three(fpr, fpr, fpr)
	vec2       = two(vec, vec)
	vec3       = three(vec, vec, vec)
	bytes3     = three(vecBytes, vecBytes, vecBytes)
	long       = three(vecWide, vecHalf, vecHalf)
)

// Every form is in ARMv8.0 with NEON, which Go requires of any arm64 CPU.
var forms = withRecords([numOps]form{
	MOV:     {"mov", "MOV#", 0x2A0003E0, words, args(out(gpr), in(gpr, rm))},
	MOVZ:    {"movz", "MOVZ", 0xD2800000, only(8), two(gpr, imm16)},
	MOVN:    {"movn", "MOVN", 0x92800000, only(8), two(gpr, imm16)},
	MOVK:    {"movk", "MOVK", 0xF2800000, only(8), tied(two(gpr, imm16))},
	MOVmask: {"mov", "MOVD", 0xB20003E0, only(8), two(gpr, immMask)},
	ADD:     {"add", "ADD#", 0x0B000000, words, arithmetic},
	SUB:     {"sub", "SUB#", 0x4B000000, words, arithmetic},
	AND:     {"and", "AND#", 0x0A000000, words, arithmetic},
	BIC:     {"bic", "BIC#", 0x0A200000, words, arithmetic},
	ORR:     {"orr", "ORR#", 0x2A000000, words, arithmetic},
	EOR:     {"eor", "EOR#", 0x4A000000, words, arithmetic},
	NEG:     {"neg", "NEG#", 0x4B0003E0, words, args(out(gpr), in(gpr, rm))},
	MVN:     {"mvn", "MVN#", 0x2A2003E0, words, args(out(gpr), in(gpr, rm))},
	ADDi:    {"add", "ADD#", 0x11000000, words, three(gpr, gprOrSP, imm12)},
	SUBi:    {"sub", "SUB#", 0x51000000, words, three(gpr, gprOrSP, imm12)},
	ANDi:    {"and", "AND#", 0x12000000, words, three(gpr, gpr, immMask)},
	ORRi:    {"orr", "ORR#", 0x32000000, words, three(gpr, gpr, immMask)},
	EORi:    {"eor", "EOR#", 0x52000000, words, three(gpr, gpr, immMask)},
	MUL:     {"mul", "MUL#", 0x1B007C00, words, gpr3},
	MADD:    {"madd", "MADD#", 0x1B000000, words, append(gpr3, in(gpr, ra))},
	MSUB:    {"msub", "MSUB#", 0x1B008000, words, append(gpr3, in(gpr, ra))},
	SMULH:   {"smulh", "SMULH", 0x9B407C00, only(8), gpr3},
	UMULH:   {"umulh", "UMULH", 0x9BC07C00, only(8), gpr3},
	SDIV:    {"sdiv", "SDIV#", 0x1AC00C00, words, gpr3},
	UDIV:    {"udiv", "UDIV#", 0x1AC00800, words, gpr3},
	LSL:     {"lsl", "LSL#", 0x1AC02000, words, gpr3},
	LSR:     {"lsr", "LSR#", 0x1AC02400, words, gpr3},
	ASR:     {"asr", "ASR#", 0x1AC02800, words, gpr3},
	LSLi:    {"lsl", "LSL#", 0x53000000, bitFields, three(gpr, gpr, immLeft)},
	LSRi:    {"lsr", "LSR#", 0x53000000, bitFields, three(gpr, gpr, immRight)},
	ASRi:    {"asr", "ASR#", 0x13000000, bitFields, three(gpr, gpr, immRight)},
	UBFX:    {"ubfx", "UBFX#", 0x53000000, bitFields, three(gpr, gpr, immField)},
	SXTB:    {"sxtb", "SXTB", 0x93401C00, only(8), two(gpr, gprW)},
	SXTH:    {"sxth", "SXTH", 0x93403C00, only(8), two(gpr, gprW)},
	SXTW:    {"sxtw", "SXTW", 0x93407C00, only(8), two(gpr, gprW)},
	CLZ:     {"clz", "CLZ#", 0x5AC01000, words, two(gpr, gpr)},
	RBIT:    {"rbit", "RBIT#", 0x5AC00000, words, two(gpr, gpr)},
	REVW:    {"rev", "REVW", 0x5AC00800, only(4), two(gpr, gpr)},
	REV:     {"rev", "REV", 0xDAC00C00, only(8), two(gpr, gpr)},

	CMP:   {"cmp", "CMP#", 0x6B00001F, words, args(in(gpr, rn), in(gpr, rm))},
	CMPsp: {"cmp", "CMP", 0xEB20601F, only(8), args(in(gprOrSP, rn), in(gpr, rm))},
	CMPi:  {"cmp", "CMP#", 0x7100001F, words, args(in(gpr, rn), in(imm12, 0))},
	BR:    {"br", "", 0xD61F0000, only(8), args(in(gprX, rn))},
	CMNi:  {"cmn", "CMN#", 0x3100001F, words, args(in(gpr, rn), in(imm12, 0))},
	TST:   {"tst", "TST#", 0x6A00001F, words, args(in(gpr, rn), in(gpr, rm))},
	TSTi:  {"tst", "TST#", 0x7200001F, words, args(in(gpr, rn), in(immMask, 0))},
	FCMP:  {"fcmp", "FCMP#", 0x1E202000, floats, args(in(fpr, rn), in(fpr, rm))},
	CSET:  {"cset", "CSET#", 0x1A9F07E0, words, two(gpr, condition1)},
	CSEL:  {"csel", "CSEL#", 0x1A800000, words, append(gpr3, in(condition, 0))},
	FCSEL: {"fcsel", "FCSEL#", 0x1E200C00, floats, append(fpr3, in(condition, 0))},

	FADD:    {"fadd", "FADD#", 0x1E202800, floats, fpr3},
	FSUB:    {"fsub", "FSUB#", 0x1E203800, floats, fpr3},
	FMUL:    {"fmul", "FMUL#", 0x1E200800, floats, fpr3},
	FDIV:    {"fdiv", "FDIV#", 0x1E201800, floats, fpr3},
	FMAX:    {"fmax", "FMAX#", 0x1E204800, floats, fpr3},
	FMIN:    {"fmin", "FMIN#", 0x1E205800, floats, fpr3},
	FMADD:   {"fmadd", "FMADD#", 0x1F000000, floats, append(fpr3, in(fpr, ra))},
	FMSUB:   {"fmsub", "FMSUB#", 0x1F008000, floats, append(fpr3, in(fpr, ra))},
	FABS:    {"fabs", "FABS#", 0x1E20C000, floats, two(fpr, fpr)},
	FNEG:    {"fneg", "FNEG#", 0x1E214000, floats, two(fpr, fpr)},
	FSQRT:   {"fsqrt", "FSQRT#", 0x1E21C000, floats, two(fpr, fpr)},
	FRINTN:  {"frintn", "FRINTN#", 0x1E244000, floats, two(fpr, fpr)},
	FRINTP:  {"frintp", "FRINTP#", 0x1E24C000, floats, two(fpr, fpr)},
	FRINTM:  {"frintm", "FRINTM#", 0x1E254000, floats, two(fpr, fpr)},
	FRINTZ:  {"frintz", "FRINTZ#", 0x1E25C000, floats, two(fpr, fpr)},
	FCVTSD:  {"fcvt", "FCVTSD", 0x1E22C000, only(4), two(fprOther, fpr)},
	FCVTDS:  {"fcvt", "FCVTDS", 0x1E624000, only(8), two(fprOther, fpr)},
	SCVTFW:  {"scvtf", "SCVTFW#", 0x1E220000, floats, two(fpr, gprW)},
	SCVTF:   {"scvtf", "SCVTF#", 0x9E220000, floats, two(fpr, gprX)},
	UCVTFW:  {"ucvtf", "UCVTFW#", 0x1E230000, floats, two(fpr, gprW)},
	UCVTF:   {"ucvtf", "UCVTF#", 0x9E230000, floats, two(fpr, gprX)},
	FCVTZSW: {"fcvtzs", "FCVTZS#W", 0x1E380000, floats, two(gprW, fpr)},
	FCVTZS:  {"fcvtzs", "FCVTZS#", 0x9E380000, floats, two(gprX, fpr)},
	FMOVin:  {"fmov", "FMOV#", 0x1E270000, bitFields, two(fpr, gpr)},

	LDR:      {"ldr#", "MOV#", 0x38400000, sizing{1 + 2 + 4 + 8, inAccess}, two(gpr, memory)},
	LDRS:     {"ldrs#", "MOV#", 0x38800000, sizing{1 + 2 + 4, inAccess}, two(gprX, memory)},
	STR:      {"str#", "MOV#", 0x38000000, sizing{1 + 2 + 4 + 8, inAccess}, args(in(gpr, rd), in(memory, rn))},
	FLDR:     {"ldr", "FMOV#", 0x3C400000, sizing{1 + 2 + 4 + 8 + 16, inAccess}, two(fpr, memory)},
	FSTR:     {"str", "FMOV#", 0x3C000000, sizing{1 + 2 + 4 + 8 + 16, inAccess}, args(in(fpr, rd), in(memory, rn))},
	FLDP:     {"ldp", "FLDPQ", 0xAD400000, only(16), args(out(fpr), arg{fpr, ra, mach.Def}, in(memoryPair, rn))},
	FSTP:     {"stp", "FSTPQ", 0xAD000000, only(16), args(in(fpr, rd), in(fpr, ra), in(memoryPair, rn))},
	VLD1R:    {"ld1r", "VLD1R", 0x4D40C000, anyList, two(listWhole, memoryBase)},
	VLD1lane: {"ld1", "VLD1", 0x0D400000, anySize, tied(two(laneList, memoryBase))},
	VST1lane: {"st1", "VST1", 0x0D000000, anySize, args(in(laneList, rd), in(memoryBase, rn))},

	VMOV:  {"mov", "VMOV", 0x4EA01C00, anySize, two(vecBytes, vecBytes)},
	VZERO: {"movi", "", 0x6F00E400, only(8), two(vec, immZero)},
	VONES: {"movi", "", 0x6F07E7E0, only(8), two(vec, immOnes)},
	VAND:  {"and", "VAND", 0x4E201C00, anySize, bytes3},
	VBIC:  {"bic", "", 0x4E601C00, anySize, bytes3},
	VORR:  {"orr", "VORR", 0x4EA01C00, anySize, bytes3},
	VEOR:  {"eor", "VEOR", 0x6E201C00, anySize, bytes3},
	VBSL:  {"bsl", "VBSL", 0x6E601C00, anySize, tied(bytes3)},
	VBIT:  {"bit", "VBIT", 0x6EA01C00, anySize, tied(bytes3)},
	VBIF:  {"bif", "VBIF", 0x6EE01C00, anySize, tied(bytes3)},
	VMVN:  {"mvn", "", 0x6E205800, anySize, two(vecBytes, vecBytes)},
	VCNT:  {"cnt", "VCNT", 0x4E205800, only(1), vec2},
	VRBIT: {"rbit", "VRBIT", 0x6E605800, only(1), vec2},
	VCLZ:  {"clz", "", 0x6E204800, smallLanes, vec2},

	VADD:    {"add", "VADD", 0x4E208400, anyLanes, vec3},
	VSUB:    {"sub", "VSUB", 0x6E208400, anyLanes, vec3},
	VMUL:    {"mul", "", 0x4E209C00, smallLanes, vec3},
	VMLA:    {"mla", "", 0x4E209400, smallLanes, tied(vec3)},
	VMLS:    {"mls", "", 0x6E209400, smallLanes, tied(vec3)},
	VNEG:    {"neg", "", 0x6E20B800, anyLanes, vec2},
	VABS:    {"abs", "", 0x4E20B800, anyLanes, vec2},
	VSMAX:   {"smax", "", 0x4E206400, smallLanes, vec3},
	VSMIN:   {"smin", "", 0x4E206C00, smallLanes, vec3},
	VUMAX:   {"umax", "VUMAX", 0x6E206400, smallLanes, vec3},
	VUMIN:   {"umin", "VUMIN", 0x6E206C00, smallLanes, vec3},
	VSQADD:  {"sqadd", "", 0x4E200C00, anyLanes, vec3},
	VUQADD:  {"uqadd", "", 0x6E200C00, anyLanes, vec3},
	VSQSUB:  {"sqsub", "", 0x4E202C00, anyLanes, vec3},
	VUQSUB:  {"uqsub", "", 0x6E202C00, anyLanes, vec3},
	VURHADD: {"urhadd", "", 0x6E201400, smallLanes, vec3},
	VABD:    {"?abd", "", 0x6E207400, smallLanes, vec3},
	VSSHL:   {"sshl", "", 0x4E204400, anyLanes, vec3},
	VUSHL:   {"ushl", "", 0x6E204400, anyLanes, vec3},
	VSHL:    {"shl", "VSHL", 0x4F005400, anySize, three(vec, vec, laneLeft)},
	VSSHR:   {"sshr", "", 0x4F000400, anySize, three(vec, vec, laneRight)},
	VUSHR:   {"ushr", "VUSHR", 0x6F000400, anySize, three(vec, vec, laneRight)},
	VSSRA:   {"ssra", "", 0x4F001400, anySize, tied(three(vec, vec, laneRight))},
	VUSRA:   {"usra", "VUSRA", 0x6F001400, anySize, tied(three(vec, vec, laneRight))},
	VCMEQ:   {"cmeq", "VCMEQ", 0x6E208C00, anyLanes, vec3},
	VCMGT:   {"cmgt", "", 0x4E203400, anyLanes, vec3},
	VCMGE:   {"cmge", "", 0x4E203C00, anyLanes, vec3},
	VCMHI:   {"cmhi", "", 0x6E203400, anyLanes, vec3},
	VCMHS:   {"cmhs", "", 0x6E203C00, anyLanes, vec3},
	VCMTST:  {"cmtst", "VCMTST", 0x4E208C00, anyLanes, vec3},
	VCMLT:   {"cmlt", "", 0x4E20A800, anyLanes, three(vec, vec, immZero)},

	VXTL:   {"?xtl^", "", 0x2F00A400, sizing{1 + 2 + 4, inImmH}, two(vecWide, vecHalf)},
	VSHLL:  {"?shll^", "", 0x2F00A400, smallSize, three(vecWide, vecHalf, laneLeft)},
	VADDL:  {"?addl^", "", 0x2E200000, smallLanes, long},
	VSUBL:  {"?subl^", "", 0x2E202000, smallLanes, long},
	VABDL:  {"?abdl^", "", 0x2E207000, smallLanes, long},
	VADDW:  {"?addw^", "", 0x2E201000, smallLanes, three(vecWide, vecWide, vecHalf)},
	VSUBW:  {"?subw^", "", 0x2E203000, smallLanes, three(vecWide, vecWide, vecHalf)},
	VMULL:  {"?mull^", "", 0x2E20C000, smallLanes, long},
	VMLAL:  {"?mlal^", "", 0x2E208000, smallLanes, tied(long)},
	VMLSL:  {"?mlsl^", "", 0x2E20A000, smallLanes, tied(long)},
	VADDLP: {"?addlp", "", 0x6E202800, smallLanes, two(vecWide, vec)},
	VADALP: {"?adalp", "", 0x6E206800, smallLanes, tied(two(vecWide, vec))},
	VFCVTL: {"fcvtl^", "", 0x0E617800, only(4), two(vecWide, vecHalf)},

	VSQXTN:   {"sqxtn", "", 0x0E214800, smallLanes, two(vecHalf, vecWide)},
	VSQXTN2:  {"sqxtn2", "", 0x4E214800, smallLanes, tied(two(vec, vecWide))},
	VSQXTUN:  {"sqxtun", "", 0x2E212800, smallLanes, two(vecHalf, vecWide)},
	VSQXTUN2: {"sqxtun2", "", 0x6E212800, smallLanes, tied(two(vec, vecWide))},
	VSHRN:    {"shrn", "", 0x0F008400, smallSize, three(vecHalf, vecWide, laneRight)},
	VSHRN2:   {"shrn2", "", 0x4F008400, smallSize, tied(three(vec, vecWide, laneRight))},
	VADDHN:   {"addhn", "", 0x0E204000, smallLanes, three(vecHalf, vecWide, vecWide)},
	VADDHN2:  {"addhn2", "", 0x4E204000, smallLanes, tied(three(vec, vecWide, vecWide))},
	VFCVTN:   {"fcvtn", "", 0x0E616800, only(4), two(vecHalf, vecWide)},
	VFCVTN2:  {"fcvtn2", "", 0x4E616800, only(4), tied(two(vec, vecWide))},

	VFADD:     {"fadd", "", 0x4E20D400, floats, vec3},
	VFSUB:     {"fsub", "", 0x4EA0D400, floats, vec3},
	VFMUL:     {"fmul", "", 0x6E20DC00, floats, vec3},
	VFDIV:     {"fdiv", "", 0x6E20FC00, floats, vec3},
	VFMAX:     {"fmax", "", 0x4E20F400, floats, vec3},
	VFMIN:     {"fmin", "", 0x4EA0F400, floats, vec3},
	VFMLA:     {"fmla", "VFMLA", 0x4E20CC00, floats, tied(vec3)},
	VFMLS:     {"fmls", "VFMLS", 0x4EA0CC00, floats, tied(vec3)},
	VFMULlane: {"fmul", "", 0x4F809000, floats, three(vec, vec, laneFactor)},
	VFMLAlane: {"fmla", "", 0x4F801000, floats, tied(three(vec, vec, laneFactor))},
	VFMLSlane: {"fmls", "", 0x4F805000, floats, tied(three(vec, vec, laneFactor))},
	VFCMEQ:    {"fcmeq", "", 0x4E20E400, floats, vec3},
	VFCMGE:    {"fcmge", "", 0x6E20E400, floats, vec3},
	VFCMGT:    {"fcmgt", "", 0x6EA0E400, floats, vec3},
	VFABS:     {"fabs", "", 0x4EA0F800, floats, vec2},
	VFNEG:     {"fneg", "", 0x6EA0F800, floats, vec2},
	VFSQRT:    {"fsqrt", "", 0x6EA1F800, floats, vec2},
	VFRINTN:   {"frintn", "", 0x4E218800, floats, vec2},
	VFRINTP:   {"frintp", "", 0x4EA18800, floats, vec2},
	VFRINTM:   {"frintm", "", 0x4E219800, floats, vec2},
	VFRINTZ:   {"frintz", "", 0x4EA19800, floats, vec2},
	VSCVTF:    {"scvtf", "", 0x4E21D800, floats, vec2},
	VUCVTF:    {"ucvtf", "", 0x6E21D800, floats, vec2},
	VFCVTZS:   {"fcvtzs", "", 0x4EA1B800, floats, vec2},

	VADDP:    {"addp", "VADDP", 0x4E20BC00, anyLanes, vec3},
	VUMAXP:   {"umaxp", "", 0x6E20A400, smallLanes, vec3},
	VUMINP:   {"uminp", "", 0x6E20AC00, smallLanes, vec3},
	VADDV:    {"addv", "", 0x4E31B800, smallLanes, two(fpr, vec)},
	VDUP:     {"dup", "VDUP", 0x4E000C00, sizing{1 + 2 + 4 + 8, inImm5}, two(vec, gpr)},
	VDUPlane: {"dup", "VDUP", 0x4E000400, anySize, two(vec, lane)},
	VINS:     {"mov", "VMOV", 0x4E001C00, anySize, tied(two(lane, gpr))},
	VINSlane: {"mov", "VMOV", 0x6E000400, anySize, tied(two(lane, laneSource))},
	VUMOV:    {"umov", "VMOV", 0x0E003C00, sizing{1 + 2 + 4 + 8, inQ}, two(gpr, lane)},
	VUZP1:    {"uzp1", "VUZP1", 0x4E001800, anyLanes, vec3},
	VUZP2:    {"uzp2", "VUZP2", 0x4E005800, anyLanes, vec3},
	VZIP1:    {"zip1", "VZIP1", 0x4E003800, anyLanes, vec3},
	VZIP2:    {"zip2", "VZIP2", 0x4E007800, anyLanes, vec3},
	VTRN1:    {"trn1", "VTRN1", 0x4E002800, anyLanes, vec3},
	VTRN2:    {"trn2", "VTRN2", 0x4E006800, anyLanes, vec3},
	VREV16:   {"rev16", "VREV16", 0x4E201800, sizing{1, inSize}, vec2},
	VREV32:   {"rev32", "VREV32", 0x6E200800, sizing{1 + 2, inSize}, vec2},
	VREV64:   {"rev64", "VREV64", 0x4E200800, smallLanes, vec2},
	VEXT:     {"ext", "VEXT", 0x6E000000, only(1), append(vec3, in(immByte, 11))},
	VTBL:     {"tbl", "VTBL", 0x4E000000, only(1), three(vec, vecTable, vec)},
	VTBX:     {"tbx", "VTBX", 0x4E001000, only(1), tied(three(vec, vecTable, vec))},
})

// LD2 to LD4 and ST2 to ST4 need consecutive registers. The allocator knows only fixed ones, so each
// comes in one form for each of several banks, which selection uses in turn. They are the
// registers that the allocator takes last.
const (
	maxFields = 4
	banks     = 4
)

// recordOp returns the op that moves records of that many fields between memory and a bank.
func recordOp(isStore bool, fields, bank int) mach.Op {
	op := firstRecordOp + mach.Op(2*((fields-2)*banks+bank))
	if isStore {
		op++
	}
	return op
}

func withRecords(table [numOps]form) [numOps]form {
	const loadBit = 1 << 22
	for fields := 2; fields <= maxFields; fields++ {
		for bank := range banks {
			list := func(role mach.Role) (list []arg) {
				for i := range fields {
					list = append(list, arg{listNext, rd, role | mach.In(mach.Phys(mach.Vector, 32-maxFields*(bank+1)+i))})
				}
				list[0].kind = listFirst
				return append(list, in(memoryBase, rn))
			}
			bits := uint32(0x0C000000 | (maxFields-fields)<<14)
			table[recordOp(false, fields, bank)] = form{fmt.Sprint("ld", fields), fmt.Sprint("VLD", fields), bits | loadBit, anyList, list(mach.Def)}
			table[recordOp(true, fields, bank)] = form{fmt.Sprint("st", fields), fmt.Sprint("VST", fields), bits, anyList, list(0)}
		}
	}
	return table
}
