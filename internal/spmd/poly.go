package spmd

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A poly is an integer written as a sum of products of other values, in a normal form, so that two
// spellings of one index compare equal and their difference is easy to take. It wraps as the
// integer does. Its terms are sorted, and none is zero.
type poly []term

type term struct {
	factors [maxDegree]ir.Value // descending, and padded with None
	coef    int64
}

// A product that would pass these limits stays one factor.
const (
	maxDegree = 3
	maxTerms  = 24
)

func constant(c int64) poly { return choose(c == 0, nil, poly{{coef: c}}) }

func atom(v ir.Value) poly { return poly{{factors: [maxDegree]ir.Value{v}, coef: 1}} }

// normal reuses the memory of p.
func (p poly) normal() poly {
	if len(p) > 1 {
		slices.SortFunc(p, func(s, t term) int { return slices.Compare(s.factors[:], t.factors[:]) })
	}
	out := p[:0]
	for _, t := range p {
		if n := len(out); n > 0 && out[n-1].factors == t.factors {
			t.coef, out = t.coef+out[n-1].coef, out[:n-1]
		}
		if t.coef != 0 {
			out = append(out, t)
		}
	}
	return slices.Clip(out)
}

func (p poly) plus(q poly) poly {
	if len(p) == 0 || len(q) == 0 {
		return choose(len(p) == 0, q, p)
	}
	return append(append(make(poly, 0, len(p)+len(q)), p...), q...).normal()
}

func (p poly) minus(q poly) poly { return p.plus(q.scaled(-1)) }

func (p poly) scaled(c int64) poly {
	out := make(poly, 0, len(p))
	for _, t := range p {
		if t.coef *= c; t.coef != 0 {
			out = append(out, t)
		}
	}
	return out
}

func (p poly) times(q poly) (product poly, ok bool) {
	for _, s := range p {
		for _, t := range q {
			factors := slices.Concat(s.factors[:], t.factors[:])
			slices.SortFunc(factors, func(x, y ir.Value) int { return cmp.Compare(y, x) })
			if factors[maxDegree] != ir.None {
				return nil, false
			}
			product = append(product, term{[maxDegree]ir.Value(factors), s.coef * t.coef})
		}
	}
	return product.normal(), true
}

// split returns p without its constant term, and that term.
func (p poly) split() (poly, int64) {
	if len(p) > 0 && p[0].factors[0] == ir.None {
		return p[1:], p[0].coef
	}
	return p, 0
}

func (p poly) asConst() (int64, bool) {
	rest, c := p.split()
	return c, len(rest) == 0
}

// along writes p as slope*v + rest. The slope still has v in it if p is not linear in v.
func (p poly) along(v ir.Value) (slope, rest poly) {
	if p.only(func(x ir.Value) bool { return x != v }) {
		return nil, p
	}
	for _, t := range p {
		if i := slices.Index(t.factors[:], v); i < 0 {
			rest = append(rest, t)
		} else {
			copy(t.factors[i:], append(t.factors[i+1:], ir.None))
			slope = append(slope, t)
		}
	}
	return slope.normal(), rest
}

func (p poly) atoms() (atoms []ir.Value) {
	for _, t := range p {
		for _, v := range t.factors {
			if v != ir.None && !slices.Contains(atoms, v) {
				atoms = append(atoms, v)
			}
		}
	}
	return atoms
}

// only reports whether all of p's factors have the property.
func (p poly) only(has func(ir.Value) bool) bool {
	for i := range p {
		for _, v := range &p[i].factors {
			if v != ir.None && !has(v) {
				return false
			}
		}
	}
	return true
}

// emit computes p, an integer of type t, from the copies of its factors.
func (p poly) emit(c *ir.Copier, t ir.Type) ir.Value {
	b := c.B
	rest, offset := p.split()
	sum := b.Zero(t)
	for _, term := range rest {
		product := b.Const(t, max(term.coef, -term.coef))
		for _, v := range term.factors {
			if v != ir.None {
				product = b.Do(ir.Mul, product, c.Get(v))
			}
		}
		sum = b.Do(choose(term.coef < 0, ir.Sub, ir.Add), sum, product)
	}
	return b.DoConst(ir.Add, sum, offset)
}

// poly returns the integer v as a polynomial.
func (l *loop) poly(v ir.Value) poly {
	p, ok := l.polys[v]
	if !ok {
		if p, ok = l.expand(v); !ok || len(p) > maxTerms {
			p = atom(v)
		}
		l.polys[v] = p
	}
	return p
}

func (l *loop) expand(v ir.Value) (poly, bool) {
	if c, ok := l.f.Int(v); ok {
		return constant(c), true
	}
	x, y := l.f.Arg(v, 0), l.f.Arg(v, 1)
	switch l.f.Op(v) {
	case ir.Add:
		return l.poly(x).plus(l.poly(y)), true
	case ir.Sub:
		return l.poly(x).minus(l.poly(y)), true
	case ir.Mul:
		return l.poly(x).times(l.poly(y))
	case ir.Shl:
		if c, ok := l.f.Bits(y); ok {
			return l.poly(x).scaled(1 << c), true
		}
	}
	return nil, false
}

func isConst(p poly) bool {
	_, ok := p.asConst()
	return ok
}
