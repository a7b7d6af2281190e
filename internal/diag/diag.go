// Package diag describes places in a user's source and what is wrong there.
package diag

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A Pos is a place in a source file. Line and Col count from 1; the zero Pos is nowhere.
type Pos struct {
	File      string
	Line, Col int
}

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col) }

// Compare orders positions by file, line and column.
func (p Pos) Compare(q Pos) int {
	return cmp.Or(cmp.Compare(p.File, q.File), cmp.Compare(p.Line, q.Line), cmp.Compare(p.Col, q.Col))
}

// A Refusal says, in the user's terms, what cannot be compiled, why, and what to do about it.
type Refusal struct {
	Pos            Pos
	What, Why, Fix string
	Remedy         Remedy // if there is one, Fix has a %s where it goes
}

// A Remedy is something that the user can ask of the vectoriser, and that each front end spells in its own way.
type Remedy uint8

// The remedies.
const (
	AllowFast Remedy = iota + 1
	PromiseIndependent
	LeaveLanes
	numRemedies
)

// Words say how to apply each Remedy.
type Words [numRemedies]string

var directiveWords = Words{
	AllowFast:          `add "fast" to the //weft:kernel line`,
	PromiseIndependent: `say so with "//weft:lanes independent"`,
	LeaveLanes:         "move it to a loop of its own that is not marked //weft:lanes",
}

// In returns r with its remedy spelled out.
func (r Refusal) In(words *Words) Refusal {
	if r.Remedy != 0 {
		r.Fix, r.Remedy = fmt.Sprintf(r.Fix, words[r.Remedy]), 0
	}
	return r
}

// Error speaks to the author of a Go kernel, unless In has chosen other words.
func (r Refusal) Error() string {
	r = r.In(&directiveWords)
	text := r.What
	if r.Pos != (Pos{}) {
		text = r.Pos.String() + ": " + text
	}
	if r.Why != "" {
		text += ": " + r.Why
	}
	if r.Fix != "" {
		text += "; " + r.Fix
	}
	return text
}

// Refusals is every refusal of one run, so that the user can mend them together.
type Refusals []Refusal

func (rs Refusals) Error() string {
	lines := make([]string, len(rs))
	for i, r := range rs {
		lines[i] = r.Error()
	}
	return strings.Join(lines, "\n")
}

// Sorted returns the refusals in source order and without repeats.
func (rs Refusals) Sorted() Refusals {
	return slices.Compact(slices.SortedStableFunc(slices.Values(rs), func(a, b Refusal) int {
		return cmp.Or(a.Pos.Compare(b.Pos), cmp.Compare(a.What, b.What))
	}))
}

// Err returns the refusals sorted, or nil if there are none.
func (rs Refusals) Err() error {
	if len(rs) == 0 {
		return nil
	}
	return rs.Sorted()
}
