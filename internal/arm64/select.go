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
