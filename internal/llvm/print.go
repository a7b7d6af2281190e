package llvm

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/mach"
)

// The metadata of every module.
const (
	likely   = "!0"
	unlikely = "!1"
	nothing  = "!2"
)

// The attributes keep LLVM from calling the C library, from using stack that it does not report, and
// from drawing conclusions from an access through nil on a path that never runs.
const trailer = `
attributes #0 = { nounwind noredzone null_pointer_is_valid "no-builtins" }

` + likely + ` = !{!"branch_weights", i32 2000, i32 1}
` + unlikely + ` = !{!"branch_weights", i32 1, i32 2000}
` + nothing + ` = !{}
`

// A module is the text of some functions.
type module struct {
	functions []function
	text      []byte
	declared  []string // intrinsics and data, in the order of first use
	symbols   map[string]bool
}

// A function is what the loader must know of one that was printed.
type function struct {
	symbol string
	layout mach.Layout
	frame  int
}

func newModule(a *arch, fs []*ir.Func) (*module, error) {
	m := &module{text: a.header(), symbols: map[string]bool{}}
	for _, f := range fs {
		if err := m.define(f); err != nil {
			return nil, err
		}
	}
	m.text = append(m.text, '\n')
	for _, line := range m.declared {
		m.text = append(append(m.text, line...), '\n')
	}
	m.text = append(m.text, trailer...)
	return m, nil
}

func (m *module) declare(line string) {
	if !m.symbols[line] {
		m.symbols[line], m.declared = true, append(m.declared, line)
	}
}

func (m *module) data(bytes string) val {
	name := "@data" + strconv.Itoa(len(m.declared))
	m.declare(fmt.Sprintf("%s = private unnamed_addr constant [%d x i8] c%s, align 16", name, len(bytes), quote(bytes)))
	return val{ptr, name}
}

// newSymbol returns an unused name like name. The prefix keeps it apart from intrinsics and from
// the functions that LLVM knows.
func (m *module) newSymbol(name string) string {
	symbol := "weft." + mach.Comment(name)
	if m.symbols[symbol] {
		symbol += "." + strconv.Itoa(len(m.functions))
	}
	m.symbols[symbol] = true
	return symbol
}

// A printer prints one function.
type printer struct {
	writer
	f         *ir.Func
	layout    mach.Layout
	hasLocals bool
	values    []val
	heads     []*block // by loop
	exits     []*block // by region
}

// The parameters of every function. The thunk passes them.
var (
	argsParam   = val{ptr, "%args"}
	frameParam  = val{ptr, "%frame"}
	guardParam  = val{ptr, "%guard"}
	resumeParam = val{i64, "%resume"}
)

func (m *module) define(source *ir.Func) error {
	p := &printer{writer: writer{module: m}}
	checks := false
	for v := range source.All(source.Body...) {
		op := source.Op(v)
		if rules[op] == nil && !op.IsJump() && !slices.Contains([]ir.Op{ir.Span, ir.Poll, ir.Block, ir.If, ir.Loop}, op) {
			return fmt.Errorf("llvm: cannot print %v in %s: it is not vector IR\n%s", op, source.Name, source.Explain(v))
		}
		checks, p.hasLocals = checks || op == ir.Check, p.hasLocals || op == ir.Local
	}
	if slices.Contains(source.Results, ir.Ptr.Scalar()) {
		return fmt.Errorf("llvm: %s returns a pointer, which generated code cannot do", source.Name)
	}
	r := makeResumable(source)
	n := r.NumValues()
	p.f, p.layout = r.Func, layOut(source, r.keeps, checks)
	p.values, p.heads, p.exits = make([]val, n), make([]*block, n), make([]*block, n)

	entry, first := p.newBlock("entry"), p.newBlock("start")
	p.start(entry)
	p.receive(r.locals)
	p.start(first)
	p.body(p.f.Body)
	p.block = entry
	p.jump(first)

	fn := function{m.newSymbol(source.Name), p.layout, int(r.frame)}
	m.functions = append(m.functions, fn)
	m.text = fmt.Appendf(m.text, "\ndefine i64 @%s(%v, ptr noalias %s, %v, %v) #0 {\n",
		quote(fn.symbol), argsParam, frameParam.name, guardParam, resumeParam)
	for _, b := range p.blocks {
		m.text = b.appendTo(m.text)
	}
	m.text = append(m.text, "}\n"...)
	return nil
}

