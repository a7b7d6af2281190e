package tgsi

import (
	"fmt"
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/reuse"
)

// A program is a shader that has been parsed.
type program struct {
	name  string
	files [int(constants) + maxBuffers]file
	main  *instruction
	banks []*bank // those that are indexed, and can be written
	slots int     // the words of the registers that are used
}

// A shader is mostly instructions and operands, and in a new process their memory costs as much as
// parsing them does. So what few of them need is kept apart.

// An instruction that opens a region holds the instructions in it.
type instruction struct {
	*opcode
	*details // nil unless it steers or reads a texture
	pos      place
	operands []operand // the destinations, and then the sources
	saturate bool
}

func (in *instruction) dst() []operand     { return in.operands[:len(in.results)] }
func (in *instruction) src(i int) *operand { return &in.operands[len(in.results)+i] }

type details struct {
	target  gpu.Shape // of a texture
	offsets *operand  // likewise

	label  int // of a CAL
	callee *instruction

	body, otherwise []*instruction // the body of a SWITCH is its CASEs and DEFAULT, which hold the rest
	summary
}

// A mask has a bit for each channel.
type mask uint8

const allChannels mask = 1<<channels - 1

func (m mask) has(channel int) bool { return m>>channel&1 != 0 }

// An operand is a register, with the way in which it is read or written.
type operand struct {
	file     *file
	indirect *indirection // nil unless an address has a say in which register it is
	number   int32

	mask        mask
	swizzle     [channels]uint8
	negate, abs bool
}

type indirection struct {
	address *operand // whose first channel is added to the number, if any
	array   *bank    // the one that the operand names
	buffer  *operand // set if an address chooses the buffer of constants; it has only a number and that address
}

// address returns the operand that is added to o's number, or nil.
func (o *operand) address() *operand {
	if o.indirect == nil {
		return nil
	}
	return o.indirect.address
}

type parser struct {
	scanner
	*program
	module *gpu.Module

	open              []*instruction // the regions that are, with main or a subroutine first
	count             int            // of the instructions so far
	labelled, counted map[int]*instruction
	calls             []*instruction
	ended             bool

	instructions reuse.Arena[instruction]
	operands     reuse.Arena[operand]
}

func newParser(name string, source []byte) *parser {
	p := &parser{scanner: newScanner(source), program: &program{name: name}, module: &gpu.Module{Name: name}}
	p.labelled, p.counted = map[int]*instruction{}, map[int]*instruction{}
	for i := range p.files {
		f := &p.files[i]
		f.kind = min(fileKind(i), constants)
		f.buffer = i - int(constants)
	}
	p.main = &instruction{opcode: opcodes["BGNSUB"], pos: p.pos, details: new(details)}
	p.open = []*instruction{p.main}
	lines := min(strings.Count(p.text, "\n")+1, maxInstructions)
	p.instructions.Reset(lines)
	p.operands.Reset(3 * lines)
	return p
}

func (p *parser) parse() {
	for p.header(); p.token != ""; {
		switch pos := p.pos; {
		case p.accept("PROPERTY"):
			p.property()
		case p.accept("DCL"):
			p.declaration()
		case p.accept("IMM"):
			p.immediate(pos)
		default:
			p.statement()
		}
	}
	if in := p.innermost(); in != p.main {
		refuse(in.pos, "this %s has no %s", in.name, in.closer)
	}
	if !p.ended {
		refuse(p.after, "the shader stops before its END")
	}
	for _, call := range p.calls {
		// Mesa counts the instructions, but where the numbers that are written differ, they are what was meant.
		if call.callee = p.labelled[call.label]; call.callee == nil {
			call.callee = p.counted[call.label]
		}
		if call.callee == nil {
			refuse(call.pos, "CAL names instruction %d, which is not a BGNSUB", call.label)
		}
	}
}

func (p *parser) statement() {
	label := -1
	if p.atNumber() {
		label = p.number()
		p.expect(":")
	}
	in := p.instruction()
	if in.flow == subroutine {
		p.labelled[label], p.counted[p.count] = in, in
	}
	if p.count++; p.count > maxInstructions {
		refuse(in.pos, "the shader has more than the limit of %d instructions", maxInstructions)
	}
	p.nest(in)
}

func (p *parser) instruction() *instruction {
	p.after.line = p.pos.line // nothing is missing from the line before
	in := &p.instructions.Take(1)[0]
	var name string
	in.pos, name = p.word("an instruction")
	if in.opcode = opcodes[name]; in.opcode == nil {
		for range 2 { // the suffixes come in either order
			var saturate bool
			name, saturate = strings.CutSuffix(strings.TrimSuffix(name, "_PRECISE"), "_SAT")
			in.saturate = in.saturate || saturate
		}
		in.opcode = opcodes[name]
	}
	switch {
	case in.opcode == nil:
		refuseOpcode(in.pos, name)
	case !p.module.Meets(in.needs):
		refuse(in.pos, "%s is only for fragment shaders", in.name)
	case in.saturate && (in.results == "" || !strings.Contains("fdw", in.results[:1])):
		refuse(in.pos, "%s gives no float to saturate", in.name)
	}
	if in.closer != "" || in.flow == call || in.texture != nil {
		in.details = new(details)
	}

	operands := p.operands.Take(len(in.results) + len(in.sources))
	in.operands = operands
	for i := range operands {
		if i > 0 && !p.accept(",") {
			p.unexpected(fmt.Sprintf("a comma and operand %d of the %d that %s takes", i+1, len(operands), in.name))
		}
		if pos := p.pos; i < len(in.results) {
			p.destination(&operands[i])
		} else if p.source(&operands[i], in.sources[i-len(in.results)] == 's'); in.flow == option && operands[i].file.kind != immediates {
			refuse(pos, "a CASE takes an immediate")
		}
	}
	if in.texture != nil {
		p.textureOperands(in)
	}
	if p.token == "," {
		refuse(p.pos, "%s has too many operands: it takes %d", in.name, len(operands))
	}
	// Only a call needs its label. Those of branches are often wrong, and nesting says the same.
	if in.flow == call {
		p.accept(":")
		in.label, p.calls = p.number(), append(p.calls, in)
	} else if p.accept(":") {
		p.number()
	}
	return in
}
