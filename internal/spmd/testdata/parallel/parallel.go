// Package parallel holds kernels whose doc comments say what becomes of their parallel loops:
// "splits", "splits in place too", or "in order:" and a part of the reason.
package parallel

// splits in place too
//
//weft:kernel Line
func line(dst, src []int16) {
	//weft:parallel
	for i, v := range src {
		dst[i] = 30000 / (v | 1)
	}
}

// splits
//
//weft:kernel Traps
func traps(dst []int32, src []uint8, k int) {
	//weft:parallel
	for i, v := range src {
		if v == 255 {
			panic("full")
		}
		dst[i] = 1000 / int32(v) << (k - 1)
	}
}

// splits
//
//weft:kernel Reversed
func reversed(dst, src []int32) {
	//weft:parallel
	for i := range src {
		dst[len(src)-1-i] = src[i]
	}
}

// splits
//
//weft:kernel Stencil
func stencil(dst, src []int32) {
	//weft:parallel
	for i := 1; i < len(src)-1; i++ {
		dst[i] = src[i-1] + src[i+1]
	}
}

// splits in place too
//
//weft:kernel Fours
func fours(dst, src []uint8) {
	//weft:parallel
	for i := 0; i+4 <= len(src); i += 4 {
		dst[i], dst[i+1], dst[i+2], dst[i+3] = src[i+3], src[i+2], src[i+1], src[i]
	}
}

// splits
//
//weft:kernel Lookup
func lookup(dst, src, table []uint8) {
	//weft:parallel
	for i, v := range src {
		dst[i] = table[v&31] + table[40]
	}
}

// splits in place too
//
//weft:kernel Rows
func rows(dst, src []uint8, w, h, stride int) {
	//weft:parallel
	for y := range h {
		//weft:lanes
		for x := range w {
			dst[y*stride+x] = src[y*stride+x] + uint8(x^y)
		}
	}
}

// splits
//
//weft:kernel Inclusive
func inclusive(dst, src []int16, w, h int) {
	//weft:parallel
	for y := 1; y <= h-2; y++ {
		//weft:lanes
		for x := 1; x <= w-2; x++ {
			dst[y*w+x] = src[(y-1)*w+x] + src[(y+1)*w+x]
		}
	}
}

// splits
//
//weft:kernel Resliced
func resliced(dst, src []uint8, w, h int) {
	//weft:parallel
	for y := range h {
		row := dst[y*w:][:w]
		//weft:lanes
		for x := range row {
			row[int(src[x])%w] = uint8(x + y)
		}
	}
}

// splits
//
//weft:kernel Columns
func columns(dst []int32, w, h, stride int) {
	//weft:parallel
	for x := range w {
		for y := range h {
			dst[y*stride+x] += int32(x * y)
		}
	}
}

// splits
//
//weft:kernel Cursor
func cursor(dst []int32, w, h int) (k int) {
	//weft:parallel
	for y := range h {
		//weft:lanes
		for x := range w {
			dst[k] = int32(x - y)
			k++
		}
	}
	return k
}

// A Picture is filled by the tests as a slice and then ints.
type Picture struct {
	Pix                 []uint8
	W, H, Stride, Total int
}

// splits
//
//weft:kernel Fields
func fields(p *Picture) {
	//weft:parallel
	for y := 0; y < p.H; y++ {
		//weft:lanes
		for x := 0; x < p.W; x++ {
			p.Pix[y*p.Stride+x] ^= uint8(y)
		}
	}
}

// splits
//
//weft:kernel IntoField
func intoField(p *Picture, dst []int64) {
	//weft:parallel
	for i, v := range p.Pix {
		p.Total += int(v)
		dst[i] = int64(p.W)
	}
}

// splits
//
//weft:kernel Cancelled
func cancelled(dst, src, k []int64) {
	//weft:parallel
	for i := range src {
		before := k[0]
		dst[i] = int64(i)
		dst[i] += k[0] - before
	}
}

// splits
//
//weft:kernel BoundInMemory
func boundInMemory(dst, src []uint8) {
	//weft:parallel
	for i := range int(src[9] & 31) {
		dst[i] = uint8(i)
	}
}

// splits
//
//weft:kernel Sums
func sums(src []int8, k int) (sum, product int, and, xor, least int8, any, all bool) {
	sum, product, and, all = k, k, -1, true
	//weft:parallel
	for _, v := range src {
		sum -= int(v)
		product *= int(v) | 1
		and &^= v & (v >> 1) & (v >> 2) & (v >> 3) & (v >> 4)
		xor ^= v
		least = min(least, v)
		any = any || v == 7
		if v == 9 {
			all = false
		}
	}
	return
}

