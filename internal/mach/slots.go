package mach

import "strings"

// A SlotKind says what an argument slot is for.
type SlotKind uint8

// The kinds of slot, in the order of their layout.
const (
	Param  SlotKind = iota
	Keep            // a pointer that the caller sets to nil, and the code uses as a root
	Result          // never a pointer
	Trap            // a result that reports a failed check
)

// A Slot is a place in the argument block.
type Slot struct {
	Name    string // its name in Go assembly, which the Go declaration must repeat
	Type    string // its type in Go
	Offset  int
	Size    int
	Kind    SlotKind
	Pointer bool
}

// A Layout describes an argument block. It is the frame that Go's ABI0 gives to
//
//	func(params..., keeps...) (results..., traps...)
//
// so each slot is aligned to its size, up to 8 bytes, and the first result to 8 bytes.
type Layout struct {
	Params, Keeps, Results []Slot
	// Traps is empty if the function has no check. Otherwise it is three int64s:
	// the trap, which is 0 if all went well, and the two values that it reports.
	// After a trap the other results are undefined.
	Traps []Slot
	Size  int // the end of the last slot
}

// Signature returns the parameters and results of the function's Go declaration.
func (l Layout) Signature() string {
	list := func(groups ...[]Slot) string {
		var fields []string
		for _, slots := range groups {
			for _, s := range slots {
				fields = append(fields, s.Name+" "+s.Type)
			}
		}
		return "(" + strings.Join(fields, ", ") + ")"
	}
	return strings.TrimSuffix(list(l.Params, l.Keeps)+" "+list(l.Results, l.Traps), " ()")
}

// NewSlot adds a slot to the argument block. Finish sets its offset.
func (f *Func) NewSlot(s Slot) Operand {
	f.Slots = append(f.Slots, s)
	return Operand{Kind: Arg, ID: int32(len(f.Slots) - 1)}
}

func (f *Func) placeSlots() {
	end := 0
	for kind := Param; kind <= Trap; kind++ {
		align := 8
		for i := range f.Slots {
			if s := &f.Slots[i]; s.Kind == kind {
				align = max(align, min(s.Size, 8))
				s.Offset = (end + align - 1) &^ (align - 1)
				end, align = s.Offset+s.Size, 1
			}
		}
	}
}

// Layout returns the layout of the argument block.
func (f *Func) Layout() Layout {
	var l Layout
	lists := [...]*[]Slot{Param: &l.Params, Keep: &l.Keeps, Result: &l.Results, Trap: &l.Traps}
	for _, s := range f.Slots {
		*lists[s.Kind] = append(*lists[s.Kind], s)
		l.Size = max(l.Size, s.Offset+s.Size)
	}
	return l
}
