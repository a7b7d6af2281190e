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
	defer gpu.Catch(&err)
	p := newParser(name, source)
	p.parse()
	p.survey()
	p.describe()
	return p.module, nil
}

// refuse abandons reading.
func refuse(pos diag.Pos, format string, args ...any) {
	panic(diag.Refusal{Pos: pos, What: fmt.Sprintf(format, args...)})
}
