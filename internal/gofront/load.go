package gofront

import (
	"bytes"
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/version"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gobuild"
)

// CPUPackage is the one package outside the standard library that generated code needs.
const CPUPackage = "golang.org/x/sys/cpu"

// oldestGo is the first version of the language that has all that generated code uses.
const oldestGo = "1.20"

// Load translates the kernels of the packages that patterns match, as seen from dir. For each it
// returns a Package for the files that every build has, and then one for each other file with kernels.
// What is wrong in a package's source is in Refusals; the error is for anything else.
func Load(dir string, patterns ...string) ([]*Package, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	first := newLoader(dir, host)
	pkgs, err := first.findPackages(patterns)
	if err != nil || len(first.roots) == 0 {
		return pkgs, err
	}
	loaders := map[gobuild.Build]*loader{}
	for _, p := range pkgs {
		if len(p.ownKernels(p.src)) == 0 {
			continue
		}
		var chosen *source
		for _, b := range p.candidates() {
			if loaders[b] == nil {
				if loaders[b], err = first.forBuild(b); err != nil {
					return nil, err
				}
			}
			src := loaders[b].sources[p.ImportPath]
			if src.check(); chosen == nil || len(src.errors) == 0 {
				chosen = src
			}
			if !src.lacksNames(p.Builds) {
				break
			}
		}
		p.translate(chosen)
	}
	return pkgs, nil
}

func (l *loader) findPackages(patterns []string) ([]*Package, error) {
	for _, pattern := range patterns {
		path := choose(filepath.IsAbs(pattern), pattern, filepath.Join(l.dir, pattern))
		if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Ext(path) == ".go" {
			return nil, fmt.Errorf("%s is a file, but weft works on whole packages; name its directory", pattern)
		}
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
		common := Package{ImportPath: li.ImportPath, Dir: li.Dir, Generated: src.generated, src: src}
		if pkgs = append(pkgs, new(common)); !src.mentionsWeft() {
			continue
		}
		src.parse()
		if pkgs[len(pkgs)-1].Refusals = src.misplaced; len(src.kernels) == 0 {
			pkgs[len(pkgs)-1].Refusals = slices.Concat(src.misplaced, src.errors)
			continue
		}
		l.roots, l.sources[li.ImportPath] = append(l.roots, li), src
		for _, f := range src.files {
			if !f.builds.IsAll() && slices.ContainsFunc(src.kernels, func(k *Kernel) bool { return k.file == f }) {
				own := common
				own.File, own.Builds = filepath.Base(f.path), f.builds
				pkgs = append(pkgs, &own)
			}
		}
	}
	return pkgs, nil
}

// ownKernels returns those of the kernels in src that p stands for.
func (p *Package) ownKernels(src *source) []*Kernel {
	return slices.DeleteFunc(slices.Clone(src.kernels), func(k *Kernel) bool {
		return choose(k.file.builds.IsAll(), "", filepath.Base(k.file.path)) != p.File
	})
}

// candidates returns the builds in which to look at p's kernels. Any that compiles will do, since
// a marked loop may use only what they all share. The host's has the warmest cache.
func (p *Package) candidates() (builds []gobuild.Build) {
	const usualSystems = 3
	if p.ownKernels(p.src)[0].file.built {
		builds = append(builds, host)
	}
	examples := p.Builds.Examples()
	return append(builds, examples[:min(len(examples), usualSystems)]...)
}

// lacksNames reports whether files that all the builds have use what only other systems may declare.
func (s *source) lacksNames(builds gobuild.Set) bool {
	return slices.ContainsFunc(s.files, func(f *file) bool { return !f.built && !f.isTest() }) &&
		slices.ContainsFunc(s.errors, func(r diag.Refusal) bool {
			return strings.Contains(r.Why, "undefined") &&
				slices.ContainsFunc(s.files, func(f *file) bool { return f.path == r.Pos.File && builds.Within(f.builds) })
		})
}

// translate fills p in from a checked source.
func (p *Package) translate(src *source) {
	l, kernels := src.loader, p.ownKernels(src)
	p.BuiltHere, p.src = p.ownKernels(p.src)[0].file.built, src
	refuse := func(at token.Pos, what, why, fix string) {
		p.Refusals = append(p.Refusals, diag.Refusal{Pos: l.position(at), What: what, Why: why, Fix: fix})
	}
	if cpu := l.listings[CPUPackage]; cpu == nil || cpu.Error != nil && cpu.Export == "" {
		missing := diag.Refusal{
			Pos: l.position(src.kernels[0].Decl.Pos()), What: "cannot find " + CPUPackage,
			Why: "generated code asks it what the CPU can do", Fix: "add it to the module with: go get " + CPUPackage,
		}
		switch {
		case cpu != nil && strings.Contains(cpu.Error.Err, "-mod=vendor"):
			// Vendoring copies only what is imported, so there the generated files have to come first.
			missing.Fix += ", and then vendor again"
			p.Notes = append(p.Notes, missing)
		case cpu == nil || strings.Contains(cpu.Error.Err, "provid"): // no module provides it, or go.sum lacks that module
			p.Refusals = append(p.Refusals, missing)
		default:
			missing.Why, missing.Fix = strings.Join(strings.Fields(cpu.Error.Err), " "), "generated code needs it to ask what the CPU can do"
			p.Refusals = append(p.Refusals, missing)
		}
	}
	if m := src.Module; m != nil && m.GoVersion != "" && version.Compare("go"+m.GoVersion, "go"+oldestGo) < 0 {
		refuse(src.kernels[0].Decl.Pos(), "cannot generate code for Go "+m.GoVersion, "it uses unsafe.SliceData",
			"raise the module's version with: go get go@"+oldestGo)
	}
	if at := src.cgoImport(p.Builds); at.IsValid() {
		refuse(at, "cannot generate code for a package that uses cgo", "Go allows no Go assembly there",
			"move the kernels to a package of their own")
		return
	}
	if p.Refusals = append(p.Refusals, src.errors...); len(src.errors) > 0 {
		return
	}
	p.Fset, p.Types, p.Info, p.Names, p.Kernels = l.fset, src.types, src.info, map[string]bool{}, kernels
	for name := range src.declared {
		p.Names[name] = true
	}
	for _, k := range p.Kernels {
		p.findUnits(k)
	}
}

// Position returns the place of pos in the terms of a refusal.
func (p *Package) Position(pos token.Pos) diag.Pos { return p.src.loader.position(pos) }

// Line returns the text of the line at a place in one of the package's files, cut short if it is very long.
func (p *Package) Line(at diag.Pos) string {
	for _, f := range p.src.files {
		if f.path == at.File {
			tf := p.Fset.File(f.ast.FileStart)
			const longest = 200
			rest := f.text[tf.Offset(tf.LineStart(at.Line)):]
			line, _, _ := bytes.Cut(rest[:min(len(rest), longest)], []byte("\n"))
			return strings.ToValidUTF8(string(bytes.TrimSpace(line)), "")
		}
	}
	return ""
}

// contains reports whether pos lies within n.
func contains(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }
