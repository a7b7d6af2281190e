package llvm

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// LLVM's code keeps raw pointers in registers and on its stack, so the Go stack must not move under
// it. It yields by returning instead: a poll saves what is live in a frame, and returns the number of
// a resume point. The next call passes that number, and finds its way back in from the top.
//
//	A                          x, first, r = block {
//	loop L(i = 0) {                if resume is in L { break(saved x, saved i, resume) }
//	    B(x, i)                    A; break(x, 0, 0)
//	    poll               =>  }
//	    continue L(next)       loop L(i = first) {
//	}                              B(x, i)
//	                               if asked { save x, next; return point }
//	                               continue L(next)
//	                           }
//
// A poll just before a continue resumes by entering that loop anew, so an innermost loop gains one
// cold exit and nothing else. No loop gains a second entry, which would keep LLVM from optimising it.
// Outer loops test once a trip whether they are on the way back in.
//
// The frame holds only numbers. Derived pointers are computed again from their roots. A root is a
// parameter, which is read anew; a Local, which moves into the frame; or else is parked in a pointer
// slot of the argument block, where the runtime keeps it alive and up to date.

// The parameters that a resumable function takes before its own. Its frame's Locals follow them.
const (
	paramFrame  = iota
	paramKeeps  // the pointer slots
	paramGuard  // an I64 that is negative when the runtime wants a yield
	paramResume // 0, or what the call before returned
	numHidden
)

// A resumable is a function without polls. Its last result is its resume point, or 0 when it is done.
type resumable struct {
	*ir.Func
	locals []int64 // the offset in the frame of each Local that became a parameter
	frame  int64   // the bytes of the frame
	keeps  int
}

// A span is the resume points from first to last, which are numbered in the order of the text.
type span struct{ first, last int64 }

type yielder struct {
	resumable
	f *ir.Func
	c *ir.Copier
	b *ir.Builder

	order   []int32 // of each instruction in the text
	lastUse []int32 // the order of its last user
	points  []span  // what a site holds; a loop's own point is its first
	polled  []bool  // whether a continue follows a poll
	slots   []slot
	held    []ir.Value // the values of the enclosing bodies that a poll must save
	outer   []int      // for each open loop, how many of held are from outside it

	localsEnd int64 // the Locals come first in the frame
}

func makeResumable(f *ir.Func) resumable {
	n, b := f.NumValues(), f.Sibling()
	y := &yielder{
		resumable: resumable{frame: frameHeader}, f: f, b: b, c: ir.NewCopier(b, f),
		order: make([]int32, n), lastUse: make([]int32, n), points: make([]span, n),
		polled: make([]bool, n), slots: make([]slot, n), outer: make([]int, n),
	}
	y.findUses()
	y.number(f.Body, 1)

	b.Lowered = true
	b.Results = append(slices.Clone(f.Results), ir.I64.Scalar())
	for _, name := range [...]string{paramFrame: "frame", paramKeeps: "keeps", paramGuard: "guard"} {
		b.Param(name, ir.Ptr.Scalar(), 0)
	}
	resume := b.Param("resume", ir.I64.Scalar(), 0)
	y.placeLocals(f.Body)
	y.localsEnd = y.frame
	for _, p := range f.Params {
		y.c.Set(p, b.Param(f.Text(p), f.Type(p), f.At(p).Flags))
	}
	y.c.Hook = y.hook
	y.body(nil, f.Body, resume)
	y.Func = ir.Clean(b.Finish())
	return y.resumable
}

// isRecomputed reports whether a value of op is better made again than saved: it is a pointer
// without a slot, or has a form that LLVM selects better instructions for when it can see it.
func isRecomputed(op ir.Op) bool {
	return op == ir.Span || op == ir.PtrAdd || op == ir.Data || op == ir.Splat || op.IsExtension()
}

func (y *yielder) findUses() {
	all := slices.Collect(y.f.All(y.f.Body...))
	for i, v := range slices.Backward(all) {
		y.order[v] = int32(i)
		needed := int32(i)
		if isRecomputed(y.f.Op(v)) {
			needed = max(needed, y.lastUse[v])
		}
		args := y.f.Args(v)
		if y.f.Op(v) == ir.Span {
			args = args[:1] // the bounds are of no more use
		}
		for _, a := range args {
			y.lastUse[a] = max(y.lastUse[a], needed)
		}
	}
}

// isSite reports whether v is a resume point or holds one.
func (y *yielder) isSite(v ir.Value) bool { return y.points[v].last != 0 }

// number finds the sites in body, giving their points numbers from next on, and returns the next free one.
func (y *yielder) number(body []ir.Value, next int64) int64 {
	for i, v := range body {
		first := next
		switch op := y.f.Op(v); {
		case op == ir.Poll && y.f.Op(body[i+1]) == ir.Continue:
			loop := y.f.Target(body[i+1])
			y.points[loop].last, y.polled[body[i+1]] = y.points[loop].first, true
		case op == ir.Poll:
			y.points[v], next = span{first, first}, next+1
		case op.IsRegion():
			if y.points[v].first = first; op == ir.Loop {
				next++
			}
			r := y.f.Region(v)
			next = y.number(r.Else, y.number(r.Body, next))
			if y.isSite(v) || slices.ContainsFunc(r.Body, y.isSite) || slices.ContainsFunc(r.Else, y.isSite) {
				y.points[v].last = next - 1
			}
		}
	}
	return next
}

