package ir

import (
	"slices"
	"sync"
)

// A Builder makes a function, one instruction after another. What it returns for an instruction
// is any value that equals it: a constant, an earlier instruction or a simpler one.
// After a jump it drops instructions until control can get there again.
type Builder struct {
	*Func

	Pos  Pos  // given to new instructions
	Fast bool // marks new float arithmetic as Fast

	verbatim bool  // neither simplify nor share
	dead     bool  // control cannot get here
	memory   int32 // numbers the state of memory
	states   int32 // how many there have been
	borrows  bool  // the workspace goes back to its pool at the end

	*workspace
}

// A workspace is the memory that a builder needs only until it has finished.
type workspace struct {
	frames []*frame // those beyond its length are spare
	vars   []variable

	// A scope is a body. Its entry is the scope itself while it is open, the one that it was
	// spliced into, or closed.
	scopes []int32
	values []built
	shared table[sharedKey, Value]
	facts  table[fact, int32] // the scope in which each holds

	rows  [][]Value // of the region that is closing: see endJoin
	cells []Value
}

// built is what a builder knows about a value.
type built struct {
	scope     int32
	firstUser Value // of those that have no later operand: see sharedWith
}

var workspaces = sync.Pool{New: func() any { return new(workspace) }}

// The first two scopes.
const (
	closed = iota
	outermost
)

// A sharedKey identifies an instruction that gives the same value wherever it is visible.
// It has no padding, so that comparing two is one step.
type sharedKey struct {
	kind        uint64 // the op, flags and type
	imm         int64
	args        [MaxArgs]Value
	aux, memory int32
}

func (k *sharedKey) hash() uint32 {
	return uint32(mix(mix(k.kind, pair(k.args[0], k.args[1]))^uint64(k.imm), mix(pair(k.aux, k.memory), pair(k.args[2], k.args[3]))))
}

// NewBuilder starts a function.
func NewBuilder(name string) *Builder {
	return newBuilder(&Func{Name: name, Pool: newPool(), storage: new(storage)}, new(workspace), 48, 4)
}

// Sibling starts an empty function that shares f's pool and is as far lowered.
// The builder must not be used after Finish.
func (f *Func) Sibling() *Builder {
	g := &Func{Name: f.Name, Pool: f.Pool, Lowered: f.Lowered, storage: storages.Get().(*storage)}
	g.storage.source = f.storage
	b := newBuilder(g, workspaces.Get().(*workspace), f.NumValues()+16, len(f.regions)+4)
	b.borrows = true
	return b
}

func newBuilder(f *Func, w *workspace, values, regions int) *Builder {
	s := f.storage
	f.instrs, f.ranges = append(emptied(s.instrs, values), Instr{}), append(emptied(s.ranges, values), Range{})
	f.regions, f.jumpArgs = emptied(s.regions, regions), emptied(s.jumpArgs, 2*regions)
	s.lists.reset(values + 8*regions)
	s.newRegions.reset(regions)

	w.frames, w.vars = w.frames[:0], w.vars[:0]
	w.scopes, w.values = append(w.scopes[:0], closed), append(emptied(w.values, values), built{scope: outermost})
	w.shared.reset(values / 2)
	w.facts.reset(2 * regions)
	b := &Builder{Func: f, workspace: w}
	b.push(None)
	return b
}

// Finish returns the function. Its result types are those of the returns, unless set before.
func (b *Builder) Finish() *Func {
	b.Return()
	b.Body = b.storage.lists.keep(b.frames[0].body)
	b.rough = b.rough || b.verbatim
	s := b.storage
	s.instrs, s.ranges, s.regions, s.jumpArgs = b.instrs, b.ranges, b.regions, b.jumpArgs
	if b.borrows {
		workspaces.Put(b.workspace)
		b.workspace = nil
	}
	return b.Func
}

// Reachable reports whether control can get to the next instruction.
func (b *Builder) Reachable() bool { return !b.dead }

func (b *Builder) top() *frame { return b.frames[len(b.frames)-1] }

// add numbers an instruction without placing it in a body.
func (b *Builder) add(in *Instr, scope int32) Value {
	var bounds Range
	if in.Type.Elem.IsInt() {
		bounds = b.rangeOf(in)
	}
	if n := len(b.instrs); n == cap(b.instrs) {
		b.instrs, b.ranges = slices.Grow(b.instrs, n), slices.Grow(b.ranges, n) // append would grow less, and more often
	}
	b.ranges = append(b.ranges, bounds)
	b.instrs = append(b.instrs, *in)
	b.values = append(b.values, built{scope: scope})
	return Value(len(b.instrs) - 1)
}

// place appends an instruction to the current body.
func (b *Builder) place(in *Instr) Value {
	in.Pos = b.Pos
	if b.dead {
		return b.add(in, closed)
	}
	fr := b.top()
	v := b.add(in, fr.scope)
	fr.body = append(fr.body, v)
	return v
}

func (b *Builder) isOpen(scope int32) bool {
	for b.scopes[scope] != scope {
		scope = b.scopes[scope]
	}
	return scope != closed
}

