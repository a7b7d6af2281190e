package spirv

import (
	"cmp"
	"slices"
)

// The survey nests the blocks of a function in regions. A block where paths meet becomes the follower
// of a region that holds those paths, so that a branch to it is a break. Any other block is placed
// where the one branch to it is. The merge instructions say where paths meet, but for the cases of a
// switch that others fall into.
//
//	H: LoopMerge M C; ...        loop { H; group { ... leave to C ... }; C ... repeat }; M
//	H: SelectionMerge M; A or B  H; choice { A ... leave to M } else { B ... }; M
//	H: Switch A, B; A falls to B H; group { group { guard { A ... }; leave to B }; B ... }; M
//
// In SPIR-V a value is visible wherever it dominates, but in the IR only within its region. So each
// region lists the values that escape from it, and the variables that it may write.

// A node is a region, or a step within one.
type node struct {
	kind nodeKind
	end  *instruction // the end of the block that it comes from
	from *block

	block  *block   // that a run runs, that an edge leads to, or that heads a loop
	target *node    // of a leave or a repeat
	cases  []uint64 // for which a guard is entered; a condition is 0 or 1

	// Of a region.
	body, otherwise []*node
	follower        *block
	parent          *node
	closed          bool
	escapes, writes []*instruction
}

type nodeKind uint8

const (
	run    nodeKind = iota // the code of a block
	edge                   // gives the phis of the next block their values
	leave                  // goes to the target's follower, or returns
	repeat                 // goes to the head of the target
	group
	guard // never left but by a jump to another region
	choice
	loop
)

// A placement is what the survey knows about a block.
type placement struct {
	exits          []exit // the last is taken if no other is
	entries, order int    // branches to it from blocks that can be reached, and when a depth-first walk left it
	incoming       map[source]*instruction
	follows, heads *node // while they are open
	placed         bool
}

type exit struct {
	to    *block
	cases []uint64
}

// A source identifies an operand of a phi.
type source struct{ phi, from *instruction }

// A planner surveys one function.
type planner struct {
	*surveyor
	function *function
	region   *node
	list     *[]*node
	deepest  int
}

// count finds the exits of the blocks that can be reached, and counts their entries.
func (p *planner) count(b *block) {
	b.exits = p.exitsOf(b.end)
	for _, e := range b.exits {
		if e.to.entries++; e.to.entries == 1 {
			p.count(e.to)
		}
	}
	p.walked++
	b.order, b.incoming = p.walked, map[source]*instruction{}
	for _, phi := range b.phis {
		for i := 0; i+1 < len(phi.operands); i += 2 {
			b.incoming[source{phi, phi.operands[i+1]}] = phi.operands[i]
		}
	}
}

func (p *planner) labelled(user, label *instruction) *block {
	if label.block == nil || label.block == p.function.blocks[0] {
		p.malformed(user, "%%%d is not a block that can be branched to", label.id)
	}
	return label.block
}

// exitsOf returns each block that a terminator may branch to, once.
func (p *planner) exitsOf(end *instruction) (exits []exit) {
	if end.role != jump && end.role != fork && end.role != dispatch {
		return nil
	}
	last := p.labelled(end, end.operands[len(end.operands)-1])
	place := map[*block]int{}
	add := func(label *instruction, value uint64) {
		if to := p.labelled(end, label); to != last {
			if place[to] == 0 {
				exits = append(exits, exit{to: to})
				place[to] = len(exits)
			}
			exits[place[to]-1].cases = append(exits[place[to]-1].cases, value)
		}
	}
	if end.role == fork {
		add(end.operands[1], 1)
	} else if end.role == dispatch {
		width := 1
		if t := end.operands[0].resultType; t != nil && t.name == "OpTypeInt" && t.literals[0] == 64 {
			width = 2
		}
		for pair := range slices.Chunk(end.literals, width+1) {
			if len(pair) <= width {
				p.malformed(end, "its last case has no label")
			}
			add(p.find(end, pair[width]), literal(pair[:width]))
		}
	}
	return append(exits, exit{to: last})
}

func (p *planner) add(n *node, from *block) *node {
	n.from, n.end, *p.list = from, from.end, append(*p.list, n)
	return n
}

// within adds a region, which fill fills. It returns the follower, unless that is nothing to this region.
func (p *planner) within(n *node, from, follower *block, fill func()) *block {
	if follower != nil && follower.entries > 0 && follower.follows == nil && !follower.placed {
		n.follower, follower.follows = follower, n
	}
	p.add(n, from)
	outer := p.list
	n.parent, p.region, p.list = p.region, n, &n.body
	p.descend(from.end, 1)
	fill()
	p.depth--
	if n.closed, p.region, p.list = true, n.parent, outer; n.follower != nil {
		n.follower.follows = nil
	}
	return n.follower
}

