package flow

import "github.com/weftsimd/weft/internal/ir"

// Link returns one function that does what the program does, and the bytes that its stack takes. A
// call that would nest more than depth deep stops it with the given trap.
//
// Generated code never moves SP, so the frames lie in a Local, and every function becomes cases of
// one loop:
//
//	main's prologue
//	loop(state, frame, room) { switch state { segment; segment; ... } }
//
// A call saves the state to resume at, and continues the loop with the callee's first one. Since that
// leaves the regions around the call, they are split into segments too, and the values that pass
// from one segment to another do so through the frame. A region without a call is copied whole, so
// inner loops lose nothing. The prologue encloses the loop, which lets every function use its values.
func (p *Program) Link(depth int, trap int64) (f *ir.Func, stackBytes int64) {
	main := p.funcs[0]
	if len(p.funcs) == 1 {
		return main.Finish(), 0
	}
	l := &linker{b: main.Sibling(), trap: trap}
	var largest int64
	for _, f := range p.funcs {
		if r := l.prepare(f); f != main {
			largest = max(largest, r.size)
		}
	}
	depth = main.nesting(depth, map[*Func]int{})
	// One frame more takes the arguments of the call that finds no room.
	stackBytes = l.routines[0].size + int64(depth+1)*largest

	b, c := l.b, l.routines[0].copier
	for _, param := range main.Params[:main.args] {
		c.Set(param, b.Param(main.Text(param), main.Type(param), main.At(param).Flags))
	}
	c.Body(main.Body[:l.routines[0].prologue()])
	if b.Reachable() {
		for i, f := range p.funcs {
			for _, im := range f.imports {
				l.routines[i].copier.Set(l.routines[i].Params[im.param], c.Get(im.value))
			}
		}
		l.stack = b.Local(int(stackBytes))
		l.dispatch(depth)
	}
	return b.Finish(), stackBytes
}

type linker struct {
	b        *ir.Builder
	trap     int64
	routines []*routine
	segments []segment

	stack, loop ir.Value
	frame, room ir.Value // the offset of the current frame, and how many more there may be
	current     state
}

// prepare finishes f and plans its segments.
func (l *linker) prepare(f *Func) *routine {
	r := &routine{Func: f.Finish(), size: firstSlot}
	if f.number != 0 { // imports name the main function's values by their numbers
		r.Func = ir.Clean(r.Func)
	}
	r.places, r.copier = make([]place, r.NumValues()), ir.NewCopier(l.b, r.Func)
	r.copier.Hook = func(_ *ir.Copier, v ir.Value) bool { return l.copy(r, v) }
	if f.link >= 0 {
		r.link = r.Params[f.link]
	}
	r.findSplits(r.Body)
	body := r.Body
	if f.number == 0 {
		body = body[r.prologue():]
	} else {
		r.keepInFrame(r.Params[:f.args])
		end := int64(firstSlot)
		for _, t := range r.Results {
			end += slotSize(t)
		}
		r.size = max(r.size, end)
	}
	r.entry = l.newSegment(segment{routine: r, body: body})
	l.plan(r, body, r.entry)
	l.routines = append(l.routines, r)
	return r
}

func (l *linker) dispatch(depth int) {
	b := l.b
	loop, params := b.Loop(b.I64(int64(l.routines[0].entry)), b.I64(0), b.I64(int64(depth)))
	l.loop = loop
	b.Bound(params[0], 1, int64(len(l.segments)))
	keys := make([]int64, len(l.segments))
	for i := range keys {
		keys[i] = int64(i + 1)
	}
	Switch(b, params[0], keys, func(i int) {
		l.current, l.frame, l.room = state(i+1), params[1], params[2]
		l.segment(l.segments[i])
	}, func() { b.Return() })
	b.End()
}

func (l *linker) at(offset int64) ir.Address {
	return ir.Address{Buffer: l.stack, Index: l.frame, Scale: 1, Offset: offset}
}

func (l *linker) goTo(s state) { l.b.Continue(l.loop, l.b.I64(int64(s)), l.frame, l.room) }

func (l *linker) segment(s segment) {
	b, r := l.b, s.routine
	if s.resumes {
		l.frame = b.DoConst(ir.Sub, l.frame, r.size)
	}
	if r.Op(s.loop) == ir.For {
		region := r.Region(s.loop)
		ends := l.fetch(r, region.Args[1], region.Params[0])
		b.If(b.Do(ir.LeS, ends...), 0)
		l.goTo(r.places[s.loop].after)
		b.End()
	}
	l.body(r, s.body)
}

