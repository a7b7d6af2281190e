package amd64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// A rule selects one IR op. If it has forms, it is legal only on the elements that have one.
type rule struct {
	emit  func(*selector, node) mach.Reg
	forms byElem // by the element of the first operand, or of what is chosen or repeated
}

type byElem [ir.Ptr + 1]mach.Op

func bySize(b, w, d, q mach.Op) byElem { return byElem{ir.I8: b, ir.I16: w, ir.I32: d, ir.I64: q} }
func floats(s, d mach.Op) byElem       { return byElem{ir.F32: s, ir.F64: d} }
func large(op mach.Op) byElem          { return bySize(0, 0, op, op) }
func every(op mach.Op) byElem {
	return byElem{ir.Bool: op, ir.I8: op, ir.I16: op, ir.I32: op, ir.I64: op}
}

// The rules, by whether that operand is a scalar, a vector of AVX2, one of AVX-512, or
// a mask. Rules refer to the tables through Select, so init fills them.
var scalarRules, vectorRules, evexRules, maskRules [256]rule

func init() {
	type s = selector
	unary, binary := (*s).unary, (*s).binary
	scalarRules = [256]rule{
		ir.Add:           {(*s).add, every(ADD)},
		ir.Sub:           {(*s).sub, every(SUB)},
		ir.Mul:           {(*s).mul, every(IMUL)},
		ir.MulHiS:        {(*s).mulHigh, bySize(0, 0, IMULwide, IMULwide)},
		ir.MulHiU:        {(*s).mulHigh, bySize(0, 0, MULX, MULX)},
		ir.DivS:          {(*s).divide, large(IDIV)},
		ir.RemS:          {(*s).divide, large(IDIV)},
		ir.DivU:          {(*s).divide, large(DIV)},
		ir.RemU:          {(*s).divide, large(DIV)},
		ir.And:           {(*s).and, every(AND)},
		ir.Or:            {(*s).or, every(OR)},
		ir.Xor:           {(*s).xor, every(XOR)},
		ir.AndNot:        {(*s).andNot, every(ANDN)},
		ir.Shl:           {(*s).shift, every(SHLX)},
		ir.ShrS:          {(*s).shift, large(SARX)},
		ir.ShrU:          {(*s).shift, large(SHRX)},
		ir.PopCount:      {unary, large(POPCNT)},
		ir.TrailingZeros: {unary, large(TZCNT)},
		ir.LeadingZeros:  {(*s).leadingZeros, large(BSR)},
		ir.ByteSwap:      {unary, large(BSWAP)},

		ir.FAdd:      {binary, floats(VADDSS, VADDSD)},
		ir.FSub:      {binary, floats(VSUBSS, VSUBSD)},
		ir.FMul:      {binary, floats(VMULSS, VMULSD)},
		ir.FDiv:      {binary, floats(VDIVSS, VDIVSD)},
		ir.FLesser:   {binary, floats(VMINSS, VMINSD)},
		ir.FGreater:  {binary, floats(VMAXSS, VMAXSD)},
		ir.FMA:       {(*s).fma, floats(VFMADD231SS, VFMADD231SD)},
		ir.FSqrt:     {(*s).inPlace, floats(VSQRTSS, VSQRTSD)},
		ir.FNeg:      {(*s).sign, floats(VXORPS, VXORPS)},
		ir.FAbs:      {(*s).sign, floats(VANDPS, VANDPS)},
		ir.Floor:     {(*s).round, floats(VROUNDSS, VROUNDSD)},
		ir.Ceil:      {(*s).round, floats(VROUNDSS, VROUNDSD)},
		ir.Trunc:     {(*s).round, floats(VROUNDSS, VROUNDSD)},
		ir.RoundEven: {(*s).round, floats(VROUNDSS, VROUNDSD)},

		ir.Eq: {emit: (*s).truth}, ir.Ne: {emit: (*s).truth}, ir.IsNil: {emit: (*s).truth},
		ir.LtS: {emit: (*s).truth}, ir.LeS: {emit: (*s).truth}, ir.LtU: {emit: (*s).truth}, ir.LeU: {emit: (*s).truth},
		ir.FEq: {emit: (*s).truth}, ir.FNe: {emit: (*s).truth}, ir.FLt: {emit: (*s).truth}, ir.FLe: {emit: (*s).truth},
		ir.Select: {emit: (*s).choose},

		ir.ZExt:    {(*s).zeroExtend, bySize(MOVBZX, MOVWZX, MOV, 0)},
		ir.SExt:    {(*s).signExtend, bySize(MOVBSX, MOVWSX, MOVLSX, 0)},
		ir.Narrow:  {emit: (*s).same},
		ir.IToF:    {emit: (*s).intToFloat},
		ir.FToI:    {emit: (*s).floatToInt},
		ir.FConv:   {(*s).inPlace, floats(VCVTSS2SD, VCVTSD2SS)},
		ir.Bitcast: {emit: (*s).bitcast},

		ir.PtrAdd:  {emit: (*s).ptrAdd},
		ir.PtrDiff: {binary, byElem{ir.Ptr: SUB}},
		ir.Load:    {emit: (*s).load},
		ir.Store:   {emit: (*s).store},

		ir.StorePacked: {emit: (*s).storePacked},
	}
	vectorRules = [256]rule{
		ir.Add:      {binary, bySize(VPADDB, VPADDW, VPADDD, VPADDQ)},
		ir.Sub:      {binary, bySize(VPSUBB, VPSUBW, VPSUBD, VPSUBQ)},
		ir.Mul:      {binary, bySize(0, VPMULLW, VPMULLD, 0)},
		ir.MulHiS:   {binary, bySize(0, VPMULHW, 0, 0)},
		ir.MulHiU:   {binary, bySize(0, VPMULHUW, 0, 0)},
		ir.MulWideS: {binary, bySize(0, 0, 0, VPMULDQ)},
		ir.MulWideU: {binary, bySize(0, 0, 0, VPMULUDQ)},
		ir.And:      {(*s).bitwise, every(VPAND)},
		ir.Or:       {(*s).bitwise, every(VPOR)},
		ir.Xor:      {(*s).bitwise, every(VPXOR)},
		ir.AndNot:   {(*s).bitwise, every(VPANDN)},
		ir.Shl:      {(*s).shiftLanes, bySize(0, VPSLLW, VPSLLVD, VPSLLVQ)},
		ir.ShrU:     {(*s).shiftLanes, bySize(0, VPSRLW, VPSRLVD, VPSRLVQ)},
		ir.ShrS:     {(*s).shiftLanes, bySize(0, VPSRAW, VPSRAVD, 0)},
		ir.MinS:     {binary, bySize(VPMINSB, VPMINSW, VPMINSD, 0)},
		ir.MinU:     {binary, bySize(VPMINUB, VPMINUW, VPMINUD, 0)},
		ir.MaxS:     {binary, bySize(VPMAXSB, VPMAXSW, VPMAXSD, 0)},
		ir.MaxU:     {binary, bySize(VPMAXUB, VPMAXUW, VPMAXUD, 0)},
		ir.Abs:      {unary, bySize(VPABSB, VPABSW, VPABSD, 0)},
		ir.AddSatS:  {binary, bySize(VPADDSB, VPADDSW, 0, 0)},
		ir.AddSatU:  {binary, bySize(VPADDUSB, VPADDUSW, 0, 0)},
		ir.SubSatS:  {binary, bySize(VPSUBSB, VPSUBSW, 0, 0)},
		ir.SubSatU:  {binary, bySize(VPSUBUSB, VPSUBUSW, 0, 0)},
		ir.AvgU:     {binary, bySize(VPAVGB, VPAVGW, 0, 0)},

		ir.FAdd:      {binary, floats(VADDPS, VADDPD)},
		ir.FSub:      {binary, floats(VSUBPS, VSUBPD)},
		ir.FMul:      {binary, floats(VMULPS, VMULPD)},
		ir.FDiv:      {binary, floats(VDIVPS, VDIVPD)},
		ir.FLesser:   {binary, floats(VMINPS, VMINPD)},
		ir.FGreater:  {binary, floats(VMAXPS, VMAXPD)},
		ir.FMA:       {(*s).fma, floats(VFMADD231PS, VFMADD231PD)},
		ir.FSqrt:     {unary, floats(VSQRTPS, VSQRTPD)},
		ir.FNeg:      {(*s).sign, floats(VXORPS, VXORPS)},
		ir.FAbs:      {(*s).sign, floats(VANDPS, VANDPS)},
		ir.Floor:     {(*s).round, floats(VROUNDPS, VROUNDPD)},
		ir.Ceil:      {(*s).round, floats(VROUNDPS, VROUNDPD)},
		ir.Trunc:     {(*s).round, floats(VROUNDPS, VROUNDPD)},
		ir.RoundEven: {(*s).round, floats(VROUNDPS, VROUNDPD)},

		ir.MaskEq:   {binary, bySize(VPCMPEQB, VPCMPEQW, VPCMPEQD, VPCMPEQQ)},
		ir.MaskGtS:  {binary, bySize(VPCMPGTB, VPCMPGTW, VPCMPGTD, VPCMPGTQ)},
		ir.MaskF:    {(*s).maskFloat, floats(VCMPPS, VCMPPD)},
		ir.Blend:    {(*s).blend, blends},
		ir.AnySet:   {emit: (*s).truth},
		ir.AllSet:   {emit: (*s).truth},
		ir.SignBits: {emit: (*s).signBits},

		ir.ZExt:    {emit: (*s).convertLanes},
		ir.SExt:    {emit: (*s).convertLanes},
		ir.IToF:    {emit: (*s).convertLanes},
		ir.UToF:    {emit: (*s).convertLanes},
		ir.FToI:    {emit: (*s).convertLanes},
		ir.FConv:   {emit: (*s).convertLanes},
		ir.Narrow:  {emit: (*s).narrow},
		ir.Bitcast: {emit: (*s).bitcast},

		ir.Splat:       {emit: (*s).splat},
		ir.Extract:     {emit: (*s).extract},
		ir.Insert:      {emit: (*s).insert},
		ir.Shuffle:     {emit: (*s).shuffle},
		ir.PackSatS:    {emit: (*s).pack},
		ir.PackSatU:    {emit: (*s).pack},
		ir.MulAddPairs: {binary, bySize(0, VPMADDWD, 0, 0)},
		ir.MulAddBytes: {binary, bySize(VPMADDUBSW, 0, 0, 0)},
		ir.SumBytes:    {(*s).sumBytes, bySize(VPSADBW, 0, 0, 0)},
		ir.Lookup:      {emit: (*s).lookup},
		ir.Permute:     {(*s).permute, byElem{ir.I32: VPERMD, ir.F32: VPERMPS}},
	}

	signed := bySize(VPCMPB, VPCMPW, VPCMPD, VPCMPQ)
	unsigned := bySize(VPCMPUB, VPCMPUW, VPCMPUD, VPCMPUQ)
	evexRules = vectorRules
	for op, r := range map[ir.Op]rule{
		ir.Mul:          {binary, bySize(0, VPMULLW, VPMULLD, VPMULLQ)},
		ir.And:          {(*s).ternary, every(VPAND)},
		ir.Or:           {(*s).rotate, every(VPOR)},
		ir.Xor:          {(*s).ternary, every(VPXOR)},
		ir.AndNot:       {(*s).ternary, every(VPANDN)},
		ir.Shl:          {(*s).shiftLanes, bySize(0, VPSLLVW, VPSLLVD, VPSLLVQ)},
		ir.ShrU:         {(*s).shiftLanes, bySize(0, VPSRLVW, VPSRLVD, VPSRLVQ)},
		ir.ShrS:         {(*s).shiftLanes, bySize(0, VPSRAVW, VPSRAVD, VPSRAVQ)},
		ir.MinS:         {binary, bySize(VPMINSB, VPMINSW, VPMINSD, VPMINSQ)},
		ir.MinU:         {binary, bySize(VPMINUB, VPMINUW, VPMINUD, VPMINUQ)},
		ir.MaxS:         {binary, bySize(VPMAXSB, VPMAXSW, VPMAXSD, VPMAXSQ)},
		ir.MaxU:         {binary, bySize(VPMAXUB, VPMAXUW, VPMAXUD, VPMAXUQ)},
		ir.Abs:          {unary, bySize(VPABSB, VPABSW, VPABSD, VPABSQ)},
		ir.LeadingZeros: {unary, bySize(0, 0, VPLZCNTD, VPLZCNTQ)},

		ir.Eq: {(*s).compareToMask, signed}, ir.Ne: {(*s).compareToMask, signed},
		ir.LtS: {(*s).compareToMask, signed}, ir.LeS: {(*s).compareToMask, signed},
		ir.LtU: {(*s).compareToMask, unsigned}, ir.LeU: {(*s).compareToMask, unsigned},
		ir.FEq: {(*s).compareToMask, floats(VCMPPSk, VCMPPDk)}, ir.FNe: {(*s).compareToMask, floats(VCMPPSk, VCMPPDk)},
		ir.FLt: {(*s).compareToMask, floats(VCMPPSk, VCMPPDk)}, ir.FLe: {(*s).compareToMask, floats(VCMPPSk, VCMPPDk)},
		ir.Select: {emit: (*s).selectLanes},

		ir.MaskEq: {}, ir.MaskGtS: {}, ir.MaskF: {}, ir.Blend: {}, ir.AnySet: {}, ir.AllSet: {}, ir.SignBits: {},
	} {
		evexRules[op] = r
	}
	maskRules = [256]rule{
		ir.And:      {(*s).maskLogic, every(KANDQ)},
		ir.Or:       {(*s).maskLogic, every(KORQ)},
		ir.Xor:      {(*s).maskLogic, every(KXORQ)},
		ir.AndNot:   {(*s).maskLogic, every(KANDNQ)},
		ir.Splat:    {emit: (*s).splatMask},
		ir.Shuffle:  {emit: (*s).shuffleMask},
		ir.Any:      {emit: (*s).truth},
		ir.MaskBits: {emit: func(s *s, n node) mach.Reg { return s.bitsOf(n.x) }},
	}
}

