package amd64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/regalloc"
	"github.com/weftsimd/weft/internal/reuse"
)

// CompileAVX2 translates f, which must be legal for target.AVX2, to code that needs TierAVX2.
func CompileAVX2(f *ir.Func, opt regalloc.Options) (*Program, error) { return compile(f, false, opt) }

// CompileAVX512 translates f, which must be legal for target.AVX512, to code that needs TierAVX512.
func CompileAVX512(f *ir.Func, opt regalloc.Options) (*Program, error) { return compile(f, true, opt) }

func compile(f *ir.Func, evex bool, opt regalloc.Options) (*Program, error) {
	s := &selector{Selector: isel.New(f, choose(evex, 64, 32)), f: f, evex: evex, vectorRules: &vectorRules}
	if evex {
		s.vectorRules = &evexRules
	}
	s.HasMasks, s.SeesThrough = evex, s.seesThrough
	s.findPrepared()
	m, err := s.Run(s)
	if s.Discard(); err != nil {
		return nil, err
	}
	return assemble(m, evex, opt)
}

// A selector chooses instructions. In a register, the bits above a narrow integer,
// a short vector or the lanes of a mask are undefined, and a Bool is 0 or 1 in the low byte.
type selector struct {
	*isel.Selector
	f           *ir.Func
	evex        bool // the tier has AVX-512
	vectorRules *[256]rule

	regs    []regFacts               // by register, as far as anything is known
	tables  map[ir.Value]int         // the tables of lookups wider than a block, and the widest of each
	counts  map[ir.Value]mach.Reg    // the splats that shift lanes of I16, as the CPU takes them
	halves  map[ir.Value][2]mach.Reg // vectors in the middle of a chain of inserts
	matches map[pattern]match        // the outcome of each search for a shuffle, since a function repeats few
}

type regFacts struct {
	zeroFrom uint8 // if not 0, the bytes from this one up are zero
	repeated uint8 // the first block of the vector repeats up to this size
}

func (s *selector) facts(r mach.Reg) *regFacts {
	if int(r) >= len(s.regs) {
		old := s.regs
		s.regs = reuse.Zeros[regFacts](s.F.Heap, cap(s.F.Values))
		copy(s.regs, old)
	}
	return &s.regs[r]
}

// A node is the instruction being selected.
type node struct {
	*ir.Instr
	v       ir.Value
	x, y, z ir.Value
	op      mach.Op // from the rule's forms
	size    int     // of the operation
}

// Select implements isel.Target.
func (s *selector) Select(v ir.Value) mach.Reg {
	in := s.f.At(v)
	t, rules := s.Subject(in), s.vectorRules
	if !t.IsVector() {
		rules = &scalarRules
	} else if t.Elem == ir.Bool {
		rules = &maskRules
	}
	r := &rules[in.Op]
	op := r.forms[t.Elem]
	if r.emit == nil || op == 0 && r.forms != (byElem{}) {
		return s.Reject(v)
	}
	result := r.emit(s, node{in, v, in.Args[0], in.Args[1], in.Args[2], op, opSize(t)})
	if s.counts == nil {
		return result
	}
	return s.prepare(v, result)
}

// opSize returns the size of the operations that work on a t.
func opSize(t ir.Type) int {
	if isel.Class(t) == mach.Vector {
		return max(t.Size(), 16)
	}
	return max(t.Size(), 4)
}

// def emits an instruction with one result, and returns that.
func (s *selector) def(op mach.Op, size int, inputs ...mach.Operand) mach.Reg {
	r := s.newResult(op, size)
	s.F.Define(r, op, size, inputs...)
	return r
}

// compute is def for an instruction whose inputs are all registers.
func (s *selector) compute(op mach.Op, size int, inputs ...mach.Reg) mach.Reg {
	r := s.newResult(op, size)
	s.F.Compute(r, op, size, inputs...)
	return r
}

