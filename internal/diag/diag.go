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
}

func (r Refusal) Error() string {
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

// Err returns the refusals in source order and without repeats, or nil if there are none.
func (rs Refusals) Err() error {
	if len(rs) == 0 {
		return nil
	}
	sorted := slices.SortedStableFunc(slices.Values(rs), func(a, b Refusal) int {
		return cmp.Or(a.Pos.Compare(b.Pos), cmp.Compare(a.What, b.What))
	})
	return Refusals(slices.Compact(sorted))
}
