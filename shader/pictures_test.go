package shader_test

import (
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/weftsimd/weft/shader"
)

// Each testdata/NAME.tgsi is Mesa's dump of a GLSL shader, and NAME.png is what its llvmpipe drew
// at the time 1.5, with checks.png as a texture.
var pictures = []string{"plasma", "mandelbrot", "arrays", "derivatives", "floor"}

func readPNG(t testing.TB, name string) image.Image {
	file, err := os.Open(filepath.Join("testdata", name+".png"))
	check(t, err)
	defer file.Close()
	img, err := png.Decode(file)
	check(t, err)
	return img
}

// prepare returns a function that compiles a shader for a picture of that size.
func prepare(t testing.TB, name string, size image.Point, opts *shader.Options) func() *shader.Shader {
	source, err := os.ReadFile(filepath.Join("testdata", name+".tgsi"))
	check(t, err)
	texture, err := shader.NewTexture(readPNG(t, "checks"), shader.Mipmap, shader.Repeat)
	check(t, err)
	constants := []float64{float64(size.X), float64(size.Y), 1, 0, 1.5, 0, 0, 0}
	if name == "arrays" {
		constants = append(constants, .95, .35, .25, 0, .98, .7, .2, 0, .45, .8, .35, 0, .2, .7, .85, 0, .45, .45, .95, 0, .85, .4, .8, 0)
	}
	constants = append(constants, -1, float64(size.Y), 1, 0)
	return func() *shader.Shader {
		s := compile(t, string(source), opts)
		check(t, s.Set("CONST[0]", constants...))
		if strings.Contains(string(source), "SAMP") {
			check(t, s.SetTexture("SAMP[0]", texture))
		}
		check(t, s.Render(t.Context(), new(image.RGBA)))
		return s
	}
}

func TestPicturesMatchLLVMpipe(t *testing.T) {
	for _, name := range pictures {
		for _, backend := range []shader.Backend{shader.Auto, shader.Interpreter} {
			want := readPNG(t, name)
			got, wrong := image.NewRGBA(want.Bounds()), 0
			check(t, prepare(t, name, got.Rect.Size(), &shader.Options{Backend: backend})().Render(t.Context(), got))
			pixels := len(got.Pix) / 4
			for i := range pixels {
				x, y := i%got.Rect.Dx(), i/got.Rect.Dx()
				a, b := got.RGBAAt(x, y), color.RGBAModel.Convert(want.At(x, y)).(color.RGBA)
				if max(max(a.R, b.R)-min(a.R, b.R), max(a.G, b.G)-min(a.G, b.G), max(a.B, b.B)-min(a.B, b.B)) > 3 {
					wrong++
				}
			}
			// Rounding sends a few pixels down another branch.
			if wrong > pixels/100 {
				t.Errorf("%s on back end %d: %d of %d pixels are wrong", name, backend, wrong, pixels)
			}
		}
	}
}

func BenchmarkCompile(b *testing.B) {
	for _, name := range pictures {
		b.Run(name, func(b *testing.B) {
			build := prepare(b, name, image.Pt(512, 512), nil)
			b.ReportAllocs()
			for b.Loop() {
				build()
			}
		})
	}
}

func BenchmarkFrame(b *testing.B) {
	for _, name := range pictures {
		b.Run(name, func(b *testing.B) {
			picture := image.NewRGBA(image.Rect(0, 0, 512, 512))
			s := prepare(b, name, picture.Rect.Size(), &shader.Options{Threads: 1})()
			for b.Loop() {
				check(b, s.Render(b.Context(), picture))
			}
		})
	}
}
