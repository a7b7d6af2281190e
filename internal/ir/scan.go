package ir

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// token matches a comment, a string, a number, a word or any other character.
// It takes as long to compile as a small shader, and most programs parse no IR.
var token = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`;.*|"(?:[^"\\]|\\.)*"|-?(?:0x[0-9a-fA-F]+|\d[\d.]*(?:e[-+]?\d+)?|inf\b)|[\pL_][\pL\pN_.]*|\S`)
})

// A scanner hands out the tokens of a text line by line. After the first error, it has no more.
type scanner struct {
	lines  []string
	line   int // counting from 1
	tokens []string
	err    error
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, args...))
	}
	s.tokens = nil
}

// nextLine moves to the next line that has tokens, and reports whether there is one.
func (s *scanner) nextLine() bool {
	if len(s.tokens) > 0 {
		s.fail("unexpected %s", s.tokens[0])
	}
	for s.err == nil && len(s.tokens) == 0 && s.line < len(s.lines) {
		s.tokens = slices.DeleteFunc(token().FindAllString(s.lines[s.line], -1), func(t string) bool { return t[0] == ';' })
		s.line++
	}
	return len(s.tokens) > 0
}

func (s *scanner) peek(ahead int) string {
	if ahead < len(s.tokens) {
		return s.tokens[ahead]
	}
	return ""
}

func (s *scanner) take() string {
	t := s.peek(0)
	if t == "" {
		s.fail("the line ends too soon")
	} else {
		s.tokens = s.tokens[1:]
	}
	return t
}

func (s *scanner) accept(t string) bool { return s.peek(0) == t && s.take() == t }

func (s *scanner) expect(t string) {
	if !s.accept(t) {
		s.fail("expected %s, found %q", t, s.peek(0))
	}
}

// list calls item until the token end, which it takes; an empty end is the end of the line.
func (s *scanner) list(end string, item func()) {
	for s.err == nil && s.peek(0) != end {
		item()
		s.accept(",")
	}
	if end != "" {
		s.expect(end)
	}
}

func (s *scanner) name() string {
	t := s.take()
	if !isName(t) {
		s.fail("expected a name, found %q", t)
	}
	return t
}

func (s *scanner) integer() int64 { return int64(s.lane(I64, s.take())) }

func (s *scanner) lane(e Elem, text string) Bits {
	x, err := e.Parse(text)
	if err != nil {
		s.fail("%v", err)
	}
	return x
}

func (s *scanner) typ() Type {
	text := s.take()
	t, ok := parseType(text)
	if !ok {
		s.fail("%q is not a type", text)
	}
	return t
}

func (s *scanner) flag(name string) Flags {
	i := slices.Index(flagNames[:], name)
	if i < 0 {
		s.fail("%q is not a flag", name)
		return 0
	}
	return 1 << i
}

var reserved = []string{"true", "false", "nan", "inf", "if", "safe"}

func isName(t string) bool {
	first, _ := utf8.DecodeRuneInString(t)
	_, isType := parseType(t)
	return (unicode.IsLetter(first) || first == '_') && !isType && !slices.Contains(reserved, t)
}

func parseType(text string) (Type, bool) {
	name, count, isVector := strings.Cut(text, "x")
	lanes, err := strconv.ParseUint(choose(isVector, count, "1"), 10, 16)
	for e := Bool; e <= Ptr; e++ {
		if e.String() == name && err == nil && bits.OnesCount64(lanes) == 1 && lanes <= MaxLanes && (e != Ptr || !isVector) {
			return e.Vector(int(lanes)), true
		}
	}
	return Type{}, false
}

// Parse reads one lane. An integer may be signed or unsigned, and a float in hexadecimal is its bits.
func (e Elem) Parse(text string) (Bits, error) {
	switch {
	case e == Bool:
		if text == "true" || text == "false" {
			return truth(text == "true"), nil
		}
	case e.IsFloat() && !strings.HasPrefix(text, "0x"):
		if x, err := strconv.ParseFloat(text, e.Bits()); err == nil {
			return e.FromFloat(x), nil
		}
	case strings.HasPrefix(text, "-"):
		if x, err := strconv.ParseInt(text, 0, e.Bits()); err == nil {
			return Bits(x) & e.Ones(), nil
		}
	default:
		if x, err := strconv.ParseUint(text, 0, e.Bits()); err == nil {
			return x, nil
		}
	}
	return 0, fmt.Errorf("%q is not a value of type %v", text, e)
}
