package ir

import (
	"fmt"
	"iter"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// A Line is one line of a printed function.
type Line struct {
	Text  string // indented with tabs
	Value Value  // the instruction on it, if any
}

// String returns f in the form that Parse reads. Values are numbered in the order of the text.
func (f *Func) String() string {
	var text strings.Builder
	for line := range f.Lines() {
		text.WriteString(line.Text + "\n")
	}
	return text.String()
}

// Lines yields the lines of String.
func (f *Func) Lines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		p := newPrinter(f)
		p.lines = []Line{{Text: p.header() + " {"}}
		p.body(f.Body, "\t")
		for _, line := range append(p.lines, Line{Text: "}"}) {
			if !yield(line) {
				return
			}
		}
	}
}

type printer struct {
	f     *Func
	names []string
	lines []Line
}

func newPrinter(f *Func) *printer {
	p := &printer{f: f, names: make([]string, f.NumValues())}
	taken, values, regions := map[string]bool{}, 0, 0
	name := func(vs ...Value) {
		for _, v := range vs {
			name := ""
			if op := f.Op(v); op == Param || op == Result {
				name = identifier(f.Text(v))
			}
			for base := name; name == "" || taken[name]; values++ {
				name = choose(base == "" || isNumbered(base), "v", base+"_") + strconv.Itoa(values)
			}
			p.names[v], taken[name] = name, true
		}
	}
	name(f.Params...)
	for v := range f.All(f.Body...) {
		if f.Op(v).IsRegion() {
			p.names[v] = "L" + strconv.Itoa(regions)
			regions++
			name(f.Region(v).Results...)
			name(f.Region(v).Params...)
		} else if f.Type(v).Elem != Void {
			name(v)
		}
	}
	return p
}

func isNumbered(name string) bool {
	return len(name) > 1 && name[0] == 'v' && strings.Trim(name[1:], "0123456789") == ""
}

// identifier turns a name from the source into one that the parser reads as a name.
func identifier(text string) string {
	name := strings.Map(func(r rune) rune { return choose(unicode.IsLetter(r) || unicode.IsDigit(r), r, '_') }, text)
	if name != "" && !isName(name) {
		return "_" + name
	}
	return name
}

func (p *printer) header() string {
	f := p.f
	params := join(f.Params, ", ", func(v Value) string {
		return p.names[v] + " " + f.Type(v).String() + f.At(v).Flags.text(" ")
	})
	text := fmt.Sprintf("func %s(%s)", identifier(f.Name), params)
	if len(f.Results) > 0 {
		text += " " + join(f.Results, ", ", Type.String)
	}
	return text
}

func join[T any](items []T, separator string, text func(T) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, separator)
}

func (fl Flags) text(prefix string) (text string) {
	for i, name := range flagNames {
		if fl>>i&1 != 0 {
			text += prefix + name
		}
	}
	return text
}

func (p *printer) body(body []Value, indent string) {
	for _, v := range body {
		if !p.f.Op(v).IsRegion() {
			p.lines = append(p.lines, Line{indent + p.instr(v), v})
			continue
		}
		r := p.f.Region(v)
		p.lines = append(p.lines, Line{indent + p.instr(v) + " {", v})
		p.body(p.withoutPlainBreak(v, r.Body), indent+"\t")
		if otherwise := p.withoutPlainBreak(v, r.Else); len(otherwise) > 0 {
			p.lines = append(p.lines, Line{Text: indent + "} else {"})
			p.body(otherwise, indent+"\t")
		}
		p.lines = append(p.lines, Line{Text: indent + "}"})
	}
}

// withoutPlainBreak drops the jump at the end of an If's arm that only leaves the If.
func (p *printer) withoutPlainBreak(region Value, arm []Value) []Value {
	if f, last := p.f, len(arm)-1; f.Op(region) == If && last >= 0 &&
		f.Op(arm[last]) == Break && f.Target(arm[last]) == region && len(f.Args(arm[last])) == 0 {
		return arm[:last]
	}
	return arm
}

func (p *printer) instr(v Value) string {
	f, in := p.f, p.f.At(v)
	text := in.Op.String() + in.Flags.text(".")
	switch {
	case in.Op.IsRegion():
		return p.region(v, text)
	case in.Op == Return:
		return strings.TrimSpace(text + " " + join(f.Args(v), ", ", p.operand))
	case in.Op.IsJump():
		return fmt.Sprintf("%s %s(%s)", text, p.names[f.Target(v)], join(f.Args(v), ", ", p.operand))
	}
	if in.Type.Elem != Void {
		text = p.names[v] + " = " + text
	}
	if ops[in.Op].sig.result == nil {
		text += " " + in.Type.String()
	}
	if in.Op.IsMemory() {
		return text + " " + p.access(v)
	}
	return strings.TrimSpace(text + " " + p.operands(v))
}

