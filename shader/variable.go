package shader

import (
	"slices"

	"github.com/weftsimd/weft/internal/gpu"
)

// A Stage is what a shader runs once for.
type Stage int

// The stages.
const (
	Fragment = Stage(gpu.Fragment) // a pixel: see [Shader.Render]
	Vertex   = Stage(gpu.Vertex)   // a vertex: see [Shader.Run]
)

// A Variable is an input, an output or a uniform. The components of a matrix go by columns. An input
// or output that is an array has those of all its elements, and a Count of 0.
type Variable struct {
	Name  string // as in the source; a member of a block or a structure is "name.member"
	Type  Type   // of its components
	Len   int    // how many components it has or, if it is an array, each element has
	Count int    // how many elements it has, or 0 if it is not an array
}

// A Type is the type of a variable's components.
type Type int

// The types.
const (
	Untyped = Type(gpu.Untyped) // 32 bits that the shader may use in any way, as in TGSI
	Float32 = Type(gpu.Float32) // GLSL's float
	Float64 = Type(gpu.Float64) // GLSL's double
	Int32   = Type(gpu.Int32)   // GLSL's int
	Uint32  = Type(gpu.Uint32)  // GLSL's uint
	Int64   = Type(gpu.Int64)   // GLSL's int64_t
	Uint64  = Type(gpu.Uint64)  // GLSL's uint64_t
	Bool    = Type(gpu.Bool)    // 32 bits that are 0 or 1; a bool in a block is a Uint32
)

// String returns the type's name in lower case.
func (t Type) String() string {
	if t < Untyped || t > Bool {
		return "invalid"
	}
	return gpu.Type(t).String()
}

// Stage returns what the shader runs once for.
func (s *Shader) Stage() Stage { return Stage(s.program.Stage) }

// Inputs lists what the shader takes for each vertex or pixel, but for what is built in.
func (s *Shader) Inputs() []Variable { return variablesOf(s.program.Inputs) }

// Outputs lists what the shader gives for each vertex or pixel.
func (s *Shader) Outputs() []Variable { return variablesOf(s.program.Outputs) }

func variablesOf(ports []gpu.Port) (vars []Variable) {
	for _, p := range ports {
		vars = append(vars, Variable{Name: p.Name, Type: Type(p.Type), Len: p.Len})
	}
	return vars
}

// Uniforms lists what [Shader.Set] can set.
func (s *Shader) Uniforms() (vars []Variable) {
	for _, u := range s.program.Uniforms {
		vars = append(vars, variableOf(u))
	}
	return vars
}

func variableOf(u gpu.Uniform) Variable {
	return Variable{Name: u.Name, Type: Type(u.Type), Len: len(u.Offsets), Count: u.Count}
}

// Uniform returns the uniform that a name stands for. Besides those of [Shader.Uniforms], these do:
//
//   - "NAME[K]", for the part of an array from element K on, such as TGSI's "CONST[0][K]";
//   - "member" for "block.member", unless another name ends in the same way;
//   - "Type.member", for a member of the block of that type;
//   - the number of a specialisation constant.
func (s *Shader) Uniform(name string) (Variable, error) {
	u, err := s.program.FindUniform(name)
	return variableOf(u), err
}

// Textures lists the textures that the shader uses, which [Shader.SetTexture] can set, in the order
// of their bindings.
func (s *Shader) Textures() []string { return slices.Clone(s.program.Textures) }
