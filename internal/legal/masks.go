package legal

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// lowerMasks turns each Bool vector into an integer vector with all bits or none set in a lane.
//
// A mask is computed at the width that chooseWidths gives it, and converted where a reader needs
// another. Its complement is only noted: nearly every reader has a form that takes it for nothing.
//
//	select (ne x, y), p, q  =>  blend (maskeq x, y), q, p
//	any (and m, (les x, y)) =>  anyset (andnot m, (maskgts x, y))
//
// Only memory ops and regions need the mask itself.
func lowerMasks(f *ir.Func, t *target.Target) *ir.Func {
	if !f.MayHaveMasks() {
		return f
	}
	c := ir.NewCopier(f.Sibling(), f)
	m := &masker{Builder: c.B, c: c, t: t, src: f, uses: f.Uses(), widths: chooseWidths(f, t), masks: make([]mask, f.NumValues())}
	c.Hook, c.PassesArithmetic = m.lower, true
	return c.Func()
}

type masker struct {
	*ir.Builder
	c      *ir.Copier
	t      *target.Target
	src    *ir.Func
	uses   []int32
	widths []ir.Elem
	masks  []mask
}

// A mask is true in the lanes where bits is set or, if it is inverted, where it is clear.
type mask struct {
	bits     ir.Value
	inverted bool
}

func (m mask) not() mask { return mask{m.bits, !m.inverted} }

func (m *masker) lower(c *ir.Copier, v ir.Value) bool {
	f := m.src
	in := f.At(v)
	x := in.Args[0]
	switch {
	case isControl(in.Op):
		recodeControl(c, m, v)
	case isMask(in.Type):
		if in.Op != ir.Splat {
			m.masks[v] = m.compute(v, m.widths[v])
		}
	case in.Op.IsMemory() && isMask(f.Type(in.Args[ir.ArgMask])):
		out := c.Mapped(v)
		out.Args[ir.ArgMask] = m.plain(m.at(in.Args[ir.ArgMask], f.Accessed(v).AsInt().Elem))
		c.Set(v, m.Emit(out))
	case in.Op == ir.Add || in.Op == ir.Sub:
		return m.count(v)
	case !isMask(f.Type(x)):
		return false
	case in.Op == ir.Select:
		c.Set(v, m.selectData(v))
	case in.Op == ir.Any:
		if k := m.own(x); k.inverted {
			c.Set(v, m.Not(m.Do(ir.AllSet, k.bits)))
		} else {
			c.Set(v, m.Do(ir.AnySet, k.bits))
		}
	case in.Op == ir.MaskBits:
		c.Set(v, m.maskBits(m.own(x)))
	case in.Op == ir.Extract:
		k, test := m.own(x), ir.Ne
		if k.inverted {
			test = ir.Eq
		}
		c.Set(v, m.DoConst(test, m.Resize(ir.ZExt, ir.I32, m.Extract(k.bits, int(in.Imm))), 0))
	}
	return true
}

func (m *masker) give(x, slot ir.Value) []ir.Value {
	if isMask(m.src.Type(x)) {
		return []ir.Value{m.plain(m.at(x, m.widths[slot]))}
	}
	return []ir.Value{m.c.Get(x)}
}

func (m *masker) take(slot ir.Value, values []ir.Value) int {
	m.masks[slot] = mask{bits: values[0]}
	m.c.SetAll([]ir.Value{slot}, values[:1])
	return 1
}

// own returns v at whichever width it has.
func (m *masker) own(v ir.Value) mask { return m.at(v, max(m.widths[v], ir.I8)) }

