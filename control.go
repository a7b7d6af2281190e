package weft

import (
	"cmp"
	"maps"
	"slices"

	"github.com/weftsimd/weft/internal/flow"
	"github.com/weftsimd/weft/internal/ir"
)

// If runs then if cond is true.
//
// Like every body, then is called once, now, to record it. What it makes cannot be used after it.
func (b *Builder) If(cond Bool, then func()) { b.IfElse(cond, then, func() {}) }

// IfElse runs then if cond is true, and otherwise if it is not.
func (b *Builder) IfElse(cond Bool, then, otherwise func()) {
	b.open().ir.If(b.use(cond.v), 0)
	b.within(then)
	b.ir.Else()
	b.within(otherwise)
	b.ir.End()
}

// Switch runs the case for x's value, or if there is none, otherwise, which may be nil. Cases that
// lie close together are reached through a jump table. Unlike in Go, a [Builder.Break] in a case
// leaves the loop around the Switch.
func Switch[T Integer](x Val[T], cases map[T]func(), otherwise func()) {
	b, v := x.v.open()
	order := slices.SortedFunc(maps.Keys(cases), func(x, y T) int { return cmp.Compare(int64(x), int64(y)) })
	keys := make([]int64, len(order))
	for i, key := range order {
		keys[i] = int64(key)
	}
	arm := func(body func()) {
		if body != nil {
			b.within(body)
		}
	}
	v = b.ir.Convert(extension[T](), ir.I64, v)
	flow.Switch(b.ir.Builder, v, keys, func(i int) { arm(cases[order[i]]) }, func() { arm(otherwise) })
}

// Loop repeats body until something leaves it.
func (b *Builder) Loop(body func()) {
	stop := b.open().ir.Block()
	b.ir.Loop()
	b.iterate(stop, body)
}

// While repeats body for as long as cond, which runs before each iteration, returns true.
func (b *Builder) While(cond func() Bool, body func()) {
	b.Loop(func() {
		b.If(cond().Not(), b.Break)
		body()
	})
}

// For runs body for each i from from up to, but not including, to.
func (b *Builder) For(from, to Val[int], body func(i Val[int])) { b.open().count(0, from, to, body) }

// Lanes does what For does from 0 to n, but runs the iterations side by side in SIMD lanes. The body
// is written for one iteration, with Vals and no wider vectors, and may branch, loop, leave early and
// index freely. The compiler chooses the number of lanes, and handles the tail and slices that overlap.
//
// A [Var] or field that the body assigns may be a sum, product, minimum, maximum, flag, counter or
// last value. Any other dependence of one iteration on another is an error from [Compile], as is a
// float sum without [Fast]. A Lanes inside another is a For.
func (b *Builder) Lanes(n Val[int], body func(i Val[int])) { b.open().lanes(ir.InLanes, n, body) }

// IndependentLanes is [Builder.Lanes] with the promise that no iteration touches an element that
// another stores to, or that it has itself stored to through another slice of the arguments.
// If that is false the results are unspecified, but bounds are still checked.
func (b *Builder) IndependentLanes(n Val[int], body func(i Val[int])) {
	b.open().lanes(ir.InLanes|ir.Independent, n, body)
}

func (b *Builder) lanes(flags ir.Flags, n Val[int], body func(i Val[int])) {
	if b.inLanes {
		b.count(0, b.Int(0), n, body)
		return
	}
	b.inLanes = true
	restore := b.locate()
	b.count(flags, b.Int(0), n, body)
	restore()
	b.inLanes = false
}

// locate gives the caller's line to the next instructions, if the vectoriser may have to name them.
func (b *Builder) locate() (restore func()) {
	if !b.inLanes {
		return func() {}
	}
	f, was := b.ir, b.ir.Pos
	f.Pos = f.Pool.PosOf(knownCallerPos())
	return func() { f.Pos = was }
}

func (b *Builder) count(flags ir.Flags, from, to Val[int], body func(i Val[int])) {
	stop := b.ir.Block()
	_, i, _ := b.ir.For(ir.For, flags, b.index(from), b.index(to))
	b.iterate(stop, func() { body(b.asInt(i)) })
}

// iterate records the body of the loop that has just been opened in the block stop, and closes both.
func (b *Builder) iterate(stop ir.Value, body func()) {
	if b.loops++; b.loops > ir.MaxLoops {
		misused("loops nest more than %d deep", ir.MaxLoops)
	}
	outer, next := b.loop, b.ir.Block()
	b.within(func() {
		b.loop = Label{b.scope, stop, next}
		body()
	})
	b.loop, b.loops = outer, b.loops-1
	b.ir.End()
	b.ir.End()
	b.ir.End()
}

// Break leaves the innermost loop. What the current body records after it never runs.
func (b *Builder) Break() { b.Label().Break() }

// Continue starts the next iteration of the innermost loop.
func (b *Builder) Continue() { b.Label().Continue() }

// A Label names a loop, so that a loop inside it can leave or continue it.
type Label struct {
	scope      *scope
	stop, next ir.Value
}

// Label returns the label of the innermost loop.
func (b *Builder) Label() Label {
	if b.open().loop.scope == nil {
		misused("there is no loop here")
	}
	return b.loop
}

// Break leaves the loop.
func (l Label) Break() { l.jump(l.stop) }

// Continue starts the next iteration of the loop.
func (l Label) Continue() { l.jump(l.next) }

func (l Label) jump(block ir.Value) {
	b := l.scope.builder("Label")
	if l.scope.closed || l.scope.fn != b.ir {
		misused("the loop of this Label is not around here")
	}
	b.ir.Break(block)
}
