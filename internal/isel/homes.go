package isel

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"go/token"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// declare makes the slots of the parameters, the results and the trap.
func (s *Selector) declare() {
	f := s.IR
	if s.checks {
		for i, name := range [...]string{"trap", "trapX", "trapY"} {
			s.traps[i] = s.newSlot(mach.Trap, name, ir.I64.Scalar())
		}
	}
	for _, p := range f.Params {
		s.checkType(p)
		t := f.Type(p)
		s.values[p].reg = s.F.NewValue(mach.Value{Class: Class(t), Size: uint8(slotSize(t)), Home: s.newSlot(mach.Param, f.Text(p), t)})
	}
	for i, t := range f.Results {
		if t.Elem == ir.Ptr {
			s.err = fmt.Errorf("%s returns a pointer, which generated code cannot do", f.Name)
		}
		s.results = append(s.results, s.newSlot(mach.Result, "r"+strconv.Itoa(i), t))
	}
}

func slotSize(t ir.Type) int { return max(t.Size(), 1) }

var goTypes = [...]string{
	ir.Bool: "bool", ir.I8: "int8", ir.I16: "int16", ir.I32: "int32", ir.I64: "int64",
	ir.F32: "float32", ir.F64: "float64", ir.Ptr: "unsafe.Pointer",
}

func (s *Selector) newSlot(kind mach.SlotKind, name string, t ir.Type) mach.Operand {
	size, goType := slotSize(t), goTypes[t.Elem]
	if t.IsVector() {
		word := min(size, 8)
		goType = fmt.Sprintf("[%d]uint%d", size/word, 8*word)
	}
	return s.F.NewSlot(mach.Slot{Name: s.slotName(name), Type: goType, Size: size, Kind: kind, Pointer: t.Elem == ir.Ptr})
}

// slotName returns an unused name like name that both Go and its assembler take.
// Registers and macros are in capitals there, except for g.
func (s *Selector) slotName(name string) string {
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if name == "" || name[0] < 'a' || name == "g" || token.IsKeyword(name) {
		name = "arg" + name
	}
	for base, n := name, len(s.names); s.names[name]; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	s.names[name] = true
	return name
}

func (s *Selector) addressOf(home mach.Operand) mach.Reg {
	return s.F.NewValue(mach.Value{Class: mach.Scalar, Size: 8, Home: home, AddressOf: true})
}

// root ties the pointer v, just selected, to one that survives a moving stack. A
// pointer that is its own root is stored in a new slot, if it can meet a poll.
func (s *Selector) root(v ir.Value) {
	r := s.values[v].reg
	switch {
	case s.F.Values[r].HasHome() || s.F.Values[r].Root != 0:
	case s.IR.Op(v) == ir.PtrAdd:
		base := s.Reg(s.IR.Root(v))
		if home := s.F.Values[base].Home.Kind; home == mach.Arg || home == mach.Local {
			s.F.Values[r].Root = base
		} else {
			s.F.Values[r].Root = s.F.Values[base].Root
		}
	case s.values[v].polled:
		slot := s.newSlot(mach.Keep, "keep"+strconv.Itoa(s.keeps), ir.Ptr.Scalar())
		s.keeps++
		s.target.Store(slot, r, 8)
		keep := s.F.NewValue(mach.Value{Class: mach.Scalar, Size: 8, Home: slot})
		s.F.Values[r].Root = keep
	}
}

// inPool returns the register of class c whose home is data.
func (s *Selector) inPool(c mach.Class, data []byte) mach.Reg {
	home := s.F.Pool.Add(data)
	for len(s.pooled) <= int(home.ID) {
		s.pooled = append(s.pooled, 0)
	}
	r := &s.pooled[home.ID]
	if *r == 0 || s.F.Values[*r].Class != c {
		*r = s.F.NewValue(mach.Value{Class: c, Size: uint8(len(data)), Home: home})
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
		*r = s.F.NewValue(mach.Value{Class: c, Size: uint8(size), Home: mach.Imm(n)})
	}
	return *r
}

// Int returns the register of an integer constant.
func (s *Selector) Int(n int64) mach.Reg {
	r, ok := s.ints[n]
	if !ok {
		r = s.F.NewValue(mach.Value{Class: mach.Scalar, Size: 8, Home: mach.Imm(n)})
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
	for n < size {
		n += copy(room[n:size], room[:n])
	}
	return s.Bytes(room[:size])
}

func (s *Selector) constant(v ir.Value) mach.Reg {
	if s.checkType(v); s.err != nil {
		return s.Int(0)
	}
	t := s.IR.Type(v)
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
