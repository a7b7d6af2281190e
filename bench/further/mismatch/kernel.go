package mismatch

// commonPrefix returns the number of leading bytes that a and b share.
//
//weft:kernel CommonPrefix
func commonPrefix(a, b []byte) int {
	n := min(len(a), len(b))
	//weft:lanes
	for i := range n {
		if a[i] != b[i] {
			return i
		}
	}
	return n
}
