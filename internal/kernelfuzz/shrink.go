package kernelfuzz

import (
	"cmp"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"time"
)

// Shrinking edits a failing kernel, and keeps the edits after which it fails in
// the same way. One build costs far more than one kernel, so it tries many edits
// side by side, and then tries those that worked on top of one another.

const (
	editsPerBuild = 60
	shrinkTime    = 3 * time.Minute // after which the smallest kernel so far will do
)

// An edit replaces a node by another, or a statement by any number.
type edit struct {
	old *node
	new []*node
}

// A candidate is the failing kernel after some edits.
type candidate struct {
	*program
	edits []edit
}

// A checker returns the failures among programs.
type checker func(programs []*program) ([]Failure, error)

// shrink returns a failure like f whose kernel is as small as it can find.
func shrink(f Failure, check checker) (Failure, error) {
	s := shrinker{check: check, types: newTypeChecker(), smallest: f}
	for start := time.Now(); ; {
		before := s.smallest.program
		for batch := range slices.Chunk(s.candidates(before, singleEdits(before.kernel)), editsPerBuild) {
			if time.Since(start) > shrinkTime {
				return s.smallest, nil
			}
			worked, err := s.try(batch)
			if err == nil && len(worked) > 1 {
				_, err = s.try(s.stacked(before, worked))
			}
			if err != nil {
				return f, err
			}
			if len(worked) > 0 {
				break
			}
		}
		if s.smallest.program == before {
			return s.smallest, nil
		}
	}
}

type shrinker struct {
	check    checker
	types    *typeChecker
	smallest Failure
}

// try returns the candidates that still fail, and notes the smallest.
func (s *shrinker) try(batch []candidate) (worked []candidate, err error) {
	if s.smallest.Fault == Hung {
		batch = batch[:min(len(batch), 4)] // each that still hangs costs the whole wait
	}
	programs := make([]*program, len(batch))
	for i, c := range batch {
		programs[i] = c.kernel.print(i)
	}
	failures, err := s.check(programs)
	for _, f := range failures {
		if f.Fault == s.smallest.Fault {
			c := batch[f.program.number]
			worked = append(worked, c)
			if c.size() < s.smallest.program.size() {
				s.smallest = f
			}
		}
	}
	return worked, err
}

// size does not depend on the program's number.
func (p *program) size() int { return len(p.kernel.print(0).decls) }

// stacked returns candidates with the first two of the edits that worked, the first three, and so on.
func (s *shrinker) stacked(from *program, worked []candidate) []candidate {
	var lists [][]edit
	edits := worked[0].edits
	for _, c := range worked[1:] {
		if more := slices.Concat(edits, c.edits); s.valid(from.kernel.edited(more)) {
			edits, lists = more, append(lists, more)
		}
	}
	return s.candidates(from, lists)
}

// candidates returns the distinct valid programs that the lists of edits make smaller, the smallest first.
func (s *shrinker) candidates(from *program, lists [][]edit) (list []candidate) {
	seen, size := map[string]bool{}, from.size()
	for _, edits := range lists {
		p := from.kernel.edited(edits).print(0)
		if len(p.decls) < size && !seen[p.decls] && s.valid(p.kernel) {
			list = append(list, candidate{p, edits})
		}
		seen[p.decls] = true
	}
	slices.SortStableFunc(list, func(a, b candidate) int { return cmp.Compare(len(a.decls), len(b.decls)) })
	return list
}

// valid rejects what edits can break: scopes, constant expressions, and the lanes loop itself.
func (s *shrinker) valid(k *kernel) bool {
	for n := range k.body.all() {
		if n.lanes {
			return s.types.check(k.print(0).standalone()) == nil
		}
	}
	return false
}

// singleEdits lists every way to drop a statement, to unwrap a block, and to simplify an expression.
func singleEdits(k *kernel) (lists [][]edit) {
	add := func(old *node, new ...*node) { lists = append(lists, []edit{{old, new}}) }
	roots := []*node{k.body}
	for _, h := range k.helpers {
		roots = append(roots, h.decl)
	}
	for _, root := range roots {
		for n := range root.all() {
			if n.typ != nil {
				add(n, plainest(n.typ))
				for below := range n.all() {
					if below != n && below.typ != nil && (below.typ == n.typ || below.typ.is(integer) && n.typ.is(ordered)) {
						add(n, as(n.typ, below))
					}
				}
			}
			if !n.block {
				continue
			}
			for _, statement := range n.kids {
				add(statement)
				for _, kid := range statement.kids {
					if kid.block {
						add(statement, kid.kids...)
					}
				}
			}
		}
	}
	return lists
}

func plainest(t *typ) *node {
	switch {
	case t.is(boolean):
		return expr(t, "true")
	case t.is(aggregate):
		return expr(t, t.name+"{}")
	}
	return expr(t, t.name+"(1)")
}

// edited returns a copy of k. Of two edits to one node, the first counts.
func (k *kernel) edited(edits []edit) *kernel {
	var rewrite func(n *node) []*node
	rewrite = func(n *node) (list []*node) {
		if i := slices.IndexFunc(edits, func(e edit) bool { return e.old == n }); i >= 0 {
			for _, m := range edits[i].new {
				list = append(list, rewrite(m)...)
			}
			return list
		}
		m := *n
		m.kids = nil
		for _, kid := range n.kids {
			m.kids = append(m.kids, rewrite(kid)...)
		}
		return []*node{&m}
	}
	c := *k
	c.body, c.helpers = rewrite(k.body)[0], nil
	for _, h := range k.helpers {
		c.helpers = append(c.helpers, helper{h.name, rewrite(h.decl)[0]})
	}
	return &c
}

// A typeChecker checks files that stand alone, and loads their imports once.
type typeChecker struct{ config types.Config }

func newTypeChecker() *typeChecker { return &typeChecker{types.Config{Importer: importer.Default()}} }

func (c *typeChecker) check(source string) error {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "kernel.go", source, parser.SkipObjectResolution)
	if err == nil {
		_, err = c.config.Check("kernels", fset, []*ast.File{file}, nil)
	}
	return err
}
