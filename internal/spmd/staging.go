package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Without an instruction for it, the quick way to pack is to store whole vectors, each over the
// excess of the one before. But no element may be written that Go would not write. So the main loop
// packs into a buffer of its own, and copies from there whenever that is full, and when it ends.
// The overlap tests have shown that no later iteration reads or writes those elements, so none can
// tell that they arrive late.

// stagedBytes is how much a buffer collects before it is copied.
const stagedBytes = 4096

// A staging is the buffer of one packed store.
type staging struct {
	sum     *sum // that counts its elements
	elem    ir.Elem
	buffer  ir.Value
	waiting ir.Var     // the elements in it
	to      ir.Address // where they go, but for the index
	next    ir.Var     // that index, in elements
	loose   ir.Var     // 1 if the last iteration has stored one more, and not stepped past it
}

// stagedStores returns the packed stores that should go by way of a buffer.
func (w *widening) stagedStores() []ir.Value {
	return w.those(func(v ir.Value) bool {
		if !w.isSharedStore(v) || w.kindOf(v) != packed ||
			w.target.PackedLanes(w.f.Accessed(v).Elem) > 0 || w.parents[v] != w.region {
			return false
		}
		c, _ := w.cursorOf(w.poly(w.f.Address(v).Index))
		return w.isInvariant(w.f.Arg(v, ir.ArgBuffer)) && c.rest.only(w.isInvariant) &&
			!slices.ContainsFunc(w.accesses, func(fp *footprint) bool {
				return fp.v != v && fp.root == w.root(v) && (fp.writes || w.order[fp.v] > w.order[v])
			})
	})
}

func (w *widening) openStagings(lanes int) {
	b := w.b
	w.stagings = map[ir.Value]*staging{}
	for _, v := range w.stagedStores() {
		e, to := w.f.Accessed(v).Elem, w.f.Address(v)
		c, _ := w.cursorOf(w.poly(to.Index))
		start := b.Do(ir.Add, b.DoConst(ir.Mul, b.Get(w.state[c.slot]), c.scale), c.rest.plus(constant(c.scale*c.ahead)).emit(w.outer, i64))
		to.Buffer, to.Scale = b.Do(ir.PtrAdd, w.outer.Get(to.Buffer), b.DoConst(ir.Mul, start, to.Scale)), int64(e.Size())
		w.stagings[v] = &staging{
			sum: c.sum, elem: e, buffer: b.Local(stagedBytes + lanes*e.Size()), to: to,
			waiting: b.NewVar("waiting", b.I64(0)), next: b.NewVar("", b.I64(0)), loose: b.NewVar("", b.I64(0)),
		}
	}
}

func (g *staging) at(index ir.Value) ir.Address {
	return ir.Address{Buffer: g.buffer, Index: index, Scale: int64(g.elem.Size())}
}

// copyOut moves that many elements from the given place in the buffer.
func (g *staging) copyOut(b *ir.Builder, index ir.Value, lanes int) {
	to := g.to
	to.Index = b.Do(ir.Add, b.Get(g.next), index)
	b.Store(to, b.Load(g.elem.Vector(lanes), g.at(index), ir.None), ir.None)
}

// stage packs the lanes of the store v that are in mask into its buffer.
func (s *step) stage(v, mask ir.Value) {
	b, g := s.b, s.stagings[v]
	vector, before := s.target.VectorBytes/g.elem.Size(), b.Get(g.waiting)
	if s.mayBeSparse(v) {
		count := s.packEitherWay(v, mask, g.at(before), looseLanes, func() { s.stageVectors(v, mask) })
		b.Set(g.waiting, b.Do(ir.Add, before, count))
	} else {
		s.stageVectors(v, mask)
	}
	s.totals[g.sum] = b.Resize(ir.ZExt, s.f.Type(g.sum.param).Elem, b.Do(ir.Sub, b.Get(g.waiting), before)) // the same count, for less

	const unroll = 4
	full := int64(stagedBytes / g.elem.Size())
	b.If(b.Do(ir.LeU, b.I64(full), b.Get(g.waiting)), ir.Unlikely)
	_, k, _ := b.For(ir.For, ir.Brief, b.I64(0), b.I64(full/int64(unroll*vector)))
	g.copyOut(b, b.DoConst(ir.Mul, k, int64(unroll*vector)), unroll*vector)
	b.End()
	b.Store(g.at(b.I64(0)), b.Load(g.elem.Vector(s.lanes), g.at(b.I64(full)), ir.None), ir.None)
	b.Set(g.waiting, b.DoConst(ir.Sub, b.Get(g.waiting), full))
	b.Set(g.next, b.DoConst(ir.Add, b.Get(g.next), full))
	b.End()
}

func (s *step) stageVectors(v, mask ir.Value) {
	b, g, x, overwrites := s.b, s.stagings[v], s.vector(s.f.Arg(v, ir.ArgValue)), s.f.IsUnmasked(v)
	if overwrites {
		mask = s.stepping(g.sum)
	}
	lanes := choose(s.target.CheapMaskBits, min(s.lanes, s.target.VectorBytes/g.elem.Size()), s.lanes)
	var bits []ir.Value // all come first, since every store's address waits for them
	for first := 0; first < s.lanes; first += lanes {
		bits = append(bits, b.Do(ir.MaskBits, b.Slice(mask, first, lanes)))
	}
	for k, set := range bits {
		in := b.Access(ir.StorePacked, g.at(b.Get(g.waiting)), b.Slice(mask, k*lanes, lanes), b.Slice(x, k*lanes, lanes))
		in.Flags = ir.Loose
		b.Emit(in)
		b.Set(g.waiting, b.Do(ir.Add, b.Get(g.waiting), b.Do(ir.PopCount, set)))
	}
	if overwrites {
		b.Store(g.at(b.Get(g.waiting)), b.Extract(x, s.lanes-1), ir.None)
		b.Set(g.loose, b.DoConst(ir.Xor, b.DoConst(ir.ShrU, bits[len(bits)-1], int64(lanes-1)), 1))
	}
}

// closeStagings copies what is still waiting: in vectors, of which the last overlaps, if it fills one.
func (w *widening) closeStagings() {
	b := w.b
	for _, v := range w.stagedStores() {
		g := w.stagings[v]
		waiting, vector := b.Do(ir.Add, b.Get(g.waiting), b.Get(g.loose)), int64(w.target.VectorBytes/g.elem.Size())
		b.If(b.DoConst(ir.LtU, waiting, vector), 0)
		_, k, _ := b.For(ir.For, ir.Brief, b.I64(0), waiting)
		g.copyOut(b, k, 1)
		b.End()
		b.Else()
		_, k, _ = b.For(ir.For, ir.Brief, b.I64(0), b.DoConst(ir.DivU, waiting, vector))
		g.copyOut(b, b.DoConst(ir.Mul, k, vector), int(vector))
		b.End()
		g.copyOut(b, b.DoConst(ir.Sub, waiting, vector), int(vector))
		b.End()
	}
	w.stagings = nil
}
