package transform

import (
	"math/rand/v2"

	"race/kit"
)

// Products and sums may be fused.
const tolerance = 1e-5

func input(r *rand.Rand) (dst, src []vec4, m *[16]float32) {
	const n = 6_001
	src = kit.Fill(n, func() vec4 { return vec4{r.Float32(), r.Float32(), r.Float32(), r.Float32()} })
	return make([]vec4, n), src, (*[16]float32)(kit.Floats[float32](r, 16, -1, 1))
}