var blends = byElem{
	ir.I8: VPBLENDVB, ir.I16: VPBLENDVB, ir.I32: VBLENDVPS, ir.I64: VBLENDVPD, ir.F32: VBLENDVPS, ir.F64: VBLENDVPD,
}

// withImm gives the form that takes an immediate in place of the last operand.
var withImm = [numOps]mach.Op{
	ADD: ADDi, SUB: SUBi, AND: ANDi, OR: ORi, XOR: XORi, SHLX: SHLi, SHRX: SHRi, SARX: SARi,
	VPSLLW: VPSLLWi, VPSLLVD: VPSLLDi, VPSLLVQ: VPSLLQi,
	VPSRLW: VPSRLWi, VPSRLVD: VPSRLDi, VPSRLVQ: VPSRLQi,
	VPSRAW: VPSRAWi, VPSRAVD: VPSRADi, VPSRAVQ: VPSRAQi,
	VPSLLVW: VPSLLWi, VPSRLVW: VPSRLWi, VPSRAVW: VPSRAWi,
}

// onFloats gives the form that does the same in the floating-point unit, from
// which a result takes a cycle more to reach the integer unit.
var onFloats = [numOps]mach.Op{
	VPAND: VANDPS, VPANDN: VANDNPS, VPOR: VORPS, VPXOR: VXORPS,
	VPBLENDD: VBLENDPS, VPBROADCASTD: VBROADCASTSS, VPSHUFD: VPERMILPSi, VPERMD: VPERMPS, VPERMQ: VPERMPD,
	VPUNPCKLDQ: VUNPCKLPS, VPUNPCKHDQ: VUNPCKHPS, VPUNPCKLQDQ: VUNPCKLPD, VPUNPCKHQDQ: VUNPCKHPD,
	VEXTRACTI128: VEXTRACTF128, VINSERTI128: VINSERTF128, VPERM2I128: VPERM2F128,
	VMOVDQU: VMOVUPS, VMOVDQUst: VMOVUPSst,
}

