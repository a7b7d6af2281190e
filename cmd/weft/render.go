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
	"path/filepath"
	"runtime/debug"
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

func (r *rendering) run() error {
	// Compiling allocates a few megabytes, and the process ends soon after: too little to be worth collecting.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	for _, t := range r.textures {
		if err := t.load(); err != nil {
			return err
		}
	}
	ctx := context.Background()
	if r.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.timeout)
		defer cancel()
	}
	source, err := readSource(r.path)
	if err != nil {
		return err
	}
	start := time.Now()
	s, err := r.compile(ctx, source)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s was still being compiled at the timeout of %v", r.path, r.timeout)
	} else if err != nil {
		return err
	}
	encoded, err := r.draw(ctx, s, time.Since(start))
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%s was still running at the timeout of %v", r.path, r.timeout)
	} else if err != nil || r.out == "" {
		return err
	}
	return writeFile(r.out, encoded)
}

// compile returns the shader with all that the flags set, and with its code made.
func (r *rendering) compile(ctx context.Context, source []byte) (*shader.Shader, error) {
	code, err := compilable(ctx, r.path, source)
	if err != nil {
		return nil, err
	}
	var s *shader.Shader
	work := func() (err error) {
		if s, err = shader.Compile(r.path, code, &r.options); err != nil {
			return err
		}
		if err := errors.Join(r.setTextures(s), r.setFrame(s, 0)); err != nil {
			return err
		}
		return s.Render(ctx, new(image.RGBA))
	}
	if r.timeout == 0 {
		err := work()
		return s, err
	}
	// The compiler cannot be interrupted, but it ends with the process.
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return s, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// draw returns the contents of the file, if one is wanted.
func (r *rendering) draw(ctx context.Context, s *shader.Shader, compiling time.Duration) ([]byte, error) {
	picture := image.NewRGBA(image.Rectangle{Max: r.size})
	if r.bench {
		frame, err := fastestFrame(ctx, s, picture)
		if err != nil {
			return nil, err
		}
		fmt.Printf("compile_ms=%.4f frame_ms=%.4f\n", compiling.Seconds()*1e3, frame.Seconds()*1e3)
	}
	if r.isGIF() {
		return r.animate(ctx, s, picture)
	} else if r.out == "" {
		return nil, nil
	}
	if err := s.Render(ctx, picture); err != nil {
		return nil, err
	}
	for alpha := 3; alpha < len(picture.Pix); alpha += 4 {
		picture.Pix[alpha] = 0xff
	}
	var encoded bytes.Buffer
	err := png.Encode(&encoded, picture)
	return encoded.Bytes(), err
}

func (r *rendering) animate(ctx context.Context, s *shader.Shader, picture *image.RGBA) ([]byte, error) {
	film, line := animation.New(r.rate), newStatusLine(os.Stderr)
	defer line.clear()
	for frame := range r.frames {
		line.show(progressBar(frame, r.frames))
		if clear(picture.Pix); frame > 0 {
			if err := r.setFrame(s, frame); err != nil {
				return nil, err
			}
		}
		if err := s.Render(ctx, picture); err != nil {
			return nil, err
		}
		if err := film.Add(picture); err != nil {
			return nil, err
		}
	}
	return film.Bytes(), nil
}

// fastestFrame draws a few frames, and more while it has time.
func fastestFrame(ctx context.Context, s *shader.Shader, picture *image.RGBA) (time.Duration, error) {
	const least, most, allowed = 3, 20, 200 * time.Millisecond
	best, first := time.Duration(math.MaxInt64), time.Now()
	for n := 0; n < least || n < most && time.Since(first) < allowed; n++ {
		start := time.Now()
		if err := s.Render(ctx, picture); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start))
	}
	return best, nil
}
