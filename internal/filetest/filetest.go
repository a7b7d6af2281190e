// Package filetest runs tests that are written as IR text.
//
// A file holds functions, each with comment lines, before or inside it, that say what to check:
//
//	; A mean computed in 16 bits stays in bytes, and 255+255 does not wrap.
//	; run: [0 1 255 255], [0 2 0 255] -> [0 2 128 255]
//	; avx2: VPAVGB !VPMOVZXBW
//	func mean(x i8x4, y i8x4) i8x4 {
//
// # Running
//
// A "run" line is run in the interpreter as written and, for every tier, again after every pass and
// as machine code. Before the arrow come the arguments:
//
//	7, -0.5, true    scalars, as in IR text
//	[1 2 3 4]        a vector; a shorter list repeats
//	f32[1 2 3]       a pointer to a new buffer; any after the last argument are only for @ to name
//	@0+8, nil        a pointer that many bytes into a buffer, counting buffers from 0; no buffer
//
// In a list, 3..6 stands for 3 4 5 6, and 0*3 for 0 0 0. After the arrow come the results and then
// the buffers that change, as in "-> 7, @1 = [2 4 6]"; the others must keep their contents. A trap is
// "-> trap 2" or, with what it reports, "-> trap 2 5 3". A line without an arrow expects whatever the
// function does as written.
//
// # Looking
//
//	; avx2: patterns          the assembly for the tier of that name
//	; avx2 loop: patterns     its hottest loop: of the innermost, the one with the most vector code
//	; after PASS: patterns    the IR for AVX2; the first pass, "clean", shows what the builder simplifies
//	; refuse: text            compiling must be refused with a message that contains the text
//
// A pattern is a whole word, or any text in double quotes. It must appear; with ! before it, it must
// not; with *3 after it, it must appear exactly three times. The pattern <=9 allows at most nine
// instructions. Vector parameters and results are compiled as loads and stores, which <= leaves
// out of the count after a pass, along with bitcasts, splats and the return.
package filetest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/backend"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/irrun"
)

// A Test is one function of a file, with what to check.
type Test struct {
	Func       *ir.Func
	directives []directive
}

type directive struct {
	place      string
	kind, text string
}

// Any comment that starts with lower-case words and a colon is a directive, so a misspelt one is an error.
var directiveLine = regexp.MustCompile(`^\s*; ([a-z][a-z0-9]*(?: [a-z0-9]+)?):(.*)`)

// Parse reads the tests of a file. Each function ends with a brace at the start of a line.
func Parse(file, text string) ([]Test, error) {
	var tests []Test
	var next Test
	lines, first := strings.Split(text, "\n"), 0
	for i, line := range lines {
		if m := directiveLine.FindStringSubmatch(line); m != nil {
			next.directives = append(next.directives, directive{fmt.Sprintf("%s:%d", file, i+1), m[1], strings.TrimSpace(m[2])})
		}
		if strings.TrimRight(line, " \r") != "}" {
			continue
		}
		var err error
		if next.Func, err = ir.Parse(file, strings.Repeat("\n", first)+strings.Join(lines[first:i+1], "\n")); err != nil {
			return nil, err
		}
		if len(next.directives) == 0 {
			return nil, fmt.Errorf("%s:%d: nothing is checked of %s", file, i+1, next.Func.Name)
		}
		tests, next, first = append(tests, next), Test{}, i+1
	}
	if len(next.directives) > 0 {
		return nil, fmt.Errorf("%s: no function follows", next.directives[0].place)
	}
	return tests, nil
}

// Check returns an error for each line of the test that does not hold.
func (t Test) Check() error {
	var errs []error
	for _, tier := range backend.Tiers {
		directives := slices.DeleteFunc(slices.Clone(t.directives), func(d directive) bool { return !d.concerns(tier) })
		if len(directives) == 0 {
			continue
		}
		p, err := irrun.CompileFor(t.Func, tier)
		for _, d := range directives {
			if problem := t.check(d, p, err); problem != nil {
				errs = append(errs, fmt.Errorf("%s: %w (for %s)", d.place, problem, tier.Name))
				if problem == err {
					break
				}
			}
		}
	}
	return errors.Join(errs...)
}

func (d directive) concerns(tier *backend.Tier) bool {
	return d.kind == "run" || d.kind == "refuse" || tier == cmp.Or(backend.Named(strings.TrimSuffix(d.kind, " loop")), backend.AVX2)
}

func (t Test) check(d directive, p *irrun.Program, compileErr error) error {
	pass, isAfter := strings.CutPrefix(d.kind, "after ")
	switch _, refused := compileErr.(diag.Refusals); {
	case d.kind == "refuse" && refused && strings.Contains(compileErr.Error(), d.text):
		return nil
	case compileErr != nil:
		return compileErr
	case d.kind == "refuse":
		return errors.New("it was not refused")
	case d.kind == "run":
		return run(p, d.text)
	case d.kind == p.Tier.Name:
		return instructions(p.Assembly()).match(d.text)
	case d.kind == p.Tier.Name+" loop":
		loop, ok := instructions(p.Assembly()).hottestLoop()
		if !ok {
			return fmt.Errorf("there is no loop in\n%s", p.Assembly())
		}
		return loop.match(d.text)
	case !isAfter:
		return fmt.Errorf("%q is not a directive", d.kind)
	}
	for _, s := range p.Stages {
		if s.Pass == pass {
			return irListing(s.Func).match(d.text)
		}
	}
	return fmt.Errorf("there is no pass %q", pass)
}

func run(p *irrun.Program, text string) error {
	f := p.Source
	args, expected, hasArrow := strings.Cut(text, "->")
	call, err := parseCall(f, args)
	if err != nil {
		return err
	}
	reference, err := irrun.Interpret(f, call)
	if err != nil {
		return err
	}
	if hasArrow {
		want, err := parseOutcome(f, call, expected, reference.Trap)
		if err != nil {
			return err
		}
		if err := irrun.Compare(f, reference, want); err != nil {
			return fmt.Errorf("as written: %w", err)
		}
	}
	return p.Check(call, reference)
}
