package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// Shuffles are lowered on bytes, whatever their element. AVX2 moves single bytes
// only within the halves of a register, and across them nothing smaller than four.
// So a pattern that no one instruction makes is split into a coarse step and a
// fine one, and at worst each source is shuffled alone and the two are merged.
// AVX-512 shares the single instructions, and has its own ways after those: see shuffle_evex.go.

// A source is an input of a shuffle. While it has no register, it may be a memory operand.
type source struct {
	v   ir.Value
	reg mach.Reg
}

// A shuffling lowers one shuffle.
type shuffling struct {
	*selector
	float bool
}

func (s *selector) shuffle(n node) mach.Reg {
	order, size := s.f.Order(n.v), n.Type.Elem.Size()
	return s.permuteValues(n.Type, n.x, n.y, func(i int) int {
		return choose(order[i/size] == ir.DontCare, open, order[i/size]*size+i%size)
	})
}

func (s *selector) narrow(n node) mach.Reg {
	from, to := s.f.Type(n.x).Elem.Size(), n.Type.Elem.Size()
	return s.permuteValues(n.Type, n.x, n.x, func(i int) int { return i/to*from + i%to })
}

// permuteValues returns the t whose byte i is byte from(i) of x followed by y.
func (s *selector) permuteValues(t ir.Type, x, y ir.Value, from func(i int) int) mach.Reg {
	size := s.f.Type(x).Size()
	p := patternOf(t.Size(), from).with(func(_, from int) int { return choose(from < size || x == y, from%size, second+from-size) })
	sources := [2]source{{v: x}, {v: y}}
	for k := range sources {
		if v := sources[k].v; s.f.Is(v, 0) {
			p = p.with(func(_, from int) int { return choose(from/second == k, zeroed, from) })
		} else if p.reads(k) && s.pendingPack(v) != ir.None {
			var where pattern
			sources[k].reg, where = s.packInBlocks(s.pendingPack(v))
			p = p.with(func(_, from int) int { return choose(from/second == k, k*second+int(where[from%second]), from) })
		}
	}
	return shuffling{s, t.Elem.IsFloat()}.lower(p, sources[0], sources[1])
}

func (s *selector) pack(n node) mach.Reg {
	r, where := s.packInBlocks(n.v)
	return shuffling{s, false}.lower(where, source{reg: r}, source{})
}

// pendingPack returns the pack that v is, if it is pending.
func (s *selector) pendingPack(v ir.Value) ir.Value {
	for s.Pending(v) == ir.Bitcast {
		v = s.f.Arg(v, 0)
	}
	if op := s.Pending(v); op == ir.PackSatS || op == ir.PackSatU {
		return v
	}
	return ir.None
}

// packInBlocks packs as the CPU does, each block alone, and says where each byte of
// v then is. Packs of packs are put in order once, at the end.
func (s *selector) packInBlocks(v ir.Value) (r mach.Reg, where pattern) {
	in := s.f.At(v)
	size, lane := in.Type.Size(), in.Type.Elem.Size()
	op := bySize(VPACKSSWB, VPACKSSDW, 0, 0)[in.Type.Elem]
	if in.Op == ir.PackSatU {
		op = bySize(VPACKUSWB, VPACKUSDW, 0, 0)[in.Type.Elem]
	}
	var inputs [2]mach.Operand
	var places [2]pattern
	for k, x := range in.Args[:2] {
		if inner := s.pendingPack(x); inner != ir.None && s.f.Type(inner) == s.f.Type(x) {
			r, places[k] = s.packInBlocks(inner)
			inputs[k] = mach.R(r)
			continue
		}
		places[k] = patternOf(size, func(i int) int { return i })
		if k == 0 {
			inputs[k] = s.reg(x)
		} else {
			inputs[k] = s.rm(x, op, max(size, 16))
		}
	}
	where = patternOf(size, func(i int) int {
		k := i / (size / 2)
		at := int(places[k][i%(size/2)/lane*lane*2])
		return at&blockBits + 8*k + at&15/2 + i%lane
	})
	return s.def(op, max(size, 16), inputs[0], inputs[1]), where
}

func (s shuffling) inReg(x source) source {
	if x.reg == 0 {
		x.reg = s.Reg(x.v)
	}
	return x
}

// operand returns x as the operand of op that may be in memory.
func (s shuffling) operand(x source, op mach.Op, size int) mach.Operand {
	if x.reg == 0 {
		return s.rm(x.v, op, size)
	}
	return mach.R(x.reg)
}

// lower returns a register that holds p.
func (s shuffling) lower(p pattern, a, b source) mach.Reg {
	if !p.reads(0) {
		if !p.reads(1) {
			return s.zero(p.size()).Reg
		}
		p, a = p.with(func(_, from int) int { return from - second }), b
	}
	if !slices.Contains(p[:], zeroed) && !p.has(func(i, from int) bool { return i != from }) {
		return s.inReg(a).reg
	}
	if s.evex && p.size() == 64 && p.staysInPlace() && !slices.Contains(p[:], zeroed) {
		return s.blendInPlace(p, a, b) // on more ports than any shuffle of this size
	}
	if m, ok := s.single(p); ok {
		return s.apply(m, p.size(), a, b)
	}
	if s.evex {
		return s.byPermutes(p, a, b)
	}
	if p.reads(1) {
		return s.fromTwo(p, s.inReg(a), s.inReg(b))
	}
	return s.fromOne(p, s.inReg(a))
}

