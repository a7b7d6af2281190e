package tgsi

import (
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// An opcode is all that is known about one.
type opcode struct {
	name string

	// A letter for each operand: f and d are floats of 32 and 64 bits, i and l integers, b is a
	// word that is zero or not (all ones in a result), w is any word, and s a sampler.
	results, sources string

	emit    formula
	texture func(a operands) gpu.Colour // instead of emit: all the channels at once
	flow    flow
	closer  string // the opcode that ends the region that it opens
	needs   gpu.Needs
}

// A formula gives one channel of a result, or the condition of a branch.
type formula func(a operands) ir.Value

// row makes an opcode from a signature, "results=sources".
func row(signature string, emit formula) *opcode {
	results, sources, _ := strings.Cut(signature, "=")
	return &opcode{results: results, sources: sources, emit: emit}
}

func (op *opcode) needing(n gpu.Needs) *opcode {
	op.needs = gpu.Fragments | n
	return op
}

func (op *opcode) steering(f flow, closer string) *opcode {
	op.flow, op.closer = f, closer
	return op
}

func control(f flow, closer string) *opcode { return row("=", nil).steering(f, closer) }

func lookup(signature string, texture func(a operands) gpu.Colour) *opcode {
	op := row(signature, nil)
	op.texture = texture
	return op
}

type emitter = gpu.Emitter

var opcodes = map[string]*opcode{
	"NOP": row("=", func(operands) ir.Value { return ir.None }),
	"MOV": row("w=w", operands.x),

	// Floats.
	"ADD": row("f=ff", plain(ir.FAdd)), "DADD": row("d=dd", plain(ir.FAdd)),
	"MUL": row("f=ff", plain(ir.FMul)), "DMUL": row("d=dd", plain(ir.FMul)),
	"DIV": row("f=ff", plain(ir.FDiv)), "DDIV": row("d=dd", plain(ir.FDiv)),
	"MAD": row("f=fff", plain(ir.FMA)), "DMAD": row("d=ddd", plain(ir.FMA)),
	"FMA": row("f=fff", plain(ir.FMA)), "DFMA": row("d=ddd", plain(ir.FMA)),
	"MIN": row("f=ff", two((*emitter).Min)), "DMIN": row("d=dd", two((*emitter).Min)),
	"MAX": row("f=ff", two((*emitter).Max)), "DMAX": row("d=dd", two((*emitter).Max)),
	"FLR": row("f=f", plain(ir.Floor)), "DFLR": row("d=d", plain(ir.Floor)),
	"CEIL": row("f=f", plain(ir.Ceil)), "DCEIL": row("d=d", plain(ir.Ceil)),
	"TRUNC": row("f=f", plain(ir.Trunc)), "DTRUNC": row("d=d", plain(ir.Trunc)),
	"ROUND": row("f=f", plain(ir.RoundEven)), "DROUND": row("d=d", plain(ir.RoundEven)),
	"FRC": row("f=f", one((*emitter).Fract)), "DFRAC": row("d=d", one((*emitter).Fract)),
	"SSG": row("f=f", one((*emitter).Sign)), "DSSG": row("d=d", one((*emitter).Sign)),
	"RCP": row("f=f", ofX(one((*emitter).Reciprocal))), "DRCP": row("d=d", one((*emitter).Reciprocal)),
	"RSQ": row("f=f", ofX(one((*emitter).InverseSqrt))), "DRSQ": row("d=d", one((*emitter).InverseSqrt)),
	"SQRT": row("f=f", ofX(plain(ir.FSqrt))), "DSQRT": row("d=d", plain(ir.FSqrt)),
	"LDEXP": row("f=fi", two((*emitter).Ldexp)), "DLDEXP": row("d=di", wideLdexp),
	"DABS": row("d=d", plain(ir.FAbs)), "DNEG": row("d=d", plain(ir.FNeg)), "DFRACEXP": row("di=d", fractionAndExponent),
	"EX2": row("f=f", ofX(plain(ir.Exp2))), "LG2": row("f=f", ofX(plain(ir.Log2))), "POW": row("f=ff", ofX(plain(ir.Pow))),
	"SIN": row("f=f", ofX(plain(ir.Sin))), "COS": row("f=f", ofX(plain(ir.Cos))),
	"DP2": row("f=ff", dot(2)), "DP3": row("f=ff", dot(3)), "DP4": row("f=ff", dot(4)),
	"LRP": row("f=fff", func(a operands) ir.Value { return a.Mix(a.z(), a.y(), a.x()) }),
	"CMP": row("f=fff", func(a operands) ir.Value { return a.Do(ir.Select, a.Do(ir.FLt, a.x(), a.F32(0)), a.y(), a.z()) }),
	"LIT": row("f=f", lighting), "DST": row("f=ff", distance), "EXP": row("f=f", exponential), "LOG": row("f=f", logarithm),

	// Integers.
	"UADD": row("i=ii", plain(ir.Add)), "U64ADD": row("l=ll", plain(ir.Add)),
	"UMUL": row("i=ii", plain(ir.Mul)), "U64MUL": row("l=ll", plain(ir.Mul)),
	"IDIV": row("i=ii", divide(ir.DivS)), "I64DIV": row("l=ll", divide(ir.DivS)),
	"UDIV": row("i=ii", divide(ir.DivU)), "U64DIV": row("l=ll", divide(ir.DivU)),
	"MOD": row("i=ii", divide(ir.RemS)), "I64MOD": row("l=ll", divide(ir.RemS)),
	"UMOD": row("i=ii", divide(ir.RemU)), "U64MOD": row("l=ll", divide(ir.RemU)),
	"IMIN": row("i=ii", plain(ir.MinS)), "I64MIN": row("l=ll", plain(ir.MinS)),
	"IMAX": row("i=ii", plain(ir.MaxS)), "I64MAX": row("l=ll", plain(ir.MaxS)),
	"UMIN": row("i=ii", plain(ir.MinU)), "U64MIN": row("l=ll", plain(ir.MinU)),
	"UMAX": row("i=ii", plain(ir.MaxU)), "U64MAX": row("l=ll", plain(ir.MaxU)),
	"IABS": row("i=i", plain(ir.Abs)), "I64ABS": row("l=l", plain(ir.Abs)),
	"INEG": row("i=i", one((*emitter).Neg)), "I64NEG": row("l=l", one((*emitter).Neg)),
	"ISSG": row("i=i", one((*emitter).Sign)), "I64SSG": row("l=l", one((*emitter).Sign)),
	"SHL": row("i=ii", shift(ir.Shl)), "U64SHL": row("l=li", shift(ir.Shl)),
	"ISHR": row("i=ii", shift(ir.ShrS)), "I64SHR": row("l=li", shift(ir.ShrS)),
	"USHR": row("i=ii", shift(ir.ShrU)), "U64SHR": row("l=li", shift(ir.ShrU)),
	"IMUL_HI": row("i=ii", plain(ir.MulHiS)), "UMUL_HI": row("i=ii", plain(ir.MulHiU)),
	"UMAD": row("i=iii", func(a operands) ir.Value { return a.Do(ir.Add, a.Do(ir.Mul, a.x(), a.y()), a.z()) }),
	"UCMP": row("w=bww", conditionalMove),

	// Bits.
	"AND": row("i=ii", bitwise(ir.And)), "OR": row("i=ii", bitwise(ir.Or)), "XOR": row("i=ii", bitwise(ir.Xor)),
	"NOT":  row("i=i", func(a operands) ir.Value { return a.Not(a.bits(0)) }),
	"IBFE": row("i=iii", field(ir.ShrS)), "UBFE": row("i=iii", field(ir.ShrU)),
	"BFI":  row("i=iiii", func(a operands) ir.Value { return a.WithField(a.x(), a.y(), a.z(), a.source(3)) }),
	"BREV": row("i=i", one((*emitter).Reverse)), "POPC": row("i=i", plain(ir.PopCount)),
	"LSB": row("i=i", one((*emitter).LowestBit)), "UMSB": row("i=i", one((*emitter).HighestBit)),
	"IMSB": row("i=i", one((*emitter).HighestSignedBit)),

	// Comparisons.
	"SEQ": row("f=ff", asFloat(plain(ir.FEq))), "FSEQ": row("b=ff", plain(ir.FEq)), "DSEQ": row("b=dd", plain(ir.FEq)),
	"SNE": row("f=ff", asFloat(plain(ir.FNe))), "FSNE": row("b=ff", plain(ir.FNe)), "DSNE": row("b=dd", plain(ir.FNe)),
	"SLT": row("f=ff", asFloat(plain(ir.FLt))), "FSLT": row("b=ff", plain(ir.FLt)), "DSLT": row("b=dd", plain(ir.FLt)),
	"SGE": row("f=ff", asFloat(swapped(ir.FLe))), "FSGE": row("b=ff", swapped(ir.FLe)), "DSGE": row("b=dd", swapped(ir.FLe)),
	"SLE": row("f=ff", asFloat(plain(ir.FLe))), "SGT": row("f=ff", asFloat(swapped(ir.FLt))),
	"USEQ": row("b=ii", plain(ir.Eq)), "U64SEQ": row("b=ll", plain(ir.Eq)),
	"USNE": row("b=ii", plain(ir.Ne)), "U64SNE": row("b=ll", plain(ir.Ne)),
	"ISLT": row("b=ii", plain(ir.LtS)), "I64SLT": row("b=ll", plain(ir.LtS)),
	"USLT": row("b=ii", plain(ir.LtU)), "U64SLT": row("b=ll", plain(ir.LtU)),
	"ISGE": row("b=ii", swapped(ir.LeS)), "I64SGE": row("b=ll", swapped(ir.LeS)),
	"USGE": row("b=ii", swapped(ir.LeU)), "U64SGE": row("b=ll", swapped(ir.LeU)),

	// Conversions.
	"F2D": row("d=f", convert(ir.FConv)), "D2F": row("f=d", convert(ir.FConv)),
	"I2I64": row("l=i", convert(ir.SExt)), "U2I64": row("l=i", convert(ir.ZExt)),
	"I2F": row("f=i", convert(ir.IToF)), "I2D": row("d=i", convert(ir.IToF)),
	"I642F": row("f=l", convert(ir.IToF)), "I642D": row("d=l", convert(ir.IToF)),
	"U2F": row("f=i", convert(ir.UToF)), "U2D": row("d=i", convert(ir.UToF)),
	"U642F": row("f=l", convert(ir.UToF)), "U642D": row("d=l", convert(ir.UToF)),
	"F2I": row("i=f", convert(ir.FToI)), "D2I": row("i=d", convert(ir.FToI)),
	"F2I64": row("l=f", convert(ir.FToI)), "D2I64": row("l=d", convert(ir.FToI)),
	"F2U": row("i=f", toUnsigned), "D2U": row("i=d", toUnsigned), "F2U64": row("l=f", toUnsigned), "D2U64": row("l=d", toUnsigned),
	"ARL": row("i=f", address(ir.Floor)), "ARR": row("i=f", address(ir.RoundEven)), "UARL": row("i=i", operands.x),
	"PK2H": row("i=f", pack(gpu.Half2x16)), "UP2H": row("f=i", unpack(gpu.Half2x16)),
	"PK2US": row("i=f", pack(gpu.Unorm2x16)), "UP2US": row("f=i", unpack(gpu.Unorm2x16)),
	"PK4UB": row("i=f", pack(gpu.Unorm4x8)), "UP4UB": row("f=i", unpack(gpu.Unorm4x8)),
	"PK4B": row("i=f", pack(gpu.Snorm4x8)), "UP4B": row("f=i", unpack(gpu.Snorm4x8)),

	// Pixels.
	"DDX": row("f=f", one((*emitter).DDX)).needing(gpu.Neighbours), "DDX_FINE": row("f=f", one((*emitter).DDX)).needing(gpu.Neighbours),
	"DDY": row("f=f", one((*emitter).DDY)).needing(gpu.Neighbours), "DDY_FINE": row("f=f", one((*emitter).DDY)).needing(gpu.Neighbours),
	"KILL": row("=", kill).needing(gpu.Discarding), "KILL_IF": row("=f", killIfNegative).needing(gpu.Discarding),
	"DEMOTE":      row("=", demote).needing(gpu.Discarding),
	"READ_HELPER": row("b=", func(a operands) ir.Value { return a.IsHelper() }).needing(0),

	// Textures.
	"TEX": lookup("f=fs", sample), "TXP": lookup("f=fs", sampleProjected), "TXB": lookup("f=fs", sampleBiased),
	"TXL": lookup("f=fs", sampleLevel), "TEX_LZ": lookup("f=fs", sampleFirstLevel), "TXD": lookup("f=fffs", sampleSloped),
	"TXF": lookup("f=is", fetchFromLevel), "TXF_LZ": lookup("f=is", fetchFromFirstLevel),
	"TXQ": lookup("i=is", querySize), "TG4": lookup("f=fis", gather), "LODQ": lookup("f=fs", queryDetail).needing(gpu.Neighbours),

	// Control.
	"IF":   row("=f", func(a operands) ir.Value { return a.Do(ir.FNe, a.x(), a.F32(0)) }).steering(branch, "ENDIF"),
	"UIF":  row("=b", operands.x).steering(branch, "ENDIF"),
	"ELSE": control(otherwise, ""), "ENDIF": control(closing, ""),
	"BGNLOOP": control(loop, "ENDLOOP"), "BRK": control(leave, ""), "CONT": control(repeat, ""), "ENDLOOP": control(closing, ""),
	"SWITCH": row("=i", nil).steering(choice, "ENDSWITCH"), "CASE": row("=i", nil).steering(option, "ENDSWITCH"),
	"DEFAULT": control(option, "ENDSWITCH"), "ENDSWITCH": control(closing, ""),
	"BGNSUB": control(subroutine, "ENDSUB"), "CAL": control(call, ""), "RET": control(back, ""), "ENDSUB": control(closing, ""),
	"END": control(end, ""),
}

// refusedOpcodes lists the rest of TGSI's opcodes, by what they are for.
var refusedOpcodes = []struct{ purpose, names string }{
	{"geometry shaders", "EMIT ENDPRIM"},
	{"images and buffers", "LOAD STORE RESQ MEMBAR BARRIER IMG2HND SAMP2HND FBFETCH"},
	{"atomics", "ATOMUADD ATOMFADD ATOMXCHG ATOMCAS ATOMAND ATOMOR ATOMXOR ATOMUMIN ATOMUMAX ATOMIMIN ATOMIMAX ATOMINC_WRAP ATOMDEC_WRAP"},
	{"votes", "VOTE_ANY VOTE_ALL VOTE_EQ BALLOT READ_FIRST READ_INVOC"},
	{"multisampling", "INTERP_CENTROID INTERP_SAMPLE INTERP_OFFSET TXQS"},
	{"the SAMPLE family", "SAMPLE SAMPLE_I SAMPLE_I_MS SAMPLE_B SAMPLE_C SAMPLE_C_LZ SAMPLE_D SAMPLE_L SAMPLE_POS SAMPLE_INFO GATHER4 SVIEWINFO LOD"},
	{"cube maps", "TEX2 TXB2 TXL2"},
	{"clocks", "CLOCK"},
}

func init() {
	for name, op := range opcodes {
		op.name = name
	}
}

func refuseOpcode(pos place, name string) {
	for _, group := range refusedOpcodes {
		if slices.Contains(strings.Fields(group.names), name) {
			refuse(pos, "%s is not supported: weft does not have %s", name, group.purpose)
		}
	}
	refuse(pos, "%.40s is not a TGSI opcode", name)
}
