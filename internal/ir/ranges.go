package ir

import (
	"math"
	"math/bits"
)

// A Range bounds every lane of an integer, read as signed and as unsigned. It follows from the
// operands alone, never from the branches taken, so it also holds in lanes that are switched off.
type Range struct {
	Min, Max   int64
	UMin, UMax uint64
}

// Range returns the bounds of v, an integer.
func (f *Func) Range(v Value) Range { return f.ranges[f.instrs[v].bounds] }

// setRange does nothing unless v is an integer.
func (f *Func) setRange(v Value, r Range) {
	if i := f.instrs[v].bounds; i != 0 {
		f.ranges[i] = r
	}
}

// FitsSigned reports whether sign-extending the low bits, as many as e has, gives the value back.
func (r Range) FitsSigned(e Elem) bool {
	all := fullRange(e)
	return all.Min <= r.Min && r.Max <= all.Max
}

// FitsUnsigned is FitsSigned for zero extension.
func (r Range) FitsUnsigned(e Elem) bool { return r.UMax <= e.Ones() }

// ScalesBy reports whether multiplying by c, which is not zero, is sure not to wrap in 64 bits.
func (r Range) ScalesBy(c int64) bool {
	most := math.MaxInt64 / max(c, -c)
	return -most <= r.Min && r.Max <= most
}

func (r Range) union(s Range) Range {
	return Range{min(r.Min, s.Min), max(r.Max, s.Max), min(r.UMin, s.UMin), max(r.UMax, s.UMax)}
}

// Intersect returns the bounds of what is in both r and s.
func (r Range) Intersect(s Range) Range {
	return Range{max(r.Min, s.Min), min(r.Max, s.Max), max(r.UMin, s.UMin), min(r.UMax, s.UMax)}
}

var fullRanges = func() (all [Ptr + 1]Range) {
	for e := Bool; e <= Ptr; e++ {
		all[e] = Range{e.Signed(e.SignBit()), int64(e.SignBit() - 1), 0, e.Ones()}
	}
	return all
}()

func fullRange(e Elem) Range { return fullRanges[e] }

// signedRange returns the range from lo to hi, or all of e if that does not fit.
func signedRange(e Elem, lo, hi int64) Range {
	r := fullRange(e)
	if lo < r.Min || hi > r.Max {
		return r
	}
	r.Min, r.Max = lo, hi
	if (lo < 0) == (hi < 0) {
		r.UMin, r.UMax = Bits(lo)&e.Ones(), Bits(hi)&e.Ones()
	}
	return r
}

func unsignedRange(e Elem, lo, hi uint64) Range {
	r := fullRange(e)
	if hi > r.UMax {
		return r
	}
	r.UMin, r.UMax = lo, hi
	if (lo^hi)&e.SignBit() == 0 {
		r.Min, r.Max = e.Signed(lo), e.Signed(hi)
	}
	return r
}

// rangeOf bounds a new integer from the bounds of its operands.
func (f *Func) rangeOf(in *Instr) Range {
	e := in.Type.Elem
	x, y := f.Range(in.Args[0]), f.Range(in.Args[1])
	switch in.Op {
	case Const:
		if in.Aux == 0 {
			c := Bits(in.Imm)
			return Range{e.Signed(c), e.Signed(c), c, c}
		}
		lanes := f.Pool.tables[in.Aux]
		r := unsignedRange(e, lanes[0], lanes[0])
		for _, c := range lanes[1:] {
			r = r.union(unsignedRange(e, c, c))
		}
		return r
	case Param, Load:
		if in.Flags&Length != 0 {
			return signedRange(e, 0, MaxLength)
		}
	case Add:
		return addRange(e, x, y).Intersect(f.blendRange(e, in.Args[0], in.Args[1]))
	case Sub:
		return subRange(e, x, y)
	case Mul:
		return mulRange(e, x, y)
	case Shl:
		if y.UMax < uint64(e.Bits()-1) {
			return mulRange(e, x, unsignedRange(e, 1<<y.UMin, 1<<y.UMax))
		}
	case ShrU:
		return unsignedRange(e, x.UMin>>y.UMax, x.UMax>>y.UMin)
	case ShrS:
		return signedRange(e, min(x.Min>>y.UMin, x.Min>>y.UMax), max(x.Max>>y.UMin, x.Max>>y.UMax))
	case MulHiU:
		return unsignedRange(e, 0, mulHighUnsigned(lane{e: e, x: x.UMax, y: y.UMax}))
	case DivU:
		return unsignedRange(e, x.UMin/nonzero(y.UMax), x.UMax/nonzero(y.UMin))
	case RemU:
		return unsignedRange(e, 0, min(x.UMax, nonzero(y.UMax)-1))
	case DivS:
		if y.Min > 0 {
			return signedRange(e, min(x.Min/y.Min, 0), max(x.Max/y.Min, 0))
		}
	case RemS:
		if y.Min > 0 {
			return signedRange(e, min(max(x.Min, 1-y.Max), 0), max(min(x.Max, y.Max-1), 0))
		}
		return signedRange(e, min(x.Min, 0), max(x.Max, 0))
	case And:
		return unsignedRange(e, 0, min(x.UMax, y.UMax)).Intersect(bitwiseRange(e, x, y))
	case AndNot:
		return unsignedRange(e, 0, x.UMax).Intersect(bitwiseRange(e, x, y))
	case Or:
		return unsignedRange(e, max(x.UMin, y.UMin), smear(x.UMax|y.UMax)).Intersect(bitwiseRange(e, x, y))
	case Xor:
		return unsignedRange(e, 0, smear(x.UMax|y.UMax)).Intersect(bitwiseRange(e, x, y))
	case MinS:
		return signedRange(e, min(x.Min, y.Min), min(x.Max, y.Max))
	case MaxS:
		return signedRange(e, max(x.Min, y.Min), max(x.Max, y.Max))
	case MinU:
		return unsignedRange(e, min(x.UMin, y.UMin), min(x.UMax, y.UMax))
	case MaxU:
		return unsignedRange(e, max(x.UMin, y.UMin), max(x.UMax, y.UMax))
	case Abs:
		return unsignedRange(e, 0, max(uint64(-min(x.Min, 0)), uint64(max(x.Max, 0))))
	case PopCount, LeadingZeros, TrailingZeros:
		return unsignedRange(e, 0, uint64(e.Bits()))
	case ZExt:
		return unsignedRange(e, x.UMin, x.UMax)
	case SExt:
		return signedRange(e, x.Min, x.Max)
	case Narrow:
		return signedRange(e, x.Min, x.Max).Intersect(unsignedRange(e, x.UMin, x.UMax))
	case Select, Blend:
		return y.union(f.Range(in.Args[2]))
	case Splat, Extract, Pick, Permute:
		return x
	case Insert, Shuffle:
		return x.union(y)
	case MaskBits, SignBits:
		return unsignedRange(e, 0, math.MaxUint64>>max(64-f.Type(in.Args[0]).Lanes(), 0))
	case SumBytes:
		return unsignedRange(e, 0, 8*x.UMax)
	case Lookup:
		return unsignedRange(e, 0, x.UMax)
	}
	return fullRange(e)
}

