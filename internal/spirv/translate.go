package spirv

import (
	"slices"

	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
)

// A value is the result of an instruction.
type value struct {
	*typ
	leaves []ir.Value
	ref    *reference // of a pointer, a texture or a sampler
}

// A translator emits a program once. No call is recursive, so each instruction needs only one value.
type translator struct {
	*gpu.Emitter
	*program

	in        *instruction // the one that is being translated
	values    []value      // by the number of the instruction
	variables map[*instruction]*variable
	regions   map[*node]ir.Value
	work      int
	private   int // words in arrays
}

func (p *program) newTranslator(e *gpu.Emitter) *translator {
	return &translator{
		Emitter: e, program: p, values: make([]value, len(p.instructions)+1),
		variables: map[*instruction]*variable{}, regions: map[*node]ir.Value{},
	}
}

func (p *program) emit(e *gpu.Emitter) (err error) {
	defer gpu.Catch(&err)
	t := p.newTranslator(e)
	t.declareGlobals()
	for _, in := range p.globals {
		if t.at(in); in.role == declaration && (in.used || p.isOutput(in)) {
			t.values[in.number] = t.bind(in)
		}
	}
	for _, in := range p.locals {
		t.at(in)
		t.variables[in] = t.allocate(in, t.pointee(in))
	}
	if t.at(p.entry.instruction); len(p.entry.params) > 0 {
		t.wrong("an entry point has no parameters")
	}
	if t.call(p.entry, nil); t.Reachable() {
		t.deliver()
	}
	return nil
}

// declareGlobals evaluates the types and the constants.
func (t *translator) declareGlobals() {
	for _, in := range t.globals {
		if in.role != declaration {
			t.instruction(in)
		}
	}
}

// at makes in the current instruction. What comes before the code has the position of the whole shader.
func (t *translator) at(in *instruction) {
	if t.in = in; in.function != nil && (in.line != 0 || !t.fromSource) {
		t.Pos = t.Pool.PosOf(t.position(in))
	}
}

// wrong refuses the current instruction as malformed.
func (t *translator) wrong(format string, args ...any) { t.malformed(t.in, format, args...) }

// spend keeps the time and memory of a translation within the limits.
func (t *translator) spend(work int) {
	if t.work += work; t.work > maxWork || t.NumValues() > maxValues {
		t.refuse(t.in, "with its calls inlined, the shader passes a limit: %d operations on scalars, or %d scalars copied",
			maxValues, maxWork)
	}
}

// current returns the value of an instruction, if it has one here.
func (t *translator) current(in *instruction) (value, bool) {
	x := t.values[in.number]
	t.spend(1 + len(x.leaves))
	return x, x.leaves != nil && !slices.ContainsFunc(x.leaves, func(leaf ir.Value) bool { return !t.Visible(leaf) })
}

// get returns the value of an operand.
func (t *translator) get(in *instruction) value {
	x, ok := t.current(in)
	if !ok || x.opaque && x.ref == nil {
		t.wrong("%%%d has no value here", in.id)
	}
	return x
}

func (t *translator) instruction(in *instruction) {
	t.at(in)
	var result value
	switch in.role {
	case typeName:
		result.typ = in.makeType(t)
		if result.id = in.id; result.depth > maxDepth {
			t.refuse(in, "types are nested more deeply than the limit of %d", maxDepth)
		}
	case declaration:
		result = t.begin(in, t.variables[in], t.pointee(in))
	case call:
		args := make([]value, len(in.operands)-1)
		for i := range args {
			args[i] = t.get(in.operands[1+i])
		}
		result = t.call(in.operands[0].function, args)
		if t.at(in); t.Reachable() {
			result.typ = t.typeOf(in.resultType)
			t.matching(result.typ, result.leaves)
		}
	default:
		result = t.compute(in)
	}
	if result.typ != nil && in.role != typeName && result.opaque != (result.ref != nil) {
		t.refuse(in, "%s is not supported with this type", in.name)
	}
	t.values[in.number] = result
}

func (t *translator) call(f *function, args []value) value {
	t.spend(f.last - f.number)
	clear(t.values[f.number:f.last])
	for i, param := range f.params {
		t.values[param.number] = args[i]
	}
	result := value{typ: t.typeOf(f.resultType)}
	t.regions[f.body] = t.Block()
	t.list(f.body.body)
	if row := t.End(); t.Reachable() {
		result.leaves = row[:result.typ.leaves:result.typ.leaves]
		t.setSlots(f.body, row[result.typ.leaves:])
	}
	return result
}
