package arm64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// A rule selects an op.
type rule struct {
	emit func(*selector, node) operand
	op   mach.Op // if any, it also limits the sizes
}

// The rules, by op. An op on vectors is one whose first operand is a vector, but for Splat.
var scalarRules, vectorRules [256]rule

// The tables are filled in here because the rules, through Select, refer to them.
func init() {
	type s = selector
	unary := func(op mach.Op) rule { return rule{(*s).unary, op} }
	binary := func(op mach.Op) rule { return rule{(*s).binary, op} }
	truth := rule{emit: (*s).truth}
	scalarRules = [256]rule{
		ir.Add: {(*s).add, ADD}, ir.Sub: {(*s).sub, SUB}, ir.Mul: binary(MUL), ir.MulHiS: binary(SMULH), ir.MulHiU: binary(UMULH),
		ir.DivS: binary(SDIV), ir.DivU: binary(UDIV), ir.RemS: {(*s).remainder, SDIV}, ir.RemU: {(*s).remainder, UDIV},
		ir.And: {(*s).logic, AND}, ir.Or: {(*s).logic, ORR}, ir.Xor: {(*s).logic, EOR}, ir.AndNot: {(*s).logic, BIC},
		ir.Shl: {(*s).shift, LSL}, ir.ShrS: {(*s).shift, ASR}, ir.ShrU: {(*s).shift, LSR},
		ir.PopCount: {emit: (*s).popCount}, ir.LeadingZeros: unary(CLZ),
		ir.TrailingZeros: {(*s).trailingZeros, RBIT}, ir.ByteSwap: {emit: (*s).byteSwap},

		ir.FAdd: binary(FADD), ir.FSub: binary(FSUB), ir.FMul: binary(FMUL), ir.FDiv: binary(FDIV), ir.FMA: {(*s).fused, FMADD},
		ir.FNeg: unary(FNEG), ir.FAbs: unary(FABS), ir.FSqrt: unary(FSQRT), ir.FMin: binary(FMIN), ir.FMax: binary(FMAX),
		ir.FLesser: {(*s).lesser, FMIN}, ir.FGreater: {(*s).lesser, FMAX},
		ir.Floor: unary(FRINTM), ir.Ceil: unary(FRINTP), ir.Trunc: unary(FRINTZ), ir.RoundEven: unary(FRINTN),

		ir.Eq: truth, ir.Ne: truth, ir.LtS: truth, ir.LeS: truth, ir.LtU: truth, ir.LeU: truth,
		ir.FEq: truth, ir.FNe: truth, ir.FLt: truth, ir.FLe: truth, ir.IsNil: truth, ir.Select: {emit: (*s).choose},

		ir.ZExt: {emit: (*s).zeroExtend}, ir.SExt: {emit: (*s).signExtend}, ir.Narrow: {emit: (*s).same},
		ir.IToF: {emit: (*s).toFloat}, ir.UToF: {emit: (*s).toFloat}, ir.FToI: {emit: (*s).toInt}, ir.FConv: {emit: (*s).resizeFloat},
		ir.Bitcast: {emit: (*s).bitcast},

		ir.PtrAdd: {(*s).add, ADD}, ir.PtrDiff: binary(SUB), ir.Load: {emit: (*s).load}, ir.Store: {emit: (*s).store},
	}
	vectorRules = [256]rule{
		ir.Add: {(*s).addLanes, VADD}, ir.Sub: {(*s).subLanes, VSUB}, ir.Mul: {(*s).mulLanes, VMUL},
		ir.MulHiS: {(*s).mulHigh, VMULL}, ir.MulHiU: {(*s).mulHigh, VMULL},
		ir.MulWideS: {emit: (*s).mulWide}, ir.MulWideU: {emit: (*s).mulWide},
		ir.And: binary(VAND), ir.Or: {(*s).orLanes, VORR}, ir.Xor: {(*s).xorLanes, VEOR}, ir.AndNot: binary(VBIC),
		ir.Shl: {(*s).shiftLanes, VSHL}, ir.ShrS: {(*s).shiftLanes, VSSHR}, ir.ShrU: {(*s).shiftLanes, VUSHR},
		ir.ShiftS: binary(VSSHL), ir.ShiftU: binary(VUSHL),
		ir.MinS: binary(VSMIN), ir.MinU: binary(VUMIN), ir.MaxS: binary(VSMAX), ir.MaxU: binary(VUMAX), ir.Abs: {(*s).absLanes, VABS},
		ir.AddSatS: binary(VSQADD), ir.AddSatU: binary(VUQADD), ir.SubSatS: binary(VSQSUB), ir.SubSatU: binary(VUQSUB),
		ir.AvgU:     binary(VURHADD),
		ir.PopCount: {emit: (*s).popCountLanes}, ir.LeadingZeros: unary(VCLZ), ir.TrailingZeros: {(*s).trailingZerosLanes, VCLZ},
		ir.MulAddPairs: {emit: (*s).mulAddPairs}, ir.SumBytes: {emit: (*s).sumBytes},

		ir.FAdd: binary(VFADD), ir.FSub: binary(VFSUB), ir.FMul: {(*s).mulFloats, VFMUL}, ir.FDiv: binary(VFDIV),
		ir.FMA:  {(*s).fusedLanes, VFMLA},
		ir.FNeg: unary(VFNEG), ir.FAbs: unary(VFABS), ir.FSqrt: unary(VFSQRT), ir.FMin: binary(VFMIN), ir.FMax: binary(VFMAX),
		ir.FLesser: {(*s).lesser, VFMIN}, ir.FGreater: {(*s).lesser, VFMAX},
		ir.Floor: unary(VFRINTM), ir.Ceil: unary(VFRINTP), ir.Trunc: unary(VFRINTZ), ir.RoundEven: unary(VFRINTN),

		ir.MaskEq: binary(VCMEQ), ir.MaskGtS: binary(VCMGT), ir.MaskGtU: binary(VCMHI), ir.MaskF: {emit: (*s).maskFloat},
		ir.Blend:  {emit: (*s).blend},
		ir.AnySet: truth, ir.AllSet: truth, ir.SignBits: {emit: (*s).signBits},

		ir.ZExt: {emit: (*s).extendLanes}, ir.SExt: {emit: (*s).extendLanes},
		ir.PackSatS: {emit: (*s).pack}, ir.PackSatU: {emit: (*s).pack},
		ir.IToF: {(*s).toFloatLanes, VSCVTF}, ir.UToF: {(*s).toFloatLanes, VUCVTF},
		ir.FToI: {emit: (*s).toIntLanes}, ir.FConv: {emit: (*s).resizeFloats},
		ir.Bitcast: {emit: (*s).bitcast},

		ir.Splat: {emit: (*s).splat}, ir.Extract: {emit: (*s).extract}, ir.Insert: {emit: (*s).insert},
		ir.Shuffle: {emit: (*s).shuffle}, ir.Lookup: {emit: (*s).lookUp},
	}
}
