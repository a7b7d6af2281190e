package regalloc

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/weftsimd/weft/internal/mach"
)

// Check verifies an allocated function by running it on symbols. It tracks which
// virtual registers each physical register and spill slot is known to equal, keeps
// at a join only what holds on every path, and demands that each operand is read
// from a place that holds it. A yield destroys all registers, and every pointer in
// a slot that it does not adjust.
func Check(f *mach.Func, m *mach.Machine) error {
	c := checker{f: f, m: m, defined: make([]bool, len(f.Values))}
	entry := make([]facts, len(f.Blocks))
	stale := make([]bool, len(f.Blocks))
	for _, b := range f.Blocks {
		if len(b.Preds) == 0 {
			entry[b.Index], stale[b.Index] = facts{}, true
		}
	}
	// Facts only shrink, so an error found before the fixed point is a real one. Each sweep takes what all
	// the back edges have lost into the loops at once, where settling one loop at a time would run the
	// innermost again for each around it.
	for slices.Contains(stale, true) {
		for i, b := range f.Blocks {
			if !stale[i] {
				continue
			}
			stale[i], c.facts = false, maps.Clone(entry[i])
			if err := c.run(b); err != nil {
				return fmt.Errorf("regalloc: block %d, %w", b.Index, err)
			}
			for _, s := range b.Succs {
				c.pass(s.Params, b.Args)
				if old := entry[s.Index]; old == nil {
					entry[s.Index], stale[s.Index] = maps.Clone(c.facts), true
				} else if old.meet(c.facts) {
					stale[s.Index] = true
				}
			}
		}
	}
	return nil
}

// A cell is a register, or a range of bytes in the frame.
type cell struct {
	reg, offset, size int32 // reg is a PReg; without padding, a cell hashes as plain memory
}

// facts lists the values that each cell equals, in order. The lists are never changed in place.
type facts map[cell][]mach.Reg

// meet keeps the facts that other has too, and reports whether any were lost.
func (f facts) meet(other facts) (changed bool) {
	for c, values := range f {
		theirs := other[c]
		if len(theirs) == len(values) && &theirs[0] == &values[0] {
			continue
		}
		kept := without(values, func(v mach.Reg) bool { return !has(theirs, v) })
		if len(kept) != len(values) {
			f.set(c, kept)
			changed = true
		}
	}
	return changed
}

func (f facts) set(c cell, values []mach.Reg) {
	if f[c] = values; len(values) == 0 {
		delete(f, c)
	}
}

func has(values []mach.Reg, v mach.Reg) bool {
	_, found := slices.BinarySearch(values, v)
	return found
}

func without(values []mach.Reg, drop func(mach.Reg) bool) []mach.Reg {
	if !slices.ContainsFunc(values, drop) {
		return values
	}
	return slices.DeleteFunc(slices.Clone(values), drop)
}

type checker struct {
	f       *mach.Func
	m       *mach.Machine
	facts   facts
	defined []bool // by value: a fact may be about an earlier run of its instruction
}

func (c *checker) cellOf(o mach.Operand) cell {
	if o.Kind == mach.Register {
		return cell{reg: int32(o.At)}
	}
	return cell{int32(mach.NoPReg), int32(o.Disp), int32(c.f.Values[o.ID].Size)}
}

// read returns the values that o is known to equal.
func (c *checker) read(o mach.Operand) []mach.Reg {
	if o.Kind == mach.Register || o.Kind == mach.Spill {
		return c.facts[c.cellOf(o)]
	}
	v := o.Reg
	if o.Reg = 0; o != c.f.Values[v].Home() {
		return nil
	}
	return []mach.Reg{v}
}

func (c *checker) write(o mach.Operand, values []mach.Reg) error {
	to := c.cellOf(o)
	switch {
	case o.Kind == mach.Register && c.m.Regs[o.At.Class()]>>o.At.Num()&1 != 0 && o.At.Class() == c.f.Values[o.Reg].Class:
	case o.Kind == mach.Spill && to.offset+to.size <= c.f.Frame:
		maps.DeleteFunc(c.facts, func(x cell, _ []mach.Reg) bool {
			return x.offset < to.offset+to.size && to.offset < x.offset+x.size
		})
	default:
		return fmt.Errorf("v%d cannot be written to %+v", o.Reg, o)
	}
	c.facts.set(to, values)
	return nil
}

// define forgets what v was the last time round.
func (c *checker) define(v mach.Reg) {
	if !c.defined[v] {
		c.defined[v] = true
		return
	}
	for x, values := range c.facts {
		if has(values, v) {
			c.facts.set(x, without(values, func(old mach.Reg) bool { return old == v }))
		}
	}
}

// pass renames the arguments of a jump to the parameters, all at once.
func (c *checker) pass(params, args []mach.Reg) {
	if len(params) == 0 {
		return
	}
	for x, values := range c.facts {
		renamed := values
		for i, p := range params {
			switch at, was := slices.BinarySearch(renamed, p); {
			case was == has(values, args[i]):
			case was:
				renamed = slices.Concat(renamed[:at], renamed[at+1:])
			default:
				renamed = slices.Concat(renamed[:at], params[i:i+1], renamed[at:])
			}
		}
		c.facts.set(x, renamed)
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
		o := c.f.Operand(p.Value, p.From)
		if adjusted[c.cellOf(o)] != 0 {
			return fmt.Errorf("the slot of v%d is adjusted twice", o.Reg)
		}
		adjusted[c.cellOf(o)] = c.f.Values[o.Reg].Root
	}
	for x, values := range c.facts {
		c.facts.set(x, without(values, func(v mach.Reg) bool { return x.size == 0 || c.f.Values[v].Root != adjusted[x] }))
	}
	return c.move(y.Restore...)
}
