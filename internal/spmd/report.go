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
	OverlapTests int
	Values       []ValueReport
	Accesses     []AccessReport
	Carried      []CarriedReport
	Checks       []diag.Pos // those that every step makes; the others were made before the loop
	Exits        []diag.Pos
}

// A ValueReport is the shape of one value that the loop computes.
type ValueReport struct {
	Pos   diag.Pos
	Type  ir.Type
	Shape shape.Shape
}

// An AccessReport is the way in which the lanes make one load or store.
type AccessReport struct {
	Pos           diag.Pos
	Buffer        string
	Elem          ir.Elem
	Store, Masked bool
	Kind          string
}

// A CarriedReport is what a variable that passes between iterations was recognised as.
type CarriedReport struct {
	Pos        diag.Pos
	Name, Kind string
}

// accessNames names each kind as a load and as a store.
var accessNames = [...][2]string{
	broadcast: {"broadcast"}, contiguous: {"contiguous", "contiguous"}, interleaved: {"interleaved", "interleaved"},
	packed: {1: "packed"}, private: {"private", "private"}, scattered: {"gather", "scatter"}, serially: {"lane by lane", "lane by lane"},
}

func (w *widening) report() Report {
	f := w.f
	r := Report{Pos: f.Place(w.region), Lanes: w.stages[0].lanes, Unroll: w.stages[0].unroll, MaskedTail: w.stages[len(w.stages)-1].masked, OverlapTests: w.tests}
	for _, st := range w.stages[1:] {
		r.Tail = append(r.Tail, st.lanes)
	}
	_, isBitmap := w.bitmapOf(slices.DeleteFunc(slices.Clone(w.body), func(v ir.Value) bool { return !w.serial[v] }))
	for _, v := range w.instrs {
		switch op := f.Op(v); {
		case op.IsMemory():
			kind := choose(isBitmap && w.serial[v], "bitmap", accessNames[w.kindOf(v)][choose(op.IsStore(), 1, 0)])
			r.Accesses = append(r.Accesses, AccessReport{f.Place(v), w.bufferName(v), f.Accessed(v).Elem, op.IsStore(), !f.Is(f.Arg(v, ir.ArgMask), 1), kind})
		case op == ir.Check:
			r.Checks = append(r.Checks, f.Place(v))
		case op == ir.Require:
			r.Exits = append(r.Exits, f.Place(v))
		}
		if e := f.Type(v).Elem; e != ir.Void && e != ir.Ptr && f.Op(v) != ir.Any {
			r.Values = append(r.Values, ValueReport{f.Place(v), f.Type(v), w.shapes.Of(v)})
		}
	}
	carry := func(slot int, kind string) {
		r.Carried = append(r.Carried, CarriedReport{w.placeOf(w.next()[slot]), f.Text(w.carried[slot]), kind})
	}
	for _, s := range w.sums {
		carry(s.slot, choose(s.running, "running sum", "reduction"))
	}
	for _, p := range w.picks {
		carry(p.slot, choose(p.order.less == ir.Invalid, "last value", "best value"))
		for _, q := range p.companions {
			carry(q.slot, "goes with "+w.nameOf(p.param))
		}
	}
	return r
}
