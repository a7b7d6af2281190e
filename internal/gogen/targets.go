package gogen

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/amd64"
	"github.com/weftsimd/weft/internal/gofront"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/target"
)

// An architecture is a GOARCH that gets assembly.
type architecture struct {
	goarch       string
	tiers        []*tier // the best first; a CPU that has one has all that follow
	newAssembler func() assembler
}

// A tier is a target, with the fields of package cpu that must all be true for its code to run.
type tier struct {
	target   *target.Target
	features []string
}

var architectures = []*architecture{
	{"amd64", []*tier{
		{target.AVX2, []string{"X86.HasAVX2", "X86.HasFMA", "X86.HasBMI1", "X86.HasBMI2", "X86.HasPOPCNT"}},
	}, func() assembler { return new(amd64Assembler) }},
}

func (t *tier) suffix() string { return strings.ToUpper(t.target.Name) }

// assemblyAllowed is the build constraint for using assembly at all. The race detector and the
// sanitisers cannot see into it.
const assemblyAllowed = "gc && !purego && !noasm && !race && !msan && !asan"

func (a *architecture) constraint() string { return a.goarch + " && " + assemblyAllowed }

func fallbackConstraint() string {
	var all []string
	for _, a := range architectures {
		all = append(all, a.goarch)
	}
	return fmt.Sprintf("!((%s) && %s)", strings.Join(all, " || "), assemblyAllowed)
}

// An assembler is a back end and the file that it is filling. Only compile is safe for concurrent use.
type assembler interface {
	compile(f *ir.Func, t *tier) (program, error)
	Bytes() []byte
}

// A program is machine code that is ready to be added to its assembler's file.
type program struct {
	layout mach.Layout
	add    func(name string, comment func(pos int32) string)
}

type amd64Assembler struct{ amd64.File }

func (a *amd64Assembler) compile(f *ir.Func, _ *tier) (program, error) {
	p, err := amd64.Compile(f, amd64.Options{Check: true})
	if err != nil {
		return program{}, err
	}
	return program{p.Layout(), func(name string, comment func(int32) string) { a.Add(name, p, comment) }}, nil
}

// assembly names the routines of an architecture, and returns their file.
func (o *output) assembly(arch *architecture) []byte {
	for _, k := range o.Kernels {
		for i, u := range k.Units {
			base := "weft" + k.Name
			if len(k.Units) > 1 {
				base += "Loop" + strconv.Itoa(i+1)
			}
			for _, t := range arch.tiers {
				r := o.routines[u][t]
				r.name = o.names.fresh(base + t.suffix())
				r.add(r.name, func(pos int32) string {
					at := r.pool.Place(ir.Pos(pos))
					if at.Line == 0 {
						return ""
					}
					return fmt.Sprintf("%s:%d: %s", filepath.Base(at.File), at.Line, o.Line(at))
				})
			}
		}
	}
	return fmt.Appendf(nil, "%s\n\n//go:build %s\n\n%s", gofront.Header, arch.constraint(), o.assemblers[arch].Bytes())
}
