package between

import (
	"math/rand/v2"

	"race/kit"
)

const tolerance = 0

// About half of the rows match.
func input(r *rand.Rand) (bitmap []uint64, column []int64, lo, hi int64) {
	const n = 24_001
	return make([]uint64, (n+63)/64), kit.Ints[int64](r, n), -1 << 62, 1 << 62
}
