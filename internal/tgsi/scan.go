package tgsi

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/weftsimd/weft/internal/gpu"
)

// A scanner splits text into tokens: words, which are runs of letters, digits and underscores, and
// single other characters. Line ends are only white space, as they are to Mesa.
type scanner struct {
	text string // not a copy, so nothing that outlives the reading may be cut from it

	token      string // in upper case; empty at the end
	pos, after place  // where it starts, and where the one before it ended
	start, end int    // in text
	lineStart  int
}

func newScanner(source []byte) scanner {
	s := scanner{pos: place{1, 1}}
	if len(source) > gpu.MaxSource {
		refuse(s.pos, "the shader has %d bytes, and the limit is %d", len(source), gpu.MaxSource)
	}
	text := gpu.UTF8(source)
	s.text = unsafe.String(unsafe.SliceData(text), len(text))
	s.next()
	return s
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// A class says what a byte may be part of.
type class uint8

const (
	word class = 1 << iota
	lowerCase
	unusual // it may start a comment, or white space of some other kind
)

var classes = func() (classes [256]class) {
	for i := range classes {
		switch c := byte(i); {
		case 'a' <= c && c <= 'z':
			classes[c] = word | lowerCase
		case isDigit(c) || 'A' <= c && c <= 'Z' || c == '_':
			classes[c] = word
		case c <= '#' || c >= utf8.RuneSelf || c == ';' || c == '/':
			classes[c] = unusual
		}
	}
	return classes
}()

func inWord(c byte) bool { return classes[c]&word != 0 }

// next moves on to the next token, and returns the one that it leaves.
func (s *scanner) next() string {
	left, text, start := s.token, s.text, s.end
	s.after = place{s.pos.line, int32(start - s.lineStart + 1)}
	for ; start < len(text) && text[start] <= ' '; start++ {
		if text[start] == '\n' {
			s.pos.line, s.lineStart = s.pos.line+1, start+1
		} else if text[start] != ' ' {
			break
		}
	}
	if start < len(text) && classes[text[start]] == unusual {
		s.end = start
		s.skipSpace()
		start = s.end
	}
	end, seen := start, class(0)
	for ; end < len(text) && inWord(text[end]); end++ {
		seen |= classes[text[end]]
	}
	switch {
	case end > start || end == len(text):
	case text[end] < utf8.RuneSelf:
		end++
	default:
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	s.start, s.end, s.token, s.pos.col = start, end, text[start:end], int32(start-s.lineStart+1)
	if seen&lowerCase != 0 {
		s.token = strings.ToUpper(s.token)
	}
	return left
}

// subscripted reads at once what follows the name of nearly every register: [N] or [N].LETTERS, with nothing
// in between. That name must be the token. If anything else follows it, nothing is read.
func (s *scanner) subscripted() (n int32, letters string, ok bool) {
	const mostDigits = 9
	rest, end := s.text[s.end:], 1
	for ; end < min(len(rest), 1+mostDigits) && isDigit(rest[end]); end++ {
		n = 10*n + int32(rest[end]-'0')
	}
	if end == 1 || end+1 >= len(rest) || rest[0] != '[' || rest[end] != ']' {
		return 0, "", false
	}
	if end++; rest[end] == '.' {
		first := end + 1
		for end = first; end < len(rest) && isChannel(rest[end]); {
			end++
		}
		if letters = rest[first:end]; letters == "" || len(letters) > channels || end < len(rest) && inWord(rest[end]) {
			return 0, "", false
		}
	} else if rest[end] != ',' {
		return 0, "", false
	}
	s.end += end
	s.next()
	return n, letters, true
}

func isChannel(c byte) bool { return (c|('a'-'A'))-'w' < channels }

// skipSpace also skips comments, which run from #, ; or // to the end of the line.
func (s *scanner) skipSpace() {
	for comment := false; s.end < len(s.text); {
		rest := s.text[s.end:]
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == ' ':
		case r == '\n' || r == '\r' && !strings.HasPrefix(rest, "\r\n"):
			comment, s.lineStart = false, s.end+1
			s.pos.line++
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
	case s.pos.line > s.after.line:
		refuse(s.after, "expected %s, but the line ends", wanted)
	}
	refuse(s.pos, "expected %s, but found %.40q", wanted, s.text[s.start:s.end])
}

func (s *scanner) word(wanted string) (place, string) {
	pos := s.pos
	if s.token == "" || !inWord(s.token[0]) {
		s.unexpected(wanted)
	}
	return pos, s.next()
}

func (s *scanner) atNumber() bool { return s.token != "" && isDigit(s.token[0]) }

// number reads a whole number that is not negative.
func (s *scanner) number() int {
	n, err := strconv.Atoi(s.token)
	if err != nil || n > math.MaxInt32 {
		s.unexpected("a number below 2^31")
	}
	s.next()
	return n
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
