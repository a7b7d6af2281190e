package gofront

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gobuild"
)

// A source is a package as its author wrote it: weft's own files are left out, and a stub stands
// for each function that they would declare.
type source struct {
	*listing
	loader    *loader
	files     []*file
	generated []string

	declared  map[string][]gobuild.Set // the builds of each top-level declaration; a method is "Type.name"
	kernels   []*Kernel
	misplaced diag.Refusals // what is wrong with the directives
	errors    diag.Refusals // what is wrong with the Go

	outline  bool // the bodies of functions are not checked
	checking bool
	types    *types.Package
	info     *types.Info
	funcs    map[string]*ast.FuncDecl // by keyOf; a kernel also by its generated one
}

type file struct {
	path   string // as refusals show it
	text   []byte
	built  bool // in the loader's build, and not a test
	builds gobuild.Set
	ast    *ast.File
}

// stubFile is the file name of the stubs. Their errors repeat those of the kernels.
const stubFile = "<stub>"

// read reads every Go file in a package's directory, built or not.
func (l *loader) read(li *listing) (*source, error) {
	entries, err := os.ReadDir(li.Dir)
	if err != nil {
		return nil, err
	}
	src := &source{listing: li, loader: l}
	for _, e := range entries {
		name, ext := e.Name(), filepath.Ext(e.Name())
		mayBeOurs := strings.HasPrefix(name, FilePrefix) && (ext == ".go" || ext == ".s")
		built := slices.Contains(li.GoFiles, name) || slices.Contains(li.CgoFiles, name)
		if e.IsDir() || isIgnored(name) || ext != ".go" && !mayBeOurs || li.Standard && !built {
			continue
		}
		path := filepath.Join(li.Dir, name)
		text, err := readSource(path)
		if err != nil {
			return nil, err
		}
		if rel, err := filepath.Rel(l.dir, path); err == nil && len(rel) < len(path) {
			path = rel
		}
		if mayBeOurs && hasHeader(text) {
			src.generated = append(src.generated, name)
		} else if ext == ".go" {
			src.files = append(src.files, &file{path: path, text: text, built: built})
		}
	}
	return src, nil
}

// hasHeader allows for a licence having been put above it.
func hasHeader(text []byte) bool {
	above, _, found := bytes.Cut(bytes.TrimPrefix(text, []byte("\uFEFF")), []byte(Header))
	return found && onlyComments(above)
}

// mentionsWeft reports whether the package may have a directive, even a mistyped one.
func (s *source) mentionsWeft() bool {
	return slices.ContainsFunc(s.files, func(f *file) bool { return bytes.Contains(bytes.ToLower(f.text), []byte("weft")) })
}

func (s *source) built() (files []*ast.File) {
	for _, f := range s.files {
		if f.built {
			files = append(files, f.ast)
		}
	}
	return files
}

// parse parses the files, and reads their directives.
func (s *source) parse() {
	s.declared = map[string][]gobuild.Set{}
	s.files = slices.DeleteFunc(s.files, func(f *file) bool { return !s.parseFile(f) })
	for _, f := range s.files {
		if f.built || !strings.HasSuffix(f.ast.Name.Name, "_test") {
			s.collectNames(f)
		}
	}
	if len(s.errors) == 0 && !s.Standard {
		for _, f := range s.files {
			s.readDirectives(f)
		}
	}
}

// parseFile reports whether any build has f.
func (s *source) parseFile(f *file) bool {
	l := s.loader
	var err error
	f.ast, err = parser.ParseFile(l.fset, f.path, f.text, parser.ParseComments|parser.SkipObjectResolution)
	f.builds = gobuild.OfFile(filepath.Base(f.path), f.ast)
	if l.build != host && slices.Contains(l.roots, s.listing) { // which was listed for the host
		f.built = l.build.In(f.builds) && !f.isTest()
	}
	if !f.built && f.builds.IsEmpty() {
		return false
	}
	if list, ok := errors.AsType[scanner.ErrorList](err); ok && (f.built || bytes.Contains(f.text, []byte(directivePrefix))) {
		at := l.fset.File(f.ast.FileStart).Pos(list[0].Pos.Offset)
		s.errors = append(s.errors, diag.Refusal{Pos: l.position(at), What: "syntax error", Why: list[0].Msg})
	}
	return true
}

func (s *source) collectNames(f *file) {
	for _, d := range f.ast.Decls {
		switch d := d.(type) {
		case *ast.FuncDecl:
			s.declare(funcKey(d, d.Name.Name), f)
		case *ast.GenDecl:
			for _, spec := range d.Specs {
				for _, id := range specNames(spec) {
					s.declare(id.Name, f)
				}
			}
		}
	}
}

func (s *source) declare(name string, f *file) { s.declared[name] = append(s.declared[name], f.builds) }

// isTaken reports whether some build that has f declares name.
func (s *source) isTaken(name string, f *file) bool {
	return slices.ContainsFunc(s.declared[name], func(builds gobuild.Set) bool { return !builds.And(f.builds).IsEmpty() })
}

func specNames(spec ast.Spec) []*ast.Ident {
	switch spec := spec.(type) {
	case *ast.ValueSpec:
		return spec.Names
	case *ast.TypeSpec:
		return []*ast.Ident{spec.Name}
	}
	return nil
}

// funcKey returns name, qualified by the receiver's type if d is a method.
func funcKey(d *ast.FuncDecl, name string) string {
	if d.Recv.NumFields() > 0 {
		for n := range ast.Preorder(d.Recv.List[0].Type) {
			if id, ok := n.(*ast.Ident); ok {
				return id.Name + "." + name
			}
		}
	}
	return name
}

// addStub declares the function that will be generated for k. It goes in k's own file, whose
// imports its signature needs.
func (s *source) addStub(f *file, k *Kernel) {
	tf := s.loader.fset.File(f.ast.FileStart)
	text := func(from, to token.Pos) []byte { return f.text[tf.Offset(from):tf.Offset(to)] }
	d := k.Decl
	stub := fmt.Sprintf("package p; %s%s%s { for {} }", text(d.Pos(), d.Name.Pos()), k.Name, text(d.Name.End(), d.Type.End()))
	if parsed, err := parser.ParseFile(s.loader.fset, stubFile, stub, parser.SkipObjectResolution); err == nil {
		f.ast.Decls = append(f.ast.Decls, parsed.Decls...)
	}
}

// cgoImport returns where one of the builds imports "C", if any does.
func (s *source) cgoImport(builds gobuild.Set) token.Pos {
	for _, f := range s.files {
		for _, spec := range f.ast.Imports {
			if spec.Path.Value == `"C"` && !builds.And(f.builds).IsEmpty() {
				return spec.Pos()
			}
		}
	}
	return token.NoPos
}

// fileAt returns the file that holds pos.
func (s *source) fileAt(pos token.Pos) *file {
	for _, f := range s.files {
		if f.ast.FileStart <= pos && pos <= f.ast.FileEnd {
			return f
		}
	}
	return nil
}

func (f *file) isTest() bool { return strings.HasSuffix(f.path, "_test.go") }
