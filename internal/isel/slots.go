package isel

import (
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
		t := f.Type(p)
		s.checkType(p, t)
		s.values[p].reg = s.F.NewValue(mach.Value{Class: Class(t), Size: uint8(slotSize(t))}.At(s.newSlot(mach.Param, f.Text(p), t)))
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
	return s.F.NewValue(mach.Value{Class: mach.Scalar, Size: 8, AddressOf: true}.At(home))
}

// root ties the pointer v, just selected, to one that survives a moving stack. A
// pointer that is its own root is stored in a new slot, if it can meet a poll.
func (s *Selector) root(v ir.Value) {
	r := s.values[v].reg
	switch {
	case s.F.Values[r].HasHome() || s.F.Values[r].Root != 0:
	case s.IR.Op(v) == ir.PtrAdd:
		base := s.Reg(s.IR.Root(v))
		if home := s.F.Values[base].HomeKind; home == mach.Arg || home == mach.Local {
			s.F.Values[r].Root = base
		} else {
			s.F.Values[r].Root = s.F.Values[base].Root
		}
	case s.values[v].polled:
		slot := s.newSlot(mach.Keep, "keep"+strconv.Itoa(s.keeps), ir.Ptr.Scalar())
		s.keeps++
		s.target.Store(slot, r, 8)
		keep := s.F.NewValue(mach.Value{Class: mach.Scalar, Size: 8}.At(slot))
		s.F.Values[r].Root = keep
	}
}
