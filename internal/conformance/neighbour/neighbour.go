// Package neighbour has kernels that run for as long as one likes, to test and measure how
// generated code gets along with the Go runtime.
package neighbour

//go:generate go run github.com/weftsimd/weft/cmd/weft gen

// stir scrambles every element of x, rounds times over. It is long by its outer loop.
//
//weft:kernel Stir
func stir(x []uint32, rounds int) {
	for range rounds {
		//weft:lanes
		for i, v := range x {
			x[i] = v*5 + 1
		}
	}
}

// churn does the same, but is long by the loop inside each lane.
//
//weft:kernel Churn
func churn(x []uint32, rounds int) {
	for i, v := range x {
		for range rounds {
			v = v*5 + 1
		}
		x[i] = v
	}
}