func (s *selector) newResult(op mach.Op, size int) mach.Reg {
	w := forms[op].args[0].width
	switch w.class() {
	case mach.Vector:
		return s.F.NewReg(mach.Vector, int(max(w.bytes(uint8(size)), 16)))
	case mach.Mask:
		return s.F.NewReg(mach.Mask, maskSize)
	}
	r := s.F.NewReg(mach.Scalar, 8)
	s.facts(r).zeroFrom = zeroFrom(op, w, size)
	return r
}

// zeroFrom returns the byte from which op's integer result is zero, or 0.
func zeroFrom(op mach.Op, w width, size int) uint8 {
	switch {
	case op == MOVBZX || w == low8:
		return 1
	case op == MOVWZX || w == low16:
		return 2
	case op != BSR && w.bytes(uint8(size)) == 4:
		return 4
	}
	return 0
}

// shared is def for an instruction that neighbouring values may need too. It
// reuses a recent one with the same inputs.
func (s *selector) shared(op mach.Op, size int, inputs ...mach.Operand) mach.Reg {
	const window = 24
	if op == LEA || !slices.ContainsFunc(inputs, func(o mach.Operand) bool { return o.InMemory() }) {
		insts := s.F.Current().Insts
		for _, in := range insts[max(len(insts)-window, 0):] {
			if in.Op == op && int(in.Size) == size && slices.Equal(in.Args[1:], inputs) {
				return in.Args[0].Reg
			}
		}
	}
	return s.def(op, size, inputs...)
}

// reg returns v as a register operand.
func (s *selector) reg(v ir.Value) mach.Operand { return mach.R(s.Reg(v)) }

// pendingLoad returns the load of at least n bytes that v is, if it can be a memory operand.
func (s *selector) pendingLoad(v ir.Value, n int) (load ir.Value, ok bool) {
	for s.Pending(v) == ir.Bitcast {
		v = s.f.Arg(v, 0)
	}
	return v, s.Pending(v) == ir.Load && s.f.Type(v).Size() >= n
}

// regOrMem returns v as an operand that reads n bytes if it is in memory.
func (s *selector) regOrMem(v ir.Value, n int) mach.Operand {
	if load, ok := s.pendingLoad(v, n); ok {
		return s.address(load)
	}
	return s.reg(v)
}

// memSize returns how many bytes op reads from a memory operand.
func memSize(op mach.Op, size int) int {
	if shape := &shapes[op]; shape.Any&mach.OrMem != 0 {
		return int(forms[op].args[shape.Foldable].width.bytes(uint8(size)))
	}
	return 1 << 16 // more than any load has
}

// rm returns v as the operand of op that may be in memory.
func (s *selector) rm(v ir.Value, op mach.Op, size int) mach.Operand {
	if s.Pending(v) == ir.Invalid {
		return s.reg(v)
	}
	if load, ok := s.pendingBroadcast(v, op); ok {
		return broadcast(s.address(load))
	}
	return s.regOrMem(v, memSize(op, size))
}

// pendingBroadcast returns the load that v repeats, if op can read it from memory into every lane.
func (s *selector) pendingBroadcast(v ir.Value, op mach.Op) (load ir.Value, ok bool) {
	size := int(forms[op].enc.evex.spread)
	if !s.evex || s.Pending(v) != ir.Splat || s.f.Type(v).Elem.Size() != size {
		return v, false
	}
	return s.pendingLoad(s.f.Arg(v, 0), size)
}

func (s *selector) folds(v ir.Value, op mach.Op, size int) bool {
	if s.Pending(v) == ir.Invalid {
		return false
	}
	_, ok := s.pendingLoad(v, memSize(op, size))
	_, repeats := s.pendingBroadcast(v, op)
	return ok || repeats
}

func (s *selector) apply1(op mach.Op, size int, x ir.Value) mach.Reg {
	if s.Pending(x) == ir.Invalid {
		return s.compute(op, size, s.Reg(x))
	}
	return s.def(op, size, s.rm(x, op, size))
}

