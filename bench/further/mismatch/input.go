package mismatch

import (
	"math/rand/v2"

	"race/kit"
)

const tolerance = 0

func input(r *rand.Rand) (a, b []byte) {
	a = kit.Ints[uint8](r, 96_001)
	b = append(b, a...)
	b[90_013]++
	return a, b
}
