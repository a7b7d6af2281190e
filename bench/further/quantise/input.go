package quantise

import (
	"math/rand/v2"

	"race/kit"
)

const tolerance = 0

func input(r *rand.Rand) (dst []int8, src []float32, scale float32) {
	const n = 40_001
	return make([]int8, n), kit.Floats[float32](r, n, -1, 1), 140
}
