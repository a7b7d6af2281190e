package legal

import "github.com/weftsimd/weft/internal/ir"

// Most shuffles only slice and concatenate, as lowerMemory does for every gather. Their results are
// noted as a few long runs of bytes, which become single origins only if some harder shuffle asks.

// runsOf returns where each of some equally long runs of x starts, or nil if x is not that simple.
// Constants are left out, since zeros and splats have rules of their own.
func (s *splitter) runsOf(x *vector) []origin {
	if x.runs != nil || x.parts == nil || x.order != nil || x.isUniform || isMask(x.typ) {
		return x.runs
	}
	runs := s.origins.Take(len(x.parts))
	for i, part := range x.parts {
		if s.IsConst(part) {
			return nil
		}
		runs[i] = origin{part, 0}
	}
	return runs
}

// inRuns returns the shuffle v as runs, if it is an aligned slice of x or all of x and y.
func (s *splitter) inRuns(v ir.Value, x, y *vector) *vector {
	typ, xs := s.src.Type(v), s.runsOf(x)
	first, ok := s.src.FirstConsecutive(v)
	if !ok || xs == nil || typ.Size() < blockBytes || x.typ.Size() < blockBytes {
		return nil
	}
	at, length := first*typ.Elem.Size(), x.typ.Size()/len(xs)
	var runs []origin
	switch {
	case length < blockBytes:
		return nil
	case at == 0 && typ.Size() == 2*x.typ.Size():
		ys := s.runsOf(y)
		if len(ys) != len(xs) {
			return nil
		}
		runs = append(append(s.origins.Take(2 * len(xs))[:0], xs...), ys...)
	case at%typ.Size() != 0 || at+typ.Size() > x.typ.Size():
		return nil
	case typ.Size() >= length:
		runs = xs[at/length:][:typ.Size()/length]
	default:
		runs = s.origins.Take(1)
		runs[0] = origin{xs[at/length].reg, xs[at/length].at + at%length}
	}
	out := s.newVector(typ, 0)
	out.runs = runs
	return out
}

// isPlainlyCut reports whether the runs of x are whole registers, or x is one run. Its best order is then the straight one.
func (s *splitter) isPlainlyCut(x *vector) bool {
	for _, run := range x.runs {
		if len(x.runs) > 1 && s.Type(run.reg).Size()*len(x.runs) != x.typ.Size() {
			return false
		}
	}
	return x.runs != nil
}

// piecesOfRuns returns x in pieces of that many lanes, if each is one run or two whole registers.
func (s *splitter) piecesOfRuns(x *vector, lanes int) []ir.Value {
	e, length := x.typ.Elem, x.typ.Size()/len(x.runs)
	size := lanes * e.Size()
	if size != length && (size != 2*length || !s.isPlainlyCut(x)) {
		return nil
	}
	pieces := s.parts.Take(x.typ.Lanes() / lanes)
	for i := range pieces {
		run := x.runs[i*size/length]
		own := s.Type(run.reg).Elem
		switch {
		case size > length:
			pieces[i] = s.Concat(run.reg, s.Bitcast(own, x.runs[2*i+1].reg))
		case size < s.Type(run.reg).Size():
			pieces[i] = s.Slice(run.reg, run.at/own.Size(), size/own.Size())
		default:
			pieces[i] = run.reg
		}
		pieces[i] = s.Bitcast(e, pieces[i])
	}
	return pieces
}
