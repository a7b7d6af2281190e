package gogen

import (
	"bytes"
	"fmt"
	"go/format"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gobuild"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/mach"
)

// A goFile is a Go file that is being generated.
type goFile struct {
	*output
	builds  gobuild.Set
	probes  bool              // it asks whether Go fuses
	imports map[string]string // for each path, its name here if that is not its own
	body    bytes.Buffer

	// needed holds the package-level and predeclared names that weft's own code uses in the current
	// kernel. A local that would hide one is renamed.
	needed map[string]bool
}

func (o *output) newGoFile(builds gobuild.Set) *goFile {
	return &goFile{output: o, builds: builds, imports: map[string]string{}, needed: map[string]bool{}}
}

func (f *goFile) printf(format string, args ...any) { fmt.Fprintf(&f.body, format, args...) }

func (f *goFile) bytes() ([]byte, error) {
	text := gofront.Header + "\n\n"
	if !f.builds.IsAll() {
		text += "//go:build " + f.builds.String() + "\n\n"
	}
	text += "package " + f.Types.Name() + "\n\n"
	if len(f.imports) > 0 {
		text += "import (\n"
		for _, p := range slices.Sorted(maps.Keys(f.imports)) {
			text += fmt.Sprintf("%s %q\n", f.imports[p], p)
		}
		text += ")\n"
	}
	return format.Source(append([]byte(text), f.body.Bytes()...))
}

// imported returns the name by which this file knows a package.
func (f *goFile) imported(path, name string) string {
	alias := f.names.of("import "+path, name)
	if f.imports[path] = ""; alias != name {
		f.imports[path] = alias
	}
	return alias
}

func (f *goFile) unsafe(name string) string { return f.imported("unsafe", "unsafe") + "." + name }

// predeclared returns one of Go's own names, which the package must not have given another meaning.
func (f *goFile) predeclared(name string) string {
	if f.needed[name] = true; f.Names[name] {
		at := f.Kernels[0].Decl.Pos()
		if obj := f.Types.Scope().Lookup(name); obj != nil {
			at = obj.Pos()
		}
		f.refusals = append(f.refusals, diag.Refusal{
			Pos: f.Position(at), What: "cannot generate code for a package that declares " + name,
			Why: "generated code needs Go's own " + name, Fix: "give it another name",
		})
	}
	return name
}

var word = regexp.MustCompile(`[\pL_][\pL\pN_]*`)

// verbatim returns code of weft's own, in which the predeclared names must mean what they do in Go.
func (f *goFile) verbatim(code string) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(code)), []byte(code), nil, 0)
	for _, kind, text := s.Scan(); kind != token.EOF; _, kind, text = s.Scan() {
		if kind == token.IDENT && types.Universe.Lookup(text) != nil {
			f.predeclared(text)
		}
	}
	return code
}

// global returns the name of something that a package declares at its top level.
func (f *goFile) global(obj types.Object) string {
	if pkg := obj.Pkg(); pkg.Path() != f.ImportPath {
		return f.imported(pkg.Path(), pkg.Name()) + "." + obj.Name()
	}
	f.needed[obj.Name()] = true
	return obj.Name()
}

func (f *goFile) typeName(typ types.Type) string {
	if basic, ok := typ.(*types.Basic); ok {
		return f.predeclared(basic.Name())
	}
	text := types.TypeString(typ, func(p *types.Package) string {
		if p.Path() == f.ImportPath {
			return ""
		}
		return f.imported(p.Path(), p.Name())
	})
	for _, w := range word.FindAllString(text, -1) {
		f.needed[w] = true
	}
	return text
}

func (f *goFile) slotType(s mach.Slot) string {
	if s.Pointer {
		return f.unsafe("Pointer")
	}
	return f.predeclared(s.Type)
}

// fallback returns the file for builds without assembly.
func (o *output) fallback() *goFile {
	f := o.newGoFile(o.otherBuilds())
	for _, k := range o.Kernels {
		f.kernel(k, nil)
	}
	return f
}

// native returns the Go file that goes with an architecture's assembly.
func (o *output) native(arch *architecture) *goFile {
	f := o.newGoFile(o.buildsOf(arch))
	for _, k := range o.Kernels {
		f.kernel(k, arch)
	}
	for _, t := range arch.tiers {
		var features []string
		for _, feature := range t.Gate {
			features = append(features, f.imported(gofront.CPUPackage, "cpu")+"."+feature.Name)
		}
		f.printf("\nvar %s = %s\n", f.gate(t), strings.Join(features, " && "))
	}
	var traps []int64
	var routines []*routine
	for _, k := range o.Kernels {
		for _, u := range k.Units {
			for _, t := range arch.tiers {
				r := o.routines[u][t]
				for _, part := range r.inAssembly() {
					f.declare(part)
				}
				routines, traps = append(routines, r), append(traps, r.traps...)
			}
		}
	}
	f.drivers(routines)
	slices.Sort(traps)
	f.panics(slices.Compact(traps))
	f.fusionProbe()
	return f
}

// gate returns the variable that says whether the CPU has a tier.
func (f *goFile) gate(t *backend.Tier) string { return f.declared("weftHas" + suffix(t)) }

func (f *goFile) declare(r *routine) {
	list := func(slots []mach.Slot) string {
		return strings.Join(f.fields(slotNames(slots), slots), ", ")
	}
	l := r.layout
	f.printf("\n//go:noescape\nfunc %s(%s) (%s)\n", r.name, list(slices.Concat(l.Params, l.Keeps)), list(slices.Concat(l.Results, l.Traps)))
}
