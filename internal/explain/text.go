package explain

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/weftsimd/weft/internal/diag"
)

const (
	pageWidth   = 100
	sourceWidth = 58 // the most that the source and its line numbers take beside notes
	indent      = "    "
)

// printable expands tabs, and replaces whatever could steer a terminal or reorder what it shows.
func printable(text string) string {
	return strings.Map(func(r rune) rune { return choose(unicode.IsGraphic(r), r, unicode.ReplacementChar) },
		strings.ReplaceAll(strings.TrimRightFunc(text, unicode.IsSpace), "\t", indent))
}

func width(text string) int { return utf8.RuneCountInString(text) }

// wrap fills lines of the given width with items. One that is too long for a line is broken at its spaces.
func wrap(items []string, separator string, room int) (lines []string) {
	for _, item := range items {
		last := len(lines) - 1
		switch {
		case last >= 0 && width(lines[last]+separator+item) <= room:
			lines[last] += separator + item
		case width(item) > room && strings.Contains(item, " "):
			lines = append(lines, wrap(strings.Fields(item), " ", room)...)
		default:
			lines = append(lines, item)
		}
	}
	return lines
}

type page struct{ strings.Builder }

func (p *page) printf(format string, args ...any) {
	p.WriteString(strings.TrimRight(fmt.Sprintf(format, args...), " ") + "\n")
}

// paragraph prints text after a label, which stands out to its left.
func (p *page) paragraph(label, text string) {
	for _, line := range wrap(strings.Fields(printable(text)), " ", pageWidth-width(label)) {
		p.printf("%s%s", label, line)
		label = strings.Repeat(" ", width(label))
	}
}

// Text returns the explanation for a terminal.
func (e *Explanation) Text() string {
	var p page
	for _, k := range e.Kernels {
		p.kernel(k, e.Target)
	}
	if len(e.Others) > 0 {
		p.heading("Elsewhere")
		p.refusals(e.Others)
	}
	p.heading("What the words mean")
	p.paragraph("  ", primer)
	p.printf("")
	for _, t := range glossary(e.Kernels...) {
		p.paragraph(fmt.Sprintf("  %-22s", t.Name), t.Meaning)
	}
	return p.String()
}

func (p *page) heading(title string) {
	title = printable(title)
	p.printf("── %s %s\n", title, strings.Repeat("─", max(pageWidth-width(title)-4, 0)))
}

func (p *page) kernel(k *Kernel, target string) {
	start := k.Listings[0].Start
	p.heading(fmt.Sprintf("%s for %s, from %s:%d", k.Name, target, start.File, start.Line))
	digits, column := 0, 0
	for _, listing := range k.Listings {
		digits = max(digits, len(strconv.Itoa(listing.Start.Line+len(listing.Lines)-1)))
	}
	numbered := func(line *Line) string { return fmt.Sprintf("  %*d  %s", digits, line.Pos.Line, line.Text) }
	for _, listing := range k.Listings {
		for _, line := range listing.Lines {
			if w := width(numbered(line)); w <= sourceWidth {
				column = max(column, w)
			} else if len(line.Notes) > 0 {
				column = sourceWidth
			}
		}
	}
	for i, listing := range k.Listings {
		if i > 0 {
			p.printf("  Inlined from %s:%d\n", printable(listing.Start.File), listing.Start.Line)
		}
		for _, line := range listing.Lines {
			p.line(numbered(line), line.Notes, column)
		}
		p.printf("")
	}
	for _, l := range k.Loops {
		p.printf("  The loop at %s", k.Where(l.Pos))
		for _, fact := range l.Facts {
			p.paragraph(fmt.Sprintf("    %-17s", fact.Topic), fact.Text)
		}
		p.printf("")
	}
	for _, h := range k.Hints {
		p.paragraph("  ", "Hint for "+k.Where(h.Lines...))
		p.paragraph(indent, h.Text)
		p.printf("")
	}
	p.refusals(k.Refusals)
}

func (p *page) refusals(refusals diag.Refusals) {
	for _, r := range refusals {
		p.printf("  Refused at %s", printable(r.Pos.String()))
		p.paragraph(indent, reason(r))
		p.printf("")
	}
}

// reason returns a refusal without its place.
func reason(r diag.Refusal) string {
	r.Pos = diag.Pos{}
	return r.Error()
}

// line prints source with its notes beside it, or below if it is too long for that.
func (p *page) line(source string, notes []*Note, column int) {
	if width(source) > column {
		if width(source) > pageWidth {
			source = string([]rune(source)[:pageWidth-1]) + "…"
		}
		if p.printf("%s", source); len(notes) == 0 {
			return
		}
		source = ""
	}
	const rule = " │ "
	texts := make([]string, len(notes))
	for i, n := range notes {
		texts[i] = printable(n.String())
	}
	rows := wrap(texts, " · ", pageWidth-column-width(rule))
	if len(rows) == 0 {
		rows = []string{""}
	}
	for _, row := range rows {
		p.printf("%-*s%s%s", column, source, rule, row)
		source = ""
	}
}

// Where names some lines, with their file where that is not the kernel's.
func (k *Kernel) Where(lines ...diag.Pos) string {
	names := make([]string, len(lines))
	for i, at := range lines {
		if names[i] = strconv.Itoa(at.Line); at.File != k.Listings[0].Start.File {
			names[i] += " of " + printable(filepath.Base(at.File))
		}
	}
	return choose(len(lines) == 1, "line ", "lines ") + strings.Join(names, ", ")
}
