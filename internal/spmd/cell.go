package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A place at a fixed address, such as a field of a receiver, is loaded before the Attempt and stored after it.
// That is sound if no other access meets it, which is tested before the loop.

// A cell is a fixed place in memory that the loop keeps in a register.
type cell struct {
	*footprint
	accesses     []ir.Value
	load         ir.Value // one that is safe before the loop
	loaded       ir.Value // its copy
	stored, flag bool     // a flag holds a bool
	value, dirty ir.Var
}

func (h *hoisting) access(v ir.Value, expected, certain bool) {
	f, at := h.f, h.f.Address(v)
	isLoad, safe := f.Op(v) == ir.Load, f.Arg(v, ir.ArgSafe)
	fixedPlace := h.allInvariant(at.Buffer, at.Index) && f.IsUnmasked(v)
	var fp *footprint
	if fixedPlace {
		fp = h.footprint(v, h.isInvariant)
	}
	written := fixedPlace && slices.ContainsFunc(h.written, fp.samePlace)
	if isLoad && (expected || written) {
		h.assume(v, safe)
	}
	canRunFirst := !isLoad || certain || h.isProved(safe)
	switch {
	case !fixedPlace:
	case h.readsFixed(v):
		h.invariant[v] = canRunFirst
	case slices.ContainsFunc(h.banned, fp.samePlace):
	case !canRunFirst && written:
		h.banned = append(h.banned, fp)
	case canRunFirst:
		if !isLoad && !written {
			h.written = append(h.written, fp)
		}
		i := slices.IndexFunc(h.cells, func(c *cell) bool { return c.samePlace(fp) })
		if i < 0 {
			i, h.cells = len(h.cells), append(h.cells, &cell{footprint: fp})
		}
		cell := h.cells[i]
		cell.accesses, cell.stored, h.cellOf[v] = append(cell.accesses, v), cell.stored || !isLoad, cell
		if isLoad && cell.load == ir.None {
			cell.load = v
		}
		h.invariant[v] = isLoad && !written
	}
}

// rivals returns the accesses that cell must not meet.
func (h *hoisting) rivals(cell *cell, accesses []*footprint) (rivals []*footprint) {
	for _, fp := range accesses {
		if h.cellOf[fp.v] != cell && (cell.stored || fp.writes) && !h.neverMeet(cell.footprint, fp) {
			rivals = append(rivals, fp)
		}
	}
	return rivals
}

// banConflicts leaves in memory the cells that another access is likely, or cannot be shown not, to meet.
func (h *hoisting) banConflicts() {
	accesses := h.accesses()
	for _, cell := range h.cells {
		meets := func(fp *footprint) bool {
			_, fixedGap := fp.address.minus(cell.address).asConst()
			return !fp.isMeasurable() || fp.root == cell.root && (fixedGap || !fp.isLine() && fp.span == cell.span)
		}
		mixed := func(v ir.Value) bool { return h.f.Accessed(v) != h.f.Accessed(cell.v) }
		if slices.ContainsFunc(h.rivals(cell, accesses), meets) || slices.ContainsFunc(cell.accesses, mixed) {
			h.banned = append(h.banned, cell.footprint)
		}
	}
}

// accesses returns the footprints of the accesses that the Attempt will make.
func (h *hoisting) accesses() []*footprint {
	return slices.DeleteFunc(h.footprints(h.isInvariant), func(fp *footprint) bool {
		for v := fp.v; h.parents[v] != h.region; v = h.parents[v] {
			if parent := h.parents[v]; h.f.Op(parent) == ir.If {
				r := h.f.Region(parent)
				if h.leaves(choose(slices.Contains(r.Body, v), r.Body, r.Else)) {
					return true
				}
			}
		}
		return false
	})
}

// usesAsBool reports whether an access stores only 0 or 1, or loads only to compare with 0.
func (h *hoisting) usesAsBool(v ir.Value) bool {
	f := h.f
	if f.Op(v) == ir.Store {
		return f.Accessed(v).Elem == ir.I8 && f.Range(f.Arg(v, ir.ArgValue)).UMax <= 1
	}
	return !slices.ContainsFunc(h.readers(v), func(r ir.Value) bool {
		return f.Op(r) != ir.Eq && f.Op(r) != ir.Ne || !f.Is(f.Arg(r, 1), 0)
	}) && !slices.ContainsFunc(h.instrs, func(j ir.Value) bool { return f.Op(j).IsJump() && slices.Contains(f.Args(j), v) })
}

func (s *speculation) guardCells() {
	c, b, accesses := s.fast, s.c.B, s.accesses()
	s.extents = newExtents(c, s.from, s.count, accesses)
	for _, cell := range s.cells {
		own := accesses[slices.IndexFunc(accesses, func(fp *footprint) bool { return fp.v == cell.v })]
		for _, rival := range s.rivals(cell, accesses) {
			if !s.is(ir.Independent) || rival.root == cell.root {
				s.giveUpUnless(s.extents.apart(own, rival))
			}
		}
		if !cell.stored {
			continue
		}
		cell.loaded = b.Zero(s.f.Accessed(cell.v))
		if cell.load != ir.None {
			cell.loaded = c.Get(cell.load)
		}
		cell.value = b.NewVar(s.bufferName(cell.v), cell.fromMemory(b, cell.loaded))
		cell.dirty = b.NewVar(s.bufferName(cell.v), b.Bool(false))
	}
	if !s.is(ir.Independent) && slices.ContainsFunc(accesses, func(fp *footprint) bool { return fp.roams }) {
		for _, fp := range accesses {
			if fp.writes && fp.isMeasurable() {
				s.extents.measure(s.extents.of[fp])
				s.stores = append(s.stores, fp)
			}
		}
	}
}

func (c *cell) fromMemory(b *ir.Builder, x ir.Value) ir.Value {
	if c.flag {
		return b.DoConst(ir.Ne, x, 0)
	}
	return x
}

func (c *cell) inMemory(b *ir.Builder) ir.Value {
	if c.flag {
		return b.Do(ir.Select, b.Get(c.value), b.Const(ir.I8.Scalar(), 1), b.Zero(ir.I8.Scalar()))
	}
	return b.Get(c.value)
}

// writeBack stores a cell only if some iteration has: if it has changed or, where the loop does not
// know all that it held, if a flag says so.
func (s *speculation) writeBack() {
	b := s.c.B
	for _, cell := range s.cells {
		if cell.stored {
			stored := b.Get(cell.dirty)
			if cell.load != ir.None && !cell.flag {
				stored = differ(b, b.Get(cell.value), cell.loaded)
			}
			b.If(stored, 0)
			b.Store(s.fast.Address(cell.v), cell.inMemory(b), ir.None)
			b.End()
		}
	}
}
