package regalloc

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/mach"
)

// An instruction whose inputs are all in registers, and whose results may go anywhere, takes a short path.
// For any other the spelling is chosen first, and then the operands are placed, the most constrained first.

// reads lists the values that the current instruction reads.
type reads struct {
	values [maxReads]mach.Reg
	n      int
	absent int    // how many of them were in no register
	last   uint16 // a bit for each that the block does not read again
}

// maxReads has room for a base and an index in each operand, and is a power of two to spare a bounds check.
const maxReads = 16

// count returns how many operands read v.
func (r *reads) count(v mach.Reg) (n int) {
	for _, u := range r.values[:r.n] {
		if u == v {
			n++
		}
	}
	return n
}

// allocateInst gives registers to the operands of in, and emits the moves that
// must come before it.
func (a *allocator) allocateInst(in *mach.Inst) {
	shape, values := &a.m.Shapes[in.Op], a.values
	a.passReads(in.Args, shape)
	if a.reads.absent > 0 || shape.Any&constrained != 0 {
		a.arrange(in, shape)
	}
	for set := a.reads.last; set != 0; set &= set - 1 {
		if s := &values[a.reads.values[bits.TrailingZeros16(set)%maxReads]]; s.at != mach.NoPReg && a.isDone(s) {
			a.holds[s.at] = 0
			a.used.remove(s.at)
			s.at = mach.NoPReg
		}
	}
	for set := shape.Results; set != 0; set &= set - 1 {
		i := bits.TrailingZeros8(set)
		o := &in.Args[i]
		s := &values[o.Reg]
		if shape.Roles[i]&constrained == 0 {
			if o.At = a.freeReg(s); o.At == mach.NoPReg {
				o.At = a.vacate(s.class)
			}
			if set&(set-1) != 0 {
				a.locked.add(o.At)
			}
		}
		if a.isLive(s) {
			a.bind(o.Reg, o.At, true)
			a.notePointer(o.Reg)
		}
	}
	a.locked = regSet{}
}

// passReads moves the walk over the inputs of an instruction, and tells them where their values are now.
func (a *allocator) passReads(args []mach.Operand, shape *mach.Shape) {
	r := &a.reads
	r.n, r.absent, r.last = 0, 0, 0
	read := func(v mach.Reg) mach.PReg {
		s, n := &a.values[v], uint(r.n)%maxReads
		a.pass(s)
		if r.values[n], r.n = v, int(n)+1; s.next.pos > a.end {
			r.last |= 1 << n
		}
		if s.at == mach.NoPReg {
			r.absent++
		}
		return s.at
	}
	for set := shape.Inputs; set != 0; set &= set - 1 {
		o := &args[bits.TrailingZeros8(set)]
		if o.Reg != 0 {
			o.At = read(o.Reg)
		}
		if o.Index != 0 {
			o.IndexAt = read(o.Index)
		}
	}
}

// arrange places the inputs of in, and those results that cannot go just anywhere, which it leaves locked.
func (a *allocator) arrange(in *mach.Inst, shape *mach.Shape) {
	if len(shape.Alts) > 0 {
		a.chooseAlt(in, shape)
	}
	var results regSet
	if shape.Any&mach.Pinned != 0 {
		results = a.placeFixed(in, shape.Roles)
	}
	a.placeInputs(in, shape)
	// Placed while the inputs are still locked, these overlap none of them.
	for set := shape.Results; set != 0 && shape.Any&constrained != 0; set &= set - 1 {
		i := bits.TrailingZeros8(set)
		o, role := &in.Args[i], shape.Roles[i]
		if role&mach.Tied != 0 {
			o.At = a.placeTied(in, shape.Roles, i)
		} else if role&(mach.Early|mach.Pinned) == mach.Early {
			o.At = a.takeReg(&a.values[o.Reg])
		} else {
			continue
		}
		a.locked.add(o.At)
		results.add(o.At)
	}
	a.locked = results
}

func (a *allocator) notePointer(v mach.Reg) {
	if a.f.Values[v].Root != 0 {
		a.pointers = append(a.pointers, v)
	}
}

// chooseAlt rewrites in to its spelling that needs the fewest moves.
func (a *allocator) chooseAlt(in *mach.Inst, shape *mach.Shape) {
	var best *mach.Alt
	inMemory := shape.Any&mach.OrMem != 0 && in.Args[shape.Foldable].InMemory()
	least := a.cost(in, shape, in.Op, shape.Overwritten, shape.Foldable)
	for i := 0; i < len(shape.Alts) && least > 0; i++ {
		alt := &shape.Alts[i]
		if inMemory && alt.From[shape.Foldable] != shape.Foldable {
			continue
		}
		if c := a.cost(in, shape, alt.Op, alt.From[shape.Overwritten], alt.From[shape.Foldable]); c < least {
			best, least = alt, c
		}
	}
	if best == nil {
		return
	}
	best.Reorder(in.Args)
	if in.Op = best.Op; best.Negate {
		in.Cond = in.Cond.Not()
	}
}

