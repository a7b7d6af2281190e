package between

// between sets the bit of each row whose value lies in [lo, hi].
//
//weft:kernel Between
func between(bitmap []uint64, column []int64, lo, hi int64) {
	//weft:lanes
	for i, v := range column {
		if v >= lo && v <= hi {
			bitmap[i/64] |= 1 << (i % 64)
		}
	}
}
