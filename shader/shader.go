// Package shader runs GPU shaders on the CPU, with one pixel or vertex in each SIMD lane.
// It needs no GPU, no driver and no cgo.
//
// [Compile] a shader once, from SPIR-V or TGSI; [FromGLSL] makes the first from GLSL. Then give it
// values with [Shader.Set] and textures with [Shader.SetTexture], and either [Shader.Render] a
// picture or [Shader.Run] it over vertices.
//
// A shader cannot read or write outside its own memory. It can loop for ever, until the context
// that it was started with is done.
package shader

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/weftsimd/weft/internal/dialect"
	"github.com/weftsimd/weft/internal/engine"
	"github.com/weftsimd/weft/internal/glsl"
	"github.com/weftsimd/weft/internal/gpu"
	"github.com/weftsimd/weft/internal/ir"
	"github.com/weftsimd/weft/internal/llvm"
)

// A Shader is a compiled shader, with the values and textures that it has been given.
// Several goroutines may run it at once, but not while another sets something.
type Shader struct {
	program *gpu.Program
}

// Options say how a shader is compiled and run. The zero Options suit most uses.
type Options struct {
	Backend Backend // what runs the shader
	Threads int     // the most goroutines that one call runs in; 0 means one for each core
}

// A Backend is a way of running a shader.
type Backend int

// The back ends.
const (
	Auto        Backend = iota // Native where there is one, and otherwise the Interpreter
	Native                     // weft's own machine code
	LLVM                       // machine code from the LLVM tools that are installed
	Interpreter                // slow, but works everywhere
)

func (b Backend) load(f *ir.Func) (*engine.Func, error) {
	switch native := engine.Native(); {
	case b == Interpreter, b == Auto && native == nil:
		return engine.Interpret(f)
	case b == LLVM:
		return engine.Load(f, llvm.Generate)
	case native == nil:
		return nil, errors.New("shader: weft has no native back end for this machine")
	default:
		return engine.Load(f, native)
	}
}

// Compile compiles a fragment or vertex shader, which is a SPIR-V module or Mesa's TGSI text. The
// name is used in errors, which give the place and the cause. The options may be nil.
//
// Specialisation constants, and the way in which each texture is sampled, are compiled in. So a
// shader that has either gets its code when it first runs, and again when it runs with another
// value, [Filter], [Wrap] or depth of texture.
func Compile(name string, source []byte, opts *Options) (*Shader, error) {
	if opts == nil {
		opts = new(Options)
	}
	if opts.Threads < 0 || opts.Backend < Auto || opts.Backend > Interpreter {
		return nil, fmt.Errorf("shader: invalid options %+v", *opts)
	}
	module, err := dialect.Read(name, source)
	if err != nil {
		return nil, err
	}
	program, err := gpu.NewProgram(module, opts.Backend.load, opts.Threads)
	if err != nil {
		return nil, err
	}
	return &Shader{program}, nil
}

// FromGLSL translates GLSL to the SPIR-V that [Compile] takes, by running glslangValidator or glslc,
// one of which must be on PATH. The source is a whole shader with main, or defines mainImage as for
// Shadertoy. Errors give the name and the line. Compile should be given the same name.
//
// Unlike Compile, it is not for shaders from strangers: the source can include other files.
func FromGLSL(ctx context.Context, name string, source []byte) ([]byte, error) {
	return glsl.Compile(ctx, name, source)
}

// Set gives a uniform, push constant or specialisation constant its values, converted to its type.
// They fill its components in order, a matrix by columns, and any that are left over keep their
// values. [Shader.Uniform] says which names it takes. A TGSI register takes floats.
func (s *Shader) Set(name string, values ...float64) error {
	u, err := s.program.FindUniform(name)
	if err != nil {
		return err
	}
	bits := make([]uint64, len(values))
	for i, x := range values {
		var ok bool
		if bits[i], ok = u.Type.Encode(x); !ok {
			return fmt.Errorf("%s holds values of type %v, and %v is not one", name, u.Type, x)
		}
	}
	return u.Store(s.program.Values, bits)
}

// SetBits is like [Shader.Set], but takes the exact bits of each component.
func (s *Shader) SetBits(name string, bits ...uint64) error {
	u, err := s.program.FindUniform(name)
	if err != nil {
		return err
	}
	return u.Store(s.program.Values, bits)
}

// SetTexture gives the shader one of its [Shader.Textures], such as "iChannel0" or TGSI's "SAMP[0]".
// A texture that has not been set, or is set to nil, is opaque black.
func (s *Shader) SetTexture(name string, t *Texture) error {
	i := slices.Index(s.program.Textures, name)
	if i < 0 {
		return fmt.Errorf("%s uses no texture %q; it uses %s", s.program.Name, name, gpu.List(s.program.Textures))
	}
	if s.program.Bound[i] = nil; t != nil {
		s.program.Bound[i] = t.texture
	}
	return nil
}
