package spmd

import "github.com/weftsimd/weft/internal/ir"

// check emits a Check or Require. Until the step has stored, a failure gives up, and leaves the
// scalar loop to find out what it means. Afterwards it traps, reporting the first lane that failed.
func (s *step) check(v ir.Value) {
	b, cond := s.b, s.f.Arg(v, 0)
	traps := s.late[v] && !s.dry
	if s.shapes.IsUniform(cond) && !traps {
		b.BreakIf(b.Not(s.c.Get(cond)), ir.Unlikely, s.quit)
		return
	}
	if plenty, _ := s.sufficient(cond, s.hasRoom); !b.IsConst(plenty) && s.shapes.Varies(cond) {
		b.If(b.Not(plenty), ir.Unlikely)
		defer b.End()
	}
	enough, exact := s.sufficient(cond, s.staysBelow)
	b.If(b.Not(enough), choose(b.IsConst(enough), 0, ir.Unlikely))
	if exact && !traps {
		b.Break(s.quit)
	} else {
		failed := b.Do(ir.AndNot, s.active, s.vector(cond))
		b.If(s.anyLane(failed), ir.Unlikely)
		if traps {
			k := b.Do(ir.TrailingZeros, b.Do(ir.MaskBits, failed))
			b.Check(b.Bool(false), s.f.At(v).Imm, s.lane(s.f.Arg(v, 1), k), s.lane(s.f.Arg(v, 2), k))
		} else {
			b.Break(s.quit)
		}
		b.End()
	}
	b.End()
}

// An indexTest returns a scalar that is only true if index is below limit in the lanes where cond holds.
type indexTest func(index, limit ir.Value, strict bool, cond condition) (enough ir.Value, exact bool)

// sufficient returns a scalar that is only true if cond is in every lane. It is exact if cond can
// hardly be true without it.
func (s *step) sufficient(cond ir.Value, test indexTest) (enough ir.Value, exact bool) {
	f, b := s.f, s.b
	if s.shapes.IsUniform(cond) {
		return s.c.Get(cond), true
	}
	enough, fails := b.Bool(false), when(f, cond, false)
	for i, l := range fails {
		if l.op != ir.LtU {
			continue
		}
		// Failing takes x >= y or, where the truth is the other, y > x with the sides swapped.
		index, limit, strict := l.x, l.y, true
		if l.truth {
			index, limit, strict = l.y, l.x, false
		}
		others := append(condition{}, fails[:i]...).and(fails[i+1:])
		switch {
		case l.y == ir.None && !l.truth:
			limit = b.ConstBits(f.Type(index), l.c)
		case l.y == ir.None || !s.shapes.IsUniform(limit):
			continue
		default:
			limit = s.c.Get(limit)
		}
		if f.Type(index) == i64 && b.Range(limit).Min >= 0 {
			inBounds, tight := test(index, limit, strict, others)
			enough, exact = b.Do(ir.Or, enough, inBounds), exact || tight
		}
	}
	return enough, exact
}

// hasRoom bounds a cursor by the most that the lanes could add to it, which it need not wait for.
func (s *step) hasRoom(index, limit ir.Value, _ bool, _ condition) (enough ir.Value, exact bool) {
	b := s.b
	c, ok := s.cursorOf(s.poly(index))
	if !ok || c.maxStep >= maxStride {
		return b.Bool(false), false
	}
	last := b.DoConst(ir.MaxS, b.DoConst(ir.Sub, limit, c.scale*c.maxStep*int64(s.lanes)), 0)
	return b.Do(ir.LtU, s.cursorStart(c), last), false
}

// staysBelow bounds the lanes of index in which cond holds by those at the two ends.
func (s *step) staysBelow(index, limit ir.Value, strict bool, cond condition) (enough ir.Value, exact bool) {
	b, below := s.b, choose(strict, ir.LtU, ir.LeU)
	if stride := s.shapes.Of(index).Stride; !s.shapes.Varies(index) && -maxStride < stride && stride < maxStride {
		last := s.lane(index, b.DoConst(ir.Sub, s.iterations(), 1))
		return b.Do(ir.And, b.Do(below, s.c.Get(index), limit), b.Do(below, last, limit)), len(cond) == 0
	}
	if q, ok := s.quotientOf(index); ok {
		return s.endsBelow(q, below, limit), len(cond) == 0
	}
	if c, ok := s.cycleOf(index); ok {
		return s.cycleBelow(c, below, limit), len(cond) == 0
	}
	if x, ok := s.stridedOf(index); ok {
		return s.lineBelow(x, below, limit), len(cond) == 0
	}
	c, ok := s.cursorOf(s.poly(index))
	if !ok || s.totals[c.sum] == ir.None {
		return b.Bool(false), false
	}
	first := s.cursorStart(c)
	end := b.Do(ir.Add, first, b.DoConst(ir.Mul, s.totals[c.sum], c.scale))
	if c.packs(s.f, cond) && c.scale == 1 && strict {
		first, end = b.DoConst(ir.Add, first, c.ahead), b.DoConst(ir.Add, end, c.ahead)
		return b.Do(ir.And, b.Do(ir.LeU, first, limit), b.Do(ir.LeU, end, limit)), true
	}
	return b.Do(ir.And, b.Do(below, first, limit), b.Do(below, end, limit)), false
}
