package arm64

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// This file selects arithmetic on vectors. NEON can extend an operand, or add up the result, within one
// instruction, so most rules look for an extension or a sum to absorb.

// A half is the low or the upper half of a register, whose lanes are to be extended.
type half struct {
	reg     operand
	variant mach.Cond
}

// halfOf returns what x was extended from, if its lanes have that size.
func (s *selector) halfOf(x operand, size int) (h half, ok bool) {
	r := s.made(x)
	return half{r.x, r.cond}, r.is(VXTL, size/2)
}

// halves returns x and y as halves that one instruction can extend. One of them may be a constant that fits.
func (s *selector) halves(x, y ir.Value, size int) (a, b operand, variant mach.Cond, ok bool) {
	p, okP := s.narrowed(x, size)
	q, okQ := s.narrowed(y, size)
	switch {
	case okP && !okQ:
		q, okQ = s.constantHalf(y, p.variant)
	case okQ && !okP:
		p, okP = s.constantHalf(x, q.variant)
	}
	return p.reg, q.reg, p.variant, okP && okQ && p.variant == q.variant
}

// narrowed is halfOf, but also takes a sum or difference of halves that itself fits one. That is
// then computed for both halves at once.
func (s *selector) narrowed(v ir.Value, size int) (h half, ok bool) {
	r := s.sole(v)
	if !r.is(VADDL, size/2) && !r.is(VSUBL, size/2) || s.f.Type(v).Elem.Size() != size || !s.fitsHalf(v, r.cond) {
		return s.halfOf(s.reg(v), size)
	}
	return half{s.def(unwidened[r.op], r.size, r.x, r.y), r.cond}, true
}

// fitsHalf reports whether v is what its lower half gives when extended in that way.
func (s *selector) fitsHalf(v ir.Value, variant mach.Cond) bool {
	e := ir.Int(s.f.Type(v).Elem.Bits() / 2)
	if variant&signed != 0 {
		return s.f.Range(v).FitsSigned(e)
	}
	return s.f.Range(v).FitsUnsigned(e)
}

func (s *selector) constantHalf(v ir.Value, variant mach.Cond) (h half, ok bool) {
	c, isConst := s.f.Bits(v)
	if !isConst || !s.fitsHalf(v, variant) {
		return h, false
	}
	return half{s.splatOf(s.f.Type(v).Elem.Size()/2, c), variant}, true
}

// accumulate returns sum plus or minus term, if the instruction that makes term can do that too.
func (s *selector) accumulate(n node, sum, term ir.Value) (operand, bool) {
	r := s.sole(term)
	if first := s.near(r.x); n.op == VADD && r.is(VADALP, n.size/2) && first.is(VADDLP, r.size) {
		return s.defIf(r.cond, VADALP, r.size, s.defIf(first.cond, VADALP, r.size, s.reg(sum), first.x), r.y), true
	}
	op, size := addedTo[r.op], r.size
	if n.op == VSUB {
		op = takenFrom[r.op]
	}
	if op == 0 {
		return operand{}, false
	}
	if forms[op].args[0].kind == vecWide {
		size *= 2
	}
	if size != n.size {
		return operand{}, false
	}
	return s.defIf(r.cond, op, r.size, []operand{s.reg(sum), r.x, r.y}[:len(forms[op].args)-1]...), true
}

func (s *selector) addLanes(n node) operand {
	if s.f.Op(n.x) == ir.PopCount && s.f.Op(n.y) == ir.PopCount && s.sole(n.x).op == VADDLP && s.sole(n.y).op == VADDLP {
		count := func(v ir.Value) operand { return s.def(VCNT, 1, s.reg(s.f.Arg(v, 0))) }
		return s.addBytes(s.def(VADD, 1, count(n.x), count(n.y)), n.size)
	}
	orders := [...][2]ir.Value{{n.x, n.y}, {n.y, n.x}}
	// Accumulating onto a constant would need a copy of it first.
	for _, o := range orders {
		if !s.f.IsConst(o[0]) {
			if sum, ok := s.accumulate(n, o[0], o[1]); ok {
				return sum
			}
		}
	}
	if x, y, variant, ok := s.halves(n.x, n.y, n.size); ok {
		return s.defIf(variant, VADDL, n.size/2, x, y)
	}
	for _, o := range orders {
		if h, ok := s.halfOf(s.reg(o[1]), n.size); ok {
			return s.defIf(h.variant, VADDW, n.size/2, s.reg(o[0]), h.reg)
		}
	}
	return s.binary(n)
}

