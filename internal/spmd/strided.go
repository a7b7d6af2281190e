package spmd

import "github.com/weftsimd/weft/internal/ir"

// An index such as i*stride has a step that is only known when the loop runs. Its lanes still lie on a line,
// so it is in bounds if its ends are, and scalar additions find each element sooner than a vector of indexes
// can be taken apart. Libraries mostly pass 1 for such a stride, so each access tests for that first.

// A stridedIndex is rest + stride*counter.
type stridedIndex struct{ stride, rest poly }

func (a *analysis) stridedOf(index ir.Value) (x stridedIndex, ok bool) {
	if a.is(ir.Whole) || !a.shapes.Varies(index) || a.f.Type(index) != i64 {
		return x, false
	}
	x.stride, x.rest = a.poly(index).along(a.counter)
	isShared := func(v ir.Value) bool { return a.shapes.IsUniform(v) && !a.serial[v] }
	return x, !isConst(x.stride) && x.stride.only(isShared) && x.rest.only(isShared)
}

// isStrided reports whether all lanes make the access v, through such an index.
func (a *analysis) isStrided(v ir.Value) bool {
	_, ok := a.stridedOf(a.f.Arg(v, ir.ArgIndex))
	return ok && a.f.IsUnmasked(v) && a.tableCost(v) == 0
}

// line returns lane 0 of the index, and what each lane adds.
func (s *step) line(x stridedIndex) (first, stride ir.Value) {
	b, stride := s.b, x.stride.emit(s.c, i64)
	return b.Do(ir.Add, x.rest.emit(s.c, i64), b.Do(ir.Mul, s.c.Get(s.counter), stride)), stride
}

// lineBelow returns whether all lanes of a strided index are below limit.
func (s *step) lineBelow(x stridedIndex, below ir.Op, limit ir.Value) ir.Value {
	const most = 1 << 48 // times the lanes, far from wrapping
	b := s.b
	first, stride := s.line(x)
	last := b.Do(ir.Add, first, b.Do(ir.Mul, stride, b.DoConst(ir.Sub, s.iterations(), 1)))
	return b.Do(ir.And, b.DoConst(ir.LtU, b.DoConst(ir.Add, stride, most), 2*most), b.Do(below, b.Do(ir.MaxU, first, last), limit))
}

// accessStrided makes a whole step's load or store.
func (s *step) accessStrided(v ir.Value) {
	f, b, e, at := s.f, s.b, s.f.Accessed(v).Elem, s.f.Address(v)
	x, _ := s.stridedOf(at.Index)
	first, stride := s.line(x)
	at.Buffer = s.c.Get(at.Buffer)
	isLoad := f.Op(v) == ir.Load
	inOneGo := func(at ir.Address) []ir.Value {
		if isLoad {
			return []ir.Value{b.Load(e.Vector(s.lanes), at, ir.None)}
		}
		b.Store(at, s.vector(f.Arg(v, ir.ArgValue)), ir.None)
		return nil
	}
	together := func() []ir.Value {
		return inOneGo(ir.Address{Buffer: at.Buffer, Index: first, Scale: at.Scale, Offset: at.Offset})
	}
	apart := func() []ir.Value {
		if !s.target.SlowGathers && choose(isLoad, s.target.Gathers(e), s.target.Scatters(e)) {
			return inOneGo(s.gatherAddress(at))
		}
		lane := ir.Address{Buffer: at.Buffer, Index: b.DoConst(ir.Mul, first, at.Scale), Scale: 1, Offset: at.Offset}
		perBlock := min(s.lanes, blockBytes/e.Size()) // inserts reach no further
		blocks := make([]ir.Value, s.lanes/perBlock)
		for k := range s.lanes {
			switch block := &blocks[k/perBlock]; {
			case !isLoad:
				b.Store(lane, b.Extract(s.vector(f.Arg(v, ir.ArgValue)), k), ir.None)
			case k%perBlock == 0:
				*block = b.Splat(b.Load(e.Scalar(), lane, ir.None), perBlock)
			default:
				*block = b.Insert(*block, b.Load(e.Scalar(), lane, ir.None), k%perBlock)
			}
			lane.Index = b.Do(ir.Add, lane.Index, b.DoConst(ir.Mul, stride, at.Scale))
		}
		if !isLoad {
			return nil
		}
		return []ir.Value{b.ConcatAll(blocks)}
	}
	isUnit := b.Do(ir.And, b.Bool(at.Scale == int64(e.Size())), b.DoConst(ir.Eq, stride, 1))
	s.c.SetAll([]ir.Value{v}, b.IfElse(isUnit, 0, together, apart))
}
