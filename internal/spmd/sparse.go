package spmd

import "github.com/weftsimd/weft/internal/ir"

// A loop that lists the positions of some bytes, such as line ends, packs many registers of positions for each that
// it tests, and keeps few of them. Visiting the lanes that are on is then quicker, and each position is a scalar sum.

const (
	sparseRegisters = 8 // of positions in a step, from which it pays to count the lanes first
	looseLanes      = 4 // are stored whether on or not, where that is harmless, so that the branch can be predicted
)

func (s *step) packedRegisters(v ir.Value) int {
	return s.lanes * s.f.Accessed(v).Size() / s.target.VectorBytes
}

// mayBeSparse reports whether the packed store v lists positions, of which a step has many.
func (s *step) mayBeSparse(v ir.Value) bool {
	return !s.shapeOf(s.f.Arg(v, ir.ArgValue)).Varying && !s.f.IsUnmasked(v) && s.packedRegisters(v) >= sparseRegisters
}

// packEitherWay packs the lanes in mask from to on, so many at a time if they are few, and otherwise by dense. It returns their number.
func (s *step) packEitherWay(v, mask ir.Value, to ir.Address, atOnce int, dense func()) ir.Value {
	b, size := s.b, int64(s.f.Accessed(v).Size())
	set := b.Do(ir.MaskBits, mask)
	count := b.Do(ir.PopCount, set)
	b.If(b.DoConst(ir.LeU, count, int64(s.packedRegisters(v))), 0)
	to.Buffer, to.Scale = b.Do(ir.PtrAdd, to.Buffer, b.DoConst(ir.Mul, to.Index, to.Scale)), size
	done := b.Block()
	if atOnce == 1 {
		b.BreakIf(b.DoConst(ir.Eq, set, 0), 0, done)
	}
	loop, carried := b.Loop(set, b.I64(0))
	b.At(loop).Flags = ir.Brief
	set, to.Index = carried[0], carried[1]
	for k := range int64(atOnce) {
		b.Store(to.Plus(k*size), s.lane(s.f.Arg(v, ir.ArgValue), b.Do(ir.TrailingZeros, set)), ir.None)
		set = b.Do(ir.And, set, b.DoConst(ir.Sub, set, 1))
	}
	b.BreakIf(b.DoConst(ir.Eq, set, 0), 0, done)
	b.Continue(loop, set, b.DoConst(ir.Add, to.Index, int64(atOnce)))
	b.End()
	b.End()
	b.Else()
	dense()
	b.End()
	return count
}
