// Package spellings covers narrow indexes, stores in inner loops, and loops that only some spellings reach.
package spellings

import "math"

//weft:kernel NarrowOffset
//conform:in y[n+9] off=0..9! count=n
func narrowOffset(y []float32, off, count int32) {
	for i := range count {
		y[off+i] = y[off+i]*2 + 1
	}
}

//weft:kernel NarrowStride
//conform:in y[4*n] stride=0..3! count=n
func narrowStride(y []int32, stride, count uint32) {
	for i := range count {
		y[i*stride] = y[i*stride]*3 + 1
	}
}

// The index wraps, and starts again at the front.
//
//weft:kernel ByteCursor
func byteCursor(ring *[256]uint16, src []uint16, at uint8) uint8 {
	for _, v := range src {
		ring[at] = ring[at]*5 ^ v
		at++
	}
	return at
}

type image struct {
	pix           []uint8
	stride, width int32
}

//weft:kernel NarrowFields
//conform:in m.pix[3*n] m.stride=n m.width=n y=0..2!
func narrowFields(m *image, y int32) {
	for x := int32(0); x < m.width; x++ {
		m.pix[y*m.stride+x] = m.pix[y*m.stride+x]>>1 + 9
	}
}

//weft:kernel Rows
//conform:in out[n*m] w=m
func rows(out, first []int32, w int) {
	for i, v := range first {
		for j := range w {
			v = v*3 + out[i*w+j]
			out[i*w+j] = v
		}
	}
}

//weft:kernel Columns
//conform:in grid[n*m] w=n h=m
func columns(grid []uint16, w, h int) {
	//weft:lanes
	for x := range w {
		for y := 1; y < h; y++ {
			grid[y*w+x] += grid[(y-1)*w+x] >> 1
		}
	}
}

// Runs may overlap, and then the later iteration's stays.
//
//weft:kernel Runs
//conform:in out[n+8] start=0..n! length=0..8
func runs(out []uint8, start []int32, length []uint8) {
	for i, s := range start {
		for j := range int32(length[i]) {
			out[s+j] = uint8(i)
		}
	}
}

//weft:kernel Planes
//conform:in out[m][n]
func planes(out [][]int16, src []int16) {
	for i, v := range src {
		for k := range out {
			out[k][i] += v >> k
		}
	}
}

//weft:kernel ClosestPair
//conform:in b[m]
func closestPair(a, b []float32) (best float32, bi, bj int) {
	best = math.MaxFloat32
	for i, x := range a {
		for j, y := range b {
			if d := (x - y) * (x - y); d < best {
				best, bi, bj = d, i, j
			}
		}
	}
	return
}

// A NaN gets in here, and then anything does.
//
//weft:kernel NotGreater
func notGreater(x []float64, best float64) (float64, int, bool) {
	at, found := -1, false
	for i, v := range x {
		if v >= best {
			continue
		}
		best, at, found = v, i, true
	}
	return best, at, found
}

//weft:kernel LastOfEquals
func lastOfEquals(x []int8, tags []uint16) (best int8, tag uint16) {
	for i, v := range x {
		if tags[i]&1 == 0 && v >= best {
			best, tag = v, tags[i]
		}
	}
	return
}

//weft:kernel Adler
func adler(s []byte) (a, b uint32) {
	a = 1
	for _, c := range s {
		a += uint32(c)
		b += a
	}
	return
}

//weft:kernel FillUntilFull
//conform:in out[m*9]
func fillUntilFull(out, src []int32) (n int) {
	for _, v := range src {
		if n == len(out) {
			break
		}
		if v > 0 {
			out[n] = v
			n++
		}
	}
	return n
}

//weft:kernel BranchlessPack
//conform:opt InPlace: true
func branchlessPack(out, src []uint16) (n int) {
	for _, v := range src {
		out[n] = v
		n += int(v & 1)
	}
	return n
}

//weft:kernel Escapes
//conform:in out[2*n]
func escapes(out, src []byte) (n int) {
	for _, c := range src {
		if c < 64 {
			out[n] = '\\'
			n++
		}
		out[n] = c
		n++
	}
	return n
}

//weft:kernel StoreThenLeave
func storeThenLeave(x, y []int16) int {
	for i, v := range y {
		if v < 0 {
			x[i] = -v
		}
		if x[i] == 1 {
			return i
		}
	}
	return -1
}

//weft:kernel ReadAheadAfterStore
func readAheadAfterStore(x, y []int32) {
	for i := 0; i+1 < len(x); i++ {
		x[i] = int32(i)
		y[i] = x[i+1]
	}
}

//weft:kernel FirstMatch
func firstMatch(x []uint8, key uint8) (first int, count int) {
	found := false
	for i, v := range x {
		if v == key {
			if !found {
				first, found = i, true
			}
			count++
		}
	}
	return
}

type summary struct {
	valid, negative bool
	last            int
}

//weft:kernel FlagFields
//conform:in x=1..9!
func flagFields(s *summary, x []float32) {
	for i, v := range x {
		s.valid = s.valid && v == v
		if v < 0 {
			s.negative, s.last = true, i
		}
	}
}

//weft:kernel BigLocal
//conform:opt MaxLen: 1000
func bigLocal(x []uint32) {
	for i, v := range x {
		var w [40]uint32
		for k := range w {
			v = v*69069 + 1
			w[k] = v
		}
		w[v%40] ^= w[v>>8%40]
		x[i] = w[v>>16%40] + w[39]
	}
}

//weft:kernel FloatHistogram
//conform:in h[m+1] keys=0..m!
func floatHistogram(h []float32, keys []uint8, w []float32) {
	for i, k := range keys {
		h[k] += w[i] * w[i]
	}
}

//weft:kernel Halve
//conform:in x[2*n] count=n
func halve(x []float32, count int) {
	for i := range count {
		x[i] = (x[2*i] + x[2*i+1]) / 2
	}
}

//weft:kernel FarCounter
//conform:in from=1<<31-40..1<<31
func farCounter(out []float32, from int) {
	for i := range out {
		out[i] = float32(from + 3*i)
	}
}

// The element's place is fixed, but nothing is left of the load that gives its index.
//
//weft:kernel ParallelUnusedLoad
//conform:in pick[256] table[256]
func parallelUnusedLoad(out []float32, pick []int16, table []complex64, keep []bool, at int16) {
	//weft:parallel
	for i := range out {
		if keep[i] {
			out[i] = real(table[uint8(pick[uint8(at)]%-1)])
		}
	}
}