// smear sets every bit below the highest one of x.
func smear(x uint64) uint64 { return math.MaxUint64 >> bits.LeadingZeros64(x) }

// bitwiseRange uses that no bitwise op breaks a run of sign bits which both operands have.
func bitwiseRange(e Elem, x, y Range) Range {
	hi := int64(smear(uint64(max(x.Max, y.Max, ^x.Min, ^y.Min))))
	return signedRange(e, ^hi, hi)
}

func addRange(e Elem, x, y Range) Range {
	r := fullRange(e)
	if lo, hi := x.Min+y.Min, x.Max+y.Max; (lo < x.Min) == (y.Min < 0) && (hi < x.Max) == (y.Max < 0) {
		r = signedRange(e, lo, hi)
	}
	if hi := x.UMax + y.UMax; hi >= x.UMax {
		r = r.Intersect(unsignedRange(e, x.UMin+y.UMin, hi))
	}
	return r
}

// blendRange bounds x*w + y*(total-w), which intervals alone would take to reach twice as far.
func (f *Func) blendRange(e Elem, p, q Value) Range {
	if f.Op(p) != Mul || f.Op(q) != Mul {
		return fullRange(e)
	}
	for i := range 8 {
		terms := [2]*Instr{f.At(p), f.At(q)}
		first, second := terms[i&1], terms[^i&1]
		weight, rest := first.Args[i>>1&1], f.At(second.Args[i>>2])
		if rest.Op == Sub && rest.Args[1] == weight && f.Range(weight).UMax <= f.Range(rest.Args[0]).UMin {
			blended := f.Range(first.Args[^i>>1&1]).union(f.Range(second.Args[i>>2^1]))
			if carry, hi := bits.Mul64(blended.UMax, f.Range(rest.Args[0]).UMax); carry == 0 {
				return unsignedRange(e, 0, hi)
			}
		}
	}
	return fullRange(e)
}

func subRange(e Elem, x, y Range) Range {
	r := fullRange(e)
	if lo, hi := x.Min-y.Max, x.Max-y.Min; (lo > x.Min) == (y.Max < 0) && (hi > x.Max) == (y.Min < 0) {
		r = signedRange(e, lo, hi)
	}
	if x.UMin >= y.UMax {
		r = r.Intersect(unsignedRange(e, x.UMin-y.UMax, x.UMax-y.UMin))
	}
	return r
}

func mulRange(e Elem, x, y Range) Range {
	r := fullRange(e)
	if carry, hi := bits.Mul64(x.UMax, y.UMax); carry == 0 {
		r = unsignedRange(e, x.UMin*y.UMin, hi)
	}
	if x.Min >= 0 && y.Min >= 0 {
		if carry, hi := bits.Mul64(Bits(x.Max), Bits(y.Max)); carry == 0 && hi <= math.MaxInt64 {
			return r.Intersect(signedRange(e, x.Min*y.Min, int64(hi)))
		}
		return r
	}
	lo, hi := int64(math.MaxInt64), int64(math.MinInt64)
	for _, p := range [...][2]int64{{x.Min, y.Min}, {x.Min, y.Max}, {x.Max, y.Min}, {x.Max, y.Max}} {
		product := p[0] * p[1]
		if e == I64 && int64(mulHighSigned(lane{e: I64, x: Bits(p[0]), y: Bits(p[1])})) != product>>63 {
			return r
		}
		lo, hi = min(lo, product), max(hi, product)
	}
	return r.Intersect(signedRange(e, lo, hi))
}