func (s *selector) subLanes(n node) operand {
	if s.f.Is(n.x, 0) {
		return s.def(VNEG, n.size, s.reg(n.y))
	}
	if rest, ok := s.accumulate(n, n.x, n.y); ok {
		return rest
	}
	if x, y, variant, ok := s.halves(n.x, n.y, n.size); ok {
		return s.defIf(variant, VSUBL, n.size/2, x, y)
	}
	if h, ok := s.halfOf(s.reg(n.y), n.size); ok {
		return s.defIf(h.variant, VSUBW, n.size/2, s.reg(n.x), h.reg)
	}
	switch p, q := s.near(s.reg(n.x)), s.near(s.reg(n.y)); {
	case [2]operand{p.x, p.y} != [2]operand{q.x, q.y}:
	case p.is(VUMAX, n.size) && q.is(VUMIN, n.size):
		return s.def(VABD, n.size, p.x, p.y)
	case p.is(VSMAX, n.size) && q.is(VSMIN, n.size):
		return s.defIf(signed, VABD, n.size, p.x, p.y)
	}
	return s.binary(n)
}

func (s *selector) absLanes(n node) operand {
	if r := s.near(s.reg(n.x)); r.is(VSUBL, n.size/2) {
		return s.defIf(r.cond, VABDL, r.size, r.x, r.y)
	}
	return s.unary(n)
}

func (s *selector) orLanes(n node) operand {
	if p, q := s.near(s.reg(n.x)), s.near(s.reg(n.y)); p.op == VUQSUB && q.is(VUQSUB, p.size) && p.size < 8 && p.x == q.y && p.y == q.x {
		return s.def(VABD, p.size, p.x, p.y)
	}
	return s.binary(n)
}

func (s *selector) xorLanes(n node) operand {
	if !s.f.Is(n.y, -1) {
		return s.binary(n)
	}
	switch r := s.near(s.reg(n.x)); r.op {
	case VCMGT, VCMHI:
		return s.def(orEqual[r.op], r.size, r.y, r.x)
	case VMVN:
		return r.x
	}
	return s.def(VMVN, 1, s.reg(n.x))
}

func (s *selector) mulLanes(n node) operand {
	if x, y, variant, ok := s.halves(n.x, n.y, n.size); ok {
		return s.defIf(variant, VMULL, n.size/2, x, y)
	}
	return s.binary(n)
}

func signOf(isSigned bool) mach.Cond {
	if isSigned {
		return signed
	}
	return 0
}

// wideProducts returns the products of the low halves of x and y, and of their upper halves if t has any.
func (s *selector) wideProducts(sign mach.Cond, t ir.Type, x, y operand) (low, high operand) {
	low = s.defIf(sign, VMULL, t.Elem.Size(), x, y)
	if t.Size() < vectorBytes {
		return low, low
	}
	return low, s.defIf(sign|upper, VMULL, t.Elem.Size(), x, y)
}

func (s *selector) mulHigh(n node) operand {
	low, high := s.wideProducts(signOf(n.Op == ir.MulHiS), n.Type, s.reg(n.x), s.reg(n.y))
	return s.def(VUZP2, n.size, low, high)
}

func (s *selector) mulWide(n node) operand {
	sign := signOf(n.Op == ir.MulWideS)
	p, okP := s.halfOf(s.reg(n.x), 8)
	q, okQ := s.halfOf(s.reg(n.y), 8)
	if _, isConst := s.f.Bits(n.y); isConst {
		q, okQ = half{s.lowWords(n.y), p.variant}, true
	}
	if okP && okQ && p.variant&upper == q.variant&upper {
		return s.defIf(sign|p.variant&upper, VMULL, 4, p.reg, q.reg)
	}
	return s.defIf(sign, VMULL, 4, s.lowWords(n.x), s.lowWords(n.y))
}

// lowWords returns the lower halves of the lanes of v, an I64, side by side.
func (s *selector) lowWords(v ir.Value) operand {
	if c, ok := s.f.Bits(v); ok {
		return s.splatOf(4, c)
	}
	switch r := s.made(s.reg(v)); {
	case r.is(VXTL, 4) && r.cond&upper == 0:
		return r.x
	case r.is(VDUP, 8):
		if s.originOf(s.Reg(v)).stretch == s.here() {
			return s.def(VDUP, 4, r.x)
		}
	case r.is(VUSHR, 8) && r.y.Disp == 32:
		return s.def(VUZP2, 4, r.x, r.x)
	}
	return s.def(VUZP1, 4, s.reg(v), s.reg(v))
}

