package legal

import "github.com/weftsimd/weft/internal/ir"

// A blend is dearer than a bitwise op on most CPUs, and a mask is already the number -1 or 0,
// so many selects need no blend.

// choose returns x where k is true, and y elsewhere.
func (m *masker) choose(k mask, x, y ir.Value) ir.Value {
	e, ints := m.Type(x).Elem, m.Type(k.bits).Elem
	if m.Is(x, 0) {
		k, x, y = k.not(), y, x
	}
	if m.Is(x, -1) && m.Is(y, 0) {
		return m.Bitcast(e, m.plain(k))
	}
	if k.inverted {
		x, y = y, x
	}
	with := func(op ir.Op, x ir.Value) ir.Value { return m.Bitcast(e, m.Do(op, m.Bitcast(ints, x), k.bits)) }
	switch {
	case m.Is(y, 0):
		return with(ir.And, x)
	case m.Is(x, 0):
		return with(ir.AndNot, y)
	case m.Is(x, -1):
		return with(ir.Or, y)
	case e == ints && m.IsConst(x) && m.IsConst(y) && m.Is(m.Do(ir.Sub, x, y), -1):
		return with(ir.Add, y)
	case e == ints && m.IsConst(x) && m.IsConst(y) && m.Is(m.Do(ir.Sub, x, y), 1):
		return with(ir.Sub, y)
	}
	// Spelled as a comparison, a sign test is free where a blend reads only the signs.
	if m.Op(k.bits) == ir.ShrS {
		k.bits = m.Do(ir.MaskGtS, m.Zero(m.Type(k.bits)), m.Arg(k.bits, 0))
	}
	return m.Do(ir.Blend, k.bits, x, y)
}

// selectData lowers v, a select between vectors of numbers.
func (m *masker) selectData(v ir.Value) ir.Value {
	f := m.src
	k, x, y := m.at(f.Arg(v, 0), f.Type(v).AsInt().Elem), f.Arg(v, 1), f.Arg(v, 2)
	if changed, ok := m.changeWhere(k, x, y); ok {
		return changed
	}
	if changed, ok := m.changeWhere(k.not(), y, x); ok {
		return changed
	}
	return m.choose(k, m.c.Get(x), m.c.Get(y))
}

// changeWhere selects between changed and old, if the first is an op on the second that does nothing
// given zero, by masking the op's other operand. That also keeps the mask off the chain from old.
func (m *masker) changeWhere(k mask, changed, old ir.Value) (ir.Value, bool) {
	f := m.src
	op, x, y := f.Op(changed), f.Arg(changed, 0), f.Arg(changed, 1)
	if y == old && op.Commutes() {
		x, y = y, x
	}
	if x != old || m.uses[changed] != 1 {
		return ir.None, false
	}
	switch op {
	case ir.FNeg:
		typ := m.Type(k.bits)
		if m.Op(k.bits) == ir.ShrS {
			k.bits = m.Arg(k.bits, 0) // only the sign matters
		}
		signs := m.keep(k, m.ConstBits(typ, typ.Elem.SignBit()))
		if m.Op(k.bits) == ir.Shl && m.Is(m.Arg(k.bits, 1), int64(typ.Elem.Bits()-1)) && !k.inverted {
			signs = k.bits
		}
		return m.Bitcast(f.Type(old).Elem, m.Do(ir.Xor, m.Bitcast(typ.Elem, m.c.Get(old)), signs)), true
	case ir.Add, ir.Sub, ir.Or, ir.Xor, ir.AndNot, ir.AddSatS, ir.AddSatU, ir.SubSatS, ir.SubSatU:
		return m.applyWhere(k, op, m.c.Get(old), m.c.Get(y)), true
	}
	return ir.None, false
}

// applyWhere returns x op y, with zero for y where k is false.
func (m *masker) applyWhere(k mask, op ir.Op, x, y ir.Value) ir.Value {
	if m.Is(y, 1) && (op == ir.Add || op == ir.Sub) {
		if bits, ok := m.opposite(k.bits); ok && k.inverted {
			k = mask{bits: bits}
		}
		switch {
		case k.inverted:
		case op == ir.Add:
			return m.Do(ir.Sub, x, k.bits)
		default:
			return m.Do(ir.Add, x, k.bits)
		}
	}
	return m.Do(op, x, m.keep(k, y))
}

// count lowers v, a sum or difference, if it steps by a select between one and zero.
func (m *masker) count(v ir.Value) bool {
	f := m.src
	op, x, step := f.Op(v), f.Arg(v, 0), f.Arg(v, 1)
	if op == ir.Add && f.Op(step) != ir.Select {
		x, step = step, x
	}
	if f.Op(step) != ir.Select || !f.Type(v).IsVector() {
		return false
	}
	yes, no := f.Arg(step, 1), f.Arg(step, 2)
	if !(f.Is(yes, 1) && f.Is(no, 0)) && !(f.Is(yes, 0) && f.Is(no, 1)) {
		return false
	}
	k := m.at(f.Arg(step, 0), f.Type(v).Elem)
	if f.Is(no, 1) {
		k = k.not()
	}
	m.c.Set(v, m.applyWhere(k, op, m.c.Get(x), m.Const(f.Type(v), 1)))
	return true
}
