// Package mandelbrot draws the Mandelbrot set.
package mandelbrot

//go:generate go run github.com/weftsimd/weft/cmd/weft gen

// escapeRow follows the orbits of the points (left + i*step, y), and stores in
// steps[i] how long each stays within 2 of the origin, up to limit.
//
// Every lane leaves the inner loop in its own time. The conversions keep Go from
// fusing multiply and add, so that the plain function draws the same on every CPU.
//
//weft:kernel EscapeRow
func escapeRow(steps []int32, left, y, step float32, limit int32) {
	//weft:lanes
	for i := range steps {
		x := left + float32(float32(i)*step)
		var re, im float32
		var n int32
		for ; n < limit; n++ {
			re2, im2 := float32(re*re), float32(im*im)
			if re2+im2 > 4 {
				break
			}
			re, im = re2-im2+x, float32(2*re*im)+y
		}
		steps[i] = n
	}
}
