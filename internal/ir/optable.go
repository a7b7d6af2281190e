package ir

import (
	"math"
	"math/bits"
)

// An opInfo is all that is known about an op. The printer and parser read name, the verifier and
// builder sig, and the folder and interpreter lane or whole.
type opInfo struct {
	name  string
	sig   signature
	props props
	lane  func(a lane) Bits    // one lane of the result, which is cut to its width afterwards
	whole func(a whole) []Bits // or all of them
}

var ops = [numOps]opInfo{
	Invalid: {name: "invalid"},
	Const:   {name: "const"},
	Param:   {name: "param"},
	Result:  {name: "result"},

	Add:    {name: "add", sig: binary(ints), props: commutes | associates, lane: func(a lane) Bits { return a.x + a.y }},
	Sub:    {name: "sub", sig: binary(ints), lane: func(a lane) Bits { return a.x - a.y }},
	Mul:    {name: "mul", sig: binary(ints), props: commutes | associates, lane: func(a lane) Bits { return a.x * a.y }},
	MulHiS: {name: "mulhis", sig: binary(ints), props: commutes, lane: mulHighSigned},
	MulHiU: {name: "mulhiu", sig: binary(ints), props: commutes, lane: mulHighUnsigned},
	DivS:   {name: "divs", sig: binary(ints), lane: func(a lane) Bits { return Bits(a.sx() / nonzero(a.sy())) }},
	DivU:   {name: "divu", sig: binary(ints), lane: func(a lane) Bits { return a.x / nonzero(a.y) }},
	RemS:   {name: "rems", sig: binary(ints), lane: func(a lane) Bits { return Bits(a.sx() % nonzero(a.sy())) }},
	RemU:   {name: "remu", sig: binary(ints), lane: func(a lane) Bits { return a.x % nonzero(a.y) }},
	And:    {name: "and", sig: binary(ints | bools), props: commutes | associates, lane: func(a lane) Bits { return a.x & a.y }},
	Or:     {name: "or", sig: binary(ints | bools), props: commutes | associates, lane: func(a lane) Bits { return a.x | a.y }},
	Xor:    {name: "xor", sig: binary(ints | bools), props: commutes | associates, lane: func(a lane) Bits { return a.x ^ a.y }},
	AndNot: {name: "andnot", sig: binary(ints | bools), lane: func(a lane) Bits { return a.x &^ a.y }},
	Shl:    {name: "shl", sig: binary(ints), lane: func(a lane) Bits { return a.x << a.y }},
	ShrS:   {name: "shrs", sig: binary(ints), lane: func(a lane) Bits { return Bits(a.sx() >> a.y) }},
	ShrU:   {name: "shru", sig: binary(ints), lane: func(a lane) Bits { return a.x >> a.y }},
	MinS:   {name: "mins", sig: binary(ints), props: commutes | associates, lane: func(a lane) Bits { return Bits(min(a.sx(), a.sy())) }},
	MinU:   {name: "minu", sig: binary(ints), props: commutes | associates, lane: func(a lane) Bits { return min(a.x, a.y) }},
	MaxS:   {name: "maxs", sig: binary(ints), props: commutes | associates, lane: func(a lane) Bits { return Bits(max(a.sx(), a.sy())) }},
	MaxU:   {name: "maxu", sig: binary(ints), props: commutes | associates, lane: func(a lane) Bits { return max(a.x, a.y) }},
	Abs:    {name: "abs", sig: unary(ints), lane: func(a lane) Bits { return Bits(max(a.sx(), -a.sx())) }},

	AddSatS: {name: "addsats", sig: binary(smallInts), props: commutes, lane: func(a lane) Bits { return clampSigned(a.e, a.sx()+a.sy()) }},
	AddSatU: {name: "addsatu", sig: binary(smallInts), props: commutes, lane: func(a lane) Bits { return min(a.x+a.y, a.e.Ones()) }},
	SubSatS: {name: "subsats", sig: binary(smallInts), lane: func(a lane) Bits { return clampSigned(a.e, a.sx()-a.sy()) }},
	SubSatU: {name: "subsatu", sig: binary(smallInts), lane: func(a lane) Bits { return a.x - min(a.x, a.y) }},
	AvgU:    {name: "avgu", sig: binary(ints), props: commutes, lane: func(a lane) Bits { return (a.x | a.y) - (a.x^a.y)>>1 }},

	PopCount:      {name: "popcount", sig: unary(ints), lane: func(a lane) Bits { return Bits(bits.OnesCount64(a.x)) }},
	LeadingZeros:  {name: "clz", sig: unary(ints), lane: func(a lane) Bits { return Bits(a.e.Bits() - bits.Len64(a.x)) }},
	TrailingZeros: {name: "ctz", sig: unary(ints), lane: func(a lane) Bits { return Bits(min(a.e.Bits(), bits.TrailingZeros64(a.x))) }},
	ByteSwap:      {name: "bswap", sig: unary(ints), lane: func(a lane) Bits { return bits.ReverseBytes64(a.x) >> (64 - a.e.Bits()) }},

	// A float64 holds more than twice a float32's digits, so rounding twice does no harm here.
	FAdd:      {name: "fadd", sig: binary(floats), props: commutes, lane: float2(func(x, y float64) float64 { return x + y })},
	FSub:      {name: "fsub", sig: binary(floats), lane: float2(func(x, y float64) float64 { return x - y })},
	FMul:      {name: "fmul", sig: binary(floats), props: commutes, lane: float2(func(x, y float64) float64 { return x * y })},
	FDiv:      {name: "fdiv", sig: binary(floats), lane: float2(func(x, y float64) float64 { return x / y })},
	FMA:       {name: "fma", sig: ternary(floats), props: commutes, lane: fusedMulAdd},
	FNeg:      {name: "fneg", sig: unary(floats), lane: func(a lane) Bits { return a.x ^ a.e.SignBit() }},
	FAbs:      {name: "fabs", sig: unary(floats), lane: func(a lane) Bits { return a.x &^ a.e.SignBit() }},
	FSqrt:     {name: "fsqrt", sig: unary(floats), lane: float1(math.Sqrt)},
	FMin:      {name: "fmin", sig: binary(floats), props: commutes | associates, lane: float2(func(x, y float64) float64 { return min(x, y) })},
	FMax:      {name: "fmax", sig: binary(floats), props: commutes | associates, lane: float2(func(x, y float64) float64 { return max(x, y) })},
	FLesser:   {name: "flesser", sig: binary(floats), lane: func(a lane) Bits { return choose(a.fx() < a.fy(), a.x, a.y) }},
	FGreater:  {name: "fgreater", sig: binary(floats), lane: func(a lane) Bits { return choose(a.fx() > a.fy(), a.x, a.y) }},
	Floor:     {name: "floor", sig: unary(floats), lane: float1(math.Floor)},
	Ceil:      {name: "ceil", sig: unary(floats), lane: float1(math.Ceil)},
	Trunc:     {name: "trunc", sig: unary(floats), lane: float1(math.Trunc)},
	RoundEven: {name: "roundeven", sig: unary(floats), lane: float1(math.RoundToEven)},

	Exp:   {name: "exp", sig: unary(floats), props: approximate, lane: float1(math.Exp)},
	Exp2:  {name: "exp2", sig: unary(floats), props: approximate, lane: float1(math.Exp2)},
	Log:   {name: "log", sig: unary(floats), props: approximate, lane: float1(math.Log)},
	Log2:  {name: "log2", sig: unary(floats), props: approximate, lane: float1(math.Log2)},
	Log10: {name: "log10", sig: unary(floats), props: approximate, lane: float1(math.Log10)},
	Pow:   {name: "pow", sig: binary(floats), props: approximate, lane: float2(math.Pow)},
	Sin:   {name: "sin", sig: unary(floats), props: approximate, lane: float1(math.Sin)},
	Cos:   {name: "cos", sig: unary(floats), props: approximate, lane: float1(math.Cos)},
	Tan:   {name: "tan", sig: unary(floats), props: approximate, lane: float1(math.Tan)},
	Asin:  {name: "asin", sig: unary(floats), props: approximate, lane: float1(math.Asin)},
	Acos:  {name: "acos", sig: unary(floats), props: approximate, lane: float1(math.Acos)},
	Atan:  {name: "atan", sig: unary(floats), props: approximate, lane: float1(math.Atan)},
	Atan2: {name: "atan2", sig: binary(floats), props: approximate, lane: float2(math.Atan2)},
	Tanh:  {name: "tanh", sig: unary(floats), props: approximate, lane: float1(math.Tanh)},
	Erf:   {name: "erf", sig: unary(floats), props: approximate, lane: float1(math.Erf)},
	Hypot: {name: "hypot", sig: binary(floats), props: approximate, lane: float2(math.Hypot)},

	Eq:     {name: "eq", sig: compare(ints), props: commutes, lane: func(a lane) Bits { return truth(a.x == a.y) }},
	Ne:     {name: "ne", sig: compare(ints), props: commutes, lane: func(a lane) Bits { return truth(a.x != a.y) }},
	LtS:    {name: "lts", sig: compare(ints), lane: func(a lane) Bits { return truth(a.sx() < a.sy()) }},
	LeS:    {name: "les", sig: compare(ints), lane: func(a lane) Bits { return truth(a.sx() <= a.sy()) }},
	LtU:    {name: "ltu", sig: compare(ints), lane: func(a lane) Bits { return truth(a.x < a.y) }},
	LeU:    {name: "leu", sig: compare(ints), lane: func(a lane) Bits { return truth(a.x <= a.y) }},
	FEq:    {name: "feq", sig: compare(floats), props: commutes, lane: func(a lane) Bits { return truth(a.fx() == a.fy()) }},
	FNe:    {name: "fne", sig: compare(floats), props: commutes, lane: func(a lane) Bits { return truth(a.fx() != a.fy()) }},
	FLt:    {name: "flt", sig: compare(floats), lane: func(a lane) Bits { return truth(a.fx() < a.fy()) }},
	FLe:    {name: "fle", sig: compare(floats), lane: func(a lane) Bits { return truth(a.fx() <= a.fy()) }},
	Select: {name: "select", sig: selectSig, lane: func(a lane) Bits { return choose(a.x != 0, a.y, a.z) }},

	ZExt:    {name: "zext", sig: conversion(ints, ints, wider), lane: func(a lane) Bits { return a.x }},
	SExt:    {name: "sext", sig: conversion(ints, ints, wider), lane: func(a lane) Bits { return Bits(a.sx()) }},
	Narrow:  {name: "narrow", sig: conversion(ints, ints, narrower), lane: func(a lane) Bits { return a.x }},
	IToF:    {name: "itof", sig: conversion(largeInts, floats, nil), lane: func(a lane) Bits { return intToFloat(a.to, a.sx()) }},
	UToF:    {name: "utof", sig: conversion(largeInts, floats, nil), lane: func(a lane) Bits { return intToFloat(a.to, a.x) }},
	FToI:    {name: "ftoi", sig: conversion(floats, largeInts, nil), lane: floatToInt},
	FConv:   {name: "fconv", sig: conversion(floats, floats, resized), lane: func(a lane) Bits { return a.to.FromFloat(a.fx()) }},
	Bitcast: {name: "bitcast", sig: bitcastSig, whole: bitcast},

	Splat:       {name: "splat", sig: splatSig, whole: each(func(a whole, _ int) Bits { return a.x[0] })},
	Extract:     {name: "extract", sig: extractSig, whole: each(func(a whole, _ int) Bits { return a.x[a.imm] })},
	Pick:        {name: "pick", sig: pickSig, whole: each(func(a whole, _ int) Bits { return a.x[a.y[0]%Bits(len(a.x))] })},
	Insert:      {name: "insert", sig: insertSig, whole: each(func(a whole, k int) Bits { return choose(k == int(a.imm), a.y[0], a.x[k]) })},
	Shuffle:     {name: "shuffle", sig: shuffleSig, whole: each(shuffleLane)},
	Any:         {name: "any", sig: summary(bools, Bool), whole: each(anySet)},
	MaskBits:    {name: "maskbits", sig: summary(bools, I64), whole: each(signBits)},
	MulAddPairs: {name: "muladdpairs", sig: grouped(2, I16, I32), props: commutes, whole: each(mulAddPair)},
	SumBytes:    {name: "sumbytes", sig: grouped(1, I8, I64), whole: each(sumEight)},
	Peer:        {name: "peer", sig: unary(floats).with(hasImm)},

	MulWideU:    {name: "mulwideu", sig: binary(only(I64)), props: lowered | commutes, lane: func(a lane) Bits { return Bits(uint32(a.x)) * Bits(uint32(a.y)) }},
	MulWideS:    {name: "mulwides", sig: binary(only(I64)), props: lowered | commutes, lane: func(a lane) Bits { return Bits(I32.Signed(a.x) * I32.Signed(a.y)) }},
	MulAddBytes: {name: "muladdbytes", sig: grouped(2, I8, I16), props: lowered, whole: each(mulAddBytePair)},
	ShiftS:      {name: "shifts", sig: binary(ints), props: lowered, lane: func(a lane) Bits { return Bits(shiftEitherWay(a.sx(), a.y)) }},
	ShiftU:      {name: "shiftu", sig: binary(ints), props: lowered, lane: func(a lane) Bits { return shiftEitherWay(a.x, a.y) }},
	Lookup:      {name: "lookup", sig: lookupSig, props: lowered, whole: each(func(a whole, k int) Bits { return choose(a.y[k] < 0x80, a.x[a.y[k]%16], 0) })},
	Permute:     {name: "permute", sig: permuteSig, props: lowered, whole: each(func(a whole, k int) Bits { return a.x[a.y[k]%Bits(len(a.x))] })},
	PackSatS:    {name: "packsats", sig: packSig, props: lowered, whole: each(func(a whole, k int) Bits { return clampSigned(a.to.Elem, a.e.Signed(a.joined(k))) })},
	PackSatU:    {name: "packsatu", sig: packSig, props: lowered, whole: each(func(a whole, k int) Bits { return min(Bits(max(a.e.Signed(a.joined(k)), 0)), a.to.Elem.Ones()) })},
	MaskEq:      {name: "maskeq", sig: binary(ints), props: lowered | commutes, lane: func(a lane) Bits { return -truth(a.x == a.y) }},
	MaskGtS:     {name: "maskgts", sig: binary(ints), props: lowered, lane: func(a lane) Bits { return -truth(a.sx() > a.sy()) }},
	MaskGtU:     {name: "maskgtu", sig: binary(ints), props: lowered, lane: func(a lane) Bits { return -truth(a.x > a.y) }},
	MaskF:       {name: "maskf", sig: maskFloatSig, props: lowered, lane: maskFloat},
	Blend:       {name: "blend", sig: blendSig, props: lowered, lane: func(a lane) Bits { return a.y&a.x | a.z&^a.x }},
	AnySet:      {name: "anyset", sig: summary(ints, Bool), props: lowered, whole: each(anySet)},
	AllSet:      {name: "allset", sig: summary(ints, Bool), props: lowered, whole: each(allSet)},
	SignBits:    {name: "signbits", sig: summary(ints, I64), props: lowered, whole: each(signBits)},

	Local:   {name: "local", sig: scalars(Ptr).with(hasImm)},
	Data:    {name: "data", sig: scalars(Ptr).with(hasText)},
	Span:    {name: "span", sig: scalars(Ptr, Ptr, I64, I64)},
	PtrAdd:  {name: "ptradd", sig: scalars(Ptr, Ptr, I64)},
	PtrDiff: {name: "ptrdiff", sig: scalars(I64, Ptr, Ptr)},
	IsNil:   {name: "isnil", sig: scalars(Bool, Ptr)},

	Load:        {name: "load", sig: loadSig},
	Store:       {name: "store", sig: storeSig, props: effect},
	StorePacked: {name: "storepacked", sig: storePackedSig, props: effect},

	Check:   {name: "check", sig: scalars(Void, Bool, I64, I64).with(hasImm), props: effect},
	Require: {name: "require", sig: scalars(Void, Bool), props: effect},
	Poll:    {name: "poll", sig: scalars(Void), props: effect},

	Block:   {name: "block", props: region},
	If:      {name: "if", props: region},
	Loop:    {name: "loop", props: region},
	For:     {name: "for", props: region},
	Attempt: {name: "attempt", props: region},

	Break:    {name: "break", props: jump},
	Continue: {name: "continue", props: jump},
	Return:   {name: "return", props: jump},
}
