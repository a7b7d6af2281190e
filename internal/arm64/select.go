package arm64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
)

var spareSelectors reuse.Pool[selector]

func selectInstructions(f *ir.Func) (*mach.Func, error) {
	s := spareSelectors.Get()
	defer spareSelectors.Put(s)
	*s = selector{
		Selector: isel.New(f, vectorBytes), f: f, uses: f.Uses(), streams: countStreams(f),
		origins: reuse.Emptied(s.origins, 2*f.NumValues()), loaded: map[recordsKey]fields{},
	}
	defer s.Discard()
	m, err := s.Run(s)
	if err != nil {
		return nil, err
	}
	s.unpackByZipping()
	m.Prune(&neon)
	for _, b := range m.Blocks {
		pairAccesses(m, b)
	}
	return m, nil
}

// A selector chooses instructions. In a register, the bits above a narrow integer or a short vector
// are undefined, and a Bool is the whole register: 0 or 1.
//
// It selects each value as it comes, and remembers how each register was made. A rule combines
// instructions by looking at how its operands were made and using their inputs instead; what that
// leaves unused is pruned at the end. So patterns reach through bitcasts, and through values that
// have several users.
type selector struct {
	*isel.Selector
	f       *ir.Func
	uses    []int32
	streams map[stream]int

	origins []origin // by register

	loaded   map[recordsKey]fields // since the last store
	storing  recordsKey
	stored   fields
	nextBank int

	bitCounts mach.Reg // points to a table, once that is needed
}

// An operand is short for what nearly every rule takes and gives.
type operand = mach.Operand

// A recipe is an instruction without its result.
type recipe struct {
	op      mach.Op
	size    int
	cond    mach.Cond
	x, y, z operand
}

// An origin is what made a register, and where.
type origin struct {
	inputs []operand
	stretch
	op   mach.Op
	size uint8
	cond mach.Cond
	// The pure instructions whose first input is a register make a list, the latest first.
	firstReader, nextReader mach.Reg
}

// A stretch is a part of a block with no poll in it. Addresses that have no root last no longer.
type stretch struct {
	block *mach.Block
	polls int
}

func (s *selector) here() stretch { return stretch{s.F.Current(), len(s.F.Yields)} }

// A node is the instruction being selected.
type node struct {
	*ir.Instr
	v       ir.Value
	x, y, z ir.Value
	op      mach.Op // from the rule
	size    int     // of a scalar operation, or of a lane of x
}

// Select implements isel.Target.
func (s *selector) Select(v ir.Value) mach.Reg {
	in := s.f.At(v)
	n := node{Instr: in, v: v, x: in.Args[0], y: in.Args[1], z: in.Args[2]}
	t := s.Subject(in)
	r := scalarRules[in.Op]
	if n.size = max(t.Size(), 4); t.IsVector() {
		r, n.size = vectorRules[in.Op], t.Elem.Size()
	}
	if n.op = r.op; r.emit == nil || n.op != 0 && int(forms[n.op].sizes)&n.size == 0 {
		return s.Reject(v)
	}
	return r.emit(s, n).Reg
}

// def emits an instruction with one result and no condition, and returns the result.
func (s *selector) def(op mach.Op, size int, inputs ...operand) operand {
	return s.defIf(0, op, size, inputs...)
}

// defIf is def with a condition or a variant. A pure instruction is emitted once in a stretch.
func (s *selector) defIf(cond mach.Cond, op mach.Op, size int, inputs ...operand) operand {
	f, here := &forms[op], s.here()
	var first mach.Reg
	if len(inputs) > 0 {
		first = inputs[0].Reg
	}
	latest := s.originOf(first).firstReader
	for r, n := latest, 0; r != 0 && s.origins[r].stretch == here && n < maxReaders; r, n = s.origins[r].nextReader, n+1 {
		if o := &s.origins[r]; o.op == op && int(o.size) == size && o.cond == cond && slices.Equal(o.inputs, inputs) {
			return mach.R(r)
		}
	}
	result := s.newReg(f.args[0].kind)
	in := s.F.Define(result.Reg, op, size, inputs...)
	in.Cond = cond
	*s.originOf(result.Reg) = origin{inputs: in.Args[1:], stretch: here, op: op, size: in.Size, cond: cond, nextReader: latest}
	if !f.accessesMemory() && !f.readsFlags() {
		s.origins[first].firstReader = result.Reg
	}
	return result
}

// maxReaders is how many readers of a register are searched, which keeps selection linear.
const maxReaders = 64

func (s *selector) originOf(r mach.Reg) *origin {
	for int(r) >= len(s.origins) {
		s.origins = append(s.origins, origin{})
	}
	return &s.origins[r]
}

