package arm64

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// frameStart is the offset from SP of the function's own bytes. Below it are the link register and,
// in a trampoline, the address to resume at.
const frameStart = 16

// An expander replaces moves and polls with real instructions, and gives operands that are out of
// reach the instructions that reach them. It implements mach.Expander.
type expander struct {
	mach.Cursor
	*mach.Listing

	// The vector constants are gathered in one entry of the pool, which regConsts points to.
	consts  []byte
	offsets map[int32]int64
}

// noEntry stands for the entry of the vector constants until all of them are known.
const noEntry = -1

func expand(f *mach.Func, out *mach.Listing) []mach.Inst {
	e := &expander{Cursor: f.Start(), Listing: out, offsets: map[int32]int64{}}
	e.Reset(len(f.Values) + 2*len(f.Blocks))
	e.pointToConsts()
	e.Walk(e)
	isOpen := func(in mach.Inst) bool { return in.Op == addressOf && in.Args[1].ID == noEntry }
	if len(e.consts) == 0 {
		return slices.DeleteFunc(e.Insts, isOpen)
	}
	entry := f.Pool.Add(e.consts)
	for _, in := range e.Insts {
		if isOpen(in) {
			in.Args[1] = entry
		}
	}
	return e.Insts
}

func at(base mach.PReg, offset int64) mach.Operand {
	return mach.Operand{Kind: mach.Address, At: base, Disp: offset}
}

func (e *expander) emit(op mach.Op, size int, args ...mach.Operand) *mach.Inst {
	e.Add(e.Make(op, size, args...))
	return e.Last()
}

func (e *expander) Inst(in *mach.Inst) {
	switch in.Op {
	case mach.Branch:
		e.branch(in)
	case LDR, LDRS, STR, FLDR, FSTR:
		e.access(in.Op, int(in.Size), in.Args[0], in.Args[1])
	default:
		e.Add(in)
	}
}

func (e *expander) pointToConsts() {
	e.emit(addressOf, 8, mach.P(regConsts), mach.Operand{Kind: mach.PoolEntry, ID: noEntry})
}

// branch merges a comparison with zero into the branch that follows it.
func (e *expander) branch(in *mach.Inst) {
	if prev := e.Last(); prev.Op == CMPi && prev.Args[1].Disp == 0 && in.Cond <= condNE {
		prev.Op, prev.Cond, prev.Pos = branchIfZero, in.Cond, in.Pos
		prev.Args[0], prev.Args[1] = in.Args[0], prev.Args[0]
		return
	}
	e.Add(in)
}

// access emits a load or store of reg, wherever place is.
func (e *expander) access(op mach.Op, size int, reg, place mach.Operand) {
	switch place.Kind {
	case mach.Local, mach.Spill:
		place = at(sp, frameStart+place.Disp)
	case mach.PoolEntry:
		place = at(regConsts, e.constant(place.ID))
	}
	if place.Kind == mach.Address && !fitsOffset(place.Disp, size) {
		e.offset(mach.P(regTemp), place.At, place.Disp)
		place = at(regTemp, 0)
	}
	e.emit(op, size, reg, place)
}

// constant returns the offset of a pool entry among the vector constants.
func (e *expander) constant(entry int32) int64 {
	offset, ok := e.offsets[entry]
	if !ok {
		data := e.F.Pool.Entry(entry)
		e.consts = append(e.consts, make([]byte, -len(e.consts)&(len(data)-1))...)
		offset = int64(len(e.consts))
		e.consts, e.offsets[entry] = append(e.consts, data...), offset
	}
	return offset
}

// offset sets dst to base plus n, which is positive.
func (e *expander) offset(dst mach.Operand, base mach.PReg, n int64) {
	for from := mach.P(base); n > 0; from = dst {
		step := n
		if n > 0xfff {
			step = min(n&^0xfff, 0xfff000)
		}
		e.emit(ADDi, 8, dst, from, mach.Imm(step))
		n -= step
	}
}

func (e *expander) Move(dst, src mach.Operand) {
	v := &e.F.Values[src.Reg]
	size := int(v.Size)
	if v.Class == mach.Vector {
		switch {
		case dst.InMemory():
			e.access(FSTR, size, src, dst)
		case src.InMemory():
			e.access(FLDR, size, dst, src)
		case src.Kind == mach.Register:
			e.emit(VMOV, 1, mach.P(dst.At), mach.P(src.At))
		case src.Disp == 0:
			e.emit(VZERO, 8, dst)
		default:
			e.emit(VONES, 8, dst)
		}
		return
	}
	switch {
	case dst.InMemory():
		e.access(STR, 8, src, dst) // a Bool is the whole register, and a spill slot has room
	case src.Kind == mach.Register:
		e.emit(MOV, 8, mach.P(dst.At), mach.P(src.At))
	case src.Kind == mach.Immediate:
		e.loadImm(dst, src.Disp)
	case src.Kind == mach.Local:
		e.offset(dst, sp, frameStart+src.Disp)
	case src.Kind == mach.PoolEntry:
		e.emit(addressOf, 8, dst, src)
	default:
		e.access(LDR, size, dst, src)
	}
}

func (e *expander) loadImm(dst mach.Operand, n int64) {
	isHalfword := func(n int64) bool {
		part, shift := splitImm16(n)
		return int64(part)<<shift == n
	}
	switch {
	case n == 0:
		e.emit(MOV, 8, dst, mach.P(zr))
	case isHalfword(n):
		e.emit(MOVZ, 8, dst, mach.Imm(n))
	case isHalfword(^n):
		e.emit(MOVN, 8, dst, mach.Imm(^n))
	case fitsMask(n, 8):
		e.emit(MOVmask, 8, dst, mach.Imm(n))
	default:
		for rest := n; rest != 0; {
			part := rest & (0xffff << (bits.TrailingZeros64(uint64(rest)) & 48))
			if rest == n {
				e.emit(MOVZ, 8, dst, mach.Imm(part))
			} else {
				e.emit(MOVK, 8, dst, dst, mach.Imm(part))
			}
			rest &^= part
		}
	}
}

func (e *expander) Poll(cold mach.Operand) {
	e.emit(LDR, 8, mach.P(regTemp), at(regG, mach.StackGuard))
	e.emit(CMPsp, 8, mach.P(sp), mach.P(regTemp))
	e.emit(mach.Branch, 0, cold).Cond = condLS
}

func (e *expander) Yield() {
	e.emit(mach.Poll, 0)
	e.pointToConsts()
}

func (e *expander) Rebase(slot, root mach.Operand, add bool) {
	op, pointer, by := SUB, mach.P(0), mach.P(1)
	if add {
		op = ADD
	}
	e.Move(by, root)
	e.access(LDR, 8, pointer, slot)
	e.emit(op, 8, pointer, pointer, by)
	e.access(STR, 8, pointer, slot)
}
