package ir

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
)

// Parse reads and verifies one function in the form that String prints, simplifying nothing.
// A semicolon starts a comment. Each instruction's position is its line in the named file.
func Parse(file, text string) (*Func, error) {
	if len(text) > maxText {
		return nil, fmt.Errorf("%s: the text is longer than %d MiB", file, maxText>>20)
	}
	p := &parser{scanner: scanner{lines: strings.Split(text, "\n")}, file: file, values: map[string]Value{}}
	p.function()
	if p.nextLine() {
		p.fail("text follows the function")
	}
	if p.err != nil {
		return nil, errors.New(file + ": " + p.err.Error())
	}
	f := p.b.Finish()
	if err := Verify(f); err != nil {
		return nil, errors.New(file + ": " + err.Error())
	}
	if at, problem := f.Excess(); at != None {
		return nil, fmt.Errorf("%s: line %d: %s", file, f.Place(at).Line, problem)
	}
	return f, nil
}

// maxText bounds the bytes that Parse reads.
const maxText = 64 << 20

type parser struct {
	scanner
	file   string
	b      *Builder
	values map[string]Value // regions too
}

func (p *parser) function() {
	p.nextLine()
	p.expect("func")
	p.b = NewBuilder(p.name())
	p.b.verbatim, p.b.Results = true, []Type{}
	p.expect("(")
	p.list(")", func() {
		name, t := p.name(), p.typ()
		var flags Flags
		for isName(p.peek(0)) {
			flags |= p.flag(p.take())
		}
		p.define(name, p.b.Param(name, t, flags))
	})
	p.list("{", func() { p.b.Results = append(p.b.Results, p.typ()) })
	p.body()
}

func (p *parser) define(name string, v Value) {
	if p.values[name] != None {
		p.fail("%s is defined twice", name)
	}
	p.values[name] = v
}

// body reads instructions up to and including a closing brace.
func (p *parser) body() {
	for p.nextLine() && p.peek(0) != "}" {
		if !p.b.Reachable() {
			p.fail("control cannot get here")
		}
		p.instr()
	}
	p.expect("}")
}

func (p *parser) instr() {
	p.b.Pos = p.b.Pool.PosOf(diag.Pos{File: p.file, Line: p.line, Col: 1})
	var names []string
	if next := p.peek(1); next == "=" || next == "," {
		p.list("=", func() { names = append(names, p.name()) })
	}
	words := strings.Split(p.take(), ".")
	in := Instr{Op: Op(max(slices.IndexFunc(ops[:], func(info opInfo) bool { return info.name == words[0] }), 0))}
	for _, name := range words[1:] {
		in.Flags |= p.flag(name)
	}
	var results []Value
	switch {
	case in.Op <= Result:
		p.fail("%q is not an op", words[0])
	case in.Op.IsRegion():
		results = p.region(in)
	case in.Op.IsJump():
		p.jump(in.Op)
	default:
		if v := p.plain(in); p.b.Type(v).Elem != Void {
			results = []Value{v}
		}
	}
	if len(names) != len(results) {
		p.fail("%d names for %d results", len(names), len(results))
		return
	}
	for i, v := range results {
		p.define(names[i], v)
		if p.b.Op(v) == Result {
			p.b.SetName(v, names[i])
		}
	}
}

func (p *parser) plain(in Instr) Value {
	sig := &ops[in.Op].sig
	if sig.result == nil {
		in.Type = p.typ()
	}
	if in.Op.IsMemory() {
		p.access(&in)
	} else {
		p.operands(&in)
	}
	switch sig.extra {
	case hasImm:
		in.Imm = p.integer()
	case hasText:
		text, err := strconv.Unquote(p.take())
		if err != nil {
			p.fail("expected a string")
		}
		in.Aux = p.b.Pool.text(text)
	case hasLanes:
		var order []Bits
		p.expect("[")
		p.list("]", func() {
			from := int64(DontCare)
			if !p.accept("_") {
				from = p.integer()
			}
			order = append(order, Bits(from))
		})
		in.Aux = p.b.Pool.table(order)
	}
	if p.err != nil {
		return None
	}
	return p.b.Emit(in)
}

// operands reads bare constants last, when their peers have given them a type.
func (p *parser) operands(in *Instr) {
	var bare [MaxArgs]string
	for i := range in.Op.Arity() {
		if !isName(p.peek(0)) && p.peek(1) != "(" {
			bare[i] = p.take()
		} else {
			in.Args[i] = p.operand()
		}
		p.accept(",")
	}
	for i, text := range bare {
		if text != "" {
			in.Args[i] = p.bare(text, p.b.impliedType(in.Op, i, in.Args))
		}
	}
}