// mulAddPairs uses that a product of bytes fits 16 bits, where adding pairs widens for nothing.
func (s *selector) mulAddPairs(n node) operand {
	if s.f.Is(n.y, 1) {
		return s.defIf(signed, VADDLP, 2, s.reg(n.x))
	}
	if x, y, variant, ok := s.halves(n.x, n.y, 2); ok {
		return s.defIf(variant&signed, VADDLP, 2, s.defIf(variant, VMULL, 1, x, y))
	}
	low, high := s.wideProducts(signed, s.f.Type(n.x), s.reg(n.x), s.reg(n.y))
	return s.def(VADDP, 4, low, high)
}

// addBytes adds up the unsigned bytes of x in lanes of that size.
func (s *selector) addBytes(x operand, size int) operand {
	for from := 1; from < size; from *= 2 {
		x = s.def(VADDLP, from, x)
	}
	return x
}

func (s *selector) sumBytes(n node) operand { return s.addBytes(s.reg(n.x), 8) }

func (s *selector) popCountLanes(n node) operand {
	return s.addBytes(s.def(VCNT, 1, s.reg(n.x)), n.size)
}

func (s *selector) trailingZerosLanes(n node) operand {
	x := s.def(VRBIT, 1, s.reg(n.x))
	if n.size > 1 {
		x = s.def(reversingWithin[n.size], 1, x)
	}
	return s.def(VCLZ, n.size, x)
}

func (s *selector) shiftLanes(n node) operand {
	c, ok := s.f.Bits(n.y)
	x, width := s.reg(n.x), ir.Bits(8*n.size)
	h, isExtended := s.halfOf(x, n.size)
	switch {
	case !ok:
		return s.reject(n)
	case c == 0:
		return x
	case n.Op == ir.ShrS && c >= width-1:
		if r := s.sole(n.x); r.is(VSHL, n.size) {
			return s.def(VCMTST, n.size, r.x, s.splatOf(n.size, 1<<(int64(width)-1-r.y.Disp)))
		}
		return s.def(VCMLT, n.size, x)
	case c >= width:
		return s.splatOf(1, 0)
	case n.Op == ir.Shl && isExtended && c < width/2:
		return s.defIf(h.variant, VSHLL, n.size/2, h.reg, mach.Imm(int64(c)))
	}
	return s.def(n.op, n.size, x, mach.Imm(int64(c)))
}

// byLane puts last a factor that was just spread from one lane, if there is one, as that lane.
func (s *selector) byLane(x, y operand, size int) (_, _ operand, ok bool) {
	for range 2 {
		if r := s.near(y); r.is(VDUPlane, size) {
			return x, r.x, true
		}
		x, y = y, x
	}
	return x, y, false
}

func (s *selector) mulFloats(n node) operand {
	if x, y, ok := s.byLane(s.reg(n.x), s.reg(n.y), n.size); ok {
		return s.def(VFMULlane, n.size, x, y)
	}
	return s.binary(n)
}

func (s *selector) fusedLanes(n node) operand {
	x, y, op := s.factors(n, VFNEG)
	x, y, ok := s.byLane(x, y, n.size)
	if ok {
		op = timesOneLane[op]
	}
	return s.def(op, n.size, s.reg(n.z), x, y)
}

// acrossLanes recognises the last step of a sum of all the lanes of a register, made by adding halves.
func (s *selector) acrossLanes(n node) (operand, bool) {
	size := n.Type.Size()
	p, q := s.sole(n.x), s.sole(n.y)
	if !p.is(VUMOV, size) || !q.is(VUMOV, size) || p.x.Reg != q.x.Reg || p.x.Disp+q.x.Disp != 1 {
		return operand{}, false
	}
	x := mach.R(p.x.Reg)
	if size == 8 {
		return s.def(VUMOV, 8, s.def(VADDP, 8, x, x)), true
	}
	for bytes := 2 * size; bytes < vectorBytes; bytes *= 2 {
		r := s.near(x)
		if source, offset := s.runOf(r.y); !r.is(VADD, size) || source != r.x || offset != bytes {
			return operand{}, false
		}
		x = r.x
	}
	return s.def(VUMOV, size, s.def(VADDV, size, x)), true
}
