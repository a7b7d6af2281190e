package ir

import (
	"cmp"
	"slices"

	"github.com/weftsimd/weft/internal/reuse"
)

// A Builder makes a function, one instruction after another. What it returns for an instruction
// is any value that equals it: a constant, an earlier instruction or a simpler one.
// After a jump it drops instructions until control can get there again.
type Builder struct {
	*Func

	Pos  Pos  // given to new instructions
	Fast bool // marks new float arithmetic as Fast

	dead   bool  // control cannot get here
	memory int32 // numbers the state of memory
	states int32 // how many there have been

	bounded bool  // simplifying has found the bounds of the instruction that is about to be placed
	bounds  Range // those

	small [Ptr + 1][2]Value // the scalars zero and one, which are asked for all the time

	*workspace
}

// A workspace is the memory that a builder needs only until it has finished.
type workspace struct {
	frames []*frame // those beyond its length are spare
	top    *frame   // the innermost
	vars   []variable

	// A scope is a body. Its entry is the scope itself while it is open, the one that it was
	// spliced into, or closed.
	scopes []int32
	shared sharing
	loads  table[loadKey, Value]
	facts  table[fact, int32] // the scope in which each holds

	rows  [][]Value // of the region that is closing: see endJoin
	cells []Value
}

var workspaces reuse.Pool[workspace]

// The first two scopes.
const (
	closed = iota
	outermost
)

// NewBuilder starts a function.
func NewBuilder(name string) *Builder { return NewBuilderFor(name, 64) }

// NewBuilderFor starts a function that is expected to have about that many values.
func NewBuilderFor(name string, values int) *Builder {
	return newBuilder(&Func{Name: name, Pool: newPool(values / 2), storage: new(storage)}, values, values/4, 4)
}

// Sibling starts an empty function that shares f's pool and is as far lowered.
func (f *Func) Sibling() *Builder {
	g := &Func{Name: f.Name, Pool: f.Pool, Lowered: f.Lowered, storage: storages.Get()}
	g.storage.source = f.storage
	return newBuilder(g, f.NumValues()+16, len(f.ranges)+8, len(f.regions)+4)
}

func newBuilder(f *Func, values, ranges, regions int) *Builder {
	s, w := f.storage, workspaces.Get()
	f.instrs, f.ranges = append(emptied(s.instrs, values), node{scope: outermost}), append(emptied(s.ranges, ranges), Range{})
	s.made.reset()
	f.regions, f.jumpArgs = emptied(s.regions, regions), emptied(s.jumpArgs, 2*regions)
	s.lists.Reset(values + 8*regions)
	s.newRegions.Reset(regions)

	w.frames, w.vars = w.frames[:0], w.vars[:0]
	w.scopes = append(w.scopes[:0], closed)
	w.shared.reset(values)
	w.loads.reset(min(cmp.Or(len(w.loads.entries), values/8), values/2)) // the last pass is the best guess
	w.facts.reset(2 * regions)
	b := &Builder{Func: f, workspace: w}
	b.push(None)
	return b
}

// Finish returns the function. Its result types are those of the returns, unless set before.
// The builder must not be used again.
func (b *Builder) Finish() *Func {
	b.Return()
	b.Body = b.storage.lists.Keep(b.frames[0].body)
	b.unsettled = b.unsettled || b.verbatim
	s := b.storage
	s.instrs, s.ranges, s.regions, s.jumpArgs = b.instrs, b.ranges, b.regions, b.jumpArgs
	workspaces.Put(b.workspace)
	b.workspace = nil
	return b.Func
}

// Reachable reports whether control can get to the next instruction.
func (b *Builder) Reachable() bool { return !b.dead }

// add numbers an instruction without placing it in a body.
func (b *Builder) add(in *Instr, scope int32) Value {
	f := b.Func
	v := len(f.instrs)
	if v == cap(f.instrs) {
		f.instrs = grown(f.instrs)
	}
	f.instrs = f.instrs[:v+1]
	n := &f.instrs[v]
	n.Instr, n.bounds, n.scope = *in, 0, scope
	f.storage.made.note(in)
	if in.Type.Elem.IsInt() {
		if !b.bounded {
			b.bounds = f.rangeOf(in)
		}
		n.bounds = f.addRange(b.bounds)
	}
	return Value(v)
}

