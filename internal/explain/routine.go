package explain

import (
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/compile"
	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/regalloc"
	"github.com/weftsimd/weft/internal/spmd"
)

// A Routine is a function of the generated code, at each stage of its compilation.
type Routine struct {
	Name     string
	Stages   []Stage
	Assembly []Code // empty if it was refused

	reports []spmd.Report
	spills  int
}

// A Stage is a routine as a pass left it.
type Stage struct {
	Pass string
	Func *ir.Func
}

// frontEnd names the first stage, which no pass has touched.
const frontEnd = "source"

// A Code is a line of IR or assembly, and the line of source that it comes from, if any.
type Code struct {
	Text string
	From diag.Pos
}

// Code returns the stage's IR.
func (s Stage) Code() (code []Code) {
	for line := range s.Func.Lines() {
		at := s.Func.Place(line.Value)
		code = append(code, Code{line.Text, diag.Pos{File: at.File, Line: at.Line}})
	}
	return code
}

// after returns the routine as a pass left it, or nil if that had nothing to do.
func (r *Routine) after(pass string) *ir.Func {
	if i := slices.IndexFunc(r.Stages, func(s Stage) bool { return s.Pass == pass }); i >= 0 {
		return r.Stages[i].Func
	}
	return nil
}

// tripLimits returns the lengths of inner loops that the routine's lanes rely on.
func (r *Routine) tripLimits() []spmd.TripLimit {
	if i := slices.IndexFunc(r.Stages, func(s Stage) bool { return s.Pass == "shorten" }); i > 0 {
		return spmd.TripLimits(r.Stages[i-1].Func)
	}
	return nil
}

// compile returns as many stages as f got through, even with an error.
func (k *Kernel) compile(name string, f *ir.Func) (*Routine, error) {
	r := &Routine{Name: name, Stages: []Stage{{frontEnd, f}}}
	f, err := compile.Lower(f, compile.Options{
		Target: k.tier.Target, Verify: true,
		Trace:  func(pass string, f *ir.Func) { r.Stages = append(r.Stages, Stage{pass, f}) },
		Report: func(report spmd.Report) { r.reports = append(r.reports, report) },
	})
	if err != nil {
		return r, err
	}
	f, _ = f.WithoutUnusedParams()
	p, err := k.tier.Compile(f, regalloc.Options{})
	if err != nil {
		return r, err
	}
	r.spills = p.Traffic().LoopSpills

	// The back end shows where code comes from by comments, which here hold the number of the place.
	const mark = "@"
	var from diag.Pos
	file := k.tier.Assembly(name, p, func(pos int32) string { return mark + strconv.Itoa(int(pos)) })
	for text := range strings.Lines(file[strings.Index(file, "TEXT "):]) {
		text = strings.TrimSuffix(text, "\n")
		if number, ok := strings.CutPrefix(text, "\t// "+mark); ok {
			pos, _ := strconv.Atoi(number)
			from = f.Pool.Place(ir.Pos(pos))
		} else if strings.HasPrefix(text, "\t") {
			r.Assembly = append(r.Assembly, Code{text, diag.Pos{File: from.File, Line: from.Line}})
		} else if r.Assembly = append(r.Assembly, Code{Text: text}); strings.HasPrefix(text, "TEXT ") {
			from = diag.Pos{}
		}
	}
	return r, nil
}