// at returns v at the width of e.
func (m *masker) at(v ir.Value, e ir.Elem) mask {
	f := m.src
	switch f.Op(v) {
	case ir.Const:
		lanes := make([]ir.Bits, f.Type(v).Lanes())
		for k, x := range f.Lanes(v) {
			lanes[k] = -x
		}
		return mask{bits: m.ConstLanes(e, lanes)}
	case ir.Splat:
		return mask{bits: m.Splat(m.lane(m.c.Get(f.Arg(v, 0)), e), f.Type(v).Lanes())}
	}
	// Several bits of one short value are often tested, and then it is the value that is widened once.
	const shortBytes = 32
	op, wide := f.Op(v), f.Type(v).Of(e)
	isShort := wide.Size() <= max(m.t.VectorBytes, shortBytes)
	if (op == ir.Eq || op == ir.Ne) && e > m.widths[v] && isShort && m.t.Has(ir.ShrS, wide) {
		if x, bit, whenSet, ok := m.bitTest(op, m.c.Get(f.Arg(v, 0)), m.c.Get(f.Arg(v, 1))); ok {
			return mask{m.spreadBit(m.Convert(ir.ZExt, e, x), bit), !whenSet}
		}
	}
	return mask{m.convert(m.masks[v].bits, e), m.masks[v].inverted}
}

// lane returns the scalar Bool x as one lane of a mask.
func (m *masker) lane(x ir.Value, e ir.Elem) ir.Value {
	return m.Do(ir.Select, x, m.Const(e.Scalar(), -1), m.Zero(e.Scalar()))
}

func (m *masker) convert(x ir.Value, e ir.Elem) ir.Value {
	switch from := m.Type(x).Elem; {
	case from <= e:
		return m.Convert(ir.SExt, e, x)
	case m.t.Widens:
		return m.Convert(ir.Narrow, e, x)
	case from == ir.I64:
		return m.convert(m.Convert(ir.Narrow, ir.I32, x), e)
	}
	return packDown(m.Builder, ir.PackSatS, e, x)
}

// plain returns the bits of k, not inverted.
func (m *masker) plain(k mask) ir.Value {
	if !k.inverted {
		return k.bits
	}
	if x, ok := m.opposite(k.bits); ok {
		return x
	}
	return m.Not(k.bits)
}

// opposite returns the complement of a comparison, if another comparison gives it.
func (m *masker) opposite(bits ir.Value) (ir.Value, bool) {
	switch in := *m.At(bits); in.Op {
	case ir.MaskF:
		in.Imm ^= 1
		return m.Emit(in), true
	case ir.MaskGtS:
		x, y, sign := in.Args[0], in.Args[1], int64(in.Type.Elem.SignBit())
		if _, ok := m.Bits(y); ok && !m.Is(y, sign-1) {
			return m.Do(ir.MaskGtS, m.DoConst(ir.Add, y, 1), x), true
		}
		if _, ok := m.Bits(x); ok && !m.Is(x, sign) {
			return m.Do(ir.MaskGtS, y, m.DoConst(ir.Add, x, -1)), true
		}
	}
	return ir.None, false
}

func (m *masker) compute(v ir.Value, e ir.Elem) mask {
	f, in := m.src, m.src.At(v)
	if in.Op.IsCompare() {
		return m.compare(in.Op, m.c.Get(in.Args[0]), m.c.Get(in.Args[1]))
	}
	if x, ok := f.NotOf(v); ok {
		return m.at(x, e).not()
	}
	x := m.at(in.Args[0], e)
	if in.Op == ir.Insert {
		y := m.c.Get(in.Args[1])
		if x.inverted {
			y = m.Not(y)
		}
		return mask{m.Insert(x.bits, m.lane(y, e), int(in.Imm)), x.inverted}
	}
	y := m.at(in.Args[1], e)
	switch in.Op {
	case ir.And:
		return m.and(x, y)
	case ir.AndNot:
		return m.and(x, y.not())
	case ir.Or:
		return m.and(x.not(), y.not()).not()
	case ir.Xor:
		return mask{m.Do(ir.Xor, x.bits, y.bits), x.inverted != y.inverted}
	case ir.Select:
		y, z := m.alike(y, m.at(in.Args[2], e))
		return mask{m.choose(x, y.bits, z.bits), y.inverted}
	}
	x, y = m.alike(x, y)
	order := f.Order(v)
	return mask{m.Shuffle(x.bits, y.bits, len(order), func(k int) int { return order[k] }), x.inverted}
}

