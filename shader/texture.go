package shader

import (
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/weftsimd/weft/internal/gpu"
)

// A Texture is a picture that shaders can sample, with the way in which they do.
// It never changes, so any number of shaders may share it.
type Texture struct {
	texture *gpu.Texture
}

// A Filter says which texels make a sample.
type Filter int

// The filters.
const (
	Linear  = Filter(gpu.Linear)  // a blend of the nearest four
	Nearest = Filter(gpu.Nearest) // the nearest one
	Mipmap  = Filter(gpu.Mipmap)  // a blend of Linear samples from the two best of ever smaller copies
)

// A Wrap says what lies beyond the edges of a texture.
type Wrap int

// The wraps.
const (
	Repeat = Wrap(gpu.Repeat) // the texture again
	Clamp  = Wrap(gpu.Clamp)  // the texels at the edge
	Mirror = Wrap(gpu.Mirror) // the texture again, with every other copy reflected
)

// NewTexture makes a texture from a copy of img, whose bottom left corner is at the coordinates
// (0, 0). A [FloatImage] and images of 16 bits become floats, and all others 8 bits a channel.
// An [image.RGBA] keeps its premultiplied channels, as [Shader.Render] left them; other images give
// channels that are not premultiplied.
func NewTexture(img image.Image, filter Filter, wrap Wrap) (*Texture, error) {
	if filter < Linear || filter > Mipmap || wrap < Repeat || wrap > Mirror {
		return nil, fmt.Errorf("shader: filter %d with wrap %d is not a way to sample", filter, wrap)
	}
	s, r := gpu.Sampler{Filter: gpu.Filter(filter), Wrap: gpu.Wrap(wrap)}, img.Bounds()
	switch img.ColorModel() {
	case color.NRGBA64Model, color.RGBA64Model, color.Gray16Model, color.Alpha16Model:
		s.Float = true
	}
	t, err := gpu.NewTexture(r.Dx(), r.Dy(), s, func(y int, row []uint32) {
		for x := range r.Dx() {
			if s.Float {
				for c, v := range floatTexel(img, r.Min.X+x, r.Max.Y-1-y) {
					row[4*x+c] = math.Float32bits(v)
				}
				continue
			}
			c := byteTexel(img, r.Min.X+x, r.Max.Y-1-y)
			row[x] = uint32(c.R) | uint32(c.G)<<8 | uint32(c.B)<<16 | uint32(c.A)<<24
		}
	})
	if err != nil {
		return nil, err
	}
	return &Texture{t}, nil
}

func floatTexel(img image.Image, x, y int) [4]float32 {
	if img, ok := img.(*FloatImage); ok {
		return [4]float32(img.pixel(x, y))
	}
	return floatsOf(img.At(x, y))
}

func byteTexel(img image.Image, x, y int) color.NRGBA {
	switch img := img.(type) {
	case *image.NRGBA:
		return img.NRGBAAt(x, y)
	case *image.RGBA:
		return color.NRGBA(img.RGBAAt(x, y))
	}
	return color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA)
}
