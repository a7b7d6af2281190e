// Package backend lists the tiers that weft generates code for, and gives their back ends one face.
package backend

import (
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/jit"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/regalloc"
	"github.com/weftsimd/weft/internal/target"
)

// A Tier is a target, with its back end and its run-time gate.
type Tier struct {
	*target.Target
	Gate []mach.Feature // the CPU must have them all

	// Compile translates a function that is legal for the target. It is safe for concurrent use.
	Compile func(*ir.Func, regalloc.Options) (Program, error)
	// NewFile returns an empty file, which takes the programs of every tier of this GOARCH.
	NewFile func() File
}

// A Program is a compiled function.
type Program interface {
	Layout() mach.Layout
	Frame() int   // the bytes of stack that it needs
	Code() []byte // for package jit
	Traffic() regalloc.Stats
	// Discard may be the last call, to let a later compilation reuse the memory.
	Discard()
}

// A File collects programs as Go assembly.
type File interface {
	// Add appends p as the function name. source, if not nil, gives the comment for an ir.Pos.
	Add(name string, p Program, source func(pos int32) string)
	Bytes() []byte
}

// Runs reports whether package jit can run the tier's code on this machine.
func (t *Tier) Runs() bool {
	return t.GOARCH == runtime.GOARCH && jit.Available() && !slices.ContainsFunc(t.Gate, func(f mach.Feature) bool { return !f.Here })
}

// Assembly returns a file that holds p alone.
func (t *Tier) Assembly(name string, p Program, source func(pos int32) string) string {
	file := t.NewFile()
	file.Add(name, p, source)
	return string(file.Bytes())
}

// Host returns the best tier that runs on this machine, or nil.
func Host() *Tier {
	if i := slices.IndexFunc(Tiers, (*Tier).Runs); i >= 0 {
		return Tiers[i]
	}
	return nil
}

// Named returns the tier of that name, or nil.
func Named(name string) *Tier {
	if i := slices.IndexFunc(Tiers, func(t *Tier) bool { return t.Name == name }); i >= 0 {
		return Tiers[i]
	}
	return nil
}

// A List is some of the tiers, in the order of Tiers. As a flag it is their names, with commas between.
type List []*Tier

func (l List) String() string {
	names := make([]string, len(l))
	for i, t := range l {
		names[i] = t.Name
	}
	return strings.Join(names, ",")
}

// Set implements flag.Value.
func (l *List) Set(text string) error {
	names := strings.Split(text, ",")
	for _, name := range names {
		if Named(name) == nil {
			return fmt.Errorf("there is no target %q; choose from %v", name, Tiers)
		}
	}
	*l = slices.DeleteFunc(slices.Clone(Tiers), func(t *Tier) bool { return !slices.Contains(names, t.Name) })
	return nil
}

// compiler adapts a back end's Compile, whose result has a type of its own.
func compiler[P Program](compile func(*ir.Func, regalloc.Options) (P, error)) func(*ir.Func, regalloc.Options) (Program, error) {
	return func(f *ir.Func, o regalloc.Options) (Program, error) {
		p, err := compile(f, o)
		if err != nil {
			return nil, err
		}
		return p, nil
	}
}

// A fileOf is a back end's File, which takes only its own programs.
type fileOf[P Program] interface {
	Add(name string, p P, source func(pos int32) string)
	Bytes() []byte
}

// file adapts one.
type file[P Program] struct{ fileOf[P] }

func (f file[P]) Add(name string, p Program, source func(pos int32) string) {
	f.fileOf.Add(name, p.(P), source)
}
