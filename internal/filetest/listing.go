package filetest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
)

// A listing is the lines that patterns look at.
type listing []line

type line struct {
	text   string
	counts bool // as an instruction
}

func irListing(f *ir.Func) (l listing) {
	free := []ir.Op{ir.Invalid, ir.Load, ir.Store, ir.Bitcast, ir.Splat, ir.Return}
	for text := range f.Lines() {
		l = append(l, line{text.Text, !slices.Contains(free, f.Op(text.Value))})
	}
	return l[1:] // the function's name is no evidence
}

// instructions returns the labels and instructions of the first function in assembly.
func instructions(assembly string) (l listing) {
	_, body, _ := strings.Cut(assembly, "NO_LOCAL_POINTERS\n")
	for _, text := range strings.Split(body, "\n") {
		isLabel := strings.HasSuffix(text, ":")
		if text != "" && !isLabel && text[0] != '\t' {
			break
		}
		if text != "" && !strings.HasPrefix(text, "\tPCALIGN") {
			l = append(l, line{text, !isLabel})
		}
	}
	return l
}

var (
	coldLabel = regexp.MustCompile(`^(cold|yield)\d+:`)
	jump      = regexp.MustCompile(`^\t(?:J\w+|B\w{0,2}) (\w+)$`)
	vectorReg = regexp.MustCompile(`\b[YZ]\d+\b|^\tVP|\b[Vv]\d+\.`)
)

// hottestLoop returns the innermost loop that has the most vector instructions, or the first of them.
// A loop runs from a label to the last jump back to it that is not in cold code.
func (l listing) hottestLoop() (hottest listing, ok bool) {
	if cold := slices.IndexFunc(l, func(x line) bool { return coldLabel.MatchString(x.text) }); cold >= 0 {
		l = l[:cold]
	}
	ends := make([]int, len(l)) // by the line of the label
	for i, x := range l {
		if m := jump.FindStringSubmatch(x.text); m != nil {
			if head := slices.Index(l[:i], line{text: m[1] + ":"}); head >= 0 {
				ends[head] = i + 1
			}
		}
	}
	most := -1
	for head, end := range ends {
		if end == 0 || slices.ContainsFunc(ends[head+1:end], func(inner int) bool { return inner != 0 && inner <= end }) {
			continue
		}
		if n := l[head:end].count(func(x line) bool { return vectorReg.MatchString(x.text) }); n > most {
			hottest, most = l[head:end], n
		}
	}
	return hottest, most >= 0
}

func (l listing) count(is func(line) bool) (n int) {
	for _, x := range l {
		if is(x) {
			n++
		}
	}
	return n
}

func (l listing) String() string {
	var text strings.Builder
	for _, x := range l {
		text.WriteString(x.text + "\n")
	}
	return text.String()
}

var pattern = regexp.MustCompile(`^(?:<=(\d+)|(!?)(?:"([^"]+)"|([\w.]+))(?:\*(\d+))?)(?:\s+|$)`)

// match checks each of the patterns.
func (l listing) match(patterns string) error {
	text := l.String()
	var problems []string
	for rest := patterns; rest != ""; {
		m := pattern.FindStringSubmatch(rest)
		if m == nil {
			return fmt.Errorf("%q is not a pattern", rest)
		}
		rest = rest[len(m[0]):]
		limit, negated, quoted, word, times := m[1], m[2] != "", m[3], m[4], m[5]
		var found int
		switch {
		case limit != "":
			found = l.count(func(x line) bool { return x.counts })
		case quoted != "":
			found = strings.Count(text, quoted)
		default:
			found = len(regexp.MustCompile(`\b`+regexp.QuoteMeta(word)+`\b`).FindAllString(text, -1))
		}
		holds := found > 0
		if n, err := strconv.Atoi(limit + times); err == nil {
			holds = found == n || limit != "" && found < n
		}
		if holds == negated {
			problems = append(problems, fmt.Sprintf("want %s, found %d", strings.TrimSpace(m[0]), found))
		}
	}
	if problems != nil {
		return errors.New(strings.Join(problems, "; ") + " in\n" + text)
	}
	return nil
}