func (p *parser) bare(text string, t Type) Value {
	if t.Elem == Void {
		t = choose(text == "true" || text == "false", Bool, I64).Scalar()
	}
	return p.b.ConstBits(t, p.lane(t.Elem, text))
}

func (p *parser) operand() Value {
	if isName(p.peek(0)) {
		name := p.take()
		if p.values[name] == None {
			p.fail("%s is not defined", name)
		}
		return p.values[name]
	}
	if p.peek(1) != "(" {
		return p.bare(p.take(), Type{})
	}
	t := p.typ()
	var lanes []Bits
	p.expect("(")
	p.list(")", func() { lanes = append(lanes, p.lane(t.Elem, p.take())) })
	switch len(lanes) {
	case 0:
	case 1:
		return p.b.ConstBits(t, lanes[0])
	case t.Lanes():
		return p.b.ConstLanes(t.Elem, lanes)
	}
	p.fail("%d lanes for a %v", len(lanes), t)
	return None
}

func (p *parser) access(in *Instr) {
	at := Address{Buffer: p.operand()}
	p.expect("[")
	if p.peek(1) == "]" {
		at.Offset = p.integer()
	} else {
		at.Index = p.operand()
		p.expect("*")
		at.Scale = int64(I32.Signed(p.lane(I32, p.take())))
		if p.accept("-") {
			at.Offset = -p.integer()
		} else if p.accept("+") {
			at.Offset = p.integer()
		}
	}
	p.expect("]")
	mask, last := None, p.b.Bool(false)
	if in.Op.IsStore() {
		p.expect(",")
		last = p.operand()
	}
	if p.accept("if") {
		mask = p.operand()
	}
	if in.Op == Load && p.accept("safe") {
		last = p.operand()
	}
	access := p.b.Access(in.Op, at, mask, last)
	in.Args, in.Aux, in.Imm = access.Args, access.Aux, access.Imm
}

func (p *parser) jump(op Op) {
	var args []Value
	item := func() { args = append(args, p.operand()) }
	if op == Return {
		p.list("", item)
		p.b.Return(args...)
		return
	}
	target := p.operand()
	p.expect("(")
	p.list(")", item)
	if target == None || !slices.ContainsFunc(p.b.frames, func(fr *frame) bool { return fr.region == target }) {
		p.fail("the region does not enclose the jump")
		return
	}
	p.b.jump(op, target, args)
}

func (p *parser) region(in Instr) []Value {
	b, label := p.b, p.name()
	var names []string
	var args, params []Value
	switch {
	case in.Op == If:
		args = append(args, p.operand())
	case in.Op.IsCounted():
		names = append(names, p.name())
		p.expect("=")
		args = append(args, p.operand())
		p.expect(",")
		if p.peek(1) == "(" && !isName(p.peek(0)) { // a bare constant before the list, not a type
			args = append(args, p.bare(p.take(), Type{}))
		} else {
			args = append(args, p.operand())
		}
	}
	if in.Op.IsLoop() {
		p.expect("(")
		p.list(")", func() {
			names = append(names, p.name())
			p.expect("=")
			args = append(args, p.operand())
		})
	}
	p.expect("{")
	if len(b.frames) > MaxNesting {
		p.fail("regions nest more than %d deep", MaxNesting)
	}
	if p.err != nil {
		return nil
	}
	var region Value
	switch in.Op {
	case Block:
		region = b.Block()
	case If:
		region = b.If(args[0], in.Flags)
	case Loop:
		region, params = b.Loop(args...)
		b.At(region).Flags = in.Flags
	default:
		region, _, _ = b.For(in.Op, in.Flags, args[0], args[1], args[2:]...)
		params = b.Region(region).Params
	}
	p.define(label, region)
	for i, v := range params {
		p.define(names[i], v)
		b.SetName(v, names[i])
	}
	p.body()
	if in.Op == If {
		b.Else()
		if p.accept("else") {
			p.expect("{")
			p.body()
		}
	}
	if !in.Op.IsLoop() {
		b.Break(region)
	}
	p.checkBreaks()
	if p.err != nil {
		return nil
	}
	return b.End()
}

func (p *parser) checkBreaks() {
	ends := p.b.top.ends
	for i := 1; i < len(ends); i++ {
		if ends[i][0]-ends[i-1][1] != ends[0][0] {
			p.fail("the breaks of this region give different numbers of results")
		}
	}
}
