package target

import "github.com/weftsimd/weft/internal/ir"

// NEON is arm64 as Go requires it: ARMv8.0 with Advanced SIMD.
var NEON = &Target{
	Name: "neon", GOARCH: "arm64", VectorBytes: 16, VectorRegs: 32, Widens: true, RecordFields: 4,

	scalar: AVX2.scalar.with(map[ir.Op]elemSet{ir.FMin: floats, ir.FMax: floats, ir.UToF: i32 | i64}),
	vector: nativeOps{
		ir.Add: ints, ir.Sub: ints, ir.Mul: i8 | i16 | i32, ir.MulHiS: i8 | i16 | i32, ir.MulHiU: i8 | i16 | i32,
		ir.MulWideS: i64, ir.MulWideU: i64,
		ir.And: ints | bools, ir.Or: ints | bools, ir.Xor: ints | bools, ir.AndNot: ints | bools,
		ir.Shl: ints, ir.ShrU: ints, ir.ShrS: ints, ir.ShiftS: ints, ir.ShiftU: ints,
		ir.MinS: i8 | i16 | i32, ir.MinU: i8 | i16 | i32, ir.MaxS: i8 | i16 | i32, ir.MaxU: i8 | i16 | i32, ir.Abs: ints,
		ir.AddSatS: i8 | i16, ir.AddSatU: i8 | i16, ir.SubSatS: i8 | i16, ir.SubSatU: i8 | i16, ir.AvgU: i8 | i16 | i32,
		ir.PopCount: ints, ir.LeadingZeros: i8 | i16 | i32, ir.TrailingZeros: i8 | i16 | i32,
		ir.Lookup: i8, ir.PackSatS: i16 | i32, ir.PackSatU: i16 | i32,

		ir.FAdd: floats, ir.FSub: floats, ir.FMul: floats, ir.FDiv: floats, ir.FMA: floats, ir.FSqrt: floats,
		ir.FNeg: floats, ir.FAbs: floats, ir.FMin: floats, ir.FMax: floats, ir.FLesser: floats, ir.FGreater: floats,
		ir.Floor: floats, ir.Ceil: floats, ir.Trunc: floats, ir.RoundEven: floats,

		// Package legal turns these into the five below them.
		ir.Eq: ints, ir.Ne: ints, ir.LtS: ints, ir.LeS: ints, ir.LtU: ints, ir.LeU: ints,
		ir.FEq: floats, ir.FNe: floats, ir.FLt: floats, ir.FLe: floats, ir.Select: ints | floats | bools,
		ir.MaskEq: ints, ir.MaskGtS: ints, ir.MaskGtU: ints, ir.MaskF: floats, ir.Blend: ints | floats,
	},

	conversions: []conversion{
		{ir.ZExt, ints, ints}, {ir.SExt, ints, ints},
		{ir.IToF, i32, floats}, {ir.IToF, i64, f64}, {ir.UToF, i32, floats}, {ir.UToF, i64, f64},
		{ir.FToI, floats, i32 | i64}, {ir.FConv, floats, floats},
	},
}
