package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A sum of a small record's bytes, each times a constant, needs no shuffle to take the bytes apart.
// The instructions that multiply neighbouring lanes and add them in pairs do that on the way.
//
//	77*p[4i] + 50*p[4i+1] + 29*p[4i+2]  =>  muladdpairs (muladdbytes p, (77 50 29 0)), 1

type weightedTerm struct {
	v       ir.Value
	negated bool
}

// weighted returns the load that v is a constant multiple of, if it has not been changed since it was made.
func (s *step) weighted(v ir.Value) (from record, weight int64, ok bool) {
	f := s.f
	switch c, isConst := f.Int(f.Arg(v, 1)); {
	case f.Op(v) == ir.Mul && isConst:
		v, weight = f.Arg(v, 0), c
	case f.Op(v) == ir.Shl && isConst && 0 <= c && c < 15:
		v, weight = f.Arg(v, 0), 1<<c
	default:
		weight = 1
	}
	from, ok = s.records[f.Arg(v, 0)]
	ok = ok && f.Op(v) == ir.ZExt && f.Type(f.Arg(v, 0)).Elem == ir.I8 && from.fields <= 4 && from.fields*s.lanes <= ir.MaxLanes
	return from, weight, ok && from.whole != ir.None && s.c.Get(f.Arg(v, 0)) == from.value && -1<<15 < weight && weight < 1<<15
}

func (s *step) isPartOfSum(v ir.Value) bool {
	return (s.f.Op(v) == ir.Add || s.f.Op(v) == ir.Sub) && s.shapes.Varies(v) && s.order[v] != 0 && !s.serial[v] && !s.isSpine(v)
}

// weigh computes the sum v by pairs, if two or more of its terms come from one record.
func (s *step) weigh(v ir.Value) ir.Value {
	f, b, e := s.f, s.b, s.f.Type(v).Elem
	isInner := func(v ir.Value) bool {
		return s.isPartOfSum(v) && len(s.flowsTo(v)) == 1 && s.isPartOfSum(s.flowsTo(v)[0])
	}
	if len(s.records) == 0 || e != ir.I16 && e != ir.I32 || !s.isPartOfSum(v) || isInner(v) ||
		!s.target.Has(ir.MulAddBytes, ir.I8.Vector(s.lanes)) {
		return ir.None
	}
	var terms []weightedTerm
	for work := []weightedTerm{{v, false}}; len(work) > 0; work = work[1:] {
		if t := work[0]; t.v == v || isInner(t.v) {
			work = append(work, weightedTerm{f.Arg(t.v, 0), t.negated}, weightedTerm{f.Arg(t.v, 1), t.negated != (f.Op(t.v) == ir.Sub)})
		} else {
			terms = append(terms, t)
		}
	}
	total, bias, found := b.Zero(e.Vector(s.lanes)), int64(0), false
	for len(terms) > 0 {
		first, _, isByte := s.weighted(terms[0].v)
		weights, count := make([]int64, first.fields), 0
		rest := slices.DeleteFunc(slices.Clone(terms), func(t weightedTerm) bool {
			from, weight, ok := s.weighted(t.v)
			if ok = ok && isByte && from.whole == first.whole && weights[from.field] == 0; ok {
				weights[from.field], count = choose(t.negated, -weight, weight), count+1
			}
			return ok
		})
		if sum, offset := s.weighRecord(first.whole, weights, count, e); sum != ir.None {
			total, bias, terms, found = b.Do(ir.Add, total, sum), bias+offset, rest, true
			continue
		}
		if c, isConst := f.Int(terms[0].v); isConst {
			bias += choose(terms[0].negated, -c, c)
		} else {
			total = b.Do(choose(terms[0].negated, ir.Sub, ir.Add), total, s.vector(terms[0].v))
		}
		terms = terms[1:]
	}
	if !found {
		return ir.None
	}
	return b.DoConst(ir.Add, total, bias)
}

// weighRecord returns a vector of e that, plus offset, is the weighted sum of each record's bytes.
// It returns None where that would gain nothing.
func (s *step) weighRecord(record ir.Value, weights []int64, count int, e ir.Elem) (sum ir.Value, offset int64) {
	b := s.b
	if count < 2 {
		return ir.None, 0
	}
	repeated := func(e ir.Elem, weights ...int64) ir.Value {
		lanes := make([]ir.Bits, len(weights)*s.lanes)
		for k := range lanes {
			lanes[k] = ir.Bits(weights[k%len(weights)]) & e.Ones()
		}
		return b.ConstLanes(e, lanes)
	}
	var above, below int64 // the totals of the positive and of the negative weights
	for _, w := range weights {
		above, below = above+max(w, 0), below-min(w, 0)
	}
	// No pair may saturate, and a total that fits 16 bits is also cheap to pack.
	switch bytes := b.Bitcast(ir.I8, record); {
	case max(above, below) <= 128 && slices.Max(weights) < 128:
		sum = b.Do(ir.MulAddBytes, bytes, repeated(ir.I8, weights...))
	case below == 0 && above <= 256 && slices.Max(weights) < 256:
		sum, offset = b.Do(ir.MulAddBytes, repeated(ir.I8, weights...), b.DoConst(ir.Xor, bytes, 128)), 128*above
	case len(weights) == 4 && (e == ir.I32 || count > 2):
		pairs := b.Bitcast(ir.I16, record)
		sum = b.Zero(b.Type(record))
		for odd, half := range []ir.Value{b.DoConst(ir.And, pairs, 255), b.DoConst(ir.ShrU, pairs, 8)} {
			if weights[odd] != 0 || weights[odd+2] != 0 {
				sum = b.Do(ir.Add, sum, b.Do(ir.MulAddPairs, half, repeated(ir.I16, weights[odd], weights[odd+2])))
			}
		}
		return b.Resize(ir.SExt, e, sum), 0
	default:
		return ir.None, 0
	}
	if len(weights) == 4 {
		if sum = b.Do(ir.MulAddPairs, sum, b.Const(b.Type(sum), 1)); e == ir.I16 {
			sum = b.DoConst(ir.MinS, b.DoConst(ir.MaxS, sum, -1<<15), 1<<15-1) // which the pack does for nothing
		}
	}
	return b.Resize(ir.SExt, e, sum), offset
}
