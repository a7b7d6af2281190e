package opt

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
)

// Move puts each pure instruction where it runs least often. It sinks into the branch or block
// that holds all its uses, and past the exits before the first of them, but never into a loop. Then
// it rises out of the loops in which its operands do not change, unless it is on a rare path there:
// its result would take a register from the code that does run.
func Move(f *ir.Func) *ir.Func {
	f = ir.Rewrite(f, nil)
	m := &mover{f: f, homes: make([]*home, f.NumValues()), firstUse: make([]use, f.NumValues()), feedsPure: make([]bool, f.NumValues())}
	top := &home{body: &f.Body}
	m.survey(top)
	m.sink(top)
	m.hoist(top)
	return f
}

// A home is a body.
type home struct {
	body   *[]ir.Value
	parent *home
	region ir.Value
	depth  int
	loop   bool
	rare   bool
	inner  map[ir.Value][]*home
	added  map[ir.Value][]ir.Value // what goes in before each instruction, last first
}

// A use is the latest place that comes before all the uses of a value: just before an instruction.
type use struct {
	home   *home
	before ir.Value
}

type mover struct {
	f         *ir.Func
	homes     []*home
	firstUse  []use
	position  []int
	feedsPure []bool // some pure instruction reads it, and could not rise without it
}

func (m *mover) survey(h *home) {
	f := m.f
	if m.position == nil {
		m.position = make([]int, f.NumValues())
	}
	h.inner, h.added = map[ir.Value][]*home{}, map[ir.Value][]ir.Value{}
	for i, v := range *h.body {
		m.homes[v], m.position[v] = h, i
		if !f.Op(v).IsRegion() {
			continue
		}
		r, flags := f.Region(v), f.At(v).Flags
		for arm, body := range []*[]ir.Value{&r.Body, &r.Else} {
			rare := flags&[]ir.Flags{ir.Unlikely, ir.Likely}[arm] != 0
			inner := &home{body: body, parent: h, region: v, depth: h.depth + 1, loop: f.Op(v).IsLoop(), rare: rare}
			h.inner[v] = append(h.inner[v], inner)
			m.survey(inner)
		}
		for _, p := range r.Params {
			m.homes[p] = h.inner[v][0]
		}
		for _, res := range r.Results {
			m.homes[res] = h
		}
	}
}

func (u use) outward() use { return use{u.home.parent, u.home.region} }

func (m *mover) noteUses(v ir.Value, at use) {
	for _, a := range m.f.Args(v) {
		m.feedsPure[a] = m.feedsPure[a] || m.f.Op(v).IsPure()
		u, old := at, m.firstUse[a]
		for old.home != nil && u.home != old.home {
			if u.home.depth > old.home.depth {
				u = u.outward()
			} else {
				old = old.outward()
			}
		}
		if old.home != nil && m.position[old.before] < m.position[u.before] {
			u = old
		}
		m.firstUse[a] = u
	}
}

// sink visits instructions after all their users, so that a whole expression follows its root.
func (m *mover) sink(h *home) {
	f := m.f
	var kept []ir.Value
	nextBranch := ir.None
	for _, v := range slices.Backward(*h.body) {
		for _, inner := range h.inner[v] {
			m.sink(inner)
		}
		at := use{h, v}
		if to := m.firstUse[v]; f.Op(v).IsPure() && to.home != nil {
			for u := to; u.home != h; u = u.outward() {
				if u.home.loop {
					to = u.outward()
				}
			}
			// Within its own body it only passes branches that may leave, and then only if it is a
			// scalar or feeds a branch; anything else would lengthen the lives of its operands.
			if to.home != h || nextBranch != ir.None && m.position[to.before] > m.position[nextBranch] && m.feedsMoved(v, to) {
				at = to
			}
		}
		if at.before == v {
			kept = append(kept, v)
		} else {
			at.home.added[at.before], m.homes[v] = append(at.home.added[at.before], v), at.home
		}
		if f.Op(v) == ir.If {
			nextBranch = v
		}
		m.noteUses(v, at)
	}
	slices.Reverse(kept)
	*h.body = kept
}

func (m *mover) feedsMoved(v ir.Value, to use) bool {
	return !m.f.Type(v).IsVector() && !m.f.Op(to.before).IsJump()
}

// hoist also puts in what sink has added.
func (m *mover) hoist(h *home) {
	f, old := m.f, *h.body
	*h.body = nil
	for _, anchor := range old {
		slices.Reverse(h.added[anchor])
		for _, v := range append(h.added[anchor], anchor) {
			for _, inner := range h.inner[v] {
				m.hoist(inner)
			}
			to := h
			// A scalar condition is cheaper to test again than to keep.
			if f.Op(v).IsPure() && !(f.Op(v).IsCompare() && !f.Type(v).IsVector() && !m.feedsPure[v]) {
				to = m.outermost(v, h)
			}
			*to.body, m.homes[v] = append(*to.body, v), to
		}
	}
}

// outermost returns the body just outside the outermost loop that v can leave, or h.
func (m *mover) outermost(v ir.Value, h *home) *home {
	deepest := 0
	for _, a := range m.f.Args(v) {
		if m.homes[a] != nil {
			deepest = max(deepest, m.homes[a].depth)
		}
	}
	best := h
	for ; h.depth > deepest && !h.rare; h = h.parent {
		if h.loop {
			best = h.parent
		}
	}
	return best
}
