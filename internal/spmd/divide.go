package spmd

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Dividing a vector of I64 takes dozens of instructions. These ways are shorter, and a test shows when they will do.

// divideCounter divides an I64 that goes up by one from lane to lane, as when a pixel's number gives its row and column.
// If the divisor is at least the lanes, the quotient changes once at most, and one scalar division serves for all.
func (s *step) divideCounter(v ir.Value) ir.Value {
	f, b, op := s.f, s.b, s.f.Op(v)
	x, y := f.Arg(v, 0), f.Arg(v, 1)
	if !op.IsDivision() || f.Type(v) != i64 || s.shapes.Of(x) != (shape.Shape{Stride: 1}) || !s.shapes.IsUniform(y) ||
		s.serial.hasAny(x, y) {
		return ir.None
	}
	first, by, t := s.c.Get(x), s.c.Get(y), ir.I64.Vector(s.lanes)
	const most = 1 << 62
	easy := b.Do(ir.And, b.DoConst(ir.LtU, first, most), b.DoConst(ir.LtU, b.DoConst(ir.Sub, by, int64(s.lanes)), most))
	return b.IfElse(easy, ir.Likely, func() []ir.Value {
		quotient := b.Do(ir.DivU, first, by)
		phases := b.Do(ir.Add, b.Splat(b.Do(ir.Sub, first, b.Do(ir.Mul, quotient, by)), s.lanes), b.Ramp(t, 1))
		within := b.Do(ir.LtS, phases, s.vector(y))
		if op == ir.RemS || op == ir.RemU {
			return []ir.Value{b.Do(ir.Sub, phases, b.Do(ir.Select, within, b.Zero(t), s.vector(y)))}
		}
		return []ir.Value{b.Do(ir.Add, b.Splat(quotient, s.lanes), b.Do(ir.Select, within, b.Zero(t), b.Const(t, 1)))}
	}, func() []ir.Value { return []ir.Value{b.Emit(s.widened(v))} })[0]
}

// divideSmall divides I64s by a uniform value with one multiplication and a shift, if all of them are under 2^31, as most ints are.
// With 2^(k-1) < d <= 2^k, the multiplier 2^(31+k)/d + 1 fits 32 bits, and is too large by less than would carry into the quotient.
func (s *step) divideSmall(v ir.Value) ir.Value {
	const bits = 31
	f, b, op := s.f, s.b, s.f.Op(v)
	x, y := f.Arg(v, 0), f.Arg(v, 1)
	if !op.IsDivision() || f.Type(v) != i64 || !s.shapes.IsUniform(y) || s.serial[y] || f.Range(x).FitsSigned(ir.I32) {
		return ir.None
	}
	if d, isConst := f.Int(y); isConst && (d&(d-1) == 0 || d>>bits != 0) || !isConst && !s.isInvariant(y) {
		return ir.None
	}
	dividends, by := s.vector(x), s.c.Get(y)
	isSmall := b.DoConst(ir.LtU, b.DoConst(ir.Sub, by, 1), 1<<bits-1)
	by = b.DoConst(ir.MinU, b.DoConst(ir.MaxU, by, 1), 1<<bits-1)
	shift := b.Do(ir.Sub, b.I64(64+bits), b.Do(ir.LeadingZeros, b.DoConst(ir.Sub, by, 1)))
	multiplier := b.DoConst(ir.Add, b.Do(ir.DivU, b.Do(ir.Shl, b.I64(1), shift), by), 1)
	// With a divisor that is not small, any dividend that has a bit set goes the long way. Zero gives zero either way.
	high := b.Do(ir.Select, isSmall, b.I64(-1<<bits), b.I64(-1))
	isLong := s.anyLane(b.DoConst(ir.Ne, b.Do(ir.And, dividends, b.Splat(high, s.lanes)), 0))
	return b.IfElse(isLong, 0, func() []ir.Value { return []ir.Value{b.Emit(s.widened(v))} }, func() []ir.Value {
		quotient := b.Do(ir.ShrU, b.Do(ir.MulWideU, dividends, b.Splat(multiplier, s.lanes)), b.Splat(shift, s.lanes))
		if op == ir.RemS || op == ir.RemU {
			return []ir.Value{b.Do(ir.Sub, dividends, b.Do(ir.MulWideU, quotient, b.Splat(by, s.lanes)))}
		}
		return []ir.Value{quotient}
	})[0]
}
