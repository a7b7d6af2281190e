// Package column answers queries over a table that is stored column by column.
package column

//go:generate go run github.com/weftsimd/weft/cmd/weft gen

// selectRows writes the numbers of the matching rows to rows, and returns how many there are:
//
//	SELECT rowid WHERE price < limit AND stock > 0
//
//weft:kernel SelectRows
func selectRows(rows []int32, price []float32, stock []int32, limit float32) int {
	n := 0
	for i, p := range price {
		if inStock := stock[i] > 0; p < limit && inStock {
			rows[n] = int32(i)
			n++
		}
	}
	return n
}

// sumWhere aggregates the rows of one region:
//
//	SELECT SUM(cents), COUNT(*) WHERE region = wanted
//
//weft:kernel SumWhere
func sumWhere(cents []int32, region []uint8, wanted uint8) (sum int64, count int) {
	for i, c := range cents {
		if region[i] == wanted {
			sum += int64(c)
			count++
		}
	}
	return sum, count
}
