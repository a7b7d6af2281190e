// Package gpu is all that a shader needs besides its own instructions, whatever language it is in.
//
// A front end reads a shader into a [Module], which describes its interface and can emit its body:
// scalar IR for one pixel or vertex. [Module.Func] puts that body in a loop, and the common
// vectoriser gives each iteration a lane. The [Emitter] supplies what the body cannot say by itself:
// inputs, uniforms, private arrays, discarding, derivatives and sampling.
//
// The loop runs over a batch, whose inputs and outputs lie in planes: one row of words for each
// component. A batch is padded to a whole number of vectors, so the body is compiled once, with no
// tail, and only ever touches memory that this package owns. A [Program] deals out batches to
// goroutines, and copies between the planes and the caller's pictures or arrays.
//
// Nothing traps: every index is clamped. All memory is counted in 32-bit words, and a 64-bit number
// is two of them, the low one first, on any machine.
package gpu

import "github.com/weftsimd/weft/internal/ir"

// Limits that front ends enforce.
const (
	MaxSource       = 8 << 20 // bytes
	MaxTextures     = 32
	MaxUniformWords = 1 << 19
	MaxPrivateWords = 1 << 14 // in all the Arrays of one pixel or vertex
	MaxPortWords    = 1 << 10 // of the inputs, and of the outputs
)

// A Stage is what a shader runs once for.
type Stage uint8

// The stages.
const (
	Fragment Stage = iota
	Vertex
)

// A Module is a shader that has been read.
type Module struct {
	Name            string
	Stage           Stage
	Inputs, Outputs []Port // without the built-in inputs, which the Emitter has methods for
	Uniforms        []Uniform
	Textures        []string
	Memory          []uint32 // the first values of all the uniforms
	Size            int      // about how many values Emit makes, if that is known

	// Of a fragment shader.
	Colour      int  // the output that goes into the picture
	LowerLeft   bool // FragCoord counts rows from the bottom
	Corners     bool // FragCoord is a pixel's corner, not its centre
	Discards    bool // the body may call Discard or Demote
	Derivatives bool // the body may call DDX or DDY

	// Emit emits the body, and ends by giving each output to Emitter.Output, outside any region of
	// its own. It is called for each Variant. Faults are better reported when the shader is read.
	Emit func(*Emitter) error
}

// Needs are what an instruction asks of its shader.
type Needs uint8

// The needs. The others are only met by a shader that has Fragments.
const (
	Fragments Needs = 1 << iota
	Discarding
	Neighbours
)

// Meets notes an instruction's needs, and reports whether the module's stage can meet them.
func (m *Module) Meets(n Needs) bool {
	m.Discards, m.Derivatives = m.Discards || n&Discarding != 0, m.Derivatives || n&Neighbours != 0
	return n == 0 || m.Stage == Fragment
}

// A Type is how the bits of a component are read.
type Type uint8

// The types.
const (
	Untyped Type = iota // 32 bits that may be used in any way; an F32 in the IR
	Float32
	Float64
	Int32
	Uint32
	Int64
	Uint64
	Bool // a word that is 0 or 1; an I32 in the IR
)

var types = [...]struct {
	name string
	elem ir.Elem
}{
	Untyped: {"untyped", ir.F32}, Float32: {"float32", ir.F32}, Float64: {"float64", ir.F64},
	Int32: {"int32", ir.I32}, Uint32: {"uint32", ir.I32}, Int64: {"int64", ir.I64}, Uint64: {"uint64", ir.I64},
	Bool: {"bool", ir.I32},
}

func (t Type) String() string { return types[t].name }

// Elem returns what a t is in the IR.
func (t Type) Elem() ir.Elem { return types[t].elem }

// Words returns how many words a t takes.
func (t Type) Words() int { return t.Elem().Size() / wordSize }

const wordSize = 4

// A Port is an input or an output. Matrices and arrays are flattened.
type Port struct {
	Name string
	Type Type
	Len  int // components
}

// Words returns how many words the port takes for each pixel or vertex.
func (p Port) Words() int { return p.Len * p.Type.Words() }

// firstPlanes returns the plane at which each port starts and, last, the number of planes.
func firstPlanes(ports []Port) []int {
	first := make([]int, len(ports)+1)
	for i, p := range ports {
		first[i+1] = first[i] + p.Words()
	}
	return first
}

// A Uniform is a scalar, vector or matrix in a module's memory, or an array of them.
type Uniform struct {
	Name     string
	Alias    string // another name for it, if any
	Type     Type
	Offsets  []int // the word at which each component of the first element is; a matrix goes by columns
	Count    int   // elements, or 0 if it is not an array
	Stride   int   // words from one element to the next
	Constant bool  // its value is compiled in: see Emitter.Constant
}

// A Variant is what a module's code is specialised on.
type Variant struct {
	Samplers    []Sampler // by texture
	Memory      []uint32  // only the Constant uniforms matter
	FloatColour bool      // the colour is four floats, not four bytes
}

// Default returns the variant that runs when nothing has been set.
func (m *Module) Default() Variant {
	return Variant{Samplers: make([]Sampler, len(m.Textures)), Memory: m.Memory}
}
