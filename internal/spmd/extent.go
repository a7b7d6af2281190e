package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// An extent is a run of bytes that holds all that some accesses touch in a range of iterations.
// Accesses that move together, such as the fields of one element, share an extent.
type extent struct {
	root, span   ir.Value // a span if its accesses are not lines
	base         poly
	stride       int64
	lo, hi       int64 // the bytes from base that the first iteration touches
	start, bytes ir.Value
}

// extents measures accesses over count iterations that start at from, in code before the loop.
type extents struct {
	c           *ir.Copier
	from, count ir.Value
	all         []*extent
	of          map[*footprint]*extent
	tested      map[[2]*extent]ir.Value
}

// maxCount times maxStride does not wrap.
const maxCount = 1 << 40

// maxNearStride times any length does not wrap.
const maxNearStride = 32

func newExtents(c *ir.Copier, from, count ir.Value, accesses []*footprint) *extents {
	es := &extents{c: c, from: from, count: count, of: map[*footprint]*extent{}, tested: map[[2]*extent]ir.Value{}}
	for _, fp := range accesses {
		stride, isLine := fp.line()
		base, at := fp.base.split()
		if isLine && (at <= -maxCount || at >= maxCount) {
			base, at = fp.base, 0
		}
		e := &extent{root: fp.root, base: base, stride: stride, lo: at, hi: at + fp.reach}
		if !isLine {
			e = &extent{root: fp.root, span: fp.span}
		}
		if !isLine && fp.span == ir.None {
			continue
		}
		// Within one buffer, accesses to fixed places may have to be told apart.
		i := slices.IndexFunc(es.all, func(o *extent) bool {
			return o.root == e.root && o.span == e.span && o.stride == e.stride && slices.Equal(o.base, e.base) &&
				(!isLine || stride != 0 || e.lo <= o.hi && o.lo <= e.hi)
		})
		if i < 0 {
			i, es.all = len(es.all), append(es.all, e)
		}
		shared := es.all[i]
		shared.lo, shared.hi, es.of[fp] = min(shared.lo, e.lo), max(shared.hi, e.hi), shared
	}
	return es
}

// isMeasurable reports whether fp has an extent.
func (fp *footprint) isMeasurable() bool { return fp.isLine() || fp.span != ir.None }

// measure gives e its start, in bytes from its root, and its length.
func (es *extents) measure(e *extent) {
	c, b := es.c, es.c.B
	if e.start != ir.None {
		return
	}
	if e.span != ir.None {
		e.start, e.bytes = spanBytes(b, c.Get(e.span))
		return
	}
	steps := b.DoConst(ir.Sub, es.count, 1)
	lowest := choose(e.stride < 0, b.Do(ir.Add, es.from, steps), es.from)
	e.start = b.Do(ir.Add, e.base.plus(constant(e.lo)).emit(c, i64), b.DoConst(ir.Mul, lowest, e.stride))
	e.bytes = b.DoConst(ir.Add, b.DoConst(ir.Mul, steps, max(e.stride, -e.stride)), e.hi-e.lo)
}

var i64 = ir.I64.Scalar()

// spanBytes returns the start of a Span, counted from its root, and its length.
func spanBytes(b *ir.Builder, span ir.Value) (start, bytes ir.Value) {
	start = b.Arg(span, 1)
	bytes = b.Do(ir.Sub, b.Arg(span, 2), start)
	if buffer := b.Arg(span, 0); buffer != b.Root(span) {
		start = b.Do(ir.Add, start, b.Do(ir.PtrDiff, buffer, b.Root(span)))
	}
	return start, bytes
}

// apart returns whether two measurable accesses touch no common byte.
func (es *extents) apart(x, y *footprint) ir.Value {
	ex, ey := es.of[x], es.of[y]
	if slices.Index(es.all, ex) > slices.Index(es.all, ey) {
		ex, ey = ey, ex
	}
	key := [2]*extent{ex, ey}
	if es.tested[key] == ir.None {
		es.measure(ey)
		es.tested[key] = es.clearOf(ex, es.c.Get(ey.root), ey.start, ey.bytes)
	}
	return es.tested[key]
}

// clearOf returns whether e has none of the given bytes of another root.
func (es *extents) clearOf(e *extent, root, start, bytes ir.Value) ir.Value {
	b := es.c.B
	es.measure(e)
	distance := b.Do(ir.Add, b.Do(ir.PtrDiff, root, es.c.Get(e.root)), b.Do(ir.Sub, start, e.start))
	// They meet if -bytes < distance < e.bytes.
	shift := b.DoConst(ir.Sub, bytes, 1)
	clear := b.Do(ir.LeU, b.Do(ir.Add, e.bytes, shift), b.Do(ir.Add, distance, shift))
	stridesFar := func(e *extent) bool { return max(e.stride, -e.stride) > maxNearStride }
	if b.Range(es.count).UMax > ir.MaxLength || slices.ContainsFunc(es.all, stridesFar) {
		return b.Do(ir.And, clear, b.DoConst(ir.LtU, es.count, maxCount))
	}
	return clear
}
