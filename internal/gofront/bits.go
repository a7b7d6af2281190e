package gofront

import "github.com/weftsimd/weft/internal/ir"

// bitsFunctions holds package math/bits, by name without the width, which the arguments show.
var bitsFunctions = map[string]intrinsic{
	"OnesCount": counting(ir.PopCount), "LeadingZeros": counting(ir.LeadingZeros), "TrailingZeros": counting(ir.TrailingZeros),
	"ReverseBytes": plain(ir.ByteSwap),
	"Len":          bitLength,
	"Reverse":      reverseBits,
	"RotateLeft":   rotateLeft,
	"Add":          addWithCarry,
	"Sub":          subWithBorrow,
	"Mul":          fullProduct,
	"Div":          fullQuotient,
	"Rem":          fullRemainder,
}

func widthOf(b *ir.Builder, x ir.Value) int64 { return int64(b.Type(x).Elem.Bits()) }

func counting(op ir.Op) intrinsic {
	return func(t *translator, a value) value { return scalar(t.b.Convert(ir.ZExt, ir.I64, t.b.Do(op, a[0].x))) }
}

func bitLength(t *translator, a value) value {
	b, x := t.b, a[0].x
	return scalar(b.Convert(ir.ZExt, ir.I64, b.Do(ir.Sub, b.Const(b.Type(x), widthOf(b, x)), b.Do(ir.LeadingZeros, x))))
}

// reverseBits reverses the bytes, then swaps the halves of each byte, of each half and of each quarter.
func reverseBits(t *translator, a value) value {
	b, x := t.b, a[0].x
	if widthOf(b, x) > 8 {
		x = b.Do(ir.ByteSwap, x)
	}
	for i, lower := range []int64{0x0f, 0x33, 0x55} {
		mask, by := lower*0x0101010101010101, int64(4>>i)
		x = b.Do(ir.Or, b.DoConst(ir.Shl, b.DoConst(ir.And, x, mask), by), b.DoConst(ir.And, b.DoConst(ir.ShrU, x, by), mask))
	}
	return scalar(x)
}

func rotateLeft(t *translator, a value) value {
	b, x := t.b, a[0].x
	count, last := b.Convert(ir.Narrow, b.Type(x).Elem, a[1].x), widthOf(b, x)-1
	return scalar(b.Do(ir.Or, b.Do(ir.Shl, x, b.DoConst(ir.And, count, last)), b.Do(ir.ShrU, x, b.DoConst(ir.And, b.Neg(count), last))))
}

// topMajority returns 1 if at least two of x, y and z have their top bit set, else 0.
func topMajority(b *ir.Builder, x, y, z ir.Value) ir.Value {
	return b.DoConst(ir.ShrU, b.Do(ir.Xor, x, b.Do(ir.And, b.Do(ir.Xor, x, y), b.Do(ir.Xor, x, z))), widthOf(b, x)-1)
}

func addWithCarry(t *translator, a value) value {
	b, x, y := t.b, a[0].x, a[1].x
	sum := b.Do(ir.Add, b.Do(ir.Add, x, y), a[2].x)
	return value{{x: sum}, {x: topMajority(b, x, y, b.Not(sum))}}
}

func subWithBorrow(t *translator, a value) value {
	b, x, y := t.b, a[0].x, a[1].x
	difference := b.Do(ir.Sub, b.Do(ir.Sub, x, y), a[2].x)
	return value{{x: difference}, {x: topMajority(b, y, difference, b.Not(x))}}
}

func fullProduct(t *translator, a value) value {
	return value{{x: t.b.Do(ir.MulHiU, a[0].x, a[1].x)}, {x: t.b.Do(ir.Mul, a[0].x, a[1].x)}}
}

func fullQuotient(t *translator, a value) value {
	hi, lo, y := a[0].x, a[1].x, a[2].x
	t.checkDivisor(y)
	t.check(t.b.Do(ir.LtU, hi, y), Trap{Kind: TrapOverflow}, ir.None, ir.None)
	quotient, remainder := divideDouble(t.b, hi, lo, y)
	return value{{x: quotient}, {x: remainder}}
}

func fullRemainder(t *translator, a value) value {
	hi, lo, y := a[0].x, a[1].x, a[2].x
	t.checkDivisor(y)
	if widthOf(t.b, y) == 64 {
		hi = t.b.Do(ir.RemU, hi, y)
	}
	_, remainder := divideDouble(t.b, hi, lo, y)
	return scalar(remainder)
}

// divideDouble divides the two words hi and lo by y. If they have 64 bits, hi must be less than y,
// and this is long division in base 2³², after scaling y to have its top bit set.
func divideDouble(b *ir.Builder, hi, lo, y ir.Value) (quotient, remainder ir.Value) {
	const digit = 1<<32 - 1
	join := func(upper, lower ir.Value) ir.Value { return b.Do(ir.Or, b.DoConst(ir.Shl, upper, 32), lower) }
	if widthOf(b, y) == 32 {
		wide := func(x ir.Value) ir.Value { return b.Convert(ir.ZExt, ir.I64, x) }
		quotient = b.Convert(ir.Narrow, ir.I32, b.Do(ir.DivU, join(wide(hi), wide(lo)), wide(y)))
		return quotient, b.Do(ir.Sub, lo, b.Do(ir.Mul, quotient, y))
	}
	scale := b.Do(ir.LeadingZeros, y)
	remainder = b.Do(ir.Or, b.Do(ir.Shl, hi, scale), b.Do(ir.ShrU, lo, b.Do(ir.Sub, b.I64(64), scale)))
	y, lo, quotient = b.Do(ir.Shl, y, scale), b.Do(ir.Shl, lo, scale), b.I64(0)
	yUpper, yLower := b.DoConst(ir.ShrU, y, 32), b.DoConst(ir.And, y, digit)
	for _, next := range []ir.Value{b.DoConst(ir.ShrU, lo, 32), b.DoConst(ir.And, lo, digit)} {
		// A guess from the upper digit of y is at most two too large.
		guess := b.DoConst(ir.MinU, b.Do(ir.DivU, remainder, yUpper), digit)
		for range 2 {
			left := b.Do(ir.Sub, remainder, b.Do(ir.Mul, guess, yUpper))
			tooLarge := b.Do(ir.And, b.DoConst(ir.LeU, left, digit), b.Do(ir.LtU, join(left, next), b.Do(ir.Mul, guess, yLower)))
			guess = b.Do(ir.Select, tooLarge, b.DoConst(ir.Sub, guess, 1), guess)
		}
		quotient, remainder = join(quotient, guess), b.Do(ir.Sub, join(remainder, next), b.Do(ir.Mul, guess, y))
	}
	return quotient, b.Do(ir.ShrU, remainder, scale)
}
