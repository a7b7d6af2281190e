package mandelbrot

import (
	"image"
	"image/color"
)

// A View is a part of the complex plane, and how closely to look at it.
type View struct {
	X, Y  float32 // the centre
	Width float32
	Limit int32 // an orbit that lasts this many steps counts as inside the set
}

// Seahorses is the view in mandelbrot.png.
var Seahorses = View{X: -0.7453, Y: 0.1127, Width: 0.003, Limit: 700}

// Draw returns a picture of v that is w by h pixels.
func (v View) Draw(w, h int) *image.Paletted {
	img := image.NewPaletted(image.Rect(0, 0, w, h), palette())
	step := v.Width / float32(2*w) // each pixel is the mean of two by two points
	left := v.X - float32(float32(w)*step)
	upper, lower := make([]int32, 2*w), make([]int32, 2*w)
	for y := range h {
		EscapeRow(upper, left, v.Y+float32(float32(h-2*y)*step), step, v.Limit)
		EscapeRow(lower, left, v.Y+float32(float32(h-2*y-1)*step), step, v.Limit)
		for x := range w {
			sum := int64(upper[2*x] + upper[2*x+1] + lower[2*x] + lower[2*x+1])
			img.SetColorIndex(x, y, uint8(sum*(shades-1)/int64(4*v.Limit)))
		}
	}
	return img
}

const shades = 128

// gradient runs from the points that escape at once to those that never do.
var gradient = []struct{ shade, r, g, b int }{
	{0, 4, 6, 24}, {7, 10, 22, 70}, {15, 24, 110, 170}, {26, 225, 240, 235},
	{44, 250, 175, 50}, {80, 150, 40, 50}, {shades - 1, 4, 6, 24},
}

func palette() color.Palette {
	p := make(color.Palette, shades)
	for i, to := range gradient[1:] {
		from := gradient[i]
		for shade := from.shade; shade <= to.shade; shade++ {
			blend := func(a, b int) uint8 { return uint8(a + (b-a)*(shade-from.shade)/(to.shade-from.shade)) }
			p[shade] = color.RGBA{blend(from.r, to.r), blend(from.g, to.g), blend(from.b, to.b), 255}
		}
	}
	return p
}
