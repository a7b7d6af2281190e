package spirv

import (
	"math"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

type emitter = gpu.Emitter

var skipped = row("=|#*", ignored)

// opcodes lists the core instructions that are supported.
var opcodes = map[string]*opcode{
	// The module.
	"OpNop": skipped, "OpSource": skipped, "OpSourceContinued": skipped, "OpSourceExtension": skipped, "OpModuleProcessed": skipped,
	"OpExtension": skipped, "OpMemoryModel": skipped, "OpDecorateString": skipped, "OpMemberDecorateString": skipped,
	"OpCapability": noted("=#", (*parser).capability),
	"OpEntryPoint": noted("=###*", (*parser).entryPoint), "OpExecutionMode": noted("=##*", (*parser).executionMode),
	"OpString": noted("l=#*", (*parser).noteText), "OpExtInstImport": noted("l=#*", (*parser).noteText),
	"OpLine": noted("=###", (*parser).noteLine), "OpNoLine": noted("=", (*parser).forgetLine),
	"OpName": noted("=##*", (*parser).noteName), "OpMemberName": noted("=###*", (*parser).noteName),
	"OpDecorate": noted("=##*", (*parser).decorate), "OpMemberDecorate": noted("=###*", (*parser).decorate),

	// Types and constants.
	"OpTypeVoid": typed("", voidType), "OpTypeFunction": typed("l*", voidType),
	"OpTypeBool": typed("", boolType), "OpTypeInt": typed("##", intType), "OpTypeFloat": typed("#", floatType),
	"OpTypeVector": typed("l#", vectorType), "OpTypeMatrix": typed("l#", matrixType),
	"OpTypeArray": typed("li", arrayType), "OpTypeStruct": typed("l*", structType), "OpTypePointer": typed("#l", pointerType),
	"OpTypeImage": typed("l######|#", imageType), "OpTypeSampledImage": typed("l", sampledImageType), "OpTypeSampler": typed("", samplerType),
	"OpConstant": all("x=#|#", number).as(constant), "OpSpecConstant": all("x=#|#", specialised(number)).as(constant),
	"OpConstantTrue": all("b=", truth(true)).as(constant), "OpSpecConstantTrue": all("b=", specialised(truth(true))).as(constant),
	"OpConstantFalse": all("b=", truth(false)).as(constant), "OpSpecConstantFalse": all("b=", specialised(truth(false))).as(constant),
	"OpConstantComposite": all("x=x*", construct).as(constant), "OpSpecConstantComposite": all("x=x*", construct).as(constant),
	"OpConstantNull": all("x=", null).as(constant), "OpUndef": all("x=", null).as(undefined),

	// Control.
	"OpFunction": row("v=#l", opensFunction), "OpFunctionParameter": row("v=", parameter), "OpFunctionEnd": row("=", closesFunction),
	"OpFunctionCall": row("v=l|v*", call), "OpReturn": row("=", finish), "OpReturnValue": row("=x", result),
	"OpLabel": row("l=", label), "OpPhi": row("x=|l*", phi), "OpUnreachable": row("=", finish),
	"OpSelectionMerge": row("=l#", selectionMerge), "OpLoopMerge": row("=ll#*", loopMerge),
	"OpBranch": row("=l", jump), "OpBranchConditional": row("=bll|##", fork), "OpSwitch": row("=il|#*", dispatch),

	// Memory.
	"OpVariable": row("p=#|x", declaration), "OpLoad": refers("v=p|#*", load),
	"OpStore": all("=Px|#*", store), "OpCopyMemory": all("=Pp|#*", copyMemory),
	"OpAccessChain": refers("p=p|v*", accessChain).as(access), "OpInBoundsAccessChain": refers("p=p|v*", accessChain).as(access),
	"OpCopyObject": refers("v=v", same).as(access),

	// Composites.
	"OpCompositeConstruct": all("x=x*", construct), "OpCopyLogical": all("x=x", construct),
	"OpCompositeExtract": all("x=x|#*", extract), "OpCompositeInsert": all("x=xx|#*", insert),
	"OpVectorShuffle": all("x=xx#*", shuffle), "OpSelect": all("x=bxx", choose),
	"OpVectorExtractDynamic": all("x=xi", extractDynamic), "OpVectorInsertDynamic": all("x=xxi", insertDynamic),

	// Floats.
	"OpFAdd": each("f=ff", two((*emitter).Sum)), "OpFSub": each("f=ff", plain(ir.FSub)),
	"OpFMul": each("f=ff", two((*emitter).Product)), "OpFDiv": each("f=ff", plain(ir.FDiv)), "OpFNegate": each("f=f", plain(ir.FNeg)),
	"OpFMod": each("f=ff", remainder(ir.Floor)), "OpFRem": each("f=ff", remainder(ir.Trunc)),
	"OpVectorTimesScalar": each("f=ff", two((*emitter).Product)), "OpMatrixTimesScalar": each("f=ff", two((*emitter).Product)),
	"OpMatrixTimesVector": all("f=ff", matrixProduct), "OpMatrixTimesMatrix": all("f=ff", matrixProduct),
	"OpVectorTimesMatrix": all("f=ff", dots), "OpDot": all("f=ff", dots),
	"OpOuterProduct": all("f=ff", outerProduct), "OpTranspose": all("f=f", transpose),

	// Integers.
	"OpIAdd": each("i=ii", plain(ir.Add)), "OpISub": each("i=ii", plain(ir.Sub)), "OpIMul": each("i=ii", plain(ir.Mul)),
	"OpSDiv": each("i=ii", divide(ir.DivS)), "OpUDiv": each("i=ii", divide(ir.DivU)), "OpSNegate": each("i=i", one((*emitter).Neg)),
	"OpSRem": each("i=ii", divide(ir.RemS)), "OpUMod": each("i=ii", divide(ir.RemU)), "OpSMod": each("i=ii", modulo),
	"OpIAddCarry": all("x=ii", pair(plain(ir.Add), carry)), "OpISubBorrow": all("x=ii", pair(plain(ir.Sub), borrow)),
	"OpSMulExtended": all("x=ii", pair(plain(ir.Mul), plain(ir.MulHiS))), "OpUMulExtended": all("x=ii", pair(plain(ir.Mul), plain(ir.MulHiU))),

	// Bits.
	"OpBitwiseAnd": each("i=ii", plain(ir.And)), "OpBitwiseOr": each("i=ii", plain(ir.Or)), "OpBitwiseXor": each("i=ii", plain(ir.Xor)),
	"OpNot": each("i=i", one((*emitter).Not)), "OpShiftLeftLogical": each("i=ij", shift(ir.Shl)),
	"OpShiftRightLogical": each("i=ij", shift(ir.ShrU)), "OpShiftRightArithmetic": each("i=ij", shift(ir.ShrS)),
	"OpBitFieldSExtract": each("i=ijj", bitField(ir.ShrS)), "OpBitFieldUExtract": each("i=ijj", bitField(ir.ShrU)),
	"OpBitFieldInsert": each("i=iijj", withBitField),
	"OpBitReverse":     each("i=i", one((*emitter).Reverse)), "OpBitCount": each("i=j", resized(ir.ZExt, plain(ir.PopCount))),

	// Logic and comparisons.
	"OpLogicalAnd": each("b=bb", plain(ir.And)), "OpLogicalOr": each("b=bb", plain(ir.Or)), "OpLogicalNot": each("b=b", one((*emitter).Not)),
	"OpLogicalEqual": each("b=bb", not(plain(ir.Xor))), "OpLogicalNotEqual": each("b=bb", plain(ir.Xor)),
	"OpAny": all("b=b", reduce(ir.Or)), "OpAll": all("b=b", reduce(ir.And)),
	"OpIEqual": each("b=ii", plain(ir.Eq)), "OpINotEqual": each("b=ii", plain(ir.Ne)),
	"OpSLessThan": each("b=ii", plain(ir.LtS)), "OpSLessThanEqual": each("b=ii", plain(ir.LeS)),
	"OpULessThan": each("b=ii", plain(ir.LtU)), "OpULessThanEqual": each("b=ii", plain(ir.LeU)),
	"OpSGreaterThan": each("b=ii", swapped(ir.LtS)), "OpSGreaterThanEqual": each("b=ii", swapped(ir.LeS)),
	"OpUGreaterThan": each("b=ii", swapped(ir.LtU)), "OpUGreaterThanEqual": each("b=ii", swapped(ir.LeU)),
	"OpFOrdEqual": each("b=ff", plain(ir.FEq)), "OpFUnordNotEqual": each("b=ff", plain(ir.FNe)),
	"OpFOrdNotEqual": each("b=ff", lessOrGreater), "OpFUnordEqual": each("b=ff", not(lessOrGreater)),
	"OpFOrdLessThan": each("b=ff", plain(ir.FLt)), "OpFUnordGreaterThanEqual": each("b=ff", not(plain(ir.FLt))),
	"OpFOrdLessThanEqual": each("b=ff", plain(ir.FLe)), "OpFUnordGreaterThan": each("b=ff", not(plain(ir.FLe))),
	"OpFOrdGreaterThan": each("b=ff", swapped(ir.FLt)), "OpFUnordLessThanEqual": each("b=ff", not(swapped(ir.FLt))),
	"OpFOrdGreaterThanEqual": each("b=ff", swapped(ir.FLe)), "OpFUnordLessThan": each("b=ff", not(swapped(ir.FLe))),
	"OpIsNan": each("b=f", isNaN), "OpIsInf": each("b=f", isInfinite),

	// Conversions.
	"OpConvertFToS": each("i=f", convert(ir.FToI)), "OpConvertFToU": each("i=f", toUnsigned),
	"OpConvertSToF": each("f=i", convert(ir.IToF)), "OpConvertUToF": each("f=i", convert(ir.UToF)),
	"OpSConvert": each("i=j", resized(ir.SExt, first)), "OpUConvert": each("i=j", resized(ir.ZExt, first)),
	"OpFConvert": each("f=g", convert(ir.FConv)), "OpQuantizeToF16": each("s=s", quantise), "OpBitcast": all("x=x", bitcast),

	// Pixels.
	"OpDPdx": derivative(ddx), "OpDPdxFine": derivative(ddx), "OpDPdxCoarse": derivative(ddx),
	"OpDPdy": derivative(ddy), "OpDPdyFine": derivative(ddy), "OpDPdyCoarse": derivative(ddy),
	"OpFwidth": derivative(fwidth), "OpFwidthFine": derivative(fwidth), "OpFwidthCoarse": derivative(fwidth),
	"OpKill": row("=", discard).needing(gpu.Discarding), "OpTerminateInvocation": row("=", discard).needing(gpu.Discarding),
	"OpDemoteToHelperInvocation": all("=", demote).needing(gpu.Discarding), "OpIsHelperInvocationEXT": all("b=", isHelper).needing(0),

	// Textures.
	"OpSampledImage": refers("t=tv", same), "OpImage": refers("t=t", same),
	"OpImageSampleImplicitLod": textured("s=ts|#x*", sample), "OpImageSampleExplicitLod": textured("s=ts#x*", sample),
	"OpImageSampleProjImplicitLod": textured("s=ts|#x*", sampleProjected),
	"OpImageSampleProjExplicitLod": textured("s=ts#x*", sampleProjected),
	"OpImageFetch":                 textured("s=tw|#x*", fetch), "OpImageGather": textured("s=tsw|#x*", gather),
	"OpImageQuerySize": textured("w=t", querySize), "OpImageQuerySizeLod": textured("w=tw", querySize),
	"OpImageQueryLevels": textured("w=t", queryLevels), "OpImageQueryLod": textured("s=ts", queryDetail).needing(gpu.Neighbours),
}

// standard lists the instructions of GLSL.std.450 that are supported.
var standard = map[string]*opcode{
	"Round": each("f=f", plain(ir.RoundEven)), "RoundEven": each("f=f", plain(ir.RoundEven)), "Trunc": each("f=f", plain(ir.Trunc)),
	"Floor": each("f=f", plain(ir.Floor)), "Ceil": each("f=f", plain(ir.Ceil)), "Fract": each("f=f", one((*emitter).Fract)),
	"FAbs": each("f=f", plain(ir.FAbs)), "SAbs": each("i=i", plain(ir.Abs)),
	"FSign": each("f=f", one((*emitter).Sign)), "SSign": each("i=i", one((*emitter).Sign)),

	"Radians": each("f=f", times(math.Pi/180)), "Degrees": each("f=f", times(180/math.Pi)),
	"Sin": each("f=f", plain(ir.Sin)), "Cos": each("f=f", plain(ir.Cos)), "Tan": each("f=f", plain(ir.Tan)),
	"Asin": each("f=f", plain(ir.Asin)), "Acos": each("f=f", plain(ir.Acos)),
	"Atan": each("f=f", plain(ir.Atan)), "Atan2": each("f=ff", plain(ir.Atan2)),
	"Sinh": each("f=f", hyperbolic(ir.FSub)), "Cosh": each("f=f", hyperbolic(ir.FAdd)), "Tanh": each("f=f", plain(ir.Tanh)),
	"Asinh": each("f=f", asinh), "Acosh": each("f=f", acosh), "Atanh": each("f=f", atanh),
	"Exp": each("f=f", plain(ir.Exp)), "Exp2": each("f=f", plain(ir.Exp2)), "Pow": each("f=ff", plain(ir.Pow)),
	"Log": each("f=f", plain(ir.Log)), "Log2": each("f=f", plain(ir.Log2)),
	"Sqrt": each("f=f", plain(ir.FSqrt)), "InverseSqrt": each("f=f", one((*emitter).InverseSqrt)),

	"FMin": each("f=ff", floatMin), "FMax": each("f=ff", floatMax), "FClamp": each("f=fff", clamp(floatMax, floatMin)),
	"NMin": each("f=ff", floatMin), "NMax": each("f=ff", floatMax), "NClamp": each("f=fff", clamp(floatMax, floatMin)),
	"SMin": each("i=ii", plain(ir.MinS)), "SMax": each("i=ii", plain(ir.MaxS)), "SClamp": each("i=iii", clamp(plain(ir.MaxS), plain(ir.MinS))),
	"UMin": each("i=ii", plain(ir.MinU)), "UMax": each("i=ii", plain(ir.MaxU)), "UClamp": each("i=iii", clamp(plain(ir.MaxU), plain(ir.MinU))),
	"FMix": each("f=fff", mix), "Step": each("f=ff", step), "SmoothStep": each("f=fff", smoothStep), "Fma": each("f=fff", plain(ir.FMA)),

	"ModfStruct":  all("x=f", pair(fractionalPart, plain(ir.Trunc))),
	"Modf":        all("f=fP", throughPointer(pair(fractionalPart, plain(ir.Trunc)))),
	"FrexpStruct": all("x=f", pair(significand, exponent)), "Frexp": all("f=fP", throughPointer(pair(significand, exponent))),
	"Ldexp": each("f=fw", two((*emitter).Ldexp)),

	"PackSnorm4x8": pack(gpu.Snorm4x8), "UnpackSnorm4x8": unpack(gpu.Snorm4x8),
	"PackUnorm4x8": pack(gpu.Unorm4x8), "UnpackUnorm4x8": unpack(gpu.Unorm4x8),
	"PackSnorm2x16": pack(gpu.Snorm2x16), "UnpackSnorm2x16": unpack(gpu.Snorm2x16),
	"PackUnorm2x16": pack(gpu.Unorm2x16), "UnpackUnorm2x16": unpack(gpu.Unorm2x16),
	"PackHalf2x16": pack(gpu.Half2x16), "UnpackHalf2x16": unpack(gpu.Half2x16),
	"PackDouble2x32": all("f=w", bitcast), "UnpackDouble2x32": all("w=f", bitcast),

	"Length": all("f=f", length), "Distance": all("f=ff", distance), "Normalize": all("f=f", normalise), "Cross": all("f=ff", cross),
	"FaceForward": all("f=fff", faceForward), "Reflect": all("f=ff", reflect), "Refract": all("f=ffg", refract),
	"Determinant": all("f=f", determinant), "MatrixInverse": all("f=f", inverse),

	"FindILsb": each("i=j", resized(ir.SExt, one((*emitter).LowestBit))),
	"FindSMsb": each("i=j", resized(ir.SExt, one((*emitter).HighestSignedBit))),
	"FindUMsb": each("i=j", resized(ir.SExt, one((*emitter).HighestBit))),
}