func (s *selector) newReg(k kind) operand {
	if k.isVector() {
		return mach.R(s.F.NewReg(mach.Vector, vectorBytes))
	}
	return mach.R(s.F.NewReg(mach.Scalar, 8))
}

// reg returns v as a register operand.
func (s *selector) reg(v ir.Value) operand { return mach.R(s.Reg(v)) }

// made returns what made x. Its op is Invalid if nothing here did.
func (s *selector) made(x operand) recipe {
	var inputs [3]operand
	o := s.originOf(x.Reg)
	copy(inputs[:], o.inputs)
	return recipe{o.op, int(o.size), o.cond, inputs[0], inputs[1], inputs[2]}
}

// near is made for a register of this stretch. Absorbing any other could take its work into a loop.
func (s *selector) near(x operand) recipe {
	if s.originOf(x.Reg).stretch == s.here() {
		return s.made(x)
	}
	return recipe{}
}

// sole is near for a value that has no other user, so that absorbing it saves an instruction.
func (s *selector) sole(v ir.Value) recipe {
	if s.uses[v] > 1 {
		return recipe{}
	}
	return s.near(s.reg(v))
}

func (r recipe) is(op mach.Op, size int) bool { return r.op == op && r.size == size }

func (s *selector) unary(n node) operand  { return s.def(n.op, n.size, s.reg(n.x)) }
func (s *selector) binary(n node) operand { return s.def(n.op, n.size, s.reg(n.x), s.reg(n.y)) }

// same is the rule of an op that changes no bit that is defined.
func (s *selector) same(n node) operand { return s.reg(n.x) }

func (s *selector) reject(n node) operand { return mach.R(s.Reject(n.v)) }

// splatOf returns the register of a constant with x in every lane of that size.
func (s *selector) splatOf(size int, x ir.Bits) operand {
	return mach.R(s.Vector(ir.Int(8*size), vectorBytes, x))
}

// Shorten implements isel.Target. No register is larger than any other.
func (s *selector) Shorten(x mach.Reg, _ int) mach.Reg { return x }

// Absorbs implements isel.Target. Rules look back, so nothing need wait for them.
func (s *selector) Absorbs(_, _ ir.Value) bool { return false }

// A rule selects an op.
type rule struct {
	emit func(*selector, node) operand
	op   mach.Op // if any, it also limits the sizes
}

// The rules, by op. An op on vectors is one whose first operand is a vector, but for Splat.
var scalarRules, vectorRules [256]rule

