package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
	"github.com/weftsimd/weft/internal/spmd"
)

// lanes is a marked loop as its author wrote it. What the vectoriser's report lacks of it, the
// vectoriser has moved out of the loop.
type lanes struct {
	*Kernel
	f      *ir.Func
	region ir.Value
	instrs []ir.Value
	shapes *shape.Shapes
}

func newLanes(k *Kernel, f *ir.Func, region ir.Value) *lanes {
	return &lanes{k, f, region, slices.Collect(f.All(f.Region(region).Body...)), shape.OfLoop(f, region)}
}

// assigned returns the name of the variable whose assignment v stands for, if it does.
func (l *lanes) assigned(v ir.Value) (name string, ok bool) {
	if l.f.Op(v) != ir.Store {
		return "", false
	}
	buffer := l.f.Arg(v, ir.ArgBuffer)
	return l.f.Text(buffer), l.f.Op(buffer) == ir.Data
}

// noteShapes marks the variables, branches and inner loops. A line that runs more than once, as in a
// helper that is called twice, gets the least uniform of its shapes.
func (l *lanes) noteShapes() {
	type subject struct {
		line diag.Pos
		name string // empty for control
	}
	f, found := l.f, map[subject]*Term{}
	var subjects []subject
	add := func(v ir.Value, name string, t *Term) {
		s := subject{diag.Pos{File: f.Place(v).File, Line: f.Place(v).Line}, name}
		if found[s] == nil {
			subjects = append(subjects, s)
		}
		if found[s] == nil || found[s].rank < t.rank {
			found[s] = t
		}
	}
	for _, v := range l.instrs {
		switch name, assigns := l.assigned(v); {
		case assigns && l.shapes.Varies(f.Arg(v, ir.ArgValue)):
			add(v, name, varying)
		case assigns:
			add(v, name, choose(l.shapes.IsUniform(f.Arg(v, ir.ArgValue)), uniform, counts))
		case f.Op(v).IsLoop():
			add(v, "", choose(l.diverges(v), varyingLoop, uniformLoop))
		case f.Op(v) == ir.If && f.Place(v).Line != f.Place(l.region).Line:
			add(v, "", choose(l.shapes.IsUniform(f.Args(v)[0]), uniformBranch, varyingBranch))
		case f.Op(v).IsJump() && f.Target(v) < l.region && f.Place(v).Line != f.Place(l.region).Line:
			l.note(f.Place(v), earlyExit)
		}
	}
	for _, s := range subjects {
		l.note(s.line, found[s], s.name)
	}
}

// diverges reports whether lanes leave an inner loop at different times.
func (l *lanes) diverges(inner ir.Value) bool {
	for v := range l.f.All(inner) {
		if target := l.f.Target(v); l.f.Op(v).IsJump() && l.region <= target && target < inner && l.shapes.Diverges(target, l.f.Op(v)) {
			return true
		}
	}
	return l.shapes.Diverges(inner, ir.Break)
}

// explain adds what the vectoriser and the back end made of the loop.
func (l *lanes) explain(whole *Routine) {
	at := l.f.Place(l.region)
	summary := l.loop(at)
	i := slices.IndexFunc(whole.reports, func(r spmd.Report) bool { return r.Pos == at })
	switch {
	case len(summary.Facts) > 0: // a loop around it was unrolled
		return
	case i < 0:
		summary.add("lanes", "none: the loop has no effect, or always ends in its first iteration")
		return
	}
	r := whole.reports[i]
	if r.Stuck != nil {
		summary.add("lanes", "1 (see the hint)")
		l.hint(r.Stuck.Pos, fmt.Sprintf(stuckHint, reason(*r.Stuck)))
		return
	}
	l.noteAccesses(r)
	l.noteCarried(r)
	l.hintArithmetic(r)
	once, each := l.noteChecks(r)
	once = append(once, slices.Repeat(tally{overlapTest}, r.OverlapTests+earlyOverlapTests(whole.after("speculate"), at))...)

	summary.add("lanes", describeLanes(r))
	summary.add("tail", describeTail(r))
	const ifOverlapping = "; if memory overlaps badly, the loop runs without lanes"
	summary.add("checks before", once.String()+choose(slices.Contains(once, overlapTest), ifOverlapping, ""))
	summary.add("checks per step", each.String())
	for _, limit := range slices.Compact(whole.tripLimits()) {
		if limit.Loop == at {
			summary.add("limit", fmt.Sprintf("counts are kept in 32 bits, so if the loop at line %d makes more than %d trips, "+
				"this one goes on without lanes", limit.Inner.Line, limit.Trips))
		}
	}
	summary.add("spills", describeSpills(whole))
	if whole.spills > fewSpills {
		l.hint(at, spillHint)
	}
}

