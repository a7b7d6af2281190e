package arm64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// Shuffles are lowered on bytes, whatever their element. One instruction with no constant is best;
// failing that, a table look-up makes any pattern.

// A pattern gives the source of each byte of a register: one of the 32 in two others, or DontCare.
type pattern [vectorBytes]int

// matches reports whether p takes lane from(k) of the two registers for each lane k of that size.
// With one source, it stands for both.
func (p *pattern) matches(sources, size int, from func(k int) int) bool {
	for i, at := range p {
		if at != ir.DontCare && at != (from(i/size)*size+i%size)%(sources*vectorBytes) {
			return false
		}
	}
	return true
}

func (p pattern) swapped() pattern {
	for i, at := range p {
		if at != ir.DontCare {
			p[i] = at ^ vectorBytes
		}
	}
	return p
}

// first returns some byte of p that is not open, and its source.
func (p *pattern) first() (i, at int) {
	i = max(slices.IndexFunc(p[:], func(at int) bool { return at != ir.DontCare }), 0)
	return i, p[i]
}

// permutations gives the lane that each instruction takes for lane k of n.
var permutations = [...]struct {
	op   mach.Op
	from func(k, n int) int
}{
	{VZIP1, func(k, n int) int { return k%2*n + k/2 }},
	{VZIP2, func(k, n int) int { return k%2*n + k/2 + n/2 }},
	{VUZP1, func(k, _ int) int { return 2 * k }},
	{VUZP2, func(k, _ int) int { return 2*k + 1 }},
	{VTRN1, func(k, n int) int { return k%2*n + k&^1 }},
	{VTRN2, func(k, n int) int { return k%2*n + k | 1 }},
}

func (s *selector) shuffle(n node) operand {
	lanes, order := s.f.Type(n.x).Lanes(), s.f.Order(n.v)
	var p pattern
	for i := range p {
		if p[i] = ir.DontCare; i/n.size < len(order) && order[i/n.size] != ir.DontCare {
			k := order[i/n.size]
			p[i] = k%lanes*n.size + i%n.size
			if k >= lanes && n.x != n.y {
				p[i] += vectorBytes
			}
		}
	}
	x, y := n.x, n.y
	if s.f.Is(x, 0) || !slices.ContainsFunc(p[:], func(at int) bool { return 0 <= at && at < vectorBytes }) {
		x, y, p = y, x, p.swapped()
	}
	switch {
	case slices.Max(p[:]) < vectorBytes:
		return s.shuffleOne(p, s.reg(x))
	case s.f.Is(y, 0):
		return s.shuffleWithZeros(p, s.reg(x))
	}
	return s.shuffleTwo(p, s.reg(x), s.reg(y))
}

// byPermuting returns the one instruction with no constant that makes p from x and y, if there is any.
func (s *selector) byPermuting(p pattern, sources int, x, y operand) (operand, bool) {
	i, at := p.first()
	if by := (at - i) & (sources*vectorBytes - 1); by < vectorBytes && p.matches(sources, 1, func(k int) int { return k + by }) {
		if by == 0 {
			return x, true
		}
		return s.def(VEXT, 1, x, y, mach.Imm(int64(by))), true
	}
	for size := 8; size > 0; size /= 2 {
		for _, perm := range permutations {
			switch {
			case !p.matches(sources, size, func(k int) int { return perm.from(k, vectorBytes/size) }):
			case perm.op == VZIP1 && size == 8:
				return s.joinHalves(x, y), true
			case perm.op == VUZP1 || perm.op == VUZP2:
				return s.unzip(perm.op, size, x, y), true
			default:
				return s.def(perm.op, size, x, y), true
			}
		}
	}
	return operand{}, false
}

func (s *selector) shuffleOne(p pattern, x operand) operand {
	if result, ok := s.byPermuting(p, 1, x, x); ok {
		return result
	}
	_, at := p.first()
	for size := 8; size > 0; size /= 2 {
		if p.matches(1, size, func(int) int { return at / size }) {
			return s.def(VDUPlane, size, laneOf(x, at/size))
		}
		for group := 2 * size; group <= 8; group *= 2 {
			if p.matches(1, size, func(k int) int { return k ^ (group/size - 1) }) {
				return s.def(reversingWithin[group], size, x)
			}
		}
	}
	return s.def(VTBL, 1, x, s.indexes(p))
}

// indexes returns the operand with which TBL or TBX takes the bytes of p's first source.
func (s *selector) indexes(p pattern) operand {
	var bytes [vectorBytes]byte
	for i, at := range p {
		if bytes[i] = byte(at); at >= vectorBytes {
			bytes[i] = 0xff
		}
	}
	return mach.R(s.Bytes(bytes[:]))
}

func (s *selector) shuffleWithZeros(p pattern, x operand) operand {
	for size := 1; size < 8; size *= 2 {
		for _, half := range [...]mach.Cond{0, upper} {
			extends := true
			for i, at := range p {
				isZero, source := i/size%2 != 0, 8*int(half)+i/(2*size)*size+i%size
				extends = extends && (at == ir.DontCare || isZero && at >= vectorBytes || !isZero && at == source)
			}
			if extends {
				return s.defIf(half, VXTL, size, x)
			}
		}
	}
	return s.def(VTBL, 1, x, s.indexes(p))
}

func (s *selector) shuffleTwo(p pattern, x, y operand) operand {
	for _, rule := range [...]func(pattern, operand, operand) (operand, bool){
		func(p pattern, x, y operand) (operand, bool) { return s.byPermuting(p, 2, x, y) }, s.byInserting,
	} {
		for range 2 {
			if result, ok := rule(p, x, y); ok {
				return result
			}
			p, x, y = p.swapped(), y, x
		}
	}
	var fromX [vectorBytes]byte
	inPlace := [2]bool{true, true}
	for i, at := range p {
		if at == ir.DontCare {
			continue
		}
		if inPlace[at/vectorBytes] = inPlace[at/vectorBytes] && at%vectorBytes == i; at < vectorBytes {
			fromX[i] = 0xff
		}
	}
	switch {
	case inPlace[0] && inPlace[1]:
		return s.def(VBSL, 1, mach.R(s.Bytes(fromX[:])), x, y)
	case inPlace[1]:
		return s.def(VTBX, 1, y, x, s.indexes(p))
	case !inPlace[0]:
		x = s.def(VTBL, 1, x, s.indexes(p))
	}
	return s.def(VTBX, 1, x, y, s.indexes(p.swapped()))
}

// byInserting applies if p is x with one lane of y.
func (s *selector) byInserting(p pattern, x, y operand) (operand, bool) {
	i := slices.IndexFunc(p[:], func(at int) bool { return at >= vectorBytes })
	for size := 8; size > 0; size /= 2 {
		if p.matches(2, size, func(k int) int {
			if k == i/size {
				return p[i] / size
			}
			return k
		}) {
			return s.intoLane(VINSlane, size, x, i/size, laneOf(y, p[i]%vectorBytes/size)), true
		}
	}
	return operand{}, false
}