// body copies a body, which is entered on the way to the given point, or in the usual way if that is 0.
func (y *yielder) body(params, body []ir.Value, resume ir.Value) {
	f, b, c := y.f, y.b, y.c
	if !b.Reachable() {
		return
	}
	// Each site follows a block that ends either in the code before the site, or in a short cut.
	type entry struct {
		at    int
		live  []ir.Value
		block ir.Value
	}
	var entries []entry
	live := slices.Clone(params)
	for i, v := range body {
		if y.isSite(v) {
			live = slices.DeleteFunc(live, func(x ir.Value) bool { return y.lastUse[x] <= y.order[v] })
			entries = append(entries, entry{at: i, live: slices.Clone(live)})
		}
		if f.Op(v).IsRegion() {
			live = append(live, f.Region(v).Results...)
		} else if f.Op(v) != ir.Local {
			live = append(live, v)
		}
	}
	for i := range slices.Backward(entries) {
		entries[i].block = b.Block()
	}
	if len(entries) > 0 {
		b.If(b.DoConst(ir.Ne, resume, 0), ir.Unlikely)
		for _, e := range entries {
			points := y.points[body[e.at]]
			b.If(b.DoConst(ir.LeU, b.DoConst(ir.Sub, resume, points.first), points.last-points.first), 0)
			b.Break(e.block, y.shortCut(body[e.at], y.saved(e.live), resume)...)
			b.End()
		}
		b.End()
	}

	next, outside := 0, len(y.held)
	for _, e := range entries {
		site, saved := body[e.at], y.saved(e.live)
		c.Body(body[next:e.at])
		b.Break(e.block, slices.Concat(c.GetAll(saved), c.GetAll(f.Args(site)), []ir.Value{b.I64(0)})...)
		next = e.at + 1
		joined := b.End()
		if !b.Reachable() {
			continue
		}
		c.SetAll(saved, joined[:len(saved)])
		for _, v := range e.live {
			if isRecomputed(f.Op(v)) {
				c.Body([]ir.Value{v})
			}
		}
		y.held = append(y.held, saved...)
		y.site(site, joined[len(saved):len(joined)-1], joined[len(joined)-1])
		y.held = y.held[:outside]
	}
	c.Body(body[next:])
}

func (y *yielder) saved(live []ir.Value) []ir.Value {
	return slices.DeleteFunc(slices.Clone(live), func(v ir.Value) bool { return isRecomputed(y.f.Op(v)) })
}

// shortCut returns the saved values, the operands that lead into site, and the point.
func (y *yielder) shortCut(site ir.Value, saved []ir.Value, resume ir.Value) (row []ir.Value) {
	if y.f.Op(site) == ir.Loop {
		saved = slices.Concat(saved, y.f.Region(site).Params)
	}
	for _, v := range saved {
		row = append(row, y.restore(v))
	}
	if y.f.Op(site) == ir.If {
		lastOfFirstArm := int64(0)
		for _, v := range y.f.Region(site).Body {
			lastOfFirstArm = max(lastOfFirstArm, y.points[v].last)
		}
		row = append(row, y.b.DoConst(ir.LeU, resume, lastOfFirstArm))
	}
	return append(row, resume)
}

func (y *yielder) site(v ir.Value, args []ir.Value, resume ir.Value) {
	f, b, c := y.f, y.b, y.c
	if f.Op(v) == ir.Poll {
		// Not polling on the way back in ensures progress, however often the runtime asks.
		y.poll(b.DoConst(ir.Eq, resume, 0), y.points[v].first, y.held, c.GetAll(y.held))
		return
	}
	r := f.Region(v)
	switch f.Op(v) {
	case ir.Block:
		c.Set(v, b.Block())
		y.body(nil, r.Body, resume)
	case ir.If:
		c.Set(v, b.If(args[0], f.At(v).Flags))
		y.body(nil, r.Body, resume)
		b.Else()
		y.body(nil, r.Else, resume)
	case ir.Loop:
		loop, params := b.Loop(append(slices.Clone(args), resume)...)
		c.Set(v, loop)
		c.SetAll(r.Params, params[:len(args)])
		y.outer[v] = len(y.held)
		y.body(r.Params, r.Body, params[len(args)])
	}
	c.SetAll(r.Results, b.End())
}

func (y *yielder) hook(c *ir.Copier, v ir.Value) bool {
	f, b := y.f, y.b
	switch f.Op(v) {
	case ir.Span:
		c.Set(v, c.Get(f.Arg(v, 0)))
	case ir.Local:
		return c.Get(v) != ir.None
	case ir.Poll: // the continue that follows deals with it
	case ir.Return:
		b.Return(append(c.GetAll(f.Args(v)), b.I64(0))...)
	case ir.Continue:
		loop, next := f.Target(v), c.GetAll(f.Args(v))
		if !y.isSite(loop) {
			return false
		}
		if y.polled[v] {
			held := y.held[:y.outer[loop]]
			y.poll(b.Bool(true), y.points[loop].first, slices.Concat(held, f.Region(loop).Params), append(c.GetAll(held), next...))
		}
		b.Continue(c.Get(loop), append(next, b.I64(0))...)
	default:
		return false
	}
	return true
}

// poll yields at point if it may and is asked to, saving each of now in the slot of the same one of vs.
func (y *yielder) poll(may ir.Value, point int64, vs, now []ir.Value) {
	b := y.b
	guard := b.Load(ir.I64.Scalar(), ir.Address{Buffer: b.Params[paramGuard]}, ir.None)
	b.If(b.Do(ir.And, may, b.DoConst(ir.LtS, guard, 0)), ir.Unlikely)
	for i, v := range vs {
		y.save(v, now[i])
	}
	var results []ir.Value
	for _, t := range y.f.Results {
		results = append(results, b.Zero(t))
	}
	b.Return(append(results, b.I64(point))...)
	b.End()
}