// The tables are filled in here because the rules, through Select, refer to them.
func init() {
	type s = selector
	unary := func(op mach.Op) rule { return rule{(*s).unary, op} }
	binary := func(op mach.Op) rule { return rule{(*s).binary, op} }
	truth := rule{emit: (*s).truth}
	scalarRules = [256]rule{
		ir.Add: {(*s).add, ADD}, ir.Sub: {(*s).sub, SUB}, ir.Mul: binary(MUL), ir.MulHiS: binary(SMULH), ir.MulHiU: binary(UMULH),
		ir.DivS: binary(SDIV), ir.DivU: binary(UDIV), ir.RemS: {(*s).remainder, SDIV}, ir.RemU: {(*s).remainder, UDIV},
		ir.And: {(*s).logic, AND}, ir.Or: {(*s).logic, ORR}, ir.Xor: {(*s).logic, EOR}, ir.AndNot: {(*s).logic, BIC},
		ir.Shl: {(*s).shift, LSL}, ir.ShrS: {(*s).shift, ASR}, ir.ShrU: {(*s).shift, LSR},
		ir.PopCount: {emit: (*s).popCount}, ir.LeadingZeros: unary(CLZ), ir.TrailingZeros: {(*s).trailingZeros, RBIT}, ir.ByteSwap: {emit: (*s).byteSwap},

		ir.FAdd: binary(FADD), ir.FSub: binary(FSUB), ir.FMul: binary(FMUL), ir.FDiv: binary(FDIV), ir.FMA: {(*s).fused, FMADD},
		ir.FNeg: unary(FNEG), ir.FAbs: unary(FABS), ir.FSqrt: unary(FSQRT), ir.FMin: binary(FMIN), ir.FMax: binary(FMAX),
		ir.FLesser: {(*s).lesser, FMIN}, ir.FGreater: {(*s).lesser, FMAX},
		ir.Floor: unary(FRINTM), ir.Ceil: unary(FRINTP), ir.Trunc: unary(FRINTZ), ir.RoundEven: unary(FRINTN),

		ir.Eq: truth, ir.Ne: truth, ir.LtS: truth, ir.LeS: truth, ir.LtU: truth, ir.LeU: truth,
		ir.FEq: truth, ir.FNe: truth, ir.FLt: truth, ir.FLe: truth, ir.IsNil: truth, ir.Select: {emit: (*s).choose},

		ir.ZExt: {emit: (*s).zeroExtend}, ir.SExt: {emit: (*s).signExtend}, ir.Narrow: {emit: (*s).same},
		ir.IToF: {emit: (*s).toFloat}, ir.UToF: {emit: (*s).toFloat}, ir.FToI: {emit: (*s).toInt}, ir.FConv: {emit: (*s).resizeFloat},
		ir.Bitcast: {emit: (*s).bitcast},

		ir.PtrAdd: {(*s).add, ADD}, ir.PtrDiff: binary(SUB), ir.Load: {emit: (*s).load}, ir.Store: {emit: (*s).store},
	}
	vectorRules = [256]rule{
		ir.Add: {(*s).addLanes, VADD}, ir.Sub: {(*s).subLanes, VSUB}, ir.Mul: {(*s).mulLanes, VMUL},
		ir.MulHiS: {(*s).mulHigh, VMULL}, ir.MulHiU: {(*s).mulHigh, VMULL}, ir.MulWideS: {emit: (*s).mulWide}, ir.MulWideU: {emit: (*s).mulWide},
		ir.And: binary(VAND), ir.Or: {(*s).orLanes, VORR}, ir.Xor: {(*s).xorLanes, VEOR}, ir.AndNot: binary(VBIC),
		ir.Shl: {(*s).shiftLanes, VSHL}, ir.ShrS: {(*s).shiftLanes, VSSHR}, ir.ShrU: {(*s).shiftLanes, VUSHR},
		ir.ShiftS: binary(VSSHL), ir.ShiftU: binary(VUSHL),
		ir.MinS: binary(VSMIN), ir.MinU: binary(VUMIN), ir.MaxS: binary(VSMAX), ir.MaxU: binary(VUMAX), ir.Abs: {(*s).absLanes, VABS},
		ir.AddSatS: binary(VSQADD), ir.AddSatU: binary(VUQADD), ir.SubSatS: binary(VSQSUB), ir.SubSatU: binary(VUQSUB), ir.AvgU: binary(VURHADD),
		ir.PopCount: {emit: (*s).popCountLanes}, ir.LeadingZeros: unary(VCLZ), ir.TrailingZeros: {(*s).trailingZerosLanes, VCLZ},
		ir.MulAddPairs: {emit: (*s).mulAddPairs}, ir.SumBytes: {emit: (*s).sumBytes},

		ir.FAdd: binary(VFADD), ir.FSub: binary(VFSUB), ir.FMul: {(*s).mulFloats, VFMUL}, ir.FDiv: binary(VFDIV), ir.FMA: {(*s).fusedLanes, VFMLA},
		ir.FNeg: unary(VFNEG), ir.FAbs: unary(VFABS), ir.FSqrt: unary(VFSQRT), ir.FMin: binary(VFMIN), ir.FMax: binary(VFMAX),
		ir.FLesser: {(*s).lesser, VFMIN}, ir.FGreater: {(*s).lesser, VFMAX},
		ir.Floor: unary(VFRINTM), ir.Ceil: unary(VFRINTP), ir.Trunc: unary(VFRINTZ), ir.RoundEven: unary(VFRINTN),

		ir.MaskEq: binary(VCMEQ), ir.MaskGtS: binary(VCMGT), ir.MaskGtU: binary(VCMHI), ir.MaskF: {emit: (*s).maskFloat}, ir.Blend: {emit: (*s).blend},
		ir.AnySet: truth, ir.AllSet: truth, ir.SignBits: {emit: (*s).signBits},

		ir.ZExt: {emit: (*s).extendLanes}, ir.SExt: {emit: (*s).extendLanes}, ir.PackSatS: {emit: (*s).pack}, ir.PackSatU: {emit: (*s).pack},
		ir.IToF: {(*s).toFloatLanes, VSCVTF}, ir.UToF: {(*s).toFloatLanes, VUCVTF}, ir.FToI: {emit: (*s).toIntLanes}, ir.FConv: {emit: (*s).resizeFloats},
		ir.Bitcast: {emit: (*s).bitcast},

		ir.Splat: {emit: (*s).splat}, ir.Extract: {emit: (*s).extract}, ir.Insert: {emit: (*s).insert},
		ir.Shuffle: {emit: (*s).shuffle}, ir.Lookup: {emit: (*s).lookUp},
	}
}
