package sad

import (
	"math/rand/v2"

	"race/kit"
)

const tolerance = 0

func input(r *rand.Rand) (a, b []uint8, w, h, stride int) {
	w, h, stride = 640, 120, 704
	return kit.Ints[uint8](r, h*stride), kit.Ints[uint8](r, h*stride), w, h, stride
}
