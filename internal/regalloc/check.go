package regalloc

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// Check verifies an allocated function by running it on symbols. It tracks which
// virtual registers each physical register and spill slot is known to equal, keeps
// at a join only what holds on every path, and demands that each operand is read
// from a place that holds it. A yield destroys all registers, and every pointer in
// a slot that it does not adjust.
func Check(f *mach.Func, m *mach.Machine) error {
	c := checker{f: f, m: m, visited: make([][]cell, len(f.Values)), pointerSlots: map[cell]bool{}}
	entry := make([]*facts, len(f.Blocks))
	reached, stale := make([]bool, len(f.Blocks)), make([]bool, len(f.Blocks))
	for i, b := range f.Blocks {
		stale[i] = len(b.Preds) == 0
	}
	for _, v := range f.Values {
		c.widest = max(c.widest, int64(v.Size))
	}
	// Facts only shrink, so an error found before the fixed point is a real one. Each sweep takes what all
	// the back edges have lost into the loops at once, where settling one loop at a time would run the
	// innermost again for each around it.
	for slices.Contains(stale, true) {
		for i, b := range f.Blocks {
			if !stale[i] {
				continue
			}
			stale[i], c.facts = false, entry[i]
			if err := c.run(b); err != nil {
				return fmt.Errorf("regalloc: block %d, %w", b.Index, err)
			}
			for _, s := range b.Succs {
				c.pass(s.Params, b.Args)
				if !reached[s.Index] {
					entry[s.Index], reached[s.Index], stale[s.Index] = c.facts, true, true
				} else if kept := entry[s.Index].meet(c.facts); kept != entry[s.Index] {
					entry[s.Index], stale[s.Index] = kept, true
				}
			}
		}
	}
	return nil
}

type checker struct {
	f      *mach.Func
	m      *mach.Machine
	facts  *facts
	widest int64 // the size of the largest value

	// These say where to look, so that no step has to go through all the facts.
	visited      [][]cell      // by value: the cells that have held it on any path
	pointerSlots map[cell]bool // those that have held a value with a root
}

func slotAt(offset int64) cell { return firstSlot + cell(offset/slotAlign) }

// cellOf returns where a register or a spill slot is, and the size of a slot.
func (c *checker) cellOf(o mach.Operand) (x cell, size int) {
	if o.Kind == mach.Register {
		return cell(o.At), 0
	}
	return slotAt(o.Disp), int(c.f.Values[o.ID].Size)
}

// read returns the values that o is known to equal.
func (c *checker) read(o mach.Operand) []mach.Reg {
	if o.Kind == mach.Register || o.Kind == mach.Spill && o.Disp%slotAlign == 0 {
		if x, size := c.cellOf(o); c.facts.at(x).size == size {
			return c.facts.at(x).values
		}
		return nil
	}
	v := o.Reg
	if o.Reg = 0; o != c.f.Values[v].Home() {
		return nil
	}
	return []mach.Reg{v}
}

func (c *checker) write(o mach.Operand, values []mach.Reg) error {
	to, size := c.cellOf(o)
	switch end := o.Disp + int64(size); {
	case o.Kind == mach.Register && c.m.Regs[o.At.Class()]>>o.At.Num()&1 != 0 && o.At.Class() == c.f.Values[o.Reg].Class:
	case o.Kind == mach.Spill && o.Disp >= 0 && o.Disp%slotAlign == 0 && end <= int64(c.f.Frame):
		for offset := max(o.Disp-c.widest, 0) &^ (slotAlign - 1); offset < end; offset += slotAlign {
			if x := slotAt(offset); o.Disp < offset+int64(c.facts.at(x).size) {
				c.drop(x, func(mach.Reg) bool { return true })
			}
		}
	default:
		return fmt.Errorf("v%d cannot be written to %+v", o.Reg, o)
	}
	c.facts = c.facts.with(to, content{values, size})
	for _, v := range values {
		c.visit(v, to)
	}
	return nil
}

func (c *checker) visit(v mach.Reg, x cell) {
	if !slices.Contains(c.visited[v], x) {
		c.visited[v] = append(c.visited[v], x)
	}
	if x >= firstSlot && c.f.Values[v].Root != 0 {
		c.pointerSlots[x] = true
	}
}

// drop forgets that x equals the values that are lost.
func (c *checker) drop(x cell, isLost func(mach.Reg) bool) {
	old := c.facts.at(x)
	if kept := without(old.values, isLost); len(kept) < len(old.values) {
		c.facts = c.facts.with(x, content{kept, old.size})
	}
}

// define forgets what v was the last time round.
func (c *checker) define(v mach.Reg) {
	for _, x := range c.visited[v] {
		c.drop(x, func(old mach.Reg) bool { return old == v })
	}
}

