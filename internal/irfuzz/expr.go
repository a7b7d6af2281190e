package irfuzz

import (
	"fmt"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// The ops that take and give one type.
var (
	commonInts = []ir.Op{ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Shl, ir.ShrU, ir.ShrS}
	intOps     = opsFrom(ir.Add, ir.ByteSwap)
	floatOps   = opsFrom(ir.FAdd, ir.RoundEven)
	logicOps   = opsFrom(ir.And, ir.AndNot)
)

func opsFrom(first, last ir.Op) []ir.Op { return ir.Ops()[first-1 : last] }

const maxDepth = 3

func (g *generator) isFull() bool { return len(g.lines) > g.maxLines }

func (g *generator) values(types []ir.Type) (values []value) {
	for _, t := range types {
		values = append(values, g.value(t))
	}
	return values
}

// value returns an operand of type t: an old one, or one that it computes now.
func (g *generator) value(t ir.Type) (v value) {
	if t == pointer {
		return g.root()
	}
	from, deeper := g.next, g.depth < maxDepth && !g.isFull()
	g.depth++
	g.oneOf(
		option{5, func() { v = g.existing(t) }},
		option{1, func() { v = g.constant(t) }},
		option{when(g.depth <= maxDepth+1, 2), func() { v = g.offer(g.source(t)) }},
		option{when(deeper, 16>>g.depth), func() { v = g.offer(g.compute(t)) }},
	)
	g.depth--
	g.spans = append(g.spans, span{from, g.next})
	return v
}

func (g *generator) existing(t ir.Type) value {
	recent, values := g.below(6), g.visible(t)
	switch {
	case len(values) > 0:
		return values[recent%len(values)]
	case g.inLanes() && t.Elem != ir.Bool && recent > 0 && g.depth <= maxDepth+1:
		return g.offer(g.element(t.Elem))
	}
	return g.input(t)
}

func (g *generator) constant(t ir.Type) value {
	lanes := make([]ir.Bits, 1, t.Lanes())
	if t.IsVector() && t.Lanes() <= 32 && g.oneIn(5) {
		lanes = lanes[:t.Lanes()]
	}
	for k := range lanes {
		lanes[k] = edgy(t.Elem, g.below)
	}
	return literal(t, lanes...)
}

// operand is for the right of an op, where constants are common.
func (g *generator) operand(t ir.Type) value {
	if g.oneIn(3) {
		return g.constant(t)
	}
	return g.value(t)
}

// source returns a value that does not come from arithmetic.
func (g *generator) source(t ir.Type) (v value) {
	number := t.Elem != ir.Bool
	g.oneOf(
		option{1, func() { v = g.input(t) }},
		option{when(t.IsVector(), 2), func() { v = g.define(t, "splat %v %v", t, g.value(t.Elem.Scalar())) }},
		option{when(number && g.loop == nil && t.Size() <= bufferSize, 3), func() { v = g.load(t) }},
		option{when(number && g.inLanes(), 8), func() { v = g.element(t.Elem) }},
		option{when(t.Elem.IsInt() && g.inLanes(), 2), func() { v = g.resize(ir.SExt, t.Elem, g.loop.counter) }},
		option{when(!number, 4), func() { v = g.compare(t) }},
	)
	return v
}

func (g *generator) compute(t ir.Type) (v value) {
	e := t.Elem
	g.oneOf(
		option{when(e.IsInt(), 5), func() { v = g.apply(pick(g, commonInts...), t) }},
		option{when(e.IsInt(), 5), func() { v = g.apply(pick(g, intOps...), t) }},
		option{when(e.IsFloat(), 10), func() { v = g.apply(pick(g, floatOps...), t) }},
		option{when(e == ir.Bool, 10), func() { v = g.compare(t) }},
		option{when(e == ir.Bool, 5), func() { v = g.apply(pick(g, logicOps...), t) }},
		option{when(e.IsInt(), 2), func() { v = g.narrowRange(t) }},
		option{when(e != ir.Bool, 4), func() { v = g.conversion(t) }},
		option{2, func() { v = g.do(ir.Select, g.value(t.Of(ir.Bool)), g.operand(t), g.operand(t)) }},
		option{3, func() { v = g.idiom(t) }},
		option{when(g.lanes > 1 && t.IsVector(), 4), func() { v = g.acrossLanes(t) }},
		option{when(g.lanes > 1 && !t.IsVector(), 5), func() { v = g.fromLanes(t) }},
	)
	return v
}

func (g *generator) apply(op ir.Op, t ir.Type) value {
	if ir.AddSatS <= op && op <= ir.SubSatU && t.Elem > ir.I16 {
		op = ir.Add
	}
	args := []value{g.value(t)}
	if op.IsShift() && !g.oneIn(3) {
		return g.do(op, args[0], integer(t, g.below(t.Elem.Bits()+1)))
	}
	for len(args) < op.Arity() {
		args = append(args, g.operand(t))
	}
	if len(args) == 2 && g.oneIn(8) {
		args[0], args[1] = args[1], args[0]
	}
	return g.do(op, args...)
}

func (g *generator) comparison(e ir.Elem) ir.Op {
	if e.IsFloat() {
		return pick(g, ir.FLt, ir.FLt, ir.FLe, ir.FEq, ir.FNe)
	}
	return pick(g, ir.LtS, ir.LeS, ir.LtU, ir.LeU, ir.Eq, ir.Ne)
}

func (g *generator) compare(t ir.Type) value { return g.apply(g.pairedWith(t)) }

// pairedWith returns a comparison that gives the Bool t, and the type of its operands.
func (g *generator) pairedWith(t ir.Type) (ir.Op, ir.Type) {
	e := g.numberElem()
	return g.comparison(e), t.Of(e)
}

// narrowRange returns an integer that is plainly small.
func (g *generator) narrowRange(t ir.Type) value {
	x, bits := g.value(t), pick(g, 8, 7, 4, 1, 15, 16, 24, 31, 32, 52)%t.Elem.Bits()
	switch op := pick(g, ir.And, ir.ShrU, ir.ShrS, ir.MinU, ir.RemU); op {
	case ir.ShrU, ir.ShrS:
		return g.doConst(op, x, t.Elem.Bits()-bits)
	default:
		return g.do(op, x, literal(t, 1<<bits-1))
	}
}

func (g *generator) conversion(t ir.Type) value {
	e, from := t.Elem, g.numberElem()
	extend := pick(g, ir.ZExt, ir.SExt)
	x := g.value(t.Of(from))
	switch {
	case from.Bits() == e.Bits() && from != e && g.oneIn(3):
		return g.bitcast(t, x)
	case e.IsInt() && from.IsInt():
		return g.resize(extend, e, x)
	case e.IsInt():
		return g.resize(extend, e, g.convert(ir.FToI, pick(g, ir.I32, ir.I64), x))
	case from.IsInt():
		return g.convert(pick(g, ir.IToF, ir.UToF), e, g.resize(extend, max(from, ir.I32), x))
	}
	return g.convert(ir.FConv, e, x)
}

// settled returns x with every NaN replaced, for uses that would show its sign or payload.
func (g *generator) settled(x value) value {
	if !x.t.Elem.IsFloat() {
		return x
	}
	return g.do(ir.Select, g.do(ir.FNe, x, x), literal(x.t, x.t.Elem.FromFloat(77)), x)
}

func (g *generator) bitcast(t ir.Type, x value) value {
	return g.define(t, "bitcast %v %v", t, g.settled(x))
}

// sameSize returns a type that takes as many bytes as t.
func (g *generator) sameSize(t ir.Type) ir.Type {
	if e := g.numberElem(); e.Size() <= t.Size() && t.Size()/e.Size() <= ir.MaxLanes {
		return e.Vector(t.Size() / e.Size())
	}
	return t
}

// acrossLanes returns a vector from an op that is not lanewise.
func (g *generator) acrossLanes(t ir.Type) (v value) {
	n := t.Lanes()
	g.oneOf(
		option{4, func() { v = g.shuffle(t) }},
		option{1, func() { v = g.define(t, "insert %v, %v, %d", g.value(t), g.value(t.Elem.Scalar()), g.below(n)) }},
		option{when(t.Elem != ir.Bool, 2), func() { v = g.bitcast(t, g.value(g.sameSize(t))) }},
		option{when(t.Elem == ir.I32 && 2*n <= ir.MaxLanes, 1), func() {
			v = g.define(t, "muladdpairs %v, %v", g.value(ir.I16.Vector(2*n)), g.operand(ir.I16.Vector(2*n)))
		}},
		option{when(t.Elem == ir.I64 && 8*n <= ir.MaxLanes, 1), func() { v = g.define(t, "sumbytes %v", g.value(ir.I8.Vector(8*n))) }},
	)
	return v
}

func (g *generator) shuffle(t ir.Type) value {
	n := min(max(pick(g, t.Lanes(), t.Lanes(), t.Lanes()/2, 2*t.Lanes(), g.lanes), 2), ir.MaxLanes)
	x := g.value(t.Elem.Vector(n))
	y := x
	if g.oneIn(2) {
		y = g.operand(x.t)
	}
	first, step, scramble := g.below(2*n), pick(g, 1, 2, 3, 4, 0, 2*n-1), g.below(1<<20)
	from := pick(g,
		func(k int) int { return k },
		func(k int) int { return first + k*step },
		func(k int) int { return first&^(t.Lanes()-1) + k },
		func(k int) int { return k ^ first },
		func(k int) int { return k/2 + k%2*n },
		func(k int) int { return k + scramble>>(k%16)&1*n },
		func(k int) int { return int(uint32(k+1) * uint32(k+scramble) * 0x9e3779b9 >> 16) },
	)
	order := make([]string, t.Lanes())
	for k := range order {
		order[k] = fmt.Sprint(from(k) % (2 * n))
	}
	return g.define(t, "shuffle %v %v, %v, [%s]", t, x, y, strings.Join(order, " "))
}

// fromLanes returns a scalar that comes from a vector.
func (g *generator) fromLanes(t ir.Type) (v value) {
	n := g.vectorLanes()
	vector, mask := t.Elem.Vector(n), ir.Bool.Vector(n)
	g.oneOf(
		option{2, func() { v = g.define(t, "extract %v, %d", g.value(vector), g.below(n)) }},
		option{1, func() { v = g.define(t, "pick %v, %v", g.value(vector), g.value(i64)) }},
		option{when(t == boolean, 6), func() { v = g.define(t, "any %v", g.value(mask)) }},
		option{when(t == i64 && n <= 64, 3), func() { v = g.define(t, "maskbits %v", g.value(mask)) }},
		option{when(t != boolean, 1), func() { v = g.bitcast(t, g.value(g.sameSize(t))) }},
	)
	return v
}
