package ycbcr

import (
	"math/rand/v2"

	"race/kit"
)

const tolerance = 0

func input(r *rand.Rand) (pix, ys, cbs, crs []uint8) {
	const n = 28_001
	return make([]uint8, 4*n), kit.Ints[uint8](r, n), kit.Ints[uint8](r, n), kit.Ints[uint8](r, n)
}
