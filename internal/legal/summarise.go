package legal

import "github.com/weftsimd/weft/internal/ir"

// This file splits the ops that make a scalar from a vector.

// summarise lowers an op that makes a scalar from the vector x.
func (s *splitter) summarise(in *ir.Instr, x *vector) ir.Value {
	switch in.Op {
	case ir.Extract:
		return s.extract(x, int(in.Imm))
	case ir.MaskBits:
		return s.Do(in.Op, s.registers(x, nil)[0])
	case ir.AnySet, ir.Any:
		return s.Do(in.Op, combine(s.Builder, ir.Or, s.inAnyOrder(x)))
	case ir.AllSet:
		return s.Do(in.Op, combine(s.Builder, ir.And, s.inAnyOrder(x)))
	case ir.SignBits:
		var sets []ir.Value
		for k, part := range s.registers(x, nil) {
			set := s.Do(ir.SignBits, s.withSameSigns(part))
			sets = append(sets, s.DoConst(ir.Shl, set, int64(k*s.Type(part).Lanes())))
		}
		return combine(s.Builder, ir.Or, sets)
	}
	return s.Bitcast(in.Type.Elem, s.registers(x, nil)[0])
}

func (s *splitter) inAnyOrder(x *vector) []ir.Value {
	if x.parts != nil {
		return x.parts
	}
	return s.registers(x, s.orderOf(x))
}

// withSameSigns looks through an op that only spreads the sign bits.
func (s *splitter) withSameSigns(x ir.Value) ir.Value {
	switch in := s.At(x); {
	case in.Op == ir.ShrS:
		return in.Args[0]
	case in.Op == ir.MaskGtS && s.Is(in.Args[0], 0):
		return in.Args[1]
	}
	return x
}

// extract takes a lane from the register that it is in, by way of the block, which other lanes may share.
func (s *splitter) extract(x *vector, k int) ir.Value {
	if x.parts != nil {
		place, n := x.order.place(k), s.Type(x.parts[0]).Lanes()
		return s.Extract(x.parts[place/n], place%n)
	}
	e := x.typ.Elem
	if x.runs != nil {
		n := x.typ.Lanes() / len(x.runs)
		return s.Extract(s.Bitcast(e, x.runs[k/n].reg), x.runs[k/n].at/e.Size()+k%n)
	}
	lane := s.bytesOf(x)[k*e.Size():][:e.Size()]
	reg, at := lane[0].reg, lane[0].at
	if !isRun(lane) || at%e.Size() != 0 {
		n := registerLanes(s.t, x.typ)
		reg, at = s.registers(x, nil)[k/n], k%n*e.Size()
	}
	return s.Extract(s.Bitcast(e, reg), at/e.Size())
}
