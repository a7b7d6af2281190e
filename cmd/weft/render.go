package main

import (
	"errors"
	"flag"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weftsimd/weft/internal/animation"
	"github.com/weftsimd/weft/shader"
)

var renderCommand = &command{
	name: "render", args: "shader -o out.png [flags]",
	summary: "draw a picture or an animation with a fragment shader",
	help: `Render runs a fragment shader for each pixel of a picture, and saves that as a PNG,
or several frames as a GIF. Alpha is ignored, and discarded pixels are black.
Flags may come before or after the shader.

The shader is SPIR-V, Mesa's TGSI, or GLSL: either a whole shader with main, or
mainImage as for Shadertoy. GLSL needs glslangValidator or glslc on PATH.

Uniforms with Shadertoy's names, such as iResolution, iTime and iFrame, are set from
the flags; in TGSI they are constants like any other. A value is a number, true or
false, or the bits themselves if it starts with 0x. A matrix goes by columns.

Texture N is iChannelN or SAMP[N] or, if the shader has neither kind, the Nth that it
uses, from 0. The bottom row of a texture is at t = 0.`,
	define: func(flags *flag.FlagSet) func([]string) error {
		r := &rendering{size: image.Pt(512, 512)}
		flags.StringVar(&r.out, "o", "", "write the picture to this `file`, a GIF if its name ends in .gif")
		flags.Func("size", "the picture's size, as `WxH` (default 512x512)", r.parseSize)
		flags.Float64Var(&r.time, "time", 0, "the `seconds` that iTime holds in the first frame")
		flags.IntVar(&r.frames, "frames", 1, "draw this `number` of frames")
		flags.Float64Var(&r.rate, "fps", 25, "the `number` of frames in a second")
		flags.Func("texture", "give texture N, or the one of that name, a PNG, JPEG or GIF:\n"+
			"`N=FILE[,nearest|linear|mipmap][,repeat|clamp|mirror]` (default linear, repeat)", r.parseTexture)
		flags.Func("const", "set TGSI's CONST[0][I]: `I=x,y,z,w`", r.parseConst)
		flags.Func("uniform", "set a uniform, push constant or specialisation constant: `NAME=VALUE,...`", r.parseUniform)
		flags.IntVar(&r.options.Threads, "threads", 0, "run in this `number` of threads (default: one for each core)")
		flags.Func("backend", "the `name` of the back end: native, llvm or interp (default: native where there is one)", r.parseBackend)
		flags.DurationVar(&r.timeout, "timeout", 0, "give up if compiling and drawing take longer than this `duration` (default: never)")
		flags.BoolVar(&r.bench, "bench", false, "print the milliseconds that compiling took, and the best of several frames")
		return func(args []string) (err error) {
			if r.path, err = oneShader(flags, args); err != nil {
				return err
			}
			switch {
			case r.out == "" && !r.bench:
				return usageError("name the picture with -o")
			case r.options.Threads < 0 || r.timeout < 0:
				return usageError("-threads and -timeout cannot be negative")
			case r.frames < 1 || r.frames > maxFrames:
				return usageError(fmt.Sprintf("-frames must be from 1 to %d", maxFrames))
			case !(r.rate >= animation.MinRate && r.rate <= animation.MaxRate):
				return usageError(fmt.Sprintf("-fps must be from %v to %v, as a GIF needs", animation.MinRate, animation.MaxRate))
			case r.frames > 1 && !r.isGIF():
				return usageError("several frames need a GIF: end the name after -o with .gif")
			}
			if slices.Contains(otherFormats, strings.ToLower(filepath.Ext(r.out))) {
				warn("%s will hold a PNG, whatever its name says", r.out)
			}
			return r.run()
		}
	},
}

const maxFrames = 10_000

// otherFormats are those that a user might hope for.
var otherFormats = []string{".jpg", ".jpeg", ".bmp", ".webp", ".tif", ".tiff", ".exr", ".mp4", ".webm"}

// A rendering is what the flags of weft render ask for.
type rendering struct {
	path, out  string
	size       image.Point
	time, rate float64
	frames     int
	textures   []*textureFlag
	uniforms   []uniformFlag
	options    shader.Options
	timeout    time.Duration
	bench      bool
}

var backends = map[string]shader.Backend{"native": shader.Native, "llvm": shader.LLVM, "interp": shader.Interpreter}

func (r *rendering) parseBackend(text string) error {
	var ok bool
	if r.options.Backend, ok = backends[text]; !ok {
		return errors.New("choose native, llvm or interp")
	}
	return nil
}

func (r *rendering) parseSize(text string) error {
	w, h, _ := strings.Cut(strings.ToLower(text), "x")
	r.size.X, _ = strconv.Atoi(w)
	r.size.Y, _ = strconv.Atoi(h)
	if err := checkSize(r.size.X, r.size.Y); err != nil {
		return fmt.Errorf("want WxH: %w", err)
	}
	return nil
}

func (r *rendering) isGIF() bool { return strings.EqualFold(filepath.Ext(r.out), ".gif") }

func warn(format string, args ...any) {
	fmt.Fprintf(os.Stderr, "weft render: warning: %s\n", fmt.Sprintf(format, args...))
}
