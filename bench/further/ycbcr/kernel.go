package ycbcr

func clamp(v int32) uint8 { return uint8(min(max(v, 0), 255)) }

// toRGBA converts three full-size planes of JPEG's YCbCr to opaque RGBA pixels.
//
//weft:kernel ToRGBA
func toRGBA(pix, ys, cbs, crs []uint8) {
	//weft:lanes
	for i := range ys {
		y := int32(ys[i])<<14 + 1<<13
		cb, cr := int32(cbs[i])-128, int32(crs[i])-128
		p := pix[4*i : 4*i+4]
		p[0] = clamp((y + 22970*cr) >> 14)
		p[1] = clamp((y - 5638*cb - 11700*cr) >> 14)
		p[2] = clamp((y + 29032*cb) >> 14)
		p[3] = 255
	}
}
