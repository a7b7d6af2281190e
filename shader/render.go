package shader

import (
	"context"
	"fmt"
	"image"
	"image/draw"

	"github.com/weftsimd/weft/internal/gpu"
)

// Render runs a fragment shader for each pixel of dst, whose bounds are the whole window. Pixels
// that the shader discards stay as they are. If ctx is done first, Render stops and returns its error.
//
// An [image.NRGBA] or [image.RGBA] gets the colour as the shader gives it, clamped and rounded, with
// no blending and no gamma. A [FloatImage] gets it exactly. Any other image is much slower, and
// is given it as a [image/color.NRGBA64].
//
// Each input that is not built in is (s, t, 0, 1), where s and t run from 0 at the bottom left of the
// picture to 1 at its top right.
func (s *Shader) Render(ctx context.Context, dst draw.Image) error {
	p, r := s.program, dst.Bounds()
	if p.Stage != gpu.Fragment {
		return fmt.Errorf("%s is a vertex shader, so it has no picture to render", p.Name)
	}
	if r.Empty() {
		r = image.Rectangle{}
	}
	if max(uint(r.Dx()), uint(r.Dy())) > gpu.MaxSide { // the sides of a vast rectangle overflow
		return fmt.Errorf("a picture cannot be %dx%d: the limit for each side is %d", uint(r.Dx()), uint(r.Dy()), gpu.MaxSide)
	}
	pic := gpu.Picture{Width: r.Dx(), Height: r.Dy()}
	switch dst := dst.(type) {
	case *image.NRGBA:
		pic.Bytes, pic.Stride = dst.Pix, dst.Stride
	case *image.RGBA:
		pic.Bytes, pic.Stride = dst.Pix, dst.Stride
	case *FloatImage:
		pic.Floats, pic.Stride = dst.Pix, dst.Stride
	default:
		return s.renderAny(ctx, dst, r)
	}
	// A fault in one of the goroutines that draw could not be recovered from.
	row, size := 4*pic.Width, max(len(pic.Bytes), len(pic.Floats))
	if !r.Empty() && (size < row || pic.Stride < row || (size-row)/pic.Stride < pic.Height-1) {
		return fmt.Errorf("a Pix of %d with a Stride of %d cannot hold a picture of %dx%d", size, pic.Stride, pic.Width, pic.Height)
	}
	return p.Draw(ctx, pic)
}

func (s *Shader) renderAny(ctx context.Context, dst draw.Image, r image.Rectangle) error {
	exact, kept := NewFloatImage(r), make([]bool, r.Dx()*r.Dy())
	pic := gpu.Picture{Width: r.Dx(), Height: r.Dy(), Stride: exact.Stride, Floats: exact.Pix, Kept: kept}
	if err := s.program.Draw(ctx, pic); err != nil {
		return err
	}
	for i := range kept {
		if x, y := r.Min.X+i%r.Dx(), r.Min.Y+i/r.Dx(); kept[i] {
			dst.Set(x, y, exact.At(x, y))
		}
	}
	return nil
}
