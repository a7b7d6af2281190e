package memory

// These are the indexes that the vectoriser has special ways with.

//weft:kernel LowerBound
//conform:in sorted[m*m*m]
func lowerBound(at []int, sorted, keys []int32) {
	for i, key := range keys {
		lo, hi := 0, len(sorted)
		for lo < hi {
			if mid := int(uint(lo+hi) >> 1); sorted[mid] < key {
				lo = mid + 1
			} else {
				hi = mid
			}
		}
		at[i] = lo
	}
}

//weft:kernel Interpolate
//conform:in table[41] x=-0.9..39.9!
func interpolate(dst, table, x []float32) {
	for i, v := range x {
		k := int(v)
		dst[i] = table[k] + (v-float32(k))*(table[k+1]-table[k])
	}
}

// The period may be shorter than a vector, or longer.
//
//weft:kernel Cycle
//conform:in key[m*m*m+1] ring[128] from=-2..300! order=0..7
func cycle(ring, src, key []uint8, from int, order uint8) {
	for i, v := range src {
		ring[(from+i)&(1<<order-1)] = v ^ key[(from+i)%len(key)]
	}
}

//weft:kernel SomeFields
//conform:in dst[5*n-1]
func someFields(dst, src []int16) {
	for i, v := range src {
		dst[5*i+3], dst[5*i], dst[5*i+1] = v, v+1, v+2
	}
}

// The last record ends with the last field that is read.
//
//weft:kernel ShortRecord
//conform:in src[4*n-1]
func shortRecord(dst []uint32, src []uint8) {
	for i := range dst {
		dst[i] = uint32(src[4*i]) | uint32(src[4*i+1])<<8 | uint32(src[4*i+2])<<16
	}
}

//weft:kernel ClampedWindow
//conform:in radius=-1..4
func clampedWindow(dst, src []int32, radius int) {
	for i := range dst {
		var sum int32
		for d := -radius; d <= radius; d++ {
			sum = 3*sum + src[min(max(i+d, 0), len(src)-1)]
		}
		dst[i] = sum
	}
}

// wrapping returns a small number, or now and then one whose product with 3 wraps to 1 less than that of a small one.
func wrapping(v uint8) int {
	if v > 200 {
		return int(v&3) + 0x5555555555555555
	}
	return int(v & 3)
}

//weft:kernel WrappedLookup
//conform:in short[1]
func wrappedLookup(dst []int32, table *[12]int32, short, src []uint8) {
	for i, v := range src {
		k := wrapping(v)
		dst[i] = table[3*k+1] + int32("abcdefghijkl"[3*k+1]) + table[4*max(int(v)<<61&(1<<62), 1)]
		if uint(3*k+1) < uint(len(short)) {
			dst[i] += int32(short[3*k+1])
		}
	}
}

// These look like different fields, but are not.
//
//weft:kernel WrappedFields
//conform:in dst[12]
func wrappedFields(dst []int32, src []uint8) {
	for i, v := range src {
		k := wrapping(v)
		dst[3*k+1] = int32(i)
		dst[3*k+2] = -int32(i)
	}
}
