package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// Adjoin brings together the gathers of neighbouring elements, which package legal can then make one.
//
//	check k; x = t[k]; check k+1; y = t[k+1]  =>  check k; check k+1; x = t[k]; y = t[k+1]
//
// A load waits past checks and other loads, with the pure ops that use it. None of those can change what it reads.
func Adjoin(f *ir.Func) *ir.Func {
	if !anyAttempted(f, func(v ir.Value) bool { return f.Op(v) == ir.Check }) {
		return f
	}
	return rewritePlanned(f, func(l *loop, shapes *shape.Shapes) hook {
		a := &adjoining{loop: l, shapes: shapes, waits: l.newSet(), before: map[ir.Value][]ir.Value{}}
		a.scan(l.body)
		for _, v := range l.those(func(v ir.Value) bool { return f.Op(v).IsRegion() }) {
			a.scan(f.Region(v).Body)
			a.scan(f.Region(v).Else)
		}
		return choose(len(a.before) == 0, nil, func(c *ir.Copier, v ir.Value) bool {
			for _, w := range a.before[v] {
				c.B.Pos = f.At(w).Pos
				c.Copy(w)
			}
			c.B.Pos = f.At(v).Pos
			return a.waits[v]
		})
	})
}

type adjoining struct {
	*loop
	shapes *shape.Shapes
	waits  set
	before map[ir.Value][]ir.Value // by load: what has waited for it
}

// maxWait is how many instructions a load looks ahead for its neighbour.
const maxWait = 32

func (a *adjoining) scan(body []ir.Value) {
	f := a.f
	for i := 0; i < len(body); i++ {
		first := body[i]
		if f.Op(first) != ir.Load || !a.shapes.Varies(f.Arg(first, ir.ArgIndex)) || a.isPrivate(first) {
			continue
		}
		waiting, passed, last := []ir.Value{first}, false, 0
		for j, v := range body[i+1 : min(i+1+maxWait, len(body))] {
			op := f.Op(v)
			needs := !op.IsRegion() && slices.ContainsFunc(f.Args(v), func(x ir.Value) bool { return slices.Contains(waiting, x) })
			if !op.IsPure() && (needs || op != ir.Load && !a.isCheck(v)) {
				break
			}
			isNeighbour := op == ir.Load && slices.ContainsFunc(waiting, func(w ir.Value) bool { return a.areNeighbours(w, v) })
			if passed = passed || a.isCheck(v); needs || isNeighbour {
				waiting = append(waiting, v)
			}
			if isNeighbour && passed {
				last = i + 1 + j
			}
		}
		if last > 0 {
			waiting = waiting[:slices.Index(waiting, body[last])]
			a.waits.add(waiting...)
			a.before[body[last]], i = waiting, last
		}
	}
}

func (a *adjoining) areNeighbours(v, w ir.Value) bool {
	f := a.f
	size := int64(f.Type(w).Size())
	return f.Op(v) == ir.Load && f.Type(v) == f.Type(w) && f.Arg(v, ir.ArgMask) == f.Arg(w, ir.ArgMask) &&
		(f.Address(v).Plus(size) == f.Address(w) || f.Address(w).Plus(size) == f.Address(v))
}
