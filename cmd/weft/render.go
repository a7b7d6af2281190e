package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/weftsimd/weft/shader"
)

var renderCommand = &command{
	name: "render", args: "shader -o out.png [flags]",
	summary: "draw a picture with a fragment shader",
	help: `Render runs a fragment shader, written in Mesa's TGSI, for each pixel of a picture,
and saves that as a PNG. Alpha is ignored, and discarded pixels are black.
Flags may come before or after the shader.

A value is a float, or the bits themselves if it starts with 0x. The bottom row of a
texture is at t = 0. A shader that has iResolution and iTime gets them from -size and
-time; in TGSI they are constants like any other.`,
	define: func(flags *flag.FlagSet) func([]string) error {
		r := &rendering{size: image.Pt(512, 512)}
		flags.StringVar(&r.out, "o", "", "write the picture to this `file`")
		flags.Func("size", "the picture's size, as `WxH` (default 512x512)", r.parseSize)
		flags.Float64Var(&r.time, "time", 0, "the `seconds` that iTime holds")
		flags.Func("texture", "give SAMP[N] a PNG, JPEG or GIF: `N=FILE[,nearest|linear|mipmap][,repeat|clamp|mirror]` (default linear, repeat)", r.parseTexture)
		flags.Func("const", "set CONST[0][I]: `I=x,y,z,w`", r.parseConst)
		flags.Func("uniform", "set any uniform, such as CONST[1][0]: `NAME=VALUE,...`", r.parseUniform)
		flags.IntVar(&r.options.Threads, "threads", 0, "run in this `number` of threads (default: one for each core)")
		flags.Func("backend", "the `name` of the back end: native, llvm or interp (default: native where there is one)", r.parseBackend)
		flags.DurationVar(&r.timeout, "timeout", 0, "give up on a shader that runs for longer than this `duration` (default: never)")
		flags.BoolVar(&r.bench, "bench", false, "print the milliseconds that compiling took, and the best of several frames")
		return func(args []string) error {
			path, err := oneShader(flags, args)
			switch {
			case err != nil:
				return err
			case r.out == "" && !r.bench:
				return usageError("name the picture with -o")
			case r.options.Threads < 0 || r.timeout < 0:
				return usageError("-threads and -timeout cannot be negative")
			}
			return r.run(path)
		}
	},
}

// oneShader returns the first argument, and parses the flags that follow it.
func oneShader(flags *flag.FlagSet, args []string) (string, error) {
	if len(args) == 0 {
		return "", usageError("name a shader")
	}
	switch err := flags.Parse(args[1:]); {
	case errors.Is(err, flag.ErrHelp):
		return "", err
	case err != nil:
		return "", usageError(err.Error())
	case flags.NArg() > 0:
		return "", usageError(fmt.Sprintf("there can be only one shader, not both %s and %s", args[0], flags.Arg(0)))
	}
	return args[0], nil
}

// A rendering is what the flags of weft render ask for.
type rendering struct {
	out      string
	size     image.Point
	time     float64
	textures []textureFlag
	uniforms []uniformFlag
	options  shader.Options
	timeout  time.Duration
	bench    bool
}

func (r *rendering) run(path string) error {
	// Compiling allocates a few megabytes, and the process ends soon after: too little to be worth collecting.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	source, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	textures := make([]*shader.Texture, len(r.textures))
	for i, t := range r.textures {
		if textures[i], err = t.load(); err != nil {
			return err
		}
	}
	start := time.Now()
	s, err := r.compile(path, source, textures)
	if err != nil {
		return err
	}
	compiling := time.Since(start)

	ctx := context.Background()
	if r.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.timeout)
		defer cancel()
	}
	picture := image.NewRGBA(image.Rectangle{Max: r.size})
	frame, err := r.draw(ctx, s, picture)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s was still running at the timeout of %v", path, r.timeout)
	} else if err != nil {
		return err
	}
	if r.bench {
		fmt.Printf("compile_ms=%.4f frame_ms=%.4f\n", compiling.Seconds()*1e3, frame.Seconds()*1e3)
	}
	if r.out == "" {
		return nil
	}
	return savePNG(r.out, picture)
}

// compile returns the shader with all that the flags set, and with its code made.
func (r *rendering) compile(path string, source []byte, textures []*shader.Texture) (*shader.Shader, error) {
	s, err := shader.Compile(path, source, &r.options)
	if err != nil {
		return nil, err
	}
	standard := map[string][]float64{"iResolution": {float64(r.size.X), float64(r.size.Y), 1}, "iTime": {r.time}}
	for _, u := range s.Uniforms() {
		if values := standard[u.Name]; values != nil {
			if err := s.Set(u.Name, values[:min(len(values), u.Len)]...); err != nil {
				return nil, err
			}
		}
	}
	for _, u := range r.uniforms {
		if err := u.set(s); err != nil {
			return nil, err
		}
	}
	// Compilers drop the textures that a shader does not use, so it is no fault to give one.
	for i, t := range r.textures {
		for _, name := range t.names() {
			if slices.Contains(s.Textures(), name) {
				err = errors.Join(err, s.SetTexture(name, textures[i]))
			}
		}
	}
	return s, errors.Join(err, s.Render(context.Background(), new(image.RGBA)))
}

// A benchmark draws at least minFrames, and goes on up to maxFrames while it has time.
const (
	minFrames, maxFrames = 3, 20
	benchTime            = 200 * time.Millisecond
)

// draw returns the time of the fastest frame.
func (r *rendering) draw(ctx context.Context, s *shader.Shader, picture *image.RGBA) (time.Duration, error) {
	best, first := time.Duration(math.MaxInt64), time.Now()
	for n := 0; n == 0 || r.bench && (n < minFrames || n < maxFrames && time.Since(first) < benchTime); n++ {
		start := time.Now()
		if err := s.Render(ctx, picture); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start))
	}
	return best, nil
}

// savePNG makes the picture opaque, and writes it.
func savePNG(path string, picture *image.RGBA) error {
	for alpha := 3; alpha < len(picture.Pix); alpha += 4 {
		picture.Pix[alpha] = 0xff
	}
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, picture); err != nil {
		return err
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}
