package ir

import "slices"

// A frame is a region that is being built. Its lists are reused, so the region keeps copies.
type frame struct {
	region   Value
	scope    int32
	vars     int   // how many there were on entry
	explicit int   // how many parameters the caller asked for; the variables follow
	memory   int32 // the builder's, on entry
	states   int32 // likewise
	wasDead  bool
	inElse   bool
	taken    arm

	body, then []Value // then is the finished first arm of an If
	jumps      []Value
	assigned   []assignment
	breaks     []Value
	given      []Value  // by each break in turn: its results, and the variables assigned until then
	ends       [][2]int // where each of those two ends
}

// An arm says which arms of an If can run.
type arm uint8

const (
	eitherArm arm = iota
	firstArm
	secondArm
)

// SetName records what the source calls v, a parameter or result of a region.
func (b *Builder) SetName(v Value, name string) { b.instrs[v].Aux = b.Pool.text(name) }

// Bound promises that v, an integer parameter of a loop that has not been used yet, stays from lo to hi.
func (b *Builder) Bound(v Value, lo, hi int64) { b.setRange(v, signedRange(b.Type(v).Elem, lo, hi)) }

func (b *Builder) open(op Op, flags Flags, args ...Value) (*frame, *Region) {
	r := &b.storage.newRegions.Take(1)[0]
	*r = Region{Args: b.storage.lists.Keep(args)}
	v := b.add(&Instr{Op: op, Flags: flags, Pos: b.Pos, Aux: int32(len(b.regions))}, closed)
	b.regions = append(b.regions, r)
	return b.push(v), r
}

func (b *Builder) push(region Value) *frame {
	depth := len(b.frames)
	b.frames = slices.Grow(b.frames, 1)[:depth+1]
	if b.frames[depth] == nil {
		b.frames[depth] = new(frame)
	}
	fr := b.frames[depth]
	fr.region, fr.scope, fr.vars, fr.memory, fr.states = region, b.newScope(), len(b.vars), b.memory, b.states
	fr.wasDead, fr.inElse, fr.taken = b.dead, false, eitherArm
	fr.body, fr.jumps, fr.assigned = fr.body[:0], fr.jumps[:0], fr.assigned[:0]
	fr.breaks, fr.given, fr.ends = fr.breaks[:0], fr.given[:0], fr.ends[:0]
	b.top = fr
	return fr
}

func (b *Builder) newScope() int32 {
	scope := int32(len(b.scopes))
	b.scopes = append(b.scopes, scope)
	return scope
}

// Block opens a region that runs once. Like the other regions, it lasts until the matching End,
// and jumps name it by the value returned.
func (b *Builder) Block() Value {
	fr, _ := b.open(Block, 0)
	return fr.region
}

// If opens a region whose first arm runs if cond is true. The flags may be Likely or Unlikely.
func (b *Builder) If(cond Value, flags Flags) Value {
	holds, known := b.Known(cond)
	if known && !b.verbatim {
		fr, _ := b.open(Block, 0)
		fr.taken = choose(holds, firstArm, secondArm)
		b.dead = b.dead || !holds
		return fr.region
	}
	fr, _ := b.open(If, flags, cond)
	b.assume(cond, true)
	return fr.region
}

// Else starts the second arm of the innermost region, an If.
func (b *Builder) Else() {
	fr := b.top
	b.Break(fr.region)
	b.restoreVars(fr)
	fr.inElse, b.dead = true, fr.wasDead || fr.taken == firstArm
	if fr.taken == eitherArm {
		r := b.Region(fr.region)
		b.scopes[fr.scope] = closed
		fr.then, fr.body, fr.scope = fr.body, fr.then[:0], b.newScope()
		b.memory = fr.memory
		b.assume(r.Args[0], false)
	}
}

// Loop opens a region that repeats, and returns it with its parameters.
func (b *Builder) Loop(first ...Value) (loop Value, params []Value) {
	fr, r := b.open(Loop, 0)
	return fr.region, b.carry(fr, r, first)
}