// descend notes that control is nested that much more deeply here.
func (p *planner) descend(at *instruction, levels int) {
	if p.depth += levels; p.depth > maxDepth {
		p.refuse(at, "control and calls are nested more deeply than the limit of %d", maxDepth)
	}
	p.deepest = max(p.deepest, p.depth)
}

// place adds a block, if there is one, and all that follows it in the current region.
func (p *planner) place(b *block) {
	for b != nil {
		if b.placed {
			p.refuse(b.instruction, "the control flow is not structured: paths meet at %%%d, which no merge instruction names", b.id)
		}
		b.placed = true
		if b.merge == nil || b.merge.role != loopMerge {
			p.run(b)
			b = p.end(b)
			continue
		}
		head, n := b, &node{kind: loop, block: b}
		b = p.within(n, head, p.labelled(head.merge, head.merge.operands[0]), func() {
			head.heads = n
			p.run(head)
			p.place(p.within(&node{kind: group}, head, p.labelled(head.merge, head.merge.operands[1]), func() { p.place(p.end(head)) }))
			head.heads = nil
		})
	}
}

func (p *planner) run(b *block) {
	p.add(&node{kind: run, block: b}, b)
	for _, in := range b.phis {
		in.home = p.region
	}
	for _, in := range b.code {
		p.instruction(in)
	}
	p.instruction(b.end)
}

// end adds the end of a block, and returns the block that comes next in the current region, if any.
func (p *planner) end(b *block) *block {
	if len(b.exits) == 0 {
		// A discarded pixel may have to run on for its neighbours, as if the discard were not there.
		target := p.region
		for target.parent != nil && (b.end.role != discard || target.follower == nil) {
			target = target.parent
		}
		p.add(&node{kind: leave, target: target}, b)
		return nil
	}
	if b.merge == nil || b.merge.role != selectionMerge {
		return p.branches(b)
	}
	merge := p.labelled(b.merge, b.merge.operands[0])
	var fallenInto []*block
	for _, e := range b.exits {
		if e.to != merge && e.to.entries > 1 && !e.to.isOpen() && (e.to.merge == nil || e.to.merge.role != loopMerge || e.to.entries > 2) {
			fallenInto = append(fallenInto, e.to)
		}
	}
	if len(b.exits) == 2 && len(fallenInto) == 0 {
		n := &node{kind: choice, cases: b.exits[0].cases}
		return p.within(n, b, merge, func() {
			p.place(p.branch(b, b.exits[0].to))
			p.list = &n.otherwise
			p.place(p.branch(b, b.exits[1].to))
		})
	}
	slices.SortFunc(fallenInto, func(x, y *block) int { return cmp.Compare(x.order, y.order) })
	return p.groups(b, append([]*block{merge}, fallenInto...))
}

// groups puts the branches of b in a group for each follower, the first outermost.
func (p *planner) groups(b *block, followers []*block) *block {
	if len(followers) == 0 {
		return p.branches(b)
	}
	return p.within(&node{kind: group}, b, followers[0], func() { p.place(p.groups(b, followers[1:])) })
}

func (b *block) isOpen() bool { return b.follows != nil || b.heads != nil }

// branches guards all the exits of a block but one, which it returns unless that is a jump too.
func (p *planner) branches(b *block) *block {
	exits := b.exits
	// Guarding the jump keeps the rest of the code from being nested.
	if b.end.role == fork && len(exits) == 2 && exits[0].to.follows == nil && exits[1].to.isOpen() {
		exits = []exit{{exits[1].to, []uint64{0}}, exits[0]}
	}
	for _, e := range exits[:len(exits)-1] {
		p.within(&node{kind: guard, cases: e.cases}, b, nil, func() { p.place(p.branch(b, e.to)) })
	}
	return p.branch(b, exits[len(exits)-1].to)
}

// branch adds a branch, and returns the block that it leads to if that must be placed right here.
func (p *planner) branch(from, to *block) *block {
	p.spend(from.end, len(to.phis))
	for _, phi := range to.phis {
		if x := to.incoming[source{phi, from.instruction}]; x != nil {
			p.use(x)
		}
	}
	switch {
	case to.follows != nil:
		p.add(&node{kind: leave, target: to.follows}, from)
	case to.heads != nil:
		p.add(&node{kind: repeat, target: to.heads}, from)
	default:
		p.add(&node{kind: edge, block: to}, from)
		return to
	}
	return nil
}
