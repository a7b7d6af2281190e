// Package pixels filters images held as the Pix of an [image.RGBA]: four bytes a pixel.
package pixels

//go:generate go run github.com/weftsimd/weft/cmd/weft gen

// brighten adds amount to every channel, and stops at 255.
// It is meant for opaque images, whose alpha is there already.
//
//weft:kernel Brighten
func brighten(pix []uint8, amount uint8) {
	for i, v := range pix {
		pix[i] = uint8(min(int(v)+int(amount), 255))
	}
}

// sepia copies src to dst in the tones of an old photograph. The two may be the same slice.
//
//weft:kernel Sepia
func sepia(dst, src []uint8) {
	for i := 0; i+4 <= len(src); i += 4 {
		c := colour{int32(src[i]), int32(src[i+1]), int32(src[i+2])}
		alpha := src[i+3]
		dst[i] = c.weigh(101, 197, 48)
		dst[i+1] = c.weigh(89, 176, 43)
		dst[i+2] = c.weigh(70, 137, 34)
		dst[i+3] = alpha
	}
}

type colour struct{ r, g, b int32 }

// weigh mixes the channels by weights that count in 256ths.
func (c colour) weigh(r, g, b int32) uint8 {
	return uint8(min((c.r*r+c.g*g+c.b*b)>>8, 255))
}
