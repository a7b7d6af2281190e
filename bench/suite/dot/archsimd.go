//go:build goexperiment.simd && amd64

package dot

import "simd/archsimd"

// byHand keeps four sums, to hide the latency of each.
func byHand(x, y []float32) float32 {
	y = y[:len(x)]
	var s0, s1, s2, s3 archsimd.Float32x8
	for ; len(x) >= 32 && len(y) >= 32; x, y = x[32:], y[32:] {
		s0 = archsimd.LoadFloat32x8Slice(x).MulAdd(archsimd.LoadFloat32x8Slice(y), s0)
		s1 = archsimd.LoadFloat32x8Slice(x[8:16]).MulAdd(archsimd.LoadFloat32x8Slice(y[8:16]), s1)
		s2 = archsimd.LoadFloat32x8Slice(x[16:24]).MulAdd(archsimd.LoadFloat32x8Slice(y[16:24]), s2)
		s3 = archsimd.LoadFloat32x8Slice(x[24:32]).MulAdd(archsimd.LoadFloat32x8Slice(y[24:32]), s3)
	}
	var lanes [8]float32
	s0.Add(s1).Add(s2.Add(s3)).Store(&lanes)
	archsimd.ClearAVXUpperBits()

	var sum float32
	for _, v := range lanes {
		sum += v
	}
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}
