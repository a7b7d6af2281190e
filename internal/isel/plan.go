package isel

import (
	"slices"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
	"github.com/weftsimd/weft/internal/reuse"
)

// A value is what the selector knows about an IR value.
type value struct {
	reg  mach.Reg
	uses int32
	user ir.Value // the first
	// Where it is selected: in which run of instructions without a region, in which
	// run without a store either, and in which loop.
	line, epoch int32
	loop        ir.Value
	deferred    bool
	asValue     bool // some user needs more than a test of it, or is in another loop than the rest
	polled      bool // a Poll may run while it is visible
}

// A region is what the selector knows about an IR region.
type region struct {
	header, after *mach.Block
	entries       int32 // if not 0, what this dense If tests is below it
}

func (s *Selector) regionOf(v ir.Value) *region { return &s.regions[s.IR.At(v).Aux] }

// A planner walks backward, so that it knows all the users of a value, and where
// each of them is selected, by the time it decides where the value is.
type planner struct {
	*Selector
	line, epoch              int32
	constants, constantBytes int // those that may go in the pool
}

// plan decides where each value is selected.
func (s *Selector) plan() {
	p := planner{Selector: s}
	p.body(s.IR.Body, ir.None)
	// A target may add to each constant a shorter one that it repeats.
	s.F.Pool.Reserve(2*p.constants, p.constantBytes+4*p.constants)
	s.pooled = reuse.Room[mach.Reg](s.F.Heap, 2*p.constants)
}

// body plans the instructions of a body in loop, and reports whether it polls.
func (p *planner) body(body []ir.Value, loop ir.Value) (polls bool) {
	p.line++
	p.epoch++
	for _, v := range slices.Backward(body) {
		in, val := p.IR.At(v), &p.values[v]
		if !in.Op.IsPure() && in.Op != ir.Load {
			polls = p.effect(v, loop, polls)
		} else if val.uses == 0 {
			continue
		}
		if p.checkType(v, in.Type); in.Op.IsMemory() && loop != ir.None {
			p.noteAccess(v)
		}
		val.line, val.epoch, val.loop, val.polled = p.line, p.epoch, loop, polls
		polls = polls || in.Op == ir.Poll
		if val.deferred = val.uses > 0 && p.defers(v, in, val); val.deferred && val.uses == 1 {
			val.line, val.epoch = p.values[val.user].line, p.values[val.user].epoch
		} else if val.deferred {
			val.line, val.epoch = -1, -1
		}
		p.countUses(v, in.Op, val)
	}
	return polls
}

// effect notes what v, which is neither pure nor a load, means for those before it.
func (p *planner) effect(v, loop ir.Value, pollsAfter bool) (polls bool) {
	switch op := p.IR.Op(v); {
	case op.IsRegion():
		return p.region(v, loop, pollsAfter) || pollsAfter
	case op.IsStore() || op == ir.Poll:
		p.epoch++
	case op == ir.Check:
		p.checks = true
	}
	return pollsAfter
}

func (p *planner) noteAccess(v ir.Value) {
	if f := p.IR; f.Op(f.Root(f.Address(v).Buffer)) == ir.Local {
		p.F.WidestInFrame = max(p.F.WidestInFrame, uint8(f.Accessed(v).Size()))
	}
}

func (p *planner) region(v, loop ir.Value, pollsAfter bool) (polls bool) {
	r := p.IR.Region(v)
	if op := p.IR.Op(v); op.IsCounted() {
		p.Reject(v)
	} else if op == ir.Loop {
		loop = v
	}
	polls = p.body(r.Else, loop)
	polls = p.body(r.Body, loop) || polls
	for _, x := range r.Params {
		p.checkType(x, p.IR.Type(x))
		p.values[x].polled = polls
	}
	for _, x := range r.Results {
		p.checkType(x, p.IR.Type(x))
		p.values[x].polled = pollsAfter
	}
	p.line++
	p.epoch++
	return polls
}

// checkType rejects v if its type t fits no register.
func (s *Selector) checkType(v ir.Value, t ir.Type) {
	if t.Lanes() > int(s.maxLanes[t.Elem]) {
		s.Reject(v)
	}
}

func (p *planner) countUses(v ir.Value, op ir.Op, user *value) {
	args := p.IR.Args(v)
	if op == ir.Shuffle && args[0] == args[1] {
		args = args[:1]
	}
	for i, a := range args {
		in, arg := p.IR.At(a), &p.values[a]
		switch {
		case arg.asValue:
		case arg.uses > 0 && p.values[arg.user].loop != user.loop:
			arg.asValue = true
		case in.Type == ir.Bool.Scalar():
			tests := i == 0 && (op == ir.If || op == ir.Check || op == ir.Select) || op.IsBitwise() && user.deferred
			arg.asValue = !tests
		case in.Op == ir.Const:
			if arg.asValue = true; Class(in.Type) != mach.Scalar {
				p.constants, p.constantBytes = p.constants+1, p.constantBytes+max(in.Type.Size(), minVector)
			}
		case arg.uses > 0:
			arg.asValue = !p.seesThrough(v, a) || !p.seesThrough(arg.user, a)
		}
		arg.uses++
		arg.user = v
	}
}

func (p *planner) seesThrough(user, v ir.Value) bool {
	return p.SeesThrough != nil && p.SeesThrough(user, v)
}

// defers decides whether v waits for its user.
func (p *planner) defers(v ir.Value, in *ir.Instr, val *value) bool {
	f, user := p.IR, &p.values[val.user]
	switch {
	case user.loop != val.loop || !in.Op.IsPure() && in.Op != ir.Load:
		return false
	case in.Type == ir.Bool.Scalar():
		// Comparing again is cheaper than keeping the answer in a register.
		repeats := in.Op.IsCompare() && f.Type(in.Args[0]).Elem.IsInt()
		return !val.asValue && in.Op != ir.Select && (val.uses == 1 || repeats)
	case val.uses > 1:
		return !val.asValue
	case in.Op == ir.Load:
		return user.epoch == val.epoch && in.Type.Elem != ir.Ptr &&
			f.Is(in.Args[ir.ArgMask], 1) && !f.Type(in.Args[ir.ArgIndex]).IsVector()
	case f.Op(val.user) == ir.Continue:
		// A counter steps last, once its old value is done with and its register is free.
		return (in.Op == ir.Add || in.Op == ir.Sub) && f.Op(in.Args[0]) == ir.Param && f.IsConst(in.Args[1])
	}
	return user.line == val.line && p.target.Absorbs(val.user, v)
}
