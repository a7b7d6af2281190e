package matmul

// matMul adds the product of a and b to c. All three are n by n, and stored row by row.
//
//weft:kernel MatMul fast
func matMul(c, a, b []float32, n int) {
	for i := range n {
		//weft:lanes
		for j := range n {
			sum := c[i*n+j]
			for k := range n {
				sum += a[i*n+k] * b[k*n+j]
			}
			c[i*n+j] = sum
		}
	}
}
