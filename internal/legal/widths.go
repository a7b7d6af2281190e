package legal

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/target"
)

// chooseWidths returns the integer element in which each Bool vector is computed.
//
// A comparison has the width of its operands, and a select or memory op wants that of its data.
// Constants and splats can be made at any width, and have none here. The rest (logic, shuffles, and what
// regions pass) may choose, to spend the fewest instructions, with those in loops counting for more.
// Each web of such masks first takes the best single width, since one mask of a cycle gains nothing
// by changing alone; then single masks change for as long as that helps.
func chooseWidths(f *ir.Func, t *target.Target) []ir.Elem {
	if all := allWords(f, t); all != nil {
		return all
	}
	w := &widths{f: f, t: t, of: ir.Table[ir.Elem](f), nodes: make([]*maskNode, f.NumValues())}
	w.scan(f.Body, 1)
	seen := ir.Table[bool](f)
	for _, v := range w.flexible {
		if web := w.web(v, seen, nil); web != nil {
			w.improve(web)
		}
	}
	for changed := true; changed; {
		changed = false
		for _, v := range w.flexible {
			changed = w.improve([]ir.Value{v}) || changed
		}
	}
	return w.of
}

// allWords returns the widths if there is nothing to choose: all that is compared, selected or masked
// is words, in so few registers that narrower logic would not repay its conversions. Otherwise it returns nil.
func allWords(f *ir.Func, t *target.Target) []ir.Elem {
	widths := ir.Table[ir.Elem](f)
	for v := range ir.Value(f.NumValues()) {
		in := f.At(v)
		var data ir.Type
		switch {
		case in.Op.IsCompare():
			data = f.Type(in.Args[0])
		case in.Op == ir.Select && !isMask(in.Type):
			data = in.Type
		case in.Op.IsMemory() && isMask(f.Type(in.Args[ir.ArgMask])):
			data = f.Accessed(v)
		}
		if data.IsVector() && (data.Elem.Size() != wordBytes || data.Size() > 2*t.VectorBytes) {
			return nil
		}
		if isMask(in.Type) && in.Op != ir.Const && in.Op != ir.Splat {
			widths[v] = ir.I32
		}
	}
	return widths
}

type widths struct {
	f        *ir.Func
	t        *target.Target
	of       []ir.Elem
	nodes    []*maskNode
	flexible []ir.Value
}

type maskNode struct {
	weight     int // how often it is computed
	isFlexible bool
	inputs     []ir.Value // masks that it wants at its own width
	readers    []maskReader
}

// A maskReader wants a mask at the width of another one or, if that is None, at a fixed width.
type maskReader struct {
	like   ir.Value
	width  ir.Elem
	weight int
}

const (
	tripsPerLoop = 8
	maxWeight    = 1 << 24
)

func (w *widths) scan(body []ir.Value, weight int) {
	f := w.f
	for _, v := range body {
		switch in := f.At(v); {
		case in.Op.IsRegion():
			r, inner := f.Region(v), weight
			if in.Op == ir.Loop {
				inner = min(weight*tripsPerLoop, maxWeight)
				w.defineAll(r.Params, inner)
				w.pass(r.Args, r.Params, weight)
			}
			w.defineAll(r.Results, weight)
			w.scan(r.Body, inner)
			w.scan(r.Else, inner)
		case in.Op == ir.Break:
			w.pass(f.Args(v), f.Region(f.Target(v)).Results, weight)
		case in.Op == ir.Continue:
			w.pass(f.Args(v), f.Region(f.Target(v)).Params, weight)
		case in.Op.IsMemory():
			w.readAt(in.Args[ir.ArgMask], f.Accessed(v).Elem, weight)
		case !isMask(in.Type):
			if in.Op == ir.Select {
				w.readAt(in.Args[0], in.Type.Elem, weight)
			}
		case in.Op.IsCompare():
			w.nodes[v], w.of[v] = &maskNode{weight: weight}, f.Type(in.Args[0]).AsInt().Elem
		case in.Op != ir.Splat:
			w.define(v, weight)
			for _, x := range f.Args(v) {
				w.readLike(x, v, weight)
			}
		}
	}
}

func (w *widths) define(v ir.Value, weight int) {
	w.nodes[v], w.of[v] = &maskNode{weight: weight, isFlexible: true}, ir.I32
	w.flexible = append(w.flexible, v)
}

func (w *widths) defineAll(slots []ir.Value, weight int) {
	for _, v := range slots {
		if isMask(w.f.Type(v)) {
			w.define(v, weight)
		}
	}
}

func (w *widths) pass(args, slots []ir.Value, weight int) {
	for i, x := range args {
		w.readLike(x, slots[i], weight)
	}
}

func (w *widths) readLike(x, by ir.Value, weight int) {
	if n := w.nodes[x]; n != nil {
		n.readers = append(n.readers, maskReader{like: by, weight: weight})
		w.nodes[by].inputs = append(w.nodes[by].inputs, x)
	}
}

func (w *widths) readAt(x ir.Value, data ir.Elem, weight int) {
	if n := w.nodes[x]; n != nil {
		n.readers = append(n.readers, maskReader{width: intOfSize(data.Size()), weight: weight})
	}
}

// web appends the flexible masks that are connected to v and have not been seen.
func (w *widths) web(v ir.Value, seen []bool, web []ir.Value) []ir.Value {
	n := w.nodes[v]
	if n == nil || !n.isFlexible || seen[v] {
		return web
	}
	seen[v], web = true, append(web, v)
	for _, x := range n.inputs {
		web = w.web(x, seen, web)
	}
	for _, r := range n.readers {
		web = w.web(r.like, seen, web)
	}
	return web
}

// improve gives masks, which have one width, the best one, and reports whether that is a change.
func (w *widths) improve(masks []ir.Value) bool {
	affected := slices.Clone(masks)
	for _, v := range masks {
		affected = append(affected, w.nodes[v].inputs...)
	}
	slices.Sort(affected)
	affected = slices.Compact(affected)
	try := func(e ir.Elem) (cost int) {
		for _, v := range masks {
			w.of[v] = e
		}
		for _, v := range affected {
			cost += w.cost(v)
		}
		return cost
	}
	was := w.of[masks[0]]
	best, least := was, try(was)
	for e := ir.I8; e <= ir.I64; e++ {
		if cost := try(e); cost < least {
			best, least = e, cost
		}
	}
	try(best)
	return best != was
}

// cost estimates the instructions that compute v and convert it for its readers.
func (w *widths) cost(v ir.Value) int {
	n, own := w.nodes[v], w.of[v]
	registers := func(e ir.Elem) int { return max(w.f.Type(v).Of(e).Size()/w.t.VectorBytes, 1) }
	var wanted [ir.I64 + 1]int
	for _, r := range n.readers {
		if r.like != ir.None {
			r.width = w.of[r.like]
		}
		// A conversion is hoisted to where v is made, or sinks to its reader.
		wanted[r.width] = max(wanted[r.width], min(r.weight, n.weight))
	}
	cost := n.weight * registers(own)
	for e := ir.I8; e <= ir.I64; e++ {
		if e != own {
			cost += 2 * wanted[e] * registers(max(e, own))
		}
	}
	return cost
}
