package tgsi

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/weftsimd/weft/internal/gpu"
)

// A program is a shader that has been parsed.
type program struct {
	name  string
	files [int(constants) + maxBuffers]file
	main  *instruction
	banks []*bank // those that are indexed, and can be written
	slots int     // the words of the registers that are used
}

// An instruction that opens a region holds the instructions in it.
type instruction struct {
	*opcode
	name     string
	pos      place
	dst, src []operand
	saturate bool

	target  gpu.Shape // of a texture
	offsets *operand  // likewise

	label  int // of a CAL
	callee *instruction

	*region // nil unless it opens one
}

type region struct {
	body, otherwise []*instruction // the body of a SWITCH is its CASEs and DEFAULT, which hold the rest
	summary
}

// A mask has a bit for each channel.
type mask uint8

const allChannels mask = 1<<channels - 1

func (m mask) has(channel int) bool { return m>>channel&1 != 0 }

// An operand is a register, with the way in which it is read or written.
type operand struct {
	pos  place
	file *file
	index
	array  *bank  // the one that it names, if it has an address
	buffer *index // set if an address chooses the buffer of constants

	mask        mask
	swizzle     [channels]uint8
	negate, abs bool
}

// An index is a number, plus the first channel of another operand if there is an address.
type index struct {
	number  int
	address *operand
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
}

func newParser(name string, source []byte) *parser {
	p := &parser{scanner: newScanner(source), program: &program{name: name}, module: &gpu.Module{Name: name}}
	p.labelled, p.counted = map[int]*instruction{}, map[int]*instruction{}
	for i := range p.files {
		f := &p.files[i]
		f.kind = min(fileKind(i), constants)
		if f.name = fileKinds[f.kind].name; f.kind == constants {
			f.name += "[" + strconv.Itoa(i-int(constants)) + "]"
		}
	}
	p.main = &instruction{opcode: opcodes["BGNSUB"], pos: p.pos, region: new(region)}
	p.open = []*instruction{p.main}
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
	in := new(instruction)
	in.pos, in.name = p.word("an instruction")
	for range 2 { // the suffixes come in either order
		var saturate bool
		in.name, saturate = strings.CutSuffix(strings.TrimSuffix(in.name, "_PRECISE"), "_SAT")
		in.saturate = in.saturate || saturate
	}
	switch in.opcode = opcodes[in.name]; {
	case in.opcode == nil:
		refuseOpcode(in)
	case in.needs&fragments != 0 && p.module.Stage != gpu.Fragment:
		refuse(in.pos, "%s is only for fragment shaders", in.name)
	case in.saturate && (in.results == "" || !strings.Contains("fdw", in.results[:1])):
		refuse(in.pos, "%s gives no float to saturate", in.name)
	}
	if in.closer != "" {
		in.region = new(region)
	}
	p.module.Discards = p.module.Discards || in.needs&discarding != 0
	p.module.Derivatives = p.module.Derivatives || in.needs&neighbours != 0

	operands := make([]operand, len(in.results)+len(in.sources))
	in.dst, in.src = operands[:len(in.results)], operands[len(in.results):]
	for i := range operands {
		if i > 0 && !p.accept(",") {
			p.unexpected(fmt.Sprintf("a comma and operand %d of the %d that %s takes", i+1, len(operands), in.name))
		}
		if i < len(in.dst) {
			p.destination(&operands[i])
		} else {
			p.source(&operands[i], in.sources[i-len(in.dst)] == 's')
		}
	}
	if strings.HasSuffix(in.sources, "s") {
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
