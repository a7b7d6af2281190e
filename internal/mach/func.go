// Package mach holds machine functions: the form that code takes between
// instruction selection and encoding, on every target.
//
// A function is a list of blocks over SSA virtual registers, with block
// parameters in place of phis. Its source is structured, which gives three rules
// that keep every later step a linear walk:
//
//   - Blocks are placed so that every edge goes forward, except to a loop's header.
//   - The blocks of a loop are contiguous, and are entered through the header.
//   - Each target of a branch or a table has no other predecessor and no parameters,
//     so there is always a place for the moves that an edge needs.
//
// The condition flags are not modelled. Their reader follows their writer
// directly, and the moves that come between the two leave them alone.
package mach

// A Class is a kind of register.
type Class uint8

// The register classes.
const (
	Scalar Class = iota // integers and pointers
	Vector              // vectors and floats
	Mask                // one bit per lane
	NumClasses
)

// A Reg is a virtual register, an index into Func.Values. Zero is none.
type Reg int32

// A Value describes a virtual register.
type Value struct {
	// Home is where a constant or an argument can always be found: an Immediate,
	// a Pool entry or an Arg slot. Such a value has no defining instruction and is
	// never spilled. Outside the Scalar class, an Immediate is 0 or -1 in every lane.
	Home Operand
	// Root is set on a pointer that a moving stack could invalidate. It is a
	// value with a home that stays right, and that points into the same object.
	Root Reg
	// AddressOf says that the value is the address of Home, a Pool entry or a Local.
	AddressOf bool
	Class     Class
	Size      uint8 // the bytes that a move must keep
}

// HasHome reports whether v is a constant or an argument.
func (v *Value) HasHome() bool { return v.Home.Kind != None }

// A Block is straight-line code. It ends by returning if it has no successor, by
// jumping with Args if it has one, and otherwise by going to the first if Cond holds.
type Block struct {
	Params []Reg
	Insts  []Inst
	Args   []Reg
	Moves  []Inst // what the allocator added after Insts, to pass Args
	Succs  []*Block
	Preds  []*Block
	Table  *Table // if set, the last instruction jumps through it to one of Succs
	Loop   *Loop  // the innermost loop around the block
	ID     int32  // the order of creation, which labels refer to
	Index  int32  // the place in Func.Blocks
	Pos    int32  // the source position of the ending
	Cond   Cond
	Cold   bool // rarely run, and emitted out of line
	Leaves bool // within Loop's range, but on a way out of it

	succs, preds [2]*Block
}

// A Yield is what the cold path of a Poll does around the call to the runtime.
type Yield struct {
	Save     []Inst    // registers to spill slots
	Pointers []Operand // spill slots to hold as offsets from their roots meanwhile
	Restore  []Inst
}

// A Func is a machine function. Build it with NewFunc, and call Finish at the end.
type Func struct {
	Blocks []*Block // in the order of placing
	Values []Value
	Loops  []*Loop // outer before inner
	Slots  []Slot
	Pool   Pool
	Yields []Yield // one per Poll, filled in by the allocator
	Frame  int32   // bytes of local buffers and, after allocation, spill slots
	Pos    int32   // the source position given to what is emitted next

	tables   []*Table
	byID     []*Block
	blocks   []Block
	insts    []Inst
	operands []Operand
	regs     []Reg
}

// NewFunc returns a function with its entry block placed, and with room for about
// size instructions.
func NewFunc(size int) *Func {
	f := &Func{
		Values:   make([]Value, 1, size+16),
		insts:    make([]Inst, 0, size+16),
		operands: make([]Operand, 0, 3*size+16),
	}
	f.Place(f.NewBlock())
	return f
}

// NewReg returns a new virtual register.
func (f *Func) NewReg(c Class, size int) Reg {
	return f.NewValue(Value{Class: c, Size: uint8(size)})
}

// NewValue returns a new virtual register described by v.
func (f *Func) NewValue(v Value) Reg {
	f.Values = append(f.Values, v)
	return Reg(len(f.Values) - 1)
}

// NewLocal reserves a buffer in the frame.
func (f *Func) NewLocal(size int) Operand {
	if size >= 16 { // a scaled offset can then reach a vector
		f.Frame = (f.Frame + 15) &^ 15
	}
	o := Operand{Kind: Local, Disp: int64(f.Frame)}
	f.Frame += int32(size+7) &^ 7
	return o
}

// NewBlock returns a block that can be a target now, and be placed later.
func (f *Func) NewBlock(params ...Reg) *Block {
	b := &carve(&f.blocks, 1)[0]
	b.ID, b.Params, b.Preds = int32(len(f.byID)), f.keep(params), b.preds[:0]
	f.byID = append(f.byID, b)
	return b
}

// BlockByID returns the block that a label names.
func (f *Func) BlockByID(id int32) *Block { return f.byID[id] }

// NumLabels bounds the IDs of the blocks.
func (f *Func) NumLabels() int32 { return int32(len(f.byID)) }

// Place puts b after the blocks placed so far, and directs Emit to it.
func (f *Func) Place(b *Block) {
	b.Index = int32(len(f.Blocks))
	f.Blocks = append(f.Blocks, b)
}

// Current returns the block being filled.
func (f *Func) Current() *Block { return f.Blocks[len(f.Blocks)-1] }

// Emit appends an instruction to the current block. The result is valid until the next Emit.
func (f *Func) Emit(op Op, size int, args ...Operand) *Inst {
	b := f.Current()
	f.insts = append(f.insts, f.NewInst(op, size, args...))
	end := len(f.insts)
	b.Insts = f.insts[end-len(b.Insts)-1 : end : end]
	return &f.insts[end-1]
}

// NewInst returns an instruction that is in no block.
func (f *Func) NewInst(op Op, size int, args ...Operand) Inst {
	kept := carve(&f.operands, len(args))
	copy(kept, args)
	return Inst{Op: op, Size: uint8(size), Pos: f.Pos, Args: kept}
}

// Jump ends the current block with a jump. No argument may be larger than its parameter.
func (f *Func) Jump(to *Block, args ...Reg) {
	f.Current().Args = f.keep(args)
	f.link(to)
}

// Branch ends the current block with a test of the flags.
func (f *Func) Branch(c Cond, yes, no *Block) {
	f.Current().Cond = c
	f.link(yes)
	f.link(no)
}

// Poll emits a point at which the function lets the Go runtime in. It changes the flags.
func (f *Func) Poll() {
	f.Emit(Poll, 0, Imm(int64(len(f.Yields))))
	f.Yields = append(f.Yields, Yield{})
}

// Finish finds the loops and lays out the argument slots.
func (f *Func) Finish() {
	f.findLoops()
	f.placeSlots()
}

func (f *Func) link(to *Block) {
	b := f.Current()
	b.Pos = f.Pos
	b.Succs = append(b.succs[:len(b.Succs)], to)
	to.Preds = append(to.Preds, b)
}

func (f *Func) keep(regs []Reg) []Reg {
	kept := carve(&f.regs, len(regs))
	copy(kept, regs)
	return kept
}

// carve takes n zeroed elements from an arena, which it replaces when full so
// that earlier elements never move.
func carve[T Block | Operand | Reg](arena *[]T, n int) []T {
	if cap(*arena)-len(*arena) < n {
		*arena = make([]T, 0, max(n, 16, min(2*cap(*arena), 1024)))
	}
	start := len(*arena)
	*arena = (*arena)[:start+n]
	return (*arena)[start : start+n : start+n]
}
