package shaders_test

import (
	"errors"
	"image"
	"image/color"
	"image/png"
	"os"
	"testing"

	"github.com/weftsimd/weft/internal/glsl/glsltest"
	"github.com/weftsimd/weft/shader"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Each testdata/NAME.png is what Mesa's llvmpipe drew from NAME.glsl at the time 1.5.
func TestPictures(t *testing.T) {
	for _, name := range []string{"lake", "marbles", "lattice"} {
		t.Run(name+".spv", func(t *testing.T) {
			module, err := os.ReadFile(name + ".spv")
			check(t, err)
			compare(t, name, module)
		})
		t.Run(name+".glsl", func(t *testing.T) {
			source, err := os.ReadFile(name + ".glsl")
			check(t, err)
			module := glsltest.Compile(t, name, string(source))
			compare(t, name, module)
			compare(t, name, glsltest.Optimise(t, module))
		})
	}
}

func compare(t *testing.T, name string, module []byte) {
	t.Helper()
	file, err := os.Open("testdata/" + name + ".png")
	check(t, err)
	defer file.Close()
	want, err := png.Decode(file)
	check(t, err)
	s, err := shader.Compile(name, module, nil)
	check(t, err)
	got, size := image.NewRGBA(want.Bounds()), want.Bounds().Size()
	check(t, errors.Join(s.Set("iResolution", float64(size.X), float64(size.Y)), s.Set("iTime", 1.5), s.Render(t.Context(), got)))
	wrong := 0
	for i := range size.X * size.Y {
		a, b := got.RGBAAt(i%size.X, i/size.X), color.RGBAModel.Convert(want.At(i%size.X, i/size.X)).(color.RGBA)
		if max(max(a.R, b.R)-min(a.R, b.R), max(a.G, b.G)-min(a.G, b.G), max(a.B, b.B)-min(a.B, b.B)) > 1 {
			wrong++
		}
	}
	// Rounding sends a few pixels down another branch.
	if wrong > size.X*size.Y/100 {
		t.Errorf("%d pixels are wrong", wrong)
	}
}
