package mach

// A Place is where a value can be: a register, its home, or a spill slot. Places are dense.
type Place int32

// AtHome is the place of every constant and argument. Nothing writes it.
const AtHome = Place(NumPRegs)

// InSlot returns the place of the spill slot that is named after the value slot.
func InSlot(slot Reg) Place { return AtHome + Place(slot) }

// Place returns r as a place.
func (r PReg) Place() Place { return Place(r) }

// IsReg reports whether p is a register.
func (p Place) IsReg() bool { return p < AtHome }

// IsSlot reports whether p is a spill slot.
func (p Place) IsSlot() bool { return p > AtHome }

// A Move is a copy that the allocator adds. One of its places is a register.
type Move struct {
	Value    Reg
	To, From Place
	Before   int32 // in Block.Moves, the index of the instruction that it precedes
}

// A Yield is what the cold path of a Poll does around the call to the runtime.
type Yield struct {
	Restore  []Move // fills the registers. Those from spill slots are first made the other way.
	Pointers []Move // From is a spill slot to hold as an offset from the value's root meanwhile
}

// Reversed returns the move that undoes m.
func (m Move) Reversed() Move { return Move{Value: m.Value, To: m.From, From: m.To} }

// Operand returns the operand for v in a place.
func (f *Func) Operand(v Reg, p Place) Operand {
	switch {
	case p.IsReg():
		return Operand{Kind: Register, Reg: v, At: PReg(p)}
	case p.IsSlot():
		return Operand{Kind: Spill, Reg: v, ID: int32(p - AtHome), Disp: int64(f.Spills[p-AtHome])}
	}
	home := f.Values[v].Home()
	home.Reg = v
	return home
}

// KeepMoves returns a copy of moves that lasts as long as f.
func (f *Func) KeepMoves(moves []Move) []Move { return f.moves.Keep(moves) }
