package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A hazard that depends on the arguments is ruled out before the loop: the buffers are apart, or at a distance
// that no two lanes of a step have, or one access trails the other, or each iteration has its own row or column.
// If a test fails, the scalar loop runs every iteration.

// canTest reports whether a test before the loop can rule a hazard out, and is likely to.
func (a *analysis) canTest(h hazard) bool {
	_, parallel := h.parallel()
	_, _, trails := a.trailing(h)
	return parallel || trails || h.canBeApart() || h.canTile()
}

func (h hazard) canBeApart() bool {
	x, y := h.first, h.second
	if x.isLine() && y.isLine() {
		return x.root != y.root || !slices.Equal(x.stride, y.stride) || !isConst(x.base.minus(y.base))
	}
	return x.isMeasurable() && y.isMeasurable() && (x.root != y.root || x.span != y.span)
}

// canTile reports whether each iteration may have a row or a column of its own.
func (h hazard) canTile() bool {
	x, y := h.first, h.second
	return x.regular && y.regular && !x.roams && !y.roams && !h.sameLane && len(x.stride) > 0 && slices.Equal(x.stride, y.stride)
}

// trailing recognises a store that moves up no faster than a load, as in compacting an array in
// place. It returns where the store ends in the first iteration, at most, and the load's stride.
func (a *analysis) trailing(h hazard) (end poly, stride int64, ok bool) {
	load, store := h.first, h.second
	stride, isLine := load.line()
	if !isLine || load.writes || stride <= 0 || store.roams || a.innerLoop(store.v) != ir.None {
		return nil, 0, false
	}
	if own, isLine := store.line(); isLine {
		return store.start(a.counter).plus(constant(store.reach)), stride, 0 < own && own < stride
	}
	c, ok := a.cursorOf(store.address)
	if !ok || !c.rest.only(a.isInvariant) || c.scale*c.maxStep > stride {
		return nil, 0, false
	}
	return atom(c.param).scaled(c.scale).plus(c.rest).plus(constant(c.scale*c.ahead + store.size)), stride, true
}

// overlapTests emits the tests for a loop's hazards. Its copier has the first iteration's values.
type overlapTests struct {
	*analysis
	c       *ir.Copier
	b       *ir.Builder
	lanes   int64
	extents *extents
}

// A band is the distances, from lo to hi, between two buffers at which some hazard happens.
type band struct {
	first, second ir.Value
	gap           poly
	stride        int64
	lo, hi        int64
}

// An overlapTest passes if either of its conditions holds.
type overlapTest struct{ apart, harmless ir.Value }

// emit returns tests that together rule out every hazard among that many lanes.
func (o *overlapTests) emit() (tests []overlapTest) {
	var bands []*band
	between := map[[2]ir.Value][]*band{}
	for _, h := range o.hazards {
		if stride, ok := h.parallel(); ok {
			roots := [2]ir.Value{h.first.root, h.second.root}
			old := len(between[roots])
			between[roots] = o.widenBand(between[roots], h, stride, h.nearest())
			bands = append(bands, between[roots][old:]...)
			continue
		}
		// Where the buffers are apart, as they usually are, one test settles all their hazards.
		apart := o.b.Bool(false)
		if h.canBeApart() {
			if apart = o.clearsTrail(h); apart == ir.None {
				apart = o.extents.apart(h.first, h.second)
			}
		}
		i := slices.IndexFunc(tests, func(t overlapTest) bool { return t.apart == apart })
		if i < 0 {
			i, tests = len(tests), append(tests, overlapTest{apart, o.b.Bool(true)})
		}
		tests[i].harmless = o.b.Do(ir.And, tests[i].harmless, o.harmless(h))
	}
	for _, bd := range bands {
		tests = append(tests, overlapTest{o.outside(bd), o.b.Bool(false)})
	}
	return tests
}

// outside returns whether the distance between the buffers is none of a band's.
func (o *overlapTests) outside(bd *band) ir.Value {
	distance := o.b.Do(ir.Add, o.distance(bd.first, bd.second), bd.gap.emit(o.c, i64))
	return o.b.Do(ir.LtU, o.b.I64(bd.hi-bd.lo), o.b.DoConst(ir.Sub, distance, bd.lo))
}

func (o *overlapTests) distance(from, to ir.Value) ir.Value {
	return o.b.Do(ir.PtrDiff, o.c.Get(to), o.c.Get(from))
}

// widenBand adds the distances at which h's first access meets its second from at least nearest lanes
// further on. It makes one test serve all the fields of an element.
func (o *overlapTests) widenBand(bands []*band, h hazard, stride, nearest int64) []*band {
	gap, offset := h.second.base.minus(h.first.base).split()
	if offset <= -maxCount || offset >= maxCount {
		gap, offset = gap.plus(constant(offset)), 0
	}
	near, far := stride*nearest, stride*(o.lanes-1)
	bd := &band{h.first.root, h.second.root, gap, stride, min(near, far) - h.second.reach + 1 - offset,
		max(near, far) + h.first.reach - 1 - offset}
	for _, old := range bands {
		if old.first == bd.first && old.second == bd.second && old.stride == stride && slices.Equal(old.gap, gap) && bd.lo <= old.hi &&
			old.lo <= bd.hi {
			old.lo, old.hi = min(old.lo, bd.lo), max(old.hi, bd.hi)
			return bands
		}
	}
	return append(bands, bd)
}

