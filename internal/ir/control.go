package ir

import "slices"

// A frame is a region that is being built.
type frame struct {
	region   Value
	body     []Value
	scope    int32
	vars     []variable // as they were on entry
	exits    [][]Value  // for each of the region's Jumps, the variables there
	explicit int        // how many parameters the caller asked for; the variables follow
	memory   int32      // the builder's, on entry
	states   int32      // likewise
	wasDead  bool
	inElse   bool
	taken    arm
}

// An arm says which arms of an If can run.
type arm uint8

const (
	eitherArm arm = iota
	firstArm
	secondArm
)

// A Var is a mutable variable. It lives until the end of the body that declares it.
type Var int32

type variable struct {
	value Value
	name  int32
}

// NewVar declares a variable.
func (b *Builder) NewVar(name string, initial Value) Var {
	b.vars = append(b.vars, variable{initial, b.Pool.text(name)})
	return Var(len(b.vars) - 1)
}

// Get returns the current value of a variable.
func (b *Builder) Get(v Var) Value { return b.vars[v].value }

// Set assigns to a variable.
func (b *Builder) Set(v Var, x Value) { b.vars[v].value = x }

// SetName records what the source calls v, a parameter or result of a region.
func (b *Builder) SetName(v Value, name string) { b.instrs[v].Aux = b.Pool.text(name) }

// Bound promises that v, an integer parameter of a loop that has not been used yet, stays from lo to hi.
func (b *Builder) Bound(v Value, lo, hi int64) { b.ranges[v] = signedRange(b.Type(v).Elem, lo, hi) }

func (b *Builder) open(op Op, flags Flags, args []Value) (*frame, *Region) {
	r := &Region{Args: args}
	v := b.add(Instr{Op: op, Flags: flags, Pos: b.Pos, Aux: int32(len(b.regions))}, closed)
	b.regions = append(b.regions, r)
	fr := &frame{region: v, scope: b.newScope(), vars: slices.Clone(b.vars), memory: b.memory, states: b.states, wasDead: b.dead}
	b.frames = append(b.frames, fr)
	return fr, r
}

func (b *Builder) newScope() int32 {
	scope := int32(len(b.scopes))
	b.scopes = append(b.scopes, scope)
	return scope
}

// Block opens a region that runs once. Like the other regions, it lasts until the matching End,
// and jumps name it by the value returned.
func (b *Builder) Block() Value {
	fr, _ := b.open(Block, 0, nil)
	return fr.region
}

// If opens a region whose first arm runs if cond is true. The flags may be Likely or Unlikely.
func (b *Builder) If(cond Value, flags Flags) Value {
	holds, known := b.Known(cond)
	if known && !b.verbatim {
		fr, _ := b.open(Block, 0, nil)
		fr.taken = choose(holds, firstArm, secondArm)
		b.dead = b.dead || !holds
		return fr.region
	}
	fr, _ := b.open(If, flags, []Value{cond})
	b.assume(cond, true)
	return fr.region
}

// Else starts the second arm of the innermost region, an If.
func (b *Builder) Else() {
	fr := b.top()
	b.Break(fr.region)
	fr.inElse, b.vars = true, append(b.vars[:0], fr.vars...)
	b.dead = fr.wasDead || fr.taken == firstArm
	if fr.taken == eitherArm {
		r := b.Region(fr.region)
		b.scopes[fr.scope] = closed
		r.Body, fr.body, fr.scope = fr.body, nil, b.newScope()
		b.memory = fr.memory
		b.assume(r.Args[0], false)
	}
}

// Loop opens a region that repeats, and returns it with its parameters.
func (b *Builder) Loop(first ...Value) (loop Value, params []Value) {
	fr, r := b.open(Loop, 0, nil)
	return fr.region, b.carry(fr, r, first)
}

// For opens a For or an Attempt that counts from from up to, but not including, to.
func (b *Builder) For(op Op, flags Flags, from, to Value, first ...Value) (loop, counter Value, params []Value) {
	fr, r := b.open(op, flags, []Value{from, to})
	counter = b.add(Instr{Op: Param, Type: I64.Scalar(), Pos: b.Pos, Imm: int64(fr.region)}, fr.scope)
	r.Params = []Value{counter}
	if lo, end := b.Range(from).Min, b.Range(to).Max; lo < end {
		b.Bound(counter, lo, end-1)
	}
	b.assumeFact(fact{LtS, counter, to, true})
	return fr.region, counter, b.carry(fr, r, first)
}

// carry gives a loop a parameter for each of first, and for each variable: Clean drops those that never change.
func (b *Builder) carry(fr *frame, r *Region, first []Value) []Value {
	param := func(x Value, name int32) Value {
		p := b.add(Instr{Op: Param, Type: b.Type(x), Pos: b.Pos, Aux: name, Imm: int64(fr.region)}, fr.scope)
		r.Args, r.Params = append(r.Args, x), append(r.Params, p)
		return p
	}
	params := make([]Value, len(first))
	for i, x := range first {
		params[i] = param(x, 0)
	}
	for i, v := range b.vars {
		b.vars[i].value = param(v.value, v.name)
	}
	fr.explicit = len(first)
	b.forgetMemory()
	return params
}

// Break leaves an enclosing region, which must not be counted, and gives it its results.
func (b *Builder) Break(region Value, results ...Value) { b.jump(Break, region, results) }

// Continue starts the next iteration of an enclosing loop with these parameters.
func (b *Builder) Continue(loop Value, params ...Value) { b.jump(Continue, loop, params) }

