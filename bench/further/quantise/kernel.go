package quantise

import "math"

// quantise rounds each scaled value to the nearest int8, and clips those beyond ±127.
//
//weft:kernel Quantise
func quantise(dst []int8, src []float32, scale float32) {
	//weft:lanes
	for i, v := range src {
		q := math.RoundToEven(float64(v * scale))
		dst[i] = int8(max(-127, min(127, q)))
	}
}
