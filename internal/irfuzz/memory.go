package irfuzz

import (
	"fmt"
	"math/bits"
	"strconv"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
)

// Outside loops in lanes, every pointer leads to the same number of bytes of no particular type,
// so any pointer can stand for any other.
const bufferSize = 256

type memory struct {
	sink     value // has a place for each value that is observed
	sinkSize int
}

// anyBuffer returns a pointer to a new buffer or, now and then, to an earlier one.
func (in *inputs) anyBuffer() ir.Bits {
	for i, b := range in.Buffers {
		if b.Elem == ir.I64 && in.IntN(4) == 0 {
			return irrun.Pointer(i, 0)
		}
	}
	return irrun.Pointer(in.buffer(ir.I64, bufferSize/8), 0)
}

// root returns a pointer that may be written through, selected and passed.
func (g *generator) root() value {
	if roots := g.visible(pointer); len(roots) > 0 && !g.oneIn(5) {
		return pick(g, roots...)
	}
	v := g.param("p", pointer, "", (*inputs).anyBuffer)
	g.params[len(g.params)-1].free = true
	return v
}

func (g *generator) pointerStatement() {
	g.oneOf(
		option{2, func() { g.offer(g.do(ir.Select, g.value(boolean), g.root(), g.root())) }},
		option{2, func() {
			table := g.param("table", pointer, "", func(in *inputs) ir.Bits {
				rows := irrun.Buffer{Elem: ir.Ptr, Lanes: []ir.Bits{in.anyBuffer(), in.anyBuffer()}}
				in.Buffers = append(in.Buffers, rows)
				return irrun.Pointer(len(in.Buffers)-1, 0)
			})
			g.offer(g.define(pointer, "load%s ptr %v[%v*8]", pick(g, "", ".fixed"), table, g.doConst(ir.And, g.value(i64), 1)))
		}},
		option{when(len(g.frames) == 0, 3), func() { g.offer(g.local()) }}, // anywhere else it could outlive its body
		option{2, func() {
			local, t := g.local(), g.storedType()
			g.storeTo(local, g.storedType())
			g.keep(g.loadFrom(local, t))
		}},
		option{1, func() {
			p := g.root()
			g.keep(g.define(i64, "ptrdiff %v, %v", g.define(pointer, "ptradd %v, %v", p, g.few(i64)), p))
		}},
		option{1, func() {
			maybe := g.param("p", pointer, "", func(in *inputs) ir.Bits { return in.anyBuffer() * ir.Bits(in.IntN(2)) })
			g.keep(g.define(boolean, "isnil %v", pick(g, maybe, g.root())))
		}},
		option{1, func() { g.line("poll") }},
	)
}

func (g *generator) local() value {
	local := g.define(pointer, "local %d", bufferSize)
	g.line("store %v[0], %v", local, ramp(ir.I64.Vector(bufferSize/8), g.below(100), 0x1234567))
	return local
}

func (g *generator) data(size int) value {
	bytes, seed := make([]byte, size), g.below(256)
	for i := range bytes {
		bytes[i] = byte(seed + i*(i+7)/2)
	}
	return g.define(pointer, "data %s", strconv.QuoteToASCII(string(bytes)))
}

func (g *generator) storedType() ir.Type {
	t := g.anyType()
	if t.Elem == ir.Bool {
		t = t.Of(ir.I8)
	}
	return t.Elem.Vector(min(t.Lanes(), bufferSize/t.Elem.Size()))
}

// An access is the text of where a memory op goes, and of its mask if it has one.
type access struct {
	place, mask string
	inBounds    bool // even in lanes that are off
}

