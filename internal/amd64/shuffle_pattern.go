package amd64

import (
	"math/bits"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A pattern says where each byte of a result comes from: a byte of the first
// source, second plus a byte of the other, or one of the two values below.
type pattern [64]int8

const (
	open   = -1 // anything will do
	zeroed = -2
	second = 64
)

// patternOf returns the pattern whose first n bytes from gives.
func patternOf(n int, from func(i int) int) (p pattern) {
	for i := range p {
		if p[i] = open; i < n {
			p[i] = int8(from(i))
		}
	}
	return p
}

// with returns p with change applied to each byte that comes from a source.
func (p pattern) with(change func(i, from int) int) pattern {
	for i, from := range p {
		if from >= 0 {
			p[i] = int8(change(i, int(from)))
		}
	}
	return p
}

// has reports whether some byte that comes from a source passes the test.
func (p *pattern) has(test func(i, from int) bool) bool {
	for i, from := range p {
		if from >= 0 && test(i, int(from)) {
			return true
		}
	}
	return false
}

func (p *pattern) reads(source int) bool {
	return p.has(func(_, from int) bool { return from/second == source })
}

// blockBits are the bits of a byte's number that name its block: the 16 bytes within which most shuffles stay.
const blockBits = 48

// crosses reports whether a byte moves from one block of a register to another.
func (p *pattern) crosses() bool {
	return p.has(func(i, from int) bool { return (i^from)&blockBits != 0 })
}

// staysInPlace reports whether each byte is where it is in its source.
func (p *pattern) staysInPlace() bool {
	return !p.has(func(i, from int) bool { return from%second != i })
}

// size returns the smallest operation that reaches all the bytes involved.
func (p *pattern) size() int {
	reach := 15
	for i, from := range p {
		if from != open {
			reach |= i | int(max(from, 0))%second
		}
	}
	return 1 << bits.Len(uint(reach))
}

// indexes returns p as the numbers of lanes of that many bytes, if it moves or clears only such. Those of the
// second source follow the first's. Kept has a bit for each lane that is not cleared.
func (p *pattern) indexes(unit int) (index []ir.Bits, kept uint64, ok bool) {
	lanes := p.size() / unit
	index, kept = make([]ir.Bits, lanes), 1<<lanes-1
	starts := make([]int, lanes)
	for i, from := range p {
		if from == zeroed {
			kept &^= 1 << (i / unit)
		} else if from >= 0 {
			starts[i/unit], index[i/unit] = int(from)/unit*unit, ir.Bits(int(from)/second*lanes+int(from)%second/unit)
		}
	}
	return index, kept, !p.has(func(i, from int) bool { return from != starts[i/unit]+i%unit || kept>>(i/unit)&1 == 0 })
}

// coarseThenFine splits p into a move of whole units that brings each block what it
// needs, and a shuffle within blocks.
func (p pattern) coarseThenFine(unit int) (first, last pattern, ok bool) {
	var units [len(p) / 16][]int
	last = p.with(func(i, from int) int {
		block := &units[i/16]
		if !slices.Contains(*block, from/unit) {
			*block = append(*block, from/unit)
		}
		return i&blockBits + slices.Index(*block, from/unit)*unit%16 + from%unit
	})
	first = patternOf(len(p), func(i int) int {
		if block := units[i/16]; i&15/unit < len(block) {
			return block[i&15/unit]*unit + i%unit
		}
		return open
	})
	return first, last, !slices.ContainsFunc(units[:], func(block []int) bool { return len(block) > 16/unit })
}

// fineThenCoarse splits p, which has one source, into a shuffle that builds each unit of
// the result within one block, and a move of whole units.
func (p pattern) fineThenCoarse(unit int) (first, last pattern, ok bool) {
	first, last = patternOf(0, nil), patternOf(0, nil)
	var filled [len(p) / 16]int
	for start := 0; start < len(p); start += unit {
		bytes := p[start : start+unit]
		if !slices.ContainsFunc(bytes, func(from int8) bool { return from != open }) {
			continue
		}
		block := int(max(slices.Max(bytes), 0)) / 16
		if filled[block] == 16 || slices.ContainsFunc(bytes, func(from int8) bool { return from >= 0 && int(from)/16 != block }) {
			return first, last, false
		}
		at := 16*block + filled[block]
		filled[block] += unit
		for i, from := range bytes {
			first[at+i], last[start+i] = from, int8(at+i)
		}
	}
	return first, last, true
}

// blendFirst returns the blend of four-byte lanes that keeps all that p reads, if there is one.
func (p *pattern) blendFirst() (blend pattern, ok bool) {
	blend = patternOf(0, nil)
	clash := p.has(func(_, from int) bool {
		lane := from % second &^ 3
		if blend[lane] != open {
			return int(blend[lane]) != from&^3
		}
		for i := range 4 {
			blend[lane+i] = int8(from&^3 + i)
		}
		return false
	})
	return blend, !clash
}