// clearsTrail returns whether a packing store starts behind the load that it trails, or else above all that that reads. The store
// only moves up, so one comparison tells. It returns None for other hazards, and where several would share a test for being apart.
func (o *overlapTests) clearsTrail(h hazard) ir.Value {
	b, load, store := o.b, h.first, h.second
	end, stride, trails := o.trailing(h)
	c, packs := o.cursorOf(store.address)
	shares := func(g hazard) bool { return g != h && g.first.root == load.root && g.second.root == store.root }
	mayWrap := stride > maxNearStride || b.Range(o.extents.count).UMax > ir.MaxLength
	if !trails || !packs || mayWrap || slices.ContainsFunc(o.hazards, shares) {
		return ir.None
	}
	width := c.scale*c.ahead + store.size // from the least that its first address can be, to end
	gained := stride*h.nearest() + 1      // where the store must end, from the load's start, to have gained on it
	ahead := b.Do(ir.Add, o.distance(load.root, store.root), end.minus(load.start(o.counter)).plus(constant(-gained)).emit(o.c, i64))
	return b.Do(ir.LeU, b.DoConst(ir.Add, b.DoConst(ir.Mul, o.extents.count, stride), max(load.reach-stride+width-gained, 0)), ahead)
}

// harmless returns whether a hazard cannot happen even though its buffers overlap.
func (o *overlapTests) harmless(h hazard) ir.Value {
	b, x, y := o.b, h.first, h.second
	ok := b.Bool(false)
	if end, stride, trails := o.trailing(h); trails {
		lead := x.start(o.counter).plus(constant(stride * h.nearest())).minus(end)
		ok = b.Do(ir.Or, ok, b.Do(ir.LeS, o.distance(x.root, y.root), lead.emit(o.c, i64)))
	}
	if h.canTile() {
		ok = b.Do(ir.Or, ok, b.Do(ir.And, b.DoConst(ir.Eq, o.distance(x.root, y.root), 0), o.tiles(x, y)))
	}
	return ok
}

// tiles returns whether two regular accesses to one buffer keep each iteration to its own row, which
// is no longer than the stride, or to its own column, when the inner loops skip a whole vector.
func (o *overlapTests) tiles(x, y *footprint) ir.Value {
	b, small := o.b, o.b.Bool(true)
	// Nothing here can wrap once every factor is small.
	factor := func(v ir.Value) ir.Value {
		small = b.Do(ir.And, small, b.DoConst(ir.LtU, b.DoConst(ir.Add, v, 1<<29), 1<<30))
		return v
	}
	stride := b.Do(ir.Abs, factor(x.stride.emit(o.c, i64)))
	var starts, ends []ir.Value
	for _, fp := range []*footprint{x, y} {
		start := factor(fp.base.minus(x.base).emit(o.c, i64))
		end := b.DoConst(ir.Add, start, fp.reach)
		for _, sw := range fp.inner {
			pitch, bounds := factor(sw.pitch.emit(o.c, i64)), o.c.GetAll(o.f.Args(sw.loop)[:2])
			first, last := b.Do(ir.Mul, pitch, factor(bounds[0])), b.Do(ir.Mul, pitch, b.DoConst(ir.Sub, factor(bounds[1]), 1))
			start, end = b.Do(ir.Add, start, b.Do(ir.MinS, first, last)), b.Do(ir.Add, end, b.Do(ir.MaxS, first, last))
		}
		starts, ends = append(starts, start), append(ends, end)
	}
	ok := b.Do(ir.LeS, b.Do(ir.Sub, b.Do(ir.MaxS, ends...), b.Do(ir.MinS, starts...)), stride)
	if pitch, width, isColumn := column(x, y); isColumn {
		wide := b.Do(ir.LeS, b.DoConst(ir.Mul, stride, o.lanes), b.Do(ir.Abs, pitch.emit(o.c, i64)))
		ok = b.Do(ir.Or, ok, b.Do(ir.And, wide, b.Do(ir.LeS, b.I64(width), stride)))
	}
	return b.Do(ir.And, small, ok)
}

// column returns the one pitch that all inner loops move two accesses by, if they are also a whole
// number of pitches and a constant apart, and how many bytes they then cover in a row.
func column(x, y *footprint) (pitch poly, width int64, ok bool) {
	sweeps := slices.Concat(x.inner, y.inner)
	if len(sweeps) == 0 {
		return nil, 0, false
	}
	pitch = sweeps[0].pitch
	if slices.ContainsFunc(sweeps, func(sw sweep) bool {
		return !slices.Equal(sw.pitch, pitch) && !slices.Equal(sw.pitch, pitch.scaled(-1))
	}) {
		return nil, 0, false
	}
	const reach = 8
	for rows := int64(-reach); rows <= reach; rows++ {
		if gap, isConst := y.base.minus(x.base).minus(pitch.scaled(rows)).asConst(); isConst && -maxStride < gap && gap < maxStride {
			if covers := max(x.reach, gap+y.reach) - min(0, gap); !ok || covers < width {
				width, ok = covers, true
			}
		}
	}
	return pitch, width, ok
}
