package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Pieces run in any order, so no byte that one iteration stores to may be touched by another, however
// far away. Each access is bounded by a window that slides along its buffer as the counter goes. Two
// accesses are harmless if the windows never reach each other, or if they slide together and
// both fit in one stride, as the elements of a slice do, or the rows of a picture.

// A window holds all that an access touches in iteration i: from stride*i+lo up to stride*i+hi.
type window struct {
	root           ir.Value
	stride, lo, hi ir.Value
	start, end     ir.Value // over the whole loop
	exact          ir.Value // whether all that was computed without wrapping
}

// windows emits, before a parallel loop, the tests that its iterations are independent.
type windows struct {
	*loop
	c     *ir.Copier
	b     *ir.Builder
	of    map[*footprint]*window // nil for an access that has none
	tests []ir.Value
}

// independence returns conditions under which no iteration of l depends on another through memory,
// and the places that were lifted out of it are left alone.
func independence(c *ir.Copier, l *loop, places []place) ([]ir.Value, *Obstacle) {
	ws := &windows{loop: l, c: c, b: c.B, of: map[*footprint]*window{}}
	accesses := l.footprints(ws.isInvariant)
	for _, fp := range accesses {
		ws.of[fp] = ws.measure(fp)
	}
	for i, x := range accesses {
		for _, y := range accesses[i:] {
			if !x.writes && !y.writes || x != y && l.neverMeet(x, y) {
				continue
			}
			promised := l.is(ir.Independent) && !(x.regular && y.regular)
			if !ws.require(ws.independent(x, y)) && !promised {
				return nil, ws.conflict(x, y)
			}
		}
	}
	for i, p := range places {
		if c.Get(p.root) == ir.None || c.Get(p.offset) == ir.None {
			return nil, l.obstacle(l.region, "weft cannot tell before the loop which part of %s it uses", p.name)
		}
		for _, fp := range accesses {
			if !fp.writes && p.use != storedInside {
				continue
			}
			if ws.of[fp] == nil && !l.is(ir.Independent) {
				return nil, ws.conflict(fp, fp)
			} else if ws.of[fp] != nil && !ws.require(ws.apart(ws.at(p), ws.of[fp])) {
				return nil, l.obstacle(fp.v, "iterations share a part of %s that one of them stores to", p.name)
			}
		}
		for _, q := range places[:i] {
			if min(p.use, q.use) > readBefore && max(p.use, q.use) == storedInside && !ws.require(ws.apart(ws.at(p), ws.at(q))) {
				return nil, l.obstacle(l.region, "iterations share a part of %s that one of them stores to", p.name)
			}
		}
	}
	return ws.tests, nil
}

func (ws *windows) isInvariant(v ir.Value) bool { return !ws.holds(v) }

// require adds a test, unless it is sure to fail.
func (ws *windows) require(ok ir.Value) bool {
	if !ws.b.IsConst(ok) && !slices.Contains(ws.tests, ok) {
		ws.tests = append(ws.tests, ok)
	}
	return !ws.b.Is(ok, 0)
}

func (ws *windows) conflict(x, y *footprint) *Obstacle {
	if y.roams || !x.roams && !x.writes {
		x, y = y, x
	}
	switch name := ws.bufferName(x.v); {
	case x.roams:
		return ws.obstacle(x.v, "each iteration uses a slice or pointer of its own here, and those may overlap; index one "+
			"flat slice instead")
	case !x.regular:
		return ws.obstacle(x.v, "weft cannot tell which elements of %s this stores to, so two iterations may choose the same", name)
	case x.samePlace(y):
		return ws.obstacle(x.v, "more than one iteration stores to the same elements of %s", name)
	default:
		return ws.obstacle(y.v, "this may touch an element of %s that another iteration stores to on line %d", name, ws.placeOf(x.v).Line)
	}
}

func (ws *windows) at(p place) *window {
	b, start := ws.b, ws.c.Get(p.offset)
	w := &window{root: ws.c.Get(p.root), start: start, end: b.DoConst(ir.Add, start, p.size), exact: b.Bool(true)}
	ws.times(w, start, b.I64(1))
	return w
}

// times returns x*y, and notes in w whether that is so small that sums of its like cannot wrap.
func (ws *windows) times(w *window, x, y ir.Value) ir.Value {
	const productBits = 56
	b := ws.b
	spare := b.Do(ir.Add, b.Do(ir.LeadingZeros, b.Do(ir.Abs, x)), b.Do(ir.LeadingZeros, b.Do(ir.Abs, y)))
	w.exact = b.Do(ir.And, w.exact, b.Do(ir.LeS, b.I64(2*64-productBits), spare))
	return b.Do(ir.Mul, x, y)
}

// widen extends lo and hi by as far as a pitch takes them in a counted loop.
func (ws *windows) widen(w *window, lo, hi, pitch, counted ir.Value) (ir.Value, ir.Value) {
	b, bounds := ws.b, ws.c.GetAll(ws.f.Args(counted)[:2])
	first, last := ws.times(w, pitch, bounds[0]), ws.times(w, pitch, b.DoConst(ir.Sub, bounds[1], 1))
	return b.Do(ir.Add, lo, b.Do(ir.MinS, first, last)), b.Do(ir.Add, hi, b.Do(ir.MaxS, first, last))
}

