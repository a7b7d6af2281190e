package mix

import "math"

// mix adds src, scaled by a gain in which 32768 stands for 1, to the 16-bit samples in dst, and clips the sum.
//
//weft:kernel Mix
func mix(dst, src []int16, gain int16) {
	//weft:lanes
	for i, s := range src {
		sum := int32(dst[i]) + int32(s)*int32(gain)>>15
		if sum > math.MaxInt16 {
			sum = math.MaxInt16
		} else if sum < math.MinInt16 {
			sum = math.MinInt16
		}
		dst[i] = int16(sum)
	}
}
