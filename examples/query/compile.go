package main

import (
	"go/token"

	"github.com/weftsimd/weft"
)

// A scan is the arguments and results of a compiled query.
type scan struct {
	Columns [][]int32
	answer
}

// compile makes one loop that reads each column once, and keeps all else in registers.
func (q query) compile(backend weft.Backend) (evaluator, error) {
	f, err := weft.Compile(func(b *weft.Builder, p *scan) {
		columns := weft.SlicesField(b, &p.Columns)
		count, sum := weft.NewVar(weft.Const[int64](b, 0)), weft.NewVar(weft.Const[int64](b, 0))
		b.Lanes(columns.At(b.Int(0)).Len(), func(i weft.Val[int]) {
			r := row{b, columns, i}
			b.If(r.condition(q.filter), func() {
				count.Set(count.Get().Add(weft.Const[int64](b, 1)))
				sum.Set(sum.Get().Add(weft.Convert[int64](r.number(q.sum))))
			})
		})
		weft.Field(b, &p.Count).Set(count.Get())
		weft.Field(b, &p.Sum).Set(sum.Get())
	}, backend)
	if err != nil {
		return nil, err
	}
	return func(t table) answer {
		s := scan{Columns: t}
		f.Call(&s)
		return s.answer
	}, nil
}

type value = weft.Val[int32]

// A row records expressions for one row of the table.
type row struct {
	b       *weft.Builder
	columns weft.Slices[value]
	i       weft.Val[int]
}

var (
	arithmetic  = map[token.Token]func(x, y value) value{token.ADD: value.Add, token.SUB: value.Sub, token.MUL: value.Mul}
	comparisons = map[token.Token]func(x, y value) weft.Bool{
		token.EQL: value.Eq, token.NEQ: value.Ne, token.LSS: value.Lt, token.LEQ: value.Le, token.GTR: value.Gt, token.GEQ: value.Ge,
	}
)

func (r row) number(e *expr) value {
	switch e.op {
	case token.IDENT:
		return r.columns.At(r.b.Int(int(e.value))).At(r.i)
	case token.INT:
		return weft.Const(r.b, e.value)
	}
	return arithmetic[e.op](r.number(e.x), r.number(e.y))
}

func (r row) condition(e *expr) weft.Bool {
	switch e.op {
	case token.NOT:
		return r.condition(e.x).Not()
	case token.LAND:
		return r.condition(e.x).And(r.condition(e.y))
	case token.LOR:
		return r.condition(e.x).Or(r.condition(e.y))
	}
	return comparisons[e.op](r.number(e.x), r.number(e.y))
}