// For opens a For or an Attempt that counts from from up to, but not including, to.
func (b *Builder) For(op Op, flags Flags, from, to Value, first ...Value) (loop, counter Value, params []Value) {
	fr, r := b.open(op, flags, from, to)
	counter = b.add(&Instr{Op: Param, Type: I64.Scalar(), Pos: b.Pos, Imm: int64(fr.region)}, fr.scope)
	r.Params = b.storage.lists.Keep([]Value{counter})
	if lo, end := b.Range(from).Min, b.Range(to).Max; lo < end {
		b.Bound(counter, lo, end-1)
	}
	b.assumeFact(fact{LtS, counter, to, true})
	return fr.region, counter, b.carry(fr, r, first)
}

// carry gives a loop a parameter for each of first, and for each variable: Clean drops those that never change.
func (b *Builder) carry(fr *frame, r *Region, first []Value) []Value {
	param := func(x Value, name int32) Value {
		p := b.add(&Instr{Op: Param, Type: b.Type(x), Pos: b.Pos, Aux: name, Imm: int64(fr.region)}, fr.scope)
		r.Args, r.Params = append(r.Args, x), append(r.Params, p)
		return p
	}
	room := len(first) + len(b.vars)
	r.Args = append(b.storage.lists.Take(len(r.Args) + room)[:0], r.Args...)
	r.Params = append(b.storage.lists.Take(len(r.Params) + room)[:0], r.Params...)
	params := b.storage.lists.Take(len(first))
	for i, x := range first {
		params[i] = param(x, 0)
	}
	for i, v := range b.vars {
		b.Set(Var(i), param(v.value, v.name))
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
	j := b.place(&Instr{Op: op, Aux: int32(len(b.jumpArgs)), Imm: int64(target)})
	var kept []Value
	switch op {
	case Return:
		kept = b.storage.lists.Keep(args)
	case Continue:
		fr := b.frameOf(target)
		fr.jumps, kept = append(fr.jumps, j), b.storage.lists.Take(len(args)+fr.vars)
		copy(kept, args)
		for i, v := range b.vars[:fr.vars] {
			kept[len(args)+i] = v.value
		}
	case Break: // it gets its operands from join
		fr := b.frameOf(target)
		fr.given = append(fr.given, args...)
		for _, a := range fr.assigned {
			fr.given = append(fr.given, b.Get(a.v))
		}
		fr.jumps, fr.breaks = append(fr.jumps, j), append(fr.breaks, j)
		fr.ends = append(fr.ends, [2]int{len(fr.given) - len(fr.assigned), len(fr.given)})
	}
	b.jumpArgs = append(b.jumpArgs, kept)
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
	fr := b.top
	op, r := b.Op(fr.region), b.Region(fr.region)
	if (op == If || fr.taken != eitherArm) && !fr.inElse {
		b.Else()
	}
	b.jump(choose(op.IsLoop(), Continue, Break), fr.region, nil)
	if r.Body, r.Jumps = fr.body, fr.jumps; op == If {
		r.Body, r.Else = fr.then, fr.body
	}
	b.frames = b.frames[:len(b.frames)-1]
	b.top = b.frames[len(b.frames)-1]
	b.scopes[fr.scope] = closed
	b.restoreVars(fr)
	b.dead = fr.wasDead
	if b.states != fr.states && (op != Block || len(r.Jumps) != 1 || r.Jumps[0] != r.Body[len(r.Body)-1]) {
		b.forgetMemory()
	}
	var results []Value
	if op.IsCounted() {
		results = b.endCounted(fr, r)
	} else {
		results = b.endJoin(fr, r)
	}
	r.Body, r.Else, r.Jumps = b.storage.lists.Keep(r.Body), b.storage.lists.Keep(r.Else), b.storage.lists.Keep(r.Jumps)
	r.end = Value(b.NumValues())
	return results
}

func (b *Builder) appendToBody(vs ...Value) {
	if !b.dead {
		b.top.body = append(b.top.body, vs...)
	}
}

func (b *Builder) placeRegion(v Value) {
	if !b.dead {
		b.top.body, b.Region(v).owner = append(b.top.body, v), v
	}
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
