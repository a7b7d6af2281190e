package spmd

import "github.com/weftsimd/weft/internal/ir"

// Edges peels a few iterations off the ends of a marked loop, if that settles its tests of the counter.
//
//	for.lanes i = 0, n { x[max(i-1, 0)] }  =>  for i = 0, 1 { … };  for.lanes i = 1, n { x[i-1] };  for i = n, n { … }
//
// Stencils clamp, mirror or skip their neighbours at the border. Inside it, their indexes are affine
// and their branches go one way. A test counts if its sides meet a constant number of iterations from
// an end. That reasoning needs sides that do not wrap; if one might, the last loop runs all the rest.
func Edges(f *ir.Func) *ir.Func {
	peelings := map[ir.Value]*peeling{}
	for v := range f.All(f.Body...) {
		if !isMarked(f, v, ir.For) || !f.Has(f.Region(v).Body, func(v ir.Value) bool { return isOrdering(f, v) }) {
			continue
		}
		p := &peeling{loop: newLoop(f, v), signs: map[ir.Value]int64{}, arrivals: map[ir.Value][]ir.Value{}}
		p.from, p.to = p.poly(f.Args(v)[0]), p.poly(f.Args(v)[1])
		p.fixed = p.unchanging(func(v ir.Value) bool { return f.Op(v).IsLanewise() && f.Type(v) == i64 })
		p.walk(p.body)
		trips, isConst := p.to.minus(p.from).asConst()
		isMarkedLoop := func(v ir.Value) bool { return isMarked(f, v, ir.For) }
		if peeled := p.head + p.tail; (peeled > 0 || p.hasWindow()) && (!isConst || trips > 4*peeled) && !f.Has(p.body, isMarkedLoop) {
			peelings[v] = p
		}
	}
	if len(peelings) == 0 {
		return f
	}
	return ir.Rewrite(f, func(c *ir.Copier, v ir.Value) bool {
		if f.Op(v) != ir.For || peelings[v] == nil {
			return false
		}
		peelings[v].emit(c)
		return true
	})
}

// maxPeeled is the most iterations that leave each end.
const maxPeeled = 16

type peeling struct {
	*loop
	from, to   poly
	head, tail int64
	signs      map[ir.Value]int64      // by test: on which side of its second operand the first stays
	offsets    []poly                  // what the sides of those tests add to multiples of the counter
	arrivals   map[ir.Value][]ir.Value // by region: the breaks that can still be reached

	fixed        set
	starts, ends []poly // of the iterations whose windows are clear of some border
}

func (p *peeling) hasWindow() bool { return len(p.starts)+len(p.ends) > 0 }

// isOrdering reports whether v depends on the signed order of two I64s.
func isOrdering(f *ir.Func, v ir.Value) bool {
	op := f.Op(v)
	return (ir.Eq <= op && op <= ir.LeS || op == ir.MinS || op == ir.MaxS || op == ir.Abs) && f.Type(f.Arg(v, 0)) == i64
}

// walk settles the tests in body, and gives what they choose the polynomial that it has between the edges.
func (p *peeling) walk(body []ir.Value) {
	f := p.f
	for _, v := range body {
		switch op := f.Op(v); {
		case isOrdering(f, v):
			p.settle(v)
		case op == ir.Select && f.Type(v) == i64:
			if truth, known := p.truthOf(f.Arg(v, 0)); known {
				p.polys[v] = p.poly(f.Arg(v, choose(truth, 1, 2)))
			}
		case op == ir.Break:
			p.arrivals[f.Target(v)] = append(p.arrivals[f.Target(v)], v)
		case op.IsRegion():
			r, truth, known := f.Region(v), false, false
			if op == ir.If {
				truth, known = p.truthOf(r.Args[0])
			}
			p.walk(choose(known && !truth, nil, r.Body))
			p.walk(choose(known && truth, nil, r.Else))
			switch breaks := p.arrivals[v]; {
			case op.IsLoop():
			case len(breaks) == 0:
				return
			case len(breaks) == 1:
				for i, result := range r.Results {
					p.polys[result] = p.poly(f.Args(breaks[0])[i])
				}
			}
		}
	}
}

func (p *peeling) truthOf(cond ir.Value) (truth, known bool) {
	op, sign := p.f.Op(cond), p.signs[cond]
	return op == ir.Ne || op != ir.Eq && sign < 0, sign != 0
}

func (p *peeling) settle(v ir.Value) {
	f, op := p.f, p.f.Op(v)
	sides := [2]poly{p.poly(f.Arg(v, 0))}
	if op != ir.Abs {
		sides[1] = p.poly(f.Arg(v, 1))
	}
	sign := p.settleNeighbour(op, sides)
	if sign == 0 {
		sign = p.settleWindow(v, sides)
	}
	switch p.signs[v] = sign; {
	case sign == 0 || op.IsCompare():
	case op == ir.Abs:
		p.polys[v] = sides[0].scaled(sign)
	default:
		p.polys[v] = sides[choose((op == ir.MinS) == (sign < 0), 0, 1)]
	}
}

