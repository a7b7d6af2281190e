package legal

import "github.com/weftsimd/weft/internal/ir"

// This file reaches the lanes of a vector one at a time, through memory.

// An array is consecutive elements in memory.
type array struct {
	start ir.Address // it has no index
	elem  ir.Elem
}

func (a array) address(k ir.Value) ir.Address {
	a.start.Index, a.start.Scale = k, int64(a.elem.Size())
	return a.start
}

func (m *memory) element(a array, k ir.Value) ir.Value {
	return m.Load(a.elem.Scalar(), a.address(k), ir.None)
}

// elementsAt returns the array that starts at an address with a scalar index.
func (m *memory) elementsAt(at ir.Address, e ir.Elem) array {
	buffer := m.Do(ir.PtrAdd, at.Buffer, m.times(at.Index, at.Scale))
	return array{ir.Address{Buffer: buffer, Offset: at.Offset}, e}
}

// times multiplies by a constant.
func (m *memory) times(x ir.Value, c int64) ir.Value {
	if c > 0 && c&(c-1) == 0 {
		return m.DoConst(ir.Shl, x, int64(log2(int(c))))
	}
	return m.DoConst(ir.Mul, x, c)
}

// spill stores the vector x in a new Local.
func (m *memory) spill(x ir.Value) array {
	local := array{ir.Address{Buffer: m.Local(m.Type(x).Size())}, m.Type(x).Elem}
	m.Store(local.start, x, ir.None)
	return local
}

// forEachBit emits a loop over the set bits of an I64, lowest first. Bit k is the nth that is set.
func (m *memory) forEachBit(set ir.Value, body func(k, nth ir.Value)) {
	loop, carried := m.Loop(set, m.I64(0))
	rest, nth := carried[0], carried[1]
	m.BreakIf(m.DoConst(ir.Eq, rest, 0), 0, loop)
	body(m.Do(ir.TrailingZeros, rest), nth)
	m.Continue(loop, m.Do(ir.And, rest, m.DoConst(ir.Add, rest, -1)), m.DoConst(ir.Add, nth, 1))
	m.End()
}
