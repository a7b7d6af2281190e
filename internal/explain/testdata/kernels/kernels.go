// Package kernels ends lines with what their notes must include, or with ! and what they must not.
package kernels

type Stats struct{ Sum, Scale int32 }

//weft:kernel Shade
func shade(dst []uint8, src []int32, palette []uint8, counts []int32, s *Stats, d int32) (top int32, at int) {
	//weft:parallel
	for i, v := range src { // want counting: i; varying: v; contiguous load: src
		gain := s.Scale * 2 // want uniform: gain; loaded once: s.Scale; checked once: nil
		if d > 3 {          // want uniform branch
			v /= src[i] // want varying: v; checked in each step: divisor
		}
		level := clamp(int(v)*int(gain)*int(v)/7+i, 255)
		dst[i] = palette[level] // want contiguous store: dst; gather: palette; checked once: bounds; checked in each step: bounds
		counts[v&63]++          // want lane by lane: counts
		s.Sum += v              // want stored once: s.Sum; reduction: s.Sum
		if v > top {            // want varying branch
			top, at = v, i // want best value: top; goes with the best: at; !varying
		}
	}
	return
}

func clamp(x, limit int) int {
	over := x > limit // want varying: over
	if over {         // want varying branch
		return limit
	}
	return max(x, 0)
}

//weft:kernel Pack
func pack(dst, src, to []float32, where []uint8) (n, last int) {
	for i := range len(src) / 2 {
		v := src[2*i] // want interleaved load: src
		if v != v {
			break // want early exit
		}
		if v > 0 {
			dst[n] = v // want packed store: dst
			n++        // want running sum: n
			last = i   // want last value: last
		}
	}
	for i, k := range where {
		to[k] = float32(i) // want scatter: to
	}
	return n, last
}

//weft:kernel Orbits
func orbits(dst, weights []float32, w, h int) {
	//weft:parallel
	for y := range h {
		//weft:lanes
		for x := range w {
			v := float32(x + y)
			for _, weight := range weights { // want uniform: weight; uniform loop; broadcast: weights
				v += weight
			}
			for v > 1 { // want varying loop; !branch
				v /= 2
			}
			if v > 0.75 {
				dst[y*w+x] = v // want contiguous store: dst; masked
			}
		}
	}
}

//weft:kernel Windows
func windows(dst []int, src []byte, width int) {
	for i := range dst {
		sum := 0
		for k := range width {
			sum += int(src[i+k])
		}
		dst[i] = sum
	}
}

//weft:kernel Total
func total(x []float32) (sum float32) {
	for _, v := range x { // want varying: v
		sum += v // want refused
	}
	return sum
}

//weft:kernel Markup
func markup(x []int, m map[int]int) {
	for i := range x {
		x[i] = m[i] + len("</script><img src=x onerror='alert(1)'> & {{.}}") // want refused
	}
}
