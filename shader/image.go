package shader

import (
	"image"
	"image/color"
)

// A FloatImage is an image whose channels are floats, for textures and pictures that need more range
// or precision than bytes have. Alpha is not premultiplied.
type FloatImage struct {
	// Pix holds red, green, blue and alpha. The pixel at (x, y) starts at
	// Pix[(y-Rect.Min.Y)*Stride + (x-Rect.Min.X)*4].
	Pix    []float32
	Stride int             // how many floats lie between the starts of two rows
	Rect   image.Rectangle // the bounds
}

// NewFloatImage returns a FloatImage of zeros.
func NewFloatImage(r image.Rectangle) *FloatImage {
	return &FloatImage{make([]float32, 4*r.Dx()*r.Dy()), 4 * r.Dx(), r}
}

// Bounds returns m.Rect.
func (m *FloatImage) Bounds() image.Rectangle { return m.Rect }

// ColorModel returns [color.NRGBA64Model].
func (m *FloatImage) ColorModel() color.Model { return color.NRGBA64Model }

// At returns a pixel as a [color.NRGBA64], with each channel clamped to the range from 0 to 1.
func (m *FloatImage) At(x, y int) color.Color {
	var c [4]uint16
	for i, v := range m.pixel(x, y) {
		if v > 0 {
			c[i] = uint16(min(v, 1)*0xffff + 0.5)
		}
	}
	return color.NRGBA64{R: c[0], G: c[1], B: c[2], A: c[3]}
}

// Set sets a pixel.
func (m *FloatImage) Set(x, y int, c color.Color) {
	floats := floatsOf(c)
	copy(m.pixel(x, y), floats[:])
}

// pixel returns the channels of a pixel, or nil outside the image.
func (m *FloatImage) pixel(x, y int) []float32 {
	if !image.Pt(x, y).In(m.Rect) {
		return nil
	}
	return m.Pix[(y-m.Rect.Min.Y)*m.Stride+(x-m.Rect.Min.X)*4:][:4]
}

func floatsOf(c color.Color) [4]float32 {
	n := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return [4]float32{float32(n.R) / 0xffff, float32(n.G) / 0xffff, float32(n.B) / 0xffff, float32(n.A) / 0xffff}
}
