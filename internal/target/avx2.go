package target

import "github.com/weftsimd/weft/internal/ir"

// AVX2 is amd64 with AVX2, FMA, BMI1, BMI2 and POPCNT.
var AVX2 = &Target{
	Name: "avx2", GOARCH: "amd64", VectorBytes: 32, VectorRegs: 16,
	CheapMaskBits: true, SlowGathers: true, SlowMaskedStores: true,

	// In a general register, the bits above a narrow integer are undefined.
	scalar: nativeOps{
		ir.Add: ints, ir.Sub: ints, ir.Mul: ints, ir.MulHiS: i64, ir.MulHiU: i64,
		ir.DivS: i32 | i64, ir.DivU: i32 | i64, ir.RemS: i32 | i64, ir.RemU: i32 | i64,
		ir.And: ints | bools, ir.Or: ints | bools, ir.Xor: ints | bools, ir.AndNot: ints | bools,
		ir.Shl: ints, ir.ShrS: i32 | i64, ir.ShrU: i32 | i64,
		ir.PopCount: i32 | i64, ir.TrailingZeros: i32 | i64, ir.ByteSwap: i32 | i64,
		ir.LeadingZeros: i32 | i64, // by BSR: the tier does not promise LZCNT
		ir.Eq:           i32 | i64, ir.Ne: i32 | i64, ir.LtS: i32 | i64, ir.LeS: i32 | i64, ir.LtU: i32 | i64, ir.LeU: i32 | i64,
		ir.Select: ints | floats | bools | ptrs,

		ir.FAdd: floats, ir.FSub: floats, ir.FMul: floats, ir.FDiv: floats, ir.FMA: floats, ir.FSqrt: floats,
		ir.FNeg: floats, ir.FAbs: floats, ir.FLesser: floats, ir.FGreater: floats,
		ir.Floor: floats, ir.Ceil: floats, ir.Trunc: floats, ir.RoundEven: floats,
		ir.FEq: floats, ir.FNe: floats, ir.FLt: floats, ir.FLe: floats,
	},

	// A Bitcast between vectors is free, so bitwise ops reach floats too.
	vector: nativeOps{
		ir.Add: ints, ir.Sub: ints, ir.Mul: i16 | i32, ir.MulHiS: i16, ir.MulHiU: i16, ir.MulWideS: i64, ir.MulWideU: i64,
		ir.And: ints | bools, ir.Or: ints | bools, ir.Xor: ints | bools, ir.AndNot: ints | bools,
		ir.Shl: i16 | i32 | i64, ir.ShrU: i16 | i32 | i64, ir.ShrS: i16 | i32,
		ir.MinS: i8 | i16 | i32, ir.MinU: i8 | i16 | i32, ir.MaxS: i8 | i16 | i32, ir.MaxU: i8 | i16 | i32, ir.Abs: i8 | i16 | i32,
		ir.AddSatS: i8 | i16, ir.AddSatU: i8 | i16, ir.SubSatS: i8 | i16, ir.SubSatU: i8 | i16, ir.AvgU: i8 | i16,
		ir.MulAddPairs: i16, ir.MulAddBytes: i8, ir.SumBytes: i8, ir.Lookup: i8, ir.Permute: i32,
		ir.PackSatS: i16 | i32, ir.PackSatU: i16 | i32,

		ir.FAdd: floats, ir.FSub: floats, ir.FMul: floats, ir.FDiv: floats, ir.FMA: floats, ir.FSqrt: floats,
		ir.FNeg: floats, ir.FAbs: floats, ir.FLesser: floats, ir.FGreater: floats,
		ir.Floor: floats, ir.Ceil: floats, ir.Trunc: floats, ir.RoundEven: floats,

		// Package legal turns these into the four below them.
		ir.Eq: ints, ir.Ne: ints, ir.LtS: ints, ir.LeS: ints, ir.FEq: floats, ir.FNe: floats, ir.FLt: floats, ir.FLe: floats,
		ir.Select: ints | floats | bools,
		ir.MaskEq: ints, ir.MaskGtS: ints, ir.MaskF: floats, ir.Blend: ints | floats,
	},

	conversions: []conversion{
		{ir.ZExt, ints, ints}, {ir.SExt, ints, ints},
		{ir.IToF, i32, floats}, {ir.FToI, floats, i32}, {ir.FConv, floats, floats},
	},
	masked:  i32 | i64 | floats,
	gathers: i32 | i64 | floats,
}
