package mach

// A SlotKind says what an argument slot is for.
type SlotKind uint8

// The kinds of slot, in the order of their layout.
const (
	Param  SlotKind = iota
	Keep            // a pointer that the caller sets to nil, and the code uses as a root
	Result          // never a pointer
)

// A Slot is a scalar or a pointer in the argument block.
type Slot struct {
	Name    string // its name in Go assembly, which the Go declaration must repeat
	Offset  int
	Size    int // 1, 2, 4 or 8 bytes, and aligned likewise
	Kind    SlotKind
	Pointer bool
}

// A Layout describes an argument block. It is the frame that Go's ABI0 gives to
//
//	func(params..., keeps...) (results...)
//
// so each slot is aligned to its size, and the first result to 8 bytes.
type Layout struct {
	Params, Keeps, Results []Slot
	Size                   int // the end of the last slot
}

// NewSlot adds a slot to the argument block. Finish sets its offset.
func (f *Func) NewSlot(s Slot) Operand {
	f.Slots = append(f.Slots, s)
	return Operand{Kind: Arg, ID: int32(len(f.Slots) - 1)}
}

func (f *Func) placeSlots() {
	end := 0
	for kind := Param; kind <= Result; kind++ {
		align := 8
		for i := range f.Slots {
			if s := &f.Slots[i]; s.Kind == kind {
				align = max(align, s.Size)
				s.Offset = (end + align - 1) &^ (align - 1)
				end, align = s.Offset+s.Size, 1
			}
		}
	}
}

// Layout returns the layout of the argument block.
func (f *Func) Layout() Layout {
	var l Layout
	lists := [...]*[]Slot{Param: &l.Params, Keep: &l.Keeps, Result: &l.Results}
	for _, s := range f.Slots {
		*lists[s.Kind] = append(*lists[s.Kind], s)
		l.Size = max(l.Size, s.Offset+s.Size)
	}
	return l
}
