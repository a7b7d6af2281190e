package ir

import "slices"

// A Copier copies instructions from one function into a builder. A body may be copied many times.
type Copier struct {
	B   *Builder
	Src *Func

	// Hook, if set, is offered each instruction of a body, and returns true if it has dealt with it.
	Hook func(c *Copier, v Value) bool

	copies []Value
}

// NewCopier returns a copier from src to b, which must share src's pool.
func NewCopier(b *Builder, src *Func) *Copier {
	return &Copier{B: b, Src: src, copies: make([]Value, src.NumValues())}
}

// Fork returns a copier without a hook that knows c's copies so far, and keeps its own to itself.
func (c *Copier) Fork() *Copier { return &Copier{B: c.B, Src: c.Src, copies: slices.Clone(c.copies)} }

// Rewrite copies f through hook, which may be nil.
func Rewrite(f *Func, hook func(c *Copier, v Value) bool) *Func {
	c := NewCopier(f.Sibling(), f)
	c.Hook = hook
	return c.Func()
}

// Func copies the whole function.
func (c *Copier) Func() *Func {
	c.B.Params = c.B.storage.lists.take(len(c.Src.Params))[:0]
	for _, p := range c.Src.Params {
		c.Set(p, c.B.param(c.Src.At(p)))
	}
	c.B.Results = c.Src.Results
	c.Body(c.Src.Body)
	return c.B.Finish()
}

// Get returns the copy of v.
func (c *Copier) Get(v Value) Value {
	if c.copies[v] == None && c.Src.IsConst(v) {
		c.copies[v] = c.B.constant(c.Src.At(v))
	}
	return c.copies[v]
}

// GetAll returns the copies of vs.
func (c *Copier) GetAll(vs []Value) []Value {
	out := c.B.storage.lists.take(len(vs))
	for i, v := range vs {
		out[i] = c.Get(v)
	}
	return out
}

// Set makes to the copy of v. The copy of a region is the one that jumps to it should name.
func (c *Copier) Set(v, to Value) { c.copies[v] = to }

// SetAll makes each of to the copy of the same one of vs, and hands on the names of parameters.
func (c *Copier) SetAll(vs, to []Value) {
	for i, x := range to {
		c.copies[vs[i]] = x
		if c.B.Op(x) == Param && c.B.At(x).Aux == 0 && c.Src.Op(vs[i]) == Param {
			c.B.At(x).Aux = c.Src.At(vs[i]).Aux
		}
	}
}

// Mapped returns v's instruction with the copies of its operands, ready for Emit.
func (c *Copier) Mapped(v Value) Instr {
	in := *c.Src.At(v)
	for i, a := range in.Args[:in.Op.Arity()] {
		in.Args[i] = c.Get(a)
	}
	return in
}

// Address returns the address of v, a memory op, in terms of copies.
func (c *Copier) Address(v Value) Address {
	at := c.Src.Address(v)
	at.Buffer, at.Index = c.Get(at.Buffer), c.Get(at.Index)
	return at
}

// Body copies instructions for as long as control can reach them.
func (c *Copier) Body(body []Value) {
	for _, v := range body {
		if !c.B.Reachable() {
			return
		}
		c.B.Pos = c.Src.At(v).Pos
		if c.Hook == nil || !c.Hook(c, v) {
			c.Copy(v)
		}
	}
}

// Copy copies v without offering it to the hook. The contents of a region are offered.
func (c *Copier) Copy(v Value) {
	switch op := c.Src.Op(v); {
	case op.IsRegion():
		r := c.Src.Region(v)
		c.region(v, op, r.Args, r.Params, r.Results)
	case op == Return:
		c.B.Return(c.GetAll(c.Src.Args(v))...)
	case op == Continue && c.B.Op(c.copies[c.Src.Target(v)]) == Block:
		c.B.Break(c.copies[c.Src.Target(v)], c.GetAll(c.Src.Args(v))...)
	case op.IsJump():
		c.B.jump(op, c.copies[c.Src.Target(v)], c.GetAll(c.Src.Args(v)))
	default:
		c.Set(v, c.B.Emit(c.Mapped(v)))
	}
}

// BodyAsBlock copies one iteration of loop, whose parameters must have copies, and returns what it
// gives the next: nil if control never gets there. The loop must have no break.
func (c *Copier) BodyAsBlock(loop Value) []Value {
	c.Set(loop, c.B.Block())
	c.Body(c.Src.Region(loop).Body)
	return c.B.End()
}

// region copies the region v as an op with the given operands, parameters and results.
func (c *Copier) region(v Value, op Op, args, params, results []Value) {
	b, r, flags := c.B, c.Src.Region(v), c.Src.At(v).Flags
	args = c.GetAll(args)
	var carried []Value
	switch op {
	case Block:
		c.Set(v, b.Block())
	case If:
		c.Set(v, b.If(args[0], flags))
	case Loop:
		c.copies[v], carried = b.Loop(args...)
		b.At(c.copies[v]).Flags = flags
		for i, p := range carried {
			if b.Type(p) == c.Src.Type(params[i]) {
				b.ranges[p] = c.Src.ranges[params[i]]
			}
		}
	default:
		c.copies[v], c.copies[params[0]], carried = b.For(op, flags, args[0], args[1], args[2:]...)
		params = params[1:]
	}
	c.SetAll(params, carried)
	c.Body(r.Body)
	if op == If {
		b.Else()
		c.Body(r.Else)
	}
	b.Pos = c.Src.At(v).Pos
	c.SetAll(results, b.End())
}

// Reorderable returns a copy of f in which the caller may move instructions within and between
// bodies. It is cheap, since the instructions themselves are f's own. If they may then be shared or
// simplified in a new way, or one has no use left, the caller must copy the result with Rewrite.
func (f *Func) Reorderable() *Func {
	g, regions, lists := new(*f), make([]Region, len(f.regions)), arena[Value]{make([]Value, 0, f.NumValues())}
	g.Body, g.regions = lists.keep(f.Body), make([]*Region, len(f.regions))
	for i, old := range f.regions {
		r := &regions[i]
		*r, g.regions[i] = *old, r
		r.Body, r.Else = lists.keep(r.Body), lists.keep(r.Else)
	}
	return g
}