func inUnit(op mach.Op, float bool) mach.Op {
	if float && onFloats[op] != 0 {
		return onFloats[op]
	}
	return op
}

type conversion struct {
	op       ir.Op
	from, to ir.Elem
}

var laneConversions = map[conversion]mach.Op{
	{ir.ZExt, ir.I8, ir.I16}: VPMOVZXBW, {ir.ZExt, ir.I8, ir.I32}: VPMOVZXBD, {ir.ZExt, ir.I8, ir.I64}: VPMOVZXBQ,
	{ir.ZExt, ir.I16, ir.I32}: VPMOVZXWD, {ir.ZExt, ir.I16, ir.I64}: VPMOVZXWQ, {ir.ZExt, ir.I32, ir.I64}: VPMOVZXDQ,
	{ir.SExt, ir.I8, ir.I16}: VPMOVSXBW, {ir.SExt, ir.I8, ir.I32}: VPMOVSXBD, {ir.SExt, ir.I8, ir.I64}: VPMOVSXBQ,
	{ir.SExt, ir.I16, ir.I32}: VPMOVSXWD, {ir.SExt, ir.I16, ir.I64}: VPMOVSXWQ, {ir.SExt, ir.I32, ir.I64}: VPMOVSXDQ,
	{ir.IToF, ir.I32, ir.F32}: VCVTDQ2PS, {ir.IToF, ir.I32, ir.F64}: VCVTDQ2PD,
	{ir.FToI, ir.F32, ir.I32}: VCVTTPS2DQ, {ir.FToI, ir.F64, ir.I32}: VCVTTPD2DQ,
	{ir.FConv, ir.F32, ir.F64}: VCVTPS2PD, {ir.FConv, ir.F64, ir.F32}: VCVTPD2PS,
	{ir.IToF, ir.I64, ir.F32}: VCVTQQ2PS, {ir.IToF, ir.I64, ir.F64}: VCVTQQ2PD,
	{ir.UToF, ir.I32, ir.F64}: VCVTUDQ2PD, {ir.UToF, ir.I64, ir.F32}: VCVTUQQ2PS,
	{ir.FToI, ir.F32, ir.I64}: VCVTTPS2QQ, {ir.FToI, ir.F64, ir.I64}: VCVTTPD2QQ,
}
