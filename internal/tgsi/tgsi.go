// Package tgsi reads shaders in the text form of TGSI, the intermediate language of Mesa's drivers.
//
// A parser checks the text and nests the instructions. A survey then finds what each region writes,
// and measures the shader with its calls inlined. After that nothing can be wrong, and a translator
// emits the body for package gpu as often as it is asked to.
//
// A TGSI register is four words with no type. The translator keeps each word as the last value that
// was written to it, in that value's own type, so a word is only reinterpreted when the shader really
// does that. Registers that are reached through an address live in private arrays instead.
package tgsi

import (
	"fmt"

	"github.com/weftsimd/weft/internal/diag"
	"github.com/weftsimd/weft/internal/gpu"
)

// The limits on a shader.
const (
	maxInstructions = 1 << 16 // with calls inlined
	maxDepth        = 128     // of branches, loops and calls
	maxJoined       = 1 << 21 // words handed on by all jumps together
	maxBuffers      = 32
)

// Read reads a fragment or vertex shader. The error is a diag.Refusals.
func Read(name string, source []byte) (module *gpu.Module, err error) {
	defer func() {
		if refusals, ok := err.(diag.Refusals); ok {
			refusals[0].Pos.File = name
		}
	}()
	defer gpu.Catch(&err)
	p := newParser(name, source)
	p.parse()
	p.survey()
	p.describe()
	return p.module, nil
}

// A place is a line and a column. Every operand has one, so it is kept small.
type place struct{ line, col int32 }

func (p place) in(file string) diag.Pos {
	return diag.Pos{File: file, Line: int(p.line), Col: int(p.col)}
}

// refuse abandons reading. Read names the file.
func refuse(pos place, format string, args ...any) {
	panic(diag.Refusal{Pos: pos.in(""), What: fmt.Sprintf(format, args...)})
}
