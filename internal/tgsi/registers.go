package tgsi

import (
	"encoding/binary"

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

// number returns which register o is, less first, as an I32 that is at most last-first.
func (t *translator) number(o *operand, first, last int) ir.Value {
	n := t.I32(int(o.number) - first)
	if a := o.address(); a != nil {
		n = t.Do(ir.Add, t.as(ir.I32, t.read(a, int(a.swizzle[0]), ir.I32)), n)
	}
	return t.DoConst(ir.MinU, n, int64(last-first))
}

// place returns where an operand is in the arrays of its bank, if it has one.
func (t *translator) place(o *operand) gpu.Place {
	switch b := o.bank(); {
	case b == nil:
		return gpu.Place{}
	case o.indirect == nil:
		return gpu.Place{Word: int(o.number) - b.first}
	default:
		return gpu.Place{Index: t.number(o, b.first, b.last), Stride: 1}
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
	within := func(f *file) ir.Value { return t.number(o, 0, len(f.registers)-1) }
	switch {
	case o.indirect == nil:
		return t.Uniform(elem, gpu.Place{Word: o.file.word + int(o.number)*channels + channel})
	case o.indirect.buffer == nil:
		return t.Uniform(elem, gpu.Place{Word: o.file.word + channel, Index: within(o.file), Stride: channels})
	}
	// A buffer that is not declared reads as zero.
	buffer, register, declared := t.number(o.indirect.buffer, 0, maxBuffers), t.I32(0), t.Bool(false)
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
	if o.indirect == nil {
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
	return t.Table(elem, t.table[channel*size:][:size], t.number(o, 0, len(registers)-1))
}
