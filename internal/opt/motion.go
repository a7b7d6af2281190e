package opt

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/reuse"
)

// Move puts each pure instruction where it runs least often. It sinks into the branch or block
// that holds all its uses, and past the exits before the first of them, but never into a loop. Then
// it rises out of the loops in which its operands do not change, unless it is on a rare path there:
// its result would take a register from the code that does run.
func Move(f *ir.Func) *ir.Func {
	f = ir.Clean(f).Consumed()
	heap, n := f.Idle(), f.NumValues()
	// The first home is nowhere, where parameters and constants are.
	m := &mover{f: f, values: reuse.Zeros[moved](heap, n), stack: reuse.Room[ir.Value](heap, n), risen: reuse.Room[ir.Value](heap, n/4)}
	m.homes = append(make([]home, 1, 2+2*f.NumRegions()), home{body: &f.Body})
	const top = 1
	m.survey(top)
	m.sink(top)
	m.hoist(top)
	mayShare := f.MayHaveTwin(m.risen, heap)
	if heap.Close(); mayShare {
		return ir.Rewrite(f, nil) // what has come together may be shared
	}
	return f
}

// A home is a body.
type home struct {
	body   *[]ir.Value
	parent homeID
	region ir.Value
	depth  int32
	loop   bool
	rare   bool
}

type homeID int32

// A use is the latest place that comes before all the uses of a value: just before an instruction.
type use struct {
	home   homeID
	before ir.Value
}

// moved is what the mover knows about a value.
type moved struct {
	home     homeID
	inner    homeID // of a region: its body, which its second arm follows
	position int32
	firstUse use
	sunk     ir.Value // the first of what goes in before it
	next     ir.Value // if it has sunk, what goes in after it
	feeds    bool     // some pure instruction reads it, and could not rise without it
}

type mover struct {
	f      *ir.Func
	values []moved
	homes  []home
	stack  []ir.Value
	risen  []ir.Value // only these can meet a twin: what sinks was visible already wherever it goes
}

func (m *mover) survey(h homeID) {
	f := m.f
	for i, v := range *m.homes[h].body {
		m.values[v].home, m.values[v].position = h, int32(i)
		if !f.Op(v).IsRegion() {
			continue
		}
		r, flags, inner := f.Region(v), f.At(v).Flags, homeID(len(m.homes))
		arm := func(body *[]ir.Value, rare ir.Flags) home {
			return home{body: body, parent: h, region: v, depth: m.homes[h].depth + 1, loop: f.Op(v).IsLoop(), rare: flags&rare != 0}
		}
		m.homes, m.values[v].inner = append(m.homes, arm(&r.Body, ir.Unlikely), arm(&r.Else, ir.Likely)), inner
		m.inArms(v, m.survey)
		for _, p := range r.Params {
			m.values[p].home = inner
		}
		for _, res := range r.Results {
			m.values[res].home = h
		}
	}
}

// inArms visits the bodies of v, if it is a region.
func (m *mover) inArms(v ir.Value, visit func(homeID)) {
	if inner := m.values[v].inner; inner != 0 {
		visit(inner)
		visit(inner + 1)
	}
}

func (m *mover) outward(u use) use { return use{m.homes[u.home].parent, m.homes[u.home].region} }

func (m *mover) precedes(v, w ir.Value) bool { return m.values[v].position < m.values[w].position }

// noteUse records that an instruction, which goes in at u, reads arg.
func (m *mover) noteUse(arg *moved, u use) {
	old := arg.firstUse
	for u.home != old.home {
		if m.homes[u.home].depth > m.homes[old.home].depth {
			u = m.outward(u)
		} else {
			old = m.outward(old)
		}
	}
	if arg.firstUse = u; m.precedes(old.before, u.before) {
		arg.firstUse = old
	}
}

// sink visits instructions after all their users, so that a whole expression follows its root.
func (m *mover) sink(h homeID) {
	f, body, values := m.f, *m.homes[h].body, m.values
	kept, nextBranch := len(body), ir.None
	for _, v := range slices.Backward(body) {
		op, val, at := f.Op(v), &values[v], use{h, v}
		if val.inner != 0 {
			m.inArms(v, m.sink)
		} else if to := val.firstUse; op.IsPure() && to.home != 0 && (to.home != h || nextBranch != ir.None && !f.Type(v).IsVector()) {
			at = m.destination(v, nextBranch)
		}
		if at.before == v {
			kept--
			body[kept] = v
		} else {
			anchor := &values[at.before]
			val.home, val.next, anchor.sunk = at.home, anchor.sunk, v
		}
		if op == ir.If {
			nextBranch = v
		}
		for _, a := range f.Args(v) {
			arg := &values[a]
			if arg.feeds = arg.feeds || op.IsPure(); arg.firstUse.home == 0 {
				arg.firstUse = at
			} else if arg.home != 0 {
				m.noteUse(arg, at)
			}
		}
	}
	*m.homes[h].body = body[kept:]
}

// destination returns where the pure instruction v is to go, given the next If in its body.
func (m *mover) destination(v, nextBranch ir.Value) use {
	h, to := m.values[v].home, m.values[v].firstUse
	for u := to; u.home != h; u = m.outward(u) {
		if m.homes[u.home].loop {
			to = m.outward(u)
		}
	}
	// Within its own body it only passes branches that may leave, and then only if it is a scalar
	// and no jump is next to read it; anything else would lengthen the lives of its operands.
	passes := nextBranch != ir.None && m.precedes(nextBranch, to.before) && !m.f.Type(v).IsVector() && !m.f.Op(to.before).IsJump()
	if to.home != h || passes {
		return to
	}
	return use{h, v}
}

// hoist also puts in what sink has sunk. It refills each body, from a copy on the stack.
func (m *mover) hoist(h homeID) {
	body, start := m.homes[h].body, len(m.stack)
	m.stack, *body = append(m.stack, *body...), (*body)[:0]
	for _, anchor := range m.stack[start:] {
		val := &m.values[anchor]
		for v := val.sunk; v != ir.None; v = m.values[v].next {
			m.raise(v, h)
		}
		if val.inner != 0 {
			m.inArms(anchor, m.hoist)
		}
		m.raise(anchor, h)
	}
	m.stack = m.stack[:start]
}

// raise appends v, which is in h, to the body where it belongs.
func (m *mover) raise(v ir.Value, h homeID) {
	in, val := m.f.At(v), &m.values[v]
	isHeld := m.values[in.Args[0]].home == h || m.values[in.Args[1]].home == h // as most are, by an operand
	// A scalar condition is cheaper to test again than to keep.
	if !isHeld && in.Op.IsPure() && (!in.Op.IsCompare() || in.Type.IsVector() || val.feeds) {
		if outer := m.outermost(v, h); outer != h {
			h, m.risen = outer, append(m.risen, v)
		}
	}
	body := m.homes[h].body
	*body = append(*body, v)
	val.home = h
}

// outermost returns the body just outside the outermost loop that v can leave, or h.
func (m *mover) outermost(v ir.Value, h homeID) homeID {
	var deepest int32
	for _, a := range m.f.Args(v) {
		deepest = max(deepest, m.homes[m.values[a].home].depth)
	}
	best := h
	for at := &m.homes[h]; at.depth > deepest && !at.rare; at = &m.homes[at.parent] {
		if at.loop {
			best = at.parent
		}
	}
	return best
}
