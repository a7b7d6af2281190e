package ir

import (
	"maps"
	"slices"

	"github.com/weftsimd/weft/internal/reuse"
)

// A Copier copies instructions from one function into a builder. A body may be copied many times.
type Copier struct {
	B   *Builder
	Src *Func

	// Hook, if set, is offered each instruction of a body, and returns true if it has dealt with it.
	Hook func(c *Copier, v Value) bool

	// PassesArithmetic spares the hook the float arithmetic that every target has, which is most of many
	// functions, if its operands have been copied as they were.
	PassesArithmetic bool

	// A copier made by ForkIn has room only for the values of one region.
	copies  []copied
	first   Value // the value that copies starts with
	outer   *Copier
	outside map[Value]copied // what has been set beyond those

	lastJoin Value // the latest parameter or result that is a faithful copy
}

// NewCopier returns a copier from src to b, which must share src's pool.
func NewCopier(b *Builder, src *Func) *Copier {
	c := &Copier{B: b, Src: src, copies: Table[copied](src)}
	c.copies[None] = faithful(None)
	return c
}

// Fork returns a copier without a hook that knows c's copies so far, and keeps its own to itself.
func (c *Copier) Fork() *Copier {
	return &Copier{
		B: c.B, Src: c.Src, copies: slices.Clone(c.copies), first: c.first,
		outer: c.outer, outside: maps.Clone(c.outside), lastJoin: c.lastJoin,
	}
}

// ForkIn is Fork for copying the contents of a region, and costs only as much as that is large.
// While it is in use, c must not change its copies of the values before the region.
func (c *Copier) ForkIn(region Value) *Copier {
	if c.outer != nil {
		return c.Fork()
	}
	first, end := c.Src.Extent(region)
	return &Copier{B: c.B, Src: c.Src, copies: slices.Clone(c.copies[first:end]), first: first, outer: c, lastJoin: c.lastJoin}
}

// Rewrite copies f through hook, which may be nil.
func Rewrite(f *Func, hook func(c *Copier, v Value) bool) *Func {
	c := NewCopier(f.Sibling(), f)
	c.Hook = hook
	return c.Func()
}

// Func copies the whole function.
func (c *Copier) Func() *Func {
	c.B.Params = c.B.storage.lists.Take(len(c.Src.Params))[:0]
	for _, p := range c.Src.Params {
		c.setJoin(p, c.B.param(c.Src.At(p)))
	}
	c.B.Results = c.Src.Results
	c.Body(c.Src.Body)
	return c.B.Finish()
}

// Get returns the copy of v.
func (c *Copier) Get(v Value) Value {
	if i := uint(v - c.first); i < uint(len(c.copies)) && c.copies[i] != 0 {
		return c.copies[i].value()
	}
	return c.find(v).value()
}

// find returns the copy of v wherever it is, and makes that of a constant.
func (c *Copier) find(v Value) copied {
	i := uint(v - c.first)
	if i >= uint(len(c.copies)) {
		if to, ok := c.outside[v]; ok {
			return to
		}
		return c.outer.find(v)
	}
	if c.copies[i] == 0 && c.Src.IsConst(v) {
		c.copies[i] = faithful(c.B.constant(c.Src.At(v)))
	}
	return c.copies[i]
}

// GetAll returns the copies of vs.
func (c *Copier) GetAll(vs []Value) []Value {
	out := c.B.storage.lists.Take(len(vs))
	for i, v := range vs {
		out[i] = c.Get(v)
	}
	return out
}

// Set makes to the copy of v. The copy of a region is the one that jumps to it should name.
func (c *Copier) Set(v, to Value) { c.set(v, copied(to)) }

func (c *Copier) set(v Value, to copied) {
	if i := uint(v - c.first); i < uint(len(c.copies)) {
		c.copies[i] = to
		return
	}
	if c.outside == nil {
		c.outside = map[Value]copied{}
	}
	c.outside[v] = to
}

// SetAll makes each of to the copy of the same one of vs, and hands on the names of parameters.
func (c *Copier) SetAll(vs, to []Value) {
	for i, x := range to {
		c.setJoin(vs[i], x)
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
		in := c.Src.At(v)
		if c.B.Pos = in.Pos; c.PassesArithmetic && in.Op.isCommonArithmetic() && c.copyPure(v) || c.Hook != nil && c.Hook(c, v) {
			continue
		}
		if !in.Op.IsPure() || !c.copyPure(v) {
			c.copyOther(v)
		}
	}
}

// Copy copies v without offering it to the hook. The contents of a region are offered.
func (c *Copier) Copy(v Value) {
	if !c.Src.Op(v).IsPure() || !c.copyPure(v) {
		c.copyOther(v)
	}
}

func (c *Copier) copyOther(v Value) {
	switch op := c.Src.Op(v); {
	case !op.has(region | jump):
		c.copyInstr(v)
	case op.IsRegion():
		r := c.Src.Region(v)
		c.region(v, op, r.Args, r.Params, r.Results)
	case op == Return:
		c.B.Return(c.GetAll(c.Src.Args(v))...)
	default:
		args, target := c.GetAll(c.Src.Args(v)), c.Get(c.Src.Target(v))
		c.B.jump(choose(c.B.Op(target) == Block, Break, op), target, args)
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
	b, r := c.B, c.Src.Region(v)
	args = c.GetAll(args)
	own := choose(op == If, 1, choose(op.IsCounted(), 2, 0))
	carried := c.open(v, op, args[:own], args[own:])
	params = params[len(params)-len(carried):]
	for i, p := range carried {
		if op == Loop && b.Type(p) == c.Src.Type(params[i]) {
			b.setRange(p, c.Src.Range(params[i]))
		}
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

// open starts the copy of the region v, given its condition or bounds, and returns what it carries.
func (c *Copier) open(v Value, op Op, own, first []Value) (carried []Value) {
	b, flags := c.B, c.Src.At(v).Flags
	var region, counter Value
	switch op {
	case Block:
		region = b.Block()
	case If:
		region = b.If(own[0], flags)
	case Loop:
		region, carried = b.Loop(first...)
		b.At(region).Flags = flags
	default:
		region, counter, carried = b.For(op, flags, own[0], own[1], first...)
		c.setJoin(c.Src.Region(v).Params[0], counter)
	}
	c.Set(v, region)
	return carried
}

// Reorderable returns a copy of f in which the caller may move instructions within and between
// bodies. It is cheap, since the instructions themselves are f's own. If they may then be shared or
// simplified in a new way, or one has no use left, the caller must copy the result with Rewrite.
func (f *Func) Reorderable() *Func {
	g, regions, lists := new(*f), make([]Region, len(f.regions)), new(reuse.Arena[Value])
	lists.Reset(f.NumValues())
	g.Body, g.regions = lists.Keep(f.Body), make([]*Region, len(f.regions))
	for i, old := range f.regions {
		r := &regions[i]
		*r, g.regions[i] = *old, r
		r.Body, r.Else = lists.Keep(r.Body), lists.Keep(r.Else)
	}
	return g
}
