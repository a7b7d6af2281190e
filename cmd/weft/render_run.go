package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"runtime/debug"
	"time"

	"github.com/weftsimd/weft/internal/animation"
	"github.com/weftsimd/weft/shader"
)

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
