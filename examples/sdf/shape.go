package main

import (
	"fmt"
	"strconv"
	"strings"
)

// A shape is a list of steps, of which the last gives the distance.
type shape []step

// A step is one line of a file: NAME OP ARG...
type step struct {
	op       string
	args     []int // earlier steps
	constant float32
}

// arity returns how many arguments op takes.
func arity(op string) (n int, ok bool) {
	switch {
	case op == "var-x" || op == "var-y" || op == "var-z":
		return 0, true
	case op == "const" || unary[op] != nil:
		return 1, true
	}
	return 2, binary[op] != nil
}

func parse(file, text string) (shape, error) {
	var s shape
	names := map[string]int{}
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		st, err := parseStep(words[1:], names)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
		}
		names[words[0]], s = len(s), append(s, st)
	}
	if len(s) == 0 {
		return nil, fmt.Errorf("%s has no operations", file)
	}
	return s, nil
}

func parseStep(words []string, names map[string]int) (step, error) {
	if len(words) == 0 {
		return step{}, fmt.Errorf("want NAME OP ARG..., and there is only a name")
	}
	st, args := step{op: words[0]}, words[1:]
	switch n, ok := arity(st.op); {
	case !ok:
		return st, fmt.Errorf("there is no operation %q", st.op)
	case len(args) != n:
		return st, fmt.Errorf("%s takes %d arguments, not %d", st.op, n, len(args))
	case st.op == "const":
		c, err := strconv.ParseFloat(args[0], 32)
		if st.constant = float32(c); err != nil {
			return st, fmt.Errorf("%q is not a float32", args[0])
		}
		return st, nil
	}
	for _, name := range args {
		arg, ok := names[name]
		if !ok {
			return st, fmt.Errorf("no earlier line defines %s", name)
		}
		st.args = append(st.args, arg)
	}
	return st, nil
}