// access returns a way to reach a t in buffer. Many end at the buffer's last byte.
func (g *generator) access(buffer value, t ir.Type, mayScatter bool) access {
	a, size := access{inBounds: true}, t.Elem.Size()
	var mask value
	if g.oneIn(3) {
		mask = g.value(t.Of(ir.Bool))
	}
	indexType, reach := i64, t.Size()
	switch {
	case mayScatter && t.IsVector() && g.oneIn(3):
		indexType, reach = t.Of(pick(g, ir.I32, ir.I64)), size
	case mask.t.IsVector() && g.oneIn(2): // the last lanes are off, and may be outside
		on := g.below(t.Lanes())
		mask = g.do(ir.And, mask, g.doConst(ir.LtS, ramp(t.Of(ir.I16), 0, 1), on))
		reach, a.inBounds = on*size, false
	}
	scale := pick(g, size, size, size, 1, 2*size, 3*size, 16, -size)
	step := max(scale, -scale)
	last := 1<<(bits.Len(uint((bufferSize-reach)/step+1))-1)>>g.below(3) - 1
	index := integer(indexType, 0)
	if last = max(last, 0); g.below(4) > 0 {
		index = g.doConst(ir.And, g.value(indexType), last)
	} else {
		last = 0
	}
	spare := bufferSize - reach - last*step
	offset := pick(g, 0, spare, g.below(spare+1)) + when(scale < 0, last*step)
	if g.oneIn(3) {
		shift := pick(g, 1, -5, 1000)
		index, offset = g.doConst(ir.Add, index, shift), offset-shift*scale
	}
	if mask.text != "" {
		if a.mask = " if " + mask.text; indexType == t.Of(indexType.Elem) && g.oneIn(2) {
			index, a.inBounds = g.do(ir.Select, mask, index, g.value(indexType)), false
		}
	}
	g.oneOf(
		option{4, func() {}},
		option{1, func() { buffer = g.define(pointer, "span %v, 0, %d", buffer, bufferSize) }},
		option{1, func() {
			bytes := pick(g, 8, 3, 64)
			buffer, offset = g.define(pointer, "ptradd %v, %d", buffer, bytes), offset-bytes
		}},
		option{when(!indexType.IsVector(), 1), func() {
			buffer, index = g.define(pointer, "ptradd %v, %v", buffer, g.doConst(ir.Mul, index, scale)), integer(i64, 0)
		}},
	)
	a.place = fmt.Sprintf("%v[%v*%d + %d]", buffer, index, scale, offset)
	return a
}

func (g *generator) load(t ir.Type) value {
	if g.oneIn(6) {
		return g.loadFrom(g.data(bufferSize), t)
	}
	return g.loadFrom(g.root(), t)
}

func (g *generator) loadFrom(buffer value, t ir.Type) value {
	a := g.access(buffer, t, true)
	return g.define(t, "load %v %s%s safe %t", t, a.place, a.mask, a.inBounds && g.oneIn(2))
}

func (g *generator) store() { g.storeTo(g.root(), g.storedType()) }

func (g *generator) storeTo(buffer value, t ir.Type) {
	op, x := ir.Store, g.settled(g.value(t))
	if t.IsVector() && g.oneIn(5) {
		op = ir.StorePacked
	}
	a := g.access(buffer, t, op == ir.Store)
	g.line("%v %s, %v%s", op, a.place, x, a.mask)
}

// observe makes v count towards the outcome.
func (g *generator) observe(v value) {
	switch v.t.Elem {
	case ir.Ptr:
		v = g.loadFrom(v, i64)
	case ir.Bool:
		t := v.t.Of(g.intElem())
		v = g.do(ir.Select, v, integer(t, pick(g, 1, -1)), integer(t, 0))
	}
	if g.inLanes() {
		g.storeElement(v)
		return
	}
	if g.sinkSize == 0 {
		g.sink = g.param("sink", pointer, "", func(in *inputs) ir.Bits {
			// Not of I64, which anyBuffer may share.
			in.Buffers = append(in.Buffers, irrun.Buffer{Elem: ir.I32, Lanes: make([]ir.Bits, (g.sinkSize+3)/4)})
			return irrun.Pointer(len(in.Buffers)-1, 0)
		})
	}
	g.line("store %v[%d], %v", g.sink, g.sinkSize, g.settled(v))
	g.sinkSize += v.t.Size()
}
