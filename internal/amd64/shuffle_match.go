package amd64

import "github.com/weftsimd/weft/internal/mach"

// A pattern says where each byte of a result comes from: a byte of the first
// source, second plus a byte of the other, or one of the two values below.
type pattern [32]int8

const (
	open   = -1 // anything will do
	zeroed = -2
	second = 32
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

// crosses reports whether a byte moves from one half of a register to the other.
func (p *pattern) crosses() bool { return p.has(func(i, from int) bool { return (i^from)&16 != 0 }) }

// size returns the smallest operation that reaches all the bytes involved.
func (p *pattern) size() int {
	for i, from := range p {
		if from != open && i >= 16 || from >= 0 && from&16 != 0 {
			return 32
		}
	}
	return 16
}

// A shuffler describes an instruction that moves bytes. Its immediate has fields
// of some bits, each of which decides one unit of the result, and then repeat.
type shuffler struct {
	op           mach.Op
	unit, fields int
	bits         uint
	from         func(field, i int) int
}

func fixed(op mach.Op, from func(i int) int) shuffler {
	return shuffler{op, 32, 1, 0, func(_, i int) int { return from(i) }}
}

func broadcaster(op mach.Op, n int) shuffler { return fixed(op, func(i int) int { return i % n }) }

// unpacker interleaves units of n bytes, from the byte first of each half on.
func unpacker(op mach.Op, n, first int) shuffler {
	return fixed(op, func(i int) int { return i&16 + first + i&15/(2*n)*n + i%n + i/n%2*second })
}

func extender(op mach.Op, from, to int) shuffler {
	return fixed(op, func(i int) int { return when(i%to < from, i/to*from+i%to, zeroed) })
}

func when(c bool, yes, no int) int {
	if c {
		return yes
	}
	return no
}

// shufflers lists the single instructions, cheapest first.
var shufflers = [...]shuffler{
	{VPBLENDD, 4, 8, 1, func(f, i int) int { return f*second + i }},
	{VPSHUFD, 4, 4, 2, func(f, i int) int { return i&16 + 4*f + i%4 }},
	unpacker(VPUNPCKLBW, 1, 0), unpacker(VPUNPCKLWD, 2, 0), unpacker(VPUNPCKLDQ, 4, 0), unpacker(VPUNPCKLQDQ, 8, 0),
	unpacker(VPUNPCKHBW, 1, 8), unpacker(VPUNPCKHWD, 2, 8), unpacker(VPUNPCKHDQ, 4, 8), unpacker(VPUNPCKHQDQ, 8, 8),
	{VPSHUFLW, 2, 4, 2, func(f, i int) int { return when(i&8 == 0, i&16+2*f+i%2, i) }},
	{VPSHUFHW, 2, 4, 2, func(f, i int) int { return when(i&8 != 0, i&24+2*f+i%2, i) }},
	{VPSRLDQ, 32, 1, 4, func(f, i int) int { return when(i&15+f < 16, i+f, zeroed) }},
	{VPSLLDQ, 32, 1, 4, func(f, i int) int { return when(i&15 >= f, i-f, zeroed) }},
	{VPBLENDW, 2, 8, 1, func(f, i int) int { return f*second + i }},
	{VSHUFPS, 4, 4, 2, func(f, i int) int { return i&8*4 + i&16 + 4*f + i%4 }},
	{VSHUFPD, 8, 4, 1, func(f, i int) int { return i&8*4 + i&16 + 8*f + i%8 }},
	{VPALIGNR, 32, 1, 4, func(f, i int) int { return when(i&15+f < 16, second+i+f, i+f-16) }},
	fixed(VEXTRACTI128, func(i int) int { return when(i < 16, 16+i, open) }),
	fixed(VINSERTI128, func(i int) int { return when(i < 16, i, second+i-16) }),
	broadcaster(VPBROADCASTQ, 8), broadcaster(VPBROADCASTD, 4), broadcaster(VPBROADCASTW, 2), broadcaster(VPBROADCASTB, 1),
	extender(VPMOVZXBW, 1, 2), extender(VPMOVZXBD, 1, 4), extender(VPMOVZXBQ, 1, 8),
	extender(VPMOVZXWD, 2, 4), extender(VPMOVZXWQ, 2, 8), extender(VPMOVZXDQ, 4, 8),
	{VPERMQ, 8, 4, 2, func(f, i int) int { return 8*f + i%8 }},
	{VPERM2I128, 16, 2, 4, func(f, i int) int { return when(f < 8, f%4*16+i%16, zeroed) }},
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
func (p *pattern) single() (m match, ok bool) {
	size, orders := p.size(), [][2]int{{0, 0}, {0, zeros}, {zeros, 0}}
	if p.reads(1) {
		orders = [][2]int{{0, 1}, {1, 0}}
	}
	for _, m.inputs = range orders {
		for i := range shufflers {
			if m.shuffler = &shufflers[i]; int(forms[m.op].sizes)&size != 0 && m.solve(p) {
				return m, true
			}
		}
	}
	return m, false
}

// solve looks for the immediate with which m makes p, one field at a time.
func (m *match) solve(p *pattern) bool {
	fits := func(k, field int) bool {
		for start := k * m.unit; start < len(p); start += m.unit * m.fields {
			for i := start; i < start+m.unit; i++ {
				if p[i] == open {
					continue
				}
				from := m.from(field, i)
				if from >= 0 {
					source := m.inputs[from/second]
					from = when(source == zeros, zeroed, source*second+from%second)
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
	if m.op == VEXTRACTI128 || m.op == VINSERTI128 {
		m.imm = 1 // the upper half
	}
	return true
}
