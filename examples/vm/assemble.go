package main

import (
	"fmt"
	"strconv"
	"strings"
)

// mnemonics gives each instruction's operands: a register D to set, values A and B, a Label, a Function.
var mnemonics = map[string]struct {
	op       opcode
	operands string
}{
	"set": {set, "DA"}, "add": {add, "DAB"}, "sub": {sub, "DAB"}, "mul": {mul, "DAB"}, "and": {and, "DAB"}, "shr": {shr, "DAB"},
	"jump": {jump, "L"}, "jeq": {jumpIfEqual, "LAB"}, "jlt": {jumpIfLess, "LAB"}, "call": {call, "DFAB"}, "ret": {ret, "A"},
}

// A symbol is a label of a function or, with global in place of that, a function.
type symbol struct {
	function int
	name     string
}

const global = -1

func assemble(file, text string) (program, error) {
	var p program
	symbols := map[symbol]int{}
	// The first pass only finds the symbols.
	for _, final := range []bool{false, true} {
		p = nil
		for i, line := range strings.Split(text, "\n") {
			line, _, _ = strings.Cut(line, "#")
			switch words, last := strings.Fields(line), len(p)-1; {
			case len(words) == 0:
			case len(words) == 2 && words[0] == "func":
				symbols[symbol{global, words[1]}], p = len(p), append(p, function{name: words[1]})
			case p == nil:
				return nil, fmt.Errorf("%s:%d: want func NAME", file, i+1)
			case len(words) == 1 && strings.HasSuffix(words[0], ":"):
				symbols[symbol{last, strings.TrimSuffix(words[0], ":")}] = len(p[last].code)
			default:
				in, err := parseInstruction(words, last, symbols)
				if err != nil && final {
					return nil, fmt.Errorf("%s:%d: %w", file, i+1, err)
				}
				p[last].code = append(p[last].code, in)
			}
		}
	}
	for i := range p {
		p[i].code = append(p[i].code, instruction{op: ret}) // running off the end returns 0
	}
	return p, nil
}

func parseInstruction(words []string, function int, symbols map[symbol]int) (in instruction, err error) {
	m, ok := mnemonics[words[0]]
	if !ok {
		return in, fmt.Errorf("there is no instruction %s", words[0])
	}
	if in.op = m.op; len(words)-1 != len(m.operands) {
		return in, fmt.Errorf("%s takes %d operands", words[0], len(m.operands))
	}
	for i, word := range words[1:] {
		x, ok := parseOperand(word)
		want := "register or number"
		switch m.operands[i] {
		case 'A':
			in.a = x
		case 'B':
			in.b = x
		case 'D':
			in.d, ok, want = int(x.n), x.isRegister, "register"
		case 'L':
			in.target, ok = symbols[symbol{function, word}]
			want = "label"
		case 'F':
			in.target, ok = symbols[symbol{global, word}]
			want = "function"
		}
		if !ok {
			return in, fmt.Errorf("%s is not a %s", word, want)
		}
	}
	return in, nil
}

func parseOperand(word string) (x operand, ok bool) {
	digits, isRegister := strings.CutPrefix(word, "r")
	n, err := strconv.ParseInt(digits, 0, 64)
	if err != nil || isRegister && uint64(n) >= registers {
		return operand{}, false
	}
	return operand{isRegister, n}, true
}