// settleNeighbour returns the sign that the difference of a test's sides has but for a few iterations at one end, or 0.
func (p *peeling) settleNeighbour(op ir.Op, sides [2]poly) int64 {
	var offsets []poly
	for _, side := range sides {
		slope, offset := side.along(p.counter)
		if stride, ok := slope.asConst(); !ok || stride < -maxStride || stride > maxStride || !offset.only(p.isFixed) {
			return 0
		}
		offsets = append(offsets, offset)
	}
	slope, offset := sides[0].minus(sides[1]).along(p.counter)
	stride, _ := slope.asConst()
	if stride == 0 {
		return 0
	}
	// peels returns how many iterations it takes, going from an end, for the difference to have its sign for good.
	peels := func(end poly, sign int64) (n int64, ok bool) {
		gap, ok := offset.plus(end.scaled(stride)).asConst()
		isStrict := op == ir.Eq || op == ir.Ne || op == ir.LtS && sign < 0 || op == ir.LeS && sign > 0
		missing, speed := choose[int64](isStrict, 1, 0)-gap*sign, max(stride, -stride)
		n = max((missing+speed-1)/speed, 0)
		return n, ok && -maxStride < gap && gap < maxStride && n <= maxPeeled
	}
	sign := choose[int64](stride > 0, 1, -1)
	if n, ok := peels(p.from, sign); ok {
		p.head = max(p.head, n)
	} else if n, ok := peels(p.to.plus(constant(-1)), -sign); ok {
		p.tail, sign = max(p.tail, n), -sign
	} else {
		return 0
	}
	p.offsets = append(p.offsets, offsets...)
	return sign
}

func (p *peeling) emit(outer *ir.Copier) {
	f, b, c := p.f, outer.B, outer.Fork()
	c.Body(p.those(func(v ir.Value) bool { return p.fixed[v] }))
	from, to, state := c.Get(f.Args(p.region)[0]), c.Get(f.Args(p.region)[1]), c.GetAll(p.first)
	const most = 1 << 40 // times a stride, far from wrapping
	modest := b.Bool(true)
	for _, x := range append([]poly{p.from, p.to}, p.offsets...) {
		modest = b.Do(ir.And, modest, b.DoConst(ir.LtU, b.DoConst(ir.Add, x.emit(c, i64), most), 2*most))
	}
	start := b.Do(ir.Select, modest, b.Do(ir.MinS, b.DoConst(ir.Add, from, p.head), b.Do(ir.MaxS, from, to)), from)
	end := b.Do(ir.Select, modest, b.Do(ir.MaxS, b.DoConst(ir.Sub, to, p.tail), start), from)
	stop := to
	if p.hasWindow() {
		for _, x := range p.starts {
			start = b.Do(ir.MaxS, start, x.emit(c, i64))
		}
		for _, x := range p.ends {
			end = b.Do(ir.MinS, end, x.emit(c, i64))
		}
		edges := b.Do(ir.Add, b.Do(ir.Sub, start, from), b.Do(ir.Sub, to, end))
		pays := b.Do(ir.LeS, b.DoConst(ir.Mul, edges, edgeShare), b.Do(ir.Sub, to, from))
		pays = b.Do(ir.And, pays, b.Do(ir.And, modest, b.Do(ir.LtS, from, to)))
		start, end, stop = b.Do(ir.Select, pays, start, from), b.Do(ir.Select, pays, end, from), b.Do(ir.Select, pays, to, from)
	}
	run := func(from, to ir.Value, flags ir.Flags, hook hook) {
		if !b.Reachable() {
			return
		}
		part := c.Fork()
		p.open(part, ir.For, flags, from, to, state)
		part.Hook = hook
		part.Body(p.body)
		b.Pos = f.At(p.region).Pos
		state = b.End()
	}
	if p.head > 0 || len(p.starts) > 0 {
		run(from, start, choose(p.hasWindow(), 0, ir.Brief), nil)
	}
	run(start, end, f.At(p.region).Flags, func(c *ir.Copier, v ir.Value) bool {
		switch truth, known := p.truthOf(v); {
		case p.fixed[v]:
		case !known:
			return false
		case f.Op(v).IsCompare():
			c.Set(v, b.Bool(truth))
		default:
			c.Set(v, p.poly(v).emit(c, i64))
		}
		return true
	})
	run(end, stop, 0, nil)
	if p.hasWindow() {
		run(stop, to, f.At(p.region).Flags|ir.Unlikely, nil)
	}
	outer.SetAll(p.results, state)
}
