package spmd

import (
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Nearly every pass copies the function, and does something of its own only at the loops that run in lanes.

// rewriteLoops copies f, leaving each outermost loop of the given op that runs in lanes to rewrite.
// A mark inside such a loop means nothing.
func rewriteLoops(f *ir.Func, op ir.Op, rewrite func(c *ir.Copier, l *loop)) *ir.Func {
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if !isMarked(f, v, op) {
			return false
		}
		defer f.MarkTables()()
		hook := c.Hook
		c.Hook = nil
		rewrite(c, newLoop(f, v))
		c.Hook = hook
		return true
	})
}

func isMarked(f *ir.Func, v ir.Value, op ir.Op) bool {
	return f.Op(v) == op && f.At(v).Flags&ir.InLanes != 0
}

// anyLoop reports whether a loop of the given op runs in lanes and has the property.
// A pass asks that first, to save copying a function in which it has nothing to do.
func anyLoop(f *ir.Func, op ir.Op, has func(loop ir.Value) bool) bool {
	return f.HasRegion(func(v ir.Value) bool { return isMarked(f, v, op) && has(v) })
}

// anyAttempted reports whether an instruction inside an Attempt has the property.
func anyAttempted(f *ir.Func, has func(v ir.Value) bool) bool {
	return anyLoop(f, ir.Attempt, func(loop ir.Value) bool { return f.Has(f.Region(loop).Body, has) })
}

func carries(f *ir.Func, v ir.Value) bool { return f.Op(v).IsCounted() && len(f.Region(v).Params) > 1 }

// reopen starts the copy of the loop, whose body the caller then fills.
func (l *loop) reopen(c *ir.Copier) ir.Value {
	in, r := l.f.At(l.region), l.f.Region(l.region)
	return l.open(c, in.Op, in.Flags, c.Get(r.Args[0]), c.Get(r.Args[1]), c.GetAll(l.first))
}

// open is reopen for a copy that has an op, flags, bounds and first values of its own.
func (l *loop) open(c *ir.Copier, op ir.Op, flags ir.Flags, from, to ir.Value, first []ir.Value) ir.Value {
	region, counter, carried := c.B.For(op, flags, from, to, first...)
	c.Set(l.region, region)
	c.Set(l.counter, counter)
	c.SetAll(l.carried, carried)
	return region
}

// close ends what reopen started.
func (l *loop) close(c *ir.Copier) { c.SetAll(l.f.Region(l.region).Results, c.B.End()) }

// A hook copies an instruction, or reports that it has not.
type hook = func(c *ir.Copier, v ir.Value) bool

// rewritePlanned copies each Attempt through the hook that plan gives for it. If plan gives none for any, it returns f.
func rewritePlanned(f *ir.Func, plan func(*loop, *shape.Shapes) hook) *ir.Func {
	hooks := map[ir.Value]hook{}
	for v := range f.All(f.Body...) {
		if isMarked(f, v, ir.Attempt) {
			release := f.MarkTables()
			if h := plan(newLoop(f, v), shape.OfLoop(f, v)); h != nil {
				hooks[v] = h
			} else {
				release()
			}
		}
	}
	if len(hooks) == 0 {
		return f
	}
	return ir.Clean(ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if f.Op(v) != ir.Attempt || hooks[v] == nil {
			return false
		}
		outer := c.Hook
		if c.Hook = hooks[v]; !c.Hook(c, v) {
			c.Copy(v)
		}
		c.Hook = outer
		return true
	}))
}
