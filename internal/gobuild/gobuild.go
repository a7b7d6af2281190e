// Package gobuild reasons about Go's build constraints: which builds have a file, whether two files
// can meet in one build, and which system and tags to choose in order to see a file.
//
// A build is one of Go's ports and a value for every other tag. Tags are taken to be independent of
// each other, so an answer can only err towards a build being possible.
package gobuild

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/build/constraint"
	"io"
	"maps"
	"slices"
	"strings"
)

// A Set is the builds that satisfy a constraint. The zero Set is all of them.
type Set struct{ expr constraint.Expr }

// Tag returns the builds in which a tag, a GOOS or a GOARCH is set.
func Tag(name string) Set { return Set{&constraint.TagExpr{Tag: name}} }

// IsAll reports whether s has no constraint.
func (s Set) IsAll() bool { return s.expr == nil }

// String returns what follows "//go:build", which is nothing if s has no constraint.
func (s Set) String() string {
	if s.IsAll() {
		return ""
	}
	return s.expr.String()
}

// And returns the builds that are in both sets.
func (s Set) And(t Set) Set {
	if s.IsAll() {
		return t
	} else if t.IsAll() {
		return s
	}
	return Set{&constraint.AndExpr{X: s.expr, Y: t.expr}}
}

// Or returns the builds that are in either set.
func (s Set) Or(t Set) Set {
	if s.IsAll() || t.IsAll() {
		return Set{}
	}
	return Set{&constraint.OrExpr{X: s.expr, Y: t.expr}}
}

// Not returns the other builds.
func (s Set) Not() Set {
	if s.IsAll() {
		return Tag(never)
	} else if not, ok := s.expr.(*constraint.NotExpr); ok {
		return Set{not.X}
	}
	return Set{&constraint.NotExpr{X: s.expr}}
}

// IsEmpty reports whether no build is in s.
func (s Set) IsEmpty() bool {
	return !slices.ContainsFunc(ports, func(p port) bool { return s.solve(p, map[string]bool{}) })
}

// Within reports whether every build of s is one of t.
func (s Set) Within(t Set) bool { return t.IsAll() || s.And(t.Not()).IsEmpty() }

// IsRelease reports whether all that s asks for is some release of Go or a later one.
func (s Set) IsRelease() bool {
	tag, ok := s.expr.(*constraint.TagExpr)
	return ok && strings.HasPrefix(tag.Tag, "go1.")
}

// OfFile returns the builds that have a Go file, by its name, its constraints and its use of cgo.
func OfFile(name string, f *ast.File) Set {
	var modern, old Set
	for _, group := range f.Comments {
		for _, c := range group.List {
			if c.Pos() > f.Package {
				break
			}
			if expr, err := constraint.Parse(c.Text); err == nil && constraint.IsGoBuild(c.Text) {
				modern = Set{expr}
			} else if err == nil && group != f.Doc {
				old = old.And(Set{expr})
			}
		}
	}
	if modern.IsAll() {
		modern = old
	}
	if slices.ContainsFunc(f.Imports, func(spec *ast.ImportSpec) bool { return spec.Path.Value == `"C"` }) {
		modern = modern.And(Tag("cgo"))
	}
	return ofName(name).And(modern)
}

// ofName asks go/build, which alone knows every suffix that counts, for the fewest that a name needs.
func ofName(name string) (s Set) {
	stem, _, _ := strings.Cut(name, ".")
	words := strings.Split(strings.TrimSuffix(stem, "_test"), "_")
	open := func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }
	for needed := range len(words) {
		nowhere := build.Context{GOOS: "none", GOARCH: "none", BuildTags: words[len(words)-needed:], OpenFile: open}
		if matches, _ := nowhere.MatchFile("", name); matches {
			break
		}
		s = Tag(words[len(words)-needed-1]).And(s)
	}
	return s
}

// A Build is one way to build a package.
type Build struct {
	GOOS, GOARCH string
	// On and Off list, with commas between, the tags that are not as they are by default.
	On, Off string
}

// In reports whether b is one of the builds of s.
func (b Build) In(s Set) bool {
	has := func(list, tag string) bool { return slices.Contains(strings.Split(list, ","), tag) }
	return s.IsAll() || s.expr.Eval(func(tag string) bool {
		if value, fixed := (port{b.GOOS, b.GOARCH}).decides(tag); fixed {
			return value
		}
		return has(b.On, tag) || isDefault(tag) && !has(b.Off, tag)
	})
}

// Examples returns a build of s for each GOOS that has one, the most usual first.
func (s Set) Examples() (builds []Build) {
	for _, p := range ports {
		tags := map[string]bool{}
		if slices.ContainsFunc(builds, func(b Build) bool { return b.GOOS == p.goos }) || !s.solve(p, tags) {
			continue
		}
		changedTo := func(value bool) string {
			return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(tags)), func(tag string) bool {
				return tags[tag] != value || isDefault(tag) == value
			}), ",")
		}
		builds = append(builds, Build{p.goos, p.goarch, changedTo(true), changedTo(false)})
	}
	return builds
}

func isDefault(tag string) bool {
	return tag == "gc" || slices.Contains(build.Default.ReleaseTags, tag)
}

// solve adds values to tags that put the port in s, trying each one's default first.
func (s Set) solve(p port, tags map[string]bool) bool {
	value, open := evaluate(s.expr, p, tags)
	if open == "" {
		return value
	}
	for _, tags[open] = range []bool{isDefault(open), !isDefault(open)} {
		if s.solve(p, tags) {
			return true
		}
	}
	delete(tags, open)
	return false
}

// evaluate returns the value of expr, or else a tag that it depends on and that has none yet.
func evaluate(expr constraint.Expr, p port, tags map[string]bool) (value bool, open string) {
	either := func(x, y constraint.Expr, decisive bool) (bool, string) {
		a, openA := evaluate(x, p, tags)
		b, openB := evaluate(y, p, tags)
		if openA == "" && a == decisive || openB == "" && b == decisive {
			return decisive, ""
		}
		return !decisive, cmp.Or(openA, openB)
	}
	switch e := expr.(type) {
	case *constraint.AndExpr:
		return either(e.X, e.Y, false)
	case *constraint.OrExpr:
		return either(e.X, e.Y, true)
	case *constraint.NotExpr:
		value, open = evaluate(e.X, p, tags)
		return !value, open
	case *constraint.TagExpr:
		if value, fixed := p.decides(e.Tag); fixed {
			return value, ""
		} else if value, chosen := tags[e.Tag]; chosen {
			return value, ""
		}
		return false, e.Tag
	}
	return true, ""
}
