package gpu

import (
	"encoding/binary"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// This file reaches what a shader may index at run time: uniforms, constant tables and private arrays.

// A Place is word Word + Index*Stride of some memory. Index is an I32, or None for zero. An index
// that would leave the memory is clamped, but a front end should keep it within its own array.
type Place struct {
	Word   int
	Index  ir.Value
	Stride int
}

// address returns where a number of that many words at p is, in a buffer of the given size, which
// must hold it for an index of zero.
func (e *Emitter) address(buffer ir.Value, size int, p Place, words int) ir.Address {
	at := ir.Address{Buffer: buffer, Offset: int64(p.Word * wordSize)}
	if p.Index != ir.None && p.Stride > 0 {
		index := e.DoConst(ir.MinU, p.Index, int64((size-words-p.Word)/p.Stride))
		at.Index, at.Scale = e.Convert(ir.ZExt, ir.I64, index), int64(p.Stride*wordSize)
	}
	return at
}

// Uniform reads a number of 32 or 64 bits from the module's memory.
func (e *Emitter) Uniform(elem ir.Elem, p Place) ir.Value {
	at := e.address(e.uniforms, len(e.module.Memory), p, elem.Size()/wordSize)
	if at.Index != ir.None { // narrow bounds let a small table stay in registers
		end := at.Offset + e.Range(at.Index).Max*at.Scale + int64(elem.Size())
		at.Buffer = e.Span("uniforms", at.Buffer, e.I64(at.Offset), e.I64(end))
	}
	return e.fromWords(elem, func(elem ir.Elem, k int) ir.Value { return e.fixedLoad(elem, at.Plus(int64(k*wordSize))) })
}

// Constant returns, as a constant, the number at a word that belongs to a Constant uniform.
func (e *Emitter) Constant(elem ir.Elem, word int) ir.Value {
	return e.fromWords(elem, func(elem ir.Elem, k int) ir.Value {
		return e.ConstBits(elem.Scalar(), ir.Bits(e.variant.Memory[word+k]))
	})
}

// Table returns word index, an I32, of some constant words, which are little-endian.
func (e *Emitter) Table(elem ir.Elem, words string, index ir.Value) ir.Value {
	return e.fixedLoad(elem, e.address(e.Data(words), len(words)/wordSize, Place{Index: index, Stride: 1}, 1))
}

// mostSelected is the most constants that are chosen from without a table.
const mostSelected = 3

// Choose returns the option that an I32 numbers, or the last if there is no such.
func (e *Emitter) Choose(index ir.Value, options []ir.Value) ir.Value {
	x := options[len(options)-1]
	if len(options) <= mostSelected || slices.ContainsFunc(options, func(x ir.Value) bool { return !e.IsConst(x) }) {
		for k, option := range options[:len(options)-1] {
			x = e.Do(ir.Select, e.DoConst(ir.Eq, index, int64(k)), option, x)
		}
		return x
	}
	word := func(elem ir.Elem, k int) ir.Value {
		words := make([]byte, 0, wordSize*len(options))
		for _, option := range options {
			bits, _ := e.Bits(option)
			words = binary.LittleEndian.AppendUint32(words, uint32(bits>>(32*k)))
		}
		return e.Table(elem, string(words), index)
	}
	if e.Type(x).Elem == ir.Bool {
		return e.DoConst(ir.Ne, word(ir.I32, 0), 0)
	}
	return e.fromWords(e.Type(x).Elem, word)
}

// An Array is memory that each pixel or vertex has for itself, for what is indexed at run time.
type Array struct {
	e      *Emitter
	buffer ir.Value
	words  int
}

// longestUnrolled is the most words that are cleared without a loop.
const longestUnrolled = 16

// NewArray returns that many words, which last until the current region ends. They must be cleared before they are read.
func (e *Emitter) NewArray(words int) Array { return Array{e, e.Local(words * wordSize), words} }

// Clear makes all the words zero.
func (a Array) Clear() {
	e := a.e
	if a.words > longestUnrolled {
		_, word, _ := e.For(ir.For, 0, e.I64(0), e.I64(int64(a.words)))
		e.Store(ir.Address{Buffer: a.buffer, Index: word, Scale: wordSize}, e.I32(0), ir.None)
		e.End()
		return
	}
	for word := range a.words {
		a.Store(Place{Word: word}, e.I32(0))
	}
}

// Load reads a number of 32 or 64 bits.
func (a Array) Load(elem ir.Elem, p Place) ir.Value {
	e := a.e
	at := e.address(a.buffer, a.words, p, elem.Size()/wordSize)
	return e.fromWords(elem, func(elem ir.Elem, k int) ir.Value {
		return e.Bitcast(elem, e.SafeLoad(ir.I32, at.Plus(int64(k*wordSize)), e.Bool(true), 0))
	})
}

// Store writes a number of 32 or 64 bits.
func (a Array) Store(p Place, x ir.Value) {
	e, words := a.e, a.e.toWords(x)
	at := e.address(a.buffer, a.words, p, len(words))
	for k, word := range words {
		e.Store(at.Plus(int64(k*wordSize)), e.Bitcast(ir.I32, word), ir.None)
	}
}
