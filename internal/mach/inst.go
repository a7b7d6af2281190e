package mach

// An Op is one of the pseudo-instructions below or, from FirstOp on, a row of a
// target's form table.
type Op uint16

// The pseudo-instructions, which every target expands for itself.
const (
	Invalid Op = iota
	Poll       // the index of a Yield
	Label      // a label, aligned to Size bytes if that is not zero
	Jump       // a label
	Branch     // a label, taken if Cond holds
	Return
	FirstOp
)

// A Cond is a test of the flags in the target's own numbering, in which the low
// bit must negate.
type Cond uint8

// Not returns the opposite test.
func (c Cond) Not() Cond { return c ^ 1 }

// An Inst is an instruction. Results come first among its operands.
type Inst struct {
	Args []Operand
	Pos  int32
	Op   Op
	Size uint8 // the width of the operation in bytes
	Cond Cond
}

// A PReg is a physical register: a class and a number below 32.
type PReg uint8

// NoPReg is no register, and NumPRegs bounds the others.
const (
	NoPReg   PReg = 0xff
	NumPRegs      = int(NumClasses) * 32
)

// Phys returns register n of class c.
func Phys(c Class, n int) PReg { return PReg(c)<<5 | PReg(n) }

// Class returns the class of r.
func (r PReg) Class() Class { return Class(r >> 5) }

// Num returns the number of r within its class.
func (r PReg) Num() int { return int(r & 31) }

// A Kind says what an operand is.
type Kind uint8

// The kinds of operand. Those from Address on are in memory.
const (
	None      Kind = iota
	Register       // Reg
	Immediate      // Disp
	Target         // the label ID
	Address        // Reg + Index*Scale + Disp; Index may be a vector
	Local          // Index*Scale + Disp in the frame
	Spill          // Disp in the frame
	PoolEntry      // Disp in the constant ID
	Arg            // the argument slot ID
)

// An Operand is an input or an output of an instruction.
//
// The allocator fills in At and IndexAt. Where it reads a value from memory
// instead, it changes the kind and leaves Reg to say which value is meant.
type Operand struct {
	Disp        int64
	Reg, Index  Reg
	ID          int32
	Kind        Kind
	Scale       uint8 // a target may give it more meanings
	At, IndexAt PReg
}

// R returns a register operand.
func R(r Reg) Operand { return Operand{Kind: Register, Reg: r} }

// P returns an operand for a physical register.
func P(r PReg) Operand { return Operand{Kind: Register, At: r} }

// Imm returns an immediate operand.
func Imm(n int64) Operand { return Operand{Kind: Immediate, Disp: n} }

// LabelOf returns an operand for a label.
func LabelOf(id int32) Operand { return Operand{Kind: Target, ID: id} }

// Mem returns the operand at base + disp.
func Mem(base Reg, disp int64) Operand { return Operand{Kind: Address, Reg: base, Disp: disp} }

// Indexed returns o with index*scale added to its address.
func (o Operand) Indexed(index Reg, scale int) Operand {
	o.Index, o.Scale = index, uint8(scale)
	return o
}

// InMemory reports whether o is a memory operand.
func (o *Operand) InMemory() bool { return o.Kind >= Address }
