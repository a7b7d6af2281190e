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

var stages = map[string]gpu.Stage{"Fragment": gpu.Fragment, "Vertex": gpu.Vertex}

// chooseEntry takes the first fragment shader, or else the first vertex shader.
func (p *parser) chooseEntry() (entry *instruction) {
	m := p.module
	for _, in := range p.entryPoints {
		if stage, ok := stages[executionModels.name(in.literals[0])]; ok && (entry == nil || stage < m.Stage) {
			entry, m.Stage = in, stage
		}
	}
	switch {
	case entry == nil && len(p.entryPoints) > 0:
		p.refuse(nil, "the stage %s is not supported: weft runs fragment and vertex shaders", executionModels.name(p.entryPoints[0].literals[0]))
	case entry == nil && len(p.unsupported) > 0:
		return nil
	case entry == nil:
		p.refuse(nil, "the module has no entry point, so it may be truncated")
	}
	_, listed := text(entry.literals[2:])
	p.ports = map[uint32]bool{}
	for _, id := range listed {
		p.ports[id] = true
	}
	for _, in := range p.modes {
		if mode := executionModes.name(in.literals[1]); in.literals[0] == entry.literals[1] {
			m.LowerLeft, m.Corners = m.LowerLeft || mode == "OriginLowerLeft", m.Corners || mode == "PixelCenterInteger"
		}
	}
	return entry
}

var supportedCapabilities = strings.Fields(`Matrix Shader Float64 Int64 ImageQuery DerivativeControl ClipDistance CullDistance
	Sampled1D SampledRect ImageGatherExtended DemoteToHelperInvocation DrawParameters SampleRateShading VulkanMemoryModel
	UniformBufferArrayDynamicIndexing SampledImageArrayDynamicIndexing
	ShaderNonUniform UniformBufferArrayNonUniformIndexing SampledImageArrayNonUniformIndexing`)

// maxReported is how many unsupported capabilities are named.
const maxReported = 8

func (p *parser) capability(in *instruction) {
	if name := capabilities.name(in.literals[0]); !slices.Contains(supportedCapabilities, name) && len(p.unsupported) < maxReported {
		p.unsupported = append(p.unsupported, p.refusal(nil, "the capability %s is not supported", name))
	}
}

func (p *parser) entryPoint(in *instruction) { p.entryPoints = append(p.entryPoints, in) }

func (p *parser) executionMode(in *instruction) { p.modes = append(p.modes, in) }

func (p *parser) noteText(in *instruction) {
	p.texts[in.id], _ = text(in.literals)
	p.fromSource = p.fromSource || in.name == "OpString" && p.texts[in.id] == p.sourceName()
}

func (p *parser) noteLine(in *instruction) {
	p.sourceFile, p.sourceLine = p.texts[in.literals[0]], int(in.literals[1]&(1<<31-1))
}

func (p *parser) forgetLine(*instruction) { p.sourceLine = 0 }

// aim splits the operands of a name or a decoration into what it is for, and the rest.
func aim(in *instruction) (target, []uint32) {
	if strings.HasPrefix(in.name, "OpMember") {
		return target{in.literals[0], in.literals[1]}, in.literals[2:]
	}
	return target{in.literals[0], whole}, in.literals[1:]
}

func (p *parser) noteName(in *instruction) {
	at, rest := aim(in)
	p.names[at], _ = text(rest)
}

func (p *parser) decorate(in *instruction) {
	at, rest := aim(in)
	key := decoration{at, decorations.name(rest[0])}
	if p.decorations[key] = 0; len(rest) > 1 {
		p.decorations[key] = rest[1]
	}
}

// decorated returns the operand of a decoration, and whether there is one.
func (p *program) decorated(at target, name string) (uint32, bool) {
	operand, ok := p.decorations[decoration{at, name}]
	return operand, ok
}

func (p *program) has(at target, name string) bool {
	_, ok := p.decorated(at, name)
	return ok
}

func (in *instruction) target() target { return target{in.id, whole} }
