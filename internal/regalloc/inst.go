package regalloc

import "github.com/weftsimd/weft/internal/mach"

// allocateInst gives registers to the operands of in, and emits the moves that
// must come before it.
func (a *allocator) allocateInst(in *mach.Inst) {
	if len(a.m.Shapes[in.Op].Alts) > 0 {
		a.chooseAlt(in)
	}
	roles := a.m.Roles(in)
	var all mach.Role
	var fixed regSet
	for _, role := range roles {
		all |= role
		if r := role.Fixed(); r != mach.NoPReg {
			fixed.add(r)
		}
	}
	if fixed != (regSet{}) {
		a.placeFixed(in, roles, fixed)
	}
	a.placeInputs(in, roles)

	// results are the registers that the instruction writes. Those placed while
	// the inputs are still locked overlap none of them.
	results := fixed
	if all&(mach.Tied|mach.Early) != 0 {
		for i, role := range roles {
			if role&mach.Tied != 0 {
				in.Args[i].At = a.placeTied(in, roles, i)
			} else if role&mach.Early != 0 && role.Fixed() == mach.NoPReg {
				in.Args[i].At = a.takeReg(in.Args[i].Reg)
			} else {
				continue
			}
			a.locked.add(in.Args[i].At)
			results.add(in.Args[i].At)
		}
	}
	eachReg(a.m, in, func(v mach.Reg, _ mach.Role) {
		if r := a.values[v].at; r != mach.NoPReg && a.isDone(v) {
			a.release(r)
		}
	})
	a.locked = results
	for i, role := range roles {
		if role&mach.Def == 0 {
			continue
		}
		o := &in.Args[i]
		if role&(mach.Tied|mach.Early) == 0 && role.Fixed() == mach.NoPReg {
			o.At = a.takeReg(o.Reg)
			a.locked.add(o.At)
		}
		if a.isLive(o.Reg) {
			a.bind(o.Reg, o.At, true)
			a.notePointer(o.Reg)
		}
	}
	a.locked = regSet{}
}

func (a *allocator) notePointer(v mach.Reg) {
	if a.f.Values[v].Root != 0 {
		a.pointers = append(a.pointers, v)
	}
}

// chooseAlt rewrites in to its spelling that needs the fewest moves.
func (a *allocator) chooseAlt(in *mach.Inst) {
	best := mach.Alt{Op: in.Op, From: [...]uint8{0, 1, 2, 3, 4, 5}}
	least := a.cost(in, best)
	if least == 0 {
		return
	}
	for _, alt := range a.m.Shapes[in.Op].Alts {
		if c := a.cost(in, alt); c < least {
			best, least = alt, c
		}
	}
	var old [mach.MaxOperands]mach.Operand
	copy(old[:], in.Args)
	for i := range in.Args {
		in.Args[i] = old[best.From[i]]
	}
	in.Op = best.Op
	if best.Negate {
		in.Cond = in.Cond.Not()
	}
}