// cost weighs the moves that in would need if written as op, with two of its operands in the special places.
func (a *allocator) cost(in *mach.Inst, shape *mach.Shape, op mach.Op, overwritten, foldable uint8) int {
	const missedHint, move = 1, 2 // a missed hint is perhaps a move later
	cost := move * a.reads.absent
	if o := &in.Args[foldable]; o.At == mach.NoPReg && a.canFold(in, shape, op, o) {
		cost -= move
	}
	if o := &in.Args[overwritten]; shape.Any&mach.Tied != 0 && o.At != mach.NoPReg {
		if !a.isDone(&a.values[o.Reg]) {
			cost += move
		} else if r := a.hint(&a.values[in.Args[shape.Overwritten-1].Reg]); r != mach.NoPReg && r != o.At {
			cost += missedHint
		}
	}
	return cost
}

func isTiedInput(roles []mach.Role, i int) bool { return i > 0 && roles[i-1]&mach.Tied != 0 }

func hasMemory(in *mach.Inst) bool {
	for i := range in.Args {
		if in.Args[i].InMemory() {
			return true
		}
	}
	return false
}

// canFold reports whether o is in no register, and op can read it from memory.
func (a *allocator) canFold(in *mach.Inst, shape *mach.Shape, op mach.Op, o *mach.Operand) bool {
	if o.Kind != mach.Register || a.values[o.Reg].at != mach.NoPReg || shape.Any&mach.OrMem == 0 {
		return false
	}
	v := &a.f.Values[o.Reg]
	return v.HomeKind != mach.Immediate && !v.AddressOf && a.m.Folds(op, in.Size, int(shape.Foldable), v)
}

// placeInputs locks the inputs that are in registers, and loads or folds the
// others. Tied inputs that are in memory are left to placeTied.
func (a *allocator) placeInputs(in *mach.Inst, shape *mach.Shape) {
	if shape.Any&mach.Pinned != 0 {
		a.findInputs(in, shape)
	}
	for set := shape.Unpinned; set != 0; set &= set - 1 {
		o := &in.Args[bits.TrailingZeros8(set)]
		if o.Reg != 0 {
			a.locked.add(o.At)
		}
		if o.Index != 0 {
			a.locked.add(o.IndexAt)
		}
	}
	if a.reads.absent == 0 && shape.Any&mach.Pinned == 0 {
		return
	}
	for set := shape.Unpinned; set != 0; set &= set - 1 {
		i := bits.TrailingZeros8(set)
		o := &in.Args[i]
		if o.Reg != 0 && o.At == mach.NoPReg && !isTiedInput(shape.Roles, i) {
			if shape.Roles[i]&mach.OrMem != 0 && a.canFold(in, shape, in.Op, o) && a.reads.count(o.Reg) == 1 {
				a.fold(o)
			} else {
				o.At = a.load(o.Reg)
			}
		}
		if o.Index != 0 && o.IndexAt == mach.NoPReg {
			o.IndexAt = a.load(o.Index)
		}
	}
}

// findInputs tells the inputs again where their values are, since placeFixed may have moved them.
func (a *allocator) findInputs(in *mach.Inst, shape *mach.Shape) {
	for set := shape.Unpinned; set != 0; set &= set - 1 {
		o := &in.Args[bits.TrailingZeros8(set)]
		if o.Reg != 0 {
			o.At = a.values[o.Reg].at
		}
		if o.Index != 0 {
			o.IndexAt = a.values[o.Index].at
		}
	}
}

// fold makes o read its value from memory.
func (a *allocator) fold(o *mach.Operand) {
	if v := o.Reg; a.inMemory(v) == mach.AtHome {
		*o = a.f.Operand(v, mach.AtHome)
	} else {
		*o = mach.Operand{Kind: mach.Spill, Reg: v, ID: int32(a.values[v].slot)}
		a.folded = append(a.folded, o)
		a.countReload(v)
	}
}

// load brings v into a register, and locks it there.
func (a *allocator) load(v mach.Reg) mach.PReg {
	r := a.values[v].at
	if r == mach.NoPReg {
		r = a.takeReg(&a.values[v])
		a.move(v, r.Place(), a.inMemory(v))
		a.bind(v, r, false)
	}
	a.locked.add(r)
	return r
}
