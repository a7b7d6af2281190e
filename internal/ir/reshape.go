package ir

// A pass that changes the types of values has to change those that regions pass on too. It says
// how with a Column, which returns what to hand to a parameter or result in place of from.
type Column func(join, from Value) Value

// Reshape copies the region v with its first values made by column. Each new parameter and result
// but a counter is given to bind, with the one that it stands for. The pass must copy the jumps
// with Rejump.
func (c *Copier) Reshape(v Value, column Column, bind func(join, x Value)) {
	f, b, r := c.Src, c.B, c.Src.Region(v)
	params, first, _ := f.Carried(v)
	first = columns(column, params, first)
	carried := c.open(v, f.Op(v), c.GetAll(r.Args[:len(r.Args)-len(params)]), first)
	c.SetAll(params, carried)
	for i, x := range carried {
		bind(params[i], x)
	}
	c.Body(r.Body)
	if f.Op(v) == If {
		b.Else()
		c.Body(r.Else)
	}
	b.Pos = f.At(v).Pos
	for i, x := range b.End() {
		bind(r.Results[i], x)
	}
}

// Rejump copies a Break or Continue with its operands made by column.
func (c *Copier) Rejump(v Value, column Column) {
	c.B.jump(c.Src.Op(v), c.Get(c.Src.Target(v)), columns(column, c.Src.Joins(v), c.Src.Args(v)))
}

// Joins returns the results that a Break gives values to, or the parameters that a Continue does.
func (f *Func) Joins(jump Value) []Value {
	if f.Op(jump) == Break {
		return f.Region(f.Target(jump)).Results
	}
	params, _, _ := f.Carried(f.Target(jump))
	return params
}

func columns(column Column, joins, from []Value) []Value {
	out := make([]Value, len(joins))
	for i, join := range joins {
		out[i] = column(join, from[i])
	}
	return out
}