// Return leaves the function.
func (b *Builder) Return(results ...Value) {
	if b.Results == nil && !b.dead {
		for _, x := range results {
			b.Results = append(b.Results, b.Type(x))
		}
	}
	b.jump(Return, None, results)
}

func (b *Builder) jump(op Op, target Value, args []Value) {
	if b.dead {
		return
	}
	j := b.place(Instr{Op: op, Aux: int32(len(b.jumpArgs)), Imm: int64(target)})
	args = slices.Clone(args)
	if op != Return {
		fr := b.frameOf(target)
		vars := make([]Value, len(fr.vars))
		for i := range vars {
			vars[i] = b.vars[i].value
		}
		if op == Continue {
			args = append(args, vars...)
		}
		r := b.Region(target)
		r.Jumps, fr.exits = append(r.Jumps, j), append(fr.exits, vars)
	}
	b.jumpArgs = append(b.jumpArgs, args)
	b.dead = true
}

func (b *Builder) frameOf(region Value) *frame {
	for _, fr := range slices.Backward(b.frames) {
		if fr.region == region {
			return fr
		}
	}
	panic("ir: jump to a region that is not open")
}

// End closes the innermost region and returns its results, or nil if control never leaves it that
// way. A body that has not ended yet leaves a Block or If, and repeats a loop.
func (b *Builder) End() []Value {
	fr := b.top()
	op, r := b.Op(fr.region), b.Region(fr.region)
	if (op == If || fr.taken != eitherArm) && !fr.inElse {
		b.Else()
	}
	b.jump(choose(op.IsLoop(), Continue, Break), fr.region, nil)
	if op == If {
		r.Else = fr.body
	} else {
		r.Body = fr.body
	}
	b.frames = b.frames[:len(b.frames)-1]
	b.scopes[fr.scope] = closed
	b.vars, b.dead = append(b.vars[:0], fr.vars...), fr.wasDead
	if b.states != fr.states && (op != Block || len(r.Jumps) != 1 || r.Jumps[0] != r.Body[len(r.Body)-1]) {
		b.forgetMemory()
	}
	if op.IsCounted() {
		return b.endCounted(fr, r)
	}
	return b.endJoin(fr, r)
}

func (b *Builder) appendToBody(vs ...Value) {
	if !b.dead {
		b.top().body = append(b.top().body, vs...)
	}
}

func (b *Builder) newResult(region Value, t Type, name int32) Value {
	v := b.add(Instr{Op: Result, Type: t, Pos: b.At(region).Pos, Aux: name, Imm: int64(region)}, b.top().scope)
	r := b.Region(region)
	r.Results = append(r.Results, v)
	return v
}

func (b *Builder) endCounted(fr *frame, r *Region) []Value {
	b.appendToBody(fr.region)
	if b.Op(fr.region) == Attempt {
		stop, from := b.newResult(fr.region, I64.Scalar(), 0), b.Range(r.Args[0])
		b.ranges[stop] = signedRange(I64, from.Min, max(from.Max, b.Range(r.Args[1]).Max))
	}
	for i, p := range r.Params[1:] {
		if v := b.newResult(fr.region, b.Type(p), b.At(p).Aux); i >= fr.explicit {
			b.vars[i-fr.explicit].value = v
		}
	}
	return slices.Clone(r.Results[:len(r.Results)-len(b.vars)])
}

// endJoin closes a region that breaks leave. Each explicit result and each variable is a column,
// with a row for each break; only columns that need it become results.
func (b *Builder) endJoin(fr *frame, r *Region) []Value {
	var breaks []Value
	var rows [][]Value
	for i, j := range r.Jumps {
		if b.Op(j) == Break {
			breaks, rows = append(breaks, j), append(rows, slices.Concat(b.Args(j), fr.exits[i]))
		}
	}
	row, flattened := b.flatten(fr, r, breaks, rows)
	if !flattened {
		b.appendToBody(fr.region)
		row = b.join(fr.region, breaks, rows)
	}
	if len(breaks) == 0 {
		b.dead = true
		return nil
	}
	explicit := len(row) - len(b.vars)
	for i, x := range row[explicit:] {
		b.vars[i].value = x
	}
	return row[:explicit:explicit]
}

func (b *Builder) join(region Value, breaks []Value, rows [][]Value) (joined []Value) {
	if len(breaks) == 0 {
		return nil
	}
	for _, j := range breaks {
		b.jumpArgs[b.At(j).Aux] = nil
	}
	explicit := len(rows[0]) - len(b.vars)
	for col, x := range rows[0] {
		differs := slices.ContainsFunc(rows, func(row []Value) bool { return row[col] != x })
		if differs || !b.Visible(x) || b.verbatim {
			var name int32
			if col >= explicit {
				name = b.vars[col-explicit].name
			}
			bounds := b.Range(x)
			x = b.newResult(region, b.Type(x), name)
			for i, j := range breaks {
				args := &b.jumpArgs[b.At(j).Aux]
				*args, bounds = append(*args, rows[i][col]), bounds.union(b.Range(rows[i][col]))
			}
			b.ranges[x] = bounds
		}
		joined = append(joined, x)
	}
	return joined
}

// IfElse builds an If from two arms that each return its results.
func (b *Builder) IfElse(cond Value, flags Flags, then, otherwise func() []Value) []Value {
	region := b.If(cond, flags)
	b.Break(region, then()...)
	b.Else()
	b.Break(region, otherwise()...)
	return b.End()
}

// BreakIf leaves region if cond is true.
func (b *Builder) BreakIf(cond Value, flags Flags, region Value, results ...Value) {
	b.If(cond, flags)
	b.Break(region, results...)
	b.End()
}
