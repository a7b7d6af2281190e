// Package isel is the part of instruction selection that all targets share. It
// lowers the regions of legal IR to blocks, lays out the arguments, gives constants
// their homes and pointers their roots, and sends failed checks down cold paths.
// A Target supplies the instructions.
//
// Values are selected in the order of the IR, except that some are deferred to the
// instruction that uses them (see plan.go). The rule for that instruction may then
// absorb a pending operand, such as a load that becomes a memory operand, or just
// ask for its register, which selects it on the spot. So a pattern that fails to
// match costs speed, never correctness.
package isel

import (
	"fmt"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
)

// A Target emits the instructions of one architecture through a Selector.
type Target interface {
	// Select emits v, an op on numbers, pointers or memory, and returns the
	// register of its value, which may be that of another. It ignores a scalar mask.
	Select(v ir.Value) mach.Reg
	// Absorbs reports whether the rule for user, the only one, may have a use for
	// v while it is pending. Loads and conditions are deferred without asking.
	Absorbs(user, v ir.Value) bool
	// Test sets the flags by a scalar Bool, and returns the condition under which it is true.
	Test(cond ir.Value) mach.Cond
	// Store writes x, which has size bytes, to memory.
	Store(to mach.Operand, x mach.Reg, size int)
	// Shorten returns a new register with the low size bytes of the vector x.
	Shorten(x mach.Reg, size int) mach.Reg
}

// A Selector translates one function.
type Selector struct {
	IR *ir.Func
	F  *mach.Func

	// A target may set these before Run.
	HasMasks bool // it keeps vectors of Bool in the Mask class
	// SeesThrough reports whether the rule for user reads v's operands instead of v. A value whose
	// users all do so is deferred, however many they are.
	SeesThrough func(user, v ir.Value) bool

	target   Target
	maxBytes int
	maxLanes [ir.Ptr + 1]uint8 // by element
	values   []value
	regions  []region
	ints     map[int64]mach.Reg
	pooled   []mach.Reg                      // by entry of the pool
	filled   [mach.NumClasses][2][5]mach.Reg // the constants of all zeros and all ones, by size in units of minVector
	names    map[string]bool
	results  []mach.Operand
	traps    [3]mach.Operand
	keeps    int
	checks   bool
	err      error
}

var spareSelectors reuse.Pool[Selector]

// New prepares to translate f for a target whose vectors have up to maxBytes.
func New(f *ir.Func, maxBytes int) *Selector {
	s, n, heap := spareSelectors.Get(), f.NumValues(), f.Idle()
	*s = Selector{
		IR: f, maxBytes: maxBytes, values: reuse.Zeros[value](heap, n), regions: reuse.Zeroed(s.regions, f.NumRegions()),
		F: mach.NewFunc(heap, n+n/4+16, 3*f.NumRegions()+8), ints: cleared(s.ints), names: cleared(s.names),
	}
	return s
}

func cleared[K int64 | string, V mach.Reg | bool](m map[K]V) map[K]V {
	if m == nil {
		return map[K]V{}
	}
	clear(m)
	return m
}

// Discard gives the memory of s, but not that of the machine function, to a later Selector.
func (s *Selector) Discard() {
	reuse.Give(s.F.Heap, s.values)
	*s = Selector{regions: s.regions, ints: s.ints, names: s.names}
	spareSelectors.Put(s)
}

// Run returns the finished machine function, or an error if the IR is not legal.
func (s *Selector) Run(t Target) (*mach.Func, error) {
	s.target = t
	for e := range s.maxLanes {
		s.maxLanes[e] = 1
		if e := ir.Elem(e); e > ir.Bool {
			s.maxLanes[e] = uint8(s.maxBytes / e.Size())
		} else if e == ir.Bool && s.HasMasks {
			s.maxLanes[e] = 64
		}
	}
	if s.plan(); s.err == nil {
		s.declare()
		s.body(s.IR.Body, ir.None)
	}
	if s.err != nil {
		return nil, s.err
	}
	s.F.Finish()
	return s.F, nil
}

