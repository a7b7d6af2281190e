package legal_test

import (
	"math/rand/v2"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// A generator makes a random func(in, out ptr, n i64) of the kind that Run is given.
// Floats only ever hold small integers or are moved about, so no result depends on a NaN's payload.
type generator struct {
	*ir.Builder
	*rand.Rand
	t          *target.Target
	in, out, n ir.Value
	lanes      int
	values     []ir.Value
	depth      int
}

const (
	bufferBytes = 1 << 14
	maxBytes    = 8 * ir.MaxLanes
)

var (
	ints    = []ir.Elem{ir.I8, ir.I16, ir.I32, ir.I64}
	numbers = []ir.Elem{ir.I8, ir.I16, ir.I32, ir.I64, ir.F32, ir.F64}
)

func one[T any](g *generator, of ...T) T { return of[g.IntN(len(of))] }

func randomFunc(seed uint64, t *target.Target) *ir.Func {
	g := &generator{Builder: ir.NewBuilder("random"), Rand: rand.New(rand.NewPCG(seed, 1)), t: t}
	g.Lowered = true
	g.in, g.out, g.n = g.Param("in", ir.Ptr.Scalar(), 0), g.Param("out", ir.Ptr.Scalar(), 0), g.Param("n", ir.I64.Scalar(), 0)
	g.lanes = one(g, 2, 4, 4, 8, 8, 8, 16, 16, 16, 32, 32, 32, 64, 128, 256)
	g.statements(1 + g.IntN(4))
	return g.Finish()
}

func (g *generator) typ(e ir.Elem) ir.Type { return e.Vector(g.lanes) }

// address leaves room for the largest vector, and for indexes.
func (g *generator) address(buffer ir.Value) ir.Address {
	at := ir.Address{Buffer: buffer, Offset: int64(maxBytes + g.IntN(bufferBytes-4*maxBytes))}
	if g.IntN(2) == 0 {
		at.Index, at.Scale = g.n, one[int64](g, 1, 3, 4)
	}
	if g.IntN(4) == 0 {
		at.Buffer = g.Do(ir.PtrAdd, buffer, g.n)
	}
	return at
}

func (g *generator) indexed(buffer ir.Value) ir.Address {
	at := g.address(buffer)
	e := one(g, ir.I32, ir.I64)
	switch g.IntN(3) {
	case 0:
		at.Index = g.Convert(one(g, ir.ZExt, ir.SExt), e, g.value(ir.I8))
	case 1:
		at.Index = g.DoConst(ir.And, g.value(e), one[int64](g, 1, 3, 7, 15, 31, 127))
	default:
		at.Index = g.DoConst(ir.Add, g.DoConst(ir.And, g.value(e), int64(g.IntN(64))), int64(g.IntN(9)-4))
	}
	at.Scale = one[int64](g, 1, 2, 4, 8, 3, 12, -4)
	return at
}

func (g *generator) optionalMask() ir.Value {
	if g.IntN(3) == 0 {
		return ir.None
	}
	return g.value(ir.Bool)
}

func (g *generator) statements(n int) {
	for range n {
		e := one(g, numbers...)
		switch g.IntN(12) {
		case 0:
			g.Store(g.indexed(g.out), g.value(e), g.optionalMask())
		case 1:
			g.Emit(g.Access(ir.StorePacked, g.address(g.out), g.value(ir.Bool), g.value(e)))
		case 2:
			g.Store(g.address(g.out), g.scalar(e), g.scalar(ir.Bool))
		case 3:
			if g.lanes <= 64 {
				g.Store(g.address(g.out), g.Do(ir.MaskBits, g.value(ir.Bool)), ir.None)
			}
		case 4, 5:
			g.region()
		case 6:
			g.interleave(e)
		case 7, 8:
			g.Store(g.address(g.out), g.value(e), g.value(ir.Bool))
		default:
			g.Store(g.address(g.out), g.value(e), ir.None)
		}
	}
}

// region makes a loop or branch that passes a mask and a vector, and stores them.
func (g *generator) region() {
	if g.depth > 3 {
		return
	}
	g.depth++
	defer func() { g.depth-- }()
	e := one(g, numbers...)
	pair := func() []ir.Value {
		g.statements(g.IntN(2))
		return []ir.Value{g.value(ir.Bool), g.value(e)}
	}
	var results []ir.Value
	if g.IntN(2) == 0 {
		results = g.IfElse(g.scalar(ir.Bool), 0, pair, pair)
	} else {
		loop, params := g.Loop(append(pair(), g.I64(0))...)
		g.values = append(g.values, params[0], params[1], params[0], params[1])
		next := pair()
		g.BreakIf(g.DoConst(ir.Eq, params[2], 2), 0, loop, next...)
		g.Continue(loop, append(next, g.DoConst(ir.Add, params[2], 1))...)
		results = g.End()
	}
	if g.Reachable() {
		g.values = append(g.values, results...)
		g.Store(g.address(g.out), results[1], results[0])
	}
}

func (g *generator) scalar(e ir.Elem) ir.Value {
	switch g.IntN(4) {
	case 0:
		return g.Extract(g.value(e), g.IntN(g.lanes))
	case 1:
		return g.Do(ir.Pick, g.value(e), g.n)
	case 2:
		if e != ir.Bool {
			return g.Load(e.Scalar(), g.address(g.in), g.DoConst(ir.LtS, g.n, 20))
		}
		return g.Do(ir.Any, g.value(ir.Bool))
	}
	if e == ir.Bool {
		return g.DoConst(ir.LtS, g.n, 32)
	}
	return g.Load(e.Scalar(), g.address(g.in), ir.None)
}

// value returns a vector of e, often one that has a user already.
func (g *generator) value(e ir.Elem) (x ir.Value) {
	known := slices.DeleteFunc(slices.Clone(g.values), func(v ir.Value) bool { return g.Type(v) != g.typ(e) || !g.Visible(v) })
	if len(known) > 0 && g.IntN(4) == 0 {
		return one(g, known...)
	}
	g.depth++
	switch {
	case g.depth > 2+g.IntN(4):
		x = g.leaf(e)
	case g.IntN(3) == 0:
		x = g.rearranged(e)
	case e == ir.Bool:
		x = g.logic()
	case g.IntN(6) == 0:
		x = g.gathered(e)
	case e.IsFloat():
		x = g.float(e)
	default:
		x = g.integer(e)
	}
	g.depth--
	g.values = append(g.values, x)
	return x
}

func (g *generator) constant(e ir.Elem) ir.Value {
	if e.IsFloat() {
		return g.ConstFloat(g.typ(e), float64(g.IntN(3)))
	}
	return g.ConstBits(g.typ(e), one(g, 0, 0, 1, 1, 2, e.Ones(), e.SignBit(), e.SignBit()-1, g.Uint64()))
}

func (g *generator) leaf(e ir.Elem) ir.Value {
	switch choice := g.IntN(10); {
	case choice == 0:
		return g.constant(e)
	case choice == 1 && e == ir.Bool:
		return g.DoConst(ir.LtS, g.Ramp(g.typ(ir.I32), 1), int64(g.IntN(g.lanes)))
	case choice == 2 && !e.IsFloat():
		lanes := make([]ir.Bits, g.lanes)
		for k := range lanes {
			lanes[k] = g.Uint64()
		}
		return g.ConstLanes(e, lanes)
	case e == ir.Bool: // of any density
		e = one(g, ints...)
		threshold := g.ConstBits(g.typ(e), one(g, 0, e.SignBit()+e.SignBit()/8, e.SignBit()-e.SignBit()/8, g.Uint64()))
		return g.Do(ir.LtS, g.Load(g.typ(e), g.address(g.in), ir.None), threshold)
	}
	return g.Load(g.typ(e), g.address(g.in), ir.None)
}

func (g *generator) operand(e ir.Elem) ir.Value {
	if g.IntN(2) == 0 {
		return g.constant(e)
	}
	return g.value(e)
}

func (g *generator) logic() ir.Value {
	e := one(g, ints...)
	switch g.IntN(7) {
	case 0:
		return g.Not(g.value(ir.Bool))
	case 1:
		return g.Do(ir.Select, g.value(ir.Bool), g.value(ir.Bool), g.value(ir.Bool))
	case 2:
		e = one(g, ir.F32, ir.F64)
		return g.Do(one(g, ir.FEq, ir.FNe, ir.FLt, ir.FLe), g.value(e), g.value(e))
	case 3:
		bit := int64(1) << g.IntN(e.Bits())
		return g.DoConst(one(g, ir.Eq, ir.Ne), g.DoConst(ir.And, g.value(e), bit), one(g, 0, bit))
	case 4:
		return g.Do(one(g, ir.Eq, ir.Ne, ir.LtS, ir.LeS), g.operand(e), g.operand(e))
	}
	return g.Do(one(g, ir.And, ir.Or, ir.Xor, ir.AndNot), g.value(ir.Bool), g.value(ir.Bool))
}

func (g *generator) float(e ir.Elem) ir.Value {
	small := func(e ir.Elem) ir.Value { return g.Convert(ir.IToF, e, g.Convert(ir.SExt, ir.I32, g.value(ir.I16))) }
	switch g.IntN(5) {
	case 0:
		return g.Convert(ir.FConv, e, small(ir.F32+ir.F64-e))
	case 1:
		return g.Bitcast(e, g.value(g.typ(e).AsInt().Elem))
	case 2:
		x := small(e)
		return g.Do(ir.Select, g.value(ir.Bool), g.Do(ir.FNeg, x), x)
	case 3:
		return g.Do(ir.Select, g.value(ir.Bool), g.operand(e), g.operand(e))
	}
	return g.Do(ir.FAdd, small(e), small(e))
}

func (g *generator) integer(e ir.Elem) ir.Value {
	from := one(g, ints...)
	switch g.IntN(11) {
	case 0:
		return g.Do(ir.Select, g.value(ir.Bool), g.operand(e), g.operand(e))
	case 1:
		x := g.value(e)
		arms := []ir.Value{x, g.Do(one(g, ir.Add, ir.Sub, ir.Or, ir.Xor, ir.AndNot), x, g.operand(e))}
		first := g.IntN(2)
		return g.Do(ir.Select, g.value(ir.Bool), arms[first], arms[1-first])
	case 2:
		yes := int64(g.IntN(2))
		return g.Do(one(g, ir.Add, ir.Sub), g.value(e), g.Do(ir.Select, g.value(ir.Bool), g.Const(g.typ(e), yes), g.Const(g.typ(e), 1-yes)))
	case 3, 4:
		return g.Resize(one(g, ir.ZExt, ir.SExt), e, g.value(from))
	case 5:
		if from > e && from < ir.I64 {
			limit := int64(e.SignBit())
			x := g.DoConst(ir.MaxS, g.value(from), one(g, 0, -limit, -1))
			return g.Convert(ir.Narrow, e, g.DoConst(one(g, ir.MinS, ir.MinS, ir.MinU), x, one(g, limit-1, 2*limit-1, 100)))
		}
	case 8:
		if e < ir.I64 {
			wide := func() ir.Value { return g.Convert(ir.ZExt, e+1, g.value(e)) }
			return g.Convert(ir.Narrow, e, g.DoConst(ir.ShrU, g.Do(ir.Add, wide(), wide()), 1))
		}
	case 9:
		if from > e { // two fields of one record
			record := g.Load(g.typ(from), g.address(g.in), ir.None)
			field := func() ir.Value {
				x := g.Convert(ir.Narrow, one(g, ints[:from-ir.I8]...), g.DoConst(ir.ShrU, record, int64(8*g.IntN(from.Size()))))
				return g.Resize(one(g, ir.ZExt, ir.SExt), e, x)
			}
			return g.Do(ir.Sub, field(), field())
		}
	case 6:
		if x, ok := g.regrouped(e); ok {
			return x
		}
	case 7:
		if e == ir.I32 {
			return g.Convert(ir.FToI, e, g.value(one(g, ir.F32, ir.F64)))
		} else if e != ir.I8 {
			return g.Do(ir.ShrU, g.value(e), g.Splat(g.Convert(ir.Narrow, e, g.DoConst(ir.And, g.n, 7)), g.lanes))
		}
	}
	return g.Do(one(g, ir.Add, ir.Sub, ir.And, ir.Xor), g.value(e), g.value(e))
}

// withLanes returns a vector of another number of lanes.
func (g *generator) withLanes(e ir.Elem, lanes int) ir.Value {
	defer func(was int) { g.lanes = was }(g.lanes)
	g.lanes = min(max(lanes, 2), ir.MaxLanes)
	return g.value(e)
}

// regrouped uses the ops whose operands have other lanes than their result.
func (g *generator) regrouped(e ir.Elem) (ir.Value, bool) {
	from := one(g, ints...)
	switch lanes := g.typ(e).Size() / from.Size(); {
	case lanes < 2 || lanes > ir.MaxLanes:
		return ir.None, false
	case e == ir.I32 && from == ir.I16:
		return g.Do(ir.MulAddPairs, g.withLanes(from, lanes), g.withLanes(from, lanes)), true
	case e == ir.I64 && from == ir.I8:
		return g.Do(ir.SumBytes, g.withLanes(from, lanes)), true
	case e == ir.I8 && from == ir.I8:
		return g.Do(ir.Lookup, g.withLanes(from, 16), g.value(e)), true
	case e == ir.I32 && from == ir.I32 && g.t.Has(ir.Permute, g.typ(e)):
		return g.Do(ir.Permute, g.value(e), g.value(e)), true
	case from.Size() == 2*e.Size() && from < ir.I64:
		return g.Do(one(g, ir.PackSatS, ir.PackSatU), g.withLanes(from, lanes), g.withLanes(from, lanes)), true
	default:
		return g.Bitcast(e, g.withLanes(from, lanes)), true
	}
}

func (g *generator) gathered(e ir.Elem) ir.Value {
	if g.IntN(3) == 0 {
		return g.Load(g.typ(e), g.address(g.in), g.value(ir.Bool))
	}
	at := g.indexed(g.in)
	if choice := g.IntN(3); choice > 0 { // from a table that just holds what the index can reach
		r, size := g.Range(at.Index), int64(e.Size())
		at.Scale, at.Offset = one(g, size, size, 2*size), int64(g.IntN(3))
		at.Offset -= r.Min * at.Scale
		bytes := make([]byte, r.Max*at.Scale+at.Offset+size)
		for i := range bytes {
			bytes[i] = byte(g.Uint32())
		}
		if at.Buffer = g.Data(string(bytes)); choice == 2 {
			end := g.Do(ir.PtrAdd, g.in, g.I64(int64(bufferBytes-len(bytes))))
			at.Buffer = g.Span("table", end, g.I64(0), g.I64(int64(len(bytes))))
		}
	}
	in := g.Access(ir.Load, at, g.optionalMask(), g.Bool(g.IntN(4) == 0))
	in.Type = g.typ(e)
	x := g.Emit(in)
	for fields := g.IntN(5); at.Buffer == g.in && fields > 0; fields-- { // and some next to it
		in.Imm += one[int64](g, 1, 1, 1, -2) * int64(e.Size())
		ints := in.Type.AsInt().Elem
		x = g.Bitcast(e, g.Do(ir.Sub, g.Bitcast(ints, g.Emit(in)), g.Bitcast(ints, x)))
	}
	return x
}

func (g *generator) rearranged(e ir.Elem) ir.Value {
	n := g.lanes
	shuffle := func(x, y ir.Value, from func(k int) int) ir.Value { return g.Builder.Shuffle(x, y, n, from) }
	switch g.IntN(10) {
	case 0:
		return g.Splat(g.scalar(e), n)
	case 1:
		return g.Insert(g.value(e), g.scalar(e), g.IntN(n))
	case 2:
		x := g.value(e)
		return shuffle(x, x, func(k int) int { return n - 1 - k })
	case 3:
		by := g.IntN(n)
		return shuffle(one(g, g.Zero(g.typ(e)), g.value(e)), g.value(e), func(k int) int { return k + by })
	case 4:
		if n > 2 {
			return g.Concat(g.withLanes(e, n/2), g.withLanes(e, n/2))
		}
	case 5:
		if n < ir.MaxLanes {
			return g.Slice(g.withLanes(e, 2*n), n*g.IntN(2), n)
		}
	case 6, 7, 8:
		fields := make([]ir.Value, one(g, 2, 2, 3, 4, 4, 5, 8))
		at, adjacent := ir.Address{Buffer: one(g, g.in, g.out)}, e != ir.Bool && g.IntN(2) == 0
		for i := range fields {
			if adjacent {
				fields[i] = g.Load(g.typ(e), at.Plus(int64(i*g.typ(e).Size())), ir.None)
			} else {
				fields[i] = g.leaf(e)
			}
		}
		field := g.IntN(len(fields))
		return pickLanes(g.Builder, fields, func(k int) int { return k*len(fields) + field })
	}
	from, run := g.withLanes(e, one(g, n/2, n, n, 2*n)), one(g, 1, 1, 2, 4, 16)
	has, start := g.Type(from).Lanes(), 0
	return shuffle(from, one(g, g.Zero(g.Type(from)), g.withLanes(e, has)), func(k int) int {
		if k%run == 0 {
			start = g.IntN(2*has) / run * run
		}
		return (start + k%run) % (2 * has)
	})
}

func (g *generator) interleave(e ir.Elem) {
	fields := make([]ir.Value, one(g, 2, 3, 4, 5))
	for i := range fields {
		fields[i] = g.value(e)
	}
	storeInterleaved(g.Builder, ir.Address{Buffer: g.out}, fields)
}

// pickLanes returns the vector whose lane k is lane from(k) of all the vectors, by a tree of shuffles.
func pickLanes(b *ir.Builder, vectors []ir.Value, from func(k int) int) ir.Value {
	n, half := b.Type(vectors[0]).Lanes(), len(vectors)/2
	if len(vectors) <= 2 {
		return b.Shuffle(vectors[0], vectors[half], n, from)
	}
	within := func(first, end int) func(int) int {
		return func(k int) int {
			if lane := from(k); first*n <= lane && lane < end*n {
				return lane - first*n
			}
			return ir.DontCare
		}
	}
	low, high := pickLanes(b, vectors[:half], within(0, half)), pickLanes(b, vectors[half:], within(half, len(vectors)))
	return b.Shuffle(low, high, n, func(k int) int {
		switch lane := from(k); {
		case lane == ir.DontCare:
			return lane
		case lane < half*n:
			return k
		}
		return n + k
	})
}

func storeInterleaved(b *ir.Builder, at ir.Address, fields []ir.Value) {
	typ := b.Type(fields[0])
	for i := range fields {
		b.Store(at.Plus(int64(i*typ.Size())), pickLanes(b, fields, func(k int) int {
			place := i*typ.Lanes() + k
			return place%len(fields)*typ.Lanes() + place/len(fields)
		}), ir.None)
	}
}
