package audio

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func Example() {
	voice := []int16{0, 12000, 30000, -9000}
	music := []int16{400, -2000, 16000, -1000}

	out := make([]int16, len(voice))
	Mix(out, voice, music, 0.5)
	fmt.Println(out, Peak(out))
	// Output: [200 11000 32767 -9500] 32767
}

func TestKnownValues(t *testing.T) {
	out := make([]int16, 3)
	Mix(out, []int16{-30000, 1, -1}, []int16{-30000, 3, -3}, 0.25)
	if want := []int16{-32768, 1, -1}; !slices.Equal(out, want) {
		t.Errorf("Mix wrote %v, want %v", out, want)
	}
	if got := Peak(out); got != 32768 {
		t.Errorf("Peak = %d, want 32768", got)
	}
	if got := Peak(nil); got != 0 {
		t.Errorf("Peak of no samples = %d, want 0", got)
	}
}

func noise(seed uint64, n int) []int16 {
	r := rand.New(rand.NewPCG(seed, uint64(n)))
	samples := make([]int16, n)
	for i := range samples {
		samples[i] = int16(r.Uint32())
	}
	return samples
}

func TestAgainstPlainGo(t *testing.T) {
	for n := range 300 {
		voice, music := noise(1, n), noise(2, n)
		got, want := make([]int16, n), make([]int16, n)
		Mix(got, voice, music, 0.7)
		mix(want, voice, music, 0.7)
		if !slices.Equal(got, want) {
			t.Errorf("Mix wrote %v, want %v", got, want)
		}
		if got, want := Peak(voice), peak(voice); got != want {
			t.Errorf("%d samples: Peak = %d, want %d", n, got, want)
		}
	}
}

const tenthOfASecond = 4800

func BenchmarkMix(b *testing.B) {
	out, voice, music := make([]int16, tenthOfASecond), noise(1, tenthOfASecond), noise(2, tenthOfASecond)
	for b.Loop() {
		Mix(out, voice, music, 0.1)
	}
}

func BenchmarkPeak(b *testing.B) {
	samples := noise(1, tenthOfASecond)
	for b.Loop() {
		Peak(samples)
	}
}