func (p *printer) operands(v Value) string {
	f, in := p.f, p.f.At(v)
	var parts []string
	for i, a := range f.Args(v) {
		parts = append(parts, p.operandAs(a, f.impliedType(in.Op, i, in.Args)))
	}
	switch ops[in.Op].sig.extra {
	case hasImm:
		parts = append(parts, strconv.FormatInt(in.Imm, 10))
	case hasText:
		parts = append(parts, strconv.Quote(f.Text(v)))
	case hasLanes:
		parts = append(parts, "["+join(f.Order(v), " ", func(k int) string { return choose(k == DontCare, "_", strconv.Itoa(k)) })+"]")
	}
	return strings.Join(parts, ", ")
}

// impliedType returns the type that a bare constant has as operand i: that of a peer which is not
// constant, or else none.
func (f *Func) impliedType(op Op, i int, args [MaxArgs]Value) Type {
	peers := ops[op].sig.peers
	for j, a := range args {
		if peers>>i&(peers>>j)&1 != 0 && a != None && !f.IsConst(a) {
			return f.Type(a)
		}
	}
	return Type{}
}

func (p *printer) access(v Value) string {
	f, at := p.f, p.f.Address(v)
	place := strconv.FormatInt(at.Offset, 10)
	if !f.Is(at.Index, 0) || f.Type(at.Index).IsVector() {
		place = p.operand(at.Index) + "*" + strconv.FormatInt(at.Scale, 10)
		if at.Offset != 0 {
			place += fmt.Sprintf(" %c %d", choose(at.Offset < 0, '-', '+'), uint64(max(at.Offset, -at.Offset)))
		}
	}
	text := p.operand(at.Buffer) + "[" + place + "]"
	if f.Op(v).IsStore() {
		text += ", " + p.operand(f.Arg(v, ArgValue))
	}
	if mask := f.Arg(v, ArgMask); !f.Is(mask, 1) || f.Type(mask) != Bool.Scalar() {
		text += " if " + p.operand(mask)
	}
	if safe := f.Arg(v, ArgSafe); f.Op(v) == Load && !f.Is(safe, 0) {
		text += " safe " + p.operand(safe)
	}
	return text
}

func (p *printer) region(v Value, text string) string {
	f, r, op := p.f, p.f.Region(v), p.f.Op(v)
	if len(r.Results) > 0 {
		text = join(r.Results, ", ", p.operand) + " = " + text
	}
	text += " " + p.names[v]
	switch {
	case op == If:
		text += " " + p.operand(r.Args[0])
	case op.IsCounted():
		text += fmt.Sprintf(" %s = %s ", p.names[r.Params[0]], join(r.Args[:2], ", ", p.operand))
	}
	if op.IsLoop() {
		params, first, _ := f.Carried(v)
		pairs := make([]string, len(params))
		for i, param := range params {
			pairs[i] = p.names[param] + " = " + p.operand(first[i])
		}
		text += "(" + strings.Join(pairs, ", ") + ")"
	}
	return text
}

func (p *printer) operand(v Value) string { return p.operandAs(v, Type{}) }

func (p *printer) operandAs(v Value, implied Type) string {
	f, t := p.f, p.f.Type(v)
	if !f.IsConst(v) {
		return choose(p.names[v] == "", "?"+strconv.Itoa(int(v)), p.names[v])
	}
	x, same := f.Bits(v)
	switch {
	case !same:
		return t.String() + "(" + join(f.Lanes(v), " ", t.Elem.Format) + ")"
	case t == implied, implied == Type{} && (t == I64.Scalar() || t == Bool.Scalar()):
		return t.Elem.Format(x)
	}
	return t.String() + "(" + t.Elem.Format(x) + ")"
}

// Format returns the text of one lane, which Parse reads back to the same bits.
func (e Elem) Format(x Bits) string {
	switch {
	case e == Bool:
		return strconv.FormatBool(x != 0)
	case !e.IsFloat():
		return strconv.FormatInt(e.Signed(x), 10)
	}
	switch value := e.Float(x); {
	case math.IsNaN(value):
		return choose(x == e.FromFloat(value), "nan", fmt.Sprintf("%#x", x))
	case math.IsInf(value, 0):
		return choose(value < 0, "-inf", "inf")
	default:
		return strconv.FormatFloat(value, 'g', -1, e.Bits())
	}
}

// Explain prints v after the instructions that it depends on.
func (f *Func) Explain(v Value) string {
	needed := make([]bool, f.NumValues())
	var need func(Value)
	need = func(v Value) {
		if v == None || needed[v] {
			return
		}
		needed[v] = true
		for _, a := range f.Args(v) {
			need(a)
		}
		if op := f.Op(v); op == Param || op == Result {
			need(f.Target(v))
		}
	}
	need(v)
	p := newPrinter(f)
	lines := []string{p.header()}
	for w := range f.All(f.Body...) {
		if needed[w] {
			lines = append(lines, choose(w == v, ">\t", "\t")+p.instr(w))
		}
	}
	return strings.Join(lines, "\n")
}
