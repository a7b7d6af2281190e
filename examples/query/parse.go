package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// A query is SELECT count(*), sum(sum) WHERE filter.
type query struct{ filter, sum *expr }

// An expr is a column (IDENT), a constant (INT), or an operator and its operands. Numbers are int32s.
type expr struct {
	op    token.Token
	value int32 // the constant, or the number of the column
	x, y  *expr
}

// A kind is the type of an expression.
type kind string

const (
	number    kind = "number"
	condition kind = "condition"
)

var operators = map[token.Token]struct{ takes, gives kind }{
	token.ADD: {number, number}, token.SUB: {number, number}, token.MUL: {number, number},
	token.EQL: {number, condition}, token.NEQ: {number, condition},
	token.LSS: {number, condition}, token.LEQ: {number, condition},
	token.GTR: {number, condition}, token.GEQ: {number, condition},
	token.LAND: {condition, condition}, token.LOR: {condition, condition},
}

func parse(filter, sum string) (q query, err error) {
	if q.filter, err = parseExpr(filter, condition); err == nil {
		q.sum, err = parseExpr(sum, number)
	}
	return q, err
}

func parseExpr(text string, want kind) (*expr, error) {
	syntax, err := parser.ParseExpr(text)
	if err != nil {
		return nil, fmt.Errorf("in %q: %w", text, err)
	}
	return convert(syntax, want)
}

func convert(syntax ast.Expr, want kind) (*expr, error) {
	switch s := ast.Unparen(syntax).(type) {
	case *ast.Ident:
		column := slices.Index(columnNames, s.Name)
		if column < 0 {
			return nil, fmt.Errorf("there is no column %s; choose from %s", s.Name, strings.Join(columnNames, ", "))
		}
		if want == number {
			return &expr{op: token.IDENT, value: int32(column)}, nil
		}
	case *ast.BasicLit:
		c, err := strconv.ParseInt(s.Value, 0, 32)
		if err != nil {
			return nil, fmt.Errorf("%s is not an int32", s.Value)
		}
		if want == number {
			return &expr{op: token.INT, value: int32(c)}, nil
		}
	case *ast.UnaryExpr:
		if s.Op == token.SUB && want == number {
			y, err := convert(s.X, number)
			return &expr{op: token.SUB, x: &expr{op: token.INT}, y: y}, err
		}
		if s.Op == token.NOT && want == condition {
			x, err := convert(s.X, condition)
			return &expr{op: token.NOT, x: x}, err
		}
	case *ast.BinaryExpr:
		if op := operators[s.Op]; op.gives == want {
			x, err := convert(s.X, op.takes)
			if err != nil {
				return nil, err
			}
			y, err := convert(s.Y, op.takes)
			return &expr{op: s.Op, x: x, y: y}, err
		}
	}
	return nil, fmt.Errorf("%s is not a %s; use columns, integers, + - *, comparisons, !, && and ||", types.ExprString(syntax), want)
}