// alike returns x and y both inverted, or neither.
func (m *masker) alike(x, y mask) (mask, mask) {
	switch {
	case x.inverted == y.inverted:
		return x, y
	case x.inverted && m.IsConst(y.bits):
		return x, mask{m.Not(y.bits), true}
	case y.inverted && m.IsConst(x.bits):
		return mask{m.Not(x.bits), true}, y
	}
	return mask{bits: m.plain(x)}, mask{bits: m.plain(y)}
}

func (m *masker) and(x, y mask) mask {
	switch {
	case x.inverted && y.inverted:
		return mask{m.Do(ir.Or, x.bits, y.bits), true}
	case x.inverted:
		x, y = y, x
	}
	return mask{bits: m.keep(y, x.bits)}
}

// keep returns the integer x where k is true, and zero elsewhere.
func (m *masker) keep(k mask, x ir.Value) ir.Value {
	if k.inverted {
		return m.Do(ir.AndNot, x, k.bits)
	}
	return m.Do(ir.And, x, k.bits)
}

var floatTests = map[ir.Op]ir.FloatTest{ir.FEq: ir.TestEq, ir.FNe: ir.TestNe, ir.FLt: ir.TestLt, ir.FLe: ir.TestLe}

func (m *masker) compare(op ir.Op, x, y ir.Value) mask {
	typ := m.Type(x)
	switch op {
	case ir.Ne:
		return m.compare(ir.Eq, x, y).not()
	case ir.LeU:
		return m.compare(ir.LtU, y, x).not()
	case ir.LtU:
		return mask{bits: m.Do(ir.MaskGtU, y, x)}
	case ir.LeS:
		k := m.compare(ir.LtS, y, x)
		if bits, ok := m.opposite(k.bits); ok {
			return mask{bits: bits}
		}
		return k.not()
	case ir.LtS:
		if m.Is(y, 0) && m.t.Has(ir.ShrS, typ) {
			return mask{bits: m.spreadBit(x, typ.Elem.Bits()-1)}
		}
		return mask{bits: m.Do(ir.MaskGtS, y, x)}
	case ir.Eq:
		tested, bit, whenSet, ok := m.bitTest(op, x, y)
		switch {
		case !ok:
			return mask{bits: m.Do(ir.MaskEq, x, y)}
		case m.t.Has(ir.ShrS, typ):
			return mask{m.spreadBit(tested, bit), !whenSet}
		}
		return mask{m.Do(ir.MaskEq, x, m.Arg(x, 1)), !whenSet}
	}
	return mask{bits: m.Emit(ir.Instr{Op: ir.MaskF, Args: [ir.MaxArgs]ir.Value{x, y}, Imm: int64(floatTests[op])})}
}

// bitTest recognises x op y, for Eq or Ne, as a test of one bit, and says whether it holds when that is set.
func (m *masker) bitTest(op ir.Op, x, y ir.Value) (tested ir.Value, bit int, whenSet, ok bool) {
	only, isConst := m.Bits(m.Arg(x, 1))
	ok = m.Op(x) == ir.And && isConst && bits.OnesCount64(only) == 1 && (m.Is(y, 0) || y == m.Arg(x, 1))
	return m.Arg(x, 0), bits.TrailingZeros64(only), m.Is(y, 0) == (op == ir.Ne), ok
}

// spreadBit copies one bit of each lane to all the others.
func (m *masker) spreadBit(x ir.Value, bit int) ir.Value {
	top := m.Type(x).Elem.Bits() - 1
	return m.DoConst(ir.ShrS, m.DoConst(ir.Shl, x, int64(top-bit)), int64(top))
}

// maskBits packs a mask until that costs more than taking the bits of each register.
func (m *masker) maskBits(k mask) ir.Value {
	typ := m.Type(k.bits)
	for typ.Elem == ir.I16 || typ.Elem > ir.I16 && typ.Size() > 2*m.t.VectorBytes {
		typ = typ.Of(intOfSize(typ.Elem.Size() / 2))
		k.bits = m.convert(k.bits, typ.Elem)
	}
	set := m.Do(ir.SignBits, k.bits)
	if k.inverted {
		return m.DoConst(ir.Xor, set, lowBits(typ.Lanes()))
	}
	return set
}
