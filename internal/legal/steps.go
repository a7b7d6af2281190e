package legal

import "github.com/weftsimd/weft/internal/ir"

// Most ops on a vector of several registers just repeat for each of them. As long as the lanes are
// straight, those registers are all that is noted.

// steps holds the registers of such vectors.
type steps struct {
	ends      []int32 // by value: where its registers end, or zero
	registers []ir.Value
}

// of returns the n registers of v, or nil.
func (s *steps) of(v ir.Value, n int) []ir.Value {
	if s.ends == nil || s.ends[v] == 0 {
		return nil
	}
	end := int(s.ends[v])
	return s.registers[end-n : end : end]
}

// add returns room for the n registers of v, a value of f.
func (s *steps) add(f *ir.Func, v ir.Value, n int) []ir.Value {
	if s.ends == nil {
		s.ends, s.registers = ir.Table[int32](f), ir.Zeros[ir.Value](f, n*f.NumValues())[:0]
	}
	s.registers = append(s.registers, make([]ir.Value, n)...)
	s.ends[v] = int32(len(s.registers))
	return s.of(v, n)
}

// inStep lowers v, and reports true, if it is lanewise and its operands lie in whole registers as it does.
func (s *splitter) inStep(v ir.Value, in *ir.Instr) bool {
	f, n := s.src, in.Type.Size()/s.t.VectorBytes
	if n < 2 || !in.Op.IsLanewise() && in.Op != ir.Bitcast || s.fields[v] {
		return false
	}
	var operands [ir.MaxArgs][]ir.Value
	args, part, varies := in.Args[:in.Op.Arity()], *in, false
	part.Type = in.Type.Elem.Vector(in.Type.Lanes() / n)
	for i, a := range args {
		if typ := f.Type(a); typ.Lanes() != in.Type.Lanes() || typ.Elem.Size() != in.Type.Elem.Size() {
			return false
		}
		operands[i] = s.steps.of(a, n)
		if bits, isSplat := f.Bits(a); isSplat && operands[i] == nil {
			operands[i] = s.steps.add(f, a, n)
			register := s.ConstBits(part.Type.Of(f.Type(a).Elem), bits)
			for k := range n {
				operands[i][k] = register
			}
		} else if operands[i] != nil {
			varies = varies || !isSplat
		} else if x := s.vector(a); len(x.parts) == n && x.order == nil {
			operands[i], varies = x.parts, varies || !x.anyOrder
		} else {
			return false
		}
	}
	if !varies {
		return false
	}
	for k, out := 0, s.steps.add(f, v, n); k < n; k++ {
		for i := range args {
			part.Args[i] = operands[i][k]
		}
		out[k] = s.Emit(part)
	}
	return true
}