func (f *Func) addRange(r Range) int32 {
	if len(f.ranges) == cap(f.ranges) {
		f.ranges = grown(f.ranges)
	}
	f.ranges = append(f.ranges, r)
	return int32(len(f.ranges) - 1)
}

// place appends an instruction to the current body.
func (b *Builder) place(in *Instr) Value {
	in.Pos = b.Pos
	if b.dead {
		return b.add(in, closed)
	}
	fr := b.top
	v := b.add(in, fr.scope)
	if len(fr.body) == cap(fr.body) {
		fr.body = grown(fr.body)
	}
	if fr.body = append(fr.body, v); in.Op.IsMemory() {
		b.storage.made.accesses = append(b.storage.made.accesses, v)
	}
	return v
}

func (b *Builder) isOpen(scope int32) bool {
	for b.scopes[scope] != scope {
		scope = b.scopes[scope]
	}
	return scope != closed
}

// Visible reports whether the next instruction may use v.
func (b *Builder) Visible(v Value) bool { return b.isOpen(b.instrs[v].scope) }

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
	v := b.shared.find(b.instrs, in)
	if *v == None {
		*v = b.add(in, outermost)
	}
	return *v
}

// ConstBits returns the t with x, cut to its width, in every lane.
func (b *Builder) ConstBits(t Type, x Bits) Value {
	x &= t.Elem.Ones()
	if x > 1 || t.IsVector() {
		return b.constant(&Instr{Op: Const, Type: t, Imm: int64(x)})
	}
	known := &b.small[t.Elem][x]
	if *known == None {
		*known = b.constant(&Instr{Op: Const, Type: t, Imm: int64(x)})
	}
	return *known
}

// ConstLanes returns the vector (or scalar) of e with these lanes.
func (b *Builder) ConstLanes(e Elem, lanes []Bits) Value {
	cut := make([]Bits, 0, usualLanes)
	for _, x := range lanes {
		cut = append(cut, x&e.Ones())
	}
	t := e.Vector(len(cut))
	if slices.Min(cut) == slices.Max(cut) {
		return b.ConstBits(t, cut[0])
	}
	return b.constant(&Instr{Op: Const, Type: t, Aux: b.Pool.table(cut)})
}

// Emit adds an instruction that is neither a region nor a jump. It fills in Pos, and Type
// where the operands decide it. An instruction without a value returns None.
func (b *Builder) Emit(in Instr) Value { return b.emit(&in) }

// emit is Emit for an instruction that it may change.
func (b *Builder) emit(in *Instr) Value {
	t := traits[in.Op]
	if t.likeFirst {
		in.Type = b.Type(in.Args[0])
	} else if in.Op == Const {
		in.Pos = 0
		return b.constant(in)
	} else if result := ops[in.Op].sig.result; result != nil {
		in.Type = result(b.argTypes(in))
	}
	if b.Fast && FAdd <= in.Op && in.Op <= FMax {
		in.Flags |= Fast
	}
	switch {
	case b.verbatim || in.Op == Local:
		return b.place(in)
	case t.props&effect != 0:
		b.emitEffect(in)
		return None
	}
	if v := b.simplify(in); v != None {
		return v
	}
	v := b.share(in)
	b.bounded = false
	return v
}

// share returns a visible value that equals in, a load or a pure instruction, or else places it.
func (b *Builder) share(in *Instr) Value {
	var earlier *Value
	if in.Op == Load {
		earlier = b.loadedBy(in)
	} else if earlier = b.shared.firstUser(in); *earlier != None {
		earlier = b.shared.findUser(b.instrs, in, earlier)
	}
	if *earlier != None {
		if b.Visible(*earlier) {
			return *earlier
		}
		b.twins = b.twins || in.Op != Load
	}
	v := b.place(in)
	if !b.dead {
		*earlier = v
	}
	return v
}

func (f *Func) argTypes(in *Instr) argTypes {
	return argTypes{f.Type(in.Args[0]), f.Type(in.Args[1]), f.Type(in.Args[2]), f.Type(in.Args[3])}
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
			*b.loadedBy(in) = stored
		}
	default:
		b.place(in)
	}
}
