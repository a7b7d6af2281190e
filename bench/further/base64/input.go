package base64

import (
	"math/rand/v2"

	"race/kit"
)

const tolerance = 0

func input(r *rand.Rand) (dst, src []byte) {
	const groups = 24_001
	return make([]byte, 4*groups), kit.Ints[uint8](r, 3*groups)
}