// slidingSpan returns the bounds of an access's Span, if both move evenly with the counter.
func (ws *windows) slidingSpan(fp *footprint) (stride, lo, hi poly, ok bool) {
	f, span := ws.f, ws.f.Arg(fp.v, ir.ArgBuffer)
	if f.Op(span) != ir.Span || f.Arg(span, 0) != fp.root {
		return nil, nil, nil, false
	}
	stride, lo = ws.poly(f.Arg(span, 1)).along(ws.counter)
	other, hi := ws.poly(f.Arg(span, 2)).along(ws.counter)
	return stride, lo, hi, slices.Equal(stride, other) && slices.Concat(stride, lo, hi).only(ws.isInvariant)
}

// measure finds an access's window from its address, its Span, or both.
func (ws *windows) measure(fp *footprint) *window {
	stride, lo, hi, spanned := ws.slidingSpan(fp)
	if fp.roams || !fp.regular && !spanned {
		return nil
	}
	b := ws.b
	w := &window{root: ws.c.Get(fp.root), exact: b.Bool(true)}
	value := func(p poly) ir.Value { return ws.times(w, p.emit(ws.c, i64), b.I64(1)) }
	if fp.regular {
		w.stride, w.lo = value(fp.stride), value(fp.base)
		w.hi = b.DoConst(ir.Add, w.lo, fp.size)
		for _, sw := range fp.inner {
			w.lo, w.hi = ws.widen(w, w.lo, w.hi, value(sw.pitch), sw.loop)
		}
		if spanned && slices.Equal(stride, fp.stride) {
			w.lo, w.hi = b.Do(ir.MaxS, w.lo, value(lo)), b.Do(ir.MinS, w.hi, value(hi))
		}
	} else {
		w.stride, w.lo, w.hi = value(stride), value(lo), value(hi)
	}
	w.start, w.end = ws.widen(w, w.lo, w.hi, w.stride, ws.region)
	if spanned && len(stride) == 0 {
		w.start, w.end = b.Do(ir.MaxS, w.start, value(lo)), b.Do(ir.MinS, w.end, value(hi))
	}
	return w
}

func (ws *windows) apart(x, y *window) ir.Value {
	b := ws.b
	distance := b.Do(ir.PtrDiff, y.root, x.root)
	ok := b.Do(ir.Or, b.Do(ir.LeS, x.end, b.Do(ir.Add, distance, y.start)), b.Do(ir.LeS, b.Do(ir.Add, distance, y.end), x.start))
	return b.Do(ir.And, b.Do(ir.And, x.exact, y.exact), ok)
}

// independent returns whether two accesses, which may be the same, only meet within an iteration.
func (ws *windows) independent(x, y *footprint) ir.Value {
	b, wx, wy := ws.b, ws.of[x], ws.of[y]
	ok := b.Bool(false)
	if wx == nil || wy == nil {
		return ok
	}
	together := x.root == y.root && x.regular && y.regular && slices.Equal(x.stride, y.stride)
	if x != y && !(together && isConst(x.base.minus(y.base))) {
		ok = ws.apart(wx, wy)
	}
	if b.Is(wx.stride, 0) || b.Is(wy.stride, 0) {
		return ok
	}
	distance, stride := b.Do(ir.PtrDiff, wy.root, wx.root), b.Do(ir.Abs, wx.stride)
	width := b.Do(ir.Sub, b.Do(ir.MaxS, wx.hi, b.Do(ir.Add, distance, wy.hi)), b.Do(ir.MinS, wx.lo, b.Do(ir.Add, distance, wy.lo)))
	gap, isConst := y.base.minus(x.base).asConst()
	if together && isConst && x.isLine() && y.isLine() && -maxStride < gap && gap < maxStride {
		width = b.I64(max(x.size, gap+y.size) - min(0, gap))
	}
	fits := b.Do(ir.LeS, width, stride)
	// An iteration may also keep to a column, if the inner loops skip the columns of all the others.
	if pitch, width, isColumn := column(x, y); isColumn && x.regular && y.regular {
		bounds := ws.c.GetAll(ws.f.Args(ws.region)[:2])
		wide := b.Do(ir.LeS, b.Do(ir.Mul, stride, b.Do(ir.Sub, bounds[1], bounds[0])), b.Do(ir.Abs, pitch.emit(ws.c, i64)))
		inPlace := b.Do(ir.And, b.DoConst(ir.Eq, distance, 0), b.Do(ir.LeS, b.I64(width), stride))
		fits = b.Do(ir.Or, fits, b.Do(ir.And, wide, inPlace))
	}
	slides := b.Do(ir.And, b.Do(ir.And, wx.exact, wy.exact), b.Do(ir.Eq, wx.stride, wy.stride))
	return b.Do(ir.Or, ok, b.Do(ir.And, slides, fits))
}
