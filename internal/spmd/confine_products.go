package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// A gather from a grid has an index such as y*width + x, where the width may be any int. The product
// is safe in 32 bits if y is small enough for that width, and the sum if its other terms are modest too.
//
//	y*w + x  =>  require |y| <= 2^30/|w|;  require |x| <= 2^28;  int(int32(y)*int32(w)) + x

// Three terms and a product fit an I32.
const (
	maxProduct = 1 << 30
	maxTerm    = 1 << 28
)

// A gridding is the arithmetic of the indexes that have such a product.
type gridding struct {
	*loop
	products, sums set
	terms          set                   // the other operands of the sums
	limits         map[ir.Value]ir.Value // by width: the most that it may be multiplied by
}

// findGrids takes only the indexes of buffers that are not written, since overlap tests need the others as they are.
func (l *loop) findGrids(shapes *shape.Shapes, canTest func(ir.Value) bool) *gridding {
	f, stores := l.f, l.storesByRoot()
	g := &gridding{loop: l, products: l.newSet(), sums: l.newSet(), terms: l.newSet(), limits: map[ir.Value]ir.Value{}}
	isArithmetic := func(v ir.Value) bool {
		return l.order[v] != 0 && f.Type(v) == i64 && ir.Add <= f.Op(v) && f.Op(v) <= ir.Mul && shapes.Varies(v)
	}
	var read, written []ir.Value
	for _, v := range l.those(func(v ir.Value) bool { return f.Op(v).IsMemory() }) {
		indexes := choose(stores[l.root(v)] == nil, &read, &written)
		*indexes = append(*indexes, f.Arg(v, ir.ArgIndex))
	}
	parts := func(v ir.Value) []ir.Value { return choose(isArithmetic(v), f.Args(v), nil) }
	wanted, kept := l.closure(parts, read...), l.closure(parts, written...)
	short := l.newSet() // what would fit an I32 if all below it were confined
	isShort := func(v ir.Value) bool {
		return short[v] || shapes.IsUniform(v) || f.Range(v).FitsSigned(ir.I32) || f.Op(v) == ir.FToI && canTest(v)
	}
	arithmetic := l.those(func(v ir.Value) bool {
		return wanted[v] && isArithmetic(v) && !kept[v] && canTest(v) && !f.Range(v).FitsSigned(ir.I32)
	})
	// The sums that matter are those that a product goes into, and those that go into one.
	for _, v := range arithmetic {
		x, y := g.operands(v)
		if f.Op(v) == ir.Mul {
			short[v] = l.isInvariant(y) && !f.IsConst(y) && isShort(x)
			g.products[v] = short[v]
		} else {
			short[v] = isShort(x) && isShort(y)
			g.sums[v] = short[v] && (g.products.hasAny(x, y) || g.sums.hasAny(x, y))
		}
	}
	for _, v := range slices.Backward(arithmetic) {
		for _, x := range choose(g.products[v] || g.sums[v], f.Args(v), nil) {
			g.sums[x] = g.sums[x] || short[x] && !g.products[x]
			g.terms[x] = g.terms[x] || g.sums[v] && !short[x]
		}
	}
	return g
}

// operands returns those of v, with any invariant second.
func (g *gridding) operands(v ir.Value) (x, y ir.Value) {
	if x, y = g.f.Arg(v, 0), g.f.Arg(v, 1); g.isInvariant(x) {
		return y, x
	}
	return x, y
}

// copy is a hook. It divides before the loop.
func (g *gridding) copy(c *ir.Copier, v ir.Value) bool {
	f, b := g.f, c.B
	within := func(x ir.Value, most int64) ir.Value { return b.DoConst(ir.MaxS, b.DoConst(ir.MinS, x, most), -most) }
	switch {
	case v == g.region:
		for _, product := range g.those(func(v ir.Value) bool { return g.products[v] }) {
			_, width := g.operands(product)
			g.limits[width] = b.Do(ir.DivU, b.I64(maxProduct), b.DoConst(ir.MaxU, b.Do(ir.Abs, c.Get(width)), 1))
		}
		return false
	case g.products[v]:
		row, width := g.operands(v)
		x, limit := c.Get(row), b.Convert(ir.Narrow, ir.I32, g.limits[width])
		short := b.Convert(ir.Narrow, ir.I32, x)
		if !b.Range(x).FitsSigned(ir.I32) {
			b.Do(ir.Require, b.Do(ir.Eq, b.Convert(ir.SExt, ir.I64, short), x))
		}
		b.Do(ir.Require, b.Do(ir.LeU, b.Do(ir.Abs, short), limit))
		c.Set(v, b.Convert(ir.SExt, ir.I64, within(b.Do(ir.Mul, short, b.Convert(ir.Narrow, ir.I32, c.Get(width))), maxProduct)))
	case g.sums[v]:
		in := c.Mapped(v)
		for i, term := range f.Args(v) {
			if x := in.Args[i]; g.terms[term] && magnitude(b.Range(x)) > maxTerm {
				in.Args[i] = within(x, maxTerm)
				b.Do(ir.Require, b.Do(ir.Eq, in.Args[i], x))
			}
		}
		c.Set(v, b.Emit(in))
	default:
		return false
	}
	return true
}
