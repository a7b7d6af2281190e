package gpu

import "github.com/weftsimd/weft/internal/ir"

// A Packing is a way of holding several F32s in one I32, the first in the lowest bits.
type Packing struct {
	bits   int64 // of each
	signed bool
	half   bool
}

// The packings. Normalised integers stand for the floats from 0, or from -1, to 1.
var (
	Half2x16  = Packing{bits: 16, half: true}
	Unorm2x16 = Packing{bits: 16}
	Snorm2x16 = Packing{bits: 16, signed: true}
	Unorm4x8  = Packing{bits: 8}
	Snorm4x8  = Packing{bits: 8, signed: true}
)

// Len returns how many floats a packing holds.
func (p Packing) Len() int { return int(32 / p.bits) }

// one returns the normalised integer that stands for 1.
func (p Packing) one() float64 {
	if p.signed {
		return float64(int(1)<<(p.bits-1) - 1)
	}
	return float64(int(1)<<p.bits - 1)
}

// Pack rounds floats to the nearest that a packing can hold. A normalised NaN is zero.
func (e *Emitter) Pack(p Packing, xs []ir.Value) ir.Value {
	packed := e.I32(0)
	for i, x := range xs {
		var part ir.Value
		if p.half {
			part = e.toHalf(x)
		} else {
			unit := e.Saturate(x)
			if p.signed {
				unit = e.Do(ir.FSub, unit, e.Saturate(e.Do(ir.FNeg, x)))
			}
			part = e.DoConst(ir.And, e.FastToInt(ir.I32, e.Do(ir.RoundEven, e.Do(ir.FMul, unit, e.F32(p.one())))), 1<<p.bits-1)
		}
		packed = e.Do(ir.Or, packed, e.DoConst(ir.Shl, part, int64(i)*p.bits))
	}
	return packed
}

// Unpack returns float i of those that are packed in x.
func (e *Emitter) Unpack(p Packing, x ir.Value, i int) ir.Value {
	shift := ir.ShrU
	if p.signed {
		shift = ir.ShrS
	}
	part := e.Field(shift, x, e.I32(i*int(p.bits)), e.I32(int(p.bits)))
	if p.half {
		return e.fromHalf(part)
	}
	return e.Do(ir.FGreater, e.Do(ir.FDiv, e.Convert(ir.IToF, ir.F32, part), e.F32(p.one())), e.F32(-1))
}

// The bits of a 16-bit float, and how they relate to those of an F32.
const (
	halfSign     = 0x8000
	halfInfinity = 0x7c00
	halfNaN      = 0x7e00
	halfShift    = 13       // the fraction bits that it lacks
	halfRebias   = 127 - 15 // between the exponents
)

func (e *Emitter) toHalf(x ir.Value) ir.Value {
	magnitude := e.Do(ir.FAbs, x)
	bits := e.Bitcast(ir.I32, magnitude)
	// Adding just under half a unit, and one more if the result would be odd, rounds ties to even.
	odd := e.DoConst(ir.And, e.DoConst(ir.ShrU, bits, halfShift), 1)
	normal := e.DoConst(ir.ShrU, e.Do(ir.Add, e.DoConst(ir.Add, bits, 1<<(halfShift-1)-1-halfRebias<<23), odd), halfShift)
	denormal := e.FastToInt(ir.I32, e.Do(ir.RoundEven, e.Do(ir.FMul, magnitude, e.F32(0x1p24))))
	half := e.Do(ir.Select, e.Do(ir.FLt, magnitude, e.F32(0x1p-14)), denormal, e.DoConst(ir.MinU, normal, halfInfinity))
	half = e.Do(ir.Select, e.Do(ir.FEq, x, x), half, e.I32(halfNaN))
	return e.Do(ir.Or, half, e.DoConst(ir.And, e.DoConst(ir.ShrU, e.Bitcast(ir.I32, x), 16), halfSign))
}

func (e *Emitter) fromHalf(half ir.Value) ir.Value {
	magnitude := e.DoConst(ir.And, half, halfSign-1)
	rebias := e.Do(ir.Select, e.DoConst(ir.LtS, magnitude, halfInfinity), e.I32(halfRebias<<23), e.I32(2*halfRebias<<23))
	normal := e.Do(ir.Add, e.DoConst(ir.Shl, magnitude, halfShift), rebias)
	denormal := e.Bitcast(ir.I32, e.Do(ir.FMul, e.Convert(ir.IToF, ir.F32, magnitude), e.F32(0x1p-24)))
	bits := e.Do(ir.Select, e.DoConst(ir.LtS, magnitude, 1<<10), denormal, normal)
	return e.Bitcast(ir.F32, e.Do(ir.Or, bits, e.DoConst(ir.Shl, e.DoConst(ir.And, half, halfSign), 16)))
}
