//go:build goexperiment.simd && amd64

package mandelbrot

import "simd/archsimd"

// escapeTimes follows two vectors of orbits at once, to hide the latency of each. An orbit that has left
// the disc never returns, so its lane just stops counting. On its own, this loop fits the registers.
//
//go:noinline
func escapeTimes(cr0, cr1, ci, four archsimd.Float32x8, limit int32) (count0, count1 archsimd.Int32x8) {
	zr0, zi0, zr1, zi1 := cr0, ci, cr1, ci
	for range limit {
		rr, ii := zr0.Mul(zr0), zi0.Mul(zi0)
		inside0 := rr.Add(ii).LessEqual(four)
		zr0, zi0, count0 = rr.Sub(ii).Add(cr0), zr0.Add(zr0).Mul(zi0).Add(ci), count0.Sub(inside0.ToInt32x8())
		rr, ii = zr1.Mul(zr1), zi1.Mul(zi1)
		inside1 := rr.Add(ii).LessEqual(four)
		zr1, zi1, count1 = rr.Sub(ii).Add(cr1), zr1.Add(zr1).Mul(zi1).Add(ci), count1.Sub(inside1.ToInt32x8())
		if inside0.Or(inside1).ToBits() == 0 {
			break
		}
	}
	return count0, count1
}

var columns = [16]int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}

func byHand(out []int32, w, h int, x0, y0, step float32, limit int32) {
	steps, left, top, four := archsimd.BroadcastFloat32x8(step), archsimd.BroadcastFloat32x8(x0), archsimd.BroadcastFloat32x8(y0),
		archsimd.BroadcastFloat32x8(4)
	for y := range h {
		row := out[y*w:][:w]
		ci := archsimd.BroadcastInt32x8(int32(y)).ConvertToFloat32().Mul(steps).Add(top)
		for x := 0; x < w; x += 16 {
			first := archsimd.BroadcastInt32x8(int32(x))
			cr0 := first.Add(archsimd.LoadInt32x8Slice(columns[:8])).ConvertToFloat32().Mul(steps).Add(left)
			cr1 := first.Add(archsimd.LoadInt32x8Slice(columns[8:])).ConvertToFloat32().Mul(steps).Add(left)
			count0, count1 := escapeTimes(cr0, cr1, ci, four, limit)
			if x+16 <= w {
				count0.StoreSlice(row[x:])
				count1.StoreSlice(row[x+8:])
			} else {
				count0.StoreSlicePart(row[x:])
				count1.StoreSlicePart(row[min(x+8, w):])
			}
		}
	}
	archsimd.ClearAVXUpperBits()
}
