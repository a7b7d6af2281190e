package main

import "go/token"

// closures makes a tree of closures, and calls it for each row.
func (q query) closures() evaluator {
	filter, sum := conditionClosure(q.filter), numberClosure(q.sum)
	return func(t table) (a answer) {
		for i := range t[0] {
			if filter(t, i) {
				a.Count++
				a.Sum += int64(sum(t, i))
			}
		}
		return a
	}
}

func numberClosure(e *expr) func(table, int) int32 {
	switch value := e.value; e.op {
	case token.IDENT:
		return func(t table, i int) int32 { return t[value][i] }
	case token.INT:
		return func(table, int) int32 { return value }
	}
	switch x, y := numberClosure(e.x), numberClosure(e.y); e.op {
	case token.ADD:
		return func(t table, i int) int32 { return x(t, i) + y(t, i) }
	case token.SUB:
		return func(t table, i int) int32 { return x(t, i) - y(t, i) }
	default:
		return func(t table, i int) int32 { return x(t, i) * y(t, i) }
	}
}

func conditionClosure(e *expr) func(table, int) bool {
	switch e.op {
	case token.NOT:
		x := conditionClosure(e.x)
		return func(t table, i int) bool { return !x(t, i) }
	case token.LAND:
		x, y := conditionClosure(e.x), conditionClosure(e.y)
		return func(t table, i int) bool { return x(t, i) && y(t, i) }
	case token.LOR:
		x, y := conditionClosure(e.x), conditionClosure(e.y)
		return func(t table, i int) bool { return x(t, i) || y(t, i) }
	}
	switch x, y := numberClosure(e.x), numberClosure(e.y); e.op {
	case token.EQL:
		return func(t table, i int) bool { return x(t, i) == y(t, i) }
	case token.NEQ:
		return func(t table, i int) bool { return x(t, i) != y(t, i) }
	case token.LSS:
		return func(t table, i int) bool { return x(t, i) < y(t, i) }
	case token.LEQ:
		return func(t table, i int) bool { return x(t, i) <= y(t, i) }
	case token.GTR:
		return func(t table, i int) bool { return x(t, i) > y(t, i) }
	default:
		return func(t table, i int) bool { return x(t, i) >= y(t, i) }
	}
}
