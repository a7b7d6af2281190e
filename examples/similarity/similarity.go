// Package similarity compares embedding vectors, as a nearest-neighbour search does.
// In every function b must be at least as long as a.
package similarity

import "math"

//go:generate go run github.com/weftsimd/weft/cmd/weft gen

// dot returns the inner product of a and b.
// Lanes add in another order than a loop does, and "fast" allows that for floats.
//
//weft:kernel Dot fast
func dot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// cosine returns the cosine of the angle between a and b, or 0 if either is all zeros.
//
//weft:kernel Cosine fast
func cosine(a, b []float32) float32 {
	var ab, aa, bb float32
	for i, x := range a {
		y := b[i]
		ab += x * y
		aa += x * x
		bb += y * y
	}
	if aa == 0 || bb == 0 {
		return 0
	}
	return float32(float64(ab) / math.Sqrt(float64(aa)*float64(bb)))
}

// distanceInt8 returns the squared Euclidean distance between two quantised
// vectors of up to 32,768 dimensions. Integers add up alike in any order.
//
//weft:kernel DistanceInt8
func distanceInt8(a, b []int8) (sum int32) {
	for i := range a {
		d := int32(a[i]) - int32(b[i])
		sum += d * d
	}
	return sum
}
