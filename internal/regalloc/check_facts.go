package regalloc

import (
	"math"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// A cell is a register, or after those a place in the frame at which a spill slot may start.
type cell uint32

const (
	firstSlot = math.MaxUint8 + 1
	slotAlign = 8
)

// A content is what a cell is known to hold.
type content struct {
	values []mach.Reg // that it equals, in order
	size   int        // of a slot, in bytes
}

// is reports whether c and d share their list, which may be long.
func (c content) is(d content) bool {
	return c.size == d.size && len(c.values) == len(d.values) && (len(c.values) == 0 || &c.values[0] == &d.values[0])
}

// facts maps cells to their contents; nil knows nothing. It is a trie on the digits of the cell, and
// no part of it is ever changed. So blocks share all that they leave alone, and a join costs as much
// as its paths differ, however many values are live across it.
type facts struct {
	content
	below [fanOut]*facts
}

const fanOut = 4

func (f *facts) at(x cell) content {
	for ; f != nil; f, x = f.below[x%fanOut], x/fanOut {
		if x == 0 {
			return f.content
		}
	}
	return content{}
}

func (f *facts) with(x cell, c content) *facts {
	var changed facts
	if f != nil {
		changed = *f
	}
	if x == 0 {
		changed.content = c
	} else {
		changed.below[x%fanOut] = changed.below[x%fanOut].with(x/fanOut, c)
	}
	return &changed
}

// meet returns the facts that other has too, which is f itself if none are lost.
func (f *facts) meet(other *facts) *facts {
	if f == nil || f == other {
		return f
	} else if other == nil {
		other = new(facts)
	}
	kept := *f
	if !f.content.is(other.content) {
		kept.values = without(f.values, func(v mach.Reg) bool { return f.size != other.size || !has(other.values, v) })
	}
	for i, part := range f.below {
		kept.below[i] = part.meet(other.below[i])
	}
	switch {
	case len(kept.values) == len(f.values) && kept.below == f.below:
		return f
	case len(kept.values) == 0 && kept.below == [fanOut]*facts{}:
		return nil
	}
	return new(kept)
}

func has(values []mach.Reg, v mach.Reg) bool {
	_, found := slices.BinarySearch(values, v)
	return found
}

func without(values []mach.Reg, drop func(mach.Reg) bool) []mach.Reg {
	if !slices.ContainsFunc(values, drop) {
		return values
	}
	return slices.DeleteFunc(slices.Clone(values), drop)
}
