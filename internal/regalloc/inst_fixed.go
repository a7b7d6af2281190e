package regalloc

import "github.com/weftsimd/weft/internal/mach"

// This file places the operands whose registers are not free to choose: those that an instruction wants in
// a certain one, and those that a result overwrites.

// placeFixed clears the registers that in demands, which it returns, and copies its inputs there.
// They stay locked and unbound, so the instruction is free to overwrite them.
func (a *allocator) placeFixed(in *mach.Inst, roles []mach.Role) (fixed regSet) {
	var held [mach.MaxOperands]bool // the input is there already
	for i, role := range roles {
		if role&mach.Pinned != 0 {
			fixed.add(role.Fixed())
			held[i] = role&mach.Def == 0 && a.holds[role.Fixed()] == in.Args[i].Reg
		}
	}
	a.locked = fixed
	for i, role := range roles {
		if v := in.Args[i].Reg; held[i] && a.isDone(&a.values[v]) && a.reads.count(v) == 1 {
			a.release(role.Fixed())
		}
	}
	for r := range fixed.all {
		if v := a.holds[r]; v != 0 {
			if to := a.freeReg(&a.values[v]); to != mach.NoPReg {
				a.relocate(r, to)
			} else {
				a.evict(r)
			}
		}
	}
	for i, role := range roles {
		if r := role.Fixed(); r != mach.NoPReg {
			o := &in.Args[i]
			if o.At = r; role&mach.Def == 0 && !held[i] {
				a.move(o.Reg, r.Place(), a.locate(o.Reg))
			}
		}
	}
	return fixed
}

// relocate moves the value in from to the empty register to.
func (a *allocator) relocate(from, to mach.PReg) {
	v, dirty := a.holds[from], a.isDirty(from)
	a.move(v, to.Place(), from.Place())
	a.release(from)
	a.bind(v, to, dirty)
}

// placeTied puts the input after result i into a register that is bound to
// nothing, and returns it.
func (a *allocator) placeTied(in *mach.Inst, roles []mach.Role, i int) mach.PReg {
	result, src := &a.values[in.Args[i].Reg], &in.Args[i+1]
	v := src.Reg
	r := a.values[v].at
	// Overwriting v's own register is wrong if another operand reads it afterwards.
	others := a.reads.count(v) - 1
	for j := range i {
		if isTiedInput(roles, j) && in.Args[j].Reg == v {
			others-- // it has a copy by now
		}
	}
	inPlace := r != mach.NoPReg && (roles[i]&mach.Early == 0 || others == 0)
	if inPlace && a.isDone(&a.values[v]) {
		a.release(r)
		src.At = r
		return r
	}
	if inPlace && a.hint(result) == r {
		if to := a.freeReg(&a.values[v]); to != mach.NoPReg {
			a.relocate(r, to)
			src.At = r
			return r
		}
	}
	if inPlace && a.freeReg(result) == mach.NoPReg {
		if other := a.victim(r.Class()); other == mach.NoPReg || a.evictionScore(r) >= a.evictionScore(other) {
			a.evict(r)
			src.At = r
			return r
		}
	}
	src.At = a.takeReg(result)
	a.move(v, src.At.Place(), a.locate(v))
	if r != mach.NoPReg && others == 0 {
		a.locked.remove(r)
	}
	return src.At
}
