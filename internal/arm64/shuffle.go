package arm64

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/isel"
	"github.com/weftsimd/weft/internal/mach"
)

// laneOf returns the operand for lane k of x.
func laneOf(x operand, k int) operand {
	x.Disp = int64(k)
	return x
}

// inLane returns the scalar v as a lane of a vector register, if it is in one or was just taken from one.
func (s *selector) inLane(v ir.Value) (operand, bool) {
	t, x := s.f.Type(v), s.reg(v)
	if r := s.near(x); r.is(VUMOV, t.Size()) || r.is(VDUPlane, t.Size()) {
		return r.x, true
	}
	return x, isel.Class(t) == mach.Vector
}

func (s *selector) splat(n node) operand {
	if s.Pending(n.x) == ir.Load {
		from := s.address(n.x)
		if s.isOverwritten(n.v) {
			return s.def(FLDR, n.size, from)
		} else if from.Kind == mach.Address && from.Disp == 0 && from.Index == 0 {
			return s.def(VLD1R, n.size, from)
		}
		return s.def(VDUPlane, n.size, s.def(FLDR, n.size, from))
	}
	if from, ok := s.inLane(n.x); ok {
		return s.def(VDUPlane, n.size, from)
	}
	return s.def(VDUP, n.size, s.reg(n.x))
}

// isOverwritten reports whether the only use of v is to have each lane after the first replaced.
func (s *selector) isOverwritten(v ir.Value) bool {
	for k := 1; k < s.f.Type(v).Lanes(); k++ {
		if v = s.OnlyUser(v); s.f.Op(v) != ir.Insert || s.f.At(v).Imm != int64(k) {
			return false
		}
	}
	return true
}

func (s *selector) extract(n node) operand {
	from := laneOf(s.reg(n.x), int(n.Imm))
	switch {
	case !n.Type.Elem.IsFloat():
		return s.def(VUMOV, n.size, from)
	case n.Imm == 0:
		return from
	}
	return s.def(VDUPlane, n.size, from)
}

func (s *selector) insert(n node) operand {
	x := s.reg(n.x)
	if s.Pending(n.y) == ir.Load {
		return s.intoLane(VLD1lane, n.size, x, int(n.Imm), s.baseAddress(n.y))
	}
	if from, ok := s.inLane(n.y); ok {
		return s.intoLane(VINSlane, n.size, x, int(n.Imm), from)
	}
	return s.intoLane(VINS, n.size, x, int(n.Imm), s.reg(n.y))
}

// intoLane emits an op that replaces lane k of x.
func (s *selector) intoLane(op mach.Op, size int, x operand, k int, from operand) operand {
	result := s.newReg(vec)
	s.F.Emit(op, size, laneOf(result, k), x, from)
	return result
}

// lookUp clears the bits of an index that TBL heeds and Lookup does not.
func (s *selector) lookUp(n node) operand {
	index := s.reg(n.y)
	if !s.isBelow16(n.y) {
		index = s.def(VAND, 1, index, s.splatOf(1, 0x8f))
	}
	return s.def(VTBL, 1, s.reg(n.x), index)
}

func (s *selector) isBelow16(v ir.Value) bool {
	if buffer := s.f.Arg(v, ir.ArgBuffer); s.f.Op(v) == ir.Load && s.f.Op(buffer) == ir.Data {
		return slices.Max([]byte(s.f.Text(buffer))) < vectorBytes
	}
	return s.f.Range(v).UMax < vectorBytes
}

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
				return s.def(VREV16+mach.Op(log2(group/2)), size, x)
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
				isZero := i/size%2 != 0
				extends = extends && (at == ir.DontCare || isZero && at >= vectorBytes || !isZero && at == 8*int(half)+i/(2*size)*size+i%size)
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
