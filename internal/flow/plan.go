package flow

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// A segment is where a state of the dispatch loop starts. It runs until it needs another state.
type segment struct {
	*routine
	body    []ir.Value
	loop    ir.Value // whose body this is, if any
	resumes bool     // it follows a call, so the frame is still the callee's
}

// A state numbers a segment, from 1.
type state int32

// The homes that are not states.
const (
	anywhere state = 0  // visible wherever it is used
	inFrame  state = -1 // a parameter or result of something that is split
)

// A routine is a finished function, and how it is split into segments.
type routine struct {
	*ir.Func
	copier *ir.Copier
	link   ir.Value
	entry  state
	size   int64 // of its frame

	places []place // by value
}

// A place is what linking knows about a value.
type place struct {
	home   state // the segment that computes it
	slot   int64 // where it is in the frame, unless 0
	splits bool  // it is a call, or a region that holds one
	header state // the segment that starts this loop's body
	after  state // the segment that follows this call or region
}

// usesLink reports whether v is one of the accesses that spell a call.
func (r *routine) usesLink(v ir.Value) bool {
	return r.Op(v).IsMemory() && r.Arg(v, ir.ArgBuffer) == r.link
}

func (r *routine) isCall(v ir.Value) bool { return r.usesLink(v) && r.At(v).Imm < 0 }

// findSplits marks the calls in body and the regions around them, and reports whether there are any.
func (r *routine) findSplits(body []ir.Value) (found bool) {
	for _, v := range body {
		splits := r.isCall(v)
		if r.Op(v).IsRegion() {
			splits = r.findSplits(r.Region(v).Body)
			splits = r.findSplits(r.Region(v).Else) || splits
		}
		r.places[v].splits, found = splits, found || splits
	}
	return found
}

func (r *routine) reserve(v ir.Value, bytes int64) {
	if p := &r.places[v]; p.slot == 0 {
		p.slot, r.size = r.size, r.size+bytes
	}
}

func (r *routine) keepInFrame(values []ir.Value) {
	for _, v := range values {
		r.places[v].home = inFrame
		r.reserve(v, slotSize(r.Type(v)))
	}
}

func (r *routine) isAway(v ir.Value, from state) bool {
	return r.places[v].home != anywhere && r.places[v].home != from
}

// use makes values available to a segment. A pointer cannot be stored, so it is computed again.
func (r *routine) use(values []ir.Value, s state) {
	for _, v := range values {
		switch {
		case !r.isAway(v, s):
		case r.Type(v).Elem == ir.Ptr:
			r.use(r.Args(v), s)
		default:
			r.reserve(v, slotSize(r.Type(v)))
		}
	}
}

func (l *linker) newSegment(s segment) state {
	l.segments = append(l.segments, s)
	return state(len(l.segments))
}

// plan splits a body that starts in the segment s.
func (l *linker) plan(r *routine, body []ir.Value, s state) {
	for i, v := range body {
		p := &r.places[v]
		if !p.splits {
			r.planWhole(v, s)
			continue
		}
		if !r.isCall(v) {
			l.planRegion(r, v, s)
		}
		if rest := body[i+1:]; len(rest) > 0 {
			s = l.newSegment(segment{routine: r, body: rest, resumes: r.isCall(v)})
			p.after = s
		}
	}
}

func (r *routine) planWhole(v ir.Value, s state) {
	for w := range r.All(v) {
		r.use(r.Args(w), s)
	}
	for _, x := range r.gives(v) {
		r.places[x].home = s
	}
	if r.Op(v) == ir.Local {
		r.reserve(v, (r.At(v).Imm+7)&^7)
	}
}

// gives returns the values that the instruction v defines.
func (r *routine) gives(v ir.Value) []ir.Value {
	if r.Op(v).IsRegion() {
		return r.Region(v).Results
	}
	return []ir.Value{v}
}

func (l *linker) planRegion(r *routine, v ir.Value, s state) {
	region := r.Region(v)
	r.use(region.Args, s)
	r.keepInFrame(region.Params)
	if r.Op(v).IsLoop() {
		s = l.newSegment(segment{routine: r, body: region.Body, loop: v})
		r.places[v].header = s
	}
	if r.Op(v) == ir.For {
		r.use(region.Args[1:2], s)
		for i, result := range region.Results {
			r.places[result].slot = r.places[region.Params[1+i]].slot
		}
	}
	r.keepInFrame(region.Results)
	l.plan(r, region.Body, s)
	l.plan(r, region.Else, s)
}

// prologue returns how many instructions of the main function come before its first call.
func (r *routine) prologue() int {
	n := slices.IndexFunc(r.Body, func(v ir.Value) bool { return r.places[v].splits || r.usesLink(v) })
	if n < 0 {
		return len(r.Body)
	}
	return n
}
