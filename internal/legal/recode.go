package legal

import "github.com/weftsimd/weft/internal/ir"

// A recoding is a pass that changes how values are held, and so what regions pass.
type recoding interface {
	// give returns what to pass for x, to become the parameter or result slot.
	give(x, slot ir.Value) []ir.Value
	// take defines slot from the start of values, and returns how many it used.
	take(slot ir.Value, values []ir.Value) int
}

// recodeControl copies v, a region, break or continue.
func recodeControl(c *ir.Copier, r recoding, v ir.Value) {
	f, b := c.Src, c.B
	give := func(slots []ir.Value) (passed []ir.Value) {
		for i, x := range f.Args(v) {
			passed = append(passed, r.give(x, slots[i])...)
		}
		return passed
	}
	take := func(slots, values []ir.Value) {
		for _, slot := range slots {
			values = values[r.take(slot, values):]
		}
	}
	switch f.Op(v) {
	case ir.Break:
		b.Break(c.Get(f.Target(v)), give(f.Region(f.Target(v)).Results)...)
		return
	case ir.Continue:
		b.Continue(c.Get(f.Target(v)), give(f.Region(f.Target(v)).Params)...)
		return
	}
	region := f.Region(v)
	switch f.Op(v) {
	case ir.Block:
		c.Set(v, b.Block())
	case ir.If:
		c.Set(v, b.If(c.Get(region.Args[0]), f.At(v).Flags))
		c.Body(region.Body)
		b.Else()
		c.Body(region.Else)
	case ir.Loop:
		loop, params := b.Loop(give(region.Params)...)
		c.Set(v, loop)
		take(region.Params, params)
	}
	if f.Op(v) != ir.If {
		c.Body(region.Body)
	}
	b.Pos = f.At(v).Pos
	if results := b.End(); b.Reachable() {
		take(region.Results, results)
	}
}

func isControl(op ir.Op) bool { return op.IsRegion() || op == ir.Break || op == ir.Continue }
