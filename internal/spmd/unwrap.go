package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Unwrap makes an index affine that would be but for being computed in a narrow integer, which may
// wrap. The Attempt ends where it first would, and until then the index is computed in I64.
//
//	attempt i = 0, n { x[sext(base + narrow i)] }  =>  attempt i = 0, min(n, room) { x[sext(base) + i] }
//
// Bytes and words wrap on purpose, as indexes into tables, so they are only taken if they are stored through.
func Unwrap(f *ir.Func) *ir.Func {
	if !anyAttempted(f, func(v ir.Value) bool { return f.Op(v).IsExtension() && f.Type(v) == i64 }) {
		return f
	}
	return rewriteLoops(f, ir.Attempt, func(c *ir.Copier, l *loop) {
		b, bounds, shapes := c.B, c.GetAll(f.Args(l.region)[:2]), shape.OfLoop(f, l.region)
		from, count := bounds[0], b.Do(ir.Sub, bounds[1], bounds[0])
		type line struct{ start, step ir.Value }
		lines := map[ir.Value]line{}
		for _, v := range l.narrowIndexes() {
			x, extend := f.Arg(v, 0), f.Op(v)
			first := l.valueAt(c, x, from)
			step := b.I64(shapes.Of(x).Stride)
			if shapes.Varies(x) {
				step = b.Convert(ir.SExt, ir.I64, b.Do(ir.Sub, l.valueAt(c, x, b.DoConst(ir.Add, from, 1)), first))
			}
			start, e := b.Convert(extend, ir.I64, first), f.Type(x).Elem
			above := b.DoConst(ir.Add, start, choose(extend == ir.SExt, int64(e.SignBit()), 0))
			room := b.Do(ir.Select, b.DoConst(ir.LtS, step, 0), above, b.Do(ir.Sub, b.ConstBits(i64, e.Ones()), above))
			count = b.Do(ir.MinU, count, b.DoConst(ir.Add, b.Do(ir.DivU, room, b.Do(ir.Abs, step)), 1))
			lines[v] = line{b.Do(ir.Sub, start, b.Do(ir.Mul, from, step)), step}
		}
		if len(lines) > 0 {
			bounds[1] = b.Do(ir.MinS, b.Do(ir.Add, from, count), bounds[1])
		}
		l.open(c, ir.Attempt, f.At(l.region).Flags, from, bounds[1], c.GetAll(l.first))
		c.Hook = func(c *ir.Copier, v ir.Value) bool {
			ln, ok := lines[v]
			if ok {
				c.Set(v, b.Do(ir.Add, ln.start, b.Do(ir.Mul, c.Get(l.counter), ln.step)))
			}
			return ok
		}
		c.Body(l.body)
		l.close(c)
	})
}

// narrowIndexes returns the extensions in addresses whose operands move evenly with the counter.
func (l *loop) narrowIndexes() (found []ir.Value) {
	f := l.f
	for _, v := range l.instrs {
		if !f.Op(v).IsMemory() || l.isPrivate(v) {
			continue
		}
		for _, x := range l.poly(f.Arg(v, ir.ArgIndex)).atoms() {
			isTaken := f.Op(x).IsExtension() && (f.Op(v).IsStore() || f.Type(f.Arg(x, 0)).Elem == ir.I32)
			if isTaken && l.degree(f.Arg(x, 0), maxIndexDepth) == 1 && !slices.Contains(found, x) {
				found = append(found, x)
			}
		}
	}
	return found
}

// maxIndexDepth keeps degree from taking exponential time over shared values.
const maxIndexDepth = 8

// degree returns 0 for an invariant, 1 for what moves evenly with the counter, and more for the rest.
func (l *loop) degree(v ir.Value, depth int) int {
	switch {
	case v == l.counter:
		return 1
	case !l.holds(v):
		return 0
	case l.f.Op(v) == ir.Narrow:
		return l.degree(l.f.Arg(v, 0), depth)
	}
	x, y := l.f.Arg(v, 0), l.f.Arg(v, 1)
	switch op := l.f.Op(v); {
	case depth == 0:
	case op == ir.Add || op == ir.Sub:
		return max(l.degree(x, depth-1), l.degree(y, depth-1))
	case op == ir.Mul || op == ir.Shl && !l.holds(y):
		return l.degree(x, depth-1) + l.degree(y, depth-1)
	}
	return 2
}

func (l *loop) inputsInside(v ir.Value) []ir.Value { return choose(l.order[v] != 0, l.inputs(v), nil) }

// valueAt computes, before the loop, what v is in the iteration with the given counter. Its degree must be 1.
func (l *loop) valueAt(c *ir.Copier, v, counter ir.Value) ir.Value {
	c = c.ForkIn(l.region)
	c.Set(l.counter, counter)
	needed := l.closure(l.inputsInside, v)
	for _, w := range l.instrs {
		if needed[w] {
			c.Copy(w)
		}
	}
	return c.Get(v)
}