func (s *selector) apply2(op mach.Op, size int, x, y ir.Value) mach.Reg {
	if s.Pending(x) == ir.Invalid && s.Pending(y) == ir.Invalid {
		return s.compute(op, size, s.Reg(x), s.Reg(y))
	}
	if forms[op].props&commutes != 0 && s.folds(x, op, size) && !s.folds(y, op, size) {
		x, y = y, x
	}
	return s.def(op, size, s.reg(x), s.rm(y, op, size))
}

func (s *selector) unary(n node) mach.Reg  { return s.apply1(n.op, n.size, n.x) }
func (s *selector) binary(n node) mach.Reg { return s.apply2(n.op, n.size, n.x, n.y) }

// andNot swaps the operands: the CPU complements the first.
func (s *selector) andNot(n node) mach.Reg { return s.apply2(n.op, n.size, n.y, n.x) }

// same is the rule of an op that changes no bit that is defined.
func (s *selector) same(n node) mach.Reg { return s.Reg(n.x) }

// imm32 returns v if it is a constant that fits an immediate.
func (s *selector) imm32(v ir.Value) (int64, bool) {
	if s.f.Type(v).Elem == ir.Bool {
		c, ok := s.f.Bits(v)
		return int64(c), ok
	}
	c, ok := s.f.Int(v)
	return c, ok && fits32(c)
}

// Shorten implements isel.Target.
func (s *selector) Shorten(x mach.Reg, size int) mach.Reg { return s.def(VMOVAPS, size, mach.R(x)) }

// seesThrough reports whether the rule for user does v's work for nothing.
func (s *selector) seesThrough(user, v ir.Value) bool {
	return s.f.Op(v) == ir.FNeg && s.f.Op(user) == ir.FMA || s.readsOnlySigns(user, v)
}

// Absorbs implements isel.Target. It lists the patterns that the rules look for.
func (s *selector) Absorbs(user, v ir.Value) bool {
	f := s.f
	u, t := f.Op(user), f.Type(v)
	switch op := f.Op(v); {
	case s.evex && t.IsVector() && s.absorbsWithEVEX(user, v):
		return true
	case op == ir.Bitcast:
		return f.Op(f.Arg(v, 0)) == ir.Load || u == ir.Store || u == ir.Shuffle
	case op == ir.FNeg:
		return u == ir.FMA
	case op == ir.Extract:
		return u == ir.Splat || u == ir.Store
	case op == ir.PtrAdd:
		return u.IsMemory() && f.IsConst(f.Arg(user, ir.ArgIndex))
	case !t.IsVector():
		return s.absorbsScalar(u, v)
	case op == ir.PackSatS || op == ir.PackSatU:
		return u == ir.Shuffle || u == ir.PackSatS || u == ir.PackSatU || u == ir.Bitcast
	case op == ir.MaskGtS:
		return s.readsOnlySigns(user, v)
	case op == ir.And:
		return u == ir.AnySet
	case op == ir.Sub || op == ir.Or:
		return u == ir.SumBytes
	case op == ir.MaxU || op == ir.MinU || op == ir.SubSatU:
		return s.Pending(user) != ir.Invalid
	}
	return false
}

// absorbsScalar reports whether the rule for the op user may have a use for the scalar v.
func (s *selector) absorbsScalar(user ir.Op, v ir.Value) bool {
	op := s.f.Op(v)
	switch user {
	case ir.Add, ir.PtrAdd: // a scaled index
		return op == ir.Shl || op == ir.Mul && s.f.IsConst(s.f.Arg(v, 1))
	case ir.Or: // a rotation
		return op == ir.Shl || op == ir.ShrU
	case ir.And, ir.Store: // BLSR, or an addition to memory
		return op == ir.Add
	case ir.Eq, ir.Ne: // TEST
		return op == ir.And
	}
	return false
}
