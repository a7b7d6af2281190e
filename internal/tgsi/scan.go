package tgsi

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftsimd/weft/internal/gpu"
)

// A scanner splits text into tokens: words, which are runs of letters, digits and underscores, and
// single other characters. Line ends are only white space, as they are to Mesa.
type scanner struct {
	text  []byte
	upper string // the same, with its ASCII letters in upper case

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
	s.text = gpu.UTF8(source)
	var upper strings.Builder
	var room [256]byte
	upper.Grow(len(s.text))
	for part := range slices.Chunk(s.text, len(room)) {
		for i, c := range part {
			room[uint8(i)] = capitals[c]
		}
		upper.Write(room[:len(part)])
	}
	s.upper = upper.String()
	s.next()
	return s
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// capitals gives each byte in upper case, and wordBytes marks those of those that words are made of.
var capitals, wordBytes = func() (capitals [256]byte, wordBytes [256]bool) {
	for i := range capitals {
		c := byte(i)
		if capitals[c] = c; 'a' <= c && c <= 'z' {
			capitals[c] -= 'a' - 'A'
		}
		wordBytes[c] = isDigit(c) || 'A' <= c && c <= 'Z' || c == '_'
	}
	return capitals, wordBytes
}()

func inWord(c byte) bool { return wordBytes[c] }

// next moves on to the next token, and returns the one that it leaves.
func (s *scanner) next() string {
	left, text, start := s.token, s.upper, s.end
	s.after = place{s.pos.line, int32(start - s.lineStart + 1)}
	for start < len(text) && text[start] == ' ' {
		start++
	}
	end := start
	for end < len(text) && inWord(text[end]) {
		end++
	}
	if end == start && end < len(text) {
		if c := text[end]; c > '#' && c < utf8.RuneSelf && c != ';' && c != '/' {
			end++
		} else {
			start, end = s.tokenAfterSpace()
		}
	}
	s.start, s.end, s.token, s.pos.col = start, end, text[start:end], int32(start-s.lineStart+1)
	return left
}

// tokenAfterSpace finds the next token, whatever comes before it.
func (s *scanner) tokenAfterSpace() (start, end int) {
	s.skipSpace()
	for end = s.end; end < len(s.upper) && inWord(s.upper[end]); {
		end++
	}
	if end == s.end {
		_, size := utf8.DecodeRuneInString(s.upper[end:])
		end += size
	}
	return s.end, end
}

// bracketed reads the three tokens of [N] at once, if they are there with nothing between them.
func (s *scanner) bracketed() (n int, ok bool) {
	const mostDigits = 9
	text, end := s.upper, s.end
	for ; end < min(len(text), s.end+mostDigits) && isDigit(text[end]); end++ {
		n = 10*n + int(text[end]-'0')
	}
	if s.token != "[" || end == s.end || end == len(text) || text[end] != ']' {
		return 0, false
	}
	s.end = end + 1
	s.next()
	return n, true
}

// skipSpace also skips comments, which run from #, ; or // to the end of the line.
func (s *scanner) skipSpace() {
	for comment := false; s.end < len(s.upper); {
		rest := s.upper[s.end:]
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
