package tgsi

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gpu"
)

// A scanner splits text into tokens: words, which are runs of letters, digits and underscores, and
// single other characters. Line ends are only white space, as they are to Mesa.
type scanner struct {
	text, upper string // the second with its ASCII letters in upper case

	token      string   // in upper case; empty at the end
	pos, after diag.Pos // where it starts, and where the one before it ended
	start, end int      // in text
	lineStart  int
}

func newScanner(name string, source []byte) scanner {
	s := scanner{pos: diag.Pos{File: name, Line: 1, Col: 1}}
	if len(source) > gpu.MaxSource {
		refuse(s.pos, "the shader has %d bytes, and the limit is %d", len(source), gpu.MaxSource)
	}
	s.text = gpu.Text(source)
	upper := []byte(s.text)
	for i, c := range upper {
		if 'a' <= c && c <= 'z' {
			upper[i] -= 'a' - 'A'
		}
	}
	s.upper = string(upper)
	s.next()
	return s
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func inWord(c byte) bool {
	return isDigit(c) || 'A' <= c && c <= 'Z' || c == '_'
}

// next moves on to the next token, and returns the one that it leaves.
func (s *scanner) next() string {
	left := s.token
	s.after = s.pos
	s.after.Col += s.end - s.start
	s.skipSpace()
	s.start, s.pos.Col = s.end, s.end-s.lineStart+1
	for s.end < len(s.text) && inWord(s.upper[s.end]) {
		s.end++
	}
	if s.end == s.start {
		_, size := utf8.DecodeRuneInString(s.text[s.end:])
		s.end += size
	}
	s.token = s.upper[s.start:s.end]
	return left
}

// skipSpace also skips comments, which run from #, ; or // to the end of the line.
func (s *scanner) skipSpace() {
	for comment := false; s.end < len(s.text); {
		rest := s.text[s.end:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case !comment && ';' < r && r < utf8.RuneSelf:
			return
		case r == '\n' || r == '\r' && !strings.HasPrefix(rest, "\r\n"):
			comment, s.lineStart = false, s.end+1
			s.pos.Line++
		case r == '#' || r == ';' || strings.HasPrefix(rest, "//"):
			comment = true
		case !comment && !unicode.IsSpace(r):
			return
		}
		s.end += size
	}
}

func (s *scanner) accept(token string) bool {
	if s.token != token {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.unexpected(strconv.Quote(token))
	}
}

// unexpected refuses the token. What is missing at the end of a line is reported there.
func (s *scanner) unexpected(wanted string) {
	switch {
	case s.token == "":
		refuse(s.after, "expected %s, but the shader ends", wanted)
	case s.pos.Line > s.after.Line:
		refuse(s.after, "expected %s, but the line ends", wanted)
	}
	refuse(s.pos, "expected %s, but found %.40q", wanted, s.text[s.start:s.end])
}

func (s *scanner) word(wanted string) (diag.Pos, string) {
	pos := s.pos
	if s.token == "" || !inWord(s.token[0]) {
		s.unexpected(wanted)
	}
	return pos, s.next()
}

func (s *scanner) atNumber() bool { return s.token != "" && isDigit(s.token[0]) }

// number reads a whole number that is not negative.
func (s *scanner) number() int {
	n, err := strconv.ParseInt(s.token, 10, 32)
	if err != nil {
		s.unexpected("a number below 2^31")
	}
	s.next()
	return int(n)
}

// literal reads a number of any kind, which may be several tokens with no space between them.
func (s *scanner) literal() (text string) {
	for s.token != "" && (inWord(s.token[0]) || strings.Contains("+-.", s.token)) && (text == "" || s.pos == s.after) && len(text) < 1<<10 {
		text += s.next()
	}
	if text == "" {
		s.unexpected("a number")
	}
	return text
}