// splits
//
//weft:kernel Best
func best(src []uint8, k int) (first, last int) {
	lo, hi := uint8(k), uint8(k)
	first, last = -1, -1
	//weft:parallel
	for i, v := range src {
		if v&7 < lo {
			lo, first = v&7, i
		}
		if v&7 >= hi {
			hi, last = v&7, i
		}
	}
	return
}

// splits
//
//weft:kernel BestFloat
func bestFloat(src []int8) (top float32) {
	//weft:parallel
	for _, v := range src {
		if x := float32(v&3) * float32(v>>7) / float32(v&12); x >= top {
			top = x
		}
	}
	return
}

// splits
//
//weft:kernel BestOfRows
func bestOfRows(src []uint8, w, h int) (top uint8, bx, by, lastOdd int) {
	//weft:parallel
	for y := range h {
		//weft:lanes
		for x := range w {
			v := src[y*w+x] & 15
			if v > top {
				top, bx, by = v, x, y
			}
			if v == 5 {
				lastOdd = x
			}
		}
	}
	return
}

// splits
//
//weft:kernel Last
func last(src []uint8, k int) (kind int, final uint8) {
	kind = k
	//weft:parallel
	for _, v := range src {
		if v < 20 {
			kind = int(v & 7)
		}
		final = v
	}
	return
}

// splits
//
//weft:kernel Promised
func promised(dst []uint8, w int) {
	//weft:parallel
	//weft:lanes independent
	for i := range w {
		dst[i*i] = uint8(i)
	}
}

// splits, and its small integers add up exactly in any order
//
//weft:kernel FastRows fast
func fastRows(src []uint8, w, h int) (total float32) {
	//weft:parallel
	for y := range h {
		var row float32
		//weft:lanes
		for x := range w {
			row += float32(src[y*w+x])
		}
		total += row
	}
	return total
}

// in order: "fast" kernel
//
//weft:kernel ExactRows
func exactRows(src []uint8, w, h int) (total float32) {
	//weft:parallel
	for y := range h {
		row := 0
		//weft:lanes
		for x := range w {
			row += int(src[y*w+x])
		}
		total += float32(row)
	}
	return total
}

// in order: may end the loop
//
//weft:kernel Search
func search(src []uint8) int {
	//weft:parallel
	for i, v := range src {
		if v == 0 {
			return i
		}
	}
	return -1
}

// in order: needs sum as the one before it leaves it
//
//weft:kernel Running
func running(dst, src []int32) {
	var sum int32
	//weft:parallel
	for i, v := range src {
		sum += v
		dst[i] = sum
	}
}

// in order: needs sum as the one before it leaves it
//
//weft:kernel Hash
func hash(src []uint8, w, h int) (sum int) {
	//weft:parallel
	for y := range h {
		sum *= 31
		//weft:lanes
		for x := range w {
			sum += int(src[y*w+x])
		}
	}
	return sum
}

// in order: what earlier iterations have found
//
//weft:kernel First
func first(dst, src []uint8) {
	found := false
	//weft:parallel
	for i, v := range src {
		if !found {
			dst[i] = v
		}
		found = found || v == 0
	}
}

// in order: what earlier iterations have found
//
//weft:kernel BestTraps
func bestTraps(src, ids []uint8) (top, id uint8) {
	//weft:parallel
	for i, v := range src {
		if v > top {
			top, id = v, ids[i]
		}
	}
	return
}

// in order: what earlier iterations have found
//
//weft:kernel Tangled
func tangled(x, y []uint8) (top uint8, at int) {
	//weft:parallel
	for i, v := range x {
		if v > top {
			top = v
		}
		if y[i] > top {
			top, at = y[i], i
		}
	}
	return
}

// in order: cannot tell which elements of counts
//
//weft:kernel Histogram
func histogram(counts []int32, src []uint8) {
	//weft:parallel
	for _, v := range src {
		counts[v]++
	}
}

// in order: another iteration stores to
//
//weft:kernel Shift
func shift(x []int32) {
	//weft:parallel
	for i := range len(x) - 1 {
		x[i] = x[i+1]
	}
}

// in order: the same elements of totals
//
//weft:kernel ColumnSums
func columnSums(totals, src []int32, w, h int) {
	//weft:parallel
	for y := range h {
		//weft:lanes
		for x := range w {
			totals[x] += src[y*w+x]
		}
	}
}

// in order: slice or pointer of its own
//
//weft:kernel Ragged
func ragged(rows [][]int32) {
	//weft:parallel
	for _, row := range rows {
		//weft:lanes
		for x := range row {
			row[x]++
		}
	}
}
