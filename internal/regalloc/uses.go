package regalloc

import (
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// Positions number a block's parameters, then each instruction, then its ending.
const (
	never = math.MaxInt32 // the position of a use that does not exist
	far   = 1 << 32       // the distance added for leaving a loop
)

// A use is a position at which a value is read.
type use struct {
	pos int32
	hot int32 // the first position from here on that is not cold or on a way out of a loop
}

// eachReg calls visit for each virtual register that in reads or writes.
func eachReg(m *mach.Machine, in *mach.Inst, visit func(v mach.Reg, role mach.Role)) {
	for i, role := range m.Roles(in) {
		o := &in.Args[i]
		if o.Kind != mach.Register {
			role = 0
		}
		if o.Reg != 0 {
			visit(o.Reg, role)
		}
		if o.Index != 0 {
			visit(o.Index, 0)
		}
	}
}

// analyze finds uses, liveness, pressure and hints, and returns the number of instructions.
func (a *allocator) analyze() (size int) {
	a.values = make([]value, len(a.f.Values))
	a.blocks = make([]block, len(a.f.Blocks))
	a.loops = make([]loop, len(a.f.Loops))
	for v := range a.values {
		a.values[v] = value{def: -1, global: -1, slot: mach.Reg(v), at: mach.NoPReg, prefers: mach.NoPReg}
	}
	size = a.number()
	a.findLiveness()
	for _, b := range slices.Backward(a.f.Blocks) {
		a.scanBackward(b)
	}
	for _, l := range a.f.Loops {
		a.shareSlots(l)
	}
	return size
}

// number gives out positions and live bits, and makes room for each value's uses.
func (a *allocator) number() (size int) {
	var pos, total int32
	defined := make([]mach.Reg, 0, len(a.values))
	for _, b := range a.f.Blocks {
		start := pos
		visit := func(v mach.Reg, role mach.Role) {
			s := &a.values[v]
			if role&mach.Def != 0 {
				s.def, defined = pos, append(defined, v)
				return
			}
			s.end++
			if 0 <= s.def && s.def < start {
				s.global = 0
			}
		}
		for _, p := range b.Params {
			visit(p, mach.Def)
		}
		for i := range b.Insts {
			pos++
			eachReg(a.m, &b.Insts[i], visit)
		}
		for _, v := range b.Args {
			visit(v, 0)
		}
		a.blocks[b.Index].start, a.blocks[b.Index].end = start, pos+1
		pos += 2
		size += len(b.Insts)
	}
	a.globals = defined[:0]
	for _, v := range defined {
		if s := &a.values[v]; s.global == 0 {
			s.global, a.globals = int32(len(a.globals)), append(a.globals, v)
		}
	}
	for v := range a.values {
		s := &a.values[v]
		total += s.end
		s.next, s.end = total, total
	}
	a.uses = make([]use, total)
	return size
}

// scanBackward records the uses, hints and peak pressure of b.
func (a *allocator) scanBackward(b *mach.Block) {
	info := &a.blocks[b.Index]
	live := a.countLiveOut(b)
	isLive := func(v mach.Reg) bool {
		s := &a.values[v]
		return s.next < s.end && a.uses[s.next].pos <= info.end || a.liveOut(b, v)
	}
	pos := info.end
	read := func(v mach.Reg, role mach.Role) {
		if role&mach.Def != 0 {
			return
		}
		s := &a.values[v]
		if s.def >= 0 && !isLive(v) {
			live[a.f.Values[v].Class]++
		}
		u := use{pos, pos}
		if b.Cold || b.Leaves {
			if u.hot = never; s.next < s.end {
				u.hot = a.uses[s.next].hot
			}
		}
		s.next--
		a.uses[s.next] = u
	}
	raise := func(extra [mach.NumClasses]int32) {
		for c := range live {
			info.peak[c] = max(info.peak[c], live[c]+extra[c])
		}
	}
	for i, v := range b.Args {
		read(v, 0)
		a.flow(v, b.Succs[0].Params[i], b.Succs[0].Index <= b.Index && !b.Cold)
	}
	for i := len(b.Insts) - 1; i >= 0; i-- {
		in := &b.Insts[i]
		pos--
		raise([mach.NumClasses]int32{})
		var extra [mach.NumClasses]int32 // results that cannot reuse an input's register
		for j, role := range a.m.Roles(in) {
			v := in.Args[j].Reg
			if r := role.Fixed(); r != mach.NoPReg {
				info.fixed.add(r)
				if role&mach.Def == 0 && a.values[v].def >= 0 {
					a.values[v].prefers = r
				}
			}
			if role&mach.Def == 0 {
				continue
			}
			c := a.f.Values[v].Class
			if isLive(v) {
				live[c]--
			}
			if role&mach.Tied != 0 {
				src := in.Args[j+1].Reg
				if a.values[src].def >= 0 && !isLive(src) {
					a.flow(src, a.values[v].flowsTo, a.values[v].hot)
				} else if len(a.m.Shapes[in.Op].Alts) == 0 {
					extra[c]++
				}
			} else if role&mach.Early != 0 || role.Fixed() != mach.NoPReg || !isLive(v) {
				extra[c]++
			}
		}
		eachReg(a.m, in, read)
		raise(extra)
	}
	raise([mach.NumClasses]int32{})
}

// flow notes that v would like the register of param. Back edges have the first claim.
func (a *allocator) flow(v, param mach.Reg, back bool) {
	if s := &a.values[v]; s.def >= 0 && v != param && (s.flowsTo == 0 || back && !s.hot) {
		s.flowsTo, s.hot = param, back
	}
}

// nextUse returns the first use of v after the current position.
func (a *allocator) nextUse(v mach.Reg) use {
	s := &a.values[v]
	for s.next < s.end && a.uses[s.next].pos <= a.pos {
		s.next++
	}
	if s.next == s.end {
		return use{never, never}
	}
	return a.uses[s.next]
}

// isLive reports whether v, which has no home, is read after the current position.
func (a *allocator) isLive(v mach.Reg) bool {
	return a.nextUse(v).pos <= a.blocks[a.block.Index].end || a.liveOut(a.block, v)
}

// isDone reports whether v's register can be forgotten after the current
// position: v is dead, or it is in memory and this trip of the loop is over for it.
func (a *allocator) isDone(v mach.Reg) bool {
	l := a.block.Loop
	if a.values[v].def >= 0 && !a.isLive(v) {
		return true
	}
	if a.isInvariant(v, l) {
		return !a.isResident(v, l) && a.nextUse(v).pos > a.blocks[l.Last].end
	}
	return a.values[v].def < 0 && a.nextUse(v).pos == never
}

// distance estimates how long it is until v is next needed in a register.
func (a *allocator) distance(v mach.Reg) int64 {
	u := a.nextUse(v)
	next := u.hot
	if a.block.Cold || u.pos <= a.blocks[a.block.Index].end {
		next = u.pos
	}
	var exits int64
	for l := a.block.Loop; l != nil && next > a.blocks[l.Last].end; l = l.Parent {
		if a.isResident(v, l) {
			return exits + int64(a.blocks[l.Last].end+1-a.pos)
		}
		exits += far
	}
	return exits + int64(next-a.pos)
}
