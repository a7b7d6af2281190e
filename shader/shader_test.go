package shader_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/weftsimd/weft/shader"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func compile(t testing.TB, source string, opts *shader.Options) *shader.Shader {
	t.Helper()
	s, err := shader.Compile("test.tgsi", []byte(source), opts)
	check(t, err)
	return s
}

// coordinates draws (x, y, 0, 255), and discards the column that CONST[0].x names.
const coordinates = `FRAG
PROPERTY FS_COORD_PIXEL_CENTER INTEGER
DCL IN[0], POSITION
DCL OUT[0], COLOR
DCL CONST[0]
DCL TEMP[0]
IMM[0] FLT32 {255, 255, inf, 1}
SEQ TEMP[0], IN[0].x, CONST[0].x
KILL_IF -TEMP[0]
DIV OUT[0], IN[0], IMM[0]
END`

func TestRenderTouchesOnlyItsPixels(t *testing.T) {
	type canvas interface {
		draw.Image
		SubImage(image.Rectangle) image.Image
	}
	s, whole, background := compile(t, coordinates, nil), image.Rect(-3, -2, 210, 12), color.NRGBA{9, 8, 7, 255}
	const discarded = 5
	check(t, s.Set("CONST[0]", discarded))
	for _, size := range []image.Point{{0, 0}, {1, 1}, {3, 5}, {16, 4}, {129, 2}, {203, 9}} {
		for _, dst := range []canvas{image.NewRGBA(whole), image.NewNRGBA(whole), image.NewRGBA64(whole)} {
			draw.Draw(dst, whole, image.NewUniform(background), image.Point{}, draw.Src)
			window := image.Rectangle{Max: size}.Add(image.Pt(2, -1))
			check(t, s.Render(t.Context(), dst.SubImage(window).(draw.Image)))
			for i := range whole.Dx() * whole.Dy() {
				at, want := whole.Min.Add(image.Pt(i%whole.Dx(), i/whole.Dx())), background
				if in := at.Sub(window.Min); at.In(window) && in.X != discarded {
					want = color.NRGBA{uint8(in.X), uint8(in.Y), 0, 255}
				}
				if got := color.NRGBAModel.Convert(dst.At(at.X, at.Y)); got != want {
					t.Fatalf("%T of %v: pixel %v is %v, want %v", dst, size, at, got, want)
				}
			}
		}
	}
}

func TestBytesAreClampedAndRounded(t *testing.T) {
	s := compile(t, "FRAG\nDCL OUT[0]\nIMM FLT32 {-1, 7, nan, 0.499}\nMOV OUT[0], IMM[0]\nEND", nil)
	picture := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	check(t, s.Render(t.Context(), picture))
	if want := []uint8{0, 255, 0, 127}; !slices.Equal(picture.Pix, want) {
		t.Errorf("got %v, want %v", picture.Pix, want)
	}
}

// Each of these loops would never end for a pixel below the picture, or a vertex of zeros.
func TestPaddingDoesNotLoop(t *testing.T) {
	const countDown = `
DCL TEMP[0]
IMM[0] FLT32 {-1}
BGNLOOP
  ADD IN[0].y, IN[0].y, IMM[0].x
  SEQ TEMP[0], IN[0].y, IMM[0].%s
  IF TEMP[0]
    BRK
  ENDIF
ENDLOOP
END`
	const head = "FRAG\nPROPERTY FS_COORD_ORIGIN 1\nPROPERTY FS_COORD_PIXEL_CENTER 1\nDCL IN[0], POSITION"
	s := compile(t, head+fmt.Sprintf(countDown, "x"), nil)
	check(t, s.Render(t.Context(), image.NewRGBA(image.Rect(0, 0, 3, 5))))
	s = compile(t, "VERT\nDCL IN[0]"+fmt.Sprintf(countDown, "y"), nil)
	check(t, s.Run(t.Context(), 1, map[string]shader.Array{"IN[0]": shader.ArrayOf([]float32{0, 3, 0, 0})}, nil))
}

func TestContextStopsAnEndlessShader(t *testing.T) {
	for _, backend := range []shader.Backend{shader.Auto, shader.Interpreter} {
		s := compile(t, "FRAG\nBGNLOOP\nENDLOOP\nEND", &shader.Options{Backend: backend, Threads: 2})
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		defer cancel()
		if err := s.Render(ctx, image.NewRGBA(image.Rect(0, 0, 64, 64))); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("back end %d gives %v", backend, err)
		}
	}
}

