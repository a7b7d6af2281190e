package tgsi

import (
	"strconv"

	"github.com/weftsimd/weft/internal/gpu"
)

// A fileKind is a kind of register.
type fileKind uint8

const (
	temporaries fileKind = iota // the commonest come first, as they are looked for in this order
	immediates
	inputs
	outputs
	addresses
	systemValues
	samplers
	views
	constants // last, as it is followed by a file for each buffer
)

var fileKinds = [...]struct {
	name                string
	limit               int
	writable, indexable bool
}{
	inputs:       {"IN", gpu.MaxPortWords / channels, true, true},
	outputs:      {"OUT", gpu.MaxPortWords / channels, true, true},
	temporaries:  {"TEMP", 1 << 16, true, true},
	addresses:    {"ADDR", 1 << 8, true, false},
	systemValues: {"SV", 1 << 8, false, false},
	immediates:   {"IMM", 1 << 16, false, true},
	samplers:     {"SAMP", gpu.MaxTextures, false, false},
	views:        {"SVIEW", 1 << 8, false, false},
	constants:    {"CONST", gpu.MaxUniformWords / channels / maxBuffers, false, true},
}

// refusedFiles are for the images, buffers and atomics that weft does not have.
var refusedFiles = []string{"IMAGE", "BUFFER", "MEMORY", "HWATOMIC", "CONSTBUF"}

const channels = 4

// A file is the registers of one kind, or of one buffer of constants.
type file struct {
	kind      fileKind
	buffer    int         // which, if it holds constants
	registers []*register // nil where none is declared
	arrays    map[int]*bank
	whole     *bank // set if the file is indexed without naming an array
	word      int   // where a buffer starts among the uniforms
}

func (f *file) name() string {
	if f.kind == constants {
		return subscript(fileKinds[constants].name, f.buffer)
	}
	return fileKinds[f.kind].name
}

func subscript(name string, n int) string { return name + "[" + strconv.Itoa(n) + "]" }

// A register is one that has been declared.
type register struct {
	semantic string
	builtin  builtin
	value    [channels]uint32 // of an immediate
	port     int              // its number among the module's inputs, outputs or textures
	array    *bank
	slot     int // 1 + the first of its words among the translator's, once it has been used
}

// A bank is a range of registers that an address may reach.
type bank struct {
	file        *file
	first, last int
	indexed     place // where it first is, if it ever is
	written     mask
}

func (b *bank) len() int { return b.last - b.first + 1 }
