// Package gogen compiles the kernels that package gofront finds, and makes the files that hold them.
//
// For each architecture there is an assembly file with a routine for each unit, and a Go file with
// each kernel's own source, in which calls to those routines stand for the loops. One more Go file
// serves every other build by calling the plain functions. The files depend on nothing but the
// package's source, so they are the same on every host.
//
// The kernels of a file that only some builds have get such a set of files for themselves, under
// its constraint and with its name in theirs: weft_gen_amd64.sum_linux.s for sum_linux.go. The go
// command looks for a GOOS or GOARCH only before the first dot.
package gogen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gobuild"
	"github.com/weftsimd/weft/internal/gofront"
)

// Options adjust what is generated.
type Options struct {
	Test  bool         // also write fuzz tests; a package that has them keeps them up to date anyway
	Tiers backend.List // those to write code for; all of them if empty
}

// Generate returns the changes that bring the packages' generated files up to date, and notes on
// what will not run as its author asked. If anything is refused, the error is a diag.Refusals that
// has all of it.
func Generate(pkgs []*gofront.Package, opts Options) (changes []Change, notes diag.Refusals, err error) {
	var refusals diag.Refusals
	outputs := make([]*output, len(pkgs))
	for i, p := range pkgs {
		outputs[i] = newOutput(p, opts.Tiers)
		refusals = append(refusals, p.Refusals...)
	}
	if refusals = append(refusals, compileAll(outputs)...); len(refusals) > 0 {
		return nil, nil, refusals.Err()
	}
	for rest := outputs; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Dir == rest[0].Dir {
			n++
		}
		files, err := filesOf(rest[:n], opts)
		if err != nil {
			return nil, nil, err
		}
		more, err := changesFor(rest[0].Package, files)
		if err != nil {
			return nil, nil, err
		}
		changes, rest = append(changes, more...), rest[n:]
	}
	for _, o := range outputs {
		notes, refusals = append(notes, o.notes()...), append(refusals, o.refusals...)
	}
	return changes, notes.Sorted(), refusals.Err()
}

// An output is the generated code of one gofront.Package.
type output struct {
	*gofront.Package
	names         *names // of the whole directory
	architectures []*architecture
	routines      map[*gofront.Unit]map[*backend.Tier]*routine
	refusals      diag.Refusals
}

func newOutput(p *gofront.Package, tiers backend.List) *output {
	if len(tiers) == 0 {
		tiers = backend.Tiers
	}
	o := &output{Package: p, routines: map[*gofront.Unit]map[*backend.Tier]*routine{}}
	o.architectures = slices.DeleteFunc(architectures(tiers), func(a *architecture) bool { return o.buildsOf(a).IsEmpty() })
	return o
}

func (o *output) notes() diag.Refusals {
	notes := slices.Clone(o.Notes)
	for _, k := range o.Kernels {
		if len(o.architectures) == 0 {
			notes = append(notes, diag.Refusal{
				Pos: o.Position(k.Decl.Pos()), What: k.Name + " only calls " + k.Decl.Name.Name,
				Why: "no build that has its file can use the targets' assembly",
			})
			continue
		}
		for _, u := range k.Units {
			notes = append(notes, o.routines[u][o.architectures[0].tiers[0]].notes...)
		}
	}
	return notes
}

// fileName returns the name of one of o's files, given what follows the prefix and what ends it.
func (o *output) fileName(kind, end string) string {
	if o.File != "" {
		kind += "." + strings.TrimSuffix(o.File, ".go")
	}
	return gofront.FilePrefix + kind + end
}

// filesOf returns the content of each file that a directory should have, given all its outputs.
func filesOf(outputs []*output, opts Options) (map[string][]byte, error) {
	const testEnd = "_test.go"
	sharedTests := outputs[0].fileName("", testEnd)
	withTests := opts.Test || slices.Contains(outputs[0].Generated, sharedTests)
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(o *output) bool { return len(o.Kernels) == 0 })
	files, goFiles, names := map[string][]byte{}, map[string]*goFile{}, newNames(outputs)
	for _, o := range outputs {
		o.names = names
		goFiles[o.fileName("", ".go")] = o.fallback()
		for _, arch := range o.architectures {
			files[o.fileName("_"+arch.goarch, ".s")] = o.assembly(arch)
			goFiles[o.fileName("_"+arch.goarch, ".go")] = o.native(arch)
		}
		if withTests {
			goFiles[o.fileName("", testEnd)] = o.fuzzTests()
		}
	}
	if withTests && len(outputs) > 0 {
		if goFiles[sharedTests] == nil {
			goFiles[sharedTests] = outputs[0].newGoFile(gobuild.Set{})
		}
		goFiles[sharedTests].harness()
	}
	for name, f := range goFiles {
		var err error
		if files[name], err = f.bytes(); err != nil {
			return nil, gofront.InternalError(f.Position(f.Kernels[0].Decl.Pos()), fmt.Sprintf("%s does not parse: %v", name, err))
		}
	}
	return files, nil
}
