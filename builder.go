package weft

import (
	"fmt"
	"unsafe"

	"github.com/weftsimd/weft/internal/flow"
	"github.com/weftsimd/weft/internal/ir"
)

// A Builder records the operations of one function. It, and all that is made with it, may be used
// only until the function given to [Compile] returns, and by one goroutine at a time.
type Builder struct {
	cursor

	program *flow.Program
	top     *scope // the outermost, whose values every function can use
	rest    *scope // what takes its place from the first call on

	args   value // the pointer to the arguments
	base   unsafe.Pointer
	size   uintptr
	arrays int // the bytes of all local arrays

	operations, depth int // how many have been recorded, and how many bodies are open
}

// A cursor is where in the program the next operation goes.
type cursor struct {
	ir      *flow.Func
	scope   *scope
	loop    Label // the innermost
	loops   int   // how many are open
	exit    exit
	inLanes bool
}

// A scope is a body that is, or was, being recorded. What is made in it can be used until it closes.
type scope struct {
	b      *Builder
	fn     *flow.Func
	closed bool
}

// A value is what a Vec or a Mask holds.
type value struct {
	scope *scope
	v     ir.Value
}

const (
	maxStack      = ir.MaxLocals // the bytes that local arrays may take, and likewise the frames of calls
	maxTable      = 64 << 20     // the bytes of one table
	maxOperations = 1 << 20
)

// record runs build, and returns what it has recorded. The arguments' type has that size, and is at base.
func record(s settings, base unsafe.Pointer, size uintptr, build func(*Builder)) (f *ir.Func, err error) {
	main := ir.NewBuilder("weft")
	main.Fast = s.fast
	args := main.Param("args", ir.Ptr.Scalar(), 0)
	b := &Builder{base: base, size: size}
	b.program, b.ir = flow.NewProgram(main)
	b.top = &scope{b: b, fn: b.ir}
	b.scope, b.args = b.top, value{b.top, args}
	defer func() {
		b.top.closed = true
		switch r := recover().(type) {
		case nil:
		case misuse:
			f, err = nil, r
		default:
			panic(r)
		}
	}()
	if build(b); b.scope != b.top && b.scope != b.rest {
		misused("a body was abandoned by a panic, and recording went on")
	}
	f, stack := b.program.Link(s.depth, trapDepth)
	if stack > maxStack {
		return nil, fmt.Errorf("weft: calls need %d bytes of stack, and the limit is %d; "+
			"lower MaxDepth, or use smaller arrays in functions", stack, maxStack)
	}
	return f, nil
}

// open returns b, which must still be recording.
func (b *Builder) open() *Builder {
	if b == nil || b.top == nil || b.top.closed {
		misused("a Builder and its values can be used only while the function given to Compile runs")
	}
	return b
}

// builder returns the Builder that s belongs to. What names the handle that holds s.
func (s *scope) builder(what string) *Builder {
	if s == nil {
		misused("this %s was never set: it is Go's zero value", what)
	}
	return s.b.open()
}

// reach checks that what was made in s is still there for b to use.
func (b *Builder) reach(s *scope, what string) {
	switch {
	case s.builder(what) != b:
		misused("this %s belongs to another call of Compile", what)
	case s.closed:
		misused("this %s is used outside the body that made it; carry values out in a Var that is made before that body", what)
	}
}

// within records body in a scope of its own.
func (b *Builder) within(body func()) {
	outer, inner := b.scope, &scope{b: b, fn: b.ir}
	if b.depth++; b.depth > ir.MaxNesting {
		misused("bodies nest more than %d deep", ir.MaxNesting)
	}
	b.spend()
	b.scope = inner
	body()
	b.depth--
	b.scope, inner.closed = outer, true
	b.leaveTop()
}

// leaveTop keeps what is made after the first call out of the outermost scope: it may not have been
// computed yet when a function runs.
func (b *Builder) leaveTop() {
	if b.scope == b.top && b.rest != nil {
		b.scope = b.rest
	}
}

// use returns x as a value of the function that is being recorded.
func (b *Builder) use(x value) ir.Value {
	b.reach(x.scope, "value")
	v := b.imported(x.scope, x.v)
	b.allow(b.ir.Type(v))
	return v
}

// imported returns v, which was made in the open scope s, as a value of the current function.
func (b *Builder) imported(s *scope, v ir.Value) ir.Value {
	switch {
	case s.fn == b.ir:
		return v
	case s != b.top:
		misused("a function can use only its parameters, and what was made outside every body before the first call; " +
			"pass this as an argument")
	}
	return b.ir.Import(v)
}

// allow checks that a t may be computed here.
func (b *Builder) allow(t ir.Type) {
	if b.inLanes && t.IsVector() {
		misused("a vector cannot be used inside Lanes, where each Val already has many lanes; use Vals here, or For instead of Lanes")
	}
}

func (b *Builder) spend() {
	if b.operations++; b.operations > maxOperations {
		misused("the function has more than %d operations; use a loop, or Define, for what is repeated", maxOperations)
	}
}

// made returns the handle of a new value.
func (b *Builder) made(v ir.Value) value {
	b.spend()
	b.allow(b.ir.Type(v))
	return value{b.scope, v}
}

// constant returns the handle of a constant, which can be used anywhere.
func (b *Builder) constant(emit func(*ir.Builder) ir.Value) value {
	return value{b.top, emit(b.open().top.fn.Builder)}
}

// open returns x's Builder, and x as a value of its current function.
func (x value) open() (*Builder, ir.Value) {
	b := x.scope.builder("value")
	return b, b.use(x)
}

// do applies op to x and the other operands.
func (x value) do(op ir.Op, others ...value) value {
	b, v := x.open()
	in := ir.Instr{Op: op, Args: [ir.MaxArgs]ir.Value{v}}
	for i, y := range others {
		in.Args[1+i] = b.use(y)
	}
	return b.made(b.ir.Emit(in))
}

// then returns what emit makes of x.
func (x value) then(emit func(b *ir.Builder, x ir.Value) ir.Value) value {
	b, v := x.open()
	return b.made(emit(b.ir.Builder, v))
}

// with returns what emit makes of x and y.
func (x value) with(y value, emit func(b *ir.Builder, x, y ir.Value) ir.Value) value {
	b, v := x.open()
	return b.made(emit(b.ir.Builder, v, b.use(y)))
}

func choose[T any](c bool, yes, no T) T {
	if c {
		return yes
	}
	return no
}
