// Package shapes has kernels whose IR should come out in a certain form.
package shapes

import "math"

// The counter cannot wrap, so it is never narrow and the loop is never retested.
//
//weft:kernel Stride
func stride(x []float32, n int32) {
	for i := int32(0); i < n>>1; i += 2 {
		x[i] = 0
	}
}

//weft:kernel Window
func window(dst, pix []uint8) {
	for i := range dst {
		p := pix[4*i+1 : 4*i+4]
		dst[i] = p[0] + p[2]
	}
}

//weft:kernel Rows
func rows(x []float64, h int) {
	for y := range h {
		scale := math.Sqrt(float64(y))
		//weft:lanes
		for i := range x {
			x[i] *= scale
		}
	}
}

// Outside the marked loop, Exp must be Go's own.
//
//weft:kernel RowsInGo
func rowsInGo(x []float64, h int) {
	for y := range h {
		scale := math.Exp(float64(y))
		//weft:lanes
		for i := range x {
			x[i] *= scale
		}
	}
}

//weft:kernel ParallelRows
func parallelRows(x [][]uint8, rounds int) {
	for range rounds {
		//weft:parallel
		for _, row := range x {
			//weft:lanes
			for i := range row {
				row[i]++
			}
		}
	}
}

//weft:kernel Unrolled
func unrolled(x [][3][3]int32) {
	for i, m := range x {
		for r := range 3 {
			for c := 0; c < r; c++ {
				m[r][c], m[c][r] = m[c][r], m[r][c]
			}
		}
		x[i] = m
	}
}

type table [256]uint8

func (t table) at(i uint8) uint8 { return t[i] }

//weft:kernel ByValue
func byValue(x []uint8, t *table) {
	for i, v := range x {
		x[i] = t.at(v)
	}
}

// Nothing reads the last value of square.
//
//weft:kernel Scratch
func scratch(x []float32) {
	var square float32
	for i, v := range x {
		square = v * v
		x[i] = square + 1
	}
}

//weft:kernel Guarded
func guarded(x []int32) {
	for _, v := range x {
		if v < 0 {
			panic("negative")
		}
	}
}
