package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// The body of an Attempt is the loop's, less what has been settled before it, and with a Require for each exit.

// unsignedOps gives the cheaper op for a dividend that is not negative.
var unsignedOps = map[ir.Op]ir.Op{ir.DivS: ir.DivU, ir.RemS: ir.RemU, ir.ShrS: ir.ShrU}

// copy is the hook that makes the body of the Attempt.
func (s *speculation) copy(c *ir.Copier, v ir.Value) bool {
	f, b := s.f, c.B
	switch op, cell := f.Op(v), s.cellOf[v]; {
	case s.invariant[v] || s.proved[v]:
	case cell != nil && op == ir.Load:
		c.Set(v, cell.inMemory(b))
	case cell != nil:
		b.Set(cell.value, cell.fromMemory(b, c.Get(f.Arg(v, ir.ArgValue))))
		b.Set(cell.dirty, b.Bool(true))
	case op == ir.Check:
		return s.isProved(f.Arg(v, 0))
	case op == ir.Load:
		s.guardRoaming(v)
		in := c.Mapped(v)
		in.Args[ir.ArgSafe] = b.Bool(s.isProved(f.Arg(v, ir.ArgSafe)))
		c.Set(v, b.Emit(in))
	case unsignedOps[op] != ir.Invalid && s.natural[f.Arg(v, 0)] && f.Range(f.Arg(v, 1)).Min >= 0:
		c.Set(v, b.Do(unsignedOps[op], c.GetAll(f.Args(v))...))
	case s.isExit(v):
		b.Do(ir.Require, b.Bool(false))
		b.Continue(c.Get(s.region), c.GetAll(s.carried)...)
	case op == ir.If:
		return s.copyExit(v)
	case s.maySpin(v):
		s.copyPatiently(v)
	default:
		return false
	}
	return true
}

// copyExit replaces an If of which one arm can only leave the loop by its other arm.
func (s *speculation) copyExit(v ir.Value) bool {
	c, b, r := s.fast, s.c.B, s.f.Region(v)
	stays, arm := c.Get(r.Args[0]), r.Body
	switch {
	case s.leaves(r.Body) && s.leaves(r.Else):
		b.Do(ir.Require, b.Bool(false))
		b.Continue(c.Get(s.region), c.GetAll(s.carried)...)
		return true
	case s.leaves(r.Body):
		stays, arm = b.Not(stays), r.Else
	case !s.leaves(r.Else):
		return false
	}
	b.Do(ir.Require, stays)
	c.Set(v, b.Block())
	c.Body(arm)
	c.SetAll(r.Results, b.End())
	return true
}

func (s *speculation) copyPatiently(v ir.Value) {
	c, b, r := s.fast, s.c.B, s.f.Region(v)
	if s.f.Op(v) == ir.For {
		from, to := c.Get(r.Args[0]), c.Get(r.Args[1])
		b.Do(ir.Require, b.Do(ir.LeU, b.Do(ir.Sub, b.Do(ir.MaxS, from, to), from), s.patience))
		c.Copy(v)
		return
	}
	block := b.Block()
	trips := b.NewVar("trips", s.patience)
	region, params := b.Loop(c.GetAll(r.Args)...)
	c.Set(v, region)
	c.SetAll(r.Params, params)
	b.Set(trips, b.DoConst(ir.Sub, b.Get(trips), 1))
	b.Do(ir.Require, b.DoConst(ir.Ne, b.Get(trips), 0))
	c.Body(r.Body)
	b.Break(block, b.End()...)
	c.SetAll(r.Results, b.End())
}

// guardRoaming makes sure, where a load's buffer is only known inside the loop, that no store of
// another iteration reaches it. Reading the very element that this iteration will store is fine.
func (s *speculation) guardRoaming(v ir.Value) {
	c, b, buffer := s.fast, s.c.B, s.f.Arg(v, ir.ArgBuffer)
	if len(s.stores) == 0 || s.isPrivate(v) || s.readsFixed(v) || s.f.Op(buffer) != ir.Span {
		return
	}
	load := s.footprint(v, s.isInvariant)
	if !load.roams {
		return
	}
	root := c.Get(load.root)
	start, bytes := spanBytes(b, c.Get(buffer))
	for _, store := range s.stores {
		ok := s.extents.clearOf(s.extents.of[store], root, start, bytes)
		stride, isLine := store.line()
		if isLine && slices.Equal(load.address, store.address) && max(stride, -stride) >= max(load.size, store.reach) &&
			s.order[v] < s.order[store.v] && s.innerLoop(store.v) == ir.None {
			ok = b.Do(ir.Or, ok, b.DoConst(ir.Eq, b.Do(ir.PtrDiff, root, c.Get(store.root)), 0))
		}
		b.Do(ir.Require, ok)
	}
}
