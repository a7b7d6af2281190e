package spirv

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// This file emits the regions that the survey has found, and hands values across their borders.

func (t *translator) list(body []*node) {
	for _, n := range body {
		if !t.Reachable() {
			return
		}
		switch t.at(n.end); n.kind {
		case run:
			t.run(n.block)
		case edge:
			t.define(n.block.phis, t.incoming(n.from, n.block))
		case leave:
			t.leave(n)
		case repeat:
			t.Continue(t.regions[n.target], t.appendSlots(t.incoming(n.from, n.target.block), n.target)...)
		case group:
			t.regions[n] = t.Block()
			t.list(n.body)
			t.join(n)
		case guard, choice:
			t.branch(n)
		case loop:
			t.loop(n)
		}
	}
}

func (t *translator) run(b *block) {
	for _, in := range b.code {
		if t.instruction(in); !t.Reachable() {
			return
		}
	}
	if t.at(b.end); b.end.role == discard {
		t.Discard(t.Bool(true))
	}
}

// incoming returns the leaves that a branch gives to the phis of a block. After a discard they are zeros.
func (t *translator) incoming(from, to *block) (row []ir.Value) {
	for _, phi := range to.phis {
		t.in = phi
		ty := t.typeOf(phi.resultType)
		switch x := to.incoming[source{phi, from.instruction}]; {
		case ty.opaque:
			t.refuse(phi, "OpPhi of pointers or textures is not supported")
		case x != nil && from.end.role != discard:
			row = append(row, t.matching(ty, t.get(x).leaves)...)
		case from.end.role == discard:
			row = append(row, t.zeros(ty)...)
		default:
			t.wrong("it has no value for the branch from %%%d", from.id)
		}
	}
	return row
}

// define gives instructions their leaves from the start of a row, and returns the rest.
func (t *translator) define(list []*instruction, row []ir.Value) []ir.Value {
	for _, in := range list {
		x := &t.values[in.number]
		x.typ = t.typeOf(in.resultType)
		x.leaves, row = row[:x.typ.leaves:x.typ.leaves], row[x.typ.leaves:]
	}
	return row
}

// appendValues appends the leaves of instructions. One that has none here is not used on this path.
func (t *translator) appendValues(row []ir.Value, list []*instruction) []ir.Value {
	for _, in := range list {
		x, ok := t.current(in)
		if !ok {
			x.leaves = t.zeros(t.typeOf(in.resultType))
		}
		row = append(row, x.leaves...)
	}
	return row
}

// appendSlots appends what is in the variables that a region may write.
func (t *translator) appendSlots(row []ir.Value, n *node) []ir.Value {
	t.eachSlot(n.writes, func(slot *ir.Value) { row = append(row, *slot) })
	return row
}

func (t *translator) setSlots(n *node, row []ir.Value) {
	t.eachSlot(n.writes, func(slot *ir.Value) { *slot, row = row[0], row[1:] })
}

// leave breaks from a region with its results: the follower's phis or the value returned, then the
// values that escape, then the variables.
func (t *translator) leave(n *node) {
	var row []ir.Value
	if n.target.follower != nil {
		row = t.appendValues(t.incoming(n.from, n.target.follower), n.target.escapes)
	} else if ty := t.typeOf(n.end.function.resultType); n.end.role == result {
		row = slices.Clone(t.matching(ty, t.get(n.end.operands[0]).leaves))
	} else {
		row = t.zeros(ty)
	}
	t.Break(t.regions[n.target], t.appendSlots(row, n.target)...)
}

func (t *translator) join(n *node) {
	if row := t.End(); t.Reachable() {
		t.setSlots(n, t.define(n.escapes, t.define(n.follower.phis, row)))
	}
}

func (t *translator) branch(n *node) {
	selector, cond := t.get(n.end.operands[0]), t.Bool(false)
	if selector.kind != scalar || (selector.elem == ir.Bool) != (n.end.role == fork) || selector.elem.IsFloat() {
		t.wrong("it cannot choose by a value of this type")
	}
	for _, k := range n.cases {
		match := selector.leaves[0]
		if t.spend(1); selector.elem != ir.Bool {
			match = t.DoConst(ir.Eq, match, int64(k))
		} else if k == 0 {
			match = t.Not(match)
		}
		cond = t.Do(ir.Or, cond, match)
	}
	before := t.appendSlots(nil, n)
	t.regions[n] = t.If(cond, 0)
	t.list(n.body)
	t.Else()
	if t.setSlots(n, before); n.kind == guard {
		t.End()
		return
	}
	t.list(n.otherwise)
	t.join(n)
}

func (t *translator) loop(n *node) {
	region, params := t.Loop(t.appendSlots(t.appendValues(nil, n.block.phis), n)...)
	t.regions[n] = region
	t.setSlots(n, t.define(n.block.phis, params))
	t.BeginTrip()
	t.list(n.body)
	t.join(n)
}
