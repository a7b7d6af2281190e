package matmul

import (
	"math/rand/v2"

	"race/kit"
)

// Products and sums may be fused.
const tolerance = 1e-5

func input(r *rand.Rand) (c, a, b []float32, n int) {
	n = 64
	return make([]float32, n*n), kit.Floats[float32](r, n*n, 0, 1), kit.Floats[float32](r, n*n, 0, 1), n
}
