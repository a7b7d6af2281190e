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

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/reuse"
)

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
	home int64 // its ID if the kind has one, and else its Disp
	// Root is set on a pointer that a moving stack could invalidate. It is a
	// value with a home that stays right, and that points into the same object.
	Root Reg
	// HomeKind is not None for a constant or an argument: see At.
	HomeKind Kind
	// AddressOf says that the value is the address of its home, a PoolEntry or a Local.
	AddressOf bool
	Class     Class
	Size      uint8 // the bytes that a move must keep
}

// At returns v with a home, where it can always be found: an Immediate, a whole PoolEntry or an Arg.
// Such a value has no defining instruction and is never spilled. Outside the Scalar class, an
// Immediate is 0 or -1 in every lane.
func (v Value) At(home Operand) Value {
	v.HomeKind, v.home = home.Kind, home.Disp+int64(home.ID)
	return v
}

// Home returns the home of v, or the zero Operand.
func (v *Value) Home() Operand {
	if v.HomeKind == PoolEntry || v.HomeKind == Arg {
		return Operand{Kind: v.HomeKind, ID: int32(v.home)}
	}
	return Operand{Kind: v.HomeKind, Disp: v.home}
}

// HasHome reports whether v is a constant or an argument.
func (v *Value) HasHome() bool { return v.HomeKind != None }

// A Block is straight-line code. It ends by returning if it has no successor, by
// jumping with Args if it has one, and otherwise by going to the first if Cond holds.
type Block struct {
	Params  []Reg
	Insts   []Inst
	Args    []Reg
	Moves   []Move // what the allocator added among Insts
	Passing []Move // and after them, to agree with the successor
	Succs   []*Block
	Preds   []*Block
	Table   *Table // if set, the last instruction jumps through it to one of Succs
	Loop    *Loop  // the innermost loop around the block
	ID      int32  // the order of creation, which labels refer to
	Index   int32  // the place in Func.Blocks
	Pos     int32  // the source position of the ending
	Cond    Cond
	Cold    bool // rarely run, and emitted out of line
	Leaves  bool // within Loop's range, but on a way out of it

	placement
	polls        []poll
	succs, preds [2]*Block
}

type poll struct{ yield, pos int32 }

// A Func is a machine function. Build it with NewFunc, and call Finish at the end.
type Func struct {
	Blocks []*Block // in the order of placing
	Values []Value
	Loops  []*Loop // outer before inner
	Slots  []Slot
	Pool   Pool
	Yields []Yield // one per Poll, filled in by the allocator
	Spills []int32 // where in the frame each spill slot is, by the value that names it
	Frame  int32   // bytes of local buffers and, after allocation, spill slots
	Pos    int32   // the source position given to what is emitted next
	// WidestInFrame is the size of the widest access to the frame on the hot path of a loop.
	WidestInFrame uint8

	// Heap has the memory for whatever lasts no longer than the function, and holds no pointers.
	Heap *reuse.Heap

	current  *Block // its Insts have room to grow
	tables   []*Table
	byID     []*Block
	runs     []run
	order    []*Block
	blocks   reuse.Arena[Block]
	insts    []Inst // the memory that those of the blocks start in
	operands reuse.Stock[Operand]
	regs     reuse.Stock[Reg]
	moves    reuse.Stock[Move]
}

var spareFuncs reuse.Pool[Func]

// NewFunc returns a function with its entry block placed, and with room for about so many
// instructions and blocks. It owns heap, which may be nil.
func NewFunc(heap *reuse.Heap, insts, blocks int) *Func {
	f := spareFuncs.Get()
	*f = Func{
		Heap: heap, Values: append(reuse.Room[Value](heap, insts), Value{}),
		Blocks: reuse.Emptied(f.Blocks, blocks), byID: reuse.Emptied(f.byID, blocks), insts: reuse.Emptied(f.insts, insts),
		Loops: f.Loops[:0], Slots: f.Slots[:0], Yields: f.Yields[:0], runs: f.runs, order: f.order, blocks: f.blocks,
	}
	f.Pool.heap, f.operands.Heap, f.regs.Heap, f.moves.Heap = heap, heap, heap, heap
	f.blocks.Reset(blocks)
	f.current = f.NewBlock()
	f.current.Insts, f.Blocks = f.insts, append(f.Blocks, f.current)
	return f
}