// cost weighs the moves that in would need if written as alt.
func (a *allocator) cost(in *mach.Inst, alt mach.Alt) int {
	const (
		missedHint = 1 // perhaps a move later
		move       = 2
		impossible = 100
	)
	cost, canFold := 0, !hasMemory(in)
	roles := a.m.Shapes[alt.Op].Roles
	for i, role := range roles {
		o := &in.Args[alt.From[i]]
		if o.InMemory() && role&mach.OrMem == 0 {
			return impossible
		}
		if o.Kind != mach.Register || role&mach.Def != 0 {
			continue
		}
		switch at := a.values[o.Reg].at; {
		case at == mach.NoPReg && canFold && a.folds(alt.Op, in.Size, i, o.Reg):
			canFold = false
		case at == mach.NoPReg:
			cost += move
		case !isTiedInput(roles, i):
		case !a.isDone(o.Reg):
			cost += move
		default:
			if r := a.hint(in.Args[alt.From[i-1]].Reg); r != mach.NoPReg && r != at {
				cost += missedHint
			}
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

// folds reports whether operand i of op can read v from memory.
func (a *allocator) folds(op mach.Op, size uint8, i int, v mach.Reg) bool {
	val := &a.f.Values[v]
	return a.m.Shapes[op].Roles[i]&mach.OrMem != 0 && val.Home.Kind != mach.Immediate && !val.AddressOf &&
		a.m.Folds(op, size, i, val)
}

// reads counts the operands of in that read v from a register.
func (a *allocator) reads(in *mach.Inst, v mach.Reg) (n int) {
	eachReg(a.m, in, func(u mach.Reg, _ mach.Role) {
		if u == v {
			n++
		}
	})
	return n
}

// placeFixed clears the registers that in demands and copies its inputs there.
// They stay locked and unbound, so the instruction is free to overwrite them.
func (a *allocator) placeFixed(in *mach.Inst, roles []mach.Role, fixed regSet) {
	a.locked = fixed
	var held [mach.MaxOperands]bool // the input is there already
	for i, role := range roles {
		held[i] = role.Fixed() != mach.NoPReg && role&mach.Def == 0 && a.holds[role.Fixed()] == in.Args[i].Reg
	}
	for i, role := range roles {
		if v := in.Args[i].Reg; held[i] && a.isDone(v) && a.reads(in, v) == 1 {
			a.release(role.Fixed())
		}
	}
	for r := range fixed.all {
		if v := a.holds[r]; v != 0 {
			if to := a.freeReg(v); to != mach.NoPReg {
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
				a.move(*o, a.locate(o.Reg))
			}
		}
	}
}

// relocate moves the value in from to the empty register to.
func (a *allocator) relocate(from, to mach.PReg) {
	v, dirty := a.holds[from], a.dirty.has(from)
	a.move(inReg(v, to), inReg(v, from))
	a.release(from)
	a.bind(v, to, dirty)
}

// placeInputs locks the inputs that are in registers, and loads or folds the
// others. Tied inputs that are in memory are left to placeTied.
func (a *allocator) placeInputs(in *mach.Inst, roles []mach.Role) {
	eachReg(a.m, in, func(v mach.Reg, role mach.Role) {
		if r := a.values[v].at; r != mach.NoPReg && role.Fixed() == mach.NoPReg {
			a.locked.add(r)
		}
	})
	for i, role := range roles {
		o := &in.Args[i]
		if role&mach.Def != 0 || role.Fixed() != mach.NoPReg || isTiedInput(roles, i) {
			continue
		}
		if o.Kind == mach.Register && a.values[o.Reg].at == mach.NoPReg &&
			!hasMemory(in) && a.folds(in.Op, in.Size, i, o.Reg) && a.reads(in, o.Reg) == 1 {
			*o = a.slotOf(o.Reg)
			continue
		}
		if o.Reg != 0 {
			o.At = a.load(o.Reg)
		}
		if o.Index != 0 {
			o.IndexAt = a.load(o.Index)
		}
	}
}

// load brings v into a register, and locks it there.
func (a *allocator) load(v mach.Reg) mach.PReg {
	r := a.values[v].at
	if r == mach.NoPReg {
		r = a.takeReg(v)
		a.move(inReg(v, r), a.slotOf(v))
		a.bind(v, r, false)
	}
	a.locked.add(r)
	return r
}

// placeTied puts the input after result i into a register that is bound to
// nothing, and returns it.
func (a *allocator) placeTied(in *mach.Inst, roles []mach.Role, i int) mach.PReg {
	result, src := in.Args[i].Reg, &in.Args[i+1]
	v := src.Reg
	r := a.values[v].at
	// Overwriting v's own register is wrong if another operand reads it afterwards.
	others := a.reads(in, v) - 1
	for j := range i {
		if isTiedInput(roles, j) && in.Args[j].Reg == v {
			others-- // it has a copy by now
		}
	}
	inPlace := r != mach.NoPReg && (roles[i]&mach.Early == 0 || others == 0)
	if inPlace && a.isDone(v) {
		a.release(r)
		src.At = r
		return r
	}
	if inPlace && a.hint(result) == r {
		if to := a.freeReg(v); to != mach.NoPReg {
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
	a.move(*src, a.locate(v))
	if r != mach.NoPReg && others == 0 {
		a.locked.remove(r)
	}
	return src.At
}
