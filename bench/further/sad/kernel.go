package sad

// sad returns the sum of the absolute differences between two images of w by h bytes, whose rows are stride apart.
//
//weft:kernel SAD
func sad(a, b []uint8, w, h, stride int) int {
	sum := 0
	for y := range h {
		rowA, rowB := a[y*stride:][:w], b[y*stride:][:w]
		//weft:lanes
		for x := range rowA {
			d := int(rowA[x]) - int(rowB[x])
			if d < 0 {
				d = -d
			}
			sum += d
		}
	}
	return sum
}
