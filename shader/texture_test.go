package shader_test

import (
	"image"
	"image/color"
	"image/color/palette"
	"image/draw"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/weftsimd/weft/shader"
)

// sample returns the red of a sample from one level, as OpenGL defines it.
func sample(img image.Image, filter shader.Filter, wrap shader.Wrap, u, v float64) float64 {
	r := img.Bounds()
	wrapped := func(k float64, size int) int {
		i := (int(k)%(2*size) + 2*size) % (2 * size)
		return map[shader.Wrap]int{shader.Repeat: i % size, shader.Clamp: max(0, min(int(k), size-1)),
			shader.Mirror: min(i, 2*size-1-i)}[wrap]
	}
	texel := func(x, y float64) float64 {
		c := img.At(r.Min.X+wrapped(x, r.Dx()), r.Max.Y-1-wrapped(y, r.Dy()))
		return float64(color.NRGBA64Model.Convert(c).(color.NRGBA64).R) / 0xffff
	}
	if filter == shader.Nearest {
		return texel(math.Floor(u), math.Floor(v))
	}
	x, y := math.Floor(u-0.5), math.Floor(v-0.5)
	a, b := u-0.5-x, v-0.5-y
	return (1-b)*((1-a)*texel(x, y)+a*texel(x+1, y)) + b*((1-a)*texel(x, y+1)+a*texel(x+1, y+1))
}

func TestSampling(t *testing.T) {
	const source = `VERT
DCL IN[0]
DCL OUT[0]
DCL SAMP[0]
DCL TEMP[0]
IMM[0] INT32 {-3, 2}
TEX OUT[0].x, IN[0], SAMP[0], 2D
TEX TEMP[0], IN[0], SAMP[0], 2D, IMM[0].xy
MOV OUT[0].y, TEMP[0].x
TEX TEMP[0], IN[0].zw, SAMP[0], RECT
MOV OUT[0].z, TEMP[0].x
END`
	const n = 200
	s, random, r := compile(t, source, nil), rand.New(rand.NewPCG(1, 2)), image.Rect(2, -1, 9, 4)
	in, out := make([]float32, 4*n), make([]float32, 4*n)
	for i := range n {
		// Eighths put samples exactly on the edges of texels. The last few may give anything, but no fault.
		copy(in[4*i:],
			[]float32{random.Float32()*6 - 3, random.Float32()*6 - 3, float32(random.IntN(400)-200) / 8, float32(random.IntN(40) - 20)})
	}
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	const wild = 3
	copy(in[4*(n-wild):], []float32{nan, inf, -inf, nan, 3e38, -3e38, 1e10, -1e10, -1e-30, -1e-30, -1e-30, -1e-30})

	for _, img := range []draw.Image{image.NewNRGBA(r), image.NewGray16(r), image.NewPaletted(r, palette.Plan9), shader.NewFloatImage(r)} {
		for i := range r.Dx() * r.Dy() {
			img.Set(r.Min.X+i%r.Dx(), r.Min.Y+i/r.Dx(), color.Gray16{Y: uint16(random.Uint32())})
		}
		for _, filter := range []shader.Filter{shader.Nearest, shader.Linear, shader.Mipmap} {
			for _, wrap := range []shader.Wrap{shader.Repeat, shader.Clamp, shader.Mirror} {
				texture, err := shader.NewTexture(img, filter, wrap)
				check(t, err)
				check(t, s.SetTexture("SAMP[0]", texture))
				check(t, s.Run(t.Context(), n, map[string]shader.Array{"IN[0]": shader.ArrayOf(in)},
					map[string]shader.Array{"OUT[0]": shader.ArrayOf(out)}))
				for i := range n - wild {
					u, v := float64(in[4*i])*float64(r.Dx()), float64(in[4*i+1])*float64(r.Dy())
					for c, at := range [][2]float64{{u, v}, {u - 3, v + 2}, {float64(in[4*i+2]), float64(in[4*i+3])}} {
						if got, want := float64(out[4*i+c]), sample(img, filter, wrap, at[0], at[1]); !(math.Abs(got-want) < 1e-5) {
							t.Fatalf("%T, filter %d, wrap %d: look-up %d at %v is %v, want %v", img, filter, wrap, c, at, got, want)
						}
					}
				}
			}
		}
	}
}

func TestChannelsAndLevels(t *testing.T) {
	s := compile(t, "FRAG\nDCL OUT[0]\nDCL CONST[0]\nDCL SAMP[0]\nTXL OUT[0], CONST[0], SAMP[0], 2D\nEND", nil)
	expect := func(want color.NRGBA, at ...float64) {
		t.Helper()
		picture := image.NewNRGBA(image.Rect(0, 0, 1, 1))
		check(t, s.Set("CONST[0]", at...))
		check(t, s.Render(t.Context(), picture))
		if got := picture.At(0, 0); got != want {
			t.Errorf("at %v: got %v, want %v", at, got, want)
		}
	}
	expect(color.NRGBA{0, 0, 0, 255})

	img := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	copy(img.Pix, []uint8{200, 100, 40, 255, 0, 20, 240, 55})
	texture, err := shader.NewTexture(img, shader.Mipmap, shader.Clamp)
	check(t, err)
	check(t, s.SetTexture("SAMP[0]", texture))
	expect(color.NRGBA{200, 100, 40, 255}, 0, 0, 0, -0.5)
	expect(color.NRGBA{150, 80, 90, 205}, 0, 0, 0, 0.5)
	expect(color.NRGBA{100, 60, 140, 155}, 0, 0, 0, 1.5)
}

// CPUs differ in the sign of the NaNs that they make.
func TestLevelIgnoresTheSignOfNaN(t *testing.T) {
	s := compile(t, "FRAG\nDCL OUT[0]\nDCL CONST[0..1]\nDCL SAMP[0]\nTXD OUT[0], CONST[0], CONST[0], CONST[1], SAMP[0], 2D\nEND", nil)
	img, picture := image.NewGray(image.Rect(0, 0, 2, 1)), image.NewNRGBA(image.Rect(0, 0, 1, 1))
	img.Pix[0] = 200
	texture, err := shader.NewTexture(img, shader.Mipmap, shader.Clamp)
	check(t, err)
	check(t, s.SetTexture("SAMP[0]", texture))
	for _, nan := range []uint64{0x7fc00000, 0xffc00000} {
		check(t, s.SetBits("CONST[0][1]", nan, nan))
		check(t, s.Render(t.Context(), picture))
		if got := picture.Pix[0]; got != 100 {
			t.Errorf("with %#x: got %d, want the last level's 100", nan, got)
		}
	}
}