// Visible reports whether the next instruction may use v.
func (b *Builder) Visible(v Value) bool { return b.isOpen(b.values[v].scope) }

// Param adds a parameter to the function.
func (b *Builder) Param(name string, t Type, flags Flags) Value {
	return b.param(&Instr{Op: Param, Type: t, Flags: flags, Aux: b.Pool.text(name), Pos: b.Pos})
}

func (b *Builder) param(in *Instr) Value {
	v := b.add(in, outermost)
	b.Params = append(b.Params, v)
	return v
}

func (b *Builder) constant(in *Instr) Value {
	v := b.sharedWith(in)
	if *v == None {
		*v = b.add(in, outermost)
	}
	return *v
}

// ConstBits returns the t with x, cut to its width, in every lane.
func (b *Builder) ConstBits(t Type, x Bits) Value {
	return b.constant(&Instr{Op: Const, Type: t, Imm: int64(x & t.Elem.Ones())})
}

// ConstLanes returns the vector (or scalar) of e with these lanes.
func (b *Builder) ConstLanes(e Elem, lanes []Bits) Value {
	cut := make([]Bits, len(lanes))
	for k, x := range lanes {
		cut[k] = x & e.Ones()
	}
	t := e.Vector(len(cut))
	if slices.Min(cut) == slices.Max(cut) {
		return b.ConstBits(t, cut[0])
	}
	return b.constant(&Instr{Op: Const, Type: t, Aux: b.Pool.table(cut)})
}

// Emit adds an instruction that is neither a region nor a jump. It fills in Pos, and Type
// where the operands decide it. An instruction without a value returns None.
func (b *Builder) Emit(in Instr) Value {
	in.Pos = 0
	if in.Op == Const {
		return b.constant(&in)
	}
	if result := ops[in.Op].sig.result; result != nil {
		in.Type = result(b.argTypes(&in))
	}
	if b.Fast && FAdd <= in.Op && in.Op <= FMax {
		in.Flags |= Fast
	}
	switch {
	case b.verbatim || in.Op == Local:
		return b.place(&in)
	case in.Op.HasEffect():
		b.emitEffect(&in)
		return None
	}
	if v := b.simplify(&in); v != None {
		return v
	}
	earlier := b.sharedWith(&in)
	if *earlier != None && b.Visible(*earlier) {
		return *earlier
	}
	v := b.place(&in)
	if !b.dead {
		*earlier = v
	}
	return v
}

func (f *Func) argTypes(in *Instr) (types argTypes) {
	for i, a := range &in.Args {
		types[i] = f.Type(a)
	}
	return types
}

// sharedWith returns where the latest value that equals in is noted. That stays valid while one
// more is added. Most instructions are the first to use their latest operand, and are noted with it.
func (b *Builder) sharedWith(in *Instr) *Value {
	if latest := max(in.Args[0], in.Args[1], in.Args[2], in.Args[3]); latest != None && in.Op != Load {
		b.values = slices.Grow(b.values, 1)
		first := &b.values[latest].firstUser
		if *first == None || b.instrs[*first].equals(in) {
			return first
		}
	}
	kind := uint64(in.Op) | uint64(in.Flags)<<16 | uint64(in.Type.Elem)<<32 | uint64(in.Type.lanes)<<48
	key := sharedKey{kind: kind, imm: in.Imm, args: in.Args, aux: in.Aux}
	if in.Op == Load {
		key.args[ArgBuffer], key.args[ArgSafe] = b.withoutSpan(in.Args[ArgBuffer]), None
		key.memory = choose(in.Flags&Fixed != 0, 0, b.memory)
	}
	return b.shared.at(&key, key.hash())
}

// equals compares all but the places of two instructions.
func (in *Instr) equals(other *Instr) bool {
	return in.Op == other.Op && in.Args == other.Args && in.Type == other.Type && in.Flags == other.Flags && in.Aux == other.Aux && in.Imm == other.Imm
}

// forgetMemory keeps later loads from being shared with earlier ones.
func (b *Builder) forgetMemory() {
	b.states++
	b.memory = b.states
}

func (b *Builder) withoutSpan(buffer Value) Value {
	for b.Op(buffer) == Span {
		buffer = b.Arg(buffer, 0)
	}
	return buffer
}

func (b *Builder) emitEffect(in *Instr) {
	switch in.Op {
	case Check, Require:
		if holds, known := b.Known(in.Args[0]); !holds || !known {
			b.place(in)
			b.assume(in.Args[0], true)
		}
	case Store, StorePacked:
		if b.Is(in.Args[ArgMask], 0) || b.dead {
			return
		}
		b.simplifyAccess(in)
		unmasked := b.Is(in.Args[ArgMask], 1)
		if unmasked {
			in.Op = Store
		}
		b.place(in)
		b.forgetMemory()
		// The next load from there reads what was stored, wherever that value is visible.
		if stored := in.Args[ArgValue]; unmasked && !b.Type(in.Args[ArgIndex]).IsVector() {
			in.Op, in.Type = Load, b.Type(stored)
			*b.sharedWith(in) = stored
		}
	default:
		b.place(in)
	}
}
