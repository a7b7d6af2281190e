package spirv

import (
	"slices"
)

// A usage is what the survey finds out about an instruction's result.
type usage struct {
	home *node        // the innermost region in which it can be seen
	root *instruction // of a pointer: the variable or parameter that it points into

	// Of a root.
	used, indexed bool         // indexed means by something other than a constant
	only          *instruction // the constant that is stored to the whole of it
	varies        bool         // something else is stored too
}

// A surveyor goes through the entry point and all that it calls.
type surveyor struct {
	*program
	work, walked, depth int
	written             map[write]bool
}

type write struct {
	region *node
	root   *instruction
}

func (p *program) survey() {
	for _, in := range p.globals {
		if in.role == declaration {
			in.declare()
		}
	}
	s := &surveyor{program: p, written: map[write]bool{}}
	s.plan(p.entry)
}

// declare makes a variable its own root.
func (in *instruction) declare() {
	if in.root = in; len(in.operands) > 0 {
		in.assign(in.operands[0])
	}
}

// assign notes what is stored to the whole of a root. Nil is anything, stored to any part.
func (u *usage) assign(x *instruction) {
	u.varies = u.varies || x == nil || x.role != constant || u.only != nil && u.only != x
	u.only = x
}

func (s *surveyor) spend(at *instruction, work int) {
	if s.work += work; s.work > maxWork {
		s.refuse(at, "the shader passes the limit of %d on the values and variables that its branches and calls hand on", maxWork)
	}
}

func (s *surveyor) plan(f *function) {
	p := &planner{surveyor: s, function: f, list: new([]*node)}
	first := f.blocks[0]
	if first.merge != nil && first.merge.role == loopMerge {
		s.malformed(first.merge, "the first block of a function cannot head a loop")
	}
	for _, param := range f.params {
		param.root = param
	}
	p.count(first)
	f.body = &node{kind: group}
	p.within(f.body, first, nil, func() { p.place(first) })
	f.body.writes = slices.DeleteFunc(f.body.writes, func(root *instruction) bool { return root.function == f && root.role == declaration })
	f.depth = p.deepest - s.depth
}

func (p *planner) instruction(in *instruction) {
	in.home = p.region
	for i, x := range in.operands {
		if p.use(x); in.operandLetter(i) == 'P' && x.root != nil {
			var stored *instruction
			if in.name == "OpStore" && x == x.root {
				stored = in.operands[1]
			}
			x.root.assign(stored)
			p.wrote(in, x.root)
		}
	}
	if !p.module.Meets(in.needs) {
		p.refuse(in, "%s can only be in a fragment shader", in.name)
	}
	switch in.role {
	case declaration:
		in.declare()
		p.locals = append(p.locals, in)
	case access:
		if in.root = in.operands[0].root; in.root != nil {
			varies := func(x *instruction) bool { return x.role != constant }
			in.root.indexed = in.root.indexed || slices.ContainsFunc(in.operands[1:], varies)
		}
	case call:
		p.call(in)
	}
}

// use makes a value escape from the regions that have closed since it was defined.
func (p *planner) use(x *instruction) {
	if x.root != nil {
		x.root.used = true
	}
	for ; x.home != nil && x.home.closed && x.resultType != nil; x.home = x.home.parent {
		p.spend(x, 1)
		x.home.escapes = append(x.home.escapes, x)
	}
}

// wrote adds a root to the writes of the regions that are open.
func (p *planner) wrote(at, root *instruction) {
	const cost = 8 // of an entry in a map, next to a leaf
	for n := p.region; n != nil && !p.written[write{n, root}]; n = n.parent {
		p.spend(at, cost)
		p.written[write{n, root}], n.writes = true, append(n.writes, root)
	}
}

// call gives the caller's roots what the callee does to its parameters.
func (p *planner) call(in *instruction) {
	callee, args := in.operands[0].function, in.operands[1:]
	switch {
	case in.operands[0].role != opensFunction || len(args) != len(callee.params):
		p.malformed(in, "%%%d is not a function of %d parameters", in.operands[0].id, len(args))
	case callee.body == nil:
		p.plan(callee)
	case callee.depth == 0:
		p.refuse(in, "this call is recursive")
	}
	p.descend(in, callee.depth)
	p.depth -= callee.depth
	for i, param := range callee.params {
		if root := args[i].root; root != nil {
			if root.indexed = root.indexed || param.indexed; param.varies || param.only != nil {
				root.assign(nil)
				p.wrote(in, root)
			}
		}
	}
	p.spend(in, len(callee.body.writes))
	for _, root := range callee.body.writes {
		if root.function == nil {
			p.wrote(in, root)
		}
	}
}
