// Package mandelbrot draws the Mandelbrot set.
package mandelbrot

//go:generate go run github.com/weftsimd/weft/cmd/weft gen

// escapeRow stores in steps[i] the escape time of the point (left + i*step, y).
//
//weft:kernel EscapeRow
func escapeRow(steps []int32, left, y, step float32, limit int32) {
	//weft:lanes
	for i := range steps {
		steps[i] = escapeTime(left+float32(float32(i)*step), y, limit)
	}
}

// escapeImage does the same for h rows of w points, going down from top. The
// rows of a large image are shared out among the cores.
//
//weft:kernel EscapeImage
func escapeImage(steps []int32, w, h int, left, top, step float32, limit int32) {
	//weft:parallel
	for row := range h {
		y := top - float32(float32(row)*step)
		//weft:lanes
		for i := range w {
			steps[row*w+i] = escapeTime(left+float32(float32(i)*step), y, limit)
		}
	}
}

// escapeTime returns how long the orbit of (x, y) stays within 2 of the origin, up to limit.
//
// Every lane leaves the loop in its own time. The conversions keep Go from fusing
// multiply and add, so that the plain function draws the same on every CPU.
func escapeTime(x, y float32, limit int32) (n int32) {
	var re, im float32
	for ; n < limit; n++ {
		re2, im2 := float32(re*re), float32(im*im)
		if re2+im2 > 4 {
			break
		}
		re, im = re2-im2+x, float32(2*re*im)+y
	}
	return n
}
