package tgsi

import (
	"slices"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// A summary is what a survey finds out about a region, with all that it holds and calls.
type summary struct {
	writes       []column
	size, depth  int
	jumps        int  // an upper bound on those that name it
	joined       int  // words handed on
	entered, met bool // a subroutine that has been entered but not met is being surveyed
}

// A column is a word that a region may change, and the type in which its jumps hand it on.
type column struct {
	slot int
	elem ir.Elem
}

// A surveyor walks the instructions in order. It guesses the type of each word from the last
// instruction that wrote it; a wrong guess only costs a Bitcast.
type surveyor struct {
	elems []ir.Elem // by slot
	log   []int     // the slots written in the regions that are open
	seen  []*instruction
	depth int

	opened int32   // counts the regions that have been entered
	logged []int32 // by slot: what that was when it was last logged, since once is enough until the next
}

func (p *parser) survey() {
	p.settleBanks()
	s := &surveyor{elems: slices.Repeat([]ir.Elem{ir.F32}, p.slots), seen: make([]*instruction, p.slots), logged: make([]int32, p.slots)}
	s.region(p.main)
	words := 0
	for _, b := range p.banks {
		for c := range channels {
			if b.written.has(c) {
				words += b.len()
			}
		}
		if words > gpu.MaxPrivateWords {
			refuse(b.indexed, "the registers that addresses can reach take more than the limit of %d words", gpu.MaxPrivateWords)
		}
	}
}

// settleBanks leaves each register that an address can reach with the one bank that holds it.
func (p *parser) settleBanks() {
	for _, kind := range []fileKind{inputs, outputs, temporaries} {
		f := &p.files[kind]
		if f.whole != nil {
			if f.whole.last = len(f.registers) - 1; kind == inputs {
				f.whole.written = allChannels
			}
			p.banks = append(p.banks, f.whole)
		}
		for i, r := range f.registers {
			switch {
			case r == nil:
			case f.whole != nil || r.array == nil || r.array.indexed.line == 0:
				r.array = f.whole
			case r.array.first == i:
				p.banks = append(p.banks, r.array)
			}
		}
	}
}

// bank returns the bank that holds the operand's register, or nil if it has slots.
func (o *operand) bank() *bank {
	switch {
	case o.file.whole != nil || !fileKinds[o.file.kind].writable:
		return o.file.whole
	case o.indirect != nil:
		return o.indirect.array
	case o.file.kind == temporaries:
		return o.file.registers[o.number].array
	}
	return nil
}

func (o *operand) slot(channel int) int { return o.file.registers[o.number].slot - 1 + channel }

func (s *surveyor) region(r *instruction) {
	start := len(s.log)
	r.entered, r.jumps = true, 2
	s.opened++
	if s.depth++; s.depth > maxDepth {
		refuse(r.pos, "control and calls are nested more deeply than the limit of %d", maxDepth)
	}
	s.list(r, r.body)
	s.list(r, r.otherwise)
	for _, slot := range s.log[start:] {
		if s.seen[slot] != r {
			s.seen[slot], s.log[start+len(r.writes)] = r, slot
			r.writes = append(r.writes, column{slot, s.elems[slot]})
		}
	}
	s.log, r.met = s.log[:start+len(r.writes)], true
	r.joined += int(min(int64(r.jumps)*int64(len(r.writes)), maxJoined+1))
	s.depth--
}

// list adds the instructions of a body to the summary of its region.
func (s *surveyor) list(r *instruction, body []*instruction) {
	for _, in := range body {
		inner := s.instruction(in)
		r.size, r.depth, r.joined = r.size+1+inner.size, max(r.depth, 1+inner.depth), r.joined+inner.joined
		r.jumps += max(inner.jumps-2, 0)
		if in.flow == leave || in.flow == repeat || in.flow == back || in.flow == end {
			r.jumps++
		}
		if r.size > maxInstructions || r.depth > maxDepth || r.joined > maxJoined {
			refuse(in.pos, "with its calls inlined, the shader passes a limit: %d instructions, a depth of %d, or %d words that jumps hand on",
				maxInstructions, maxDepth, maxJoined)
		}
	}
}

var holdsNothing summary

// instruction returns the summary of what in holds or calls.
func (s *surveyor) instruction(in *instruction) *summary {
	switch {
	case in.closer != "":
		s.region(in)
		return &in.summary
	case in.flow != call:
	case in.callee.met:
		for _, w := range in.callee.writes {
			s.log = append(s.log, w.slot)
		}
		return &in.callee.summary
	case in.callee.entered:
		refuse(in.pos, "this CAL is recursive")
	default:
		s.region(in.callee)
		return &in.callee.summary
	}
	for i := range in.dst() {
		o := &in.operands[i]
		if b := o.bank(); b != nil {
			b.written |= o.mask
			continue
		}
		for c := range channels {
			if o.mask.has(c) {
				slot := o.slot(c)
				if s.guess(in, in.results[i], slot, c); s.logged[slot] != s.opened {
					s.log, s.logged[slot] = append(s.log, slot), s.opened
				}
			}
		}
	}
	return &holdsNothing
}

func (s *surveyor) guess(in *instruction, letter byte, slot, channel int) {
	switch {
	case letter == 'f' || in.saturate:
		s.elems[slot] = ir.F32
	case letter != 'w':
		s.elems[slot] = ir.I32
	}
	for i := 0; letter == 'w' && i < len(in.sources); i++ {
		if o := in.src(i); in.sources[i] == 'w' && fileKinds[o.file.kind].writable && o.bank() == nil {
			s.elems[slot] = s.elems[o.slot(int(o.swizzle[channel]))]
		}
	}
}
