package spmd

import (
	"slices"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/shape"
)

// A Report says what Widen made of one loop.
type Report struct {
	Pos          diag.Pos
	Stuck        *diag.Refusal // if set, why the loop has one lane
	Lanes        int
	Unroll       int   // vectors in one trip of the main loop
	Tail         []int // the lanes of the narrower steps that follow it
	MaskedTail   bool
	BreakEven    int // about how many iterations it takes to beat the same loop in Go, call included
	OverlapTests int
	Values       []ValueReport
	Accesses     []AccessReport
	Carried      []CarriedReport
	Checks       []diag.Pos // those that every step makes; the others were made before the loop
	Exits        []diag.Pos
	StepOverlaps []diag.Pos // the overlap tests that every step makes
	Serial       []diag.Pos // what runs for one lane after another
}

// A ValueReport is the shape of one value that the loop computes.
type ValueReport struct {
	Pos     diag.Pos
	Type    ir.Type
	Shape   shape.Shape
	Op      ir.Op
	Bytes   int  // per lane of the widest vector that it makes or takes; 0 if steps do without one
	ByConst bool // its last operand is a constant
}

// An AccessReport is the way in which the lanes make one load or store.
type AccessReport struct {
	Pos           diag.Pos
	Buffer        string
	Elem          ir.Elem
	Store, Masked bool
	Kind          string // one of the kinds of access
}

// A CarriedReport is what a variable that passes between iterations was recognised as.
type CarriedReport struct {
	Pos        diag.Pos
	Name, Kind string // one of the kinds of carried variable
}

// The kinds of access.
const (
	Broadcast   = "broadcast"
	Contiguous  = "contiguous"
	Interleaved = "interleaved"
	Repeated    = "repeated"
	Packed      = "packed"
	Private     = "private"
	Gather      = "gather"
	Scatter     = "scatter"
	LaneByLane  = "lane by lane"
	Bitmap      = "bitmap"
)

// The kinds of carried variable.
const (
	Reduction  = "reduction"
	RunningSum = "running sum"
	LastValue  = "last value"
	BestValue  = "best value"
	Companion  = "goes with the best"
)

// accessNames names each kind as a load and as a store.
var accessNames = [...][2]string{
	broadcast: {Broadcast}, contiguous: {Contiguous, Contiguous}, interleaved: {Interleaved, Interleaved}, sliding: {Interleaved},
	repeated: {Repeated}, cycling: {Contiguous, Contiguous}, packed: {1: Packed}, private: {Private, Private},
	scattered: {Gather, Scatter}, serially: {LaneByLane, LaneByLane},
}

func (w *widening) report() Report {
	f := w.f
	r := Report{
		Pos: f.Place(w.region), Lanes: w.stages[0].lanes, Unroll: w.stages[0].unroll, MaskedTail: w.stages[len(w.stages)-1].masked,
		OverlapTests: w.tests,
	}
	r.BreakEven = w.breakEven()
	for _, st := range w.stages[1:] {
		r.Tail = append(r.Tail, st.lanes)
	}
	isBitmap := w.setsBitmap()
	for _, v := range w.instrs {
		switch op := f.Op(v); {
		case op.IsMemory():
			kind := choose(isBitmap && w.serial[v], Bitmap, accessNames[w.kindOf(v)][choose(op.IsStore(), 1, 0)])
			access := AccessReport{f.Place(v), w.bufferName(v), f.Accessed(v).Elem, op.IsStore(), !f.IsUnmasked(v), kind}
			r.Accesses = append(r.Accesses, access)
		case op == ir.Check:
			r.Checks = append(r.Checks, f.Place(v))
		case op == ir.Require && ComparesAddresses(f, f.Arg(v, 0)):
			r.StepOverlaps = append(r.StepOverlaps, f.Place(v))
		case op == ir.Require:
			r.Exits = append(r.Exits, f.Place(v))
		}
		if e := f.Type(v).Elem; e != ir.Void && e != ir.Ptr && f.Op(v) != ir.Any {
			args := f.Args(v)
			r.Values = append(r.Values, ValueReport{
				Pos: f.Place(v), Type: f.Type(v), Shape: w.shapes.Of(v), Op: f.Op(v),
				Bytes: choose(w.isAvoided(v), 0, w.elemSize(v)), ByConst: f.IsConst(args[len(args)-1]),
			})
		}
		if w.serial[v] && !isBitmap {
			r.Serial = append(r.Serial, f.Place(v))
		}
	}
	carry := func(slot int, kind string) {
		r.Carried = append(r.Carried, CarriedReport{w.placeOf(w.next()[slot]), f.Text(w.carried[slot]), kind})
	}
	for _, s := range w.sums {
		carry(s.slot, choose(s.running, RunningSum, Reduction))
	}
	for _, p := range w.picks {
		carry(p.slot, choose(p.order.less == ir.Invalid, LastValue, BestValue))
		for _, q := range p.companions {
			carry(q.slot, Companion)
		}
	}
	return r
}

// callTrips is how many iterations of a light loop Go runs in the time that a call of assembly takes.
const callTrips = 8

func (w *widening) breakEven() int {
	last := w.stages[len(w.stages)-1]
	switch {
	case last.masked && last.fewest == 0:
		scalar := len(w.instrs) + w.costOf(w.body, func(ir.Value) bool { return false })
		return min((w.stepCost(w.target, last.lanes)+maskedCost*len(w.accesses))/scalar+1, callTrips)
	case slices.ContainsFunc(w.instrs, func(v ir.Value) bool { return w.f.Op(v) == ir.Store && w.kindOf(v) == packed }):
		return 2 * callTrips // a step saves little where Go's branches are predicted
	}
	return callTrips
}

// ComparesAddresses reports whether cond is an overlap test: one that looks at the distance between two buffers.
func ComparesAddresses(f *ir.Func, cond ir.Value) bool {
	seen := map[ir.Value]bool{}
	var reaches func(v ir.Value) bool
	reaches = func(v ir.Value) bool {
		first := !seen[v]
		seen[v] = true
		return f.Op(v) == ir.PtrDiff || first && f.Op(v).IsLanewise() && slices.ContainsFunc(f.Args(v), reaches)
	}
	return reaches(cond)
}
