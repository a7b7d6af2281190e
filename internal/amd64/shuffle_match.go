package amd64

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/mach"
)

// Each instruction that moves bytes is described by where it takes each byte from, given its immediate.
// Finding the one for a pattern is then a search of that table, with no case written for any of them.

// A shuffler describes an instruction that moves bytes. Its immediate has fields
// of some bits, each of which decides one unit of the result, and then repeat.
type shuffler struct {
	op           mach.Op
	unit, fields int
	bits         uint
	from         func(field, i int) int
	unfit        int // the sum of the sizes at which from is wrong, or something else is quicker
}

func byFields(op mach.Op, unit, fields int, bits uint, from func(field, i int) int) shuffler {
	return shuffler{op: op, unit: unit, fields: fields, bits: bits, from: from}
}

// byImm describes an instruction whose immediate is one number.
func byImm(op mach.Op, bits uint, from func(imm, i int) int) shuffler {
	return byFields(op, len(pattern{}), 1, bits, from)
}

func fixed(op mach.Op, from func(i int) int) shuffler {
	return byImm(op, 0, func(_, i int) int { return from(i) })
}

func broadcaster(op mach.Op, n int) shuffler { return fixed(op, func(i int) int { return i % n }) }

// unpacker interleaves units of n bytes, from the byte first of each block on.
func unpacker(op mach.Op, n, first int) shuffler {
	return fixed(op, func(i int) int { return i&blockBits + first + i&15/(2*n)*n + i%n + i/n%2*second })
}

func extender(op mach.Op, from, to int) shuffler {
	return fixed(op, func(i int) int { return choose(i%to < from, i/to*from+i%to, zeroed) })
}

func truncator(op mach.Op, from, to int) shuffler {
	s := fixed(op, func(i int) int { return choose(i/to*from < second, i/to*from+i%to, open) })
	s.unfit = 16
	return s
}

func extractor(op mach.Op, n int, bits uint) shuffler {
	return byImm(op, bits, func(imm, i int) int { return choose(i < n, imm*n+i, open) })
}

func inserter(op mach.Op, n int, bits uint) shuffler {
	return byImm(op, bits, func(imm, i int) int { return choose(i/n == imm, second+i%n, i) })
}

// aligner shifts two whole registers of that size, the first above the second, down by four-byte lanes.
func aligner(size int) shuffler {
	s := byImm(VALIGND, uint(bits.Len(uint(size/8))), func(imm, i int) int { return choose(i+4*imm < size, second+i+4*imm, i+4*imm-size) })
	s.unfit = ^size
	return s
}

