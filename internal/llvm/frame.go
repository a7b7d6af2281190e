package llvm

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A frame starts with two words. Then come the Locals, and then the slots.
const (
	pointWord   = 0 // where the thunk remembers the resume point
	scratchWord = 8
	frameHeader = 16
)

// A slot is where a value is saved.
type slot struct {
	offset int64 // in the frame; 0 if the value has no slot yet
	keep   int64 // for a pointer, the offset among the pointer slots
}

func alignUp[T int | int64](n, to T) T { return (n + to - 1) / to * to }

func (y *yielder) reserve(size int64) (offset int64) {
	offset, y.frame = y.frame, y.frame+alignUp(size, 8)
	return offset
}

// placeLocals moves into the frame each Local that a site follows. LLVM is free to dissolve the others.
func (y *yielder) placeLocals(body []ir.Value) {
	outlives := false
	for _, v := range slices.Backward(body) {
		outlives = outlives || y.isSite(v)
		switch in := y.f.At(v); {
		case in.Op == ir.Local && outlives:
			y.locals = append(y.locals, y.reserve(in.Imm))
			y.c.Set(v, y.b.Param("local", ir.Ptr.Scalar(), 0))
		case in.Op.IsRegion() && y.isSite(v):
			y.placeLocals(y.f.Region(v).Body)
			y.placeLocals(y.f.Region(v).Else)
		}
	}
}

func (y *yielder) slotOf(v ir.Value) (inFrame, keep ir.Address) {
	s, t := &y.slots[v], y.f.Type(v)
	if s.offset == 0 {
		if s.offset = y.reserve(int64(t.InMemory().Size())); t.Elem == ir.Ptr {
			s.keep = int64(y.keeps * t.Size())
			y.keeps++
		}
	}
	return ir.Address{Buffer: y.b.Params[paramFrame], Offset: s.offset}, ir.Address{Buffer: y.b.Params[paramKeeps], Offset: s.keep}
}

// address returns the pointer p as a number.
func (y *yielder) address(p ir.Value) ir.Value {
	return y.b.Do(ir.PtrDiff, p, y.b.Zero(ir.Ptr.Scalar()))
}

// save stores x in the slot of v.
//
// A pointer to a Local is saved as an offset in the frame, and not in a pointer slot: the argument
// block may be on the heap, where the runtime would not update a pointer to the stack.
func (y *yielder) save(v, x ir.Value) {
	b := y.b
	inFrame, keep := y.slotOf(v)
	switch t := b.Type(x); t.Elem {
	case ir.Bool:
		x = b.Do(ir.Select, x, b.Const(t.InMemory(), -1), b.Zero(t.InMemory()))
	case ir.Ptr:
		offset, zero := b.Do(ir.PtrDiff, x, b.Params[paramFrame]), b.I64(0)
		isLocal := b.DoConst(ir.LtU, offset, y.localsEnd)
		b.Store(keep, b.Do(ir.Select, isLocal, zero, y.address(x)), ir.None)
		x = b.Do(ir.Select, isLocal, offset, zero)
	}
	b.Store(inFrame, x, ir.None)
}

// restore loads what was saved for v.
func (y *yielder) restore(v ir.Value) ir.Value {
	b, t := y.b, y.f.Type(v)
	inFrame, keep := y.slotOf(v)
	switch t.Elem {
	case ir.Bool:
		return b.DoConst(ir.LtS, b.Load(t.InMemory(), inFrame, ir.None), 0)
	case ir.Ptr:
		// Only a load can make a root of a number.
		offset, scratch := b.Load(t.AsInt(), inFrame, ir.None), ir.Address{Buffer: inFrame.Buffer, Offset: scratchWord}
		b.Store(scratch, b.Do(ir.Add, y.address(inFrame.Buffer), offset), ir.None)
		return b.Do(ir.Select, b.DoConst(ir.Ne, offset, 0), b.Load(t, scratch, ir.None), b.Load(t, keep, ir.None))
	}
	return b.Load(t, inFrame, ir.None)
}