// then is lower for a step that another follows.
func (s shuffling) then(p pattern, a, b source) source { return source{reg: s.lower(p, a, b)} }

func (s shuffling) apply(m match, size int, a, b source) mach.Reg {
	op := inUnit(m.op, s.float)
	var inputs []mach.Operand
	for i, arg := range forms[op].args[1:] {
		if arg.field == inImm8 {
			inputs = append(inputs, mach.Imm(m.imm))
		} else if m.inputs[i] == zeros {
			inputs = append(inputs, s.zero(size))
		} else if x := [...]source{a, b}[m.inputs[i]]; arg.role&mach.OrMem != 0 {
			inputs = append(inputs, s.operand(x, op, size))
		} else {
			inputs = append(inputs, mach.R(s.inReg(x).reg))
		}
	}
	return s.shared(op, size, inputs...)
}

// control returns the constant with which VPSHUFB makes p, which does not cross.
func (s shuffling) control(p pattern) mach.Operand {
	var data [len(p)]byte
	for i, from := range p {
		data[i] = byte(choose(from < 0, 0x80, int(from&15)))
	}
	return mach.R(s.Bytes(data[:p.size()]))
}

func (s shuffling) fromOne(p pattern, a source) mach.Reg {
	if !p.crosses() {
		return s.def(VPSHUFB, p.size(), mach.R(a.reg), s.control(p))
	}
	if !slices.Contains(p[:], zeroed) {
		if index, _, ok := p.indexes(4); ok {
			return s.def(inUnit(VPERMD, s.float), 32, mach.R(s.Vector(ir.I32, 32, index...)), mach.R(a.reg))
		}
	}
	for _, unit := range [...]int{16, 8, 4} {
		if first, last, ok := p.coarseThenFine(unit); ok {
			return s.lower(last, s.then(first, a, a), a)
		}
		if first, last, ok := p.fineThenCoarse(unit); ok {
			return s.lower(last, s.then(first, a, a), a)
		}
	}
	swapped := s.then(patternOf(32, func(i int) int { return i ^ 16 }), a, a)
	return s.lower(p.with(func(i, from int) int { return choose((i^from)&16 == 0, from, second+(from^16)) }), a, swapped)
}

// middleSwapped exchanges the second and third quarters of a register, which
// turns an operation on halves into one on the whole, or back.
func middleSwapped(i int) int { return i&^24 | i&8<<1 | i&16>>1 }

func (s shuffling) fromTwo(p pattern, a, b source) mach.Reg {
	if p.crosses() {
		swap := patternOf(32, middleSwapped)
		before := patternOf(32, func(i int) int { return int(p[middleSwapped(i)]) })
		if _, ok := s.single(before); ok {
			return s.lower(swap, s.then(before, a, b), a)
		}
	}
	if blend, ok := p.blendFirst(); ok {
		return s.lower(p.with(func(_, from int) int { return from % second }), s.then(blend, a, b), a)
	}
	if p.crosses() {
		if r := s.acrossHalves(p, a, b); r != 0 {
			return r
		}
	}
	return s.merge(p, a, b)
}

// acrossHalves moves coarse parts of the sources first, if one instruction can then
// finish. Otherwise it returns 0.
func (s shuffling) acrossHalves(p pattern, a, b source) mach.Reg {
	after := p.with(func(_, from int) int { return middleSwapped(from) })
	if _, ok := s.single(after); ok {
		swap := patternOf(32, middleSwapped)
		return s.lower(after, s.then(swap, a, a), s.then(swap, b, b))
	}
	// Each half of the result may draw on two of the four halves of the sources.
	var halves [2][]int
	p.has(func(i, from int) bool {
		if !slices.Contains(halves[i/16], from/16) {
			halves[i/16] = append(halves[i/16], from/16)
		}
		return false
	})
	if len(halves[0]) > 2 || len(halves[1]) > 2 {
		return 0
	}
	for i := range halves {
		halves[i] = append(halves[i], open, open)[:2]
	}
	for range 2 {
		last := p.with(func(i, from int) int { return slices.Index(halves[i/16], from/16)*second + i&16 + from&15 })
		if _, ok := s.single(last); ok {
			input := func(k int) source {
				return s.then(patternOf(32, func(i int) int { return choose(halves[i/16][k] == open, open, halves[i/16][k]*16+i&15) }), a, b)
			}
			return s.lower(last, input(0), input(1))
		}
		slices.Reverse(halves[1])
	}
	return 0
}

// merge shuffles each source into place, and then blends the two or, if no blend
// is fine enough, joins them with zeros in the gaps.
func (s shuffling) merge(p pattern, a, b source) mach.Reg {
	blend := p.with(func(i, from int) int { return from&second + i })
	m, blends := s.single(blend)
	only := func(k int) source {
		return s.then(p.with(func(_, from int) int { return choose(from/second == k, from, choose(blends, open, zeroed)) }), a, b)
	}
	if blends {
		return s.apply(m, blend.size(), only(0), only(1))
	}
	if p.staysInPlace() && !slices.Contains(p[:], zeroed) {
		var mask [len(p)]byte
		for i, from := range p {
			mask[i] = byte(choose(from >= second, 0xff, 0))
		}
		return s.def(VPBLENDVB, p.size(), mach.R(a.reg), mach.R(b.reg), mach.R(s.Bytes(mask[:p.size()])))
	}
	return s.def(VPOR, blend.size(), mach.R(only(0).reg), mach.R(only(1).reg))
}
