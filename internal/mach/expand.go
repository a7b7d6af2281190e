package mach

// An Expander turns an allocated function, as a Cursor shows it, into a target's instructions.
type Expander interface {
	// Inst takes a row of the form table, or a Label, Jump, Branch or Return. It must not change or keep it.
	Inst(in *Inst)
	// Move copies the value src.Reg.
	Move(dst, src Operand)
	// Poll goes to the label cold if the runtime wants a yield.
	Poll(cold Operand)
	// Yield lets the runtime in, which may change every register.
	Yield()
	// Rebase takes a pointer's root from it, or adds it back, in its spill slot. No register is in use.
	Rebase(slot, root Operand, add bool)
}

// A Cursor walks a function in its final order. It changes nothing and builds no list, so machine
// code is written as it goes.
type Cursor struct {
	F   *Func
	Pos int32 // the source position of what it is showing

	block *Block
	next  int // the first instruction of the block that it has not shown
	made  Inst
	args  [MaxOperands]Operand
}

// Start returns a cursor at the start of f.
func (f *Func) Start() Cursor {
	if entry := f.Blocks[0]; len(entry.Insts) > 0 {
		return Cursor{F: f, Pos: entry.Insts[0].Pos}
	}
	return Cursor{F: f, Pos: f.Blocks[0].Pos}
}

// Walk shows x the function, which must have been linearized, and then the cold paths of its polls.
func (c *Cursor) Walk(x Expander) {
	for _, r := range c.F.runs {
		if b := r.block; b.named && !r.copy {
			x.Inst(c.Make(Label, int(b.align), LabelOf(b.ID)))
		}
		c.body(x, r.block)
		if r.branch != nil {
			in := c.Make(Branch, 0, LabelOf(r.branch.ID))
			in.Cond = r.cond
			x.Inst(in)
		}
		if r.jump != nil {
			x.Inst(c.Make(Jump, 0, LabelOf(r.jump.ID)))
		} else if len(r.block.Succs) == 0 {
			x.Inst(c.Make(Return, 0))
		}
	}
	c.block = nil
	for _, r := range c.F.runs {
		for _, poll := range r.block.polls {
			c.Pos = poll.pos
			c.yield(x, poll.yield)
		}
	}
}

func (c *Cursor) body(x Expander, b *Block) {
	c.block = b
	moves := b.Moves
	for i := range b.Insts {
		in := &b.Insts[i]
		for c.Pos, c.next = in.Pos, i; len(moves) > 0 && int(moves[0].Before) == i; moves = moves[1:] {
			c.move(x, moves[0])
		}
		if c.next++; in.Op != Poll {
			x.Inst(in)
			continue
		}
		cold := c.F.yieldLabel(int32(in.Args[0].Disp))
		x.Poll(LabelOf(cold))
		x.Inst(c.Make(Label, 0, LabelOf(cold+1)))
	}
	c.Pos, c.next = b.Pos, len(b.Insts)
	for _, m := range b.Passing {
		c.move(x, m)
	}
}

func (c *Cursor) move(x Expander, m Move) {
	x.Move(c.F.Operand(m.Value, m.To), c.F.Operand(m.Value, m.From))
}

// yield shows the cold path of a poll. The stack may move during the call, so pointers wait it out
// as offsets from roots that the runtime keeps right.
func (c *Cursor) yield(x Expander, i int32) {
	f, y, label := c.F, &c.F.Yields[i], c.F.yieldLabel(i)
	rebase := func(add bool) {
		for _, p := range y.Pointers {
			x.Rebase(f.Operand(p.Value, p.From), f.Operand(f.Values[p.Value].Root, AtHome), add)
		}
	}
	x.Inst(c.Make(Label, 0, LabelOf(label)))
	for _, m := range y.Restore {
		if m.From.IsSlot() {
			c.move(x, m.Reversed())
		}
	}
	rebase(false)
	x.Yield()
	rebase(true)
	for _, m := range y.Restore {
		c.move(x, m)
	}
	x.Inst(c.Make(Jump, 0, LabelOf(label+1)))
}

// Next returns the op that comes next, moves aside, if the flags can last until then. Otherwise it is Invalid.
func (c *Cursor) Next() Op {
	switch b := c.block; {
	case b != nil && c.next < len(b.Insts):
		return b.Insts[c.next].Op
	case b != nil && len(b.Succs) == 2:
		return Branch
	}
	return Invalid
}

// Make returns an instruction that is valid until the next Make.
func (c *Cursor) Make(op Op, size int, args ...Operand) *Inst {
	c.made = Inst{Op: op, Size: uint8(size), Pos: c.Pos, Args: c.args[:copy(c.args[:], args)]}
	return &c.made
}