// layOut returns the argument block of f, in which parameters, results and traps are as in native code.
func layOut(f *ir.Func, keeps int, checks bool) mach.Layout {
	block := mach.NewFunc(nil, 0, 0)
	add := func(kind mach.SlotKind, types ...ir.Type) {
		for _, t := range types {
			block.NewSlot(mach.Slot{Kind: kind, Size: t.InMemory().Size(), Pointer: t.Elem == ir.Ptr})
		}
	}
	add(mach.Param, f.Types(f.Params)...)
	add(mach.Keep, slices.Repeat([]ir.Type{ir.Ptr.Scalar()}, keeps)...)
	add(mach.Result, f.Results...)
	if checks {
		add(mach.Trap, ir.I64.Scalar(), ir.I64.Scalar(), ir.I64.Scalar())
	}
	block.Finish()
	return block.Layout()
}

func (p *printer) slot(s mach.Slot) val { return p.plus(argsParam, int64(s.Offset)) }

// receive gives the parameters their values.
func (p *printer) receive(locals []int64) {
	params := p.f.Params
	p.values[params[paramFrame]], p.values[params[paramGuard]], p.values[params[paramResume]] = frameParam, guardParam, resumeParam
	if keeps := p.layout.Keeps; len(keeps) > 0 {
		p.values[params[paramKeeps]] = p.slot(keeps[0])
	}
	for i, offset := range locals {
		p.values[params[numHidden+i]] = p.plus(frameParam, offset)
	}
	for i, v := range params[numHidden+len(locals):] {
		t := p.f.Type(v)
		p.values[v] = p.cast("trunc", p.load(typeOf(t.InMemory()), p.slot(p.layout.Params[i])), typeOf(t))
	}
}

func (p *printer) value(v ir.Value) val {
	if p.values[v].name == "" && p.f.IsConst(v) {
		t := typeOf(p.f.Type(v))
		if x, ok := p.f.Bits(v); ok {
			p.values[v] = t.all(int64(x))
		} else {
			p.values[v] = t.each(func(k int) ir.Bits { return p.f.Lanes(v)[k] })
		}
	}
	return p.values[v]
}

func (p *printer) operands(v ir.Value) (operands []val) {
	for _, a := range p.f.Args(v) {
		operands = append(operands, p.value(a))
	}
	return operands
}

func (p *printer) body(body []ir.Value) {
	for _, v := range body {
		switch in := p.f.At(v); {
		case in.Op.IsRegion():
			p.region(v)
		case in.Op == ir.Break:
			p.jump(p.exits[p.f.Target(v)], p.operands(v)...)
		case in.Op == ir.Continue:
			p.jump(p.heads[p.f.Target(v)], p.operands(v)...)
		case in.Op == ir.Return:
			p.leave(v)
		default:
			p.values[v] = rules[in.Op](&inst{p, in, v, typeOf(in.Type), p.value(in.Args[0]), p.value(in.Args[1]), p.value(in.Args[2])})
		}
	}
}

// join returns a block whose phis are vs.
func (p *printer) join(name string, vs []ir.Value) *block {
	b := p.newBlock(name, p.f.Types(vs)...)
	for i, v := range vs {
		p.values[v] = b.phis[i]
	}
	return b
}

func (p *printer) region(v ir.Value) {
	r := p.f.Region(v)
	p.exits[v] = p.join("end", r.Results)
	switch p.f.Op(v) {
	case ir.Loop:
		p.heads[v] = p.join("loop", r.Params)
		p.jump(p.heads[v], p.operands(v)...)
		p.start(p.heads[v])
		p.body(r.Body)
	case ir.If:
		then, otherwise := p.newBlock("then"), p.newBlock("else")
		p.branch(p.value(r.Args[0]), p.f.At(v).Flags, then, otherwise)
		p.start(then)
		p.body(r.Body)
		p.start(otherwise)
		p.body(r.Else)
	default:
		p.body(r.Body)
	}
	if p.f.FallsThrough(v) {
		p.start(p.exits[v])
	}
}

// leave prints a return. It gives the last result, the resume point, and stores the others unless it is a yield.
func (p *printer) leave(v ir.Value) {
	results := p.operands(v)
	last := len(results) - 1
	if point, known := p.f.Int(p.f.Args(v)[last]); !known || point == 0 {
		for i, s := range p.layout.Results {
			x := results[i]
			if x.bits == 1 {
				x = p.cast("zext", x, x.ints(8))
			}
			p.store(p.slot(s), x)
		}
		if traps := p.layout.Traps; len(traps) > 0 {
			p.store(p.slot(traps[0]), i64.all(0))
		}
	}
	p.do("ret %v", results[last])
}

func check(i *inst) val {
	passed, failed := i.newBlock("ok"), i.newBlock("trap")
	i.branch(i.x, ir.Likely, passed, failed)
	i.start(failed)
	for k, x := range [...]val{i64.all(i.Imm), i.y, i.z} {
		i.store(i.slot(i.layout.Traps[k]), x)
	}
	i.do("ret i64 0")
	i.start(passed)
	return val{}
}