// Discard gives f's memory to a later function. Nothing of f may be used again.
func (f *Func) Discard() {
	f.Heap.Close()
	spareFuncs.Put(f)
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

// NewLocal reserves a buffer in the frame, aligned within it for vectors of up to widest bytes.
func (f *Func) NewLocal(size, widest int) Operand {
	align := int32(1) << bits.Len(uint(min(size, widest)/2))
	f.Frame = (f.Frame + align - 1) &^ (align - 1)
	o := Operand{Kind: Local, Disp: int64(f.Frame)}
	f.Frame += int32(size+7) &^ 7
	return o
}

// NewBlock returns a block that can be a target now, and be placed later.
func (f *Func) NewBlock(params ...Reg) *Block {
	b := &f.blocks.Take(1)[0]
	*b = Block{}
	b.ID, b.Params, b.Preds = int32(len(f.byID)), f.regs.Keep(params), b.preds[:0]
	f.byID = append(f.byID, b)
	return b
}

// numLabels bounds the IDs of the blocks.
func (f *Func) numLabels() int32 { return int32(len(f.byID)) }

// Place puts b after the blocks placed so far, and directs Emit to it.
func (f *Func) Place(b *Block) {
	const minRoom = 8
	done := f.current.Insts
	f.current.Insts, b.Insts = slices.Clip(done), done[len(done):]
	if cap(b.Insts) < minRoom {
		f.insts = make([]Inst, 0, cap(f.insts)+minRoom)
		b.Insts = f.insts
	}
	b.Index, f.current = int32(len(f.Blocks)), b
	f.Blocks = append(f.Blocks, b)
}

// Current returns the block being filled.
func (f *Func) Current() *Block { return f.current }

// Emit appends an instruction to the current block. The result is valid until the next Emit.
func (f *Func) Emit(op Op, size int, args ...Operand) *Inst {
	return f.add(op, size, f.operands.Keep(args))
}

// Define is Emit for an instruction whose first operand is the register result.
func (f *Func) Define(result Reg, op Op, size int, inputs ...Operand) *Inst {
	args := f.operands.Take(1 + len(inputs))
	args[0] = Operand{Kind: Register, Reg: result}
	copy(args[1:], inputs)
	return f.add(op, size, args)
}

// Compute is Define for an instruction whose inputs are all registers, as those of most are.
func (f *Func) Compute(result Reg, op Op, size int, inputs ...Reg) {
	args := f.operands.Take(1 + len(inputs))
	args[0] = Operand{Kind: Register, Reg: result}
	for i, r := range inputs {
		args[1+i] = Operand{Kind: Register, Reg: r}
	}
	f.add(op, size, args)
}

func (f *Func) add(op Op, size int, args []Operand) *Inst {
	b := f.current
	b.Insts = append(b.Insts, Inst{Op: op, Size: uint8(size), Pos: f.Pos, Args: args})
	return &b.Insts[len(b.Insts)-1]
}

// NewInst returns an instruction that is in no block.
func (f *Func) NewInst(op Op, size int, args ...Operand) Inst {
	return Inst{Op: op, Size: uint8(size), Pos: f.Pos, Args: f.operands.Keep(args)}
}

// Jump ends the current block with a jump. No argument may be larger than its parameter.
func (f *Func) Jump(to *Block, args ...Reg) {
	f.Current().Args = f.regs.Keep(args)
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
	b := f.Current()
	b.polls = append(b.polls, poll{int32(len(f.Yields)), f.Pos})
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
