package gofront

import (
	"errors"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gobuild"
)

// A loader holds the packages of one build. Those with kernels, and those that import them, are
// checked from source, since their generated files may be missing or stale. Of other imports it takes
// the declarations, and reads them again in full only if one of their functions is inlined. So a type
// may exist twice, which does no harm: the translator looks only at its structure.
type loader struct {
	dir      string
	build    gobuild.Build
	fset     *token.FileSet
	roots    []*listing // the packages whose kernels are being translated
	listings map[string]*listing
	sources  map[string]*source
	exports  types.Importer     // has the declarations in the host's build
	outlines map[string]*source // and these in any other
}

func newLoader(dir string, b gobuild.Build) *loader {
	l := &loader{
		dir: dir, build: b, fset: token.NewFileSet(),
		listings: map[string]*listing{}, sources: map[string]*source{}, outlines: map[string]*source{},
	}
	l.exports = importer.ForCompiler(l.fset, "gc", l.openExport)
	return l
}

// forBuild returns a loader that is ready to check the roots of l, which is the host's, in a build.
func (l *loader) forBuild(b gobuild.Build) (*loader, error) {
	if b == host {
		return l, l.findImports()
	}
	other := newLoader(l.dir, b)
	other.roots = l.roots
	for _, li := range l.roots {
		src, err := other.read(li)
		if err != nil {
			return nil, err
		}
		src.parse()
		other.sources[li.ImportPath] = src
	}
	return other, other.findImports()
}

func (l *loader) findImports() error {
	paths := map[string]bool{CPUPackage: true}
	for _, li := range l.roots {
		for _, f := range l.sources[li.ImportPath].built() {
			for _, spec := range f.Imports {
				if path, _ := strconv.Unquote(spec.Path.Value); path != "C" && path != "" {
					paths[path] = true
				}
			}
		}
	}
	listings, err := listImports(l.dir, l.build, slices.Sorted(maps.Keys(paths)))
	for _, li := range listings {
		l.listings[li.ImportPath] = li
	}
	return err
}

func (l *loader) isRoot(path string) bool {
	return slices.ContainsFunc(l.roots, func(li *listing) bool { return li.ImportPath == path })
}

// sourceOf returns the checked source of a package.
func (l *loader) sourceOf(path string) (*source, error) {
	src, err := l.checked(path, l.sources, false)
	if err == nil && len(src.errors) > 0 && !src.cgoImport(gobuild.Set{}).IsValid() {
		return nil, src.errors[0]
	}
	return src, err
}

func (l *loader) checked(path string, cache map[string]*source, outline bool) (*source, error) {
	src := cache[path]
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
		src.outline = outline
		src.parse()
		cache[path] = src
	}
	if src.checking {
		return nil, errors.New("import cycle")
	}
	src.check()
	return src, nil
}

func (l *loader) importPackage(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if li := l.listings[path]; li != nil && !l.isRoot(path) && !slices.ContainsFunc(li.Deps, l.isRoot) {
		if l.build != host {
			// Its errors matter only if they reach the importer, which then has errors of its own.
			if src, err := l.checked(path, l.outlines, true); err == nil && src.types != nil {
				return src.types, nil
			}
		} else if li.Export != "" {
			// This fails if the go command is newer than the Go that built weft, but the source may still do.
			if p, err := l.exports.Import(path); err == nil {
				return p, nil
			}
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
