package tgsi

import (
	"math/bits"

	"github.com/weftsimd/weft/internal/ir"
)

// operands are the sources of an instruction, as one channel of one of its results sees them.
type operands struct {
	*translator
	in              *instruction
	result, channel int
}

// letters gives the types that signatures name. A w is a word, in whatever type it has.
var letters = [...]ir.Elem{'f': ir.F32, 'i': ir.I32, 'd': ir.F64, 'l': ir.I64, 'b': ir.Bool, 'w': ir.Void}

func (a operands) x() ir.Value { return a.source(0) }
func (a operands) y() ir.Value { return a.source(1) }
func (a operands) z() ir.Value { return a.source(2) }

func isWide(letter byte) bool { return letter == 'd' || letter == 'l' }

// source returns the part of source i that goes with the channel. A 64-bit number takes two
// channels, so where widths differ, the two numbers of one register go with x and y of the other.
func (a operands) source(i int) ir.Value {
	if a.in.results == "" {
		return a.at(i, 0)
	}
	c, from, to := a.channel, a.in.sources[i], a.in.results[a.result]
	switch written := uint8(a.in.operands[a.result].mask); {
	case isWide(from) && (isWide(to) || to == 'b'):
		c &^= 1
	case isWide(to):
		c /= 2
	case isWide(from) && bits.OnesCount8(written) == 2: // Mesa also writes any two channels, in order
		c = 2 * bits.OnesCount8(written&(1<<c-1))
	case isWide(from):
		c = c % 2 * 2
	}
	return a.at(i, c)
}

// at returns source i from a channel on, in the type that the signature gives it.
func (a operands) at(i, channel int) ir.Value {
	return a.value(a.in.src(i), channel, letters[a.in.sources[i]])
}

// first returns the first n channels of source i.
func (a operands) first(i, n int) []ir.Value {
	values := make([]ir.Value, n)
	for c := range values {
		values[c] = a.at(i, c)
	}
	return values
}

// value applies an operand's swizzle and modifiers. Those of a plain word treat it as a float.
func (t *translator) value(o *operand, channel int, elem ir.Elem) ir.Value {
	word := func(c int, elem ir.Elem) ir.Value { return t.as(elem, t.read(o, int(o.swizzle[c]), elem)) }
	var x ir.Value
	switch modified := o.abs || o.negate; {
	case elem == ir.Void && !modified:
		return t.read(o, int(o.swizzle[channel]), ir.F32)
	case elem == ir.Void:
		x = word(channel, ir.F32)
	case elem == ir.Bool && !modified:
		return t.as(ir.Bool, t.read(o, int(o.swizzle[channel]), ir.I32))
	case elem == ir.Bool:
		return t.as(ir.Bool, t.value(o, channel, ir.I32))
	case elem.Size() == 8:
		halves := [2]ir.Value{word(channel, ir.I32), word(channel+1, ir.I32)}
		if x = t.wide[halves]; x == ir.None || !t.Visible(x) {
			x = t.Join(elem, halves[0], halves[1])
		}
		x = t.Bitcast(elem, x)
	default:
		x = word(channel, elem)
	}
	isInt := t.Type(x).Elem.IsInt()
	switch {
	case o.abs && isInt:
		x = t.Do(ir.Abs, x)
	case o.abs:
		x = t.Do(ir.FAbs, x)
	}
	switch {
	case o.negate && isInt:
		return t.Neg(x)
	case o.negate:
		return t.Do(ir.FNeg, x)
	}
	return x
}