// shufflers lists the single instructions, cheapest first.
var shufflers = [...]shuffler{
	byFields(VPBLENDD, 4, 8, 1, func(f, i int) int { return f*second + i }),
	byFields(VPSHUFD, 4, 4, 2, func(f, i int) int { return i&blockBits + 4*f + i%4 }),
	unpacker(VPUNPCKLBW, 1, 0), unpacker(VPUNPCKLWD, 2, 0), unpacker(VPUNPCKLDQ, 4, 0), unpacker(VPUNPCKLQDQ, 8, 0),
	unpacker(VPUNPCKHBW, 1, 8), unpacker(VPUNPCKHWD, 2, 8), unpacker(VPUNPCKHDQ, 4, 8), unpacker(VPUNPCKHQDQ, 8, 8),
	byFields(VPSHUFLW, 2, 4, 2, func(f, i int) int { return choose(i&8 == 0, i&blockBits+2*f+i%2, i) }),
	byFields(VPSHUFHW, 2, 4, 2, func(f, i int) int { return choose(i&8 != 0, i&^7+2*f+i%2, i) }),
	byImm(VPSRLDQ, 4, func(f, i int) int { return choose(i&15+f < 16, i+f, zeroed) }),
	byImm(VPSLLDQ, 4, func(f, i int) int { return choose(i&15 >= f, i-f, zeroed) }),
	byFields(VPBLENDW, 2, 8, 1, func(f, i int) int { return f*second + i }),
	byFields(VSHUFPS, 4, 4, 2, func(f, i int) int { return i/8%2*second + i&blockBits + 4*f + i%4 }),
	byFields(VSHUFPD, 8, 8, 1, func(f, i int) int { return i/8%2*second + i&blockBits + 8*f + i%8 }),
	byImm(VPALIGNR, 4, func(f, i int) int { return choose(i&15+f < 16, second+i+f, i+f-16) }),
	extractor(VEXTRACTI128, 16, 2), inserter(VINSERTI128, 16, 2), extractor(VEXTRACTI64X4, 32, 1), inserter(VINSERTI64X4, 32, 1),
	broadcaster(VPBROADCASTQ, 8), broadcaster(VPBROADCASTD, 4), broadcaster(VPBROADCASTW, 2), broadcaster(VPBROADCASTB, 1),
	extender(VPMOVZXBW, 1, 2), extender(VPMOVZXBD, 1, 4), extender(VPMOVZXBQ, 1, 8),
	extender(VPMOVZXWD, 2, 4), extender(VPMOVZXWQ, 2, 8), extender(VPMOVZXDQ, 4, 8),
	byFields(VPERMQ, 8, 4, 2, func(f, i int) int { return i&32 + 8*f + i%8 }),
	byFields(VPERM2I128, 16, 2, 4, func(f, i int) int { return choose(f < 8, f/2%2*second+f%2*16+i%16, zeroed) }),
	byFields(VSHUFI32X4, 16, 4, 2, func(f, i int) int { return i/32*second + 16*f + i%16 }),
	aligner(32), aligner(64),
	truncator(VPMOVQD, 8, 4), truncator(VPMOVQW, 8, 2), truncator(VPMOVQB, 8, 1),
	truncator(VPMOVDW, 4, 2), truncator(VPMOVDB, 4, 1), truncator(VPMOVWB, 2, 1),
}

// A match is a shuffler with its immediate, and the source that each of its inputs is.
type match struct {
	*shuffler
	imm    int64
	inputs [2]int
}

// zeros is the number of a source that is all zeros.
const zeros = 2

// single finds one instruction that makes p.
func (s shuffling) single(p pattern) (m match, ok bool) {
	if m, ok = s.matches[p]; !ok {
		if s.matches == nil {
			s.matches = map[pattern]match{}
		}
		m = s.search(p)
		s.matches[p] = m
	}
	return m, m.shuffler != nil
}

func (s shuffling) search(p pattern) (m match) {
	size, orders := p.size(), [][2]int{{0, 0}, {0, zeros}, {zeros, 0}}
	if p.reads(1) {
		orders = [][2]int{{0, 1}, {1, 0}}
	}
	for _, m.inputs = range orders {
		for i := range shufflers {
			if m.shuffler = &shufflers[i]; m.unfit&size == 0 && forms[m.op].exists(size, s.evex) && m.solve(&p, size) {
				return m
			}
		}
	}
	return match{}
}

// solve looks for the immediate with which m makes p, one field at a time.
func (m *match) solve(p *pattern, size int) bool {
	fits := func(k, field int) bool {
		for start := k * m.unit; start < size; start += m.unit * m.fields {
			for i := start; i < min(start+m.unit, size); i++ {
				if p[i] == open {
					continue
				}
				from := m.from(field, i)
				if from >= 0 {
					source := m.inputs[from/second]
					from = choose(source == zeros, zeroed, source*second+from%second)
				}
				if from != int(p[i]) {
					return false
				}
			}
		}
		return true
	}
	m.imm = 0
	for k := range m.fields {
		field := 0
		for !fits(k, field) {
			if field++; field == 1<<m.bits {
				return false
			}
		}
		m.imm |= int64(field) << (uint(k) * m.bits)
	}
	return true
}
