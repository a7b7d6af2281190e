package animation_test

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"slices"
	"testing"

	"github.com/weftsimd/weft/internal/animation"
)

func TestFramesKeepTheirColoursAndTheirTime(t *testing.T) {
	const side = 64
	frames := []struct {
		colour    func(x, y uint8) color.RGBA
		tolerance int
	}{
		{func(_, _ uint8) color.RGBA { return color.RGBA{1, 2, 3, 0} }, 0},
		{func(x, y uint8) color.RGBA { return color.RGBA{x / 8 * 31, 7, y / 8 * 33, 0xff} }, 0},
		{func(x, y uint8) color.RGBA { return color.RGBA{4 * x, 2 * y, x + y, 0xff} }, 14},
	}
	film, picture := animation.New(30), image.NewRGBA(image.Rect(0, 0, side, side))
	for _, frame := range frames {
		for i := range side * side {
			picture.SetRGBA(i%side, i/side, frame.colour(uint8(i%side), uint8(i/side)))
		}
		if err := film.Add(picture); err != nil {
			t.Fatal(err)
		}
	}
	decoded, err := gif.DecodeAll(bytes.NewReader(film.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(decoded.Delay, []int{3, 4, 3}) || decoded.LoopCount != 0 {
		t.Fatalf("the delays are %v and the loop count is %d", decoded.Delay, decoded.LoopCount)
	}
	apart := func(x, y uint8) int { return int(max(x, y) - min(x, y)) }
	for n, frame := range frames {
		for i := range side * side {
			got, want := decoded.Image[n].At(i%side, i/side).(color.RGBA), frame.colour(uint8(i%side), uint8(i/side))
			if max(apart(got.R, want.R), apart(got.G, want.G), apart(got.B, want.B)) > frame.tolerance || got.A != 0xff {
				t.Fatalf("frame %d, pixel %d is %v, want %v", n, i, got, want)
			}
		}
	}
}
