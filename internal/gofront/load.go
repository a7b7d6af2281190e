package gofront

import (
	"errors"
	"fmt"
	"go/ast"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
)

// CPUPackage is the one package outside the standard library that generated code needs.
const CPUPackage = "golang.org/x/sys/cpu"

// A loader holds the packages of one run. Those with kernels, and those that import them, are
// checked from source, since their generated files may be missing or stale. Other imports come from
// export data, and are read again from source only if one of their functions is inlined. So a type
// may exist twice, which does no harm: the translator looks only at its structure.
type loader struct {
	dir      string
	fset     *token.FileSet
	listings map[string]*listing
	sources  map[string]*source
	exports  types.Importer
	roots    map[string]bool // the packages whose kernels are being translated
}

// Load translates the kernels of the packages that patterns match, as seen from dir.
// What is wrong in a package's source is in its Refusals; the error is for anything else.
func Load(dir string, patterns ...string) ([]*Package, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &loader{
		dir: dir, fset: token.NewFileSet(), listings: map[string]*listing{},
		sources: map[string]*source{}, roots: map[string]bool{},
	}
	l.exports = importer.ForCompiler(l.fset, "gc", l.openExport)
	pkgs, err := l.findPackages(patterns)
	if err != nil || len(l.roots) == 0 {
		return pkgs, err
	}
	if err := l.findImports(pkgs); err != nil {
		return nil, err
	}
	for _, p := range pkgs {
		if l.roots[p.ImportPath] {
			l.translate(p)
		}
	}
	return pkgs, nil
}

func (l *loader) findPackages(patterns []string) ([]*Package, error) {
	if i := slices.IndexFunc(patterns, func(p string) bool { return strings.HasSuffix(p, ".go") }); i >= 0 {
		return nil, fmt.Errorf("%s is a file, but weft works on whole packages; name its directory", patterns[i])
	}
	listings, err := listRoots(l.dir, patterns)
	if err != nil {
		return nil, err
	}
	if len(listings) == 0 {
		return nil, fmt.Errorf("no packages match %s", strings.Join(patterns, " "))
	}
	var pkgs []*Package
	for _, li := range listings {
		if li.Standard || li.Module != nil && !li.Module.Main {
			return nil, fmt.Errorf("%s is not in the main module, so weft will not write to it", li.ImportPath)
		}
		src, err := l.read(li)
		if li.Error != nil && (err != nil || len(src.files)+len(src.generated) == 0) {
			err = errors.New(li.Error.Err)
		}
		if err != nil {
			return nil, err
		}
		p := &Package{ImportPath: li.ImportPath, Dir: li.Dir, Generated: src.generated, src: src}
		if src.mentionsWeft() {
			src.parse()
			p.Refusals = src.misplaced
			if len(src.kernels) > 0 {
				l.roots[li.ImportPath] = true
			} else {
				p.Refusals = append(p.Refusals, src.errors...)
			}
		}
		pkgs = append(pkgs, p)
	}
	return pkgs, nil
}

func (l *loader) findImports(pkgs []*Package) error {
	paths := map[string]bool{CPUPackage: true}
	for _, p := range pkgs {
		if !l.roots[p.ImportPath] {
			continue
		}
		l.sources[p.ImportPath] = p.src
		for _, f := range p.src.built() {
			for _, spec := range f.Imports {
				if path, _ := strconv.Unquote(spec.Path.Value); path != "C" && path != "" {
					paths[path] = true
				}
			}
		}
	}
	listings, err := listImports(l.dir, slices.Sorted(maps.Keys(paths)))
	for _, li := range listings {
		l.listings[li.ImportPath] = li
	}
	return err
}

// translate fills in a package that has kernels.
func (l *loader) translate(p *Package) {
	src := p.src
	if cpu := l.listings[CPUPackage]; cpu == nil || cpu.Error != nil && cpu.Export == "" {
		p.Refusals = append(p.Refusals, diag.Refusal{
			Pos:  l.position(src.kernels[0].Decl.Pos()),
			What: "cannot find " + CPUPackage,
			Why:  "generated code asks it what the CPU can do",
			Fix:  "add it to the module with: go get " + CPUPackage,
		})
	}
	if at := src.cgoImport(); at.IsValid() {
		p.Refusals = append(p.Refusals, diag.Refusal{
			Pos:  l.position(at),
			What: "cannot generate code for a package that uses cgo",
			Why:  "Go allows no Go assembly there",
			Fix:  "move the kernels to a package of their own",
		})
		return
	}
	if src.check(); len(src.errors) > 0 {
		p.Refusals = append(p.Refusals, src.errors...)
		return
	}
	p.Fset, p.Types, p.Info, p.Names, p.Kernels = l.fset, src.types, src.info, src.names, src.kernels
	for _, k := range p.Kernels {
		p.findUnits(k)
	}
}

// sourceOf returns the checked source of a package.
func (l *loader) sourceOf(path string) (*source, error) {
	src := l.sources[path]
	if src == nil {
		li := l.listings[path]
		if li == nil {
			return nil, errors.New("the go command does not list it")
		}
		if li.Error != nil && len(li.GoFiles)+len(li.CgoFiles) == 0 {
			return nil, errors.New(strings.Join(strings.Fields(li.Error.Err), " "))
		}
		var err error
		if src, err = l.read(li); err != nil {
			return nil, err
		}
		src.parse()
		l.sources[path] = src
	}
	if src.checking {
		return nil, errors.New("import cycle")
	}
	if src.check(); len(src.errors) > 0 && !src.cgoImport().IsValid() {
		return nil, src.errors[0]
	}
	return src, nil
}

func (l *loader) importPackage(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	isRoot := func(path string) bool { return l.roots[path] }
	if li := l.listings[path]; li != nil && li.Export != "" && !isRoot(path) && !slices.ContainsFunc(li.Deps, isRoot) {
		// This fails if the go command is newer than the Go that built weft, but the source may still do.
		if p, err := l.exports.Import(path); err == nil {
			return p, nil
		}
	}
	src, err := l.sourceOf(path)
	if err != nil {
		return nil, err
	}
	return src.types, nil
}

func (l *loader) openExport(path string) (io.ReadCloser, error) {
	return os.Open(l.listings[path].Export)
}

// position ignores line directives: a refusal is about the file that weft read.
func (l *loader) position(pos token.Pos) diag.Pos {
	at := l.fset.PositionFor(pos, false)
	return diag.Pos{File: at.Filename, Line: at.Line, Col: at.Column}
}

// Position returns the place of pos in the terms of a refusal.
func (p *Package) Position(pos token.Pos) diag.Pos { return p.src.loader.position(pos) }

// Line returns the text of the line at a place in one of the package's files.
func (p *Package) Line(at diag.Pos) string {
	for _, f := range p.src.files {
		if f.path == at.File {
			tf := p.Fset.File(f.ast.FileStart)
			line, _, _ := strings.Cut(string(f.text[tf.Offset(tf.LineStart(at.Line)):]), "\n")
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// contains reports whether pos lies within n.
func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }
