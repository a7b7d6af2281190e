// Package irfuzz tests the compiler with random programs.
//
// A program is valid and ends, and nothing that the IR leaves open, such as the bits of a NaN, can
// reach its outcome. Half are plain functions of scalars and vectors, and half are scalar loops
// marked for lanes. The reference is the interpreter on the text as it was generated, so the
// builder's simplifications are under test with every pass and the machine code.
//
// The tests run a few hundred programs. For more:
//
//	go test ./internal/irfuzz -run Programs -programs 200000 -seed 1000 -targets neon
//
// A failure is shrunk and printed as a file test. Machine code that faults ends the process; add
// -announce to see each seed before it runs.
package irfuzz

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/filetest"
	"github.com/weftsimd/weft/internal/interp"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
)

// A Program is a function, and the calls to make to it.
type Program struct {
	Text   string
	Calls  []irrun.Call
	Strays bool // from what the vectoriser promises to take
	tape   *tape
}

// Generate returns the program for a seed.
func Generate(seed uint64) *Program {
	return generate(&tape{random: rand.New(rand.NewPCG(seed, 0))})
}

// GenerateSpelling is Generate for a loop that holds only one of the idioms that the vectoriser looks for.
func GenerateSpelling(seed uint64) *Program {
	return generate(&tape{choices: []int{int(seed % (1 << 30)), 0, 0, 0}, random: rand.New(rand.NewPCG(seed, 1))})
}

// Check compiles and runs p, for all tiers if none is named. The error is an *irrun.Failure, a
// diag.Refusals if p does not stray or, if the generator itself is at fault, any other.
func (p *Program) Check(tiers ...*backend.Tier) error {
	f, err := ir.Parse("fuzz", p.Text)
	if err != nil {
		return err
	}
	wants := make([]irrun.Outcome, len(p.Calls))
	for i, call := range p.Calls {
		if wants[i], err = irrun.Interpret(f, call); err != nil {
			return err
		}
	}
	if err := checkRanges(f, p.Calls[0]); err != nil {
		return err
	}
	if len(tiers) == 0 {
		tiers = backend.Tiers
	}
	check := func(compiled *irrun.Program, err error) error {
		if _, refused := err.(diag.Refusals); refused && p.Strays {
			return nil
		}
		for i := 0; i < len(p.Calls) && err == nil; i++ {
			err = compiled.Check(p.Calls[i], wants[i])
		}
		return err
	}
	for _, tier := range tiers {
		if err := check(irrun.CompileFor(f, tier)); err != nil {
			return err
		}
		if err := check(irrun.CompileCompact(f, tier)); err != nil {
			return err
		}
	}
	return nil
}

// checkRanges makes the call with a check of each integer against its range. The copy counts as
// lowered, or the builder would use the ranges to drop the checks.
func checkRanges(f *ir.Func, call irrun.Call) error {
	const trapRange = 1000
	c := ir.NewCopier(f.Sibling(), f)
	b := c.B
	b.Lowered = true
	c.Hook = func(c *ir.Copier, v ir.Value) bool {
		for _, a := range f.Args(v) {
			r, t := f.Range(a), f.Type(a)
			if !t.Elem.IsInt() || f.IsConst(a) || r.UMax-r.UMin == t.Elem.Ones() && uint64(r.Max-r.Min) == t.Elem.Ones() {
				continue
			}
			x := c.Get(a)
			beyond := func(lo, hi ir.Bits) ir.Value {
				return b.Do(ir.LtU, b.ConstBits(t, hi-lo), b.Do(ir.Sub, x, b.ConstBits(t, lo)))
			}
			outside := b.Do(ir.Or, beyond(r.UMin, r.UMax), beyond(ir.Bits(r.Min), ir.Bits(r.Max)))
			if t.IsVector() {
				outside = b.Do(ir.Any, outside)
			}
			b.Check(b.Not(outside), trapRange, b.I64(int64(a)), ir.None)
		}
		return false
	}
	out, err := irrun.Interpret(c.Func(), call)
	if v := ir.Value(out.Trap.X); out.Trap == (interp.Trap{Code: trapRange, X: int64(v)}) {
		err = fmt.Errorf("a value is outside its range, %+v:\n%s", f.Range(v), f.Explain(v))
	}
	if err != nil {
		return &irrun.Failure{Stage: "ranges", Err: err, Func: f}
	}
	return nil
}

// Kind tells failures apart, well enough that shrinking stays with one. It is empty for nil.
func Kind(err error) string {
	var failure *irrun.Failure
	var refusals diag.Refusals
	switch {
	case err == nil:
		return ""
	case errors.As(err, &refusals):
		return "refused: " + names.ReplaceAllString(refusals[0].What, "_")
	case !errors.As(err, &failure):
		return "the generator"
	}
	if first, _, _ := strings.Cut(failure.Err.Error(), "\n"); strings.HasPrefix(first, "panic") {
		return failure.Stage + ": " + names.ReplaceAllString(first, "_")
	}
	return failure.Stage
}

var names = regexp.MustCompile(`\b\w*\d\w*\b`)

// Shrink returns a small program that fails as p does.
func (p *Program) Shrink(tiers ...*backend.Tier) *Program {
	kind := Kind(p.Check(tiers...))
	fails := func(q *Program) bool { return Kind(q.Check(tiers...)) == kind }
	p = shrink(p, fails)
	for _, call := range p.Calls {
		if q := (&Program{Text: p.Text, Calls: []irrun.Call{call}}); fails(q) {
			p = q
			break
		}
	}
	// Dropping these changes no promise that the program makes, and the parser refuses if one is still needed.
	droppable := regexp.MustCompile(`^\t*(v\d+ = [^{]*|store (sink|v\d+\[(i|v\d+)\*).*)$`)
	lines := strings.Split(p.Text, "\n")
	for i := len(lines) - 1; i > 0; i-- {
		rest := slices.Concat(lines[:i], lines[i+1:])
		if q := (&Program{Text: strings.Join(rest, "\n"), Calls: p.Calls}); droppable.MatchString(lines[i]) && fails(q) {
			p, lines = q, rest
		}
	}
	return p
}

// String returns p as a file test.
func (p *Program) String() string {
	f, err := ir.Parse("fuzz", p.Text)
	if err != nil {
		return p.Text
	}
	var text strings.Builder
	for _, call := range p.Calls {
		text.WriteString(filetest.RunLine(f, call) + "\n")
	}
	return text.String() + p.Text
}
