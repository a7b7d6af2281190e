package mach

// A Role says what an instruction does with an operand. Zero is a plain read.
type Role uint16

// The parts of a role.
const (
	Def    Role = 1 << iota // written, after all inputs have been read
	Early                   // a Def that shares a register with no other operand; unread, it is a temporary
	Tied                    // a Def in the register of the next operand, which is an input
	OrMem                   // an input that may be in memory
	Pinned                  // in one register: see In
)

// In returns the role of an operand that must be in register r.
func In(r PReg) Role { return Pinned | Role(r)<<8 }

// Fixed returns the register that the role demands, or NoPReg.
func (r Role) Fixed() PReg {
	if r&Pinned == 0 {
		return NoPReg
	}
	return PReg(r >> 8)
}

// MaxOperands bounds the operands of an instruction.
const MaxOperands = 6

// An Alt is another way to write an instruction: operand i of Op is the
// original's operand From[i].
type Alt struct {
	Op     Op
	From   [MaxOperands]uint8
	Negate bool // the condition is reversed too
}

// Reorder puts the operands of an instruction in the order of alt.
func (alt *Alt) Reorder(args []Operand) {
	for i := range args {
		// What belongs here may have been swapped away already.
		from := alt.From[i]
		for int(from) < i {
			from = alt.From[from]
		}
		if int(from) != i {
			args[i], args[from] = args[from], args[i]
		}
	}
}

// A Shape is what the allocator knows about an op. Make it with NewShape.
type Shape struct {
	Roles []Role
	Alts  []Alt // their ops have the same roles
	Any   Role  // the union of the roles
	// A bit for each operand that is a Def, for each that is not, and for each of those that may be in any register.
	Results, Inputs, Unpinned uint8
	// The operands that a result overwrites and that may be in memory, if Any says that there are such.
	Overwritten, Foldable uint8
}

// NewShape returns the shape of an op with those roles.
func NewShape(roles []Role, alts ...Alt) Shape {
	s := Shape{Roles: roles, Alts: alts}
	for i, role := range roles {
		switch bit := uint8(1) << i; {
		case role&Def != 0:
			s.Results |= bit
		case role&Pinned != 0:
			s.Inputs |= bit
		default:
			s.Inputs, s.Unpinned = s.Inputs|bit, s.Unpinned|bit
		}
		if s.Any |= role; role&Tied != 0 {
			s.Overwritten = uint8(i + 1)
		} else if role&OrMem != 0 {
			s.Foldable = uint8(i)
		}
	}
	return s
}

// A Feature is a field of package golang.org/x/sys/cpu, and its value on this machine.
type Feature struct {
	Name string
	Here bool
}

// A Machine describes a target to the allocator.
type Machine struct {
	Regs   [NumClasses]uint32 // a bit per usable register; low ones are used first
	Width  [NumClasses]uint8  // the bytes in a register
	Shapes []Shape            // by Op, from FirstOp on
	// Folds reports whether operand i of op, an OrMem one, can read v from its
	// home or spill slot when the operation is size bytes wide.
	Folds func(op Op, size uint8, i int, v *Value) bool
}

// Roles returns the roles of the operands of in. It is nil for a pseudo-instruction.
func (m *Machine) Roles(in *Inst) []Role { return m.Shapes[in.Op].Roles }

// Limit returns m with only the first n registers of each class.
func (m Machine) Limit(n int) *Machine {
	for c, regs := range m.Regs {
		rest := regs
		for range n {
			rest &= rest - 1
		}
		m.Regs[c] = regs &^ rest
	}
	return &m
}
