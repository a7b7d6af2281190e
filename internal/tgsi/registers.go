package tgsi

import (
	"encoding/binary"
	"math/bits"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// as reads a word as an F32, an I32, or a Bool that says whether any bit is set.
func (t *translator) as(elem ir.Elem, word ir.Value) ir.Value {
	switch from := t.Type(word).Elem; {
	case from == elem:
		return word
	case from == ir.Bool:
		return t.Bitcast(elem, t.Do(ir.Select, word, t.I32(-1), t.I32(0)))
	case elem == ir.Bool:
		return t.DoConst(ir.Ne, t.Bitcast(ir.I32, word), 0)
	}
	return t.Bitcast(elem, word)
}

// number returns an index, less first, as an I32 that is at most last-first.
func (t *translator) number(i index, first, last int) ir.Value {
	n := t.I32(i.number - first)
	if i.address != nil {
		n = t.Do(ir.Add, t.as(ir.I32, t.read(i.address, int(i.address.swizzle[0]), ir.I32)), n)
	}
	return t.DoConst(ir.MinU, n, int64(last-first))
}

// place returns where an operand is in the arrays of its bank, if it has one.
func (t *translator) place(o *operand) gpu.Place {
	switch b := o.bank(); {
	case b == nil:
		return gpu.Place{}
	case o.address == nil:
		return gpu.Place{Word: o.number - b.first}
	default:
		return gpu.Place{Index: t.number(o.index, b.first, b.last), Stride: 1}
	}
}

func (t *translator) write(o *operand, channel int, word ir.Value) {
	t.writeAt(o, t.place(o), channel, word)
}

func (t *translator) writeAt(o *operand, at gpu.Place, channel int, word ir.Value) {
	if b := o.bank(); b != nil {
		t.arrays[b][channel].Store(at, t.as(ir.I32, word))
	} else {
		t.words[o.slot(channel)] = word
	}
}

// read returns a channel of a register. Where the word has no type yet, it gets the one hinted at.
func (t *translator) read(o *operand, channel int, hint ir.Elem) ir.Value {
	switch b := o.bank(); {
	case o.file.kind == constants:
		return t.constant(o, channel, hint)
	case o.file.kind == immediates:
		return t.immediate(o, channel, hint)
	case o.file.kind == systemValues:
		return o.file.registers[o.number].builtin(t.Emitter, channel)
	case b == nil:
		return t.words[o.slot(channel)]
	case b.written.has(channel):
		return t.arrays[b][channel].Load(hint, t.place(o))
	}
	return t.Zero(hint.Scalar())
}

func (t *translator) constant(o *operand, channel int, elem ir.Elem) ir.Value {
	within := func(f *file) ir.Value { return t.number(o.index, 0, len(f.registers)-1) }
	switch {
	case o.buffer == nil && o.address == nil:
		return t.Uniform(elem, gpu.Place{Word: o.file.word + o.number*channels + channel})
	case o.buffer == nil:
		return t.Uniform(elem, gpu.Place{Word: o.file.word + channel, Index: within(o.file), Stride: channels})
	}
	// A buffer that is not declared reads as zero.
	buffer, register, declared := t.number(*o.buffer, 0, maxBuffers), t.I32(0), t.Bool(false)
	for n := range maxBuffers {
		if f := &t.files[int(constants)+n]; len(f.registers) > 0 {
			chosen := t.DoConst(ir.Eq, buffer, int64(n))
			register = t.Do(ir.Select, chosen, t.DoConst(ir.Add, within(f), int64(f.word/channels)), register)
			declared = t.Do(ir.Or, declared, chosen)
		}
	}
	if t.Is(declared, 0) {
		return t.Zero(elem.Scalar())
	}
	return t.Do(ir.Select, declared, t.Uniform(elem, gpu.Place{Word: channel, Index: register, Stride: channels}), t.Zero(elem.Scalar()))
}

func (t *translator) immediate(o *operand, channel int, elem ir.Elem) ir.Value {
	registers := o.file.registers
	if o.address == nil {
		return t.ConstBits(elem.Scalar(), ir.Bits(registers[o.number].value[channel]))
	}
	if t.table == "" {
		table := make([]byte, channels*4*len(registers))
		for i, r := range registers {
			for c := 0; r != nil && c < channels; c++ {
				binary.LittleEndian.PutUint32(table[4*(c*len(registers)+i):], r.value[c])
			}
		}
		t.table = string(table)
	}
	size := 4 * len(registers)
	return t.Table(elem, t.table[channel*size:][:size], t.number(o.index, 0, len(registers)-1))
}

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
	switch written := uint8(a.in.dst[a.result].mask); {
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
	return a.value(&a.in.src[i], channel, letters[a.in.sources[i]])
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
