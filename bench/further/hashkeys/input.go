package hashkeys

import (
	"math/rand/v2"

	"race/kit"
)

const tolerance = 0

func input(r *rand.Rand) (hashes, keys []uint64, seed uint64) {
	const n = 12_001
	return make([]uint64, n), kit.Ints[uint64](r, n), r.Uint64()
}
