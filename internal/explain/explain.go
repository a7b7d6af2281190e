// Package explain tells a kernel's author what the compiler made of it, as text or as a web page.
//
// It decides nothing itself. It compiles each loop as weft gen does, listens to the passes, and puts
// what they report beside the source, in words that assume no knowledge of SIMD.
package explain

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gofront"
)

// An Explanation covers some kernels on one target.
type Explanation struct {
	Target  string
	Kernels []*Kernel
	Others  diag.Refusals // those that belong to no kernel
}

// A Kernel is all that there is to say about one kernel.
type Kernel struct {
	Name     string
	Listings []*Listing // its own function, then the helpers that were inlined
	Loops    []*Loop
	Hints    []Hint
	Refusals diag.Refusals
	Routines []*Routine

	pkg  *gofront.Package
	tier *backend.Tier
}

// A Listing is the source of one function.
type Listing struct {
	Start diag.Pos
	Lines []*Line
}

// A Line is a line of source, and what is known about it.
type Line struct {
	Pos   diag.Pos // of its start
	Text  string
	Notes []*Note
}

// A Note says that a term applies to a line, or to some variables or slices on it.
type Note struct {
	Term     *Term
	Subjects []string
}

func (n *Note) String() string {
	if len(n.Subjects) == 0 {
		return n.Term.Name
	}
	return n.Term.Name + ": " + strings.Join(n.Subjects, ", ")
}

// A Loop is the summary of a marked loop.
type Loop struct {
	Pos   diag.Pos
	Facts []Fact
}

// A Fact is one row of a summary.
type Fact struct{ Topic, Text string }

// A Hint says why something is slow, and what might help.
type Hint struct {
	Lines []diag.Pos
	Text  string
}

// Packages explains the kernels of pkgs, or if only is not empty, those that have that name: their
// own, or that of the Go function.
func Packages(pkgs []*gofront.Package, tier *backend.Tier, only string) (*Explanation, error) {
	e := &Explanation{Target: tier.Name}
	var names []string
	for _, p := range pkgs {
		others := slices.Clone(p.Refusals)
		for _, source := range p.Kernels {
			k := &Kernel{Name: source.Name, pkg: p, tier: tier}
			k.line(p.Position(source.Decl.Pos()))
			others = slices.DeleteFunc(others, func(r diag.Refusal) bool {
				start, _ := p.Function(r.Pos)
				if start == k.Listings[0].Start {
					k.refuse(r)
				}
				return start == k.Listings[0].Start
			})
			if names = append(names, k.Name); only == "" || only == k.Name || only == source.Decl.Name.Name {
				k.explain(source)
				e.Kernels = append(e.Kernels, k)
			}
		}
		e.Others = append(e.Others, others...)
	}
	e.Others = e.Others.Sorted()
	switch {
	case len(e.Kernels) > 0:
		return e, nil
	case len(names) > 0:
		return nil, fmt.Errorf("there is no kernel %s; there are: %s", only, strings.Join(names, ", "))
	case len(e.Others) > 0:
		return nil, e.Others
	}
	return nil, errors.New("no kernels: no function is marked //weft:kernel")
}

// Refusals returns all that was refused.
func (e *Explanation) Refusals() diag.Refusals {
	all := slices.Clone(e.Others)
	for _, k := range e.Kernels {
		all = append(all, k.Refusals...)
	}
	return all.Sorted()
}

func (k *Kernel) explain(source *gofront.Kernel) {
	for _, u := range source.Units {
		err := k.unit(source, u)
		if refusals, ok := errors.AsType[diag.Refusals](err); ok {
			k.refuse(refusals...)
		} else if err != nil {
			k.refuse(gofront.InternalError(k.pkg.Position(u.Loop.Pos()), err.Error()))
		}
	}
	for _, note := range k.pkg.Notes {
		if start, _ := k.pkg.Function(note.Pos); start == k.Listings[0].Start && note.What == gofront.StaysInOrder {
			k.hint(note.Pos, fmt.Sprintf(inOrderHint, note.Why))
		}
	}
	k.Refusals = k.Refusals.Sorted()
	slices.SortFunc(k.Listings[1:], func(x, y *Listing) int { return x.Start.Compare(y.Start) })
	slices.SortStableFunc(k.Loops, func(x, y *Loop) int { return x.Pos.Compare(y.Pos) })
	for _, h := range k.Hints {
		slices.SortFunc(h.Lines, diag.Pos.Compare)
	}
	slices.SortStableFunc(k.Hints, func(x, y Hint) int { return x.Lines[0].Compare(y.Lines[0]) })
	for _, listing := range k.Listings {
		for _, line := range listing.Lines {
			slices.SortStableFunc(line.Notes, func(x, y *Note) int { return cmp.Compare(x.Term.rank, y.Term.rank) })
		}
	}
}

// line returns the line at a place, and lists its function if that is new. It is nil outside functions.
func (k *Kernel) line(at diag.Pos) *Line {
	for _, l := range k.Listings {
		if n := at.Line - l.Start.Line; l.Start.File == at.File && 0 <= n && n < len(l.Lines) {
			return l.Lines[n]
		}
	}
	if k.pkg == nil { // a shader has one listing
		return nil
	}
	start, texts := k.pkg.Function(at)
	if texts == nil {
		return nil
	}
	l := &Listing{Start: start}
	for n, text := range texts {
		l.Lines = append(l.Lines, &Line{Pos: diag.Pos{File: at.File, Line: start.Line + n}, Text: printable(text)})
	}
	k.Listings = append(k.Listings, l)
	return k.line(at)
}

func (k *Kernel) note(at diag.Pos, term *Term, subjects ...string) {
	line := k.line(at)
	if line == nil {
		return
	}
	i := slices.IndexFunc(line.Notes, func(n *Note) bool { return n.Term == term })
	if i < 0 {
		i, line.Notes = len(line.Notes), append(line.Notes, &Note{Term: term})
	}
	for _, s := range subjects {
		if n := line.Notes[i]; s != "" && !slices.Contains(n.Subjects, s) {
			n.Subjects = append(n.Subjects, s)
		}
	}
}

// hint gives a piece of advice once, for all the lines that it applies to.
func (k *Kernel) hint(at diag.Pos, text string) {
	i := slices.IndexFunc(k.Hints, func(h Hint) bool { return h.Text == text })
	if i < 0 {
		i, k.Hints = len(k.Hints), append(k.Hints, Hint{Text: text})
	}
	if at.Col = 0; !slices.Contains(k.Hints[i].Lines, at) {
		k.Hints[i].Lines = append(k.Hints[i].Lines, at)
	}
}

func (k *Kernel) refuse(refusals ...diag.Refusal) {
	for _, r := range refusals {
		k.note(r.Pos, refused)
		k.Refusals = append(k.Refusals, r)
	}
}
