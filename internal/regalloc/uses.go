package regalloc

import (
	"math"
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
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

// An input is a value that a block reads and no instruction of it defines.
type input struct {
	v    mach.Reg
	cost int32 // of leaving it in memory, for each run of the block
}

// analyze finds uses, liveness, pressure and hints, in one walk forward and one backward.
func (a *allocator) analyze() {
	blank := value{def: -1, next: use{never, never}, global: -1, at: mach.NoPReg, wanted: mach.NoPReg, prefers: mach.NoPReg}
	values, described := a.values, a.f.Values[:len(a.values)]
	for v := range values {
		s := &values[v]
		*s = blank
		s.slot, s.class = mach.Reg(v), described[v].Class
	}
	a.number()
	a.findLiveness()
	for _, l := range a.f.Loops {
		a.shareSlots(l)
	}
	for _, b := range slices.Backward(a.f.Blocks) {
		a.scanBackward(b)
	}
}

// number gives out positions, lists each block's inputs, and makes room for the uses.
func (a *allocator) number() {
	var pos, reads int32
	values := a.values
	for _, b := range a.f.Blocks {
		info := &a.blocks[b.Index]
		info.start, info.firstInput = pos, int32(len(a.inputs))
		for _, p := range b.Params {
			values[p].def = pos
		}
		for i := range b.Insts {
			pos++
			reads += a.numberInst(info, &b.Insts[i], pos)
		}
		for _, v := range b.Args {
			if reads++; values[v].def <= info.start {
				a.addInput(info, v, 0)
			}
		}
		info.end, info.endInput = pos+1, int32(len(a.inputs))
		pos += 2
		for _, in := range a.inputsOf(info) {
			values[in.v].scratch = 0
		}
	}
	a.uses, a.passed = reuse.Take[use](a.f.Heap, int(reads)), reads
}

// numberInst returns how many values in reads.
func (a *allocator) numberInst(b *block, in *mach.Inst, pos int32) (reads int32) {
	shape := &a.m.Shapes[in.Op]
	for set := shape.Results; set != 0; set &= set - 1 {
		a.values[in.Args[bits.TrailingZeros8(set)].Reg].def = pos
	}
	for set := shape.Inputs; set != 0; set &= set - 1 {
		i := bits.TrailingZeros8(set)
		o := &in.Args[i]
		if o.Reg != 0 {
			if reads++; a.values[o.Reg].def <= b.start {
				a.addInput(b, o.Reg, a.costInMemory(in, shape, i))
			}
		}
		if o.Index != 0 {
			if reads++; a.values[o.Index].def <= b.start {
				a.addInput(b, o.Index, loadCost)
			}
		}
	}
	return reads
}

func (a *allocator) inputsOf(b *block) []input { return a.inputs[b.firstInput:b.endInput] }

func (a *allocator) addInput(b *block, v mach.Reg, cost int32) {
	s := &a.values[v]
	if s.scratch == 0 {
		a.inputs = append(a.inputs, input{v: v})
		s.scratch = int32(len(a.inputs))
		if s.global < 0 && 0 <= s.def && s.def < b.start {
			s.global, a.globals = 0, append(a.globals, keyOf(s.def, v))
		}
	}
	a.inputs[s.scratch-1].cost += cost
}

// A memory operand costs less than an instruction that loads.
const operandCost, loadCost = 1, 3

func (a *allocator) costInMemory(in *mach.Inst, shape *mach.Shape, i int) int32 {
	mayFold := shape.Roles[i]&mach.OrMem != 0 || len(shape.Alts) > 0
	if mayFold && !hasMemory(in) && a.f.Values[in.Args[i].Reg].HomeKind != mach.Immediate {
		return operandCost
	}
	return loadCost
}

// A pressure is a number of registers of each class.
type pressure [mach.NumClasses]int32

// scanBackward records the uses, hints and peak pressure of b.
func (a *allocator) scanBackward(b *mach.Block) {
	info := &a.blocks[b.Index]
	a.moveTo(b)
	a.pos, a.live = info.end, a.countLiveOut()
	a.peak = a.live
	for i, v := range b.Args {
		a.flow(v, b.Succs[0].Params[i], b.Succs[0].Index <= b.Index && !b.Cold)
	}
	for _, v := range slices.Backward(b.Args) {
		a.read(v)
	}
	for i := len(b.Insts) - 1; i >= 0; i-- {
		a.pos--
		a.scanInst(info, &b.Insts[i])
	}
	info.peak = a.peak
}

func (a *allocator) scanInst(b *block, in *mach.Inst) {
	shape := &a.m.Shapes[in.Op]
	var extra pressure // results that cannot reuse an input's register
	crowded := shape.Any&constrained != 0
	if crowded {
		a.constrain(b, in, shape, &extra)
	}
	for set := shape.Results; set != 0; set &= set - 1 {
		i := bits.TrailingZeros8(set)
		v := in.Args[i].Reg
		s := &a.values[v]
		if a.isLive(s) {
			a.live[s.class]--
		} else if shape.Roles[i]&constrained == 0 {
			extra[s.class], crowded = extra[s.class]+1, true
		}
		if s.slot != v && a.isLive(&a.values[s.slot]) {
			s.slot = v
		}
	}
	for set := shape.Inputs; set != 0; {
		i := bits.Len8(set) - 1
		set &^= 1 << (i & 7)
		o := &in.Args[i]
		if o.Index != 0 {
			a.read(o.Index)
		}
		if o.Reg != 0 {
			a.read(o.Reg)
		}
	}
	if crowded {
		for c := range extra {
			a.peak[c] = max(a.peak[c], a.live[c]+extra[c])
		}
	}
}

// constrained are the roles that limit the choice of a register.
const constrained = mach.Tied | mach.Early | mach.Pinned

// constrain notes the hints and the extra registers that follow from such roles.
func (a *allocator) constrain(info *block, in *mach.Inst, shape *mach.Shape, extra *pressure) {
	for j, role := range shape.Roles {
		if role&constrained == 0 {
			continue
		}
		s := &a.values[in.Args[j].Reg]
		if role&mach.Pinned != 0 {
			info.fixed.add(role.Fixed())
		}
		switch {
		case role&mach.Def == 0:
			if s.def >= 0 {
				s.prefers = role.Fixed()
			}
		case role&mach.Tied == 0:
			extra[s.class]++
		case a.values[in.Args[j+1].Reg].def >= 0 && !a.isLive(&a.values[in.Args[j+1].Reg]):
			a.flow(in.Args[j+1].Reg, s.flowsTo, s.hot)
		case len(shape.Alts) == 0:
			extra[s.class]++
		}
	}
}

// read moves the backward walk over a use of v, leaving behind which use comes after it.
func (a *allocator) read(v mach.Reg) {
	s := &a.values[v]
	if s.next.pos > a.end { // it is the last in the block
		s.last = max(s.last, a.pos)
		if c := s.class; s.def >= 0 && !a.isLiveOut(s) {
			a.live[c]++
			a.peak[c] = max(a.peak[c], a.live[c])
		}
	}
	a.passed--
	a.uses[a.passed] = s.next
	if s.next.pos = a.pos; !a.aside {
		s.next.hot = a.pos
	}
}

// pass moves the forward walk over that use.
func (a *allocator) pass(s *value) {
	s.next = a.uses[a.passed]
	a.passed++
}

// flow notes that v would like the register of param. Back edges have the first claim.
func (a *allocator) flow(v, param mach.Reg, back bool) {
	if s := &a.values[v]; s.def >= 0 && v != param && (s.flowsTo == 0 || back && !s.hot) {
		s.flowsTo, s.hot = param, back
	}
}

// isLive reports whether a value that has no home is read after the current position.
func (a *allocator) isLive(s *value) bool { return s.next.pos <= a.end || a.isLiveOut(s) }

// isDone reports whether a value's register can be forgotten after the current
// position: it is dead, or it is in memory and this trip of the loop is over for it.
func (a *allocator) isDone(s *value) bool {
	switch {
	case s.next.pos <= a.end:
		return false
	case s.def >= 0 && !a.isLiveOut(s):
		return true
	case s.def < a.loopStart:
		return s.next.pos > a.loopEnd && !s.isResident(a.block.Loop)
	}
	return s.def < 0 && s.next.pos == never
}

// distance estimates how long it is until a value is next needed in a register.
func (a *allocator) distance(s *value) int64 {
	if s.next.pos <= a.end {
		return int64(s.next.pos - a.pos)
	}
	return a.distanceBeyond(s)
}

func (a *allocator) distanceBeyond(s *value) int64 {
	next := s.next.hot
	if a.block.Cold {
		next = s.next.pos
	}
	var exits int64
	for l := a.block.Loop; l != nil && next > a.blocks[l.Last].end; l = l.Parent {
		if s.isResident(l) {
			return exits + int64(a.blocks[l.Last].end+1-a.pos)
		}
		exits += far
	}
	return exits + int64(next-a.pos)
}
