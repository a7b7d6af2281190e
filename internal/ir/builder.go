package ir

import "slices"

// A Builder makes a function, one instruction after another. What it returns for an instruction
// is any value that equals it: a constant, an earlier instruction or a simpler one.
// After a jump it drops instructions until control can get there again.
type Builder struct {
	*Func

	Pos  Pos  // given to new instructions
	Fast bool // marks new float arithmetic as Fast

	verbatim bool // neither simplify nor share
	frames   []*frame
	vars     []variable
	dead     bool // control cannot get here

	// A scope is a body. Its entry is the scope itself while it is open, the one that it was
	// spliced into, or closed.
	scopes  []int32
	scopeOf []int32 // by value
	shared  map[sharedKey]Value
	facts   map[fact]int32 // the scope in which each holds
	memory  int32          // numbers the state of memory
	states  int32          // how many there have been
}

const closed = -1

// A sharedKey identifies an instruction that gives the same value wherever it is visible.
type sharedKey struct {
	Instr
	memory int32
}

// NewBuilder starts a function.
func NewBuilder(name string) *Builder { return newBuilder(name, newPool(), 64) }

// Sibling starts an empty function that shares f's pool and is as far lowered.
func (f *Func) Sibling() *Builder {
	b := newBuilder(f.Name, f.Pool, f.NumValues())
	b.Lowered = f.Lowered
	return b
}

func newBuilder(name string, pool *Pool, size int) *Builder {
	return &Builder{
		Func:    &Func{Name: name, Pool: pool, instrs: make([]Instr, 1, size), ranges: make([]Range, 1, size)},
		frames:  []*frame{{}},
		scopes:  []int32{0},
		scopeOf: make([]int32, 1, size),
		shared:  make(map[sharedKey]Value, size),
		facts:   map[fact]int32{},
	}
}

// Finish returns the function. Its result types are those of the returns, unless set before.
func (b *Builder) Finish() *Func {
	b.Return()
	b.Body = b.frames[0].body
	return b.Func
}

// Reachable reports whether control can get to the next instruction.
func (b *Builder) Reachable() bool { return !b.dead }

func (b *Builder) top() *frame { return b.frames[len(b.frames)-1] }

// add numbers an instruction without placing it in a body.
func (b *Builder) add(in Instr, scope int32) Value {
	b.ranges = append(b.ranges, b.rangeOf(&in))
	b.instrs = append(b.instrs, in)
	b.scopeOf = append(b.scopeOf, scope)
	return Value(len(b.instrs) - 1)
}

// place appends an instruction to the current body.
func (b *Builder) place(in Instr) Value {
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
	for scope != closed && b.scopes[scope] != scope {
		scope = b.scopes[scope]
	}
	return scope != closed
}

// Visible reports whether the next instruction may use v.
func (b *Builder) Visible(v Value) bool { return b.isOpen(b.scopeOf[v]) }

// Param adds a parameter to the function.
func (b *Builder) Param(name string, t Type, flags Flags) Value {
	v := b.add(Instr{Op: Param, Type: t, Flags: flags, Aux: b.Pool.text(name), Pos: b.Pos}, 0)
	b.Params = append(b.Params, v)
	return v
}

func (b *Builder) constant(in Instr) Value {
	key := sharedKey{Instr: in}
	v, ok := b.shared[key]
	if !ok {
		v = b.add(in, 0)
		b.shared[key] = v
	}
	return v
}

// ConstBits returns the t with x, cut to its width, in every lane.
func (b *Builder) ConstBits(t Type, x Bits) Value {
	return b.constant(Instr{Op: Const, Type: t, Imm: int64(x & t.Elem.Ones())})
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
	return b.constant(Instr{Op: Const, Type: t, Aux: b.Pool.table(cut)})
}

// Emit adds an instruction that is neither a region nor a jump. It fills in Pos, and Type
// where the operands decide it. An instruction without a value returns None.
func (b *Builder) Emit(in Instr) Value {
	info := &ops[in.Op]
	in.Pos = 0
	if in.Op == Const {
		return b.constant(in)
	}
	if info.sig.result != nil {
		in.Type = info.sig.result(b.argTypes(&in))
	}
	if b.Fast && FAdd <= in.Op && in.Op <= FMax {
		in.Flags |= Fast
	}
	switch {
	case b.verbatim || in.Op == Local:
		return b.place(in)
	case in.Op.HasEffect():
		b.emitEffect(in)
		return None
	}
	if v := b.simplify(&in); v != None {
		return v
	}
	key := b.keyOf(in)
	if v, ok := b.shared[key]; ok && b.Visible(v) {
		return v
	}
	v := b.place(in)
	if !b.dead {
		b.shared[key] = v
	}
	return v
}

func (f *Func) argTypes(in *Instr) (types argTypes) {
	for i, a := range in.Args {
		types[i] = f.Type(a)
	}
	return types
}

func (b *Builder) keyOf(in Instr) sharedKey {
	if in.Op != Load {
		return sharedKey{Instr: in}
	}
	in.Args[ArgBuffer], in.Args[ArgSafe] = b.withoutSpan(in.Args[ArgBuffer]), None
	return sharedKey{in, choose(in.Flags&Fixed != 0, 0, b.memory)}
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

func (b *Builder) emitEffect(in Instr) {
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
		b.simplifyAccess(&in)
		unmasked := b.Is(in.Args[ArgMask], 1)
		if unmasked {
			in.Op = Store
		}
		b.place(in)
		b.forgetMemory()
		// The next load from there reads what was stored, wherever that value is visible.
		if stored := in.Args[ArgValue]; unmasked && !b.Type(in.Args[ArgIndex]).IsVector() {
			in.Op, in.Type = Load, b.Type(stored)
			b.shared[b.keyOf(in)] = stored
		}
	default:
		b.place(in)
	}
}