const numbered = `VERT
DCL IN[0]
DCL IN[3]
DCL SV[0], VERTEXID
DCL OUT[0], POSITION
DCL OUT[1], GENERIC[4]
DCL CONST[2][1..3]
DCL SAMP[5]
UADD OUT[0], IN[3], SV[0].x
UADD OUT[0], OUT[0], IN[0]
END`

func TestRunManyVerticesAtOnce(t *testing.T) {
	const n = 1500
	s := compile(t, numbered, nil)
	in, want := make([]int32, 4*n), slices.Repeat([]int32{-1}, 4*n+8)
	for i := range in {
		in[i], want[i] = int32(7*i), int32(7*i+i/4)
	}
	var group sync.WaitGroup
	for range 3 {
		group.Go(func() {
			got := slices.Repeat([]int32{-1}, len(want))
			err := s.Run(t.Context(), n, map[string]shader.Array{"IN[3]": shader.ArrayOf(in)},
				map[string]shader.Array{"OUT[0]": shader.ArrayOf(got)})
			if diff := cmp.Diff(want, got); err != nil || diff != "" {
				t.Error(err, diff)
			}
		})
	}
	group.Wait()
}

func TestListings(t *testing.T) {
	s := compile(t, numbered, nil)
	const want = "1 [{IN[0] untyped 4 0} {IN[3] untyped 4 0}] [{OUT[0] untyped 4 0} {OUT[1] untyped 4 0}] " +
		"[{CONST[2] untyped 4 4}] [SAMP[5]]"
	if got := fmt.Sprint(s.Stage(), s.Inputs(), s.Outputs(), s.Uniforms(), s.Textures()); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestMisuse(t *testing.T) {
	vertex, fragment := compile(t, numbered, nil), compile(t, coordinates, nil)
	input := func(name string, a shader.Array) error {
		return vertex.Run(t.Context(), 2, map[string]shader.Array{name: a}, nil)
	}
	_, empty := shader.NewTexture(new(image.RGBA), shader.Linear, shader.Repeat)
	_, endless := shader.NewTexture(image.Black, shader.Linear, shader.Repeat)
	_, filter := shader.NewTexture(image.Black, 7, shader.Repeat)
	_, options := shader.Compile("", []byte(numbered), &shader.Options{Threads: -1})
	square, vast := image.Rect(0, 0, 8, 8), image.Rect(math.MinInt, 0, math.MaxInt, 1)
	short := &image.RGBA{Pix: make([]byte, 255), Stride: 32, Rect: square}
	for want, err := range map[string]error{
		"a Pix of 0 with a Stride of 0":              fragment.Render(t.Context(), &shader.FloatImage{Rect: square}),
		"cannot hold a picture of 8x8":               fragment.Render(t.Context(), short),
		"the limit for each side":                    fragment.Render(t.Context(), &image.Gray{Rect: vast}),
		"but its array has 0 in all":                 input("IN[0]", shader.Array{}),
		`has no uniform "CONST[0]"`:                  vertex.Set("CONST[0]", 1),
		"the last is CONST[2][3]":                    vertex.Set("CONST[2][4]", 1),
		"room for 4 values, not 5":                   vertex.Set("CONST[2][3]", 1, 2, 3, 4, 5),
		"does not fit in the 32 bits":                vertex.SetBits("CONST[2]", 1<<32),
		`uses no texture "SAMP[0]"; it uses SAMP[5]`: vertex.SetTexture("SAMP[0]", nil),
		"no picture to render":                       vertex.Render(t.Context(), new(image.RGBA)),
		"can only be rendered":                       fragment.Run(t.Context(), 1, nil, nil),
		"for -1 vertices":                            vertex.Run(t.Context(), -1, nil, nil),
		"a picture cannot be 16385x1":                fragment.Render(t.Context(), image.NewGray(image.Rect(0, 0, 16385, 1))),
		`has no input "IN[1]"`:                       input("IN[1]", shader.ArrayOf(make([]float32, 8))),
		"but its array has 7 in all":                 input("IN[0]", shader.ArrayOf(make([]float32, 7))),
		"but its array holds float64":                input("IN[0]", shader.ArrayOf(make([]float64, 8))),
		"a texture cannot be 0x0":                    empty,
		"each side must be from 1 to 1":              endless,
		"is not a way to sample":                     filter,
		"invalid options":                            options,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
