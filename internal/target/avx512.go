package target

import "github.com/weftsimd/weft/internal/ir"

// AVX512 is AVX2 with AVX-512 F, BW, CD, DQ and VL: what every CPU with AVX-512 since Skylake has.
var AVX512 = &Target{
	Name: "avx512", GOARCH: "amd64", VectorBytes: 64, VectorRegs: 32, MaskRegs: 7, PermutesPairs: true, SlowGathers: true,

	scalar: AVX2.scalar,
	vector: AVX2.vector.with(map[ir.Op]elemSet{
		ir.Mul: i16 | i32 | i64, ir.ShrS: i16 | i32 | i64, ir.LeadingZeros: i32 | i64,
		ir.MinS: ints, ir.MinU: ints, ir.MaxS: ints, ir.MaxU: ints, ir.Abs: ints,

		// Comparisons and selects stay as they are, on mask registers.
		ir.LtU: ints, ir.LeU: ints,
		ir.MaskEq: 0, ir.MaskGtS: 0, ir.MaskF: 0, ir.Blend: 0,
	}),
	shiftsWords: true,

	conversions: []conversion{
		{ir.ZExt, ints, ints}, {ir.SExt, ints, ints},
		{ir.IToF, i32 | i64, floats}, {ir.FToI, floats, i32 | i64}, {ir.FConv, floats, floats},
		// The CPU has UToF between equal widths too, but Bochs rounds those wrongly, so they could not be tested.
		{ir.UToF, i32, f64}, {ir.UToF, i64, f32},
	},
	masked:   ints | floats,
	packs:    ints | floats,
	gathers:  i32 | i64 | floats,
	scatters: i32 | i64 | floats,
}

func (ops nativeOps) with(changes map[ir.Op]elemSet) nativeOps {
	for op, elems := range changes {
		ops[op] = elems
	}
	return ops
}
