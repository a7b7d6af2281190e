package isel

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// inPool returns the register of class c whose home is data.
func (s *Selector) inPool(c mach.Class, data []byte) mach.Reg {
	home := s.F.Pool.Add(data)
	for len(s.pooled) <= int(home.ID) {
		s.pooled = append(s.pooled, 0)
	}
	r := &s.pooled[home.ID]
	if *r == 0 || s.F.Values[*r].Class != c {
		*r = s.F.NewValue(mach.Value{Class: c, Size: uint8(len(data))}.At(home))
	}
	return *r
}

// immediate returns the register of a constant whose every bit is that of n, which is 0 or -1.
func (s *Selector) immediate(c mach.Class, size int, n int64) mach.Reg {
	if c == mach.Scalar {
		return s.Int(n)
	}
	r := &s.filled[c][-n][size/minVector]
	if *r == 0 {
		*r = s.F.NewValue(mach.Value{Class: c, Size: uint8(size)}.At(mach.Imm(n)))
	}
	return *r
}

// Int returns the register of an integer constant.
func (s *Selector) Int(n int64) mach.Reg {
	r, ok := s.ints[n]
	if !ok {
		r = s.F.NewValue(mach.Value{Class: mach.Scalar, Size: 8}.At(mach.Imm(n)))
		s.ints[n] = r
	}
	return r
}

// Mask returns the register of the mask whose lanes are the bits of set.
func (s *Selector) Mask(set uint64) mach.Reg {
	if set == 0 || ^set == 0 {
		return s.immediate(mach.Mask, 8, int64(set))
	}
	return s.inPool(mach.Mask, binary.LittleEndian.AppendUint64(nil, set))
}

// Bytes returns the register of a constant in the vector class.
func (s *Selector) Bytes(data []byte) mach.Reg {
	if b := data[0]; (b == 0 || b == 0xff) && bytes.Count(data, data[:1]) == len(data) {
		return s.immediate(mach.Vector, max(len(data), minVector), int64(int8(b)))
	}
	return s.inPool(mach.Vector, data)
}

// Vector returns the register of a constant of size bytes that repeats the given lanes of e.
func (s *Selector) Vector(e ir.Elem, size int, lanes ...ir.Bits) mach.Reg {
	var room [64 + 8]byte // each lane is written as a word
	n, step := 0, e.Size()
	for _, x := range lanes[:min(len(lanes), size/step)] {
		binary.LittleEndian.PutUint64(room[n:], x)
		n += step
	}
	if n == step { // one lane, as in most
		word := lanes[0] & e.Ones() * (math.MaxUint64 / e.Ones())
		for n = 0; n < size; n += 8 {
			binary.LittleEndian.PutUint64(room[n:], word)
		}
	}
	for n < size {
		n += copy(room[n:size], room[:n])
	}
	return s.Bytes(room[:size])
}

func (s *Selector) constant(v ir.Value) mach.Reg {
	t := s.IR.Type(v)
	if s.checkType(v, t); s.err != nil {
		return s.Int(0)
	}
	bits, same := s.IR.Bits(v)
	switch {
	case Class(t) == mach.Scalar:
		return s.Int(int64(bits))
	case Class(t) == mach.Mask && same:
		return s.Mask(-bits)
	case Class(t) == mach.Mask:
		var set uint64
		for k, on := range s.IR.Lanes(v) {
			set |= on << k
		}
		return s.Mask(set)
	case !t.IsVector():
		return s.Vector(t.Elem, t.Size(), bits)
	case same:
		return s.Vector(t.Elem, max(t.Size(), minVector), bits)
	}
	return s.Vector(t.Elem, max(t.Size(), minVector), s.IR.Lanes(v)...)
}

// Table returns the register that points to read-only data.
func (s *Selector) Table(data []byte) mach.Reg { return s.addressOf(s.F.Pool.Add(data)) }