// Reject records that v is not legal, and returns a register to go on with.
func (s *Selector) Reject(v ir.Value) mach.Reg {
	if s.err == nil {
		s.err = fmt.Errorf("cannot select %v in %s: the IR is not legal for the target\n%s", s.IR.Op(v), s.IR.Name, s.IR.Explain(v))
	}
	return s.F.NewReg(mach.Scalar, 8)
}

// Class returns the class of register that holds a t.
func Class(t ir.Type) mach.Class {
	switch {
	case t.IsVector() && t.Elem == ir.Bool:
		return mach.Mask
	case t.IsVector() || t.Elem.IsFloat():
		return mach.Vector
	}
	return mach.Scalar
}

// minVector is the size of the smallest vector register.
const minVector = 16

// NewReg returns a register for a t. It is whole, however little of it t fills.
func (s *Selector) NewReg(t ir.Type) mach.Reg {
	if c := Class(t); c != mach.Vector {
		return s.F.NewReg(c, 8)
	}
	return s.F.NewReg(mach.Vector, max(t.Size(), minVector))
}

// Reg returns the register that holds v, selecting v if it is pending.
func (s *Selector) Reg(v ir.Value) mach.Reg {
	if r := s.values[v].reg; r != 0 {
		return r
	}
	return s.firstReg(v)
}

func (s *Selector) firstReg(v ir.Value) mach.Reg {
	val := &s.values[v]
	switch {
	case s.IR.IsConst(v):
		val.reg = s.constant(v)
	case val.uses > 1: // a condition that each user repeats
		return s.target.Select(v)
	default:
		s.emit(v)
	}
	return val.reg
}

// Pending returns v's op if v was deferred and is not selected yet, and else ir.Invalid.
func (s *Selector) Pending(v ir.Value) ir.Op {
	if val := &s.values[v]; val.deferred && val.reg == 0 {
		return s.IR.Op(v)
	}
	return ir.Invalid
}

// PendingTest reports whether cond is pending, and is a Bool made from other types, which sets the flags.
func (s *Selector) PendingTest(cond ir.Value) bool {
	op := s.Pending(cond)
	return op.IsCompare() || op == ir.IsNil || op == ir.Any || op == ir.AnySet || op == ir.AllSet
}

// Subject returns the type that decides the rule for in: that of what it chooses or repeats, or else of its first operand.
func (s *Selector) Subject(in *ir.Instr) ir.Type {
	if in.Op == ir.Select || in.Op == ir.Blend || in.Op == ir.Splat {
		return in.Type
	}
	return s.IR.Type(in.Args[0])
}

// OnlyUser returns the instruction that uses v, if it is the only one and in the
// same straight line, and else ir.None.
func (s *Selector) OnlyUser(v ir.Value) ir.Value {
	if val := &s.values[v]; val.uses == 1 && s.values[val.user].line == val.line {
		return val.user
	}
	return ir.None
}

// emit selects v, which is neither a region nor a jump.
func (s *Selector) emit(v ir.Value) {
	f, val := s.IR, &s.values[v]
	in := f.At(v)
	switch {
	case in.Op == ir.Check:
		s.check(in)
	case in.Op == ir.Poll:
		s.F.Poll()
	case in.Op == ir.Local:
		val.reg = s.addressOf(s.F.NewLocal(int(in.Imm), s.maxBytes))
	case in.Op == ir.Data:
		val.reg = s.addressOf(s.F.Pool.Add([]byte(f.Text(v))))
	case in.Op.IsMemory() && !f.Type(in.Args[ir.ArgMask]).IsVector() && !f.Is(in.Args[ir.ArgMask], 1):
		val.reg = s.guarded(v)
	default:
		val.reg = s.target.Select(v)
	}
	if in.Type.Elem == ir.Ptr {
		s.root(v)
	}
}
