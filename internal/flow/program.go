package flow

import "github.com/weftsimd/weft/internal/ir"

// A Program is functions that call each other. The first is the main one, which nothing calls.
type Program struct{ funcs []*Func }

// A Func is a function of a Program that is being built. Its parameters and results are not pointers.
//
// Until the program is linked, a call is spelled as accesses through a parameter that stands for the
// callee's frame: stores of the arguments, a store at a negative offset that names the callee, and
// loads of the results. The builder and Clean keep those in order, and share no load across them.
type Func struct {
	*ir.Builder

	program  *Program
	number   int
	args     int // how many of its parameters are its own
	link     int // which parameter is the callee's frame, once it has made a call
	imports  []imported
	imported map[ir.Value]ir.Value
	callees  []*Func
}

// An imported is a parameter that stands for a value of the main function.
type imported struct {
	param int
	value ir.Value
}

// A frame starts with the state at which its caller resumes. The arguments follow, and later the results.
const (
	resumeSlot = 0
	firstSlot  = 8
)

// NewProgram returns a program with this main function, which has all its parameters.
func NewProgram(main *ir.Builder) (*Program, *Func) {
	p := new(Program)
	return p, p.add(main)
}

// Declare adds a function with these parameters.
func (p *Program) Declare(params []ir.Type) *Func {
	b := p.funcs[0].Sibling()
	for _, t := range params {
		b.Param("", t, 0)
	}
	return p.add(b)
}

func (p *Program) add(b *ir.Builder) *Func {
	f := &Func{Builder: b, program: p, number: len(p.funcs), args: len(b.Params), link: -1}
	p.funcs = append(p.funcs, f)
	return f
}

// Import returns a value that the main function has made outside any region and before any call.
func (f *Func) Import(v ir.Value) ir.Value {
	main := f.program.funcs[0]
	if main.IsConst(v) {
		return f.Emit(*main.At(v))
	}
	if f.imported == nil {
		f.imported = map[ir.Value]ir.Value{}
	}
	if f.imported[v] == ir.None {
		f.imports = append(f.imports, imported{len(f.Params), v})
		f.imported[v] = f.Param("", main.Type(v), 0)
	}
	return f.imported[v]
}

// Call calls a function whose results have the given types.
func (f *Func) Call(callee *Func, args []ir.Value, results []ir.Type) []ir.Value {
	if f.link < 0 {
		f.link = len(f.Params)
		f.Param("callee", ir.Ptr.Scalar(), 0)
	}
	f.callees = append(f.callees, callee)
	frame := ir.Address{Buffer: f.Params[f.link]}
	storeAll(f.Builder, frame, args)
	f.Store(frame.Plus(-int64(callee.number)), f.I64(0), ir.None)
	values, at := make([]ir.Value, len(results)), frame.Plus(firstSlot)
	for i, t := range results {
		values[i], at = Load(f.Builder, t, at), at.Plus(slotSize(t))
	}
	return values
}

// storeAll writes the arguments or results of a frame.
func storeAll(b *ir.Builder, frame ir.Address, values []ir.Value) {
	at := frame.Plus(firstSlot)
	for _, x := range values {
		Store(b, at, x)
		at = at.Plus(slotSize(b.Type(x)))
	}
}

func slotSize(t ir.Type) int64 { return int64(t.InMemory().Size()+7) &^ 7 }

// Load reads any t from memory.
func Load(b *ir.Builder, t ir.Type, at ir.Address) ir.Value {
	x := b.Load(t.InMemory(), at, ir.None)
	if t.Elem == ir.Bool {
		return b.DoConst(ir.Ne, x, 0)
	}
	return x
}

// Store writes any value to memory.
func Store(b *ir.Builder, at ir.Address, x ir.Value) {
	if t := b.Type(x); t.Elem == ir.Bool {
		x = b.Do(ir.Select, x, b.Const(t.InMemory(), 1), b.Zero(t.InMemory()))
	}
	b.Store(at, x, ir.None)
}

// nesting returns how deep calls from f can nest, or limit if that is less.
func (f *Func) nesting(limit int, known map[*Func]int) int {
	if depth, ok := known[f]; ok {
		return depth
	}
	known[f] = limit // what a recursive call finds
	depth := 0
	for _, callee := range f.callees {
		depth = max(depth, min(callee.nesting(limit, known), limit-1)+1)
	}
	known[f] = depth
	return depth
}
