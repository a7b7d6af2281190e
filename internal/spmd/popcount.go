package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A sum of bit counts does not care which lane or byte a bit is in. So the registers of a step are
// counted by bytes and added up before they are widened. Where counting takes look-ups, full adders
// first turn three registers into two, one of them worth double, for less than a count would cost.

// countedRegisters is how many registers a step should count the bits of. No byte's total overflows below 32.
const countedRegisters = 8

// onlyCountsBits reports whether the loop does nothing but add up the bit counts of what it reads in order.
func (a *analysis) onlyCountsBits() bool {
	f := a.f
	return len(a.sums) == 1 && len(a.picks) == 0 && a.sums[0].op == ir.Add && !a.sums[0].running &&
		!slices.ContainsFunc(a.sums[0].operands(), func(x ir.Value) bool { return countedIn(f, x) == ir.None }) &&
		!slices.ContainsFunc(a.instrs, func(v ir.Value) bool {
			return a.isCheck(v) || f.Op(v).IsRegion() ||
				f.Op(v).IsMemory() && (f.Op(v).IsStore() || a.kindOf(v) != contiguous || !f.IsUnmasked(v))
		})
}

// countedIn returns the value whose set bits v is the number of, or None.
func countedIn(f *ir.Func, v ir.Value) ir.Value {
	for f.Op(v).IsResize() {
		v = f.Arg(v, 0)
	}
	return choose(f.Op(v) == ir.PopCount, f.Arg(v, 0), ir.None)
}

// countsWholeRegisters reports whether v counts the bits of a value that countBits takes.
func (s *step) countsWholeRegisters(v ir.Value) bool {
	x := countedIn(s.f, v)
	if x == ir.None || !s.shapes.Varies(x) || s.serial[v] || s.serial[x] || s.parents[v] != s.region {
		return false
	}
	registers := s.f.Type(x).Size() * s.lanes / s.target.VectorBytes
	return 1 <= registers && registers <= 2*countedRegisters
}

// countBits returns a register of I64 that add up to the number of bits set in x.
func (s *step) countBits(x ir.Value) ir.Value {
	b, size := s.b, s.target.VectorBytes
	var registers []ir.Value
	for lanes, first := size/b.Type(x).Elem.Size(), 0; first < s.lanes; first += lanes {
		registers = append(registers, b.Bitcast(ir.I8, b.Slice(x, first, lanes)))
	}
	return b.Do(ir.SumBytes, countByBytes(b, registers, !s.target.Has(ir.PopCount, ir.I8.Vector(size))))
}

func countByBytes(b *ir.Builder, ones []ir.Value, addFirst bool) ir.Value {
	var twos []ir.Value
	for addFirst && len(ones) >= 3 {
		x, y, z := ones[0], ones[1], ones[2]
		odd := b.Do(ir.Xor, x, y)
		twos = append(twos, b.Do(ir.Or, b.Do(ir.And, x, y), b.Do(ir.And, odd, z)))
		ones[2] = b.Do(ir.Xor, odd, z)
		ones = ones[2:]
	}
	total := b.Zero(b.Type(ones[0]))
	if len(twos) > 0 {
		total = countByBytes(b, twos, addFirst)
		total = b.Do(ir.Add, total, total)
	}
	for _, x := range ones {
		total = b.Do(ir.Add, total, b.Do(ir.PopCount, x))
	}
	return total
}
