package main

import (
	"fmt"
	"slices"
)

//weft:kernel MulAdd
func mulAdd(out, x []float32, z float32) {
	for i := range out {
		out[i] = x[i]*x[i] + z
	}
}

// The square of x is 1 + 2^-11 + 2^-24, and rounding it loses the last term.
const x, z = 1 + 0x1p-12, -(1 + 0x1p-11)

func main() {
	for n := 1; n <= 100; n++ {
		xs, plain, lanes := slices.Repeat([]float32{x}, n), make([]float32, n), slices.Repeat([]float32{1}, n)
		mulAdd(plain, xs, z)
		MulAdd(lanes, xs, z)
		if plain[0] != 0x1p-24 || !slices.Equal(lanes, make([]float32, n)) {
			fmt.Println("Go should fuse, and gives", plain, "\nthe kernel should not, and gives", lanes)
			return
		}
	}
	fmt.Println("ok")
}