// pass renames the arguments of a jump to the parameters, all at once.
func (c *checker) pass(params, args []mach.Reg) {
	before := c.facts
	for i, p := range params {
		c.define(p)
		for _, x := range c.visited[args[i]] {
			if has(before.at(x).values, args[i]) {
				old := c.facts.at(x)
				at, _ := slices.BinarySearch(old.values, p)
				c.facts = c.facts.with(x, content{slices.Insert(slices.Clip(old.values), at, p), old.size})
				c.visit(p, x)
			}
		}
	}
}

func (c *checker) run(b *mach.Block) error {
	moves := b.Moves
	for i := range b.Insts {
		n := 0
		for n < len(moves) && int(moves[n].Before) == i {
			n++
		}
		if err := cmp.Or(c.move(moves[:n]...), c.step(&b.Insts[i])); err != nil {
			return fmt.Errorf("instruction %d (op %d): %w", i, b.Insts[i].Op, err)
		}
		moves = moves[n:]
	}
	if err := c.move(b.Passing...); err != nil {
		return fmt.Errorf("at the end: %w", err)
	}
	return nil
}

func (c *checker) move(moves ...mach.Move) error {
	for _, m := range moves {
		if !m.To.IsReg() && !m.From.IsReg() {
			return fmt.Errorf("v%d is moved from memory to memory", m.Value)
		}
		isCut := func(v mach.Reg) bool { return c.f.Values[v].Size > c.f.Values[m.Value].Size }
		kept := without(c.read(c.f.Operand(m.Value, m.From)), isCut)
		if err := c.write(c.f.Operand(m.Value, m.To), kept); err != nil {
			return err
		}
	}
	return nil
}

func (c *checker) step(in *mach.Inst) error {
	if in.Op == mach.Poll {
		return c.yield(&c.f.Yields[in.Args[0].Disp])
	}
	roles := c.m.Roles(in)
	memory := 0
	for i, role := range roles {
		if in.Args[i].InMemory() {
			memory++
		}
		if err := c.checkOperand(in, i, role); err != nil {
			return fmt.Errorf("operand %d: %w", i, err)
		}
	}
	if memory > 1 {
		return fmt.Errorf("%d memory operands", memory)
	}
	for i, role := range roles {
		if o := in.Args[i]; role&mach.Def != 0 {
			c.define(o.Reg)
			if err := c.write(o, []mach.Reg{o.Reg}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) checkOperand(in *mach.Inst, i int, role mach.Role) error {
	o := in.Args[i]
	if r := role.Fixed(); r != mach.NoPReg && (o.Kind != mach.Register || o.At != r) {
		return fmt.Errorf("v%d is not in its fixed register", o.Reg)
	}
	if role&mach.Def != 0 {
		return c.checkResult(in, i, role)
	}
	if o.Index != 0 && !has(c.read(mach.P(o.IndexAt)), o.Index) {
		return fmt.Errorf("the index register does not hold v%d", o.Index)
	}
	if o.Reg == 0 {
		return nil
	}
	from := o
	if o.Kind == mach.Address {
		from = mach.P(o.At)
	} else if o.Kind != mach.Register && (role&mach.OrMem == 0 || !o.InMemory() || !c.m.Folds(in.Op, in.Size, i, &c.f.Values[o.Reg])) {
		return fmt.Errorf("v%d must be in a register", o.Reg)
	}
	if held := c.read(from); !has(held, o.Reg) {
		return fmt.Errorf("v%d is read from %+v, which holds %v", o.Reg, from, held)
	}
	return nil
}

func (c *checker) checkResult(in *mach.Inst, i int, role mach.Role) error {
	o := in.Args[i]
	for j, otherRole := range c.m.Roles(in) {
		other := in.Args[j]
		shares := (other.Kind == mach.Register || other.Kind == mach.Address) && other.Reg != 0 && other.At == o.At ||
			other.Index != 0 && other.IndexAt == o.At
		if role&mach.Tied != 0 && j == i+1 {
			if !shares {
				return fmt.Errorf("v%d is not in the register of its tied input", o.Reg)
			}
		} else if j != i && shares && (role&mach.Early != 0 || otherRole&mach.Def != 0) {
			return fmt.Errorf("v%d shares a register with operand %d", o.Reg, j)
		}
	}
	return nil
}

func (c *checker) yield(y *mach.Yield) error {
	for _, m := range y.Restore {
		if !m.From.IsSlot() {
			continue
		}
		if err := c.move(m.Reversed()); err != nil {
			return err
		}
	}
	adjusted := map[cell]mach.Reg{}
	for _, p := range y.Pointers {
		x, _ := c.cellOf(c.f.Operand(p.Value, p.From))
		if adjusted[x] != 0 {
			return fmt.Errorf("the slot of v%d is adjusted twice", p.Value)
		}
		adjusted[x], c.pointerSlots[x] = c.f.Values[p.Value].Root, true
	}
	for x := range cell(firstSlot) {
		c.drop(x, func(mach.Reg) bool { return true })
	}
	for x := range c.pointerSlots {
		c.drop(x, func(v mach.Reg) bool { return c.f.Values[v].Root != adjusted[x] })
	}
	return c.move(y.Restore...)
}
