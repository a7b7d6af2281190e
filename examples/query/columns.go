package main

import (
	"go/token"
	"slices"
)

// batch is how many rows are evaluated at once: few enough that every result stays in the cache.
const batch = 1024

// columns makes an evaluator that applies one operator at a time to a batch of rows, in a tight loop
// that neither branches nor checks bounds. A condition is a column of 0 and 1. Each operator has its
// own buffer, so the evaluator allocates nothing, and is for one goroutine at a time.
func (q query) columns() evaluator {
	filter, sum := columnOf(q.filter), columnOf(q.sum)
	return func(t table) answer {
		var count, total int64
		for from := 0; from < len(t[0]); from += batch {
			n := min(batch, len(t[0])-from)
			keep, terms := filter(t, from, n), sum(t, from, n)
			terms = terms[:len(keep)]
			for i, k := range keep {
				count += int64(k)
				total += int64(terms[i] & -k)
			}
		}
		return answer{count, total}
	}
}

// columnOf returns a function that gives e's value in n rows.
func columnOf(e *expr) func(t table, from, n int) []int32 {
	switch e.op {
	case token.IDENT:
		return func(t table, from, n int) []int32 { return t[e.value][from : from+n] }
	case token.INT:
		same := slices.Repeat([]int32{e.value}, batch)
		return func(_ table, _, n int) []int32 { return same[:n] }
	case token.NOT:
		return columnOf(&expr{op: token.EQL, x: e.x, y: &expr{op: token.INT}})
	}
	x, y, out := columnOf(e.x), columnOf(e.y), make([]int32, batch)
	return func(t table, from, n int) []int32 {
		apply(e.op, out[:n], x(t, from, n), y(t, from, n))
		return out[:n]
	}
}

func apply(op token.Token, out, x, y []int32) {
	x, y = x[:len(out)], y[:len(out)]
	switch op {
	case token.ADD:
		for i := range out {
			out[i] = x[i] + y[i]
		}
	case token.SUB:
		for i := range out {
			out[i] = x[i] - y[i]
		}
	case token.MUL:
		for i := range out {
			out[i] = x[i] * y[i]
		}
	case token.LAND:
		for i := range out {
			out[i] = x[i] & y[i]
		}
	case token.LOR:
		for i := range out {
			out[i] = x[i] | y[i]
		}
	case token.EQL:
		for i := range out {
			out[i] = bit(x[i] == y[i])
		}
	case token.NEQ:
		for i := range out {
			out[i] = bit(x[i] != y[i])
		}
	case token.LSS:
		for i := range out {
			out[i] = bit(x[i] < y[i])
		}
	case token.LEQ:
		for i := range out {
			out[i] = bit(x[i] <= y[i])
		}
	case token.GTR:
		apply(token.LSS, out, y, x)
	case token.GEQ:
		apply(token.LEQ, out, y, x)
	}
}

func bit(c bool) int32 {
	if c {
		return 1
	}
	return 0
}