// fewSpills cost too little to be worth a hint.
const fewSpills = 4

func describeSpills(r *Routine) string {
	if r.spills == 0 {
		return "none"
	}
	return count(r.spills, "place") + " where a value waits in memory for want of a register" +
		choose(len(r.reports) > 1, ", in this loop and its neighbours together", "")
}

func describeLanes(r spmd.Report) string {
	text := count(r.Lanes, "iteration") + " in each step"
	if r.Unroll > 1 {
		text += fmt.Sprintf(", and %d steps in a row while there are enough", r.Unroll)
	}
	return text
}

func describeTail(r spmd.Report) string {
	var ways []string
	for _, lanes := range r.Tail {
		ways = append(ways, fmt.Sprint(lanes, " at a time"))
	}
	ways = append(ways, choose(r.MaskedTail, "in one step with the spare lanes off", "one at a time"))
	return "the iterations left over run " + strings.Join(ways, ", then ")
}

func (l *lanes) noteAccesses(r spmd.Report) {
	for _, a := range r.Accesses {
		l.note(a.Pos, accessTerms[a.Kind][choose(a.Store, 1, 0)], a.Buffer)
		if a.Masked && (a.Kind == spmd.Contiguous || a.Kind == spmd.Interleaved) {
			l.note(a.Pos, masked)
		}
		if hint, ok := accessHints[a.Kind]; ok && (a.Store || a.Kind == spmd.Gather) {
			l.hint(a.Pos, fmt.Sprintf(hint, a.Buffer))
		}
	}
	for _, at := range r.Serial {
		l.note(at, laneByLane)
	}
	for _, v := range l.instrs {
		f := l.f
		if _, assigns := l.assigned(v); assigns || !f.Op(v).IsMemory() || !l.shapes.IsUniform(f.Arg(v, ir.ArgIndex)) {
			continue
		}
		buffer := f.Arg(v, ir.ArgBuffer)
		name := f.Text(buffer)
		if f.Op(buffer) == ir.Span && !slices.ContainsFunc(r.Accesses, func(a spmd.AccessReport) bool { return a.Buffer == name }) {
			l.note(f.Place(v), choose(f.Op(v) == ir.Load, loadedOnce, inRegister), name)
		}
	}
}

var accessHints = map[string]string{spmd.Gather: gatherHint, spmd.Scatter: scatterHint, spmd.LaneByLane: serialHint}

// noteCarried says what each carried variable is, where the source assigns it, in place of its shape.
func (l *lanes) noteCarried(r spmd.Report) {
	for _, c := range r.Carried {
		name := c.Name[:strings.IndexAny(c.Name+".", ".[")] // a struct's fields are assigned under its name
		for _, v := range l.instrs {
			assigned, assigns := l.assigned(v)
			line := l.line(l.f.Place(v))
			switch {
			case line == nil || l.f.Op(v) != ir.Store:
			case assigns && assigned == name && line.Pos.Line != l.f.Place(l.region).Line:
				line.forgetShape(name)
				l.note(line.Pos, carriedTerms[c.Kind], c.Name)
			case !assigns && l.f.Text(l.f.Arg(v, ir.ArgBuffer)) == c.Name:
				l.note(line.Pos, carriedTerms[c.Kind], c.Name)
			}
		}
	}
}

func (line *Line) forgetShape(name string) {
	line.Notes = slices.DeleteFunc(line.Notes, func(n *Note) bool {
		if n.Term != uniform && n.Term != counts && n.Term != varying {
			return false
		}
		n.Subjects = slices.DeleteFunc(n.Subjects, func(s string) bool { return s == name })
		return len(n.Subjects) == 0
	})
}

func (l *lanes) hintArithmetic(r spmd.Report) {
	const wide = 8
	data := 0
	for _, a := range r.Accesses {
		data = max(data, a.Elem.Size())
	}
	for _, v := range r.Values {
		switch {
		case v.Bytes == 0:
		case v.Op.IsDivision() && !v.ByConst:
			l.hint(v.Pos, divideHint)
		// A value that is only extended is nearly always an index, which a gather narrows again.
		case v.Bytes == wide && 0 < data && data < wide && v.Op != ir.ZExt && v.Op != ir.SExt &&
			!slices.Contains(r.Checks, v.Pos) && !slices.ContainsFunc(r.Accesses, func(a spmd.AccessReport) bool { return a.Pos == v.Pos }):
			l.hint(v.Pos, fmt.Sprintf(wideHint, 8*data))
		}
	}
}

func choose[T any](c bool, yes, no T) T {
	if c {
		return yes
	}
	return no
}
