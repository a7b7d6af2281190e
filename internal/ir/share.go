package ir

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/reuse"
)

// A pure instruction is shared with an equal one that is visible, and a load also needs memory to be
// in the same state. Only the latest of equals is noted: an earlier one was out of sight by then.

// A sharing is a hash set of pure instructions. They are their own keys, so it holds only their numbers.
// Most are the first to use their latest operand, and are noted with that instead.
type sharing struct {
	users []Value // by value: the first instruction that has it as its latest operand
	slots []Value // open addressing: a power of two of them
	room  int     // how many more may be taken before half are
}

func (s *sharing) reset(values int) {
	s.users = zeroed(s.users, values)
	s.slots = reuse.Sized(s.slots, 1<<bits.Len(uint(values*3/4)))
	clear(s.slots)
	s.room = len(s.slots) / 2
}

// firstUser returns where the first user of the latest operand of in is noted.
func (s *sharing) firstUser(in *Instr) *Value {
	latest := int(max(in.Args[0], in.Args[1], in.Args[2]))
	if latest >= len(s.users) {
		s.users = append(s.users, make([]Value, latest+1-len(s.users)+latest/4)...)
	}
	return &s.users[latest]
}

// findUser is find for an instruction that may be the one noted in first.
func (s *sharing) findUser(instrs []node, in *Instr, first *Value) *Value {
	if *first != None && instrs[*first].equals(in) {
		return first
	}
	return s.find(instrs, in)
}

// equals compares all but the places of two pure instructions, none of which has a fourth operand.
func (in *Instr) equals(other *Instr) bool {
	return in.Imm == other.Imm && in.Args[0] == other.Args[0] && in.Op == other.Op && in.Args[1] == other.Args[1] &&
		in.Args[2] == other.Args[2] && in.Type == other.Type && in.Aux == other.Aux && in.Flags == other.Flags
}

// find returns where the value that equals in is noted, or is to be. It goes stale with the next call.
func (s *sharing) find(instrs []node, in *Instr) *Value {
	if s.room == 0 {
		s.grow(instrs)
	}
	kind := uint64(in.Op)<<16 + uint64(in.Type.Elem)<<24 + uint64(in.Type.lanes)<<28 + uint64(in.Aux)<<40
	slots := s.slots
	for i := mix(pair(in.Args[0], in.Args[1]+in.Args[2]<<12)+kind, uint64(in.Imm)); ; i++ {
		slot := &slots[i&uint64(len(slots)-1)]
		if *slot == None {
			s.room--
			return slot
		}
		if instrs[*slot].equals(in) {
			return slot
		}
	}
}

func (s *sharing) grow(instrs []node) {
	old := s.slots
	s.slots, s.room = zeroed[Value](nil, 2*len(old)), len(old)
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
		offset: in.Imm, buffer: b.WithoutSpan(in.Args[ArgBuffer]), index: in.Args[ArgIndex], mask: in.Args[ArgMask],
		scale: in.Aux, memory: choose(in.Flags&Fixed != 0, 0, b.memory), kind: uint32(in.Flags)<<16 | uint32(in.Type.lanes)<<4 | uint32(in.Type.Elem),
	}
	return b.loads.at(&key, uint32(mix(pair(key.buffer, key.index), uint64(key.offset)+pair(Value(key.memory)<<12, key.mask))))
}

// forgetMemory keeps later loads from being shared with earlier ones.
func (b *Builder) forgetMemory() {
	b.states++
	b.memory = b.states
}

// WithoutSpan returns the pointer that buffer is, with no bounds.
func (f *Func) WithoutSpan(buffer Value) Value {
	for f.Op(buffer) == Span {
		buffer = f.Arg(buffer, 0)
	}
	return buffer
}
