package ir

import (
	"cmp"
	"slices"
)

// Closing a region decides its results: what the breaks give, and the variables that they leave different.

func (b *Builder) newResult(region Value, t Type, name int32) Value {
	v := b.add(&Instr{Op: Result, Type: t, Pos: b.At(region).Pos, Aux: name, Imm: int64(region)}, b.top.scope)
	r := b.Region(region)
	r.Results = append(r.Results, v)
	return v
}

func (b *Builder) endCounted(fr *frame, r *Region) []Value {
	b.placeRegion(fr.region)
	r.Results = b.storage.lists.Take(len(r.Params))[:0]
	if b.Op(fr.region) == Attempt {
		stop, from := b.newResult(fr.region, I64.Scalar(), 0), b.Range(r.Args[0])
		b.setRange(stop, signedRange(I64, from.Min, max(from.Max, b.Range(r.Args[1]).Max)))
	}
	for i, p := range r.Params[1:] {
		if v := b.newResult(fr.region, b.Type(p), b.At(p).Aux); i >= fr.explicit {
			b.Set(Var(i-fr.explicit), v)
		}
	}
	return b.storage.lists.Keep(r.Results[:len(r.Results)-len(b.vars)])
}

// endJoin closes a region that breaks leave. Each explicit result and each assigned variable is a
// column, with a row for each break; only columns that need it become results.
func (b *Builder) endJoin(fr *frame, r *Region) []Value {
	rows := b.tabulate(fr)
	row, flattened := b.flatten(fr, r, fr.breaks, rows)
	if !flattened {
		b.placeRegion(fr.region)
		row = b.join(fr, rows)
	}
	if len(rows) == 0 {
		b.dead = true
		return nil
	}
	explicit := len(row) - len(fr.assigned)
	for i, a := range fr.assigned {
		b.Set(a.v, row[explicit+i])
	}
	return b.storage.lists.Keep(row[:explicit])
}

// tabulate returns the rows of a region, with the variables in the order of their declaration.
func (b *Builder) tabulate(fr *frame) [][]Value {
	if len(fr.assigned) > 1 {
		slices.SortFunc(fr.assigned, func(x, y assignment) int { return cmp.Compare(x.v, y.v) })
	}
	b.rows, b.cells = b.rows[:0], b.cells[:0]
	next := 0
	for _, ends := range fr.ends {
		start, vars := len(b.cells), fr.given[ends[0]:ends[1]]
		b.cells, next = append(b.cells, fr.given[next:ends[0]]...), ends[1]
		for _, a := range fr.assigned {
			x := a.before
			if a.place < len(vars) {
				x = vars[a.place]
			}
			b.cells = append(b.cells, x)
		}
		b.rows = append(b.rows, b.cells[start:])
	}
	return b.rows
}

// join gives a region its results and its breaks their operands, and returns the joined row.
func (b *Builder) join(fr *frame, rows [][]Value) []Value {
	if len(rows) == 0 || len(rows[0]) == 0 {
		return nil
	}
	columns := len(rows[0])
	b.Region(fr.region).Results = b.storage.lists.Take(columns)[:0]
	for _, j := range fr.breaks {
		b.jumpArgs[b.At(j).Aux] = b.storage.lists.Take(columns)[:0]
	}
	explicit := columns - len(fr.assigned)
	for col, x := range rows[0] {
		differs := slices.ContainsFunc(rows, func(row []Value) bool { return row[col] != x })
		if differs || !b.Visible(x) || b.verbatim {
			var name int32
			if col >= explicit {
				name = b.vars[fr.assigned[col-explicit].v].name
			}
			bounds := b.Range(x)
			x = b.newResult(fr.region, b.Type(x), name)
			for i, j := range fr.breaks {
				args := &b.jumpArgs[b.At(j).Aux]
				*args, bounds = append(*args, rows[i][col]), bounds.union(b.Range(rows[i][col]))
			}
			b.setRange(x, bounds)
			rows[0][col] = x
		}
	}
	return rows[0]
}
