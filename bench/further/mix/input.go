package mix

import (
	"math/rand/v2"

	"race/kit"
)

const tolerance = 0

func input(r *rand.Rand) (dst, src []int16, gain int16) {
	const n = 48_001
	return kit.Ints[int16](r, n), kit.Ints[int16](r, n), 23_170
}
