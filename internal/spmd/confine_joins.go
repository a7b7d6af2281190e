package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// leapingIndexes returns the parameters of inner loops that are about as large as the indexes that they give, and that
// Shorten cannot bound by counting trips. They start at a constant or a length, and are halved or doubled. With each
// goes the least value that it is to be held to.
func (l *loop) leapingIndexes(shapes *shape.Shapes, handedOn set) map[ir.Value]int64 {
	f, leaping := l.f, map[ir.Value]int64{}
	loops := l.those(func(v ir.Value) bool {
		return carriesI64(f, v) && !l.followsStore(v) && !l.contains([]ir.Value{v}, func(w ir.Value) bool { return f.Op(w).IsStore() })
	})
	if len(loops) == 0 {
		return nil
	}
	near, counted := l.closure(l.ofLikeSize, l.indexes()...), newShortening(l).short
	for _, inner := range loops {
		params, _, _ := f.Carried(inner)
		for _, p := range params {
			if !near[p] || f.Type(p) != i64 || !shapes.Varies(p) || counted[p] || handedOn[p] {
				continue
			}
			web := l.closure(l.ofLikeSize, p)
			if least, ok := l.leapsFrom(web); ok {
				for _, q := range params {
					if web[q] {
						leaping[q] = min(leaping[q], least)
					}
				}
			}
		}
	}
	return leaping
}

// leapsFrom reports whether the values of a web are worth confining, and how low they may go.
func (l *loop) leapsFrom(web set) (least int64, ok bool) {
	f, unsigned := l.f, false
	for _, v := range l.values {
		if !web[v] {
			continue
		}
		op, from := f.Op(v), l.ofLikeSize(v)
		ok = ok || len(from) == 1 && !l.isJoin(v)
		unsigned = unsigned || op == ir.ShrU || op == ir.DivU
		for _, x := range from {
			isSource := len(l.ofLikeSize(x)) == 0
			if isSource && magnitude(f.Range(x)) > ir.MaxLength {
				return 0, false
			} else if op == ir.Sub || isSource && f.Range(x).Min < 0 {
				least = -tripLimit
			}
		}
	}
	return least, ok && !(unsigned && least < 0)
}

// ofLikeSize returns the values that v is made from, if it is about as large as they are.
func (l *loop) ofLikeSize(v ir.Value) []ir.Value {
	f := l.f
	switch op := f.Op(v); {
	case l.order[v] == 0 || f.Type(v) != i64:
		return nil
	case l.isJoin(v), op == ir.Add, op == ir.Sub, op == ir.MinS, op == ir.MaxS:
		return l.inputs(v)
	case op == ir.Select:
		return f.Args(v)[1:]
	case op.IsShift() && f.Is(f.Arg(v, 1), 1), (op == ir.DivS || op == ir.DivU || op == ir.Mul) && f.Is(f.Arg(v, 1), 2):
		return f.Args(v)[:1]
	}
	return nil
}

// confineJoins copies v, and reports true, if it is a loop with some of these parameters or a jump to one.
func confineJoins(c *ir.Copier, v ir.Value, least map[ir.Value]int64) bool {
	f, b := c.Src, c.B
	isConfined := func(join ir.Value) bool { _, ok := least[join]; return ok }
	column := func(join, from ir.Value) ir.Value {
		x := c.Get(from)
		if !isConfined(join) {
			return x
		}
		b.Do(ir.Require, b.Do(ir.And, b.Do(ir.LeS, b.I64(least[join]), x), b.DoConst(ir.LeS, x, tripLimit)))
		return b.Convert(ir.Narrow, ir.I32, x)
	}
	// What is bound is no different, but its range is known.
	bind := func(join, x ir.Value) {
		switch {
		case b.Type(x) != f.Type(join) && !isConfined(join): // the result of a counted loop
			x = b.Convert(ir.SExt, ir.I64, x)
		case isConfined(join) && least[join] == 0:
			x = b.Convert(ir.ZExt, ir.I64, b.DoConst(ir.MinU, x, tripLimit))
		case isConfined(join):
			x = b.Convert(ir.SExt, ir.I64, b.DoConst(ir.MaxS, b.DoConst(ir.MinS, x, tripLimit), least[join]))
		}
		c.Set(join, x)
	}
	switch op := f.Op(v); {
	case op.IsLoop() && slices.ContainsFunc(f.Region(v).Params, isConfined):
		c.Reshape(v, column, bind)
	case op == ir.Continue && slices.ContainsFunc(f.Joins(v), isConfined):
		c.Rejump(v, column)
	default:
		return false
	}
	return true
}
