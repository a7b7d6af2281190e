package ir

import "math/bits"

// A pure instruction is shared with an equal one that is visible, and a load also needs memory to be
// in the same state. Only the latest of equals is noted: an earlier one was out of sight by then.

// A sharing is a hash set of pure instructions. They are their own keys, so it holds only their numbers.
type sharing struct {
	slots []Value // open addressing: a power of two of them
	room  int     // how many more may be taken before half are
}

func (s *sharing) reset(size int) {
	s.slots = zeroed(s.slots, 1<<bits.Len(uint(size+size/2)))
	s.room = len(s.slots) / 2
}

// find returns where the value that equals in is noted, or is to be. It goes stale with the next call.
func (s *sharing) find(instrs []node, in *Instr) *Value {
	if s.room == 0 {
		s.grow(instrs)
	}
	first, rest := pair(in.Args[0], in.Args[1]), pair(in.Args[2], Value(in.Aux))+uint64(in.Op)<<24+uint64(in.Type.lanes)<<12+uint64(in.Type.Elem)<<20
	for i := mix(first, rest+uint64(in.Imm)); ; i++ {
		slot := &s.slots[i&uint64(len(s.slots)-1)]
		if *slot == None {
			s.room--
			return slot
		}
		if n := &instrs[*slot]; pair(n.Args[0], n.Args[1]) == first && n.Imm == in.Imm && n.Op == in.Op && n.Type == in.Type &&
			n.Args[2] == in.Args[2] && n.Args[3] == in.Args[3] && n.Aux == in.Aux && n.Flags == in.Flags {
			return slot
		}
	}
}

func (s *sharing) grow(instrs []node) {
	old := s.slots
	s.slots, s.room = make([]Value, 2*len(old)), len(old)
	for _, v := range old {
		if v != None {
			*s.find(instrs, &instrs[v].Instr) = v
		}
	}
}

// A loadKey identifies what a load reads. It has no padding, so that comparing two is one step.
type loadKey struct {
	offset              int64
	buffer, index, mask Value
	scale, memory       int32
	kind                uint32 // the flags and the type
}

// loadedBy returns where the value that the load in would give is noted. It goes stale with the next call.
func (b *Builder) loadedBy(in *Instr) *Value {
	key := loadKey{
		offset: in.Imm, buffer: b.withoutSpan(in.Args[ArgBuffer]), index: in.Args[ArgIndex], mask: in.Args[ArgMask],
		scale: in.Aux, memory: choose(in.Flags&Fixed != 0, 0, b.memory), kind: uint32(in.Flags)<<16 | uint32(in.Type.lanes)<<4 | uint32(in.Type.Elem),
	}
	return b.loads.at(&key, uint32(mix(pair(key.buffer, key.index), uint64(key.offset)+pair(Value(key.memory)<<12, key.mask))))
}

// forgetMemory keeps later loads from being shared with earlier ones.
func (b *Builder) forgetMemory() {
	b.states++
	b.memory = b.states
}

func (b *Builder) withoutSpan(buffer Value) Value {
	for b.Op(buffer) == Span {
		buffer = b.Arg(buffer, 0)
	}
	return buffer
}
