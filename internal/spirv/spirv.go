// Package spirv reads fragment and vertex shaders in SPIR-V, versions 1.0 to 1.6.
//
// A parser splits the words into instructions and links their operands. A survey turns the blocks of
// each function into nested regions, and finds what crosses their borders. A translator then emits
// the entry point for package gpu, with every call inlined.
//
// Every value is flattened to a list of scalars, its leaves, so building and taking apart composites
// emits nothing. A variable is such a list too, unless it is a large one that is indexed at run time.
// Pointers and textures never reach the IR: which variable each stands for is known while translating.
//
// Nothing is assumed to be valid. The translator checks each instruction's operands against its row
// in the table of opcodes, and its result against its type, so whatever it emits is well formed.
// Types are evaluated by the translator as well, since specialisation constants may size arrays.
package spirv

import (
	"fmt"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gpu"
)

// The limits on a module.
const (
	maxInstructions = 1 << 18 // as it is written
	maxValues       = 1 << 19 // of the IR, with calls inlined
	maxWork         = 1 << 23 // instructions and leaves handled by the survey, or by a translation
	maxDepth        = 256     // of regions and calls, and of types
	maxUniforms     = 1 << 15
	maxName         = 1 << 10 // bytes
)

// Read reads a module, in either byte order. The error is a diag.Refusals.
//
// If the module has lines from a source of this name, positions are those. Otherwise each
// instruction is at its line in the [Listing].
func Read(name string, source []byte) (module *gpu.Module, err error) {
	defer gpu.Catch(&err)
	p := parse(name, source)
	p.survey()
	p.describe()
	if _, err := p.module.Func(p.module.Default()); err != nil {
		return nil, err
	}
	return p.module, nil
}

// position returns where an instruction is.
func (p *program) position(in *instruction) diag.Pos {
	switch {
	case !p.fromSource:
		return diag.Pos{File: p.module.Name, Line: in.number, Col: 1}
	case in.file == p.sourceName():
		return diag.Pos{File: p.module.Name, Line: in.line, Col: 1}
	}
	return diag.Pos{File: in.file, Line: in.line, Col: 1}
}

// refusal describes a fault in an instruction or, if that is nil, in the whole module.
func (p *program) refusal(in *instruction, format string, args ...any) diag.Refusal {
	what, name := fmt.Sprintf(format, args...), p.module.Name
	switch {
	case in == nil, p.fromSource && in.line == 0:
		return diag.Refusal{What: name + ": " + what}
	case p.fromSource:
		return diag.Refusal{Pos: p.position(in), What: what}
	case in.line == 0:
		return diag.Refusal{What: fmt.Sprintf("%s: instruction %d: %s", name, in.number, what)}
	}
	return diag.Refusal{What: fmt.Sprintf("%s: instruction %d, from line %d of %.200q: %s", name, in.number, in.line, in.file, what)}
}

// refuse abandons reading or translating.
func (p *program) refuse(in *instruction, format string, args ...any) {
	panic(p.refusal(in, format, args...))
}

// malformed refuses an instruction that the specification forbids.
func (p *program) malformed(in *instruction, format string, args ...any) {
	p.refuse(in, "%s is malformed: %s", in.name, fmt.Sprintf(format, args...))
}
