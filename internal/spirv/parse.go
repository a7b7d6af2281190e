package spirv

import (
	"slices"
	"strings"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gpu"
)

// A program is a module that has been parsed. Once Read has returned, it does not change.
type program struct {
	module       *gpu.Module
	instructions []*instruction
	globals      []*instruction // types, constants and variables
	byID         map[uint32]*instruction
	names        map[target]string
	decorations  map[decoration]uint32 // the first operand of each, if any
	fromSource   bool                  // it was compiled from a file with the module's name

	entry    *function
	ports    map[uint32]bool // the variables that the entry point lists
	locals   []*instruction  // the variables of all the functions that it may call
	bindings map[*instruction]*binding
}

// A target is an id, or a member of a structure.
type target struct{ id, member uint32 }

const whole = ^uint32(0)

type decoration struct {
	target
	name string
}

// An instruction has its operands sorted into those that are ids and those that are not.
type instruction struct {
	*opcode
	name       string
	number     int // from 1
	id         uint32
	resultType *instruction
	operands   []*instruction
	literals   []uint32
	file       string
	line       int

	function *function // that holds it, or that it begins
	block    *block    // that it begins
	usage
}

type function struct {
	*instruction
	params []*instruction
	blocks []*block
	body   *node // once it has been surveyed
	depth  int   // of its regions and calls; 0 until its survey has ended
	last   int   // the number of its last instruction
}

type block struct {
	*instruction
	phis, code []*instruction
	merge, end *instruction
	placement
}

// A parser holds what is only needed on the way through the module.
type parser struct {
	*program
	open        *function
	current     *block
	sourceFile  string
	sourceLine  int
	texts       map[uint32]string // of strings, and of sets of extended instructions
	entryPoints []*instruction
	modes       []*instruction
	unsupported diag.Refusals
	skipped     bool // some instruction was not understood
	unlinked    [][]uint32
}

func parse(name string, source []byte) *program {
	p := &parser{texts: map[uint32]string{}, program: &program{
		module: &gpu.Module{Name: name}, byID: map[uint32]*instruction{}, names: map[target]string{}, decorations: map[decoration]uint32{},
	}}
	all, err := split(source)
	if err != nil {
		p.refuse(nil, "%v", err)
	}
	for i, words := range all {
		p.instruction(&instruction{number: i + 1, file: p.sourceFile, line: p.sourceLine, function: p.open}, words)
	}
	entry := p.chooseEntry()
	if len(p.unsupported) > 0 {
		panic(p.unsupported)
	}
	if p.open != nil {
		p.refuse(nil, "the module is truncated: it ends within a function")
	}
	if f := p.byID[entry.literals[1]]; f == nil || f.role != opensFunction {
		p.refuse(nil, "the module is truncated or malformed: the function of its entry point is missing")
	}
	p.entry = p.byID[entry.literals[1]].function
	for i, in := range p.instructions {
		p.link(in, p.unlinked[i])
	}
	return p.program
}

// sourceName is the module's name as a GLSL compiler is told it.
func (p *program) sourceName() string { return gpu.Quotable(p.module.Name) }

// instruction finds the row of an instruction, and gives it its place.
func (p *parser) instruction(in *instruction, words []uint32) {
	in.name, words = coreSet.name(words[0]&0xffff), words[1:]
	in.opcode = opcodes[in.name]
	// These two name the real instruction after their result.
	switch {
	case in.name == "OpExtInst" && len(words) >= 4:
		switch set := p.texts[words[2]]; {
		case set == string(standardSet):
			in.name = standardSet.name(words[3])
			in.opcode, in.name = standard[in.name], set+" "+in.name
		case strings.HasPrefix(set, "NonSemantic."):
			in.opcode = opcodes["OpNop"]
		default:
			in.name += " of the set " + gpu.Quotable(set[:min(len(set), maxName)])
		}
		words = slices.Concat(words[:2], words[4:])
	case in.name == "OpSpecConstantOp" && len(words) >= 3:
		inner := coreSet.name(words[2])
		in.name, words = in.name+" "+inner, slices.Concat(words[:2], words[3:])
		if op := opcodes[inner]; op != nil && op.isArithmetic() {
			folded := *op
			in.opcode, folded.role = &folded, constant
		}
	}
	if in.opcode == nil && !p.skipped {
		kind := "" // what the specification has no name for
		if strings.HasPrefix(in.name, "number") {
			kind = "opcode "
		}
		p.unsupported, p.skipped = append(p.unsupported, p.refusal(in, "%s%s is not supported", kind, in.name)), true
	}
	if p.skipped {
		return
	}
	if len(words) < in.leastWords() {
		p.malformed(in, "it has too few operands")
	}
	if in.result != 0 {
		k := in.resultWords() - 1
		if in.id = words[k]; in.id == 0 || p.byID[in.id] != nil {
			p.malformed(in, "its result cannot be %%%d, which is zero or taken", in.id)
		}
		p.byID[in.id] = in
	}
	p.instructions, p.unlinked = append(p.instructions, in), append(p.unlinked, words)
	if in.note != nil {
		in.literals = words[in.resultWords():]
		in.note(p, in)
	} else if in.role != ignored {
		p.place(in)
	}
}

// place adds an instruction to the globals, or to the function and the block that are open.
func (p *parser) place(in *instruction) {
	f, b := p.open, p.current
	switch role := in.role; {
	case f == nil && (role == typeName || role == constant || role == undefined || role == declaration):
		p.globals = append(p.globals, in)
	case f == nil && role == opensFunction:
		p.open = &function{instruction: in}
		in.function = p.open
	case f == nil:
		p.malformed(in, "it is outside any function")
	case role == parameter && len(f.blocks) == 0:
		f.params = append(f.params, in)
	case role == label && b == nil:
		p.current = &block{instruction: in}
		in.block, f.blocks = p.current, append(f.blocks, p.current)
	case role == closesFunction && b == nil && len(f.blocks) > 0:
		f.last, p.open = in.number, nil
	case b == nil:
		p.malformed(in, "it is outside any block")
	case role == phi && len(f.blocks) > 1:
		b.phis = append(b.phis, in)
	case role == selectionMerge || role == loopMerge:
		b.merge = in
	case role == computation || role == undefined || role == access || role == call || role == declaration && len(f.blocks) == 1:
		b.code = append(b.code, in)
	case role >= jump:
		b.end, p.current, p.sourceLine = in, nil, 0
	default:
		p.malformed(in, "it cannot come here")
	}
}

// link resolves the ids among an instruction's words, now that all are known.
func (p *parser) link(in *instruction, words []uint32) {
	if in.note != nil || in.role == ignored {
		return
	}
	if in.resultWords() == 2 {
		in.resultType = p.find(in, words[0])
	}
	for i, word := range words[in.resultWords():] {
		switch in.letter(i) {
		case 0:
			p.malformed(in, "it has too many operands")
		case '#':
			in.literals = append(in.literals, word)
		default:
			in.operands = append(in.operands, p.find(in, word))
		}
	}
}

// find returns the instruction that defines an operand of user.
func (p *program) find(user *instruction, id uint32) *instruction {
	in := p.byID[id]
	switch {
	case in == nil:
		p.malformed(user, "%%%d is not defined, so the module may be truncated", id)
	case in.function != nil && in.function != user.function && in.role != opensFunction:
		p.malformed(user, "%%%d belongs to another function", id)
	}
	return in
}
