// Package audio mixes and measures 16-bit sound.
package audio

import "math"

//go:generate go run github.com/weftsimd/weft/cmd/weft gen

// mix adds two tracks, the second of them scaled by gain, and clips what is too loud.
// The gain must be finite.
//
//weft:kernel Mix
func mix(dst, voice, music []int16, gain float32) {
	for i := range dst {
		sample := float32(voice[i]) + float32(gain*float32(music[i]))
		switch {
		case sample > math.MaxInt16:
			sample = math.MaxInt16
		case sample < math.MinInt16:
			sample = math.MinInt16
		}
		dst[i] = int16(sample)
	}
}

// peak returns the greatest distance of any sample from silence.
//
//weft:kernel Peak
func peak(samples []int16) int {
	var lo, hi int16
	for _, s := range samples {
		lo, hi = min(lo, s), max(hi, s)
	}
	return max(-int(lo), int(hi))
}