// fetch makes values of r available in the current segment, and returns their copies.
func (l *linker) fetch(r *routine, values ...ir.Value) []ir.Value {
	for _, v := range values {
		switch {
		case !r.isAway(v, l.current):
		case r.Type(v).Elem == ir.Ptr:
			l.fetch(r, r.Args(v)...)
			r.copier.Body([]ir.Value{v})
		default:
			r.copier.Set(v, Load(l.b, r.Type(v), l.at(r.places[v].slot)))
		}
	}
	return r.copier.GetAll(values)
}

// assign writes the slots of values.
func (l *linker) assign(r *routine, values, to []ir.Value) {
	for i, v := range values {
		Store(l.b, l.at(r.places[v].slot), to[i])
	}
}

// body copies a body up to the end of its segment.
func (l *linker) body(r *routine, body []ir.Value) {
	for _, v := range body {
		if l.b.Pos = r.At(v).Pos; r.isCall(v) {
			l.call(r, v)
			return
		}
		if r.places[v].splits {
			l.enter(r, v)
			return
		}
		for w := range r.All(v) {
			l.fetch(r, r.Args(w)...)
		}
		if r.copier.Body([]ir.Value{v}); !l.b.Reachable() {
			return
		}
		for _, x := range r.gives(v) {
			if slot := r.places[x].slot; slot != 0 && r.Op(x) != ir.Local {
				Store(l.b, l.at(slot), r.copier.Get(x))
			}
		}
	}
}

func (l *linker) call(r *routine, v ir.Value) {
	b, callee := l.b, l.routines[-r.At(v).Imm]
	b.Check(b.DoConst(ir.Ne, l.room, 0), l.trap, ir.None, ir.None)
	b.Store(l.at(r.size+resumeSlot), b.I64(int64(r.places[v].after)), ir.None)
	b.Continue(l.loop, b.I64(int64(callee.entry)), b.DoConst(ir.Add, l.frame, r.size), b.DoConst(ir.Sub, l.room, 1))
}

// enter starts a region that is split.
func (l *linker) enter(r *routine, v ir.Value) {
	region := r.Region(v)
	switch args := l.fetch(r, region.Args...); r.Op(v) {
	case ir.Block:
		l.body(r, region.Body)
	case ir.If:
		l.b.If(args[0], r.At(v).Flags)
		l.body(r, region.Body)
		l.b.Else()
		l.body(r, region.Else)
		l.b.End()
	case ir.For:
		args = append(args[:1], args[2:]...)
		fallthrough
	default:
		l.assign(r, region.Params, args)
		l.goTo(r.places[v].header)
	}
}

// copy is the copiers' hook. It deals with the frames, and with jumps that leave the segment.
func (l *linker) copy(r *routine, v ir.Value) bool {
	b, c := l.b, r.copier
	switch op := r.Op(v); {
	case op == ir.Local && r.places[v].slot != 0:
		c.Set(v, b.Do(ir.PtrAdd, l.stack, b.DoConst(ir.Add, l.frame, r.places[v].slot)))
	case r.usesLink(v) && op == ir.Load:
		c.Set(v, b.Load(r.Type(v), l.at(r.size+r.At(v).Imm), ir.None))
	case r.usesLink(v):
		b.Store(l.at(r.size+r.At(v).Imm), c.Get(r.Arg(v, ir.ArgValue)), ir.None)
	case op == ir.Return && r != l.routines[0]:
		storeAll(b, l.at(0), c.GetAll(r.Args(v)))
		b.Continue(l.loop, Load(b, ir.I64.Scalar(), l.at(resumeSlot)), l.frame, b.DoConst(ir.Add, l.room, 1))
	case op == ir.Break && r.places[r.Target(v)].splits:
		l.assign(r, r.Region(r.Target(v)).Results, c.GetAll(r.Args(v)))
		l.goTo(r.places[r.Target(v)].after)
	case op == ir.Continue && r.places[r.Target(v)].splits:
		loop, next := r.Target(v), c.GetAll(r.Args(v))
		params := r.Region(loop).Params
		if r.Op(loop) == ir.For {
			next = append([]ir.Value{b.DoConst(ir.Add, l.fetch(r, params[0])[0], 1)}, next...)
		}
		l.assign(r, params, next)
		l.goTo(r.places[loop].header)
	default:
		return false
	}
	return true
}
