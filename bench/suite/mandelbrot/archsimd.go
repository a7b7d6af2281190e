//go:build goexperiment.simd && amd64

package mandelbrot

import "simd/archsimd"

// byHand follows two vectors of orbits at once, to hide the latency of each. Lanes that have escaped
// keep iterating and only stop counting.
func byHand(out []int32, w, h int, x0, y0, step float32, limit int32) {
	steps, left, four := archsimd.BroadcastFloat32x8(step), archsimd.BroadcastFloat32x8(x0), archsimd.BroadcastFloat32x8(4)
	lanes, eight := archsimd.LoadInt32x8(&[8]int32{0, 1, 2, 3, 4, 5, 6, 7}), archsimd.BroadcastInt32x8(8)
	for y := range h {
		row := out[y*w:][:w]
		ci := archsimd.BroadcastInt32x8(int32(y)).ConvertToFloat32().Mul(steps).Add(archsimd.BroadcastFloat32x8(y0))
		for x := 0; x < w; x += 16 {
			columns := archsimd.BroadcastInt32x8(int32(x)).Add(lanes)
			cr0, cr1 := columns.ConvertToFloat32().Mul(steps).Add(left), columns.Add(eight).ConvertToFloat32().Mul(steps).Add(left)
			zr0, zi0, zr1, zi1 := cr0, ci, cr1, ci
			var count0, count1 archsimd.Int32x8
			inside0 := lanes.Equal(lanes)
			inside1 := inside0
			for range limit {
				rr0, ii0, rr1, ii1 := zr0.Mul(zr0), zi0.Mul(zi0), zr1.Mul(zr1), zi1.Mul(zi1)
				inside0, inside1 = inside0.And(rr0.Add(ii0).LessEqual(four)), inside1.And(rr1.Add(ii1).LessEqual(four))
				if inside0.Or(inside1).ToBits() == 0 {
					break
				}
				count0, count1 = count0.Sub(inside0.ToInt32x8()), count1.Sub(inside1.ToInt32x8())
				zi0, zi1 = zr0.Add(zr0).Mul(zi0).Add(ci), zr1.Add(zr1).Mul(zi1).Add(ci)
				zr0, zr1 = rr0.Sub(ii0).Add(cr0), rr1.Sub(ii1).Add(cr1)
			}
			count0.StoreSlicePart(row[x:])
			count1.StoreSlicePart(row[min(x+8, w):])
		}
	}
	archsimd.ClearAVXUpperBits()
}
